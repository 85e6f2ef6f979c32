"""Fixtures for tests on real switches. The whole suite runs inside one sandbox, with one ONOS."""

import contextlib
import re
import sys

import pytest

from scmptcp import build, console
from scmptcp.errors import LauncherError
from scmptcp.lab import job, prerequisites, sandbox


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore:.*distutils:DeprecationWarning")


def pytest_cmdline_main(config):
    """Runs pytest again inside a sandbox, unless it is in one, having built what needs the network."""
    if sandbox.inside() or config.option.help:
        return None
    try:
        prerequisites.prepare(prerequisites.TEST_PACKAGES)
    except LauncherError as error:
        console.say(f"scmptcp: {error}")
        return error.exit_status
    return sandbox.run([sys.executable, "-m", "pytest", *config.invocation_params.args])


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """A failure comes with the controller's own account, which the reset after the test would wipe."""
    report = (yield).get_result()
    if report.failed and (controller := item.funcargs.get("shared_controller") or item.funcargs.get("controller")):
        for command in ("scmptcp:status", "scmptcp:subflows -n 20", "scmptcp:events -n 40"):
            with contextlib.suppress(LauncherError):
                report.sections.append((command, controller.onos.cli(command)))
        report.sections.append(("ONOS's errors", "\n".join(controller.onos.log_errors()[-20:])))


@pytest.fixture(scope="session")
def lab_logs():
    """A folder under build/lab for the logs of ONOS and of each test's daemons."""
    if not sandbox.inside():
        pytest.fail("name the suite's folder on pytest's command line, so that it can enter a sandbox", pytrace=False)
    with job.log_folder("tests") as folder:
        yield folder


@pytest.fixture(scope="session")
def shared_controller(lab_logs):
    # Imported late, because Mininet may not have been installed when this file was loaded.
    from scmptcp.lab.controller import Controller
    from scmptcp.onos.instance import Onos

    onos = Onos(lab_logs)
    onos.start(build.application())
    yield Controller(onos)
    onos.stop()


@pytest.fixture
def controller(shared_controller):
    """The session's ONOS, with default settings and no network. It is reset after the test."""
    yield shared_controller
    shared_controller.reset()


def _test_logs(request, lab_logs):
    folder = lab_logs / re.sub(r"[^\w.-]", "_", f"{request.node.path.stem}.{request.node.name}")
    folder.mkdir(exist_ok=True)
    return folder


def _networks(request, lab_logs, controller):
    from scmptcp.lab.network import Network

    folder = _test_logs(request, lab_logs)
    built = []

    def make(links, **options):
        built.append(Network(links, controller, log_dir=folder, **options))
        return built[-1]

    yield make
    for network in built:
        network.close()


@pytest.fixture
def make_network(request, lab_logs, controller):
    """Call it once, with links and Network's options, for a network under the controller. It is closed for you."""
    yield from _networks(request, lab_logs, controller)


@pytest.fixture
def make_bare_network(request, lab_logs):
    """The same with no controller. The switches forward nothing until they are given rules."""
    yield from _networks(request, lab_logs, None)


@pytest.fixture
def make_testbed(request, lab_logs):
    """Call it with the profiles of a terminal's links, for a testbed with no switches. It is closed for you."""
    from scmptcp.lab.testbed import Testbed

    with contextlib.ExitStack() as built:
        yield lambda links, **options: built.enter_context(Testbed(links, _test_logs(request, lab_logs), **options))
