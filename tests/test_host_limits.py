"""What a run asks of the computer that it runs on."""

import os
import re
import resource

import pytest
from program import large, refusal, taihusim

HEADLINE = ["run", "kmeans", "--shape", "1265723x196608", "-k", 2000, "--strategy", "level3-released"]


def cap(megabytes):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)}


@large
def test_too_many_ranks_for_a_cap_are_refused_at_once():
    message = refusal(*HEADLINE, "--nodes", 40960, **cap(2000))
    assert "163,840 ranks" in message and "use fewer nodes" in message


@large
@pytest.mark.parametrize("megabytes", [1100, 1150])
def test_memory_that_ends_during_the_run_is_told_without_a_backtrace(megabytes):
    """The ranks' stacks fit, and the rest does not."""
    message = refusal(*HEADLINE, "--nodes", 1024, **cap(megabytes))
    assert "use fewer nodes" in message
    assert len(message.splitlines()) <= 4 and "acktrace" not in message


@pytest.mark.parametrize("policy, spins", [({}, False), ({"OMP_WAIT_POLICY": "active"}, True)])
def test_idle_threads_sleep_unless_the_user_says_otherwise(policy, spins):
    clean = {key: value for key, value in os.environ.items() if "OMP_" not in key}
    environment = {**clean, **policy, "OMP_DISPLAY_ENV": "verbose"}
    shown = taihusim("run", "kmeans", "--shape", "8x2", "-k", 2, env=environment).stderr
    assert (re.findall(r"GOMP_SPINCOUNT = '(\d+)'", shown)[-1] != "0") == spins
