"""What `exec --timing-only` costs the host on the headline job as emitted C, and how near its time is.

    TAIHUSIM=build/taihusim python3 bench/timing_only.py

The peer is one rank's share, executed with all its values: the same program, with its header cut down to
the sizes of rank 0.
"""
import math
import re
import tempfile
from pathlib import Path
from typing import Any

from common import Measured, report, taihusim

N, D, K, NODES, CGS = 1_265_723, 196_608, 2000, 4096, 4
REAL_S = 17.5


def job(n: int, d: int, k: int, nodes: int, *schedule: str) -> list[object]:
    return ["kmeans", "--shape", f"{n}x{d}", "-k", k, "--nodes", nodes, *schedule]


def emitted(description: list[object], ranks: int, constants: dict[str, str], *options: str) -> Measured:
    """One iteration without samples. The build is not timed."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "program"
        taihusim("emit", *description, "--out", folder)
        header = (folder / "schedule.h").read_text()
        for name, value in constants.items():
            header, found = re.subn(rf"^#define {name} +\S+", f"#define {name} {value}", header, flags=re.M)
            assert found == 1, name
        (folder / "schedule.h").write_text(header)
        taihusim("env", "make", "-s", "-C", folder)
        return taihusim("exec", *options, "--ranks", ranks, folder / "kmeans", "-", "-", 1)


def iteration_s(run: Measured) -> float:
    return float(re.findall(r"^iteration 1 (\S+)$", run.output, re.M)[0])


def one_share(description: list[object], recorded: Any) -> Measured:
    constants = {"RANKS": "1"}
    for axis, size in ("N", N), ("K", K), ("D", D):
        parts = recorded["partition"]["cgs"][axis.lower()]
        constants |= {axis: f"{math.ceil(size / parts)}L", f"CG_{axis}": "1"}
    return emitted(description, 1, constants)


def headline(strategy: str) -> Measured:
    description = job(N, D, K, NODES, "--strategy", strategy)
    recorded = taihusim("run", *description, "--json").json()
    timed, share = emitted(description, NODES * CGS, {}, "--timing-only"), one_share(description, recorded)
    recorded_s = recorded["time"]["iteration_s"]
    print(f"{strategy}: an iteration takes {iteration_s(timed):.4g} s, and {recorded_s:.4g} s as recorded;")
    print(f"  the host takes {timed.seconds:.1f} s for all ranks, and {share.seconds:.1f} s for one's share")
    report("  off the recorded time", abs(iteration_s(timed) / recorded_s - 1) * 100, 10, "%")
    report("  host time, over that of one rank's share", timed.seconds / share.seconds, 25)
    report("  host memory", timed.peak_mb, 8000, "MB")
    return timed


def main() -> None:
    headline("auto")
    released = headline("level3-released")
    report("  off the real machine's time", abs(iteration_s(released) / REAL_S - 1) * 100, 15, "%")

    # With ten times the samples, so that a rank's share stays the same.
    description = job(10 * N, D, K, 10 * NODES, "--strategy", "level3-released")
    whole = emitted(description, 10 * NODES * CGS, {}, "--timing-only")
    print(f"the whole machine takes the host {whole.seconds:.1f} s and {whole.peak_mb:.0f} MB")
    report("  host time, over that of a tenth of the ranks", whole.seconds / released.seconds, 12)
    report("  host memory, likewise", whole.peak_mb / released.peak_mb, 12)


if __name__ == "__main__":
    main()
