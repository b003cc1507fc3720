"""--report of a job, in two browsers: against the run's result and trace, and against hand counts."""

import functools
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from compiled import needs_compiler
from program import ROOT, large, run, taihusim
from reading import (
    ESCAPE,
    LAPTOP,
    PHONE,
    PROJECTOR,
    Page,
    check_cpe_can_be_inspected,
    check_span_can_be_read,
    times_in,
    track,
)

pytest_plugins = ["reading"]

AWKWARD = '<b>&"x'
SMALL = "kmeans --shape 2560x8 -k 4 --strategy level1 --no-fold"
LEVEL2 = "kmeans --shape 60000x784 -k 64 --strategy level2"
FOLDED = "kmeans --shape 256000x8 -k 4 --strategy level1 --max-iter 100"
HEADLINE = "kmeans --shape 1265723x196608 -k 2000 --nodes 4096 --strategy level3-released"
TABLES = "kmeans --shape 64x4096 -k 64 --nodes 8 --strategy level3-released"
TABLES += " --schedule collective=rabenseifner"
Made = Callable[[str], tuple[Path, dict[str, Any]]]


@pytest.fixture(scope="module")
def made(tmp_path_factory: pytest.TempPathFactory) -> Made:
    """From a job to its page and its result. Its trace lies beside the page. BLOBS is 150 x 4."""
    blobs = tmp_path_factory.mktemp("data") / "blobs.csv"
    taihusim("generate", "blobs", "--shape", "150x4", "-k", 3, "--out", blobs)

    @functools.cache
    def make(job: str) -> tuple[Path, dict[str, Any]]:
        path = tmp_path_factory.mktemp("page") / "report.html"
        words = [blobs if word == "BLOBS" else word for word in job.split()]
        result = run(*words, "--threads", 1, "--report", path, "--trace", path.with_suffix(".json"))
        assert path.stat().st_size < 2e6
        return path, result

    return make


def algorithms() -> list[str]:
    listing = taihusim("run", "--help").stdout.split("Algorithms")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()[1:]]


ADVICE = {
    "loops": "Faster inner loops",
    "idle": "A cut that uses all",
    "mpe": "to the CPEs would help",
    "bandwidth": "moving fewer bytes would help",
    "short": "of whole aligned lines",
    "overlap": "would keep it busier",
    "direct": "bring the data into LDM",
    "exchanges": "Fewer and longer exchanges",
    "latency": "smaller messages would not",
    "uplinks": "The uplinks are the narrowest",
    "bytes": "or another collective",
    "launches": "A launch costs the same",
    "start": "Faster iterations could save only",
}


def advice(page: Page) -> set[str]:
    """All the kinds that the page gives, so that each run also tests those that are not true of it."""
    text = page.text("#advice")
    return {kind for kind, words in ADVICE.items() if words in text}


# ---- Every page ----


@large
@pytest.mark.parametrize("algorithm", algorithms())
def test_every_algorithm_can_be_read_on_a_laptop_and_on_a_phone(
    page: Page, made: Made, algorithm: str
) -> None:
    path, result = made(f"{algorithm} BLOBS -k 3" + " --affinity gaussian" * (algorithm == "pic"))
    for screen in LAPTOP, PHONE:
        page.open(path, screen)
        page.check_fit()
        check_cpe_can_be_inspected(page)
        check_span_can_be_read(page)
    assert f"falls into {result['clusters']} cluster" in page.text("#clusters")
    assert page.count("#cut svg") > 0
    assert {
        "pic": "needs all 150 samples. What the CGs divide is the affinity matrix: the busiest has 3",
        "fuzzy-minimals": "needs all 150 samples. Each sample starts a descent, and those are what",
        "divisive": "The busiest of the 4 CGs begins with",
    }.get(algorithm, "The CGs divide the") in page.text("#cut")
    # Only a buffer of samples can be too large for them.
    is_roomy = result["ldm"]["buffers"].get("samples", 0) > 150 * 4 * int(result["precision"][1:]) / 8
    assert ("all the samples together are only" in page.text("#ldm .lead")) == is_roomy
    assert "100%" not in page.text("#ldm .lead")
    assert ("Not converged" in page.text("#headline")) != result["converged"]


@large
def test_the_main_point_is_on_the_first_screen(page: Page, made: Made) -> None:
    path, result = made(HEADLINE)
    page.open(path)
    dma, mpi = (result["breakdown_s"][kind] / result["time"]["total_s"] for kind in ("dma", "network"))
    assert {f"{dma:.0%}", f"{mpi:.0%}"} == set(re.findall(r"\d+%", page.text("h1")))
    assert page.is_in_view("#advice") and page.count("#headline .finding") == 0
    # Over the whole run the memory is far from its bandwidth, but not in the kernel that waits for it.
    assert result["bytes"]["dma"] < 0.4 * result["time"]["total_s"] * result["peak"]["dma_bytes_per_s"]
    assert advice(page) == {"bandwidth", "bytes"}
    assert "the samples 16,384 ways" in page.text("#cut .lead")
    assert "the dimensions 64 ways" in page.text("#cut .lead")
    assert {name: f"{size:,} B" for name, size in result["ldm"]["buffers"].items()}.items() <= {
        name: size for name, size, *_ in page.rows("#ldm")
    }.items()
    page.open(path, PHONE)
    page.check_fit()


def test_the_job_names_its_schedule_and_its_machine(page: Page, made: Made) -> None:
    page.open(made(f"{SMALL} --schedule sample-tile=2 --set ldm=128KiB --set dma-bandwidth=13GBps")[0])
    for setting in "--schedule sample-tile=2", "--set ldm=128KiB", "--set dma-bandwidth=13GBps", "--no-fold":
        assert setting in page.text("#job") and setting in page.script("title", "return e.textContent")


def test_names_stay_text(page: Page, tmp_path: Path) -> None:
    data = tmp_path / f"{AWKWARD}.csv"
    rows = "".join(f"{i % 5 + 20 * (i % 2)},{i % 3}\n" for i in range(40))
    data.write_text('"<b>&""x",</script><!--\n' + rows)
    run("kmeans", data, "-k", 2, "--init", "first", "--report", tmp_path / "report.html")
    page.open(tmp_path / "report.html")
    assert data.name in page.text("#job") and data.name in page.script("title", "return e.textContent")
    assert f"{data.name} falls into 2 clusters of 20 to 20 samples" in page.text("#clusters .lead")
    assert (page.text("#clusters .across"), page.text("#clusters .upwards")) == (AWKWARD, "</script><!--")
    assert page.each("#clusters .legend > span", "e.textContent") == ["0 (20)", "1 (20)"]


# ---- The first screen and its advice ----


def test_a_long_start_and_a_run_that_was_stopped_come_first(page: Page, made: Made) -> None:
    path, result = made("kmeans BLOBS -k 3 --max-iter 1")
    page.open(path)
    share = result["phases_s"]["start"] / result["time"]["total_s"]
    assert page.text("h1").startswith(f"The start takes {share:.0%}") and advice(page) == {"start"}
    assert "Not converged" in page.text("#headline .finding") and page.is_in_view("#headline .finding")


def test_idle_cpes_are_shown_and_the_advice_fits(page: Page, made: Made) -> None:
    cut = "--strategy level2 --schedule cpe-split=8:8:1 --schedule kernel=scalar"
    page.open(made(f"kmeans --shape 6000x512 -k 3 {cut}")[0])
    # 3 centroids make 3 parts, and each goes with 8 parts of the samples.
    assert "the centroids 3 ways, which leaves 40 of the 64 with nothing" in page.text("#cut .lead")
    assert "24 CPEs with a share" in page.text("#cut .idle") and "40 idle CPEs" in page.text("#cut .idle")
    assert "in 3 parts" in page.each("#cut svg text", "e.textContent")
    assert advice(page) - {"overlap"} == {"idle"}


# For a kind of advice: a job, a change that follows the advice, and one that does not.
REMEDIES = {
    "latency": (f"{SMALL} --nodes 2 --set network-latency=1ms", "--nodes 1", "--shape 2560x1"),
    "uplinks": (f"{TABLES} --set supernode-nodes=4 --set uplinks=1", "--set uplinks=8", "--set spawn=1us"),
    "launches": (f"{SMALL} --max-iter 4 --set spawn=1ms", "--schedule control=resident", "--nodes 2"),
    "exchanges": (f"{TABLES} --shape 9000x512 --nodes 1", "--strategy level2", "--set dma-bandwidth=99GBps"),
}


@pytest.mark.parametrize("kind", REMEDIES)
def test_advice_helps(page: Page, made: Made, kind: str) -> None:
    job, remedy, no_remedy = REMEDIES[kind]
    path, result = made(job)
    page.open(path)
    assert advice(page) == {kind}
    assert total_s(f"{job} {remedy}") < 0.8 * result["time"]["total_s"] < total_s(f"{job} {no_remedy}")


@functools.cache
def total_s(job: str) -> float:
    return float(run(*job.split())["time"]["total_s"])


def test_the_roofline_agrees_with_the_heading(page: Page, made: Made) -> None:
    path, result = made(LEVEL2)
    page.open(path)
    assert page.text("h1").startswith("Arithmetic") and "loops" in advice(page)
    assert ("overlap" in advice(page)) == ("DMA" in page.text("h1")) and advice(page) <= {"loops", "overlap"}
    assert total_s(f"{LEVEL2} --schedule double-buffer=true") < 0.8 * result["time"]["total_s"]
    of_peak = result["flops"] / result["breakdown_s"]["compute"] / result["peak"]["flops_per_s"]
    lead = page.text("#roofline .lead")
    said = re.search(r"bandwidth would limit.* below that roof by arithmetic.* ([\d.]+)%", lead)
    assert said and float(said[1]) == pytest.approx(100 * of_peak, abs=0.5)


@large
def test_pic_is_told_by_its_matrix_and_its_heaviest_kernel(page: Page, made: Made) -> None:
    path, result = made("pic --affinity gaussian --shape 3000x2 -k 2 --max-iter 60 --schedule matrix=stored")
    page.open(path)
    assert max(result["phases_s"], key=result["phases_s"].get) == "multiply"  # most rounds are folded
    assert "multiply" in page.text("#replay .lead") and "multiply" in page.text("#advice")
    assert advice(page) == {"bandwidth"}
    assert "samples" not in page.text("#ldm .lead") + page.text("#costs .lead")


# ---- A compiled program ----


@pytest.fixture(scope="module")
def programs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with the pages of tests/reported in each of its forms, and one that compares two of them."""
    folder, sources = tmp_path_factory.mktemp("programs"), ROOT / "tests" / "reported"
    taihusim("cc", "-host", "-c", sources / "host.c", cwd=folder)
    for form in "PLAIN", "DIRECT", "HASTY":
        taihusim("cc", "-slave", "-O2", f"-D{form}", "-c", sources / "slave.c", cwd=folder)
        taihusim("cc", "-hybrid", "host.o", "slave.o", "-o", form, cwd=folder)
    taihusim("exec", "--report", "plain.html", "./PLAIN", "fill", cwd=folder)
    taihusim("exec", "--report", "direct.html", "./DIRECT", cwd=folder)
    taihusim("exec", "--report", "hasty.html", "--check", "./HASTY", cwd=folder, status=1)
    taihusim("compare", "direct.html", "plain.html", "--out", "both.html", cwd=folder)
    return folder


@large
@needs_compiler
def test_loads_are_not_dma_and_a_hazard_comes_first(page: Page, programs: Path) -> None:
    page.open(programs / "hasty.html")
    assert "--check has" in page.text("h1") and advice(page) == set()
    assert "buffer in flight" in page.text("#headline .finding") and page.is_in_view("#headline .remarks")

    page.open(programs / "both.html")
    changes = {name: change for name, _, _, change in page.rows("#outcomes")}
    assert changes["bytes: DMA"] == "the same"
    assert changes["waiting for loads and stores of main memory"].startswith("\u00f7")
    assert "loads and stores" in page.text('#headline [data-run="A"] p')

    page.open(programs / "direct.html")
    assert "loads and stores" in page.text("h1") and "DMA" not in page.text("h1")
    assert advice(page) == {"direct"}

    # A double-click zooms. A click chooses, and the way to the source is the readout's button.
    point = page.point_in(track("CPE 5"), 0.25)
    whole = times_in(page.text(".window"))[0]
    page.pointer("mouse", point, *["pointerDown", "pointerUp"] * 2)
    assert times_in(page.text(".window"))[0] == pytest.approx(whole / 4, rel=0.01)
    assert page.count(".line.chosen") == 0 and page.readout().startswith("CPE 5")
    page.hover((point[0], point[1] + 8))
    assert page.readout().startswith("CPE 5")
    place = page.text("#readout .to-line")
    page.click("#readout .to-line")
    assert page.script(".line.chosen", "return e.dataset.place") == place

    page.open(programs / "plain.html")
    assert advice(page) == {"mpe"}


def test_a_page_of_the_last_release_can_be_compared(page: Page, made: Made, tmp_path: Path) -> None:
    stored = tmp_path / "stored.html"  # its parts of data, without the scripts that drew them
    stored.write_bytes(gzip.decompress((ROOT / "tests" / "released" / "report.html.gz").read_bytes()))
    taihusim("compare", stored, made(SMALL)[0], "--out", tmp_path / "both.html")
    page.open(tmp_path / "both.html")
    assert "of the time" in page.text('#headline [data-run="A"] p') and page.count("#timeline .plot") == 2


# ---- The replay ----

FRAMES = """
const all = (selector, value) => [...document.querySelectorAll(selector)].map(value);
const frame = () => ({
    clock: document.querySelector(".clock").textContent.replace("\\u00a0", " "),
    controller: document.querySelector(".serving").textContent,
    served: all(".cpe.served", (e) => Number(e.dataset.cpe)),
    buses: all(".bus.busy", (e) => e.dataset.part - 65).filter((bus) => bus < 4),
    steps: all(".doing li", (e) => [e.firstChild.textContent, e.lastChild.textContent.split(",")[0]]),
    signs: all(".cpe", (e) => e.lastChild.textContent),
    clipped: document.querySelector(".doing").scrollHeight - document.querySelector(".doing").clientHeight,
});
return Array.from({ length: 400 }, () => (e.click(), frame()));
"""


@pytest.mark.parametrize("job", [LEVEL2, pytest.param(HEADLINE, marks=large)])
def test_each_frame_of_the_replay_agrees_with_itself(page: Page, made: Made, job: str) -> None:
    page.open(made(job)[0])
    page.set(".slider", 0)
    frames = page.script(".step", FRAMES)
    for frame in frames:
        assert set(frame["signs"]) == {sign for sign, _ in frame["steps"]} and frame["clipped"] <= 0
        for cpe in frame["served"]:
            assert frame["buses"] == [cpe // 16] and frame["controller"].endswith(f"serves CPE {cpe}")
        if any(name.startswith(": get") for _, name in frame["steps"]):
            assert "idle" not in frame["controller"]
    assert {len(frame["served"]) for frame in frames} == {0, 1}
    steps = {tuple(step) for frame in frames for step in frame["steps"]}
    assert len(steps) == len({sign for sign, _ in steps}) > 3
    clock = [times_in(frame["clock"])[0] for frame in frames]
    assert all(earlier < later for earlier, later in zip(clock, clock[1:]))


def test_the_replay_and_the_timeline_have_one_clock(page: Page, made: Made) -> None:
    page.open(made(LEVEL2)[0])
    page.set(".slider", 6000)
    now = times_in(page.text(".clock"))[0]
    page.set(".pace", "time")
    assert times_in(page.text(".clock"))[0] == pytest.approx(now, abs=1e-9)
    assert page.script(".slider", "return e.value") != "6000"

    page.hover(page.point_in('[data-cpe="20"]'))
    in_mesh = page.readout().splitlines()[1:3]
    page.click(".zoom-replay")
    page.hover((round(page.box(".cursor")["left"]), page.point_in(track("CPE 20"))[1]))
    length, start = times_in(page.text(".window"))
    plot = page.box(".plot")
    across = (page.box(".cursor")["left"] - plot["left"]) / plot["width"]
    assert start + across * length == pytest.approx(now, abs=0.02 * length)
    assert page.readout().splitlines()[:3] == ["CPE 20", *in_mesh]


def test_the_replay_plays(page: Page, made: Made) -> None:
    page.open(made(SMALL)[0])
    page.set(".slider", 0)
    assert "64 CPEs: bookkeeping" in page.text(".doing")
    page.click(".step")
    assert "64 CPEs: get centroids, 128 B" in page.text(".doing")  # 4 x 8 values of 4 bytes
    first, deadline = page.text(".clock"), time.monotonic() + 60
    page.click(".play")
    while page.text(".clock") == first:
        assert time.monotonic() < deadline
    page.click(".play")
    assert page.text(".play") == "Play"


# ---- The timeline ----

NAMES = {
    "compute": "compute",
    "DMA": "dma",
    "register buses": "register",
    "MPI": "network",
    "launches": "other",
}
NAMES |= {"waiting for others": "wait", "folded": "folded", "left out": "left-out"}
# Firefox may scroll by a part of a pixel, and its screenshot is then a row off.
TO_THE_TOP = """
    document.body.style.top = 0;
    e.scrollIntoView();
    Object.assign(document.body.style, { position: "relative", top: `${-Math.round(scrollY)}px` });
    scrollTo(0, 0);"""
# The browsers round a box that lies between pixels in different ways.
ON_WHOLE_PIXELS = """
    const box = e.getBoundingClientRect();
    e.parentNode.style.height = `${e.parentNode.offsetHeight}px`;
    const [left, top, width] = [box.left, box.top, box.width].map((length) => `${Math.round(length)}px`);
    Object.assign(e.style, { position: "fixed", margin: 0, left, top, width });"""


def shares_of_picture(page: Page, tracks: list[str]) -> dict[str, dict[str, float]]:
    """For each track, each kind's share of its pixels on the screen. The legend tells the kinds' colours."""
    page.each(".marks, .cursor, .frame, #readout", "e.remove()")  # what lies on top
    page.script("#timeline .legend", TO_THE_TOP)
    page.script("#timeline .plot", ON_WHOLE_PIXELS)
    picture = page.picture()

    def pixels(box: dict[str, float], inset: int) -> list[Any]:
        left, top, right, bottom = (int(box[side] + 0.5) for side in ("left", "top", "right", "bottom"))
        corners = (left + inset, top + inset, right - inset, bottom - inset)
        return list(picture.crop(corners).getdata())

    swatches = page.each(
        "#timeline .legend .swatch", "[e.parentNode.textContent, e.getBoundingClientRect().toJSON()]"
    )
    kinds = {colour: NAMES[name] for name, box in swatches for colour in pixels(box, 3)}
    kinds[255, 255, 255] = "idle"
    boxes = dict(page.each(".track", "[e.dataset.track, e.getBoundingClientRect().toJSON()]"))
    counts = {name: Counter(kinds[colour] for colour in pixels(boxes[name], 0)) for name in tracks}
    return {name: {kind: n / sum(own.values()) for kind, n in own.items()} for name, own in counts.items()}


def shares_of_time(path: Path, start: float, length: float) -> dict[str, Counter[str]]:
    """The same of the trace, within a window, for the tracks of the ranks and of the busiest CG."""
    trace = json.loads(path.with_suffix(".json").read_text())
    busiest = trace["otherData"]["breakdown_rank"] + 1
    threads = [event for event in trace["traceEvents"] if event["name"] == "thread_name"]
    names = {
        e["tid"]: e["args"]["name"] for e in threads if e["pid"] == busiest or "rank" in e["args"]["name"]
    }
    shares: dict[str, Counter[str]] = {name: Counter() for name in names.values()}
    for event in trace["traceEvents"]:
        if event["ph"] == "X" and event["tid"] in names:
            within = min((event["ts"] + event["dur"]) / 1e6, start + length) - max(event["ts"] / 1e6, start)
            shares[names[event["tid"]]][event["cat"]] += max(within, 0) / length  # type: ignore[assignment]
    return shares


def check_shares(drawn: dict[str, float], spent: Counter[str], margin: float) -> None:
    for kind in NAMES.values():
        assert drawn.get(kind, 0) == pytest.approx(spent[kind], abs=margin), kind


@pytest.mark.parametrize(
    "job, screen",
    [
        (SMALL, LAPTOP),
        (LEVEL2, PHONE),
        (FOLDED, LAPTOP),
        pytest.param("pic --affinity gaussian BLOBS -k 3 --max-iter 300", PHONE, marks=large),
    ],
)
def test_each_kind_has_its_share_of_the_pixels(
    page: Page, made: Made, job: str, screen: tuple[int, int]
) -> None:
    path, result = made(job)
    page.open(path, screen)
    spent = shares_of_time(path, 0, result["time"]["total_s"])
    # Only these two pages have room for every launch that the trace has.
    of_mesh = [name for name in spent if "CPE" in name or "bus" in name or "controller" in name]
    tracks = [name for name in spent if "rank" in name] + (of_mesh if job in (SMALL, LEVEL2) else [])
    for name, drawn in shares_of_picture(page, tracks).items():
        check_shares(drawn, spent[name], 0.002)


def test_folded_rounds_have_no_order_and_leave_no_cpe_idle(page: Page, made: Made) -> None:
    path, result = made(FOLDED)
    page.open(path)
    assert " of the 200 kernel launches" in page.text(".left-out")  # to assign, and to count changes
    assert advice(page) == {"short"}  # each request is one sample of 32 B
    assert total_s(f"{FOLDED} --schedule sample-tile=64") < 0.5 * result["time"]["total_s"]
    page.hover(page.point_in(".track.strong"))
    assert "folded rounds" in page.readout() and "DMA" in page.readout() and "compute" in page.readout()
    assert shares_of_picture(page, ["CPE 5"])["CPE 5"]["folded"] > 0.9

    # Any part of the folded rounds looks like the whole of them.
    page.click(page.point_in(".track.strong", 0.9))
    page.click(".zoom-in")
    spent = Counter(
        {kind: time_s / result["time"]["total_s"] for kind, time_s in result["breakdown_s"].items()}
    )
    check_shares(shares_of_picture(page, ["rank 0"])["rank 0"], spent, 0.01)


@pytest.mark.parametrize("way", ["zoom in", "next detail", "the mark"])
def test_zooming_leads_to_the_detail(page: Page, made: Made, way: str) -> None:
    page.open(made(FOLDED)[0])
    if way == "the mark":
        page.click(page.point_in(track("detail"), 0.002))
    for button in {"zoom in": [".zoom-in"] * 7, "next detail": [".zoom-detail"], "the mark": []}[way]:
        page.click(button)
    page.press("\ue00c")
    drawn = shares_of_picture(page, ["CPE 5"])["CPE 5"]
    assert drawn.get("compute", 0) + drawn.get("dma", 0) > 0.5


def test_what_is_chosen_stays_chosen_and_a_projector_gets_large_type(page: Page, made: Made) -> None:
    page.open(made(SMALL)[0], PROJECTOR)
    sizes = page.each(".track span, .axis span", "parseFloat(getComputedStyle(e).fontSize)")
    sizes += page.each(".figure text", "parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a")
    assert min(sizes) > 20

    # The mouse passes other spans on its way to the button.
    page.click(page.point_in(track("CPE 5"), 0.25))
    chosen = page.readout()
    page.hover(page.point_in(".track.strong", 0.1))
    assert page.readout() != chosen
    for _ in range(2):
        page.click(".zoom-in")
    length, start = times_in(page.text(".window"))
    span_length, span_start = times_in(chosen.splitlines()[2])
    assert page.text("#readout") == chosen and span_start <= start + length / 2 <= span_start + span_length
    page.press(ESCAPE)
    assert page.script(".frame.chosen", "return e.hidden")

    page.click('[data-cpe="9"]')
    before = page.readout()
    page.hover(page.point_in('[data-cpe="14"]'))
    page.click(page.point_in(".slider", 0.9))
    assert page.each(".cpe.chosen", "e.dataset.cpe") == ["9"]
    assert page.text("#readout").startswith("CPE 9,") and page.text("#readout") != before


# ---- The fat tree ----


@large
def test_the_fat_tree_carries_what_a_ring_sends(page: Page, made: Made) -> None:
    # Of the ring's 32 hops, 24 stay in a node, 6 in a supernode, and 2 cross. Most of its rounds are folded.
    job = "kmeans --shape 9000x512 -k 64 --strategy level2 --nodes 8 --schedule collective=ring"
    path, result = made(f"{job} --set supernode-nodes=4")
    page.open(path)
    data = json.loads(page.script("#run", "return e.textContent"))
    hop_bytes = result["bytes"]["network"] / 32
    assert data["network"]["reach_bytes"] == pytest.approx([24 * hop_bytes, 6 * hop_bytes, 2 * hop_bytes])
    assert "8 nodes in 2 supernodes" in page.script("#network svg", "return e.textContent")

    # One hop leaves each node. Its bar is read against the axis.
    bars = """[aria-label="Each node's link is busy"]"""
    labels = page.each(f"{bars} text", "[e.textContent.replace('\\u00a0', ' '), e.y.baseVal[0].value]")
    seconds_a_pixel = times_in(labels[-1][0])[0] / (labels[0][1] - labels[-1][1])
    loads = [height * seconds_a_pixel for height in page.each(f"{bars} rect", "e.height.baseVal.value")]
    assert loads == pytest.approx([hop_bytes / data["machine"]["network-bandwidth"]] * 8, rel=0.01)


def test_no_tree_is_drawn_for_a_torus(page: Page, made: Made) -> None:
    page.open(made("kmeans --shape 9000x512 -k 64 --nodes 8 --set topology=TORUS:2,4")[0])
    assert "what-if torus" in page.text("#network") and "supernode" not in page.text("#network")
