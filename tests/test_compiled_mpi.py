"""MPI in compiled programs gives the right values, in the time that recorded programs take."""

import os
import shutil
import subprocess
from collections import defaultdict

import compiled
import pytest
from compiled import SOURCES, execute, line_of, needs_compiler, printed
from installed import build_test_plugin
from program import SANITIZED, large, run, taihusim

pytestmark = needs_compiler

PATTERNS = ["ping-pong", "ring", "gather", "broadcast", "allreduce"]
COUNTS = [32, 512, 2000, 60000]  # floats: 128 B, the longest eager message, 8 kB and 240 kB
CASES = int(os.environ.get("TAIHUSIM_CASES", 1 if SANITIZED else 3))  # random programs for each size
needs_mpich = pytest.mark.skipif(shutil.which("mpicc.mpich") is None, reason="MPICH is not installed")


def build(folder, name):
    shutil.copy(SOURCES / f"{name}.c", folder)
    taihusim("cc", f"{name}.c", "-o", name, cwd=folder)
    return folder / name


def run_under_mpich(folder, name, ranks, *arguments):
    peer = folder / f"{name}-mpich"
    if not peer.exists():
        sources = SOURCES / f"{name}.c", SOURCES / "mpich-yields.c"
        subprocess.run(["mpicc.mpich", "-w", *sources, "-o", peer], check=True)
    command = ["mpiexec.mpich", "-launcher", "fork", "-n", str(ranks), peer, *map(str, arguments)]
    return subprocess.check_output(command, cwd=folder, stdin=subprocess.DEVNULL, text=True)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("mpi"), "messages")


@pytest.fixture(scope="module")
def patterns(program):
    """Compiled, and recorded."""
    return build(program.parent, "patterns"), build_test_plugin("patterns", program.parent)


@pytest.mark.parametrize("ranks", [12, pytest.param(64, marks=large)])
def test_compiled_and_recorded_messages_take_the_same_time(patterns, ranks):
    program, plugin = patterns
    machine = ["--set=supernode-nodes=2", "--set=uplinks=1"] if ranks == 12 else []
    took_s = defaultdict(float)
    for line in execute(program, *COUNTS, options=["--ranks", ranks, *machine]).stdout.splitlines():
        name, count, seconds = line.split()
        took_s[name, int(count)] = max(took_s[name, int(count)], float(seconds))
    for count in COUNTS:
        job = ["patterns", "--plugin", plugin, "--shape", f"{count}x1", "--nodes", ranks // 4, *machine]
        for name in PATTERNS:
            recorded_s = run(*job, "--pattern", name)["time"]["total_s"]
            assert took_s[name, count] == pytest.approx(recorded_s, rel=0.03), (name, count)
        assert took_s["allreduce-and-wait", count] == pytest.approx(took_s["allreduce", count], rel=0.03)


def test_the_first_scatter_opens_connections_while_its_parts_travel(tmp_path):
    program = build(tmp_path, "scatters")

    def first_and_second_s(ranks, part_bytes):
        options = ["--ranks", ranks, "--set=cgs-per-node=1", "--set=mpi-connect=100us"]
        return tuple(printed(execute(program, part_bytes, options=options)).values())

    # Rank 0 starts with 1, 2, 4, 8 and 15.
    first_s, second_s = first_and_second_s(16, 4)
    assert first_s == pytest.approx(10 * 100e-6, rel=0.01) and second_s < 50e-6
    # A part of 1 MB takes longer than its connection.
    for ranks, part_bytes in (16, 10**6), (4, 4), (65, 4):
        first_s, second_s = first_and_second_s(ranks, part_bytes)
        assert first_s == pytest.approx(second_s, rel=0.01)


def test_messages_and_collectives_give_the_right_values(program):
    values = build(program.parent, "values")
    for ranks, count, *options in (1, 3), (7, 0), (7, 3), (6, 5000), (5, 700, "--check"):
        assert execute(values, count, options=["--ranks", ranks, *options]).stdout == "right\n" * ranks


@needs_mpich
def test_mpich_gives_those_values_too(tmp_path):
    assert run_under_mpich(tmp_path, "values", 3, 700).count("right") == 3


@needs_mpich
def test_random_programs_get_what_they_get_from_mpich(tmp_path):
    program, steps = build(tmp_path, "random-mpi"), 40
    for ranks, options in (3, ["--check"]), (5, []):
        seeds = range(1000 * ranks, 1000 * ranks + CASES)
        run_under_mpich(tmp_path, "random-mpi", ranks, "theirs", steps, *seeds)
        done = execute(program, "ours", steps, *seeds, options=["--ranks", ranks, *options])
        assert any("the time leaves out MPI-IO" in warning for warning in done.result["warnings"])
        for rank in range(ranks):
            ours = (tmp_path / f"ours.{rank}").read_text().splitlines()
            assert len(ours) == steps * CASES
            assert ours == (tmp_path / f"theirs.{rank}").read_text().splitlines()


@pytest.mark.parametrize("ranks", [4, 7])
def test_other_calls_give_the_right_values(program, ranks):
    assert printed(execute(program, "collectives", 1, options=["--ranks", ranks])) == {"value": ranks}


@pytest.mark.parametrize("per_node, nodes, bandwidth", [(2, 1, 1e6), (1, 2, 4e6)])
@pytest.mark.parametrize("call", ["send", "put"])
def test_a_message_takes_the_link_between_its_ranks(program, call, per_node, nodes, bandwidth):
    machine = ["--set=mpi-local-bandwidth=1MBps", "--set=network-bandwidth=4MBps"]
    result = execute(
        program, call, 25000, options=["--ranks=2", f"--ranks-per-node={per_node}", *machine]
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
    assert "there is no rank 1; the communicator has 0 to 0" in message


def test_a_long_message_that_does_not_fit_is_no_deadlock(program):
    message = execute(program, "truncated", 5000, status=1).stderr
    assert f"messages.c:{line_of('messages.c', 'truncated')}: " in message
    assert "MPI_ERR_TRUNCATE: the message from rank 0 has 20,000 B, and the receive has room for 4" in message


@pytest.mark.parametrize("case, name", [("spawn", "MPI_Comm_spawn"), ("newer", "MPI_Session_finalize")])
def test_any_other_call_links_and_stops_the_run(program, case, name):
    message = execute(program, case, 1, status=1).stderr
    assert f"messages.c:{line_of('messages.c', case)}: {name} is not supported" in message


def test_a_spin_on_a_window_is_no_deadlock(program):
    assert printed(execute(program, "watch", 1, options=["--ranks", 2])) == {"value": 7}


def test_a_program_may_wrap_a_call(program):
    assert printed(execute(program, "profile", 1)) == {"barriers": 1, "value": 1}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_loop_of_polls_is_a_deadlock_unless_it_can_give_up(tmp_path, level):
    taihusim("cc", level, SOURCES / "messages.c", "-o", "polls", cwd=tmp_path)
    for case, call in ("test", "MPI_Test"), ("probe_and_work", "MPI_Iprobe"):
        message = execute(tmp_path / "polls", case, 1, options=["--max-time", 10], status=1).stderr
        assert "deadlock" in message
        assert f"messages.c:{line_of('messages.c', case)}: rank 0 waits in {call}" in message
    assert printed(execute(tmp_path / "polls", "give_up", 1)) == {"value": 1}


@pytest.fixture(scope="module")
def hazards(tmp_path_factory):
    return compiled.build(tmp_path_factory.mktemp("hazards"), "mpi-hazards.c", "-O2")


def test_a_right_program_has_no_finding_and_the_same_time(hazards):
    checked = execute(hazards, "right", options=["--ranks=3", "--check"]).result
    plain = execute(hazards, "right", options=["--ranks=3"]).result
    assert checked["findings"] == []
    assert checked["time"]["total_s"] == pytest.approx(plain["time"]["total_s"], rel=1e-9)


@pytest.mark.parametrize(
    "case, kind",
    [
        ("write_sent", "buffer in flight"),
        ("read_received", "buffer in flight"),
        ("send_received", "buffer in flight"),
        ("read_reduced", "buffer in flight"),
        ("before_join", "race in main memory"),
        ("all_send_first", "relies on buffering"),
        ("all_wait_first", "relies on buffering"),
        ("across_barrier", "relies on buffering"),
        ("never_received", "relies on buffering"),
    ],
)
def test_check_finds_a_hazard_at_its_line(hazards, case, kind):
    (finding,) = execute(hazards, case, options=["--ranks=3", "--check"], status=1).result["findings"]
    assert (finding["kind"], finding["line"]) == (kind, line_of("mpi-hazards.c", case))


def test_a_dma_beyond_a_block_of_mpi_names_that_block(hazards):
    message = execute(hazards, "beyond_block", options=["--ranks=2", "--check"], status=1).stderr
    for mark in "dma", "block":
        assert f"mpi-hazards.c:{line_of('mpi-hazards.c', mark)}" in message
