"""What the benchmarks on ONOS share inside their sandbox: the timing bundle, and connections between two hosts."""

import json
import shutil
import socket
import struct
from pathlib import Path
from typing import Any

from scmptcp.errors import LauncherError
from scmptcp.lab import sandbox, sockets, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.lab.sockets import Subflow
from scmptcp.lab.tracing import Hop, Tracer

MBPS = 100
TIMEOUT_S = 60


def start_controller(folder: Path, oar: Path, bundle: Path, policy: str) -> Controller:
    controller = worker.start_controller(folder, oar)
    # The checkout's path may hold characters that mean something to Karaf's shell.
    controller.onos.cli(f"bundle:install --start file:{shutil.copy(bundle, sandbox.SCRATCH)}")
    controller.configure(policy=policy)
    return controller


def parse_answer(output: str) -> Any:
    """The bundle's commands print JSON, or the reason why they gave up."""
    try:
        return json.loads(output)
    except ValueError:
        raise LauncherError(f"the benchmark's bundle failed: {output.strip()}") from None


class Connections:
    """MPTCP connections of one subflow each, between two new hosts that run no agent."""

    def __init__(self, network: Network, client_switch: str, server_switch: str) -> None:
        self._network = network
        self.client, self._server = (
            network.add_host(name, [switch], agent=False, mbps=MBPS)
            for name, switch in (("client", client_switch), ("server", server_switch))
        )
        with self._server.namespace():
            self._listener = _mptcp_socket()
        self._listener.settimeout(TIMEOUT_S)
        self._listener.bind((self._server.address(), 0))
        self._listener.listen(socket.SOMAXCONN)
        self._clients: list[socket.socket] = []
        self._servers: list[socket.socket] = []

    def __len__(self) -> int:
        return len(self._clients)

    def prepare(self, count: int) -> list[socket.socket]:
        """Returns sockets for `connect`, which then has less to do."""
        with self.client.namespace():
            clients = [_mptcp_socket() for _ in range(count)]
        self._clients += clients
        return clients

    def connect(self, clients: list[socket.socket], at_once: int) -> None:
        """Keeps up to `at_once` handshakes under way, and returns when the server has accepted all."""
        server = self._listener.getsockname()
        for number in range(len(clients) + at_once):
            if number >= at_once:
                self._servers.append(self._listener.accept()[0])
            if number < len(clients):
                clients[number].connect_ex(server)

    def exchange(self) -> None:
        """Sends a byte each way on each subflow, which proves its path and keeps its rules from timing out."""
        for senders, receivers in ((self._clients, self._servers), (self._servers, self._clients)):
            for sock in senders + receivers:
                sock.settimeout(TIMEOUT_S)
            for sock in senders:
                sock.sendall(b"x")
            for sock in receivers:
                if sock.recv(1) != b"x" or sockets.token(sock) is None:
                    raise LauncherError("a connection closed, or fell back to plain TCP")

    def traces(self) -> list[list[Hop]]:
        """The way through the switches' own tables, for each direction of each subflow."""
        tracer = Tracer(self._network)
        return [
            tracer.trace(host, Subflow(*sock.getsockname(), *sock.getpeername()))
            for host, ends in ((self.client, self._clients), (self._server, self._servers))
            for sock in ends
        ]

    def abort(self) -> None:
        """Resets every connection. Unlike a FIN, that is never repeated, so no late packet brings a flow back."""
        for sock in self._clients + self._servers:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            sock.close()
        self._clients.clear()
        self._servers.clear()


def _mptcp_socket() -> socket.socket:
    return socket.socket(socket.AF_INET, socket.SOCK_STREAM | socket.SOCK_NONBLOCK, socket.IPPROTO_MPTCP)
