"""Short TCP and MPTCP requests from one lab host to another, at a set rate and up to a set number."""

import collections
import contextlib
import select
import socket
import threading
import time
from collections.abc import Callable
from typing import Self

from scmptcp.lab import processes, sandbox, sockets
from scmptcp.lab.host import Host

PLAIN_PORT, MPTCP_PORT = 8001, 8002

_MESSAGE = bytes(100)
# Both ends count. A request that finds no room is not made, and so stays unanswered.
_MAX_OPEN_SOCKETS = 8000
# After the last request was due. It allows for two lost SYNs.
_GRACE_S = 4
_LONGEST_SLEEP_S = 0.05


class Requests:
    """As in HTTP/1.0, the client connects and asks, and the server answers and closes.

    One thread serves both ends, from the start of a `with` statement until its end or the last answer.
    """

    def __init__(
        self, client: Host, server: Host, per_s: float, count: int, mptcp_every: int = 0, answer_after_s: float = 0
    ) -> None:
        sandbox.require_inside()
        processes.allow_many_files()
        self.connect_ms: list[float] = []
        """From `connect` until the client could write, for each request that came so far."""
        self.plain_handshakes = self.mptcp_handshakes = self.answered = 0
        self.per_s = 0.0
        """The rate at which requests were really made."""

        self._client, self._address = client, server.address()
        self._gap_s, self._count = 1 / per_s, count
        self._mptcp_every, self._answer_after_s = mptcp_every, answer_after_s
        self._poll = select.epoll()
        self._watched: dict[int, tuple[socket.socket, Callable[[socket.socket], None]]] = {}
        self._owed: collections.deque[tuple[float, socket.socket]] = collections.deque()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="requests", daemon=True)
        for port in (PLAIN_PORT, MPTCP_PORT):
            with server.namespace():
                listener = _socket(port)
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((self._address, port))
            listener.listen(socket.SOMAXCONN)
            self._watch(listener, select.EPOLLIN, self._accept)
        self._listener_count = len(self._watched)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stopping.set()
        self._thread.join()
        for sock, _ in self._watched.values():
            sock.close()
        self._poll.close()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        processes.favour(threading.get_native_id())
        began, made = time.monotonic(), 0
        deadline = began + self._count * self._gap_s + self._answer_after_s + _GRACE_S
        with self._client.namespace():
            while (now := time.monotonic()) < deadline and not self._stopping.is_set():
                if made < self._count and now >= began + made * self._gap_s:
                    made += 1
                    self._connect(MPTCP_PORT if self._mptcp_every and made % self._mptcp_every == 0 else PLAIN_PORT)
                    self.per_s = made / (now - began + self._gap_s)
                while self._owed and self._owed[0][0] <= now:
                    self._answer(self._owed.popleft()[1])
                if made == self._count and len(self._watched) == self._listener_count:
                    return
                request_at = began + made * self._gap_s if made < self._count else deadline
                self._serve(min(request_at, self._owed[0][0] if self._owed else deadline) - time.monotonic())

    def _serve(self, timeout_s: float) -> None:
        for descriptor, _ in self._poll.poll(min(max(0, timeout_s), _LONGEST_SLEEP_S)):
            sock, step = self._watched[descriptor]
            try:
                step(sock)
            except BlockingIOError:
                continue
            except OSError:
                self._close(sock)

    def _watch(self, sock: socket.socket, events: int, step: Callable[[socket.socket], None]) -> None:
        (self._poll.modify if sock.fileno() in self._watched else self._poll.register)(sock, events)
        self._watched[sock.fileno()] = sock, step

    def _close(self, sock: socket.socket) -> None:
        if self._watched.pop(sock.fileno(), None):
            self._poll.unregister(sock)
            sock.close()

    def _connect(self, port: int) -> None:
        if len(self._watched) < _MAX_OPEN_SOCKETS:
            sock, began = _socket(port), time.monotonic()
            sock.connect_ex((self._address, port))
            self._watch(sock, select.EPOLLOUT, lambda _: self._ask(sock, began))

    def _ask(self, sock: socket.socket, began: float) -> None:
        waited_s = time.monotonic() - began
        sock.send(_MESSAGE, socket.MSG_NOSIGNAL)
        self.connect_ms.append(waited_s * 1000)
        if sock.proto == socket.IPPROTO_MPTCP and sockets.token(sock):
            self.mptcp_handshakes += 1
        else:
            self.plain_handshakes += 1
        self._watch(sock, select.EPOLLIN, self._read_answer)

    def _read_answer(self, sock: socket.socket) -> None:
        if answer := sock.recv(len(_MESSAGE)):
            self.answered += answer == _MESSAGE
        else:
            self._close(sock)

    def _accept(self, listener: socket.socket) -> None:
        while True:
            sock = listener.accept()[0]
            sock.setblocking(False)
            self._watch(sock, select.EPOLLIN, self._read_request)

    def _read_request(self, sock: socket.socket) -> None:
        if sock.recv(len(_MESSAGE)):
            self._owed.append((time.monotonic() + self._answer_after_s, sock))
        else:
            self._close(sock)

    def _answer(self, sock: socket.socket) -> None:
        with contextlib.suppress(OSError):
            sock.send(_MESSAGE, socket.MSG_NOSIGNAL)
        self._close(sock)


def _socket(port: int) -> socket.socket:
    protocol = socket.IPPROTO_MPTCP if port == MPTCP_PORT else 0
    return socket.socket(socket.AF_INET, socket.SOCK_STREAM | socket.SOCK_NONBLOCK, protocol)
