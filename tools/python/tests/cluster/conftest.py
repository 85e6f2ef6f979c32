"""One cluster of three for the suite, and one network for each file, whose tests run in order."""

import contextlib
import subprocess

import pytest
from support.lab_fixtures import (  # noqa: F401
    lab_logs,
    pytest_cmdline_main,
    pytest_configure,
    pytest_runtest_makereport,
)
from support.system import diamond

from scmptcp.onos.cluster import Cluster
from scmptcp.paths import TOOLS


@pytest.fixture(scope="session")
def launcher(lab_logs):  # noqa: F811
    """Runs `tools/scmptcp onos` with some words, on the suite's state folder."""

    def run(*words):
        command = ["env", f"SCMPTCP_STATE_DIR={lab_logs}", TOOLS / "scmptcp", "onos", *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=400, check=False)

    return run


@pytest.fixture(scope="session")
def cluster(launcher, lab_logs):  # noqa: F811
    """Started as a user would."""
    started = launcher("start", "--nodes", "3")
    assert started.returncode == 0, started.stderr
    found = Cluster.last_started(lab_logs)
    yield found
    found.stop()


@pytest.fixture(scope="session")
def controller(cluster):
    from scmptcp.lab.controller import Controller

    return Controller(cluster)


@pytest.fixture(scope="module")
def network(request, controller, cluster, lab_logs):  # noqa: F811
    """A diamond of 2 Mbit/s. The first node masters switches 1 and 3, the second 4, and the third 2."""
    from scmptcp.lab.network import Network

    folder = lab_logs / request.node.path.stem
    folder.mkdir()
    with contextlib.ExitStack() as afterwards:
        afterwards.callback(controller.reset)
        afterwards.callback(lambda: [node.restart() for node in cluster.nodes if not node.running])
        yield afterwards.enter_context(Network(diamond(), controller, switches="1423", log_dir=folder))
