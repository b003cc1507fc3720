"""MPI in compiled programs gives the right values, in the time that recorded programs take."""

import shutil
import subprocess

import pytest
from compiled import SOURCES, execute, line_of, needs_compiler, printed
from program import ROOT, run, taihusim

pytestmark = needs_compiler

RECORDED = """
#include <taihusim.h>
static void run(TsRank *rank, const TsProblem *problem)
{
    TsArray values = ts_allocate(rank, TS_F32, problem->n, 1);
    TsComm world = ts_world(rank);
    gint64 id = ts_rank_id(rank), last = world.size - 1;
    if (problem->d == 1 && id == 0)
        ts_send(rank, world, last, values);
    if (problem->d == 1 && id == last)
        ts_receive(rank, world, 0, values);
    if (problem->d == 2)
        ts_broadcast(rank, world, 0, values);
    if (problem->d == 3)
        ts_allreduce(rank, world, TS_ALLREDUCE_VENDOR, &ts_op_add, values);
}
static const TsAlgorithm step = {.name = "step", .run = run};
TS_PLUGIN(step);
"""
STEPS = ["send", "broadcast", "allreduce"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mpi")
    shutil.copy(SOURCES / "messages.c", folder)
    taihusim("cc", "messages.c", "-o", "messages", cwd=folder)
    return folder / "messages"


@pytest.fixture(scope="module")
def plugin(program):
    glib = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    command = [
        "cc",
        "-shared",
        "-fPIC",
        f"-I{ROOT / 'src'}",
        *glib,
        "-xc",
        "-",
        "-o",
        program.with_name("step.so"),
    ]
    subprocess.run(command, input=RECORDED, text=True, check=True)
    return command[-1]


@pytest.mark.parametrize("step, value", zip(STEPS, [1, 1, 24 * 25 / 2]))
@pytest.mark.parametrize("count", [16, 400, 4096, 262144])
def test_a_step_takes_the_time_of_the_recorded_one(program, plugin, step, value, count):
    machine = ["--set", "supernode-nodes=4", "--set", "uplinks=1"]
    done = execute(program, step, count, options=["--ranks", 24, *machine])
    recorded = run(
        "step", "--plugin", plugin, "--shape", f"{count}x{STEPS.index(step) + 1}", "--nodes", 6, *machine
    )
    assert printed(done) == {"value": value}
    own_s = execute(program, "nothing", count).result["time"]["total_s"]
    assert done.result["time"]["total_s"] - own_s == pytest.approx(recorded["time"]["total_s"], rel=0.1)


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
