"""--report, in headless Chromium."""

import json
import re

import pytest
from program import large, run, taihusim

browser = pytest.importorskip("browser", reason="needs python3-selenium")
wait = pytest.importorskip("selenium.webdriver.support.wait")

AWKWARD = '<b>&"x'


class Page:
    def __init__(self, driver, path):
        self.driver, self.path = driver, path

    def open(self, *job):
        result = run(*job, "--report", self.path)
        assert self.path.stat().st_size < 2e6
        self.driver.get(self.path.as_uri())
        return result

    def script(self, selector, code):
        return self.driver.execute_script(f"const e = document.querySelector(arguments[0]); {code}", selector)

    def text(self, selector):
        return self.script(selector, "return e.innerText").replace("\xa0", " ")

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def slide(self, value):
        self.script("#slider", f"e.value = {value}; e.dispatchEvent(new Event('input'))")
        return self.mesh()

    def mesh(self):
        return self.script("#mesh", "return e.innerHTML")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    started = browser.start(tmp_path_factory.mktemp("profile"))
    if started is None:
        pytest.skip("needs chromium and chromium-driver")
    yield started
    started.quit()


@pytest.fixture
def page(driver, tmp_path):
    """Every test also checks that the console stays empty, and that the page asks for nothing."""
    opened = Page(driver, tmp_path / "report.html")
    yield opened
    assert driver.get_log("browser") == []
    messages = [json.loads(entry["message"])["message"] for entry in driver.get_log("performance")]
    requests = [m["params"] for m in messages if m["method"] == "Network.requestWillBeSent"]
    urls = {r["request"]["url"] for r in requests if r["documentURL"] == opened.path.as_uri()}
    assert {url for url in urls if not url.startswith("data:")} == {opened.path.as_uri()}
    assert not re.search(r"\b(NaN|undefined|Infinity|null)\b", opened.script("main", "return e.innerHTML"))


@large
@pytest.mark.parametrize(
    "options, point, cut",
    [
        ("--shape 100000x512 -k 500 --strategy level3-released", "register buses", "the dimensions 64 ways"),
        ("--shape 1265723x3072 -k 2000 --strategy level2-released --nodes 4096", "", "16,384 ways"),
    ],
)
def test_the_main_point_is_on_the_first_screen(page, options, point, cut):
    result = page.open("kmeans", *options.split())
    share = max(result["breakdown_s"].values()) / result["time"]["total_s"]
    assert point in page.text("h1") and f"{share:.0%} of the time" in page.text("h1")
    assert page.script("#figures", "return e.getBoundingClientRect().bottom < innerHeight")
    assert cut in page.text("#cut .lead")
    for name, size in result["ldm"]["buffers"].items():
        assert f"{name} {size:,} B" in page.text("#ldm")
    assert len({page.slide(value) for value in range(0, 10001, 1430)}) > 1


def test_the_controls_move_the_mesh_and_the_timeline(page):
    page.open("kmeans", "--shape", "2560x8", "-k", 4, "--strategy", "level1")
    first = page.slide(0)
    assert "64 CPEs: get centroids, 128 B" in page.text("#doing")  # 4 x 8 values of 4 bytes
    page.click("#play")
    wait.WebDriverWait(page.driver, 60, 0.05).until(lambda _: page.mesh() != first)
    page.click("#play")
    assert page.text("#play") == "Play"
    assert page.slide(0) == first
    page.click("#step")
    assert page.mesh() != first

    def picture(button):
        page.click(button)
        return page.script("#tracks", "return e.toDataURL()")

    whole = picture("#zoom-all")
    assert len({whole, picture("#zoom-in"), picture("#zoom-replay")}) == 3
    assert picture("#zoom-all") == whole


@large
def test_the_fat_tree_carries_what_a_ring_sends(page):
    # Of the ring's 32 hops, 24 stay in a node, 6 in a supernode, and 2 cross. Most of its rounds are folded.
    result = page.open("kmeans", *"--shape 9000x512 -k 64 --strategy level2 --nodes 8".split(),
                       "--schedule", "collective=ring", "--set", "supernode-nodes=4")
    sent = json.loads(page.script("#run", "return e.textContent"))["network"]["reach_bytes"]
    assert sent == pytest.approx([result["bytes"]["network"] * hops / 32 for hops in (24, 6, 2)])
    assert "8 nodes in 2 supernodes" in page.script("#network svg", "return e.textContent")


def test_names_stay_text(page, tmp_path):
    data = tmp_path / f"{AWKWARD}.csv"
    rows = "".join(f"{i % 5 + 20 * (i % 2)},{i % 3}\n" for i in range(40))
    data.write_text('"<b>&""x",</script><!--\n' + rows)
    page.open("kmeans", data, "-k", 2, "--init", "first")
    assert data.name in page.text("#job") and data.name in page.driver.title
    assert f"{data.name} falls into 2 clusters of 20 to 20 samples" in page.text("#clusters .lead")
    labels = page.script("#clusters", "return [...e.querySelectorAll('text')].map(t => t.textContent)")
    assert AWKWARD in labels and "</script><!--" in labels
    assert page.script("#clusters", "return e.querySelectorAll('b').length") == 0


def algorithms():
    listing = taihusim("run", "--help").stdout.split("Algorithms")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()[1:]]


@large
@pytest.mark.parametrize("algorithm", algorithms())
def test_every_algorithm_has_a_whole_page(page, tmp_path, algorithm):
    taihusim("generate", "blobs", "--shape", "200x3", "-k", 3, "--out", tmp_path / "blobs.csv")
    result = page.open(algorithm, tmp_path / "blobs.csv", "-k", 3, "--threads", 1)
    assert all(page.script("main", "return [...e.querySelectorAll('.lead')].map(p => p.innerText)"))
    assert f"falls into {result['clusters']} cluster" in page.text("#clusters")
    assert page.script("#cut", "return e.querySelectorAll('svg').length") > 0
