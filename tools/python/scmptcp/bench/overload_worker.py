"""The overload benchmark inside its sandbox."""

import contextlib
import selectors
import socket
import statistics
import struct
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import vitals
from scmptcp.bench.overload import OPEN_WITHIN_S, Job
from scmptcp.bench.vitals_text import LEVELS
from scmptcp.errors import LauncherError
from scmptcp.lab import sockets, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.flood import Flood
from scmptcp.lab.host import Host
from scmptcp.lab.network import HostSpec, Network
from scmptcp.lab.sockets import Subflow
from scmptcp.lab.tracing import Tracer
from scmptcp.scenario import lattice
from scmptcp.waiting import wait_for

_MBPS = 100
SQUARE = lattice(2, 2, _MBPS, delay_ms=1)
_SERVICE_PORT, _FLOODED_PORT = 5001, 5002
# The flood goes on, for at most this long, while the last connections open and the samples are taken.
_FLOOD_EXTRA_S = 15
_RECOVERY_TIMEOUT_S = 90
_MAX_LISTED = 10_000
_COUNTERS = ("shed", "handshakeLimit", "queueLimit", "internalError")


def _socket(host: Host) -> socket.socket:
    with host.namespace():
        sock = socket.socket(socket.AF_INET, socket.SOCK_STREAM | socket.SOCK_NONBLOCK, socket.IPPROTO_MPTCP)
    # Unlike a FIN, a reset is never repeated, so no late packet brings a flow back.
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    return sock


class Bench:
    """A square of switches. The offender and two bystanders are at one corner, its victim and a server opposite."""

    def __init__(self, network: Network, controller: Controller) -> None:
        self._network, self._controller = network, controller
        places = {"offender": "1", "first": "1", "second": "1", "victim": "4", "server": "4"}
        self.offender, first, second, self.victim, server = network.add_hosts(
            [HostSpec(name, [switch], _MBPS, agent=False) for name, switch in places.items()]
        )
        self.bystanders = [(client, target) for client in (first, second) for target in (self.victim, server)]
        self._listeners = {host: self._listen(host, _SERVICE_PORT) for host in (self.victim, server)}
        # It answers each SYN, and the offender's kernel resets each answer.
        self._flooded = self._listen(self.victim, _FLOODED_PORT)
        self._open: list[socket.socket] = []

    @staticmethod
    def _listen(host: Host, port: int) -> socket.socket:
        listener = _socket(host)
        listener.bind((host.address(), port))
        listener.listen(socket.SOMAXCONN)
        return listener

    def flood(self, per_s: int, seconds: float, **options: Any) -> Flood:
        return Flood(self.offender, self.victim, _FLOODED_PORT, per_s, round(per_s * seconds), **options)

    def connect(
        self, pairs: Sequence[tuple[Host, Host]], count: int, seconds: float, flood: Flood | None = None
    ) -> dict[str, Any]:
        """Opens connections at even intervals, the first as the flood starts. They stay open until `close`."""
        planned = [(_socket(pairs[i % len(pairs)][0]), *pairs[i % len(pairs)]) for i in range(count)]
        self._open += [sock for sock, _, _ in planned]
        if flood:
            flood.start()
        waits_s = self._time_openings([(sock, server) for sock, _, server in planned], seconds / count)
        opened = [each for each in planned if waits_s.get(each[0], OPEN_WITHIN_S + 1) <= OPEN_WITHIN_S]
        waits_ms = [wait_s * 1000 for wait_s in waits_s.values()] or [0]
        return {
            "connections": count,
            "opened": len(opened),
            "steered": self._count_steered(opened),
            "medianMs": round(statistics.median(waits_ms), 1),
            "slowestMs": round(max(waits_ms), 1),
        }

    def _time_openings(self, planned: list[tuple[socket.socket, Host]], gap_s: float) -> dict[socket.socket, float]:
        """From when each was due, so that a late start counts against it, until its server has accepted it."""
        due: dict[tuple[object, str], tuple[socket.socket, float]] = {}
        waits_s: dict[socket.socket, float] = {}
        began = time.monotonic()
        deadline = began + len(planned) * gap_s + OPEN_WITHIN_S
        with selectors.DefaultSelector() as selector:
            for host, listener in self._listeners.items():
                selector.register(listener, selectors.EVENT_READ, host)
            started = 0
            while len(waits_s) < len(planned) and (now := time.monotonic()) < deadline:
                next_at = began + started * gap_s if started < len(planned) else deadline
                if now >= next_at:
                    sock, server = planned[started]
                    sock.connect_ex((server.address(), _SERVICE_PORT))
                    due[sock.getsockname(), server.name] = sock, next_at
                    started += 1
                for key, _ in selector.select(max(0, next_at - now)):
                    accepted, peer = self._listeners[key.data].accept()
                    self._open.append(accepted)
                    if found := due.get((peer, key.data.name)):
                        waits_s[found[0]] = time.monotonic() - found[1]
        return waits_s

    def _count_steered(self, opened: Sequence[tuple[socket.socket, Host, Host]]) -> int | None:
        """Those that the controller knows as MPTCP, and that the switches steer both ways. None if it cannot answer."""
        steered: int | None = None

        def all_steered() -> bool:
            nonlocal steered
            listed = self._controller.ask("GET", f"connections?port={_SERVICE_PORT}&limit={_MAX_LISTED}")
            tokens = {connection["clientToken"] for connection in listed["connections"]}
            flows = [
                (client, server, Subflow(client.address(), sock.getsockname()[1], server.address(), _SERVICE_PORT))
                for sock, client, server in opened
                if (token := sockets.token(sock)) and token in tokens
            ]
            trace = Tracer(self._network).trace
            steered = sum(bool(trace(a, flow) and trace(b, flow.backwards())) for a, b, flow in flows)
            return steered == len(opened)

        # The controller learns of the last one, and gives it rules, after its handshake.
        try:
            wait_for("the rules", all_steered, OPEN_WITHIN_S, 0.3)
        except LauncherError as error:
            if steered is None:
                console.say(str(error))
        return steered

    def close(self) -> None:
        for sock in self._open:
            sock.close()
        self._open.clear()

    def settle(self, rules: int) -> bool:
        """Ends the connections, and tells whether all then came to rest. Idle records go sooner than they would."""
        self.close()
        self._controller.configure(idleTimeoutS=2, retentionS=0)

        def at_rest() -> bool:
            status = self._controller.ask("GET", "status")
            warned = any(each["kind"] in ("tableFull", "overload") for each in status["problems"])
            if warned or status["flows"] or status["connections"] or vitals.intents(self._controller):
                return False
            return vitals.resting_rules(self._network, self._controller) == rules

        def answers_at_rest() -> bool:
            with contextlib.suppress(LauncherError):
                return at_rest()
            return False

        try:
            return wait_for("rest", answers_at_rest, _RECOVERY_TIMEOUT_S, 0.3)
        except LauncherError:
            return False
        finally:
            self._controller.configure(idleTimeoutS=600, retentionS=600)


def play(network: Network, controller: Controller, bench: Bench, job: Job) -> dict[str, Any]:
    # No bystander's rules may go before they have been counted.
    controller.configure(idleTimeoutS=600)
    rules = vitals.standing_rules(network, controller)
    console.say("Connecting without a flood")
    baseline = bench.connect(bench.bystanders, job.connections, job.seconds)
    if not bench.settle(rules):
        raise LauncherError("the controller did not come to rest before the flood")
    before, _ = vitals.sample(network, controller, collections=4, resting=True)

    console.say(f"Connecting in a flood of {job.flood_per_s} SYNs a second")
    flood = bench.flood(job.flood_per_s, job.seconds + _FLOOD_EXTRA_S)
    frames_before = network.counters(bench.offender.name, "1").packets
    survivors = bench.connect(bench.bystanders, job.connections, job.seconds, flood)
    console.say(f"  {survivors['opened']} of {job.connections} opened in time")
    during, _ = vitals.sample(network, controller, collections=1)
    flood.stop()
    ended = time.monotonic()
    frames = network.counters(bench.offender.name, "1").packets - frames_before

    console.say("Waiting for the recovery")
    recovery_s = round(time.monotonic() - ended, 1) if bench.settle(rules) else None
    after, _ = vitals.sample(network, controller, collections=4, resting=True)
    steered_again = bench.connect([(bench.offender, bench.victim)], 1, 0)["steered"] == 1
    counters = controller.ask("GET", "status")["counters"]
    kinds = ("overloadBegan", "overloadEnded", "tableFull", "tableFreed")
    events = controller.ask("GET", f"events?kind={','.join(kinds)}")["events"]
    return {
        "survivorsShare": round(survivors["opened"] / job.connections, 4),
        "steeredShare": survivors["steered"] and round(survivors["steered"] / job.connections, 4),
        "survivors": survivors,
        "baseline": baseline,
        "flood": {
            "syns": flood.sent,
            "seconds": round(flood.seconds, 1),
            "perS": round(flood.sent / flood.seconds),
            "wantedPerS": job.flood_per_s,
            "carriedPerS": round(frames / flood.seconds),
        },
        "before": before,
        "during": during,
        "after": after,
        "recoveryS": recovery_s,
        "offenderSteeredAgain": steered_again,
        "recovered": recovery_s is not None and steered_again and all(after[each] == before[each] for each in LEVELS),
        "counters": {name: counters[name] for name in _COUNTERS},
        "events": [event["message"] for event in events],
    }


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    controller = worker.start_controller(folder, job.oar)
    if not job.limits:
        controller.lift_source_limits()
    with Network(SQUARE, controller, log_dir=folder) as network:
        return [play(network, controller, Bench(network, controller), job)]


if __name__ == "__main__":
    worker.serve(_run)
