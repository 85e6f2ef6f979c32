"""Lost subflows come back, and connections follow addresses and interfaces that come and go."""

import os
from dataclasses import replace

import pytest
from support.agent_frames import ACK, RST, open_more, refuse, signed
from support.agent_hosts import until


def uses(pair, *expected):
    """Waits until both ends have exactly one subflow for each of these pairs of addresses."""

    def pairs(host):
        return sorted((local, remote) for local, _, remote in host.subflows())

    until(f"the client's {expected}", lambda: pairs(pair.client) == sorted(expected))
    until(f"the server's {expected}", lambda: pairs(pair.server) == sorted(each[::-1] for each in expected))


@pytest.mark.parametrize("family", ["ipv4", "ipv6", "mapped"])
def test_the_only_subflow_comes_back_after_a_reset(pair, family):
    agent = pair.client.start_agent()
    pair.connect(family)
    for lost in range(2):
        pair.wire.reset(pair.wire.syns()[lost])
        agent.reaches(subflows_reopened=lost + 1)
        pair.exchange()
    assert [syn.path_id for syn in pair.wire.syns()] == [1, 2, 2]


def test_a_full_server_finds_out_that_its_idle_subflow_is_dead(new_pair):
    pair = new_pair()
    pair.client.start_agent(1)
    server = pair.server.start_agent(1)
    pair.connect()
    pair.wire.reset(pair.wire.syns()[0])
    server.reaches(joins_accepted=1)
    pair.exchange()


def test_traffic_resumes_after_a_partition_that_timed_every_subflow_out(pair):
    for host in (pair.client, pair.server):
        host.sysctl("ipv4/tcp_retries2", 1)
    pair.client.sysctl("ipv4/tcp_syn_retries", 1)
    agent = pair.client.start_agent()
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(1, 1))
    pair.connect()
    pair.joins_work(1)
    pair.wire.tell(pair.wire.syns()[0], signed(pair.wire.keys, refuse(2), 1))
    pair.server.has_subflows(1)
    pair.wire.drops = lambda segment: True
    data = os.urandom(4000)
    pair.near.sendall(data)
    until("a failed repair", lambda: agent.counters()["joins_failed"])
    assert pair.client.subflows() == []
    pair.wire.drops = lambda segment: False
    with pair.far.makefile("rb") as stream:
        assert stream.read(len(data)) == data
    agent.reaches(subflows_lost=1, subflows_reopened=1, joins_abandoned=0)
    assert len(pair.client.subflows()) == 1


def test_a_reset_of_a_repair_is_told_from_silence(capfd, pair):
    """The bound on repairs that the peer rejects depends on this."""
    agent = pair.client.start_agent()
    pair.connect()
    pair.wire.controller = lambda syn, syn_ack: [replace(syn_ack, flags=RST | ACK, options=b"")]
    pair.wire.reset(pair.wire.syns()[0])
    until("a failed repair", lambda: agent.counters()["joins_failed"])
    assert "subflow closed: Connection refused" in capfd.readouterr().err


@pytest.mark.parametrize("family", ["ipv4", "ipv6"])
def test_a_client_moves_from_its_first_address_to_a_new_one_and_back(new_pair, family):
    pair, ipv6 = new_pair(), family == "ipv6"
    pair.client.sysctl("ipv4/conf/all/promote_secondaries", 1)
    agent = pair.client.start_agent()
    pair.server.start_agent()
    first, new, server = pair.client.address(0, ipv6), pair.client.address(5, ipv6), pair.server.address(0, ipv6)
    suffix = f"/{64 if ipv6 else 24} dev eth0"
    pair.connect(family)
    with pair.traffic("upload"):
        pair.client.run(f"ip address del {first}{suffix}")
        pair.client.run(f"ip address add {new}{suffix}")
        uses(pair, (new, server))
        pair.client.run(f"ip address add {first}{suffix}")
        uses(pair, (first, server), (new, server))
        pair.client.run(f"ip address del {new}{suffix}")
        uses(pair, (first, server))
    agent.reaches(addresses_withdrawn=2)
    pair.exchange()


@pytest.mark.parametrize("side", ["client", "server"])
@pytest.mark.parametrize("index", [0, 1])
def test_an_interface_goes_down_and_comes_up_twice(new_pair, side, index):
    pair = new_pair(*((2, 1) if side == "client" else (1, 2)))
    pair.client.start_agent()
    pair.server.start_agent()
    host = getattr(pair, side)
    both = [(pair.client.address(i * (side == "client")), pair.server.address(i * (side == "server"))) for i in (0, 1)]
    pair.connect()
    for _ in range(2):
        uses(pair, *both)
        pair.exchange(2)
        host.run(f"ip link set eth{index} down")
        uses(pair, both[1 - index])
        pair.exchange(2)
        host.run(f"ip link set eth{index} up")
    uses(pair, *both)


def test_an_address_is_withdrawn_although_one_of_its_subflows_was_closed_before(new_pair):
    pair = new_pair(2, 1)
    agent = pair.client.start_agent()
    pair.server.start_agent()
    pair.wire.commands(lambda syn: {2: open_more(1, 2), 3: refuse(3)}.get(syn.path_id))
    pair.connect()
    agent.reaches(subflows_refused=1)
    pair.client.run("ip link set eth1 down")
    uses(pair, (pair.client.address(), pair.server.address()))


def test_a_server_without_the_agent_withdraws_an_address(new_pair):
    pair = new_pair(1, 2)
    agent = pair.client.start_agent()
    pair.server.run(f"ip mptcp endpoint add {pair.server.address(1)} id 9 signal")
    pair.connect()
    pair.joins_work(1)
    pair.server.run("ip mptcp endpoint delete id 9")
    uses(pair, (pair.client.address(), pair.server.address()))
    pair.exchange()
    agent.reaches(joins_requested=1, subflows_lost=0)


def test_a_pair_is_opened_once_it_has_a_route(new_pair):
    pair = new_pair(1, 1)
    agent = pair.client.start_agent()
    pair.server.start_agent()
    pair.connect()
    pair.server.run("ip address add 10.7.0.1/24 dev eth0")
    agent.reaches(joins_failed=1)
    pair.client.run("ip route add 10.7.0.0/24 dev eth0")
    agent.reaches(joins_established=1)


def test_a_server_s_new_address_is_heard_although_its_first_subflow_has_just_died(new_pair):
    pair = new_pair(2, 1)
    agent = pair.client.start_agent()
    pair.server.start_agent()
    pair.connect("ipv6")
    pair.joins_work(1)
    first = pair.wire.syns()[0]
    pair.wire.drops = lambda segment: first.sport in (segment.sport, segment.dport)
    with agent.stalled():
        pair.server.run(f"ip address add {pair.server.address(5, True)}/64 dev eth0 nodad")
        until("the ADD_ADDR", lambda: pair.client.mptcp_counters()["AddAddr"])


def test_a_deprecated_address_keeps_its_subflow(new_pair):
    pair = new_pair(2, 1)
    agent = pair.client.start_agent()
    pair.connect("ipv6")
    pair.joins_work(1)
    pair.client.run(f"ip address change {pair.client.address(1, True)}/64 dev eth1 nodad preferred_lft 0")
    pair.client.run("ip address add fd00::19/64 dev eth0 nodad")
    agent.reaches(joins_established=2, subflows_stranded=0)


def test_an_interface_that_is_made_anew_gets_its_filters_and_its_subflow(new_pair):
    pair = new_pair(2, 1)
    client = pair.client
    # A macvlan can be deleted and made again, while the wire keeps its tap.
    client.run("ip address flush dev eth1")

    def plug_in():
        client.run("ip link add usb0 link eth1 type macvlan")
        client.configure("usb0", 1)

    plug_in()
    agent = client.start_agent(interfaces=["eth0", "usb0"])
    pair.server.start_agent()
    pair.connect()
    pair.joins_work(1)
    client.run("ip link del usb0")
    uses(pair, (client.address(), pair.server.address()))
    plug_in()
    agent.reaches(joins_established=2)
    assert [syn.path_id for syn in pair.wire.syns()] == [1, 2, 2]
    pair.exchange()
