"""The repair benchmark inside its sandbox: holds subflows open, cuts the link under them, and checks the outcome."""

import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench.repair import SUBFLOW_COUNTS, Job
from scmptcp.errors import LauncherError
from scmptcp.lab import sandbox, sockets, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.lab.sockets import Subflow
from scmptcp.lab.tracing import Hop, Tracer
from scmptcp.scenario import lattice
from scmptcp.waiting import wait_for

_MBPS = 100
# The controller counts each direction.
_LINKS = 8
_TIMEOUT_S = 60
_CONNECTS_AT_ONCE = 10


class Bench:
    """A square of switches with a host at two opposite corners. Each cut sends the subflows round the other side."""

    def __init__(self, network: Network, controller: Controller, opened: ExitStack) -> None:
        self._network, self._controller, self._opened = network, controller, opened
        self._client, self._server = (
            network.add_host(name, [switch], agent=False, mbps=_MBPS)
            for name, switch in (("client", "1"), ("server", "4"))
        )
        with self._server.namespace():
            self._listener = self._open()
        self._listener.bind((self._server.address(), 0))
        self._listener.listen(_CONNECTS_AT_ONCE)
        self._clients: list[socket.socket] = []
        self._servers: list[socket.socket] = []

    def _open(self) -> socket.socket:
        sock = self._opened.enter_context(socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP))
        sock.settimeout(_TIMEOUT_S)
        return sock

    def grow_to(self, count: int) -> None:
        """Opens connections of one subflow each, and returns once all are pinned to one side of the square."""
        # Earlier cuts may have left the old subflows on the side that new ones would not choose.
        spare = ("1", "2" if any(_crosses(trace, ("1", "3")) for trace in self._traces()) else "3")
        self._network.set_link(*spare, up=False)
        self._controller.await_status("the spare link to go", links=_LINKS - 2, plainRulesPending=0)
        while batch := min(_CONNECTS_AT_ONCE, count - len(self._clients)):
            with self._client.namespace():
                clients = [self._open() for _ in range(batch)]
            for client in clients:
                client.setblocking(False)
                client.connect_ex(self._listener.getsockname())
            self._clients += clients
            self._servers += [self._opened.enter_context(self._listener.accept()[0]) for _ in clients]
        for sock in self._clients + self._servers:
            sock.settimeout(_TIMEOUT_S)
        self._exchange()
        wait_for("every subflow to be pinned", lambda: all(self._traces()), _TIMEOUT_S, 0.5)
        self._restore(spare)

    def _restore(self, link: tuple[str, str]) -> None:
        self._network.set_link(*link, up=True)
        self._controller.await_status("the link to return", links=_LINKS, plainRulesPending=0)

    def _exchange(self) -> None:
        """Sends a byte each way on each subflow, which proves its path and keeps its rules from timing out."""
        for senders, receivers in ((self._clients, self._servers), (self._servers, self._clients)):
            for sock in senders:
                sock.sendall(b"x")
            for sock in receivers:
                if sock.recv(1) != b"x" or sockets.token(sock) is None:
                    raise LauncherError("a connection closed, or fell back to plain TCP")

    def _traces(self) -> list[list[Hop]]:
        """The way through the switches' own tables, for each direction of each subflow."""
        tracer = Tracer(self._network)
        return [
            tracer.trace(host, Subflow(*sock.getsockname(), *sock.getpeername()))
            for host, ends in ((self._client, self._clients), (self._server, self._servers))
            for sock in ends
        ]

    def cut_and_restore(self) -> dict[str, Any]:
        traces = self._traces()
        link = (traces[0][0].switch, traces[0][0].towards) if traces[0] else None
        if not link or not all(_crosses(trace, link) for trace in traces):
            raise LauncherError("the subflows are not all pinned to one link")
        timing = self._timed_cut(link)
        cookies = {cookie % 2**64 for cookie in timing.pop("cookies")}
        if (affected := timing.pop("affectedFlows")) != len(traces):
            raise LauncherError(f"ONOS had {affected} one-way flows on the link, and the switches {len(traces)}")
        for trace in self._traces():
            if not trace or _crosses(trace, link) or any(hop.cookie not in cookies for hop in trace):
                raise LauncherError(f"a subflow does not avoid the cut link by the rules that were timed: {trace}")
        self._exchange()
        self._restore(link)
        return {field: round(value, 2) for field, value in timing.items()} | {"rules": len(cookies)}

    def _timed_cut(self, link: tuple[str, str]) -> Any:
        ports = [self._network.fabric.ports[tap.name] for tap in self._network.wire(*link).ends.values()]
        ready = sandbox.SCRATCH / "bench-ready"
        ready.unlink(missing_ok=True)
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(self._controller.onos.cli, f"scmptcp-bench:repair {ports[0]} {ports[1]} {ready}")
            wait_for("the benchmark's listeners", lambda: ready.exists() or answer.done(), _TIMEOUT_S, 0.05)
            self._network.set_link(*link, up=False)
            return json.loads(answer.result())


def _crosses(trace: list[Hop], link: tuple[str, str]) -> bool:
    return any({hop.switch, hop.towards} == set(link) for hop in trace)


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    controller = worker.start_controller(folder, job.oar)
    # The checkout's path may hold characters that mean something to Karaf's shell.
    controller.onos.cli(f"bundle:install --start file:{shutil.copy(job.bundle, sandbox.SCRATCH)}")
    controller.configure(policy="shortest")
    cases = []
    with Network(lattice(2, 2, _MBPS, delay_ms=1), controller, log_dir=folder) as network, ExitStack() as opened:
        bench = Bench(network, controller, opened)
        for count in SUBFLOW_COUNTS:
            console.say(f"Subflows: {count}")
            bench.grow_to(count)
            runs = []
            for number in range(-job.warm_ups, job.repetitions):
                runs.append(run := bench.cut_and_restore())
                note = " (warm-up)" if number < 0 else ""
                console.say(f"  repair {run['repairMs']:.1f} ms, bare intents {run['intentMs']:.1f} ms{note}")
            cases.append({"subflows": count, "runs": runs[job.warm_ups :]})
    return cases


if __name__ == "__main__":
    worker.serve(_run)
