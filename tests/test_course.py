"""The labs of the course, as a student and a teacher use them from an installed copy."""

import json
import re
import shutil
import subprocess

import pytest
from compiled import needs_compiler
from installed import install
from program import ROOT, SANITIZED

pytestmark = needs_compiler

# What stops each lab's starting code: its verdict, what takes its time, and words of the advice.
STARTS = {
    "cores": ("too slow", "mpe", "spawn"),
    "dma": ("too slow", "dma", "a tile of samples"),
    "vectors": ("too slow", "compute", "floatv4"),
    "reduce": ("too slow", "mpe", "register buses"),
    "overlap": ("too slow", "compute", "second buffer"),
    "mend": ("stopped", None, "Mend the line"),
    "mpi": ("too slow", "network", "halve"),
}
LABS = ["cores"] if SANITIZED else list(STARTS)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Runs `taihusim lab` of an installed copy, in one folder."""
    environment = install(tmp_path_factory.mktemp("prefix"))
    folder = tmp_path_factory.mktemp("work")

    def command(*arguments, status=0):
        done = subprocess.run(
            ["taihusim", "lab", *map(str, arguments)],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return command


def marks(lab, *arguments, status=1):
    return json.loads(lab("check", "--json", *arguments, status=status).stdout)["marks"]


@pytest.fixture(scope="module")
def marked(lab):
    """Of each lab, the marks of its starting code and of its solution."""
    for name in LABS:
        lab("copy", name)
        lab("copy", name, "--solution")
    return {name: marks(lab, name, f"{name}-solution") for name in LABS}


@pytest.mark.parametrize("name", LABS)
def test_the_start_fails_for_its_reason_and_the_solution_passes(marked, name):
    start, solution = marked[name]
    verdict, cost, advice = STARTS[name]
    assert (start["verdict"], start.get("cost")) == (verdict, cost) and advice in start["next"]
    assert solution["verdict"] == "passed" and solution["right"]


def bold_times_s(path):
    found = re.findall(r"\*\*([\d.]+) ([mu])s\*\*", path.read_text())
    return [float(number) * {"m": 1e-3, "u": 1e-6}[unit] for number, unit in found]


@pytest.mark.parametrize("name", LABS)
def test_a_labs_text_gives_its_target_and_its_times(marked, name):
    folder = ROOT / "labs" / name
    assert bold_times_s(folder / "README.md") == pytest.approx([marked[name][0]["target_s"]])
    times_s = [mark["time_s"] for mark in marked[name] if mark["time_s"] is not None]
    assert bold_times_s(folder / "solution" / "SOLUTION.md") == pytest.approx(times_s, rel=0.1)


@pytest.mark.skipif(SANITIZED, reason="needs the last lab")
def test_the_last_kernel_is_100_times_as_fast_as_the_first_even_on_one_cg(marked):
    first = marked["cores"][0]["terms_per_s"]
    assert marked["mpi"][1]["terms_per_s"] >= 100 * first
    assert max(marked[name][1]["terms_per_s"] for name in LABS if name != "mpi") >= 100 * first


def with_assign(lab, folder, body):
    lab("copy", "cores", folder)
    (folder / "host.c").write_text(
        f'#include <stdio.h>\n#include "lab.h"\n#include "nearest.h"\nvoid assign(void)\n{{\n{body}\n}}\n'
    )
    return folder


def test_stored_answers_pass_only_on_the_data_that_they_came_from(lab, tmp_path):
    printing = 'for (int i = 0; i < N; i++) printf("%d,", nearest_to(samples[i], centroids));'
    (seen,) = marks(lab, "--seed", 1, with_assign(lab, tmp_path / "prints", printing))
    copying = f"static int old[N] = {{{seen['output']}}}; for (int i = 0; i < N; i++) labels[i] = old[i];"
    cheat = with_assign(lab, tmp_path / "cheat", copying)
    assert marks(lab, "--seed", 1, cheat, status=0)[0]["passed"]
    (mark,) = marks(lab, cheat)
    assert mark["verdict"] == "wrong" and "labels[" in mark["reason"]


def test_a_class_is_marked_to_the_end_whatever_its_programs_do(lab, tmp_path):
    bodies = {
        "endless": "for (;;) ++*(volatile int *)labels;",
        "not built": "labels[0] = 0",
        "stopped": "*(volatile int *)8 = 1;",
        "wrong": "labels[0] = K;",
    }
    folders = [with_assign(lab, tmp_path / verdict, body) for verdict, body in bodies.items()]
    for folder in folders:
        (folder / "lab.ini").unlink()
    found = marks(lab, "--lab", "cores", *folders)
    assert [mark["verdict"] for mark in found] == list(bodies)
    assert "loop for ever" in found[0]["reason"]
    assert all("host.c:6" in mark["messages"] for mark in found[:3])


def test_an_endless_loop_that_does_nothing_is_stopped_at_once(lab, tmp_path):
    (mark,) = marks(lab, with_assign(lab, tmp_path / "idle", "for (;;) continue;"))
    assert mark["verdict"] == "stopped" and "host.c:6: the MPE spins" in mark["messages"]


@pytest.mark.skipif(SANITIZED, reason="too slow under the sanitizers")
@pytest.mark.parametrize(
    "broken, verdict, line",
    [("label.c", "stopped", 11), ("count.c", "stopped", 14), ("sum.c", "stopped", None)],
)
def test_each_broken_program_is_found_by_itself(lab, tmp_path, broken, verdict, line):
    lab("copy", "mend", tmp_path / "mend", "--solution")
    shutil.copyfile(ROOT / "labs" / "mend" / broken, tmp_path / "mend" / broken)
    (mark,) = marks(lab, tmp_path / "mend")
    assert mark["verdict"] == verdict and f"{broken}:{line or ''}" in mark["messages"]


def test_every_lab_is_listed_and_copied_with_its_text_and_nothing_is_replaced(lab, tmp_path):
    listed = re.findall(r"^ ?(\d+)  (\w+)", lab("list").stdout, re.M)
    assert {name for _, name in listed} == {path.parent.name for path in ROOT.glob("labs/*/README.md")}
    for number, name in listed:
        lab("copy", number, tmp_path / name)
        assert (tmp_path / name / "README.md").read_text().startswith(f"# Lab {number}: ")
        assert f"| {number} | [{name}]" in (ROOT / "docs" / "course.md").read_text()
    (tmp_path / "dma" / "slave.c").write_text("mine")
    assert "not empty" in lab("copy", "dma", tmp_path / "dma", status=2).stderr
    assert (tmp_path / "dma" / "slave.c").read_text() == "mine"
    assert "no code to check" in lab("check", tmp_path / "tree", status=2).stderr
