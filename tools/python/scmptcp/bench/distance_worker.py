"""The distance benchmark inside its sandbox: opens connections one by one, and times them at the client."""

import socket
import time
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench.distance import Job
from scmptcp.bench.sandboxed import MBPS, TIMEOUT_S
from scmptcp.errors import LauncherError
from scmptcp.lab import sockets, worker
from scmptcp.lab.host import Host
from scmptcp.lab.network import Network
from scmptcp.lab.sockets import Subflow
from scmptcp.lab.tracing import Tracer
from scmptcp.scenario import lattice
from scmptcp.waiting import wait_for

_LINK_DELAY_MS = 20
_REPEATED_SYNS = "TcpExtTCPSynRetrans"
# They resolve the hosts' addresses, and warm the JVM.
_WARM_UPS = 2


def _mptcp_socket(host: Host) -> socket.socket:
    with host.namespace():
        made = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP)
    made.settimeout(TIMEOUT_S)
    return made


def _exchange(near: socket.socket, far: socket.socket) -> None:
    for sender, receiver in ((near, far), (far, near)):
        sender.sendall(b"x")
        if receiver.recv(1) != b"x" or sockets.token(receiver) is None:
            raise LauncherError("a connection closed, or fell back to plain TCP")


def _time_one(network: Network, client: Host, listener: socket.socket) -> dict[str, float]:
    with _mptcp_socket(client) as near:
        began = time.monotonic()
        near.connect(listener.getsockname())
        connected = time.monotonic()
        near.sendall(b"?")
        with listener.accept()[0] as far:
            far.settimeout(TIMEOUT_S)
            far.sendall(far.recv(1))
            near.recv(1)
            answered = time.monotonic()
            subflow = Subflow(*near.getsockname(), *near.getpeername())
            wait_for("the subflow to be steered", lambda: Tracer(network).trace(client, subflow), TIMEOUT_S)
            steered = time.monotonic()
            _exchange(near, far)
            times = {"connectMs": connected - began, "answerMs": answered - began, "rttMs": time.monotonic() - steered}
    return {field: round(seconds * 1000, 1) for field, seconds in times.items()}


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    controller = worker.start_controller(folder, job.oar)
    cases: list[dict[str, Any]] = []
    for delay_ms in job.delays_ms:
        if cases:
            controller.reset()
        links = lattice(2, 2, MBPS, _LINK_DELAY_MS)
        with Network(links, controller, control_delay_ms=delay_ms, log_dir=folder) as network:
            client, server = (network.add_host(name, [at], mbps=MBPS) for name, at in (("a", "1"), ("b", "4")))
            with _mptcp_socket(server) as listener:
                listener.bind((server.address(), 0))
                listener.listen()
                console.say(f"Control delay {delay_ms} ms")
                controller.await_settled()
                for _ in range(_WARM_UPS):
                    _time_one(network, client, listener)
                before = client.counter(_REPEATED_SYNS)
                runs = [_time_one(network, client, listener) for _ in range(job.connections)]
                repeated = client.counter(_REPEATED_SYNS) - before
                cases.append({"controlDelayMs": delay_ms, "synRetransmissions": repeated, "runs": runs})
    return cases


if __name__ == "__main__":
    worker.serve(_run)
