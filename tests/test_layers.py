"""The layout of docs/architecture.md, as the sources' includes and the objects' symbols show it."""

import graphlib
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from program import PROGRAM, ROOT

SOURCE = ROOT / "src"
PUBLIC = {"taihusim", "taihusim.h"}
# A folder may use those before it.
LAYERS = "base machine replay kernels algos io views athread compiler sim study course cli".split()


def sources():
    return [path for path in SOURCE.rglob("*") if path.suffix in (".c", ".h", ".cpp")]


def folder_of(path):
    return path.relative_to(SOURCE).parts[0]


def includes(path):
    return re.findall(r'^#\s*include ["<](.*)[">]', path.read_text(), re.M)


def own_includes(path):
    places = (base / name for name in includes(path) for base in (SOURCE, path.parent))
    return {Path(os.path.normpath(place)) for place in places if place.is_file()}


def calls():
    """For each source file that has been compiled, the files whose symbols it uses."""
    objects = {}
    for path in sources():
        stem = Path(PROGRAM).parent / "src" / path.relative_to(SOURCE).with_suffix("")
        built = [
            place for place in (stem.parent / ".libs" / stem.name, stem) if place.with_suffix(".o").exists()
        ]
        if path.suffix != ".h" and built:
            objects[str(built[0].with_suffix(".o"))] = path
    assert len(objects) > 100
    definers, users = {}, defaultdict(set)
    for line in subprocess.check_output(["nm", "-APg", *objects], text=True).splitlines():
        name, symbol, kind = line.split()[:3]
        if kind == "U":
            users[objects[name[:-1]]].add(symbol)
        elif symbol.startswith("ts_"):
            definers[symbol] = objects[name[:-1]]
    return {
        path: {definers[symbol] for symbol in symbols if symbol in definers}
        for path, symbols in users.items()
    }


def test_a_folder_uses_only_those_below_it():
    called = calls()
    upward = [
        f"{path} uses {used}"
        for path in sources()
        for used in own_includes(path) | called.get(path, set())
        if folder_of(used) not in PUBLIC
        and (folder_of(path) in PUBLIC or LAYERS.index(folder_of(used)) > LAYERS.index(folder_of(path)))
    ]
    assert upward == []


def uses_of_code():
    """calls(), by the files' stems, and with the inline functions of headers, which leave no symbol."""
    uses = defaultdict(set)
    for path, used in calls().items():
        uses[path.with_suffix("")] |= {other.with_suffix("") for other in used}
    inline = {
        name: path.with_suffix("")
        for path in sources()
        for name in re.findall(r"^(?:static inline|TS_INLINE) [^(]*\b(ts_\w+)\(", path.read_text(), re.M)
    }
    for path in sources():
        called = re.findall(r"\b(ts_\w+)\(", re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S))
        uses[path.with_suffix("")] |= {inline[name] for name in called if name in inline}
    return {stem: used - {stem} for stem, used in uses.items()}


def test_no_files_use_each_other_in_a_circle():
    for uses in uses_of_code(), {path: own_includes(path) for path in sources()}:
        assert len(list(graphlib.TopologicalSorter(uses).static_order())) > 100


def test_an_algorithm_sees_only_its_folder_and_installed_headers():
    strays = [
        f"{path} includes {used}"
        for folder in SOURCE.glob("algos/*/")
        for path in folder.rglob("*.[ch]")
        for used in own_includes(path)
        if folder not in used.parents and folder_of(used) not in PUBLIC
    ]
    assert strays == []


def test_simgrid_and_llvm_each_stay_in_one_folder():
    def users(*prefixes):
        return {folder_of(path) for path in sources() for name in includes(path) if name.startswith(prefixes)}

    assert users("simgrid", "smpi", "xbt") == {"machine"}
    assert users("llvm", "clang") <= {"compiler"}


def test_every_file_opens_by_saying_what_it_is_for():
    assert [str(path) for path in sources() if not path.read_text().startswith(("/*", "//"))] == []
