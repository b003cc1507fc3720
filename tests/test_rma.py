"""The SW26010-Pro's DMA, RMA, barriers and collectives, in compiled programs."""

import csv
import json
import shutil

import numpy as np
import pytest
from compiled import SOURCES, beside_full_run, build, execute, line_of, needs_compiler
from program import ROOT, refusal, taihusim

pytestmark = needs_compiler

PRO = "--platform=sw26010-pro"
INPUT = (np.arange(64 * 8) * 7919 % 1009).reshape(64, 8)
ID = np.arange(64)
ROW, COLUMN = ID // 8, ID % 8
ROUNDS = 32


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("rma"), "rma.c", PRO)


def output(program, *arguments, options=()):
    return np.array(execute(program, *arguments, options=options).stdout.split(), int).reshape(64, 8)


def table(*columns):
    """What the CPEs report. They leave the other columns at -1."""
    return np.column_stack([np.broadcast_to(column, 64) for column in [*columns, *[-1] * (8 - len(columns))]])


def where(reached, values):
    return np.where(reached, values, -1)


EXPECTED = {
    "pairs": table(INPUT[ID - 1, 0], INPUT[63 - ID, 1], 1000 + (ID ^ 9), INPUT[:, 3], 0, 2, 4),
    "unnamed": table(where(ID % 2, INPUT[ID - 1, 0])),
    "chain": table(INPUT[:, 0].cumsum() - INPUT[:, 0], INPUT[63 - ID, 1]),
    "broadcasts": table(
        INPUT[13, 0],
        where(ID != 13, INPUT[13, 1]),
        where(np.isin(ROW, [1, 7]), INPUT[13, 2]),
        where(np.isin(COLUMN, [0, 5]) & (ID != 13), INPUT[13, 3]),
        INPUT[9 * ROW, 4],
        where(ROW != COLUMN, INPUT[9 * COLUMN, 5]),
    ),
    "fetches": table(
        INPUT[0, COLUMN], INPUT[1, COLUMN], INPUT[20, 2], INPUT[ROW, 0], INPUT[ROW, 2], INPUT[48 + COLUMN, 5]
    ).T.reshape(64, 8),
    "together": table(
        INPUT[42, 0],
        INPUT[8 * ROW + 6, 1],
        INPUT[24 + COLUMN, 2],
        INPUT[0, 3],
        INPUT[8 * ROW, 4],
        INPUT[COLUMN, 5],
        (np.outer(ID, INPUT[:, 6]) % (ID + 2)).sum(axis=1),
    ),
    "reductions": table(
        *INPUT[:, :3].sum(axis=0), np.bitwise_xor.reduce(INPUT[:, 3]), -INPUT[:, 7].max(), INPUT[:, 5].max()
    ),
    "resident": table(62 - ID, 1),
}


@pytest.mark.parametrize("kernel", EXPECTED)
def test_each_call_moves_the_right_bytes_and_is_no_hazard(program, kernel):
    assert (output(program, kernel, options=["--check"]) == EXPECTED[kernel]).all()


def test_unoptimised_cxx_has_the_same_calls(tmp_path):
    shutil.copy(SOURCES / "rma.c", tmp_path / "rma.cpp")
    program = build(tmp_path, "rma.cpp", PRO, "-O0")
    for kernel in "broadcasts", "chain", "reductions":
        assert (output(program, kernel, options=["--check"]) == EXPECTED[kernel]).all()


def test_a_lock_admits_one_at_a_time(program):
    tickets = output(program, "locks", options=["--check"])
    assert (np.sort(tickets[:, :2], axis=0) == np.column_stack([ID, 64 + ID])).all()


@pytest.mark.parametrize(
    "which, mark, text",
    [
        (0, "length", "misaligned RMA: its length is 2 beyond"),
        (1, "address", "misaligned RMA: its remote address is 2 beyond"),
        (2, "empty RMA", "starts an RMA of 0 B"),
        (3, "empty DMA", "starts a DMA of 0 B"),
        (4, "partner", "names CPE 64"),
        (5, "main memory", "its remote address is not in the LDM"),
        (6, "no reply", "remote reply word is not in the LDM"),
        (7, "never", "'came' holds 0, and no DMA or RMA is under way"),
        (8, "kept", "spins on a value that nothing will change"),
        (9, "no MPE", "waits in a barrier for the MPE"),
        (10, "no room", "a scratch buffer of 0"),
        (11, "bus", "uses the register buses, which the SW26010-Pro does not have"),
    ],
)
def test_a_fault_names_its_line(program, which, mark, text):
    message = execute(program, "faults", which, status=1).stderr
    assert f"rma.c:{line_of('rma.c', mark)}: " in message and text in message


def test_the_old_chip_refuses_rma(tmp_path):
    (tmp_path / "old.c").write_text("int main() { athread_rma_barrier(); }\n")
    assert "only the SW26010-Pro has RMA" in taihusim("cc", "old.c", cwd=tmp_path, status=2).stderr
    job = "run kmeans --shape 99x9 -k 2 --set rma-hop=1cycles"
    assert "only the SW26010-Pro" in refusal(*job.split())


# ---- Times ----


def published(group, parameters):
    with open(ROOT / "published" / "pro.csv") as file:
        rows = {(row["group"], row["parameters"]): float(row["value"]) for row in csv.DictReader(file)}
    return rows[group, parameters]


def round_cycles(program, *arguments, options=()):
    return output(program, *arguments, options=options)[0, 0] / ROUNDS


@pytest.mark.parametrize("size, other", [(8, 1), (256, 63)])
def test_a_compiled_ping_pong_takes_the_published_time(program, size, other):
    half = published("pro-rma-latency", f"from=0;to={other};bytes={size}")
    assert round_cycles(program, "ping_pong", size, other) == pytest.approx(2 * half, rel=0.05)


@pytest.mark.parametrize("size, window", [(8, 1), (64, 16), (4096, 4)])
def test_compiled_puts_have_the_published_rate(program, size, window):
    rate = published("pro-rma-bandwidth", f"bytes={size};window={window}")
    assert size * window / round_cycles(program, "windows", size, 1, window) == pytest.approx(rate, rel=0.05)


def test_the_constants_add_up(program):
    """CPE 63 is six links away. They carry 4,000 B in 400 cycles, and a port in 200."""
    changes = "issue=100cycles", "latency=30cycles", "hop=10cycles", "bandwidth=45GBps", "reply=700cycles"
    options = [f"--set=rma-{change}" for change in changes] + ["--set=register-bandwidth=22.5GBps"]
    assert round_cycles(program, "ping_pong", 4000, 63, options=options) == pytest.approx(2 * 590, abs=4)
    assert round_cycles(program, "windows", 4000, 63, 3, options=options) == pytest.approx(1400, abs=6)


@pytest.mark.parametrize("pattern, turns", [(0, 1), (1, 63), (2, 8)])
def test_transfers_take_turns_on_ports_and_links(program, pattern, turns):
    """Within a router nothing is shared. A receiver has one port. A link joins two halves of two rows."""
    transfer_cycles = 65536 / 57.3e9 * 2.25e9
    slowest = output(program, "crowd", pattern)[:, 0].max()
    assert slowest == pytest.approx(turns * transfer_cycles + 110, abs=30)


def test_the_result_and_the_trace_show_it(program):
    trace = program.with_name("trace.json")
    done = execute(program, "ping_pong", 256, 8, options=["--trace", trace])
    assert done.result["bytes"]["register"] == 2 * ROUNDS * 256
    assert "latencies" in done.result["assumed"] and f"Assumed: {done.result['assumed']}" in done.stderr
    events = json.loads(trace.read_text())["traceEvents"]
    (column,) = [event for event in events if event.get("args", {}).get("name") == "column bus 0"]
    spans = [e for e in events if e["ph"] == "X" and (e["pid"], e["tid"]) == (column["pid"], column["tid"])]
    assert len(spans) == 2 * ROUNDS and all(span["name"].startswith("RMA put at rma.c:") for span in spans)


@pytest.mark.parametrize("kernel", ["reductions", "resident"])
def test_timing_only_gives_the_same_time(program, kernel):
    beside_full_run(program, 3, kernel)
