"""What the launcher makes of ssh's ways to end. The answers are those of the bundled ONOS."""

import subprocess

import pytest

from scmptcp.errors import LauncherError
from scmptcp.onos.shell import Shell


@pytest.fixture
def run_with_lost_status(monkeypatch, tmp_path):
    """Karaf has hung up before ssh could say goodbye, as happens on a busy machine."""

    def run(output):
        ended = subprocess.CompletedProcess([], 255, output, "client_loop: send disconnect: Broken pipe\n")
        monkeypatch.setattr(subprocess, "run", lambda *_, **__: ended)
        return Shell(tmp_path).run("command")

    return run


@pytest.mark.parametrize("output", ["", "{}\n", '{"errors":0}\n', "12:00 The join was Refused: no room\n"])
def test_a_success_stays_one(run_with_lost_status, output):
    assert run_with_lost_status(output) == output


@pytest.mark.parametrize(
    "output",
    [
        "Refused: srcPort: the subflow's rules are still changing; try again in a moment\n",
        "Failed: scMPTCP is starting or stopped\n",
        '{"error":"conflict","field":"srcPort","message":"the subflow is idle"}\n',
        "\x1b[31mCommand not found: \x1b[0m\x1b[31;1mnosuch\x1b[0m\n",
        "a first line\n\x1b[31mError executing command: \x1b[0m\x1b[31;1mNo enum constant\x1b[0m\n",
    ],
)
def test_a_failure_stays_one(run_with_lost_status, output):
    with pytest.raises(LauncherError, match="failed: "):
        run_with_lost_status(output)
