"""The clusters of k-means, whatever the strategy."""

import os

import numpy as np
import pytest

from lloyd import STRATEGIES, blobs, check_against_lloyd, cluster
from program import SANITIZED, refusal, run, taihusim


@pytest.mark.parametrize("nodes", [3] if SANITIZED else [1, 3, 16])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_gives_the_serial_lloyd(tmp_path, strategy, nodes):
    result = check_against_lloyd(tmp_path, blobs(1009, 67), 13, "--strategy", strategy, "--nodes", nodes)
    assert result["converged"] and result["iterations"] > 3


@pytest.mark.parametrize("literal", [[], ["--literal"]])
def test_level3_with_k_over_several_cgs(tmp_path, literal):
    options = ["--strategy", "level3", "--nodes", 3, "--set", "ldm=1KiB", *literal]
    result = check_against_lloyd(tmp_path, blobs(211, 131), 53, *options)
    assert result["partition"]["cgs"] == {"n": 4, "k": 3, "d": 1}


@pytest.mark.parametrize("literal", [[], ["--literal"]])
def test_released_level2_with_cpes_whose_tiles_differ(tmp_path, literal):
    # 3 CPEs have 4 centroids, halved to 2 beside one sample. The other 61 have 3, halved to 1 beside two.
    options = ["--strategy", "level2-released", *literal]
    result = check_against_lloyd(tmp_path, blobs(307, 1601), 195, *options, max_iter=2)
    assert result["partition"]["tile"] == {"n": 1, "k": 2, "d": 1601}


@pytest.mark.parametrize("init", ["kmeans++", "random", "first"])
def test_the_partition_changes_no_bit(tmp_path, init):
    """Tenths have no exact form, and a grid of them is full of near-ties."""
    samples = np.random.default_rng(1).integers(0, 6, (701, 5)) / 10
    options = ["-k", 11, "--init", init, "--seed", 7, "--precision", "f64"]
    _, labels, centroids = cluster(tmp_path, samples, *options, "--strategy", "level1")
    for other in (
        ["--nodes", 3, "--strategy", "level3-released", "--literal"],
        ["--nodes", 5, "--strategy", "level2", "--schedule", "cg-split=*:2:5"],
    ):
        _, other_labels, other_centroids = cluster(tmp_path, samples, *options, *other)
        assert np.array_equal(labels, other_labels) and centroids.tobytes() == other_centroids.tobytes()


@pytest.mark.parametrize("kind", ["blobs", "ties", "far away"])
def test_the_hosts_bounds_skip_no_nearest_centroid(tmp_path, kind):
    """The host keeps bounds from 1,024 samples a CG, 32 dimensions and 16 centroids on."""
    samples = blobs(4200, 33)
    if kind == "ties":
        samples = np.tile(np.sign(samples[:, :8]), 4)
    if kind == "far away":
        samples = samples / 1000 + 100
    options = ["-k", 24, "--init", "first", "--max-iter", 25, "--precision", "f32", "--verify"]
    result, _, _ = cluster(tmp_path, samples, *options, "--strategy", "level1")
    assert result["verified"] and result["iterations"] > 2


def test_runs_repeat_with_any_threads_and_instruction_set(tmp_path):
    np.save(tmp_path / "data.npy", blobs(6001, 131))
    command = [
        "run",
        "kmeans",
        tmp_path / "data.npy",
        "-k",
        37,
        "--max-iter",
        5,
        "--json",
        "--centroids",
        tmp_path / "centroids.csv",
    ]

    def outputs(*more, **options):
        return taihusim(*command, *more, **options).stdout, command[-1].read_text()

    first = outputs("--threads", 1)
    assert outputs("--threads", 2) == first
    assert outputs("--threads", 3, env={**os.environ, "TAIHUSIM_PORTABLE": "1"}) == first
    assert outputs("--seed", 1) != first


@pytest.mark.parametrize("seed", range(3))
def test_kmeans_plus_plus_finds_every_blob(tmp_path, seed):
    random = np.random.default_rng(seed)
    truth = random.integers(12, size=600)
    samples = 30 * np.eye(12)[truth] + random.normal(size=(600, 12))
    _, labels, _ = cluster(tmp_path, samples, "-k", 12, "--seed", seed)
    assert len(set(zip(labels, truth))) == len(set(labels)) == 12


def test_a_random_start_takes_different_samples(tmp_path):
    result, _, _ = cluster(tmp_path, np.arange(40.0)[:, None], "-k", 40, "--init", "random")
    assert result["clusters"] == 40 and result["inertia"] == 0


def from_start(folder, samples, start, *options):
    np.savetxt(folder / "start.csv", start)
    return cluster(folder, np.array(samples, float)[:, None], "--init", folder / "start.csv", *options)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_f32_does_not_cancel(tmp_path, strategy):
    samples = [sign * value for sign in (1, -1) for value in (200000, 200001, 200010, 200011)]
    result, labels, _ = from_start(
        tmp_path, samples, [200000, 200011, -200000, -200011], "--strategy", strategy
    )
    assert list(labels) == [0, 0, 1, 1, 2, 2, 3, 3] and result["inertia"] == 2


def test_inertia_is_not_summed_in_f32(tmp_path):
    assert from_start(tmp_path, [-4096, 4096] + [-0.5, 0.5] * 50, [0])[0]["inertia"] == 33_554_457


def test_squares_may_overflow_f32(tmp_path):
    assert list(from_start(tmp_path, [0, 1, 5e19, 6e19], [0, 6e19])[1]) == [0, 0, 1, 1]


def test_squares_beyond_f64_are_refused(tmp_path):
    np.save(tmp_path / "huge.npy", [[0], [1e200]])
    assert "scale the data down" in refusal(
        "run", "kmeans", tmp_path / "huge.npy", "-k", 2, "--precision", "f64"
    )


def test_few_distinct_points(tmp_path):
    result, _, _ = cluster(tmp_path, np.array([[2.0]] * 3 + [[7.0]] * 3), "-k", 3)
    assert (result["clusters"], result["inertia"]) == (2, 0) and "empty" in result["warnings"][0]


def test_an_empty_cluster_keeps_its_centroid(tmp_path):
    result, _, centroids = from_start(tmp_path, [0, 1, 10, 12], [0, 11, 100])
    assert list(centroids.ravel()) == [0.5, 11, 100] and result["inertia"] == 2.5
    assert "empty" in result["warnings"][0]


@pytest.mark.parametrize("strategy", ["level3"] if SANITIZED else STRATEGIES)
def test_more_cpes_than_work(tmp_path, strategy):
    check_against_lloyd(tmp_path, blobs(5, 3), 2, "--nodes", 16, "--strategy", strategy, "--literal")


def test_sizes_are_64_bit():
    assert run("kmeans", "--shape", "65536x65536", "-k", 2)["bytes"]["dma"] >= 4 * 2**32


def test_verify_and_truth(tmp_path):
    np.savetxt(tmp_path / "truth.txt", [0, 0, 1, 1], fmt="%d")
    result, _, _ = from_start(tmp_path, [0, 1, 10, 12], [0, 1], "--verify", "--truth", tmp_path / "truth.txt")
    assert result["verified"] and result["quality"]["adjusted_rand"] == 1


def test_a_large_round_number_is_valid_json(tmp_path):
    result, _, _ = cluster(tmp_path, np.array([[-5e10], [5e10]] * 2), "-k", 1, "--precision", "f64")
    assert result["inertia"] == 1e22
