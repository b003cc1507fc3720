"""Divisive clustering: host time, simulation included, against scikit-learn's BisectingKMeans.

Both seed by k-means++, split the leaf of largest error, and iterate until no label changes. taihusim's time
is that of the whole command, and scikit-learn's that of the fit alone. Each is the least of three seeds.
"""

import gzip
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import BisectingKMeans

from common import FASHION, THREADS, report, require_tuned_blas, taihusim

SEEDS = range(3)


def peer_s(samples: Any, k: int, seed: int) -> float:
    began = time.perf_counter()
    BisectingKMeans(k, init="k-means++", tol=0, random_state=seed).fit(samples)
    return time.perf_counter() - began


def compare(name: str, path: Path, k: int) -> None:
    theirs_s = min(peer_s(np.load(path), k, seed) for seed in SEEDS)
    print(f"{name}, k = {k}, {THREADS} threads: scikit-learn takes {theirs_s:.2f} s")
    for control in "mpe", "resident":
        job = ["run", "divisive", path, "-k", k, "--threads", THREADS, "--schedule", f"control={control}"]
        ours_s = min(taihusim(*job, "--seed", seed).seconds for seed in SEEDS)
        report(f"  control={control}, {ours_s:.2f} s: time over scikit-learn's", ours_s / theirs_s, 2)


def main() -> None:
    require_tuned_blas()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples.npy")
        taihusim("generate", "blobs", "--shape", "262144x3", "-k", 16, "--out", path)
        np.save(path, np.load(path).astype(np.float32))
        compare("262,144 x 3 in 16 blobs", path, 16)
        with gzip.open(FASHION) as file:
            np.save(path, np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 784).astype(np.float32))
        compare("Fashion-MNIST", path, 10)


if __name__ == "__main__":
    main()
