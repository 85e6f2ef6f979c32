"""What the kernel says about a TCP or MPTCP socket. The layouts are those of linux/mptcp.h and linux/tcp.h."""

import ctypes
import fcntl
import ipaddress
import socket
import struct
from dataclasses import dataclass

_SOL_MPTCP = 284
_MPTCP_INFO, _MPTCP_TCPINFO, _MPTCP_SUBFLOW_ADDRS = 1, 2, 3
_SIOCOUTQNSD = 0x894B
_TCP_ESTABLISHED = 1
_MAX_SUBFLOWS = 32
_SOCKADDR_BYTES = 128

_SUBFLOW_DATA = struct.Struct("IIII")
# state, retransmits, snd_mss, rtt, snd_cwnd, bytes_acked and notsent_bytes of struct tcp_info.
_TCP_INFO = struct.Struct("BxB13xI48xI8xI36xQ16xI")

# Python's getsockopt cannot pass a request in, and returns at most 1 KiB.
_libc = ctypes.CDLL(None, use_errno=True)


@dataclass(frozen=True)
class Subflow:
    """An established subflow, seen from one of its ends."""

    src: str
    src_port: int
    dst: str
    dst_port: int

    def backwards(self) -> "Subflow":
        return Subflow(self.dst, self.dst_port, self.src, self.src_port)


@dataclass(frozen=True)
class SendState:
    """The sending side of one TCP connection or subflow."""

    established: bool
    timed_out: bool
    segment_bytes: int
    bytes_per_s: float
    acked_bytes: int
    unsent_bytes: int
    rtt_us: int


def _per_subflow(sock: socket.socket, option: int, entry_bytes: int) -> list[bytes] | None:
    """Returns an entry for each subflow, or None if the socket is plain TCP or has fallen back to it."""
    size = ctypes.c_uint32(_SUBFLOW_DATA.size + _MAX_SUBFLOWS * entry_bytes)
    buffer = ctypes.create_string_buffer(_SUBFLOW_DATA.pack(_SUBFLOW_DATA.size, 0, 0, entry_bytes), size.value)
    if _libc.getsockopt(sock.fileno(), _SOL_MPTCP, option, buffer, ctypes.byref(size)) != 0:
        return None
    entries = buffer.raw[_SUBFLOW_DATA.size : size.value]
    return [entries[start : start + entry_bytes] for start in range(0, len(entries), entry_bytes)]


def send_states(sock: socket.socket) -> list[SendState]:
    infos = _per_subflow(sock, _MPTCP_TCPINFO, _TCP_INFO.size)
    if infos is None:
        infos = [sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)]
    return [
        SendState(state == _TCP_ESTABLISHED, timeouts > 0, mss, cwnd * mss * 1e6 / max(rtt, 1), acked, unsent, rtt)
        for state, timeouts, mss, rtt, cwnd, acked, unsent in map(_TCP_INFO.unpack, infos)
    ]


def unassigned_bytes(sock: socket.socket) -> int:
    """The bytes written to an MPTCP socket and not yet given to a subflow; for TCP, those not yet sent."""
    return int(struct.unpack("i", fcntl.ioctl(sock, _SIOCOUTQNSD, bytes(4)))[0])


def token(sock: socket.socket) -> str | None:
    """This end's token as 8 hex digits, or None if the connection is not MPTCP."""
    try:
        info = sock.getsockopt(_SOL_MPTCP, _MPTCP_INFO, 16)
    except OSError:
        return None
    return f"{struct.unpack_from('I', info, 12)[0]:08x}"


def _endpoint(sockaddr: bytes) -> tuple[str, int]:
    port = int.from_bytes(sockaddr[2:4], "big")
    if struct.unpack_from("H", sockaddr)[0] == socket.AF_INET:
        return str(ipaddress.IPv4Address(sockaddr[4:8])), port
    address = ipaddress.IPv6Address(sockaddr[8:24])
    return str(address.ipv4_mapped or address), port


def subflows(sock: socket.socket) -> list[Subflow]:
    """The established subflows. A plain TCP connection counts as one."""
    return list(subflow_states(sock))


def subflow_states(sock: socket.socket) -> dict[Subflow, SendState]:
    while True:
        # Addresses and states come from two calls, so read again if a subflow came or went between them.
        entries = _per_subflow(sock, _MPTCP_SUBFLOW_ADDRS, 2 * _SOCKADDR_BYTES)
        states = send_states(sock)
        if entries == _per_subflow(sock, _MPTCP_SUBFLOW_ADDRS, 2 * _SOCKADDR_BYTES):
            break
    if entries is None:
        return {Subflow(*sock.getsockname()[:2], *sock.getpeername()[:2]): states[0]} if states[0].established else {}
    return {
        Subflow(*_endpoint(entry[:_SOCKADDR_BYTES]), *_endpoint(entry[_SOCKADDR_BYTES:])): state
        for entry, state in zip(entries, states, strict=False)
        if state.established
    }


def mark(sock: socket.socket, dscp: int) -> None:
    """Has a socket's packets carry a DSCP. Linux's MPTCP takes that only for IPv4."""
    ipv6 = sock.family == socket.AF_INET6
    level, option = (socket.IPPROTO_IPV6, socket.IPV6_TCLASS) if ipv6 else (socket.IPPROTO_IP, socket.IP_TOS)
    sock.setsockopt(level, option, dscp << 2)
