"""Pruned k-means: Lloyd's labels from fewer distances, charged as they are done."""

import random

import numpy as np
import pytest

from lloyd import blobs, check_against_lloyd, cluster, keys, lloyd, separate_blobs
from program import SANITIZED, large, refusal, run

METHODS = ["hamerly", "yinyang"]


@pytest.mark.parametrize("strategy", ["auto", "level1", "level3"])
@pytest.mark.parametrize("method", METHODS)
def test_pruning_gives_the_serial_lloyd(tmp_path, method, strategy):
    options = ["--strategy", strategy, "--nodes", 3, *keys(prune=method), "--verify"]
    result = check_against_lloyd(tmp_path, blobs(401, 9), 21, *options)
    assert result["iterations"] > 5 and result["last_iteration"]["survival"] < 0.7


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("method", METHODS)
def test_ties_go_to_the_lowest_number_whatever_the_groups(tmp_path, method, precision):
    """A grid is full of exact ties, and its first samples repeat."""
    samples = np.random.default_rng(1).integers(0, 7, (500, 2)) / 10
    options = ["-k", 30, "--init=first", "--precision", precision]
    _, labels, centroids = cluster(tmp_path, samples, *options)
    _, own_labels, own_centroids = cluster(tmp_path, samples, *options, *keys(prune=method, group_size=3))
    assert np.array_equal(labels, own_labels) and centroids.tobytes() == own_centroids.tobytes()


@pytest.mark.parametrize(
    "precision, scale, offset", [("f32", 1e-41, 0), ("f32", 5e37, 0), ("f32", 1, 3e6), ("f64", 1e-139, 0)]
)
def test_bounds_hold_at_the_ends_of_the_range(tmp_path, precision, scale, offset):
    samples = np.random.default_rng(2).uniform(-6, 6, (300, 17)) * scale + offset
    options = ["-k", 19, "--init=first", "--precision", precision]
    labels = cluster(tmp_path, samples, *options)[1]
    assert np.array_equal(cluster(tmp_path, samples, *options, *keys(prune="yinyang"))[1], labels)


@pytest.mark.parametrize("seed", range(2 if SANITIZED else 10))
def test_a_pruned_schedule_passes_the_check_and_keeps_its_time(tmp_path, seed):
    chance = random.Random(seed)
    n, d, k = chance.randint(30, 500), chance.randint(1, 40), chance.randint(1, 29)
    options = ["-k", k, "--init=first", "--max-iter=4", "--strategy=level1"]
    options += keys(
        prune=METHODS[seed % 2],
        group_size=chance.choice([0, 1, 3, 12]),
        cpe_split=chance.choice(["64:1:1", "8:1:8", "32:1:2"]),
        sample_tile=chance.choice([1, 3, "fill"]),
        centroid_tile=chance.choice([5, 8, "fill"]),
        centroid_load=chance.choice(["own", "shared"]),
        double_buffer=chance.choice(["true", "false"]),
        sums=chance.choice(["memory", "fit"]),
        collective=chance.choice(["auto", "reduce-broadcast"]),
    )
    if seed % 3 == 0:
        np.save(tmp_path / "weights.npy", np.random.default_rng(seed).uniform(0, 2, n))
        options += ["--weights", tmp_path / "weights.npy", "--tolerance=1e-9"]
    samples = blobs(n, d, seed)
    usual, labels, _ = cluster(tmp_path, samples, *options)
    checked, checked_labels, _ = cluster(tmp_path, samples, *options, "--check")
    assert np.array_equal(labels, checked_labels)
    assert np.array_equal(labels, cluster(tmp_path, samples, *options, *keys(prune="none"))[1])
    assert (usual["bytes"], usual["flops"]) == (checked["bytes"], checked["flops"])
    assert usual["time"]["iteration_s"] == pytest.approx(checked["time"]["iteration_s"], rel=0.03)


def test_the_survival_is_that_of_hamerlys_rules_in_numpy(tmp_path):
    samples, k = blobs(600, 5), 8
    centroids = samples[:k]
    distances = np.linalg.norm(samples[:, None] - centroids, axis=2)
    labels, lower = distances.argmin(axis=1), np.sort(distances)[:, 1]
    expected = [(1, 1)]
    for iteration in range(1, 8):
        before, centroids = centroids, lloyd(samples, samples[:k], iteration)[1]
        lower -= np.linalg.norm(centroids - before, axis=1).max()
        distances = np.linalg.norm(samples[:, None] - centroids, axis=2)
        searches = distances[np.arange(len(samples)), labels] >= lower
        lower[searches] = np.sort(distances)[searches, 1]
        expected.append((searches.mean(), (labels != distances.argmin(axis=1)).mean()))
        labels = distances.argmin(axis=1)
    options = ["-k", k, "--init=first", "--max-iter=8", "--precision=f64", *keys(prune="hamerly")]
    cluster(tmp_path, samples, *options, "--save-survival", tmp_path / "shares.csv")
    np.testing.assert_allclose(np.loadtxt(tmp_path / "shares.csv", delimiter=","), expected)


@large
def test_yinyang_does_under_half_of_the_flops_and_its_late_iterations_are_short(tmp_path):
    samples, options = separate_blobs(8000, 32, 100), ["-k", 128, "--init=first"]
    plain, labels, _ = cluster(tmp_path, samples, *options)
    shares = tmp_path / "shares.csv"
    pruned, own_labels, _ = cluster(
        tmp_path, samples, *options, *keys(prune="yinyang"), "--save-survival", shares
    )
    each_s = pruned["time"]["iterations_s"]
    assert np.array_equal(labels, own_labels)
    assert pruned["flops"] < plain["flops"] / 2 and each_s[-1] < each_s[0] / 2

    job = ["--shape=8000x32", "-k", 128, "--max-iter", len(each_s), *keys(prune="yinyang")]
    by_shape = run("kmeans", *job, "--survival", shares)
    assert by_shape["time"]["iterations_s"] == pytest.approx(each_s, rel=0.25)
    assert not by_shape["warnings"]


def test_by_shape_the_key_says_what_survives():
    job = ["kmeans", "--shape=100000x64", "-k", 256, *keys(prune="yinyang")]
    unknown, tenth = run(*job), run(*job, *keys(survival=0.1))
    every_distance = 2 * 100000 * 256 * 64
    # Each sample is also measured against its own centroid.
    assert unknown["flops"] == pytest.approx(every_distance * (1 + 1 / 256), rel=0.01)
    assert tenth["flops"] == pytest.approx(every_distance * (0.1 + 1 / 256), rel=0.03)
    assert "every distance is charged" in unknown["warnings"][0] and not tenth["warnings"]
    assert tenth["ldm"]["buffers"]["bounds"] == tenth["partition"]["tile"]["n"] * (1 + 256 // 8) * 4


def test_auto_prunes_only_if_it_knows_the_survival_and_that_pays():
    job = ["kmeans", "--shape=100000x64", "-k", 256]
    chosen = [run(*job, *keys(survival=share))["schedule"]["prune"] for share in (0, 0.02, 1)]
    assert chosen == ["none", "yinyang", "none"]


@pytest.mark.parametrize(
    "options, message",
    [
        (["--strategy=level2-released", *keys(prune="yinyang")], "cpe-split=N:1:D"),
        (keys(prune="hamerly", centroids="rotate"), "centroids=stay"),
        (keys(prune="hamerly", dimension_tile=2), "dimension-tile=all"),
        (keys(survival=1.5), "survival"),
        (["--survival=good.csv"], "add --schedule prune="),
        (["--survival=wide.csv", *keys(prune="hamerly")], "has 3 values a row"),
        (["--survival=large.csv", *keys(prune="hamerly")], "row 2 of large.csv"),
    ],
)
def test_what_cannot_be_pruned_is_refused(tmp_path, options, message):
    for name, text in ("good.csv", "1,1\n"), ("wide.csv", "1,1,1\n"), ("large.csv", "1,1\n2,0\n"):
        (tmp_path / name).write_text(text)
    assert message in refusal("run", "kmeans", "--shape=1000x8", "-k", 8, *options, cwd=tmp_path)


def test_bounds_that_do_not_fit_the_ldm_are_named():
    job = ["run", "kmeans", "--shape=1000000x8", "-k", 100000, *keys(prune="yinyang")]
    assert "bounds" in refusal(*job, status=3)
