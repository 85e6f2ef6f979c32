"""SYNs from one lab host to another, at a set rate and up to a set number. It works only inside a sandbox."""

import ipaddress
import socket
import struct
import threading
import time
from typing import Literal

from scmptcp.errors import LauncherError
from scmptcp.lab import processes, sandbox
from scmptcp.lab.host import Host

Forgery = Literal["nothing", "addresses", "stations", "destinations"]

MAX_SYNS = 2_000_000
# Below the ports that Linux chooses, so that the sender's own connections meet none of them.
_PORTS = range(1024, 32768)
# Set aside for benchmarks by RFC 2544. No lab host has a route to it.
_FORGED = ipaddress.IPv4Network("198.18.0.0/16")
_MSS_AND_MP_CAPABLE = bytes.fromhex("020405b41e040101")
_PAUSE_S = 0.002


def _checksum(data: bytes) -> bytes:
    return (0xFFFF - (int.from_bytes(data) % 0xFFFF or 0xFFFF)).to_bytes(2)


class Flood:
    """Each SYN offers MPTCP, and is a new flow. Sending begins with `start`, in a thread."""

    def __init__(
        self, sender: Host, receiver: Host, port: int, per_s: int, count: int, forge: Forgery = "nothing"
    ) -> None:
        sandbox.require_inside()
        if not 0 < count <= MAX_SYNS or per_s <= 0:
            raise LauncherError(f"a flood has 1 to {MAX_SYNS} SYNs at a rate above 0, not {count} at {per_s} a second")
        self.sent = 0
        self.seconds = 0.0
        self._ends = [
            (bytes.fromhex(host.interfaces[0].mac.replace(":", "")), socket.inet_aton(host.address()))
            for host in (sender, receiver)
        ]
        self._port, self._per_s, self._count, self._forge = port, per_s, count, forge
        with sender.namespace():
            self._socket = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
            self._socket.bind((sender.interfaces[0].name, 0))
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="flood", daemon=True)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        self._socket.close()

    def _frame(self, number: int) -> bytes:
        (src_mac, src), (dst_mac, dst) = self._ends
        if self._forge in ("addresses", "stations"):
            src = _FORGED[number % _FORGED.num_addresses].packed
        unknown_mac = b"\x06\0" + number.to_bytes(4)
        src_mac = unknown_mac if self._forge == "stations" else src_mac
        dst_mac = unknown_mac if self._forge == "destinations" else dst_mac
        head = struct.pack("!HHIIBBH", _PORTS[number % len(_PORTS)], self._port, number, 0, 7 << 4, 0x02, 64240)
        tail = bytes(2) + _MSS_AND_MP_CAPABLE
        tcp = head + _checksum(src + dst + struct.pack("!HH", socket.IPPROTO_TCP, 28) + head + tail) + tail
        ip = struct.pack("!BBHHHBB", 0x45, 0, 20 + len(tcp), 0, 0x4000, 64, socket.IPPROTO_TCP)
        return dst_mac + src_mac + b"\x08\0" + ip + _checksum(ip + src + dst) + src + dst + tcp

    def _run(self) -> None:
        processes.favour(threading.get_native_id())
        began, tried = time.monotonic(), 0
        # A sender that cannot keep up still ends in twice the time.
        while tried < self._count and self.seconds < 2 * self._count / self._per_s and not self._stopping.is_set():
            due = min(self._count, 1 + int((time.monotonic() - began) * self._per_s))
            for number in range(tried, due):
                try:
                    self._socket.send(self._frame(number))
                    self.sent += 1
                except OSError:
                    continue  # The link's queue is full.
            tried, self.seconds = due, time.monotonic() - began
            time.sleep(_PAUSE_S)
