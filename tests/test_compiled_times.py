"""The times of compiled programs, against hand calculations from the published latencies."""

import functools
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
    done = execute(program, "overloaded", options=["--set", "spawn=20us", "--set", "system-call=0s"])
    assert printed(done)["rtc"] == approx(20e-6 + 100_000 * 7 / CLOCK_HZ, rel=0.01)
    assert done.result["imbalance"] == approx(10 / (73 / 64), rel=0.01)
    on_cpes = [line for line in done.result["lines"] if line["processor"] == "cpe"]
    assert on_cpes[0]["line"] == line_of("times.c", "overloaded")
    assert sum(line["compute_cycles"] for line in on_cpes) == approx(73 * 10_000 * 7, rel=0.01)
    assert sum(done.result["breakdown_s"].values()) == approx(done.result["time"]["total_s"])


def test_every_clock_shows_simulated_time(program):
    done = execute(program, "overloaded")
    clocks = ["rtc", "day", "monotonic", "processor", "mpi"]
    kernel_s = 23.1e-6 + 100_000 * 7 / CLOCK_HZ  # and three of the system's clocks are read meanwhile
    assert printed(done) == approx(dict.fromkeys(clocks, kernel_s + 3 * 1.1e-6), rel=0.01)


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
        ("memory", 1, "memory", "10,003 loads and stores of main memory"),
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


# ---- The MPE and the C library ----

MIB_LINES = 2**20 // 128


@pytest.fixture(scope="module")
def on_mpe(tmp_path_factory):
    """The cycles of each piece of work, under some changes to the machine."""
    program = build(tmp_path_factory.mktemp("mpe"), "mpe.c")
    return functools.cache(lambda *options: printed(execute(program, options=options)))


def waits(on_mpe, key):
    """How often each piece of work waits for a constant."""
    quick, slow = (on_mpe(f"--set={key}={cycles}cycles") for cycles in (100, 1100))
    return {name: (slow[name] - quick[name]) / 1000 for name in quick}


def test_misses_share_a_wait_only_within_a_page_and_a_window(on_mpe):
    found = waits(on_mpe, "memory-latency")
    assert found["stream"] == approx(4 * MIB_LINES, rel=0.02)
    assert (found["pages"], found["half_pages"]) == approx((2048, 2048), rel=0.02)
    assert (found["first_cache"], found["second_cache"]) == approx((0, 0), abs=1)
    found = waits(on_mpe, "mpe-cache-latency")
    assert (found["first_cache"], found["second_cache"]) == approx((0, 1024), abs=2)


def test_lines_reach_the_first_cache_one_at_a_time(on_mpe):
    assert waits(on_mpe, "mpe-cache-gap")["second_cache"] == approx(1024, abs=2)
    assert on_mpe("--set=mpe-cache-gap=50cycles")["cached_column"] == approx(50 * 1024, rel=0.02)


def test_a_printed_line_goes_through_the_system(on_mpe):
    quick, slow = (on_mpe(f"--set=print-line={us}us") for us in (0, 100))
    lines = {"cold_line": 1, "warm_line": 1, "pieces": 1, "to_file": 0, "sprintf_int": 0}
    found = {name: (slow[name] - quick[name]) / (100e-6 * CLOCK_HZ) for name in lines}
    assert found == approx(lines, abs=1e-4)
    found = waits(on_mpe, "memory-latency")
    assert (found["cold_line"], found["warm_line"]) == approx((44 * 1024 / 128, 0), abs=2)
    # The logs of a matrix product have these cycles for a line.
    assert (on_mpe()["cold_line"], on_mpe()["warm_line"]) == approx((99_000, 36_600), rel=0.05)


def test_a_chain_of_complex_products_takes_two_latencies_a_round(on_mpe):
    assert on_mpe()["rotations"] == approx(2 * 6 * 10_000, rel=0.05)


def test_select_and_poll_sleep_in_simulated_time(on_mpe):
    assert (on_mpe()["select"], on_mpe()["poll"]) == approx((2e-3 * CLOCK_HZ, 3e-3 * CLOCK_HZ), rel=0.001)


def test_only_the_first_touch_of_a_page_pays_for_it(on_mpe):
    found = waits(on_mpe, "mpe-first-touch")
    assert (found["first_touches"], found["pages"], found["stream"]) == approx((2048, 0, 0), abs=2)


def test_a_chain_on_the_mpe_takes_its_latency(on_mpe):
    assert on_mpe()["chain"] == approx(6 * 10_000, rel=0.01)
    assert on_mpe()["sines"] > 100 * 1000


def test_the_library_waits_for_each_line_that_it_reads(on_mpe):
    found = waits(on_mpe, "memory-latency")
    lines = {"strlen": 1, "memchr": 1, "strcpy": 1, "strcmp": 2, "memcmp": 2}  # a copy's two blocks share
    lines |= dict.fromkeys(["memrchr", "memmem", "memccpy", "wcslen"], 1)
    assert {name: found[name] / (4 * MIB_LINES) for name in lines} == approx(lines, rel=0.02)
    assert on_mpe()["early_difference"] < 1000 < on_mpe()["strlen"] / (4 * MIB_LINES) * 10
    assert on_mpe()["sprintf_float"] > 2 * on_mpe()["sprintf_int"] > 200


def test_qsort_sorts_and_pays_for_each_comparison(on_mpe):
    assert on_mpe()["misplaced"] == 0
    assert waits(on_mpe, "sort-step")["qsort"] == approx(on_mpe()["comparisons"])
    assert waits(on_mpe, "sort-step")["qsort_r"] == approx(4096 / 2 * 12)  # merging what is in order


def test_folding_hardly_changes_a_time(on_mpe):
    folded, whole = on_mpe(), on_mpe("--no-fold")
    assert folded == approx(whole, rel=0.01)
    assert folded["columns"] != whole["columns"] and folded["long_stream"] != whole["long_stream"]


def test_checking_changes_no_time_on_the_mpe(on_mpe):
    assert on_mpe("--check") == on_mpe()


def test_a_static_array_begins_on_a_line_only_if_it_says_so(on_mpe):
    assert on_mpe()["aligned_offset"] == 0 and on_mpe()["early_offset"] != 0


# ---- What the compiler may assume ----


def test_the_vendors_flags_change_times_and_no_result(tmp_path):
    def rounds(*flags):
        return printed(execute(build(tmp_path, "assumed.c", *flags), options=["--cpes", 1]))

    loads = approx(190, rel=0.1)  # main memory, once a round
    careful, plain = rounds("-fno-strict-aliasing", "-OPT:IEEE_arith=2"), rounds()
    bold = rounds("-OPT:alias=disjoint:IEEE_arithmetic=3")
    assert careful["volatile"] < 15
    assert careful["other_type"] == loads and plain["other_type"] < 15
    assert plain["same_type"] == loads and bold["same_type"] < 15
    assert careful["sum"] == approx(7, rel=0.1) and bold["sum"] < 3
    expected = {"volatile": 499_500, "other_type": 999, "same_type": 499.5, "sum": 249_750, "cast": 7}
    for found in careful, plain, bold:
        assert {name: found[f"{name}_result"] for name in expected} == expected
