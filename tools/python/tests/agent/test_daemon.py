"""Starting, stopping and surviving."""

import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from support import tcx
from support.agent_frames import open_more
from support.agent_hosts import PORT, until
from support.agent_product import filters, footprint, run


def leases(agent):
    """The entries in the agent's table of path ids."""
    descriptors = Path(f"/proc/{agent.process.pid}/fdinfo").iterdir()
    ours = {int(found) for file in descriptors for found in re.findall(r"map_id:\s+(\d+)", file.read_text())}
    for map_id in ours:
        if json.loads(subprocess.check_output(["bpftool", "-j", "map", "show", "id", str(map_id)]))["name"] == "leases":
            return json.loads(subprocess.check_output(["bpftool", "-j", "map", "dump", "id", str(map_id)]))
    raise AssertionError("the agent has no map named leases")


def test_help(host):
    done = run(host, "--help")
    assert done.returncode == 0 and "--max-subflows" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "at least one interface"),
        ("eth9", "no interface named 'eth9'"),
        ("eth0 eth0", "named twice"),
        ("--max-subflows 0 eth0", "from 1 to 15, not '0'"),
        ("--max-subflows 16 eth0", "from 1 to 15, not '16'"),
        ("--max-subflows 3x eth0", "not '3x'"),
        ("eth0 --max-subflows", "--max-subflows"),
        ("--loud eth0", "--loud"),
    ],
)
def test_bad_arguments_are_named(host, arguments, cause):
    done = run(host, *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize(("dropped", "missing"), [("-net_admin", "CAP_NET_ADMIN"), ("-bpf,-sys_admin", "CAP_BPF")])
def test_a_missing_privilege_is_named(host, dropped, missing):
    done = run(host, "eth0", prefix=["setpriv", f"--bounding-set={dropped}", "--inh-caps=-all"])
    assert done.returncode == 1
    assert f"missing privileges: {missing} (" in done.stderr


def test_two_capabilities_are_enough(host):
    prefix = ["setpriv", "--bounding-set=-all,+net_admin,+bpf", "--inh-caps=-all"]
    assert host.start_agent(prefix=prefix).counters()["requests_failed"] == 0


def test_mptcp_switched_off_is_named(host):
    host.sysctl("mptcp/enabled", 0)
    done = run(host, "eth0")
    assert done.returncode == 1 and "net.mptcp.enabled=1" in done.stderr


def test_a_second_agent_is_refused_and_disturbs_nothing(host):
    # A running agent would put its routing back at once.
    with host.start_agent().stalled():
        before = footprint(host)
        done = run(host, "eth0")
        assert done.returncode == 1 and "another agent" in done.stderr
        assert footprint(host) == before


@pytest.mark.parametrize(
    ("signal_number", "has_tcx", "has_qdisc"),
    [(signal.SIGTERM, True, False), (signal.SIGINT, False, False), (signal.SIGHUP, False, True)],
)
def test_stopping_restores_the_host(host, signal_number, has_tcx, has_qdisc):
    if not has_tcx:
        tcx.fill(host, "eth0")
    if has_qdisc:
        host.run("tc qdisc add dev eth0 clsact")
    before = footprint(host)
    agent = host.start_agent()
    assert host.sysctl("mptcp/pm_type") == "1" and all(filters(host, "eth0"))
    assert json.loads(agent.stop(signal_number))["connections"] == 0
    assert agent.process.returncode == 0
    assert footprint(host) == before


def test_a_failed_start_restores_the_host(host):
    host.add_tap()
    tcx.fill(host, "eth1")
    host.run("tc qdisc add dev eth1 ingress")
    before = footprint(host)
    done = run(host, "eth0", "eth1")
    assert done.returncode == 1 and "eth1" in done.stderr
    assert footprint(host) == before


def test_connections_outlive_the_agent_and_a_new_one_replaces_its_filters(pair):
    killed = pair.client.start_agent(3)
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(2, 1))
    pair.connect()
    killed.reaches(joins_established=2)
    killed.stop(signal.SIGKILL)
    pair.exchange()
    agent = pair.client.start_agent(4)
    pair.connect()
    agent.reaches(joins_established=2)
    assert pair.wire.syns()[-1].mptcp_option(15)[4] == 4


def test_nothing_remains_of_a_closed_connection(pair):
    agent = pair.client.start_agent()
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(3, 1))
    pair.connect()
    pair.server_agent.reaches(joins_accepted=3)
    assert len(leases(agent)) == 3
    pair.near.close()
    pair.far.close()
    agent.reaches(connections=0)
    pair.server_agent.reaches(connections=0)
    assert leases(agent) == []


def overflow_event_queue(host):
    """Makes and ends loopback connections until the kernel drops an event."""

    def dropped():
        with host.inside():
            rows = Path("/proc/thread-self/net/netlink").read_text().splitlines()[1:]
        return any(row.split()[8] != "0" for row in rows)

    listener = host.listen(socket.AF_INET)
    for _ in range(100):
        with host.inside():
            for _ in range(100):
                with socket.socket(proto=socket.IPPROTO_MPTCP) as client:
                    client.connect(("127.0.0.1", PORT))
                    listener.accept()[0].close()
        if dropped():
            return
    raise AssertionError("the event queue never overflowed")


def test_lost_events_are_made_up_for(pair):
    agent = pair.client.start_agent()
    pair.wire.commands(lambda syn: {1: open_more(1, 1), 2: open_more(2, 2)}.get(syn.path_id))
    pair.wire.drops = lambda segment: segment.is_join
    pair.connect()
    agent.reaches(joins_requested=1)
    os.kill(agent.process.pid, signal.SIGSTOP)
    overflow_event_queue(pair.client)
    pair.wire.drops = lambda segment: False
    until("the join whose event is lost", lambda: len(pair.server.subflows()) == 2)
    os.kill(agent.process.pid, signal.SIGCONT)
    assert agent.reaches(joins_established=3, connections=1)["netlink_overruns"] >= 1
    pair.exchange()


def test_a_connection_without_subflows_is_not_forgotten_after_lost_events(pair):
    agent = pair.client.start_agent()
    pair.connect()
    pair.client.run(f"ip route add unreachable {pair.server.address()}")
    pair.wire.reset(pair.wire.syns()[0])
    agent.reaches(subflows_lost=1)
    os.kill(agent.process.pid, signal.SIGSTOP)
    overflow_event_queue(pair.client)
    os.kill(agent.process.pid, signal.SIGCONT)
    until("the overrun to be noticed", lambda: agent.counters()["netlink_overruns"])
    agent.reaches(connections=1)
    pair.client.run(f"ip route del unreachable {pair.server.address()}")
    agent.reaches(subflows_reopened=1)
    pair.exchange()
