"""A copy of the program, installed under a new prefix, and plug-ins for it."""

import os
import shlex
import subprocess
from pathlib import Path

from program import PROGRAM, ROOT


def install(prefix):
    """Returns the environment of someone who has only that copy."""
    clean = {
        key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "MFLAGS", "DESTDIR"))
    }
    command = ["make", "-s", "-C", Path(PROGRAM).parent, "install", f"prefix={prefix}"]
    subprocess.run(command, check=True, capture_output=True, env=clean)
    clean.pop("TAIHUSIM_DATA_DIR", None)
    return {**clean, "PATH": f"{prefix}/bin:{clean['PATH']}", "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}


def build_plugin(source, target, environment):
    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "taihusim"], env=environment, text=True
    )
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-Wall", "-Werror", source, "-o", target, *shlex.split(flags)], check=True
    )
    return target


def build_against_source(source, folder):
    """A plug-in, from the headers of the source tree."""
    glib = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    target = folder / f"{source.stem}.so"
    command = ["cc", "-shared", "-fPIC", "-Werror", f"-I{ROOT / 'src'}", *glib, source, "-o", target]
    subprocess.run(command, check=True)
    return target


def build_test_plugin(name, folder):
    return build_against_source(ROOT / "tests" / "plugins" / f"{name}.c", folder)
