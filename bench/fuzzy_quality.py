"""Fuzzy Minimals: the quality test of Cebrian et al. at its full size, 100,000 points in five ellipsoids of
80 dimensions. It takes some minutes of a core, and so is not among the experiments of `taihusim figures`."""

import tempfile
from pathlib import Path

from common import THREADS, report, taihusim

SUBSETS = 20


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data, truth = Path(folder, "data.npy"), Path(folder, "truth.txt")
        taihusim("generate", "ellipsoids", "-n", 100000, "--out", data, "--labels", truth)
        options = ["-k", 5, "--subsets", SUBSETS, "--truth", truth, "--threads", THREADS, "--json"]
        run = taihusim("run", "fuzzy-minimals", data, *options)
    result = run.json()
    print(
        f"{SUBSETS} subsets: r = {result['r_factor']:.4g}, {result['prototypes']} prototypes after "
        f"{result['iterations']} steps, {result['time']['total_s']:.3g} s simulated, {run.seconds:.0f} s here"
    )
    report("  1 less the adjusted Rand index", 1 - result["quality"]["adjusted_rand"], 0)


if __name__ == "__main__":
    main()
