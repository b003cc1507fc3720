"""Experiment files, and sweeps of them."""

import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from program import ROOT, large, refusal, run, taihusim
from sweeps import HEAD, JOB, column, rows, sweep, words


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_row_is_the_run_of_its_keys():
    sweep(
        HEAD + "columns = bytes.dma\n" + JOB + "k = 2, 513\nset.cpe-clock = 1GHz\n"
        "[series plain]\n[series wide]\nd = 9000\n[series vector]\nschedule.kernel = vector\n"
    )
    assert column("status") == ["ok", "invalid", "does-not-fit", "invalid", "ok", "invalid"]
    assert "constraint C" in rows()[2]["message"]
    job = ["kmeans", "--shape", "512x4", "-k", 2, "--strategy", "level1", "--set", "cpe-clock=1GHz"]
    for row, more in [(rows()[0], []), (rows()[4], ["--schedule", "kernel=vector"])]:
        alone = run(*job, *more)
        assert float(row["time.iteration_s"]) == pytest.approx(alone["time"]["iteration_s"], rel=1e-9)
        assert int(row["bytes.dma"]) == alone["bytes"]["dma"]

    record = json.loads(Path("out/e.json").read_text())
    assert record["version"] in taihusim("--version").stdout
    assert record["command"] == "taihusim sweep e.ini --out out"
    point = record["points"][0]
    assert point["platform"].endswith("taihulight.xml")
    assert run(*shlex.split(point["command"])[2:]) == point["result"]


@pytest.mark.parametrize(
    "key, text, values",
    [
        ("k", "1..3", "1 2 3"),
        ("k", "1, 8..40 times 2", "1 8 16 32"),
        ("k", "2..9 step 3,\\\n  20", "2 5 8 20"),
        ("set.slow-node-speed", "0.1..0.3 step 0.1", "0.1 0.2 0.3"),
        ("set.ldm", "16KiB..64KiB times 2", "16KiB 32KiB 64KiB"),
    ],
)
def test_lists_and_ranges(key, text, values):
    sweep(HEAD + JOB + f"k = 2\n[series a]\n{key} = {text}\n", "--gather", status=1)
    assert column(key) == values.split()
    assert set(column("status")) == {"pending"}


@pytest.mark.parametrize(
    "text, place",
    [
        ("k = 2\nnodez = 4", "line 9, nodez"),
        ("k = 2, 4, many", "line 8, k"),
        ("k = 8..2", "line 8, k"),
        ("k = 2..8 times 1", "line 8, k"),
        ("k = 2,000", "line 8, k"),
        ("k = 2, 2", "line 8, k"),
        ("k = 600, 700", "line 8, k"),
        ("k = 1..400\nseed = 1..400", "line 9, seed"),
        ("k = 1..1e18", "line 8, k"),
        ("k = 2\nset.ldm = 64KiB, 64GB/s", "line 9, set.ldm"),
        ("k = 2\nset.ldn = 64KiB", "line 9, set.ldn"),
        ("k = 2\nschedule.sums = ldm, disk", "line 9, schedule.sums"),
        ("k = 2\nplatform = none.xml", "line 9, platform"),
        ("k = 2\nlabels = l.txt", "line 9, labels"),
        ("k = 2\ncommand = walk", "line 9, command"),
        ("k = 2\ndata = none.csv", "line 9, data"),
        ("k = 2\ngenerate = moons\ngenerate.k = 3", "line 9, generate"),
        ("k = 2\n[series a]\n[series b]\nstrategy = level1, level4", "line 11, strategy"),
        ("k = 2\n[series a]\n[series b]\nalgorithm = kmenas", "line 11, algorithm"),
        ("k = 2\n[serie a]", "line 9, [serie a]"),
        ("k = 2,\\\n 3\n[plot]\nx = nodez", "line 11, x"),
        ("k = 2\n[plot]\nx = k\ny = time.iteraton_s", "line 11, y"),
        ("k = 2\n[plot]\nx = k\ny = iteration_s", "line 11, y"),
        ("k = 2\n[plot]\nx = k\ny = inertia, phases_s.asign", "line 11, y"),
        ("k = 2\n[plot]\nx = k\ny = entropy_bits", "line 11, y"),
        ("k = 2\n[plot]\nx = k\ny = speedup", "line 11, y"),
        ("k = 2\n[plot]\nx = k\nkind = pie", "line 11, kind"),
        ("k = 2\n[plot]\nx = k\nwhere = k=3", "line 11, where"),
        ("k = 2\n[plot]\nx = k\ncolour = red", "line 11, colour"),
        ("k = 2\n[plot]\nx = k\nshow = efficiency", "line 11, show"),
        ("k = 2, 4\n[plot]\nx = k\nbaseline = k=3", "line 11, baseline"),
        ("k = 2, 4\n[plot]\nx = k\nbaseline = k=2, k=4", "line 11, baseline: the point 'k = 2' has several"),
        ("[case a]\nk = 2\nseed = 1, 2\n[case b]\nk = 4\n[plot]\nx = k\nbaseline = k=2", "line 15, baseline"),
        ("k = 2, 4\n[plot]\nx = k\nbaseline = k=2\nideal = linear", "line 12, ideal"),
        ("k = 2\n[plot]\nx = k\nover = seed", "line 11, over"),
        ("k = 2, 4\n[plot]\nx = k\nover = k", "line 11, over"),
        ("k = 2\n[plot]\nx = k\nspread = range", "line 11, spread"),
        ("k = 2\n[cause a]\nwhere = k=2", "line 9, text"),
        ("k = 2\n[cause a]\ntext = b\nerrors = 5", "line 11, errors"),
        ("k = 2\n[rival a]\nhardware = b\nseconds = 1", "line 9, rival"),
        ("k = 2\n[case a]\n[rival a]\nhardware = b\nseconds = 0", "line 12, seconds"),
        ("k = 2\nk = 3", "line 9: 'k'"),
    ],
)
def test_a_mistake_is_named_before_any_point_runs(text, place):
    assert f"e.ini, {place}" in sweep(HEAD + JOB + text, status=2).stderr
    assert not list(Path().glob("out/**/*.json"))


def dotted_keys(result):
    for key, value in result.items():
        yield key
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in dotted_keys(value))


@pytest.mark.parametrize(
    "command, algorithm, options",
    [
        ("run", "kmeans", ["--verify"]),
        ("run", "divisive", ["--schedule", "control=resident"]),
        ("run", "ecvq", ["--trials", 2]),
        ("run", "fuzzy-minimals", []),
        ("run", "fuzzy-minimals", ["--batch", 2]),
        ("run", "pic", []),
        ("run", "pic", ["--batch", 2]),
        pytest.param("tune", "kmeans", [], marks=large),
    ],
)
def test_every_key_of_a_result_may_be_asked_for(command, algorithm, options):
    taihusim("generate", "blobs", "-n", 48, "--out", "x.csv", "--labels", "t.txt")
    job = [command, algorithm, "x.csv", "-k", 3, "--max-iter", 2, "--truth", "t.txt", "--json", *options]
    keys = ", ".join(dotted_keys(json.loads(taihusim(*job).stdout)))
    text = f"columns = {keys}\n[job]\ncommand = {command}\nalgorithm = {algorithm}\nn = 48\nd = 2\nk = 3\n"
    assert len(sweep(HEAD + text, "--list").stdout.splitlines()) == 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_comments_capitals_and_line_ends(end):
    text = (
        "[experiment] # mine\nformat = 1  # checked\n[job]\nalgorithm = kmeans ; Lloyd\n"
        "shape = 512x4 #small\n"
        "k = 2, \\\n 3 # see notes.txt, page 2\nstrategy = level1 # printed\nno-fold = FALSE # quick\n"
        "schedule.double-buffer = TRUE, False\n[plot]\nx = k ; clusters\nwhere = k=2 # one\n"
    )
    sweep(text.replace("\n", end))
    assert column("k") == ["2", "2", "3", "3"] and column("schedule.double-buffer") == ["true", "false"] * 2
    assert set(column("status")) == {"ok"}
    assert "line 14, kind" in sweep((text + "kind = pie").replace("\n", end), status=2).stderr


def test_a_later_format_is_refused():
    assert "line 2, format" in sweep("[experiment]\nformat = 2\n" + JOB, status=2).stderr
    assert "line 2, format" in sweep("[experiment]\nFORMAT = 2\n" + JOB, status=2).stderr


def test_a_phase_that_no_point_enters_costs_no_point():
    assert "line 3, columns" in sweep(HEAD + "columns = phases_s.start\n" + JOB + "k = 2", status=2).stderr
    assert "1 from an earlier sweep" in sweep(HEAD + "columns = phases_s\n" + JOB + "k = 2").stdout
    assert float(rows()[0]["phases_s.assign"]) > 0


def test_names_stay_text_in_every_output():
    name = '=<b>&"x `touch ran`'
    sweep(HEAD + f"title = {name}\n" + JOB + f"k = 2, 4\n[series {name}]\n[series b]\n[plot]\nx = k\n")
    assert column("series")[0] == "'" + name
    assert words("out/e.svg").count(name) >= 2
    assert "Prediction: not measured on the real machine" in words("out/e.svg")
    assert "<b>" not in Path("out/e.html").read_text()
    assert Image.open("out/e.png").width >= 1200 and Path("out/e.pdf").read_bytes().startswith(b"%PDF")
    assert not Path("ran").exists()


@large
def test_generated_data_images_tuning_and_missing_data():
    Image.fromarray(np.uint8(np.arange(192).reshape(8, 8, 3))).save("in.png")
    done = sweep(
        HEAD + "columns = quality.adjusted_rand\ninstall = some-package\n[job]\nalgorithm = kmeans\nk = 2\n"
        "[case blobs]\ngenerate = blobs\ngenerate.k = 2\ngenerate.noise = 0.01\nn = 100\n"
        "[case image]\ndata = in.png\nsegmented = map.png\n"
        "[case tuned]\ncommand = tune\nshape = 512x4\n"
        f"[case absent]\ndata = {Path.cwd()}/absent.csv\n"
    )
    assert column("status") == ["ok", "ok", "ok", "skipped"]
    assert "install some-package" in done.stderr
    assert float(rows()[0]["quality.adjusted_rand"]) == 1
    picture = rows()[1]["segmented"]
    assert Image.open(f"out/{picture}").size == (8, 8)
    assert f"<img src='{picture}'" in Path("out/e.html").read_text()
    assert float(rows()[2]["time.iteration_s"]) > 0


def test_a_timing_that_is_filled_in_is_plotted():
    job = "[job]\nalgorithm = kmeans\nstrategy = level1-released\nn = 512\nd = 4\nk = 2\n[plot]\nx = k\n"
    for seconds in ["", "0.5"]:
        Path("t.csv").write_text(f"figure,level,dataset,n,d,k,nodes,seconds\n3,1,x,512,4,2,1,{seconds}\n")
        sweep(HEAD + "published = 3\n" + job, "--timings", "t.csv")
        assert column("published_s") == [seconds]
        assert ("published" in words("out/e.svg")) == (seconds != "")
        assert ("published timing" in Path("out/e.html").read_text()) == (seconds != "")
    error = float(column("time.iteration_s")[0]) / 0.5 - 1
    assert f"the worst {error:+.1%}" in Path("out/e.html").read_text()
    assert any("but for the hollow marks" in text for text in words("out/e.svg"))


def test_the_shipped_experiments_are_valid_and_cover_the_paper():
    keys = ["strategy", "n", "d", "k", "nodes"]
    covered = set()
    for path in (ROOT / "experiments").glob("*.ini"):
        said = taihusim("sweep", path.stem, "--out", "out", "--point", 0, status=2).stderr
        assert said.startswith("taihusim: --point"), said
        if path.stem.startswith(("figure", "table")) and path.stem != "figure10":  # that has no timings
            taihusim("sweep", path.stem, "--out", "out", "--gather", status=1)
            covered |= {tuple(row.get(key, "1") for key in keys) for row in rows(path.stem)}
    with open(ROOT / "published" / "sc18.csv") as file:
        paper = [{**row, "strategy": f"level{row['level']}-released"} for row in csv.DictReader(file)]
    assert covered == {tuple(row[key] for key in keys) for row in paper}


def test_usage():
    assert "one experiment" in refusal("sweep")
    assert "cannot read the experiment" in refusal("sweep", "none.ini")
    Path("file").touch()
    assert "--out" in refusal("sweep", "figure7", "--out", "file")
