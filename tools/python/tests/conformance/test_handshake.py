"""Path info in a client's SYNs, and path control in the SYN/ACKs."""

import re
from dataclasses import replace

import pytest
from support.agent_frames import ACK, NOP, RST, SYN, checksums_valid, on_first, open_more, parse, path_info, refuse
from support.agent_hosts import until

PEERS = pytest.mark.parametrize(
    ("family", "peer"),
    [("ipv4", "agent"), ("ipv6", "agent"), ("mapped", "agent"), ("ipv4", "unmodified"), ("ipv6", "unmodified")],
)


@PEERS
def test_open_adds_subflows_with_their_own_path_ids(pair):
    client = pair.start("client", 6)
    pair.wire.commands(on_first(open_more(3, 1)))
    pair.connect()
    pair.joins_work(3)
    client.reaches(joins_established=3, commands_obeyed=1, syns_marked=len(pair.wire.syn_frames))
    pair.exchange()
    syns = sorted(pair.wire.syns(), key=lambda syn: syn.path_id)
    assert [(syn.is_join, syn.mptcp_option(15)) for syn in syns] == [(n > 1, path_info(n, 6)[:5]) for n in (1, 2, 3, 4)]
    assert len({(syn.src, syn.dst, syn.dport) for syn in syns}) == 1
    assert all(map(checksums_valid, pair.wire.syn_frames))
    assert len(pair.client.subflows()) == 4
    assert pair.mishaps() == {}


@pytest.mark.parametrize(("limit", "family"), [(3, "ipv4"), (8, "ipv6"), (15, "ipv4")])
def test_an_order_on_every_subflow_stops_at_the_limit(pair, limit):
    client = pair.start("client", limit)
    pair.wire.commands(lambda syn: open_more(2, syn.path_id))
    pair.connect()
    client.reaches(commands_obeyed=limit, joins_requested=limit - 1, subflows_without_room=limit + 1)
    pair.server.has_subflows(limit)
    assert sorted(syn.path_id for syn in pair.wire.syns()) == list(range(1, limit + 1))


def test_each_connection_has_its_own_path_ids(pair):
    client = pair.start("client")
    pair.wire.commands(on_first(open_more(2, 1)))
    for _ in range(5):
        pair.connect()
    client.reaches(joins_established=10)
    ids = {}
    for syn in filter(lambda syn: syn.is_join, pair.wire.syns()):
        ids.setdefault(syn.mptcp_option(1)[4:8], []).append(syn.path_id)
    assert list(ids.values()) == [[2, 3]] * 5


@PEERS
def test_a_refused_subflow_is_closed_and_stays_closed(pair):
    client = pair.start("client")
    pair.wire.commands(lambda syn: {1: open_more(2, 1), 2: refuse(2)}.get(syn.path_id))
    pair.connect()
    client.reaches(subflows_refused=1, joins_established=2)
    pair.exchange()
    kept = {syn.sport for syn in pair.wire.syns() if syn.path_id != 2}
    assert {port for _, port, _ in pair.client.has_subflows(2)} == kept
    pair.server.has_subflows(2)
    client.reaches(joins_requested=2)


def test_a_closed_subflows_path_id_is_used_again(pair):
    client = pair.start("client")
    pair.wire.commands(lambda syn: {1: open_more(2, 1), 2: refuse(2), 3: open_more(1, 3)}[syn.path_id])
    pair.wire.drops = lambda segment: segment.flags == SYN and segment.path_id == 3
    pair.connect()
    client.reaches(subflows_refused=1)
    pair.wire.drops = lambda segment: False
    client.reaches(subflows_refused=2)
    assert [syn.path_id for syn in pair.wire.syns()] == [1, 2, 3, 2]


@pytest.mark.parametrize("family", ["ipv4", "ipv6"])
def test_a_syn_ack_with_rst_is_a_refusal(pair, implementation):
    client = pair.start("client")
    pair.wire.controller = lambda syn, syn_ack: [
        replace(syn_ack, flags=SYN | ACK | RST) if syn.is_join else syn_ack.plus(open_more(1, 1))
    ]
    pair.connect()
    client.reaches(joins_requested=1)
    until("the join's end", lambda: not pair.client.run("ss -Htn state syn-sent"))
    if implementation != "patch":
        # It would try a failed join again.
        client.reaches(subflows_refused=1, joins_failed=0)
    pair.exchange()
    assert (len(pair.wire.syns()), len(pair.client.subflows())) == (2, 1)


def test_a_join_is_kept_if_the_first_subflow_has_died(pair):
    client = pair.start("client")
    pair.wire.commands(lambda syn: refuse(syn.path_id) if syn.is_join else open_more(1, 1))
    pair.wire.drops = lambda segment: segment.flags == SYN and segment.is_join
    pair.connect()
    client.reaches(joins_requested=1)
    first = pair.wire.syns()[0]
    pair.wire.drops = lambda segment: first.sport in (segment.sport, segment.dport) or segment.flags == SYN
    pair.near.send(b"x")
    until(
        "timeouts on the first subflow",
        lambda: re.search("backoff:[3-9]", pair.client.run("ss -Htni state established")),
    )
    # The client soon tries to replace the first subflow. If that join got through too, either could be closed.
    pair.wire.drops = lambda segment: (
        first.sport in (segment.sport, segment.dport) or (segment.flags == SYN and segment.path_id != 2)
    )
    client.reaches(commands_last_subflow=1, subflows_refused=0)
    assert pair.far.recv(1) == b"x"


def test_the_option_may_stand_anywhere_in_the_list(pair):
    client = pair.start("client")
    pair.wire.controller = lambda syn, syn_ack: [
        syn_ack if syn.is_join else replace(syn_ack, options=NOP + open_more(1, 1) + syn_ack.options + bytes(3))
    ]
    pair.connect()
    client.reaches(joins_established=1)


def test_a_retransmitted_syn_keeps_its_path_id(pair):
    def sent():
        return [(syn.sport, syn.path_id) for syn in map(parse, pair.wire.syn_frames)]

    client = pair.start("client")
    pair.wire.commands(on_first(open_more(2, 1)))
    pair.wire.drops = lambda segment: segment.flags == SYN and sent().count((segment.sport, segment.path_id)) == 1
    pair.connect()
    client.reaches(joins_established=2)
    assert sorted(path_id for _, path_id in set(sent())) == [1, 2, 3]
    assert len(sent()) >= 6


@pytest.mark.patch_only
@pytest.mark.parametrize(("family", "peer"), [("ipv4", "unmodified"), ("ipv6", "unmodified")])
def test_a_new_namespace_takes_no_part(pair):
    """Earlier tests have switched it on in other namespaces of the same kernel."""
    pair.wire.commands(on_first(open_more(2, 1)))
    pair.connect()
    pair.command(open_more(1, 1), 1)
    pair.exchange()
    assert pair.client.sysctl("mptcp/scmptcp_enabled") == "0"
    assert [syn.path_id for syn in pair.wire.syns()] == [None]
    assert not any(value for name, value in pair.client.mptcp_counters().items() if name.startswith("Sc"))
