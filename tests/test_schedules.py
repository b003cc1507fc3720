"""Seeded property tests over the space of schedules, and the shortcuts that must not show in the time."""

import json
import os
import random
import subprocess

import pytest

from lloyd import STRATEGIES, blobs, check_against_lloyd, cluster
from program import PROGRAM, SANITIZED, run

CASES = int(os.environ.get("TAIHUSIM_CASES", 3 if SANITIZED else 24))


def random_split(chance, total):
    k = chance.choice([part for part in range(1, total + 1) if total % part == 0])
    d = chance.choice([part for part in range(1, total // k + 1) if total // k % part == 0])
    parts = [total // k // d, k, d]
    chance.shuffle(parts)
    return ":".join(map(str, parts))


def random_schedule(chance, nodes, cgs_per_node=4):
    def pick(words):
        return chance.choice(words.split())

    schedule = {
        "cpe-split": random_split(chance, 64),
        "cg-split": chance.choice(["*:1:1", random_split(chance, cgs_per_node * nodes)]),
        "sample-tile": pick("1 2 3 7 fill fill all"),
        "centroid-tile": pick("1 2 5 all fill fill equal"),
        "dimension-tile": pick("3 16 all all fill fill"),
        "sums": pick("ldm memory fit"),
        "sample-load": pick("own shared"),
        "centroid-load": pick("own shared"),
        "double-buffer": pick("true false"),
        "kernel": pick("scalar vector register-blocked"),
        "exchange": pick("pair sample tile"),
        "collective": pick(
            "auto reduce-broadcast recursive-doubling rabenseifner ring supernode-aware vendor"
        ),
        "placement": pick("packed spread"),
        "control": pick("mpe resident"),
    }
    return ["--strategy=level1", *(f"--schedule={key}={value}" for key, value in schedule.items())]


def random_job(seed, most_n):
    """A shape, k, options that fit it, and its result by shape."""
    chance = random.Random(seed)
    while True:
        n, d, nodes = chance.randint(1, most_n), chance.randint(1, 150), chance.choice([1, 1, 2, 3])
        k = chance.randint(1, min(n, 90))
        options = [
            "--nodes",
            nodes,
            "--set",
            f"ldm={chance.choice([2, 8, 64])}KiB",
            *random_schedule(chance, nodes),
        ]
        command = [
            PROGRAM,
            "run",
            "kmeans",
            f"--shape={n}x{d}",
            "-k",
            k,
            "--precision=f64",
            "--json",
            *options,
        ]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        assert done.returncode in (0, 3), f"{' '.join(done.args)}\n{done.stderr}"
        if done.returncode == 0:
            print(" ".join(done.args))
            return n, d, k, options, json.loads(done.stdout)


def iteration_s(result):
    return result["time"]["iteration_s"]


@pytest.mark.parametrize("seed", range(CASES))
def test_a_random_schedule_gives_the_serial_lloyd(tmp_path, seed):
    n, d, k, options, by_shape = random_job(seed, 400)
    samples = blobs(n, d, seed)
    usual = check_against_lloyd(tmp_path, samples, k, *options, max_iter=3)
    literal = check_against_lloyd(tmp_path, samples, k, *options, "--literal", max_iter=3)
    assert literal["bytes"] == usual["bytes"]
    assert iteration_s(literal) == pytest.approx(iteration_s(usual), rel=0.03)
    assert by_shape["ldm"] == usual["ldm"] and by_shape["partition"] == usual["partition"]
    assert sum(usual["breakdown_s"].values()) == pytest.approx(usual["time"]["total_s"], rel=1e-9)
    assert usual["ldm"]["peak_bytes"] <= usual["ldm"]["capacity_bytes"]


@pytest.mark.parametrize("most_n", [100] if SANITIZED else [100, 2000])
@pytest.mark.parametrize("seed", range(1000, 1000 + CASES // 2))
def test_a_random_schedule_folds_to_its_unfolded_time(seed, most_n):
    n, d, k, options, folded = random_job(seed, most_n)
    whole = run("kmeans", f"--shape={n}x{d}", "-k", k, "--precision=f64", *options, "--no-fold")
    assert iteration_s(folded) == pytest.approx(iteration_s(whole), rel=0.03)
    assert folded["bytes"] == pytest.approx(whole["bytes"], rel=1e-3)


@pytest.mark.parametrize("strategy", ["level2-released"] if SANITIZED else STRATEGIES)
def test_shortcuts_keep_the_time_of_an_iteration(tmp_path, strategy):
    n = 203 if SANITIZED else 2003
    options = ["-k", 19, "--strategy", strategy, "--nodes", 1 if SANITIZED else 2]
    expected = iteration_s(run("kmeans", "--shape", f"{n}x70", *options, "--no-fold"))
    for result in (
        run("kmeans", "--shape", f"{n}x70", *options),
        run("kmeans", "--shape", f"{n}x70", *options, "--max-iter", 50),
        run("kmeans", "--shape", f"{n}x70", *options, "--resolution", "cpe"),
        cluster(tmp_path, blobs(n, 70), *options)[0],
    ):
        assert iteration_s(result) == pytest.approx(expected, rel=0.03)


@pytest.mark.skipif(SANITIZED, reason="millions of events")
@pytest.mark.parametrize("shape, k", [("4000x512", 2000), ("2000x1536", 2000), ("12000x68", 10000)])
def test_cpes_with_different_tiles_fold(shape, k):
    job = ["kmeans", "--shape", shape, "-k", k, "--strategy", "level2-released"]
    assert iteration_s(run(*job)) == pytest.approx(iteration_s(run(*job, "--no-fold")), rel=0.03)


@pytest.mark.parametrize("seed", {*range(CASES // 2), 49})  # 49 is a job of 25 samples
def test_auto_is_no_slower_than_a_named_strategy(seed):
    chance = random.Random(seed)
    n, d = int(10 ** chance.uniform(1, 7)), int(10 ** chance.uniform(0, 4.5))
    k = min(n, int(10 ** chance.uniform(0, 3.5)))
    job = ["run", "kmeans", f"--shape={n}x{d}", "-k", k, "--nodes", chance.choice([1, 1, 3, 8]), "--json"]
    auto = iteration_s(run(*job[1:]))
    for strategy in STRATEGIES[:-1]:
        done = subprocess.run(list(map(str, [PROGRAM, *job, "--strategy", strategy])), capture_output=True)
        assert done.returncode == 3 or auto <= iteration_s(json.loads(done.stdout)), done.args
