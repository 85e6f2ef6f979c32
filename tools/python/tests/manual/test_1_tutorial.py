"""The tutorial, from its first command to its last. It comes first, since its ONOS needs the usual ports."""

import json
import re
import subprocess

import pytest

from scmptcp.lab.kept import KeptLab
from scmptcp.lab.ovs import OpenVSwitch
from scmptcp.onos.instance import Onos
from scmptcp.paths import TOOLS

PAGE = "tutorial.md"


@pytest.fixture
def state(lab_logs, monkeypatch):
    monkeypatch.setenv("SCMPTCP_STATE_DIR", str(lab_logs / "tutorial"))
    yield lab_logs / "tutorial"
    subprocess.run([TOOLS / "scmptcp", "onos", "stop"], check=True)


def test_tutorial(reader, state):
    demo, alone = KeptLab(state), Onos(state)
    reader.follow(PAGE, "1. Start a network")
    reader.shell = demo.cli
    reader.own_words["CONNECTION"] = json.loads(demo.cli("scmptcp:connections -j"))["connections"][0]["id"]
    assert re.search("switches=16, links=48, .*connections=15", reader.follow(PAGE, "2. Ask what it is doing"))
    reader.follow(PAGE, "3. Take a switch out of service")
    assert not demo.running

    reader.follow(PAGE, "4. Describe your own network")

    with OpenVSwitch(state) as switch:
        switch.add_bridge("br0", 1, controller_port=None)
        reader.shell = alone.cli
        reader.follow(PAGE, "5. Connect a real switch")
    assert not alone.running
    assert reader.skipped() == []
