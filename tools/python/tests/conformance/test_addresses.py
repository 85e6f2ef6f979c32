"""A subflow for each address pair, and the server's side."""

from collections import Counter
from functools import partial

import pytest
from support.agent_frames import on_first, open_more, refuse
from support.agent_hosts import until

FAMILIES = ["ipv4", "ipv6", "mapped"]
SIDES = ["client", "server"]


def pairs(host):
    return Counter((local, remote) for local, _, remote in host.subflows())


def has_ends(host, end, wanted):
    return Counter(subflow[end] for subflow in host.subflows()) == wanted


def mesh(pair):
    return {(pair.client.address(i, pair.ipv6), pair.server.address(j, pair.ipv6)): 1 for i in (0, 1) for j in (0, 1)}


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("family", FAMILIES)
def test_two_interfaces_at_each_end_give_four_subflows(new_pair, side, family):
    pair = new_pair(side, family, taps=(2, 2))
    client, server = pair.start("client"), pair.start("server")
    pair.connect()
    pair.joins_work(3)
    pair.exchange()
    client.reaches(joins_established=3)
    server.reaches(joins_requested=0, syns_marked=0)
    assert pairs(pair.client) == mesh(pair)
    # These joins had to wait for their neighbour's address before they could leave.
    assert sorted(syn.path_id for syn in pair.wire.syns()) == [1, 2, 3, 4]
    assert pair.wire.syn_taps[pair.client.address(1, pair.ipv6)] == pair.client.taps["eth1"]
    assert pair.server.mptcp_counters()["AddAddr"] == 0


def test_pairs_come_before_extra_subflows(new_pair):
    pair = new_pair("client", taps=(2, 2))
    pair.start("client", 5)
    pair.start("server", 8)
    pair.wire.commands(on_first(open_more(4, 1)))
    pair.connect()
    wanted = mesh(pair) | {(pair.client.address(), pair.server.address()): 2}
    until("four pairs and one extra", lambda: pairs(pair.client) == wanted)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_late_address_displaces_an_extra_subflow(new_pair, implementation, family):
    pair = new_pair("client", family, taps=(1, 2))
    client = pair.start("client", 3)
    pair.start_peer("server", "unmodified")
    pair.wire.commands(on_first(open_more(2, 1)))
    pair.connect()
    pair.joins_work(2)
    first, late = (pair.server.address(index, pair.ipv6) for index in (0, 1))
    pair.server.run(f"ip mptcp endpoint add {late} signal")
    client.reaches(subflows_evicted=1)
    for host, end in ((pair.client, 2), (pair.server, 0)):
        until("the swap", partial(has_ends, host, end, {first: 2, late: 1}))
    assert max(syn.path_id for syn in pair.wire.syns()) == (3 if implementation == "patch" else 4)
    pair.exchange()


def test_a_refused_pair_is_not_opened_again(new_pair):
    pair = new_pair("client", taps=(2, 1))
    client = pair.start("client")
    pair.wire.commands(lambda syn: refuse(syn.path_id) if syn.is_join else None)
    pair.connect()
    client.reaches(subflows_refused=1)
    pair.exchange()
    client.reaches(joins_requested=1)
    assert len(pair.client.subflows()) == 1


def test_a_server_that_allows_no_joins_to_its_first_address_gets_none(new_pair):
    pair = new_pair("client", taps=(1, 2))
    pair.server.sysctl("mptcp/allow_join_initial_addr_port", 0)
    client, _ = pair.start("client"), pair.start("server")
    pair.wire.commands(on_first(open_more(2, 1)))
    pair.connect()
    client.reaches(joins_established=1, commands_join_denied=1)
    assert [syn.dst for syn in pair.wire.syns()] == [pair.server.address(0), pair.server.address(1)]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_server_keeps_its_own_limit(new_pair, family):
    pair = new_pair("server", family)
    client, server = pair.start("client", 5), pair.start("server", 3)
    pair.wire.commands(on_first(open_more(4, 1)))
    pair.connect()
    client.reaches(joins_abandoned=2)
    server.reaches(joins_over_limit=2 * 3)
    pair.server.has_subflows(3)
    pair.exchange()


def test_the_server_accepts_as_many_subflows_as_there_are_path_ids(new_pair):
    pair = new_pair("server")
    _, server = pair.start("client", 15), pair.start("server", 15)
    pair.wire.commands(lambda syn: open_more(7, syn.path_id) if syn.path_id <= 2 else None)
    pair.connect()
    pair.server.has_subflows(15)
    pair.exchange()
    server.reaches(joins_over_limit=0)


@pytest.mark.parametrize("family", ["ipv4", "ipv6"])
def test_an_unmodified_client_uses_the_announced_addresses(new_pair, family):
    pair = new_pair("server", family, taps=(1, 3))
    # Linux drops an ADD_ADDR that comes right behind another, as after a stall of the wire, and repeats it after this.
    pair.server.sysctl("mptcp/add_addr_timeout", 2)
    pair.start("server")
    pair.start_peer("client", "unmodified")
    pair.connect()
    pair.joins_work(2)
    assert {remote for _, remote in pairs(pair.client)} == {pair.server.address(i, pair.ipv6) for i in range(3)}
    assert not any(syn.path_id for syn in pair.wire.syns())
    pair.exchange()
