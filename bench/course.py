"""Marking a made-up class of 60 at once, against checking its folders one by one.

It stops at a wrong verdict, or if any file of the teacher's or the students' has changed.
"""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import PROGRAM, THREADS, report, taihusim

SOURCE = Path(__file__).resolve().parent.parent
sys.path.append(str(SOURCE / "tests"))
import submissions  # noqa: E402

STUDENTS = 60


def check(course: Path, folders: list[Path]) -> tuple[float, list[tuple[str, float]]]:
    began = time.perf_counter()
    command = [PROGRAM, "lab", "check", "--json", f"--course={course}", *map(str, folders)]
    done = subprocess.run(command, capture_output=True)
    marks = json.loads(done.stdout)["marks"]
    return time.perf_counter() - began, [(mark["verdict"], mark["points"]) for mark in marks]


def main() -> None:
    with tempfile.TemporaryDirectory() as name, submissions.listen() as listener:
        root = Path(name)
        course = submissions.make_course(root, SOURCE / "labs")
        taihusim("lab", "copy", "reduce", "--solution", root / "worked")
        folders, expected = [], []
        for number, (kind, fields) in zip(range(STUDENTS), itertools.cycle(submissions.KINDS.items())):
            student = kind if number < len(submissions.KINDS) else f"{kind}-{number}"
            folders.append(submissions.submit(root, student, root / "worked", *fields[2:], listener))
            expected.append(fields[:2])
        before = submissions.contents(root)
        together_s, together = check(course, folders)
        alone = [check(course, [folder]) for folder in folders]
        if together != expected or [marks[0] for _, marks in alone] != expected:
            sys.exit("a verdict is wrong")
        if submissions.contents(root) != before:
            sys.exit("a file has changed")
    alone_s = sum(seconds for seconds, _ in alone)
    print(f"{STUDENTS} right verdicts, no file changed: {together_s:.1f} s, or {alone_s:.1f} s one by one")
    report(f"a class on {THREADS} cores / one by one", together_s / alone_s, 0.6)


if __name__ == "__main__":
    main()
