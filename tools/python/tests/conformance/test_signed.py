"""Commands in mid-connection."""

import re

import pytest
from support.agent_frames import BACKUP, FROM_ADDRESS, open_more, refuse, signed
from support.agent_hosts import PORT, until


def test_the_test_signs_as_the_protocol_says():
    keys = bytes.fromhex("01020304050607081112131415161718")
    assert signed(keys, open_more(1, 1), 1).hex() == "1e10f191000000013805cc0d721a4731"
    assert signed(keys, open_more(1, 1), 0x10001).hex() == "1e10f19100000001735be0d4b7e0ce7f"


@pytest.mark.parametrize(
    ("kind", "family", "peer"),
    [("upload", "ipv4", "agent"), ("download", "ipv6", "unmodified"), ("idle", "mapped", "agent")],
)
def test_open_and_close_with_the_first_subflow_gone(pair, kind):
    client = pair.start("client")
    pair.connect()
    with pair.traffic(kind):
        pair.insist(client, open_more(2, 1), 1, commands_obeyed=1, joins_established=2)
        pair.joins_work(2)
        pair.insist(client, refuse(1), 2, via=1, commands_obeyed=2, subflows_refused=1)
        pair.insist(client, open_more(1, 1), 3, via=2, commands_unknown_path=1)
        pair.insist(client, open_more(1, 3), 4, via=1, joins_established=3)
        pair.insist(client, refuse(2), 5, via=2, subflows_refused=2)
    pair.exchange()
    syns = pair.wire.syns()
    assert [syn.path_id for syn in syns] == [1, 2, 3, 4]
    assert {port for _, port, _ in pair.client.has_subflows(2)} == {syns[2].sport, syns[3].sport}
    pair.server.has_subflows(2)


@pytest.mark.parametrize("family", ["ipv4", "ipv6"])
def test_a_closed_pair_is_opened_again_by_its_address_id(new_pair, family):
    pair = new_pair("client", family, taps=(2, 1))
    client = pair.start("client")
    pair.connect()
    pair.joins_work(1)
    pair.command(refuse(1), 1)
    client.reaches(subflows_refused=1)
    pair.command(open_more(1, 2), 2, via=1, flags=FROM_ADDRESS, address_id=0)
    pair.joins_work(2)
    pair.command(refuse(2), 3, via=1)
    client.reaches(subflows_refused=2)
    pair.command(open_more(1, 3), 4, via=2, flags=FROM_ADDRESS, address_id=1)
    client.reaches(joins_established=3)
    pair.exchange()
    assert [syn.src for syn in pair.wire.syns()] == [pair.client.address(i, pair.ipv6) for i in (0, 1, 0, 1)]


def test_only_the_subflows_ordered_as_backups_are_backups(pair, implementation):
    client = pair.start("client")
    pair.connect()
    for counter, flags in enumerate([BACKUP, 0, BACKUP], 1):
        pair.command(open_more(1, 1), counter, flags=flags)
        pair.joins_work(counter)
    client.reaches(commands_obeyed=3)
    syns = pair.wire.syns()

    def backups(host, flag):
        sockets = re.findall(
            r"\.\d+:(\d+) +\S+:(\d+) .*tcp-ulp-mptcp flags:(\w+)", host.run("ss -HtniO state established")
        )
        return {int(port) for *ports, flags in sockets if flag in flags for port in ports} - {PORT}

    wanted = {syns[1].sport, syns[3].sport}
    until("both ends to agree", lambda: backups(pair.client, "b") == backups(pair.server, "B") == wanted)
    assert implementation == "minimum" or [syn.mptcp_option(1)[2] & 1 for syn in syns[1:]] == [1, 0, 1]


def test_commands_go_on_beyond_65535_and_none_counts_twice(pair):
    client = pair.start("client")
    pair.connect()
    for count, counter in enumerate([0xFFFF, 0x10000, 0x1FFFF, 0x20005], 1):
        pair.command(open_more(1, 1), counter)
        client.reaches(commands_obeyed=count)
    for counter in (0x20005, 0x1FFFF, 6, 0x10005):
        pair.command(open_more(1, 1), counter)
    client.reaches(commands_obeyed=4, commands_replayed=2, commands_forged=2)


def test_a_command_before_any_data_causes_no_fallback(pair):
    client = pair.start("client")
    pair.connect(rounds=0)
    pair.command(open_more(1, 1), 1)
    pair.exchange()
    client.reaches(joins_established=1)
    assert pair.mishaps() == {}


@pytest.mark.parametrize(("syn_cookies", "family"), [(1, "ipv6"), (2, "ipv4")], ids=["plain", "syn-cookies"])
def test_the_server_checks_commands_too_and_has_no_path_to_close(new_pair, syn_cookies, family):
    pair = new_pair("server", family)
    pair.server.sysctl("ipv4/tcp_syncookies", syn_cookies)
    server = pair.start("server")
    pair.connect()
    for to_server in (True, False):
        pair.wire.tell(pair.wire.syns()[0], signed(pair.wire.keys, refuse(1), 1, to_server=to_server), to_server=True)
    server.reaches(commands_unknown_path=1, commands_reflected=1, commands_forged=0)
    pair.exchange()
