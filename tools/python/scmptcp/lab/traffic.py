"""Bulk transfers of random bytes over the hosts' own TCP and MPTCP, checked by SHA-256 at both ends.

One thread serves every transfer, through sockets made in the hosts' namespaces. It looks at each a few dozen times a
second, which costs far less than a pair of processes per transfer that wake for each packet.
"""

import errno
import hashlib
import math
import os
import socket
import threading
import time
from collections.abc import Generator
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from scmptcp.errors import LauncherError
from scmptcp.lab import backlog, processes, sockets
from scmptcp.lab.host import Host
from scmptcp.lab.progress import Pauses, Progress
from scmptcp.lab.udp import UdpStream

TICK_S = 0.025
_SAMPLE_S = 0.25
_SUBFLOW_SAMPLE_S = 0.5
_MAX_SUBFLOWS_NOTED = 256
# A paced sender that was held up makes up for no more than this, as with a live source and a short buffer.
_CATCH_UP_S = 1
_WRITE_BYTES_RANGE = (8 << 10, 1 << 20)


@dataclass(frozen=True)
class Plan:
    """What to transfer. With neither a size nor a duration, the transfer goes on until it is stopped."""

    size_bytes: int | None = None
    duration_s: float | None = None
    delay_s: float = 0
    mptcp: bool = True
    download: bool = False
    ipv6: bool = False
    port: int = 0
    dscp: int = 0
    """What both ends mark their packets with."""
    congestion_control: str | None = None
    """Another than the network's."""
    demand_mbps: float | None = None
    """The real rate at which the sender offers data. Without it, there is always more."""
    message_bytes: int | None = None
    """With a demand: the sender writes whole messages, and without Nagle's algorithm, as a live source would."""
    pooled_backlog: bool = False
    """Whether the sender bounds what is unsent on all subflows together, and not on each."""
    client_interface: int = 0
    server_interface: int = 0


class Transfer:
    """One connection from `client` to `server`. The client sends, unless the plan says to download."""

    def __init__(self, client: Host, server: Host, plan: Plan, congestion_control: str) -> None:
        self.client, self.server, self.plan = client, server, plan
        self.sent_bytes = 0
        self.received_bytes = 0
        self.intact = False
        self.error: str | None = None
        self.connect_s: float | None = None
        self.client_token: str | None = None
        self.server_token: str | None = None
        self.fell_back = False
        """Whether MPTCP was asked for and either end turned to plain TCP, in the handshake or later."""
        self.paused = False
        """Set this to keep the connection open but idle."""
        self.pauses = Pauses()
        """In delivery to the receiving application, from its first byte on."""

        self._congestion_control = congestion_control
        self._start_at = time.monotonic() + plan.delay_s
        self._stop_at = self._start_at + (math.inf if plan.duration_s is None else plan.duration_s)
        self._sent_hash, self._received_hash = hashlib.sha256(), hashlib.sha256()
        self._delivered = Progress(_SAMPLE_S)
        self._acked: dict[sockets.Subflow, Progress] = {}
        self._rtts_us: dict[sockets.Subflow, Progress] = {}
        self._acked_at = -math.inf
        self._credit_bytes, self._credited_at = 0.0, self._start_at
        self._client_socket: socket.socket | None = None
        self._last_subflows: list[sockets.Subflow] = []
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._steps = self._run()

    @property
    def done(self) -> bool:
        return self._done.is_set()

    def stop(self) -> None:
        """Sends no more. What was sent is still delivered and checked."""
        self._stop_at = -math.inf

    def wait(self, timeout_s: float = 60) -> "Transfer":
        if not self._done.wait(timeout_s):
            raise LauncherError(f"gave up after {timeout_s:g} s waiting for {self}")
        return self

    def subflows(self) -> list[sockets.Subflow]:
        """The subflows that the client's kernel has established; once all data is delivered, those it had then."""
        with self._lock:
            return sockets.subflows(self._client_socket) if self._client_socket else self._last_subflows

    def goodput_mbps(self, from_time: float, to_time: float) -> float:
        """The rate of delivery to the receiving application between two readings of time.monotonic()."""
        with self._lock:
            return self._delivered.mbps(from_time, to_time)

    def subflow_mbps(self, from_time: float, to_time: float) -> dict[sockets.Subflow, float]:
        """The same for what was acknowledged on each subflow that the sender has had, oldest first."""
        with self._lock:
            return {subflow: acked.mbps(from_time, to_time) for subflow, acked in self._acked.items()}

    def rtt_ms(self, subflow: sockets.Subflow, when: float) -> float | None:
        """The sender's smoothed round trip on one of those subflows."""
        with self._lock:
            rtt_us = self._rtts_us[subflow].last_by(when)
            return rtt_us / 1000 if rtt_us else None

    def __repr__(self) -> str:
        progress = f"{self.received_bytes} of {self.sent_bytes} bytes delivered"
        state = self.error or ("not connected" if self.connect_s is None else progress)
        return f"the transfer between {self.client.name} and {self.server.name} ({state})"

    def advance(self) -> None:
        """Does what can be done without blocking."""
        with self._lock:
            try:
                next(self._steps)
                return
            except StopIteration:
                pass
            except (OSError, LauncherError) as error:
                self.error = str(error)
            self._client_socket = None
            self._done.set()

    def abort(self, reason: str) -> None:
        with self._lock:
            if not self.done:
                self._steps.close()
                # A pause that never ended counts up to here.
                self.pauses.arrival(time.monotonic())
                self.error, self._client_socket = reason, None
                self._done.set()

    def _open(self, host: Host, family: socket.AddressFamily) -> socket.socket:
        with host.namespace():
            sock = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_MPTCP if self.plan.mptcp else 0)
        self._prepare(sock)
        return sock

    def _prepare(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        if self.plan.dscp:
            sockets.mark(sock, self.plan.dscp)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, self._congestion_control.encode())

    def _run(self) -> Generator[None, None, None]:
        while time.monotonic() < min(self._start_at, self._stop_at):
            yield
        with ExitStack() as opened:
            client, server = yield from self._connect(opened)
            self._client_socket = client
            self.client_token, self.server_token = sockets.token(client), sockets.token(server)
            sender, receiver = (server, client) if self.plan.download else (client, server)
            if self.plan.message_bytes:
                sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (sending := self._send(sender)) or self.received_bytes < self.sent_bytes:
                self.fell_back = self.plan.mptcp and None in (sockets.token(client), sockets.token(server))
                self._note_subflows(sender)
                if not self._receive(receiver):
                    raise LauncherError("the connection closed " + ("while sending" if sending else "too early"))
                yield
            self._last_subflows, self._client_socket = sockets.subflows(client), None
            sender.shutdown(socket.SHUT_WR)
            while self._receive(receiver):
                yield
        self.intact = self._sent_hash.digest() == self._received_hash.digest()
        if not self.intact:
            self.error = "the SHA-256 of the bytes received differs from that of the bytes sent"

    def _connect(self, opened: ExitStack) -> Generator[None, None, tuple[socket.socket, socket.socket]]:
        address = self.server.address(self.plan.server_interface, self.plan.ipv6)
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        # Joins arrive at the listener, so it stays open to the end, on every address.
        listener = opened.enter_context(self._open(self.server, family))
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("", self.plan.port))
        listener.listen(64)
        client = opened.enter_context(self._open(self.client, family))
        if self.plan.client_interface:
            client.bind((self.client.address(self.plan.client_interface, self.plan.ipv6), 0))
        began = time.monotonic()
        status = client.connect_ex((address, listener.getsockname()[1]))
        while status in (0, errno.EINPROGRESS):
            with suppress(BlockingIOError):
                server = opened.enter_context(listener.accept()[0])
                self._prepare(server)
                self.connect_s = time.monotonic() - began
                return client, server
            yield
            status = client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        raise LauncherError(f"cannot connect to {address}: {os.strerror(status)}")

    def _send(self, sender: socket.socket) -> bool:
        """Tops up the backlog. Returns whether there is more to send."""
        least, most = _WRITE_BYTES_RANGE
        left = most if self.plan.size_bytes is None else self.plan.size_bytes - self.sent_bytes
        if left == 0 or (time.monotonic() >= self._stop_at and self.sent_bytes):
            return False
        if self.paused and time.monotonic() < self._stop_at:
            return True
        left = min(left, self._offered_bytes())
        if left and (wanted := backlog.wanted_bytes(sender, self.plan.pooled_backlog)) > 0:
            data = os.urandom(min(max(wanted, least), most, left))
            with suppress(BlockingIOError):
                taken = sender.send(data, socket.MSG_NOSIGNAL)
                self._sent_hash.update(data[:taken])
                self.sent_bytes += taken
                self._credit_bytes -= taken
        return True

    def _offered_bytes(self) -> int:
        """What the application has ready."""
        if self.plan.demand_mbps is None:
            return _WRITE_BYTES_RANGE[1]
        now, bytes_per_s = time.monotonic(), self.plan.demand_mbps * 1e6 / 8
        earned = (now - self._credited_at) * bytes_per_s
        self._credit_bytes, self._credited_at = min(self._credit_bytes + earned, _CATCH_UP_S * bytes_per_s), now
        return int(self._credit_bytes - self._credit_bytes % (self.plan.message_bytes or 1))

    def _note_subflows(self, sender: socket.socket) -> None:
        if (now := time.monotonic()) - self._acked_at < _SUBFLOW_SAMPLE_S:
            return
        for subflow, state in sockets.subflow_states(sender).items():
            if subflow not in self._acked and len(self._acked) < _MAX_SUBFLOWS_NOTED:
                self._acked[subflow], self._rtts_us[subflow] = Progress(interval_s=0), Progress(interval_s=0)
                self._acked[subflow].note(max(self._acked_at, self._start_at), 0)
            if subflow in self._acked:
                self._acked[subflow].note(now, state.acked_bytes)
                self._rtts_us[subflow].note(now, state.rtt_us)
        self._acked_at = now

    def _receive(self, receiver: socket.socket) -> bool:
        """Reads what has arrived. Returns whether the stream is still open."""
        is_open, before = True, self.received_bytes
        with suppress(BlockingIOError):
            while data := receiver.recv(64 << 10):
                self._received_hash.update(data)
                self.received_bytes += len(data)
            is_open = False
        if self.received_bytes > before:
            self.pauses.arrival(time.monotonic())
        self._delivered.note(time.monotonic(), self.received_bytes, last=not is_open)
        return is_open


class Pump:
    """The thread that advances the transfers and the UDP streams."""

    def __init__(self, tick_s: float = TICK_S) -> None:
        self._tick_s = tick_s
        self._transfers: list[Transfer | UdpStream] = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._loop, name="traffic", daemon=True)
        self._thread.start()

    def add(self, transfer: Transfer | UdpStream) -> None:
        self._transfers.append(transfer)

    def _loop(self) -> None:
        processes.favour(threading.get_native_id())
        while not self._closing.wait(self._tick_s):
            for transfer in self._transfers.copy():
                if transfer.done:
                    self._transfers.remove(transfer)
                else:
                    transfer.advance()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        for transfer in self._transfers:
            transfer.abort("the network was closed")
