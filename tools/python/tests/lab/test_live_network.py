"""What the users of a live network may expect, beside multipath. The tests share one network."""

import contextlib
import select
import socket
import struct

import pytest
from support import pcap
from support.agent_frames import ACK, Segment
from support.floods import KINDS, Floods, mac
from support.live_network import exchange, new_socket
from support.system import finish, intents, steered_rules, until

from scmptcp.lab.requests import Requests
from scmptcp.lab.rule_log import RuleLog

FILTERS = "org.example.filter"


def test_ping_udp_and_a_fallback_pass_while_the_ports_are_new(live):
    client, server = live.client, live.server
    for ipv6 in (False, True):
        assert " 0% packet loss" in client.run("ping", "-c", "2", "-i", "0.2", "-W", "10", server.address(ipv6=ipv6))
    with client.namespace():
        sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    with server.namespace():
        receiver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    with sender, receiver:
        receiver.bind(("", 9999))
        receiver.settimeout(20)
        sender.sendto(b"x" * 4000, (server.address(), 9999))
        assert receiver.recv(5000) == b"x" * 4000
    live.assert_floods_arrive_once(client)
    assert not intents(live.network)

    with new_socket(server) as listener, new_socket(client, socket.IPPROTO_MPTCP) as near:
        listener.bind((server.address(), 0))
        listener.listen()
        near.connect(listener.getsockname())
        with listener.accept()[0] as far:
            exchange(near, far)
            until("the fallback", lambda: live.status()["counters"]["fallback"] == 1)
            assert live.controller.connections() == []
    assert live.left.agent_counters()["connections_seen"] == 0


def test_on_a_quick_path_the_command_is_signed_and_obeyed(live, tmp_path):
    live.controller.configure(policy="lba")
    try:
        with live.network.capture("client", "1", tmp_path / "client.pcap", "tcp") as access:
            transfer = live.network.start_transfer(live.client, live.server, demand_mbps=1)
            until("the ordered subflow", lambda: len(transfer.subflows()) == 2)
            finish(transfer)
    finally:
        live.controller.configure(policy="shortest")

    segments = pcap.segments(access.path)
    # For one more subflow like path 1.
    assert {option[:4] for each in segments for option in each.ours(16)} == {bytes.fromhex("1e10f191")}
    assert not any(each.ours(4) for each in segments)
    assert live.client.agent_counters()["commands_obeyed"] == 1
    live.await_no_flow()


@pytest.mark.parametrize("ipv6", [False, True], ids=["ipv4", "ipv6"])
def test_lasting_flows_are_steered_without_sflow_and_end_at_their_fins_or_reset(live, ipv6):
    closed = live.status()["counters"]["closed"]
    protocols = (0, 0, socket.IPPROTO_MPTCP)
    with contextlib.ExitStack() as opened:
        ends = [opened.enter_context(live.connection(protocol, ipv6)) for protocol in protocols]

        def are_steered():
            for pair in ends:
                exchange(*pair)
            return all(live.is_steered(near) for near, _ in ends)

        until("all to be steered", are_steered)
        ends[0][0].setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        for left, (near, far) in zip((2, 1, 0), ends, strict=True):
            near.close()
            far.close()
            until("one flow to end", lambda left=left: live.status()["flows"] == left)
    live.await_no_flow()
    until("their rules to go", lambda: not steered_rules(live.network) and not intents(live.network))
    assert live.status()["counters"]["closed"] > closed


def test_stale_acks_during_a_handshake_leave_the_connection_and_its_join_grouped(live):
    far, server = live.far, live.server
    stale = Segment(far.address(), server.address(), 20_000, 20_001, 5, 7, ACK, macs=mac(server) + mac(far)).frame()
    with far.namespace():
        raw = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    with raw, new_socket(server, socket.IPPROTO_MPTCP) as listener, new_socket(far, socket.IPPROTO_MPTCP) as near:
        far.run("ping", "-c", "1", "-W", "20", server.address())
        listener.bind((server.address(), 20_001))
        listener.listen()
        near.bind((far.address(), 20_000))
        near.setblocking(False)
        near.connect_ex(listener.getsockname())
        # The link is long, so many pass the switch between the SYN and the third ACK.
        while not select.select([], [near], [], 0.01)[1]:
            raw.sendto(stale, (far.interfaces[0].name, 0))
        near.settimeout(20)
        with listener.accept()[0] as accepted:
            exchange(near, accepted)
            until("both subflows", lambda: [len(each["subflows"]) for each in live.controller.connections()] == [2])
    live.await_no_flow()


def test_short_flows_add_no_rules(live, tmp_path):
    with RuleLog(live.network, tmp_path) as rules, Requests(live.client, live.server, 200, 300) as requests:
        requests.wait()
        # Its copies come after theirs, so they have all been dealt with once it is steered.
        with live.connection(socket.IPPROTO_MPTCP) as (near, _):
            until("a later subflow to be steered", lambda: live.is_steered(near))
            port = near.getsockname()[1]
    assert requests.answered == 300
    for_flows = [rule for rule in rules.added() if "tp_src=" in rule]
    assert for_flows and all(f"={port}" in rule for rule in for_flows)
    live.await_no_flow()


def test_broadcast_multicast_and_frames_that_are_not_ip_arrive_once(live):
    live.controller.await_settled()
    for sender in live.hosts:
        live.assert_floods_arrive_once(sender)
    live.assert_floods_arrive_once(live.client, ["multicast"] * 20 + ["arp", "dhcp"], rounds=20)


@contextlib.contextmanager
def dropping(live, switch, sender, priority):
    onos, ovs, bridge = live.controller.onos, live.network.fabric.ovs, live.network.bridge(switch)
    criteria = [{"type": "ETH_SRC", "mac": sender.interfaces[0].mac}]
    rule = {"priority": priority, "isPermanent": True, "selector": {"criteria": criteria}}
    onos.rest("POST", f"flows/{live.network.fabric.device_id(switch)}?appId={FILTERS}", rule | {"treatment": {}})
    try:
        yield
    finally:
        onos.rest("DELETE", f"flows/application/{FILTERS}")
        match = f"table=0,dl_src={sender.interfaces[0].mac}"
        until("the filter to go", lambda: "cookie=" not in ovs.ofctl("dump-flows", bridge, match))


@pytest.mark.parametrize("priority", [1, 100, 30_000, 50_000])
def test_a_drop_rule_at_the_last_switch_holds_for_everything(live, priority):
    client, server = live.client, live.server

    def nothing_passes(near):
        with Floods(live.hosts) as floods, contextlib.ExitStack() as opened:
            marks = [floods.send(client, kind) for kind in KINDS]
            near.sendall(b"x")
            for protocol in (0, socket.IPPROTO_MPTCP):
                new = opened.enter_context(new_socket(client, protocol))
                new.setblocking(False)
                new.connect_ex((server.address(), 9))
            with client.namespace(), socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP) as ping:
                ping.sendto(bytes.fromhex("0800f7ff00000000"), (server.address(), 0))
            floods.flush(live.controller, live.neighbour, live.others(live.neighbour))
            assert all("neighbour" in floods.receivers(mark) for mark in marks)
            return not floods.has_heard(server, client)

    # Or the client would stop at ARP, and send neither TCP nor ping.
    entry = (server.address(), "lladdr", server.interfaces[0].mac, "dev", client.interfaces[0].name)
    client.run("ip", "neighbour", "replace", *entry)
    with live.connection(socket.IPPROTO_MPTCP) as (near, _):
        until("the subflow to be steered", lambda: live.is_steered(near))
        with dropping(live, "4", client, priority):
            until("the filter to hold", lambda: nothing_passes(near))
    client.run("ip", "neighbour", "delete", *entry)
    live.assert_floods_arrive_once(client)


def test_vlans_of_onos_interfaces_bound_a_flood(live):
    vlans = {
        live.client: {"vlan-untagged": 10},
        live.server: {"vlan-untagged": 10},
        live.neighbour: {"vlan-untagged": 20},
        live.left: {"vlan-tagged": [20]},
    }
    paths = []
    for host, vlan in vlans.items():
        [tap] = (w.ends[at].name for w in live.network.wires if host.name in w.ends for at in w.ends if at != host.name)
        port = str(live.network.fabric.ports[tap])
        live.controller.onos.rest("POST", "network/configuration/ports", {port: {"interfaces": [{"name": tap} | vlan]}})
        paths.append(f"network/configuration/ports/{port.replace('/', '%2F')}/interfaces")

    def reaches(sender, *names):
        with Floods(live.hosts) as floods:
            marks = [floods.send(sender, kind) for kind in KINDS]
            live.controller.status()
            return all(floods.receivers(mark) == list(names) for mark in marks)

    # The port of `right` has no configuration, and so is a trunk.
    until("VLAN 10's bounds", lambda: reaches(live.client, "right", "server"))
    until("VLAN 20's bounds", lambda: reaches(live.neighbour, "left", "right"))
    until("a tagged port to refuse untagged frames", lambda: reaches(live.left))
    live.client.run("ip", "neighbour", "flush", "all")
    with live.connection(socket.IPPROTO_MPTCP) as ends:
        until("a subflow in the VLAN to be steered", lambda: live.is_steered(ends[0]))
        exchange(*ends)

    for path in paths:
        live.controller.onos.rest("DELETE", path)
    until("the bounds to go", lambda: reaches(live.client, *live.others(live.client)))
    assert live.status()["counters"]["internalError"] == 0
