"""The SW26010-Pro's vectors: their answers, the rounding of f16, and times worked out by hand."""

import os
import random
from fractions import Fraction

import numpy as np
import pytest
from compiled import SOURCES, build, execute, needs_compiler, printed
from program import taihusim
from pytest import approx

pytestmark = needs_compiler
PRO = "--platform=sw26010-pro"
ROUNDS = 1024
ONE_CPE = ["--cpes", 1]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("vectors"), "pro-vectors.c", PRO, "-O3", "-msimd")


@pytest.fixture(scope="module")
def cycles(program):
    return printed(execute(program, "times", options=ONE_CPE))


def check_answers(program):
    output = execute(program, "answers", options=[*ONE_CPE, "--check"]).stdout
    assert output == f"[ {', '.join(map(str, range(15, -1, -1)))} ]\n"


def test_the_intrinsics_agree_with_scalar_c(program):
    check_answers(program)


@pytest.mark.skipif("TAIHUSIM_CASES" not in os.environ, reason="takes seconds")
def test_they_do_in_unoptimised_cxx_too(program, tmp_path):
    (tmp_path / "slave.cpp").write_text((SOURCES / "pro-vectors.c").read_text())
    taihusim("cc", PRO, "-O0", "-mslave", "-c", "slave.cpp", cwd=tmp_path)
    taihusim("cc", program.with_name("host.o"), "slave.o", cwd=tmp_path)
    check_answers(tmp_path / "a.out")


def nearest_half(exact):
    """Of a Fraction, with ties to even."""
    unit = Fraction(1, 2**24)
    while abs(exact) >= 2048 * unit:
        unit *= 2
    return np.float16(float(round(exact / unit) * unit))


def test_f16_is_rounded_once_for_each_operation(program):
    draw = random.Random(1)
    halves = np.float16([draw.uniform(-9, 9) * 4 ** draw.randint(-7, 2) for _ in range(300)]).reshape(-1, 3)
    rows = [[*row, draw.uniform(-9, 9) * 4 ** draw.randint(-12, 8)] for row in halves.tolist()]
    # In f32, these conversions and multiply-adds would become ties.
    rows += [[3, 683, 2**-24, 1 + 2**-11 + 2**-40], [7, 293, -(2**-24), 65520 - 2**-20]]
    numbers = [float(number).hex() for row in rows for number in row]
    output = execute(program, "rounding", len(rows), *numbers, options=ONE_CPE).stdout
    for row, line in zip(rows, output.splitlines(), strict=True):
        a, b, c = map(np.float16, row[:3])
        with np.errstate(over="ignore"):
            fused = nearest_half(Fraction(row[0]) * Fraction(row[1]) + Fraction(row[2]))
            direct, through_f32 = nearest_half(Fraction(row[3])), np.float16(np.float32(row[3]))
            expected = [direct, through_f32, a + b, a * b, a / b, (a + b) + c, fused]
        assert list(np.array(line.split(), np.uint16).view(np.float16)) == expected, row


@pytest.mark.parametrize("name, lanes, published", [("f64", 8, 13.8), ("f32", 8, 13.8), ("f16", 32, 55.3)])
def test_multiply_adds_reach_the_published_peak(cycles, name, lanes, published):
    """Sixteen sums hide the latency, and the loop's count and branch take the other pipe."""
    flops_a_cycle = ROUNDS * 16 * lanes * 2 / cycles[f"peak_{name}"]
    assert flops_a_cycle * 2.25e9 * 64 * 6 / 1e12 == approx(published, rel=0.005)


def test_vectors_and_integers_have_a_file_of_registers_each(cycles):
    """A round has 24 multiply-adds and 32 integer instructions for two pipes, and no spill."""
    assert cycles["both_files"] / ROUNDS == approx((24 + 32) / 2, abs=1)


def test_a_shuffle_or_a_conversion_is_one_instruction(cycles):
    assert cycles["shuffles"] / ROUNDS == approx(1, rel=0.05)
    assert cycles["conversions"] / ROUNDS == approx(2 * 7, rel=0.01)


@pytest.mark.parametrize("name, lanes", [("f64", 8), ("f32", 8), ("f16", 32)])
def test_a_plain_loop_is_vectorised_for_the_lanes_of_its_type(cycles, name, lanes):
    """The divider takes 34 cycles for each vector, and stands idle a little between the loop's rounds."""
    assert 34 <= cycles[f"loop_{name}"] / (ROUNDS / lanes) < 40
