"""The handshake benchmark inside its sandbox: opens subflows in bursts, and checks the outcome."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import sandboxed
from scmptcp.bench.handshake import Job
from scmptcp.bench.sandboxed import MBPS, TIMEOUT_S, Connections
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, sandbox, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.scenario import lattice
from scmptcp.waiting import wait_for

_SIDE = 3
_FIRST_SWITCH, _LAST_SWITCH = "1", str(_SIDE * _SIDE)
# With many more, a port's buffer overflows and SYNs are lost.
_HANDSHAKES_AT_ONCE = 250
# ONOS's default. Setting it starts a new period, so that a poll is equally far off for both sides.
_POLLING_S = 5
_READY, _RECORDED = sandbox.SCRATCH / "bench-ready", sandbox.SCRATCH / "bench-recorded"


class Bench:
    """A lattice with a host at two opposite corners."""

    def __init__(self, network: Network, controller: Controller) -> None:
        self._controller = controller
        self._connections = Connections(network, _FIRST_SWITCH, _LAST_SWITCH)
        self._idle_timeout_s = controller.settings()["idleTimeoutS"]

    def burst(self, count: int) -> dict[str, Any]:
        clients = self._connections.prepare(count)
        timing = self._timed(lambda: self._connections.connect(clients, _HANDSHAKES_AT_ONCE))
        return {
            "subflows": count,
            "intents": timing["intents"],
            "rules": len(timing["cookies"]),
            "subflowsPerS": round(count * 1000 / timing["allMs"], 1),
            "barePerS": round(count * 1000 / timing["bareMs"], 1),
        }

    def _timed(self, connect: Callable[[], None]) -> Any:
        """Connects while the bundle records intents. Once the subflows are checked and gone, it times the copies."""
        _READY.unlink(missing_ok=True)
        self._controller.onos.set_polling(_POLLING_S)
        command = f"scmptcp-bench:handshake {len(self._connections)} {_READY} {_RECORDED}"
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(self._controller.onos.cli, command)
            _await(_READY, answer)
            began_ns = time.monotonic_ns()
            connect()
            _await(_RECORDED, answer)
            traces = self._connections.traces()
            self._connections.exchange()
            self._clear()
            _RECORDED.unlink()
            timing = sandboxed.parse_answer(answer.result())
        # Java's nanoTime is the same clock, CLOCK_MONOTONIC.
        if not began_ns < timing["lastInstalledNs"] < time.monotonic_ns():
            raise LauncherError("ONOS's clock is not the launcher's")
        used = {hop.cookie for trace in traces for hop in trace}
        timed = {cookie % 2**64 for cookie in timing["cookies"]}
        if not all(traces) or used != timed:
            raise LauncherError(
                f"the switches do not steer {traces.count([])} of {len(traces)} one-way flows, use {len(used - timed)}"
                f" rules that were not timed, and leave {len(timed - used)} timed ones unused"
            )
        return {**timing, "allMs": (timing["lastInstalledNs"] - began_ns) / 1e6}

    def _clear(self) -> None:
        """Ends the connections. The rules of one whose resets the controller missed go soon too."""
        self._connections.abort()
        self._controller.onos.set_polling(1)
        self._controller.configure(idleTimeoutS=1)
        self._controller.await_status("the flows to end", flows=0)
        self._controller.configure(idleTimeoutS=self._idle_timeout_s)
        self._controller.onos.set_polling(_POLLING_S)


def _await(file: Path, answer: Future[str]) -> None:
    wait_for("the benchmark's bundle", lambda: file.exists() or answer.done(), TIMEOUT_S, 0.05)
    if not file.exists():
        raise LauncherError(f"the benchmark's bundle ended early: {answer.result().strip()}")


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    processes.allow_many_files()
    controller = sandboxed.start_controller(folder, job.oar, job.bundle, job.policy)
    controller.lift_source_limits()
    rounds = []
    with Network(lattice(_SIDE, _SIDE, MBPS, delay_ms=1), controller, log_dir=folder) as network:
        # Open vSwitch checks its whole cache of flows again at each change of rules, on the cores that ONOS needs.
        # A handshake's few packets gain nothing from that cache.
        network.fabric.ovs.vsctl("set", "Open_vSwitch", ".", "other_config:flow-limit=0")
        bench = Bench(network, controller)
        for number in range(-job.warm_ups, job.repetitions):
            rounds.append({"burst": (burst := bench.burst(job.subflows))})
            note = " (warm-up)" if number < 0 else ""
            console.say(f"  {burst['subflowsPerS']:.0f} subflows a second, bare {burst['barePerS']:.0f}{note}")
    return rounds[job.warm_ups :]


if __name__ == "__main__":
    worker.serve(_run)
