"""`demo --keep`, as a newcomer runs it. The suite's sandbox stands for the machine, and the lab's lies inside it."""

import contextlib
import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from support.dashboard import Dashboard, browser
from support.system import until

from scmptcp.paths import TOOLS


@pytest.fixture
def launch(lab_logs, monkeypatch):
    monkeypatch.setenv("SCMPTCP_STATE_DIR", str(lab_logs / "state"))

    def run(*words):
        done = subprocess.run([TOOLS / "scmptcp", *words, "--json"], stdout=subprocess.PIPE, check=False)
        return done.returncode, json.loads(done.stdout)

    yield run
    run("onos", "stop")


def processes_elsewhere():
    """Those in any network namespace but ours."""
    found = []
    for link in Path("/proc").glob("[0-9]*/ns/net"):
        with contextlib.suppress(OSError):
            if os.readlink(link) != os.readlink("/proc/self/ns/net"):
                found.append(link.parts[2])
    return found


def test_bad_options_and_a_taken_port_are_refused(launch):
    assert launch("demo", "--minutes", "5") == (2, {"error": "--minutes: it needs --keep"})
    assert launch("demo", "--keep", "--minutes", "0")[0] == 2
    with socket.create_server(("127.0.0.1", 8181)):
        status, answer = launch("demo", "--keep")
    assert status == 1 and "port 8181" in answer["error"]


def test_an_interrupted_start_leaves_nothing(launch):
    with subprocess.Popen([TOOLS / "scmptcp", "demo", "--keep"], stderr=subprocess.PIPE, text=True) as starting:
        assert "Starting ONOS\n" in starting.stderr
        assert processes_elsewhere()
        # The launcher treats this as Ctrl-C, which a shell has its background jobs ignore.
        starting.send_signal(signal.SIGTERM)
        assert starting.wait() == 1
    assert processes_elsewhere() == []


def test_the_lab_stays_is_reached_from_outside_and_stops(launch):
    status, lab = launch("demo", "--keep", "--minutes", "10", "--scale", "0.05")
    assert status == 0 and not lab["wasRunning"], lab
    assert launch("demo", "--keep") == (0, lab | {"wasRunning": True})
    assert launch("onos", "start")[0] == 1

    status, answer = launch(*lab["cli"].split()[-2:], "scmptcp:status -j")
    assert status == 0 and json.loads(answer["output"])["connections"] == 15
    with browser() as driver:
        page = Dashboard(driver, url=lab["dashboard"])
        page.await_text("#map-note", "4 \N{MULTIPLICATION SIGN} 4 lattice")
        page.await_text("#totals", "Mbit/s")
        until("subflows' rates", lambda: any("bit/s" in row for row in page.texts("#connections tbody tr")))
        assert page.complaints() == []

    assert launch(*lab["stop"].split()[-2:]) == (0, {"running": False, "wasRunning": True})
    assert processes_elsewhere() == []
    for port in (8181, 8101):
        socket.create_server(("127.0.0.1", port)).close()
