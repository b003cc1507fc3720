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
from sklearn.utils.estimator_checks import check_estimator

import program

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


@program.large
@pytest.mark.parametrize("name", ["KMeans", "Divisive", "ECVQ", "FuzzyMinimals", "PIC"])
def test_check_estimator(name):
    """Only KMeans has an exception, which it lists in its tags."""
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
