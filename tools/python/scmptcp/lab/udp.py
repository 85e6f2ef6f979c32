"""UDP at a constant rate, which does not yield to anything."""

import contextlib
import socket
import time
from collections import Counter

from scmptcp.lab import sockets
from scmptcp.lab.host import Host

ACCESS_HEADROOM = 1.25
"""An access link this much faster than its stream never limits it, and spreads each tick's burst over the tick."""

_ETHERNET_BYTES, _IP_AND_UDP_BYTES = 14, 28
# The controller never steers what goes to sFlow's port.
_BACKGROUND_PORT = 6343
_SO_RCVBUFFORCE = 33
_RECEIVE_BUFFER_BYTES = 16 << 20
# After a stall of ours, more than this would overflow the access link's queue and look like a loss in the network.
_MAX_BURST_S = 0.15


class UdpStream:
    """Sends full-sized datagrams for `duration_s`, beginning `delay_s` from now.

    Rates count whole Ethernet frames, as a link's rate does. The pump advances it.
    """

    def __init__(
        self,
        sender: Host,
        receiver: Host,
        mbps: float,
        mtu: int,
        delay_s: float,
        duration_s: float,
        steerable: bool = False,
        port: int = 0,
        dscp: int = 0,
    ) -> None:
        """Unless it is steerable, it keeps its plain route, and goes to another port than the one given."""
        self.done = False
        self.sent_packets = 0
        self.received_packets = 0
        self._made_at = time.monotonic()
        self._delay_s, self._duration_s = delay_s, duration_s
        self._payload = bytes(mtu - _IP_AND_UDP_BYTES)
        self._frame_mbit = (mtu + _ETHERNET_BYTES) * 8e-6
        self._packets_per_s = mbps / self._frame_mbit
        self._due_packets = 0
        self._received_by_second: Counter[int] = Counter()
        self._sender, self._receiver = _open(sender, 0), _open(receiver, port if steerable else _BACKGROUND_PORT)
        sockets.mark(self._sender, dscp)
        # Several streams may end at that port of one host.
        self._receiver.connect(self._sender.getsockname())
        with contextlib.suppress(PermissionError):
            self._receiver.setsockopt(socket.SOL_SOCKET, _SO_RCVBUFFORCE, _RECEIVE_BUFFER_BYTES)
        self._destination = self._receiver.getsockname()

    @property
    def ends(self) -> tuple[str, str]:
        """The sender's address and port and the receiver's, as the controller's commands take them."""
        return _end(self._sender), _end(self._receiver)

    @property
    def offered_mbps(self) -> float:
        return self.sent_packets * self._frame_mbit / self._duration_s

    @property
    def delivered_mbps(self) -> float:
        return self.received_packets * self._frame_mbit / self._duration_s

    def delivered_mbit(self, second: int) -> float:
        """What arrived in one whole second, counted from the stream's making."""
        return self._received_by_second[second] * self._frame_mbit

    def advance(self) -> None:
        now_s = time.monotonic() - self._made_at
        due = round(max(0, min(now_s - self._delay_s, self._duration_s)) * self._packets_per_s)
        for _ in range(min(due - self._due_packets, 1 + int(_MAX_BURST_S * self._packets_per_s))):
            # What the host refuses was not offered.
            with contextlib.suppress(OSError):
                self._sender.sendto(self._payload, self._destination)
                self.sent_packets += 1
        self._due_packets = due
        with contextlib.suppress(BlockingIOError):
            while self._receiver.recv(1):
                self.received_packets += 1
                self._received_by_second[int(now_s)] += 1

    def abort(self, _reason: str) -> None:
        self.done = True
        self._sender.close()
        self._receiver.close()


def _end(sock: socket.socket) -> str:
    address, port = sock.getsockname()[:2]
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def _open(host: Host, port: int) -> socket.socket:
    address = host.address()
    with host.namespace():
        sock = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM)
    sock.setblocking(False)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, port != 0)
    sock.bind((address, port))
    return sock
