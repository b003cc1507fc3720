"""A client of the taihusim program, which it finds by the variable TAIHUSIM, its own prefix, or the PATH.

The commands need only Python. The estimators need scikit-learn, which is imported when one is first used.
"""

from typing import TYPE_CHECKING, Any

from ._commands import DoesNotFit, Error, InputError, Result, predict, run, sweep, tune
from ._programs import cc, emit, execute, make

if TYPE_CHECKING:
    from .estimators import ECVQ, PIC, Divisive, FuzzyMinimals, KMeans

__all__ = [
    "DoesNotFit", "Error", "InputError", "Result",
    "cc", "emit", "execute", "make", "predict", "run", "sweep", "tune",
    "Divisive", "ECVQ", "FuzzyMinimals", "KMeans", "PIC",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from . import estimators
    except ModuleNotFoundError as cause:
        raise ImportError(f"taihusim.{name} needs scikit-learn; install it") from cause
    return getattr(estimators, name)
