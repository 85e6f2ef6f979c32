"""The application's archive, for an ONOS that is already there."""

import shutil
from pathlib import Path

from scmptcp import build, npm
from scmptcp.package import release
from scmptcp.paths import BUILD

SUMMARY = "the application, as an .oar file for ONOS"
PACKAGES = build.JAVA_PACKAGES


def ensure_built() -> Path:
    # Without npm, the dashboard's map would be built without its land.
    npm.ensure()
    built, named = build.application(), BUILD / f"scmptcp-{release.version()}.oar"
    shutil.copyfile(built, named)
    return named
