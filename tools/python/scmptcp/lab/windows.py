"""Limits the congestion window of each subflow that a host sends to another.

MPTCP's receive window and buffers belong to the whole connection, so they cannot do it. A route's `cwnd lock` can, but
Linux reads the lock only from its cache of TCP metrics, which a pair of addresses enters when its first connection
ends. So that first connection is made here, inside the sender, with the receiver's addresses borrowed for a moment.
"""

import itertools
import socket

from scmptcp.errors import LauncherError
from scmptcp.lab import processes
from scmptcp.lab.host import Host, set_sysctl

_TIMEOUT_S = 10


def clamp(sender: Host, receiver: Host, segments: int) -> None:
    """Holds for connections that start within an hour, after which Linux refreshes its cache."""
    sources, sinks = ([host.address(index) for index in range(len(host.interfaces))] for host in (sender, receiver))
    with sender.namespace():
        processes.ip_batch([f"route add local {sink} dev lo cwnd lock {segments}" for sink in sinks])
        set_sysctl("ipv4/tcp_no_metrics_save", "0")
        for source, sink in itertools.product(sources, sinks):
            _connect_and_close(source, sink)
        set_sysctl("ipv4/tcp_no_metrics_save", "1")
        processes.ip_batch([f"route delete local {sink} dev lo" for sink in sinks])
    if sender.run("ip", "tcp_metrics", "show").count(f" cwnd {segments} ") < len(sources) * len(sinks):
        raise LauncherError(f"this kernel did not keep the limit on the windows of host {sender.name}")


def _connect_and_close(source: str, sink: str) -> None:
    with socket.create_server((sink, 0)) as listener:
        listener.settimeout(_TIMEOUT_S)
        with socket.create_connection(listener.getsockname(), _TIMEOUT_S, (source, 0)) as client:
            client.shutdown(socket.SHUT_WR)
            with listener.accept()[0] as server:
                server.recv(1)
            client.recv(1)
