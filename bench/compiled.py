"""Compiled programs: a nearest-centroid kernel of 1e9 terms against the same C on the host, both by
clang -O2; the same under --check against Oclgrind with its checks; serial loops on the MPE against
the host; register messages; and many ranks.

Each time is the whole process's, and the least of three. Oclgrind runs a thousandth of the terms, on one
thread as taihusim does, and its start is taken off.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Sequence

from common import PROGRAM, Measured, measure, report, report_least, taihusim

SOURCES = Path(__file__).resolve().parent / "athread"
K = D = 64
N = 60 * 64 * 64


def quickest(command: Sequence[object]) -> Measured:
    return min((measure(command) for _ in range(3)), key=lambda run: run.seconds)


def build(folder: Path, name: str, *flags: str) -> Path:
    for side in "host", "slave":
        taihusim("cc", f"-{side}", "-O2", *flags, "-c", SOURCES / f"{name}.c", "-o", folder / f"{side}.o")
    taihusim("cc", folder / "host.o", folder / "slave.o", "-o", folder / name)
    return folder / name


def oclgrind_s(folder: Path, n: int) -> float:
    buffers = [f"<size={4 * n * D} float range=1:1:{n * D}>", f"<size={4 * K * D} float range=1:1:{K * D}>"]
    lines = [
        str(SOURCES / "nearest.cl"),
        "nearest",
        f"{n} 1 1",
        "1 1 1",
        *buffers,
        f"<size={4 * n} int fill=0>",
    ]
    (folder / "peer.sim").write_text("\n".join(lines) + "\n")
    checks = ["--data-races", "--uninitialized", "--num-threads", "1"]
    return quickest(["oclgrind-kernel", *checks, folder / "peer.sim"]).seconds


def nearest(folder: Path) -> None:
    program = build(folder, "nearest", f"-DN={N}")
    subprocess.run(
        ["clang", "-O2", "-DNATIVE", f"-DN={N}", SOURCES / "nearest.c", "-o", folder / "native"], check=True
    )
    native, simulated = quickest([folder / "native"]), quickest([PROGRAM, "exec", program])
    if native.output != simulated.output:
        sys.exit("the two programs give different labels")
    report(f"1e9 terms, over the native {native.seconds:.2f} s", simulated.seconds / native.seconds, 4)
    checked_s = quickest([PROGRAM, "exec", "--check", program]).seconds
    if shutil.which("oclgrind-kernel") is None:
        print(f"with --check: {checked_s:.1f} s; Oclgrind is not installed, so there is no peer")
        return
    few = N // 1000
    theirs_s = (oclgrind_s(folder, few + 1) - oclgrind_s(folder, 1)) * N / few
    report_least(f"with --check, in {checked_s:.1f} s: times as fast as Oclgrind", theirs_s / checked_s, 100)


def serial_loops(folder: Path) -> None:
    """Each program's start, which is its time without an argument, is taken off."""
    source, program, native = SOURCES / "serial.c", folder / "serial", folder / "serial-native"
    taihusim("cc", "-host", "-O2", source, "-o", program)
    subprocess.run(["clang", "-O2", source, "-o", native], check=True)
    native_start_s, start_s = quickest([native]).seconds, quickest([PROGRAM, "exec", program]).seconds
    for loop in "triad", "stencil", "rows", "columns", "nearest":
        theirs, ours = quickest([native, loop]), quickest([PROGRAM, "exec", program, loop])
        if theirs.output != ours.output:
            sys.exit(f"the two programs give different answers for {loop}")
        native_s = theirs.seconds - native_start_s
        report(f"{loop} on the MPE, over the native {native_s:.2f} s", (ours.seconds - start_s) / native_s, 3)


def exchanges(folder: Path) -> None:
    rounds = 20000
    seconds = quickest([PROGRAM, "exec", build(folder, "exchange", f"-DROUNDS={rounds}")]).seconds
    report_least("millions of register operations a second", rounds * 64 * 16 / seconds / 1e6, 5)
    many = taihusim("exec", "--ranks", 1024, build(folder, "exchange", "-DROUNDS=10"))
    report(f"1,024 ranks that spawn, in {many.seconds:.1f} s: peak memory", many.peak_mb, 8000, " MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        nearest(Path(scratch))
        serial_loops(Path(scratch))
        exchanges(Path(scratch))
