"""Installs pinned packages of PyPI that Debian lacks, each set in a virtual environment of its own under build/."""

import sys
from pathlib import Path

from scmptcp import build, packages
from scmptcp.paths import BUILD

PACKAGES = ("python3-venv",)


def ensure(what: str, name: str, pins: Path) -> Path:
    """Returns the environment build/NAME, which holds what the requirements file lists."""
    packages.require(PACKAGES)
    venv = BUILD / name

    def make() -> None:
        build.run([sys.executable, "-m", "venv", "--clear", venv])
        build.run([venv / "bin/pip", "install", "--requirement", pins])

    build.ensure(what, [pins], [venv / "bin/pip"], make)
    return venv
