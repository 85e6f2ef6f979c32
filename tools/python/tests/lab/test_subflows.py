"""The whole chain: real hosts, agents, switches and ONOS."""

import socket

import pytest
from support import pcap
from support.agent_frames import Segment
from support.system import (
    await_paths,
    counters,
    diamond,
    finish,
    paths,
    progress,
    steered_rules,
    subflows,
    syn_retransmissions,
    until,
)

# With links this long, the rule that takes a SYN/ACK is there well before it, even on a cold controller.
FAR_MS = 100


@pytest.fixture(autouse=True)
def without_adjustment(controller):
    """These tests count subflows, which the default policy may add to."""
    controller.configure(policy="lba")


def ports_by_link(network, folder):
    """The source ports that send data on each side from now on. A subflow's first segments took the plain route."""
    until("the rules of both", lambda: len(steered_rules(network)) >= 8)
    upper, lower = (network.capture("1", far, folder / f"{far}.pcap", "tcp") for far in "23")
    until("data in both captures", lambda: pcap.data_ports(upper.path) and pcap.data_ports(lower.path))
    return sorted(sorted(pcap.data_ports(capture.stop())) for capture in (upper, lower))


@pytest.mark.parametrize("ipv6", [False, True], ids=["ipv4", "ipv6"])
def test_single_interface_hosts_are_told_to_open_subflows_that_cross_different_links(make_network, tmp_path, ipv6):
    network = make_network(diamond(delay_ms=FAR_MS))
    client, server = (network.add_host(name, [at], ipv6=ipv6) for name, at in (("client", "1"), ("server", "4")))
    access = network.capture("client", "1", tmp_path / "client.pcap", "tcp")

    transfer = network.start_transfer(client, server, ipv6=ipv6)
    await_paths(network, "124", "134")
    [connection] = network.controller.connections()
    by_link = ports_by_link(network, tmp_path)
    listed = network.controller.onos.cli("scmptcp:connections")
    finish(transfer)

    segments = pcap.segments(access.stop())
    syns = [each for each in segments if each.flags & (pcap.SYN | pcap.ACK) == pcap.SYN]
    answers = [each for each in segments if each.flags & pcap.SYN and each.flags & pcap.ACK]
    assert [each.ours(5) for each in syns] == [[bytes.fromhex("1e05f00105")], [bytes.fromhex("1e05f00205")]]
    assert [each.ours(4) for each in answers] == [[bytes.fromhex("1e04f091")], []]
    assert by_link == sorted([each.src_port] for each in syns)
    assert (connection["serverToken"], connection["clientToken"]) == (transfer.server_token, transfer.client_token)
    assert (counters(network)["injected"], counters(network)["commandSent"]) == (1, 0)
    assert syn_retransmissions(network) == 0
    assert f":{syns[1].src_port} > " in listed


def test_hosts_without_the_agent_are_routed_and_receive_no_option(make_network, tmp_path):
    network = make_network(diamond())
    client = network.add_host("client", ["1"], agent=False)
    server = network.add_host("server", ["4", "4"], agent=False)
    access = network.capture("client", "1", tmp_path / "client.pcap", "tcp")

    transfer = network.start_transfer(client, server)
    until("a subflow on each side", lambda: set(paths(network)) == {"124", "134"})
    [connection] = network.controller.connections()
    assert (connection["serverToken"], connection["maxSubflows"]) == (transfer.server_token, None)
    assert set.isdisjoint(*map(set, ports_by_link(network, tmp_path)))
    finish(transfer)

    assert not any(each.ours(4) or each.ours(5) for each in pcap.segments(access.stop()))


def test_join_that_could_only_share_a_bottleneck_is_refused_and_closed(make_network):
    network = make_network(diamond()[:1])
    client, server = network.add_host("client", ["1", "1"]), network.add_host("server", ["2"])

    transfer = network.start_transfer(client, server)
    until("the refusal", lambda: client.agent_counters()["subflows_refused"] == 1)
    until("the subflow's end", lambda: len(transfer.subflows()) == 1)
    progress(transfer)
    assert (counters(network)["refused"], len(subflows(network))) == (1, 1)
    finish(transfer)


def test_server_behind_a_router_and_client_behind_nat(make_network):
    network = make_network(diamond())
    nat, router = (network.add_host(name, [at], agent=False) for name, at in (("nat", "1"), ("router", "4")))
    client = network.add_host_behind(nat, "client", nat=True)
    server = network.add_host_behind(router, "server")

    transfer = network.start_transfer(client, server, download=True)
    until("two subflows", lambda: len(transfer.subflows()) == 2)
    progress(transfer)

    await_paths(network, "124", "134")
    assert {(each["src"], each["dst"]) for each in subflows(network)} == {(nat.address(), server.address())}
    finish(transfer)


def test_version_0_on_a_vlan(make_network, tmp_path):
    """No kernel here speaks v0, so the paper's own handshake is sent, with a VLAN tag."""
    network = make_network(diamond(delay_ms=FAR_MS))
    hosts = [network.add_host(name, [at], agent=False) for name, at in (("client", "1"), ("server", "4"))]
    capture = network.capture("client", "1", tmp_path / "client.pcap")
    client_mac, server_mac, tag = "06ffd5a56095", "8acaa5c07d4d", "81000007"

    def send(host, text):
        with host.namespace(), socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as raw:
            raw.sendto(bytes.fromhex(text), (host.interfaces[0].name, 0))

    for host, mac, ip in zip(hosts, (client_mac, server_mac), ("0a00031f", "0a000321"), strict=True):
        send(host, f"ffffffffffff {mac} {tag} 0806 0001080006040001 {mac} {ip} 000000000000 {ip}")
    network.controller.await_status("the tagged hosts", hosts=4, plainRulesPending=0)
    syn = "4500005091954000 40068ed30a00031f0a000321 b3081389524c975a00000000f00272101a820000"
    syn += "020405b40402080a004406cf0000000001030309 1e0c00816bf069ea64368136 1e05830105000000"
    arrivals = network.capture("server", "4", tmp_path / "server.pcap")
    send(hosts[0], f"{server_mac} {client_mac} {tag} 0800 {syn}")
    [arrived] = until("the SYN", lambda: pcap.segments(arrivals.path))
    ovs, first = network.fabric.ovs, network.bridge("1")
    until("the rule that takes the SYN/ACK", lambda: "tp_src=5001" in ovs.ofctl("dump-flows", first))
    answer = "4500004800000000 ff06a1700a0003210a00031f 1389b3081d306cac524c975bd0126f9076230000"
    answer += "020405b40402080a0044082b004406cf01030309 1e0c0081ca12fad7be022cdc"
    send(hosts[1], f"{client_mac} {server_mac} {tag} 0800 {answer}")
    [answered] = until("the SYN/ACK", lambda: pcap.segments(capture.path)[1:])

    assert arrived.frame == bytes.fromhex(f"{server_mac} {client_mac} {tag} 0800 {syn}")
    assert answered.ours(4) == [bytes.fromhex("1e048091")]
    keys = "1e140081 6bf069ea64368136 ca12fad7be022cdc"
    third = Segment("10.0.3.31", "10.0.3.33", 0xB308, 0x1389, 0x524C975B, 0x1D306CAD, pcap.ACK, bytes.fromhex(keys))
    send(hosts[0], f"{server_mac} {client_mac} {tag} {third.frame()[12:].hex()}")
    [connection] = until("the connection", network.controller.connections)
    assert (connection["version"], connection["subflows"][0]["vlan"]) == (0, 7)

    until("its rules", lambda: len(steered_rules(network)) == 4)
    # With priority bits, and as long as a tagged frame may be.
    steered = bytes.fromhex(f"{server_mac} {client_mac} 8100a007 {third.frame()[12:].hex()}").ljust(1518, b"\0")
    send(hosts[0], steered.hex())
    until("the steered frame", lambda: steered in pcap.frames(arrivals.path))
    until("both its rules' counts", lambda: sum("n_bytes=1518," in rule for rule in steered_rules(network)) == 2)
    assert counters(network)["installFailed"] == 0
