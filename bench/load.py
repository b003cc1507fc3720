"""Loading a CSV the size of US Census 1990, against numpy.loadtxt. taihusim also runs one iteration."""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

from common import PROGRAM, Measured, measure, report

ROWS, COLUMNS = 2_458_285, 68
F32_MB = ROWS * COLUMNS * 4 / 1e6
LOADTXT = "import sys, numpy; numpy.loadtxt(sys.argv[1], dtype='f4', delimiter=',', skiprows=1)"
CLUSTER = [PROGRAM, *"run kmeans -k 2 --init first --max-iter 1".split()]


def write_table(path: Path, rows: int) -> None:
    """Small integers under a header, mostly of one digit, as the census has."""
    block = np.random.default_rng(0).geometric(0.3, (10_000, COLUMNS)) - 1
    lines = [",".join(map(str, row)) + "\n" for row in block]
    with path.open("w") as file:
        print(*(f"x{column}" for column in range(COLUMNS)), sep=",", file=file)
        for first in range(0, rows, len(lines)):
            file.writelines(lines[:rows - first])


def mean(runs: list[Measured]) -> Measured:
    return Measured(fmean(run.seconds for run in runs), fmean(run.peak_mb for run in runs), "")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "tenth.csv"), Path(folder, "census.csv")
        write_table(small, ROWS // 10)
        write_table(large, ROWS)
        # A shared host's speed drifts by the second, so the two sizes take turns, for equal spells.
        tenths, wholes, peers = [], [], []
        for _ in range(3):
            tenths += [measure([*CLUSTER, small]) for _ in range(10)]
            wholes.append(measure([*CLUSTER, large]))
            peers.append(measure([sys.executable, "-c", LOADTXT, large]))
    tenth, whole, peer = mean(tenths), mean(wholes), mean(peers)

    print(f"A CSV of {ROWS:,} x {COLUMNS}, {F32_MB:.0f} MB as f32")
    for name, run in ("numpy.loadtxt", peer), ("taihusim", whole), ("taihusim, a tenth", tenth):
        print(f"  {name:<30}{run.seconds:8.2f} s {run.peak_mb:6.0f} MB")
    report("time over numpy.loadtxt's", whole.seconds / peer.seconds, 1)
    report("peak memory", whole.peak_mb, 2 * F32_MB + 200, " MB")
    report("growth of time from a tenth", whole.seconds / tenth.seconds, 11)
    report("growth of memory from a tenth", whole.peak_mb / tenth.peak_mb, 11)


if __name__ == "__main__":
    main()
