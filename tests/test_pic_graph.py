"""Power iteration clustering on a sparse graph, against NumPy's neighbours and SciPy's eigenvectors."""

import os
from functools import partial

import numpy as np
import pytest
from scipy.io import mmwrite
from scipy.linalg import eigh, subspace_angles
from scipy.sparse import block_diag, coo_matrix
from sklearn.cluster import SpectralClustering
from sklearn.datasets import load_digits, make_moons
from sklearn.metrics import adjusted_rand_score

from draws import assert_same_files, distances, run_with_files
from program import SANITIZED, large, refusal, run
from results import assert_check_agrees, own_warnings

NEIGHBORS, PRECOMPUTED = ["--affinity", "neighbors"], ["--affinity", "precomputed"]
GAUSSIAN, WARN = ["--affinity", "gaussian"], ["--no-structure", "warn"]


def cluster(folder, samples, k, *options):
    return run_with_files(folder, "pic", samples, ["embedding"], "-k", k, *NEIGHBORS, *options)


def cut_file(path, k, *options):
    files = {name: path.with_name(f"{name}.npy") for name in ("labels", "embedding")}
    outputs = [word for name, file in files.items() for word in (f"--{name}", file)]
    result = run("pic", path, "-k", k, *PRECOMPUTED, *outputs, *options)
    return result | {"file": {name: np.load(file) for name, file in files.items()}}


def cut(folder, matrix, k, *options):
    np.save(folder / "matrix.npy", np.asarray(matrix, float))
    return cut_file(folder / "matrix.npy", k, *options)


def neighbor_graph(x, count):
    """Ties go to the lowest number."""
    apart = distances(x, x) + np.diag(np.full(len(x), np.inf))
    graph = np.zeros_like(apart)
    np.put_along_axis(graph, apart.argsort(axis=1, kind="stable")[:, :count], 1, axis=1)
    return graph


def communities(sizes, inside=0.4, across=0.02):
    truth = np.repeat(range(len(sizes)), sizes)
    chances = np.where(truth[:, None] == truth, inside, across)
    upper = np.triu(np.random.default_rng(0).uniform(size=chances.shape) < chances, 1)
    return (upper | upper.T).astype(float), truth


def strip(n, d=2):
    """A long cloud, whose graph is narrow."""
    return np.random.default_rng(0).uniform(size=(n, d)) * [30, *[1 / d] * (d - 1)]


def score(result, truth):
    return adjusted_rand_score(truth, result["file"]["labels"].ravel())


# ---- Degenerate input ----


@pytest.mark.parametrize("samples, k", [([[5]], 1), ([[0], [1]], 2), ([[0], [1], [5]], 3), ([[3]] * 40, 2)])
def test_few_or_identical_samples(tmp_path, samples, k):
    result = cluster(tmp_path, samples, k, "--nodes", 2, *WARN)
    assert np.isfinite(result["file"]["embedding"]).all() and result["converged"] and result["clusters"] == k


def test_crumbs_do_not_take_the_place_of_a_cluster(tmp_path):
    graph, truth = communities([60, 60])
    result = cut(tmp_path, block_diag([graph, [[0, 1], [1, 0]], [[0]]]).toarray(), 2)
    assert adjusted_rand_score(truth, result["file"]["labels"][:120]) == 1
    assert result["components"] == 3 and "3 of the 123 samples have no path" in own_warnings(result)[0]


def test_a_matrix_without_edges(tmp_path):
    result = cut(tmp_path, np.eye(5), 2, *WARN)
    assert "5 components" in own_warnings(result)[0] and np.isfinite(result["file"]["embedding"]).all()


def test_a_bipartite_graph_settles(tmp_path):
    path = np.eye(40, k=1) + np.eye(40, k=-1)
    result = cut(tmp_path, path, 2)
    assert result["converged"] and score(result, np.arange(40) // 20) == 1


@pytest.mark.parametrize(
    "matrix, options, words",
    [
        ([[0, 1, 1], [1, 0, 2]], [], "needs a square matrix"),
        ([[0, 1], [-2, 0]], [], "row 2, column 1 (from 1) holds -2"),
        (np.ones((2, 2)), ["--centroids", "c.csv"], "--centroids needs samples"),
        (np.ones((2, 2)), ["--batch", 2], "one matrix"),
        (np.ones((2, 2)), ["--neighbors", 1], "needs --affinity neighbors"),
        (np.ones((2, 2)), ["--start", "random"], "--start is the one vector"),
        (np.ones((2, 2)), ["--schedule", "matrix=recomputed"], "always stored"),
    ],
)
def test_refusals(tmp_path, matrix, options, words):
    np.save(tmp_path / "matrix.npy", np.asarray(matrix, float))
    assert words in refusal("run", "pic", "matrix.npy", "-k", 1, *PRECOMPUTED, *options, cwd=tmp_path)


# ---- Answers ----


@pytest.mark.parametrize("d", [2, 7])
def test_the_graph_is_that_of_the_nearest_neighbors(tmp_path, d):
    """A grid is full of ties."""
    x = np.random.default_rng(0).integers(12 if d == 2 else 3, size=(300, d)).astype(float)
    graph = neighbor_graph(x, 7)
    found, given = cluster(tmp_path, x, 3, "--neighbors", 7), cut(tmp_path, graph, 3)
    assert_same_files(given, found)
    assert found["entries"] == np.count_nonzero(graph + graph.T)


@pytest.mark.parametrize("precision, tolerance, angle", [("f64", 1e-6, 1e-5), ("f32", 1e-3, 1e-2)])
def test_the_vectors_are_the_eigenvectors_of_the_walk(tmp_path, precision, tolerance, angle):
    graph = neighbor_graph(strip(300), 10)
    graph = (graph + graph.T) * np.random.default_rng(0).uniform(1, 2, graph.shape)
    result = cut(tmp_path, graph + np.eye(300), 4, "--tolerance", tolerance, "--precision", precision)
    affinity = graph + graph.T
    _, expected = eigh(affinity, np.diag(affinity.sum(axis=1)))
    assert subspace_angles(result["file"]["embedding"].astype(float), expected[:, -4:]).max() < angle


def linked_rings(n=500):
    random = np.random.default_rng(0)
    a, b = random.uniform(0, 2 * np.pi, (2, n))
    rings = np.r_[np.c_[np.cos(a), np.sin(a), 0 * a], np.c_[1 + np.cos(b), 0 * b, np.sin(b)]]
    return rings + random.normal(0, 0.06, rings.shape), np.arange(2 * n) // n


@large
@pytest.mark.parametrize("x, truth", [linked_rings(), make_moons(1000, noise=0.07, random_state=0)])
def test_clusters_of_equal_density(tmp_path, x, truth):
    """The paper's form fails on these, and says so."""
    result = cluster(tmp_path, x, 2)
    assert score(result, truth) == 1 and own_warnings(result) == []
    dense = run_with_files(tmp_path, "pic", x, [], "-k", 2, *GAUSSIAN)
    assert score(dense, truth) < 0.9 and "--affinity neighbors" in own_warnings(dense)[0]


def test_the_advice_helps_on_ten_points(tmp_path):
    x, truth = np.r_[0:5, 100:105][:, None], np.arange(10) // 5
    dense = run_with_files(tmp_path, "pic", x, [], "-k", 2, *GAUSSIAN, *WARN)
    assert "--affinity neighbors" in own_warnings(dense)[0]
    assert score(cluster(tmp_path, x, 2), truth) == 1


@large
def test_digits_are_level_with_spectral_clustering(tmp_path):
    x, truth = load_digits(return_X_y=True)
    peer = SpectralClustering(10, affinity="nearest_neighbors", random_state=0).fit_predict(x)
    assert score(cluster(tmp_path, x, 10), truth) > adjusted_rand_score(truth, peer) - 0.05


def test_no_groups_warn(tmp_path):
    x = np.random.default_rng(0).uniform(size=(400, 2))
    assert "does not separate" in own_warnings(cluster(tmp_path, x, 3))[0]


def test_too_few_steps_warn(tmp_path):
    result = cluster(tmp_path, strip(200), 2, "--max-iter", 5)
    assert (result["iterations"], result["converged"]) == (5, False)
    assert "--max-iter" in own_warnings(result)[0]


def test_a_sparse_file_is_its_dense_matrix(tmp_path):
    graph, truth = communities([50, 30, 40])
    dense = cut(tmp_path, graph, 3)
    assert score(dense, truth) == 1 and dense["inertia"] is None
    mmwrite(tmp_path / "graph.mtx", coo_matrix(graph))
    np.savetxt(tmp_path / "graph.edges", np.argwhere(np.triu(graph)), "%d")
    (tmp_path / "graph.csv").write_text("u,v,w\n" + "".join(f"{u},{v},1\n" for u, v in np.argwhere(graph)))
    for name in ("graph.mtx", "graph.edges"):
        assert_same_files(dense, cut_file(tmp_path / name, 3))
    assert "--format edges" in refusal(
        "run", "pic", tmp_path / "graph.csv", "-k", 3, "--affinity", "precomputed"
    )
    assert_same_files(dense, cut_file(tmp_path / "graph.csv", 3, "--format", "edges"))


def test_a_small_matrix_is_no_list_of_edges(tmp_path):
    (tmp_path / "a.csv").write_text("a,b,c\n0,7,8\n7,0,9\n8,9,0\n")
    assert cut_file(tmp_path / "a.csv", 2)["n"] == 3


def test_a_batch_is_its_inputs_one_by_one(tmp_path):
    inputs = np.split(strip(200), 2)
    alone = [cluster(tmp_path, x, 2)["file"]["labels"] for x in inputs]
    batch = cluster(tmp_path, np.vstack(inputs), 2, "--batch", 2, "--nodes", 2)["file"]["labels"]
    assert batch.tolist() == [*alone[0], *alone[1] + 2]


# ---- The machine ----


@large
def test_nodes_threads_and_host_do_not_matter(tmp_path, monkeypatch):
    job = partial(cluster, tmp_path, strip(500), 3)
    one = job("--threads", 1)
    for options in (["--nodes", 3], ["--schedule", "cores=one"], ["--set", "ldm=4KiB"]):
        assert_same_files(one, job(*options))
    monkeypatch.setitem(os.environ, "TAIHUSIM_PORTABLE", "1")
    assert_same_files(one, job())


@pytest.mark.parametrize("d, options", [(2, []), (21, ["--precision", "f32"])])
def test_literal_with_many_tiles(tmp_path, d, options):
    x = strip(60 if SANITIZED else 700, d)
    assert_check_agrees(partial(cluster, tmp_path, x, 2, "--max-iter", 4, "--set", "ldm=1KiB", *options))


@large
def test_a_step_moves_the_sparse_rows(tmp_path):
    """For each entry, its value, its column and a row of vectors; for each row, its end and three rows."""
    graph, _ = communities([300, 300], 0.1)
    job = partial(cut, tmp_path, graph, 2, "--tolerance", 0, "--max-iter")
    short, long = job(10), job(14)
    step_bytes = np.count_nonzero(graph) * (8 + 4 + 64) + 600 * (4 + 3 * 64)
    assert long["bytes"]["dma"] - short["bytes"]["dma"] == pytest.approx(4 * step_bytes, rel=0.05)


@large
def test_a_narrow_graph_exchanges_only_its_borders(tmp_path):
    result = cluster(tmp_path, strip(4000), 2, "--nodes", 2)
    allgathers_bytes = result["iterations"] * 7 * 4000 * 8 * 8
    assert result["bytes"]["network"] < allgathers_bytes / 5


@large
def test_a_shape_costs_what_a_regular_graph_does(tmp_path):
    offsets = np.array([1, 7, 50, 211, 400])
    graph = sum(np.roll(np.eye(1024), offset, axis=1) for offset in [*offsets, *-offsets])
    real = cut(tmp_path, graph, 2, "--max-iter", 12, "--tolerance", 0)
    shape = run("pic", "--shape", "1024x10", "-k", 2, *PRECOMPUTED, "--max-iter", 12)
    assert shape["phases_s"]["multiply"] == pytest.approx(real["phases_s"]["multiply"], rel=0.05)
    assert "D entries" in shape["assumes"]
