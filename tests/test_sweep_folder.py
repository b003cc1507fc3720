"""A sweep's folder: what is reused, what is kept, and what is never replaced."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from program import PROGRAM, ROOT, refusal, taihusim
from sweeps import HEAD, JOB, column, rows, sweep, words


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_only_unchanged_points_are_reused():
    def reused(text):
        said = sweep(HEAD + "[job]\nalgorithm = kmeans\nstrategy = level1\ndata = x.csv\n" + text).stdout
        return int(said.split("(")[1].split()[0]) if "(" in said else 0

    Path("x.csv").write_text("1\n2\n3\n9\n")
    Path("m.xml").write_text(taihusim("platform").stdout)
    assert reused("platform = m.xml\nk = 2") == 0
    assert reused("platform = m.xml\nk = 1, 2") == 1
    Path("m.xml").write_text(taihusim("platform", "--set", "spawn=1s").stdout)
    assert reused("platform = m.xml\nk = 2") == 0
    assert float(column("time.iteration_s")[0]) > 1
    Path("x.csv").write_text("1\n2\n3\n8\n")
    assert reused("platform = m.xml\nk = 2") == 0
    for saved in Path("out/e.points").iterdir():
        saved.write_text(saved.read_text()[:40])
    assert reused("platform = m.xml\nk = 2") == 0


def another_build(*arguments, status=0):
    if not Path("other").exists():
        shutil.copy(PROGRAM, "other")
        with open("other", "ab") as program:
            program.write(b"\0")
    command = ["./other", "sweep", "e.ini", "--out", "out", *arguments]
    environment = {**os.environ, "TAIHUSIM_DATA_DIR": str(ROOT)}
    done = subprocess.run(command, env=environment, text=True, capture_output=True)
    assert done.returncode == status, done.stderr
    return done


def test_another_build_gathers_everything_and_reuses_nothing():
    sweep(HEAD + JOB + "k = 2, 3\n[plot]\nx = k\n")
    first = rows()
    assert f"2 results are from another build or platform ({first[0]['version']})" in (
        another_build("--gather").stderr
    )
    assert rows() == first and any(first[0]["version"] in text for text in words("out/e.svg"))
    assert another_build("--list").stdout.count("\n") == 2
    another_build("--point", "2")
    another_build("--gather")
    assert rows()[0] == first[0] and rows()[1]["version"] != first[1]["version"]


def test_a_result_stays_until_it_has_a_successor(monkeypatch):
    Path("x.csv").write_text("1\n2\n9\n")
    sweep(HEAD + "[job]\nalgorithm = kmeans\ndata = x.csv\nk = 2\nplot = p.svg\n[series a]\n")
    first = rows()[0]
    Path("bin").mkdir()
    Path("bin/gnuplot").write_text("#!/bin/sh\nexit 1\n")
    Path("bin/gnuplot").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}/bin")
    assert "lacks 1 of its points" in another_build(status=1).stderr
    assert "running it again failed" in rows()[0]["message"]
    another_build("--gather")
    assert rows() == [first]


def test_a_gathering_that_finds_nothing_replaces_nothing():
    Path("x.csv").write_text("1\n2\n9\n")
    text = HEAD + "[job]\nalgorithm = kmeans\ndata = x.csv\nk = 2\n[plot]\nx = k\n"
    sweep(text)
    before = {path: path.read_bytes() for path in Path("out").glob("e.*") if path.is_file()}
    Path("x.csv").write_text("1\n2\n8\n")
    assert "left as they are" in sweep(text, "--gather", status=1).stderr
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize(
    "name, keys, options",
    [
        ("e.csv", "data = e.csv", []),
        ("e.csv", "data = e.csv", ["--gather"]),
        ("e.csv", "data = link", []),
        ("e.json", "data = x.csv\ntruth = e.json", []),
        ("e.html", "data = x.csv\ninit = e.html", []),
        ("e-map.png", "data = x.csv, e-map.png\n[plot map]\nx = k", []),
        ("e.plot.csv", "data = e.plot.csv\n[plot]\nx = k\nbaseline = k=2", []),
        ("e.csv", "data = x.csv", ["--timings", "e.csv"]),
    ],
)
def test_a_sweep_replaces_none_of_its_inputs(name, keys, options):
    for path in ["x.csv", name]:
        Path(path).write_text("1\n2\n")
    os.link(name, "link")
    Path("e.ini").write_text(HEAD + "[job]\nalgorithm = kmeans\nk = 2\n" + keys)
    Path("here").symlink_to(".")
    before = sorted(os.listdir())
    for out in [".", "here", "new/.."]:
        assert "would overwrite" in refusal("sweep", "e.ini", "--out", out, *options)
    assert Path(name).read_text() == "1\n2\n" and sorted(os.listdir()) == before


def test_a_schedule_that_is_edited_during_a_sweep_spoils_no_point():
    schedule = "[schedule]\nformat = 1\nkernel = {}\n"
    Path("s.ini").write_text(schedule.format("vector"))
    text = HEAD + "[job]\nalgorithm = kmeans\nstrategy = s.ini\nshape = 512x4\nk = 2..25\n"
    Path("e.ini").write_text(text)
    command = [PROGRAM, "sweep", "e.ini", "--out", "out", "-j1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: list(Path().glob("out/*/*.json")))
        Path("new.ini").write_text(schedule.format("scalar"))
        os.replace("new.ini", "s.ini")
        assert "s.ini changed during the sweep" in process.stderr.read()
    assert process.returncode == 1
    Path("s.ini").write_text(schedule.format("vector"))
    assert "from an earlier sweep" in sweep(text).stdout
    points = json.loads(Path("out/e.json").read_text())["points"]
    assert [point["result"]["schedule"]["kernel"] for point in points] == ["vector"] * 24


def test_each_listed_command_is_one_line():
    Path("e.ini").write_text(HEAD + JOB + "k = 2, 3")
    out = "it's\n$two\n"
    lines = taihusim("sweep", "e.ini", "--out", out, "--list").stdout.splitlines()
    assert len(lines) == 2
    for line in lines:
        subprocess.run(["sh", "-c", line], check=True, stdout=subprocess.DEVNULL)
    assert "2 ok" in taihusim("sweep", "e.ini", "--out", out, "--gather").stdout


def descendants(pid):
    try:
        children = [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    except OSError:
        return []
    return children + [other for child in children for other in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.mark.parametrize("victim", ["interrupt", "sweep", "worker"])
def test_a_stopped_sweep_loses_no_finished_point(victim):
    endless = "[series endless]\nn = 1e12\nk = 2\nno-fold = true\n"
    Path("e.ini").write_text(HEAD + JOB + "[series quick]\nk = 2, 3\n" + endless)
    command = ["sweep", "e.ini", "--out", "out", "--jobs", "1"]
    with subprocess.Popen([PROGRAM, *command], stdout=subprocess.DEVNULL) as process:
        try:
            until(lambda: len(list(Path().glob("out/*/*.json"))) == 2 and len(descendants(process.pid)) >= 2)
            family = descendants(process.pid)
            os.kill(
                family[0] if victim == "worker" else process.pid,
                signal.SIGINT if victim == "interrupt" else signal.SIGKILL,
            )
            assert process.wait(60) == (-signal.SIGKILL if victim == "sweep" else 1)
        finally:
            process.kill()
    until(lambda: not any(map(is_running, family)))
    assert all(json.loads(path.read_text()) for path in Path("out/e.points").iterdir())
    if victim == "worker":
        assert column("status") == ["ok", "ok", "failed"]
    else:
        assert os.listdir("out") == ["e.points"]
    assert [line.split()[-1] for line in taihusim(*command, "--list").stdout.splitlines()] == ["3"]


@pytest.mark.skipif(shutil.which("parallel") is None, reason="GNU Parallel is not installed")
def test_gnu_parallel_gives_the_same_table():
    text = HEAD + JOB + "k = 2, 3\n[series a]\n[series b]\nd = 9000\n"
    sweep(text)
    alone = rows()
    shutil.rmtree("out")
    commands = sweep(text, "--list").stdout
    environment = {**os.environ, "PARALLEL_HOME": str(Path.cwd())}
    subprocess.run(["parallel", "-j2"], input=commands, text=True, check=True, cwd="/", env=environment)
    sweep(text, "--gather")
    assert rows() == alone
