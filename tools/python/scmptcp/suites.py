"""`tools/scmptcp test`: runs test suites, after installing and building what they need."""

import argparse
import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from scmptcp import agent, build, console, inspector, npm, packages
from scmptcp.bench import repair, routing
from scmptcp.constellation import flight
from scmptcp.experiments import plots
from scmptcp.kernel import guest
from scmptcp.kernel import suite as kernel_suite
from scmptcp.lab import prerequisites, sandbox
from scmptcp.package import deb
from scmptcp.package.command import ARTEFACTS
from scmptcp.paths import BUILD, PYTHON, ROOT
from scmptcp.sim import optimum, runner
from scmptcp.tunnel import build as tunnel_build
from scmptcp.tunnel import gateway

_PYTEST_PACKAGES = ("python3-pytest", "python3-hypothesis")
BROWSER_PACKAGES = ("chromium", "chromium-driver", "fonts-liberation", "python3-selenium")
# NetworkManager itself is only unpacked, for a guest.
_NETWORK_MANAGER_NEEDS = ("dbus-daemon", "libcurl3-gnutls", "libglib2.0-0", "libndp0", "libpsl5")
_CAPTURES_VARIABLE = "SCMPTCP_PUBLIC_CAPTURES"
_LONG_STORMS = 2000


def _passes(command: Sequence[str | Path], cwd: Path = ROOT, env: dict[str, str] | None = None) -> bool:
    return subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, check=False).returncode == 0


def _python_linters() -> Path:
    """Debian 12 has no Ruff, so the Python linters live in a virtual environment."""
    packages.require(["python3-venv"])
    venv, pins = BUILD / "linters", PYTHON / "lint-requirements.txt"

    def make() -> None:
        build.run([sys.executable, "-m", "venv", "--clear", venv])
        build.run([venv / "bin/pip", "install", "--requirement", pins])

    build.ensure("the Python linters", [pins], [venv / "bin/ruff"], make)
    return venv / "bin"


def _lint() -> bool:
    packages.require(["shellcheck"])
    linters, modules = _python_linters(), npm.ensure()
    return all(
        [
            _passes(["shellcheck", "tools/scmptcp", ".ci/run"]),
            _passes([linters / "ruff", "check", "."], PYTHON),
            _passes([linters / "ruff", "format", "--check", "."], PYTHON),
            _passes([linters / "mypy"], PYTHON),
            _passes([modules / ".bin/eslint", "--max-warnings=0"], npm.GUI, {**os.environ, "NODE_PATH": str(modules)}),
            _passes([modules / ".bin/tsc"], npm.GUI),
        ]
    )


def _java() -> bool:
    packages.require(build.JAVA_PACKAGES)
    captures = f"-Dscmptcp.publicCaptures={os.environ.get(_CAPTURES_VARIABLE, 'none')}"
    command = ["mvn", "-B", "--no-transfer-progress", captures, "package", "checkstyle:check"]
    return _passes(command, env=build.java_environment())


def _storms() -> bool:
    options = ["-pl", "scmptcp-app/engine", "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]
    options += ["-Dtest=StormTest", f"-Dscmptcp.storms={_LONG_STORMS}"]
    # With both cores busy, the optimising compiler costs more than it gains in so short a run.
    jvm = "-DargLine=-XX:TieredStopAtLevel=1 -XX:+UseParallelGC"
    return _passes(["mvn", "-B", "--no-transfer-progress", *options, jvm, "test"], env=build.java_environment())


def _pytest(*suites: str) -> list[str]:
    packages.require(_PYTEST_PACKAGES)
    return [sys.executable, "-m", "pytest", *(f"tests/{suite}" for suite in suites)]


def _unit() -> bool:
    packages.require(flight.PACKAGES)
    npm.ensure()
    scripts = sorted(npm.GUI.glob("*/test/*.test.mjs"))
    return all([_passes(["node", "--test", *scripts]), _passes(_pytest("unit"), PYTHON)])


def _on_real_network(suite: str) -> bool:
    if suite in ("gui", "manual"):
        npm.ensure()
    prerequisites.prepare(prerequisites.TEST_PACKAGES)
    if suite == "agent":
        packages.require(["curl", *deb.PACKAGES])
    if suite in ("faults", "speed"):
        repair.ensure_bundle()
    if suite in ("faults", "manual"):
        inspector.ensure_built()
    if suite in ("scale", "gui"):
        packages.require(BROWSER_PACKAGES)
    if suite == "manual":
        packages.require(["curl", *optimum.PACKAGES])
        tunnel_build.ensure_built()
    if suite in ("sky", "manual"):
        packages.require(flight.PACKAGES)
        runner.ensure_built()
    if suite == "speed":
        routing.ensure_built()
        packages.require(plots.PACKAGES)
    folders = [suite, "conformance"] if suite == "agent" else [suite]
    return sandbox.run(_pytest(*folders), cwd=PYTHON) == 0


def _package() -> bool:
    prerequisites.prepare_network()
    packages.require(["curl", "iproute2", "lintian", "systemd", *guest.PACKAGES, *_NETWORK_MANAGER_NEEDS])
    for artefact in ARTEFACTS.values():
        # The sandbox is offline.
        artefact.ensure_built()
    return all([_passes(_pytest("package"), PYTHON), sandbox.run(_pytest("release"), cwd=PYTHON) == 0])


def _modems() -> bool:
    prerequisites.prepare_network()
    packages.require(["iproute2", *sandbox.PACKAGES])
    # The sandbox is offline.
    agent.ensure_sanitized()
    return sandbox.run(_pytest("modems"), cwd=PYTHON) == 0


def _tunnel(suite: str) -> bool:
    packages.require([*tunnel_build.PACKAGES, *gateway.WIREGUARD_PACKAGES, *sandbox.PACKAGES])
    packages.require(["nftables", "openssl", "procps"])
    # The sandbox is offline.
    agent.ensure_built()
    return sandbox.run(_pytest(suite), cwd=PYTHON) == 0


EVERYDAY: dict[str, Callable[[], bool]] = {
    "lint": _lint,
    "java": _java,
    "unit": _unit,
    "tunnel": partial(_tunnel, "tunnel"),
    **{name: partial(_on_real_network, name) for name in ("agent", "onos", "lab")},
}
LONG: dict[str, Callable[[], bool]] = {
    name: partial(_on_real_network, name)
    for name in ("paper", "faults", "cluster", "speed", "scale", "sky", "gui", "manual")
} | {
    "storms": _storms,
    "modems": _modems,
    "gateways": partial(_tunnel, "gateways"),
    "package": _package,
    "kernel": partial(kernel_suite.passes, _pytest),
}
SUITES = EVERYDAY | LONG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "suite",
        nargs="?",
        choices=[*SUITES, "long", "all"],
        help=f"one suite; 'long' for {', '.join(LONG)}; 'all'; by default, all but the long ones",
    )
    parser.epilog = f"{_CAPTURES_VARIABLE} may name a folder of third-party captures: see docs/development.md."


def run(args: argparse.Namespace) -> int:
    names = {None: EVERYDAY, "long": LONG, "all": SUITES}.get(args.suite, [args.suite])
    results = []
    with console.stdout_to_stderr(args.json), contextlib.ExitStack() as background:
        for name in names:
            # Not before this one, since "paper" compares rates.
            if name == "faults" and "kernel" in names:
                background.enter_context(kernel_suite.building_meanwhile())
            console.say(f"== {name}")
            start = time.monotonic()
            passed = SUITES[name]()
            results.append({"suite": name, "passed": passed, "seconds": round(time.monotonic() - start)})
    if args.json:
        console.print_json({"suites": results})
    else:
        for result in results:
            print(f"{result['suite']:8} {'passed' if result['passed'] else 'FAILED'} in {result['seconds']} s")
    return 0 if all(result["passed"] for result in results) else 1
