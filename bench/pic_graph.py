"""Power iteration clustering on the graph of nearest neighbours: host time, simulation included, and memory
for 100,000 points, against scikit-learn's SpectralClustering.

The peer can take many minutes, so it is stopped once it has run PATIENCE times as long as taihusim. The ratio
is then an upper bound.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs, make_moons

from common import THREADS, report, require_tuned_blas, taihusim

N = 100000
PATIENCE = 3
PEER = """
import sys, numpy, sklearn.cluster
print(flush=True)
peer = sklearn.cluster.SpectralClustering(int(sys.argv[2]), affinity="nearest_neighbors")
peer.fit(numpy.load(sys.argv[1]))
"""


def peer_seconds(path: Path, k: int, most_s: float) -> float:
    """From the end of its imports, and at most `most_s`."""
    command = [sys.executable, "-W", "ignore", "-c", PEER, str(path), str(k)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as peer:
        assert peer.stdout is not None
        peer.stdout.readline()
        began = time.perf_counter()
        try:
            if peer.wait(most_s) != 0:
                sys.exit("SpectralClustering failed")
        except subprocess.TimeoutExpired:
            peer.kill()
            return most_s
        return time.perf_counter() - began


def main() -> None:
    require_tuned_blas()
    centres = [[0, 0], [5, 0], [0, 5], [5, 5], [10, 2]]
    cases = {
        "two moons": make_moons(N, noise=0.05, random_state=0),
        "five blobs that touch": make_blobs(N, centers=centres, random_state=0),
    }
    with tempfile.TemporaryDirectory() as folder:
        data, truth = Path(folder, "samples.npy"), Path(folder, "truth.txt")
        for name, (samples, classes) in cases.items():
            np.save(data, samples)
            np.savetxt(truth, classes, "%d")
            k = len(set(classes))
            options = ["--affinity", "neighbors", "--truth", truth, "--threads", THREADS, "--json"]
            run = taihusim("run", "pic", data, "-k", k, *options)
            result, most_s = run.json(), PATIENCE * run.seconds
            theirs_s = peer_seconds(data, k, most_s)
            print(
                f"{name}: {run.seconds:.1f} s for {result['iterations']} steps, adjusted Rand index "
                f"{result['quality']['adjusted_rand']:.3f}; the peer "
                f"{'was stopped after' if theirs_s == most_s else 'took'} {theirs_s:.1f} s"
            )
            report("  time over SpectralClustering's", run.seconds / theirs_s, 2)
            report("  peak memory", run.peak_mb, 1000, " MB")


if __name__ == "__main__":
    main()
