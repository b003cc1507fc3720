"""MPI in compiled programs gives the right values, in the time that recorded programs take."""

import shutil
from collections import defaultdict

import pytest
from compiled import SOURCES, execute, line_of, needs_compiler, printed
from installed import build_test_plugin
from program import large, run, taihusim

pytestmark = needs_compiler

PATTERNS = ["ping-pong", "ring", "gather", "broadcast", "allreduce"]
COUNTS = [32, 512, 2000, 60000]  # floats: 128 B, the longest eager message, 8 kB and 240 kB


def build(folder, name):
    shutil.copy(SOURCES / f"{name}.c", folder)
    taihusim("cc", f"{name}.c", "-o", name, cwd=folder)
    return folder / name


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("mpi"), "messages")


@pytest.fixture(scope="module")
def patterns(program):
    """Compiled, and recorded."""
    return build(program.parent, "patterns"), build_test_plugin("patterns", program.parent)


@pytest.mark.parametrize("ranks", [12, pytest.param(64, marks=large)])
def test_compiled_and_recorded_messages_take_the_same_time(patterns, ranks):
    compiled, plugin = patterns
    machine = ["--set=supernode-nodes=2", "--set=uplinks=1"] if ranks == 12 else []
    took_s = defaultdict(float)
    for line in execute(compiled, *COUNTS, options=["--ranks", ranks, *machine]).stdout.splitlines():
        name, count, seconds = line.split()
        took_s[name, int(count)] = max(took_s[name, int(count)], float(seconds))
    for count in COUNTS:
        job = ["patterns", "--plugin", plugin, "--shape", f"{count}x1", "--nodes", ranks // 4, *machine]
        for name in PATTERNS:
            recorded_s = run(*job, "--pattern", name)["time"]["total_s"]
            assert took_s[name, count] == pytest.approx(recorded_s, rel=0.03), (name, count)
        assert took_s["allreduce-and-wait", count] == pytest.approx(took_s["allreduce", count], rel=0.03)


def test_messages_and_collectives_give_the_right_values(program):
    values = build(program.parent, "values")
    for ranks, count, *options in (1, 3), (7, 0), (7, 3), (6, 5000), (5, 700, "--check"):
        assert execute(values, count, options=["--ranks", ranks, *options]).stdout == "right\n" * ranks


@pytest.mark.parametrize("ranks", [4, 7])
def test_other_calls_give_the_right_values(program, ranks):
    assert printed(execute(program, "collectives", 1, options=["--ranks", ranks])) == {"value": ranks}


@pytest.mark.parametrize("per_node, nodes, bandwidth", [(2, 1, 1e6), (1, 2, 4e6)])
def test_a_message_takes_the_link_between_its_ranks(program, per_node, nodes, bandwidth):
    machine = ["--set=mpi-local-bandwidth=1MBps", "--set=network-bandwidth=4MBps"]
    result = execute(
        program, "send", 25000, options=["--ranks=2", f"--ranks-per-node={per_node}", *machine]
    ).result
    assert result["nodes"] == nodes
    assert result["time"]["total_s"] == pytest.approx(1e5 / bandwidth, rel=0.01)


def test_a_deadlock_says_who_waits_for_whom(program):
    message = execute(program, "deadlock", 1, options=["--ranks", 2], status=1).stderr
    for rank in 0, 1:
        place = f"messages.c:{line_of('messages.c', 'deadlock')}"
        assert f"{place}: rank {rank} waits in MPI_Recv for rank {1 - rank}" in message


def test_a_bad_argument_is_named_with_its_line(program):
    message = execute(program, "bad_rank", 1, status=1).stderr
    assert f"messages.c:{line_of('messages.c', 'bad_rank')}: the MPE calls MPI_Send, which fails" in message
