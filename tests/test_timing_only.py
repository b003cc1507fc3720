"""exec --timing-only: its time against the full run's, and what it says of a program that it cannot time."""

import json
import os

import pytest
from compiled import beside_full_run, build, execute, line_of, needs_compiler
from program import SANITIZED, large, refusal, taihusim

pytestmark = needs_compiler


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("timed"), "timed.c", "-O2")


def timed(program, ranks, *arguments, status=0):
    return execute(program, *arguments, options=["--timing-only", "--ranks", ranks], status=status)


def doubts(done):
    timing = done.result["timing_only"]
    assert timing["sampled"] and "from a sample" in done.stderr
    assert all(doubt["message"] in done.stderr for doubt in timing["doubts"])
    return {(doubt["kind"], doubt["line"]) for doubt in timing["doubts"]}


def mark(name):
    return line_of("timed.c", name)


def test_uneven_shares_are_each_executed_and_charged_to_their_like(program):
    timing = beside_full_run(program, 48, "even")
    (kernel,), loops = timing["kernels"], timing["loops"]
    assert (kernel["name"], kernel["line"]) == ("add", mark("add"))
    assert kernel["executed"] <= 8 and kernel["executed"] + kernel["charged"] == 3 * 48
    assert {0, 47} <= set(kernel["ranks"]) and kernel["most_s"] > 1.1 * kernel["least_s"]
    assert [loop["line"] for loop in loops] == [mark("fill")] and loops[0]["charged"] >= 30
    assert not timing["sampled"] and timing["doubts"] == []


def test_like_launches_of_one_rank_are_charged_too(program):
    timing = beside_full_run(program, 2, "batches")
    assert timing["spawns_executed"] <= 12 and not timing["sampled"]


@pytest.mark.parametrize("case", ["outlier", "follow_rank", "kept", "talk"])
def test_a_time_is_right_with_no_doubt(program, case):
    """One rank has other work; a kernel uses what another left in the LDM; the MPE answers its CPEs."""
    timing = beside_full_run(program, 40, case)
    assert not timing["sampled"] and (timing["spawns_charged"] == 0) == (case == "talk")


def test_more_kinds_of_work_than_are_executed_are_sampled_and_it_says_so(program):
    timing = beside_full_run(program, 64, "ramp")
    assert [(doubt["kind"], doubt["line"]) for doubt in timing["doubts"]] == [("uneven", mark("churn"))]
    assert timing["spawns_executed"] <= 24


@pytest.mark.parametrize(
    "arguments, kind, line",
    [
        (["follow_data"], "data", "churn"),
        (["remember"], "data", "churn"),
        (["converge", 5], "uncomputed", "converge"),
        (["relay"], "uncomputed", "relay"),
    ],
)
def test_a_path_that_follows_uncomputed_values_is_named(program, arguments, kind, line):
    assert doubts(timed(program, 16, *arguments)) == {(kind, mark(line))}


def test_the_same_is_found_in_code_that_is_not_optimised(tmp_path):
    program = build(tmp_path, "timed.c", "-O0")
    assert doubts(timed(program, 4, "relay")) == {("uncomputed", mark("relay"))}
    assert doubts(timed(program, 4, "follow_data")) == {("data", mark("churn"))}


@pytest.mark.parametrize(
    "ranks, arguments, line, words",
    [
        (4, ["converge", 1000000], "converge", "fixed number of rounds"),
        (4, ["pointers"], "pointers", "takes a pointer from a block"),
        (4, ["reach"], "reach", "reaches into an LDM"),
        pytest.param(1100, ["talk"], "talk", "spawn and join for each step", marks=large),
    ],
)
def test_what_cannot_be_timed_is_stopped_at_its_line(program, ranks, arguments, line, words):
    done = timed(program, ranks, *arguments, status=2)
    assert f"timed.c:{mark(line)}: " in done.stderr and words in done.stderr and done.result is None


@large
def test_more_ranks_than_a_full_run_takes_have_their_own_globals(program):
    assert timed(program, 9000, "globals").stdout == "right 9000\n"
    assert "--timing-only" in refusal("exec", "--ranks", 9000, program, "globals")


def test_a_terabyte_is_filled_and_sent_without_its_bytes(program):
    result = timed(program, 16 if SANITIZED else 1024, "huge").result
    assert result["bytes"]["network"] >= (result["cgs"] - 1) * 1.024e9
    assert result["memory"]["peak_bytes"] > 1.024e9


def test_it_repeats_and_is_refused_with_check(program):
    assert timed(program, 20, "even").result == timed(program, 20, "even").result
    assert "--check" in refusal("exec", "--timing-only", "--check", program, "even")


def test_env_passes_it_to_bsub_and_a_report_is_written(program):
    options = ["--timing-only", "--result", "env.json", "--report", "env.html"]
    taihusim("env", *options, "bsub", "-b", "-n", 12, program, "even", cwd=program.parent)
    assert json.loads(program.with_name("env.json").read_text())["timing_only"]["spawns_charged"] > 0
    assert "timing-only" in program.with_name("env.html").read_text()


# ---- Work that follows the rank ----


@pytest.fixture(scope="module", params=["-O2", "-O0", "-O3"][: 3 if "TAIHUSIM_CASES" in os.environ else 1])
def ranked(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("ranked"), "ranked.c", request.param, "-msimd")


@pytest.mark.parametrize(
    "case",
    "by_argument by_member by_global by_dma by_switch by_constants by_value by_bus one_cpe longer_gets "
    "between_bounds from_counter".split(),
)
def test_a_rank_that_a_kernel_singles_out_is_found_without_running_the_others(ranked, case):
    timing = beside_full_run(ranked, 40, case, "rank 37 has more rows")
    assert not timing["sampled"] and timing["spawns_executed"] <= 12
    assert timing["kernels"][0]["most_s"] > 2 * timing["kernels"][0]["least_s"]


def test_so_is_one_that_a_loop_of_the_mpe_singles_out(ranked):
    assert not beside_full_run(ranked, 20, "on_mpe")["sampled"]


@pytest.mark.parametrize("case", ["between_bounds", "in_turns", "tiles_in_turns", "clipped_blocks"])
def test_limits_that_differ_on_every_rank_are_no_cause_for_doubt(ranked, case):
    timing = beside_full_run(ranked, 40, case)
    assert not timing["sampled"] and timing["spawns_executed"] <= 20


@pytest.mark.parametrize("case", ["one_row", "overlap", "in_range", "by_weight", "by_table"])
def test_a_rank_that_only_its_run_would_show_is_found_or_its_line_is_named(ranked, case):
    done = timed(ranked, 100, case)
    (kernel,) = done.result["timing_only"]["kernels"]
    if done.result["timing_only"]["sampled"]:
        assert doubts(done) == {("uneven", line_of("ranked.c", "churn" if case == "by_table" else case))}
    else:
        assert kernel["most_s"] > 1.05 * kernel["least_s"]


@pytest.mark.parametrize("case", ["by_draw", "as_chosen", "as_private", "in_turn"])
def test_work_that_follows_what_no_argument_shows_is_named(ranked, case):
    assert doubts(timed(ranked, 40, case)) == {("data", line_of("ranked.c", "churn"))}


def test_on_the_pro_the_rank_is_followed_through_the_cache_and_rma(tmp_path):
    program = build(tmp_path, "ranked-pro.c", "--platform=sw26010-pro", "-O2")
    for case in "by_cache", "by_rma":
        timing = beside_full_run(program, 18, case)
        assert not timing["sampled"] and timing["spawns_executed"] <= 8


# ---- Values that pass through libraries and files ----


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    return build(tmp_path_factory.mktemp("passed"), "passed.c", "-O2")


@pytest.mark.parametrize("way", "string list whole_part text_file binary_file mpi_file sum".split())
def test_a_count_stays_uncomputed_on_its_way_and_no_other_becomes_so(passed, way):
    assert doubts(timed(passed, 3, way)) == {("uncomputed", line_of("passed.c", "passed"))}
    assert not timed(passed, 3, way, "counted by the MPE").result["timing_only"]["sampled"]


@pytest.mark.parametrize(
    "case, kind, line",
    [("sort", "uncomputed", "sort"), ("gather", "uncomputed", "gather"), ("sparse_rows", "data", "churn")],
)
def test_a_call_or_a_kernel_whose_time_follows_an_array_is_named(passed, case, kind, line):
    assert doubts(timed(passed, 8, case)) == {(kind, line_of("passed.c", line))}


def test_a_result_whose_place_follows_the_rank_is_not_left_out(passed):
    assert not beside_full_run(passed, 8, "own_place")["sampled"]


@pytest.mark.parametrize("case", ["farm", "log_and_read"])
def test_sizes_from_a_master_or_a_file_are_right(passed, case):
    passed.with_name("sizes.txt").write_text("1000\n" * 5 + "9000\n" + "1000\n" * 2)
    timing = beside_full_run(passed, 8, case)
    assert timing["spawns_charged"] > 0 and not timing["sampled"]
