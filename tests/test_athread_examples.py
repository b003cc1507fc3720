"""examples/athread builds by its own Makefile, and its k-means agrees with the recorded strategies."""

import re
import shutil

import numpy as np
import pytest
from compiled import beside_full_run, execute, needs_compiler
from program import ROOT, large, run, taihusim
from sklearn.datasets import load_digits

pytestmark = needs_compiler


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples") / "athread"
    shutil.copytree(ROOT / "examples" / "athread", folder, copy_function=shutil.copyfile)
    for path in [folder, *folder.iterdir()]:
        path.chmod(0o755)
    taihusim("env", "make", "-s", cwd=folder)
    return folder


@pytest.mark.parametrize("name, ranks, words", [("add", 1, "0 wrong"), ("sum", 3, "pi is 3.141592654")])
def test_a_starter_is_right(folder, name, ranks, words):
    assert words in execute(folder / name / name, options=["--check", "--ranks", ranks]).stdout


def test_a_second_buffer_hides_the_dma_unless_other_cpes_do(folder):
    done = execute(folder / "overlap" / "overlap", options=["--check"])
    one, two, all_one, all_two = map(int, re.findall(r"(\d+) us, 0 wrong", done.stdout))
    assert two < 0.9 * one and all_two == pytest.approx(all_one, rel=0.03)


def test_the_kernel_in_assembly_is_right_and_takes_the_cycles_counted_by_hand(folder):
    page = folder / "gemm" / "report.html"
    done = execute(folder / "gemm" / "gemm", options=["--report", page])
    assert "\n0 wrong" in done.stdout
    assert all(text in page.read_text() for text in ("vmad $20,$22,$0,$0", "BEGIN(tile_get_get"))
    # The two ldi share a cycle. Then 7 registers are saved, 16 sums loaded and 6 operands fetched.
    before = 1 + 7 + 16 + 6
    # The loop's end is missed. The first store goes beside the last product; then 7 loads and the return.
    after = 5 + 15 + 7 + 1
    cycles = sum(line["compute_cycles"] for line in done.result["lines"] if line["file"] == "gemm/tile.S")
    assert round(cycles / (64 * 8 * 16), 1) == before + 64 * 16 + after


def digits(n, d):
    """Wider samples are rows of handwritten digits, side by side."""
    rows = load_digits().data
    return np.hstack([np.resize(np.roll(rows, -97 * i, axis=0), (n, 64)) for i in range(-(-d // 64))])[:, :d]


def cluster(folder, level, samples, k, iterations, *options):
    """The labels, an iteration's time and the size of a group, on one node."""
    np.savetxt(folder / "kmeans" / "data.csv", samples, fmt="%d", delimiter=",")
    arguments = [level, "data.csv", k, "labels.txt", iterations]
    done = execute(folder / "kmeans" / "kmeans", *arguments, options=["--ranks", 4, *options])
    seconds, group = re.search(r"of (\S+) s, in groups of (\d+)", done.stdout).groups()
    return np.loadtxt(folder / "kmeans" / "labels.txt"), float(seconds), int(group)


def recorded(folder, level, k, iterations, *options):
    job = ["data.csv", "-k", k, "--init", "first", "--max-iter", iterations, "--labels", "recorded.txt"]
    result = run("kmeans", *job, "--strategy", level, *options, cwd=folder / "kmeans")
    return np.loadtxt(folder / "kmeans" / "recorded.txt"), result["time"]["iteration_s"]


@pytest.mark.parametrize(
    "level, n, d, k, iterations, group",
    [
        ("level1", 1797, 64, 10, 300, 1),
        ("blocked", 1797, 61, 10, 300, 1),
        ("level2", 900, 64, 260, 2, 4),
        ("level2", 400, 1023, 100, 2, 16),
        ("level3", 150, 333, 5, 300, 1),
        ("level3", 40, 19200, 30, 2, 2),
    ],
)
def test_a_level_gives_the_labels_of_run(folder, level, n, d, k, iterations, group):
    labels, _, size = cluster(folder, level, digits(n, d), k, iterations, *["--check"] * (n < 200 or d < 100))
    assert size == group
    assert np.array_equal(labels, recorded(folder, "auto", k, iterations)[0])


@large
@pytest.mark.parametrize(
    "level, n, d, k, options",
    [
        ("level1", 30000, 32, 64, []),
        ("blocked", 30000, 32, 64, ["--schedule=kernel=register-blocked"]),
        ("level2", 4000, 128, 200, []),
        ("level2", 400, 1023, 100, []),
        ("level3", 200, 8192, 24, []),
        ("level3", 750, 1024, 16, []),  # exchanges take half of this one
    ],
)
def test_a_level_takes_the_time_of_its_recorded_schedule(folder, level, n, d, k, options):
    _, seconds, _ = cluster(folder, level, digits(n, d), k, 1)
    schedule = ["--schedule=sample-tile=fill", "--schedule=collective=vendor", *options]
    _, recorded_s = recorded(folder, level.replace("blocked", "level1"), k, 1, *schedule)
    print(f"\n{level}, {n} x {d}, k = {k}: {seconds / recorded_s - 1:+.1%}")
    assert seconds == pytest.approx(recorded_s, rel=0.1)


def test_timing_only_gives_the_time_of_the_full_run(folder):
    timing = beside_full_run(folder / "sum" / "sum", 16)
    assert timing["spawns_charged"] > 0 and not timing["sampled"]
    np.savetxt(folder / "kmeans" / "data.csv", digits(1500, 16), fmt="%d", delimiter=",")
    timing = beside_full_run(folder / "kmeans" / "kmeans", 12, "level1", "data.csv", 16, "labels.txt", 3)
    assert timing["spawns_charged"] > 0 and timing["sampled"]  # its loop ends once no centroid moves
