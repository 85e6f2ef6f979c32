"""The test suites. Each installs and builds what it needs, and tells whether it passed."""

import itertools
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from scmptcp import agent, build, inspector, npm, packages, pypi
from scmptcp.bench import repair, routing
from scmptcp.constellation import flight
from scmptcp.experiments import plots
from scmptcp.kernel import guest
from scmptcp.kernel import suite as kernel_suite
from scmptcp.lab import prerequisites, sandbox
from scmptcp.networks import topology
from scmptcp.package import deb
from scmptcp.package.command import ARTEFACTS
from scmptcp.paths import PYTHON, ROOT
from scmptcp.sim import optimum, runner
from scmptcp.tunnel import build as tunnel_build
from scmptcp.tunnel import gateway

_PYTEST_PACKAGES = ("python3-pytest", "python3-hypothesis")
BROWSER_PACKAGES = ("chromium", "chromium-driver", "fonts-liberation", "python3-selenium")
# NetworkManager itself is only unpacked, for a guest.
_NETWORK_MANAGER_NEEDS = ("dbus-daemon", "libcurl3-gnutls", "libglib2.0-0", "libndp0", "libpsl5")
CAPTURES_VARIABLE = "SCMPTCP_PUBLIC_CAPTURES"
_LONG_STORMS = 2000


def _passes(command: Sequence[str | Path], cwd: Path = ROOT, env: dict[str, str] | None = None) -> bool:
    return subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, check=False).returncode == 0


def _lint() -> bool:
    packages.require(["shellcheck"])
    linters = pypi.ensure("the Python linters", "linters", PYTHON / "lint-requirements.txt") / "bin"
    modules = npm.ensure()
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


def _maven(*arguments: str) -> bool:
    packages.require(build.JAVA_PACKAGES)
    # What the tests log stays in each module's target/surefire-reports.
    command = ["mvn", "-B", "--no-transfer-progress", "-Dmaven.test.redirectTestOutputToFile", *arguments]
    with build.maven_turn():
        return _passes(command, env=build.java_environment())


def _java() -> bool:
    captures = f"-Dscmptcp.publicCaptures={os.environ.get(CAPTURES_VARIABLE, 'none')}"
    return _maven(captures, "package", "checkstyle:check")


def _storms() -> bool:
    options = ["-pl", "scmptcp-app/engine", "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]
    options += ["-Dtest=StormTest", f"-Dscmptcp.storms={_LONG_STORMS}"]
    # With both cores busy, the optimising compiler costs more than it gains in so short a run.
    jvm = "-DargLine=-XX:TieredStopAtLevel=1 -XX:+UseParallelGC"
    return _maven(*options, jvm, "test")


def _pytest(*suites: str) -> list[str]:
    packages.require(_PYTEST_PACKAGES)
    return [sys.executable, "-m", "pytest", *(f"tests/{suite}" for suite in suites)]


def _unit() -> bool:
    # All at once, so that a user without root is given one list.
    needs = (flight.FLEET_PACKAGES, plots.PACKAGES, optimum.PACKAGES, agent.PACKAGES, tunnel_build.PACKAGES)
    packages.require([*_PYTEST_PACKAGES, *pypi.PACKAGES, *topology.PACKAGES, *itertools.chain(*needs)])
    npm.ensure()
    scripts = sorted(npm.GUI.glob("*/test/*.test.mjs"))
    return all([_passes(["node", "--test", *scripts]), _passes([*_pytest("unit"), "-m", "not tools"], PYTHON)])


def _tools() -> bool:
    packages.require([*flight.FLEET_PACKAGES, *topology.PACKAGES])
    return _passes([*_pytest("unit"), "-m", "tools"], PYTHON)


def _agent() -> bool:
    prerequisites.prepare_network([*prerequisites.TEST_PACKAGES, "curl", *deb.PACKAGES])
    return sandbox.run(_pytest("agent", "conformance"), cwd=PYTHON) == 0


def _on_real_network(suite: str) -> bool:
    if suite in ("gui", "manual"):
        npm.ensure()
    prerequisites.prepare(prerequisites.TEST_PACKAGES)
    if suite == "lab":
        build.policy_example()
    if suite in ("faults", "speed"):
        repair.ensure_bundle()
    if suite == "faults":
        packages.unpacked("prometheus")
    if suite in ("faults", "manual"):
        inspector.ensure_built()
    if suite in ("scale", "gui"):
        packages.require(BROWSER_PACKAGES)
    if suite == "manual":
        packages.require(["curl", *optimum.PACKAGES, *topology.PACKAGES])
        tunnel_build.ensure_built()
    if suite in ("sky", "manual"):
        packages.require(flight.FLEET_PACKAGES)
        runner.ensure_built()
    if suite == "speed":
        routing.ensure_built()
        packages.require(plots.PACKAGES)
    return sandbox.run(_pytest(suite), cwd=PYTHON) == 0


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
    packages.unpacked("prometheus")
    agent.ensure_built()
    return sandbox.run(_pytest(suite), cwd=PYTHON) == 0


EVERYDAY: dict[str, Callable[[], bool]] = {
    "lint": _lint,
    "java": _java,
    "unit": _unit,
    "tools": _tools,
    "tunnel": partial(_tunnel, "tunnel"),
    "agent": _agent,
    **{name: partial(_on_real_network, name) for name in ("onos", "lab")},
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
