"""The simulated machine against the published measurements, and the commands that compare and fit."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from compiled import needs_compiler
from program import ROOT, large, refusal, run, taihusim

HEADER = "figure,level,dataset,n,d,k,nodes,seconds\n"


def data_folder(folder, **keep):
    """An environment whose published files hold only the rows that `keep` accepts, as they take a while."""
    shutil.copytree(ROOT / "platforms", folder / "platforms")
    (folder / "published").mkdir()
    for path in (ROOT / "published").glob("*.csv"):
        header, *lines = path.read_text().splitlines()
        wanted = re.compile(keep.get(path.stem.split("-")[0], ""))
        (folder / "published" / path.name).write_text("\n".join([header, *filter(wanted.search, lines)]))
    return {**os.environ, "TAIHUSIM_DATA_DIR": str(folder)}


@pytest.fixture(scope="module")
def validated():
    return json.loads(taihusim("validate", "--json").stdout)


@pytest.fixture
def small(tmp_path, monkeypatch):
    """A few rows of each microbenchmark."""
    monkeypatch.chdir(tmp_path)
    rows = {"dma": r"get,64,128,", "mpi": r"^one-way,64,", "stream": r"copy,8,", "micro": "^spawn-bcast"}
    return data_folder(tmp_path, **rows, allreduce="^$", scatter="^$", strided="^$", programs="^$", pro="^$")


def errors(rows):
    return np.array([abs(row["simulated"] / row["published"] - 1) for row in rows if row["published"]])


def curve(validated, figure, level, key):
    rows = validated["timings"]
    return {row[key]: row["simulated"] for row in rows if (row["figure"], row["level"]) == (figure, level)}


def dip(validated, d, column):
    """The share by which Level 2's time in Figure 7 falls from the point before."""
    rows = [row for row in validated["timings"] if (row["figure"], row["level"]) == ("7", 2)]
    times = {row["d"]: row[column] for row in rows}
    return 1 - times[d] / times[d - 512]


@large
def test_the_timings_are_close(validated):
    with open(ROOT / "published" / "sc18.csv") as file:
        published = [float(row["seconds"]) for row in csv.DictReader(file) if row["seconds"]]
    assert [row["published"] for row in validated["timings"] if row["published"]] == published
    misses = errors(validated["timings"])
    assert len(misses) == 122 and np.median(misses) <= 0.025 and np.sum(misses <= 0.15) >= 111
    with open(ROOT / "published" / "sc18.csv") as file:
        to_fit = [row["use"] == "fit" for row in csv.DictReader(file)]
    assert [row["used_in_fit"] for row in validated["timings"]] == to_fit

    # Only these test the model. docs/accuracy.md says why Figure 3's KEGG curve contradicts the others.
    outside = [row for row in validated["timings"] if not row["used_in_fit"]]
    consistent = [row for row in outside if (row["figure"], row["dataset"]) != ("3", "kegg")]
    assert len(outside) == len(consistent) + 5 == 53
    assert errors(outside).mean() <= 0.095 and errors(consistent).mean() <= 0.035

    summary = validated["summary"][0]
    assert summary["values"] == len(published) and summary["within_15_percent"] == np.sum(misses <= 0.15)
    assert summary["median_error"] == pytest.approx(np.median(misses))
    assert summary["mean_error"] == pytest.approx(misses.mean())


@large
def test_the_papers_findings_emerge(validated):
    two, three = curve(validated, "7", 2, "d"), curve(validated, "7", 3, "d")
    assert [d for d in two if d > 512 and two[d] < two[d - 512]] == [2048, 3072]
    assert dip(validated, 2048, "simulated") == pytest.approx(dip(validated, 2048, "published"), rel=0.15)
    assert dip(validated, 3072, "simulated") >= 0.5 * dip(validated, 3072, "published")
    assert [d for d in two if three[d] < two[d]] == [2560, 3072, 3584, 4096]
    for figure, key, count in [("8", "k", 10), ("9", "nodes", 8)]:
        two, three = curve(validated, figure, 2, key), curve(validated, figure, 3, key)
        assert sum(three[x] < two[x] for x in two) == count
    assert 0.9 * 17.5 <= curve(validated, "6b", 3, "nodes")[4096] < 18


@large
@pytest.mark.xfail(strict=True, reason="a known miss, in docs/accuracy.md: 2.7% against the published 4.9%")
def test_the_second_dip_is_as_deep_as_published(validated):
    assert dip(validated, 3072, "simulated") == pytest.approx(dip(validated, 3072, "published"), rel=0.15)


@large
def test_the_microbenchmarks_are_close(validated):
    assert np.median(errors(row for row in validated["dma"] if row["cpes"] in (1, 64))) <= 0.1
    assert max(errors(validated["spawn"])) <= 0.15
    assert np.median(errors(validated["mpi"])) <= 0.1
    assert np.median(errors(validated["strided"])) <= 0.06
    assert np.median(errors(validated["stream"])) <= 0.15
    assert np.median(errors(row for row in validated["scatter"] if row["ranks"] >= 128)) <= 0.1
    vendor = [row for row in validated["allreduce"] if row["algorithm"] == "vendor"]
    ring = [row for row in validated["allreduce"] if row["algorithm"] == "ring"]
    assert np.median(errors(vendor)) <= 0.25
    assert max(errors(row for row in ring if row["megabytes"] >= 128)) <= 0.3
    assert not any(row["used_in_fit"] for row in validated["stream"] + validated["scatter"] + ring)
    assert all(row["used_in_fit"] for row in validated["strided"] + validated["mpi"] + vendor)


@pytest.mark.parametrize("name, values", [("pro-dma", 167), ("pro-rma", 101)])
def test_the_pros_transfers_are_close(name, values):
    rows = probe(name)
    assert len(rows) == values and np.median(errors(rows)) <= 0.1 and errors(rows).mean() <= 0.1


def test_a_put_of_part_of_a_line_is_dear_on_the_pro():
    """With a read of 1 us, the 64 CPEs' turns at the controller are all that counts."""
    rows = [row for row in probe("pro-dma", "dma-short-put-gap=1us") if row["group"] == "pro-dma-align"]
    reads = {(row["bytes"], row["offset_from_128"]): round(row["simulated"] / 64 / 2250) for row in rows}
    expected = {(128, 0): 0, (64, 0): 1, (96, 0): 1, (124, 0): 2, (128, 64): 2, (128, 4): 3, (192, 4): 4}
    assert expected.items() <= reads.items()


def probe(name, *changes, **options):
    arguments = [f"--set={change}" for change in changes]
    return json.loads(taihusim("probe", name, "--json", *arguments, **options).stdout)["rows"]


def test_probes_agree_with_hand_worked_rates(small):
    # The controller takes one request of 128 B every microsecond.
    assert probe("dma", "dma-request-gap=1us", env=small)[0]["simulated"] == pytest.approx(0.128, rel=0.01)
    # And a block of 8 B.
    assert probe("stream", "dma-block-gap=1us", "dma-turn=1", env=small)[0]["simulated"] == pytest.approx(
        16 / 3e3, rel=0.01  # a get and a put, and one block more for turning round
    )
    # The sender takes a millisecond over each message of 64 B.
    assert probe("mpi", "mpi-send-overhead=1ms", env=small)[0]["simulated"] == pytest.approx(64e-6, rel=0.01)
    # A ring of 4 nodes moves 6 quarters of the array over each link, and all else is quick beside that.
    Path("published/allreduce.csv").write_text("nodes,algorithm,megabytes,bus_gb_per_s\n4,ring,1,\n")
    rate = probe("allreduce", "network-bandwidth=1MBps", env=small)[0]["simulated"]
    assert rate == pytest.approx(1e-3 * 1.7 / 2, rel=0.01)  # a node's two directions share 1.7 links


def test_a_ring_launches_the_cpes_for_every_chunk(small):
    Path("published/allreduce.csv").write_text("nodes,algorithm,megabytes,bus_gb_per_s\n4,ring,0.01,\n")
    rate = probe("allreduce", "spawn=1s", env=small)[0]["simulated"] * 1e9
    assert 1.5 * 0.01 * 2**20 / rate == pytest.approx(3, rel=0.01)


@large
def test_the_register_probe():
    # Four messages arrive in 12 cycles, the last 3 after the first. Its get and a barrier follow.
    sends = [row["simulated"] for row in probe("register") if row["operation"] == "send"]
    assert sends == pytest.approx([12 + 15, 8 * 12 + 3 + 15, 256 * 12 + 3 + 15], rel=0.01)


def seconds(d, k, *changes):
    job = ["kmeans", "--shape", f"64000x{d}", "-k", k, "--strategy", "level1-released", *changes]
    return run(*job)["time"]["iteration_s"]


@large
def test_calibration_recovers_a_machine_and_records_what_it_used(small):
    changes = ["--set", "loop-overhead=65cycles", "--set", "scalar-overhead=4cycles"]
    shapes = [(2, 64), (8, 64), (16, 4), (64, 32)]
    lines = [f"x,1,x,64000,{d},{k},1,{seconds(d, k, *changes)}\n" for d, k in shapes]
    Path("t.csv").write_text(HEADER + "".join(lines) + "x,1,x,64000,32,48,1,\n")
    taihusim("calibrate", "--only=timings", "--rounds=1", "--timings=t.csv", "--out=f.xml", env=small)

    def without_values(path):
        return re.sub(r'(value|_bw)="[^"]*"', "", Path(path).read_text())

    assert without_values("f.xml") == without_values(ROOT / "platforms" / "taihulight.xml")

    Path("t.csv").write_text(HEADER + "".join(lines) + f"x,1,x,64000,32,48,1,{seconds(32, 48, *changes)}\n")
    command = ["validate", "--timings", "t.csv", "--platform", "f.xml"]
    rows = json.loads(taihusim(*command, "--json", env=small).stdout)["timings"]
    assert [row["used_in_fit"] for row in rows] == [True] * 4 + [False]
    assert max(errors(rows)) < 0.05 < abs(seconds(32, 48) / rows[-1]["published"] - 1)


def test_calibration_replaces_none_of_its_inputs(small):
    Path("t.fit").write_text(HEADER + "3,1,x,512,4,2,1,0.5\n")
    for out in ["t.fit", "t.xml"]:
        assert "--timings" in refusal("calibrate", "--timings=t.fit", "--out", out, env=small)
    assert Path("t.fit").read_text().startswith(HEADER)


def test_timings_as_a_spreadsheet_saves_them(small):
    text = "\ufeff" + HEADER.replace(",", ";") + '3;1;"x; y";512;4;2;1;0,125\n'
    Path("t.csv").write_bytes(text.replace("\n", "\r").encode())
    (row,) = json.loads(taihusim("validate", "--timings=t.csv", "--json", env=small).stdout)["timings"]
    assert (row["dataset"], row["n"], row["published"]) == ("x; y", 512, 0.125)


@pytest.mark.parametrize(
    "text, place",
    [
        (HEADER + "3,1,x,512,4,2,1,fast\n", "line 2, seconds"),
        (HEADER + "\n3,4,x,512,4,2,1,1\n", "line 3, level"),
        (HEADER + "3,1,x,512,4,2,1,1,5\n", "line 2"),
        ("figure,n\n", "no column 'level'"),
        ("", "no column 'figure'"),
    ],
)
def test_a_bad_timing_is_named(tmp_path, text, place):
    (tmp_path / "t.csv").write_text(text)
    assert place in refusal("validate", "--timings", tmp_path / "t.csv")


@large
@needs_compiler
def test_compiled_programs_take_the_times_of_their_logs(validated):
    rows = validated["programs"]
    assert len(rows) == 46 and max(errors(rows)) <= 0.25 and np.median(errors(rows)) <= 0.1
    assert [row["used_in_fit"] for row in rows] == [row["use"] == "fit" for row in rows]
    with open(ROOT / "published" / "micro.csv") as file:
        cycles = [float(row["value"]) for row in csv.DictReader(file) if row["group"] == "mpe-matmul"]
    products = [row["published"] * 1.45e9 for row in rows if row["program"] == "short-product"]
    assert products == pytest.approx(cycles, rel=1e-5)
