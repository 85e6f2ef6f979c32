"""Runs every test against each implementation that --implementation names.

    agent    the agent on this machine's kernel, in the suite `agent`
    minimum  the agent on its oldest kernel, Debian 12's Linux 6.1, in QEMU, in the suite `kernel`
    patch    Linux 6.12 with the series, likewise

The peer always runs on this machine's kernel, and a small relay between the two plays the controller. A test also fails
if a guest's console, kept in build/guest, shows a warning, or an agent does not end cleanly. As root, in tools/python:

    /usr/bin/python3 -m pytest tests/conformance --implementation patch

SCMPTCP_KERNEL_VARIANT=debug adds KASAN, UBSAN, lockdep and kmemleak.
"""

import contextlib
from functools import partial
from pathlib import Path

import pytest
from support.agent_hosts import Host, sanitized_agent
from support.implementations import EmulatedHost, Emulator, PatchedHost, Trial

from scmptcp import agent
from scmptcp.kernel import guest_image, suite
from scmptcp.paths import BUILD

IMPLEMENTATIONS = ("agent", "minimum", "patch")


def pytest_addoption(parser):
    parser.addoption("--implementation", action="append", choices=IMPLEMENTATIONS, help="by default, agent")
    parser.addoption("--kernel", help="another bzImage for patch, or another Debian metapackage for minimum")


def pytest_configure(config):
    config.addinivalue_line("markers", "patch_only: the agent is meant to differ here")
    config.addinivalue_line("markers", "emulated_only: other suites check it on this machine's kernel")


def pytest_generate_tests(metafunc):
    if "implementation" in metafunc.fixturenames:
        metafunc.parametrize(
            "implementation", metafunc.config.getoption("implementation") or ["agent"], scope="session"
        )


def _applies(item):
    chosen = item.callspec.params if hasattr(item, "callspec") else {}
    if item.get_closest_marker("patch_only"):
        return chosen["implementation"] == "patch"
    if item.get_closest_marker("emulated_only"):
        return chosen["implementation"] != "agent"
    # On this machine's kernel both ends are the same program, so changing sides would repeat the test.
    return (chosen.get("implementation"), chosen.get("side")) != ("agent", "server")


def pytest_collection_modifyitems(items):
    items[:] = filter(_applies, items)


def _leaks(guest):
    """What kmemleak finds, if the kernel has it. It reports an object only once two scans have found it unchanged."""
    report = "/sys/kernel/debug/kmemleak"
    guest.run("mount", "-t", "debugfs", "none", "/sys/kernel/debug")
    if guest.run("test", "-e", report).status != 0:
        return ""
    for _ in range(2):
        guest.home.write(report, "scan")
    return guest.home.read(report)


@pytest.fixture(scope="session")
def emulator(implementation, pytestconfig):
    if implementation == "agent":
        yield None
        return
    other = pytestconfig.getoption("kernel")
    if implementation == "patch":
        kernel = Path(other) if other else suite.patched_kernel()
    else:
        kernel = guest_image.stock(other or guest_image.MINIMUM_KERNEL)
    with contextlib.ExitStack() as cleanup:
        made = Emulator(kernel, BUILD / f"guest/conformance-{implementation}.log", cleanup)
        yield made
        assert _leaks(made.guest) == ""


@pytest.fixture(scope="session")
def kinds_of_host(implementation, emulator):
    """What makes the host under test, and what makes its peer."""
    native = partial(Host, program=sanitized_agent())
    if not emulator:
        return native, native
    emulated = PatchedHost if implementation == "patch" else EmulatedHost
    return partial(emulated, program=agent.ensure_built(), emulator=emulator), native


@pytest.fixture
def new_pair(kinds_of_host, emulator):
    """Call it once. The host under test is on `side`; `taps` counts the client's interfaces and the server's."""
    with contextlib.ExitStack() as cleanup:

        def make(side, family="ipv4", taps=(1, 1)):
            client, server = kinds_of_host if side == "client" else reversed(kinds_of_host)
            return Trial(client(1, cleanup=cleanup), server(2, cleanup=cleanup), taps, family)

        if emulator:
            cleanup.callback(lambda: print(emulator.guest.check()))
        yield make


@pytest.fixture
def family():
    """Unless the test has a parameter of this name."""
    return "ipv4"


@pytest.fixture
def peer():
    return "agent"


@pytest.fixture
def pair(new_pair, family, peer):
    """The client is under test and has yet to be started. Each end has one interface."""
    made = new_pair("client", family)
    made.start_peer("server", peer)
    return made
