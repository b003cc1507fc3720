"""Each classic mistake in an athread program is reported, with its line."""

import re

import pytest
from compiled import SOURCES, build, execute, line_of, needs_compiler, printed
from program import SANITIZED, taihusim

pytestmark = needs_compiler


@pytest.fixture(scope="module", params=["-O0", "-O2"])
def program(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("mistakes"), "mistakes.c", request.param)


def place(mark):
    return f"mistakes.c:{line_of('mistakes.c', mark)}: "


def test_a_right_program_gets_no_finding(program):
    done = execute(program, "right", options=["--check"])
    assert (printed(done)["total"], done.result["findings"], done.result["warnings"]) == (1, [], [])


def test_the_status_is_the_programs_own(program):
    assert execute(program, "status", status=7).result["status"] == 7


@pytest.mark.parametrize(
    "mistake, status, words",
    [
        ("heap", 3, "ldm_malloc(40,000) does not fit the 65,536 B LDM of CPE 0"),
        ("stack", 3, "the stack frame of stack(), of 64,"),
        ("misaligned", 1, "CPE 5 starts a misaligned DMA: its address in main memory"),
        ("beyond_ldm", 1, "CPE 0 starts a DMA that is out of range: 65,536 B at offset"),
        ("beyond_memory", 1, "CPE 0 starts a DMA that is out of range: its address in main memory is null"),
        ("wrong_count", 1, "CPE 0 spins on a value that nothing will change: 'reply' holds 1"),
        ("counting_spin", 1, "CPE 9 spins on a value that nothing will change"),
        ("lone_barrier", 1, "CPE 0 waits in a barrier for CPE 7, which has finished (6 more wait there)"),
        ("no_sender", 1, "CPE 3 waits for a message from its column"),
        ("null_pointer", 1, "CPE 11 crashes: it follows a null pointer"),
        ("division", 1, "CPE 2 crashes: it divides an integer by zero"),
        ("assertion", 1, "CPE 63 fails the assertion '_MYID != 63'"),
        ("no_init", 1, "the MPE spawns before athread_init"),
        ("host_crash", 1, "the MPE crashes: it follows a null pointer"),
        ("empty_loop", 1, "CPE 0 spins"),
        ("host_empty_loop", 1, "the MPE spins"),
    ],
)
def test_a_fault_stops_the_run(program, mistake, status, words):
    done = execute(program, mistake, status=status)
    assert place(mistake) + words in done.stderr
    assert "total" not in printed(done)


def test_variables_that_overfill_the_ldm_stop_it_unless_the_ldm_is_larger(tmp_path):
    program = build(tmp_path, "mistakes.c", "-DLARGE")
    assert (
        place("statics") + "the __thread_local variables take 67,"
        in execute(program, "right", status=3).stderr
    )
    objects = execute(program, "right", options=["--set", "ldm=128KiB"]).result["ldm"]["objects"]
    (table,) = [entry for entry in objects if entry["name"] == "table"]
    assert (table["bytes"], table["line"]) == (65536, line_of("mistakes.c", "statics"))


@pytest.mark.parametrize(
    "mistake, kind, words",
    [
        ("early_read", "buffer in flight", "reads 'buffer'"),
        ("early_write", "buffer in flight", "writes 'buffer'"),
        ("race", "race in main memory", "'total'"),
        ("no_join", "race in main memory", "the MPE reads 'data' before athread_join"),
        ("overrun", "out of bounds", "bytes 1,024 to 1,027 of 'buffer', which has 1,024"),
        ("unwritten", "unwritten LDM", "'beside'"),
        ("left_over", "message left in a queue", "CPE 1 never takes"),
    ],
)
def test_check_finds_a_hazard(program, mistake, kind, words):
    done = execute(program, mistake, options=["--check"], status=1)
    (finding,) = done.result["findings"]
    assert (finding["line"], finding["kind"]) == (line_of("mistakes.c", mistake), kind)
    assert words in finding["message"]
    assert place(mistake) + kind in done.stderr


@pytest.mark.parametrize(
    "mistake, options, words",
    [
        ("helped_swap", [], "CPE 0 starts a DMA that is out of range"),
        ("helped_spin", [], "CPE 0 spins"),
        ("helped_crash", [], "CPE 0 crashes"),
        ("helped_race", ["--check"], "race in main memory"),
    ],
)
def test_a_place_is_the_kernels_line_and_then_those_of_its_helpers(program, mistake, options, words):
    done = execute(program, mistake, options=options, status=1)
    lines = [line_of("mistakes.c", mark) for mark in (mistake, "relay", f"in {mistake}")]
    chain = ": in ".join(f"mistakes.c:{line}" for line in lines)
    assert re.search(rf"(taihusim: |\n  ){chain}: {words}", done.stderr)
    if options:
        (finding,) = done.result["findings"]
        assert [call["line"] for call in finding["calls"]] == lines
        assert f"the same bytes at {chain};" in finding["message"]


def test_without_its_wait_a_program_reads_old_bytes(program):
    assert printed(execute(program, "early_read"))["total"] == 0


@pytest.mark.parametrize("loop", ["busy_loop", "long_count", "host_busy_loop", "host_long_count"])
def test_max_time_stops_a_loop(program, loop):
    done = execute(program, loop, options=["--max-time", 0.001], status=1)
    assert re.search(
        r"mistakes.c:\d+: (CPE 0|the MPE) is still running at --max-time, after 1.00 ms", done.stderr
    )


@pytest.fixture(scope="module")
def heap_faults(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heap")
    taihusim("cc", SOURCES / "heap-faults.c", "-o", "heap-faults", cwd=folder)
    return folder / "heap-faults"


@pytest.mark.skipif(SANITIZED, reason="the sanitizer stops the write first")
def test_a_crash_that_has_ruined_the_heap_still_gets_a_message(heap_faults):
    assert "has damaged the simulator's memory" in execute(heap_faults, "ruin", status=1).stderr


def test_only_a_second_free_is_called_one(heap_faults):
    assert "free already" not in execute(heap_faults, "once").stderr
    assert "free already" in execute(heap_faults, "twice").stderr
