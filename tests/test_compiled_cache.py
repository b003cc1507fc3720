"""The data cache of the SW26010-Pro's CPEs: times worked out by hand, stale bytes, and their findings."""

import pytest
from compiled import build, execute, line_of, needs_compiler, printed
from program import refusal, taihusim
from pytest import approx

pytestmark = needs_compiler
SOURCE = "pro-cache.c"
ONE_CPE = ["--cpes", 1]
KIB = 1024


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("cache"), SOURCE, "--platform=sw26010-pro")


def bsub(program, flags, *arguments, status=0):
    command = ["env", "bsub", *flags.split(), "-cgsp", 1, program, *arguments]
    return taihusim(*command, status=status, cwd=program.parent)


def test_a_miss_takes_as_long_as_a_dma_of_its_line_and_a_hit_as_the_ldm(program):
    fewer, done = (execute(program, "times", lines, options=ONE_CPE) for lines in (28, 128))
    cycles = printed(done)
    assert cycles["cold"] == approx(cycles["dma"], rel=0.05)
    assert cycles["again"] == approx(cycles["ldm"], abs=4)
    more = {key: count - fewer.result["cpe_cache"][key] for key, count in done.result["cpe_cache"].items()}
    assert more == {"hits": 200, "misses": 100, "write_backs": 100}
    # No line leaves faster than the port's 18.7 B a cycle, and several are under way at once.
    assert 128 / 18.7 < cycles["flush"] / 128 < cycles["dma"] / 128 / 3
    slower = printed(execute(program, "times", 128, options=[*ONE_CPE, "--set=cpe-cache-hit=10cycles"]))
    assert slower["again"] - cycles["again"] == approx(10 * 128, abs=2)


def test_the_size_decides_what_stays_and_what_is_left_of_the_ldm(program):
    """512 lines are 64 KiB, so with 32 each is gone before it is needed again."""
    none, small, large = (printed(bsub(program, f"-b -cache_size {n}", "times", 512)) for n in (0, 32, 128))
    assert small["again"] == approx(small["cold"], rel=0.01) and large["again"] < large["cold"] / 30
    assert none["again"] == approx(none["cold"], rel=0.01) and none["again"] / 512 > 177
    assert (none["free"] - small["free"], none["free"] - large["free"]) == (32 * KIB, 128 * KIB)
    assert small == printed(bsub(program, "-b", "times", 512))


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("env bsub -b -cache_size 64", 2, "give 0, 32 or 128"),
        ("exec --set cpe-cache=1000B", 2, "give a multiple of 512 B"),
        ("exec --set cpe-cache=256KiB", 3, "LDM"),
    ],
)
def test_a_size_that_cannot_be_is_refused(program, words, status, message):
    done = taihusim(*words.split(), program, "look", 1, status=status)
    assert message in done.stderr


def test_the_old_chip_has_none():
    assert "only the SW26010-Pro has" in refusal("env", "--set=cpe-cache=32KiB", "true")


def findings(done):
    return [(finding["kind"], finding["line"]) for finding in done.result["findings"]]


@pytest.mark.parametrize(
    "kernel, wrong, right, kind, mark, other",
    [
        ("between_cpes", 2, 3, "stale line", "second read", "first read"),
        ("between_cpes", 1, 4, "dirty line", "second read", "store"),
        ("store_then_get", 0, 1, "dirty line", "get", "store before the get"),
        ("put_then_load", 0, 1, "stale line", "load after the put", None),
        ("for_the_mpe", 0, 1, "dirty line", "the MPE reads", "store for the MPE"),
        ("look", 0, 1, "stale line", "look", "look"),
    ],
)
def test_a_missing_flush_gives_the_old_value_and_a_finding(program, kernel, wrong, right, kind, mark, other):
    cpes = [] if kernel in ("between_cpes", "for_the_mpe") else ONE_CPE
    assert printed(execute(program, kernel, wrong, options=cpes))["seen"] == 0
    done = execute(program, kernel, wrong, options=[*cpes, "--check"], status=1)
    assert findings(done) == [(kind, line_of(SOURCE, mark))]
    assert other is None or f" {SOURCE}:{line_of(SOURCE, other)}" in done.result["findings"][0]["message"]
    assert printed(execute(program, kernel, right, options=[*cpes, "--check"]))["seen"] == 7


def test_without_a_cache_no_flush_is_needed(program):
    done = execute(program, "between_cpes", 0, options=["--check", "--set=cpe-cache=0B"])
    assert printed(done)["seen"] == 7


def test_a_flag_must_be_uncached(program):
    message = execute(program, "await_flag", 0, status=1).stderr
    assert f"{SOURCE}:{line_of(SOURCE, 'spin')}: CPE 0 has this volatile in its cache" in message
    execute(program, "await_flag", 1, options=["--check"])


@pytest.mark.parametrize("apart", [1, 16])
def test_cpes_may_store_side_by_side(program, apart):
    assert printed(execute(program, "side_by_side", apart, options=["--check"]))["sum"] == 64


@pytest.mark.parametrize("option", ["--check", "--set=cpe-cache=512B", "--stacks-in-memory"])
def test_a_cpe_always_finds_its_own_stores(program, option):
    seen = printed(execute(program, "own_bytes", 8, options=[*ONE_CPE, option]))
    assert seen == {"moved": 28, "largest": 8, "in": 2, "by_value": 12, "atomic": 9, "sum": 36}


def test_timing_only_keeps_the_time_of_misses(program):
    assert "give bsub -b" in refusal("exec", "--timing-only", "--stacks-in-memory", program)
    options = [*ONE_CPE, "--ranks=8"]
    full, timed = (
        execute(program, "own_bytes", 8, options=[*options, *mode]).result["time"]
        for mode in ([], ["--timing-only"])
    )
    assert timed["total_s"] == approx(full["total_s"], rel=0.03)


def test_the_stack_is_in_ldm_only_under_b(program):
    assert "does not fit" in bsub(program, "-b", "on_the_stack", 0, status=3).stderr
    seen = printed(bsub(program, "", "on_the_stack", 0))
    assert seen["last"] == 63 and seen["free"] > (224 - 65) * KIB and seen["stack"] / 64 > 400
    message = bsub(program, "", "on_the_stack", 1, status=1).stderr
    assert f"{SOURCE}:{line_of(SOURCE, 'into the stack')}" in message and "give bsub -b" in message
