"""A subflow for each address pair, the server's side, and peers without the agent."""

from collections import Counter
from dataclasses import replace

import pytest
from support.agent_frames import ACK, RST, open_more, refuse
from support.agent_hosts import until


def pairs(host):
    return Counter((local, remote) for local, _, remote in host.subflows())


def mesh(pair, ipv6=False):
    return {(pair.client.address(i, ipv6), pair.server.address(j, ipv6)): 1 for i in (0, 1) for j in (0, 1)}


@pytest.mark.parametrize("family", ["ipv4", "ipv6", "mapped"])
def test_two_interfaces_at_each_end_give_four_subflows(new_pair, family):
    pair = new_pair(2, 2)
    client, server = pair.client.start_agent(), pair.server.start_agent()
    pair.connect(family)
    server.reaches(joins_accepted=3, addresses_announced=1, joins_requested=0)
    client.reaches(joins_established=3, addresses_announced=0)
    pair.exchange()
    assert pairs(pair.client) == mesh(pair, family == "ipv6")
    # These joins had to wait for their neighbour's address before they could leave.
    assert sorted(syn.path_id for syn in pair.wire.syns()) == [1, 2, 3, 4]
    assert pair.wire.syn_taps[pair.client.address(1, family == "ipv6")] == pair.client.taps["eth1"]


def test_an_interface_that_was_not_named_is_not_used(new_pair):
    pair = new_pair(3, 1)
    client = pair.client.start_agent(interfaces=["eth0", "eth2"])
    pair.connect()
    client.reaches(joins_established=1, joins_requested=1)
    assert {local for local, _ in pairs(pair.client)} == {pair.client.address(0), pair.client.address(2)}


def test_pairs_come_before_extra_subflows(new_pair):
    pair = new_pair(2, 2)
    pair.client.start_agent(5)
    pair.server.start_agent(8)
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(4, 1))
    pair.connect()
    wanted = mesh(pair) | {(pair.client.address(), pair.server.address()): 2}
    until("four pairs and one extra", lambda: pairs(pair.client) == wanted)


@pytest.mark.parametrize("family", ["ipv4", "mapped"])
def test_a_late_address_displaces_an_extra_subflow(new_pair, family):
    pair = new_pair(1, 2)
    client = pair.client.start_agent(3)
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(2, 1))
    pair.server.run("ip mptcp limits set subflows 8")
    pair.connect(family)
    client.reaches(joins_established=2)
    pair.server.run(f"ip mptcp endpoint add {pair.server.address(1)} signal")
    client.reaches(joins_established=3, subflows_evicted=1)
    assert Counter(remote for _, _, remote in pair.client.subflows()) == {"10.0.0.21": 2, "10.0.0.22": 1}
    assert max(syn.path_id for syn in pair.wire.syns()) == 3
    pair.exchange()


def test_a_refused_pair_is_not_opened_again(new_pair):
    pair = new_pair(2, 1)
    client = pair.client.start_agent()
    pair.wire.commands(lambda syn: refuse(syn.path_id) if syn.is_join else None)
    pair.connect()
    client.reaches(subflows_refused=1)
    pair.exchange()
    client.reaches(joins_requested=1, joins_failed=0)
    assert len(pair.client.subflows()) == 1


@pytest.mark.parametrize("family", ["ipv4", "ipv6", "mapped"])
def test_the_server_keeps_its_own_limit(new_pair, family):
    pair = new_pair()
    client, server = pair.client.start_agent(5), pair.server.start_agent(3)
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(4, 1))
    pair.connect(family)
    client.reaches(joins_abandoned=2)
    server.reaches(joins_accepted=2, joins_over_limit=2 * 3)
    pair.server.has_subflows(3)
    pair.exchange()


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


def test_a_client_without_the_agent_uses_the_announced_addresses(new_pair):
    pair = new_pair(1, 3)
    server = pair.server.start_agent()
    pair.client.run("ip mptcp limits set subflows 8 add_addr_accepted 8")
    pair.connect()
    server.reaches(addresses_announced=2, joins_accepted=2)
    assert {remote for _, remote in pairs(pair.client)} == {pair.server.address(i) for i in range(3)}
    assert not any(syn.path_id for syn in pair.wire.syns())
    pair.exchange()


def test_a_server_that_allows_no_joins_to_its_first_address_gets_none(new_pair):
    pair = new_pair(1, 2)
    pair.server.sysctl("mptcp/allow_join_initial_addr_port", 0)
    client, _ = pair.client.start_agent(), pair.server.start_agent()
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(2, 1))
    pair.connect()
    client.reaches(joins_established=1, commands_join_denied=1)
    assert [syn.dst for syn in pair.wire.syns()] == [pair.server.address(0), pair.server.address(1)]
