"""One ONOS for the whole suite, started and stopped as a user would. Run it inside scmptcp.lab.sandbox."""

import json
import os
import subprocess
from dataclasses import dataclass

import pytest
from support import onos_network

from scmptcp.lab import processes, sandbox
from scmptcp.lab.ovs import OpenVSwitch
from scmptcp.onos.instance import Onos
from scmptcp.paths import TOOLS


class Launcher:
    def __init__(self, state_dir):
        self.state_dir = state_dir

    def spawn(self, *words):
        environment = {**os.environ, "SCMPTCP_STATE_DIR": str(self.state_dir)}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([TOOLS / "scmptcp", "onos", *words], env=environment, cwd="/", text=True, **pipes)

    def run(self, *words, stdin=""):
        process = self.spawn(*words)
        output = process.communicate(stdin, timeout=300)
        return subprocess.CompletedProcess(words, process.returncode, *output)


@dataclass
class Boot:
    report: dict
    listeners: set
    errors: list
    applications: list
    status: subprocess.CompletedProcess


def _listeners():
    lines = processes.output("ss", "--listening", "--tcp", "--udp", "--numeric", "--no-header").splitlines()
    return {line.split()[4] for line in lines}


@pytest.fixture(scope="session")
def launcher(tmp_path_factory):
    sandbox.require_inside()
    return Launcher(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def boot(launcher):
    """Starts ONOS and records what it was like, since later tests switch the application off."""
    onos = Onos(launcher.state_dir)
    try:
        start, listeners = launcher.spawn("start", "--json"), set()
        while True:
            listeners |= _listeners()
            try:
                output, progress = start.communicate(timeout=0.1)
                break
            except subprocess.TimeoutExpired:
                continue
        assert start.returncode == 0, progress
        applications = onos.rest("GET", "applications")["applications"]
        status = launcher.run("cli", "scmptcp:status")
        yield Boot(json.loads(output), listeners | _listeners(), onos.log_errors(), applications, status)
    finally:
        onos.stop()


@pytest.fixture(scope="session")
def onos(launcher, boot):
    return Onos(launcher.state_dir)


@pytest.fixture(scope="session")
def switches(onos):
    """The network, with the application switched off so that only the providers act on it."""
    onos.rest("DELETE", "applications/org.scmptcp.app/active")
    onos_network.until("the application to stop", lambda: "scmptcp:status" not in onos.cli("help"))
    onos.set_polling(1)
    with OpenVSwitch() as ovs:
        onos_network.build(ovs)
        yield ovs


@pytest.fixture
def network(onos, switches):
    """The network with its link up. The log must hold no error but the one refusal that a test provokes."""
    onos_network.await_links(onos)
    yield switches
    assert [error for error in onos.log_errors() if "TABLE_FULL" not in error] == []


@pytest.fixture
def rules(onos, network):
    rules = onos_network.Rules(onos)
    yield rules
    rules.remove_all()
