"""Real MPTCP connections obey the path-control option."""

import re
from dataclasses import replace

import pytest
from support.agent_frames import ACK, NOP, RST, SYN, checksums_valid, open_more, parse, path_info, refuse
from support.agent_hosts import until

FAMILIES = ["ipv4", "ipv6", "mapped"]


def on_first(option):
    return lambda syn: None if syn.is_join else option


@pytest.mark.parametrize("family", FAMILIES)
def test_open_adds_subflows_with_their_own_path_ids(pair, family):
    agent = pair.client.start_agent(6)
    pair.wire.commands(on_first(open_more(3, 1)))
    pair.connect(family)
    agent.reaches(joins_established=3, commands_obeyed=1)
    pair.server_agent.reaches(joins_accepted=3, syns_marked=0)
    pair.exchange()
    syns = pair.wire.syns()
    assert [(syn.is_join, syn.options[-8:]) for syn in syns] == [(n > 1, path_info(n, 6)) for n in (1, 2, 3, 4)]
    assert len({(syn.src, syn.dst, syn.dport) for syn in syns}) == 1
    assert all(map(checksums_valid, pair.wire.syn_frames))
    assert len(pair.client.subflows()) == 4


@pytest.mark.parametrize("limit", [3, 8, 15])
def test_an_order_on_every_subflow_stops_at_the_limit(pair, limit):
    agent = pair.client.start_agent(limit)
    pair.wire.commands(lambda syn: open_more(2, syn.path_id))
    pair.connect()
    agent.reaches(commands_obeyed=limit, joins_requested=limit - 1, subflows_without_room=limit + 1)
    pair.server.has_subflows(limit)
    assert sorted(syn.path_id for syn in pair.wire.syns()) == list(range(1, limit + 1))


def test_each_connection_has_its_own_path_ids(pair):
    agent = pair.client.start_agent()
    pair.wire.commands(on_first(open_more(2, 1)))
    for _ in range(5):
        pair.connect()
    agent.reaches(joins_established=10)
    ids = {}
    for syn in filter(lambda syn: syn.is_join, pair.wire.syns()):
        ids.setdefault(syn.mptcp_option(1)[4:8], []).append(syn.path_id)
    assert list(ids.values()) == [[2, 3]] * 5


@pytest.mark.parametrize("family", FAMILIES)
def test_a_refused_subflow_is_closed_and_stays_closed(pair, family):
    agent = pair.client.start_agent()
    pair.wire.commands(lambda syn: {1: open_more(2, 1), 2: refuse(2)}.get(syn.path_id))
    pair.connect(family)
    agent.reaches(subflows_refused=1, joins_established=2)
    pair.exchange()
    kept = {syn.sport for syn in pair.wire.syns() if syn.path_id != 2}
    assert {port for _, port, _ in pair.client.has_subflows(2)} == kept
    # Only a failed join is ever tried again.
    agent.reaches(joins_requested=2, joins_failed=0)


def test_a_closed_subflows_path_id_is_used_again(pair):
    agent = pair.client.start_agent()
    pair.wire.commands(lambda syn: {1: open_more(2, 1), 2: refuse(2), 3: open_more(1, 3)}[syn.path_id])
    pair.wire.drops = lambda segment: segment.flags == SYN and segment.path_id == 3
    pair.connect()
    agent.reaches(subflows_refused=1)
    pair.wire.drops = lambda segment: False
    agent.reaches(subflows_refused=2)
    assert [syn.path_id for syn in pair.wire.syns()] == [1, 2, 3, 2]


def test_a_syn_ack_with_rst_is_a_refusal(pair):
    agent = pair.client.start_agent()
    pair.wire.controller = lambda syn, syn_ack: [
        replace(syn_ack, flags=SYN | ACK | RST) if syn.is_join else syn_ack.plus(open_more(1, 1))
    ]
    pair.connect()
    agent.reaches(subflows_refused=1, joins_requested=1, joins_failed=0)
    pair.exchange()


def test_a_join_is_kept_if_the_first_subflow_has_died(pair):
    agent = pair.client.start_agent()
    pair.wire.commands(lambda syn: refuse(syn.path_id) if syn.is_join else open_more(1, 1))
    pair.wire.drops = lambda segment: segment.flags == SYN and segment.is_join
    pair.connect()
    agent.reaches(joins_requested=1)
    first = pair.wire.syns()[0]
    pair.wire.drops = lambda segment: first.sport in (segment.sport, segment.dport) or segment.flags == SYN
    pair.near.send(b"x")
    until(
        "timeouts on the first subflow",
        lambda: re.search("backoff:[3-9]", pair.client.run("ss -Htni state established")),
    )
    pair.wire.drops = lambda segment: first.sport in (segment.sport, segment.dport)
    agent.reaches(commands_last_subflow=1, subflows_refused=0)
    assert pair.far.recv(1) == b"x"


@pytest.mark.parametrize(
    ("option", "counter"),
    [
        (refuse(1), "commands_last_subflow"),
        (refuse(1, count=2), "commands_bad_count"),
        (open_more(0, 1), "commands_bad_count"),
        (open_more(5, 1), "commands_bad_count"),
        (open_more(2, 9), "commands_unknown_path"),
        (open_more(2, 0), "commands_unknown_path"),
        (bytes.fromhex("1e05f0a100") + 3 * NOP, "commands_malformed"),
        (bytes.fromhex("1e03f0") + NOP, "commands_malformed"),
        (bytes.fromhex("1e08f0a1"), "commands_malformed"),
        (open_more(1, 1) + open_more(2, 1), "commands_malformed"),
    ],
    ids=lambda value: value.hex() if isinstance(value, bytes) else value,
)
def test_a_bad_command_is_ignored_and_counted(pair, option, counter):
    agent = pair.client.start_agent(5)
    pair.wire.commands(on_first(option))
    pair.connect()
    agent.reaches(**{counter: 1}, connections=1, commands_obeyed=0)
    pair.exchange()
    assert len(pair.client.subflows()) == len(pair.wire.syns()) == 1


def test_the_option_may_stand_anywhere_in_the_list(pair):
    agent = pair.client.start_agent()
    pair.wire.controller = lambda syn, syn_ack: [
        syn_ack if syn.is_join else replace(syn_ack, options=NOP + open_more(1, 1) + syn_ack.options + bytes(3))
    ]
    pair.connect()
    agent.reaches(joins_established=1)


def test_a_repeated_syn_ack_acts_once(pair):
    agent = pair.client.start_agent()
    pair.wire.controller = lambda syn, syn_ack: [syn_ack] if syn.is_join else [syn_ack.plus(open_more(1, 1))] * 3
    pair.connect()
    agent.reaches(commands_repeated=2, commands_obeyed=1, joins_requested=1, joins_established=1)


def test_a_syn_ack_for_another_syn_is_not_obeyed(pair):
    agent = pair.client.start_agent()
    pair.wire.drops = lambda segment: segment.flags & RST
    pair.wire.controller = lambda syn, syn_ack: (
        [syn_ack]
        if syn.is_join
        else [replace(syn_ack, ack=syn_ack.ack ^ 2).plus(open_more(4, 1)), syn_ack.plus(open_more(1, 1))]
    )
    pair.connect()
    counters = agent.reaches(commands_obeyed=1, joins_requested=1, joins_established=1, commands_repeated=0)
    assert counters["commands_unsolicited"] >= 1


def test_a_command_is_not_obeyed_unless_tcp_accepts_the_subflow(pair):
    def controller(syn, syn_ack):
        if not syn.is_join:
            return [syn_ack.plus(open_more(1, 1))]
        join = syn_ack.mptcp_option(1)
        wrong_hmac = syn_ack.options.replace(join, join[:4] + bytes(8) + join[12:])
        return [replace(syn_ack, options=wrong_hmac).plus(open_more(2, syn.path_id))]

    agent = pair.client.start_agent()
    pair.wire.controller = controller
    pair.connect()
    agent.reaches(joins_abandoned=1, joins_requested=3, commands_received=4, commands_obeyed=1)


def test_a_retransmitted_syn_keeps_its_path_id(pair):
    def sent():
        return [(syn.sport, syn.path_id) for syn in map(parse, pair.wire.syn_frames)]

    agent = pair.client.start_agent()
    pair.wire.commands(on_first(open_more(2, 1)))
    pair.wire.drops = lambda segment: segment.flags == SYN and sent().count((segment.sport, segment.path_id)) == 1
    pair.connect()
    agent.reaches(joins_established=2)
    assert sorted(path_id for _, path_id in set(sent())) == [1, 2, 3]
    assert len(sent()) >= 6
