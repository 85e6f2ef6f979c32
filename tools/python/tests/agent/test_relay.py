"""The receiver passes on a command that came in a join's SYN."""

from dataclasses import replace

import pytest
from support.agent_frames import NOP, RELAYED, RST, SYN, checksums_valid, open_more, parse, refuse, signed


def in_place_of_path_info(syn, control):
    return replace(syn, options=syn.options[:-8] + control + 4 * NOP)


def relay(pair, controls):
    """Has the controller put a command in the SYNs with these path ids."""
    pair.wire.rewrites_syn = lambda syn: (
        in_place_of_path_info(syn, controls[syn.path_id]) if syn.path_id in controls else syn
    )


@pytest.mark.parametrize(
    ("kind", "family", "timestamps"), [("upload", "ipv4", 1), ("download", "ipv6", 1), ("idle", "mapped", 0)]
)
def test_a_command_in_a_syn_comes_back_over_the_first_subflow(pair, kind, family, timestamps):
    pair.client.sysctl("ipv4/tcp_timestamps", timestamps)
    agent = pair.client.start_agent()
    pair.connect(family)
    first, keys = pair.wire.syns()[0], pair.wire.keys
    relay(pair, {2: open_more(1, 2), 3: refuse(3)})
    with pair.traffic(kind):
        pair.wire.tell(first, signed(keys, open_more(1, 1), 7))
        pair.server_agent.reaches(relays_accepted=2, relays_sent=6)
        agent.reaches(commands_obeyed=3, commands_replayed=4, joins_established=2, subflows_refused=1)
    pair.exchange()
    pair.client.has_subflows(2)
    assert all(map(checksums_valid, pair.wire.signed_frames))
    assert [(ack.dport, ack.options, ack.data) for ack in map(parse, pair.wire.signed_frames)] == (
        3 * [(first.sport, signed(keys, open_more(1, 2), 1, RELAYED), b"")]
        + 3 * [(first.sport, signed(keys, refuse(3), 2, RELAYED), b"")]
    )


def test_another_subflow_carries_it_if_the_first_is_gone_and_a_lost_copy_does_not_matter(pair):
    agent = pair.client.start_agent()
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(1, 1))
    pair.connect()
    pair.joins_work(1)
    second = pair.wire.syns()[1]
    pair.wire.tell(second, signed(pair.wire.keys, refuse(1), 1))
    pair.server.has_subflows(1)
    relay(pair, {3: refuse(3)})
    pair.wire.drops = lambda ack: not ack.flags & SYN and ack.mptcp_option(15) and len(pair.wire.signed_frames) < 3
    pair.wire.tell(second, signed(pair.wire.keys, open_more(1, 2), 2))
    agent.reaches(subflows_refused=2, commands_replayed=0)
    assert [parse(frame).dport for frame in pair.wire.signed_frames] == 3 * [second.sport]


def test_a_syn_that_tcp_did_not_accept_is_not_relayed(pair):
    def preceded_by_a_stray(syn):
        if syn.is_join:
            pair.wire.inject(replace(in_place_of_path_info(syn, refuse(2)), seq=syn.seq ^ 1 << 31, flags=SYN | RST))
        return syn

    pair.client.start_agent()
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(1, 1))
    pair.wire.rewrites_syn = preceded_by_a_stray
    pair.connect()
    pair.server_agent.reaches(joins_accepted=1, relays_accepted=0)
