"""The tunnel gateway's Debian package."""

import os
from pathlib import Path

from scmptcp.package import deb
from scmptcp.tunnel import build

SUMMARY = "the tunnel gateway, as a Debian package"
PACKAGES = (*build.PACKAGES, *deb.PACKAGES)


def _install(root: Path) -> None:
    build.ensure_built()
    build.make("install", f"DESTDIR={os.path.relpath(root, build.SOURCES)}")


def ensure_built() -> Path:
    return deb.ensure_built("scmptcp-tunnel", build.INPUTS, build.SOURCES / "package", _install)
