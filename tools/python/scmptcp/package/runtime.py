"""The archive that runs without a checkout: all sources, and what Maven makes of them.

It includes the build's stamps, which name contents and not places, so the launcher finds the Java parts fresh wherever
it is unpacked. The C parts are left out, and compiled for the machine at hand.
"""

import os
import zipfile
from collections.abc import Iterator
from pathlib import Path

from scmptcp import build, inspector, npm
from scmptcp.onos import assembly
from scmptcp.package import application, release
from scmptcp.paths import BUILD, ROOT
from scmptcp.sim import runner

SUMMARY = "the bundled ONOS with the application, the tools and their sources"
PACKAGES = (*application.PACKAGES, *assembly.PACKAGES)

_SOURCES = (
    *(".ci", ".mvn", "LICENSE", "README.md", "THIRD-PARTY.md", "pom.xml"),
    *("docs", "kernel", "scmptcp-app", "scmptcp-cli", "scmptcp-gui", "tools"),
)
_LEFTOVERS = {"target", "__pycache__", "node_modules"}
_STAMPED = ("the application", "the bundled ONOS", "the land outline", "the simulator", "the inspector")
# Some libraries come without their licence's text, so it is taken from one that has it.
_LICENCES = {
    "EPL-2.0.md": ("jakarta.annotation-api-*.jar", "META-INF/LICENSE.md"),
    "CDDL-1.1.txt": ("javax.annotation-api-1.3.2.jar", "META-INF/LICENSE.txt"),
}


def _files(top: Path) -> Iterator[Path]:
    if top.is_file():
        yield top
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in _LEFTOVERS and not name.startswith(".")]
        yield from (Path(folder, name) for name in names if not name.startswith("."))


def ensure_built() -> Path:
    application.ensure_built()
    built = [build.application(), npm.LAND, assembly.ensure(), runner.ensure_built(), inspector.ensure_built()]
    stamps = [build.stamp_path(what) for what in _STAMPED]
    files = (file for top in [*(ROOT / name for name in _SOURCES), *built, *stamps] for file in _files(top))
    members: dict[str, Path | bytes] = {str(file.relative_to(ROOT)): file for file in files}
    # Or a user who cannot write to the unpacked folder could not take these locks.
    members |= {str(stamp.with_suffix(".lock").relative_to(ROOT)): b"" for stamp in stamps}
    for name, (pattern, text) in _LICENCES.items():
        with zipfile.ZipFile(next(assembly.HOME.rglob(pattern))) as jar:
            members[f"licences/{name}"] = jar.read(text)
    return release.write_archive(BUILD / f"scmptcp-{release.version()}.tar.gz", members)
