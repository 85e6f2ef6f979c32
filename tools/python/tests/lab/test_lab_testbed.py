"""The terminal's testbed, without the tunnel. A busy machine only slows it, so no rate has a floor."""

import socket
import time

import pytest
from support.bonding import datagram_socket
from support.system import until

from scmptcp import link_traces
from scmptcp.lab import profiles, sockets
from scmptcp.lab.profiles import Profile
from scmptcp.lab.testbed import HUB_ADDRESS, has_carrier, terminal_address

QUICK = Profile(100, 100, 2)


def send_numbers(sender, receiver, count, size=100):
    """Returns the receiving socket."""
    with datagram_socket(sender) as near:
        far = datagram_socket(receiver)
        far.settimeout(30)
        for number in range(count):
            near.sendto(number.to_bytes(size, "big"), far.getsockname())
    return far


def numbers(sock, count):
    with sock:
        return [int.from_bytes(sock.recv(2000), "big") for _ in range(count)]


def test_each_direction_has_its_own_rate_and_queue(make_testbed):
    bed = make_testbed([Profile(100, 0.8, 2)])
    bed.route_over(0)
    assert numbers(send_numbers(bed.server, bed.host, 60, 1000), 60) == list(range(60))

    began = time.monotonic()
    assert numbers(send_numbers(bed.host, bed.server, 200, 1000), 20) == list(range(20))
    assert time.monotonic() - began >= 20 * 8000 / 0.8e6
    assert bed.counters(0, down=False).dropped > 0 == bed.counters(0).dropped


def test_the_seed_picks_the_packets_that_are_lost(make_testbed):
    def survivors(seed):
        bed = make_testbed([Profile(100, 100, 2, loss_percent=30)], seed=seed)
        bed.route_over(0)
        far = send_numbers(bed.server, bed.host, 150)
        until("each packet's fate", lambda: bed.counters(0).packets + bed.counters(0).lost == 150)
        return numbers(far, bed.counters(0).packets)

    first = survivors(1)
    assert 90 <= len(first) <= 120
    assert first == survivors(1) != survivors(2)


def test_each_direction_carries_what_its_trace_has_chances_for(make_testbed, tmp_path):
    def trace(chances):
        """They come at 0.3 s, and no more for ten minutes."""
        (tmp_path / "rate").write_text("300\n" * chances + "600000\n" * 200_000)
        return link_traces.read_rate(tmp_path / "rate")

    link = profiles.of_traces(link_traces.Variation(trace(20), up_rate=trace(10)))

    def delivered():
        bed = make_testbed([link])
        bed.route_over(0)
        with datagram_socket(bed.server) as far, datagram_socket(bed.host) as near:
            bed.rewind()
            for sender, receiver in [(far, near), (near, far)] * 50:
                # With its headers, half a chance.
                sender.sendto(bytes(708), receiver.getsockname())
            time.sleep(0.6)
        return bed.counters(0).packets, bed.counters(0, down=False).packets

    until("a replay that was not held up", lambda: delivered() == (40, 20))


@pytest.mark.parametrize("carrier", [False, True])
def test_a_cut_link_carries_nothing_until_it_is_restored(make_testbed, carrier):
    bed = make_testbed([QUICK])
    bed.route_over(0)
    bed.cut(0, carrier=carrier)
    until("the carrier's report", lambda: has_carrier(bed.terminal, "link0") == carrier)
    send_numbers(bed.server, bed.host, 5).close()
    until("the packets to be lost", lambda: bed.counters(0).lost + bed.counters(0).dropped == 5)
    bed.restore(0)
    until("the carrier", lambda: has_carrier(bed.internet, "link0"))
    assert numbers(send_numbers(bed.server, bed.host, 3), 3) == [0, 1, 2]
    assert bed.counters(0).packets == 3


def test_the_middlebox_strips_mptcp_on_its_own_link_only(make_testbed):
    bed = make_testbed([QUICK, QUICK])
    bed.strip_mptcp(1)

    def mptcp_socket(host, address):
        with host.namespace():
            sock = socket.socket(proto=socket.IPPROTO_MPTCP)
        sock.settimeout(30)
        sock.bind((address, 0))
        return sock

    with mptcp_socket(bed.hub, HUB_ADDRESS) as listener:
        listener.listen()
        for index, multipath in enumerate((True, False)):
            with mptcp_socket(bed.terminal, terminal_address(index)) as client:
                client.connect(listener.getsockname())
                assert (sockets.token(client) is not None) == multipath


def test_the_splitter_shares_by_weight_restores_the_order_and_gives_up_on_a_lost_packet(make_testbed):
    bed = make_testbed([QUICK, Profile(100, 100, 12)])
    bed.split([2, 1])
    assert sorted(numbers(send_numbers(bed.server, bed.host, 90), 90)) == list(range(90))
    assert [bed.counters(index).packets for index in (0, 1)] == [60, 30]
    until("a burst that was not held up", lambda: numbers(send_numbers(bed.server, bed.host, 9), 9) == list(range(9)))

    bed.cut(1, carrier=True)
    assert numbers(send_numbers(bed.server, bed.host, 30), 20)[-1] >= 28
