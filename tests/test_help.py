"""Every command's --help, and the man page and the bash completion that follow from it."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from program import PROGRAM, ROOT, taihusim


@functools.cache
def help_of(*words):
    return taihusim(*words, "--help").stdout


def names_under(heading, text):
    return [line.split()[0] for line in text.split(f"\n{heading}")[1].split("\n\n")[0].splitlines()[1:]]


def options_of(*words):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_of(*words), re.M)


COMMANDS = names_under("Commands", help_of())
ALGORITHMS = names_under("Algorithms", help_of("run"))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_use_real_options(command):
    examples = re.findall(rf"^  taihusim {command}\b([^|>\n]*)", help_of(command).split("Examples:")[1], re.M)
    assert examples
    for example in examples:
        algorithm = [word for word in example.split() if word in ALGORITHMS][:1]
        assert set(re.findall(r"--[\w-]+", example)) <= set(options_of(command, *algorithm))


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
def test_the_man_page_names_every_command_and_option():
    page = Path(PROGRAM).with_name("taihusim.1")
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", page]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    parts = re.split(r"^   (\S+)\n", done.stdout, flags=re.M)
    sections = {name: set(re.findall(r"--[\w-]+", text)) for name, text in zip(parts[1::2], parts[2::2])}
    for command in COMMANDS:
        assert set(options_of(command)) - {"--help"} <= sections[command]
    for algorithm in ALGORITHMS:
        assert set(options_of("run", algorithm)) - {"--help"} <= sections["run"] | sections[algorithm]
        assert "--nodes" not in sections[algorithm]


def completions(*words):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _taihusim "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, "bash", ROOT / "shell" / "completion" / "taihusim", PROGRAM, *words]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.split()


@pytest.mark.parametrize(
    "line, expected",
    [
        ("ru", "run"),
        ("run km", "kmeans"),
        ("generate m", "moons"),
        ("run kmeans data.csv --tr", "--truth --truth-column --trace"),
        ("run kmeans --resolution ", "cg cpe"),
        ("run kmeans --precision = f6", "f64"),
        ("run kmeans --format i", "idx ivecs"),
        ("run kmeans --init ", "kmeans++ kmeans-parallel random first"),
        ("run kmeans --strategy level2", "level2 level2-released"),
        ("run kmeans --set ld", "ldm="),
        ("run kmeans --report ", ""),
        ("run kmeans ", ""),
        ("nonsense --", ""),
    ],
)
def test_completion(line, expected):
    assert completions(*line.split(" ")) == expected.split()
