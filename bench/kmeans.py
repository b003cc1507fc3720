"""k-means on Fashion-MNIST: host time an iteration, simulation included, against scikit-learn's and faiss's.

Neither side's time has the reading of the data. The peers' also leave out their set-up and last pass,
while taihusim's keeps all that it does once, such as timing the kernels. Each is the least of two runs.
OpenBLAS does not know every processor, so the peers get the best kernels that this one can run.
"""

import gzip
import os
import subprocess
import sys
import time
from typing import Any, Callable

import faiss
import numpy as np
from sklearn.cluster import KMeans

from common import FASHION, PROGRAM, THREADS, Measured, report, require_tuned_blas, taihusim

ITERATIONS = 12
NAMED = ["level1", "level2", "level3", "level1-released", "level2-released", "level3-released"]
JOB = ["run", "kmeans", "--nodes", "4", "--threads", str(THREADS), "--init", "first", "--json"]


def by_scikit_learn(samples: Any, k: int, iterations: int) -> None:
    KMeans(k, init=samples[:k], n_init=1, max_iter=iterations, tol=0, algorithm="lloyd").fit(samples)


def by_faiss(samples: Any, k: int, iterations: int) -> None:
    whole = {"min_points_per_centroid": 1, "max_points_per_centroid": len(samples)}
    faiss.Kmeans(samples.shape[1], k, niter=iterations, **whole).train(samples, init_centroids=samples[:k])


def peer_s(fit: Callable[[Any, int, int], None], samples: Any, k: int) -> float:
    def fit_s(iterations: int) -> float:
        began = time.perf_counter()
        fit(samples, k, iterations)
        return time.perf_counter() - began

    return (min(fit_s(ITERATIONS), fit_s(ITERATIONS)) - min(fit_s(1), fit_s(1))) / (ITERATIONS - 1)


def restart_on_the_best_kernels() -> None:
    """OpenBLAS reads the variable when it is loaded."""
    with open("/proc/cpuinfo") as file:
        flags = file.read().split()
    best = "SkylakeX" if "avx512f" in flags else "Haswell" if "avx2" in flags else None
    if best is not None and "OPENBLAS_CORETYPE" not in os.environ:
        os.execve(
            sys.executable, [sys.executable, "-B", *sys.argv], {**os.environ, "OPENBLAS_CORETYPE": best}
        )


def cluster(k: int, strategy: str, iterations: int) -> Measured:
    runs = [
        taihusim(*JOB, FASHION, "-k", k, "--strategy", strategy, "--max-iter", iterations) for _ in range(2)
    ]
    return min(runs, key=lambda run: run.seconds)


def fits(k: int, strategy: str) -> bool:
    command = [PROGRAM, *JOB, "--shape", "60000x784", "-k", str(k), "--strategy", strategy]
    return subprocess.run(command, capture_output=True).returncode != 3


def main() -> None:
    restart_on_the_best_kernels()
    require_tuned_blas()
    with gzip.open(FASHION) as file:
        samples = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 784).astype(np.float32)
    reading_s = cluster(1, "level1", 1).seconds
    for k, strategies in (256, ["auto", *NAMED]), (2048, ["level3"]):
        theirs_s, faiss_s = peer_s(by_scikit_learn, samples, k), peer_s(by_faiss, samples, k)
        print(f"k = {k}, {THREADS} threads: scikit-learn takes {theirs_s:.3f} s, and faiss {faiss_s:.3f} s")
        for strategy in strategies:
            if not fits(k, strategy):
                print(f"  {strategy} does not fit")
                continue
            run = cluster(k, strategy, ITERATIONS)
            ours_s = (run.seconds - reading_s) / run.json()["iterations"]
            what = f"  {strategy}: time over scikit-learn's (over faiss's: {ours_s / faiss_s:.2f})"
            report(what, ours_s / theirs_s, 0.9 if strategy == "auto" else 5)
            if k == 256:
                report(f"  {strategy}: peak memory", run.peak_mb, 2 * samples.nbytes / 1e6 + 200, " MB")


if __name__ == "__main__":
    main()
