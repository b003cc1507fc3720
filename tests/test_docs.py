"""Runs the commands that the README, the manual and the labs show, and checks the output that they quote.

The convention:

- Only ```console blocks are run. Put a command that must not run, or is too slow, in a ```sh block.
- A line that begins with "$ " is a command for bash, and goes on after a final backslash. The commands of one
  page run in order, in one empty folder. `taihusim`, `build/taihusim` and `./quickstart` all stand for the
  program under test.
- A ```c block that follows a file's name in backticks and a colon is first written to that file.
- Each line after a command must begin a line of its output, standard error included, in any order. Spaces and
  bars of # do not count, and "..." stands for anything.
- A number with a decimal point, or before a unit such as ms, GB or %, may be off by 3% or by 1 in its last
  digit. Any other number is exact, and so is every number of a lab, which students compare with their own.
- A command must succeed, unless its quoted output begins with an error message: then it must fail.
"""

import os
import re
import subprocess

import pytest
from compiled import HAS_COMPILER
from program import PROGRAM, ROOT

PAGES = [
    str(path.relative_to(ROOT))
    for pattern in ("README.md", "docs/*.md", "labs/*/README.md", "labs/*/solution/SOLUTION.md")
    for path in sorted(ROOT.glob(pattern))
    if "```console" in path.read_text()
]
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
UNIT = r" ?(?:[num]?s|[kMGTPE]B|[kMGTP]flop)\b|%"


def sessions(text):
    """Each command, with the lines that it should print."""
    for block in re.findall(r"^```console\n(.*?)^```", text, re.M | re.S):
        for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, *quoted = entry.splitlines()
            yield command, [line for line in quoted if line.strip()]


def close(quoted, printed):
    decimals = len(quoted.partition(".")[2])
    quoted, printed = (float(number.replace(",", "")) for number in (quoted, printed))
    return abs(quoted - printed) <= max(0.03 * quoted, 1.001 * 10**-decimals)


def begins(quoted, line, exact=False):
    quoted, line = (" ".join(text.replace("#", "").split()) for text in (quoted, line))
    pieces = re.split(f"({NUMBER})", quoted)
    words, numbers = pieces[::2], pieces[1::2]
    pattern = rf"(?<![\d.])({NUMBER})(?![.,]?\d)".join(
        ".*?".join(re.escape(part) for part in re.split(r" ?\.\.\. ?", text)) for text in words
    )
    match = re.match(pattern, line)
    return match is not None and all(
        number == printed
        or (not exact and ("." in number or re.match(UNIT, after)) and close(number, printed))
        for number, printed, after in zip(numbers, match.groups(), words[1:])
    )


def faults(command, quoted, folder, exact=False):
    script = re.sub(r"(?<![\w/.-])(?:\./quickstart|(?:\./)?build/taihusim|taihusim)(?= |$)", '"$0"', command)
    done = subprocess.run(["bash", "-o", "pipefail", "-c", script, PROGRAM], cwd=folder, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600)
    must_fail = bool(quoted and re.match("taihusim: (?!note:|warning:)", quoted[0]))
    printed = done.stdout.splitlines()
    found = [f"lacks: {text}" for text in quoted if not any(begins(text, line, exact) for line in printed)]
    if must_fail != (done.returncode != 0):
        found.append(f"exit status {done.returncode}")
    return ["\n".join([f"$ {command}", *found, "printed:", done.stdout[:2000]])] if found else []


@pytest.mark.skipif("TAIHUSIM_SANITIZED" in os.environ, reason="too slow under the sanitizers")
@pytest.mark.parametrize("page", PAGES)
def test_the_commands_print_what_the_page_says(page, tmp_path):
    text = (ROOT / page).read_text()
    if "$ taihusim cc" in text and not HAS_COMPILER:
        pytest.skip("built without LLVM")
    for name, source in re.findall(r"`(\w+\.[cS])`:\n\n```c\n(.*?)^```", text, re.M | re.S):
        (tmp_path / name).write_text(source)
    commands = list(sessions(text))
    assert commands
    exact = page.startswith("labs/")
    found = [fault for command, quoted in commands for fault in faults(command, quoted, tmp_path, exact)]
    if found:
        pytest.fail("\n\n".join(found), pytrace=False)


@pytest.mark.parametrize(
    "quoted, line, matches",
    [
        ("Time 1.86 s an iteration ...", "Time        1.90 s an iteration, 1.90 s in all", True),
        ("Time 1.86 s", "Time 1.95 s", False),
        ("Time 1.86 s", "Time 1.86 ms", False),
        ("DMA ... 416 MB moved", "  DMA  29.3 ms  28%  ####  420 MB moved", True),
        ("DMA ... 16 MB moved", "  DMA  29.3 ms  28%  ####  416 MB moved", False),
        ("fits up to k = 286", "fits up to k = 287", False),
        ("fits up to k = 28", "fits up to k = 286", False),
    ],
)
def test_the_comparison(quoted, line, matches):
    assert begins(quoted, line) == matches
    assert not begins(quoted, line, exact=True)


def test_a_wrong_answer_or_status_is_found(tmp_path):
    assert not faults("./quickstart platform --keys", ["uplinks=64"], tmp_path)
    assert faults("build/taihusim platform --keys", ["uplinks=65"], tmp_path)
    assert faults("taihusim nonsense", [], tmp_path)
