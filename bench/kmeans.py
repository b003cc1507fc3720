"""k-means on Fashion-MNIST: host time an iteration, simulation included, against scikit-learn's Lloyd.

Neither side's time has the reading of the data. scikit-learn's also leaves out its set-up and its last pass,
while taihusim's keeps all that it does once, such as timing the kernels. Each is the least of two runs.
"""

import gzip
import subprocess
import time
from typing import Any

import numpy as np
from sklearn.cluster import KMeans

from common import FASHION, PROGRAM, THREADS, Measured, report, require_tuned_blas, taihusim

ITERATIONS = 12
NAMED = ["level1", "level2", "level3", "level1-released", "level2-released", "level3-released"]
JOB = ["run", "kmeans", "--nodes", "4", "--threads", str(THREADS), "--init", "first", "--json"]


def peer_s(samples: Any, k: int) -> float:
    def fit_s(iterations: int) -> float:
        began = time.perf_counter()
        KMeans(k, init=samples[:k], n_init=1, max_iter=iterations, tol=0, algorithm="lloyd").fit(samples)
        return time.perf_counter() - began

    return (min(fit_s(ITERATIONS), fit_s(ITERATIONS)) - min(fit_s(1), fit_s(1))) / (ITERATIONS - 1)


def cluster(k: int, strategy: str, iterations: int) -> Measured:
    runs = [
        taihusim(*JOB, FASHION, "-k", k, "--strategy", strategy, "--max-iter", iterations) for _ in range(2)
    ]
    return min(runs, key=lambda run: run.seconds)


def fits(k: int, strategy: str) -> bool:
    command = [PROGRAM, *JOB, "--shape", "60000x784", "-k", str(k), "--strategy", strategy]
    return subprocess.run(command, capture_output=True).returncode != 3


def main() -> None:
    require_tuned_blas()
    with gzip.open(FASHION) as file:
        samples = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 784).astype(np.float32)
    reading_s = cluster(1, "level1", 1).seconds
    for k, strategies in (256, ["auto", *NAMED]), (2048, ["level3"]):
        theirs_s = peer_s(samples, k)
        print(f"k = {k}, {THREADS} threads: scikit-learn takes {theirs_s:.3f} s an iteration")
        for strategy in strategies:
            if not fits(k, strategy):
                print(f"  {strategy} does not fit")
                continue
            run = cluster(k, strategy, ITERATIONS)
            ours_s = (run.seconds - reading_s) / run.json()["iterations"]
            report(
                f"  {strategy}: time over scikit-learn's", ours_s / theirs_s, 2 if strategy == "auto" else 5
            )
            if k == 256:
                report(f"  {strategy}: peak memory", run.peak_mb, 2 * samples.nbytes / 1e6 + 200, " MB")


if __name__ == "__main__":
    main()
