"""Which interfaces and addresses are used, and joins that fail. The conformance suite has the rest."""

import contextlib
import os
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from support.agent_frames import ACK, RST, open_more
from support.agent_hosts import IFF_TUN, PORT, until


def test_an_interface_that_was_not_named_is_not_used(new_pair):
    pair = new_pair(3, 1)
    client = pair.client.start_agent(interfaces=["eth0", "eth2"])
    pair.connect()
    client.reaches(joins_established=1, joins_requested=1)
    assert {local for local, _, _ in pair.client.subflows()} == {pair.client.address(0), pair.client.address(2)}


def test_a_full_server_without_the_agent_is_asked_a_bounded_number_of_times(new_pair):
    pair = new_pair()
    client = pair.client.start_agent(5)
    pair.server.run("ip mptcp limits set subflows 2")
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(4, 1))
    pair.connect()
    client.reaches(joins_abandoned=2, joins_requested=2 + 2 * 3)
    pair.client.has_subflows(3)
    pair.exchange()


def test_a_join_that_the_server_resets_is_tried_again(pair):
    def controller(syn, syn_ack):
        if len(pair.wire.syns()) == 2:
            return [replace(syn_ack, flags=RST | ACK, options=b"")]
        return [syn_ack if syn.is_join else syn_ack.plus(open_more(1, 1))]

    client = pair.client.start_agent()
    pair.wire.controller = controller
    pair.connect()
    client.reaches(joins_failed=1, joins_established=1, joins_abandoned=0)
    assert [syn.path_id for syn in pair.wire.syns()] == [1, 2, 2]


def connect_to(pair, address):
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    listener, pair.near = pair.server.listen(family), pair.client.socket(family)
    pair.near.connect((address, PORT))
    pair.far = pair.client.cleanup.enter_context(listener.accept()[0])
    pair.exchange(1)


def add_addresses(host, name, *addresses):
    """The kernel makes a temporary address beside one with "mngtmpaddr"."""
    host.sysctl(f"ipv6/conf/{name}/use_tempaddr", 2)
    host.ip(*(f"address add {address} dev {name}" for address in addresses))


def temporary(host, name):
    return until("an address", lambda: re.findall(r"inet6 (2\S+)/", host.run(f"ip address show {name} temporary")))[0]


def test_a_server_tells_a_public_client_of_no_private_address(new_pair):
    pair = new_pair(1, 2)
    add_addresses(pair.client, "eth0", "192.0.2.1/24")
    add_addresses(pair.server, "eth0", "192.0.2.2/24")
    add_addresses(pair.server, "eth1", "192.0.2.3/24")
    pair.client.run("ip mptcp limits set subflows 8 add_addr_accepted 8")
    server = pair.server.start_agent()
    connect_to(pair, "192.0.2.2")
    # The private addresses come first in the host's list, so they would have been announced by now.
    until("the public one", lambda: "192.0.2.3" in [syn.dst for syn in pair.wire.syns()])
    server.reaches(addresses_announced=1)


def test_a_client_follows_a_public_server_into_no_private_network(pair):
    pair.server_agent.stop()
    add_addresses(pair.client, "eth0", "192.0.2.1/24")
    add_addresses(pair.server, "eth0", "192.0.2.2/24")
    pair.server.run(f"ip mptcp endpoint add {pair.server.address()} signal")
    client = pair.client.start_agent()
    connect_to(pair, "192.0.2.2")
    client.reaches(addresses_ignored=1)
    assert {syn.dst for syn in pair.wire.syns()} == {"192.0.2.2"}


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_link_with_a_temporary_address_discloses_only_that(new_pair, side):
    pair = new_pair(*((2, 1) if side == "client" else (1, 2)))
    host, peer = (pair.client, pair.server) if side == "client" else (pair.server, pair.client)
    add_addresses(peer, "eth0", "2001:db8::9/64")
    for index in (0, 1):
        add_addresses(host, f"eth{index}", f"2001:db8::{index + 1}/64 mngtmpaddr")
    wanted = [temporary(host, name) for name in ("eth0", "eth1")]
    client, server = pair.client.start_agent(), pair.server.start_agent()
    connect_to(pair, "2001:db8::9" if side == "client" else wanted[0])
    pair.joins_work(1)
    client.reaches(joins_requested=1)
    server.reaches(addresses_announced=side == "server")
    assert sorted(local for local, _, _ in host.subflows()) == sorted(wanted)


def test_many_addresses_on_one_link_leave_a_place_and_an_id_to_the_backup(new_pair):
    pair = new_pair(2, 1)
    add_addresses(pair.client, "eth0", *(f"10.0.0.{100 + i}/24" for i in range(10)))
    pair.client.start_agent(2, ["--backup", "eth1", "eth0"])
    pair.connect()
    pair.joins_work(1)
    assert pair.wire.syns()[1].src == pair.client.address(1)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(("side", "flags"), [("client", "subflow"), ("server", "signal")])
def test_connections_on_other_interfaces_keep_their_endpoints(new_pair, side, flags, late):
    pair = new_pair(*((3, 1) if side == "client" else (1, 3)))
    host = getattr(pair, side)
    pair.client.run("ip mptcp limits set subflows 8 add_addr_accepted 8")
    host.start_agent(interfaces=["eth2"])
    steps = [lambda: host.run(f"ip mptcp endpoint add {host.address(1)} dev eth1 {flags}"), pair.connect]
    for step in reversed(steps) if late else steps:
        step()
    pair.joins_work(1)
    assert {local for local, _, _ in host.subflows()} == {host.address(0), host.address(1)}


@contextlib.contextmanager
def tunnel_into(pair, tun):
    mac = bytes.fromhex(re.findall(r"ether (\S+)", pair.server.run("ip link show eth0"))[0].replace(":", ""))
    wake, stop = os.pipe()

    def carry():
        while wake not in select.select([wake, tun], [], [])[0]:
            os.write(pair.server.taps["eth0"], mac + bytes.fromhex("0200000000010800") + os.read(tun, 2048))

    with ThreadPoolExecutor(1) as pool, open(wake, "rb"), open(stop, "wb", buffering=0) as signal:
        carrying = pool.submit(carry)
        try:
            yield
        finally:
            signal.write(b"x")
            carrying.result()


def lay_tunnel(pair):
    """The client's eth2 is the way to the server's first address. Its eth3 is another tunnel, and eth1 a link."""
    client = pair.client
    client.add_tap()
    for index in (2, 3):
        client.add_tap(IFF_TUN)
        client.run(f"ip route del 10.0.0.0/24 dev eth{index}")
    # The tunnel's far end: what leaves by it reaches the server's wire, and the answers come in on eth0.
    client.run(f"ip route add {pair.server.address()} dev eth2 src {client.address(2)}")
    client.sysctl("ipv4/conf/all/arp_ignore", 0)
    client.cleanup.enter_context(tunnel_into(pair, client.taps["eth2"]))


def test_a_connection_inside_a_tunnel_uses_no_endpoint_outside(pair):
    client = pair.client
    lay_tunnel(pair)
    for index in (1, 3):
        client.run(f"ip mptcp endpoint add {client.address(index)} dev eth{index} subflow")
    agent = client.start_agent(interfaces=["eth1"])
    pair.connect()
    until("the join inside", lambda: client.address(3) in client.run("ss -Htn state syn-sent"))
    agent.reaches(joins_requested=1)

    # The tunnel fails. The agent has followed that once it has made a rule for the new address.
    client.ip(f"route del {pair.server.address()}", "link set eth3 down", "address add 10.0.9.1/24 dev eth1")
    until("the agent to notice", lambda: "10.0.9.1" in client.run("ip rule"))
    agent.counters()
    assert all(syn.src != client.address(1) for syn in pair.wire.syns())
    assert client.address(1) not in client.run("ss -Htn")


def test_a_connection_inside_a_tunnel_follows_no_address_outside(new_pair):
    pair = new_pair(1, 2)
    lay_tunnel(pair)
    pair.server.run(f"ip mptcp endpoint add {pair.server.address(1)} signal")
    agent = pair.client.start_agent(interfaces=["eth1"])
    pair.connect()
    counters = until("the decision", lambda: (now := agent.counters())["joins_failed"] + now["joins_requested"] and now)
    assert counters["joins_requested"] == 0
