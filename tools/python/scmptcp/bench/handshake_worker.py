"""The handshake benchmark inside its sandbox: opens subflows in bursts, and checks the outcome."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import sandboxed, vitals
from scmptcp.bench.handshake import SHORT_HOPS, Job
from scmptcp.bench.repair import HOPS
from scmptcp.bench.sandboxed import POLLING_S, TIMEOUT_S, Connections
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, sandbox, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.waiting import wait_for

_PAIRS = 4
# With many more, a port's buffer overflows and SYNs are lost.
_HANDSHAKES_AT_ONCE = 250
_RATES = {
    "subflowsPerS": "allMs",
    "handshakesPerS": "connectMs",
    "barePerS": "bareMs",
    "bareRulesPerS": "bareRulesMs",
    "withdrawnPerS": "withdrawalMs",
}
_READY, _RECORDED = sandbox.SCRATCH / "bench-ready", sandbox.SCRATCH / "bench-recorded"


class Bench:
    """Bursts of subflows over so many hops. Each pair of hosts stays within its ports' shares."""

    def __init__(self, network: Network, controller: Controller, hops: int) -> None:
        self._controller, self._hops = controller, hops
        self._connections = Connections(network, "0", str(hops), _PAIRS)
        settings = controller.settings()
        self._idle_timeout_s, self._flow_rate = settings["idleTimeoutS"], int(settings["maxFlowRate"])

    def burst(self, count: int, *, bare: bool) -> dict[str, Any]:
        clients = self._connections.prepare(count)
        # The burst before may have used up what maxFlowRate lets through at once.
        time.sleep(count / self._flow_rate)
        timing = self._timed(lambda: self._connections.connect(clients, _HANDSHAKES_AT_ONCE), bare)
        return {
            "subflows": count,
            "hops": self._hops,
            "intents": timing["intents"],
            "rules": len(timing["cookies"]),
            **{rate: round(count * 1000 / timing[took], 1) for rate, took in _RATES.items() if took in timing},
        }

    def _timed(self, connect: Callable[[], None], bare: bool) -> Any:
        """Connects while the bundle records intents. Once the subflows are checked and gone, it times the copies."""
        _READY.unlink(missing_ok=True)
        self._controller.onos.set_polling(POLLING_S)
        command = f"scmptcp-bench:handshake {'--bare' if bare else ''} {len(self._connections)} {_READY} {_RECORDED}"
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(self._controller.onos.cli, command)
            _await(_READY, answer)
            began_ns = time.monotonic_ns()
            connect()
            connect_ms = (time.monotonic_ns() - began_ns) / 1e6
            _await(_RECORDED, answer)
            traces = self._connections.traces()
            self._connections.exchange()
            self._clear()
            _RECORDED.unlink()
            timing = sandboxed.parse_answer(answer.result())
        # Java's nanoTime is the same clock, CLOCK_MONOTONIC.
        if not began_ns < timing["lastInstalledNs"] < time.monotonic_ns():
            raise LauncherError("ONOS's clock is not the launcher's")
        used = {hop.cookie for trace in traces for hop in trace if hop.cookie is not None}
        timed = {cookie % 2**64 for cookie in timing["cookies"]}
        astray = sum(len(trace) != self._hops + 1 for trace in traces)
        if astray or used != timed:
            raise LauncherError(
                f"the switches do not steer {astray} of {len(traces)} one-way flows, use {len(used - timed)}"
                f" rules that were not timed, and leave {len(timed - used)} timed ones unused"
            )
        return {**timing, "connectMs": connect_ms, "allMs": (timing["lastInstalledNs"] - began_ns) / 1e6}

    def _clear(self) -> None:
        """Ends the connections. The rules of one whose resets the controller missed go soon too."""
        self._connections.abort()
        self._controller.onos.set_polling(1)
        self._controller.configure(idleTimeoutS=1)
        self._controller.await_status("the flows to end", flows=0)
        self._controller.configure(idleTimeoutS=self._idle_timeout_s)
        self._controller.onos.set_polling(POLLING_S)


def _await(file: Path, answer: Future[str]) -> None:
    wait_for("the benchmark's bundle", lambda: file.exists() or answer.done(), TIMEOUT_S, 0.05)
    if not file.exists():
        raise LauncherError(f"the benchmark's bundle ended early: {answer.result().strip()}")


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    processes.allow_many_files()
    controller = sandboxed.start_controller(folder, job.oar, job.bundle, job.policy)
    rounds = []
    with sandboxed.forked_line(controller, folder) as network:
        short, long = (Bench(network, controller, hops) for hops in (SHORT_HOPS, HOPS))
        vitals.standing_rules(network, controller)
        for number in range(-job.warm_ups, job.repetitions):
            near, far = short.burst(job.subflows, bare=False), long.burst(job.subflows, bare=True)
            rounds.append({"short": near, "burst": far})
            console.say(
                f"  {near['subflowsPerS']:.0f} subflows a second over {SHORT_HOPS} hops, {far['subflowsPerS']:.0f} over"
                f" {HOPS}, bare {far['barePerS']:.0f}{' (warm-up)' if number < 0 else ''}"
            )
    return rounds[job.warm_ups :]


if __name__ == "__main__":
    worker.serve(_run)
