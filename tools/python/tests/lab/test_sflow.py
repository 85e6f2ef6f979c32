"""sFlow from real switches: how true its load is, who may send it, and what happens without it."""

import contextlib
import json
import socket
import statistics
import threading
import time

import pytest
from support.system import counters, until

from scmptcp.errors import LauncherError
from scmptcp.scenario import Link

ACCESS_MBPS = 3
SPAN_S = 10


@contextlib.contextmanager
def steady_udp(sender, receiver):
    """Offers more than the sender's access link carries, so that the link, not this thread, sets the rate."""
    with sender.namespace():
        source = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    with receiver.namespace():
        sink = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    sink.bind((receiver.address(), 0))
    done = threading.Event()

    def send():
        while not done.wait(0.02):
            for _ in range(12):
                source.sendto(bytes(1400), sink.getsockname())

    thread = threading.Thread(target=send)
    with source, sink:
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def load(network):
    """What the controller knows of the link from 1 to 2."""
    links = json.loads(network.controller.onos.cli("scmptcp:links -j"))["links"]
    return next(link for link in links if link["src"].startswith(network.fabric.device_id("1")))


def shows_traffic(network, source):
    link = load(network)
    return link["source"] == source and link["rateBps"] == pytest.approx(ACCESS_MBPS * 1e6, rel=0.1)


def test_load_is_true_and_falls_back_to_openflow(make_network):
    network = make_network([Link("1", "2", 10, 2)])
    sender = network.add_host("sender", ["1"], mbps=ACCESS_MBPS, agent=False)
    receiver = network.add_host("receiver", ["2"], agent=False)
    network.controller.configure(sflowFreshMs=2500)
    assert load(network)["flows"] == 0

    with steady_udp(sender, receiver):
        until("sFlow to show the traffic", lambda: shows_traffic(network, "sflow"))
        began, first = time.monotonic(), network.counters("1", "2").octets
        seen = []
        until("the span's end", lambda: seen.append(load(network)) or time.monotonic() - began >= SPAN_S)
        true_bps = (network.counters("1", "2").octets - first) * 8 / (time.monotonic() - began)
        errors = [link["rateBps"] / true_bps - 1 for link in seen if link["source"] == "sflow"]
        print(f"error of the mean {statistics.mean(errors):+.2%}, of one reading {max(map(abs, errors)):.2%} at most")
        assert len(errors) > len(seen) / 2
        assert abs(statistics.mean(errors)) < 0.05
        until("the UDP flow to be counted once", lambda: load(network)["flows"] == 1)

        network.set_sflow(on=False)
        until("OpenFlow to take over", lambda: shows_traffic(network, "openflow"))
        network.set_sflow(on=True)
        until("the restarted agents to take over", lambda: shows_traffic(network, "sflow"))
    assert counters(network)["sflowRestarts"] > 0
    assert counters(network)["sflowMalformed"] == counters(network)["internalError"] == 0


def test_an_agent_at_another_address_needs_configuration(make_network):
    network = make_network([Link("1", "2", 10, 2)])
    onos, ovs = network.controller.onos, network.fabric.ovs
    network.controller.configure(sflowFreshMs=1500)
    ovs.vsctl("set", "sFlow", network.bridge("1"), "agent=192.0.2.1")
    unknown = counters(network)["sflowUnknownAgent"]
    until("the agent to be refused", lambda: counters(network)["sflowUnknownAgent"] > unknown)
    until("OpenFlow to take over", lambda: load(network)["source"] == "openflow")

    path = f"network/configuration/devices/{network.fabric.device_id('1')}/scmptcpSflow"
    with pytest.raises(LauncherError, match=r"ports/7: .* is not a whole number"):
        onos.rest("POST", path, {"agent": "192.0.2.1", "ports": {"7": "eth0"}})
    if_index = socket.if_nametoindex(network.wire("1", "2").ends["1"].name)
    onos.rest("POST", path, {"agent": "192.0.2.1", "ports": {if_index: 1}})
    until("sFlow to take over", lambda: load(network)["source"] == "sflow")
    onos.rest("DELETE", path)
