"""When SYNs enter and leave a switch, by the kernel's timestamps on its ports."""

import contextlib
import socket
import struct
from collections.abc import Sequence
from typing import Self

_ETH_P_ALL = 3
_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("ll")
# The EtherType, the IPv4 protocol, and TCP's source port and flags. The lab's hosts send no IP options.
_HEADERS = struct.Struct("!12xH9xB10xH11xB")
_IPV4, _SYN = 0x0800, 0x02


class SynClock:
    """Listens on a switch's interfaces. Frames wait in the kernel until `waits_ms`, so it suits a few hundred."""

    def __init__(self, interfaces: Sequence[str]) -> None:
        self._sockets = []
        for name in interfaces:
            sock = socket.socket(socket.AF_PACKET, socket.SOCK_RAW | socket.SOCK_NONBLOCK)
            self._sockets.append(sock)
            sock.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
            sock.bind((name, _ETH_P_ALL))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        for sock in self._sockets:
            sock.close()

    def waits_ms(self) -> dict[int, float]:
        """For each source port, the time from its first SYN's arrival to its first SYN's departure."""
        arrived_ns: dict[int, int] = {}
        left_ns: dict[int, int] = {}
        for sock in self._sockets:
            with contextlib.suppress(BlockingIOError):
                while True:
                    frame, [(_, _, stamp)], _, address = sock.recvmsg(_HEADERS.size, socket.CMSG_SPACE(_TIMESPEC.size))
                    ether_type, protocol, port, flags = _HEADERS.unpack(frame.ljust(_HEADERS.size, b"\0"))
                    if (ether_type, protocol, flags) == (_IPV4, socket.IPPROTO_TCP, _SYN):
                        seconds, nanoseconds = _TIMESPEC.unpack(stamp)
                        times = left_ns if address[2] == socket.PACKET_OUTGOING else arrived_ns
                        times.setdefault(port, seconds * 10**9 + nanoseconds)
        return {port: (left_ns[port] - at_ns) / 1e6 for port, at_ns in arrived_ns.items() if port in left_ns}
