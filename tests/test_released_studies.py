"""Schedules, experiments and sweep folders of release 0.1.0, which must go on working."""

import csv
import shutil
from pathlib import Path

import pytest

from program import ROOT, run, taihusim
from sweeps import words

RELEASED = ROOT / "tests" / "released"
SWEEP = ["sweep", "study.ini", "--out", "out"]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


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
    lines = [
        "\ufeff[schedule] ; mine", "format =\xa01  # checked", 'cpe-split="8:8:1"\t;8', "double-buffer = TRUE"
    ]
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


@pytest.fixture
def released_rows():
    """Copies the released sweep here. The times in its table are those of that release."""
    shutil.copytree(RELEASED / "sweep", ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    for folder in [".", "out", "out/study.points"]:
        Path(folder).chmod(0o755)
    return rows("out/study.csv")


def without_version(table):
    return [{key: value for key, value in row.items() if key != "version"} for row in table]


def test_a_sweep_folder_is_gathered_whole(released_rows):
    for _ in range(2):  # the first time replaces the record that named the build
        assert "10 results are from another build" in taihusim(*SWEEP, "--gather").stderr
        table = rows("out/study.csv")
        assert without_version(table) == released_rows
        assert {row["version"] for row in table} == {"0.1.0+26f3742f"}
        assert Path("out", table[4]["labels"]).exists() and "shape" in " ".join(words("out/study.svg"))


def test_only_its_unchanged_points_are_gathered(released_rows):
    Path("points.csv").write_text("0,0\n1,1\n2,2\n")
    Path("study.ini").write_text(Path("study.ini").read_text().replace("1ms", "2ms"))
    taihusim(*SWEEP, "--gather", status=1)
    assert [row["point"] for row in rows("out/study.csv") if row["status"] == "pending"] == list("5678")


def test_its_results_give_way_to_their_successors(released_rows):
    taihusim(*SWEEP, "--point", 5)
    taihusim(*SWEEP, "--gather")
    table = rows("out/study.csv")
    assert [row["point"] for row in table if row["version"] != "0.1.0+26f3742f"] == ["5"]
    assert Path("out", table[4]["labels"]).read_text() == Path("out", released_rows[4]["labels"]).read_text()


def test_a_folder_without_its_record_gives_no_point_anothers_result(released_rows):
    Path("out/study.json").unlink()
    taihusim(*SWEEP, "--gather", status=1)
    found = [row for row in rows("out/study.csv") if row["status"] != "pending"]
    assert {"5", "6"} <= {row["point"] for row in found}
    for row in found:
        assert row["time.total_s"] == released_rows[int(row["point"]) - 1]["time.total_s"]
        assert "matched only by" in row["message"]


def test_an_experiment_that_chose_an_engine_still_runs(tmp_path):
    job = "[job]\nalgorithm = kmeans\nshape = 64x4\nk = 2\nengine = light, simgrid\n"
    (tmp_path / "old.ini").write_text(f"[experiment]\nformat = 1\ntitle = Engines\n{job}")
    taihusim("sweep", "old.ini", "--out", "out", cwd=tmp_path)
    with open(tmp_path / "out" / "old.csv") as file:
        rows = list(csv.DictReader(file))
    assert [(row["engine"], row["status"]) for row in rows] == [("light", "ok"), ("simgrid", "ok")]
