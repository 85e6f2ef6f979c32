"""Commands in mid-connection, on real connections."""

import os
import signal
from dataclasses import replace

import pytest
from support.agent_frames import BACKUP, FROM_ADDRESS, NOP, RELAYED, open_more, refuse, signed
from support.agent_hosts import until

TRAFFIC = ["upload", "download", "idle"]


def command(pair, control, counter, via=0, **fields):
    pair.wire.tell(pair.wire.syns()[via], signed(pair.wire.keys, control, counter, **fields))


def mishaps(pair):
    """The fallbacks and resets that either kernel has counted."""
    return {
        name: value
        for host in (pair.client, pair.server)
        for name, value in host.mptcp_counters().items()
        if value and any(word in name for word in ("Fallback", "Rst", "Fail", "Infinite"))
    }


def test_the_test_signs_as_the_protocol_says():
    keys = bytes.fromhex("01020304050607081112131415161718")
    assert signed(keys, open_more(1, 1), 1).hex() == "1e10f191000000013805cc0d721a4731"


@pytest.mark.parametrize(("kind", "family"), zip(TRAFFIC, ["ipv4", "ipv6", "mapped"], strict=True))
def test_open_and_close_with_the_first_subflow_gone(pair, kind, family):
    agent = pair.client.start_agent()
    pair.connect(family)
    with pair.traffic(kind):
        for _ in range(5):
            command(pair, open_more(2, 1), 1)
        agent.reaches(commands_obeyed=1, commands_replayed=4, joins_established=2)
        pair.joins_work(2)
        command(pair, refuse(1), 2, via=1)
        agent.reaches(commands_obeyed=2, subflows_refused=1)
        command(pair, open_more(1, 1), 3, via=2)
        agent.reaches(commands_unknown_path=1)
        command(pair, open_more(1, 3), 4, via=1)
        agent.reaches(joins_established=3)
        command(pair, refuse(2), 5, via=2)
        agent.reaches(subflows_refused=2)
    pair.exchange()
    syns = pair.wire.syns()
    assert [syn.path_id for syn in syns] == [1, 2, 3, 4]
    assert {port for _, port, _ in pair.client.has_subflows(2)} == {syns[2].sport, syns[3].sport}


def test_a_closed_pair_is_opened_again_by_its_address_id(new_pair):
    pair = new_pair(2, 1)
    agent = pair.client.start_agent()
    pair.connect()
    pair.joins_work(1)
    command(pair, refuse(1), 1)
    agent.reaches(subflows_refused=1)
    command(pair, open_more(1, 2), 2, via=1, flags=FROM_ADDRESS, address_id=0)
    pair.joins_work(2)
    command(pair, refuse(2), 3, via=1)
    agent.reaches(subflows_refused=2)
    command(pair, open_more(1, 3), 4, via=2, flags=FROM_ADDRESS, address_id=1)
    agent.reaches(joins_established=3)
    pair.exchange()
    assert [syn.src for syn in pair.wire.syns()] == [pair.client.address(i) for i in (0, 1, 0, 1)]


def test_only_the_subflows_ordered_as_backups_are_backups(pair):
    agent = pair.client.start_agent()
    pair.connect()
    for counter, flags in enumerate([BACKUP, 0, BACKUP], 1):
        command(pair, open_more(1, 1), counter, flags=flags)
        agent.reaches(joins_established=counter)
    assert [syn.mptcp_option(1)[2] & 1 for syn in pair.wire.syns()[1:]] == [1, 0, 1]


def test_bad_commands_are_ignored_and_counted_by_their_fault(pair):
    agent = pair.client.start_agent()
    pair.connect()
    keys, more = pair.wire.keys, open_more(1, 1)
    good = signed(keys, more, 9)
    expected = {"commands_obeyed": 0}
    for option, counter in [
        (signed(keys[8:] + keys[:8], more, 9), "commands_forged"),
        (good[:3] + open_more(2, 1)[3:] + good[4:], "commands_forged"),
        (good[:4] + bytes([RELAYED]) + good[5:], "commands_forged"),
        (signed(keys, more, 9, to_server=True), "commands_reflected"),
        (signed(keys, more, 0), "commands_replayed"),
        (signed(keys, more, 9, flags=4), "commands_malformed"),
        (b"\x1e\x0c" + good[2:12], "commands_malformed"),
        (good + good, "commands_malformed"),
        (more, "commands_malformed"),
        (signed(keys, open_more(1, 7), 1), "commands_unknown_path"),
        (signed(keys, more, 2, flags=FROM_ADDRESS, address_id=200), "commands_unknown_address"),
        (signed(keys, open_more(0, 1), 3), "commands_bad_count"),
        (signed(keys, refuse(1), 5), "commands_last_subflow"),
        (signed(keys, more, 4), "commands_replayed"),
    ]:
        pair.wire.tell(pair.wire.syns()[0], option)
        expected[counter] = expected.get(counter, 0) + 1
        agent.reaches(**expected)
    pair.wire.tell(pair.wire.syns()[0], NOP + good + 3 * NOP)
    agent.reaches(commands_obeyed=1, joins_established=1)
    pair.exchange()


@pytest.mark.parametrize("syn_cookies", [1, 2], ids=["plain", "syn-cookies"])
def test_the_server_learns_the_keys_too_and_no_key_is_logged(capfd, new_pair, syn_cookies):
    pair = new_pair()
    pair.server.sysctl("ipv4/tcp_syncookies", syn_cookies)
    server = pair.server.start_agent()
    pair.connect()
    for to_server in (True, False):
        pair.wire.tell(pair.wire.syns()[0], signed(pair.wire.keys, refuse(1), 1, to_server=to_server), to_server=True)
    server.reaches(commands_unknown_path=1, commands_reflected=1, commands_forged=0)
    log = capfd.readouterr().err
    assert "signed command 1" in log
    assert not any(key.hex() in log or key[::-1].hex() in log for key in (pair.wire.keys[:8], pair.wire.keys[8:]))


def test_a_command_for_a_connection_without_keys_or_for_none_is_counted(pair):
    pair.connect()
    agent = pair.client.start_agent()
    command(pair, open_more(1, 1), 1)
    sample = pair.wire.sample(pair.wire.syns()[0])
    pair.wire.inject(replace(sample, dport=9, options=signed(pair.wire.keys, open_more(1, 1), 1)))
    agent.reaches(commands_without_keys=1, commands_unsolicited=1, commands_obeyed=0)


def test_a_flood_of_forgeries_costs_no_handshake_its_command(pair):
    agent = pair.client.start_agent()
    pair.connect()
    flooded, keys = pair.wire.syns()[0], pair.wire.keys
    os.kill(agent.process.pid, signal.SIGSTOP)
    for counter in range(3000):
        pair.wire.tell(flooded, signed(bytes(16), open_more(1, 1), counter))
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(2, 1))
    pair.connect()
    os.kill(agent.process.pid, signal.SIGCONT)
    counters = agent.reaches(joins_established=2, commands_obeyed=1, reports_lost=0)
    assert counters["commands_flooded"] > 2000
    agent.reaches(commands_forged=3000 - counters["commands_flooded"])

    def obeyed():
        pair.wire.tell(flooded, signed(keys, open_more(1, 1), 1))
        return agent.counters()["commands_obeyed"] == 2

    until("a true command after the flood", obeyed)


@pytest.mark.parametrize("kind", TRAFFIC)
def test_the_ack_does_no_harm_even_if_tcp_sees_it(new_pair, kind):
    pair = new_pair()
    pair.connect()
    with pair.traffic(kind):
        for ahead in [0, 1, 1448, 30000, 2**20] * 8:
            for to_server in (False, True):
                pair.wire.tell(pair.wire.syns()[0], signed(pair.wire.keys, refuse(1), 1), to_server, ahead)
    pair.exchange()
    assert mishaps(pair) == {}


@pytest.mark.parametrize("with_agent", [False, True])
def test_before_any_data_only_the_filter_keeps_the_ack_from_causing_a_fallback(pair, with_agent):
    agent = with_agent and pair.client.start_agent()
    pair.connect(rounds=0)
    command(pair, open_more(1, 1), 1)
    assert bool(mishaps(pair)) != with_agent
    if agent:
        pair.exchange()
        agent.reaches(joins_established=1)
