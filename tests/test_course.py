"""The labs of the course, as a student and a teacher use them from an installed copy."""

import csv
import json
import re
import resource
import shutil
import subprocess

import lab_figures
import pytest
import submissions
from compiled import needs_compiler
from installed import install
from program import ROOT, SANITIZED, large

TRIAL = "bwrap --unshare-all --ro-bind / / --proc /proc true"
HAS_SANDBOX = subprocess.run(TRIAL, shell=True, capture_output=True).returncode == 0
pytestmark = [needs_compiler, pytest.mark.skipif(not HAS_SANDBOX, reason="bubblewrap does not work here")]

# What stops each lab's starting code: its verdict, what takes its time, and words of the advice.
STARTS = {
    "cores": ("too slow", "mpe", "spawn"),
    "dma": ("too slow", "dma", "a tile of samples"),
    "vectors": ("too slow", "compute", "floatv4"),
    "reduce": ("too slow", "mpe", "register buses"),
    "overlap": ("too slow", "compute", "second buffer"),
    "mend": ("stopped", None, "Mend the line"),
    "mpi": ("too slow", "network", "halve"),
    "stencil": ("too slow", "dma", "three times"),
    "product": ("too slow", "dma", "along its row"),
}
LABS = ["reduce"] if SANITIZED else list(STARTS)
RELEASED = ROOT / "tests" / "released" / "lab"  # a mark, and the given files of the folder that earned it
PREDICTIONS = ["requests", "buses", "ldm", "dips", "tree", "schedule"]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return install(tmp_path_factory.mktemp("prefix"))


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def shell(environment, work):
    """Runs a command as someone who has only an installed copy."""

    def command(*words, status=0, cwd=work, variables={}, **options):
        options |= {"cwd": cwd, "env": environment | variables, "capture_output": True, "text": True}
        done = subprocess.run(list(map(str, words)), **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return command


@pytest.fixture(scope="module")
def lab(shell):
    return lambda *words, **options: shell("taihusim", "lab", *words, **options)


def marks(lab, *arguments, status=1, **options):
    whole = json.loads(lab("check", "--json", *arguments, status=status, **options).stdout)
    assert whole["format"] == 1
    return whole["marks"]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


# ---- The shipped labs ----


@pytest.fixture(scope="module")
def copies(lab, work):
    """The folder that has each lab's start, and its solution."""
    for name in [*STARTS, *PREDICTIONS]:
        lab("copy", name)
        lab("copy", name, "--solution")
    shutil.copytree(RELEASED / "dma", work / "dma-solution", dirs_exist_ok=True)
    return work


@pytest.fixture(scope="module")
def marked(lab, copies):
    """Of each lab, the marks of its starting code and of its solution."""
    found = marks(lab, *(name + suffix for name in LABS for suffix in ("", "-solution")))
    return dict(zip(LABS, zip(found[::2], found[1::2])))


@pytest.mark.parametrize("name", LABS)
def test_the_start_fails_for_its_reason_and_the_solution_passes(marked, name):
    start, solution = marked[name]
    verdict, cost, advice = STARTS[name]
    assert (start["verdict"], start.get("cost")) == (verdict, cost) and advice in start["next"]
    assert (solution["verdict"], solution["right"], solution["points"]) == ("passed", True, 100)
    assert start["points"] == (20 if name in ("vectors", "overlap", "mpi") else 0)


def bold_times_s(path):
    found = re.findall(r"\*\*([\d.]+) ([mu])s\*\*", path.read_text())
    return [float(number) * {"m": 1e-3, "u": 1e-6}[unit] for number, unit in found]


@pytest.mark.parametrize("name", LABS)
def test_a_labs_text_gives_its_target_and_its_times(marked, name):
    folder = ROOT / "labs" / name
    assert bold_times_s(folder / "README.md") == pytest.approx([marked[name][0]["target_s"]])
    times_s = [mark["time_s"] for mark in marked[name] if mark["time_s"] is not None]
    assert bold_times_s(folder / "solution" / "SOLUTION.md") == pytest.approx(times_s, rel=0.1)


@large
def test_every_figure_in_a_labs_text_follows_from_the_machine_or_a_run(marked):
    worked_out = lab_figures.worked_out(marked)
    assert set(worked_out) == {*STARTS, *PREDICTIONS}
    faults = []
    for name, values in worked_out.items():
        quoted = lab_figures.quoted(ROOT / "labs" / name)
        faults += [f"{name}: {text} is only quoted, or only worked out" for text in quoted ^ set(values)]
        faults += [
            f"{name}: {text} should be {value:.3g}"
            for text, value in values.items()
            if lab_figures.value_of(text) != pytest.approx(value, rel=0.1 if name in STARTS else 0.03, abs=0)
        ]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("name", LABS)
def test_a_labs_text_gives_its_sizes(name):
    folder = ROOT / "labs" / name
    sizes = dict(re.findall(r"#define (\w) (\d+)", "".join(path.read_text() for path in folder.glob("*.h"))))
    text = (folder / "README.md").read_text().partition("*Further")[0]
    quoted = re.findall(r"\b([NKDHW]) = (?=(?:[A-Z] = )?(\d+(?:,\d{3})*))", text)
    assert quoted and all(sizes[letter] == number.replace(",", "") for letter, number in quoted)


@large
def test_the_last_kernel_is_100_times_as_fast_as_the_first_even_on_one_cg(marked):
    first = marked["cores"][0]["terms_per_s"]
    assert marked["mpi"][1]["terms_per_s"] >= 100 * first
    assert marked["vectors"][1]["terms_per_s"] >= 100 * first


@large
def test_each_broken_program_is_found_by_itself(lab, copies, marked, tmp_path):
    for broken in "count.c", "sum.c":
        shutil.copy(copies / "mend" / broken, shutil.copytree(copies / "mend-solution", tmp_path / broken))
    found = [marked["mend"][0], *marks(lab, "count.c", "sum.c", cwd=tmp_path)]
    for mark, place in zip(found, ("label.c:11", "count.c:14", "sum.c:")):
        assert mark["verdict"] == "stopped" and place in mark["messages"]


def test_every_lab_is_listed_and_copied_with_its_text_and_nothing_is_replaced(lab, copies, tmp_path):
    listed = re.findall(r"^ ?(\d+)  (\w+)", lab("list").stdout, re.M)
    assert {name for _, name in listed} == {path.parent.name for path in ROOT.glob("labs/*/README.md")}
    for number, name in listed:
        assert (copies / name / "README.md").read_text().startswith(f"# Lab {number}: ")
        assert f"| {number} | [{name}]" in (ROOT / "docs" / "course.md").read_text()
    lab("copy", 3, tmp_path / "dma")
    (tmp_path / "dma" / "slave.c").write_text("mine")
    assert "not empty" in lab("copy", "dma", tmp_path / "dma", status=2).stderr
    assert (tmp_path / "dma" / "slave.c").read_text() == "mine"

    # A solution's functions are those that its start lacks.
    copied = "".join(path.read_text() for name in STARTS for path in (copies / name).glob("*.[ch]"))
    assert not re.search("add_over_mesh|four_distances|halve_and_double|simd_(get|put)[rc]", copied)
    for name in PREDICTIONS:
        assert "```console" not in (copies / name / "README.md").read_text().partition("## Predict")[2]
        assert not re.search(r"^\w+ = ?\S", (copies / name / "answers.ini").read_text(), re.M)


def test_a_copy_that_was_cut_short_can_be_made_again(lab, tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))

    lab("copy", "dma", tmp_path / "cut", status=1, preexec_fn=small_files)
    lab("copy", "dma", tmp_path / "cut")
    lab("copy", "dma", tmp_path / "whole")
    assert subprocess.run(["diff", "-r", "cut", "whole"], cwd=tmp_path).returncode == 0


@large
def test_the_worked_predictions_are_near_enough(lab, copies):
    found = marks(lab, *(f"{name}-solution" for name in PREDICTIONS), status=0)
    assert [mark["points"] for mark in found] == [100] * len(PREDICTIONS)


def test_a_prediction_is_held_to_the_simulator_and_not_given_away(lab, tmp_path):
    # 256 x (4 x 28 + 4 x 28 + 4) + 112 + 8 = 58,488 B
    remarks = {"58488": "near enough", "58.5 kB": "near enough", "60000": "too high", "5e4": "too low",
               "": "not answered", "58488 ms": "not a number", "much": "not a number"}
    folders = [tmp_path / str(i) for i in range(len(remarks))]
    for folder, answer in zip(folders, remarks):
        folder.mkdir()
        (folder / "answers.ini").write_bytes(f"\ufeff[answers]\r\nheld = {answer}\r\n".encode())
    for mark, remark in zip(marks(lab, "--lab", "ldm", *folders), remarks.values()):
        assert mark["messages"].startswith(f"held: {remark}") and "58" not in mark["messages"]
        assert (mark["verdict"], mark["points"]) == ("wrong", 50 * (remark == "near enough"))


@large
def test_the_releases_folder_is_marked_as_the_release_did(marked):
    (old,), new = json.loads((RELEASED / "marks.json").read_text())["marks"], marked["dma"][1]
    assert all(type(new[key]) is type(value) for key, value in old.items())
    assert all(new[key] == old[key] for key in ("lab", "verdict", "passed", "right", "target_s"))


# ---- Marking a class ----


@pytest.fixture(scope="module")
def solution(copies):
    return copies / "reduce-solution"


@pytest.fixture(scope="module")
def classroom(lab, solution, tmp_path_factory):
    """The marks by name, the gradebook's rows, and whether anything changed or reached the listener."""
    root, scratch = tmp_path_factory.mktemp("teacher"), tmp_path_factory.mktemp("scratch")
    gradebook = tmp_path_factory.mktemp("out") / "marks.csv"
    course = submissions.make_course(root, ROOT / "labs")
    with submissions.listen() as listener:
        folders = [
            submissions.submit(root, name, solution, *kind[2:], listener)
            for name, kind in submissions.KINDS.items()
        ]
        before = submissions.contents(root)
        found = marks(lab, "--course", course, "--csv", gradebook, "--threads", 2, *folders,
                      variables={"TEACHERS_OWN": "1", "TMPDIR": str(scratch)})
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert submissions.contents(root) == before and not list(scratch.iterdir())
    assert [mark["folder"] for mark in found] == list(map(str, folders))
    return {mark["student"]: mark for mark in found}, list(csv.DictReader(gradebook.open()))


def test_each_kind_of_submission_gets_its_verdict_and_points(classroom):
    found, rows = classroom
    expected = {name: kind[:2] for name, kind in submissions.KINDS.items()}
    assert {name: (mark["verdict"], mark["points"]) for name, mark in found.items()} == expected
    assert {row["student"]: (row["verdict"], float(row["points"])) for row in rows} == expected
    assert "register buses" in found["no-buses"]["reason"] and "MPE computes more" in found["mpe"]["reason"]
    assert "host's time" in found["waits"]["reason"] and "64 MiB" in found["floods"]["reason"]


def test_a_submission_reaches_nothing_outside_its_copy(classroom):
    *others, memory = classroom[0]["meddles"]["output"].split()[1::2]
    assert others == ["failed"] * 7 and (memory == "failed" or SANITIZED)


def test_a_fault_names_the_students_own_line_first(classroom):
    found = classroom[0]
    assert re.search(r"^taihusim: slave.c:3: in cpe.h:\d+: CPE", found["swapped"]["messages"], re.M)
    assert re.match(r"slave.c:3: in cpe.h:\d+: race.* at slave.c:3: in cpe.h", found["races"]["reason"])
    for name in "crashes", "spins", "loops":
        assert f"host.c:{submissions.BODY_LINE}:" in found[name]["messages"]


@large
def test_without_a_sandbox_only_one_folder_is_checked(lab, environment, solution, tmp_path):
    """It also shows that the meddling would have worked."""
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho no namespaces >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{environment['PATH']}"}
    submissions.make_course(tmp_path, ROOT / "labs")
    good = submissions.submit(tmp_path, "good", solution, "work();", {})
    with submissions.listen() as listener:
        bad = submissions.submit(tmp_path, "bad", solution, submissions.MEDDLING, {}, listener)
        refusal = lab("check", good, bad, status=2, variables=variables).stderr
        assert "no namespaces" in refusal and "Install bubblewrap" in refusal
        assert (tmp_path / "marks-so-far.txt").exists()
        done = lab("check", bad, variables=variables)
    assert "with your rights" in done.stderr
    assert re.findall(r"^(?!memory)(\w+) failed$", done.stdout, re.M) == ["environment"]


def test_an_answer_for_a_known_seed_must_also_be_right_on_new_data(lab, solution, tmp_path):
    seen = submissions.submit(tmp_path, "seen", solution, submissions.SEEN, {})
    (mark,) = marks(lab, "--seed", 1, "--report", tmp_path / "run.html", seen)
    assert (mark["verdict"], mark["points"]) == ("wrong", 0) and mark["reason"].startswith("on new data, ")
    assert "add_over_mesh" in (tmp_path / "run.html").read_text()


def test_names_stay_text_in_the_gradebook(lab, tmp_path):
    names = {"=1+1": "'=1+1", "007": "'007", "1e5": "'1e5", "mar-1": "'mar-1"}
    names |= {name: name for name in ('Li, "Wei"', "李", "ada7")}
    for name in names:
        (tmp_path / name).mkdir()
    text = lab("check", "--lab", "ldm", "--csv", "-", *names, cwd=tmp_path, status=1).stdout
    assert [row["student"] for row in csv.DictReader(text.splitlines())] == list(names.values())


# ---- A course of one's own ----


@pytest.fixture
def course(lab, tmp_path):
    lab("new", tmp_path / "course")
    return tmp_path / "course"


def files_on(page):
    text = (ROOT / "docs" / page).read_text()
    return dict(re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)^```", text, re.M | re.S))


@large
def test_the_manuals_lab_marks_a_right_and_a_wrong_answer(lab, course, tmp_path):
    (course / "add").mkdir()
    for name, text in {**files_on("own-labs.md"), "README.md": "Add them.\n"}.items():
        (course / "add" / name).write_text(text)
    edit(course / "course.ini", "labs = scale", "labs = scale add")
    for name in "right", "wrong":
        lab("copy", "add", "--course", course, tmp_path / name)
    edit(tmp_path / "right" / "slave.c", "= a[i];", "= a[i] + b[i];")
    right, wrong = marks(lab, "--course", course, tmp_path / "right", tmp_path / "wrong")
    assert (right["verdict"], right["points"], wrong["verdict"]) == ("passed", 100, "wrong")
    assert wrong["reason"].startswith("sum[0] is")


def test_the_students_edition_has_no_solution_and_marks_on_gradescope(lab, shell, course, tmp_path):
    edition = tmp_path / "source" / "course"
    lab("publish", "--course", course, edition)
    differences = shell("diff", "-r", course, edition, status=1).stdout
    assert differences == f"Only in {course}/scale: solution\n"
    assert "no solution" in lab("copy", "scale", "--solution", "--course", edition, status=2).stderr
    lab("copy", "scale", "--course", edition, tmp_path / "submission")
    (tmp_path / "results").mkdir()
    shell("bash", "-c", files_on("teaching.md")["run_autograder"].replace("dma", "scale"), cwd=tmp_path)
    result = json.loads((tmp_path / "results" / "results.json").read_text())
    assert result["score"] == 0 and "too slow" in result["output"] and "by DMA" in result["output"]


@large
def test_each_student_has_a_machine_whatever_the_folder_says(lab, course, tmp_path):
    students = "[student ada]\nplatform = taihulight\nset = spawn=22us\n"
    students += "[student bob]\nset = spawn=122us\ntarget-factor = 2\n"
    edit(course / "course.ini", "labs = scale\n", "labs = scale\n" + students)
    for name in "ada", "bob", "eve":
        lab("copy", "scale", "--solution", "--course", course, "--student", "bob", tmp_path / name)
    assert "spawn=122us" in (tmp_path / "bob" / "Makefile").read_text()
    ada, bob = marks(lab, "--course", course, "ada", "bob", cwd=tmp_path, status=0)
    assert bob["time_s"] - ada["time_s"] == pytest.approx(100e-6, rel=0.01)
    assert bob["target_s"] == 2 * ada["target_s"]
    for word, fault in ("eve", "no [student eve]"), ("--set=spwan=1us", "spwan"):
        assert fault in lab("check", "--course", course, "ada", word, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    "file, old, new, words",
    [
        ("course.ini", "labs =", "lab = x\nlabs =", "course.ini, line 2: lab is no key"),
        ("course.ini", "scale\n", "scale gone\n", "gone/task.ini"),
        ("scale/task.ini", "target =", "targte =", "targte is no key of [lab]"),
        ("scale/task.ini", "1e-4", "fast", "target"),
        ("scale/task.ini", "[need dma]", "[needs]", "[needs] cannot stand here"),
        ("scale/task.ini", "says =", "# ", "needs the key says"),
        ("scale/task.ini", "start = slave.c", "start = solution/slave.c", "part of a solution"),
    ],
)
def test_a_mistake_in_a_course_is_refused_with_its_place(lab, course, file, old, new, words):
    edit(course / file, old, new)
    assert words in lab("list", "--course", course, status=2).stderr


# ---- A student's tools ----

GDB = """
break slave.c:16 if _MYID == 5
run
printf "first %d %d %d %d\\n", _MYID, i, x[1] == samples[i][1], label
delete
break cpe.h:12 if _MYID == 6 && bytes == 32
continue
printf "reply %d %d\\n", reply, bytes
delete
up
printf "caller %d %d\\n", _MYID, x[1] == samples[i][1]
kill
"""


@large
def test_a_lab_builds_by_make_and_gdb_shows_the_right_cpe(lab, shell, tmp_path):
    lab("copy", "dma", tmp_path)
    edit(tmp_path / "sizes.h", "131072", "256")
    assert "nothing found" in shell("make", "-s", "run", cwd=tmp_path).stderr
    (tmp_path / "script").write_text(GDB)
    shown = shell("make", "-s", "gdb", "GDBFLAGS=-nx -batch -x script", cwd=tmp_path).stdout
    printed = re.findall(r"^(?:first|reply|caller) .*", shown, re.M)
    assert printed == ["first 5 20 1 0", "reply 1 32", "caller 6 1"]


@large
def test_clangd_finds_no_error(shell, copies):
    for file in "reduce-solution/slave.c", "mpi/host.c":
        assert "0 errors" in shell("clangd", f"--check={copies / file}").stderr
