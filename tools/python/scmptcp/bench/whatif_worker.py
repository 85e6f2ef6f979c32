"""The what-if benchmark inside its sandbox: asks for a prediction, makes the change, and measures."""

import threading
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from scmptcp import console
from scmptcp.bench.whatif import Case, Job
from scmptcp.lab import job as lab_job
from scmptcp.lab import processes, results, sizing, worker
from scmptcp.lab.cast import Cast
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.scenario import Link

_ETHERNET_BYTES = 14
_FRAME_PER_PAYLOAD = (lab_job.DEFAULT_MTU + _ETHERNET_BYTES) / (lab_job.DEFAULT_MTU - sizing.HEADER_BYTES)
_PROBE_INTERVAL_S = 0.05
_STEPS = 3


class Bench:
    """One case's network, with its traffic running."""

    def __init__(self, job: Job, case: Case, scale: float, network: Network, controller: Controller) -> None:
        self._job, self._case, self._scale, self._network, self._controller = job, case, scale, network, controller
        cast = Cast(case.scenario, scale)
        network.add_hosts(cast.specs)
        self._transfers = [
            network.start_transfer(
                network.hosts[sender],
                network.hosts[receiver],
                demand_mbps=each.demand_mbps and each.demand_mbps * scale,
            )
            for each, (sender, receiver) in zip(case.scenario.connections, cast.connections, strict=True)
        ]
        lasting_s = 2 * _STEPS * (job.settle_s + job.window_s)
        for flow, (sender, receiver) in zip(case.scenario.udp_flows, cast.udp_flows, strict=True):
            network.start_udp(network.hosts[sender], network.hosts[receiver], flow.mbps * scale, lasting_s)
        self._mbps, self._cpu = self._measure()

    def _measure(self) -> tuple[list[float], dict[str, Any]]:
        """Each connection's rate once it has settled, and whether the lab kept up meanwhile."""
        fabric = self._network.fabric
        time.sleep(self._job.settle_s)
        began, lateness, overruns = time.monotonic(), fabric.wires.lateness(), fabric.ovs.overrun_packets()
        waits_ms = []
        while (now := time.monotonic()) < began + self._job.window_s:
            time.sleep(_PROBE_INTERVAL_S)
            waits_ms.append(fabric.ovs.response_ms())
        late, overrun = fabric.wires.lateness().since(lateness), fabric.ovs.overrun_packets() - overruns
        mbps = [each.goodput_mbps(began, now) * _FRAME_PER_PAYLOAD / self._scale for each in self._transfers]
        return mbps, results.cpu_verdict(late, waits_ms, overrun)

    def step(self, kind: str, place: tuple[str, ...], folder: Path) -> dict[str, Any]:
        target = "-".join(map(self._network.fabric.device_id, place))
        began = time.monotonic()
        prediction = self._controller.ask("GET", f"whatif?{urlencode({kind: target})}")
        answer_ms = (time.monotonic() - began) * 1000
        results.save(folder / f"{kind}.json", prediction)
        if kind == "drain":
            self._controller.ask("POST", "drains", {"target": target})
        elif len(place) == 1:
            self._network.set_switch(place[0], up=False)
        else:
            self._network.set_link(place[0], place[1], up=False)
        before = self._mbps
        self._mbps, self._cpu = self._measure()
        # A transfer that is not listed is predicted to keep its rate.
        listed = {each["src"]: self._mbps_of(each["predictedBps"]) for each in prediction["transfers"]}
        return {
            "network": self._case.scenario.file,
            "policy": self._case.policy,
            "scale": self._scale,
            "kind": kind,
            "target": "-".join(place),
            **_rates(sum(before), self._mbps_of(prediction["predictedBps"]), sum(self._mbps)),
            "goodputMbps": round(sum(self._mbps) / _FRAME_PER_PAYLOAD, 2),
            "answerMs": round(answer_ms),
            **self._cpu,
            "connections": [
                {"name": connection.name, **_rates(old, listed.get(transfer.client.address(), old), new)}
                for connection, transfer, old, new in zip(
                    self._case.scenario.connections, self._transfers, before, self._mbps, strict=True
                )
            ],
        }

    def _mbps_of(self, real_bps: float) -> float:
        return real_bps / 1e6 / self._scale


def _rates(before: float, predicted: float, measured: float) -> dict[str, float]:
    return {"beforeMbps": round(before, 2), "predictedMbps": round(predicted, 2), "measuredMbps": round(measured, 2)}


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    controller = worker.start_controller(folder, job.oar)
    # Only now, so that ONOS does not inherit it. This thread times the switches.
    processes.favour(threading.get_native_id())
    runs: list[dict[str, Any]] = []
    for case, scale in job.cases:
        if runs:
            controller.reset()
        console.say(f"Network: {case.scenario.file}")
        (logs := folder / case.scenario.file).mkdir()
        controller.configure(policy=case.policy)
        links = [Link(link.a, link.b, link.mbps * scale, link.delay_ms) for link in case.scenario.links]
        with Network(links, controller, switches=case.scenario.switches, log_dir=logs) as network:
            bench = Bench(job, case, scale, network, controller)
            results.save(logs / "scenario.json", controller.ask("GET", "scenario"))
            for kind, place in (("drain", case.drain), ("fail", case.failure)):
                runs.append(run := bench.step(kind, place, logs))
                console.say(f"  {kind}: predicted {run['predictedMbps']} Mbit/s, measured {run['measuredMbps']}")
    return runs


if __name__ == "__main__":
    worker.serve(_run)
