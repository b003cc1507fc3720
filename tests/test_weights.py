"""--weights and --tolerance of k-means, against scikit-learn and against the literal run."""

import resource

import numpy as np
import pytest
from sklearn.cluster import KMeans

from program import large, refusal, run

RANDOM = np.random.default_rng(1)
SAMPLES = RANDOM.normal(size=(301, 9)) + 2 * RANDOM.integers(0, 3, (301, 1))
WEIGHTS = RANDOM.exponential(size=301) * (np.arange(301) % 7 != 6)
JOB = "kmeans", "data.npy", "-k", 5, "--init", "first", "--precision", "f64"
OUTPUTS = "--labels", "labels.npy", "--centroids", "centroids.npy"
# Each of the three flows, with the sums in LDM and in main memory, and with k and d cut over CGs.
SCHEDULES = [
    "auto",
    "level1-released",
    "level2-released",
    "level3 cg-split=*:2:1",
    "level3 cg-split=1:2:2 exchange=tile",
    "level3-released cg-split=*:2:1",
    "level2 sums=memory",
    "level2 double-buffer=true sample-tile=8",
    "level1 dimension-tile=4 collective=reduce-broadcast control=resident",
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("data.npy", SAMPLES)
    np.savetxt("weights.txt", WEIGHTS, header="weight", comments="")


def options_of(schedule):
    strategy, *changes = schedule.split()
    return "--strategy", strategy, *(f"--schedule={change}" for change in changes)


def check_against(peer, result, offset=0):
    assert np.array_equal(np.load("labels.npy"), peer.labels_)
    assert np.load("centroids.npy") - offset == pytest.approx(peer.cluster_centers_, abs=1e-6)
    assert (result["iterations"], result["inertia"]) == (peer.n_iter_, pytest.approx(peer.inertia_))


def peer_with(weights=None, **options):
    return KMeans(5, init=SAMPLES[:5], n_init=1, **options).fit(SAMPLES, sample_weight=weights)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_every_schedule_gives_scikit_learns_clusters(schedule):
    result = run(*JOB, *OUTPUTS, *options_of(schedule), "--weights", "weights.txt", "--tolerance", 0.02)
    check_against(peer_with(WEIGHTS, tol=0.02), result)
    assert result["converged"] and result["iterations"] < peer_with(WEIGHTS, tol=0).n_iter_


@large
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_checked_run_agrees(schedule):
    job = *JOB, *options_of(schedule), "--weights", "weights.txt", "--tolerance", 0.02, "--max-iter", 1
    usual, checked = run(*job, "--labels", "a.npy"), run(*job, "--labels", "b.npy", "--check")
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))
    assert (checked["inertia"], checked["bytes"]) == (usual["inertia"], usual["bytes"])
    assert checked["time"]["total_s"] == pytest.approx(usual["time"]["total_s"], rel=0.03)


@pytest.mark.parametrize("tolerance, max_iter", [(0, 300), (1e-3, 300), (0.1, 300), (9, 300), (1e-4, 2)])
def test_a_tolerance_ends_the_run_where_scikit_learns_does(tolerance, max_iter):
    """The offset would leave nothing of a variance from rounded squares."""
    np.save("data.npy", SAMPLES + 1e9)
    result = run(*JOB, *OUTPUTS, "--nodes", 3, "--tolerance", tolerance, "--max-iter", max_iter)
    check_against(peer_with(tol=tolerance, max_iter=max_iter), result, offset=1e9)
    assert result["converged"] == (max_iter > 2)


def test_both_are_charged():
    job = *JOB, "--strategy", "level1", "--max-iter", 1
    assert run(*job, "--weights", "weights.txt")["bytes"]["dma"] == run(*job)["bytes"]["dma"] + 8 * len(
        SAMPLES
    )
    job = "kmeans", "--shape", "99999x64", "-k", 64
    assert run(*job, "--tolerance", 1e-4)["time"]["iteration_s"] > run(*job)["time"]["iteration_s"]


@pytest.mark.parametrize("seed", range(3))
def test_the_start_passes_over_samples_of_no_weight(seed):
    np.save("data.npy", [0, 1, 10, 11] * 20 + [1000, np.nan])
    np.save("weights.npy", [1, 3, 1, 1] * 20 + [0, 5])
    run(
        "kmeans",
        "data.npy",
        "-k",
        2,
        "--weights",
        "weights.npy",
        "--missing",
        "drop",
        "--seed",
        seed,
        *OUTPUTS,
    )
    assert sorted(np.load("centroids.npy").flat) == [0.75, 10.5]


@pytest.mark.parametrize(
    "weights, cause",
    [
        (WEIGHTS[1:], "has 300 rows"),
        (-WEIGHTS, "sample 1 a weight of -"),
        (0 * WEIGHTS, "are zero"),
        (np.where(WEIGHTS, WEIGHTS, np.nan), "row 7"),
        (SAMPLES, "rows of 9 values"),
    ],
)
def test_bad_weights_are_refused(weights, cause):
    np.save("weights.npy", weights)
    assert cause in refusal("run", *JOB, "--weights", "weights.npy")


def test_options_that_do_not_go_together():
    assert "--verify knows neither" in refusal("run", *JOB, "--tolerance", 1, "--verify")
    assert "needs data" in refusal("run", "kmeans", "--shape", "301x9", "-k", 2, "--weights", "weights.txt")


@large
def test_a_job_too_large_for_the_host_is_refused_before_it_starts():
    """Under a limit of 4 GB, so that the host's own size does not matter."""
    np.save("data.npy", RANDOM.integers(0, 256, (2000, 800), "u1"))
    said = refusal(
        "run",
        "kmeans",
        "data.npy",
        "-k",
        2000,
        "--nodes",
        1000,
        "--strategy",
        "level3-released",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert "holding every CG's table needs" in said
