"""Experiments with command = exec."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from compiled import needs_compiler
from program import PROGRAM, ROOT, large, taihusim
from sweeps import HEAD, column, rows, sweep, words

HOST = r"""#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include "../include/factor.h"
int main(int argc, char **argv)
{
    int rank, ranks, offset = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (atoi(argv[1]) == 13 && fputs("Unlucky\n", stderr))
        return 3;
    if (argc > 2 && fscanf(fopen(argv[2], "r"), "%d", &offset) != 1)
        return 1;
    if (rank == 0)
        printf("product %d\nranks: %d\n", FACTOR * Scale * atoi(argv[1]) + offset, ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
"""
EXEC = HEAD + "columns = printed\n[job]\ncommand = exec\nsources = Src\ndefine.Scale = 1\n"  # 7 lines


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name, text in {"Src/host.c": HOST, "include/factor.h": "#define FACTOR 2\n"}.items():
        (tmp_path / "project" / name).parent.mkdir(parents=True)
        (tmp_path / "project" / name).write_text(text)
    monkeypatch.chdir(tmp_path / "project")


def products():
    return [int(text) for text in column("printed.product")]


@needs_compiler
def test_each_row_is_the_run_of_its_keys():
    sweep(EXEC + "arguments = {n} # sizes\nn = 1e3\n[case a]\ndefine.Scale = 3\nranks = 3\n[case b]\n"
          "define.Scale = 5\nnodes = 2\nset.network-latency = 1ms\nset.loop-overhead = 9cycles\n"
          "report = page.html\n[plot]\nkind = bars\nx = define.Scale\n")
    assert products() == [6000, 10000] and column("printed.ranks") == ["3", "8"]
    assert float(rows()[0]["time.total_s"]) < 1e-3 < float(rows()[1]["time.total_s"])
    assert "Total time (s)" in words("out/e.svg") and Path("out", rows()[1]["report"]).exists()
    point = json.loads(Path("out/e.json").read_text())["points"][1]
    folder = Path("out", point["result"]["folder"])
    assert (folder / "output.txt").read_text() == "product 10000\nranks: 8\n"
    (folder / "exec.json").unlink()
    environment = {**os.environ, "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-c", point["command"]], check=True, env=environment, capture_output=True)
    assert json.loads((folder / "exec.json").read_text())["time"] == point["result"]["time"]


@needs_compiler
def test_a_changed_source_header_or_input_runs_again_even_in_a_copy(monkeypatch):
    text = EXEC + "arguments = 1 offset.txt\n"
    Path("offset.txt").write_text("100")
    sweep(text)
    shutil.copytree(".", "../copy")
    monkeypatch.chdir("../copy")
    assert "1 from an earlier sweep" in sweep(text).stdout and products() == [102]
    Path("include/factor.h").write_text("#define FACTOR 7\n")
    assert "left as they are" in sweep(text, "--gather", status=1).stderr
    sweep(text)
    assert products() == [107]
    for name, changed in ("offset.txt", "200"), ("Src/host.c", HOST + "\n"), ("Src/more.c", "int more;"):
        before = Path(name).read_text() if Path(name).exists() else None
        assert sweep(text, "--list").stdout == ""
        Path(name).write_text(changed)
        assert sweep(text, "--list").stdout.count("\n") == 1
        Path(name).write_text(before or "")


@needs_compiler
def test_a_built_program_on_many_machines():
    taihusim("cc", "Src/host.c", "-DScale=1", "-o", "mine")
    Path("Offset").write_text("100")
    text = HEAD + "columns = printed\n[job]\ncommand = exec\nprogram = mine\ninputs = Offset\n"
    text += "arg.size = 1, 13, 4\narguments = {size} Offset\n"
    for line in sweep(text, "--list").stdout.splitlines():
        subprocess.run(["sh", "-c", line], cwd="/", capture_output=True)
    sweep(text, "--gather", status=1)
    assert column("status") == ["ok", "failed", "ok"] and column("printed.product") == ["102", "", "108"]
    assert rows()[1]["message"] == "the program ended with status 3: Unlucky"


@needs_compiler
@pytest.mark.skipif(shutil.which("parallel") is None, reason="GNU Parallel is not installed")
def test_gnu_parallel_builds_and_runs_the_points():
    text = EXEC + "arguments = 10\nranks = 1, 2\n"
    commands = sweep(text, "--list").stdout
    environment = {**os.environ, "PARALLEL_HOME": str(Path.cwd())}
    subprocess.run(["parallel", "-j2"], input=commands, text=True, check=True, cwd="/", env=environment)
    sweep(text, "--gather")
    assert products() == [20, 20] and column("printed.ranks") == ["1", "2"]


@needs_compiler
def test_a_source_that_does_not_compile_fails_with_its_line():
    Path("include/factor.h").write_text("#define FACTOR missing\n")
    assert "Src/host.c:16" in sweep(EXEC + "arguments = 1\n", status=1).stderr


@pytest.mark.parametrize(
    "text, place",
    [
        (EXEC + "ranks = 0", "line 8, ranks"),
        (EXEC + "nodes = 2\nranks = 8", "line 9, ranks"),
        (EXEC + "arguments = {size}", "line 8, arguments: {size} has no value"),
        (EXEC + "arguments = 'a", "line 8, arguments"),
        (EXEC + "arg.size = 1, 2", "line 8, arg.size: the program never gets it"),
        (EXEC + "k = 1, 2", "line 8, k: the program never gets it"),
        (EXEC + "define = X", "line 8, define"),
        (EXEC + "strategy = level1", "line 8, strategy"),
        (EXEC + "inputs = none.bin", "line 8, inputs"),
        (EXEC + "program = Src/host.c", "line 6, sources"),
        (EXEC + "set.ldn = 1", "line 8, set.ldn"),
        (EXEC + "platform = none.xml", "line 8, platform"),
        (EXEC + "[series a]\nsources = include", "line 9, sources"),
        (EXEC + "[plot]\nx = command\ny = time.totl_s", "line 10, y"),
        (HEAD + "[job]\ncommand = exec", "line 4, command"),
        (HEAD + "[job]\ncommand = exec\nalgorithm = kmeans\nshape = 9x9\nk = 2\nranks = 4", "line 8, ranks"),
        (HEAD + "[job]\nalgorithm = kmeans\nshape = 9x9\nk = 2\nranks = 4", "line 7, ranks"),
    ],
)
def test_a_mistake_is_named_before_any_point_runs(text, place):
    assert f"e.ini, {place}" in sweep(text, status=2).stderr
    assert not Path("out").exists()


@pytest.mark.skipif(Path("/usr/local/libexec/taihusim").exists(), reason="an installed compiler is found")
def test_without_a_compiler_its_points_are_skipped():
    shutil.copy(PROGRAM, "alone")
    command = ["./alone", "sweep", "figure9-emitted", "--out", "out"]
    done = subprocess.run([*command, "--gather"], env={**os.environ, "TAIHUSIM_DATA_DIR": str(ROOT)},
                          text=True, capture_output=True)
    assert "skipped: this taihusim was built without its compiler" in done.stderr
    assert {row["status"] for row in rows("figure9-emitted") if row["command"] == "exec"} == {"skipped"}


@large
@needs_compiler
def test_an_emitted_program_takes_the_time_of_its_schedule():
    sweep(HEAD + "[job]\nalgorithm = kmeans\nn = 8192\nd = 32\nk = 16\nnodes = 2\nstrategy = level2\n"
          "[series recorded]\n[series emitted]\ncommand = exec\ntiming-only = true\n"
          "[series large]\ncommand = exec\nstrategy = level1\nd = 9000\n[plot]\nkind = bars\nx = series\n")
    assert column("status") == ["ok", "ok", "does-not-fit"]
    recorded_s, emitted_s = map(float, column("time.iteration_s")[:2])
    assert emitted_s == pytest.approx(recorded_s, rel=0.1) and emitted_s != recorded_s
    assert any(text.startswith("Timing only") for text in words("out/e.svg"))
