"""Stock SimGrid loads our platform, and its MPI agrees with ours on it."""

import subprocess

import pytest

from installed import build_test_plugin
from program import ROOT, run, taihusim

FLOATS = 4_000_000
BYTES = 4 * FLOATS
SEND_S, RECEIVE_S = 2.38e-6 + 7.76e-6, 2.13e-6 + 7.76e-6  # the overheads of a long message


@pytest.fixture(scope="module")
def time_s(tmp_path_factory):
    job = ["patterns", "--plugin", build_test_plugin("patterns", tmp_path_factory.mktemp("smpi"))]
    return lambda *options: run(*job, "--shape", f"{FLOATS}x1", *options)["time"]["total_s"]


def test_a_broadcast_over_two_supernodes_agrees_with_smpi(tmp_path, time_s):
    machine = ["--nodes", 8, "--set", "supernode-nodes=4", "--set", "uplinks=1"]
    machine += ["--set", "network-duplex=2", "--set", "mpi-local-bandwidth=1TBps"]  # SMPI shares neither
    (tmp_path / "machine.xml").write_text(taihusim("platform", *machine).stdout)
    (tmp_path / "hosts").write_text("".join(f"node{rank // 4}\n" for rank in range(32)))
    subprocess.run(["smpicc", ROOT / "tests" / "smpi-broadcast.c", "-o", "peer"], cwd=tmp_path, check=True)
    settings = ["network/model:CM02", "smpi/bcast:binomial_tree", "smpi/simulate-computation:no"]
    command = ["smpirun", "-np", "32", "-platform", "machine.xml", "-hostfile", "hosts", "./peer"]
    times = subprocess.check_output(command + [f"--cfg={setting}" for setting in settings], cwd=tmp_path)

    ours_s = time_s("--pattern=broadcast", *machine)
    assert ours_s == pytest.approx(max(map(float, times.split())), rel=0.05)


def test_the_ranks_of_a_node_share_its_memory(time_s):
    """One message, and then two at once. Rank 0 sends in both steps, and the last one is received."""
    machine = ["--nodes=1", "--set=mpi-local-bandwidth=4GBps"]
    expected_s = (1 + 2) * BYTES / 4e9 + 2 * SEND_S + RECEIVE_S
    assert time_s("--pattern=broadcast", *machine) == pytest.approx(expected_s, rel=1e-6)


def test_the_two_directions_share_a_node(time_s):
    """In each of the ring's three rounds, a node sends and receives at the published 10.2 GB/s together."""
    expected_s = 3 * (2 * BYTES / 10.2e9 + SEND_S + RECEIVE_S)
    machine = ["--nodes=4", "--set=cgs-per-node=1", "--set=network-bandwidth=6GBps"]
    assert time_s("--pattern=ring", *machine) == pytest.approx(expected_s, rel=1e-6)
