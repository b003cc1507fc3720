"""Stock SimGrid loads our platform, and its MPI agrees with ours on it."""

import subprocess

import pytest

from installed import build_plugin, install
from program import ROOT, run, taihusim

OURS = """
#include <taihusim.h>
static void run(TsRank *rank, const TsProblem *problem)
{
    ts_broadcast(rank, ts_world(rank), 0, ts_allocate(rank, TS_F32, problem->n, 1));
}
static const TsAlgorithm broadcast = {.name = "broadcast", .run = run};
TS_PLUGIN(broadcast);
"""


def test_a_broadcast_over_two_supernodes_agrees_with_smpi(tmp_path):
    machine = ["--nodes", 8, "--set", "supernode-nodes=4", "--set", "uplinks=1"]
    machine += ["--set", "network-duplex=2", "--set", "mpi-local-bandwidth=1TBps"]  # SMPI shares neither
    (tmp_path / "machine.xml").write_text(taihusim("platform", *machine).stdout)
    (tmp_path / "hosts").write_text("".join(f"node{rank // 4}\n" for rank in range(32)))
    subprocess.run(["smpicc", ROOT / "tests" / "smpi-broadcast.c", "-o", "peer"], cwd=tmp_path, check=True)
    settings = ["network/model:CM02", "smpi/bcast:binomial_tree", "smpi/simulate-computation:no"]
    command = ["smpirun", "-np", "32", "-platform", "machine.xml", "-hostfile", "hosts", "./peer"]
    times = subprocess.check_output(command + [f"--cfg={setting}" for setting in settings], cwd=tmp_path)

    (tmp_path / "ours.c").write_text(OURS)
    plugin = build_plugin(tmp_path / "ours.c", tmp_path / "ours.so", install(tmp_path / "prefix"))
    ours = run("broadcast", "--shape", "4000000x1", "--plugin", plugin, *machine)
    assert ours["time"]["total_s"] == pytest.approx(max(map(float, times.split())), rel=0.05)
