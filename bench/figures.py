"""Every shipped experiment, into an empty folder: how soon the paper is on the page, and how long all take.

    TAIHUSIM=build/taihusim python3 bench/figures.py
"""
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import PROGRAM, report


def has_the_paper(index: Path) -> bool:
    paper, heading, _ = index.read_text().partition("id='accuracy'") if index.exists() else ("", "", "")
    return bool(heading) and "class='unfinished'" not in paper


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as notes:
        began = time.perf_counter()
        command = [PROGRAM, "figures", "--out", folder]
        figures = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=notes)
        while figures.poll() is None and not has_the_paper(Path(folder, "index.html")):
            time.sleep(0.1)
        paper_s = time.perf_counter() - began
        status = figures.wait()
        all_s = time.perf_counter() - began
        notes.seek(0)
        said = notes.read()
    if status != 0:
        sys.exit(f"taihusim figures failed:\n{said}")
    untrue = [line for line in said.splitlines() if "as untrue" in line]
    report("taihusim figures", all_s, 600, " s")
    report("until the paper's figures are on the page, over all of it", paper_s / all_s, 0.1)
    report("experiments with a finding that their results contradict", len(untrue), 0)
    print(*untrue, sep="\n")
