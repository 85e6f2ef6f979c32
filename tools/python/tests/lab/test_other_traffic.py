"""Everything that is not multipath, and the settings."""

import socket

from support import pcap
from support.system import counters, diamond, intents, until


def test_arp_ndp_icmp_udp_tcp_and_fallback(make_network, tmp_path):
    network = make_network(diamond(mbps=10))
    one, two, bystander = (
        network.add_host(name, [at], ipv6=True) for name, at in (("one", "1"), ("two", "4"), ("bystander", "2"))
    )
    heard = network.capture("bystander", "2", tmp_path / "bystander.pcap", "arp")

    for ipv6 in (False, True):
        assert " 0% packet loss" in one.run("ping", "-c", "2", "-i", "0.2", "-W", "10", two.address(ipv6=ipv6))
    with one.namespace():
        sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    with two.namespace():
        receiver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    with sender, receiver:
        receiver.bind(("", 9999))
        receiver.settimeout(20)
        sender.sendto(b"x" * 4000, (two.address(), 9999))
        assert receiver.recv(5000) == b"x" * 4000
    assert not intents(network)

    assert network.transfer(one, two, size_bytes=200_000, mptcp=False).intact
    assert counters(network)["plainFlows"] == 1
    with two.namespace():
        listener = socket.create_server(("", 8080))
    with one.namespace():
        client = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP)
    with listener, client:
        client.settimeout(20)
        client.connect((two.address(), 8080))
        client.sendall(b"hello")
        with listener.accept()[0] as accepted:
            assert accepted.recv(5) == b"hello"
    assert counters(network)["fallback"] == 1
    assert network.controller.connections() == []

    # The links form a loop, yet each broadcast arrives once. The second marks the end.
    for host in (one, two):
        marker = bytes.fromhex(f"ffffffffffff{host.interfaces[0].mac.replace(':', '')}08060001080006040001")
        with host.namespace(), socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as raw:
            raw.sendto(marker + marker[6:12] + bytes(10) + bytes([10, 255, 0, 1]), (host.interfaces[0].name, 0))
        until("the broadcast", lambda marker=marker: any(each.startswith(marker) for each in pcap.frames(heard.path)))
    assert len([each for each in pcap.frames(heard.stop()) if each[38:42] == bytes([10, 255, 0, 1])]) == 2
    assert bystander.agent_counters()["connections_seen"] == 0


def test_scope_and_a_refused_setting(make_network):
    network = make_network(diamond(mbps=10))
    controller = network.controller
    client, server = network.add_host("client", ["1"]), network.add_host("server", ["4"])
    controller.configure(scopePrefixes=f"{server.address()}/24,2001:db8::/32", scopePorts="7000")

    def intercepted():
        rules = network.fabric.ovs.ofctl("dump-flows", network.bridge("1")).splitlines()
        return [rule for rule in rules if "priority=30000" in rule]

    until("the scope's rules", lambda: len(rules := intercepted()) == 8 and all("=7000" in rule for rule in rules))

    controller.configure(scopePorts="7000,http")
    [warning] = until("the refusal", lambda: controller.status()["warnings"])
    assert "scopePorts: 'http' is not a whole number from 1 to 65535" in warning
    until("the old value", lambda: controller.settings()["scopePorts"] == "7000")

    assert network.transfer(client, server, size_bytes=100_000, port=7001).intact
    assert (controller.connections(), intents(network), counters(network)["outOfScope"]) == ([], [], 0)
    inside = network.transfer(client, server, size_bytes=100_000, port=7000)
    assert [each["serverToken"] for each in controller.connections()] == [inside.server_token]
