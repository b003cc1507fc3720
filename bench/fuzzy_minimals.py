"""Fuzzy Minimals: host time, simulation included, against a vectorised NumPy version.

NumPy takes the fast r factor, moves a block of descents at a time by two matrix products, and drops those
that have ended. taihusim's time is that of the whole command.
"""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from common import THREADS, report, require_tuned_blas, taihusim

CASES = [("ellipsoids", "5000x80"), ("blobs", "4000x8")]
BLOCK = 128  # descents at a time, so that their weights stay in the cache


def r_factor(x: Any) -> float:
    n, d = x.shape
    centred = x - x.mean(axis=0)
    covariance = centred.T @ centred / n
    q = (centred * np.linalg.solve(covariance, centred.T).T).sum(axis=1)
    log_a = np.log(((1 + q) ** -0.5).sum()) - np.linalg.slogdet(covariance)[1] / 2
    squares, log_r = (centred**2).sum(axis=1), log_a / d
    for _ in range(30):
        log_r -= (d * log_r - log_a - np.log(np.mean(1 / (1 + np.exp(2 * log_r) * squares)))) / (d + 1)
    return float(np.exp(log_r))


def minima(x: Any, r: float) -> Any:
    """Two more columns bring 1 + r^2 |x - v|^2 out of one product, and the total weight out of the other."""
    right = np.column_stack([-2 * r * r * x, 1 + r * r * (x**2).sum(axis=1), np.full(len(x), r * r)]).T.copy()
    extended, v, moving = np.column_stack([x, np.ones(len(x))]), x.copy(), np.arange(len(x))
    while len(moving) > 0:
        before = v[moving]
        left = np.column_stack([before, np.ones(len(moving)), (before**2).sum(axis=1)])
        for first in range(0, len(moving), BLOCK):
            weights = left[first:first + BLOCK] @ right
            sums = np.reciprocal(np.square(weights, out=weights), out=weights) @ extended
            v[moving[first:first + BLOCK]] = sums[:, :-1] / sums[:, -1:]
        moving = moving[((v[moving] - before) ** 2).sum(axis=1) >= 1e-12 / r**2]
    return v


def peer(x: Any) -> int:
    """The number of prototypes."""
    r, count = r_factor(x), 0
    v = minima(x, r)
    while len(v) > 0:
        v, count = v[((v - v[0]) ** 2).sum(axis=1) > 1e-4 / r**2], count + 1
    return count


def main() -> None:
    require_tuned_blas()
    for pattern, shape in CASES:
        with tempfile.TemporaryDirectory() as folder:
            path, truth = Path(folder, "samples.npy"), Path(folder, "truth.txt")
            taihusim("generate", pattern, "--shape", shape, "-k", 5, "--out", path, "--labels", truth)
            began = time.perf_counter()
            count = peer(np.load(path))
            theirs_s = time.perf_counter() - began
            print(f"{shape} {pattern}, {THREADS} threads: NumPy takes {theirs_s:.2f} s, {count} prototypes")
            options = ["-k", 5, "--truth", truth, "--threads", THREADS, "--json"]
            run = taihusim("run", "fuzzy-minimals", path, "--r-factor", "rows", *options)
        found = f"{run.json()['prototypes']} prototypes, Rand {run.json()['quality']['rand']:.4f}"
        report(f"  {run.seconds:.2f} s, to {found}: time over NumPy's", run.seconds / theirs_s, 2)


if __name__ == "__main__":
    main()
