"""Edits of a platform file that no constant stands for."""

import pytest

from program import ROOT, refusal, run, taihusim
from test_machine import SMALL, iteration_s, platform


def test_a_clock_may_be_given_in_hertz(tmp_path):
    edited = platform(tmp_path, old='radical="0-63" speed="1.45Gf"', new='radical="0-63" speed="0.725GHz"')
    assert iteration_s(*SMALL, "--platform", edited) == iteration_s(*SMALL, "--set=cpe-clock=725MHz")
    assert iteration_s(*SMALL, "--platform", edited) > iteration_s(*SMALL)


def test_a_core_group_that_differs_is_used_or_refused(tmp_path):
    job = ["kmeans", "--shape=200000x64", "-k", 64, "--strategy=level1-released"]
    mesh = 'prefix="cg2-cpe" suffix="" radical="0-63" speed='
    edited = platform(tmp_path, "--resolution=cpe", old=mesh + '"1.45Gf"', new=mesh + '"0.725Gf"')
    assert "--resolution cpe" in refusal("run", *job, "--platform", edited)
    slowed = run(*job, "--platform", edited, "--resolution=cpe")
    assert (
        slowed["time"]["iteration_s"] == pytest.approx(2 * iteration_s(*job), rel=0.05)
        and slowed["prediction"]
    )


def test_a_platform_of_version_0_1_0_gets_todays_gap_and_cache(tmp_path):
    def keys(*options):
        found = dict(line.split("=") for line in taihusim("platform", "--keys", *options).stdout.split())
        return found["dma-request-gap"], found["mpe-cache"]

    def stored(gap, more=""):
        text = (ROOT / "tests" / "released" / "platforms" / "four-nodes.xml").read_text()
        (tmp_path / "p.xml").write_text(
            text.replace('"80.1ns"/>', f'"{gap}"/><prop id="mpe-cache" value="256KiB"/>{more}')
        )
        return keys("--platform", tmp_path / "p.xml")

    assert stored("79.6ns") == stored("80.1ns") == keys()
    assert stored("40ns") == ("40ns", "256KiB")
    assert stored("80ns", '<prop id="mpe-issue" value="2"/>') == ("80ns", "256KiB")
