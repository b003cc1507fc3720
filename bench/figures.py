"""Every shipped experiment, into an empty folder.

    TAIHUSIM=build/taihusim python3 bench/figures.py
"""
import tempfile

from common import report, taihusim

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report("taihusim figures", taihusim("figures", "--out", folder).seconds, 600, " s")
