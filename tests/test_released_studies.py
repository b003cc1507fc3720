"""Schedules, experiments and sweep folders of release 0.1.0, which must go on working. tests/released has them."""

import csv
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from program import ROOT, run, taihusim

RELEASED = ROOT / "tests" / "released"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def words(svg):
    return [text.strip() for text in ElementTree.parse(svg).getroot().itertext()]


def schedule_of(path):
    return run("kmeans", "--shape", "4096x64", "-k", 32, "--strategy", path)["schedule"]


@pytest.mark.parametrize("name", ["printed", "tuned", "typed"])
def test_every_key_of_a_schedule_takes_effect(name):
    path = RELEASED / "schedules" / f"{name}.ini"
    pairs = [line.split("=") for line in path.read_text().splitlines() if "=" in line]
    written = {key.strip(): value.strip() for key, value in pairs if key.strip() != "format"}
    assert len(written) >= 2 and written.items() <= schedule_of(path).items()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_schedule_as_people_type_it(end):
    lines = ["\ufeff[schedule] ; mine", "format = 1  # checked", "cpe-split=8:8:1\t;8", "double-buffer = TRUE"]
    Path("s.ini").write_bytes(end.join(lines).encode())
    assert schedule_of("s.ini") == schedule_of(RELEASED / "schedules" / "typed.ini")


@pytest.mark.parametrize(
    "name, points", [("figure7", 24), ("table3", 5), ("ecvq-lambda", 13), ("printed-and-released", 64)]
)
def test_an_experiment_has_all_its_points(name, points):
    listed = taihusim("sweep", RELEASED / "experiments" / f"{name}.ini", "--list").stdout
    assert len(listed.splitlines()) == points


def test_signs_and_long_lines_stay_whole():
    shutil.copy(RELEASED / "experiments" / "signs.ini", ".")
    Path("run #1.csv").write_text("id,Visit #2,x,y\n1,900,0,0\n2,100,0,1\n3,500,9,9\n4,300,9,8\n")
    taihusim("sweep", "signs.ini")
    table = rows("results/signs.csv")
    long = "Level 2 [released], under a name of more than fifty letters: "
    assert [row["series"] for row in table[::2]] == ["Run #1", long + "A", long + "B"]
    assert [float(row["inertia"]) for row in table] == [146, 1] * 3
    assert all(row["labels"].endswith("-labels #1.txt") for row in table)
    assert {"Run #1 ; the # and the ; stay: a = b", "# of clusters ; k"} <= set(words("results/signs.svg"))
    assert "its last words; and then a second line." in Path("results/signs.html").read_text()
