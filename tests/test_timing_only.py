"""exec --timing-only: its time against the full run's, and what it says of a program that it cannot time."""

import json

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


@pytest.mark.parametrize("case", ["outlier", "kept", "talk"])
def test_a_time_is_right_with_no_doubt(program, case):
    """One rank has other sizes; a kernel uses what another left in the LDM; the MPE answers its CPEs."""
    timing = beside_full_run(program, 40, case)
    assert not timing["sampled"] and (timing["spawns_charged"] == 0) == (case == "talk")


@pytest.mark.parametrize("case", ["ramp", "follow_rank"])
def test_work_that_follows_the_rank_is_sampled_and_says_so(program, case):
    timing = beside_full_run(program, 64, case)
    assert [(doubt["kind"], doubt["line"]) for doubt in timing["doubts"]] == [("uneven", mark(case))]
    assert timing["spawns_executed"] <= 16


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
