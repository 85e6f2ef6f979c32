"""Makes a Debian package of whatever a program's own `install` puts in a folder. It needs no root."""

import datetime
import email.utils
import gzip
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from scmptcp import build, packages
from scmptcp.errors import LauncherError
from scmptcp.package.release import timestamp_s, version
from scmptcp.paths import BUILD, ROOT

PACKAGES = ("dpkg-dev",)
_SCRIPTS = ("preinst", "postinst", "prerm", "postrm")


def _tool(folder: Path, *command: str | Path) -> str:
    environment = {**os.environ, "SOURCE_DATE_EPOCH": str(timestamp_s())}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
        return done.stdout.strip()
    except FileNotFoundError:
        raise LauncherError(f"{command[0]} is missing: a Debian package is built on Debian") from None
    except subprocess.CalledProcessError as error:
        raise LauncherError(f"{command[0]} failed:\n{error.stderr[-2000:]}") from None


def _files(root: Path) -> list[Path]:
    return sorted(path for path in root.rglob("*") if path.is_file())


def _changelog(name: str, control: str) -> str:
    [maintainer] = re.findall(r"^Maintainer: (.*)$", control, re.MULTILINE)
    date = email.utils.format_datetime(datetime.datetime.fromtimestamp(timestamp_s(), datetime.UTC))
    return f"{name} ({version()}) unstable; urgency=medium\n\n  * Release {version()}.\n\n -- {maintainer}  {date}\n"


def _add_documents(root: Path, name: str, recipe: Path, changelog: str) -> None:
    documents = root / "usr/share/doc" / name
    documents.mkdir(parents=True)
    shutil.copyfile(recipe / "copyright", documents / "copyright")
    (documents / "changelog").write_text(changelog)
    for page in [documents / "changelog", *_files(root / "usr/share/man")]:
        page.with_name(f"{page.name}.gz").write_bytes(gzip.compress(page.read_bytes(), mtime=0))
        page.unlink()


def _add_metadata(root: Path, recipe: Path) -> None:
    contents = {file.relative_to(root): file.read_bytes() for file in _files(root)}
    settings = [path for path in contents if path.parts[0] == "etc"]
    sums = (f"{hashlib.md5(data).hexdigest()}  {path}\n" for path, data in contents.items() if path not in settings)
    metadata, work = root / "DEBIAN", root.parents[1]
    metadata.mkdir()
    (metadata / "md5sums").write_text("".join(sums))
    if settings:
        (metadata / "conffiles").write_text("".join(f"/{path}\n" for path in settings))
    for script in _SCRIPTS:
        if (recipe / script).exists():
            shutil.copy(recipe / script, metadata)
    _tool(work, "dpkg-shlibdeps", *(root / path for path, data in contents.items() if data.startswith(b"\x7fELF")))
    _tool(work, "dpkg-gencontrol", f"-P{root}")


def ensure_built(name: str, inputs: Sequence[Path], recipe: Path, install: Callable[[Path], None]) -> Path:
    """Returns the package. `recipe` holds its `control`, `copyright` and maintainer scripts, and is among `inputs`."""
    packages.require(PACKAGES)
    package = BUILD / f"{name}_{version()}_{_tool(ROOT, 'dpkg', '--print-architecture')}.deb"

    def make() -> None:
        work = BUILD / "package" / name
        root = work / "debian" / name
        shutil.rmtree(work, ignore_errors=True)
        root.mkdir(parents=True)
        control = (recipe / "control").read_text()
        changelog = _changelog(name, control)
        (work / "debian/control").write_text(control)
        (work / "debian/changelog").write_text(changelog)
        install(root)
        _add_documents(root, name, recipe, changelog)
        _add_metadata(root, recipe)
        # Whatever the builder's umask.
        for path in [root, *root.rglob("*")]:
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
        _tool(work, "dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package)

    build.ensure(f"the package {name}", [*inputs, Path(__file__).parent], [package], make)
    return package
