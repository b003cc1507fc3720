"""Plug-ins, built outside the tree against an installed copy, and run by that copy."""

import json
import subprocess

import numpy as np
import pytest

from installed import build_plugin, install
from lloyd import blobs, lloyd
from program import ROOT

EXAMPLE = ROOT / "examples" / "minibatch.c"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return install(tmp_path_factory.mktemp("prefix"))


@pytest.fixture
def run_with(environment, tmp_path):
    def run(source, *arguments, status=0, verb="run"):
        path = tmp_path / "plugin.c"
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
            build_plugin(path, tmp_path / "plugin.so", environment)
        command = ["taihusim", verb, *map(str, arguments), "--plugin", "plugin.so", "--json"]
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr if status else json.loads(done.stdout)

    return run


def edited(*changes):
    source = EXAMPLE.read_text()
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return source


def test_the_example_is_short_and_clusters(run_with, tmp_path):
    assert len(edited().splitlines()) < 150
    truth = np.arange(3000) * 5 % 7
    np.save(tmp_path / "data.npy", 20 * np.eye(7)[truth] + np.random.default_rng(0).normal(size=(3000, 7)))
    np.save(tmp_path / "truth.npy", truth)
    result = run_with(edited(), "minibatch", "data.npy", "-k", 7, "--batch", 256, "--truth", "truth.npy")
    assert result["algorithm"] == "minibatch" and result["prediction"]
    assert result["quality"]["adjusted_rand"] == 1
    assert result["inertia"] == pytest.approx(3000 * 7, rel=0.03)


def test_a_whole_batch_is_an_iteration_of_lloyd(run_with, tmp_path):
    samples = blobs(500, 9)
    np.save(tmp_path / "data.npy", samples)
    options = ["-k", 5, "--init", "first", "--max-iter", 1, "--batch", 10000, "--precision", "f64"]
    real = run_with(edited(), "minibatch", "data.npy", *options, "--centroids", "centroids.npy")
    np.testing.assert_allclose(
        np.load(tmp_path / "centroids.npy"), lloyd(samples, samples[:5], 1)[1], atol=1e-12
    )
    by_shape = run_with(edited(), "minibatch", "--shape", "500x9", *options)
    assert by_shape["time"]["iteration_s"] == pytest.approx(real["time"]["iteration_s"], rel=0.03)


def test_verify_catches_a_strategy_that_skips_samples(run_with, tmp_path):
    np.save(tmp_path / "data.npy", blobs(500, 9))
    source = edited((".max_iter = 50,", ".max_iter = 2, .is_lloyd = TRUE,"), ('"1024"', '"16"'))
    job = ["kmeans", "data.npy", "-k", 5, "--strategy", "minibatch"]
    assert run_with(source, *job)["strategy"] == "minibatch"
    assert "labels differ from the serial Lloyd's" in run_with(source, *job, "--verify", status=1)


@pytest.mark.parametrize(
    "change, status, message",
    [
        (('"T", "4"', '"T", "1000"'), 3, "does not fit the 65,536 B LDM"),
        (("ts_dma_broadcast(cpe, mesh, c, centroids);", "ts_mesh_send(cpe, 9, c);"), 1, "CPE 9 diagonally"),
        (("ts_allreduce(", "if (ts_rank_id(rank) != 2) ts_allreduce("), 1, "from rank 2 in an allreduce"),
        (("ts_iterations_begin(rank);", "__builtin_abort();"), 1, "ended early"),
        (("TS_PLUGIN(minibatch);", "const TsAlgorithm *other = &minibatch;"), 2, "no TS_PLUGIN"),
        (("enum {", "#undef TS_PLUGIN_FORMAT\n#define TS_PLUGIN_FORMAT 1\nenum {"), 2, "again"),
        (('.name = "minibatch"', '.name = "kmeans"'), 2, "another algorithm has its name"),
    ],
)
def test_a_faulty_plugin_gets_a_clear_error(run_with, change, status, message):
    assert message in run_with(edited(change), "minibatch", "--shape", "1000x20", "-k", 4, status=status)


TUNED = ["minibatch", "--shape", "100000x200", "-k", 4, "--batch", 50000]


def test_the_tuner_finds_the_fastest_of_a_plugins_choices(run_with):
    report = run_with(edited(), *TUNED, "--top=9", verb="tune")
    # Two tiles of 64 samples are 100 KiB.
    times = {f"--tile={tile}": None for tile in (1, 2, 4, 8, 16, 32)}
    for option in times:
        times[option] = run_with(edited(), *TUNED, option)["time"]["iteration_s"]
    listed = {entry["options"]: entry["iteration_s"] for entry in report["ranking"]}
    assert listed == {**times, "": times["--tile=4"]}
    assert report["best"]["iteration_s"] == min(times.values()) < times["--tile=4"]
    assert report["speedup"] == times["--tile=4"] / min(times.values()) == report["steps"][0]["speedup"]
    assert report["rejected"]["refused"] == 2
    pinned = run_with(edited(), *TUNED, "--tile=2", verb="tune")
    assert [entry["iteration_s"] for entry in pinned["ranking"]] == [times["--tile=2"]]


def test_many_choices_are_searched_one_at_a_time(run_with):
    idle = "".join(f'"{name}=' + "|".join(map(str, range(1, 7))) + '", ' for name in ("seed", "threads"))
    report = run_with(edited(('{"tile=', "{" + idle + '"tile=')), *TUNED, "--top=1", verb="tune")
    assert report["rejected"]["by_simulation"] < 40
    assert report["best"]["iteration_s"] == run_with(edited(), *TUNED, verb="tune")["best"]["iteration_s"]


@pytest.mark.parametrize(
    "choice, message", [("tile=0|1", "--tile"), ("tiles=1|2", "no option 'tiles'"), ("tile", "OPTION=a|b|c")]
)
def test_a_faulty_choice_is_named(run_with, choice, message):
    error = run_with(edited(("tile=1|2|4|8|16|32|64|128", choice)), *TUNED, verb="tune", status=2)
    assert message in error and choice in error


def test_the_installed_program_finds_its_platforms(environment, tmp_path):
    command = ["taihusim", "platform", "--platform", "sw26010-pro", "--keys"]
    assert "ldm=256KiB" in subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)
