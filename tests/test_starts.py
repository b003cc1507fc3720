"""Time to solution: k-means||, starts that are timed by shape, several starts, and the choice of k."""

import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score

from lloyd import blobs, cluster, keys, separate_blobs
from program import SANITIZED, large, refusal, run

PARALLEL = "--init=kmeans-parallel"


@pytest.mark.parametrize("seed", range(3))
def test_kmeans_parallel_finds_every_blob(tmp_path, seed):
    numbers = np.random.default_rng(seed)
    truth = np.concatenate([numbers.integers(11, size=600), [11] * 3])
    samples = 500 * np.eye(12)[truth] + numbers.normal(size=(len(truth), 12))
    _, labels, _ = cluster(tmp_path, samples, "-k", 12, "--seed", seed, PARALLEL, "--verify")
    assert len(set(zip(labels, truth))) == len(set(labels)) == 12


@pytest.mark.parametrize(
    "samples, k", [(np.arange(40.0), 40), (np.array([2.0, 7.0] * 3), 3), (np.ones(1), 1)]
)
def test_kmeans_parallel_with_few_distinct_samples(tmp_path, samples, k):
    result, _, _ = cluster(tmp_path, samples[:, None], "-k", k, PARALLEL)
    assert (result["clusters"], result["inertia"]) == (len(set(samples)), 0)


def test_kmeans_parallel_draws_no_sample_of_weight_zero(tmp_path):
    np.save(tmp_path / "weights.npy", [1.0] * 4 + [0.0] * 4)
    samples = np.array([[0.0], [1], [10], [11], [500], [501], [900], [901]])
    centroids = cluster(tmp_path, samples, "-k", 2, PARALLEL, "--weights", tmp_path / "weights.npy")[2]
    assert sorted(centroids.ravel()) == [0.5, 10.5]


@pytest.mark.parametrize("ldm", ["64KiB", "1KiB"])
def test_kmeans_parallel_passes_the_check_and_does_not_depend_on_the_nodes(tmp_path, ldm):
    options = ["-k", 9 if SANITIZED else 35, PARALLEL, "--max-iter=1", "--set", f"ldm={ldm}"]
    usual, _, centroids = cluster(tmp_path, blobs(150, 10), *options)
    checked, _, checked_centroids = cluster(tmp_path, blobs(150, 10), *options, "--check")
    assert centroids.tobytes() == checked_centroids.tobytes()
    assert centroids.tobytes() == cluster(tmp_path, blobs(150, 10), *options, "--nodes", 3)[2].tobytes()
    assert usual["time"]["total_s"] == pytest.approx(checked["time"]["total_s"], rel=0.03)


@large
def test_kmeans_parallel_takes_under_a_third_of_the_time_for_the_same_inertia(tmp_path):
    samples, options = separate_blobs(10000, 16, 200), ["-k", 200, "--nodes", 16]
    plus_plus, parallel = (
        cluster(tmp_path, samples, *options, init)[0] for init in ("--init=kmeans++", PARALLEL)
    )
    assert parallel["time"]["total_s"] < plus_plus["time"]["total_s"] / 3
    assert parallel["inertia"] < 1.05 * plus_plus["inertia"]


@pytest.mark.parametrize("init", ["kmeans++", "kmeans-parallel", "random"])
def test_a_start_by_shape_takes_as_long_as_with_data(tmp_path, init):
    options = ["-k", 24, "--nodes", 2, "--max-iter=1", "--init", init]
    with_data = cluster(tmp_path, blobs(3000, 20), *options)[0]
    by_shape = run("kmeans", "--shape=3000x20", *options)
    assert by_shape["phases_s"]["start"] == pytest.approx(with_data["phases_s"]["start"], rel=0.03)
    assert "start" not in by_shape


def test_a_run_by_shape_says_that_it_has_no_start():
    result = run("kmeans", "--shape=3000x20", "-k", 24, "--strategy=level1")
    assert "--init" in result["start"] and result["time"]["total_s"] == result["time"]["iteration_s"]


LAYOUTS = [
    ["--nodes", 1],
    ["--nodes", 3, *keys(prune="yinyang", collective="reduce-broadcast")],
    ["--nodes", 5, *keys(cg_split="1:2:2")],
    ["--nodes", 6, *keys(cg_split="2:2:1", centroids="rotate"), "--literal"],
]


@pytest.mark.parametrize("stop", ["--max-iter=2", "--tolerance=0.01"])
def test_several_starts_keep_the_best_of_their_seeds(tmp_path, stop):
    np.save(tmp_path / "weights.npy", np.random.default_rng(0).uniform(0, 2, 200))
    samples, options = blobs(200, 4) + 1e5, [
        "-k",
        9,
        "--init=random",
        "--weights",
        tmp_path / "weights.npy",
        stop,
    ]
    alone = {seed: cluster(tmp_path, samples, *options, "--seed", seed) for seed in range(10, 15)}
    seed = min(alone, key=lambda seed: alone[seed][0]["inertia"])
    for layout in LAYOUTS[:2] if SANITIZED else LAYOUTS:
        result, labels, centroids = cluster(tmp_path, samples, *options, "--seed=10", "--starts=5", *layout)
        assert (result["chosen_seed"], result["chosen_iterations"]) == (seed, alone[seed][0]["iterations"])
        assert np.array_equal(labels, alone[seed][1]) and centroids.tobytes() == alone[seed][2].tobytes()


def test_starts_run_side_by_side():
    job = ["kmeans", "--shape=100000x32", "-k", 50, "--init=kmeans++", "--max-iter=10"]
    one, four = run(*job, "--nodes", 2), run(*job, "--nodes", 8, "--starts", 4)
    assert four["teams"] == 4 and four["flops"] == pytest.approx(4 * one["flops"], rel=0.01)
    assert four["time"]["total_s"] == pytest.approx(one["time"]["total_s"], rel=0.05)


@pytest.mark.parametrize("options", [["--nodes", 1], ["--nodes", 7, "--starts", 2], ["--check"]])
def test_the_chosen_k_has_scikit_learns_greatest_index(tmp_path, options):
    samples = separate_blobs(300, 6, 5) + 1e7
    result, labels, centroids = cluster(tmp_path, samples, "--choose-k=2..8", "--precision=f64", *options)
    assert result["k"] == result["clusters"] == len(centroids) == 5
    assert list(result["tried"]) == list("2345678") and not result["warnings"]
    best = result["tried"]["5"]
    assert best["inertia"] == pytest.approx(result["inertia"], rel=1e-12)
    assert best["calinski_harabasz"] == pytest.approx(calinski_harabasz_score(samples, labels), rel=1e-6)
    assert best["calinski_harabasz"] == max(tried["calinski_harabasz"] for tried in result["tried"].values())


@pytest.mark.parametrize(
    "options, message",
    [
        (["--choose-k=2-5"], "is not A..B"),
        (["--choose-k=1..5"], "--choose-k, A"),
        (["--choose-k=5..4"], "--choose-k, B"),
        (["--choose-k=2..100"], "--choose-k, B"),
        (["--choose-k=2..5", "-k", 3], "leave out -k"),
        (["-k", 3, "--starts=2", "--init=first"], "would repeat one start"),
        (["-k", 3, "--starts=2", *keys(cg_split="4:1:1")], "each of 2 teams of 2 CGs"),
    ],
)
def test_runs_that_make_no_sense_are_refused(options, message):
    assert message in refusal("run", "kmeans", "--shape=100x2", *options)
