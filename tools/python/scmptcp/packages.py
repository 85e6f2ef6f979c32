"""Installs the Debian packages that a job needs, saying which."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from scmptcp import console
from scmptcp.errors import LauncherError
from scmptcp.paths import BUILD


def _missing(names: Iterable[str]) -> list[str]:
    wanted = sorted(set(names))
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *wanted]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    return [name for name in wanted if f"{name} installed" not in lines]


def require(names: Iterable[str]) -> None:
    """Returns once the packages are installed. Where there is no dpkg, the user is trusted to have their like."""
    if not shutil.which("dpkg-query") or not (missing := _missing(names)):
        return
    if os.geteuid() != 0:
        raise LauncherError(f"Debian packages are missing. As root, run: apt-get install {' '.join(missing)}")
    # Suites run side by side, and `apt-get update` does not wait for another. Any file serves as their lock.
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if missing := _missing(missing):
            _install(missing)


def unpacked(name: str) -> Path:
    """The files of a server's package, under build/. Installing it would start the server, for all to reach."""
    folder = BUILD / "debian" / name
    if folder.exists():
        return folder
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            console.say(f"Unpacking the Debian package {name} into {folder}")
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _apt("update")
                _apt("download", name, cwd=scratch)
                subprocess.run(["dpkg-deb", "--extract", *Path(scratch).glob("*.deb"), name], cwd=scratch, check=True)
                Path(scratch, name).rename(folder)
    return folder


def _install(missing: list[str]) -> None:
    console.say(f"Installing Debian packages: {' '.join(missing)}")
    _apt("update")
    _apt("install", "-y", "--no-install-recommends", *missing)


def _apt(*command: str, cwd: str | None = None) -> None:
    done = subprocess.run(
        ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300", *command],
        cwd=cwd,
        env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise LauncherError(f"apt-get {command[0]} failed:\n{done.stderr[-2000:]}")
