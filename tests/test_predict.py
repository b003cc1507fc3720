"""predict and --standardize, against scikit-learn."""

import json

import numpy as np
import pytest
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import StandardScaler

from program import refusal, run, taihusim

WINE = load_wine()
TRAIN, NEW = WINE.data[::2], WINE.data[1::2][:40]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("train.csv", TRAIN, delimiter=",")
    np.save("new.npy", NEW)


def predict(*arguments):
    return [int(line) for line in taihusim("predict", *arguments).stdout.split()]


def peer_of(samples):
    return KMeans(3, init=samples[:3], n_init=1, tol=0).fit(samples)


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_saved_centroids_label_old_and_new_samples(precision):
    trained = run("kmeans", "train.csv", "-k", 3, "--init", "first", "--precision", precision,
                  "--centroids", "c.csv", "--labels", "labels.npy")
    assert predict("train.csv", "--centroids", "c.csv") == np.load("labels.npy").tolist()
    assert predict("new.npy", "--centroids", "c.csv") == peer_of(TRAIN).predict(NEW).tolist()

    np.savetxt("truth.txt", WINE.target[::2])
    done = taihusim("predict", "train.csv", "--centroids", "c.csv", "--truth", "truth.txt", "--json")
    result = json.loads(done.stdout)
    assert (result["precision"], result["inertia"]) == (precision, trained["inertia"])
    assert result["quality"]["adjusted_rand"] == pytest.approx(
        adjusted_rand_score(WINE.target[::2], np.load("labels.npy")))


def test_standardize_is_the_standard_scaler():
    scaler = StandardScaler().fit(TRAIN)
    peer = peer_of(scaler.transform(TRAIN))
    job = "kmeans", "train.csv", "-k", 3, "--init", "first"
    assert "--standardize" in run(*job)["warnings"][0]
    result = run(*job, "--standardize", "--centroids", "c.npy", "--labels", "labels.npy")
    assert result["warnings"] == [] and result["inertia"] == pytest.approx(peer.inertia_, rel=1e-6)
    assert np.array_equal(np.load("labels.npy"), peer.labels_)
    assert np.load("c.npy") == pytest.approx(peer.cluster_centers_, abs=1e-6)

    expected = peer.predict(scaler.transform(NEW)).tolist()
    assert predict("new.npy", "--centroids", "c.npy") == expected
    np.save("c.npy", np.load("c.npy"))  # without the legend, as release 0.1.0 wrote them
    assert predict("new.npy", "--centroids", "c.npy", "--standardize-as", "train.csv") == expected
    assert predict("train.csv", "--centroids", "c.npy", "--standardize") == peer.labels_.tolist()
    done = taihusim("predict", "new.npy", "--centroids", "c.npy", "--standardize")
    assert "--standardize-as" in done.stderr


def test_one_sample_a_tie_and_an_image():
    np.savetxt("c.csv", [[10], [0], [200]])
    assert taihusim("predict", "-", "--centroids", "c.csv", input="5\n").stdout == "0\n"
    Image.fromarray(np.array([[0, 250]], "u1")).save("a.png")
    assert predict("a.png", "--centroids", "c.csv", "--segmented", "map.png", "--labels", "-") == [1, 2]
    assert Image.open("map.png").size == (2, 1)


@pytest.mark.parametrize("arguments, cause", [
    ("predict new.npy", "--centroids FILE"),
    ("predict new.npy --centroids absent.csv", "absent.csv: cannot open"),
    ("predict new.npy --centroids train.csv --drop 1", "have 13 values, and the samples in new.npy have 12"),
    ("predict new.npy --centroids train.csv --json --labels -", "the same place"),
    ("run kmeans --shape 9x9 -k 2 --standardize", "needs data"),
    ("run kmeans train.csv -k 2 --format libsvm", "INDEX:VALUE"),
])
def test_refusals(arguments, cause):
    assert cause in refusal(*arguments.split())
