"""The scale benchmark inside its sandbox: a moving constellation of stand-in switches under the real ONOS."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import vitals
from scmptcp.bench.scale import SETTINGS, SkyJob
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.stand_ins import StandIns
from scmptcp.onos.instance import Onos

_LEARN_TIMEOUT_S = 600
_REST_S = 10
_PORT_POLLING_S = 5
_TOPOLOGY_PROVIDER = "org.onosproject.net.topology.impl.DefaultTopologyProvider"
_RESOURCE_REGISTRAR = "org.onosproject.net.resource.impl.ResourceRegistrar"
# The last look comes before the contact plan ends.
_LAST_LOOK_S = 1
_COUNTERS = ("connections", "joins", "moved", "repaired", "handovers", "handedOver", "handoverMissed", "installFailed")
# A few subflows are always new, since their sites have just changed satellites.
_ENOUGH = 0.95


class _Run:
    """Fills in its figures as it goes, so that a failure leaves those that were reached."""

    def __init__(self, job: SkyJob, controller: Controller, stand_ins: StandIns) -> None:
        self._job, self._controller, self._stand_ins = job, controller, stand_ins
        self.figures: dict[str, Any] = {"phases": {}}

    @contextlib.contextmanager
    def _phase(self, name: str) -> Iterator[None]:
        def clocks() -> tuple[float, float, float]:
            if (pid := self._controller.onos.pid) is None:
                raise LauncherError("ONOS has ended")
            return time.monotonic(), processes.cpu_s(pid), self._stand_ins.cpu_s

        before = clocks()
        yield
        spent = (round(end - start, 1) for start, end in zip(before, clocks(), strict=True))
        self.figures["phases"][name] = dict(zip(("seconds", "onosCpuS", "standInsCpuS"), spent, strict=True))

    def learn(self) -> None:
        with self._phase("links"):
            self._stand_ins.await_links(_LEARN_TIMEOUT_S)
        with self._phase("rules"):
            self._stand_ins.await_hosts(_LEARN_TIMEOUT_S)
        self.figures["learnS"] = round(sum(each["seconds"] for each in self.figures["phases"].values()), 1)
        with self._phase("rest"):
            time.sleep(_REST_S)
        rules = self._stand_ins.report()["rulesBySwitch"]
        self.figures["rulesAtRest"] = {"all": sum(rules), "median": sorted(rules)[len(rules) // 2], "most": max(rules)}

    def play(self) -> None:
        played = self._job.scenario
        zero_s = self._stand_ins.start()
        opened_s = max(each.start_s for each in played.connections)
        for name, end_s in (("opening", opened_s), ("flight", played.duration_s - _LAST_LOOK_S)):
            with self._phase(name):
                time.sleep(max(0, zero_s + end_s - time.monotonic()))
        seen, status = self._stand_ins.report(), self._controller.ask("GET", "status")
        del seen["rulesBySwitch"]
        self.figures |= {
            "standIns": seen,
            "counters": {name: status["counters"].get(name, 0) for name in _COUNTERS},
            "warnings": [problem["kind"] for problem in status["problems"]],
            "heapBytes": vitals.live_heap(self._controller, collections=4).total_bytes,
        }


def shortfall(seen: dict[str, Any]) -> str | None:
    """Why a constellation does not count as having run, by the stand-ins' last report."""
    if seen["disconnects"]:
        return f"switches lost their connection {seen['disconnects']:,} times"
    if seen["workingConnections"] < _ENOUGH * seen["connections"]:
        return f"only {seen['workingConnections']:,} of {seen['connections']:,} connections worked"
    if seen["steeredSubflows"] < _ENOUGH * seen["subflows"]:
        return f"only {seen['steeredSubflows']:,} of {seen['subflows']:,} subflows were steered"
    return None


def _run(job: SkyJob, folder: Path) -> list[dict[str, Any]]:
    processes.allow_many_files()
    console.say("Starting ONOS")
    onos = Onos(folder, heap_mb=job.heap_mb)
    onos.start(job.oar)
    controller = Controller(onos)
    onos.set_polling(_PORT_POLLING_S)
    onos.configure("org.scmptcp.runtime.flow.RuleProvider", flowPollFrequency=job.polling_s)
    # ONOS otherwise works out its own view anew after nearly every link that it finds. Our routes do not use that view.
    onos.configure(_TOPOLOGY_PROVIDER, maxIdleMs=2000, maxBatchMs=120_000, maxEvents=100_000)
    # It registers each port in consistent transactions, each of which has ONOS look through all intents.
    onos.cli(f"scr:disable {_RESOURCE_REGISTRAR}")
    controller.configure(**SETTINGS)
    console.say(f"Playing {job.scenario.file} on {len(job.scenario.switches):,} stand-in switches")
    with StandIns(job.scenario, controller, job.jars, folder) as stand_ins:
        run = _Run(job, controller, stand_ins)
        try:
            run.learn()
            run.play()
            failure = shortfall(run.figures["standIns"])
        except LauncherError as error:
            failure = str(error)
        seen = stand_ins.report()
        onos.stop()
    if wrong := {name: seen[name] for name in ("loops", "altered", "refusals") if seen[name]}:
        raise LauncherError(f"the stand-ins of {job.scenario.file} counted {wrong}")
    return [{**run.figures, "failure": failure}]


if __name__ == "__main__":
    worker.serve(_run)
