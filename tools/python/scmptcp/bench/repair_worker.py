"""The repair benchmark inside its sandbox: holds subflows open, cuts the link under them, and checks the outcome."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import sandboxed
from scmptcp.bench.repair import HOPS, Job
from scmptcp.bench.sandboxed import POLLING_S, TIMEOUT_S, Connections
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, sandbox, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.lab.tracing import Hop
from scmptcp.waiting import wait_for

_SIDES = (("0", "1"), ("0", "1b"))
_PAIRS = 4
_CONNECTS_AT_ONCE = 50
_IDLE_TIMEOUT_S = 86400


class Bench:
    """A line of switches that begins with a fork. Each cut sends the subflows along its other side."""

    def __init__(self, network: Network, controller: Controller) -> None:
        self._network, self._controller = network, controller
        self._links = controller.status()["links"]
        self._connections = Connections(network, "0", str(HOPS), _PAIRS)
        self._taken, self._spare = _SIDES

    def grow_to(self, count: int) -> None:
        """Opens connections of one subflow each, and returns once all are steered along one side of the fork."""
        self._network.set_link(*self._spare, up=False)
        self._controller.await_status("the spare link to go", links=self._links - 2, plainRulesPending=0)
        self._connections.connect(self._connections.prepare(count - len(self._connections)), _CONNECTS_AT_ONCE)
        self._connections.exchange()
        wait_for("every subflow to be steered", lambda: all(self._connections.traces()), TIMEOUT_S, 0.5)
        self._restore_spare()

    def _restore_spare(self) -> None:
        self._network.set_link(*self._spare, up=True)
        self._controller.await_status("the link to return", links=self._links, plainRulesPending=0)

    def cut_and_restore(self) -> dict[str, Any]:
        timing = self._timed_cut(self._taken)
        self._taken, self._spare = self._spare, self._taken
        cookies = {cookie % 2**64 for cookie in timing.pop("cookies")}
        for trace in self._connections.traces():
            if len(trace) != HOPS + 1 or not _crosses(trace, self._taken) or trace[0].cookie not in cookies:
                raise LauncherError(f"a subflow does not avoid the cut link by the rules that were timed: {trace}")
        self._connections.exchange()
        self._restore_spare()
        return {field: round(value, 2) for field, value in timing.items()} | {"rules": len(cookies)}

    def _timed_cut(self, link: tuple[str, str]) -> Any:
        ports = [self._network.fabric.ports[tap.name] for tap in self._network.wire(*link).ends.values()]
        ready = sandbox.SCRATCH / "bench-ready"
        ready.unlink(missing_ok=True)
        self._controller.onos.set_polling(POLLING_S)
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(self._controller.onos.cli, f"scmptcp-bench:repair {ports[0]} {ports[1]} {ready}")
            wait_for("the benchmark's listeners", lambda: ready.exists() or answer.done(), TIMEOUT_S, 0.05)
            self._network.set_link(*link, up=False)
            return sandboxed.parse_answer(answer.result())


def _crosses(trace: list[Hop], link: tuple[str, str]) -> bool:
    return any({hop.switch, hop.towards} == set(link) for hop in trace)


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    processes.allow_many_files()
    controller = sandboxed.start_controller(folder, job.oar, job.bundle, job.policy)
    # A byte after each cut is too little to count as traffic.
    controller.configure(idleTimeoutS=_IDLE_TIMEOUT_S)
    cases = []
    with sandboxed.forked_line(controller, folder) as network:
        bench = Bench(network, controller)
        for count in job.subflows:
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
