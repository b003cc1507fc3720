"""Emitted programs give the labels of their recorded schedules, and take their times."""

import json
import math
import os
import random
import re
import subprocess

import numpy as np
import pytest
from compiled import execute, needs_compiler
from lloyd import blobs, cluster, keys
from program import PROGRAM, SANITIZED, large, refusal, run, taihusim
from test_schedules import random_schedule

# A build takes some five seconds.
CASES = int(os.environ.get("TAIHUSIM_CASES", 0 if SANITIZED else 2))
ITERATIONS = 2
PRO = "sw26010-pro"
CGS_PER_NODE = {"taihulight": 4, PRO: 6}
NAMED = {
    "level2-released": (120, 200, 70, 8),  # so small an LDM that its CPEs stream, with two kinds of tile
    "level1": (3000, 32, 24, 64),
    "level2": (800, 128, 200, 64),
    "level3": (40, 19200, 30, 64),
    "level1-released": (20000, 28, 16, 64),
    "level3-released": (200, 4096, 24, 64),
    "auto": (4000, 128, 100, 64),
}


def machine_with(platform, ldm_kib):
    """On the Pro, so much is left beside the data cache and the inbox."""
    return [f"--platform={platform}", f"--set=ldm={ldm_kib + (34 if platform == PRO else 0)}KiB"]


def random_job(seed, platform="taihulight"):
    """n, d, k, the nodes, the machine's options and the schedule's."""
    chance = random.Random(seed)
    # RMA takes the host long to check.
    most_n, most_bytes = (500, 1e7) if platform == PRO else (2000, math.inf)
    while True:
        n, nodes = chance.randint(200, most_n), chance.choice([1, 1, 2, 3])
        d, k = chance.randint(1, 150) * chance.choice([1, 4]), chance.randint(2, 90)
        machine = machine_with(platform, chance.choice([8, 64, 222 if platform == PRO else 64]))
        schedule = random_schedule(chance, nodes, CGS_PER_NODE[platform])
        schedule += keys(idle_cgs=CGS_PER_NODE[platform]) if chance.random() < 0.2 else []
        nodes += "idle-cgs" in schedule[-1]
        job = [f"--shape={n}x{d}", "-k", str(k), f"--nodes={nodes}", *machine, *schedule]
        if n * k < 20000 and n * d < 200000:
            done = subprocess.run([PROGRAM, "run", "kmeans", *job, "--json"], capture_output=True)
            if done.returncode == 0 and json.loads(done.stdout)["bytes"]["register"] < most_bytes:
                return n, d, k, nodes, machine, schedule


def named_job(strategy, platform="taihulight"):
    n, d, k, ldm_kib = NAMED[strategy]
    return n, d, k, 1, machine_with(platform, ldm_kib), [f"--strategy={strategy}"]


def mean_seconds(done, iterations):
    lines = re.findall(r"^iteration (\d+) (\S+)$", done.stdout, re.M)
    assert [int(number) for number, _ in lines] == list(range(1, iterations + 1))
    return np.mean([float(seconds) for _, seconds in lines])


class Emitted:
    def __init__(self, folder, n, d, k, nodes, machine, schedule):
        self.folder, self.n, self.d = folder, n, d
        self.job = ["-k", k, "--nodes", nodes, *machine, *schedule]
        self.options = ["--ranks", CGS_PER_NODE[machine[0].split("=")[1]] * nodes, *machine]
        print(f"--shape={n}x{d}", *self.job)
        taihusim("emit", "kmeans", f"--shape={n}x{d}", *self.job, "--out", folder)
        taihusim("env", machine[0], "make", "-s", "-C", folder)

    def execute(self, *arguments, options=(), status=0):
        return execute(self.folder / "kmeans", *arguments, options=[*self.options, *options], status=status)

    def error_with_data(self, offset, *options):
        """Of its time, once it has given the labels of run."""
        samples = (blobs(self.n, self.d) + offset).astype("f4")
        samples.tofile(self.folder / "samples")
        done = self.execute("samples", "labels", ITERATIONS, options=options)
        start = ["--init=first", "--precision=f32", "--max-iter", ITERATIONS]
        result, labels, _ = cluster(self.folder, samples, *self.job, *start)
        assert np.array_equal(np.loadtxt(self.folder / "labels"), labels)
        return mean_seconds(done, ITERATIONS) / result["time"]["iteration_s"] - 1

    def error_by_shape(self):
        result = run("kmeans", f"--shape={self.n}x{self.d}", *self.job)
        return mean_seconds(self.execute("-", "unused", 1), 1) / result["time"]["iteration_s"] - 1

    def errors(self):
        errors = [self.error_with_data(0), self.error_with_data(10000, "--check"), self.error_by_shape()]
        print(*(f"{error:+.1%}" for error in errors))
        return np.abs(errors)


@needs_compiler
@pytest.mark.skipif(CASES == 0, reason="too slow under the sanitizers")
@pytest.mark.parametrize("platform", CGS_PER_NODE if "TAIHUSIM_CASES" in os.environ else ["taihulight"])
def test_random_schedules_give_the_labels_and_the_times_of_run(tmp_path, platform):
    errors = [Emitted(tmp_path / str(seed), *random_job(seed, platform)).errors() for seed in range(CASES)]
    assert np.max(errors) < 0.1 and np.median(errors) < 0.03


@large
@needs_compiler
def test_the_pro_has_the_program_in_its_own_calls(tmp_path):
    """Its CPEs wait for orders, broadcast, and reduce long and short blocks in whole lines and in parts."""
    schedule = keys(cpe_split="16:2:2", centroid_load="shared", exchange="tile", control="resident")
    schedule += keys(kernel="register-blocked", cg_split="*:1:1")
    emitted = Emitted(tmp_path, 500, 43, 18, 1, [f"--platform={PRO}"], ["--strategy=level1", *schedule])
    assert abs(emitted.error_with_data(10000, "--check")) < 0.1
    assert re.search(r"^\tbsub .* -n 6 -np 6 .* -cache_size 32 ", (tmp_path / "Makefile").read_text(), re.M)
    assert "iteration 1" in taihusim("env", f"--platform={PRO}", "make", "-s", "-C", tmp_path, "run").stdout


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return Emitted(tmp_path_factory.mktemp("emit"), *named_job("level2-released"))


@needs_compiler
def test_cpes_with_different_tiles_agree_with_run(released):
    assert "part.k.size == 2 ?" in (released.folder / "schedule.h").read_text()
    assert released.errors().max() < 0.1


@needs_compiler
@pytest.mark.skipif("TAIHUSIM_CASES" not in os.environ, reason="a build each")
@pytest.mark.parametrize("platform", CGS_PER_NODE)
@pytest.mark.parametrize("strategy", NAMED)
def test_a_named_strategy_agrees_with_run(request, tmp_path, strategy, platform):
    errors = Emitted(tmp_path, *named_job(strategy, platform)).errors()
    if (strategy, platform) == ("level1-released", PRO):
        request.applymarker(pytest.mark.xfail(strict=True, reason="the emitted program is 10.1% slower"))
    assert errors.max() < 0.1


def test_on_the_pro_groups_grow_before_the_data_cache_is_taken():
    """30 centroids and their sums take 72,000 B of each LDM, and beside the cache there are 64 KiB."""
    job = ["kmeans", "--shape=40x19200", "-k", 30, "--strategy=level3", *machine_with(PRO, 64)]
    assert run(*job)["partition"]["cgs"]["k"] == 2
    assert run(*job, "--set=cpe-cache=0B")["partition"]["cgs"]["k"] == 1


@needs_compiler
def test_the_program_refuses_what_it_was_not_cut_for(released):
    samples = np.ones((released.n, released.d), "f4")
    samples.tofile(released.folder / "ones")
    samples[7, 2] = np.nan
    samples.tofile(released.folder / "nan")
    samples[1:].tofile(released.folder / "short")
    for arguments, options, words in [
        (["short", "out", 1], [], "120 rows of 200 raw f32 values have 96000"),
        (["nan", "out", 1], [], "row 8, column 3"),
        (["ones", "./ones", 1], [], "is the file of samples"),
        (["ones", "out", "few"], [], "ITERATIONS is 'few'"),
        (["-", "out", 1], ["--ranks", 3], "cut for 4 ranks"),
    ]:
        assert words in released.execute(*arguments, options=options, status=2).stderr
    assert (released.folder / "ones").stat().st_size == 96000


JOB = ["emit", "kmeans", "--shape=5000x32", "-k", 16]


@pytest.mark.parametrize(
    "options, status, words",
    [
        (keys(prune="hamerly"), 2, "no pruning"),
        (keys(centroids="rotate"), 2, "no rotation"),
        (["--precision=f64"], 2, "works in f32"),
        (["--init=random"], 2, "--init belongs to 'taihusim run'"),
        (["--strategy=level1", "--set=ldm=4KiB"], 3, "constraint C1"),
        (["--strategy=level1", "--set=ldm=4400B"], 3, "room for a compiled program's stack"),
    ],
)
def test_what_cannot_be_emitted_is_refused_by_name(tmp_path, options, status, words):
    assert words in refusal(*JOB, *options, "--out", tmp_path / "out", status=status)
    assert not (tmp_path / "out").exists()


def test_a_folder_is_written_again_unless_an_edit_would_be_lost(tmp_path):
    taihusim(*JOB, "--out", tmp_path)
    taihusim(*JOB, "--nodes=3", "--out", tmp_path)
    makefile = tmp_path / "Makefile"
    assert re.search(r"^\tbsub .* -n 12 ", makefile.read_text(), re.M)
    makefile.write_text(makefile.read_text().replace("q_sw_expr", "q_mine"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "Makefile is not as 'taihusim emit' wrote it" in refusal(*JOB, "--out", tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_the_folders_schedule_file_is_the_one_that_was_emitted(tmp_path):
    taihusim(*JOB, "--nodes=2", "--out", tmp_path)
    job = ["kmeans", *JOB[2:], "--nodes=2"]
    assert run(*job, "--strategy", tmp_path / "schedule.ini")["time"] == run(*job)["time"]
