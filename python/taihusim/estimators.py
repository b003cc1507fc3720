"""The five algorithms as scikit-learn estimators.

After fit(), each has `labels_`, `n_iter_` and `result_`, the JSON result with the simulated times. `options`
is a dictionary of any further options of `taihusim run`. KMeans, Divisive and ECVQ cluster an array of
float32 in f32; all else is in f64.
"""

import numbers
import tempfile
import warnings
from pathlib import Path
from typing import Any, Optional, TypeVar, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import euclidean_distances
from sklearn.utils import check_array, check_random_state, validation

from ._commands import predict, run

Options = Optional[dict[str, Any]]
Self = TypeVar("Self", bound="_Clusterer")
_STARTS = {"k-means++": "kmeans++", "k-means||": "kmeans-parallel"}


class _Clusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    _algorithm: str
    _outputs = {"labels": "labels_", "centroids": "cluster_centers_"}
    _checks: dict[str, Any] = {"dtype": [np.float64, np.float32]}
    _fixed_options: dict[str, Any] = {}

    def _own_options(self) -> dict[str, Any]:
        """The parameters that are options under their own names, or nearly so."""
        renamed = {"n_clusters": "k"}
        return {
            renamed.get(name, name): value
            for name, value in self.get_params(deep=False).items() if name not in ("options", "random_state")
        }

    def _validate(self, X: ArrayLike, reset: bool) -> Any:
        checks = {**self._checks, "reset": reset}
        if hasattr(validation, "validate_data"):  # since scikit-learn 1.6
            return validation.validate_data(self, X, **checks)
        return self._validate_data(X, **checks)

    def _seed(self) -> Any:
        if isinstance(self.random_state, numbers.Integral):
            return self.random_state
        return check_random_state(self.random_state).randint(2**31)

    def _fit(self: Self, X: Any, **more: Any) -> Self:
        if (self.n_clusters or 0) > X.shape[0]:
            raise ValueError(f"n_samples={X.shape[0]} should be >= n_clusters={self.n_clusters}")
        with tempfile.TemporaryDirectory(prefix="taihusim-") as folder:
            files = {option: Path(folder, f"{option}.npy") for option in self._outputs}
            options = {"precision": f"f{8 * X.dtype.itemsize}", "seed": self._seed(), **self._fixed_options}
            options.update(self._own_options(), **more)
            self.result_ = run(self._algorithm, X, **{**options, **(self.options or {}), **files})
            for option, attribute in self._outputs.items():
                setattr(self, attribute, np.load(files[option]))
        self.n_iter_, self.inertia_ = self.result_["iterations"], self.result_["inertia"]
        for warning in self.result_["warnings"]:
            kind = ConvergenceWarning if warning.startswith("no structure") else UserWarning
            warnings.warn(warning, kind, stacklevel=3)
        return self

    def fit(self: Self, X: ArrayLike, y: Any = None) -> Self:
        """Clusters the rows of X on the simulated machine."""
        return self._fit(self._validate(X, reset=True))


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Clusterer):  # type: ignore[misc]
    """Lloyd's k-means. `init` is "k-means++", "k-means||", "random", "first" or an array of centroids."""

    _algorithm = "kmeans"

    def __init__(self, n_clusters: Optional[int] = 8, *, init: Any = "k-means++", n_init: Union[int, str] = 1,
                 max_iter: int = 300, tol: float = 0.0, strategy: str = "auto", nodes: int = 1,
                 random_state: Any = 0, options: Options = None) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol = max_iter, tol
        self.strategy, self.nodes, self.random_state, self.options = strategy, nodes, random_state, options

    def _own_options(self) -> dict[str, Any]:
        options = super()._own_options()
        options["tolerance"] = options.pop("tol") or None
        start = self.init if isinstance(self.init, str) else None
        if start is not None:
            options["init"] = _STARTS.get(start, start)
        starts = options.pop("n_init")
        if starts == "auto":
            starts = 10 if start == "random" else 1  # as in scikit-learn
        if starts != 1:
            options["starts"] = starts
        return options

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _may_merge_rows(self) -> bool:
        """Only a start that draws by weight gains. These options need the rows' order, or no weights."""
        options = self.options or {}
        if any(name in options for name in ("init", "weights", "truth", "verify", "plugin")):
            return False
        return isinstance(self.init, str) and _STARTS.get(self.init, self.init) in _STARTS.values()

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: Optional[ArrayLike] = None) -> "KMeans":
        """Clusters the rows of X on the simulated machine."""
        samples = self._validate(X, reset=True)
        weights = _check_weights(sample_weight, len(samples))
        if not self._may_merge_rows():
            return self._fit(samples, weights=weights)
        order, merged = _merge_equal_rows(samples, weights)
        self._fit(samples[order], weights=None if (merged == 1).all() else merged)
        self.labels_: NDArray[np.int32] = self.labels_[np.argsort(order)]
        return self

    def _fitted_input(self, X: ArrayLike) -> Any:
        validation.check_is_fitted(self)
        return self._validate(X, reset=False)

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """Each row's nearest centroid."""
        return np.array(predict(self._fitted_input(X), self.cluster_centers_, precision="f64"), np.int32)

    def transform(self, X: ArrayLike) -> Any:
        """Each row's distance from each centroid."""
        return euclidean_distances(self._fitted_input(X), self.cluster_centers_)

    def score(self, X: ArrayLike, y: Any = None, sample_weight: Optional[ArrayLike] = None) -> float:
        """Minus the sum of squared errors."""
        errors = self.transform(X).min(axis=1) ** 2
        weights = _check_weights(sample_weight, len(errors))
        return -float(errors.sum() if weights is None else errors @ weights)


def _check_weights(weights: Optional[ArrayLike], count: int) -> Any:
    if weights is None:
        return None
    array = check_array(weights, ensure_2d=False, dtype=np.float64)
    if array.shape != (count,):
        raise ValueError(f"sample_weight has shape {array.shape}, and there are {count} samples")
    if (array < 0).any():
        raise ValueError(f"sample_weight[{np.argmin(array)}] is {array.min()}; none may be negative")
    return array


def _merge_equal_rows(samples: Any, weights: Any) -> tuple[Any, Any]:
    """An order of all the rows, and their weights in it, on which a weight of 2 draws as a row given twice.

    The start draws by row number. So one of each distinct row comes first, with the weight of all its copies,
    and the others follow with none. They are sorted unless each then weighs 1.
    """
    weights = np.ones(len(samples)) if weights is None else weights
    counted = np.flatnonzero(weights)
    as_bytes = np.ascontiguousarray(samples[counted]).view(f"V{samples.shape[1] * samples.itemsize}").ravel()
    _, first, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    totals = np.bincount(copy_of, weights[counted], len(first))
    leading = counted if (totals == 1).all() and len(first) == len(counted) else counted[first]
    order = np.concatenate([leading, np.setdiff1d(np.arange(len(samples)), leading)])
    return order, np.pad(totals, (0, len(samples) - len(totals)))


class Divisive(_Clusterer):
    """Divisive clustering by repeated 2-means."""

    _algorithm = "divisive"

    def __init__(self, n_clusters: Optional[int] = 8, *, min_size: Optional[int] = None,
                 max_depth: Optional[int] = None, nodes: int = 1, random_state: Any = 0,
                 options: Options = None) -> None:
        self.n_clusters, self.min_size, self.max_depth = n_clusters, min_size, max_depth
        self.nodes, self.random_state, self.options = nodes, random_state, options


class ECVQ(_Clusterer):
    """Entropy-constrained vector quantisation. `penalty` is the program's --lambda."""

    _algorithm = "ecvq"

    def __init__(self, n_clusters: int = 8, *, penalty: float = 0.0, trials: int = 1, nodes: int = 1,
                 random_state: Any = 0, options: Options = None) -> None:
        self.n_clusters, self.penalty, self.trials = n_clusters, penalty, trials
        self.nodes, self.random_state, self.options = nodes, random_state, options

    def _own_options(self) -> dict[str, Any]:
        options = super()._own_options()
        options["lambda"] = options.pop("penalty")
        return options


class FuzzyMinimals(_Clusterer):
    """Fuzzy Minimals, which finds the number of clusters unless `n_clusters` is given."""

    _algorithm = "fuzzy-minimals"
    _outputs = {"labels": "labels_", "prototypes": "prototypes_", "memberships": "memberships_"}
    _checks = {"dtype": np.float64}
    _fixed_options = {"no_structure": "warn"}

    def __init__(self, n_clusters: Optional[int] = None, *, r_factor: Any = None, nodes: int = 1,
                 random_state: Any = 0, options: Options = None) -> None:
        self.n_clusters, self.r_factor = n_clusters, r_factor
        self.nodes, self.random_state, self.options = nodes, random_state, options


class PIC(_Clusterer):
    """Power iteration clustering, on the nearest neighbours unless `affinity` or `sigma` is given."""

    _algorithm = "pic"
    _outputs = {"labels": "labels_", "embedding": "embedding_"}
    _checks = {"dtype": np.float64, "accept_sparse": "csr"}
    _fixed_options = {"no_structure": "warn"}

    def __init__(self, n_clusters: int = 8, *, affinity: Optional[str] = None, sigma: Optional[float] = None,
                 nodes: int = 1, random_state: Any = 0, options: Options = None) -> None:
        self.n_clusters, self.affinity, self.sigma = n_clusters, affinity, sigma
        self.nodes, self.random_state, self.options = nodes, random_state, options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
