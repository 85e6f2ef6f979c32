"""Ten thousand real MPTCP connections, idle on the application's record, to try the front ends on."""

import contextlib
import socket
import struct
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.rest_client import Client
from support.system import diamond, until

from scmptcp.lab import sockets

COUNT = 10_000
FIRST_PORT = 10_000
SERVER_PORTS = (443, 5001, 8080)
# More handshakes at once overflow a port's buffer, and more flows with rules slow ONOS's polls.
_AT_ONCE = 50
_MAX_FLOWS = 600
_TIMEOUT_S = 120
_DROP_ENDS = "table ip t {\nchain c { type filter hook output priority 0; tcp flags & (fin | rst) != 0 drop; }\n}\n"
_SYNS_BEFORE_FALLBACK = Path("/proc/sys/net/mptcp/syn_retrans_before_tcp_fallback")


@dataclass(frozen=True)
class Opened:
    """A connection as its two kernels know it."""

    src: str
    src_port: int
    dst: str
    dst_port: int
    server_switch: str
    client_token: str
    server_token: str


@dataclass(frozen=True)
class Population:
    network: object
    opened: list
    """In the order of their source ports, which count up from FIRST_PORT."""


def _socket(host, port, files):
    with host.namespace():
        sock = files.enter_context(socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP))
    # Closing then sends a reset, which is never repeated. The hosts drop it, so the connection stays on record.
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    sock.bind((host.address(), port))
    sock.setblocking(False)
    return sock


def _open(client, listeners, numbers, files):
    """Opens a connection for each number, to the listeners in turn."""
    pending = [(_socket(client, FIRST_PORT + n, files), *listeners[n % len(listeners)]) for n in numbers]
    for sock, listener, _ in pending:
        sock.connect_ex(listener.getsockname())
    accepted = {peer: files.enter_context(sock) for sock, peer in (listener.accept() for _, listener, _ in pending)}
    return [
        Opened(
            *sock.getsockname(),
            *listener.getsockname(),
            switch,
            sockets.token(sock),
            sockets.token(accepted[sock.getsockname()]),
        )
        for sock, listener, switch in pending
    ]


def populate(network, files, count=COUNT):
    """Connects a host on switch 1 to hosts on 2 and 3. They listen until the ExitStack `files` closes."""
    api = Client().await_ready()
    network.controller.lift_source_limits()
    # The records stay, and their rules go.
    api.patch("/settings", {"idleTimeoutS": 1, "retentionS": 86_400, "policy": "shortest"})
    # Open vSwitch checks its whole cache of flows at each change of rules, and a handshake gains nothing from it.
    network.fabric.ovs.vsctl("set", "Open_vSwitch", ".", "other_config:flow-limit=0")
    client, *servers = (network.add_host(f"at{at}", [at], agent=False, mbps=100) for at in "123")
    # On a busy machine a handshake can take seconds. Neither the controller nor the client may then give up on MPTCP.
    api.patch("/settings", {"handshakeTimeoutMs": 60_000})
    with client.namespace():
        if _SYNS_BEFORE_FALLBACK.exists():
            _SYNS_BEFORE_FALLBACK.write_text("100")
    for host in (client, *servers):
        host.run("nft", "-f", "-", stdin=_DROP_ENDS)
    listeners = [
        (_socket(server, port, files), at) for server, at in zip(servers, "23", strict=True) for port in SERVER_PORTS
    ]
    for listener, _ in listeners:
        listener.settimeout(_TIMEOUT_S)
        listener.listen(_AT_ONCE)

    opened = []
    for first in range(0, count, _AT_ONCE):
        until("room for more flows", lambda: api.get("/status")["flows"] <= _MAX_FLOWS, _TIMEOUT_S)
        # The controller sees no end of a connection, so it need not keep its two descriptors.
        with contextlib.ExitStack() as batch:
            opened += _open(client, listeners, range(first, min(count, first + _AT_ONCE)), batch)
    until("all to be idle", lambda: api.get("/status")["flows"] == 0, _TIMEOUT_S)
    assert api.get("/status")["connections"] == count, api.get("/status")
    return opened


@pytest.fixture(scope="module")
def population(lab_logs, shared_controller):
    """Import it into a module whose tests only look. It takes the controller until the module's end."""
    # Imported late, as in lab_fixtures.
    from scmptcp.lab.network import Network

    folder = lab_logs / "population"
    folder.mkdir(exist_ok=True)
    try:
        with contextlib.ExitStack() as files, Network(diamond(100, 1), shared_controller, log_dir=folder) as network:
            yield Population(network, populate(network, files))
    finally:
        shared_controller.reset()
