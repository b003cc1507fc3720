"""taihusim generate, with NumPy reading what it writes."""
import os
import subprocess

import numpy as np
import pytest


def run(*arguments, stdout=subprocess.PIPE):
    command = [os.environ["TAIHUSIM"], "generate", *map(str, arguments)]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=60)


@pytest.fixture
def generate(tmp_path):
    def samples_and_labels(*arguments):
        result = run(*arguments, "--out", tmp_path / "x.npy", "--labels", tmp_path / "y.npy")
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
        return np.load(tmp_path / "x.npy"), np.load(tmp_path / "y.npy")
    return samples_and_labels


def test_blobs_are_unit_gaussians_within_ten(generate):
    x, y = generate("blobs", "--shape", "6001x50", "-k", 3)
    assert x.shape == (6001, 50) and y.shape == (6001,)
    assert list(np.bincount(y)) == [2001, 2000, 2000]
    centres = np.array([x[y == j].mean(0) for j in range(3)])
    assert -10.1 < centres.min() < -9 and 9 < centres.max() < 10.1
    assert np.allclose((x - centres[y]).std(0), 1, atol=0.04)
    assert set(y[:30]) == {0, 1, 2}


def test_ellipsoids_have_unequal_axes(generate):
    x, y = generate("ellipsoids")
    assert x.shape == (5000, 80)
    variances = np.array([x[y == j].var(0) for j in range(5)])
    assert variances.mean() == pytest.approx(1, abs=0.08)
    assert (variances.max(1) > 4 * variances.min(1)).all()


def test_rings_have_even_angles_and_radial_noise(generate):
    x, y = generate("circles")
    for ring in range(3):
        points = x[y == ring] @ [1, 1j]
        assert abs(points).mean() == pytest.approx(ring + 1, abs=0.01)
        assert abs(points).std() == pytest.approx(0.05, abs=0.008)
        assert np.allclose(np.diff(np.sort(np.angle(points))), 2 * np.pi / 300, atol=1e-5)


def test_moons_are_two_to_one_and_evenly_spaced(generate):
    x, y = generate("moons", "--noise", 0)
    assert np.allclose(x[y == 0] @ [1, 1j], np.exp(1j * np.linspace(0, np.pi, 600)), atol=1e-6)
    assert np.allclose(x[y == 1] @ [1, 1j], 1 + 0.5j - np.exp(1j * np.linspace(0, np.pi, 300)), atol=1e-6)
    assert (generate("moons")[0] - x).std() == pytest.approx(0.05, abs=0.003)


def test_uneven_puts_half_in_one_cluster(generate):
    x, y = generate("blobs", "-n", 100, "-d", 1, "-k", 4, "--uneven")
    assert x.shape == (100, 1)
    assert list(np.bincount(y)) == [50, 17, 17, 16]


def test_the_seed_decides_the_data_in_either_format(generate):
    text = run("blobs", "--seed", 5).stdout
    assert text == run("blobs", "--seed", 5).stdout != run("blobs", "--seed", 6).stdout
    assert (np.loadtxt(text.splitlines(), delimiter=",") == generate("blobs", "--seed", 5)[0]).all()


@pytest.mark.parametrize("arguments, message", [
    ("", "blobs|ellipsoids|moons|circles"),
    ("spirals", "'spirals' is not one of"),
    ("blobs --shape 100", "is not NxD"),
    ("blobs --shape 10x2 -n 5", "leave out -n"),
    ("blobs -n 0", "-n: '0'"),
    ("blobs -n 3 -k 4", "n = 3, d = 2, k = 4"),
    ("blobs -k 1 --uneven", "second cluster"),
    ("blobs --noise -1", "--noise"),
    ("blobs --shape 2e9x1e7", "memory"),
    ("blobs --out absent/x.csv", "create its folder"),
    ("blobs --out x --labels ./x", "same place"),
    ("moons -k 3", "two moons"),
    ("circles -d 1", "plane"),
])
def test_bad_usage_is_status_2(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_full_device_or_closed_pipe_is_status_1():
    with open("/dev/full", "w") as full:
        result = run("blobs", stdout=full)
    assert result.returncode == 1 and "make room" in result.stderr
    reading, writing = os.pipe()
    os.close(reading)
    result = run("blobs", stdout=writing)
    os.close(writing)
    assert result.returncode == 1 and "has ended" in result.stderr


def test_redirected_standard_output_is_not_replaced(tmp_path):
    with open(tmp_path / "log", "w") as log:
        print("before", file=log, flush=True)
        run("blobs", "-n", 1, "-k", 1, "--out", tmp_path / "x", "--labels", "/dev/stdout", stdout=log)
        print("after", file=log)
    assert (tmp_path / "log").read_text() == "before\n0\nafter\n"
