"""Power iteration clustering: host time, simulation included, against a vectorised NumPy version; and memory.

NumPy builds the affinities by a matrix product, and stores them if taihusim does. Its time leaves out the
closing k-means. taihusim's time is that of the whole command.
"""

import tempfile
import time
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from common import THREADS, Measured, report, require_tuned_blas, taihusim

SIGMA = 0.2
BLOCK = 32  # rows at a time, so that they stay in the cache


def affinities(x: Any) -> Iterator[Any]:
    squares, ones = (x**2).sum(axis=1), np.ones(len(x))
    left = np.column_stack([x, squares, ones])
    right = np.column_stack([-2 * x, ones, squares]).T / (-2 * SIGMA**2)
    for first in range(0, len(x), BLOCK):
        rows = left[first:first + BLOCK] @ right
        np.fill_diagonal(np.exp(rows, out=rows)[:, first:], 0)
        yield rows


def peer(x: Any, stored: bool, most_steps: int) -> int:
    """The number of steps."""
    matrix = np.empty((len(x), len(x)) if stored else 0)
    for number, rows in enumerate(affinities(x) if stored else []):
        matrix[number * BLOCK:(number + 1) * BLOCK] = rows

    def multiply(v: Any) -> Any:
        return matrix @ v if stored else np.concatenate([rows @ v for rows in affinities(x)])

    sums = multiply(np.ones(len(x)))
    v = change = sums / sums.sum()
    for step in range(1, most_steps + 1):
        product = multiply(v) / sums
        before, change, v = change, abs(product / product.sum() - v), product / product.sum()
        if abs(change - before).max() <= 1e-5 / len(v):
            break
    return step


def cluster(path: Path, n: int, most_steps: int) -> Measured:
    taihusim("generate", "circles", "-n", n, "--out", path)
    options = ["-k", 3, "--sigma", SIGMA, "--max-iter", most_steps, "--threads", THREADS, "--json"]
    return taihusim("run", "pic", path, *options)


def main() -> None:
    require_tuned_blas()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples.npy")
        for n, most_steps in [(6000, 1000), (15000, 3)]:
            run = cluster(path, n, most_steps)
            matrix = run.json()["schedule"]["matrix"]
            began = time.perf_counter()
            steps = peer(np.load(path), matrix == "stored", most_steps)
            theirs_s = time.perf_counter() - began
            print(f"{n:,} points, {matrix}, {THREADS} threads: NumPy takes {theirs_s:.2f} s, {steps} steps")
            what = f"  {run.seconds:.2f} s for {run.json()['iterations']} steps: time over NumPy's"
            report(what, run.seconds / theirs_s, 2)
        run = cluster(path, 45000, 3)
        report(f"45,000 points for 3 steps, in {run.seconds:.1f} s: peak memory", run.peak_mb, 1000, " MB")


if __name__ == "__main__":
    main()
