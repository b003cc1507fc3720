"""The job interface, from programs that are built against the library."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from installed import build_plugin, install
from program import PROGRAM, ROOT, SANITIZED, refusal, run
from sweeps import HEAD, column, sweep

pytestmark = pytest.mark.skipif(SANITIZED, reason="a plain program cannot load the sanitized library")
EXAMPLE = ROOT / "examples" / "run-job.c"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Neither the variable nor the PATH leads to the program."""
    installed = install(tmp_path_factory.mktemp("prefix"))
    installed.pop("TAIHUSIM", None)
    return {**installed, "PATH": "/usr/bin:/bin"}


def flags_of(package, environment):
    command = ["pkg-config", "--cflags", "--libs", package]
    return shlex.split(subprocess.check_output(command, env=environment, text=True))


def build_and_run(source, flags, folder, environment, *arguments):
    subprocess.run(["cc", "-Wall", "-Werror", source, "-o", folder / "caller", *flags], check=True)
    done = subprocess.run([folder / "caller", *arguments], env=environment, cwd=folder, capture_output=True,
                          text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def check_example(output):
    lines = output.splitlines()
    assert lines[0] == "0 1 0 1 0 1 with an inertia of 2.6667"
    result = run("kmeans", "--shape", "60000x784", "-k", 64, "--nodes", 4)
    seconds, bottleneck = result["time"]["iteration_s"], result["bottleneck"]
    assert lines[2] == f"nodes 4: {seconds:g} s an iteration, held back by {bottleneck}"


def test_the_example_against_an_installed_copy(environment, tmp_path):
    check_example(build_and_run(EXAMPLE, flags_of("taihusim", environment), tmp_path, environment))


def test_the_example_against_the_build_tree(environment, tmp_path):
    libraries = Path(PROGRAM).parent / ".libs"
    flags = [f"-I{ROOT}/src", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-ltaihusim"]
    flags += flags_of("glib-2.0", environment)
    check_example(build_and_run(EXAMPLE, flags, tmp_path, environment))


def test_a_caller_with_threads_and_a_plugin(environment, tmp_path):
    plugin = build_plugin(ROOT / "examples" / "minibatch.c", tmp_path / "minibatch.so", environment)
    flags = ["-fopenmp", *flags_of("taihusim", environment)]
    result = json.loads(build_and_run(ROOT / "tests" / "job-caller.c", flags, tmp_path, environment, plugin))
    assert (result["n"], result["d"], result["inertia"]) == (40000, 2, 20000)


def test_a_strategy_takes_its_own_options(environment, tmp_path, monkeypatch):
    source = (ROOT / "examples" / "minibatch.c").read_text()
    assert source.count(".run = run,") == 1
    (tmp_path / "p.c").write_text(source.replace(".run = run,", ".run = run, .is_lloyd = TRUE,"))
    plugin = build_plugin(tmp_path / "p.c", tmp_path / "p.so", environment)
    job = "--shape", "9999x8", "-k", 4, "--plugin", plugin
    small, large = (run("kmeans", "--batch", batch, "--strategy", "minibatch", *job) for batch in (256, 4096))
    assert small["strategy"] == "minibatch" and small["bytes"]["dma"] < large["bytes"]["dma"]
    assert run("minibatch", "--batch", 256, *job) == small
    assert "--batch" in refusal("run", "kmeans", "--batch", 256, *job)
    assert "no option --tolerance" in refusal("run", "kmeans", "--strategy=minibatch", "--tolerance", 1, *job)

    monkeypatch.chdir(tmp_path)
    keys = "batch = 256, 4096\nstrategy = minibatch\nplugin = p.so\nshape = 9999x8\nk = 4\n"
    assert sweep(f"{HEAD}[job]\nalgorithm = kmeans\n{keys}").stderr == ""
    times = [result["time"]["total_s"] for result in (small, large)]
    assert list(map(float, column("time.total_s"))) == pytest.approx(times)


def test_the_worker_is_not_for_people():
    assert "for libtaihusim alone" in refusal("run", "--worker=1")
