"""The times of compiled programs, against hand calculations from the published latencies."""

import json

import pytest
from compiled import build, execute, line_of, needs_compiler, printed
from pytest import approx

pytestmark = needs_compiler
CLOCK_HZ = 1.45e9


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("times"), "times.c", "-O2", "-msimd")


def cycles(program, kernel, *options, cpes=1):
    return printed(execute(program, kernel, options=["--cpes", cpes, *options]))["cycles"]


@pytest.mark.parametrize(
    "kernel, expected, within",
    [
        ("dependent", 7, 0.01),
        ("vectors", 7, 0.01),
        ("four_chains", 7, 0.1),
        ("divide", 7 + 34, 0.01),
        ("memory", 200, 0.12),  # the sources give 177 to 220
    ],
)
def test_a_round_takes_its_latencies(program, kernel, expected, within):
    assert cycles(program, kernel) == approx(expected, rel=within)


def test_a_changed_latency_needs_no_rebuild(program):
    """Halved from 8 to 4 cycles, a multiply-add halves its chain and takes 4 off an add and a divide."""
    for latency in 8, 4:
        change = f"--set=float-latency={latency}cycles"
        assert cycles(program, "dependent", change) == approx(latency, rel=0.01)
        assert cycles(program, "divide", change) == approx(latency + 34, rel=0.01)
    assert cycles(program, "dependent", "--set=float-latency=3.5cycles") == approx(3.5, rel=0.01)


def test_a_message_there_and_back_takes_two_latencies_and_a_few_instructions(program):
    quick, slow = (
        cycles(program, "ping_pong", f"--set=register-latency={n}cycles", cpes=2) for n in (11, 111)
    )
    assert 22 < quick < 32
    assert slow - quick == approx(200, abs=0.1)


def test_one_overloaded_cpe_holds_up_the_join(program):
    done = execute(program, "overloaded", options=["--set", "spawn=20us"])
    assert done.result["time"]["total_s"] == approx(20e-6 + 100_000 * 7 / CLOCK_HZ, rel=0.01)
    assert done.result["imbalance"] == approx(10 / (73 / 64), rel=0.01)
    on_cpes = [line for line in done.result["lines"] if line["processor"] == "cpe"]
    assert on_cpes[0]["line"] == line_of("times.c", "overloaded")
    assert sum(line["compute_cycles"] for line in on_cpes) == approx(73 * 10_000 * 7, rel=0.01)
    assert sum(done.result["breakdown_s"].values()) == approx(done.result["time"]["total_s"])


def test_every_clock_shows_simulated_time(program):
    done = execute(program, "overloaded")
    clocks = ["rtc", "day", "monotonic", "processor", "mpi"]
    assert printed(done) == approx(dict.fromkeys(clocks, done.result["time"]["total_s"]), rel=0.01)


def test_runs_repeat_with_or_without_checks_and_views(program, tmp_path):
    first = execute(program, "short_dma")
    views = ["--trace", tmp_path / "trace.json", "--report", tmp_path / "report.html"]
    again = execute(program, "short_dma", options=views)
    assert (again.stdout, again.result) == (first.stdout, first.result)
    assert execute(program, "short_dma", options=["--check"]).result["time"] == approx(first.result["time"])
    assert any(
        "short_dma" in event.get("name", "") for event in json.loads(views[1].read_text())["traceEvents"]
    )
    assert "short_dma" in views[3].read_text()


@pytest.mark.parametrize(
    "kernel, cpes, mark, words",
    [
        ("memory", 1, "memory", "10,002 loads and stores of main memory"),
        ("short_dma", 64, "fetch", "6,400 DMA requests that are short, 16 B each"),
        ("unaligned_dma", 64, "fetch", "6,400 DMA requests that are unaligned"),
    ],
)
def test_a_hint_names_the_line_that_loses_time(program, kernel, cpes, mark, words):
    (hint,) = execute(program, kernel, options=["--cpes", cpes]).result["hints"]
    assert hint["line"] == line_of("times.c", mark)
    assert words in hint["message"]


def test_long_aligned_dma_gets_no_hint_and_is_counted_by_line(program):
    result = execute(program, "good_dma").result
    (line,) = [line for line in result["lines"] if line["dma_requests"] > 0]
    assert (line["line"], line["dma_requests"]) == (line_of("times.c", "fetch"), 6400)
    assert (line["dma_bytes"], result["bytes"]["dma"], result["hints"]) == (6400 * 2048, 6400 * 2048, [])
    assert [(o["storage"], o["bytes"]) for o in result["ldm"]["objects"] if o["name"] == "buffer"] == [
        ("stack", 2048)
    ]
