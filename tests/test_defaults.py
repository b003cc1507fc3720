"""With no option, an ordinary file gives the clean file's clusters, or a refusal that names the cause."""

import itertools
import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import sklearn.datasets
from PIL import Image
from sklearn.cluster import SpectralClustering
from sklearn.datasets import load_digits, load_iris, load_wine, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import tiffs
from program import large, refusal, run, taihusim

ORDER = np.random.default_rng(0).permutation(150)
IRIS, SPECIES = load_iris().data[ORDER], load_iris().target[ORDER]
ROWS, NAMES = IRIS.tolist(), ["a", "b", "c", "d"]
SUMS = IRIS.sum(axis=0).round(1).tolist()
NAMED = [[f"plant {i}", *row] for i, row in enumerate(ROWS)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(rows, name="data.csv", delimiter=","):
    Path(name).write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return name


def beside(name, column):
    return [[name, *NAMES], *([value, *row] for value, row in zip(column, ROWS))]


def labels_of(*job):
    result = run(*job, "--labels", "labels.npy")
    return np.load("labels.npy"), result


def index_of(algorithm, samples, truth, *options):
    np.save("data.npy", samples)
    return adjusted_rand_score(truth, labels_of(algorithm, "data.npy", *options)[0])


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    path = tmp_path_factory.mktemp("clean")
    run("kmeans", table(ROWS, path / "iris.csv"), "-k", 3, "--labels", path / "labels.npy")
    return np.load(path / "labels.npy")


# ---- Columns and rows that are no data. tests/test-no-data.c has more of each kind. ----


@pytest.mark.parametrize("rows, options", [
    (beside("id", range(1, 151)), []),
    (beside("customer_id", 10**9 + 7 * ORDER), []),
    (beside("", ORDER), []),
    *((beside(name, SPECIES), []) for name in ("class", "Label", "TARGET", "species")),
    *(([["plant", *NAMES], *NAMED, [name, *SUMS]], []) for name in ("Total", "Grand Total", "Sum", "")),
    ([["plant", *NAMES], ["All", *SUMS], *NAMED], []),
    ([*ROWS, SUMS], []),
    ([[2019, 2020, 2021, 2022], *ROWS], []),
    ([["sample", 450, 550, 650, 750], *NAMED], []),
    ([[150, 4], *ROWS], []),
    ([NAMES, ["-"] * 4, *ROWS], ["--missing", "mean"]),
], ids=itertools.count())
def test_what_is_no_data_is_left_out_with_a_note(clean, rows, options):
    labels, result = labels_of("kmeans", table(rows), "-k", 3, *options)
    assert labels.tolist() == clean.tolist() and result["d"] == 4
    assert any("--keep" in note or "line " in note for note in result["warnings"])


def test_what_only_may_be_is_refused_and_the_options_settle_it():
    job = "kmeans", table(beside("store_id", ORDER // 3)), "-k", 3
    assert "--drop 1 leaves it out, and --keep 1" in refusal("run", *job)
    assert [run(*job, option, "store_id")["d"] for option in ("--drop", "--keep")] == [4, 5]
    counts = np.random.default_rng(0).integers(0, 5000, (40, 4)).tolist()
    job = "kmeans", table([[2019, 2020, 2021, 2022], *counts]), "-k", 3
    assert "--header yes or --header no" in refusal("run", *job)
    assert [run(*job, "--header", answer)["n"] for answer in ("yes", "no")] == [40, 41]
    assert run("kmeans", table([*ROWS, SUMS]), "-k", 3, "--totals", "no")["n"] == 151


def test_a_last_y_may_be_a_class_unless_there_is_an_x():
    rows = [[*row, species] for row, species in zip(ROWS, SPECIES)]
    assert "may be a class" in refusal("run", "kmeans", table([[*NAMES, "y"], *rows]), "-k", 3)
    assert run("kmeans", table([[*"abcxy"], *rows]), "-k", 3)["d"] == 5


def test_an_array_loses_nothing():
    numbered = np.column_stack([np.arange(150), IRIS])
    np.save("data.npy", np.vstack([numbered, numbered.sum(axis=0)]))
    result = run("kmeans", "data.npy", "-k", 3)
    assert (result["n"], result["d"]) == (151, 5)


@pytest.mark.parametrize("name, n, d", [
    ("iris.csv", 150, 5), ("wine_data.csv", 178, 14), ("breast_cancer.csv", 569, 31),
    ("digits.csv.gz", 1797, 65), ("diabetes_data_raw.csv.gz", 442, 10), ("diabetes_target.csv.gz", 442, 1),
    ("linnerud_exercise.csv", 20, 3), ("linnerud_physiological.csv", 20, 3),
])
def test_no_false_alarm_in_scikit_learns_tables(name, n, d):
    result = run("kmeans", Path(sklearn.datasets.__file__).parent / "data" / name, "-k", 2, "--max-iter", 1)
    assert (result["n"], result["d"], result["precision"]) == (n, d, "f32")


# ---- Values ----


def test_precision_follows_the_data():
    groups = np.arange(90) % 3
    times = 1700000000 + 20 * groups + np.random.default_rng(0).integers(-2, 3, 90)
    path = table(times[:, None])
    labels, result = labels_of("kmeans", path, "-k", 3, "--centroids", "c.csv")
    assert adjusted_rand_score(groups, labels) == 1 and result["precision"] == "f64"
    assert result["bytes"] == run("kmeans", path, "-k", 3, "--precision", "f64")["bytes"]
    assert run("kmeans", "-", "-k", 3, input=Path(path).read_text())["inertia"] == result["inertia"]
    assert predict(path, "c.csv") == labels.tolist()
    assert "--precision f64" in run("kmeans", path, "-k", 3, "--precision", "f32")["warnings"][0]
    assert run("kmeans", "-", "-k", 1, input="0.1\n0.7\n")["precision"] == "f32"


@pytest.mark.parametrize("dtype, level, declared", [
    ("i2", -9999, b"-9999"), ("f4", np.finfo("f4").min, b"-3.40282e+38"), ("f4", np.nan, b"nan"),
])
def test_no_data_pixels_are_left_out_and_black(dtype, level, declared):
    levels = np.array([[[level], [5], [6], [level], [80], [81]]], dtype)
    path = tiffs.write(Path("a.tif"), levels, tags=[{tiffs.GDAL_NO_DATA: declared + b"\0"}])
    start = table([[0], [99]])
    for options in [], ["--missing", "drop"]:
        labels, _ = labels_of("kmeans", path, "--init", start, "--segmented", "map.png", *options)
        assert labels.tolist() == [-1, 0, 0, -1, 1, 1]
        assert (~np.asarray(Image.open("map.png")).any(axis=2)).tolist() == [(labels == -1).tolist()]
    assert np.isnan(level) or run("kmeans", path, "-k", 2, "--missing", "keep")["n"] == 6


def test_skipped_rows_keep_their_places_among_the_labels(clean):
    path = table([NAMES, *ROWS[:7], [1, "NA", 2, 3], *ROWS[7:], ["", 1, 2, 3]])
    assert "--missing skip" in refusal("run", "kmeans", path, "-k", 3)
    labels, _ = labels_of("kmeans", path, "-k", 3, "--missing", "skip")
    assert labels.tolist() == [*clean[:7], -1, *clean[7:], -1]
    assert np.array_equal(labels_of("kmeans", path, "-k", 3, "--missing", "drop")[0], clean)


def test_masked_and_transparent_pixels_are_no_data():
    levels, mask = np.array([[[9], [0], [50]]], "u1"), np.array([[[255], [0], [255]]], "u1")
    as_mask = {tiffs.SUBFILE_TYPE: [4], tiffs.PHOTOMETRIC: [4]}
    path = tiffs.write(Path("a.tif"), levels, mask, tags=[{}, as_mask])
    assert labels_of("kmeans", path, "-k", 2, "--init", "first")[0].tolist() == [0, -1, 1]
    Image.fromarray(np.array([[[9, 0, 0, 255], [0, 0, 0, 0], [0, 0, 9, 60]]], "u1")).save("a.png")
    assert labels_of("kmeans", "a.png", "-k", 2, "--init", "first")[0].tolist() == [0, -1, 1]


# ---- Centroids ----


def predict(data, centroids, *options):
    return list(map(int, taihusim("predict", data, "--centroids", centroids, *options).stdout.split()))


@pytest.mark.parametrize("name, load", [("c.csv", partial(np.loadtxt, delimiter=",")), ("c.npy", np.load)])
def test_centroids_carry_names_order_and_scaling(name, load):
    data = table(beside("id", range(150)))
    labels, result = labels_of("kmeans", data, "-k", 3, "--standardize", "--centroids", name)
    means = np.array([scale(IRIS)[labels == j].mean(axis=0) for j in range(3)])
    assert load(name) == pytest.approx(means, abs=1e-5)
    assert predict(data, name) == predict(data, name, "--standardize") == labels.tolist()

    turned = [["D", "extra", "c", "b", "a"], *([d, 7 * a, c, b, a] for a, b, c, d in ROWS[:5])]
    assert predict(table(turned, "new.csv"), name) == labels[:5].tolist()
    assert "column 'd'" in refusal("predict", table([NAMES[:3], ROWS[0][:3]], "new.csv"), "--centroids", name)

    reversed_data = table([NAMES[::-1], *(row[::-1] for row in ROWS)], "new.csv")
    again, resumed = labels_of("kmeans", reversed_data, "--init", name, "--standardize")
    assert again.tolist() == labels.tolist() and resumed["iterations"] <= 2
    assert labels_of("kmeans", data, "--init", name, "--max-iter", 1)[1]["cluster_size"]["smallest"] > 20


def test_centroids_remember_unnamed_columns_and_refuse_a_damaged_legend():
    rows = beside("", range(150))[1:]
    labels, _ = labels_of("kmeans", table(rows), "-k", 3, "--centroids", "c.csv")
    assert predict(table(rows[70:73], "new.csv"), "c.csv") == labels[70:73].tolist()
    Path("c.csv").write_text(Path("c.csv").read_text().replace("[2,", "["))
    assert "is damaged" in refusal("predict", "new.csv", "--centroids", "c.csv")


# ---- Lists of edges ----

CLIQUES = [*itertools.combinations(range(5), 2), *itertools.combinations(range(5, 10), 2), (4, 5)]
FIRST_NAMES = "ann bo cy di ed flo gus hal ivy jo".split()
PEOPLE = [(FIRST_NAMES[a], FIRST_NAMES[b]) for a, b in CLIQUES]


@pytest.mark.parametrize("rows, delimiter", [
    ([["", "source", "target"], *([i, *edge] for i, edge in enumerate(CLIQUES))], ","),
    ([['""', '"V1"', '"V2"'], *([f'"{i + 1}"', *edge] for i, edge in enumerate(CLIQUES))], ","),
    ([["node1", "node2"], *PEOPLE], ","),
    ([["source", "target", "timestamp"], *([*edge, 9000 ** (edge == (4, 5))] for edge in CLIQUES)], ","),
    ([["Source", "Target", "Type", "Weight"], *([*edge, "Undirected", 1] for edge in PEOPLE)], ","),
    ([[f"Dr {a}", f"Dr {b}"] for a, b in PEOPLE], "\t"),
    ([[*edge, "0,5"] for edge in CLIQUES], ";"),
    ([["sep=,"], ["Who knows whom"], ["", ""], *PEOPLE[:9], ["", ""], *PEOPLE[9:]], ","),
], ids=itertools.count())
def test_two_cliques_as_programs_save_them(rows, delimiter):
    labels, _ = labels_of("pic", table(rows, "a.edges", delimiter), "-k", 2, "--affinity", "precomputed")
    assert adjusted_rand_score(np.arange(10) // 5, labels) == 1


def test_the_sides_of_a_bipartite_graph_are_apart():
    path = table([["% bip unweighted"], *itertools.product(range(1, 5), repeat=2)], "out.a", " ")
    assert run("pic", path, "-k", 1, "--affinity", "precomputed")["n"] == 8


# ---- INI files ----


def test_keys_and_values_in_upper_case():
    Path("a.ini").write_text(taihusim("schedule", "level2").stdout.upper())
    job = "kmeans", "--shape", "4096x8", "-k", 8, "--strategy"
    seconds = run(*job, "level2")["time"]["iteration_s"]
    assert run(*job, "a.ini")["time"]["iteration_s"] == seconds
    Path("b.ini").write_text("[EXPERIMENT]\nFORMAT = 1\nCOLUMNS = LDM.PEAK_BYTES\n"
                             "[JOB]\nALGORITHM = KMEANS\nN = 4096\nD = 8\nK = 8\nStrategy = Level2\n")
    taihusim("sweep", "b.ini", "--out", "out")
    row = dict(zip(*(line.split(",") for line in Path("out/b.csv").read_text().splitlines())))
    assert json.loads(row["time.iteration_s"]) == pytest.approx(seconds, rel=1e-5) and "ldm.peak_bytes" in row


# ---- pic and fuzzy-minimals ----

SETS = {
    "moons": lambda: make_moons(400, noise=0.05, random_state=0),
    "rings": lambda: make_circles(400, noise=0.04, factor=0.5, random_state=0),
    "iris": lambda: (IRIS, SPECIES),
    "wine": lambda: (scale(load_wine().data), load_wine().target),
    "digits": lambda: load_digits(return_X_y=True),
}


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
@pytest.mark.parametrize("name", ["moons", "rings", "iris", "wine", pytest.param("digits", marks=large)])
def test_pic_is_as_good_as_spectral_clustering(name):
    samples, truth = SETS[name]()
    k = len(set(truth))
    peer = SpectralClustering(k, affinity="nearest_neighbors", random_state=0).fit_predict(samples)
    assert abs(index_of("pic", samples, truth, "-k", k) - adjusted_rand_score(truth, peer)) < 0.05


@pytest.mark.parametrize("options", [[], ["-k", 3]])
@pytest.mark.parametrize("name", ["wine", "iris"])
def test_fuzzy_minimals_finds_the_classes(name, options):
    samples, truth = SETS[name]()
    assert index_of("fuzzy-minimals", samples, truth, *options) > 0.6


def test_fuzzy_minimals_merges_basins_that_no_valley_parts():
    """At the first r with three minima, two are the halves of setosa."""
    assert index_of("fuzzy-minimals", scale(IRIS), SPECIES, "-k", 3) > 0.6


@large
def test_fuzzy_minimals_follows_valleys_round_a_bend():
    taihusim("generate", "moons", "--out", "moons.npy", "--labels", "truth.npy")
    assert index_of("fuzzy-minimals", np.load("moons.npy"), np.load("truth.npy"), "-k", 2) > 0.9


@pytest.mark.parametrize("options", [[], ["-k", 3]])
@pytest.mark.parametrize("noise", ["random", "normal"])
def test_a_cloud_in_the_plane_is_no_structure(options, noise):
    cloud = getattr(np.random.default_rng(0), noise)(size=(120, 2))
    np.save("data.npy", cloud)
    assert "no structure found" in refusal("run", "fuzzy-minimals", "data.npy", *options, status=1)
    truth = np.arange(120) % 3
    assert index_of("fuzzy-minimals", cloud + 8 * cloud.std() * truth[:, None], truth, "-k", 3) == 1


def test_fuzzy_minimals_takes_a_constant_column():
    samples, truth = SETS["wine"]()
    assert index_of("fuzzy-minimals", np.pad(samples, [(0, 0), (0, 1)]), truth, "-k", 3) > 0.6


@large
def test_fuzzy_minimals_says_that_it_fails_on_digits():
    np.save("data.npy", load_digits().data[:500])
    assert "no structure found" in refusal("run", "fuzzy-minimals", "data.npy", "-k", 10, status=1)


@pytest.mark.parametrize("algorithm", ["pic", "fuzzy-minimals"])
@pytest.mark.parametrize("samples", [np.ones((40, 2)), np.random.default_rng(0).normal(size=(200, 10))])
def test_no_structure_is_a_failure(algorithm, samples):
    np.save("data.npy", samples)
    job = algorithm, "data.npy", "-k", 3
    assert "no structure found" in refusal("run", *job, "--labels", "labels.txt", status=1)
    assert not Path("labels.txt").exists()
    assert any("no structure found" in note for note in run(*job, "--no-structure", "warn")["warnings"])


def test_pic_gives_spare_components_to_the_nearest_cluster():
    places = np.repeat([0, 100, 10, 110], [40, 40, 15, 15])
    samples = places[:, None] + np.random.default_rng(0).random((110, 2))
    assert index_of("pic", samples, places >= 100, "-k", 2) == 1
