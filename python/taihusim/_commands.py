"""The program's commands as functions. A keyword is an option, with _ for -."""

import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Union

FilePath = Union[str, "os.PathLike[str]"]


class Error(RuntimeError):
    """The program failed. The message is its own, and `status` its exit status."""

    status = 1


class InputError(Error, ValueError):
    """Bad usage, data or platform."""

    status = 2


class DoesNotFit(Error):
    """The job does not fit the simulated machine."""

    status = 3


def _text(value: Any, folder: Path, name: str) -> str:
    """An array, a sparse matrix or a data frame goes through a file in `folder`."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, range) and value.step == 1:
        return f"{value.start}..{value.stop - 1}"
    if hasattr(value, "tocoo"):
        from scipy.io import mmwrite

        mmwrite(str(folder / f"{name}.mtx"), value, precision=17)
        return str(folder / f"{name}.mtx")
    if hasattr(value, "to_csv") and getattr(value, "ndim", 0) == 2:
        # A header of numbers would pass for a sample.
        header = [f"x{column}" if str(column)[:1] in "-0123456789" else column for column in value]
        # True and False would pass for text.
        value = value.copy()
        value.columns = range(len(header))
        for column in value:
            if str(value[column].convert_dtypes().dtype) == "boolean":
                value[column] = value[column].astype("boolean").astype("Int8")
        value.to_csv(folder / f"{name}.csv", index=False, header=header)
        return str(folder / f"{name}.csv")
    if getattr(value, "ndim", 0) == 0 and not isinstance(value, (list, tuple)):
        return str(value)
    import numpy

    array = numpy.asarray(value)
    if name == "truth" and array.dtype.kind in "OSU":
        array = numpy.unique(array, return_inverse=True)[1]
    numpy.save(folder / f"{name}.npy", array, allow_pickle=False)
    return str(folder / f"{name}.npy")


def _words(name: str, value: Any, folder: Path) -> Iterator[str]:
    option = "--" + name.rstrip("_").replace("_", "-")
    if name in ("header", "totals") and isinstance(value, bool):
        value = "yes" if value else "no"
    if value is None or value is False:
        return
    if value is True:
        yield option
    elif name == "shape" and not isinstance(value, str):
        yield f"{option}={'x'.join(map(str, value))}"
    elif isinstance(value, Mapping):
        yield from (f"{option}={key}={_text(item, folder, name)}" for key, item in value.items())
    elif name in ("set", "schedule", "drop", "keep", "plugin") and isinstance(value, (list, tuple)):
        yield from (f"{option}={_text(item, folder, name)}" for item in value)
    else:
        yield f"{option}={_text(value, folder, name)}"


def _call(command: list[str], data: Any, options: Mapping[str, Any]) -> str:
    """Returns the standard output."""
    program = os.environ.get("TAIHUSIM") or "taihusim"
    with tempfile.TemporaryDirectory(prefix="taihusim-") as folder:
        words = [word for name, value in options.items() for word in _words(name, value, Path(folder))]
        if data is not None:
            path = _text(data, Path(folder), "data")
            command = [*command, os.path.join(".", path) if path.startswith("-") else path]
        try:
            done = subprocess.run([program, *command, *words], stdin=subprocess.DEVNULL, capture_output=True,
                                  encoding="utf-8", errors="replace")
        except OSError as cause:
            raise Error(f"cannot start {program}: {cause.strerror}; set TAIHUSIM to the program") from cause
    if done.returncode != 0:
        kinds: dict[int, type[Error]] = {2: InputError, 3: DoesNotFit}
        message = done.stderr.replace(folder + os.sep, "").strip().removeprefix("taihusim: ")
        raise kinds.get(done.returncode, Error)(message or f"{program} ended with status {done.returncode}")
    return done.stdout.replace(folder + os.sep, "")


def _result(command: list[str], data: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(_call(command, data, {**options, "json": True}))
    return result


def run(algorithm: str, data: Any = None, **options: Any) -> dict[str, Any]:
    """One job's JSON result. `data` is a file, an array or a data frame; or give `shape=(n, d)`."""
    return _result(["run", algorithm], data, options)


def tune(algorithm: str, data: Any = None, **options: Any) -> dict[str, Any]:
    """The JSON report of a search for the job's fastest schedule."""
    return _result(["tune", algorithm], data, options)


def predict(data: Any, centroids: Any, **options: Any) -> list[int]:
    """Each sample's nearest centroid. Both are files or arrays."""
    return [int(line) for line in _call(["predict"], data, {"centroids": centroids, **options}).split()]


def _cell(text: str) -> Any:
    try:
        return json.loads(text) if text else None
    except ValueError:
        return text


def sweep(experiment: FilePath, out: FilePath = "results", **options: Any) -> list[dict[str, Any]]:
    """Runs or resumes an experiment, and returns a row for each point, as pandas.DataFrame takes them."""
    _call(["sweep"], experiment, {"out": out, **options})
    table = Path(out, Path(experiment).name.removesuffix(".ini") + ".csv")
    with table.open(encoding="utf-8", newline="") as file:
        return [{key: _cell(text) for key, text in row.items()} for row in csv.DictReader(file)]
