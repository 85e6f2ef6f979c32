"""Builds what is stale."""

import fcntl
import hashlib
import os
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from scmptcp import console, packages
from scmptcp.errors import LauncherError
from scmptcp.paths import BUILD, ROOT

JAVA_PACKAGES = ("openjdk-17-jdk-headless", "maven")
_NOT_SOURCES = {"target", "test", "__pycache__"}


def _files(inputs: Iterable[Path]) -> Iterator[Path]:
    for top in inputs:
        if top.is_file():
            yield top
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(set(folders) - _NOT_SOURCES)
            yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def ensure(what: str, inputs: Iterable[Path], outputs: Iterable[Path], make: Callable[[], None]) -> None:
    """Calls `make` unless the outputs exist and were made from inputs with the same contents."""
    stamp = BUILD / "stamps" / what.replace(" ", "-")
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with stamp.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        digest = hashlib.sha256()
        for file in _files(inputs):
            digest.update(bytes(file.relative_to(ROOT)) + b"\0" + file.read_bytes())
        if stamp.exists() and stamp.read_text() == digest.hexdigest() and all(out.exists() for out in outputs):
            return
        console.say(f"Building {what}")
        stamp.unlink(missing_ok=True)
        make()
        stamp.write_text(digest.hexdigest())


def run(command: Sequence[str | Path], env: dict[str, str] | None = None) -> None:
    """Runs a build step from the top of the checkout, showing its output only if it fails."""
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise LauncherError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-6000:]}")


def java_environment() -> dict[str, str]:
    """The environment with JDK 17 selected where Debian's is installed: Karaf's launcher fails on JDK 25."""
    packages.require(JAVA_PACKAGES)
    homes = sorted(Path("/usr/lib/jvm").glob("java-17-openjdk-*"))
    return {**os.environ, "JAVA_HOME": str(homes[0])} if homes else dict(os.environ)


def maven(module: str) -> None:
    """Packages one module, given by its folder, and those that it depends on."""
    options = ["-B", "-q", "-Dmaven.test.skip=true", "-pl", module, "-am"]
    run(["mvn", *options, "clean", "package"], java_environment())


def application() -> Path:
    """Returns the application's .oar file."""
    oar = BUILD / "scmptcp.oar"

    def make() -> None:
        maven("scmptcp-app/oar")
        oar.write_bytes(next((ROOT / "scmptcp-app/oar/target").glob("*.oar")).read_bytes())

    ensure("the application", [ROOT / "pom.xml", ROOT / "scmptcp-app", ROOT / "scmptcp-cli"], [oar], make)
    return oar
