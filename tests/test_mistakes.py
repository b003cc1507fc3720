"""The simulator does not take a program's word: mistakes show in a literal run, and --check names them."""


import numpy as np
import pytest

from lloyd import blobs
from installed import build_against_source as build
from program import ROOT, refusal, run

RELEASED = ROOT / "tests" / "released"
PLUGINS = ROOT / "tests" / "plugins"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("plugins")


@pytest.fixture(scope="module")
def mistakes(folder):
    np.save(folder / "any.npy", np.arange(4.0))
    plugin = build(PLUGINS / "mistakes.c", folder)
    return ["mistakes", folder / "any.npy", "--plugin", plugin, "--mistake"]


@pytest.mark.parametrize(
    "mistake",
    [
        "no-wait",
        "reuse-during-put",
        "read-too-soon",
        "read-before-join",
        "step-before-join",
        "read-before-wait",
        "write-before-wait",
    ],
)
def test_a_missing_wait_gives_other_bytes(mistakes, mistake):
    assert run(*mistakes, mistake, "--literal")["seen"] == 0
    assert run(*mistakes, mistake, "--literal", "--mended")["seen"] == 7


def test_a_kernel_runs_beside_the_mpe(mistakes):
    assert run(*mistakes, "lucky-without-join", "--literal")["seen"] == 7


@pytest.mark.parametrize(
    "mistake, words",
    [
        ("no-wait", ["kernel 'no-wait', CPE 0", "reads buffer 'tile'", "get", "ts_dma_wait()"]),
        ("reuse-during-put", ["kernel 'reuse-during-put', CPE 0", "writes buffer 'tile'", "ts_dma_wait()"]),
        ("read-too-soon", ["kernel 'read-too-soon', CPE 0", "'tile'", "CPE 1 reads", "race", "barrier"]),
        ("same-rows", ["kernel 'same-rows', CPE 1", "'tile'", "CPE 0 writes", "a part of its own"]),
        ("unwritten", ["kernel 'unwritten', CPE 0", "unwritten LDM in buffer 'sums'", "clear it"]),
        ("overstep", ["kernel 'overstep', CPE 0", "'fill' goes past the end", "'tile'", "keep to"]),
        ("false-shortcut", ["kernel 'false-shortcut'", "array 1", "42 where its program leaves 7", "drop"]),
        ("read-before-join", ["kernel 'copy', CPE 0", "'tile'", "own code", "ts_join()"]),
        ("lucky-without-join", ["kernel 'copy', CPE 0", "own code", "ts_join()"]),
        ("step-before-join", ["kernel 'copy', CPE 0", "'copy' on the MPE", "ts_join()"]),
        ("read-before-wait", ["rank 0", "ts_receive_async()", "ts_wait()"]),
        ("write-before-wait", ["rank 1", "ts_send_async()", "ts_wait()"]),
    ],
)
def test_check_names_the_mistake_and_passes_its_mended_form(mistakes, mistake, words):
    message = refusal("run", *mistakes, mistake, "--check", status=1)
    assert "--check has 1 finding" in message and all(word in message for word in words), message
    mended = run(*mistakes, mistake, "--check", "--mended")
    assert mended["checked"] and mended["seen"] == 7


@pytest.mark.parametrize("options", [[], ["--literal"]])
@pytest.mark.parametrize("kernel", ["undeclared-matches", "matches-behind-a-shortcut"])
def test_matches_are_charged_as_made_not_as_declared(mistakes, kernel, options):
    result = run(*mistakes, kernel, *options, "--set=dma-latency=1us", "--set=dma-port-bandwidth=4096MBps")
    assert result["bytes"]["dma"] == 1000 * 8 + 1001 * 4096
    assert result["breakdown_s"]["dma"] == pytest.approx(1001 * 2e-6 + 1e-6 + 8000 / 4096e6)


# ---- Counts from the data ----


@pytest.fixture(scope="module")
def counts(folder):
    np.save(folder / "counts.npy", [500.0] + [4] * 63)
    np.save(folder / "too-many.npy", [1001.0] + [4] * 63)
    return ["--plugin", build(PLUGINS / "counts.c", folder), "--set=cgs-per-node=1"]


@pytest.mark.parametrize("form", [[], ["--by-operation"]])
@pytest.mark.parametrize("options", [[], ["--stored=-1"], ["--literal"], ["--check"], ["--resolution=cpe"]])
def test_the_busiest_cpe_holds_up_the_kernel(folder, counts, form, options):
    result = run("counts", folder / "counts.npy", *counts, *form, *options)
    assert result["done"] == 752
    assert result["breakdown_s"]["compute"] == pytest.approx(500e-6, rel=1e-3)
    assert result["imbalance"] == pytest.approx(500 / (752 / 64), rel=1e-2)


def test_a_run_by_shape_makes_the_assumed_rounds(counts):
    result = run("counts", "--shape=64x1", *counts)
    assert result["breakdown_s"]["compute"] == pytest.approx(10e-6, rel=1e-2)
    assert result["imbalance"] == pytest.approx(1)


def test_false_and_impossible_counts_are_found(folder, counts):
    message = refusal("run", "counts", folder / "counts.npy", *counts, "--stored=2", "--check", status=1)
    assert "kernel 'count', CPE 0" in message and "not those that its program holds" in message
    assert "a count of 1,001" in refusal("run", "counts", folder / "too-many.npy", *counts, status=1)


# ---- What a plug-in says of itself ----


def test_a_declared_cost_is_labelled(folder, mistakes):
    assert run(*mistakes, "read-too-soon")["declared_costs"] == ["dawdle"]
    assert run(*mistakes, "no-wait")["declared_costs"] == []
    source = (RELEASED / "plugin" / "minibatch.c").read_text()
    source = source.replace("&ts_op_nearest", "&free_search").replace(
        "#define TILE",
        "static TsCost none(const TsArray *a) { return (TsCost){0}; }\n"
        "static void search(const TsArray *a, const double *s) { ts_op_nearest.run(a, s); }\n"
        'static const TsOp free_search = {"own", none, search, "rrui"};\n#define TILE',
    )
    (folder / "free.c").write_text(source)
    plugin = build(folder / "free.c", folder)
    result = run("minibatch", "--shape=9000x40", "-k", 9, "--plugin", plugin)
    assert result["declared_costs"] == ["own"] and "'own' costs nothing" in result["warnings"][0]


def test_phases_add_up_after_a_start(folder):
    source = (RELEASED / "plugin" / "minibatch.c").read_text()
    begin = "ts_iterations_begin(rank);"
    (folder / "phased.c").write_text(source.replace(begin, 'ts_phase(rank, "batches");' + begin))
    np.save(folder / "blobs.npy", blobs(300, 5))
    plugin = build(folder / "phased.c", folder)
    result = run("minibatch", folder / "blobs.npy", "-k", 4, "--max-iter", 2, "--plugin", plugin)
    assert list(result["phases_s"]) == ["start", "batches"]
    assert sum(result["phases_s"].values()) == pytest.approx(result["time"]["total_s"])


# ---- The first release's files ----


def test_the_released_example_still_clusters(folder):
    truth = np.arange(600) % 3
    np.save(folder / "three.npy", 20 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(600, 3)))
    np.save(folder / "truth.npy", truth)
    plugin = build(RELEASED / "plugin" / "minibatch.c", folder)
    job = [folder / "three.npy", "-k", 3, "--max-iter", 3, "--truth", folder / "truth.npy"]
    assert run("minibatch", *job, "--plugin", plugin, "--check")["quality"]["adjusted_rand"] == 1


@pytest.mark.parametrize("name, ldm, cgs", [("four-nodes", 131072, 8), ("sw26010-pro", 262144, 12)])
def test_a_released_platform_still_opens(name, ldm, cgs):
    job = ["kmeans", "--shape=9000x40", "-k", 9, "--nodes", 2, "--set=register-queue=2"]
    result = run(*job, "--platform", RELEASED / "platforms" / f"{name}.xml")
    assert (result["ldm"]["capacity_bytes"], result["cgs"]) == (ldm, cgs)
