"""The platform reaches compiled code, and a program remembers the one that it was built for."""

import json
import shutil

import pytest
from compiled import SOURCES, build, execute, needs_compiler, printed
from program import refusal, taihusim
from pytest import approx

pytestmark = needs_compiler
VECTORISE = ["-O3", "-msimd"]
WIDE = ["--platform=sw26010-pro", "--set=generation=1", "--set=lanes-f32=16"]


@pytest.fixture(scope="module")
def built_for(tmp_path_factory):
    """The program for each count of f32 lanes. Only the widest has more than 4 of f64."""
    options = {1: ["--set", "lanes-f32=1"], 4: [], 16: WIDE}
    return {n: build(tmp_path_factory.mktemp("chip"), "chip.c", *VECTORISE, *options[n]) for n in options}


@pytest.fixture(scope="module")
def cycles(built_for):
    options = ["--cpes", 1, "--check"]
    return {n: printed(execute(program, "loops", options=options)) for n, program in built_for.items()}


def test_a_vectorised_loop_follows_the_lanes_of_its_type(cycles):
    assert cycles[4]["floats"] == approx(4 * cycles[16]["floats"], rel=0.1)
    assert cycles[1]["floats"] == approx(4 * cycles[4]["floats"], rel=0.1)
    assert cycles[4]["doubles"] == approx(2 * cycles[16]["doubles"], rel=0.1)
    assert cycles[1]["doubles"] == approx(cycles[4]["doubles"], rel=0.01)


def test_a_vector_type_is_split_where_the_registers_are_narrower(cycles):
    """A round has two loads and a store for each register, and they share one pipe. The rest is a wait
    for the last multiply-add."""
    assert cycles[16]["floatv4"] == approx(cycles[4]["floatv4"], rel=0.01)
    for lanes, name in (1, "floatv4"), (1, "floatv16"), (4, "floatv16"), (16, "floatv16"):
        least = 3 * 2048 / lanes
        assert least <= cycles[lanes][name] < 2 * least


def test_the_answers_do_not_depend_on_the_lanes(cycles):
    for seen in cycles.values():
        assert [seen[f"{name}_last"] for name in ("floats", "doubles", "floatv4", "floatv16")] == [
            1 + 2 * 2047 * passes for passes in (1, 1, 2, 3)
        ]


def test_a_program_runs_on_the_platform_that_it_was_built_for(built_for):
    options = ["--cpes", 1, "--ranks", 12]
    done = execute(built_for[16], "sizes", options=options)
    seen = printed(done)
    assert (seen["lanes"], seen["ldm"], seen["cgs"], seen["misaligned"]) == (16, 262144, 6, 0)
    assert done.result["nodes"] == 2
    assert execute(built_for[16], "sizes", options=[*options, *WIDE]).result == done.result
    smaller = printed(execute(built_for[16], "sizes", options=[*options, "--set=ldm=128KiB"]))
    assert seen["free"] - smaller["free"] == 131072


@pytest.mark.parametrize(
    "lanes, option", [(4, "--set=lanes-f32=16"), (4, "--set=lanes-f64=8"), (16, "--platform=taihulight")]
)
def test_other_lanes_are_refused_with_the_remedy(built_for, lanes, option):
    message = refusal("exec", option, built_for[lanes], "loops")
    assert "was built for the SW26010" in message and f"(lanes-f32={lanes} " in message
    assert "compile it again" in message


def test_objects_for_different_chips_are_not_linked(built_for, tmp_path):
    host, slave = built_for[4].with_name("host.o"), built_for[16].with_name("slave.o")
    assert "chip.c was compiled for the SW26010 (lanes-f32=4 " in refusal("cc", host, slave, cwd=tmp_path)
    assert "the same --platform" in refusal("cc", built_for[1].with_name("host.o"), slave, cwd=tmp_path)
    assert "this program is for the SW26010 (lanes-f32=8 " in refusal(
        "cc", "--set=lanes-f32=8", host, host.with_name("slave.o"), cwd=tmp_path
    )
    assert "a power of two" in refusal("cc", "--set=lanes-f32=6", SOURCES / "chip.c", cwd=tmp_path)
    assert not (tmp_path / "a.out").exists()


def test_a_link_compiles_its_sources_for_the_chip_of_its_objects(built_for, tmp_path):
    taihusim("cc", "-host", SOURCES / "chip.c", built_for[16].with_name("slave.o"), cwd=tmp_path)
    assert execute(tmp_path / "a.out", "none").result["ldm"]["capacity_bytes"] == 262144


def test_env_gives_the_machine_to_the_compiler_and_to_each_job(tmp_path):
    (tmp_path / "work").mkdir()
    shutil.copy(SOURCES / "chip.c", tmp_path / "work")
    (tmp_path / "my chip.xml").write_text(taihusim("platform", "--nodes=4", "--set=cgs-per-node=8").stdout)
    script = f"""cd work && sw5cc -slave -I{SOURCES} -c chip.c && mpicc -host -I{SOURCES} chip.c chip.o
        bsub -b -n 8 -cgsp 1 ./a.out sizes"""
    options = ["--platform", "my chip.xml", "--set", "lanes-f32=8"]
    seen = printed(taihusim("env", *options, "sh", "-c", script, cwd=tmp_path))
    assert (seen["lanes"], seen["cgs"]) == (8, 8)

    (tmp_path / "my chip.xml").unlink()
    for flags, ranks, nodes in ("-n 16", 16, 2), ("-N 4", 4, 4), ("-N 2 -np 3", 6, 2), ("-N 2 -n 4", 4, 2):
        taihusim("env", "--result=r.json", "bsub", "-b", *flags.split(), "work/a.out", "none", cwd=tmp_path)
        result = json.loads((tmp_path / "r.json").read_text())
        assert (result["cgs"], result["nodes"]) == (ranks, nodes)


def test_a_message_is_never_cut_short(tmp_path):
    (tmp_path / "k.c").write_text(
        "#include <simd.h>\ntypedef float wide __attribute__((ext_vector_type(8)));\n"
        "void f(wide *v) { simd_putr(*v, 1); }"
    )
    assert "k.c:3: register messages" in refusal("cc", "-slave", "-c", "k.c", cwd=tmp_path)
