"""Flows with a size, over the hosts' own MPTCP, timed and compared byte by byte.

One thread plays them all. Unlike that of the bulk transfers it wakes for each event, since a flow may be over in a few
milliseconds.
"""

import errno
import math
import os
import random
import selectors
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from scmptcp.errors import LauncherError
from scmptcp.lab import backlog, processes, sockets
from scmptcp.lab.host import Host

_TICK_S = 0.01
_CHUNK_BYTES = 1 << 20
# A prime, so that bytes which are lost, repeated or out of order do not match by the size of some buffer.
_CONTENT_BYTES = 1_048_583
_LISTEN_BACKLOG = 4096
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


@dataclass(frozen=True)
class Order:
    """What to send. Sizes and rates are real ones, and times count from the player's beginning."""

    sender: Host
    receiver: Host
    size_bytes: int
    start_s: float
    stop_s: float
    """It is given up then."""
    sender_interface: int = 0
    receiver_interface: int = 0
    port: int = 0
    dscp: int = 0
    demand_mbps: float | None = None


class Flow:
    """One connection, whose client sends. Other threads may read its fields and ask for its subflows."""

    def __init__(self, order: Order, content: memoryview) -> None:
        self.order = order
        self.received_bytes = 0
        self.completion_s: float | None = None
        """From just before the connect until the receiver had the last byte."""
        self.connect_s: float | None = None
        self.most_subflows = 0
        self.intact = True
        """Whether all that arrived is what was sent."""
        self.error: str | None = None
        self.client_token: str | None = None
        self.fell_back = False
        self.done = False
        self.client: socket.socket | None = None
        self.server: socket.socket | None = None
        self.began = math.inf

        self._content, self._offset = content, random.randrange(_CONTENT_BYTES)
        self._sent_bytes = 0
        self._connected_at: float | None = None
        self._lock = threading.Lock()

    def subflows(self) -> list[sockets.Subflow]:
        with self._lock:
            return sockets.subflows(self.client) if self.client and self._connected_at else []

    def _bytes(self, position: int, count: int) -> memoryview:
        start = (self._offset + position) % _CONTENT_BYTES
        return self._content[start : start + count]

    def connected(self, first_write_bytes: int) -> None:
        assert self.client
        if status := self.client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise OSError(status, os.strerror(status))
        self._connected_at, self.client_token = time.monotonic(), sockets.token(self.client)
        self._write(first_write_bytes)

    def top_up(self) -> None:
        """Written all at once, the data would be committed to the first subflow before any other is there."""
        if self.client and self._connected_at:
            self._count_subflows(self.client)
            if self._sent_bytes < self.order.size_bytes:
                self._write(backlog.wanted_bytes(self.client))

    def _count_subflows(self, client: socket.socket) -> None:
        self.most_subflows = max(self.most_subflows, sum(each.established for each in sockets.send_states(client)))

    def _write(self, wanted_bytes: int) -> None:
        assert self.client and self._connected_at
        ready = self.order.size_bytes
        if self.order.demand_mbps:
            ready = min(ready, int((time.monotonic() - self._connected_at) * self.order.demand_mbps * 1e6 / 8))
        if (count := min(wanted_bytes, ready - self._sent_bytes, _CHUNK_BYTES)) > 0:
            with suppress(BlockingIOError):
                self._sent_bytes += self.client.send(self._bytes(self._sent_bytes, count), socket.MSG_NOSIGNAL)

    def receive(self) -> None:
        assert self.client and self.server
        with suppress(BlockingIOError):
            if not (data := self.server.recv(64 << 10)):
                raise LauncherError("the connection closed too early")
            expected = self._bytes(self.received_bytes, min(len(data), self._sent_bytes - self.received_bytes))
            if data != bytes(expected):
                self.intact = False
                raise LauncherError("the bytes received differ from those sent")
            self.received_bytes += len(data)
        if self.received_bytes == self.order.size_bytes:
            self.completion_s = time.monotonic() - self.began
            self._count_subflows(self.client)
            self.fell_back = None in (sockets.token(self.client), sockets.token(self.server))

    def close(self) -> None:
        """What an unfinished flow has queued is dropped, so that it loads the network no longer."""
        with self._lock:
            for sock in filter(None, (self.client, self.server)):
                if self.completion_s is None:
                    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
                sock.close()
            self.client, self.server, self.done = None, None, True


class Player:
    """Opens the servers at once, and plays from `start` until each flow is over or `close` is called.

    A flow's first write is `first_write_bytes`, which should last until further subflows can have joined.
    """

    def __init__(self, orders: Sequence[Order], congestion_control: str, first_write_bytes: int) -> None:
        content = os.urandom(_CONTENT_BYTES)
        view = memoryview(content + content[:_CHUNK_BYTES])
        self.flows = [Flow(order, view) for order in orders]
        self.start_delays_s: list[float] = []
        """How late each flow began."""
        self._congestion_control, self._first_write_bytes = congestion_control, first_write_bytes
        self._waiting = deque(sorted(self.flows, key=lambda flow: flow.order.start_s))
        self._active: dict[Flow, tuple[socket.socket, object]] = {}
        """Each with its listener, and the address by which that knows it."""
        self._callers: dict[tuple[socket.socket, object], Flow] = {}
        self._selector = selectors.DefaultSelector()
        self._listeners: dict[tuple[Host, int, int], socket.socket] = {}
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None
        self._failure: Exception | None = None
        for order in orders:
            self._listener(order)

    def start(self, began: float) -> None:
        """`began` is the reading of time.monotonic() from which the orders' times count."""
        self._thread = threading.Thread(target=self._run, args=(began,), name="flows", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Gives up the flows that are still under way. It may be called again."""
        self._closing.set()
        if self._thread:
            self._thread.join()
        for flow in list(self._active):
            self._end(flow)
        for listener in self._listeners.values():
            listener.close()
        self._selector.close()
        if self._failure:
            raise LauncherError(f"the flows could not be played: {self._failure!r}")

    def _open(self, host: Host, dscp: int) -> socket.socket:
        with host.namespace():
            sock = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP)
        self._prepare(sock, dscp)
        return sock

    def _prepare(self, sock: socket.socket, dscp: int) -> None:
        sock.setblocking(False)
        if dscp:
            sockets.mark(sock, dscp)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, self._congestion_control.encode())

    def _listener(self, order: Order) -> socket.socket:
        if (key := (order.receiver, order.port, 0 if order.port else order.dscp)) not in self._listeners:
            listener = self._listeners[key] = self._open(order.receiver, order.dscp)
            listener.bind(("", order.port))
            listener.listen(_LISTEN_BACKLOG)
            self._selector.register(listener, selectors.EVENT_READ, partial(self._accept, listener))
        return self._listeners[key]

    def _run(self, began: float) -> None:
        processes.favour(threading.get_native_id())
        tick_s = 0.0
        try:
            while not self._closing.is_set() and (self._waiting or self._active):
                due_s = min(tick_s, self._waiting[0].order.start_s) if self._waiting else tick_s
                for key, _ in self._selector.select(began + due_s - time.monotonic()):
                    key.data()
                while self._waiting and (late_s := time.monotonic() - began - self._waiting[0].order.start_s) >= 0:
                    self.start_delays_s.append(late_s)
                    self._connect(self._waiting.popleft())
                if (now_s := time.monotonic() - began) >= tick_s:
                    tick_s = now_s + _TICK_S
                    for flow in list(self._active):
                        self._step(flow, flow.top_up if now_s < flow.order.stop_s else partial(self._end, flow))
        except Exception as error:
            # The lab's own failure, such as a lack of sockets, must not pass for flows that the network held up.
            self._failure = error

    def _step(self, flow: Flow, action: Callable[[], None]) -> None:
        if flow.done:
            return
        try:
            action()
        except (OSError, LauncherError) as error:
            flow.error = str(error)
        if flow.error or flow.completion_s is not None:
            self._end(flow)

    def _connect(self, flow: Flow) -> None:
        order, listener = flow.order, self._listener(flow.order)
        client = flow.client = self._open(order.sender, order.dscp)
        # As web servers do. Otherwise the last, short segment would wait a round trip.
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if order.sender_interface:
            client.bind((order.sender.address(order.sender_interface), 0))
        flow.began = time.monotonic()
        status = client.connect_ex((order.receiver.address(order.receiver_interface), listener.getsockname()[1]))
        if status not in (0, errno.EINPROGRESS):
            flow.error = f"cannot connect: {os.strerror(status)}"
            flow.close()
            return
        self._active[flow] = caller = (listener, client.getsockname())
        self._callers[caller] = flow
        self._selector.register(client, selectors.EVENT_WRITE, partial(self._step, flow, partial(self._send, flow)))

    def _send(self, flow: Flow) -> None:
        assert flow.client
        self._selector.unregister(flow.client)
        flow.connected(self._first_write_bytes)

    def _accept(self, listener: socket.socket) -> None:
        with suppress(BlockingIOError, ConnectionAbortedError):
            server, address = listener.accept()
            if not (flow := self._callers.pop((listener, address), None)):
                server.close()
                return
            flow.server, flow.connect_s = server, time.monotonic() - flow.began
            self._prepare(server, flow.order.dscp)
            self._selector.register(server, selectors.EVENT_READ, partial(self._step, flow, flow.receive))

    def _end(self, flow: Flow) -> None:
        self._callers.pop(self._active.pop(flow), None)
        for sock in filter(None, (flow.client, flow.server)):
            with suppress(KeyError):
                self._selector.unregister(sock)
        flow.close()
