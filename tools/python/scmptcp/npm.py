"""Installs the packages that scmptcp-gui/package.json names."""

import shutil
from pathlib import Path

from scmptcp import build, packages
from scmptcp.paths import BUILD, ROOT

PACKAGES = ("nodejs", "npm")
GUI = ROOT / "scmptcp-gui"


def ensure() -> Path:
    """Returns the node_modules folder, which holds exactly what the lock file lists."""
    # Node.js from its makers brings its own npm, and conflicts with Debian's.
    if not shutil.which("npm"):
        packages.require(PACKAGES)
    folder, manifests = BUILD / "npm", [GUI / "package.json", GUI / "package-lock.json"]

    def make() -> None:
        folder.mkdir(exist_ok=True)
        for manifest in manifests:
            shutil.copy(manifest, folder)
        build.run(["npm", "ci", "--prefix", folder, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])

    build.ensure("the JavaScript packages", manifests, [folder / "node_modules"], make)
    return folder / "node_modules"
