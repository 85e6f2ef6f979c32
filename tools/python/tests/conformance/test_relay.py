"""The receiver passes on a command that came in a join's SYN, and the sender obeys it."""

from dataclasses import replace

import pytest
from support.agent_frames import NOP, RELAYED, RST, SYN, checksums_valid, on_first, open_more, parse, refuse, signed
from support.agent_hosts import until

SIDES = pytest.mark.parametrize("side", ["client", "server"])


def in_place_of_path_info(syn, control):
    return replace(syn, options=syn.options.replace(syn.mptcp_option(15), control + NOP))


def relay(pair, controls):
    """Has the controller put a command in the SYNs with these path ids."""
    pair.wire.rewrites_syn = lambda syn: (
        in_place_of_path_info(syn, controls[syn.path_id]) if syn.path_id in controls else syn
    )


@SIDES
@pytest.mark.parametrize(
    ("kind", "family", "timestamps"), [("upload", "ipv4", 1), ("download", "ipv6", 1), ("idle", "mapped", 0)]
)
def test_a_command_in_a_syn_comes_back_over_the_first_subflow(new_pair, side, kind, family, timestamps):
    pair = new_pair(side, family)
    pair.client.sysctl("ipv4/tcp_timestamps", timestamps)
    client, server = pair.start("client"), pair.start("server")
    pair.connect()
    first, keys = pair.wire.syns()[0], pair.wire.keys
    relay(pair, {2: open_more(1, 2), 3: refuse(3)})
    pair.command(open_more(1, 1), 7)
    with pair.traffic(kind):
        server.reaches(relays_accepted=2, relays_sent=6)
        client.reaches(commands_obeyed=3, joins_established=2, subflows_refused=1)
    pair.exchange()
    pair.client.has_subflows(2)
    assert all(map(checksums_valid, pair.wire.signed_frames))
    assert sorted((ack.dport, ack.mptcp_option(15), ack.data) for ack in map(parse, pair.wire.signed_frames)) == sorted(
        3 * [(first.sport, signed(keys, open_more(1, 2), 1, RELAYED), b"")]
        + 3 * [(first.sport, signed(keys, refuse(3), 2, RELAYED), b"")]
    )


@SIDES
def test_another_subflow_carries_it_if_the_first_is_gone_and_a_lost_copy_does_not_matter(new_pair, side):
    pair = new_pair(side)
    client, _ = pair.start("client"), pair.start("server")
    pair.wire.commands(on_first(open_more(1, 1)))
    pair.connect()
    pair.joins_work(1)
    pair.command(refuse(1), 1, via=1)
    pair.server.has_subflows(1)
    relay(pair, {3: refuse(3)})
    pair.wire.drops = lambda ack: not ack.flags & SYN and ack.mptcp_option(15) and len(pair.wire.signed_frames) < 3
    pair.command(open_more(1, 2), 2, via=1)
    client.reaches(subflows_refused=2, commands_replayed=0)
    assert [parse(frame).dport for frame in pair.wire.signed_frames] == 3 * [pair.wire.syns()[1].sport]


def test_a_syn_that_tcp_did_not_accept_is_not_relayed(new_pair):
    def preceded_by_a_stray(syn):
        if syn.path_id == 2:
            pair.wire.inject(replace(in_place_of_path_info(syn, refuse(2)), seq=syn.seq ^ 1 << 31, flags=SYN | RST))
        return in_place_of_path_info(syn, refuse(3)) if syn.path_id == 3 else syn

    pair = new_pair("server")
    client, server = pair.start("client"), pair.start("server")
    pair.wire.commands(lambda syn: open_more(1, syn.path_id) if syn.path_id < 3 else None)
    pair.wire.rewrites_syn = preceded_by_a_stray
    pair.connect()
    client.reaches(subflows_refused=1)
    server.reaches(relays_accepted=1)
    assert parse(pair.wire.signed_frames[0]).mptcp_option(15) == signed(pair.wire.keys, refuse(3), 1, RELAYED)


def test_a_misshapen_command_in_a_syn_is_counted_and_not_relayed(new_pair):
    pair = new_pair("server")
    pair.start("client")
    server = pair.start("server")
    pair.wire.commands(lambda syn: open_more(1, syn.path_id) if syn.path_id < 3 else None)
    # The first join keeps its path info, which has the same subtype and is no fault.
    relay(pair, {3: bytes.fromhex("1e03f0") + NOP})
    pair.connect()
    pair.joins_work(2)
    server.reaches(commands_malformed=1, relays_accepted=0)
    assert pair.wire.signed_frames == []


@pytest.mark.parametrize(("family", "peer"), [("ipv4", "unmodified"), ("ipv6", "unmodified")])
def test_an_unmodified_receiver_accepts_the_join_and_relays_nothing(pair):
    pair.start("client")
    pair.wire.commands(on_first(open_more(1, 1)))
    relay(pair, {2: refuse(2)})
    pair.connect()
    until("the join", lambda: len(pair.server.subflows()) == 2)
    pair.exchange()
    assert (len(pair.client.subflows()), pair.wire.signed_frames, pair.mishaps()) == (2, [], {})
