"""What large timing-only jobs cost the host, with SMPI as the peer.

    TAIHUSIM=build/taihusim python3 bench/scale.py

SMPI runs only the reduce and broadcast of the first job, and needs about 7 GB for it.
"""
import csv
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import PROGRAM, THREADS, Measured, measure, report, taihusim

HERE = Path(__file__).resolve().parent
IMAGES, HEADLINE_D = 1_265_723, 196_608
PEER_NODES, CGS = 1024, 4


def kmeans(n: int, d: int, k: int, nodes: int, strategy: str = "level3-released") -> Measured:
    return taihusim("run", "kmeans", "--shape", f"{n}x{d}", "-k", k, "--nodes", nodes, "--strategy", strategy)


def smpi(folder: Path) -> Measured:
    """On the same fat tree, with a node's four ranks on its host."""
    program, platform, hosts = folder / "peer", folder / "tree.xml", folder / "hosts"
    subprocess.run(["smpicc", "-O2", "-o", program, HERE / "smpi-peer.c"], check=True)
    lines = taihusim("platform", "--nodes", PEER_NODES).output.splitlines()
    tree = next(line for line in lines if "<cluster" in line and "FAT_TREE" in line)
    platform.write_text("\n".join([*lines[:2], '<platform version="4.1">', tree, "</platform>"]))
    hosts.write_text("".join(f"node{rank // CGS}\n" for rank in range(PEER_NODES * CGS)))
    settings = ["reduce:binomial", "bcast:binomial_tree", "simulate-computation:no", "privatization:no"]
    return measure(
        ["smpirun", "-np", PEER_NODES * CGS, "-platform", platform, "-hostfile", hosts]
        + [f"--cfg=smpi/{setting}" for setting in settings]
        + [program]
    )


def against_smpi() -> None:
    own = kmeans(IMAGES, 1024, 256, PEER_NODES)
    with tempfile.TemporaryDirectory() as folder:
        peer = smpi(Path(folder))
    print(f"4,096 ranks: taihusim's whole job takes {own.seconds:.2f} s and {own.peak_mb:.0f} MB;", end=" ")
    print(f"SMPI's reduce and broadcast take {peer.seconds:.1f} s and {peer.peak_mb:.0f} MB")
    report("host time, as a share of SMPI's", own.seconds / peer.seconds, 0.1)
    report("host memory, as a share of SMPI's", own.peak_mb / peer.peak_mb, 0.1)


def overlapping_plugin() -> None:
    glib = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    job = ["--shape", f"{IMAGES}x{HEADLINE_D}", "-k", "2000", "--nodes", "4096"]
    with tempfile.TemporaryDirectory() as folder:
        plugin = f"{folder}/overlap.so"
        flags = ["-O2", "-shared", "-fPIC", f"-I{HERE.parent / 'src'}", *glib]
        subprocess.run(["cc", *flags, str(HERE / "overlap.c"), "-o", plugin], check=True)
        own, peer = taihusim("run", "overlap", "--plugin", plugin, *job), taihusim("run", "kmeans", *job)
    report("four overlapped reduce-scatters, over the headline job under auto", own.seconds / peer.seconds, 5)


def published_points() -> float:
    with open(HERE.parent / "published" / "sc18.csv") as file:
        commands = [
            [PROGRAM, "run", "kmeans", "--shape", f"{row['n']}x{row['d']}", "-k", row["k"]]
            + ["--nodes", row["nodes"], "--strategy", f"level{row['level']}-released"]
            for row in csv.DictReader(file)
        ]
    began = time.perf_counter()
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(measure, commands))
    return time.perf_counter() - began


def budgets() -> None:
    headline = kmeans(IMAGES, HEADLINE_D, 2000, 4096)
    report("the headline job", headline.seconds, 5, " s")
    report("the headline job, memory", headline.peak_mb, 500, " MB")
    tenfold = kmeans(10 * IMAGES, HEADLINE_D, 2000, 4096)
    report("tenfold n, over its own time (with room for noise)", tenfold.seconds / headline.seconds, 1.5)
    tenfold = kmeans(IMAGES, HEADLINE_D, 20000, 4096)
    report("tenfold k, over its own time", tenfold.seconds / headline.seconds, 10)
    report("tenfold k, over its own memory", tenfold.peak_mb / headline.peak_mb, 10)
    printed = kmeans(IMAGES, HEADLINE_D, 2000, 4096, "level3")
    report("the headline job under printed level3", printed.seconds, 30, " s")
    report("all 122 published points", published_points(), 60, " s")
    whole = kmeans(IMAGES, HEADLINE_D, 2000, 40960)
    report("tenfold nodes, over its own time", whole.seconds / headline.seconds, 10)
    report("tenfold nodes, over its own memory", whole.peak_mb / headline.peak_mb, 10)


if __name__ == "__main__":
    against_smpi()
    budgets()
    overlapping_plugin()
