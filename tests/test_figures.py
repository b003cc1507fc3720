"""The page that `taihusim figures` writes, on a few small experiments and two of the paper's."""

import base64
import csv
import functools
import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from program import ROOT, large, refusal, run, taihusim
from sweeps import HEAD, words

pytestmark = large

# Two curves whose published times are made up: the first dips at k = 8, and the second overtakes it there.
FIGURE9 = """title = Figure 9: a made-up one, with a title that is too long for one line of a phone
published = 9
[job]
algorithm = kmeans
n = 512
d = 4
k = 2..16 times 2
[series one]
strategy = level1-released
[series two]
strategy = level2-released
[plot]
x = k
[finding growth]
where = series=one, k=2, k=4
baseline = k=16
holds = 1..
text = <16> centroids take {range} times as long.
[finding share]
y = breakdown_s.dma
of = time.total_s
text = DMA takes at most {most}.
[finding outdated]
holds = 1..
text = It takes seconds.
[cause outdated]
errors = 0..100
text = It is too slow.
[cause made up]
where = series=one
text = <It> is made up.
"""
PUBLISHED = {1: [1, 3, 2.7, 9], 2: [2, 4, 2.5, 5]}
SMALL = {
    "figure9": FIGURE9,
    "figure10": "[job]\nalgorithm = kmeans\ndata = scene.png\nk = 2\nsegmented = map.png\n",
    "another": "[job]\nalgorithm = pic\nshape = 64x2\nk = 2\n[series a name that is long for a phone]\n"
    "[series b]\nnodes = 2\n[plot]\nkind = stacked\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A folder of shipped data with no microbenchmarks, after `figures` has run in it."""
    folder = tmp_path_factory.mktemp("figures")
    shutil.copytree(ROOT / "platforms", folder / "platforms")
    for name in ["published", "experiments"]:
        (folder / name).mkdir()
    for path in (ROOT / "published").glob("*.csv"):
        header, *lines = path.read_text().splitlines()
        kept = [line for line in lines if path.stem == "sc18" and line.startswith(("3,1,road", "table3"))]
        (folder / "published" / path.name).write_text("\n".join([header, *kept, ""]))
    with open(folder / "published" / "sc18.csv", "r+") as file:
        table = csv.DictWriter(file, file.read().splitlines()[0].split(","))
        for level, times in PUBLISHED.items():
            for k, seconds in zip([2, 4, 8, 16], times):
                table.writerow(dict(figure=9, level=level, n=512, d=4, k=k, nodes=1, seconds=seconds))
    for name in ["contents.cfg", "figure3.ini", "table3.ini"]:
        shutil.copy(ROOT / "experiments" / name, folder / "experiments")
    for name, text in SMALL.items():
        (folder / "experiments" / f"{name}.ini").write_text(HEAD + text)
    scene = np.zeros((8, 8, 3), np.uint8)
    scene[:2], scene[2:] = (200, 30, 10), (0, 60, 90)
    Image.fromarray(scene).save(folder / "experiments" / "scene.png")
    # The same job as one of Figure 9's, with another time in another figure.
    with open(folder / "platforms" / "taihulight.fit", "a") as file:
        file.write("timings 7 2 other 512 4 8 1 2.6\n")
    done = figures(folder)
    assert "k-means timings" in done.stdout
    untrue = re.findall(r"(\w+): left off the page.* \[finding (\w+)\]", done.stderr)
    assert untrue == [("figure9", "outdated")]
    return folder


def figures(folder, *options, command=taihusim):
    return command("figures", *options, cwd=folder, env={**os.environ, "TAIHUSIM_DATA_DIR": str(folder)})


def page_of(folder):
    return (folder / "results" / "index.html").read_text()


def section(folder, name):
    """Its text, with a space between cells."""
    markup = re.search(f"<section id='{name}'>(.*?)</section>", page_of(folder), re.S)[1]
    return html.unescape(re.sub("<.*?>", "", markup.replace("<td", " <td")))


def test_the_paper_comes_first_and_the_rest_in_groups(folder):
    page = page_of(folder)
    order = "part-1 figure3 figure9 figure10 table3 accuracy part-2 another".split()
    assert re.findall(r"<(?:h2|section) id='([-\w]+)'", page) == order
    assert set(re.findall(r"href='#([^']+)'", page)) == set(order)
    assert page.index("SC 2018") < page.index("<dt>LDM") < page.index("<section")
    assert "IEEE Access" in page and "DiMarco" not in page
    links = re.findall(r"(?:href|src|srcset)='([^#':]+)'", page)
    assert len(links) > 20 and all((folder / "results" / link).exists() for link in links)
    assert "taihusim sweep figure3" in section(folder, "figure3")
    assert (ROOT / "experiments" / "figure3.ini").read_text() in section(folder, "figure3")


def test_the_errors_and_the_worst_point_are_those_of_the_results(folder):
    with open(folder / "results" / "figure9.csv") as file:
        times = np.array([float(row["time.iteration_s"]) for row in csv.DictReader(file)])
    assert times[3] / 9 == min(times / np.ravel(list(PUBLISHED.values())))
    text = section(folder, "figure9").partition("The experiment's file")[0]
    assert "against 8 published timings" in text and "0 are within 15%" in text
    assert "fitted to 1 of these jobs, here or in another figure: two, k = 8." in text
    legend = {"published", "published, in the fit"}
    assert legend <= set(words(folder / "results" / "figure9.svg"))
    assert legend & set(words(folder / "results" / "figure3.svg")) == {"published, in the fit"}
    assert re.search(r"Worst point: one, k = 16, .* against 9.00 s .* Cause: <It> is made up\.", text)
    assert re.search(r"15%: two, k = 2 .* two, k = 16 \S+ Cause: No cause has been established", text)
    assert "too slow" not in text

    rows = json.loads((folder / "results" / "validate.json").read_text())["timings"]
    errors = np.array([row["error"] for row in rows if row["figure"] == "3"])
    median, mean, worst = np.median(abs(errors)), abs(errors).mean(), max(errors, key=abs)
    said = f"the median is {median:.1%}, the mean {mean:.1%} and the worst {worst:+.1%}"
    assert said in section(folder, "figure3") and "All were used to fit" in section(folder, "figure3")


def test_findings_follow_from_the_results(folder):
    record = json.loads((folder / "results" / "figure9.json").read_text())
    results = [point["result"] for point in record["points"]]
    two, four, _, sixteen = (result["time"]["iteration_s"] for result in results[:4])
    share = max(result["breakdown_s"]["dma"] / result["time"]["total_s"] for result in results)
    sentences = r"Result: <16> centroids take (\S+) to (\S+) times as long. DMA takes at most (\S+)%\.\n"
    said = re.search(sentences, section(folder, "figure9"))
    assert [float(number) for number in said.groups()] == pytest.approx(
        [sixteen / four, sixteen / two, 100 * share], rel=0.005)


def test_the_paper_is_on_the_page_before_the_studies_run(folder, tmp_path):
    """A study that cannot start stops the command, so the page is as a reader would find it at that time."""
    shutil.copytree(folder / "results", tmp_path / "results")
    shutil.rmtree(tmp_path / "results" / "another.points")
    (tmp_path / "results" / "another.points").touch()
    (tmp_path / "results" / "index.html").unlink()
    figures(folder, "--out", tmp_path / "results", command=functools.partial(taihusim, status=2))
    assert section(tmp_path, "table3") == section(folder, "table3")
    assert "Not finished yet" in section(tmp_path, "another") and "Not finished" not in page_of(folder)


def test_the_worst_microbenchmark_is_named(folder, tmp_path):
    shutil.copytree(folder / "results", tmp_path / "results")
    record = json.loads((folder / "results" / "validate.json").read_text())
    record["stream"] = [dict(kernel=name, published=2, simulated=2 + 2 * error, error=error)
                        for name, error in [("copy", 0.25), ("triad", -0.5)]]
    record["summary"].append({**record["summary"][0], "name": "stream", "title": "S", "largest_error": 0.5})
    (tmp_path / "results" / "validate.json").write_text(json.dumps(record))
    figures(folder, "--gather", "--out", tmp_path / "results")
    said = "<b>S</b> is worst at kernel = triad: 1 GB/s simulated against 2 published (-50.0%, too slow)"
    assert said in page_of(tmp_path)


def test_a_published_trend_is_not_claimed_for_the_simulation(folder):
    text = section(folder, "figure9")
    assert re.search(r"At k = 8, one dips by 10.0% as published, and rises by \S+ as simulated", text)
    assert "two is faster than one from k = 8 on as published, and at " in text


def test_table_iii_is_a_table(folder):
    job = ["--shape", "1400000x5", "-k", 240, "--nodes", 4, "--strategy", "level1-released"]
    speedup = 1.77 / run("kmeans", *job)["time"]["iteration_s"]
    row = rf"Bhimani et al.: a Tesla K20M GPU 1,400,000 240 5 4 1.77 s 25.3 ms \S+ ms 69.9× {speedup:.3g}×"
    assert re.search(row, section(folder, "table3"))


def test_a_map_has_its_original_and_a_key(folder):
    key = re.findall(r"background: (rgb\(.*?\))'></i> ([\d.]+%)", page_of(folder))
    assert key == [("rgb(0, 60, 90)", "75.0%"), ("rgb(200, 30, 10)", "25.0%")]
    (classes,) = (folder / "results" / "figure10.points").rglob("*map.png")
    assert np.array_equal(Image.open(classes), Image.open(folder / "experiments" / "scene.png"))
    assert page_of(folder).count("src='data:image/jpeg") == 1


def test_gathering_writes_the_same_page_and_no_input_is_replaced(folder):
    page = page_of(folder)
    figures(folder, "--gather")
    assert page_of(folder) == page
    shutil.copy(folder / "published" / "sc18.csv", folder / "table3.csv")
    assert "would overwrite --timings" in figures(folder, "--out=.", "--timings=table3.csv", command=refusal)


@pytest.fixture(scope="module")
def driver(folder):
    driver = pytest.importorskip("browser", reason="needs python3-selenium").start(folder / "profile")
    if driver is None:
        pytest.skip("needs chromium and chromium-driver")
    yield driver
    driver.quit()


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_is_readable(folder, driver, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    driver.get((folder / "results" / "index.html").as_uri())
    driver.execute_script("document.querySelectorAll('details').forEach(e => e.open = true)")
    assert driver.execute_script("return document.documentElement.scrollWidth") <= width
    sizes = "return [...document.querySelectorAll('body *')].map(e => getComputedStyle(e).fontSize)"
    assert min(float(size[:-2]) for size in driver.execute_script(sizes)) >= 13
    script = "return [...document.images].map(e => [e.currentSrc, e.width, e.naturalWidth])"
    images = driver.execute_script(script)
    assert len(images) == 6 and all(natural > 0 for _, _, natural in images)
    plots = [(source, shown) for source, shown, _ in images if source.endswith(".svg")]
    assert len(plots) == 4
    for source, shown in plots:
        svg = (folder / "results" / source.rpartition("/")[2]).read_text()
        scale = shown / float(re.search(r'viewBox="0 0 (\d+)', svg)[1])
        assert scale * min(map(float, re.findall(r'font-size="([\d.]+)"', svg))) >= 11
    assert not driver.get_log("browser")


@pytest.mark.skipif(shutil.which("pdftotext") is None, reason="needs poppler-utils")
def test_on_paper_a_heading_stays_with_its_plot(folder, driver):
    driver.get((folder / "results" / "index.html").as_uri())
    a4 = {"paperWidth": 8.27, "paperHeight": 11.69}
    pdf = base64.b64decode(driver.execute_cdp_cmd("Page.printToPDF", a4)["data"])
    sheets = subprocess.check_output(["pdftotext", "-", "-"], input=pdf).decode().split("\f")
    for opening, plot in [("Each CPE holds every centroid", "Clusters, k"), ("Five jobs that", "Rossbach")]:
        (sheet,) = [sheet for sheet in sheets if opening in sheet and "[experiment]" not in sheet]
        assert plot in sheet
