"""Host time and memory of large jobs, beside another build of the program, such as the last release.

    TAIHUSIM_RELEASE=path/to/taihusim make bench BENCH=beside_release

Each figure is the least of two runs, taken in turn.
"""

import os

from common import FASHION, measure, report, taihusim

HEADLINE = "--shape 1265723x196608 -k 2000"
JOBS = [
    f"{HEADLINE} --nodes 4096",
    f"{HEADLINE} --nodes 40960 --strategy level3-released",
    f"{FASHION} -k 256 --nodes 1024 --max-iter 5 --init first",
]


def compare(release: str, job: str) -> None:
    words = ["run", "kmeans", *job.split()]
    theirs = ["env", "-u", "TAIHUSIM_DATA_DIR", release, *words]
    pairs = [(taihusim(*words), measure(theirs)) for _ in range(2)]
    own_s, their_s = (min(run.seconds for run in runs) for runs in zip(*pairs))
    own_mb, their_mb = (min(run.peak_mb for run in runs) for runs in zip(*pairs))
    print(f"{job.replace(FASHION, 'Fashion-MNIST')}: {own_s:.1f} s and {own_mb:.0f} MB")
    report("  time, over the release's", own_s / their_s, 2)
    report("  memory, over the release's", own_mb / their_mb, 2)


if __name__ == "__main__":
    if "TAIHUSIM_RELEASE" in os.environ:
        for each in JOBS:
            compare(os.environ["TAIHUSIM_RELEASE"], each)
    else:
        print("Left out: TAIHUSIM_RELEASE names no program to compare with.")
