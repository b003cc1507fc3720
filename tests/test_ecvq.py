"""ECVQ against a serial NumPy version, and the cost of its schedules."""

from functools import partial

import numpy as np
import pytest

from draws import assert_literal_agrees, assert_same_files, distances, race, run_with_files, uniform
from lloyd import blobs, lloyd
from program import SANITIZED, refusal, run
from results import own_warnings

COLUMNS = ["--schedule", "layout=columns"]
TEST, TRAINING, SEEDS = range(3)


def quantise(folder, samples, *options):
    return run_with_files(folder, "ecvq", samples, ["summary"], *options)


def from_stretches(total, chances):
    bounds = np.arange(len(chances) + 1) * total // len(chances)
    return bounds[:-1] + (chances * np.diff(bounds)).astype(int)


def first_centroids(x, k, trial, init):
    chances = np.concatenate([uniform(0, SEEDS + j, [trial]) for j in range(k)])
    if init == "random":
        return x[from_stretches(len(x), chances)]
    places = list(from_stretches(len(x), chances[:1]))
    for j in range(1, k):
        numbers = trial * len(x) + np.arange(len(x))
        places.append(race(uniform(0, SEEDS + j, numbers), distances(x, x[places]).min(axis=1)))
    return x[places]


def train(x, centroids, weight):
    """The centroids that are left, the passes, and the objective."""
    alive, shares, labels = np.arange(len(centroids)), np.full(len(centroids), 1 / len(centroids)), None
    for passes in range(1, 301):
        costs = distances(x, centroids) - weight * np.log2(shares)
        earlier, labels = labels, alive[costs.argmin(axis=1)]
        alive, counts = np.unique(labels, return_counts=True)
        centroids, shares = np.array([x[labels == j].mean(axis=0) for j in alive]), counts / len(x)
        if np.array_equal(labels, earlier):
            return centroids, passes, costs.min(axis=1).mean()


def check(folder, samples, k, weight, trials, sample, test, init, *options):
    n = len(samples)
    sets = [from_stretches(n, uniform(0, TRAINING, t * sample + np.arange(sample))) for t in range(trials)]
    trained = [train(samples[s], first_centroids(samples[s], k, t, init), weight) for t, s in enumerate(sets)]
    tests = samples[from_stretches(n, uniform(0, TEST, range(test)))]
    scores = [distances(tests, centroids).min(axis=1).sum() for centroids, _, _ in trained]
    centroids, _, objective = trained[np.argmin(scores)]
    errors = distances(samples, centroids)
    used, labels, counts = np.unique(errors.argmin(axis=1), return_inverse=True, return_counts=True)

    sizes = ["-k", k, "--lambda", weight, "--trials", trials, "--sample", sample, "--test", test]
    result = quantise(folder, samples, *sizes, "--init", init, "--precision", "f64", *options)
    assert np.array_equal(result["file"]["labels"], labels)
    summary = np.column_stack([counts, np.bincount(labels, errors.min(axis=1)), centroids[used]])
    np.testing.assert_allclose(result["file"]["summary"], summary, rtol=1e-11, atol=1e-12)
    assert np.array_equal(result["file"]["centroids"], result["file"]["summary"][:, 2:])
    assert result["best_trial"] == np.argmin(scores) and result["converged"]
    assert result["iterations"] == max(passes for _, passes, _ in trained)
    assert [result[key] for key in ("test_dispersion", "objective", "entropy_bits")] == pytest.approx(
        [min(scores), objective, -(counts / n * np.log2(counts / n)).sum()], rel=1e-11
    )
    return result


@pytest.mark.parametrize(
    "points, k, centres, inertia",
    [
        ([[0], [1], [10], [11]], 2, [0.5, 10.5], 1),
        ([[0], [1], [2], [1e6]], 2, [1, 1e6], 2),
        ([[-4096], [4096]] + [[-0.5], [0.5]] * 50, 1, [0], 33554457),
        ([[3]], 1, [3], 0),
    ],
)
def test_small_cases(tmp_path, points, k, centres, inertia):
    result = quantise(tmp_path, points, "-k", k, "--trials", 3)
    assert sorted(result["file"]["centroids"][:, 0]) == centres
    assert result["inertia"] == inertia and own_warnings(result) == []


def test_few_distinct_points(tmp_path):
    result = quantise(tmp_path, [[2]] * 3 + [[7]] * 3, "-k", 3, "--nodes", 2)
    assert (result["clusters"], result["inertia"], result["entropy_bits"]) == (2, 0, 1)
    assert "few distinct points" in own_warnings(result)[0]


@pytest.mark.parametrize(
    "points, start, summary",
    [
        ([0, 1, 10, 12], [0, 100, 11], [[2, 0.5, 0.5], [2, 2, 11]]),
        ([0, 1, 2**66, 2**67], [0, 2**67 - 2**60], [[2, 0.5, 0.5], [2, 2.0**131, 3 * 2.0**65]]),
    ],
)
def test_an_empty_cluster_is_dropped_and_squares_do_not_overflow(tmp_path, points, start, summary):
    np.save(tmp_path / "start.npy", np.array(start, float)[:, None])
    result = quantise(tmp_path, np.array(points, float)[:, None], "--init", tmp_path / "start.npy")
    assert result["file"]["summary"].tolist() == summary


@pytest.mark.parametrize("weight, clusters", [(4, 2), (5, 2), (6, 1), (1e100, 1)])
def test_a_bit_is_worth_lambda(tmp_path, weight, clusters):
    """The point at 3 pays 9 to join the three at 0, and saves log2(3) bits: it goes if lambda > 5.68."""
    weight_options = ["--lambda", weight, "--init", "first"]
    assert quantise(tmp_path, [[0], [3], [0], [0]], "-k", 2, *weight_options)["clusters"] == clusters


@pytest.mark.parametrize("nodes", [3] if SANITIZED else [1, 3, 16])
@pytest.mark.parametrize("init, layout", [("kmeans++", []), ("random", COLUMNS)])
def test_the_trials_are_the_serial_ones(tmp_path, init, layout, nodes):
    result = check(tmp_path, blobs(811, 3), 12, 1.5, 7, 150, 401, init, "--nodes", nodes, *layout)
    assert result["clusters"] < 12 and own_warnings(result) == []


def test_more_trials_than_cpes(tmp_path):
    check(tmp_path, blobs(301, 2), 3, 0.1, 270, 11, 50, "kmeans++")


def test_trials_that_share_all_the_data(tmp_path):
    check(tmp_path, blobs(97, 4), 9, 0.5, 10, 97, 97, "kmeans++", *COLUMNS)


def test_lambda_0_is_kmeans(tmp_path):
    samples = blobs(1009, 20)
    labels, centroids, iterations = lloyd(samples, samples[:9])
    result = quantise(tmp_path, samples, "-k", 9, "--init", "first", "--precision", "f64")
    assert np.array_equal(result["file"]["labels"], labels) and result["iterations"] == iterations
    np.testing.assert_allclose(result["file"]["centroids"], centroids, atol=1e-12)


def test_distortion_plus_lambda_times_entropy_never_rises(tmp_path):
    job = [blobs(400, 2), "-k", 20, "--lambda", 1, "--init", "first", "--max-iter"]
    objectives = [quantise(tmp_path, *job, passes)["objective"] for passes in range(1, 3 if SANITIZED else 9)]
    assert all(np.diff(objectives) <= 0) and objectives[-1] < objectives[0]


@pytest.mark.parametrize("layout", [[], COLUMNS])
@pytest.mark.parametrize("d, trials, options", [(3, 11, []), (9, 1, ["--set", "ldm=1KiB"])])
def test_a_literal_run_agrees(tmp_path, d, trials, options, layout):
    """A grid of tenths is full of near-ties. The small LDM cuts S, k and d into tiles."""
    samples = np.random.default_rng(1).integers(0, 6, (901, d)) / 10
    job = [samples, "-k", 7, "--lambda", 0.01, "--trials", trials, "--sample", 500, "--max-iter", 4]
    result = assert_literal_agrees(partial(quantise, tmp_path, *job, *options, *layout))
    assert_same_files(result, quantise(tmp_path, *job, "--threads", 1, "--schedule", "kernel=scalar"))


def test_a_shape_costs_what_data_does(tmp_path):
    job = ["-k", 16, "--trials", 32, "--sample", 200, "--test", 1000, "--max-iter", 2]
    with_data, by_shape = quantise(tmp_path, blobs(2000, 8), *job), run("ecvq", "--shape", "2000x8", *job)
    assert by_shape["time"] == pytest.approx(with_data["time"], rel=0.03)
    assert by_shape["bytes"] == with_data["bytes"] and "--max-iter" in by_shape["assumes"]


def test_case_7_by_shape():
    job = ["ecvq", "--shape", "1000000x8", "-k", 128, "--trials", 1024, "--sample", 1024, "--max-iter", 100]
    unrolled = run(*job)
    plain, by_columns = (run(*job, "--schedule", "kernel=vector", *layout) for layout in ([], COLUMNS))
    # Seeding, Label, Score and the summary: a multiply-add for each term of a distance.
    assert unrolled["flops"] == 2 * 8 * (1024 * 1024 * (127 + 100 * 128) + 1025 * 10**6 * 128)
    assert unrolled["phases_s"]["score"] < by_columns["phases_s"]["score"] < plain["phases_s"]["score"]
    assert sum(unrolled["phases_s"].values()) == pytest.approx(unrolled["time"]["total_s"])
    spread = run(*job, "--nodes", 4)
    assert spread["phases_s"]["score"] == pytest.approx(unrolled["phases_s"]["score"] / 4, 0.01)


def test_refusals():
    job = ["run", "ecvq", "--shape", "10000x8"]
    assert "-k K" in refusal(*job)
    assert "--sample of 5" in refusal(*job, "-k", 6, "--sample", 5)
    assert "--test 10,001 is more than the n = 10,000" in refusal(*job, "-k", 6, "--test", 10001)
    assert "layout=rows|columns" in refusal(*job, "-k", 6, "--schedule", "control=mpe")
    message = refusal(*job, "-k", 8188, status=3)
    assert "dispersions" in message and "up to k = 8,187" in message
