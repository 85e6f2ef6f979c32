"""Nothing outlives the sandbox, however it ends."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from scmptcp.lab import processes, sandbox
from scmptcp.paths import PYTHON
from scmptcp.waiting import wait_for

LAUNCHER = "import sys; from scmptcp.lab import sandbox; sys.exit(sandbox.run(sys.argv[1:]))"

# Builds a network and a detached daemon, and closes neither.
CARELESS_JOB = """
import os, subprocess, sys
from scmptcp.lab.network import Network
from scmptcp.scenario import Link
Network([Link("1", "2", 1, 1)]).add_host("h", ["1"], agent=False).popen("sleep", "300")
subprocess.Popen(["setsid", "sleep", "300"])
open("/run/left-behind", "w").close()
print(os.readlink("/proc/self/ns/pid"), flush=True)
os._exit(int(input()))
"""


def processes_in(namespace):
    names = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(folder / "ns/pid") == namespace and ") Z " not in (folder / "stat").read_text():
                names.append((folder / "comm").read_text().strip())
    return names


def surroundings():
    links = [link["ifname"] for link in json.loads(processes.output("ip", "-json", "link"))]
    return links, sorted(os.listdir("/run")), Path("/proc/self/mounts").read_text()


@pytest.mark.parametrize("ending", [0, 3, signal.SIGINT, signal.SIGKILL], ids=["done", "failed", "ctrl-c", "killed"])
def test_nothing_is_left_behind(ending):
    before = surroundings()
    with subprocess.Popen(
        [sys.executable, "-c", LAUNCHER, sys.executable, "-c", CARELESS_JOB],
        cwd=PYTHON,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        # A suite started in the background of a shell inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as launcher:
        namespace = launcher.stdout.readline().strip()
        assert {"ovs-vswitchd", "scmptcp-wires", "bash"} <= set(processes_in(namespace))
        assert surroundings() == before

        if isinstance(ending, signal.Signals):
            launcher.send_signal(ending)
            assert launcher.wait(60) == -ending
        else:
            print(ending, file=launcher.stdin, flush=True)
            assert launcher.wait(60) == ending
        if ending is signal.SIGKILL:
            wait_for("the sandbox to notice", lambda: not processes_in(namespace), 60)
        assert processes_in(namespace) == []
    assert surroundings() == before


def test_the_command_gets_its_folder_loopback_and_nothing_else(tmp_path):
    assert sandbox.run(["sh", "-c", "ip -brief link > links"], cwd=tmp_path) == 0
    [link] = [line for line in (tmp_path / "links").read_text().splitlines() if "UP" in line]
    assert link.startswith("lo ")


def test_signals_and_missing_commands_give_a_shell_status():
    assert sandbox.run(["sh", "-c", "kill -TERM $$"]) == 128 + signal.SIGTERM
    assert sandbox.run(["/no/such/program"]) == 127
