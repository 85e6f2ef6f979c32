"""Links that fail in silence. These take seconds each, since the agent waits that long before it calls one dead."""

import json
import socket

import pytest
from support.agent_frames import on_first, open_more
from support.agent_hosts import until
from support.agent_product import run


def forget(pair, *syns):
    """As a NAT does: these subflows get nothing through from now on, and new ones do."""
    ports, earlier = {syn.sport for syn in syns}, pair.wire.drops
    pair.wire.drops = lambda segment: bool(ports & {segment.sport, segment.dport}) or earlier(segment)


def cut(pair, address):
    pair.wire.drops = lambda segment: address in (segment.src, segment.dst)


def progresses(arrived):
    count = len(arrived)
    until("more data", lambda: len(arrived) > count + 2)


def test_a_link_that_was_silent_at_first_is_named_and_then_used(new_pair):
    pair = new_pair(2, 1)
    agent = pair.client.start_agent()
    cut(pair, pair.client.address(1))
    pair.connect()
    until("a second failure", lambda: agent.counters()["joins_failed"] >= 2)
    status = json.loads(run(pair.client, "status", "--json").stdout)
    assert not status["ok"] and [each["subflows"] for each in status["agent"]["interfaces"]] == [1, 0]
    assert "eth1 carries nothing: nothing comes back over it." in [each["message"] for each in status["findings"]]
    cut(pair, None)
    pair.joins_work(1)
    assert "carries nothing" not in run(pair.client, "status").stdout


def test_a_link_whose_router_answers_late_is_used(new_pair):
    pair = new_pair(2, 1)
    pair.client.sysctl("ipv4/neigh/eth1/retrans_time_ms", 100)
    pair.client.run("tc qdisc add dev eth1 root pfifo limit 0")
    agent = pair.client.start_agent()
    pair.connect()
    until("several failures", lambda: agent.counters()["joins_failed"] >= 5)
    pair.client.run("tc qdisc del dev eth1 root")
    pair.joins_work(1)


@pytest.mark.parametrize("family", ["ipv4", "ipv6"])
def test_an_unmodified_server_with_room_for_one_join_follows_each_nat_in_turn(new_pair, family):
    pair = new_pair(2, 1)
    pair.server.run("ip mptcp limits set subflows 1")
    pair.client.start_agent()
    pair.connect(family)
    with pair.traffic("download") as arrived:
        for count in (1, 2):
            pair.joins_work(count)
            # The server may have rejected some, before it heard that the last one was dead.
            tried = pair.wire.syns()
            forget(pair, tried[-1])
        until("another join", lambda: len(pair.wire.syns()) > len(tried))
        forget(pair, pair.wire.syns()[0])
        progresses(arrived)


def test_a_full_server_that_only_receives_lets_the_replacement_in(new_pair):
    pair = new_pair()
    pair.client.start_agent(2)
    pair.server.start_agent(2)
    pair.wire.commands(on_first(open_more(1, 1)))
    pair.connect("mapped")
    pair.joins_work(1)
    with pair.traffic("upload") as arrived:
        forget(pair, *pair.wire.syns())
        progresses(arrived)


def test_the_only_subflow_outlasts_a_partition_where_no_join_is_accepted(new_pair):
    pair = new_pair()
    pair.server.run("ip mptcp limits set subflows 0")
    agent = pair.client.start_agent()
    pair.connect()
    cut(pair, pair.client.address())
    agent.reaches(subflows_silent=1)
    cut(pair, None)
    until("it to count again", lambda: "subflows: 1" in run(pair.client, "status").stdout)
    pair.exchange()


def test_idle_subflows_answer_their_probes_and_stay(new_pair):
    pair = new_pair(2, 1)
    agent = pair.client.start_agent(interfaces=["--backup", "eth1", "eth0"])
    pair.connect()
    until("three probes of each", lambda: agent.counters()["probes_sent"] >= 6)
    pair.exchange()
    agent.reaches(subflows_silent=0, joins_requested=1)
    assert pair.mishaps() == {}


def test_an_unreachable_address_evicts_nothing(new_pair):
    pair = new_pair(1, 2)
    agent = pair.client.start_agent(2)
    pair.wire.commands(on_first(open_more(1, 1)))
    pair.connect()
    pair.joins_work(1)
    before = pair.client.subflows()
    cut(pair, pair.server.address(1))
    pair.server.run(f"ip mptcp endpoint add {pair.server.address(1)} signal")
    agent.reaches(joins_failed=1, subflows_evicted=0)
    assert pair.client.subflows() == before
    cut(pair, None)
    agent.reaches(subflows_evicted=1)


def test_a_half_closed_connection_keeps_a_subflow_that_it_could_not_replace(pair):
    agent = pair.client.start_agent()
    pair.connect()
    half_closed = pair.near, pair.far
    pair.near.shutdown(socket.SHUT_WR)
    assert pair.far.recv(1) == b""
    # A younger connection shows when the verdict on both is due.
    pair.connect()
    forget(pair, *pair.wire.syns())
    agent.reaches(subflows_silent=1, subflows_lost=1)
    pair.wire.drops = lambda segment: False
    half_closed[1].sendall(b"x")
    assert half_closed[0].recv(1) == b"x"
    agent.reaches(subflows_silent=1)


def test_a_subflow_that_leaves_by_an_interface_without_the_filter_is_not_taken_for_dead(new_pair):
    pair = new_pair(2, 1)
    agent = pair.client.start_agent(interfaces=["eth0"])
    route = f"route add {pair.server.address()} dev eth1 table 7 src {pair.client.address()}"
    pair.client.ip("rule add pref 1 lookup 7", route)
    pair.listener = pair.server.listen(socket.AF_INET6)
    pair.connect()
    pair.connect("ipv6")
    forget(pair, pair.wire.syns()[-1])
    agent.reaches(subflows_silent=1, subflows_lost=1)


def test_a_subflow_whose_router_has_vanished_is_found_silent(pair):
    agent = pair.client.start_agent()
    pair.connect()
    pair.server.run("ip link set eth0 arp off")
    pair.wire.drops = lambda segment: True
    pair.client.run("ip neighbour flush all")
    agent.reaches(subflows_silent=1)
