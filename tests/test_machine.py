"""The platform file is the machine, and the program's refusals are clear."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from lloyd import blobs, check_against_lloyd
from program import PROGRAM, SANITIZED, refusal, run, taihusim

DMA_BOUND = ["kmeans", "--shape", "20000x4096", "-k", 1024, "--strategy", "level2-released"]
SMALL = ["kmeans", "--shape", "1000x10", "-k", 2, "--strategy", "level1"]


def iteration_s(*arguments):
    return run(*arguments)["time"]["iteration_s"]


def platform(folder, *options, old="", new=""):
    text = taihusim("platform", *options).stdout
    assert old in text
    (folder / "machine.xml").write_text(text.replace(old, new, 1))
    return folder / "machine.xml"


def test_halving_the_dma_bandwidth_doubles_a_dma_bound_job(tmp_path):
    halved = iteration_s(*DMA_BOUND, "--set", "dma-bandwidth=13.25GBps")
    assert halved == pytest.approx(2 * iteration_s(*DMA_BOUND), rel=0.03)
    edited = platform(tmp_path, old='"26.5GBps"', new='"13.25GBps"')
    assert iteration_s(*DMA_BOUND, "--platform", edited) == halved


def test_halving_the_latency_of_a_multiply_add_saves_what_a_hand_count_says():
    """A CPE has 100 samples of 512 values. It waits one latency for each of the 128 vectors of a distance,
    and for each value that it adds to a sum."""
    job = ["kmeans", "--shape", "25600x512", "-k", 8, "--strategy", "level1"]
    slow, quick = (run(*job, f"--set=float-latency={n}cycles")["breakdown_s"]["compute"] for n in (8, 4))
    assert (slow - quick) * 1.45e9 == pytest.approx(100 * (8 * 128 + 512) * (8 - 4), rel=0.06)


@pytest.mark.parametrize(
    "change, options",
    [
        ("barrier=100cycles", "--strategy=auto"),
        ("barrier=100cycles", "--strategy=level3-released"),
        ("register-queue=1", "--strategy=auto"),
        ("register-queue=1", "--strategy=level3"),
        ("register-overhead=20cycles", "--strategy=level3-released"),
        ("blocked-ceiling=0.2", "--strategy=level2 --schedule=kernel=register-blocked"),
    ],
)
def test_a_worse_constant_of_the_mesh_slows_a_run(change, options):
    job = ["kmeans", "--shape=20000x128", "-k", 64, *options.split()]
    assert iteration_s(*job, "--set", change) > iteration_s(*job)


def test_only_the_released_code_pays_its_overhead(tmp_path):
    job = ["kmeans", "--shape=2000x128", "-k", 8, "--set=register-overhead=1000cycles"]
    assert iteration_s(*job, "--strategy=level3") == iteration_s(*job[:-1], "--strategy=level3")

    # A file from before the key, which release 0.1.0 wrote so.
    lines = taihusim("schedule", "level3-released").stdout.splitlines(keepends=True)
    (tmp_path / "old.ini").write_text("".join(line for line in lines if not line.startswith("overheads")))
    stored_s = iteration_s(*job, "--strategy", tmp_path / "old.ini")
    assert stored_s == iteration_s(*job, "--strategy=level3-released")
    assert stored_s > 10 * iteration_s(*job, "--strategy=level3-released", "--schedule=overheads=none")


def test_one_link_of_the_file_matters(tmp_path):
    job = ["kmeans", "--shape", "1000x64", "-k", 16, "--strategy", "level3-released"]
    edited = platform(tmp_path, old='row5" bandwidth="46.4GBps"', new='row5" bandwidth="464MBps"')
    assert iteration_s(*job, "--platform", edited) > 2 * iteration_s(*job)


def test_a_printed_platform_is_the_default_machine(tmp_path):
    for resolution in "cg", "cpe":
        options = ["--nodes", 2, "--resolution", resolution]
        assert run(*SMALL, *options, "--platform", platform(tmp_path, *options)) == run(*SMALL, *options)
    assert "2 nodes, fewer than --nodes 3" in refusal(
        "run", *SMALL, "--nodes", 3, "--platform", tmp_path / "machine.xml"
    )


def test_the_whole_machine_has_160_supernodes_at_4_to_1():
    assert 'topo_parameters="2;256,160;1,64;1,1"' in taihusim("platform", "--nodes", 40960).stdout


def test_every_constant_can_be_set_and_read_back():
    keys = taihusim("platform", "--keys").stdout
    assert taihusim("platform", "--keys", *(f"--set={line}" for line in keys.split())).stdout == keys


def test_only_a_job_with_a_published_time_is_no_prediction():
    published = ["kmeans", "--shape", "2100000x4", "-k", 4, "--strategy", "level1-released"]
    assert not run(*published)["prediction"]
    for change in "--set=ldm=128KiB", "--schedule=kernel=vector", "--precision=f64":
        assert run(*published, change)["prediction"]


@pytest.mark.parametrize(
    "job, kind, resource",
    [
        ("2000x2048 -k 64 --strategy level2", "dma", "memory controller"),
        ("2000x2048 -k 64 --strategy level2 --set dma-bandwidth=400GBps", "dma", "data buses"),
        ("2000x2048 -k 64 --strategy level2 --set dma-port-bandwidth=50MBps", "dma", "DMA ports"),
        ("99999x4 -k 2 --strategy level1", "dma", "cost of each memory request"),
        ("99999x64 -k 64 --strategy level1-released", "compute", "CPE pipelines"),
        (
            "64x4096 -k 64 --strategy level3-released --nodes 2 --set network-bandwidth=10MBps",
            "network",
            "links",
        ),
        (
            "64x4096 -k 64 --strategy level3-released --set mpi-local-bandwidth=10MBps",
            "network",
            "inside a node",
        ),
    ],
)
def test_the_bottleneck_names_the_resource(job, kind, resource):
    arguments = ["kmeans", "--shape", *job.split()]
    result = run(*arguments)
    assert result["bottleneck"] == kind and resource in result["bottleneck_resource"]
    assert resource in taihusim("run", *arguments).stdout.split("Bottleneck: ")[1]


def test_energy_is_the_nodes_power_for_the_whole_time():
    result = run(*SMALL, "--nodes", 3)
    assert result["energy_j"] == pytest.approx(3 * 375 * result["time"]["total_s"])


def test_a_changed_chip_has_no_energy_until_it_has_its_own_power():
    for chip in "--set=cpe-clock=2.9GHz", "--set=ldm=128KiB", "--platform=sw26010-pro":
        assert run(*SMALL, chip)["energy_j"] is None
    for watts, *changes in (375, "--set=uplinks=8"), (500, "--set=cpe-clock=2.9GHz", "--set=node-watts=500"):
        result = run(*SMALL, "--nodes", 3, *changes)
        assert result["energy_j"] == pytest.approx(3 * watts * result["time"]["total_s"])


def test_a_slow_node_holds_everyone_back():
    job = ["kmeans", "--shape", "2000000x64", "-k", 64, "--nodes", 2, "--strategy", "level1-released"]
    slowed = iteration_s(*job, "--set", "slow-nodes=1", "--set", "slow-node-speed=0.25")
    assert slowed == pytest.approx(4 * iteration_s(*job), rel=0.02)


def test_another_processor(tmp_path):
    result = check_against_lloyd(
        tmp_path, blobs(500, 33), 9, "--platform", "sw26010-pro", "--nodes", 2, "--literal"
    )
    assert (result["cgs"], result["ldm"]["capacity_bytes"], result["prediction"]) == (12, 262144, True)
    assert result["peak"]["flops_per_s"] / 2 == pytest.approx(13.8e12, rel=0.01)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("26.5GBps", "26.5GB/s", "dma-bandwidth: '26.5GB/s' is not a bandwidth"),
        ("26.5GBps", "0GBps", "out of range"),
        ('<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">', "", "DOCTYPE"),
        ("</zone>", "", "not well-formed"),
        ('routing="Full"', 'routing="Fast"', 'routing="Fast"'),
        ('id="spawn"', 'id="spwan"', "spwan"),
        ('id="format" value="1"', 'id="format" value="2"', "format 2"),
        ('id="cg0-row3"', 'id="cg0-row9"', "cg0-row9"),
        ('<link id="cg0-row3" bandwidth="46.4GBps" latency="0s"/>', "", "cg0-row3"),
        ('<host id="cg0-mpe"', '<host colour="red" id="cg0-mpe"', "colour"),
        ('id="cg0-row3"', 'id="cg0-row2"', "SimGrid refuses it"),
        ('radical="0-63"', 'radical="0-31"', "8 x 8 CPEs"),
        ('radical="0-63"', 'radical="0-255"', "8 x 8 CPEs"),
        ('value="CM02"', 'value="LV08"', 'must be "CM02"'),
        ('value="CM02"', 'value="nosuch"', 'must be "CM02"'),
        ('TCP-gamma" value="0"', 'TCP-gamma" value="4194304"', "TCP-gamma"),
        ('sharing_policy="SHARED"', 'sharing_policy="FATPIPE"', "no effect"),
        ('speed="1f"', 'speed="2Gf"', "is not used"),
        ('<host id="cg0-mpe"', '<host id="cg0-gpu" speed="1f"/><host id="cg0-mpe"', "no part"),
        ('<link id="cg0-data0"', '<link bandwidth_file="x" id="cg0-data0"', "no effect"),
        ('9.9GBps" latency="0s"', '9.9GBps" latency="10ns"', "is not used"),
    ],
)
def test_a_bad_platform_is_refused(tmp_path, old, new, message):
    error = refusal("run", *SMALL, "--platform", platform(tmp_path, old=old, new=new))
    assert message in error and "machine.xml" in error and len(error.splitlines()) == 1


def test_bits_for_bytes_is_a_warning():
    assert "bits a second" in run(*SMALL, "--set", "dma-bandwidth=26.5Gbps")["warnings"][0]


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("run kmaens --shape 9x9 -k 2", "no algorithm 'kmaens'"),
        ("run kmeans -k 2", "a data file or --shape"),
        ("run kmeans --shape 9x9", "add -k K"),
        ("run kmeans --shape 9 -k 2", "not NxD"),
        ("run kmeans --shape 3x9 -k 4", "k = 4 is more than the n = 3"),
        ("run kmeans --shape 9x9 -k 2 --nodes 40961", "from 1 to 40,960"),
        ("run kmeans --shape 9x9 -k 2 --nodes 65 --resolution cpe", "up to 64 nodes"),
        ("run kmeans --shape 9x9 -k 2 --precision f16", "not one of f32, f64"),
        ("run kmeans --shape 9x9 -k 2 --strategy level4", "'level4' is no file"),
        ("run kmeans --shape 9x9 -k 2 --schedule sums", "not KEY=VALUE"),
        ("run kmeans --shape 9x9 -k 2 --set ldn=1KiB", "no constant 'ldn'"),
        ("run kmeans --shape 9x9 -k 2 --labels x.txt", "needs data"),
        ("run kmeans --shape 9x9 -k 2 --platform none.xml", "none.xml"),
        ("run kmeans --shape 9x9 -k 2 --plugin none.so", "cannot use the plug-in"),
        ("run kmeans --shape 9x9 -k 2 --colour", "Unknown option --colour"),
        ("run kmeans none.csv -k 2", "none.csv"),
        ("run kmeans none.csv -k 2 --labels /no/such/folder/x.txt", "/no/such/folder"),
    ],
)
def test_bad_usage_is_refused(arguments, message):
    assert message in refusal(*arguments.split())


def test_a_misfit_gives_the_constraint_the_buffers_and_what_would_fit():
    job = ["run", "kmeans", "--shape", "65554x28", "--strategy", "level1", "-k"]
    message = re.sub(" +", " ", refusal(*job, 512, status=3))
    for part in "constraint C1", "centroids 57,344 B", "counts 2,048 B", "groups of 2 CPEs", "up to k = 286":
        assert part in message
    assert run(*job[1:], 286)["ldm"]["peak_bytes"] <= 65536
    refusal(*job, 287, status=3)


@pytest.mark.parametrize(
    "job, message",
    [
        ("1000x6000 -k 2 --strategy level2", "constraint C2'"),
        ("100000x1 -k 6000 --strategy level1", "constraint C3"),
        ("1265723x196608 -k 2000 --nodes 128 --strategy level3", "groups of 1,000 CGs on 250 nodes"),
        ("1265723x4608 -k 2000 --strategy level2-released", "up to d = 4,096"),
    ],
)
def test_each_constraint_is_named(job, message):
    assert message in refusal("run", "kmeans", "--shape", *job.split(), status=3)


def test_main_memory_over_capacity_is_a_warning():
    assert (
        "main memory" in run("kmeans", "--shape", "1e8x100", "-k", 2, "--strategy", "level1")["warnings"][0]
    )


def test_the_summary_is_the_same_with_decimal_commas(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True)
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=german) == b",\n"
    np.savetxt(tmp_path / "data.csv", blobs(200, 3))
    command = ["run", "kmeans", tmp_path / "data.csv", "-k", 3, "--set", "spawn=1.5us", "--centroids", "-"]
    summary = taihusim(*command).stdout
    assert taihusim(*command, env=german).stdout == summary
    for part in (
        "Clusters    3,",
        "an iteration",
        "Where the time went",
        "LDM of the fullest CPE",
        "Bottleneck: ",
    ):
        assert part in summary


def test_a_full_disk_or_a_closed_pipe_is_status_1():
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run([PROGRAM, "run", *map(str, SMALL)], stdout=full, stderr=subprocess.PIPE).returncode
            == 1
        )
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([PROGRAM, "platform"], stdout=writer, stderr=subprocess.PIPE).returncode == 1
    os.close(writer)


def living_members(group):
    states = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            states.append(path.read_text().rpartition(")")[2].split())
        except OSError:
            continue
    return [state for state in states if state[2] == str(group) and state[0] != "Z"]


@pytest.mark.skipif(SANITIZED, reason="each iteration takes too long")
def test_a_long_run_shows_progress_and_ctrl_c_leaves_nothing():
    terminal, its_end = pty.openpty()
    command = [PROGRAM, "run", *map(str, SMALL), "--no-fold", "--max-iter", "1e9"]
    process = subprocess.Popen(command, stderr=its_end, start_new_session=True)
    try:
        assert b"iteration" in os.read(terminal, 100)
    finally:
        os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 1
    for _ in range(200):
        if not living_members(process.pid):
            break
        time.sleep(0.05)
    assert not living_members(process.pid)
