"""With no option, an ordinary file gives the clean file's clusters, or a refusal that names the cause."""

import itertools
import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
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
    ([*ROWS, IRIS.mean(axis=0), IRIS.std(axis=0)], []),
    ([*ROWS, IRIS.min(axis=0), IRIS.max(axis=0), IRIS.mean(axis=0)], []),
    ([["plant", *NAMES], *NAMED, ["Keskiarvo", *IRIS.mean(axis=0).round(2)]], []),
    ([NAMES, *ROWS[:70], NAMES, *ROWS[70:]], []),
    ([[2019, 2020, 2021, 2022], *ROWS], []),
    ([["sample", 450, 550, 650, 750], *NAMED], []),
    ([[150, 4], *ROWS], []),
    ([NAMES, ["-"] * 4, *ROWS], ["--missing", "mean"]),
], ids=itertools.count())
def test_what_is_no_data_is_left_out_with_a_note(clean, rows, options):
    labels, result = labels_of("kmeans", table(rows), "-k", 3, *options)
    assert labels.tolist() == clean.tolist() and result["d"] == 4
    assert any("--keep" in note or "line " in note for note in result["warnings"])


def test_the_description_of_a_data_frame_is_left_out(clean):
    frame = pd.DataFrame(IRIS, columns=NAMES)
    for parts in ([frame, frame.describe()], [frame.describe(), frame]):
        pd.concat(parts).to_csv("data.csv")
        labels, result = labels_of("kmeans", "data.csv", "-k", 3)
        assert labels.tolist() == clean.tolist() and result["d"] == 4


@pytest.mark.parametrize("rows, column", [
    (beside("Asiakas", np.random.default_rng(0).choice(90000, 150, replace=False)), 1),
    ([[*row, species] for row, species in zip(ROWS, SPECIES)], 5),
], ids=["key", "class"])
def test_a_key_or_class_shows_without_a_known_name(clean, rows, column):
    job = "kmeans", table(rows), "-k", 3
    assert f"--drop {column} leaves it out, and --keep {column}" in refusal("run", *job)
    assert labels_of(*job, "--drop", column)[0].tolist() == clean.tolist()


def test_what_only_may_be_is_refused_and_the_options_settle_it():
    job = "kmeans", table(beside("store_id", ORDER // 3)), "-k", 3
    assert "--drop 1 leaves it out, and --keep 1" in refusal("run", *job)
    assert [run(*job, option, "store_id")["d"] for option in ("--drop", "--keep")] == [4, 5]
    counts = np.random.default_rng(0).integers(0, 5000, (40, 4)).tolist()
    job = "kmeans", table([[2019, 2020, 2021, 2022], *counts]), "-k", 3
    assert "--header yes or --header no" in refusal("run", *job)
    assert [run(*job, "--header", answer)["n"] for answer in ("yes", "no")] == [40, 41]
    assert run("kmeans", table([*ROWS, SUMS]), "-k", 3, "--totals", "no")["n"] == 151


@pytest.mark.parametrize("first", [
    [0.1, 1, 10, 100], [1, 2, 4, 8], [0, 6, 12, 48], [0.5, 2.5, 10, 50], [100, 10, 1, 0.1],
])
def test_doses_may_be_a_header(clean, first):
    job = "kmeans", table([first, *ROWS]), "-k", 3
    assert "--header yes or --header no" in refusal("run", *job)
    assert labels_of(*job, "--header", "yes")[0].tolist() == clean.tolist()


def test_a_last_y_may_be_a_class_unless_there_is_an_x():
    rows = [[*row, species] for row, species in zip(ROWS, SPECIES)]
    assert "may be a class" in refusal("run", "kmeans", table([[*NAMES, "y"], *rows]), "-k", 3)
    assert run("kmeans", table([[*"abcxy"], *rows]), "-k", 3)["d"] == 5


@pytest.mark.parametrize("margins", [["All"], ["Grand Total"], ["Average"], ["Summe", "Mittelwert"]])
def test_the_margins_of_a_pivot_table_are_left_out(clean, margins):
    frame = pd.DataFrame(IRIS, columns=NAMES)
    for name in margins:
        frame[name] = IRIS.mean(axis=1).round(2) if name in ("Average", "Mittelwert") else IRIS.sum(axis=1)
    frame.loc["All"] = frame.sum()
    frame.to_csv("data.csv")
    labels, result = labels_of("kmeans", "data.csv", "-k", 3)
    assert labels.tolist() == clean.tolist() and result["d"] == 4
    assert any("of the others, and is left out; --keep 6" in note for note in result["warnings"])
    assert run("kmeans", "data.csv", "-k", 3, "--keep", "6-" + str(5 + len(margins)))["d"] == 4 + len(margins)


@pytest.mark.parametrize("rows", [
    beside("total", IRIS[:, :2].sum(axis=1)), beside("mean", IRIS.sum(axis=1)),
    beside("girth", IRIS.sum(axis=1)),
    [["mean", *NAMES], *(1000 + np.column_stack([IRIS[:, 1:].mean(axis=1), IRIS]))],
], ids=itertools.count())
def test_a_margin_needs_its_name_and_its_numbers(rows):
    assert run("kmeans", table(rows), "-k", 3)["d"] == 5


@pytest.mark.parametrize("words", [("False", "True"), ("FALSE", "TRUE"), ("FALSCH", "WAHR")])
def test_true_and_false_are_read_as_one_and_zero(words):
    flags = ORDER % 2
    expected = labels_of("kmeans", table(beside("wild", 1.0 * flags)), "-k", 3)[1]["inertia"]
    rows = beside("wild", np.take(words, flags))
    labels, result = labels_of("kmeans", table(rows), "-k", 3, "--centroids", "c.csv")
    assert (result["d"], result["inertia"]) == (5, expected)
    assert predict("data.csv", "c.csv") == labels.tolist()
    assert run("kmeans", table(beside("label", np.take(words, flags))), "-k", 3)["d"] == 4
    stray = table([*rows, [words[1]] * 5])
    assert f"'{words[1]}' is not a number" in refusal("run", "kmeans", stray, "-k", 3)


def test_an_array_loses_nothing():
    numbered = np.column_stack([np.arange(150), IRIS])
    np.save("data.npy", np.vstack([numbered, numbered.sum(axis=0)]))
    result = run("kmeans", "data.npy", "-k", 3)
    assert (result["n"], result["d"]) == (151, 5)


@pytest.mark.parametrize("name, n, d", [
    ("iris.csv", 150, 4), ("wine_data.csv", 178, 13), ("breast_cancer.csv", 569, 30),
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


@pytest.mark.parametrize("options", [[], ["--standardize"]])
def test_whole_numbers_that_f64_cannot_tell_apart_are_refused(options):
    groups = np.arange(90) % 3
    for step in 20, 300:
        times = (1700000000 * 10**9 + step * groups)[:, None]
        np.save("data.npy", times)
        for path in table(times), "data.npy":
            assert "even f64 cannot tell" in refusal("run", "kmeans", path, "-k", 3, *options)
    assert run("kmeans", path, "-k", 1, "--precision", "f64", *options)["n"] == 90
    assert index_of("kmeans", (1700000000 * 10**9 + 10**6 * groups)[:, None], groups, "-k", 3, *options) == 1


def test_precision_follows_a_few_samples_far_out():
    groups = np.where(np.arange(3000) % 25 == 0, 1 + np.arange(3000) % 3, 0)
    np.save("data.npy", np.where(groups > 0, 1.7e9 + 20 * groups, 0)[:, None])
    assert adjusted_rand_score(groups, labels_of("kmeans", "data.npy", "-k", 4)[0]) == 1


@pytest.mark.parametrize("dtype, level, declared", [
    ("i2", -9999, b"-9999"), ("f4", np.finfo("f4").min, b"-3.40282e+38"), ("f4", np.nan, b"nan"),
    ("f4", np.finfo("f4").max, b"3.4e+38"),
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


def no_data_in(path, *options):
    return np.flatnonzero(labels_of("kmeans", path, "-k", 1, *options)[0] < 0).tolist()


def declare_beside(path, values, attribute=""):
    bands = (f'<PAMRasterBand band="{band}"><NoDataValue {attribute}>{value}</NoDataValue></PAMRasterBand>'
             for band, value in values.items())
    Path(f"{path}.aux.xml").write_text(f"<PAMDataset>{''.join(bands)}</PAMDataset>")


@pytest.mark.parametrize("values, places", [({1: "-9.999E+03", 2: -1}, [1, 2]), ({2: -9999}, [3]), ({}, [])])
def test_each_band_may_have_its_no_data_beside_the_image(values, places):
    path = tiffs.write(Path("a.tif"), np.array([[[-1, 9], [-9999, 9], [50, -1], [51, -9999]]], "f4"))
    declare_beside(path, values)
    assert no_data_in(path) == places
    assert no_data_in(path, "--missing", "keep") == []


def test_no_data_beside_the_image_is_exact_and_overrules_the_tag():
    path = tiffs.write(Path("a.tif"), np.array([[[9], [1 / 3], [50]]]), tags=[{tiffs.GDAL_NO_DATA: b"9\0"}])
    declare_beside(path, {1: "3.33333333333333E-01"}, 'le_hex_equiv="555555555555D53F"')
    assert no_data_in(path) == [1]
    Path("a.tif.aux.xml").write_text("<PAMDataset><PAMRasterBand")
    assert "a.tif.aux.xml, line 1: not well-formed" in refusal("run", "kmeans", path, "-k", 1)


@pytest.mark.parametrize("orientation, place", [(1, 0), (2, 2), (6, 0), (8, 2)])
def test_a_mask_may_lie_beside_the_image(orientation, place):
    levels = np.array([[[9], [0], [50]]], "u1")
    path = tiffs.write(Path("a.tif"), levels, tags=[{tiffs.ORIENTATION: [orientation]}])
    tiffs.write(Path("a.tif.msk"), np.array([[[0], [255], [255]]], "u1"))
    assert no_data_in(path) == [place]
    tiffs.write(Path("a.tif.msk"), np.ones((2, 2, 1), "u1"))
    assert "this mask has 2 x 2 pixels" in refusal("run", "kmeans", path, "-k", 1)


def test_no_data_of_a_palette_is_an_index():
    """As in a map of land cover: index 0 is white, and so is snow; water is black."""
    indices, colours = np.array([[1, 0, 2, 3]], "u1"), np.zeros((256, 3), int)
    colours[:4] = [[255, 255, 255], [0, 0, 0], [0, 128, 0], [255, 255, 255]]
    tags = {tiffs.PHOTOMETRIC: [3], tiffs.COLOUR_MAP: (257 * colours.T).ravel(), tiffs.GDAL_NO_DATA: b"0\0"}
    image = Image.fromarray(indices)
    image.putpalette(colours.ravel().tolist())
    image.save("a.png")
    declare_beside("a.png", {1: 0})
    for path in (tiffs.write(Path("a.tif"), indices[..., None], tags=[tags]), "a.png"):
        assert no_data_in(path, "--centroids", "c.npy") == [1]
        assert np.load("c.npy")[0] == pytest.approx(colours[1:4].mean(axis=0))


@pytest.mark.parametrize("bits, photometric, mean", [(2, 1, 42.5), (2, 0, 212.5), (8, 0, 254.5)])
def test_no_data_is_a_level_as_it_is_stored(bits, photometric, mean):
    tags = {tiffs.PHOTOMETRIC: [photometric], tiffs.GDAL_NO_DATA: b"3\0"}
    path = tiffs.write(Path("a.tif"), np.array([[[0], [3], [1]]], "u1"), bits=bits, tags=[tags])
    assert no_data_in(path, "--centroids", "c.npy") == [1]
    assert np.load("c.npy").tolist() == [[mean]]


def test_no_data_may_be_one_whole_pixel():
    levels = np.array([[[9, 9, 9], [255, 0, 255], [255, 255, 255], [0, 0, 0]]], "u2")
    item = b'<GDALMetadata><Item name="NODATA_VALUES">255 0 255</Item></GDALMetadata>\0'
    assert no_data_in(tiffs.write(Path("a.tif"), levels, tags=[{tiffs.GDAL_METADATA: item}])) == [1]
    Path("b.tif.aux.xml").write_text('<PAMDataset><Metadata><MDI key="NODATA_VALUES">255 0 255</MDI>'
                                     "</Metadata></PAMDataset>")
    assert no_data_in(tiffs.write(Path("b.tif"), levels, tags=[{tiffs.PHOTOMETRIC: [2]}])) == [1]


def test_a_grid_with_no_data_is_no_table():
    grid = table([["ncols", 2], ["nrows", 1], ["NODATA_value", -9999], [-9999, 4]], "a.asc", " ")
    assert "ESRI grid" in refusal("run", "kmeans", grid, "-k", 1)


@pytest.mark.parametrize("dtype, last", [("u1", 1), ("u2", -1)])
def test_one_channel_at_0_is_a_colour_in_8_bits(dtype, last):
    levels = np.array([[[9, 9, 9], [0, 0, 0], [200, 90, 1], [200, 90, 0]]], dtype)
    path = tiffs.write(Path("a.tif"), levels, tags=[{tiffs.GDAL_NO_DATA: b"0\0", tiffs.PHOTOMETRIC: [2]}])
    assert labels_of("kmeans", path, "-k", 2, "--init", "first")[0].tolist() == [0, -1, 1, last]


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


def test_predict_keeps_the_columns_that_plain_centroids_have():
    grid = table([[x, 0.5] for x in range(20)])
    assert predict(grid, table([[0, 0], [19, 0]], "c.csv")) == [0] * 10 + [1] * 10


@pytest.mark.parametrize("name", ["c.csv", "c.npy"])
def test_predict_takes_the_means_of_pic_only_where_they_tell_its_clusters(name):
    labels, _ = labels_of("pic", table(ROWS), "-k", 3, "--centroids", name)
    assert np.mean(predict("data.csv", name) == labels) >= 0.9

    rings = make_circles(400, noise=0.04, factor=0.4, random_state=0)[0]
    labels, _ = labels_of("pic", table(rings), "-k", 2, "--centroids", name)
    means = np.load(name) if name == "c.npy" else np.loadtxt(name, delimiter=",")
    share = np.mean(np.square(rings[:, None] - means).sum(axis=2).argmin(axis=1) == labels)
    assert f"only {int(100 * share)}% of their own" in refusal("predict", "data.csv", "--centroids", name)
    assert run("kmeans", "data.csv", "--init", name)["k"] == 2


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
    ([["source", "target"], *PEOPLE[:9], ["source", "target"], *PEOPLE[9:]], ","),
    ([["date", "sender", "recipient"], *(["2020-01-31", *edge] for edge in PEOPLE)], ","),
    ([["weight", "a", "b"], *([1.5, *edge] for edge in PEOPLE)], ","),
    ([["edge_id", "user_a", "user_b"], *([500 + 7 * i, *edge] for i, edge in enumerate(CLIQUES))], ","),
    ([["０", "１"], *CLIQUES[1:]], ","),
    ([["v", "w"], *CLIQUES, ["(21 rows)"]], ","),
    ([[*edge, "{'weight': np.float64(1.5)}"] for edge in CLIQUES], " "),
], ids=itertools.count())
def test_two_cliques_as_programs_save_them(rows, delimiter):
    labels, _ = labels_of("pic", table(rows, "a.edges", delimiter), "-k", 2, "--affinity", "precomputed")
    assert adjusted_rand_score(np.arange(10) // 5, labels) == 1


@pytest.mark.parametrize("header", ["source ,target ", " From, To", '"target","source"'])
def test_a_header_tells_edges_under_any_name_of_file(header):
    labels, _ = labels_of("pic", table([[header], *CLIQUES]), "-k", 2, "--affinity", "precomputed")
    assert adjusted_rand_score(np.arange(10) // 5, labels) == 1


@pytest.mark.parametrize("first, shift", [([0, 1], 100), ([10, 21], 0), ([10, 21], 1)])
def test_a_first_edge_that_may_be_a_header_is_refused(first, shift):
    path = table([first, *(np.array(CLIQUES) + shift)], "a.edges", " ")
    job = "pic", path, "-k", 2, "--affinity", "precomputed"
    assert "--header yes or --header no" in refusal("run", *job)
    assert run(*job, "--header", "yes")["n"] == 10


def test_the_header_of_pandas_adds_no_vertex_0():
    job = "pic", "a.edges", "-k", 2, "--affinity", "precomputed", "--no-structure", "warn"
    pd.DataFrame(np.array(CLIQUES) + 1).to_csv("a.edges", index=False)
    assert "no other line has a vertex 0" in refusal("run", *job)
    assert [run(*job, "--header", answer)["n"] for answer in ("yes", "no")] == [10, 11]
    table([[i, i + 1] for i in range(40)], "a.edges")
    assert run(*job)["n"] == 41


@pytest.mark.parametrize("gap", ["NA", "nan", "#DIV/0!"])
def test_a_missing_vertex_is_no_name(gap):
    job = "pic", table([*CLIQUES, [3, gap]], "a.edges"), "-k", 2, "--affinity", "precomputed"
    assert "line 22: an edge is two vertices" in refusal("run", *job)


def test_keep_names_a_weight_that_stands_first():
    path = table([["weight", "aa", "bb"], *([1 + i / 8, *edge] for i, edge in enumerate(PEOPLE))], "a.edges")
    assert run("pic", path, "-k", 1, "--affinity", "precomputed", "--keep", "weight")["n"] == 10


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


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("noise", ["random", "normal"])
def test_pic_fails_on_a_cloud_in_few_dimensions(noise, d):
    cloud = getattr(np.random.default_rng(0), noise)(size=(300, d))
    np.save("data.npy", cloud)
    assert "no structure found" in refusal("run", "pic", "data.npy", "-k", 3, status=1)
    truth = np.arange(300) % 3
    assert index_of("pic", cloud + 6 * cloud.std() * truth[:, None], truth, "-k", 3) > 0.95


def test_pic_takes_a_gap_that_bends_for_a_border():
    """Ten neighbours reach across the gap, so that many samples lie between the clusters."""
    assert index_of("pic", *make_moons(100, noise=0.05, random_state=100), "-k", 2) > 0.9


@pytest.mark.parametrize("job", [["pic", "-k", 3], ["fuzzy-minimals"]], ids=lambda job: job[0])
def test_whole_numbers_are_no_clusters_by_themselves(job):
    random, truth = np.random.default_rng(0), np.arange(300) % 3
    assert index_of(job[0], (20 * truth + random.integers(5, size=300))[:, None], truth, *job[1:]) == 1
    np.save("data.npy", random.integers(8, size=(300, 1)))
    assert "no structure found" in refusal("run", *job, "data.npy", status=1)


@pytest.mark.parametrize("seed", range(3))
def test_pic_looks_beyond_equal_samples(seed):
    truth = np.arange(900) % 3
    ratings = np.array([[2, 2], [8, 2], [5, 8]])[truth] + np.random.default_rng(seed).normal(0, 0.8, (900, 2))
    assert index_of("pic", ratings.round(), truth, "-k", 3) > 0.98


def test_pic_finds_a_cluster_of_fewer_samples_than_the_neighbours():
    truth = np.repeat([0, 1, 2], [50, 15, 5])
    samples = 30 * truth[:, None] + np.random.default_rng(0).normal(size=(70, 2))
    assert index_of("pic", samples, truth, "-k", 3) == 1


def test_pic_joins_the_arcs_of_a_ring():
    angles = np.concatenate([np.linspace(0, 3, 400), np.linspace(3.14, 6.14, 400), np.linspace(0, 6.2, 200)])
    inner = np.arange(1000) >= 800
    samples = np.where(inner, 0.3, 1)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    assert index_of("pic", samples, inner, "-k", 2) == 1
    assert run("pic", "data.npy", "-k", 2)["components"] == 3


def test_pic_gives_spare_components_to_the_nearest_cluster():
    places = np.repeat([0, 100, 10, 110], [40, 40, 15, 15])
    samples = places[:, None] + np.random.default_rng(0).random((110, 2))
    assert index_of("pic", samples, places >= 100, "-k", 2) == 1
