"""Files that other programs write read as those programs meant them."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from PIL import Image, ImageOps
from sklearn.datasets import dump_svmlight_file

import tiffs
from program import refusal, run

TABLE = np.array([[1.5, 0, -2], [0, 40, 0.25], [7, 0, 0]])
CSV = b"1.5,0,-2\n0,40,0.25\n7,0,0\n"
RANDOM = np.random.default_rng(0)


def check(path, expected, *options):
    """With a cluster for each sample, the centroids are the samples. Returns the notes."""
    out = path.with_name("samples.npy")
    result = run("kmeans", path, "-k", len(expected), "--init", "first", "--max-iter", 1,
                 "--precision", "f64", "--centroids", out, *options)
    assert result["n"] == len(expected)
    assert np.load(out).tolist() == np.asarray(expected, float).tolist()
    return "\n".join(result["warnings"])


def rows_of(levels):
    return levels.reshape(levels.shape[0] * levels.shape[1], -1)


def save(path, data):
    path.write_bytes(data)
    return path


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def test_sparse_formats_of_scipy_and_scikit_learn(tmp_path):
    scipy.io.mmwrite(tmp_path / "a.mtx", scipy.sparse.coo_matrix(TABLE))
    check(tmp_path / "a.mtx", TABLE)
    scipy.io.mmwrite(tmp_path / "a.mtx", TABLE + TABLE.T)
    check(tmp_path / "a.mtx", TABLE + TABLE.T)
    dump_svmlight_file(TABLE, [1, -1, 1], str(tmp_path / "a9a"), comment="three rows")
    check(tmp_path / "a9a", TABLE)


def test_one_file_is_unpacked(tmp_path):
    vectors = b"".join(struct.pack("<i3f", 3, *row) for row in TABLE)
    for name, data in {
        "a.bz2": bz2.compress(CSV[:9]) + bz2.compress(CSV[9:]),
        "a.fvecs.xz": lzma.compress(vectors),
        "a.tar.gz": gzip.compress(tarred({"sift/._base.fvecs": b"x", "sift/base.fvecs": vectors})),
        "a.zip": zipped({"d/": b"", "d/größe.csv.gz": gzip.compress(CSV), "__MACOSX/d/x": b"x"}),
    }.items():
        assert "left out" not in check(save(tmp_path / name, data), TABLE)
        assert "truncated" in refusal("run", "kmeans", save(tmp_path / name, data[:len(data) // 3]), "-k", 1)
    assert "left out: README" in check(save(tmp_path / "b", zipped({"README": b"1", "a": CSV})), TABLE)
    for write in np.savez, np.savez_compressed:
        write(tmp_path / "a.npz", x=TABLE)
        check(tmp_path / "a.npz", TABLE)


@pytest.mark.parametrize("data, cause", [
    (zipped({"x.npy": b"\x93NUMPY", "y.npy": b"1"}), "several files: x.npy, y.npy"),
    (gzip.compress(tarred({"a.csv": CSV, "b.csv": CSV})), "several files: a.csv, b.csv"),
    (zipped({"[Content_Types].xml": b"<a/>"}), "save it as CSV"),
    (zipped(dict.fromkeys(["indptr.npy", "format.npy", "shape.npy"], b"1")), "scipy.io.mmwrite"),
    (zipped({"README": b"1"}), "no file of data"),
    (zipped({"a.csv": b"1\n?\n"}), "(a.csv): line 2"),
    (zipped({f"{i}/": b"" for i in range(1001)}), "limit of 1,000 members"),
    (zipped({"a": zipped({"b": gzip.compress(gzip.compress(gzip.compress(CSV)))})}), "limit of 4 times"),
], ids=range(8))
def test_an_archive_is_refused_with_its_cause(tmp_path, data, cause):
    assert cause in refusal("run", "kmeans", save(tmp_path / "a", data), "-k", 1)


@pytest.mark.parametrize("dtype, bands, layout", [
    ("u2", 1, {}),
    ("u2", 13, {"tile": 16, "by_band": True, "deflate": True}),
    ("u2", 6, {"order": ">", "big": True, "tile": 16}),
    ("u2", 3, {"bits": 15}),
    ("u1", 4, {"by_band": True}),
    ("u1", 2, {"bits": 4, "tile": 16}),
    ("u4", 1, {"order": ">"}),
    ("i1", 1, {}),
    ("i2", 4, {"order": ">", "deflate": True}),
    ("f2", 2, {"order": ">"}),
    ("f4", 3, {"big": True, "by_band": True}),
    ("f8", 1, {}),
])
def test_a_tiff_keeps_every_band_and_level(tmp_path, dtype, bands, layout):
    bits = layout.get("bits", 8 * int(dtype[1]))
    if dtype[0] == "f":
        levels = RANDOM.normal(0, 100, (7, 19, bands)).astype(dtype)
    else:
        levels = RANDOM.integers(0, 2**bits, (7, 19, bands)).astype(dtype)
    check(tiffs.write(tmp_path / "a.tif", levels, **layout), rows_of(levels))


def test_pages_of_one_size_are_bands(tmp_path):
    first, second = RANDOM.integers(0, 9999, (2, 4, 6, 2)).astype("u2")
    path = tiffs.write(tmp_path / "a.tif", first, first[::2, ::2], second.astype("f4"), first[:3],
                       tags=[{}, {tiffs.SUBFILE_TYPE: [1]}])
    notes = check(path, rows_of(np.dstack([first, second])))
    assert "2 pages are read as the bands" in notes and "not being 6 x 4 like the first: 1" in notes


def test_alpha_does_not_change_a_colour(tmp_path):
    levels = np.array([[[200, 100, 50, 255], [200, 100, 50, 60]]], "u1")
    path = tiffs.write(tmp_path / "a.tif", levels, tags=[{tiffs.PHOTOMETRIC: [2], tiffs.EXTRA_SAMPLES: [2]}])
    assert "If band 4 is a measurement" in check(path, [[200, 100, 50]] * 2)


def test_inks_and_hidden_slices_do_not_pass_in_silence(tmp_path):
    magenta = np.array([[[0, 255, 0, 0]]], "u1")
    path = tiffs.write(tmp_path / "a.tif", magenta, tags=[{tiffs.PHOTOMETRIC: [5]}])
    assert "CMYK inks" in check(path, [[255, 0, 255]])
    levels = np.zeros((1, 1, 4), "u1")
    stack = [{tiffs.DESCRIPTION: b"ImageJ=1.11a\nimages=2\n\0"}]
    assert "one page for all" in refusal("run", "kmeans", tiffs.write(path, levels, tags=stack), "-k", 1)
    check(tiffs.write(path, levels, levels, tags=stack), [[0] * 8])


@pytest.mark.parametrize("suffix, mode, options", [
    ("png", "P", {}), ("png", "1", {}), ("png", "LA", {}), ("tif", "P", {}), ("tif", "CMYK", {}),
    ("tif", "1", {"compression": "group4"}), ("tif", "RGB", {"compression": "tiff_lzw"}),
    ("tif", "YCbCr", {"compression": "jpeg"}),
])
def test_pictures_read_as_pillow_shows_them(tmp_path, suffix, mode, options):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(RANDOM.integers(0, 256, (8, 8, 3), "u1")).convert(mode).save(path, **options)
    check(path, rows_of(np.asarray(Image.open(path).convert("L" if mode in ("1", "LA") else "RGB"))))


def test_a_png_keeps_16_bits(tmp_path):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    def png(width, height, colour_type, row):
        header = struct.pack(">IIBBBBB", width, height, 16, colour_type, 0, 0, 0)
        rows = zlib.compress(b"\0" + np.array(row, ">u2").tobytes())
        chunks = chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
        return save(tmp_path / "a.png", b"\x89PNG\r\n\x1a\n" + chunks)

    check(png(2, 1, 0, [1040, 1200]), [[1040], [1200]])
    check(png(1, 1, 2, [1, 256, 65535]), [[1, 256, 65535]])
    assert "more than the limit" in refusal("run", "kmeans", png(20000, 20000, 0, [1]), "-k", 1)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_rotation_is_applied(tmp_path, orientation):
    levels = np.arange(0, 240, 40, dtype="u1").reshape(2, 3)
    exif = Image.Exif()
    exif[tiffs.ORIENTATION] = orientation
    for path in tmp_path / "a.jpg", tmp_path / "a.png":
        Image.fromarray(levels).save(path, exif=exif)
        upright = rows_of(np.asarray(ImageOps.exif_transpose(Image.open(path))))
        check(path, upright)
    tiffs.write(tmp_path / "a.tif", levels[..., None], tags=[{tiffs.ORIENTATION: [orientation]}])
    check(tmp_path / "a.tif", upright)


def test_land_cover_from_13_bands_has_numpys_labels(tmp_path):
    """The classes differ only in the later bands, and by less than one level of 8 bits."""
    cover = RANDOM.integers(0, 5, (6, 8)).repeat(8, axis=0).repeat(8, axis=1)
    spectra = 2000 + np.pad(RANDOM.integers(0, 200, (5, 10)), [(0, 0), (3, 0)])
    levels = (spectra[cover] + RANDOM.normal(0, 40, (48, 64, 13))).astype("u2")
    path = tiffs.write(tmp_path / "scene.tif", levels, tile=32, deflate=True)
    run("kmeans", path, "-k", 5, "--init", "random", "--max-iter", 1, "--centroids", tmp_path / "start.npy")
    run("kmeans", path, "--init", tmp_path / "start.npy", "--labels", tmp_path / "labels.npy")

    samples, centroids, labels = rows_of(levels).astype(float), np.load(tmp_path / "start.npy"), None
    while True:
        earlier, labels = labels, ((samples[:, None] - centroids) ** 2).sum(axis=2).argmin(axis=1)
        if np.array_equal(earlier, labels):
            break
        centroids = np.array([samples[labels == j].mean(axis=0) for j in range(5)], "f4")
    assert np.array_equal(np.load(tmp_path / "labels.npy"), labels)


def test_a_map_is_the_truth(tmp_path):
    cover = np.array([[0, 0, 1, 1, 2, 2]] * 4, "u1")
    Image.fromarray(cover * 100).save(tmp_path / "a.png")
    colours = np.array([[255, 0, 0], [255, 0, 9], [0, 0, 9]], "u1")
    Image.fromarray(colours[cover]).save(tmp_path / "map.png")
    np.save(tmp_path / "map.npy", cover)
    cover[0, 0] = 2  # outvoted in its block
    tiffs.write(tmp_path / "map.tif", cover[..., None])
    job = "kmeans", tmp_path / "a.png", "-k", 3, "--truth"
    for truth, patch in ("map.png", 1), ("map.npy", 1), ("map.tif", 2):
        assert run(*job, tmp_path / truth, "--patch", patch)["quality"]["adjusted_rand"] == 1
    assert run(*job, tmp_path / "map.tif")["quality"]["adjusted_rand"] < 1
    Image.fromarray(cover.T).save(tmp_path / "map.png")
    assert "4 x 6 pixels, and the data 6 x 4" in refusal("run", *job, tmp_path / "map.png")


def test_a_truth_of_ids_is_refused(tmp_path):
    data = save(tmp_path / "a.txt", b"1\n2\n" * 4)
    truth = save(tmp_path / "truth.txt", "".join(f"{i} setosa\n" for i in range(8)).encode())
    assert "no two samples share a class" in refusal("run", "kmeans", data, "-k", 2, "--truth", truth)
    assert run("kmeans", data, "-k", 2, "--truth", data)["warnings"] == []
