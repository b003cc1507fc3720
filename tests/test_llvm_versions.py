"""The examples take the same simulated time under another build, TAIHUSIM_PEER, which has another LLVM."""

import json
import os
import shutil
import subprocess

import pytest
from compiled import needs_compiler
from program import PROGRAM, ROOT

PEER = os.environ.get("TAIHUSIM_PEER")
LEVELS = ["level1", "level2", "level3", "blocked"]
pytestmark = [needs_compiler, pytest.mark.skipif(not PEER, reason="TAIHUSIM_PEER names no other build")]


def test_the_two_builds_have_different_compilers(tmp_path):
    (tmp_path / "version.c").write_text("__clang_major__\n")
    ours, theirs = (
        subprocess.check_output([program, "cc", "-host", "-E", "version.c"], cwd=tmp_path).split()[-1]
        for program in (PROGRAM, PEER)
    )
    assert int(ours) != int(theirs)


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folders = {}
    for program in PROGRAM, PEER:
        folder = folders[program] = tmp_path_factory.mktemp("examples") / "athread"
        shutil.copytree(ROOT / "examples" / "athread", folder, copy_function=shutil.copyfile)
        for path in [folder, *folder.iterdir()]:
            path.chmod(0o755)
        subprocess.run([program, "env", "make", "-s"], cwd=folder, check=True)
        blobs = "generate blobs --shape 1024x64 -k 16 --out blobs.csv"
        subprocess.run([program, *blobs.split()], cwd=folder, check=True)
    return folders


@pytest.mark.parametrize(
    "command",
    ["add/add", "gemm/gemm", "overlap/overlap", "sum/sum", "summa/summa 256 256 64 1"]
    + [f"kmeans/kmeans {level} blobs.csv 16 labels.txt 1" for level in LEVELS],
)
def test_an_example_takes_the_same_time(builds, command):
    times = []
    for program, folder in builds.items():
        subprocess.run([program, "exec", "--result=result.json", *command.split()], cwd=folder, check=True)
        times.append(json.loads((folder / "result.json").read_text())["time"]["total_s"])
    print(f"\n{command}: {times[0] / times[1] - 1:+.2%}")
    assert times[0] == pytest.approx(times[1], rel=0.03)


def test_loops_over_the_members_of_a_struct_take_the_same_time(tmp_path):
    cycles = []
    for program in PROGRAM, PEER:
        source = ROOT / "tests" / "athread" / "members.c"
        subprocess.run([program, "cc", "-O2", source, "-o", "members"], cwd=tmp_path, check=True)
        said = subprocess.check_output([program, "exec", "./members"], cwd=tmp_path, text=True).split()
        cycles.append([int(said[said.index(loop) + 1]) for loop in ("add_up", "pick")])
    assert cycles[0] == pytest.approx(cycles[1], rel=0.03)
