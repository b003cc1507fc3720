"""What the tests of divisive, fuzzy-minimals and pic ask of a result beside its clusters."""

import pytest

from draws import assert_same_files


def own_warnings(result):
    """Without the reader's notes, which begin with the name of the .npy file."""
    return [warning for warning in result["warnings"] if ".npy:" not in warning]


def assert_check_agrees(cluster):
    """`cluster` runs a job with more options. --check is a literal run that fails on any finding."""
    quick, literal = cluster(), cluster("--check")
    assert_same_files(quick, literal)
    assert quick["bytes"] == literal["bytes"]
    assert quick["time"]["total_s"] == pytest.approx(literal["time"]["total_s"], rel=0.03)
    assert quick["time"]["iteration_s"] == pytest.approx(literal["time"]["iteration_s"], rel=0.03)
    assert quick["ldm"]["peak_bytes"] <= quick["ldm"]["capacity_bytes"]
    return quick
