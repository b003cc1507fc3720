"""--check finds each hazard that is planted in a random program, and nothing else, at every optimisation.

TAIHUSIM_CASES=200 runs more programs, and TAIHUSIM_FIRST_CASE other ones.
"""

import os
import re
from pathlib import Path
from typing import Any, Iterator

import pytest
from compiled import build, execute, needs_compiler
from hazard_programs import HELPERS, Placed, generate
from program import SANITIZED
from rma_hazard_programs import RMA_HELPERS, RMA_MAKERS

pytestmark = needs_compiler

LEVELS = ["-O0", "-O3 -msimd", "-O1", "-O2"]
CASES = int(os.environ.get("TAIHUSIM_CASES", 2 if SANITIZED else 4))
FIRST = int(os.environ.get("TAIHUSIM_FIRST_CASE", 0))


def lines_named(finding: dict[str, Any]) -> set[int]:
    """Both sides of a race, and the calls that lead to each."""
    return {int(line) for line in re.findall(r"\bcases\.c:(\d+)", finding["message"])}


def misjudged(case: Placed, findings: list[dict[str, Any]]) -> Iterator[str]:
    own = [finding for finding in findings if finding["line"] in case.lines]
    for line, kind in case.hazards.items():
        if not any(finding["kind"] == kind and line in lines_named(finding) for finding in own):
            yield f"{case.name}: missed {kind} at line {line}"
    for finding in own:
        if not lines_named(finding) & case.hazards.keys():
            yield f"{case.name}: false {finding['message']}"


def judge(program: Path, cases: list[Placed], ranks: int) -> None:
    checked = execute(program, options=["--ranks", ranks, "--check"], status=1).result
    wrong = [line for case in cases for line in misjudged(case, checked["findings"])]
    assert not wrong, "\n".join(wrong)
    assert all(any(finding["line"] in case.lines for case in cases) for finding in checked["findings"])
    assert checked["time"] == execute(program, options=["--ranks", ranks]).result["time"]


@pytest.mark.parametrize("seed", range(FIRST, FIRST + CASES))
def test_check_finds_what_is_planted_and_nothing_else(tmp_path: Path, seed: int) -> None:
    source, cases = generate(seed)
    (tmp_path / "cases.c").write_text(source)
    (tmp_path / "cpe.h").write_text(HELPERS)
    judge(build(tmp_path, "cases.c", "-w", *LEVELS[seed % len(LEVELS)].split()), cases, ranks=2)


@pytest.mark.parametrize("seed", range(FIRST, FIRST + (CASES + 3) // 4))
def test_likewise_with_rma(tmp_path: Path, seed: int) -> None:
    source, cases = generate(seed, RMA_MAKERS, right_copies=2)
    (tmp_path / "cases.c").write_text(source)
    (tmp_path / "cpe.h").write_text(RMA_HELPERS)
    flags = ["-w", "--platform=sw26010-pro", *LEVELS[(seed + 1) % len(LEVELS)].split()]
    judge(build(tmp_path, "cases.c", *flags), cases, ranks=1)
