"""What the benchmarks share: running a command under a stopwatch, and printing a figure beside its target."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Any, Sequence

from threadpoolctl import threadpool_info

PROGRAM = os.environ.get("TAIHUSIM", "build/taihusim")
FASHION = "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz"
THREADS = len(os.sched_getaffinity(0))


@dataclass
class Measured:
    seconds: float
    peak_mb: float
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


def measure(command: Sequence[object]) -> Measured:
    """Wall time, and the peak memory of the command's largest process."""
    with tempfile.NamedTemporaryFile("r") as usage:
        began = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", usage.name, *map(str, command)], capture_output=True, text=True
        )
        seconds = time.perf_counter() - began
        if done.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return Measured(seconds, int(usage.read()) * 1024 / 1e6, done.stdout)


def taihusim(*arguments: object) -> Measured:
    return measure([PROGRAM, *arguments])


def require_tuned_blas() -> None:
    """Debian's default BLAS makes NumPy and scikit-learn some 20 times slower, and so no peers at all."""
    if not any(library["user_api"] == "blas" for library in threadpool_info()):
        sys.exit("NumPy has only the reference BLAS; install OpenBLAS (libopenblas0-pthread)")


def print_figure(what: str, value: float, unit: str, target: str, met: bool) -> None:
    print(f"{what:<72} {value:8.4g}{unit:<3} {target}{unit}: {'met' if met else 'MISSED'}", flush=True)


def report(what: str, value: float, most: float, unit: str = "") -> None:
    print_figure(what, value, unit, f"at most {most:.4g}", value <= most)


def report_least(what: str, value: float, least: float) -> None:
    print_figure(what, value, "", f"at least {least:.4g}", value >= least)
