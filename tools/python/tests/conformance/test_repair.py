"""Subflows that are lost, die in silence, or are closed under traffic."""

import time

import pytest
from support.agent_frames import BACKUP, FIN, RST, open_more, refuse
from support.agent_hosts import until

MP_PRIO = 5


@pytest.mark.parametrize("family", ["ipv4", "ipv6"])
def test_the_only_subflow_comes_back_after_each_reset(pair):
    client = pair.start("client")
    pair.connect()
    pair.wire.reset(pair.wire.syns()[0])
    pair.joins_work(1)
    pair.exchange()
    pair.wire.reset(pair.wire.syns()[1])
    pair.joins_work(2)
    pair.exchange()
    client.reaches(joins_established=2)


def test_a_receiver_replaces_a_subflow_that_died_in_silence(pair):
    client = pair.start("client")
    pair.connect()
    first = pair.wire.syns()[0]
    pair.wire.drops = lambda segment: first.sport in (segment.sport, segment.dport)
    pair.far.sendall(b"news")
    assert pair.near.recv(4) == b"news"
    client.reaches(subflows_silent=1, subflows_lost=1)
    assert pair.client.has_subflows(1)[0][1] != first.sport


@pytest.mark.emulated_only
def test_a_pair_whose_join_got_no_answer_is_tried_again(new_pair):
    pair = new_pair("client", taps=(2, 1))
    pair.start("client")
    pair.wire.drops = lambda segment: segment.is_join and len(pair.wire.syns()) <= 2
    pair.connect()
    pair.joins_work(1)


def test_a_busy_subflow_is_made_a_backup_before_it_is_closed(pair):
    client = pair.start("client")
    pair.connect()
    pair.command(open_more(1, 1), 1, flags=BACKUP)
    pair.joins_work(1)
    first, seen = pair.wire.syns()[0], []

    def slow_link(segment):
        if segment.sport == first.sport and (priority := segment.mptcp_option(MP_PRIO)) and priority[2] & 1:
            seen.append("backup")
        elif segment.sport == first.sport and segment.flags & (FIN | RST):
            seen.append("closed")
        time.sleep(0.01 * bool(segment.data))

    pair.wire.drops = slow_link
    with pair.traffic("upload") as arrived:
        until("a long round trip", lambda: len(arrived) >= 2)
        pair.insist(client, refuse(1), 2, subflows_refused=1)
        until("its end", lambda: "closed" in seen)
    assert seen[0] == "backup"
