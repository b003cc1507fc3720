"""A seeded property test: shortcuts, cached times and folding give what a literal run gives.

TAIHUSIM_CASES=2000 runs more cases, and TAIHUSIM_FIRST_CASE other ones.
"""

import json
import os
import random
import subprocess

import numpy as np
import pytest

from lloyd import STRATEGIES
from program import PROGRAM, SANITIZED, large, run
from test_schedules import random_schedule

FIRST = int(os.environ.get("TAIHUSIM_FIRST_CASE", 0))
CASES = int(os.environ.get("TAIHUSIM_CASES", 5 if SANITIZED else 30))


def skewed_samples(chance, n, d):
    """Clusters of very different sizes, in order or shuffled, and perhaps with many equal samples."""
    numbers = np.random.default_rng(chance.getrandbits(32))
    shares = numbers.dirichlet(np.full(chance.randint(1, 12), chance.choice([0.1, 0.5, 5])))
    clusters = numbers.choice(len(shares), n, p=shares)
    if chance.random() < 0.5:
        clusters.sort()
    samples = 10 * numbers.normal(size=(len(shares), d))[clusters] + numbers.normal(size=(n, d))
    if chance.random() < 0.2:
        samples[n // 4:] = samples[-1]
    return samples


def keys(chance, **choices):
    return [
        f"--schedule={key.replace('_', '-')}={chance.choice(words.split())}" for key, words in choices.items()
    ]


def kmeans(chance, nodes):
    anything = random_schedule(chance, nodes)
    named = [
        f"--strategy={chance.choice(STRATEGIES)}",
        *chance.sample(anything[1:], chance.choice([0, 1, 1, 2])),
    ]
    options = chance.choice([anything, named, named])
    n, d, k = int(10 ** chance.uniform(1, 3.3)), int(10 ** chance.uniform(0, 2.2)), chance.randint(1, 80)
    # A literal run of these makes a mesh exchange for every pair of a sample and a centroid.
    if any("level3" in option or "pair" in option for option in options):
        n, k = min(n, 300), min(k, 20)
    return n, d, ["-k", min(k, n), f"--init={chance.choice(['first', 'random', 'kmeans++'])}", *options]


def divisive(chance, nodes):
    options = keys(chance, control="mpe resident", subtrees="auto serial concurrent")
    return chance.randint(10, 1500), chance.randint(1, 150), ["-k", chance.randint(2, 6), *options]


def ecvq(chance, nodes):
    n = chance.randint(40, 800)
    options = keys(chance, layout="rows columns", kernel="unrolled vector scalar")
    options += ["--trials", chance.choice([1, 2, 5, 20]), "--lambda", chance.choice([0, 3])]
    options += chance.choice([[], ["--sample", chance.randint(40, n), "--test", chance.randint(1, n)]])
    return n, chance.randint(1, 40), ["-k", chance.randint(1, 40), *options]


def fuzzy_minimals(chance, nodes):
    options = keys(chance, r_factor="fast printed", kernel="superblocked vector scalar")
    options += ["--r-factor", chance.choice(["rows", "global", "0.3"]), *chance.choice([[], ["-k", 2]])]
    return chance.randint(30, 400), chance.randint(1, 5), [*options, "--no-structure=warn"]


def pic(chance, nodes):
    options = keys(chance, matrix="stored recomputed") + ["--affinity", chance.choice(["gaussian", "cosine"])]
    options.append("--no-structure=warn")
    return chance.randint(10, 400), chance.randint(1, 20), ["-k", chance.randint(1, 4), *options]


def run_with_labels(job, folder, *options):
    """None if the job is refused: some keys do not go together, and some jobs do not fit."""
    command = list(map(str, [PROGRAM, "run", *job, *options, "--labels", folder / "labels.npy", "--json"]))
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in ((0,) if options else (0, 2, 3)), f"{' '.join(command)}\n{done.stderr}"
    return None if done.returncode else json.loads(done.stdout) | {"labels": np.load(folder / "labels.npy")}


def draw_job(seed, folder, machine):
    chance = random.Random(seed)
    algorithm = [kmeans, divisive, ecvq, fuzzy_minimals, pic, kmeans, kmeans, kmeans][seed % 8]
    while True:
        nodes = chance.choice([1, 1, 1, 2, 3])
        n, d, options = algorithm(chance, nodes)
        np.save(folder / "data.npy", skewed_samples(chance, n, d))
        job = [algorithm.__name__.replace("_", "-"), folder / "data.npy", *options, "--nodes", nodes]
        job += [
            "--max-iter",
            chance.randint(1, 3),
            "--precision",
            chance.choice(["f32", "f64"]),
            "--threads=1",
        ]
        job += chance.choice([[], [], ["--set=ldm=8KiB"], ["--set=ldm=2KiB"]])
        job += machine
        result = run_with_labels(job, folder)
        if result is not None:
            return job, result


# The first eight seeds have each algorithm.
@pytest.mark.parametrize(
    "seed, platform",
    [(seed, "taihulight") for seed in range(FIRST, FIRST + CASES)]
    + [(seed, "sw26010-pro") for seed in range(FIRST, FIRST + (CASES + 2) // 4)],
)
def test_every_acceleration_agrees_with_the_literal_run(tmp_path, seed, platform):
    job, usual = draw_job(seed, tmp_path, [f"--platform={platform}"])
    literal = run_with_labels(job, tmp_path, "--check" if seed % 5 == 0 else "--literal")
    others = [
        usual,
        *(run_with_labels(job, tmp_path, option) for option in ("--no-fold", "--resolution=cpe")),
    ]
    if seed % 3 == 0:  # every register exchange as its puts and gets, which is several times slower
        others.append(run_with_labels(job, tmp_path, "--literal", "--resolution=cpe"))
    times = ("total_s", "iteration_s")
    gap = max(
        abs(other["time"][key] / literal["time"][key] - 1)
        for other in others
        for key in times
        if literal["time"][key]
    )
    print(f"\ncase {seed}: {gap:.3%} apart in", *job)
    assert gap <= 0.03
    for other in others:
        assert other["labels"].tobytes() == literal["labels"].tobytes()
        assert (other["bytes"], other["flops"]) == (literal["bytes"], literal["flops"])


@large
@pytest.mark.parametrize("seed", range(FIRST, FIRST + CASES // 3))
def test_long_loops_fold_to_their_unfolded_time(seed):
    chance = random.Random(seed)
    changes = chance.sample(random_schedule(chance, 1)[1:], 1) + keys(chance, double_buffer="true false")
    strategy = chance.choice(["level2-released", "level2-released", "level1-released", "level2", "auto"])
    job = ["kmeans", f"--shape={chance.randint(2000, 20000)}x{int(10 ** chance.uniform(0.5, 3))}"]
    job += ["-k", int(10 ** chance.uniform(1, 2.7)), "--strategy", strategy]
    refused = subprocess.run(list(map(str, [PROGRAM, "run", *job, *changes])), capture_output=True).returncode
    job += ["--strategy=level2-released", changes[-1]] if refused else changes
    folded, whole = run(*job), run(*job, "--no-fold")
    gap = abs(folded["time"]["iteration_s"] / whole["time"]["iteration_s"] - 1)
    print(f"\ncase {seed}: {gap:.3%} apart in", *job)
    assert gap <= 0.03 and folded["bytes"] == whole["bytes"]


@large
@pytest.mark.parametrize("shape, k", [("38558x49", 70), ("15714x97", 129), ("17762x111", 23)])
def test_double_buffers_of_different_lengths_fold(shape, k):
    job = ["kmeans", "--shape", shape, "-k", k, "--strategy=level2-released", "--schedule=double-buffer=true"]
    assert run(*job)["time"]["iteration_s"] == pytest.approx(
        run(*job, "--no-fold")["time"]["iteration_s"], rel=0.03
    )


@large
def test_a_fold_does_not_repeat_the_exchanges_that_the_last_one_left_to_skip():
    """Tiles of 46 and 48 samples, where a jump of one round of the longer leaves the shorter two behind."""
    job = ["kmeans", "--shape=20000x300", "-k", 100, "--strategy=level2-released"]
    job += ["--set=loop-overhead=166cycles", "--set=register-overhead=28.72cycles"]
    assert run(*job)["time"]["iteration_s"] == pytest.approx(
        run(*job, "--no-fold")["time"]["iteration_s"], rel=0.03
    )


def test_payloads_do_not_change_who_wins_a_tie(tmp_path):
    """The rows of the mesh leave each exchange together, and so ask for memory at the same instant."""
    np.save(tmp_path / "data.npy", np.arange(3600, dtype="f4").reshape(300, 12))
    schedule = "cpe-split=1:8:8 sample-tile=2 double-buffer=true kernel=vector exchange=pair".split()
    job = ["kmeans", tmp_path / "data.npy", "-k", 1, "--max-iter=1", "--strategy=level1"]
    job += [f"--schedule={key}" for key in schedule]
    assert run(*job)["time"]["total_s"] == pytest.approx(run(*job, "--literal")["time"]["total_s"], rel=1e-6)


def test_short_kernels_of_like_load_are_timed_apart(tmp_path):
    job, usual = draw_job(1551, tmp_path, [])
    literal = run_with_labels(job, tmp_path, "--literal")
    assert usual["time"]["total_s"] == pytest.approx(literal["time"]["total_s"], rel=1e-3)


def test_a_crowded_cluster_is_charged_to_the_cpe_that_owns_it(tmp_path):
    even = np.tile(100 * np.arange(64.0), 8)[:, None] + np.arange(32)
    crowded = np.concatenate([even[:64], np.repeat(even[:1], 448, axis=0)])
    results = []
    for samples in even, crowded:
        np.save(tmp_path / "data.npy", samples)
        options = ["--strategy=level2", "--schedule=cpe-split=1:64:1", "--schedule=sums=memory"]
        options += ["--schedule=exchange=tile", "--schedule=sample-tile=64", "--schedule=sample-load=shared"]
        results.append(
            run("kmeans", tmp_path / "data.npy", "-k", 64, "--init=first", "--max-iter=1", *options)
        )
    assert results[1]["time"]["iteration_s"] > 1.3 * results[0]["time"]["iteration_s"]
    assert results[0]["imbalance"] < 1.01 and results[1]["imbalance"] > 1.05


@pytest.mark.parametrize("options", [[], ["--no-fold"]])
@pytest.mark.parametrize("algorithm", ["kmeans", "divisive", "ecvq", "fuzzy-minimals", "pic"])
def test_the_iterations_are_listed_and_add_up(algorithm, options):
    result = run(algorithm, "--shape=200x3", "-k", 2, "--max-iter", 9, *options)
    each = result["time"]["iterations_s"]
    assert len(each) == result["iterations"] == 9
    assert sum(each) == pytest.approx(9 * result["time"]["iteration_s"])
    assert each[1:-1] == pytest.approx([each[4]] * 7, rel=0.05)


JOBS = [["kmeans", f"--strategy={name}"] for name in STRATEGIES] + [
    ["kmeans", "--strategy=level3", "--set=ldm=1KiB", "-k", 70],
    *(["divisive", f"--schedule=control={word}"] for word in ("mpe", "resident")),
    *(["ecvq", "--trials=5", f"--schedule=layout={word}"] for word in ("rows", "columns")),
    *(["fuzzy-minimals", f"--schedule=r-factor={word}", "--max-iter=30"] for word in ("fast", "printed")),
    *(["pic", f"--schedule=matrix={word}"] for word in ("stored", "recomputed")),
]


@pytest.mark.parametrize("job", JOBS, ids=lambda job: " ".join(map(str, job)))
def test_the_built_in_algorithms_pass_the_check(tmp_path, job):
    np.save(tmp_path / "data.npy", skewed_samples(random.Random(1), 90, 6))
    assert run(job[0], tmp_path / "data.npy", "-k", 3, "--max-iter=3", *job[1:], "--check")["checked"]
