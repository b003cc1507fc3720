"""taihusim cc and env as a project's Makefile uses them, and what they refuse."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from compiled import needs_compiler
from installed import install
from program import PROGRAM, ROOT, refusal, taihusim

pytestmark = needs_compiler

PROJECT = {
    "Makefile": """
SITE = -lsite /site/libother.a libgptl.a
run: program
\tbsub -I -b -q q_sw_expr -n 2 -cgsp 8 -host_stack 256 -share_size 4096 -o log.txt ./program
program: host.o libkernels.a
\tmpiCC -hybrid -allshare host.o -L. -lkernels -lm_slave -lswperf -lswlu $(SITE) -o $@
host.o: host.cpp
\tmpiCC -O2 -I/usr/sw-mpp/mpi2/include -c $<
libkernels.a: kernel.o unused.o
\tsw5ar rcs $@ $^
kernel.s: kernel.c
\tsw5cc.new -slave -O3 -msimd -OPT:IEEE_arith=2 -LNO:simd=1 -S $<
kernel.o: kernel.s
\tsw5cc -slave -c $<
unused.o: unused.c
\tsw5cc -slave -c $<
""",
    "host.cpp": """
#include <mpi.h>
#include <numeric>
#include <swlu.h>
#include <vector>
extern "C" {
#include <athread.h>
void SLAVE_FUN(kernel)(int *);
int GPTLstart(const char *);
}
int main(int argc, char **argv)
{
    std::vector<int> ids(64);
    MPI_Init(&argc, &argv);
    swlu_prof_init();
    if (GPTLstart("main") != 0)
        return 1;
    athread_init();
    __real_athread_spawn((void *)slave_kernel, ids.data());
    athread_join();
    int own = std::accumulate(ids.begin(), ids.end(), 0), sum = 0;
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%d\\n", sum);
    MPI_Finalize();
}
""",
    "kernel.c": '#include "slave.h"\n#include <simd.h>\nvoid kernel(int *ids) { ids[_MYID] = _MYID; }\n',
    "libgptl.a": "!<arch>\nof the machine itself",
    "unused.c": "void unused(void) { missing(); }\n",
    "slave.h": "#include <gone.h>\n#define RTC() __builtin_sw64_rcsr(4)\n",  # as if it were the vendor's
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)


def test_a_projects_own_makefile_runs(tmp_path):
    write(tmp_path, PROJECT)
    done = taihusim("env", "--check", "--result", "result.json", "make", "-s", "run", cwd=tmp_path)
    assert done.stdout == (tmp_path / "log.txt").read_text() == "56\n56\n"
    assert "no library for -lsite" in done.stderr and "no archive /site/libother.a" in done.stderr
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["cgs"], result["findings"]) == (2, [])
    assert subprocess.check_output([tmp_path / "program"], stderr=subprocess.DEVNULL) == b"2016\n"


HOST = "#include <athread.h>\nextern SLAVE_FUN(f)();\nint main() { athread_spawn(f, 0); }\n"


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("k.c", 'void f() {\n asm("vmatch $1, $2, $3");\n}', "k.c:2: there is no instruction 'vmatch'"),
        ("k.c", 'void f() {\n asm("putr $1");\n}', "k.c:2: cannot read the operands of 'putr'"),
        ("k.c", "void f() {\n int g() { return 1; }\n}", "k.c:2: a function inside another is not supported"),
        ("k.c", "void f() {\n MPI_Barrier(0);\n}", "k.c:2: a CPE cannot call MPI_Barrier"),
        ("k.c", "void f() {\n main();\n}", "k.c:2: a CPE cannot call main, which is host code"),
        ("k.c", "void f() {\n CRTS_ssync_array();\n}", "k.c:2: CRTS_ssync_array is not supported"),
        ("k.c", "void g() {}", "host.c:3: no slave file defines f"),
        ("k.c", "void f() {\n int x = ;\n}", "k.c:2:10: error: expected expression"),
        ("k.f90", "end", "k.f90:1: Fortran is not supported"),
    ],
)
def test_what_cannot_run_is_refused_with_its_line(tmp_path, name, text, words):
    write(tmp_path, {"host.c": HOST, name: text})
    script = f"sw5cc -slave -c {name} && sw5cc host.c k.o -o program"
    assert words in refusal("env", "sh", "-c", script, cwd=tmp_path)
    assert not (tmp_path / "program").exists()


@pytest.mark.parametrize("stop", ["-c", "-S"])
def test_a_shorter_output_keeps_nothing_of_the_last(tmp_path, stop):
    long = "".join(f"int f{i}(int x) {{ return x * {i}; }}\n" for i in range(50)) + "int main() { return 1; }"
    name = "a.o" if stop == "-c" else "a.s"
    for status, text in (1, long), (0, "int main() { return 0; }"):
        write(tmp_path, {"a.c": text})
        taihusim("cc", stop, "a.c", cwd=tmp_path)
        assert (b"f49" in (tmp_path / name).read_bytes()) == (text == long)
        taihusim("cc", name, cwd=tmp_path)
        taihusim("exec", "a.out", cwd=tmp_path, status=status)


def test_bad_usage_loses_nothing(tmp_path):
    write(tmp_path, {"a.c": "int main() {}", "sunway.o": "\x7fELF" + "\0" * 14 + "\x16\x19" + "\0" * 44})
    assert "would overwrite a source" in refusal("cc", "a.c", "-o", "a.c", cwd=tmp_path)
    assert "another processor" in refusal("cc", "a.c", "sunway.o", cwd=tmp_path)
    assert "was not linked by 'taihusim cc'" in refusal("exec", "a.c", cwd=tmp_path)
    taihusim("cc", "a.c", cwd=tmp_path)
    whole = (tmp_path / "a.out").read_bytes()
    assert "--result" in refusal("exec", "--result", "a.out", "a.out", cwd=tmp_path)
    assert "--ranks" in refusal("exec", "--ranks", 0, "a.out", cwd=tmp_path)
    assert (tmp_path / "a.out").read_bytes() == whole
    (tmp_path / "a.out").write_bytes(whole[:-100])
    assert "is damaged" in refusal("exec", "a.out", cwd=tmp_path)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    sources = {"a.c": '#include "a b.h"\nint main() { return N; }\n', "a b.h": "#define N 0\n"}
    write(folder, {**sources, "b.c": "int b;", "data.json": "{}", "forced.h": ""})
    script = "sw5cc -c a.c b.c && sw5cc -S b.c && ar rc libb.a b.o && sw5cc a.o -o a"
    os.link(folder / "a.c", folder / "hard")
    os.symlink("a.c", folder / "soft")
    taihusim("env", "sh", "-c", script, cwd=folder)
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "sw5cc -E a.c -o a.c",
        "sw5cc -M a.c -o hard",
        "sw5cc -MM a.c -MF soft",
        "sw5cc -c -Wp,-MD,a.c a.c",
        "sw5cc -c a.c -o 'a b.h'",
        "sw5cc -E -include forced.h a.c -o forced.h",
        "sw5cc -S b.s",
        "sw5cc a.o b.o -o ./b.o",
        "sw5cc a.o -o 'a b.h'",
        "sw5cc a.o -L. -lb -o libb.a",
        "taihusim exec --result soft a",
        "mkdir -p below && cd below && taihusim exec --result '../a b.h' ../a",
        "taihusim exec --trace data.json a --in=data.json",
        "taihusim exec --result data.json a < data.json",
        "bsub -o data.json a data.json",
    ],
)
def test_no_command_overwrites_an_input(project, command):
    def contents():
        return {path: path.read_bytes() for path in project.iterdir() if path.is_file()}

    before = contents()
    assert "would overwrite" in refusal("env", "sh", "-c", command, cwd=project)
    assert contents() == before


def test_make_gets_its_rules(project, tmp_path):
    rule = taihusim("cc", "-MM", "a.c", cwd=project).stdout
    assert rule.startswith("a.o: a.c ") and "a\\ b.h" in rule
    taihusim("cc", "-MMD", "-c", project / "a.c", "-o", "x.o", cwd=tmp_path)
    assert (tmp_path / "x.d").read_text().startswith("x.o: ")


def test_a_killed_build_leaves_nothing(tmp_path):
    os.mkfifo(tmp_path / "a.c")
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    build = subprocess.Popen([PROGRAM, "cc", "a.c"], cwd=tmp_path, env=environment)
    with open(tmp_path / "a.c", "w"):  # this returns once the preprocessor reads
        build.kill()
        assert build.wait() == -signal.SIGKILL
    assert os.listdir(tmp_path) == ["a.c"]


def test_an_installed_copy_needs_no_checkout(tmp_path):
    environment = install(tmp_path / "prefix")
    shutil.copytree(tmp_path / "prefix/share/taihusim/examples/athread", tmp_path / "work")

    def output_of(*command):
        return subprocess.check_output(command, cwd=tmp_path / "work", env=environment, text=True)

    output_of("taihusim", "env", "make", "sum/sum")
    assert output_of("taihusim", "env", "bsub", "-b", "-n", "2", "sum/sum").startswith("pi is 3.141592654")
    used = output_of("taihusim", "cc", "-M", "sum/slave.c") + output_of("head", "-n3", "sum/sum")
    assert str(tmp_path / "prefix/share") in used
    assert str(ROOT / "src") not in used and PROGRAM not in used
