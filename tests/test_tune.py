"""Schedule files and the tuner."""

import itertools
import json
import math
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from compiled import needs_compiler
from lloyd import STRATEGIES, blobs, check_against_lloyd
from program import PROGRAM, large, refusal, run, taihusim

JOB = ["kmeans", "--shape", "1500x40", "-k", 24, "--precision", "f64"]


def iteration_s(*options):
    return run(*JOB, *options)["time"]["iteration_s"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_printed_as_a_file_runs_the_same(tmp_path, strategy):
    (tmp_path / "mine.ini").write_text(taihusim("schedule", strategy, *JOB[1:]).stdout)
    from_file, by_name = run(*JOB, "--strategy", tmp_path / "mine.ini"), run(*JOB, "--strategy", strategy)
    assert {**from_file, "strategy": strategy} == by_name


@pytest.mark.parametrize(
    "text, message",
    [
        ("[schedule]\n\nsums = cache\n", "line 3: sums: 'cache' is not one of ldm, memory, fit"),
        ("[schedule]\ncpe_split = 8:8:1\n", "line 2: 'cpe_split' is not a key"),
        ("[schedule]\ncpe-split = 8:8\n", "'8:8' is not N:K:D"),
        ("[schedule]\ncpe-split = 8:4:1\n", "must multiply to 64"),
        ("[schedule]\ncg-split = *:3:1\n", "must multiply to the 4 CGs"),
        ("[schedule]\nsample-tile = 0\n", "neither a positive number"),
        ("[schedule]\ncentroid-tile = halve\n", "gives the CPEs different tiles"),
        ("[schedule]\nsums = ldm\nsums = fit\n", "line 3: 'sums' is given twice"),
        ("[schedule]\nformat = 2\n", "of format 1"),
        ("sums = ldm\n", "before any [section]"),
        ("", "no KEY = VALUE"),
    ],
)
def test_a_faulty_schedule_file_is_refused(tmp_path, text, message):
    (tmp_path / "bad.ini").write_text(text)
    error = refusal("run", *JOB, "--strategy", tmp_path / "bad.ini")
    assert message in error and "bad.ini" in error


def test_cutting_k_over_cgs_pays_for_the_copied_samples():
    job = ["kmeans", "--shape", "1000000x1000", "-k", 8, "--schedule"]
    whole, cut = (run(*job, f"cg-split={split}") for split in ("4:1:1", "1:4:1"))
    assert whole["memory"]["peak_bytes"] < 1.01e9 and cut["memory"]["peak_bytes"] > 4e9
    assert cut["bytes"]["network"] > 1000000 * 8 > whole["bytes"]["network"]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    path = tmp_path_factory.mktemp("tuned") / "best.ini"
    return json.loads(taihusim("tune", *JOB, "--save", path, "--json").stdout), path


@large
def test_the_saved_schedule_gives_the_tuners_time_and_lloyds_labels(tmp_path, tuned):
    report, path = tuned
    assert iteration_s("--strategy", path) == report["best"]["iteration_s"] <= iteration_s()
    check_against_lloyd(tmp_path, blobs(1500, 40), 24, "--strategy", path, "--verify")


@large
def test_no_point_of_a_grid_beats_the_tuner(tuned):
    splits = [f"{2**n}:{2**k}:{2 ** (6 - n - k)}" for n in range(7) for k in range(7 - n)]
    for split, load in itertools.product(splits, ["own", "shared"]):
        keys = [f"cpe-split={split}", f"sample-load={load}", f"centroid-load={load}"]
        assert tuned[0]["best"]["iteration_s"] <= 1.02 * iteration_s(*(f"--schedule={key}" for key in keys))


@large
def test_each_choice_is_worth_what_the_winner_loses_without_it(tuned):
    report, path = tuned
    baseline = report["baseline"]
    assert baseline["iteration_s"] == iteration_s("--strategy", baseline["strategy"])
    assert len(report["steps"]) >= 3
    for step in report["steps"]:
        keys = [change.split("=")[0] for change in step["changes"].split()]
        without = ["--strategy", path, *(f"--schedule={key}={baseline['schedule'][key]}" for key in keys)]
        if step["speedup"] is None:
            refusal("run", *JOB, *without, status=3)
        else:
            assert step["speedup"] == pytest.approx(iteration_s(*without) / report["best"]["iteration_s"])
    for entry in report["ranking"]:
        assert entry["iteration_s"] >= max(entry["bounds_s"].values())


@large
def test_the_intervals_hold_machines_drawn_within_the_errors(tuned):
    report, path = tuned
    nominal = dict(line.split("=") for line in taihusim("platform", "--keys").stdout.split())
    draws = random.Random(0)
    for _ in range(12):
        changes = []
        for group in report["errors"]:
            slower = group["factor"] ** draws.uniform(-1, 1)
            for key in group["constants"]:
                number, unit = re.fullmatch(r"([\d.]+)(\D*)", nominal[key]).groups()
                value = float(number) / slower if unit.endswith("Bps") or not unit else float(number) * slower
                changes.append(f"--set={key}={value if unit else min(value, 1)}{unit}")
        best = iteration_s("--strategy", path, *changes)
        baseline = iteration_s("--strategy", report["baseline"]["strategy"], *changes)
        for value, (low, high) in [
            (best, report["best"]["interval_s"]),
            (baseline, report["baseline"]["interval_s"]),
            (baseline / best, report["speedup_interval"]),
        ]:
            assert low < value < high
    least = [f"--set={change}" for change in report["pessimistic"]["changes"].split()]
    assert iteration_s("--strategy", path, *least) == report["pessimistic"]["iteration_s"]
    assert all("interval_s" in entry for entry in report["ranking"])


@large
def test_a_groups_error_covers_nine_in_ten_of_its_benchmark(tuned):
    probes = "dma", "spawn", "mpi", "allreduce"
    measured = [group for group in tuned[0]["errors"] if group["origin"] in probes]
    assert len(measured) == 4
    for group in measured:
        rows = json.loads(taihusim("probe", group["origin"], "--json").stdout)["rows"]
        ratios = [abs(math.log1p(row["error"])) for row in rows if row.get("bytes_per_cpe", 1024) >= 1024]
        assert math.exp(np.quantile(ratios, 0.9)) <= group["factor"], group["group"]


@pytest.mark.parametrize("split", ["4:2:1", "2:2:2"])
def test_the_copies_of_the_samples_and_the_start_are_timed(tmp_path, split):
    job = ["kmeans", "--shape", "400000x100", "-k", 8, "--nodes", 2]
    pins = [f"--schedule=cg-split={split}", "--schedule=placement=spread", "--schedule=cpe-split=64:1:1"]
    pins += ["--top=1", "--save", tmp_path / "s.ini"]
    report = json.loads(taihusim("tune", *job, *pins, "--json").stdout)
    outlay = report["best"]["outlay"]
    # Every CG swaps 20 MB with its partner on the other node, whose two directions carry 10.2 GB/s.
    assert outlay["sample_copies"] == 2 and outlay["copy_s"] == pytest.approx(8 * 20e6 / 10.2e9, rel=0.02)
    started = run(*job, "--strategy", tmp_path / "s.ini", "--init=kmeans++")
    assert outlay["start_s"] == started["phases_s"]["start"] > 0
    assert report["baseline"]["outlay"]["copy_s"] == 0


@large
@needs_compiler
def test_the_winner_and_the_baseline_are_confirmed_as_compiled_programs():
    job = ["kmeans", "--shape", "8000x64", "-k", 64, "--nodes", 2, "--top=1", "--schedule=cpe-split=64:1:1"]
    report = json.loads(taihusim("tune", *job, "--confirm", "--json").stdout)
    confirmed = report["confirmed"]
    for side in "best", "baseline":
        assert confirmed[side]["iteration_s"] == pytest.approx(report[side]["iteration_s"], rel=0.1)
        assert confirmed[side]["iteration_s"] != report[side]["iteration_s"]
    assert confirmed["agrees"] and confirmed["speedup"] > 2


@needs_compiler
@pytest.mark.skipif("TAIHUSIM_CASES" not in os.environ, reason="takes half a minute")
def test_resident_cpes_on_too_many_ranks_are_confirmed_with_spawns():
    keys = ["cpe-split=64:1:1", "cg-split=*:1:1", "control=resident"]
    job = ["kmeans", "--shape", "1e6x16", "-k", 16, "--nodes", 257, *(f"--schedule={key}" for key in keys)]
    report = json.loads(taihusim("tune", *job, "--top=1", "--confirm", "--json").stdout)
    best = report["confirmed"]["best"]
    assert best["spawning_s"] > report["best"]["iteration_s"]
    assert best["iteration_s"] == pytest.approx(best["spawning_s"], rel=0.1)


def test_an_interrupted_search_prints_its_best_so_far(tmp_path):
    command = [PROGRAM, "tune", *map(str, JOB), "--exhaustive", "--threads=1", "--save", tmp_path / "s.ini"]
    tuner = subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    # The first few children check the job and time the baselines.
    children = set()
    while len(children) < 8 and tuner.poll() is None:
        children.update(Path(f"/proc/{tuner.pid}/task/{tuner.pid}/children").read_text().split())
        time.sleep(0.002)
    tuner.send_signal(signal.SIGINT)
    output, errors = tuner.communicate()
    assert tuner.returncode == 1 and "best so far" in errors and not (tmp_path / "s.ini").exists()
    report = json.loads(output)
    keys = [f"--schedule={key}={value}" for key, value in report["best"]["schedule"].items()]
    assert report["interrupted"] and iteration_s("--strategy=level1", *keys) == report["best"]["iteration_s"]


def test_auto_comes_near_the_blocked_loops_rate_and_not_beyond():
    """The loop takes 40 cycles for 16 vectors of 4 terms. The best published kernel reaches 348 Gflop/s."""
    loop_flops_per_s = 2 * 16 * 4 / 40 * 64 * 1.45e9
    result = run("kmeans", "--shape", "400000x2048", "-k", 2048, "--precision", "f64")
    flops_per_s = 2 * 400000 * 2048 * 2048 / result["time"]["iteration_s"] / 4
    assert 0.72 * loop_flops_per_s < flops_per_s <= loop_flops_per_s <= 348.1e9


@large
def test_sensitivity_finds_what_bounds_a_job():
    job = [
        "kmeans",
        "--shape",
        "2000000x512",
        "-k",
        1,
        "--schedule",
        "kernel=vector",
        "--schedule",
        "cpe-split=64:1:1",
    ]
    report = json.loads(taihusim("tune", *job, "--sensitivity", "--json").stdout)
    changes = {(entry["constant"], entry["factor"]): entry for entry in report["sensitivity"]}
    assert report["best"]["schedule"]["kernel"] == "vector"
    assert changes["dma-bandwidth", 0.5]["time_ratio"] == pytest.approx(2, rel=0.1)
    assert not changes["network-bandwidth", 0.5]["matters"]


def test_the_tuner_keeps_within_main_memory():
    assert "main memory" in refusal("tune", "kmeans", "--shape", "1265723x196608", "-k", 2000, status=3)


@pytest.mark.parametrize("saved", ["x.csv", "link", "truth.txt", "base.ini", "machine.xml"])
def test_saving_replaces_no_input(tmp_path, saved):
    texts = {"x.csv": "1\n2\n9\n", "truth.txt": "0\n0\n1\n", "base.ini": "[schedule]\nformat = 1\n"}
    texts["machine.xml"] = taihusim("platform").stdout
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link").symlink_to("x.csv")
    job = ["kmeans", "x.csv", "-k", 2, "--truth=truth.txt", "--strategy=base.ini", "--platform=machine.xml"]
    assert "would overwrite" in refusal("tune", *job, "--save", saved, cwd=tmp_path)
    assert {name: (tmp_path / name).read_text() for name in texts} == texts


def test_the_schedule_and_the_json_do_not_share_standard_output():
    assert "--json" in refusal("tune", *JOB, "--json", "--save", "-")
