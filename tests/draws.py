"""What the references of divisive and ecvq share: the program's random numbers, and runs with files."""

import numpy as np
import pytest

from program import run


def mix(x):
    x = x + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def uniform(seed, stream, indices):
    """ts_random() for an array of indices."""
    bits = mix(mix(mix(np.array([seed], np.uint64)) ^ np.uint64(stream)) ^ np.asarray(indices, np.uint64))
    return ((bits >> np.uint64(12)) + 0.5) * 2.0**-52


def race(chances, rates):
    """The position that is drawn, with a probability in proportion to its rate."""
    with np.errstate(divide="ignore"):
        return (-np.log(chances) / rates).argmin()


def distances(samples, centroids):
    return np.stack([((samples - centroid) ** 2).sum(axis=1) for centroid in centroids], axis=1)


def run_with_files(folder, algorithm, samples, outputs, *options):
    """The result, with the array of each output under "file"."""
    np.save(folder / "data.npy", np.asarray(samples, float))
    names = ["labels", "centroids", *outputs]
    files = [word for name in names for word in (f"--{name}", folder / f"{name}.npy")]
    result = run(algorithm, folder / "data.npy", *options, *files)
    return result | {"file": {name: np.load(folder / f"{name}.npy") for name in names}}


def assert_same_files(result, other):
    for name, array in result["file"].items():
        assert array.tobytes() == other["file"][name].tobytes(), name


def assert_literal_agrees(cluster):
    """`cluster` runs a job with more options."""
    quick, literal = cluster(), cluster("--literal")
    assert_same_files(quick, literal)
    assert quick["bytes"] == literal["bytes"]
    for key in "total_s", "iteration_s":
        assert quick["time"][key] == pytest.approx(literal["time"][key], rel=0.03)
    assert quick["ldm"]["peak_bytes"] <= quick["ldm"]["capacity_bytes"]
    return quick
