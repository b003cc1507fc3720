"""The plots of a sweep, and the numbers in them."""

from pathlib import Path

import numpy as np
import pytest

from program import run
from sweeps import HEAD, JOB, column, rows, sweep, words


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def numbers(key, name="e"):
    return np.array([float(row[key]) for row in rows(name)])


def text_of(svg):
    return " ".join(filter(None, words(svg)))


def test_bars_and_maps():
    sweep(
        HEAD + JOB + "k = 4\nset.ldm = 64KiB\n[case short]\n[case long]\nd = 4096\n"
        "[series one]\n[series three]\nstrategy = level3\nset.spawn = 1s\n"
        "[plot bars]\nkind = bars\nx = case\n[plot parts]\nkind = stacked\n"
        "[plot map]\nkind = best\nx = case\ny = set.ldm\n"
    )
    assert {"one", "three", "does not fit"} <= set(words("out/e-bars.svg"))
    assert {"arithmetic", "waiting for DMA", "short, three", "does not fit"} <= set(words("out/e-parts.svg"))
    assert {"Job: n = 512, k = 4, nodes = 1", "long: d = 4,096"} <= set(words("out/e-bars.svg"))
    totals = [text for text in words("out/e-parts.svg") if text.endswith((" s", " us"))]
    assert len(totals) == 3  # a bar that is too short to see has one too
    # A second's spawn loses, but for where nothing else fits.
    cells = [text for text in words("out/e-map.svg") if text[:2] in ("A ", "B ")]
    assert [cell[0] for cell in cells] == ["A", "B"] and cells[1].endswith(" s")


def test_a_series_of_one_point_keeps_its_name():
    sweep(HEAD + JOB + "k = 2\nnodes = 1, 2\n[series all]\n[series one]\nnodes = 2\n[plot]\nx = nodes\n")
    assert {"all", "one"} <= set(words("out/e.svg"))


def test_speedup_and_efficiency():
    sweep(
        HEAD + JOB + "k = 2, 8\nnodes = 2, 4, 8\n"
        "[plot]\nx = nodes\nbaseline = nodes=2\n"
        "[plot share]\nx = nodes\nbaseline = nodes=2\nshow = efficiency\n"
        "[plot fixed]\nkind = bars\nx = nodes\nbaseline = nodes=2, k=2\nideal = none\n"
    )
    times = numbers("time.iteration_s").reshape(2, 3)
    speedups = times[:, :1] / times
    assert [row["curve"] for row in rows("e.plot")] == ["k = 2"] * 3 + ["k = 8"] * 3
    assert numbers("speedup", "e.plot") == pytest.approx(speedups.ravel())
    assert list(numbers("ideal", "e.plot")) == [1, 2, 4] * 2
    assert numbers("efficiency", "e-share.plot") == pytest.approx((speedups / [1, 2, 4]).ravel())
    assert numbers("speedup", "e-fixed.plot") == pytest.approx(times[0, 0] / times.ravel())
    assert {"ideal", "Speed-up", "Baseline: nodes = 2", "Job: n = 512, d = 4"} <= set(words("out/e.svg"))
    assert "ideal" not in words("out/e-fixed.svg")


def test_a_series_as_the_baseline_and_weak_scaling():
    sweep(
        HEAD + JOB + "k = 2\n[case small]\nnodes = 1\n[case large]\nnodes = 4\nn = 2048\n"
        "[series slow]\nschedule.kernel = scalar\n[series fast]\nschedule.kernel = vector\n"
        "[plot]\nx = nodes\nbaseline = series=slow\nwhere = series=fast\n"
        "[plot weak]\nx = nodes\nbaseline = nodes=1\nscaling = weak\nshow = efficiency\n"
    )
    times = numbers("time.iteration_s").reshape(2, 2)
    assert numbers("speedup", "e.plot") == pytest.approx(times[:, 0] / times[:, 1])
    assert "ideal" not in words("out/e.svg")
    assert numbers("efficiency", "e-weak.plot") == pytest.approx((times[0] / times).T.ravel())


def test_mean_and_spread_over_seeds():
    job = "[job]\nalgorithm = kmeans\ngenerate = moons\nn = 60\nd = 2\ninit = random\nmax-iter = 1\n"
    sweep(HEAD + job + "seed = 1..4\nk = 3, 5\n[plot]\nx = k\ny = inertia\nover = seed\n")
    inertia = numbers("inertia").reshape(4, 2)
    assert inertia.std(axis=0).min() > 0
    assert numbers("value", "e.plot") == pytest.approx(inertia.mean(axis=0))
    assert numbers("deviation", "e.plot") == pytest.approx(inertia.std(axis=0, ddof=1))
    assert numbers("least", "e.plot") == pytest.approx(inertia.min(axis=0))
    assert numbers("most", "e.plot") == pytest.approx(inertia.max(axis=0))
    said = text_of("out/e.svg")
    assert "Means of 4 runs over seed" in said and "computed from the data" in said
    assert "Prediction" not in said


def test_a_point_that_overflows_main_memory_says_so():
    plots = "[plot]\nx = n\n[plot parts]\nkind = stacked\n"
    plots += "[plot gain]\nx = n\nwhere = case=a\nbaseline = case=b\n[finding n]\ny = time.total_s\n"
    plots += "text = At most {most}.\nholds = ..0.001\n"  # which b's time, of a job that cannot run, is not
    sweep(HEAD + JOB + "k = 2\nset.memory = 1MiB\n[case a]\n[case b]\nn = 1e6\n" + plots)
    job = ["kmeans", "--shape", "1e6x4", "-k", 2, "--strategy", "level1", "--set", "memory=1MiB"]
    result = run(*job)
    (warning,) = result["warnings"]
    assert column("status") == ["ok", "ok"] and column("message") == ["", "warning: " + warning]
    for name in ["e", "e-parts", "e-gain", "e.narrow"]:
        assert f"at 1 point a CG would need up to {result['memory']['peak_bytes'] / 1e6:.2f} MB" in text_of(
            f"out/{name}.svg"
        )
    assert "!" in words("out/e.svg") and warning in Path("out/e.html").read_text()
    assert result["time"]["total_s"] > 0.001 and "At most" in Path("out/e.html").read_text()


def test_marks_are_named_where_x_is_a_result():
    sweep(HEAD + JOB + "k = 3, 17\n[plot]\nalong = k\nx = bytes.dma\ny = phases_s.assign\n")
    said = {"3", "17", "Beside the marks: k", "Moved by DMA (B)", "Time: assign (s)"}
    assert said <= set(words("out/e.svg"))


def test_a_plot_along_the_iterations():
    Path("x.csv").write_text("\n".join(str(x**2) for x in range(40)))
    job = "[job]\nalgorithm = kmeans\ndata = x.csv\ninit = first\nk = 2, 4\n[plot]\nx = iteration\n"
    sweep(HEAD + job)
    for k in [2, 4]:
        times = run("kmeans", "x.csv", "-k", k, "--init", "first")["time"]["iterations_s"]
        curve = [row for row in rows("e.plot") if row["curve"] == f"k = {k}"]
        assert len(times) > 2 and [int(row["iteration"]) for row in curve] == list(range(1, len(times) + 1))
        assert [float(row["value"]) for row in curve] == pytest.approx(times)
    assert {"Iteration", "k = 4"} <= set(words("out/e.svg"))
    assert "line 10, y: 'inertia' is one value" in sweep(HEAD + job + "y = inertia", status=2).stderr


@pytest.mark.parametrize("spawns, least, most", [("3ms, 0.1s", 0.05, 0.1), ("1ms, 1s", 0.01, 1)])
def test_a_logarithmic_axis_is_labelled_all_along(spawns, least, most):
    sweep(HEAD + JOB + f"k = 2\nset.spawn = {spawns}\n[plot]\nx = set.spawn\nlog = y\n")
    labels = [float(text) for text in words("out/e.svg") if text.replace(".", "").isdigit()]
    assert len(labels) >= 3 and min(labels) <= least and max(labels) >= most
    assert np.diff(np.log10(sorted(labels))).max() <= 1.001
