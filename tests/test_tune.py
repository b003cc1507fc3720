"""Schedule files and the tuner."""

import itertools
import json

import pytest

from lloyd import STRATEGIES, blobs, check_against_lloyd
from program import large, refusal, run, taihusim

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
def test_the_gain_is_accounted_for_and_within_the_bounds(tuned):
    report = tuned[0]
    gain = 1
    for step in report["steps"]:
        gain *= step["speedup"]
    assert gain == pytest.approx(report["speedup"])
    assert report["baseline"]["iteration_s"] == iteration_s("--strategy", report["baseline"]["strategy"])
    assert report["pessimistic"]["iteration_s"] > report["best"]["iteration_s"]
    for entry in report["ranking"]:
        assert entry["iteration_s"] >= max(entry["bounds_s"].values())


def test_no_kernel_beats_the_published_rate():
    result = run("kmeans", "--shape", "400000x2048", "-k", 2048, "--precision", "f64")
    assert 250e9 < 2 * 400000 * 2048 * 2048 / result["time"]["iteration_s"] / 4 <= 348.1e9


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
