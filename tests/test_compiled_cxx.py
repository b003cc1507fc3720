"""C++ on the MPE and on the CPEs. With TAIHUSIM_CASES set, also for the other chip and at -O0."""

import os
import re
import shutil

import numpy as np
import pytest
from compiled import build, execute, line_of, needs_compiler, printed
from program import ROOT, refusal, taihusim
from pytest import approx

pytestmark = needs_compiler
BUILDS = ["-O2"] + ["-O0", "-O3 --platform=sw26010-pro -std=c++17"] * ("TAIHUSIM_CASES" in os.environ)


@pytest.fixture(scope="module", params=BUILDS)
def program(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("cxx"), "cxx.cpp", *request.param.split())


def at(mark):
    return f"cxx.cpp:{line_of('cxx.cpp', mark)}"


def test_cpes_run_templates_lambdas_virtual_functions_and_destructors(program):
    done = execute(program, "sort", options=["--check"])
    assert printed(done) == {"right": 64}
    assert not any(line["file"].startswith("/proc") for line in done.result["lines"])


def test_the_time_of_a_template_goes_to_the_line_that_uses_it(program):
    lines = [line for line in execute(program, "sort").result["lines"] if line["processor"] == "cpe"]
    own = [line for line in lines if line["file"] == "cxx.cpp"]
    busiest = max(own, key=lambda line: line["compute_cycles"])
    assert f"cxx.cpp:{busiest['line']}" == at("sort")


@pytest.mark.parametrize("options", [[], ["--timing-only"]])
def test_each_rank_has_its_own_streams_exceptions_and_statics(program, options):
    done = execute(program, "process", options=["--ranks=3", *options])
    seen = printed(done)
    assert (seen["third0"], seen["third2"]) == (0.33, 2.333) and "third1" not in seen
    assert [seen[f"aside{rank}"] for rank in range(3)] == [0, len("third1 1.33\n"), 0]
    assert len({seen[f"seed{rank}"] for rank in range(3)}) == 3
    assert sorted(re.findall(r"destroyed (\d+)", done.stdout)) == ["20", "21", "22"]
    assert execute(program, "process", options=["--ranks=3", *options]).stdout == done.stdout


def test_the_program_and_the_library_free_each_others_blocks(program):
    done = execute(program, "blocks", options=["--check"])
    assert printed(done) == {"count": 100, "refused": 1} and done.result["warnings"] == []
    # 300 streams would take more, if their blocks were thought to be in use.
    assert done.result["memory"]["peak_bytes"] < 300 * 100


def test_a_stream_pays_for_a_number_and_for_a_line_as_printf_does(program):
    seen = printed(execute(program, "formats"))
    assert seen["stream"] == approx(seen["printf"], rel=0.2)
    assert seen["cout"] == approx(seen["puts"], rel=0.2)


@pytest.mark.parametrize(
    "case, mark, words",
    [
        ("early", "early", "buffer in flight: CPE 0 reads"),
        ("beyond", "beyond", f"out of bounds: the MPE uses bytes 8 to 11 of the block from {at('vector')},"),
        ("at", "at", "the MPE throws std::out_of_range ('vector::_M_range_check"),
        ("throw", "throw on a CPE", "CPE 0 throws int, and a CPE has no exceptions"),
        ("virtual", "virtual", "CPE 0 calls Square::area, which is host code"),
        ("frame", "frame", "the stack frame of int overflow<70000>(), of 280,0"),
    ],
)
def test_a_mistake_is_named_by_the_programs_own_line(program, case, mark, words):
    done = execute(program, case, options=["--check"], status=3 if case == "frame" else 1)
    messages = re.findall("^taihusim: .*", done.stderr, re.M)
    assert any(f"{at(mark)}: {words}" in message for message in messages), messages
    assert not any("/usr/" in message for message in messages)


def test_a_second_delete_is_passed_over_with_a_warning(program):
    (warning,) = execute(program, "twice").result["warnings"]
    assert warning.startswith(f"{at('twice')}: this frees what is free already")


@pytest.mark.parametrize(
    "command, text, words",
    [
        ("sw9g++ -mhybrid-coding -c k.cpp", "", "-mhybrid-coding: single-source C++ is not supported"),
        ("sw9gcc -fopenacc -c k.cpp", "", "-fopenacc: OpenACC is not supported"),
        ("swacc -priv k.cpp", "", "swacc: OpenACC is not supported"),
        ("cp k.cpp k.F08 && swgfortran -c k.F08", "", "k.F08:1: Fortran is not supported"),
        ("mpicxx -c k.cpp", "#include <crts.h>", "give --platform sw26010-pro"),
        (
            "sw9g++ -mslave -c k.cpp",
            "int f();\nnamespace n { __thread_local int x = f(); }",
            "k.cpp:2: each CPE has its own 'n::x', so no constructor can make it",
        ),
        (
            "sw9g++ k.cpp",
            "void slave_f(int *);\nvoid *volatile p;\nint main() { p = (void *)slave_f; }",
            "k.cpp:3: no slave file defines slave_f; link the file that does, compiled with -slave. In C++,",
        ),
        ("sw9g++ k.cpp", "int f(char);\nint main() { return f(1); }", "undefined reference to `f(char)'"),
        ("sw9g++ --platform=taihulight k.cpp", "", "sw9g++ compiles for the SW26010-Pro, and the"),
        ("sw9g++ k.cpp k.cpp", "namespace n { int f(int) { return 0; } }", "k.cpp defines n::f, and so does"),
    ],
)
def test_what_cannot_run_is_refused_by_name(tmp_path, command, text, words):
    (tmp_path / "k.cpp").write_text(text)
    message = refusal("env", "sh", "-c", command, cwd=tmp_path)
    assert words in message and "unable to remove" not in message


def test_permissive_code_links_with_a_class_from_a_library(tmp_path):
    """The constructor that the program calls is an alias in the library's object."""
    declarations = "struct Counter { Counter(int *from, const char *, long step); long count; };\n"
    (tmp_path / "counter.cc").write_text(
        declarations + "Counter::Counter(int *from, const char *, long step) : count(*from + step) {}"
    )
    (tmp_path / "main.cc").write_text(
        declarations
        + """int five = 5;
        void *untyped() { const int *fixed = &five; return fixed; }
        int first(const char *, int *values) { return *values; }
        int no_return() {}
        template <class T, int Offset> T offset() { return Offset; }
        template <unsigned Width> int left_of() { return offset<int, (0 - Width)>() + 1; }
        int main() {
            int *one = untyped(), *other;
            other = untyped();
            no_return();
            return Counter(one, "", 2).count + first("a, (b", untyped()) + *other + left_of<1>();
        }"""
    )
    script = """swg++ -fPIC -c counter.cc
        swar rcs libstatic.a counter.o && swg++ -shared counter.o -o libshared.so
        swgcc -O2 -fpermissive -Werror -c main.cc
        mpicxx main.o -L. -lstatic -static -o one && mpicxx main.o -L. -lshared -lshared -mdynamic -o other"""
    taihusim("env", "sh", "-ec", script, cwd=tmp_path)
    for name in "one", "other":
        assert execute(tmp_path / name, status=17).result["ldm"]["capacity_bytes"] > 65536


@pytest.mark.skipif("TAIHUSIM_CASES" not in os.environ, reason="the second try reads many headers")
def test_more_headers_mend_a_missing_include_and_nothing_else(tmp_path):
    (tmp_path / "k.cpp").write_text("int main() { return std::max(3, 4); }")
    taihusim("cc", "k.cpp", cwd=tmp_path)
    execute(tmp_path / "a.out", status=4)
    (tmp_path / "k.cpp").write_text("int *p = (void *)1;")
    message = refusal("cc", "-c", "k.cpp", cwd=tmp_path)
    assert "k.cpp:1:6: error: cannot initialize" in message and "unable to remove" not in message


def test_the_halo_example_agrees_with_numpy(tmp_path):
    for path in (ROOT / "examples" / "athread" / "halo").iterdir():
        shutil.copyfile(path, tmp_path / path.name)
    taihusim("env", "make", "-s", cwd=tmp_path)
    done = execute(tmp_path / "halo", 5, options=["--check"])
    plate = (np.arange(256 * 256) ** 2 % 101).reshape(256, 256)
    for _ in range(5):
        framed = np.pad(plate, 1)
        plate = (framed[:-2, 1:-1] + framed[2:, 1:-1] + framed[1:-1, :-2] + framed[1:-1, 2:]) / 4
    squares = re.search(r"sum of squares (\S+), 0 wrong", done.stdout).group(1)
    assert float(squares) == approx((plate**2).sum(), rel=1e-11)
    # Each of the 112 pairs of neighbours swaps two edges of 32 doubles in a step.
    assert done.result["bytes"]["register"] == 5 * 112 * 2 * 32 * 8
    assert "was built for the SW26010-Pro" in refusal("exec", "--platform=taihulight", tmp_path / "halo")


def test_the_pro_has_what_its_public_programs_count_on(tmp_path):
    (tmp_path / "host.cc").write_text(
        """#include <crts.h>
        #include <unistd.h>
        extern "C" void slave_sizes(long *);
        char name[64], next[64];
        int main() {
            gethostname(name, sizeof name);
            printf("%s %ld\\n", name, ((long)name | (long)next) % 128);
            long *sizes = (long *)libc_aligned_malloc(8);
            athread_spawn(slave_sizes, sizes);
            athread_join();
            return *sizes;
        }"""
    )
    (tmp_path / "slave.c").write_text(
        "#include <crts.h>\nvoid sizes(long *sizes) { if (!_PEN) *sizes = _cache_size + _ldm_share_size; }"
    )
    script = """swgcc -mslave -c slave.c && swg++ -faddress_align=128 host.cc slave.o
        bsub -b -cache_size 32 -ldm_share_mode 5 -ldm_share_size 4 ./a.out"""
    done = taihusim("env", "sh", "-c", script, cwd=tmp_path, status=36)
    assert "host.cc:9: this spawns before CRTS_init" in done.stderr and done.stdout == "vn000000 0\n"
