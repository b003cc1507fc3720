"""Under each kind of job, a --set of each constant is either refused or changes the result of some probe."""

import functools
import json
import re
import subprocess

import pytest
from compiled import build, needs_compiler
from program import PROGRAM, ROOT, large, refusal, taihusim
from sweeps import HEAD, JOB, column, sweep

# Two supernodes of two nodes, with faults in them, so that the network's constants have something to act on.
MACHINE = ["--set=supernode-nodes=2", "--set=uplinks=2", "--set=slow-nodes=1", "--set=slow-uplinks=1"]
RECORDED = [
    "constants --plugin ./probe.so --shape 1x1 --nodes 4",
    "kmeans --shape 512x512 -k 64 --nodes 4 --strategy level3-released",
    "kmeans --shape 65536x70 -k 16 --nodes 4 --strategy level1 --schedule kernel=register-blocked"
    " --schedule sample-tile=8",
    "kmeans --shape 4096x70 -k 16 --nodes 4 --strategy level1 --schedule kernel=vector --precision f64",
    "kmeans --shape 4096x6 -k 16 --nodes 4 --strategy level1-released",
    "kmeans --shape 4096x70 -k 64 --nodes 4 --strategy level2-released",
]
# These leave no room for four times their value, or matter only once they are the bottleneck.
OTHER_VALUES = {
    "blocked-ceiling": "0.2",
    "blocked-efficiency": "0.2",
    "cross-speed": "0.1",
    "dma-bus-pair": "1",
    "dma-get-start": "1us",
    "dma-line-parts": "1",
    "dma-queue": "1",
    "dma-word": "64B",
    "latencies-assumed": "1",
    "generation": "2",
    "mpe-cache": "1KiB",
    "mpe-first-tlb": "1",
    "mpe-second-tlb": "1",
    "network-duplex": "1",
    "register-message": "64B",
    "register-queue": "1",
    "slow-node-speed": "0.1",
    "slow-nodes": "3",
    "slow-uplink-speed": "0.1",
    "slow-uplinks": "0",
    "supernode-nodes": "1",
    "uplinks": "1",
    "network-latency": "1us",
}


def changes():
    """A KEY=VALUE for every constant: a hundredth of a bandwidth, and four times anything else."""
    for line in taihusim("platform", "--keys").stdout.split():
        key, number, unit = re.fullmatch(r"(.*)=([\d.]+(?:e[-+]?\d+)?)(.*)", line).groups()
        factor = 0.01 if unit.endswith("Bps") else 4
        yield f"{key}={OTHER_VALUES.get(key, f'{float(number) * factor:.12g}{unit}')}"


@functools.cache
def outcome(*command):
    """The result, or the message of a refusal."""
    done = subprocess.run([PROGRAM, *command], capture_output=True, text=True)
    if done.returncode == 2:
        return done.stderr
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout[done.stdout.index("{"):])  # after what a program prints
    # Any change to the chip takes the energy away, which is no sign that the job felt it.
    if not any("node-watts" in word for word in command):
        del result["energy_j"]
    return result


def refused_and_unfelt(probes):
    """Each probe makes a command from its settings."""
    refused, unfelt = set(), set()
    for probe in probes:
        assert outcome(*probe([*MACHINE, "--set=ldm=64KiB"])) == outcome(*probe(MACHINE))
    for change in changes():
        key = change.split("=")[0]
        for probe in probes:
            plain, changed = outcome(*probe(MACHINE)), outcome(*probe([*MACHINE, f"--set={change}"]))
            assert isinstance(plain, dict), plain
            if isinstance(changed, str):
                assert f"--set {key} would have no effect" in changed or "was built for the" in changed
                refused.add(key)
            if changed != plain:
                break
        else:
            unfelt.add(key)
    return refused, unfelt


@large
def test_recorded_jobs_feel_or_refuse_each_constant(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    glib = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    source = ROOT / "tests" / "plugins" / "constants.c"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/src", *glib, source, "-o", "probe.so"], check=True)
    probes = [lambda settings, job=job: ["run", *job.split(), "--json", *settings] for job in RECORDED]
    refused, unfelt = refused_and_unfelt(probes)
    assert not unfelt, " ".join(sorted(unfelt))
    assert "mpe-cache" in refused and not refused & {"barrier", "register-queue", "blocked-ceiling"}


@large
@needs_compiler
def test_compiled_jobs_feel_or_refuse_each_constant(tmp_path):
    program = str(build(tmp_path, "constants.c"))
    threads = str(build(tmp_path, "threads.c"))
    pro = str(build(tmp_path, "pro-cgs.c", "--platform=sw26010-pro"))
    shares = ["--set=ldm=64KiB", "--ldm-share-mode=5", "--ldm-share-size=1"]
    probes = [
        lambda settings: ["exec", "--ranks=16", "--result=-", *settings, program],
        lambda settings: ["exec", "--result=-", *settings, threads, "alone"],
        lambda settings: ["exec", "--result=-", *settings, threads, "threads-race"],
        lambda settings: ["exec", "--result=-", *shares, *settings, pro, "copies"],
    ]
    refused, unfelt = refused_and_unfelt(probes)
    assert not unfelt, " ".join(sorted(unfelt))
    assert {"signal", "lanes-f32", "scalar-term"} <= refused and "mpe-cache" not in refused


@pytest.mark.parametrize(
    "command",
    [
        "run kmeans --shape 99x9 -k 2 --set mpe-cache=1MiB",
        "tune kmeans --shape 99x9 -k 2 --set mpe-cache=1MiB",
        "env --set signal=1cycles true",
    ],
)
def test_the_refusal_says_who_would_feel_it(command):
    other = "compiled programs" if "mpe-cache" in command else "built-in algorithms"
    assert f"would have no effect here, as only {other}" in refusal(*command.split())


def test_an_experiment_with_such_a_setting_still_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sweep(HEAD + JOB + "k = 2\nset.mpe-cache = 64KiB, 1MiB\n")
    assert column("set.mpe-cache") == ["64KiB", "1MiB"] and column("status") == ["ok", "ok"]
