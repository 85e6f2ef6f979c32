"""Ends the suite's ONOS, so this file's name must sort last."""

import json

from scmptcp.lab import processes


def test_stop_ends_onos_and_can_be_repeated(launcher, onos):
    assert json.loads(launcher.run("stop", "--json").stdout) == {"running": False, "wasRunning": True}
    assert not onos.running
    assert processes.output("ss", "--listening", "--tcp", "--no-header") == ""

    again = launcher.run("stop")
    assert (again.returncode, again.stdout) == (0, "ONOS was not running.\n")
    refused = launcher.run("cli", "devices")
    assert (refused.returncode, "onos start" in refused.stderr) == (1, True)
