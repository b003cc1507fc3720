"""Divisive clustering against a serial NumPy version, and the cost of its schedules."""

from functools import partial

import numpy as np
import pytest

from draws import assert_same_files, distances, race, run_with_files, uniform
from lloyd import blobs, lloyd
from program import SANITIZED, refusal, run
from results import assert_check_agrees, own_warnings

RESIDENT = ["--schedule", "control=resident"]


def divide(folder, samples, *options):
    return run_with_files(folder, "divisive", samples, ["tree", "membership"], *options)


def reference(samples, k, seed=0, min_size=2, max_depth=24, max_iter=300):
    """The rows of --tree, the membership, and the iterations."""
    rows, members, paths, leaves, iterations = [], [], [], [], 0

    def add(parent, path, numbers):
        x = samples[numbers]
        rows.append([parent, path.bit_length() - 1, len(x), ((x - x.mean(0)) ** 2).sum(), -1, *x.mean(0)])
        leaves.append(len(members))
        members.append(numbers)
        paths.append(path)

    add(-1, 1, np.arange(len(samples)))
    while len(leaves) < k:
        able = [i for i in leaves if rows[i][3] > 0 and rows[i][2] >= min_size and rows[i][1] < max_depth]
        if not able:
            break
        node = min(able, key=lambda i: (-rows[i][3], paths[i]))
        numbers, path = members[node], paths[node]
        x = samples[numbers]
        first = race(uniform(seed, 2 * path, numbers), 1)
        second = race(uniform(seed, 2 * path + 1, numbers), distances(x, x[[first]])[:, 0])
        sides, _, taken = lloyd(x, x[[first, second]], max_iter)
        iterations += taken
        leaves.remove(node)
        for side in 0, 1:
            add(node, 2 * path + side, numbers[sides == side])

    tree = np.array(rows)
    tree[leaves, 4] = range(len(leaves))
    membership = np.zeros((len(samples), int(tree[:, 1].max()) + 1), int)
    for node, numbers in enumerate(members):
        membership[numbers, rows[node][1]:] = node
    return tree, membership, iterations


def check(result, expected):
    tree, membership, iterations = expected
    files = result["file"]
    assert np.array_equal(files["membership"].reshape(membership.shape), membership)
    np.testing.assert_allclose(files["tree"], tree, rtol=1e-11, atol=1e-12)
    assert np.array_equal(files["labels"], tree[membership[:, -1], 4])
    leaves = tree[tree[:, 4] >= 0]
    np.testing.assert_allclose(files["centroids"], leaves[:, 5:], atol=1e-12)
    assert result["inertia"] == pytest.approx(leaves[:, 3].sum())
    assert (result["iterations"], result["depth"]) == (iterations, tree[:, 1].max())


@pytest.mark.parametrize("control", [[], RESIDENT])
@pytest.mark.parametrize(
    "points, k, centres",
    [
        ([[5, 0]] * 6 + [[20, 0], [30, 0]], 3, [5, 20, 30]),
        ([[0], [1], [10], [11]], 2, [0.5, 10.5]),
        ([[0, 7], [1, 7], [2, 7], [1e6, 7]], 2, [1, 1e6]),
        ([[0], [1], [5e19], [6e19]], 3, [0.5, 5e19, 6e19]),
        ([[3], [4]], 1, [3.5]),
        ([[3]], 1, [3]),
    ],
)
def test_small_cases(tmp_path, points, k, centres, control):
    result = divide(tmp_path, points, "-k", k, *control)
    assert sorted(result["file"]["centroids"][:, 0]) == list(np.float32(centres))
    assert result["converged"] and own_warnings(result) == []


def test_f32_does_not_cancel(tmp_path):
    points = [[sign * (200000 + offset)] for sign in (1, -1) for offset in (0, 1, 10, 11)]
    assert divide(tmp_path, points, "-k", 4)["inertia"] == 2


@pytest.mark.parametrize("control", [[], RESIDENT])
def test_identical_points_stop_the_tree(tmp_path, control):
    """The mean of three tenths is not quite a tenth, so that leaf seems to have an error."""
    result = divide(tmp_path, [[0.1]] * 3 + [[7]] * 3, "-k", 3, "--precision", "f64", *control)
    assert result["clusters"] == 2 and result["inertia"] < 1e-30
    assert "identical points" in own_warnings(result)[0]


@pytest.mark.parametrize("nodes", [3] if SANITIZED else [1, 3, 16])
@pytest.mark.parametrize("control", [[], RESIDENT])
def test_the_tree_is_the_serial_one(tmp_path, control, nodes):
    samples = blobs(503, 5) ** 3
    result = divide(tmp_path, samples, "-k", 7, "--seed", 3, "--precision", "f64", "--nodes", nodes, *control)
    check(result, reference(samples, 7, seed=3))
    assert (result["discarded_splits"] > 0) == bool(control)


@pytest.mark.parametrize(
    "rules", [{"min_size": 30}, {"max_depth": 2}, {"max_depth": 2, "max_iter": 2}, {"max_depth": 0}]
)
def test_rules_for_stopping_without_k(tmp_path, rules):
    samples = blobs(101, 2)
    options = [word for name, value in rules.items() for word in ("--" + name.replace("_", "-"), value)]
    result = divide(tmp_path, samples, "--precision", "f64", *options, *RESIDENT)
    check(result, reference(samples, len(samples), **rules))
    assert result["converged"] == ("max_iter" not in rules) and result["discarded_splits"] == 0


def test_the_whole_tree_of_fewer_samples_than_cgs(tmp_path):
    samples = blobs(5, 3)
    check(divide(tmp_path, samples, "--precision", "f64", "--nodes", 3, *RESIDENT), reference(samples, 5))


@pytest.mark.parametrize(
    "d, options",
    [(3, []), (3, ["--nodes", 2, *RESIDENT]), (15, ["--set", "ldm=1KiB"]), (131, ["--set", "ldm=1KiB"])],
)
def test_a_literal_run_agrees(tmp_path, d, options):
    """A grid of tenths is full of near-ties. The small LDMs cut n into tiles, and d over CPEs."""
    samples = np.random.default_rng(1).integers(0, 6, (1201, d)) / 10
    result = assert_check_agrees(partial(divide, tmp_path, samples, "-k", 3, *options))
    assert_same_files(result, divide(tmp_path, samples, "-k", 3, "--threads", 1))


@pytest.mark.parametrize("d, ldm", [(3, "64KiB"), (30, "1KiB"), (131, "1KiB")])
def test_the_partition_on_the_cpes_keeps_the_order(tmp_path, d, ldm):
    job = partial(divide, tmp_path, blobs(1201, d) ** 3, "-k", 3, "--max-iter", 2, "--set", f"ldm={ldm}")
    on_cpes = assert_check_agrees(partial(job, "--schedule", "partition=cpes"))
    on_mpe = job("--schedule", "partition=mpe")
    assert_same_files(on_cpes, on_mpe)
    # Each split reads its samples with their numbers and sides, and writes them with their numbers.
    tree = on_cpes["file"]["tree"]
    moved = tree[tree[:, 4] < 0, 2].sum()
    assert on_cpes["bytes"]["dma"] - on_mpe["bytes"]["dma"] == moved * 4 * (2 * d + 3)


@pytest.mark.parametrize("shape, faster", [("4000x3", "mpe"), ("1e6x3", "cpes"), ("1e6x64", "cpes")])
def test_auto_takes_the_faster_partition(shape, faster):
    job = partial(run, "divisive", "--shape", shape, "-k", 2, "--schedule")
    times = {way: job(f"partition={way}")["phases_s"]["partition"] for way in ("auto", "cpes", "mpe")}
    assert times["auto"] == times[faster] == min(times.values())


def test_a_shape_costs_what_even_data_does(tmp_path):
    samples = np.tile([[0, 0], [0, 1], [1e4, 0], [1e4, 1]], (1024, 1))
    with_data = divide(tmp_path, samples, "-k", 4, *RESIDENT)
    assert with_data["iterations"] == 3 * 2
    by_shape = run("divisive", "--shape", "4096x2", "-k", 4, "--max-iter", 2, *RESIDENT)
    assert by_shape["time"]["total_s"] == pytest.approx(with_data["time"]["total_s"], rel=0.03)
    assert by_shape["bytes"] == with_data["bytes"] and "even" in by_shape["assumes"]


def test_control_changes_launches_and_subtrees_change_messages():
    job = ["divisive", "--shape", "16384x3", "-k", 4, "--max-iter", 3, "--set", "spawn=30us"]
    job += ["--schedule", "partition=mpe"]  # which would else follow the cost of a launch
    mpe, concurrent = run(*job), run(*job, *RESIDENT)
    serial = run(*job, *RESIDENT, "--schedule", "subtrees=serial")
    # Two launches for the root; two seeds, three iterations and the errors for each split.
    assert mpe["breakdown_s"]["other"] == pytest.approx((2 + 3 * 6) * 30e-6)
    assert serial["breakdown_s"]["other"] < 2 * 30e-6 and serial["bytes"] == mpe["bytes"]
    # Of each half, all but the eighth of the samples that is on the right CG moves, with its numbers.
    assert concurrent["bytes"]["network"] == pytest.approx(16384 * 3 / 4 * (3 + 1) * 4, rel=0.03)


def test_sizes_beyond_32_bits():
    assert run("divisive", "--shape", "65536x65536", "-k", 2)["bytes"]["dma"] >= 4 * 2**32


@pytest.mark.skipif(SANITIZED, reason="large")
def test_262144_points(tmp_path):
    random = np.random.default_rng(0)
    truth = random.integers(8, size=262144)
    corners = (truth[:, None] >> np.arange(3) & 1) * [40, 400, 4000]
    samples = corners + random.normal(size=corners.shape)
    labels = divide(tmp_path, samples, "-k", 8, *RESIDENT)["file"]["labels"]
    assert len(np.unique(labels)) == len(np.unique(8 * labels + truth)) == 8


def test_refusals():
    message = refusal("run", "divisive", "--shape", "100x209665", "-k", 2, status=3)
    assert "centroids" in message and "up to d = 209,600" in message
    run("divisive", "--shape", "4x209600", "-k", 2)
    schedule = ["run", "divisive", "--shape", "9x2", "--schedule"]
    assert "control=mpe|resident" in refusal(*schedule, "kernel=vector")
    assert "'gpu'" in refusal(*schedule, "control=gpu")
    assert "--max-depth" in refusal("run", "divisive", "--shape", "1e12x2", "--max-depth", 50)
