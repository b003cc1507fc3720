"""--trace: the spans against the run's own result and against hand counts, in both formats."""

import csv
import json
import shutil
import subprocess
from collections import defaultdict

import pytest
from program import large, refusal, run

KINDS = ["compute", "dma", "register", "network", "other"]
AWKWARD = '<b>&"x'
needs_pj_dump = pytest.mark.skipif(not shutil.which("pj_dump"), reason="needs pajeng")

SMALL = "--shape 2560x8 -k 4 --strategy level1 --no-fold"


def traced(tmp_path, options, *more):
    """The result, the trace's header, and the spans of each (CG, track name)."""
    result = run("kmeans", *options.split(), *more, "--trace", tmp_path / "trace.json")
    trace = json.loads((tmp_path / "trace.json").read_text())
    events = trace["traceEvents"]
    names = {e["tid"]: (e["pid"] - 1, e["args"]["name"]) for e in events if e["name"] == "thread_name"}
    tracks = {name: [] for name in names.values()}
    for event in events:
        if event["ph"] == "X":
            tracks[names[event["tid"]]].append(event)
    header = trace["otherData"]
    assert names[header["breakdown_tid"]] == (header["breakdown_rank"], f"rank {header['breakdown_rank']}")
    return result, header, tracks


def seconds(spans, category=None):
    return sum(span["dur"] for span in spans if category in (None, span["cat"])) / 1e6


def end_us(span):
    return span["ts"] + span["dur"]


def check_spans(result, header, tracks):
    rank = header["breakdown_rank"]
    own = tracks[rank, f"rank {rank}"]
    total_s = result["time"]["total_s"]
    assert seconds(own) == pytest.approx(total_s, abs=2e-9)
    for kind in KINDS:
        assert seconds(own, kind) == pytest.approx(result["breakdown_s"][kind], abs=1e-9 * len(own))
    for spans in tracks.values():
        assert all(end_us(a) <= b["ts"] + 1e-4 for a, b in zip(spans, spans[1:]))
        assert all(end_us(span) <= total_s * 1e6 + 2e-3 for span in spans[-1:])
    # A CPE that is never idle fills the kernels that are shown, folded time included.
    shown = [span for span in tracks[rank, "kernels"] if not span["args"]]
    for kernel in shown:
        inside = [[s for s in tracks[rank, f"CPE {i}"] if kernel["ts"] <= s["ts"] < end_us(kernel)]
                  for i in range(64)]
        assert max(map(seconds, inside)) == pytest.approx(kernel["dur"] / 1e6, abs=3e-9)
    assert shown


@pytest.mark.parametrize(
    "options",
    [
        SMALL,
        "--shape 20000x64 -k 100 --strategy level2-released --max-iter 5",
        pytest.param("--shape 2000x4096 -k 300 --strategy level3 --nodes 4", marks=large),
        pytest.param("--shape 9000x32 -k 16 --strategy level2 --nodes 2 --resolution cpe", marks=large),
        pytest.param("--shape 90000x32 -k 64 --strategy level1 --nodes 3 --set slow-nodes=1", marks=large),
    ],
)
def test_spans_add_up_and_tracing_changes_nothing(tmp_path, options):
    result, header, tracks = traced(tmp_path, options)
    assert result == run("kmeans", *options.split()) == header["result"]
    check_spans(result, header, tracks)


def test_a_small_run_is_there_whole(tmp_path):
    result, header, tracks = traced(tmp_path, SMALL, "--resolution", "cpe")
    assert header["left_out"] == []
    buses = [f"{kind} bus {i}" for kind, n in (("data", 4), ("row", 8), ("column", 8)) for i in range(n)]
    for cg in range(4):
        for name in [f"rank {cg}", "memory controller", *buses, *(f"CPE {i}" for i in range(64))]:
            assert tracks[cg, name], name
    # 2,560 samples over 256 CPEs are 10 each, of 8 values of 4 bytes.
    gets = [span for span in tracks[2, "CPE 17"] if span["name"] == "get sample"]
    assert [span["args"]["bytes"] for span in gets] == [32] * 10
    served = [span for cg in range(4) for span in tracks[cg, "memory controller"]]
    assert sum(span["args"]["bytes"] for span in served) == result["bytes"]["dma"]
    assert [span["name"] for span in tracks[header["breakdown_rank"], "phases"]] == ["assign", "update"]


def test_folded_time_is_marked(tmp_path):
    result, _, tracks = traced(tmp_path, "--shape 2560000x8 -k 4 --strategy level1 --max-iter 100")
    rounds = [span for span in tracks[0, "rank 0"] if span["args"].get("folded")]
    assert seconds(rounds) > 0.9 * result["time"]["total_s"]
    assert seconds(tracks[0, "CPE 5"], "folded") > 0.9 * seconds(tracks[0, "CPE 5"])


@large
@pytest.mark.parametrize(
    "options, said",
    [
        ("--shape 1000000x8 -k 4 --strategy level1 --nodes 100", "256 of the 400 ranks"),
        ("--shape 25600x8 -k 4 --strategy level1 --no-fold --max-iter 600", "some steps are left out"),
    ],
)
def test_a_large_run_is_bounded_and_says_so(tmp_path, options, said):
    result, header, tracks = traced(tmp_path, options)
    assert said in " ".join(header["left_out"])
    assert sum(map(len, tracks.values())) <= 250_000
    check_spans(result, header, tracks)


@needs_pj_dump
def test_pj_dump_reads_the_paje_trace(tmp_path):
    data = tmp_path / f"{AWKWARD}\n.csv"
    data.write_text("".join(f"{i % 7},{i % 3}\n" for i in range(50)))
    result = run("kmeans", data, "-k", 2, "--init", "first", "--trace", tmp_path / "trace.paje")
    text = (tmp_path / "trace.paje").read_text()
    assert f"# data: {AWKWARD} .csv\n" in text
    rank = text.split("# breakdown_rank: ")[1].split()[0]

    dump = subprocess.run(["pj_dump", "-l", "9", tmp_path / "trace.paje"], capture_output=True, text=True)
    assert (dump.returncode, dump.stderr) == (0, "")
    spent_s = defaultdict(float)
    for row in csv.reader(dump.stdout.splitlines(), skipinitialspace=True):
        if row[0] == "State":
            spent_s[row[1], row[2]] += float(row[5])
    for kind in KINDS:
        assert spent_s[f"rank {rank}", kind] == pytest.approx(result["breakdown_s"][kind], abs=5e-8)
    assert spent_s[f"CG {rank} memory controller", "dma"] > 0


def test_a_file_name_stays_text(tmp_path):
    data = tmp_path / f"{AWKWARD} \x01\\"
    data.write_text("1,2\n3,4\n5,6\n")
    assert traced(tmp_path, "-k 2 --init first", data)[1]["data"] == data.name


@large
def test_a_round_number_with_an_exponent_is_json(tmp_path):
    header = traced(tmp_path, "--shape 1000000000000x1000 -k 10000 --strategy level2-released")[1]
    assert header["result"]["flops"] == 2e19


@pytest.mark.parametrize(
    "option, path, message",
    [
        ("--trace", "trace.txt", "must end in .json"),
        ("--report", "report.pdf", "must end in .html"),
        ("--trace", "missing/trace.json", "missing/trace.json"),
        ("--report", "missing/report.html", "missing/report.html"),
    ],
)
def test_a_bad_path_is_refused_before_the_simulation(tmp_path, option, path, message):
    # Once started, this job would end with status 3: it does not fit.
    job = "run kmeans --shape 100000x4096 -k 2000 --strategy level1".split()
    assert message in refusal(*job, option, tmp_path / path)
    assert list(tmp_path.iterdir()) == []
