"""Builds what is stale."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from scmptcp import console, packages
from scmptcp.errors import LauncherError
from scmptcp.paths import BUILD, ROOT, TOOLS

JDK_PACKAGES = ("openjdk-17-jdk-headless",)
JAVA_PACKAGES = (*JDK_PACKAGES, "maven")
"""What building needs. An unpacked release runs on the JDK alone."""
SANITIZED_CFLAGS = "CFLAGS=-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all"
_NOT_SOURCES = {"target", "test", "__pycache__", "node_modules"}


def _files(inputs: Iterable[Path]) -> Iterator[Path]:
    for top in inputs:
        if top.is_file():
            yield top
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(set(folders) - _NOT_SOURCES)
            yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Reading is enough for a lock, so a user who cannot write to the checkout may still use what is built there."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)
    except OSError as error:
        raise LauncherError(f"cannot build in {BUILD}: {error.strerror}") from None
    with os.fdopen(descriptor) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def maven_turn() -> contextlib.AbstractContextManager[None]:
    """Maven's runs share the modules' target folders, so they take turns."""
    return _locked(BUILD / "stamps/maven.lock")


def stamp_path(what: str) -> Path:
    """The file that says from which inputs something was last built."""
    return BUILD / "stamps" / what.replace(" ", "-")


def ensure(what: str, inputs: Iterable[Path], outputs: Iterable[Path], make: Callable[[], None]) -> None:
    """Calls `make` unless the outputs exist and were made from inputs with the same contents."""
    stamp = stamp_path(what)
    with _locked(stamp.with_suffix(".lock")):
        digest = hashlib.sha256()
        for file in _files(inputs):
            digest.update(bytes(file.relative_to(ROOT)) + b"\0" + file.read_bytes())
        if stamp.exists() and stamp.read_text() == digest.hexdigest() and all(out.exists() for out in outputs):
            return
        if not os.access(stamp.parent, os.W_OK):
            raise LauncherError(f"{what} must be built anew, but this user cannot write to {stamp.parent}")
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


def make(sources: Path, output: Path, *arguments: str) -> None:
    """Runs the Makefile of a C program, which builds into `output`."""
    # A relative output path, because make cannot handle a checkout whose own path has a space.
    run(["make", "-C", sources, f"-j{os.cpu_count() or 1}", f"O={os.path.relpath(output, sources)}", *arguments])


def java_environment() -> dict[str, str]:
    """The environment with JDK 17 selected where Debian's is installed: Karaf's launcher fails on JDK 25."""
    packages.require(JDK_PACKAGES)
    homes = sorted(Path("/usr/lib/jvm").glob("java-17-openjdk-*"))
    return {**os.environ, "JAVA_HOME": str(homes[0])} if homes else dict(os.environ)


def maven(module: str) -> None:
    """Packages one module, given by its folder, and those that it depends on."""
    packages.require(JAVA_PACKAGES)
    options = ["-B", "-q", "-Dmaven.test.skip=true", "-pl", module, "-am"]
    with maven_turn():
        # A zip file holds local times, so the zone would change the bytes of a release.
        run(["mvn", *options, "clean", "package"], {**java_environment(), "TZ": "UTC"})


def engine_program(what: str, name: str) -> Path:
    """Builds tools/NAME, a program around the engine. Returns the folder that holds it and its libraries."""
    module, jars = TOOLS / name, BUILD / name

    def make() -> None:
        maven(f"tools/{name}")
        shutil.rmtree(jars, ignore_errors=True)
        shutil.copytree(module / "target/dependency", jars)
        shutil.copy(module / f"target/{name}.jar", jars)

    sources = [ROOT / "pom.xml", ROOT / "scmptcp-app/api", ROOT / "scmptcp-app/engine", module]
    ensure(what, sources, [jars / f"{name}.jar"], make)
    return jars


def policy_example() -> Path:
    """Returns the jar of the example of a plug-in. Its .oar lies beside it."""
    module, built = TOOLS / "policy-example", [BUILD / "policy.jar", BUILD / "policy.oar"]

    def make() -> None:
        maven("tools/policy-example")
        for file in built:
            shutil.copy(module / "target" / file.name, file)

    ensure("the example policy", [ROOT / "pom.xml", ROOT / "scmptcp-app/api", module], built, make)
    return built[0]


def java(environment: dict[str, str]) -> str:
    """The JVM of a `java_environment`."""
    return f"{environment['JAVA_HOME']}/bin/java" if "JAVA_HOME" in environment else "java"


def application() -> Path:
    """Returns the application's .oar file."""
    # Imported late, because it builds on this module.
    from scmptcp import npm

    oar = BUILD / "scmptcp.oar"
    npm.ensure_land()

    def make() -> None:
        maven("scmptcp-app/oar")
        oar.write_bytes(next((ROOT / "scmptcp-app/oar/target").glob("*.oar")).read_bytes())

    inputs = [ROOT / name for name in ("pom.xml", "THIRD-PARTY.md", "scmptcp-app", "scmptcp-cli", "scmptcp-gui")]
    ensure("the application", [*inputs, npm.LAND], [oar], make)
    return oar
