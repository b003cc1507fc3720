"""The scatter plot and the dendrogram, read back from their SVG."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

from program import refusal, run

SVG = "{http://www.w3.org/2000/svg}"


def texts(path):
    return ["".join(text.itertext()).strip() for text in ElementTree.parse(path).iter(SVG + "text")]


def marks(path):
    return len(list(ElementTree.parse(path).iter(SVG + "use")))


def test_column_names_stay_text(tmp_path):
    data, plot = tmp_path / "data.csv", tmp_path / "plot.svg"
    data.write_text('"<b>&""x",`date` @y_1\n0,0\n0,1\n9,0\n9,1\n9,2\n')
    run("kmeans", data, "-k", 2, "--init", "random", "--plot", plot)
    assert {'<b>&"x', "`date` @y_1"} <= set(texts(plot))
    assert sorted(text[2:] for text in texts(plot) if text.endswith(("(2)", "(3)"))) == ["(2)", "(3)"]


def test_many_samples_are_thinned_and_projected(tmp_path):
    samples, plot = np.random.default_rng(0).normal(size=(20000, 3)) * [1, 30, 0.1], tmp_path / "plot.svg"
    np.save(tmp_path / "data.npy", samples)
    run("kmeans", tmp_path / "data.npy", "-k", 2, "--max-iter", 1, "--plot", plot)
    assert "kmeans (5,000 of 20,000 samples shown)" in texts(plot) and 5000 <= marks(plot) < 5050
    assert "principal component 1 (99.9% of the variance)" in texts(plot)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_identical_points(tmp_path, d):
    np.save(tmp_path / "data.npy", np.full((4, d), 2.0))
    files = ["--plot", tmp_path / "plot.svg", "--dendrogram", tmp_path / "tree.svg"]
    run("fuzzy-minimals", tmp_path / "data.npy", "--r-factor", 1, "--no-structure", "warn", *files)
    assert "0 (4)" in texts(tmp_path / "plot.svg")
    assert "Single linkage of 1 prototype" in texts(tmp_path / "tree.svg")


def test_a_large_dendrogram_accounts_for_every_prototype(tmp_path):
    np.save(tmp_path / "data.npy", np.arange(100.0)[:, None] ** 1.5)
    tree = tmp_path / "tree.svg"
    options = "--r-factor", 100, "--no-structure", "warn", "-k", 3
    run("fuzzy-minimals", tmp_path / "data.npy", *options, "--dendrogram", tree)
    assert {"k = 3", "(61)", *map(str, range(61, 100))} <= set(texts(tree))


def test_a_bad_name_is_refused_before_the_run(tmp_path):
    message = refusal("run", "pic", tmp_path / "none.csv", "-k", 2, "--plot", tmp_path / "a.gif")
    assert ".svg, .png or .pdf" in message
    assert "needs data" in refusal("run", "pic", "--shape", "9x2", "-k", 2, "--plot", tmp_path / "a.svg")
