"""Using a report as its reader does, in Chromium and in Firefox: by mouse, keyboard, finger and eye.

A test file names this in pytest_plugins, to get the fixture `page`.
PYTEST_DONT_REWRITE: it is imported first.
"""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

browser = pytest.importorskip("browser", reason="needs python3-selenium")
Image = pytest.importorskip("PIL.Image", reason="needs python3-pil")

LAPTOP, PHONE, PROJECTOR = (1280, 720), (390, 844), (1920, 1080)
# WebDriver's codes.
LEFT, UP, RIGHT, DOWN, ENTER, ESCAPE = "\ue012", "\ue013", "\ue014", "\ue015", "\ue007", "\ue00c"
UNITS = {"ns": 1e-9, "\u00b5s": 1e-6, "ms": 1e-3, "s": 1}
Point = tuple[int, int]


def times_in(text: str) -> list[float]:
    """In seconds."""
    return [float(number) * UNITS[unit] for number, unit in re.findall(r"([\d.]+) (ns|\u00b5s|ms|s)\b", text)]


class Page:
    """Elements are named by CSS selectors."""

    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def open(self, path: Path, screen: tuple[int, int] = LAPTOP) -> None:
        self.driver.resize(*screen)
        self.driver.open(path)
        assert tuple(self.driver.script("return [innerWidth, innerHeight]")) == screen
        assert self.count("nav a") > 0, "a script has failed: the links are made last"

    # ---- Reading ----

    def script(self, selector: str, code: str) -> Any:
        """`code` has the element as `e`."""
        return self.driver.script(f"const e = document.querySelector(arguments[0]); {code}", selector)

    def each(self, selector: str, value: str) -> list[Any]:
        code = f"return [...document.querySelectorAll(arguments[0])].map((e) => {value})"
        return list(self.driver.script(code, selector))

    def count(self, selector: str) -> int:
        return len(self.each(selector, "0"))

    def text(self, selector: str) -> str:
        return str(self.script(selector, "return e.innerText")).replace("\xa0", " ")

    def rows(self, selector: str) -> list[list[str]]:
        rows = self.each(f"{selector} tr", "[...e.cells].map((cell) => cell.innerText)")
        return [[" ".join(cell.split()) for cell in row] for row in rows]

    def box(self, selector: str) -> dict[str, float]:
        return dict(self.script(selector, "return e.getBoundingClientRect().toJSON()"))

    def is_in_view(self, selector: str) -> bool:
        box = self.box(selector)
        width, height = self.script("html", "return [e.clientWidth, e.clientHeight]")
        return bool(0 <= box["left"] < box["right"] <= width and 0 <= box["top"] < box["bottom"] <= height)

    def readout(self, beside: Point | None = None) -> str:
        """Its text. It must be on the screen, and near the point without hiding it."""
        assert self.is_in_view("#readout")
        if beside:
            box, (x, y) = self.box("#readout"), beside
            assert box["left"] <= x <= box["right"] and 0 < max(box["top"] - y, y - box["bottom"]) < 60
        return self.text("#readout")

    def picture(self) -> Any:
        return Image.open(io.BytesIO(self.driver.screenshot())).convert("RGB")

    # ---- Acting ----

    def point_in(self, selector: str, across: float = 0.5, block: str = "center") -> Point:
        """Scrolls to the element, and gives a point so far across it."""
        self.script(selector, f"e.scrollIntoView({{ block: '{block}' }})")
        box = self.box(selector)
        return round(box["left"] + across * box["width"]), int(box["top"] + box["height"] / 2)

    def pointer(self, kind: str, point: Point, *presses: str) -> None:
        move = {"type": "pointerMove", "x": point[0], "y": point[1], "duration": 0}
        actions = [move, *({"type": press, "button": 0} for press in presses)]
        self.driver.act(
            {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}, "actions": actions}
        )
        self.settle()

    def settle(self) -> None:
        """A browser may hold a pointer's move back until its next frame."""
        self.driver.script("return new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def hover(self, point: Point) -> None:
        self.pointer("mouse", point)

    def tap(self, point: Point) -> None:
        self.pointer("touch", point, "pointerDown", "pointerUp")

    def click(self, target: str | Point) -> None:
        self.pointer(
            "mouse", self.point_in(target) if isinstance(target, str) else target, "pointerDown", "pointerUp"
        )

    def press(self, keys: str, within: str | None = None) -> None:
        if within:
            self.script(within, "e.focus()")
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.driver.act({"type": "key", "id": "keys", "actions": actions})

    def set(self, selector: str, value: object) -> None:
        """Moves a slider, or chooses from a list."""
        events = "for (const kind of ['input', 'change']) e.dispatchEvent(new Event(kind))"
        self.script(selector, f"e.value = '{value}'; {events}")

    # ---- What every page must do ----

    def check_fit(self) -> None:
        """Nothing reaches beyond the side of the screen or of its drawing, and all text can be read."""
        self.each("details", "(e.open = true)")
        assert self.script("html", "return e.scrollWidth - e.clientWidth") <= 0
        shown = "e.getClientRects().length > 0 && e.textContent"
        zoom = "e.getScreenCTM ? e.ownerSVGElement.getScreenCTM().a : 1"
        size = f"parseFloat(getComputedStyle(e).fontSize) * ({zoom})"
        assert min(self.each("body :not(script, svg, svg *), svg text", f"{shown} ? {size} : 99")) >= 12.9
        beyond = """((own, all) => Math.max(all.left - own.left, own.right - all.right) > 1 && e.textContent)(
            e.getBoundingClientRect(), e.closest('svg, table').getBoundingClientRect())"""
        assert not any(self.each("svg text, td", beyond))
        assert not any(self.each("td, th", "e.scrollWidth > e.clientWidth + 1 && e.textContent"))

    def check_quiet(self) -> None:
        assert self.driver.complaints() == []
        drawn = (
            "const copy = e.cloneNode(true); copy.querySelectorAll('script, code').forEach((x) => x.remove())"
        )
        markup = self.script("body", f"{drawn}; return copy.innerHTML")
        assert not re.findall(r".{0,40}\b(?:NaN|undefined|Infinity|null|object Object)\b", markup)


def track(name: str) -> str:
    return f'[data-track="{name}"]'


def check_cpe_can_be_inspected(page: Page) -> None:
    """By each kind of input. The readout agrees with the CPE's square and with the list of steps."""

    def check(cpe: int, point: Point | None = None) -> None:
        title, step = page.readout(point).splitlines()[:2]
        assert title == f"CPE {cpe}, in row {cpe // 8} and column {cpe % 8}"
        number, sign = page.each(f'[data-cpe="{cpe}"] text', "e.textContent")
        listed = dict(page.each(".doing li", "[e.firstChild.textContent, e.lastChild.textContent]"))
        assert number == str(cpe) and listed[sign].split(",")[0].strip(": ") in step

    point = page.point_in('[data-cpe="9"]')
    page.hover(point)
    check(9, point)
    page.press(DOWN * 6 + RIGHT * 2, within=".mesh")
    check(59)
    page.press(ESCAPE)
    point = page.point_in('[data-cpe="2"]')
    page.tap(point)
    check(2, point)


def check_span_can_be_read(page: Page) -> None:
    """By each kind of input, and also on the lowest track, at the bottom of the screen."""
    busiest = page.script(".track.strong", "return e.dataset.track")
    point = page.point_in(".track.strong", 0.4)
    page.hover(point)
    by_mouse = page.readout(point)
    length, start = times_in(by_mouse.splitlines()[2])
    whole = times_in(page.text(".window"))[0]
    assert (
        by_mouse.startswith(busiest) and start - 0.02 * whole <= 0.4 * whole <= start + length + 0.02 * whole
    )

    page.press(LEFT + RIGHT + LEFT, within=".plot")
    before = times_in(page.readout().splitlines()[2])
    page.press(RIGHT)
    after = times_in(page.readout().splitlines()[2])
    assert after[1] > before[1] and after[1] - before[1] == pytest.approx(before[0], rel=0.01, abs=2e-9)
    page.press(DOWN * 100)
    lowest = page.readout().splitlines()[0]
    assert lowest.startswith("CPE ") and page.is_in_view(track(lowest))

    page.press(ESCAPE)
    page.click(".zoom-all")
    point = page.point_in(".track.strong", 0.4)
    page.tap(point)
    assert page.readout(point).startswith(by_mouse)


@pytest.fixture(scope="module", params=["Chromium", "Firefox"])
def driver(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Any]:
    kind = getattr(browser, request.param)
    if not kind.is_installed():
        pytest.skip(f"needs {kind.needs}")
    started = kind(tmp_path_factory.mktemp("profile"))
    yield started
    started.quit()


@pytest.fixture
def page(driver: Any) -> Iterator[Page]:
    """Every test also checks that no script fails, no number is missing, and the page asks for nothing."""
    opened = Page(driver)
    yield opened
    opened.check_quiet()
