"""A built-in algorithm can do nothing that a plug-in cannot: each folder, copied out of the tree, builds
against an installed copy alone and gives the built-in's result."""

import json
import shlex
import shutil
import subprocess

import numpy as np
import pytest

from installed import install
from lloyd import blobs
from program import ROOT

FOLDERS = {
    "kmeans": "kmeans",
    "divisive": "divisive",
    "ecvq": "ecvq",
    "fuzzy": "fuzzy-minimals",
    "pic": "pic",
}

RENAMED = """
#include <taihusim.h>

extern const TsAlgorithm BUILT_IN;
static TsAlgorithm copy;

__attribute__((constructor)) static void rename_copy(void)
{
    copy = BUILT_IN;
    copy.name = "copy";
}

TS_PLUGIN(copy);
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return install(tmp_path_factory.mktemp("prefix"))


def test_every_folder_is_tried():
    folders = {path.parent.name for path in (ROOT / "src" / "algos").glob("*/*.c")}
    assert folders == set(FOLDERS)


@pytest.mark.parametrize("folder, name", FOLDERS.items())
def test_folder_works_as_a_plugin(folder, name, environment, tmp_path):
    def output(*command):
        return subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)

    shutil.copytree(ROOT / "src" / "algos" / folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "renamed.c").write_text(RENAMED)
    flags = ["-shared", "-fPIC", "-fvisibility=hidden", "-fopenmp", "-ffp-contract=off", "-Wl,--no-undefined"]
    flags += ["-Werror=implicit-function-declaration", f"-DBUILT_IN=ts_{name.replace('-', '_')}"]
    libraries = shlex.split(output("pkg-config", "--cflags", "--libs", "taihusim", "gsl"))
    output("cc", *flags, *tmp_path.rglob("*.c"), "-o", "copy.so", *libraries, "-lm")

    np.save(tmp_path / "x.npy", blobs(200, 3))
    results = {}
    for algorithm in (name, "copy"):
        job = [algorithm, "x.npy", "-k", "3", "--plugin", "copy.so", "--labels", f"{algorithm}.txt"]
        job += ["--no-structure=warn"] * (folder in ("fuzzy", "pic"))  # these blobs are one cloud
        result = json.loads(output("taihusim", "run", *job, "--json"))
        labels = (tmp_path / f"{algorithm}.txt").read_text()
        results[algorithm] = (labels, result["time"], result["bytes"], result["inertia"])
    assert results["copy"] == results[name]
