"""The scale benchmark inside its sandbox: how many rules a subflow has, and how much ONOS's heap grows with it."""

from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import vitals
from scmptcp.bench.sandboxed import MBPS, Connections
from scmptcp.bench.scale import HeapJob
from scmptcp.lab import processes, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.scenario import lattice
from scmptcp.waiting import wait_for

_AT_ONCE = 10
_TIMEOUT_S = 300
_POLLING_S = 5
# An entry and an exit each way.
_LEAST_RULES = 4
# The first subflows also pay for classes, threads and pools, so the measuring begins after them.
_WARM_UP_SHARE = 0.25


def _grow(network: Network, controller: Controller, connections: Connections, count: int) -> tuple[int, int]:
    """Returns the heap's size and the number of rules, once ONOS and the switches agree on those and they rest."""

    def added() -> int:
        devices = controller.onos.rest("GET", "/statistics/flows/activeentries")["statistics"]
        return sum(each["activeEntries"] for each in devices)

    before = added()
    connections.connect(connections.prepare(count), _AT_ONCE)
    connections.exchange()
    wait_for("every rule to be installed", lambda: added() >= before + count * _LEAST_RULES, _TIMEOUT_S, 1)
    controller.await_status("every subflow to be steered", flows=len(connections))
    rules = vitals.standing_rules(network, controller)
    return vitals.live_heap(controller, collections=8).total_bytes, rules


def _run(job: HeapJob, folder: Path) -> list[dict[str, Any]]:
    processes.allow_many_files()
    controller = worker.start_controller(folder, job.oar)
    controller.configure(policy="shortest", idleTimeoutS=3600, handshakeTimeoutMs=60_000)
    controller.lift_source_limits()
    switches = job.hops + 1
    with Network(lattice(1, switches, MBPS, delay_ms=0), controller, log_dir=folder) as network:
        # Open vSwitch checks its whole cache of flows at each change of rules, and a handshake gains nothing from it.
        network.fabric.ovs.vsctl("set", "Open_vSwitch", ".", "other_config:flow-limit=0")
        controller.onos.set_polling(_POLLING_S)
        connections = Connections(network, "1", str(switches))
        vitals.standing_rules(network, controller)
        fixed = [vitals.rules_of(network, str(number)) for number in range(1, switches + 1)]
        console.say(f"Opening subflows over {job.hops} hops")
        warm_up = round(job.subflows * _WARM_UP_SHARE)
        bytes_before, rules_before = _grow(network, controller, connections, warm_up)
        bytes_after, rules_after = _grow(network, controller, connections, job.subflows)
    grown, rules = bytes_after - bytes_before, rules_after - rules_before
    return [
        {
            "subflows": job.subflows,
            "hops": job.hops,
            "rules": rules,
            "rulesPerSubflow": rules / job.subflows,
            "fixedRules": {"withHosts": max(fixed[0], fixed[-1]), "withoutHosts": min(fixed[1:-1], default=None)},
            "bytesBefore": bytes_before,
            "bytesAfter": bytes_after,
            "bytesPerSubflow": round(grown / job.subflows),
            "bytesPerRule": round(grown / rules),
        }
    ]


if __name__ == "__main__":
    worker.serve(_run)
