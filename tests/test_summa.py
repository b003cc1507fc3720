"""The guide's example, examples/athread/summa."""

import os
import re

import numpy as np
import pytest
from compiled import execute, needs_compiler
from program import ROOT, large, taihusim
from test_docs import faults

pytestmark = [needs_compiler, large]


def build(folder, *flags):
    taihusim("cc", *sorted((ROOT / "examples/athread/summa").glob("*.c")), *flags, "-o", folder / "summa")
    return folder / "summa"


def lloyd(samples, k, iterations):
    centroids = samples[:k].copy()
    for _ in range(iterations):
        labels = np.array([((centroids - sample) ** 2).sum(axis=1).argmin() for sample in samples])
        for j in np.unique(labels):
            centroids[j] = samples[labels == j].mean(axis=0)
    return labels


def test_it_gives_the_labels_of_a_serial_lloyd_far_from_the_origin(tmp_path):
    """Small tiles give each rank several, and several blocks and rounds. Two centroids begin in a tie."""
    n, d, k = 90, 70, 40
    samples = np.float32(10000 + np.random.default_rng(0).normal(0, 30, (n, d)) * 0.9 ** np.arange(d))
    samples[35] = samples[2]
    samples.tofile(tmp_path / "samples")
    program = build(tmp_path, "-DSAMPLES=4", "-DCENTROIDS=4", "-DPANEL=16")
    execute(program, n, d, k, 2, "samples", "labels", options=["--check", "--ranks=2"])
    expected = lloyd(np.float64(samples), k, 2)
    assert not np.array_equal(expected, lloyd(np.float64(samples), k, 1))
    assert np.array_equal(np.loadtxt(tmp_path / "labels"), expected)


def test_the_next_tile_hides_the_reduction(tmp_path):
    waits = []
    for overlap in 0, 1:
        result = execute(build(tmp_path, f"-DOVERLAP={overlap}", "-DSAMPLES=8"), 256, 1024, 256, 1).result
        waits.append((result["breakdown_s"]["dma"], result["time"]["total_s"]))
    assert waits[1][0] < waits[0][0] and waits[1][1] < 0.97 * waits[0][1]


def test_the_guide_has_a_valid_experiment_and_quotes_it(tmp_path):
    experiment = ROOT / "examples/athread/summa/scaling.ini"
    assert taihusim("sweep", experiment, "--out", tmp_path, "--list").stdout.count("\n") == 19
    quoted = (ROOT / "docs/guide.md").read_text().split("```ini\n")[1].split("```")[0]
    assert quoted in experiment.read_text()


@pytest.mark.skipif("TAIHUSIM_CASES" not in os.environ, reason="it takes a quarter of a minute")
def test_the_guide_quotes_the_time_of_the_papers_job(tmp_path):
    guide = (ROOT / "docs/guide.md").read_text()
    command, quoted = re.search(r"(taihusim exec --timing-only .*)\n```\n\n((?:    .*\n)+)", guide).groups()
    build(tmp_path)
    assert not faults(command, quoted.splitlines(), tmp_path)
