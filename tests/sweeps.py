"""Writing an experiment, sweeping it, and reading what the sweep wrote."""

import csv
from pathlib import Path
from xml.etree import ElementTree

from program import taihusim

HEAD = "[experiment]\nformat = 1\n"
JOB = "[job]\nalgorithm = kmeans\nstrategy = level1\nn = 512\nd = 4\n"  # lines 3 to 7


def sweep(text, *options, **more):
    Path("e.ini").write_text(text)
    return taihusim("sweep", "e.ini", "--out", "out", *options, **more)


def rows(name="e"):
    with open(f"out/{name}.csv", newline="") as file:
        return list(csv.DictReader(file))


def column(key):
    return [row[key] for row in rows()]


def words(svg):
    return [text.strip() for text in ElementTree.parse(svg).getroot().itertext()]
