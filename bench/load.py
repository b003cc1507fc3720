"""Loading a CSV the size of US Census 1990: taihusim against numpy.loadtxt, in the same run.

    TAIHUSIM=build/taihusim python3 bench/load.py

taihusim's figures include one iteration of k-means. The status is 1 if a target is missed.
"""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROWS, COLUMNS = 2_458_285, 68
F32_MB = ROWS * COLUMNS * 4 / 1e6
LOADTXT = "import sys, numpy; numpy.loadtxt(sys.argv[1], dtype='f4', delimiter=',', skiprows=1)"


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def write_table(path: Path, rows: int) -> None:
    """Small integers under a header, mostly of one digit, as the census has."""
    block = np.random.default_rng(0).geometric(0.3, (10_000, COLUMNS)) - 1
    lines = [",".join(map(str, row)) + "\n" for row in block]
    with path.open("w") as file:
        print(*(f"x{column}" for column in range(COLUMNS)), sep=",", file=file)
        for first in range(0, rows, len(lines)):
            file.writelines(lines[:rows - first])


def measure_once(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def measure(*commands: list[str]) -> list[Cost]:
    """The median of three runs of each, taken in turn so that a busy spell slows all alike."""
    rounds = [[measure_once(command) for command in commands] for _ in range(3)]
    return [sorted(costs)[1] for costs in zip(*rounds)]


def taihusim(path: Path) -> list[str]:
    options = "-k 2 --init first --max-iter 1 --json".split()
    return [os.environ.get("TAIHUSIM", "build/taihusim"), "run", "kmeans", str(path), *options]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "tenth.csv"), Path(folder, "census.csv")
        write_table(small, ROWS // 10)
        write_table(large, ROWS)
        loadtxt = [sys.executable, "-c", LOADTXT, str(large)]
        tenth, whole, reference = measure(taihusim(small), taihusim(large), loadtxt)

    print(f"A CSV of {ROWS:,} x {COLUMNS}, {F32_MB:.0f} MB as f32")
    for name, cost in ("numpy.loadtxt", reference), ("taihusim", whole), ("taihusim, a tenth", tenth):
        print(f"  {name:<30}{cost.seconds:8.2f} s {cost.peak_mb:6.0f} MB")
    results = [
        ("time over numpy.loadtxt's", whole.seconds / reference.seconds, 1),
        ("peak memory over the f32 size", whole.peak_mb / F32_MB, 2),
        ("growth of time from a tenth", whole.seconds / tenth.seconds, 11),
        ("growth of memory from a tenth", whole.peak_mb / tenth.peak_mb, 11),
    ]
    for name, ratio, target in results:
        print(f"  {name:<30}{ratio:8.2f}   target {target}: {'met' if ratio <= target else 'MISSED'}")
    return int(any(ratio > target for _, ratio, target in results))


if __name__ == "__main__":
    sys.exit(main())
