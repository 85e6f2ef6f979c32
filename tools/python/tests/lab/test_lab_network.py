"""The lab's links, hosts and transfers, on static rules. A busy machine only slows them, so no rate has a floor."""

import itertools
import os
import re
import signal
import socket
import struct
import subprocess
import time
from pathlib import Path

import pytest

from scmptcp.errors import LauncherError
from scmptcp.lab import processes, relay
from scmptcp.lab.static_routes import route_statically
from scmptcp.lab.wires import queue_packets
from scmptcp.scenario import Link
from scmptcp.waiting import wait_for

UDP_HEADERS_BYTES = 42


def two_hosts(make_bare_network, link, client_switches=("1",), server_switches=("2",), **options):
    network = make_bare_network([link])
    client = network.add_host("client", client_switches, agent=False, mbps=100, **options)
    server = network.add_host("server", server_switches, agent=False, mbps=100, **options)
    route_statically(network, [link])
    return network, client, server


def udp_pair(client, server):
    """Two connected sockets, after one exchange, which resolves the addresses."""
    pair = []
    for host in (client, server):
        with host.namespace():
            pair.append(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        pair[-1].bind((host.address(), 9))
        pair[-1].settimeout(30)
    for near, far in (pair, pair[::-1]):
        near.connect(far.getsockname())
    for near, far in (pair, pair[::-1]):
        near.send(b"hello")
        assert far.recv(10) == b"hello"
    return pair


def arrival_s(receiver):
    """When the kernel received the next datagram, which does not depend on when this process ran."""
    _, [(_, _, stamp)], _, _ = receiver.recvmsg(2000, 64)
    seconds, microseconds = struct.unpack("ll", stamp)
    return seconds + microseconds / 1e6


def stamp_arrivals(receiver):
    so_timestamp = 29
    receiver.setsockopt(socket.SOL_SOCKET, so_timestamp, 1)


def test_a_link_delays_each_way_by_its_delay(make_bare_network):
    _, client, server = two_hosts(make_bare_network, Link("1", "2", 100, 60))
    pair = udp_pair(client, server)
    for sender, receiver in (pair, pair[::-1]):
        stamp_arrivals(receiver)
        delays_ms = []

        def one_on_time(sender=sender, receiver=receiver, delays_ms=delays_ms):
            sent = time.time()
            sender.send(b"x")
            delays_ms.append((arrival_s(receiver) - sent) * 1000)
            return delays_ms[-1] < 75

        wait_for("a datagram that is not held up", one_on_time, 30, 0)
        # 62 ms with the access links, less a tick of 2 ms for each of the three wires.
        assert min(delays_ms) >= 56


def test_a_burst_leaves_at_the_rate_and_its_overflow_is_counted(make_bare_network):
    mbps, count, size = 0.2, 60, 1000
    network, client, server = two_hosts(make_bare_network, Link("1", "2", mbps, 1))
    sender, receiver = udp_pair(client, server)
    stamp_arrivals(receiver)
    before = network.counters("1", "2")
    began = time.time()
    for _ in range(count):
        sender.send(bytes(size))

    def accounted_for():
        now = network.counters("1", "2")
        return now.packets - before.packets + now.dropped >= count and now

    after = wait_for("each datagram to be delivered or dropped", accounted_for, 30)
    delivered = count - after.dropped
    assert queue_packets(mbps, 1500) <= delivered < count
    assert after.octets - before.octets >= delivered * (size + UDP_HEADERS_BYTES)
    arrivals = [arrival_s(receiver) for _ in range(delivered)]
    frame_s = (size + UDP_HEADERS_BYTES) * 8 / (mbps * 1e6)
    assert arrivals[-1] - began >= delivered * frame_s - 0.01
    gaps = sorted(later - earlier for earlier, later in itertools.pairwise(arrivals))
    assert gaps[len(gaps) // 2] < 1.2 * frame_s

    port = network.wire("1", "2").ends["1"].name
    openflow = network.fabric.ovs.ofctl("dump-ports", network.bridge("1"), port)
    assert int(re.search(r"tx pkts=\d+, bytes=\d+, drop=(\d+)", openflow)[1]) == after.dropped
    assert network.counters("2", "1").dropped == 0


def test_packets_that_a_starved_switch_misses_are_counted(make_bare_network):
    network, client, server = two_hosts(make_bare_network, Link("1", "2", 100, 1))
    sender, _receiver = udp_pair(client, server)
    assert network.fabric.ovs.overrun_packets() == 0
    vswitchd = int(Path("/run/openvswitch/ovs-vswitchd.pid").read_text())
    os.kill(vswitchd, signal.SIGSTOP)
    try:
        socket_bytes = int(Path("/proc/sys/net/core/rmem_default").read_text())
        for _ in range(socket_bytes // 1400 + 10):
            sender.send(bytes(1400))
        wait_for("the loss to be counted", network.fabric.ovs.overrun_packets, 30)
    finally:
        os.kill(vswitchd, signal.SIGCONT)


@pytest.mark.parametrize("ipv6", [False, True])
def test_each_address_pair_gets_a_subflow_from_its_own_interface(make_bare_network, ipv6):
    link = Link("1", "2", 5, 2)
    network, client, server = two_hosts(make_bare_network, link, ("1", "2"), ("2", "1"), ipv4=not ipv6, ipv6=ipv6)
    transfer = network.start_transfer(client, server)
    wait_for("four subflows", lambda: len(transfer.subflows()) == 4, 30)
    wait_for("data on the second interface", lambda: network.counters("client", "2").octets > 100_000, 30)
    transfer.stop()
    assert transfer.wait().intact
    assert {(each.src, each.dst) for each in transfer.subflows()} == {
        (client.address(i), server.address(j)) for i in (0, 1) for j in (0, 1)
    }
    assert re.fullmatch("[0-9a-f]{8}", transfer.server_token)


def test_a_plain_download_is_captured_and_uses_the_chosen_algorithm(make_bare_network, tmp_path):
    network, client, server = two_hosts(make_bare_network, Link("1", "2", 10, 2))
    with network.capture("1", "2", tmp_path / "link.pcap", "tcp") as capture:
        transfer = network.transfer(client, server, size_bytes=300_000, mptcp=False, download=True, port=5001)
    assert (transfer.intact, transfer.received_bytes, transfer.server_token) == (True, 300_000, None)
    assert [each.dst_port for each in transfer.subflows()] == [5001]
    assert network.counters("2", "1").octets > 300_000 > network.counters("1", "2").octets
    with capture.path.open("rb") as pcap:
        assert b"Flags [S]" in subprocess.run(["tcpdump", "-nr", "-"], stdin=pcap, capture_output=True).stdout

    running = network.start_transfer(client, server)
    wait_for("the connection", running.subflows, 30)
    assert " reno " in client.run("ss", "--tcp", "--info")


def test_altered_bytes_are_found_by_the_hash(make_bare_network):
    network, client, server = two_hosts(make_bare_network, Link("1", "2", 10, 2))
    # Before TCP reads them, with the checksum mended, so that only the hash can tell.
    rule = "tcp dport 5001 ip length > 1000 @ih,800,16 set 0"
    server.run("nft", "-f", "-", stdin=f"table ip t {{\nchain c {{ type filter hook input priority 0; {rule}; }}\n}}\n")
    transfer = network.transfer(client, server, size_bytes=100_000, mptcp=False, port=5001)
    assert transfer.received_bytes == 100_000
    assert not transfer.intact
    assert "SHA-256" in transfer.error


def test_a_cut_link_loses_its_carrier_and_a_transfer_survives_it(make_bare_network):
    network, client, server = two_hosts(make_bare_network, Link("1", "2", 2, 30))
    transfer = network.start_transfer(client, server)
    wait_for("data", lambda: transfer.received_bytes, 30)

    def port_is_down():
        port = network.wire("1", "2").ends["2"].name
        described = network.fabric.ovs.ofctl("dump-ports-desc", network.bridge("2"))
        return re.search(rf"\({port}\).*?state: *(\w+)", described, re.DOTALL)[1] == "LINK_DOWN"

    assert not port_is_down()
    network.set_link("1", "2", up=False)
    wait_for("the port to go down", port_is_down, 30)
    carried = network.counters("1", "2").packets
    network.set_link("1", "2", up=True)
    wait_for("traffic to resume", lambda: network.counters("1", "2").packets > carried + 20, 60)
    transfer.stop()
    assert transfer.wait().intact


@pytest.mark.parametrize("nat", [False, True])
def test_a_host_behind_another_is_routed_or_translated(make_bare_network, nat):
    network, router, server = two_hosts(make_bare_network, Link("1", "2", 10, 2))
    inner = network.add_host_behind(router, "inner", nat=nat, use_agent=False)
    transfer = network.start_transfer(inner, server)
    wait_for("data", lambda: transfer.received_bytes > 50_000, 30)
    assert f" {router.address() if nat else inner.address()}:" in server.run("ss", "--tcp", "--numeric")
    transfer.stop()
    assert transfer.wait().intact


def test_a_failed_command_is_quoted(make_bare_network):
    host = make_bare_network([], switches=["1"]).add_host("alone", ["1"], agent=False)
    with pytest.raises(LauncherError, match=r"ip link show nothing failed.*does not exist"):
        host.run("ip", "link", "show", "nothing")


def test_the_relay_delays_both_ways_and_passes_on_the_close():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        process, port = relay.start(listener.getsockname()[1], delay_ms=80)
        try:
            with socket.create_connection(("127.0.0.1", port), 30) as near, listener.accept()[0] as far:
                far.settimeout(30)
                for sender, receiver in ((near, far), (far, near)):
                    began = time.monotonic()
                    sender.sendall(b"hello")
                    assert receiver.recv(10) == b"hello"
                    assert time.monotonic() - began >= 0.079
                near.close()
                assert far.recv(10) == b""
        finally:
            processes.end([process])
