"""Devices, links and hosts, on real switches."""

import socket
import struct

from support.onos_network import (
    LINKS,
    S1,
    S2,
    arp,
    await_links,
    ipv4,
    links,
    neighbour_solicitation,
    rule,
    send,
    set_interface,
    until,
)


def _hosts(onos):
    return {
        host["mac"]: ([f"{at['elementId']}/{at['port']}" for at in host["locations"]], set(host["ipAddresses"]))
        for host in onos.rest("GET", "hosts")["hosts"]
    }


def _await_host(onos, mac, place, *addresses):
    until(f"{mac} at {place} with {addresses}", lambda: _hosts(onos).get(mac) == ([place], set(addresses)))


def test_switch_is_described(onos, network):
    device = onos.rest("GET", f"devices/{S1}/ports")
    ports = {port["port"]: port for port in device["ports"]}
    assert (device["available"], device["role"]) == (True, "MASTER")
    assert (device["annotations"]["protocol"], device["annotations"]["managementAddress"]) == ("OF_13", "127.0.0.1")
    assert (ports["2"]["annotations"]["portName"], ports["2"]["portSpeed"]) == ("s1-2", 10_000)


def test_port_counters_are_polled(onos, network):
    def received():
        ports = [
            port for device in onos.rest("GET", f"statistics/ports/{S2}")["statistics"] for port in device["ports"]
        ]
        return sum(port["bytesReceived"] for port in ports if port["port"] == 2)

    send("h2", *[ipv4("02:00:00:00:00:09", "10.0.0.9", 253)] * 50)
    until("the bytes to be counted", lambda: received() >= 5000)


def test_link_configuration_applies_after_and_before_discovery(onos, network):
    ends = (f"{S1}/1", f"{S2}/1")
    configuration = {
        "links": {"-".join(ends): {"basic": {"bandwidth": 25, "latency": 7_000_000}}},
        "ports": {f"{S1}/2": {"bandwidthCapacity": {"capacityMbps": 2.5}}},
    }
    onos.rest("POST", "network/configuration", configuration)
    until("the capacity", lambda: links(onos)[ends].get("bandwidth") == "25")
    assert onos.rest("GET", "network/configuration/ports") == configuration["ports"]

    set_interface("s1-1", "down")
    until("the link to go", lambda: not links(onos))
    set_interface("s1-1", "up")
    await_links(onos)
    assert (links(onos)[ends]["bandwidth"], links(onos)[ends]["latency"]) == ("25", "7000000")


def test_port_down_removes_the_link_without_waiting_for_probes(onos, network):
    onos.cli(f"portstate {S1} 1 disable")
    until("the link to go", lambda: not links(onos))
    assert "timed out" not in onos.log_path.read_text().rpartition("Received port status")[2]
    onos.cli(f"portstate {S1} 1 enable")
    await_links(onos)


def test_silent_direction_times_out(onos, network):
    network.ofctl("mod-port", "s1", "1", "no-forward")
    until("one direction to go", lambda: set(links(onos)) == {(f"{S2}/1", f"{S1}/1")})
    assert f"Link {S1}/1 to {S2}/1 timed out" in onos.log_path.read_text()
    network.ofctl("mod-port", "s1", "1", "forward")
    until("it to come back", lambda: set(links(onos)) == LINKS)


def test_news_of_another_master_does_not_disconnect_the_switch(onos, rules):
    def channel():
        return onos.rest("GET", f"devices/{S1}")["annotations"]["channelId"]

    before = channel()
    with socket.socket(socket.AF_UNIX) as rival:
        rival.settimeout(60)
        rival.connect("/run/openvswitch/s1.mgmt")
        hello, claim = struct.pack("!BBHI", 4, 0, 8, 1), struct.pack("!BBHII4xQ", 4, 24, 24, 2, 2, 0)
        rival.sendall(hello + claim)
        until("the switch to refuse ONOS", lambda: "Reasserting master role" in onos.log_path.read_text())
    rules.add(rule(S1, 100, ["1"], ("IN_PORT", "port", 2)))
    rules.await_added(1)
    assert channel() == before


def test_host_is_learned_moves_and_goes(onos, network):
    mac = "02:00:00:00:00:01"
    send("h1", arp(mac, "10.0.0.1"))
    _await_host(onos, mac, f"{S1}/2", "10.0.0.1")
    send("h2", arp(mac, "10.0.0.1"))
    _await_host(onos, mac, f"{S2}/2", "10.0.0.1")
    set_interface("h2", "down")
    until("the host to go", lambda: mac not in _hosts(onos))
    set_interface("h2", "up")


def test_router_keeps_only_its_own_addresses(onos, rules):
    router = "02:00:00:00:00:02"
    rules.add(rule(S1, 100, ["CONTROLLER"], ("IN_PORT", "port", 2)))
    rules.await_added(1)
    send("h1", ipv4(router, "192.0.2.7", 253))
    _await_host(onos, router, f"{S1}/2")
    send("h1", neighbour_solicitation(router, "fd00::2"))
    _await_host(onos, router, f"{S1}/2", "fd00::2")


def test_no_host_is_learned_from_a_link_or_a_broken_frame(onos, network):
    beyond, broken, last = "02:00:00:00:00:03", "02:00:00:00:00:04", "02:00:00:00:00:05"
    # What is written to one end of the link arrives on the other switch.
    send("s2-1", arp(beyond, "10.0.0.3"))
    channel = onos.rest("GET", f"devices/{S1}")["annotations"]["channelId"]
    send("h1", arp(broken, "10.0.0.4")[:20], arp(last, "10.0.0.5"))
    _await_host(onos, last, f"{S1}/2", "10.0.0.5")
    assert not {beyond, broken} & set(_hosts(onos))
    assert onos.rest("GET", f"devices/{S1}")["annotations"]["channelId"] == channel


def test_disconnected_switch_loses_its_links_and_returns(onos, network):
    network.vsctl("del-controller", "s2")
    until("the switch to go", lambda: not onos.rest("GET", f"devices/{S2}")["available"])
    until("its links to go", lambda: not links(onos))
    network.connect(["s2"])
    await_links(onos)


def test_other_openflow_version_is_explained(onos, network):
    network.add_bridge("s3", 3, controller_port=None)
    network.vsctl("set", "Bridge", "s3", "protocols=OpenFlow10")
    network.connect(["s3"])
    until("the advice", lambda: "protocols=OpenFlow13" in onos.log_path.read_text())
    assert {device["id"] for device in onos.rest("GET", "devices")["devices"]} == {S1, S2}
    network.vsctl("del-br", "s3")
