"""Power iteration clustering against NumPy and known results, and the cost of its schedules."""

import os
from functools import partial

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_iris
from sklearn.metrics import rand_score

from draws import assert_literal_agrees, assert_same_files, distances, run_with_files
from program import SANITIZED, large, refusal, run, taihusim

IRIS = load_iris()
COSINE = ["--affinity", "cosine"]
STORED, RECOMPUTED = (["--schedule", f"matrix={way}"] for way in ("stored", "recomputed"))
KERNELS = {"affinity", "row_sum", "normalise", "reduce", "norm", "multiply"}


def cluster(folder, samples, k, *options):
    return run_with_files(folder, "pic", samples, ["embedding"], "-k", k, *options)


def column(*values):
    return np.array(values, float)[:, None]


def power_iteration(affinity):
    """v, and the number of steps."""
    np.fill_diagonal(affinity, 0)
    sums = affinity.sum(axis=1)
    v = change = sums / sums.sum()
    for step in range(1, 1001):
        product = affinity / sums[:, None] @ v
        before, change, v = change, abs(product / product.sum() - v), product / product.sum()
        if abs(change - before).max() <= 1e-5 / len(v):
            return v, step


# ---- Degenerate input ----


@large
@pytest.mark.parametrize("options", [STORED, [*RECOMPUTED, "--nodes", 2]])
def test_isolated_point(tmp_path, options):
    x = column(0, 0.1, 0.2, 5, 5.3, 100)
    result = cluster(tmp_path, x, 3, "--sigma", 1, "--max-iter", 10000, *options)
    assert result["file"]["labels"].tolist() == [2, 2, 2, 1, 1, 0]
    assert result["file"]["centroids"].ravel() == pytest.approx([100, 5.15, 0.1])
    assert len(result["warnings"]) == 1 and "1 isolated sample" in result["warnings"][0]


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
    result = cluster(tmp_path, samples, k, *options)
    assert result["clusters"] == clusters and any(cause in warning for warning in result["warnings"])
    assert result["file"]["embedding"].sum() == pytest.approx(1) and np.isfinite(result["inertia"])


def test_a_constant_column_changes_nothing(tmp_path):
    plain = cluster(tmp_path, IRIS.data[::5], 3)
    padded = cluster(tmp_path, np.column_stack([IRIS.data[::5], np.full(30, 7)]), 3)
    assert np.array_equal(plain["file"]["embedding"], padded["file"]["embedding"])


def test_f32_cannot_hold_iris(tmp_path):
    assert "--precision f64" in cluster(tmp_path, IRIS.data, 3, *COSINE, "--precision", "f32")["warnings"][0]


@pytest.mark.parametrize(
    "options, status, words",
    [
        (["100x2"], 2, "-k K"),
        (["100x2", "-k", 2, "--sigma", 0], 2, "--sigma"),
        (["100x2", "-k", 2, "--sigma", 1, *COSINE], 2, "leave it out"),
        (["100x2", "-k", 30, "--batch", 5], 2, "20 samples of each input"),
        (["100x5000", "-k", 2, *COSINE], 3, "unit samples"),
    ],
)
def test_refusals(options, status, words):
    assert words in refusal("run", "pic", "--shape", *options, status=status)


# ---- Answers ----


def test_iris_with_the_cosine(tmp_path):
    result = cluster(tmp_path, IRIS.data, 3, *COSINE)
    units = IRIS.data / np.linalg.norm(IRIS.data, axis=1)[:, None]
    v, _ = power_iteration(units @ units.T)
    assert result["file"]["embedding"].ravel() == pytest.approx(v, rel=1e-13, abs=0)
    assert (result["iterations"], round(rand_score(IRIS.target, result["file"]["labels"]), 4)) == (5, 0.974)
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
        assert run("pic", data, "-k", k, "--truth", truth, *options)["quality"]["rand"] == 1


def test_too_few_steps_warn(tmp_path):
    result = cluster(tmp_path, IRIS.data, 3, "--max-iter", 3)
    assert (result["iterations"], result["converged"]) == (3, False) and "--max-iter" in result["warnings"][0]


def test_segments_an_image(tmp_path):
    disc = np.hypot(*np.ogrid[-12:12, -16:16]) < 7
    noise = np.random.default_rng(0).integers(9, size=(24, 32, 3))
    pixels = np.where(disc[..., None], [200, 60, 40], [30, 120, 60]) + noise
    Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "disc.png")
    run("pic", tmp_path / "disc.png", "-k", 2, "--segmented", tmp_path / "map.png")
    colours = np.asarray(Image.open(tmp_path / "map.png").convert("RGB"))
    assert np.array_equal((colours != colours[0, 0]).any(axis=2), disc)


# ---- The machine ----


@large
def test_nodes_threads_schedule_and_host_do_not_matter(tmp_path, monkeypatch):
    job = partial(cluster, tmp_path, IRIS.data, 3, "--max-iter", 6)
    one = job("--threads", 1)
    for options in (["--nodes", 3], ["--nodes", 16], RECOMPUTED):
        assert_same_files(one, job(*options))
    monkeypatch.setitem(os.environ, "TAIHUSIM_PORTABLE", "1")
    assert_same_files(one, job())


@pytest.mark.parametrize("options", [STORED, [*RECOMPUTED, *COSINE], [*STORED, "--precision", "f32"]])
def test_literal_with_many_tiles(tmp_path, options):
    x = np.random.default_rng(0).uniform(size=(30 if SANITIZED else 270, 32))
    assert_literal_agrees(partial(cluster, tmp_path, x, 2, "--max-iter", 2, "--set", "ldm=1KiB", *options))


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
def test_shape_takes_the_time_of_data(tmp_path):
    real = cluster(tmp_path, np.random.default_rng(0).uniform(size=(900, 2)), 2, "--max-iter", 5)
    shape = run("pic", "--shape", "900x2", "-k", 2, "--max-iter", 5)
    assert shape["time"]["iteration_s"] == pytest.approx(real["time"]["iteration_s"], rel=0.01)
    assert "--max-iter" in shape["assumes"]


@large
def test_traffic_and_memory_of_the_two_schedules():
    """A stored matrix is written, summed, read and written to be normalised, and read in each step."""
    matrix_bytes = 8 * 45000**2
    job = partial(run, "pic", "--shape", "45000x2", "-k", 2, "--max-iter", 3)
    stored, usual = job(*STORED), job()
    assert stored["bytes"]["dma"] == pytest.approx(7 * matrix_bytes, rel=0.01)
    assert stored["memory"]["peak_bytes"] == pytest.approx(matrix_bytes / 4, rel=0.01)
    assert usual["schedule"]["matrix"] == "recomputed" and usual["memory"]["peak_bytes"] < 1e7
