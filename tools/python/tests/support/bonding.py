"""What the tests ask of a testbed's host and server."""

import contextlib
import itertools
import os
import select
import socket

from support.system import finish, progress

from scmptcp.lab.host import set_sysctl
from scmptcp.waiting import wait_for

TIMEOUT_S = 40
# The least, a full packet of either family, and one that needs fragments.
PAYLOAD_BYTES = (1, 1452, 1472, 4000)
ICMP_HEADER_BYTES = 8


def datagram_socket(host, ipv6=False, protocol=0):
    with host.namespace():
        sock = socket.socket(socket.AF_INET6 if ipv6 else socket.AF_INET, socket.SOCK_DGRAM, protocol)
    sock.bind((host.address(ipv6=ipv6), 0))
    return sock


def _delivered(sender, receiver, message, destination):
    """Sends until something arrives, since a full queue may drop it. Returns that and its source."""

    def attempt():
        sender.sendto(message, destination)
        return select.select([receiver], [], [], 0.5)[0] and receiver.recvfrom(65535)

    return wait_for(f"{len(message)} bytes to reach {destination[0]}", attempt, TIMEOUT_S, 0)


def assert_udp_and_icmp_pass(bed):
    """Both arrive unchanged, from their own source, in both directions and families."""
    with bed.host.namespace():
        set_sysctl("ipv4/ping_group_range", "0 0")
    for ipv6, size in itertools.product((False, True), PAYLOAD_BYTES):
        payload = os.urandom(size)
        with datagram_socket(bed.host, ipv6) as near, datagram_socket(bed.server, ipv6) as far:
            for sender, receiver in ((near, far), (far, near)):
                assert _delivered(sender, receiver, payload, receiver.getsockname()) == (payload, sender.getsockname())
        protocol, request, reply = (socket.IPPROTO_ICMPV6, 128, 129) if ipv6 else (socket.IPPROTO_ICMP, 8, 0)
        with datagram_socket(bed.host, ipv6, protocol) as pinger:
            message, server = bytes([request]).ljust(ICMP_HEADER_BYTES, b"\0") + payload, bed.server.address(ipv6=ipv6)
            answer, source = _delivered(pinger, pinger, message, (server, 0))
            assert (answer[0], answer[ICMP_HEADER_BYTES:], source[0]) == (reply, payload, server)


@contextlib.contextmanager
def steady_traffic(bed, mbps):
    """Runs TCP down over IPv4 and up over IPv6, which must end intact. Gives a check that everything passes now."""
    transfers = [bed.start_transfer(download=not ipv6, ipv6=ipv6, demand_mbps=mbps) for ipv6 in (False, True)]

    def assert_all_pass():
        assert_udp_and_icmp_pass(bed)
        for transfer in transfers:
            progress(transfer, 30_000)

    yield assert_all_pass
    finish(*transfers)


def await_data_on(bed, *indices, more_bytes=100_000):
    """Waits until each of these links has brought the terminal far more than probes and acknowledgements would."""
    goals = {index: bed.counters(index).octets + more_bytes for index in indices}
    wait_for(
        f"data on the links {indices}",
        lambda: all(bed.counters(index).octets >= goal for index, goal in goals.items()),
        TIMEOUT_S,
    )


def assert_survives_cuts(bed, bond, carrier):
    """Each of two links is cut and restored in turn, so the second cut also proves that the first link came back."""
    with steady_traffic(bed, mbps=2) as assert_all_pass:
        assert_all_pass()
        for index in (0, 1):
            bed.cut(index, carrier=carrier)
            assert_all_pass()
            wait_for("the cut to be reported", lambda index=index: bond.states()[index] == "down", TIMEOUT_S)
            bed.restore(index)
            bond.await_links()
        assert_all_pass()
    assert bond.terminal.peer()["connections"] == 1
