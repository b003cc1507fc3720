"""Building and running athread programs from a test. Without LLVM, a test that builds one is skipped."""

import json
import re
import shutil
from pathlib import Path

import pytest
from program import PROGRAM, ROOT, taihusim

SOURCES = ROOT / "tests" / "athread"
HAS_COMPILER = Path(PROGRAM).with_name("taihusim-cc").exists()
needs_compiler = pytest.mark.skipif(not HAS_COMPILER, reason="built without LLVM")


def build(folder, name, *flags):
    """Compiles a file of tests/athread, or one that is in the folder already, for both sides and links it."""
    if not (folder / name).exists():
        shutil.copy(SOURCES / name, folder)
    for side in "host", "slave":
        taihusim("cc", f"-{side}", f"-I{SOURCES}", *flags, "-c", name, "-o", f"{side}.o", cwd=folder)
    taihusim("cc", "-hybrid", "host.o", "slave.o", "-o", Path(name).stem, cwd=folder)
    return folder / Path(name).stem


def execute(program, *arguments, options=(), status=0):
    """Runs it in its folder. The answer also has the JSON `result`, which is None if the run was stopped."""
    path = program.with_name("result.json")
    path.unlink(missing_ok=True)
    done = taihusim(
        "exec", "--result", path, *options, program, *arguments, status=status, cwd=program.parent
    )
    done.result = json.loads(path.read_text()) if path.exists() else None
    return done


def line_of(name, mark):
    """The number of the one line that ends in this comment."""
    lines = (SOURCES / name).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith(f"/* {mark} */")]
    return number


def printed(done):
    """The lines of the form "name number"."""
    return {name: float(value) for name, value in re.findall(r"^(\w+) (\S+)$", done.stdout, re.M)}


def beside_full_run(program, ranks, *arguments):
    """The result under --timing-only, once its time and traffic have been held to the full run's."""
    full = execute(program, *arguments, options=["--ranks", ranks]).result
    result = execute(program, *arguments, options=["--timing-only", "--ranks", ranks]).result
    assert result["time"]["total_s"] == pytest.approx(full["time"]["total_s"], rel=0.03)
    assert result["bytes"] == pytest.approx(full["bytes"], rel=0.03)
    assert result["spawns"] == full["spawns"] and result["memory"] == full["memory"]
    assert cpe_cycles(result) == pytest.approx(cpe_cycles(full), rel=0.03)
    return result["timing_only"]


def cpe_cycles(result):
    return sum(line["cycles"] for line in result["lines"] if line["processor"] == "cpe")
