"""Emitting, compiling and running athread programs."""

import json
import os
import re
import shlex
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Optional, Union

from ._commands import Error, FilePath, Result, call, check, option_words, plain_path, start


def emit(algorithm: str, data: Any = None, *, out: FilePath, **options: Any) -> Path:
    """Writes a job's schedule as a folder of athread C, and returns that folder."""
    call(["emit", algorithm], data, {"out": out, **options})
    return Path(out)


def _source_files(path: FilePath) -> list[str]:
    if not os.path.isdir(path):
        return [plain_path(path)]
    files = sorted(Path(path).glob("[!.]*"))
    return [plain_path(file) for file in files if file.suffix in (".c", ".cc", ".cpp", ".cxx")]


def cc(*sources: FilePath, output: FilePath = "a.out", flags: Union[str, Sequence[str]] = (),
       define: Optional[Mapping[str, Any]] = None, **options: Any) -> Path:
    """Compiles and links files, or the sources in folders. Returns the absolute path of the output."""
    words = [file for source in sources for file in _source_files(source)]
    words += shlex.split(flags) if isinstance(flags, str) else flags
    for name, value in (define or {}).items():
        words.append(f"-D{name}={int(value) if isinstance(value, bool) else value}")
    with tempfile.TemporaryDirectory(prefix="taihusim-") as folder:
        done = check(start(["cc", *option_words(options, folder), *words, "-o", plain_path(output)]))
    if done.stderr:
        warnings.warn(done.stderr.strip(), stacklevel=2)
    return Path(output).absolute()


def make(folder: FilePath, *targets: str, **options: Any) -> str:
    """Runs a folder's own Makefile under `taihusim env`, and returns its standard output."""
    with tempfile.TemporaryDirectory(prefix="taihusim-") as scratch:
        words = option_words(options, scratch)
        done = start(["env", *words, "make", "-s", "-C", plain_path(folder), *targets])
    if done.returncode != 0:
        raise Error(done.stderr.strip())
    return done.stdout


def execute(program: FilePath, *arguments: Any, input: str = "", cwd: Optional[FilePath] = None,
            **options: Any) -> Result:
    """Runs a compiled program on the simulated machine. The result's `output` is what it printed.

    With `cwd` it runs in that folder, from which its arguments and the options' files then count.
    """
    with tempfile.TemporaryDirectory(prefix="taihusim-") as folder:
        saved = Path(cwd or ".", options.pop("result", None) or Path(folder, "result.json")).absolute()
        written_before = saved.stat().st_mtime_ns if saved.exists() else None
        words = option_words({**options, "result": saved}, folder)
        done = start(["exec", *words, os.path.abspath(program), *map(str, arguments)], input, cwd)
        if not saved.exists() or saved.stat().st_mtime_ns == written_before:
            check(done)
        result = Result(json.loads(saved.read_text(encoding="utf-8")))
    result.output = done.stdout
    iterations_s = [float(text) for text in re.findall(r"^iteration +\d+ +(\d\S*) *$", done.stdout, re.M)]
    if iterations_s:
        result["time"].update(iteration_s=sum(iterations_s) / len(iterations_s), iterations_s=iterations_s)
    if done.returncode != 0:
        error = Error(done.stderr.strip())
        error.status, error.result = done.returncode, result
        raise error
    return result
