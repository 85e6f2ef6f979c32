"""The host agent's Debian package."""

import os
from pathlib import Path

from scmptcp import agent
from scmptcp.package import deb

SUMMARY = "the host agent, as a Debian package"
PACKAGES = (*agent.PACKAGES, *deb.PACKAGES)


def _install(root: Path) -> None:
    agent.ensure_built()
    agent.make("install", f"DESTDIR={os.path.relpath(root, agent.SOURCES)}")


def ensure_built() -> Path:
    return deb.ensure_built("scmptcp-agent", agent.INPUTS, agent.SOURCES / "package", _install)
