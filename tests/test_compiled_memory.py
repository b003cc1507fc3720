"""Under a cap on memory a program runs, or is refused with status 2. It is never blamed."""

import resource

import pytest
from compiled import build, needs_compiler
from program import SANITIZED, refusal, taihusim

pytestmark = [needs_compiler, pytest.mark.skipif(SANITIZED, reason="the sanitizer maps terabytes")]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("memory"), "memory.c")


def capped(limit=resource.RLIMIT_AS):
    return {"preexec_fn": lambda: resource.setrlimit(limit, (4_096_000_000, 4_096_000_000))}


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_cap_changes_no_result(program, limit):
    job = ["exec", "--ranks", 16, "--result=-", program, 8, 64]
    assert taihusim(*job, **capped(limit)).stdout == taihusim(*job).stdout


@pytest.mark.parametrize(
    "ranks, stack, heap, words",
    [
        (256, 0, 0, "this run needs"),
        (16, 200, 0, "the MPEs' stacks"),
        (16, 0, 500, "that memory.c:18 asks for"),
    ],
)
def test_what_does_not_fit_this_computer_gets_a_remedy(program, ranks, stack, heap, words):
    message = refusal("exec", "--ranks", ranks, program, stack, heap, **capped())
    assert words in message and "use fewer --ranks" in message


def test_what_does_not_fit_the_machine_is_the_programs_own_fault(program):
    taihusim("exec", program, 0, 9000, status=9, **capped())
    assert "its stack is full" in refusal("exec", "--host-stack", 8, program, 200, 0, status=1, **capped())
