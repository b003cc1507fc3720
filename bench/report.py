"""What --report adds to a run's host time, and the size of its page."""

import statistics
import tempfile
from pathlib import Path

from common import FASHION, report, taihusim

JOBS = {
    "Level 1, 1 node": "--shape 2458285x68 -k 64 --strategy level1-released",
    "Level 3, 1 node": "--shape 60000x784 -k 256 --strategy level3-released",
    "Level 3, 128 nodes": "--shape 1265723x4096 -k 2000 --nodes 128 --strategy level3-released",
    "Level 3, 4,096 nodes": "--shape 1265723x196608 -k 2000 --nodes 4096 --strategy level3-released",
    "Fashion-MNIST, 4 nodes": f"{FASHION} -k 16 --nodes 4 --max-iter 5 --threads 1",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        for name, options in JOBS.items():
            job = ["run", "kmeans", *options.split()]
            # The two runs of a pair follow each other, so that a busy host slows both.
            pairs = [(taihusim(*job).seconds, taihusim(*job, "--report", page).seconds) for _ in range(5)]
            plain_s = statistics.median(plain for plain, _ in pairs)
            ratio = statistics.median(drawn / plain for plain, drawn in pairs)
            report(f"{name}: host time with a report, over {plain_s:.2g} s without", ratio, 1.5, "x")
            report(f"{name}: the page", page.stat().st_size / 1e6, 2, " MB")


if __name__ == "__main__":
    main()
