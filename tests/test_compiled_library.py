"""The athread interface and the old compiler's C, as programs use them."""

import pytest
from compiled import build, execute, needs_compiler, printed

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
