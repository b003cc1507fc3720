"""Centroids that pass round a ring of CGs, and CGs that are left idle."""

import numpy as np
import pytest

from lloyd import blobs, check_against_lloyd, cluster, keys
from program import SANITIZED, large, refusal, run

RINGS = [
    keys(cg_split="*:1:1"),
    keys(cg_split="2:3:2", placement="spread", collective="reduce-broadcast"),
    keys(cg_split="1:6:2", cpe_split="4:4:4", sums="memory"),
    keys(cg_split="*:2:1", idle_cgs=2),
]


def iteration_s(*options):
    return run("kmeans", *options)["time"]["iteration_s"]


@pytest.mark.parametrize("k", [5, 29])
@pytest.mark.parametrize("ring", RINGS[1:2] if SANITIZED else RINGS, ids=" ".join)
def test_rotation_gives_the_serial_lloyd_and_keeps_its_time(tmp_path, ring, k):
    options = ["--nodes", 3, "--strategy=level1", *keys(centroids="rotate"), *ring]
    usual, checked = (
        check_against_lloyd(tmp_path, blobs(203, 11), k, *options, more, max_iter=3)
        for more in ("--verify", "--check")
    )
    assert usual["partition"]["cgs"]["k"] > 1 and usual["bytes"] == checked["bytes"]
    assert usual["time"]["iteration_s"] == pytest.approx(checked["time"]["iteration_s"], rel=0.03)


def test_rotation_with_weights_and_a_tolerance_changes_no_bit(tmp_path):
    np.save(tmp_path / "weights.npy", np.random.default_rng(0).uniform(0, 2, 500))
    options = ["-k", 9, "--weights", tmp_path / "weights.npy", "--tolerance=0.01", "--nodes", 3]
    plain, labels, centroids = cluster(tmp_path, blobs(500, 6), *options)
    ring, own_labels, own_centroids = cluster(
        tmp_path, blobs(500, 6), *options, *keys(centroids="rotate", cg_split="2:3:2")
    )
    assert plain["iterations"] == ring["iterations"]
    assert np.array_equal(labels, own_labels) and centroids.tobytes() == own_centroids.tobytes()


def test_a_ring_copies_no_samples_and_sends_the_centroids_twice():
    job = ["kmeans", "--shape=400000x1000", "-k", 400, *keys(cg_split="1:4:1")]
    static, ring = run(*job), run(*job, *keys(centroids="rotate"))
    assert ring["memory"]["peak_bytes"] < 0.26 * static["memory"]["peak_bytes"]
    # In each of two laps every block makes three hops; the tables have counts too.
    assert ring["bytes"]["network"] == 3 * 4 * (400 * 1000 + 400 * 1001 + 4)
    assert ring["flops"] == static["flops"]


def test_the_messages_of_a_ring_hide_behind_its_kernels():
    job = [
        "kmeans",
        "--shape=400000x1000",
        "-k",
        4000,
        "--nodes",
        4,
        *keys(centroids="rotate", cg_split="1:16:1"),
    ]
    usual, slower = run(*job), run(*job, "--set=network-bandwidth=1GBps")
    flights_s = 2 * 15 * (4000 / 16 * 1000 * 4) / 1e9
    assert slower["time"]["iteration_s"] - usual["time"]["iteration_s"] < flights_s / 2


@large
@pytest.mark.parametrize("k", [13, 64, 530])
def test_a_long_ring_keeps_its_unfolded_time(k):
    job = ["--shape=20000x64", "-k", k, "--nodes", 8, *keys(centroids="rotate", cg_split="1:32:1")]
    assert iteration_s(*job) == pytest.approx(iteration_s(*job, "--no-fold"), rel=0.03)


def test_idle_cgs_change_neither_the_clusters_nor_the_time_of_the_others(tmp_path):
    options = ["--strategy=level2", "--nodes"]
    fewer = check_against_lloyd(tmp_path, blobs(300, 7), 6, *options, 2)
    idle = check_against_lloyd(tmp_path, blobs(300, 7), 6, *options, 3, *keys(idle_cgs=4))
    assert idle["idle_cgs"] == 4 and idle["converged"]
    assert idle["time"]["iteration_s"] == pytest.approx(fewer["time"]["iteration_s"])
    assert "less than the 4 CGs" in refusal("run", "kmeans", "--shape=9x9", "-k", 2, *keys(idle_cgs=4))


@large
def test_a_prime_number_of_nodes_is_no_slower_than_one_fewer():
    job = ["--shape=100000x196608", "-k", 2000, "--nodes"]
    assert iteration_s(*job, 61) < 1.1 * iteration_s(*job, 60)
    assert iteration_s(*job, 61, *keys(idle_cgs=0)) > iteration_s(*job, 61)
