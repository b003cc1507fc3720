"""The program's commands as functions. A keyword is an option, with _ for -."""

import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Optional, Union

FilePath = Union[str, "os.PathLike[str]"]
Finished = subprocess.CompletedProcess[str]


class Result(dict[str, Any]):
    """A JSON result, with what the job gave beside it."""

    labels: Optional[list[int]] = None  # of run(), with data
    output: Optional[str] = None  # of execute()


class Error(RuntimeError):
    """The program failed. The message is its own, and `status` its exit status."""

    status = 1
    result: Optional[Result] = None  # of a compiled program that ran to its end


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


def option_words(options: Mapping[str, Any], folder: str) -> list[str]:
    """The words of these options. Any files that they need are written in `folder`."""
    return [word for name, value in options.items() for word in _words(name, value, Path(folder))]


def plain_path(path: FilePath) -> str:
    """A name for it that no command takes for an option."""
    text = os.fspath(path)
    return os.path.join(".", text) if text.startswith("-") else text


def _program() -> str:
    # `make install` puts this file in PREFIX/lib/pythonX.Y/site-packages/taihusim.
    installed = os.path.normpath(Path(__file__).absolute().parent / "../../../../bin/taihusim")
    chosen = os.environ.get("TAIHUSIM") or (installed if os.path.isfile(installed) else "taihusim")
    return os.path.abspath(chosen) if os.sep in chosen else chosen


def start(words: list[str], input: str = "", cwd: Optional[FilePath] = None) -> Finished:
    """Runs the program to its end, whatever its status."""
    program = _program()
    try:
        return subprocess.run([program, *words], input=input, cwd=cwd, capture_output=True, encoding="utf-8",
                              errors="replace")
    except OSError as cause:
        if cause.filename != program:
            raise
        raise Error(f"cannot start {program}: {cause.strerror}; set TAIHUSIM to the program") from cause


def check(done: Finished) -> Finished:
    """Raises the error of its exit status."""
    if done.returncode == 0:
        return done
    kinds: dict[int, type[Error]] = {2: InputError, 3: DoesNotFit}
    message = done.stderr.strip().removeprefix("taihusim: ")
    raise kinds.get(done.returncode, Error)(message or f"{done.args[0]} ended with status {done.returncode}")


def call(command: list[str], data: Any, options: Mapping[str, Any]) -> str:
    """Returns the standard output."""
    with tempfile.TemporaryDirectory(prefix="taihusim-") as folder:
        if data is not None:
            command = [*command, plain_path(_text(data, Path(folder), "data"))]
        done = start([*command, *option_words(options, folder)])
    done.stderr = done.stderr.replace(folder + os.sep, "")
    return check(done).stdout.replace(folder + os.sep, "")


def _result(command: list[str], data: Any, options: Mapping[str, Any]) -> Result:
    return Result(json.loads(call(command, data, {**options, "json": True})))


def run(algorithm: str, data: Any = None, **options: Any) -> Result:
    """One job's JSON result. `data` is a file, an array or a data frame; or give `shape=(n, d)`.

    With data, its `labels` are the samples' clusters, unless the option `labels` names a file or is False. A
    plug-in may have none, so it needs `labels=True`.
    """
    if options.get("labels") is None:
        options["labels"] = data is not None and not options.get("plugin")
    if options["labels"] is not True:
        return _result(["run", algorithm], data, options)
    with tempfile.TemporaryDirectory(prefix="taihusim-") as folder:
        labels = Path(folder, "labels.txt")
        result = _result(["run", algorithm], data, {**options, "labels": labels})
        result.labels = [int(line) for line in labels.read_text().split()]
    return result


def tune(algorithm: str, data: Any = None, **options: Any) -> dict[str, Any]:
    """The JSON report of a search for the job's fastest schedule."""
    return _result(["tune", algorithm], data, options)


def predict(data: Any, centroids: Any, **options: Any) -> list[int]:
    """Each sample's nearest centroid. Both are files or arrays."""
    return [int(line) for line in call(["predict"], data, {"centroids": centroids, **options}).split()]


def _cell(text: str) -> Any:
    try:
        return json.loads(text) if text else None
    except ValueError:
        return text


def sweep(experiment: FilePath, out: FilePath = "results", **options: Any) -> list[dict[str, Any]]:
    """Runs or resumes an experiment, and returns a row for each point, as pandas.DataFrame takes them."""
    call(["sweep"], experiment, {"out": out, **options})
    table = Path(out, Path(experiment).name.removesuffix(".ini") + ".csv")
    with table.open(encoding="utf-8", newline="") as file:
        return [{key: _cell(text) for key, text in row.items()} for row in csv.DictReader(file)]
