"""ECVQ on its paper's case 1: host time, simulation included, against a vectorised NumPy version.

NumPy trains all trials at once and scores by matrix products, in f32 and without care for near-ties. Both
start from random training vectors. taihusim's time is that of the whole command.
"""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from common import THREADS, report, require_tuned_blas, taihusim

D, K, TRIALS, SAMPLE, TEST, LAMBDA = 8, 128, 256, 256, 100_000, 2
BLOCK = 2048  # test vectors at a time, so that their scores stay in the cache


def train(x: Any) -> tuple[Any, Any]:
    """Every trial's centroids and counts. x is trials x vectors x dimensions."""
    centroids, counts, labels = x[:, :K].copy(), np.full((TRIALS, K), SAMPLE / K), None
    while True:
        with np.errstate(divide="ignore"):
            offsets = (centroids**2).sum(axis=2) - LAMBDA * np.log2(counts / SAMPLE).astype(np.float32)
        earlier, labels = labels, (x @ (-2 * centroids.transpose(0, 2, 1)) + offsets[:, None]).argmin(axis=2)
        if earlier is not None and np.array_equal(labels, earlier):
            return centroids, counts
        cells = (labels + K * np.arange(TRIALS)[:, None]).ravel()
        counts = np.bincount(cells, minlength=TRIALS * K).reshape(TRIALS, K)
        sums = np.stack([np.bincount(cells, x[..., u].ravel(), TRIALS * K) for u in range(D)], axis=1)
        centroids = (sums.reshape(TRIALS, K, D) / np.maximum(counts, 1)[..., None]).astype(np.float32)


def dispersions(extended: Any, squares: Any, centroids: Any) -> Any:
    """`extended` is the vectors with a column of ones, which brings |c|^2 into the product."""
    weights = np.vstack([-2 * centroids.T, (centroids**2).sum(axis=1)])
    totals = np.zeros(len(centroids))
    for first in range(0, len(extended), BLOCK):
        scores = extended[first:first + BLOCK] @ weights
        labels = scores.argmin(axis=1)
        errors = scores[np.arange(len(labels)), labels] + squares[first:first + BLOCK]
        totals += np.bincount(labels, errors, len(centroids))
    return totals


def peer(samples: Any) -> float:
    """The inertia."""
    random = np.random.default_rng(0)
    centroids, counts = train(samples[random.integers(len(samples), size=(TRIALS, SAMPLE))])
    extended = np.column_stack([samples, np.ones(len(samples), np.float32)])
    squares = (samples**2).sum(axis=1)
    codebooks = [rows[used > 0] for rows, used in zip(centroids, counts)]
    best = min(codebooks, key=lambda rows: float(dispersions(extended[:TEST], squares, rows).sum()))
    return float(dispersions(extended, squares, best).sum())


def main() -> None:
    require_tuned_blas()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples.npy")
        taihusim("generate", "blobs", "--shape", f"{TEST}x{D}", "-k", 32, "--out", path)
        samples = np.load(path).astype(np.float32)
        began = time.perf_counter()
        inertia = peer(samples)
        theirs_s = time.perf_counter() - began
        print(f"Case 1, {THREADS} threads: NumPy takes {theirs_s:.2f} s, to an inertia of {inertia:.4g}")
        sizes = ["-k", K, "--trials", TRIALS, "--sample", SAMPLE, "--test", TEST, "--lambda", LAMBDA]
        run = taihusim("run", "ecvq", path, *sizes, "--init", "random", "--threads", THREADS, "--json")
    what = f"  {run.seconds:.2f} s, to an inertia of {run.json()['inertia']:.4g}: time over NumPy's"
    report(what, run.seconds / theirs_s, 2)


if __name__ == "__main__":
    main()
