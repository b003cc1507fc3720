"""Host time and memory against the first release, and the simulated time against a run with no light engine.

The release is built from the repository's history, unless TAIHUSIM_RELEASE names its program.
"""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Optional

from common import FASHION, THREADS, measure, report, report_least, taihusim

RELEASE = "c02b9d1"
HEADLINE = "--shape 1265723x196608 -k 2000"
# A job, how many times as fast it should be, and the share of the memory that it may take.
JOBS: list[tuple[str, float, Optional[float]]] = [
    (f"{HEADLINE} --nodes 4096 --strategy level3-released", 1, None),
    (f"{FASHION} -k 10 --nodes 4", 1, None),
    (f"{HEADLINE} --nodes 4096", 4, None),
    (f"{HEADLINE} --nodes 40960 --strategy level3-released", 3, 0.5),
    (f"{FASHION} -k 256 --nodes 1024 --max-iter 5 --init first", 4, 0.25),
]


def build_release(folder: Path) -> str:
    root = Path(__file__).resolve().parent.parent
    archive = subprocess.check_output(["git", "-C", root, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    steps = f"autoreconf -i && ./configure --prefix=$PWD/installed && make -j{THREADS} install"
    subprocess.run(steps, shell=True, cwd=folder, check=True, capture_output=True)
    return str(folder / "installed" / "bin" / "taihusim")


def compare(release: str) -> None:
    for job, speedup, memory_share in JOBS:
        words = ["run", "kmeans", *job.split(), "--json"]
        theirs, ours = measure(["env", "-u", "TAIHUSIM_DATA_DIR", release, *words]), taihusim(*words)
        print(f"{job.replace(FASHION, 'Fashion-MNIST')}: {ours.seconds:.1f} s and {ours.peak_mb:.0f} MB")
        report_least("  times as fast as the release", theirs.seconds / ours.seconds, speedup)
        if memory_share is not None:
            report("  share of its memory", ours.peak_mb / theirs.peak_mb, memory_share)
        if speedup > 1:
            plain = taihusim(*words, "--engine", "simgrid")
            ratio = ours.json()["time"]["iteration_s"] / plain.json()["time"]["iteration_s"]
            report("  simulated time, off that on SimGrid's engine", 100 * abs(ratio - 1), 3, "%")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(os.environ.get("TAIHUSIM_RELEASE") or build_release(Path(scratch)))
