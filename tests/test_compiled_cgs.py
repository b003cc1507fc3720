"""Several CGs in one process: threads on the SW26010, the Pro's _cgs calls, and its shared LDM."""

import json
from pathlib import Path
from typing import Any

import pytest
from compiled import SOURCES, build, execute, line_of, needs_compiler, printed
from program import refusal, taihusim

pytestmark = needs_compiler

SHARE_ALL = ["--ldm-share-mode=5", "--ldm-share-size=1"]
FREE_CROSSING = ["--set=cross-latency=0s", "--set=cross-speed=1"]


@pytest.fixture(scope="module")
def threads(tmp_path_factory: pytest.TempPathFactory) -> Any:
    return build(tmp_path_factory.mktemp("threads"), "threads.c")


@pytest.fixture(scope="module")
def pro(tmp_path_factory: pytest.TempPathFactory) -> Any:
    return build(tmp_path_factory.mktemp("pro"), "pro-cgs.c", "--platform=sw26010-pro")


def at(name: str, mark: str) -> str:
    return f"{name}:{line_of(name, mark)}"


def row(done: Any, name: str) -> list[int]:
    (line,) = [line for line in done.stdout.splitlines() if line.split()[0] == name]
    return [int(word) for word in line.split()[1:]]


# ---- Threads ----


def test_all_share_mode_gives_each_thread_a_cg_and_runs_repeat(threads: Path) -> None:
    files = []
    for _ in range(2):
        options = ["--check", "--result=r.json", "--trace=t.json", "--report=r.html"]
        job = ["bsub", "-b", "-n", 2, "-np", 1, "-sw3runarg", "-a 1", "-cross_size", 1000, threads, "layers"]
        done = taihusim("env", *options, *job, cwd=threads.parent)
        files.append([done.stdout, *((threads.parent / name).read_text() for name in ("r.json", "t.json"))])
    assert files[0] == files[1]
    assert printed(done)["sum"] == 4 * (10 + 50) and printed(done)["cgs"] == 1230

    result, events = json.loads(files[0][1]), json.loads(files[0][2])["traceEvents"]
    assert (result["cgs"], result["nodes"], result["spawns"]) == (8, 2, 16)
    assert result["bytes"]["dma"] == 16 * 2 * 64 * 2048 * 4
    assert "another CG's memory" in result["assumed"]
    assert result["memory"]["capacity_bytes"] == 32 * 2**30
    assert sum(result["breakdown_s"].values()) == pytest.approx(result["time"]["total_s"])
    tracks = [event["args"]["name"] for event in events if event["name"] == "thread_name"]
    assert {"rank 1", "rank 1, CG 3"} <= set(tracks) and tracks.count("CPE 63") == 4
    assert len({event["pid"] for event in events if event["name"] == "twice"}) == 4


def test_four_cgs_take_the_time_of_one(threads: Path) -> None:
    options = ["--set=thread-start=0s", "--set=system-call=0s"]
    one = printed(execute(threads, "alone", options=["--cgs=1"]))["us"]
    four = printed(execute(threads, "layers", options=options + FREE_CROSSING))["us"]
    assert four == pytest.approx(one, rel=0.03)


def test_three_quarters_of_the_memory_are_other_cgs(threads: Path) -> None:
    def measure(*options: str) -> Any:
        return printed(execute(threads, "alone", options=options))

    own, far = measure("--cgs=1"), measure("--set=cross-latency=400ns", "--set=cross-speed=1")
    assert measure(*FREE_CROSSING) == own
    assert far["load"] - own["load"] == pytest.approx(0.75 * 400 * 1.45, abs=1)
    slow = measure("--set=cross-latency=0s", "--set=cross-speed=0.25")
    scaled = measure("--cgs=1", f"--set=dma-bandwidth={dma_bandwidth() / (0.25 + 0.75 / 0.25)}Bps")
    assert slow["us"] == pytest.approx(scaled["us"], rel=1e-3) and slow["us"] > 2 * own["us"]


def dma_bandwidth() -> float:
    keys = dict(line.split("=") for line in taihusim("platform", "--keys").stdout.split())
    return 1e9 * float(keys["dma-bandwidth"].removesuffix("GBps"))


def test_flags_pass_between_meshes_and_threads(threads: Path) -> None:
    baton = 0
    for stage in range(8):
        baton = 3 * baton + stage
    assert printed(execute(threads, "relay", options=["--check"])) == {"baton": baton}


def test_locks_keys_and_variables_of_threads(threads: Path) -> None:
    checked, plain = execute(threads, "library", options=["--check"]), execute(threads, "library")
    counts = {f"count{lock}": 100 for lock in range(5)}
    assert printed(plain) == {"right": 4, "order": 3210, "onces": 1, "destroyed": 10, "mine": 7, **counts}
    assert (checked.stdout, checked.result["time"]) == (plain.stdout, plain.result["time"])


def test_threads_wait_in_simulated_time(threads: Path) -> None:
    done = execute(threads, "times", options=["--set=thread-start=100us"])
    times = {"thread2": 3 * 100 + 1000, "thread1": 1300 + 10000, "thread0": 1300 + 20000, "timeout": 1e6}
    assert list(printed(done)) == list(times)
    assert printed(done) == pytest.approx(times, abs=10)


def test_std_thread_and_its_kin(tmp_path: Path) -> None:
    taihusim("cc", "-O1", "-pthread", SOURCES / "std-threads.cpp", cwd=tmp_path)
    done = execute(tmp_path / "a.out", options=["--check"])
    assert printed(done) == {"order": 321, "destroyed": 3, "promised": 3, "cgs": 4}


@pytest.mark.parametrize(
    "case, mark, other", [("threads-race", "adds", "thread"), ("meshes-race", "puts", "CPE")]
)
def test_a_race_between_cgs_is_found(threads: Path, case: str, mark: str, other: str) -> None:
    findings = execute(threads, case, options=["--check"], status=1).result["findings"]
    assert {finding["kind"] for finding in findings} == {"race in main memory"}
    messages = [finding["message"] for finding in findings]
    assert any(at("threads.c", mark) in message and f"a {other} of CG" in message for message in messages)


@pytest.mark.parametrize(
    "case, status, output, least_s", [("exit", 5, 2, 5e-3), ("return", 0, 0, 0), ("outlive", 0, 1, 4e-3)]
)
def test_how_a_process_ends(threads: Path, case: str, status: int, output: int, least_s: float) -> None:
    done = execute(threads, case, status=status)
    assert done.stdout.count("late") == output
    assert least_s < done.result["time"]["total_s"] < least_s + 1e-3


def test_a_deadlock_names_everyone(threads: Path) -> None:
    message = refusal("exec", threads, "deadlock", status=1)
    assert f"{at('threads.c', 'spins')}: in CG 1, CPE 0 spins" in message
    assert f"{at('threads.c', 'locks')}: the MPE of CG 2 waits for a mutex" in message
    assert f"{at('threads.c', 'joins')}: the MPE of CG 0 waits to join a thread" in message


def test_what_is_not_supported_is_refused_by_name(threads: Path, tmp_path: Path) -> None:
    starts = at("threads.c", "starts")
    assert f"{starts}: the MPE of CG 0 starts more threads" in refusal("exec", threads, "too-many", status=1)
    assert '-sw3runarg "-a 1"' in refusal("env", "bsub", "-b", threads, "layers", status=1)
    assert "calls MPI_Barrier from another thread than main()" in refusal("exec", threads, "mpi", status=1)
    assert "--timing-only cannot follow threads" in refusal("exec", "--timing-only", threads)
    assert "do not fit a node of 4 CGs" in refusal("exec", "--cgs=3", "--ranks-per-node=2", threads)
    assert "only the SW26010-Pro has shared LDM" in refusal("exec", *SHARE_ALL, threads)
    (tmp_path / "k.c").write_text(
        "#include <pthread.h>\nint main() { pthread_t t; pthread_create(&t, 0, 0, 0); pthread_cancel(t); }"
    )
    assert "k.c:2: pthread_cancel is not supported" in refusal("cc", "k.c", cwd=tmp_path)
    (tmp_path / "k.c").write_text("int main() {\n  #pragma omp parallel\n{}\n}")
    taihusim("cc", "-fopenmp", "k.c", cwd=tmp_path)
    execute(tmp_path / "a.out")
    assert "k.c: OpenMP is not supported" in refusal("exec", "--cgs=all", tmp_path / "a.out")


# ---- The Pro ----


@pytest.mark.parametrize("cgs", [1, 6])
def test_a_spawn_on_all_cgs_meets_and_locks(pro: Path, cgs: int) -> None:
    job = ["bsub", "-b", "-I", "-n", 1, "-mpecg", cgs, "-cross_size", 100, "-xmalloc", "-shared", pro]
    done = taihusim("env", "--check", "--result=r.json", *job, "across", cgs, cwd=pro.parent)
    assert row(done, "seen") == [(own + 64) % (64 * cgs) + 1 for own in range(64 * cgs)]
    assert row(done, "total") == [2 * 4 * cgs]
    result = json.loads((pro.parent / "r.json").read_text())
    assert (result["cgs"], result["nodes"], result["spawns"]) == (cgs, 1, 2 * cgs)


def test_without_the_nodes_barrier_they_race(pro: Path) -> None:
    findings = execute(pro, "across", 0, options=["--check"], status=1).result["findings"]
    places = at("pro-cgs.c", "puts"), at("pro-cgs.c", "gets")
    assert findings and all(place in finding["message"] for finding in findings for place in places)


@pytest.mark.parametrize("mode, size", [(0, 4), (1, 8), (2, 16), (4, 64)])
def test_each_group_has_one_copy(pro: Path, mode: int, size: int) -> None:
    job = ["bsub", "-b", "-ldm_share_mode", mode, "-ldm_share_size", 8, pro, "groups", size]
    assert row(taihusim("env", "--check", *job), "seen") == [100 + size] * 64


def test_copies_into_and_out_of_shared_ldm(pro: Path) -> None:
    done = execute(pro, "copies", options=["--check", *SHARE_ALL])
    assert row(done, "copy") == [4095, 1, 63, 63]
    assert done.result["bytes"]["dma"] == 3 * 4096 * 4


def test_the_price_and_the_room_of_shared_ldm(pro: Path) -> None:
    def run(cycles: int, kib: int) -> Any:
        options = ["--ldm-share-mode=5", f"--ldm-share-size={kib}"]
        return execute(pro, "price", options=[*options, f"--set=shared-ldm-latency={cycles}cycles"])

    near, far = run(0, 1), run(300, 64)
    assert printed(far) == {"load": printed(near)["load"] + 300, "mode": 5, "kib": 64, "total": 0}
    assert "shared LDM" in far.result["assumed"]
    assert far.result["ldm"]["capacity_bytes"] == (256 - 32 - 64) * 1024


def test_mistakes_in_shared_ldm_are_found_by_line(pro: Path) -> None:
    findings = execute(pro, "mistakes", options=["--check", *SHARE_ALL], status=1).result["findings"]
    races = [finding["message"] for finding in findings if finding["kind"] == "race in shared LDM"]
    assert races and all(at("pro-cgs.c", mark) in race for race in races for mark in ("stores", "loads"))
    others = [(one["kind"], one["line"]) for one in findings if one["message"] not in races]
    assert others == [("out of bounds", line_of("pro-cgs.c", "overruns"))]


def test_shared_ldm_needs_its_mode_and_must_fit(pro: Path) -> None:
    message = refusal("exec", pro, "groups", 64, status=1)
    assert at("pro-cgs.c", "first use") in message and "-ldm_share_mode" in message
    assert "Let each give 5 KiB" in refusal("exec", "--ldm-share-mode=0", "--ldm-share-size=4", pro, status=3)
    job = ["bsub", "-b", "-ldm_share_mode", 5, "-ldm_share_size", 224, pro]
    assert "data cache   32,768 B\n  shared LDM  229,376 B" in refusal("env", *job, status=3)
    assert "what 3 does is not known" in refusal("exec", "--ldm-share-mode=3", pro)


def test_bsub_gives_the_job_its_input(tmp_path: Path) -> None:
    (tmp_path / "echo.c").write_text("#include <stdio.h>\nint main() { putchar(getchar()); }")
    (tmp_path / "input").write_text("abcdefg")
    taihusim("cc", "--platform=sw26010-pro", "echo.c", cwd=tmp_path)
    job = ["bsub", "-b", "-N", 1, "-np", 6, "-PARSE", "slave", "-ro_size", 16, "-i"]
    assert taihusim("env", *job, "input", "./a.out", cwd=tmp_path).stdout == "abcdef"
    assert "cannot read absent" in refusal("env", *job, "absent", "./a.out", cwd=tmp_path)
