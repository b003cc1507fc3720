"""No command changes one of its inputs, whatever its outputs are called."""

import os
import random
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from program import PROGRAM, ROOT, refusal, taihusim

RUN = "--labels", "--centroids", "--plot", "--trace", "--report"
# Each command, with its options that name an output. Every word with a dot is an input.
COMMANDS = [
    ("run kmeans a.csv --init start.csv --truth truth.txt --weights w.txt --strategy s.ini --platform m.xml",
     RUN),
    ("run kmeans a.png -k 2 --truth map.png", (*RUN, "--segmented")),
    ("run divisive a.csv -k 2", (*RUN, "--tree", "--membership")),
    ("run ecvq a.csv --init start.csv", (*RUN, "--summary")),
    ("run fuzzy-minimals a.csv", ("--labels", "--prototypes", "--memberships", "--linkage", "--dendrogram")),
    ("run pic a.csv -k 2", ("--labels", "--embedding")),
    ("predict a.csv --centroids start.csv --standardize-as b.csv --truth truth.txt", ("--labels", "--plot")),
    ("tune kmeans a.csv --init start.csv --platform m.xml --truth truth.txt", ("--save",)),
]
# What an output's name must end in, if that is not free.
SUFFIXES = {
    "--plot": ".svg", "--dendrogram": ".svg", "--trace": ".json", "--report": ".html", "--segmented": ".png",
}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    table = "0,1\n1,0\n1,1\n9,8\n8,9\n9,9\n"
    texts = {
        "a.csv": table, "b.csv": table, "start.csv": "0,0\n9,9\n", "truth.txt": "a\n" * 3 + "b\n" * 3,
        "w.txt": "2\n" * 6, "s.ini": taihusim("schedule", "level2").stdout,
        "m.xml": taihusim("platform").stdout,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    for name in "a.png", "map.png":
        Image.fromarray(np.array([[0, 0], [99, 99]], "u1")).save(folder / name)
    return folder


def alias_of(name, suffix, folder, rng):
    """Another way to spell the file's path."""
    kind = rng.choice(["symbolic", "hard", "chain"] + ["same", "dots", "folder"] * name.endswith(suffix))
    link = folder / f"alias{suffix}"
    if kind == "hard":
        os.link(folder / name, link)
    elif kind == "symbolic":
        link.symlink_to(name)
    elif kind == "chain":
        (folder / "step").symlink_to(folder / name)
        link.symlink_to("step")
    elif kind == "folder":
        (folder / "here").symlink_to(".")
        return f"here/{name}"
    return {"same": name, "dots": f"../{folder.name}/./{name}"}.get(kind, link.name)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("command, outputs", COMMANDS, ids=[" ".join(c.split()[:3]) for c, _ in COMMANDS])
def test_no_output_replaces_an_input(originals, tmp_path, command, outputs):
    rng = random.Random(command)
    inputs = [word for word in command.split() if "." in word]
    pairs = [(name, rng.choice(outputs)) for name in inputs]
    pairs += [(rng.choice(inputs), option) for option in outputs]
    for number, (name, option) in enumerate(pairs):
        folder = shutil.copytree(originals, tmp_path / str(number))
        alias = alias_of(name, SUFFIXES.get(option, ""), folder, rng)
        before = contents(folder)
        assert "would overwrite" in refusal(*command.split(), option, alias, cwd=folder)
        assert contents(folder) == before

    folder = shutil.copytree(originals, tmp_path / "sound")
    taihusim(*command.split(), outputs[0], "new", cwd=folder)
    assert contents(folder).items() > contents(originals).items()


def test_the_list_above_has_every_output_of_kmeans():
    lines = taihusim("run", "kmeans", "--help").stdout.splitlines()
    written = {line.split("=")[0].strip() for line in lines if " Write " in line or " Draw " in line}
    assert written == set(COMMANDS[1][1])


@pytest.mark.parametrize("outputs", [
    "--labels x --centroids ./x", "--labels x.json --trace x.json", "--json --labels -",
    "--json --centroids /dev/stdout", "--labels - --centroids -",
])
def test_two_outputs_do_not_share_a_place(originals, outputs):
    assert "the same place" in refusal("run", "kmeans", "a.csv", "-k", 2, *outputs.split(), cwd=originals)


@pytest.mark.parametrize("words", ["- --labels a.csv <a.csv", "a.csv --labels - >>a.csv"])
def test_a_redirection_is_seen_through(originals, words):
    before = contents(originals)
    command = ["sh", "-c", f'"$0" run kmeans -k 2 {words}', PROGRAM]
    done = subprocess.run(command, cwd=originals, capture_output=True)
    assert done.returncode == 2 and b"would overwrite the data" in done.stderr
    assert contents(originals) == before


def test_the_shipped_platform_is_an_input_too(originals, tmp_path):
    shutil.copytree(ROOT / "platforms", tmp_path / "platforms")
    environment = {**os.environ, "TAIHUSIM_DATA_DIR": str(tmp_path)}
    shipped = tmp_path / "platforms" / "taihulight.xml"
    said = refusal("run", "kmeans", originals / "a.csv", "-k", 2, "--labels", shipped, env=environment)
    assert "would overwrite the platform" in said
