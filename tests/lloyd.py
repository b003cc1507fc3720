"""A serial Lloyd in NumPy, and k-means runs to hold against it."""

import numpy as np

from program import run

STRATEGIES = ["level1", "level2", "level3", "level1-released", "level2-released", "level3-released", "auto"]


def lloyd(samples, start, max_iter=300):
    """Labels, centroids and iterations. An empty cluster keeps its centroid."""
    centroids, labels = start.astype(float), None
    for iteration in range(1, max_iter + 1):
        earlier = labels
        labels = np.stack([((samples - c) ** 2).sum(axis=1) for c in centroids], axis=1).argmin(axis=1)
        for j in np.unique(labels):
            centroids[j] = samples[labels == j].mean(axis=0)
        if np.array_equal(labels, earlier):
            break
    return labels, centroids, iteration


def blobs(n, d, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(7, d))[random.integers(7, size=n)] + random.normal(size=(n, d))


def keys(**values):
    return [f"--schedule={key.replace('_', '-')}={value}" for key, value in values.items()]


def separate_blobs(n, d, count, seed=0):
    numbers = np.random.default_rng(seed)
    return numbers.uniform(-10, 10, (count, d))[numbers.integers(count, size=n)] + numbers.normal(size=(n, d))


def cluster(folder, samples, *options):
    """The result, labels and centroids of a run on these samples."""
    data, labels, centroids = (folder / name for name in ("data.npy", "labels.npy", "centroids.npy"))
    np.save(data, samples)
    result = run("kmeans", data, *options, "--labels", labels, "--centroids", centroids)
    return result, np.load(labels), np.load(centroids)


def check_against_lloyd(folder, samples, k, *options, max_iter=300):
    expected_labels, expected_centroids, iterations = lloyd(samples, samples[:k], max_iter)
    result, labels, centroids = cluster(
        folder, samples, "-k", k, "--init", "first", "--precision", "f64", "--max-iter", max_iter, *options
    )
    assert np.array_equal(labels, expected_labels)
    assert result["iterations"] == iterations
    np.testing.assert_allclose(centroids, expected_centroids, rtol=0, atol=1e-12)
    np.testing.assert_allclose(result["inertia"], ((samples - centroids[labels]) ** 2).sum(), rtol=1e-12)
    return result
