"""Fuzzy Minimals against NumPy, SciPy's single linkage and known values, and the cost of its schedules."""

import os
from functools import partial

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.optimize import brentq
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.preprocessing import scale as standardise

from draws import assert_same_files, distances, run_with_files
from program import SANITIZED, large, refusal, run, taihusim
from results import assert_check_agrees, own_warnings

IRIS = load_iris().data
ROWS, WARN = ["--r-factor", "rows"], ["--no-structure", "warn"]
PRINTED = ["--schedule", "r-factor=printed"]


def cluster(folder, samples, *options):
    """Under the paper's r, unless the options name another."""
    outputs = ["prototypes", "memberships", "linkage"]
    return run_with_files(folder, "fuzzy-minimals", samples, outputs, *ROWS, *options)


def saved(folder, samples):
    np.save(folder / "data.npy", np.asarray(samples, float))
    return folder / "data.npy"


def clumps(n, d, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(n, d)) * 0.3 + 3 * (np.arange(n) % 3)[:, None] ** 1.5


def r_factor(x, kind):
    """As printed: a determinant for every sample."""
    n, d = x.shape
    centres = x if kind == "rows" else [x.mean(axis=0)]
    log_a = np.logaddexp.reduce([-np.linalg.slogdet((x - p).T @ (x - p) / n)[1] / 2 for p in centres])
    squares = ((x - x.mean(axis=0)) ** 2).sum(axis=1)
    return brentq(lambda r: d * np.log(r) - log_a - np.log(np.mean(1 / (1 + r * r * squares))), 1e-3, 1e3)


def prototypes(samples, r, tolerance=1e-12, separation=1e-4, subsets=1):
    kept = []
    for x, v in ((subset, v) for subset in np.array_split(samples, subsets) for v in subset):
        while True:
            weights = (1 + r * r * ((x - v) ** 2).sum(axis=1)) ** -2
            before, v = v, weights @ x / weights.sum()
            if ((v - before) ** 2).sum() < tolerance / r**2:
                break
        if all(((v - w) ** 2).sum() > separation / r**2 for w in kept):
            kept.append(v)
    return np.array(kept)


# ---- Degenerate input ----


def test_a_constant_column_is_named(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("a,<b>&x,c\n" + "".join(f"{a},0.1,{c}\n" for a, c in clumps(49, 2)))
    assert "column '<b>&x' is constant" in refusal("run", "fuzzy-minimals", path, *ROWS)
    assert run("fuzzy-minimals", path, "--r-factor", 1)["prototypes"] >= 1
    assert run("fuzzy-minimals", path, "--drop", 2)["d"] == 2


@pytest.mark.parametrize(
    "samples, cause",
    [
        ([[3, 4]] * 6, "columns 1, 2 (of those in use) are constant"),
        (clumps(40, 2) @ [[1, 0, 0.3], [0, 1, 0.7]], "column 3 (of those in use) is a linear combination"),
        (clumps(4, 6), "4 samples cannot span 6 dimensions"),
    ],
)
def test_singular_covariance(tmp_path, samples, cause):
    assert cause in refusal("run", "fuzzy-minimals", saved(tmp_path, samples), *ROWS)


def test_identical_points_with_a_given_r(tmp_path):
    result = cluster(tmp_path, [[3, 4]] * 6, "--r-factor", 2, "-k", 2, *WARN)
    assert result["file"]["prototypes"].tolist() == [[3, 4]] and result["inertia"] == 0
    assert "only 1 prototype for k = 2" in own_warnings(result)[0]


def test_one_dimension_and_an_isolated_point_on_more_cgs_than_samples(tmp_path):
    x = np.array([[0], [0.1], [0.2], [5], [5.3], [100]])
    result = cluster(tmp_path, x, "--r-factor", 2, "--nodes", 3)
    assert result["file"]["labels"].tolist() == [0, 0, 0, 1, 1, 2]
    assert cluster(tmp_path, x)["r_factor"] == pytest.approx(r_factor(x, "rows"), rel=1e-10)


@pytest.mark.parametrize("scale, offset", [(1e100, 0), (1e-100, 0), (1, 1e10)])
def test_extreme_values(tmp_path, scale, offset):
    plain, extreme = cluster(tmp_path, clumps(60, 4)), cluster(tmp_path, clumps(60, 4) * scale + offset)
    assert extreme["r_factor"] * scale == pytest.approx(plain["r_factor"], rel=1e-5)
    assert extreme["converged"] and np.array_equal(extreme["file"]["labels"], plain["file"]["labels"])


@pytest.mark.parametrize(
    "options, words",
    [
        (["--r-factor", "0"], "--r-factor: '0'"),
        (["--schedule", "kernel=fast"], "superblocked"),
        (["--schedule", "overlap=half"], "needs a --batch"),
        (["--batch", 7], "equal size"),
        (["--subsets", 151], "more than the 150 samples"),
        (["--batch", 2, "--linkage", "merges.csv"], "describes one input"),
    ],
)
def test_bad_options(tmp_path, options, words):
    assert words in refusal("run", "fuzzy-minimals", saved(tmp_path, IRIS), *options, cwd=tmp_path)


# ---- Answers ----


@pytest.mark.parametrize(
    "options, r, count", [(["--r-factor", "global"], 1.450405, 2), ([], 3.189868, 4), (PRINTED, 3.189868, 4)]
)
def test_iris(tmp_path, options, r, count):
    result = cluster(tmp_path, IRIS, *options)
    assert (round(result["r_factor"], 6), result["prototypes"], own_warnings(result)) == (r, count, [])


@pytest.mark.parametrize("kind, d, options", [("rows", 7, []), ("rows", 3, PRINTED), ("global", 2, [])])
def test_against_numpy(tmp_path, kind, d, options):
    x = clumps(101, d)
    result, r = cluster(tmp_path, x, "--r-factor", kind, *options), r_factor(x, kind)
    expected, found = prototypes(x, r), result["file"]
    assert result["r_factor"] == pytest.approx(r, rel=1e-10)
    assert found["prototypes"] == pytest.approx(expected, abs=1e-9)
    assert found["memberships"] == pytest.approx(1 / (1 + r * r * distances(x, expected)), rel=1e-8)
    assert np.array_equal(found["labels"], found["memberships"].argmax(axis=1))


def test_single_linkage_merges_many_prototypes(tmp_path):
    x = clumps(90, 3)
    result = cluster(tmp_path, x, "--r-factor", 40, "-k", 3, "--nodes", 2)
    found = result["file"]
    assert found["prototypes"] == pytest.approx(prototypes(x, 40), abs=1e-9)
    assert found["linkage"] == pytest.approx(linkage(found["prototypes"], "single"))
    assert np.array_equal(found["labels"], np.arange(90) % 3)
    assert np.array_equal(found["labels"], found["memberships"].argmax(axis=1))
    assert found["centroids"] == pytest.approx(x.reshape(30, 3, 3).mean(axis=0))


@pytest.mark.parametrize("rules", [{"tolerance": 1e-2}, {"separation": 300}, {"subsets": 3}, {"subsets": 7}])
def test_tolerances_and_subsets(tmp_path, rules):
    x = clumps(101, 2)
    result = cluster(tmp_path, x, *WARN, *(f"--{name}={value}" for name, value in rules.items()))
    r = r_factor(x, "rows")
    expected = prototypes(x, r, **rules)
    assert len(expected) != len(prototypes(x, r)) and result["r_factor"] == pytest.approx(r, rel=1e-10)
    assert result["file"]["prototypes"] == pytest.approx(expected, abs=1e-9)


@large
def test_long_samples(tmp_path):
    x = clumps(30, 9001)
    result = cluster(tmp_path, x, "--r-factor", 0.02, "-k", 2)
    expected = prototypes(x, 0.02)
    assert len(expected) == 3 and result["file"]["prototypes"] == pytest.approx(expected, abs=1e-9)
    assert np.array_equal(result["file"]["labels"], np.arange(30) % 3 // 2)
    assert run("fuzzy-minimals", "--shape", "9000x4000")["ldm"]["peak_bytes"] <= 65536


@pytest.mark.parametrize(
    "options, words",
    [(["-k", 3], "chained most of the 10 prototypes"), (["--r-factor", "global"], "only 1 prototype")],
)
def test_wine_says_what_went_wrong(tmp_path, options, words):
    (warning,) = own_warnings(cluster(tmp_path, standardise(load_wine().data), *WARN, *options))
    assert words in warning and "kmeans, or pic" in warning


@large
def test_digits_say_what_went_wrong(tmp_path):
    job = ["fuzzy-minimals", saved(tmp_path, load_digits().data), "-k", 10, *ROWS]
    assert "columns 1, 33, 40 (of those in use) are constant" in refusal("run", *job)
    said = refusal("run", *job, "--drop", "1,33,40", status=1)
    assert "1,797 of the 1,797 samples became prototypes" in said


@pytest.mark.parametrize("r, bars", [(0.01, 0), (1, 2), (40, 39)])
def test_the_bannerplot_has_a_bar_for_each_merge(tmp_path, r, bars):
    cluster(tmp_path, clumps(90, 3), "--r-factor", r, "-k", 3, *WARN, "--bannerplot", tmp_path / "banner.svg")
    picture = (tmp_path / "banner.svg").read_text()
    assert picture.count("<polygon") == bars and ("k = 3" in picture) == (bars > 2)


def test_too_few_steps_warn(tmp_path):
    result = cluster(tmp_path, IRIS, "--max-iter", 2)
    assert not result["converged"] and "--max-iter" in own_warnings(result)[0]


@large
@pytest.mark.parametrize("n, count", [(500, 500), (5000, 5)])
def test_five_ellipsoids_in_80_dimensions(tmp_path, n, count):
    data, truth = tmp_path / "data.npy", tmp_path / "truth.txt"
    taihusim("generate", "ellipsoids", "-n", n, "--out", data, "--labels", truth)
    result = run("fuzzy-minimals", data, "-k", 5, "--truth", truth, *ROWS)
    assert (result["prototypes"], result["quality"]["adjusted_rand"]) == (count, 1)
    assert any("--r-factor" in warning for warning in own_warnings(result)) == (count == n)


# ---- The machine ----


@large
def test_nodes_threads_and_host_do_not_matter(tmp_path, monkeypatch):
    one = cluster(tmp_path, IRIS, "-k", 3, "--threads", 1)
    for options in (["--nodes", 3], ["--nodes", 16], ["--threads", 3], ["--schedule", "kernel=scalar"]):
        assert_same_files(one, cluster(tmp_path, IRIS, "-k", 3, *options))
    monkeypatch.setitem(os.environ, "TAIHUSIM_PORTABLE", "1")
    assert_same_files(one, cluster(tmp_path, IRIS, "-k", 3))


@pytest.mark.parametrize("d, options", [(27, []), (11, [*PRINTED, "--precision", "f32"])])
def test_literal_with_many_tiles(tmp_path, d, options):
    x = clumps(40 if SANITIZED else 270, d)
    job = partial(run_with_files, tmp_path, "fuzzy-minimals", x, ["prototypes"])
    assert_check_agrees(partial(job, *ROWS, "--max-iter", 2, "--set", "ldm=1KiB", *options))


@pytest.mark.parametrize(
    "d, options", [(2, ["--subsets", 3]), (19, ["--r-factor", 0.5, "--set", "ldm=1KiB"])]
)
def test_literal_memberships_and_means(tmp_path, d, options):
    assert_check_agrees(partial(cluster, tmp_path, clumps(30, d), "-k", 2, "--max-iter", 3, *options))


def test_the_search_is_literal_too_and_does_not_depend_on_the_nodes(tmp_path):
    job = partial(cluster, tmp_path, clumps(24, 2), "--r-factor", "auto", "--tolerance", 1e-6)
    result = assert_check_agrees(job)
    assert result["file"]["prototypes"] == pytest.approx(clumps(24, 2).reshape(8, 3, 2).mean(axis=0))
    assert_same_files(result, job("--nodes", 2))


@pytest.mark.parametrize("overlap", ["off", "one", "half"])
def test_a_batch_is_its_inputs_one_by_one(tmp_path, overlap):
    inputs = [clumps(30, 2, seed) for seed in range(2)]
    first, second = (cluster(tmp_path, x) for x in inputs)
    options = ["--batch", 2, "--schedule", f"overlap={overlap}", "--labels", tmp_path / "batch.npy"]
    result = run("fuzzy-minimals", saved(tmp_path, np.vstack(inputs)), *ROWS, *options)
    assert [result["inputs"][i]["r_factor"] for i in "01"] == [first["r_factor"], second["r_factor"]]
    labels = [*first["file"]["labels"], *second["file"]["labels"] + first["prototypes"]]
    assert np.load(tmp_path / "batch.npy").tolist() == labels


@large
def test_shape_takes_the_time_of_data(tmp_path):
    real = run("fuzzy-minimals", saved(tmp_path, clumps(600, 8)), *ROWS, "--max-iter", 2)
    shape = run("fuzzy-minimals", "--shape", "600x8", *ROWS, "--max-iter", 2)
    assert shape["time"]["iteration_s"] == pytest.approx(real["time"]["iteration_s"], rel=0.01)
    assert shape["phases_s"]["r_factor"] == pytest.approx(real["phases_s"]["r_factor"], rel=0.01)
    assert shape["r_factor"] is None and "--max-iter" in shape["assumes"]


@large
def test_costs_of_the_schedules():
    n, d = 16384, 32
    time = partial(run, "fuzzy-minimals", *ROWS, "--shape", f"{n}x{d}")
    scalar, vector = (time("--schedule", f"kernel={kernel}") for kernel in ("scalar", "vector"))
    fast, printed = time(), time(*PRINTED)
    steps = [result["time"]["iteration_s"] for result in (scalar, vector, fast)]
    assert steps[0] > steps[1] > steps[2] > 4 * n * n * d / fast["peak"]["flops_per_s"]
    assert printed["phases_s"]["r_factor"] > 2 * n * n * d * d / fast["peak"]["flops_per_s"]
    assert fast["phases_s"]["r_factor"] < printed["phases_s"]["r_factor"] / 100


@large
def test_overlap_hides_a_phase():
    """Half the CGs for each phase of 8 inputs: 8 times the slower phase, and the other once."""
    job = ["fuzzy-minimals", *ROWS, *PRINTED, "--max-iter", 4]
    half = run(*job, "--shape", "4096x8")["phases_s"]
    phases = sorted([half["r_factor"], half["prototypes"] + half["linkage"]])
    both = run(*job, "--shape", "32768x8", "--batch", 8, "--nodes", 2, "--schedule", "overlap=half")
    assert both["time"]["total_s"] == pytest.approx(phases[0] + 8 * phases[1], rel=0.05)


def test_what_does_not_fit_the_ldm():
    assert "r-factor=fast" in refusal("run", "fuzzy-minimals", "--shape", "9000x100", *PRINTED, status=3)
