"""What the benchmarks on ONOS share inside their sandbox: the timing bundle, and connections between two hosts."""

import itertools
import json
import shutil
import socket
import struct
from pathlib import Path
from typing import Any

from scmptcp.bench.repair import HOPS
from scmptcp.errors import LauncherError
from scmptcp.lab import sandbox, sockets, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.host import Host
from scmptcp.lab.network import HostSpec, Network
from scmptcp.lab.sockets import Subflow
from scmptcp.lab.tracing import Hop, Tracer
from scmptcp.scenario import Link

MBPS = 100
TIMEOUT_S = 60
POLLING_S = 5
"""ONOS's default. Setting it starts a new period."""


def start_controller(folder: Path, oar: Path, bundle: Path, policy: str) -> Controller:
    controller = worker.start_controller(folder, oar)
    # The checkout's path may hold characters that mean something to Karaf's shell.
    controller.onos.cli(f"bundle:install --start file:{shutil.copy(bundle, sandbox.SCRATCH)}")
    controller.configure(policy=policy)
    return controller


def forked_line(controller: Controller, folder: Path) -> Network:
    """Switch "N" is N hops from switch "0". The first two hops go by either "1" or "1b", and only they are wires.

    Real switches would not take their CPU from the controller, as a longer line of wires does.
    """
    fork = [Link(end, side, MBPS, 0) for end in ("0", "2") for side in ("1", "1b")]
    line = [Link(str(hop), str(hop + 1), MBPS, 0) for hop in range(2, HOPS)]
    network = Network(fork, controller, patches=line, log_dir=folder)
    # Open vSwitch checks its whole cache of flows again at each change of rules, on the cores that ONOS needs.
    # The few packets of a nearly idle subflow gain nothing from that cache.
    network.fabric.ovs.vsctl("set", "Open_vSwitch", ".", "other_config:flow-limit=0")
    return network


def parse_answer(output: str) -> Any:
    """The bundle's commands print JSON, or the reason why they gave up."""
    try:
        return json.loads(output)
    except ValueError:
        raise LauncherError(f"the benchmark's bundle failed: {output.strip()}") from None


class Connections:
    """MPTCP connections of one subflow each, between new hosts that run no agent. The pairs of hosts take turns."""

    def __init__(self, network: Network, client_switch: str, server_switch: str, pairs: int = 1) -> None:
        self._network = network
        hosts = network.add_hosts(
            [
                HostSpec(f"host{len(network.hosts) + number}", [switch], MBPS, agent=False)
                for number, switch in enumerate([client_switch, server_switch] * pairs)
            ]
        )
        self._client_hosts = hosts[::2]
        self._hosts = {host.address(): host for host in hosts}
        self._server_hosts = hosts[1::2]
        self._listeners = [_listen(host) for host in self._server_hosts]
        self._clients: list[socket.socket] = []
        self._servers: list[socket.socket] = []

    def __len__(self) -> int:
        return len(self._clients)

    def prepare(self, count: int) -> list[socket.socket]:
        """Returns sockets for `connect`, which then has less to do."""
        clients = []
        for host in itertools.islice(itertools.cycle(self._client_hosts), count):
            with host.namespace():
                clients.append(_mptcp_socket())
        self._clients += clients
        return clients

    def connect(self, clients: list[socket.socket], at_once: int) -> None:
        """Keeps up to `at_once` handshakes under way, and returns when the servers have accepted all."""
        accepting = itertools.cycle(self._listeners)
        servers = itertools.cycle([listener.getsockname() for listener in self._listeners])
        for number in range(len(clients) + at_once):
            if number >= at_once:
                self._servers.append(next(accepting).accept()[0])
            if number < len(clients):
                clients[number].connect_ex(next(servers))

    def exchange(self) -> None:
        """Sends a byte each way on each subflow, which proves its path."""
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
        flows = (Subflow(*sock.getsockname(), *sock.getpeername()) for sock in self._clients + self._servers)
        return [tracer.trace(self._hosts[flow.src], flow) for flow in flows]

    def abort(self) -> None:
        """Resets every connection. Unlike a FIN, that is never repeated, so no late packet brings a flow back.

        The next go to other ports, since a switch that has missed a reset still tracks the old connection.
        """
        for sock in self._clients + self._servers:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            sock.close()
        self._clients.clear()
        self._servers.clear()
        used, self._listeners = self._listeners, [_listen(host) for host in self._server_hosts]
        for listener in used:
            listener.close()


def _listen(host: Host) -> socket.socket:
    with host.namespace():
        listener = _mptcp_socket()
    listener.settimeout(TIMEOUT_S)
    listener.bind((host.address(), 0))
    listener.listen(socket.SOMAXCONN)
    return listener


def _mptcp_socket() -> socket.socket:
    return socket.socket(socket.AF_INET, socket.SOCK_STREAM | socket.SOCK_NONBLOCK, socket.IPPROTO_MPTCP)
