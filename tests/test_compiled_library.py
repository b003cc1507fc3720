"""The athread interface and the old compiler's C, as programs use them."""

import json

import pytest
from compiled import SOURCES, build, execute, needs_compiler, printed
from program import taihusim

pytestmark = needs_compiler


@pytest.fixture(scope="module", params=["-O0", "-O3"])
def program(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("library"), "library.c", request.param, "-msimd")


@pytest.mark.parametrize(
    "kernel, output",
    [
        ("strides", ""),
        ("broadcast", ""),
        ("storage", ""),
        ("registers", ""),
        ("atomics", ""),
        ("server", ""),
        ("vectors", "[ -8, 7, 6, 5, 4, 3, 2, 1 ]\n"),
        ("output", "CPE 63 of 64\nCPE 42 of 64\nCPE 21 of 64\nCPE 0 of 64\n"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--check"]], ids=["plain", "checked"])
def test_a_kernel_holds_its_assertions(program, kernel, output, options):
    done = execute(program, kernel, options=options)
    assert (done.stdout, done.result["spawns"]) == (output + "done\n", 2 if kernel == "storage" else 1)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_old_gnu_c(tmp_path, level):
    assert printed(execute(build(tmp_path, "old.c", level))) == {"answer": 2 * (2 + 200)}


def test_each_rank_is_a_process_of_its_own(tmp_path):
    taihusim("cc", SOURCES / "process.c", cwd=tmp_path)
    done = taihusim("exec", "--ranks=3", "--result=result.json", "a.out", cwd=tmp_path)
    lines = done.stdout.splitlines()
    assert sorted(lines[:3]) == ["before 0", "before 1", "before 2"]
    assert lines[3:] == ["after 0", "handler 0", "destructor of 0"]
    assert (tmp_path / "below" / "out").read_text() == "after 1\nhandler 0\ndestructor of 1\n"
    assert "a.out on 3 CGs" in done.stderr
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["warnings"] == [] and result["memory"]["peak_bytes"] < 5000


def test_each_rank_keeps_its_own_date(tmp_path):
    (tmp_path / "a.c").write_text(
        """#include <mpi.h>
        #include <stdio.h>
        #include <time.h>
        int main(int argc, char **argv) {
            int rank;
            MPI_Init(&argc, &argv);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            struct tm *date = gmtime(&(time_t){86400 * rank});
            char *text = asctime(date);
            MPI_Barrier(MPI_COMM_WORLD);
            printf("%d %s", date->tm_mday, text);
            return MPI_Finalize();
        }"""
    )
    taihusim("cc", "a.c", cwd=tmp_path)
    lines = taihusim("exec", "--check", "--ranks=2", "a.out", cwd=tmp_path).stdout.splitlines()
    assert sorted(lines) == ["1 Thu Jan  1 00:00:00 1970", "2 Fri Jan  2 00:00:00 1970"]


def test_the_clocks_of_cxx_show_simulated_time(tmp_path):
    (tmp_path / "a.cpp").write_text(
        """#include <chrono>
        #include <thread>
        using namespace std::chrono;
        int main() {
            auto steady = steady_clock::now();
            auto system = system_clock::now();
            std::this_thread::sleep_for(seconds(20));
            auto both = (steady_clock::now() - steady) + (system_clock::now() - system);
            return duration_cast<seconds>(both).count();
        }"""
    )
    taihusim("cc", "a.cpp", cwd=tmp_path)
    taihusim("exec", "a.out", cwd=tmp_path, status=40)
