"""The churn benchmark inside its sandbox: the same requests on static rules, and then under the controller."""

import contextlib
import time
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import churn, vitals
from scmptcp.bench.sandboxed import MBPS, TIMEOUT_S
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import HostSpec, Network
from scmptcp.lab.requests import MPTCP_PORT, PLAIN_PORT, Requests
from scmptcp.lab.rule_log import RuleLog, names_port
from scmptcp.lab.static_routes import route_statically
from scmptcp.lab.tracing import Tracer
from scmptcp.scenario import lattice
from scmptcp.waiting import wait_for

_SQUARE = lattice(2, 2, MBPS, delay_ms=1)
_BULK_PORT, _BULK_MBPS = 5001, 5
# A handshake that the controller has not grouped this long after the round counts as missed.
_GROUPING_S = 2


class Load:
    """A client and a server at opposite corners, with a bulk connection between the same two addresses."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._hosts = network.add_hosts([HostSpec("client", ["1"], MBPS), HostSpec("server", ["4"], MBPS)])
        if network.controller:
            # The rules for copies are written again when their meters come, some seconds after the hosts.
            vitals.standing_rules(network, network.controller)
        else:
            route_statically(network, _SQUARE)
        self._bulk = network.start_transfer(*self._hosts, port=_BULK_PORT, demand_mbps=_BULK_MBPS)
        wait_for("the bulk connection", lambda: self._bulk.received_bytes, TIMEOUT_S)

    def bulk_is_steered(self) -> bool:
        trace, flows = Tracer(self.network).trace, self._bulk.subflows()
        client, server = self._hosts
        return bool(flows) and all(trace(client, flow) and trace(server, flow.backwards()) for flow in flows)

    def play(self, rate: int, seconds: int) -> dict[str, Any]:
        ovs = self.network.fabric.ovs
        began, cpu_s = time.monotonic(), ovs.cpu_s()
        client, server = self._hosts
        with Requests(client, server, rate, rate * seconds, churn.MPTCP_EVERY) as requests:
            time.sleep(seconds)
            # Over the same time in each round, however long the last answers take.
            cpu_s = ovs.cpu_s() - cpu_s
            requests.wait()
        if not (times_ms := sorted(requests.connect_ms)):
            raise LauncherError(f"no connection opened at {rate} a second")
        return {
            "wantedPerS": rate,
            "perS": round(requests.per_s, 1),
            "requests": rate * seconds,
            "answered": requests.answered,
            "plainHandshakes": requests.plain_handshakes,
            "mptcpHandshakes": requests.mptcp_handshakes,
            "connectMs": round(times_ms[len(times_ms) // 2], 2),
            "connectP99Ms": round(times_ms[len(times_ms) * 99 // 100], 2),
            "switchCpuS": round(cpu_s, 2),
            "bulkMbps": round(self._bulk.goodput_mbps(began, began + seconds), 2),
        }

    def finish(self) -> None:
        self._bulk.stop()
        if not self._bulk.wait().intact:
            raise LauncherError(f"{self._bulk} was not intact")


def _watched(load: Load, controller: Controller, rate: int, seconds: int, folder: Path) -> dict[str, Any]:
    """Plays a round, and adds what the controller and the switches made of it."""
    before = controller.ask("GET", "status")["counters"]
    pid = controller.onos.pid
    assert pid

    def counted() -> dict[str, int]:
        now = controller.ask("GET", "status")["counters"]
        return {name: count - before[name] for name, count in now.items() if count > before[name]}

    with RuleLog(load.network, folder) as rules:
        cpu_s = processes.cpu_s(pid)
        played = load.play(rate, seconds)
        cpu_s = processes.cpu_s(pid) - cpu_s
        with contextlib.suppress(LauncherError):
            wait_for("grouping", lambda: counted().get("connections", 0) >= played["mptcpHandshakes"], _GROUPING_S)
        counters = counted()
    added = [rule for rule in rules.added() if not names_port(rule, _BULK_PORT)]
    for_mptcp = sum(names_port(rule, MPTCP_PORT) for rule in added)
    played |= {
        "grouped": counters.get("connections", 0),
        "mptcpRules": for_mptcp,
        "otherRules": len(added) - for_mptcp,
        "plainRules": sum(names_port(rule, PLAIN_PORT) for rule in added),
        "bulkSteered": rules.always_had("1", _BULK_PORT) and load.bulk_is_steered(),
        "onosCpuS": round(cpu_s, 2),
        "counters": counters,
    }
    console.say(f"  {rate} a second: {played['grouped']} of {played['mptcpHandshakes']} MPTCP handshakes grouped")
    return played


def _run(job: churn.Job, folder: Path) -> list[dict[str, Any]]:
    console.say("On static rules")
    with Network(_SQUARE, log_dir=folder) as network:
        load = Load(network)
        load.play(job.rate, job.warm_up_s)
        bare = load.play(job.rate, job.seconds)
        load.finish()
    controller = worker.start_controller(folder, job.oar)
    with Network(_SQUARE, controller, log_dir=folder) as network:
        load = Load(network)
        wait_for("the bulk connection to be steered", load.bulk_is_steered, TIMEOUT_S)
        console.say("Warming up")
        _watched(load, controller, job.rate, job.warm_up_s, folder)
        console.say("Measuring")
        rounds = [_watched(load, controller, job.rate, job.seconds, folder)]
        while rate := churn.next_rate(rounds, job):
            rounds.append(_watched(load, controller, rate, job.seconds, folder))
        load.finish()
    return [bare, *rounds]


if __name__ == "__main__":
    worker.serve(_run)
