"""`demo --keep`, as a newcomer runs it. The suite's sandbox stands for the machine, and the lab's lies inside it."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver.common.by import By
from support.dashboard import Dashboard, browser
from support.rest_client import Client
from support.system import until

from scmptcp.errors import LauncherError
from scmptcp.paths import TOOLS

CONNECTIONS = 15
# On links this full, the controller may miss a FIN. That connection then falls idle, and is kept for a while.
MAX_MISSED_ENDS = 3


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


def hosts_subflows():
    """What the hosts' own `ss` lists, each subflow as the set of its two ends."""
    found, seen = set(), set()
    for pid in processes_elsewhere():
        with contextlib.suppress(OSError):
            if (namespace := os.readlink(f"/proc/{pid}/ns/net")) not in seen:
                command = ["nsenter", "-t", pid, "-n", "ss", "-Htn", "state", "established", "dst", "10.0.0.0/8"]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                seen |= {namespace} if done.returncode == 0 else set()
                # A socket that is bound to an interface has its name after the address.
                found |= {frozenset(line.split()[2:4]) for line in re.sub(r"%[\w-]+", "", done.stdout).splitlines()}
    return found


def listed_subflows(connections):
    subflows = (each for connection in connections for each in connection["subflows"])
    return {frozenset(f"{each[end]}:{each[end + 'Port']}" for end in ("src", "dst")) for each in subflows}


def active(connections):
    return [each for each in connections if any(subflow["state"] != "idle" for subflow in each["subflows"])]


def views(page, api, shell):
    """Each kind of figure, as everyone who shows it has it now."""
    kernels, known, status = hosts_subflows(), api.get("/connections")["connections"], api.get("/status")
    listed, in_shell, said = active(known), active(json.loads(shell("connections -j"))["connections"]), shell("status")
    totals = {name: page.texts(f'#totals [data-key="{name}"] dd')[0] for name in ("Connections", "Subflows")}
    rows = page.driver.find_elements(By.CSS_SELECTOR, "#connections tbody")[0].get_attribute("innerHTML")
    counts = re.search(r"connections=(\d+) \((\d+) active\), subflows=(\d+)", said).groups()
    return {
        "subflows": [kernels, listed_subflows(listed), listed_subflows(in_shell)],
        "connections": [
            {each["id"] for each in listed},
            {each["id"] for each in in_shell},
            set(re.findall(r'data-connection="(\w+)"', rows)),
        ],
        "count of connections": [
            *(CONNECTIONS, len(listed), status["activeConnections"]),
            *map(int, (counts[1], totals["Connections"])),
        ],
        "count with the idle ones": [len(known), status["connections"], int(counts[0])],
        "closed ones have left": [True, len(known) <= CONNECTIONS + MAX_MISSED_ENDS],
        "count of subflows": [len(kernels), status["subflows"], int(counts[2]), int(totals["Subflows"])],
        "health": [True, status["health"] == "ok", "health=ok" in said, "Healthy" in page.texts("#health")[0]],
    }


def await_agreement(page, api, shell):
    """The policy may open or close a subflow between two readings, so one round in which all agree is enough."""
    differences = {}

    def agree():
        nonlocal differences
        differences = {kind: all_ for kind, all_ in views(page, api, shell).items() if all_.count(all_[0]) < len(all_)}
        return not differences

    with contextlib.suppress(LauncherError):
        until("the front ends and the hosts to agree", agree, 60)
    assert not differences, f"{differences}\n{api.get('/status')}"


def assert_past_is_told_truly(api, shell):
    samples = api.get("/history")["samples"]
    assert any(each["mptcpBps"] for each in samples)
    assert all(each["mptcpBps"] <= each["rateBps"] for each in samples)
    assert api.get("/status")["counters"]["sflowUnknownAgent"] == 0

    hosts = api.get("/topology")["hosts"]
    assert (len(hosts), len({each["name"] for each in hosts})) == (37, 2 * CONNECTIONS)
    [one] = api.get("/connections", limit=1)["connections"]
    assert "of:0" not in shell(f"explain {one['id']}") + shell("events -k subflowOpened,moved,bottleneckBegan")


def test_bad_options_and_a_taken_port_are_refused(launch):
    assert launch("demo", "--minutes", "5") == (2, {"error": "--minutes: it needs --keep"})
    assert launch("demo", "--keep", "--minutes", "0")[0] == 2
    assert launch("demo", "--keep", "--replace-s", "nan")[0] == 2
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


def test_the_lab_stays_is_shown_truly_after_its_connections_are_replaced_and_stops(launch):
    status, lab = launch("demo", "--keep", "--minutes", "10", "--scale", "0.05", "--replace-s", "20")
    assert status == 0 and not lab["wasRunning"], lab
    assert launch("demo", "--keep") == (0, lab | {"wasRunning": True})
    assert launch("onos", "start")[0] == 1

    def shell(line):
        status, answer = launch(*lab["cli"].split()[-2:], f"scmptcp:{line}")
        assert status == 0, answer
        return answer["output"]

    def opened():
        return api.get("/status")["counters"]["connections"]

    api = Client()
    with browser() as driver:
        page = Dashboard(driver, url=lab["dashboard"])
        page.await_text("#map-note", "4 \N{MULTIPLICATION SIGN} 4 lattice")
        page.await_text("#totals", "Mbit/s")
        until("subflows' rates", lambda: any("bit/s" in row for row in page.texts("#connections tbody tr")))
        until("every connection's successor", lambda: opened() >= 2 * CONNECTIONS, 90)
        await_agreement(page, api, shell)
        assert page.complaints() == []
    assert_past_is_told_truly(api, shell)

    assert launch(*lab["stop"].split()[-2:]) == (0, {"running": False, "wasRunning": True})
    assert processes_elsewhere() == []
    for port in (8181, 8101):
        socket.create_server(("127.0.0.1", port)).close()
