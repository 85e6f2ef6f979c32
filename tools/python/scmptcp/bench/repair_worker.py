"""The repair benchmark inside its sandbox: holds subflows open, cuts the link under them, and checks the outcome."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import sandboxed
from scmptcp.bench.repair import SUBFLOW_COUNTS, Job
from scmptcp.bench.sandboxed import MBPS, TIMEOUT_S, Connections
from scmptcp.errors import LauncherError
from scmptcp.lab import sandbox, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.lab.tracing import Hop
from scmptcp.scenario import lattice
from scmptcp.waiting import wait_for

# The controller counts each direction.
_LINKS = 8
_CONNECTS_AT_ONCE = 10


class Bench:
    """A square of switches with a host at two opposite corners. Each cut sends the subflows round the other side."""

    def __init__(self, network: Network, controller: Controller) -> None:
        self._network, self._controller = network, controller
        self._connections = Connections(network, "1", "4")

    def grow_to(self, count: int) -> None:
        """Opens connections of one subflow each, and returns once all are pinned to one side of the square."""
        # Earlier cuts may have left the old subflows on the side that new ones would not choose.
        spare = ("1", "2" if any(_crosses(trace, ("1", "3")) for trace in self._connections.traces()) else "3")
        self._network.set_link(*spare, up=False)
        self._controller.await_status("the spare link to go", links=_LINKS - 2, plainRulesPending=0)
        self._connections.connect(self._connections.prepare(count - len(self._connections)), _CONNECTS_AT_ONCE)
        self._connections.exchange()
        wait_for("every subflow to be pinned", lambda: all(self._connections.traces()), TIMEOUT_S, 0.5)
        self._restore(spare)

    def _restore(self, link: tuple[str, str]) -> None:
        self._network.set_link(*link, up=True)
        self._controller.await_status("the link to return", links=_LINKS, plainRulesPending=0)

    def cut_and_restore(self) -> dict[str, Any]:
        traces = self._connections.traces()
        link = (traces[0][0].switch, traces[0][0].towards) if traces[0] else None
        if not link or not all(_crosses(trace, link) for trace in traces):
            raise LauncherError("the subflows are not all pinned to one link")
        timing = self._timed_cut(link)
        cookies = {cookie % 2**64 for cookie in timing.pop("cookies")}
        if (affected := timing.pop("affectedFlows")) != len(traces):
            raise LauncherError(f"ONOS had {affected} one-way flows on the link, and the switches {len(traces)}")
        for trace in self._connections.traces():
            if not trace or _crosses(trace, link) or any(hop.cookie not in cookies for hop in trace):
                raise LauncherError(f"a subflow does not avoid the cut link by the rules that were timed: {trace}")
        self._connections.exchange()
        self._restore(link)
        return {field: round(value, 2) for field, value in timing.items()} | {"rules": len(cookies)}

    def _timed_cut(self, link: tuple[str, str]) -> Any:
        ports = [self._network.fabric.ports[tap.name] for tap in self._network.wire(*link).ends.values()]
        ready = sandbox.SCRATCH / "bench-ready"
        ready.unlink(missing_ok=True)
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(self._controller.onos.cli, f"scmptcp-bench:repair {ports[0]} {ports[1]} {ready}")
            wait_for("the benchmark's listeners", lambda: ready.exists() or answer.done(), TIMEOUT_S, 0.05)
            self._network.set_link(*link, up=False)
            return sandboxed.parse_answer(answer.result())


def _crosses(trace: list[Hop], link: tuple[str, str]) -> bool:
    return any({hop.switch, hop.towards} == set(link) for hop in trace)


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    controller = sandboxed.start_controller(folder, job.oar, job.bundle, "shortest")
    cases = []
    with Network(lattice(2, 2, MBPS, delay_ms=1), controller, log_dir=folder) as network:
        bench = Bench(network, controller)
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
