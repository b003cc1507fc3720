"""The paper's power iteration clustering against NumPy and known results, and the cost of its schedules."""

import os
from functools import partial

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_iris
from sklearn.metrics import rand_score

from draws import assert_same_files, distances, run_with_files
from program import SANITIZED, large, refusal, run, taihusim
from results import assert_check_agrees, own_warnings

IRIS = load_iris()
GAUSSIAN, COSINE = ["--affinity", "gaussian"], ["--affinity", "cosine"]
WARN = ["--no-structure", "warn"]
STORED, RECOMPUTED = (["--schedule", f"matrix={way}"] for way in ("stored", "recomputed"))
KERNELS = {"affinity", "row_sum", "normalise", "reduce", "norm", "multiply"}


def cluster(folder, samples, k, *options):
    return run_with_files(folder, "pic", samples, ["embedding"], "-k", k, *GAUSSIAN, *options)


def column(*values):
    return np.array(values, float)[:, None]


def power_iteration(affinity, start=None, tolerance=1e-5):
    """v, and the number of steps."""
    np.fill_diagonal(affinity, 0)
    sums = affinity.sum(axis=1)
    start = sums if start is None else start
    v = start / abs(start).sum()
    change = abs(v)
    for step in range(1, 1001):
        product = affinity / sums[:, None] @ v
        product /= abs(product).sum()
        before, change, v = change, abs(product - v), product
        if abs(change - before).max() <= tolerance / len(v):
            return v, step


# ---- Degenerate input ----


@large
@pytest.mark.parametrize("options", [STORED, [*RECOMPUTED, "--nodes", 2]])
def test_isolated_point(tmp_path, options):
    x = column(0, 0.1, 0.2, 5, 5.3, 100)
    result = cluster(tmp_path, x, 3, "--sigma", 1, "--max-iter", 10000, *options)
    assert result["file"]["labels"].tolist() == [2, 2, 2, 1, 1, 0]
    assert result["file"]["centroids"].ravel() == pytest.approx([100, 5.15, 0.1])
    assert len(own_warnings(result)) == 1 and "1 isolated sample" in own_warnings(result)[0]


@pytest.mark.parametrize(
    "samples, k, options, clusters, cause",
    [
        ([[3, 4]] * 7, 2, [], 1, "samples are identical"),
        (column(2, 2, 2, 2, 2, 7, 7), 3, [], 2, "only 2 distinct values"),
        (column(0, 10, 20), 2, ["--sigma", 1e-100], 1, "3 isolated samples"),
        ([[0, 0], [0, 0], [1, 1], [2, 2.1], [-1, -1]], 2, COSINE, 2, "3 isolated samples"),
        ([[5]], 1, [], 1, "1 isolated sample"),
    ],
)
def test_nothing_to_tell_apart(tmp_path, samples, k, options, clusters, cause):
    result = cluster(tmp_path, samples, k, *WARN, *options)
    assert result["clusters"] == clusters and any(cause in warning for warning in own_warnings(result))
    assert result["file"]["embedding"].sum() == pytest.approx(1) and np.isfinite(result["inertia"])


def test_a_constant_column_changes_nothing(tmp_path):
    plain = cluster(tmp_path, IRIS.data[::5], 3)
    padded = cluster(tmp_path, np.column_stack([IRIS.data[::5], np.full(30, 7)]), 3)
    assert np.array_equal(plain["file"]["embedding"], padded["file"]["embedding"])


def test_f32_cannot_hold_iris(tmp_path):
    result = cluster(tmp_path, IRIS.data, 3, *COSINE, *WARN, "--precision", "f32")
    assert "--precision f64" in result["warnings"][0]


@pytest.mark.parametrize(
    "options, status, words",
    [
        (["100x2"], 2, "-k K"),
        (["100x2", "-k", 2, "--sigma", 0], 2, "--sigma"),
        (["100x2", "-k", 2, "--sigma", 1, *COSINE], 2, "leave it out"),
        (["100x2", "-k", 30, "--batch", 5], 2, "20 samples of each input"),
        (["100x2", "-k", 2, "--neighbors", 5], 2, "needs --affinity neighbors"),
    ],
)
def test_refusals(options, status, words):
    assert words in refusal("run", "pic", *GAUSSIAN, "--shape", *options, status=status)


# ---- Answers ----


def test_iris_with_the_cosine(tmp_path):
    result = cluster(tmp_path, IRIS.data, 3, *COSINE)
    units = IRIS.data / np.linalg.norm(IRIS.data, axis=1)[:, None]
    v, _ = power_iteration(units @ units.T)
    assert result["file"]["embedding"].ravel() == pytest.approx(v, rel=1e-13, abs=0)
    assert (result["iterations"], round(rand_score(IRIS.target, result["file"]["labels"]), 4)) == (5, 0.974)
    assert own_warnings(result) == []
    assert KERNELS <= {phase for phase, seconds in result["phases_s"].items() if seconds > 0}


def test_gaussian_against_numpy(tmp_path):
    x = IRIS.data[::2]
    result, sigma = cluster(tmp_path, x, 3), np.sqrt(x.var(axis=0).sum()) / 10
    v, steps = power_iteration(np.exp(-distances(x, x) / (2 * sigma**2)))
    assert (result["sigma"], result["iterations"]) == (pytest.approx(sigma), steps)
    assert result["file"]["embedding"].ravel() == pytest.approx(v, rel=1e-11, abs=0)


@large
@pytest.mark.parametrize("pattern, k, sigmas", [("circles", 3, [0.1, 0.3]), ("moons", 2, [0.05, 0.15])])
def test_rings_and_moons(tmp_path, pattern, k, sigmas):
    data, truth = tmp_path / "data.npy", tmp_path / "truth.txt"
    taihusim("generate", pattern, "--out", data, "--labels", truth)
    for options in ([], *(["--sigma", sigma] for sigma in sigmas)):
        result = run("pic", *GAUSSIAN, data, "-k", k, "--truth", truth, *options)
        assert result["quality"]["rand"] == 1 and own_warnings(result) == []


def test_a_start_vector_and_a_tolerance(tmp_path):
    x, start = IRIS.data[::3], np.random.default_rng(0).normal(size=50)
    np.savetxt(tmp_path / "start.txt", start)
    result = cluster(tmp_path, x, 2, "--sigma", 1, "--start", tmp_path / "start.txt", "--tolerance", 1e-3)
    v, steps = power_iteration(np.exp(-distances(x, x) / 2), start, 1e-3)
    assert result["iterations"] == steps and result["file"]["embedding"].ravel() == pytest.approx(v, rel=1e-9)


def test_a_random_start_parts_groups_of_equal_density(tmp_path):
    job = partial(cluster, tmp_path, column(*range(5), *range(100, 105)), 2, "--start", "random", "--seed")
    first, second = job(0)["file"], job(1)["file"]
    assert rand_score(np.arange(10) // 5, first["labels"]) == 1
    assert not np.array_equal(first["embedding"], second["embedding"])


@pytest.mark.parametrize("start, words", [([1, 2], "each of the n = 3 samples"), ([0, 0, 0], "add up to 0")])
def test_a_bad_start_vector(tmp_path, start, words):
    np.save(tmp_path / "x.npy", column(0, 1, 2))
    np.save(tmp_path / "start.npy", column(*start))
    assert words in refusal("run", "pic", "x.npy", "-k", 2, "--start", "start.npy", cwd=tmp_path)


def test_outliers_that_take_the_clusters_warn(tmp_path):
    x = np.r_[np.random.default_rng(0).uniform(size=(99, 2)), [[5, 5], [5, 5.1]]]
    assert "one cluster holds over 95%" in own_warnings(cluster(tmp_path, x, 2, "--sigma", 1))[-1]


@large
@pytest.mark.parametrize("options", [STORED, [*RECOMPUTED, *COSINE]])
def test_long_samples(tmp_path, options):
    x = np.random.default_rng(0).uniform(size=(40, 9001)) + np.arange(40)[:, None] % 3 // 2
    result = cluster(tmp_path, x, 2, *options, *([] if "cosine" in options else ["--sigma", 30]))
    units = x / np.linalg.norm(x, axis=1)[:, None]
    v, _ = power_iteration(units @ units.T if "cosine" in options else np.exp(-distances(x, x) / 1800))
    assert result["file"]["embedding"].ravel() == pytest.approx(v, rel=1e-11, abs=0)
    assert result["file"]["centroids"].shape == (2, 9001)


def test_too_few_steps_warn(tmp_path):
    result = cluster(tmp_path, IRIS.data, 3, "--max-iter", 3)
    assert (result["iterations"], result["converged"]) == (3, False)
    assert "raise --max-iter to go on, or try --affinity neighbors" in own_warnings(result)[0]


def test_segments_an_image(tmp_path):
    disc = np.hypot(*np.ogrid[-12:12, -16:16]) < 7
    noise = np.random.default_rng(0).integers(9, size=(24, 32, 3))
    pixels = np.where(disc[..., None], [200, 60, 40], [30, 120, 60]) + noise
    Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "disc.png")
    run("pic", *GAUSSIAN, tmp_path / "disc.png", "-k", 2, "--segmented", tmp_path / "map.png")
    colours = np.asarray(Image.open(tmp_path / "map.png").convert("RGB"))
    assert np.array_equal((colours != colours[0, 0]).any(axis=2), disc)


# ---- The machine ----


@large
def test_nodes_threads_schedule_and_host_do_not_matter(tmp_path, monkeypatch):
    job = partial(cluster, tmp_path, IRIS.data, 3, "--max-iter", 6)
    one = job("--threads", 1)
    for options in (["--nodes", 3], ["--nodes", 16], RECOMPUTED, ["--schedule", "cores=one"]):
        assert_same_files(one, job(*options))
    monkeypatch.setitem(os.environ, "TAIHUSIM_PORTABLE", "1")
    assert_same_files(one, job())


@pytest.mark.parametrize("options", [STORED, [*RECOMPUTED, *COSINE], [*STORED, "--precision", "f32"]])
def test_literal_with_many_tiles(tmp_path, options):
    x = np.random.default_rng(0).uniform(size=(30 if SANITIZED else 270, 32))
    assert_check_agrees(partial(cluster, tmp_path, x, 2, "--max-iter", 2, "--set", "ldm=1KiB", *options))


@pytest.mark.parametrize("nodes", [1, 2, 4])
def test_a_batch_is_its_inputs_one_by_one(tmp_path, nodes):
    inputs = [IRIS.data[first::10] for first in range(3)]
    alone = [cluster(tmp_path, x, 2, "--max-iter", 4)["file"] for x in inputs]
    batch = cluster(tmp_path, np.vstack(inputs), 2, "--max-iter", 4, "--batch", 3, "--nodes", nodes)["file"]
    assert batch["labels"].tolist() == [2 * i + label for i in range(3) for label in alone[i]["labels"]]
    for name in ("embedding", "centroids"):
        assert np.array_equal(batch[name], np.vstack([one[name] for one in alone]))


@large
def test_a_batch_takes_as_long_as_its_busiest_node():
    job = partial(run, "pic", "-k", 2, *STORED, "--shape")
    one, batch = job("2000x3"), job("22000x3", "--batch", 11, "--nodes", 2)
    assert batch["time"]["total_s"] == pytest.approx(6 * one["time"]["total_s"], rel=0.01)
    assert batch["iterations"] == 6


@large
def test_one_core_is_one_mpe():
    job = partial(run, "pic", *GAUSSIAN, "--shape", "5000x2", "-k", 2, "--max-iter", 3)
    one, node = job("--schedule", "cores=one"), job()
    assert one["bytes"] == {"dma": 0, "register": 0, "network": 0} and one["iterations"] == 3
    assert one["time"]["iteration_s"] > 5000**2 * 8 / (2 * 9.9e9)
    assert one["time"]["total_s"] > 10 * node["time"]["total_s"]


@large
def test_shape_takes_the_time_of_data(tmp_path):
    real = cluster(tmp_path, np.random.default_rng(0).uniform(size=(900, 2)), 2, "--max-iter", 5)
    shape = run("pic", *GAUSSIAN, "--shape", "900x2", "-k", 2, "--max-iter", 5)
    assert shape["time"]["iteration_s"] == pytest.approx(real["time"]["iteration_s"], rel=0.01)
    assert "--max-iter" in shape["assumes"]


@large
def test_traffic_and_memory_of_the_two_schedules():
    """A stored matrix is written, summed, read and written to be normalised, and read in each step."""
    matrix_bytes = 8 * 45000**2
    job = partial(run, "pic", *GAUSSIAN, "--shape", "45000x2", "-k", 2, "--max-iter", 3)
    stored, usual = job(*STORED), job()
    assert stored["bytes"]["dma"] == pytest.approx(7 * matrix_bytes, rel=0.01)
    assert stored["memory"]["peak_bytes"] == pytest.approx(matrix_bytes / 4, rel=0.01)
    assert usual["schedule"]["matrix"] == "recomputed" and usual["memory"]["peak_bytes"] < 1e7
