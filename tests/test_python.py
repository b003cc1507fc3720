"""The Python package."""

import os
import shutil
import subprocess
import sys
import warnings

import numpy as np
import pytest
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import program
from compiled import needs_compiler
from installed import install

sys.path.insert(0, str(program.ROOT / "python"))
os.environ["TAIHUSIM"] = program.PROGRAM
import taihusim  # noqa: E402

BLOBS, CLASSES = make_blobs(90, centers=[[0, 0], [9, 0], [0, 9]], cluster_std=0.4, random_state=0)


def test_keywords_are_options():
    result = taihusim.run("kmeans", shape=(6000, 64), k=8, nodes=2, no_fold=True, literal=False, seed=None,
                          set={"ldm": "128KiB"}, schedule={"double-buffer": False}, strategy="level2")
    assert result == program.run("kmeans", "--shape", "6000x64", "-k", 8, "--nodes", 2, "--no-fold", "--set",
                                 "ldm=128KiB", "--schedule", "double-buffer=false", "--strategy", "level2")
    names = np.array(["a", "b", "c"])[CLASSES]
    assert taihusim.run("kmeans", BLOBS.tolist(), k=3, truth=names)["quality"]["adjusted_rand"] == 1


def test_a_run_returns_its_labels(tmp_path):
    assert adjusted_rand_score(CLASSES, taihusim.run("kmeans", BLOBS, k=3).labels) == 1
    assert taihusim.run("kmeans", BLOBS, k=3, labels=tmp_path / "labels.txt").labels is None
    assert adjusted_rand_score(CLASSES, np.loadtxt(tmp_path / "labels.txt")) == 1


@needs_compiler
def test_it_compiles_and_executes(tmp_path):
    (tmp_path / "host.c").write_text(
        '#include <stdio.h>\n#include <stdlib.h>\nint main(int argc, char **argv) {\n'
        'printf("%c\\niteration 1 %d\\niteration 2 4\\n", getchar(), FIRST); return atoi(argv[1]); }\n')
    built = taihusim.cc(tmp_path, output=tmp_path / "mine", flags="-O1", define={"FIRST": 2})
    result = taihusim.execute(built, 0, input="x", set={"ldm": "128KiB"})
    assert result.output.startswith("x\n") and result["time"]["iteration_s"] == 3
    assert result["ldm"]["capacity_bytes"] == 128 * 1024
    with pytest.raises(taihusim.Error) as failure:
        taihusim.execute(built, 3, ranks=2)
    assert type(failure.value) is taihusim.Error and failure.value.status == 3
    assert failure.value.result["cgs"] == 2
    with pytest.raises(taihusim.InputError, match="--ranks"):
        taihusim.execute(built, 0, ranks=0)
    with pytest.raises(taihusim.InputError, match="host.c:4.*FIRST"):
        taihusim.cc(tmp_path / "host.c", output=built)


@program.large
@needs_compiler
def test_an_emitted_program_gives_the_labels_of_run(tmp_path):
    samples = np.float32(BLOBS)
    samples.tofile(tmp_path / "samples")
    folder = taihusim.emit("kmeans", samples, k=3, out=tmp_path / "emitted")
    taihusim.make(folder)
    taihusim.execute(folder / "kmeans", "samples", "labels", 2, ranks=4, cwd=tmp_path)
    expected = taihusim.run("kmeans", samples, k=3, init="first", max_iter=2).labels
    assert np.loadtxt(tmp_path / "labels").tolist() == expected


def test_errors_carry_the_message_and_status(monkeypatch):
    with pytest.raises(ValueError, match="^data.npy: row 2, column 1: NaN"):
        taihusim.run("kmeans", [[1], [np.nan]], k=1)
    with pytest.raises(taihusim.DoesNotFit, match="LDM"):
        taihusim.run("kmeans", shape=(9999, 784), k=999, strategy="level1")
    monkeypatch.setenv("TAIHUSIM", "/absent")
    with pytest.raises(taihusim.Error, match="set TAIHUSIM"):
        taihusim.run("kmeans")


def test_tune_and_sweep(tmp_path):
    taihusim.tune("kmeans", shape=(999, 4), k=2, save=tmp_path / "best.ini")
    assert taihusim.run("kmeans", shape=(999, 4), k=2, strategy=tmp_path / "best.ini")["n"] == 999
    (tmp_path / "e.ini").write_text(
        "[experiment]\nformat = 1\n[job]\nalgorithm = kmeans\nshape = 999x4\nk = 2, 4\n")
    rows = taihusim.sweep(tmp_path / "e.ini", tmp_path / "out")
    assert [(row["k"], row["status"]) for row in rows] == [(2, "ok"), (4, "ok")]
    assert rows[0]["time.iteration_s"] == pytest.approx(
        taihusim.run("kmeans", shape=(999, 4), k=2)["time"]["iteration_s"])


@pytest.mark.parametrize("name, options", [
    ("KMeans", {}), ("Divisive", {}), ("ECVQ", {"penalty": 0.1}), ("FuzzyMinimals", {}),
    ("PIC", {"sigma": 1}),
])
def test_each_estimator_finds_blobs(name, options):
    estimator = getattr(taihusim, name)(n_clusters=3, nodes=2, **options)
    uneven = np.arange(90) < 90 - 40 * (CLASSES == 0) - 70 * (CLASSES == 1)  # PIC tells clusters by density
    assert adjusted_rand_score(CLASSES[uneven], estimator.fit_predict(BLOBS[uneven])) == 1
    assert estimator.result_["nodes"] == 2 and estimator.result_["time"]["total_s"] > 0


@pytest.mark.parametrize("name", ["FuzzyMinimals", "PIC"])
def test_an_estimator_warns_where_the_program_fails(name):
    with pytest.warns(ConvergenceWarning, match="no structure"):
        assert len(getattr(taihusim, name)(n_clusters=2).fit_predict(np.ones((20, 2)))) == 20


def test_pic_takes_a_sparse_graph():
    graph = kneighbors_graph(BLOBS, 8)
    assert adjusted_rand_score(CLASSES, taihusim.PIC(3, affinity="precomputed").fit_predict(graph)) == 1


def test_data_frames_go_in_and_results_come_out_as_rows():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(BLOBS).assign(kind=np.array(["a", "b, c", "d"])[CLASSES])
    table = pandas.json_normalize([taihusim.run("kmeans", frame, k=k, truth_column="kind") for k in (2, 3)])
    assert table["n"].tolist() == [90, 90] and table["quality.adjusted_rand"].idxmax() == 1


def test_a_boolean_column_is_a_feature():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"x": [0.1, 0.2, 0.2, 0.1], "flag": [True, False, True, False]})
    frame["nullable"] = frame["flag"].astype("boolean")
    result = taihusim.run("kmeans", frame, k=2)
    assert (result["d"], result["inertia"]) == (3, pytest.approx(0.01))


def test_kmeans_is_scikit_learns():
    weights = np.arange(90) % 4
    ours = taihusim.KMeans(3, init=BLOBS[:3]).fit(BLOBS, sample_weight=weights)
    peer = cluster.KMeans(3, init=BLOBS[:3], n_init=1, tol=0).fit(BLOBS, sample_weight=weights)
    assert ours.cluster_centers_ == pytest.approx(peer.cluster_centers_)
    assert np.array_equal(ours.predict(BLOBS + 1), peer.predict(BLOBS + 1))
    assert ours.score(BLOBS) == pytest.approx(peer.score(BLOBS))


@pytest.mark.parametrize("init", ["k-means++", "k-means||"])
@pytest.mark.parametrize("most", [1, 3])
def test_a_weight_is_a_repeated_row(init, most):
    """Noise has no clusters, so any other start would end elsewhere."""
    random = np.random.default_rng(0)
    noise, weights = random.random((60, 5)), random.integers(0, most + 1, 60)
    weighted = taihusim.KMeans(6, init=init).fit(noise, sample_weight=weights)
    repeated = taihusim.KMeans(6, init=init).fit(noise.repeat(weights, axis=0))
    assert weighted.cluster_centers_ == pytest.approx(repeated.cluster_centers_)
    assert np.array_equal(weighted.labels_, weighted.predict(noise)) and weighted.result_["n"] == 60


def test_distinct_rows_start_as_in_run_and_fit_a_pipeline():
    pytest.importorskip("pandas")
    ours = taihusim.KMeans(7, n_init="auto", random_state=5).fit(BLOBS)
    assert ours.labels_.tolist() == taihusim.run("kmeans", BLOBS, k=7, seed=5, precision="f64").labels
    pipeline = make_pipeline(StandardScaler(), taihusim.KMeans(2)).set_output(transform="pandas")
    assert pipeline.fit_transform(BLOBS).columns.tolist() == ["kmeans0", "kmeans1"]


@program.large
@pytest.mark.parametrize("name", ["KMeans", "Divisive", "ECVQ", "FuzzyMinimals", "PIC"])
def test_check_estimator(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check_estimator(getattr(taihusim, name)(n_clusters=3, options={"threads": 1}))


@program.large
def test_it_installs_in_a_fresh_environment(tmp_path):
    source = shutil.copytree(program.ROOT / "python", tmp_path / "source", copy_function=shutil.copyfile)
    for folder in source, source / "taihusim":
        folder.chmod(0o755)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python, pip = tmp_path / "venv/bin/python", [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-index", "--no-build-isolation", "-w", tmp_path, source], check=True)
    subprocess.run([*pip[:3], "--python", python, "install", "--no-index", *tmp_path.glob("*.whl")],
                   check=True)
    script = "import taihusim; print(taihusim.run('kmeans', shape=(99, 2), k=2)['n'])"
    assert subprocess.check_output([python, "-I", "-c", script], text=True) == "99\n"


@program.large
def test_make_install_installs_it_beside_its_program(tmp_path):
    install(tmp_path)
    (package,) = tmp_path.glob("lib/python3*/*-packages/taihusim")
    script = "import taihusim; print(taihusim.run('kmeans', shape=(99, 2), k=2)['n'])"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=package.parent, env={}, text=True)
    assert printed == "99\n"
    sources = (program.ROOT / "python" / "taihusim").glob("*.*")
    assert {path.name for path in package.glob("*.*")} == {path.name for path in sources}
