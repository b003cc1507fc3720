"""Running the program from a test."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("TAIHUSIM", str(ROOT / "build" / "taihusim"))
SANITIZED = "TAIHUSIM_SANITIZED" in os.environ
large = pytest.mark.skipif(SANITIZED, reason="too slow under the sanitizers")


def taihusim(*arguments, status=0, **options):
    """Runs it, and checks its exit status."""
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == status, f"{' '.join(done.args)}\n{done.stderr}"
    return done


def run(*arguments, **options):
    """The JSON result of `taihusim run`."""
    return json.loads(taihusim("run", *arguments, "--json", **options).stdout)


def refusal(*arguments, status=2, **options):
    """The message of a command that must fail, with nothing on standard output."""
    done = taihusim(*arguments, status=status, **options)
    assert done.stdout == ""
    return done.stderr
