"""What bench tunnel runs inside its sandbox: batches of cases, each case on a testbed of its own."""

import os
import re
import socket
import statistics
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import tunnel_speed
from scmptcp.bench.tunnel import Job
from scmptcp.bench.tunnel_cases import IDLE_LINKS, Case
from scmptcp.bench.tunnel_idle import Idle
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, results, worker
from scmptcp.lab.bonding import Bond
from scmptcp.lab.call import Call
from scmptcp.lab.host import Host
from scmptcp.lab.testbed import Testbed

_IDLE_S = 3
_PING_INTERVAL_S = 0.1
_TAKEOVER_S, _AFTER_TAKEOVER_S = 15, 10
_DRAIN_S = 60
# Calls have no link with a long round trip.
_MAX_CALL_WARM_UP_S = 10
# Of the other cases' seconds, the least that an idle tunnel is watched.
_IDLE_TIMES = 4
# The wires run ahead of the gateways, so they can be on time while those wait for the CPU. This is one of their ticks.
_MAX_MEAN_WAIT_MS = 2


_Usage = defaultdict[str, Counter[str]]


def _namespace(pid: int) -> str:
    return os.readlink(f"/proc/{pid}/ns/net")


def _usage(hosts: list[Host]) -> _Usage:
    """What the hosts' daemons have had of the machine, by namespace, since wireguard-go is no child of ours.

    One pass serves a whole batch: beside dozens of traffic threads, each system call waits for Python's lock.
    """
    shells = {host.node.pid for host in hosts}
    wanted, usage = {*map(_namespace, shells)}, _Usage(Counter)
    for pid in {int(name) for name in os.listdir("/proc") if name.isdigit()} - shells:
        with suppress(OSError):
            if (namespace := _namespace(pid)) in wanted:
                pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
                usage[namespace]["bytes"] += pages * os.sysconf("SC_PAGESIZE")
                for thread in Path(f"/proc/{pid}/task").iterdir():
                    running_ns, waiting_ns, turns = map(int, (thread / "schedstat").read_text().split())
                    usage[namespace].update(running_ns=running_ns, waiting_ns=waiting_ns, turns=turns)
    return usage


def _percentile(values: list[float], percent: int) -> float | None:
    return round(sorted(values)[len(values) * percent // 100], 1) if values else None


def _datagram_socket(host: Host) -> socket.socket:
    with host.namespace():
        sock = socket.socket(type=socket.SOCK_DGRAM)
    sock.bind((host.address(), 0))
    return sock


class _Run:
    """One case. Its methods are the stages, which all cases of a batch pass together."""

    def __init__(self, case: Case, bed: Testbed, job: Job) -> None:
        self.case, self.bed, self._job = case, bed, job
        self.figures: dict[str, Any] = {}
        self._gateways: Bond | None = None
        self._ping_log = bed.log_dir / "ping.log"

    def join(self) -> None:
        case, bed = self.case, self.bed
        for index in range(len(case.links) if case.stripped else 0):
            bed.strip_mptcp(index)
        if case.way == "alone":
            bed.route_over(0)
        elif case.way == "split":
            bed.split(case.weights)
        else:
            settings = {"congestion-control": self._job.alike_congestion_control} if case.alike else {}
            wireguard = range(len(case.links) if case.wireguard else 0)
            self._gateways = Bond(bed, self._job.roles, wireguard=wireguard, settings=settings)
            if case.wireguard or not case.stripped:
                self._gateways.await_links()

    def start(self) -> None:
        case, job = self.case, self._job
        self.bed.rewind()
        if case.call:
            with _datagram_socket(self.bed.server) as far, _datagram_socket(self.bed.host) as near:
                self._call = Call(far, near)
            self.bed.cleanup.callback(processes.end, [self._call.process])
        with self._ping_log.open("w") as log:
            self._ping = self.bed.host.popen(
                "ping", "-nD", "-i", str(_PING_INTERVAL_S), self.bed.server.address(), stdout=log, stderr=log
            )
        self._idle_until = time.monotonic() + _IDLE_S
        control = job.alike_congestion_control if case.alike else job.congestion_control
        self._transfers = [
            self.bed.start_transfer(download=case.direction == "down", delay_s=_IDLE_S, congestion_control=control)
            for _ in range(case.flows)
        ]

    def _goodput_mbps(self, from_time: float, to_time: float) -> float:
        return sum(transfer.goodput_mbps(from_time, to_time) for transfer in self._transfers)

    def fall_silent(self) -> None:
        if self.case.silent is not None:
            self.bed.cut(self.case.silent, carrier=True)

    def come_back(self) -> None:
        if self.case.silent is not None:
            self.bed.restore(self.case.silent)

    def _carried_bytes(self) -> list[int]:
        down = self.case.direction == "down"
        return [self.bed.counters(index, down=down).octets for index in range(len(self.case.links))]

    def _own(self, usage: _Usage) -> list[Counter[str]]:
        return [usage[_namespace(host.node.pid)] for host in (self.bed.terminal, self.bed.hub)]

    def begin(self, usage: _Usage) -> None:
        self._began, self._lateness = time.monotonic(), self.bed.wires.lateness()
        self._carried, self._used = self._carried_bytes(), self._own(usage)

    def end(self, usage: _Usage) -> None:
        self._ended = time.monotonic()
        seconds, late_ms = self._ended - self._began, self.bed.wires.lateness().since(self._lateness).percentile_ms(99)
        carried, used = zip(self._carried_bytes(), self._carried, strict=True), self._own(usage)
        terminal, hub = (now - then for now, then in zip(used, self._used, strict=True))
        wait_ms = max(each["waiting_ns"] / 1e6 / max(1, each["turns"]) for each in (terminal, hub))
        self.figures |= {
            "linkMbps": [round((now - then) * 8e-6 / seconds, 2) for now, then in carried],
            "terminalCpuPercent": round(terminal["running_ns"] / 1e7 / seconds, 1),
            "terminalMemoryBytes": used[0]["bytes"],
            "latenessP99Ms": late_ms,
            "gatewayWaitMs": round(wait_ms, 2),
            "cpuLimited": late_ms > results.MAX_LATENESS_MS or wait_ms > _MAX_MEAN_WAIT_MS,
        }

    def finish(self) -> None:
        if self._gateways:
            for gateway in (self._gateways.hub, self._gateways.terminal):
                results.save(self.bed.log_dir / f"{gateway.name}.json", gateway.status())
        if self.case.takeover:
            self._take_over()
        for transfer in self._transfers:
            transfer.stop()
        for transfer in self._transfers:
            # A baseline under heavy loss may need minutes to drain, and is not what is on trial.
            damaged = not transfer.wait(_DRAIN_S).intact if self._gateways else transfer.error
            if damaged:
                raise LauncherError(f"{self.case}: {transfer} failed")
        if self.case.call:
            down, up = (record.figures(self._began, self._ended) for record in self._call.hang_up())
            self.figures["call"] = {"down": down, "up": up}
        processes.end([self._ping])
        rate, start = self._goodput_mbps, self._idle_until
        self.figures |= {
            "mbps": round(rate(self._began, self._ended), 3),
            "mbpsBySecond": [round(rate(start + s, start + s + 1), 2) for s in range(int(self._ended - start))],
            **self._latencies(),
        }
        # So that an interrupted run leaves what it has measured.
        results.save(self.bed.log_dir / "figures.json", self.figures)

    def _take_over(self) -> None:
        assert self._gateways
        if not self._gateways.all_connected():
            raise LauncherError(f"{self.case}: a link was not connected before the cut")
        self.bed.cut(0, carrier=True)
        cut_at = time.monotonic()
        time.sleep(_TAKEOVER_S + _AFTER_TAKEOVER_S)
        now = time.monotonic()
        if not (mbps := self._goodput_mbps(now - _AFTER_TAKEOVER_S, now)):
            raise LauncherError(f"{self.case}: no link took over within {_TAKEOVER_S + _AFTER_TAKEOVER_S} s of the cut")
        pause_s = self._transfers[0].pauses.longest_s(cut_at, now) or 0
        self.figures["takeover"] = {"pauseS": round(pause_s, 2), "mbps": round(mbps, 2)}

    def _latencies(self) -> dict[str, float | None]:
        """Pings count by the time at which they were sent, so that a slow answer is not left out."""
        to_monotonic = time.monotonic() - time.time()
        answers = re.findall(r"^\[([\d.]+)\].* time=([\d.]+) ms", self._ping_log.read_text(), re.MULTILINE)
        pings = [(float(stamp) + to_monotonic - float(ms) / 1000, float(ms)) for stamp, ms in answers]
        # The last idle ones would meet the transfer on their way back.
        idle = [ms for sent, ms in pings if sent + ms / 1000 < self._idle_until]
        loaded = [ms for sent, ms in pings if self._began <= sent < self._ended]
        transfer, seconds = self._transfers[0], range(round(self._began), round(self._ended))
        flows = transfer.subflow_mbps(self._began, self._ended)
        own = [ms for flow in flows for second in seconds if (ms := transfer.rtt_ms(flow, second))]
        return {
            "idlePingMs": round(statistics.median(idle), 1) if idle else None,
            "pingMs": _percentile(loaded, 50),
            "pingP95Ms": _percentile(loaded, 95),
            "tcpRttMs": _percentile(own, 50),
        }


def _warm_up_s(cases: list[Case], job: Job) -> int:
    return min(job.warm_up_s, _MAX_CALL_WARM_UP_S) if cases[0].call else job.warm_up_s


def _run_batch(cases: list[Case], job: Job, folder: Path) -> list[dict[str, Any]]:
    with ExitStack() as beds, ThreadPoolExecutor(len(cases)) as pool:
        runs = []
        for case in cases:
            logs = folder / re.sub(r"[ /]", "_", str(case))
            logs.mkdir()
            runs.append(_Run(case, beds.enter_context(Testbed(case.links, logs, job.seed)), job))
        list(pool.map(_Run.join, runs))
        for run in runs:
            run.start()
        time.sleep(_IDLE_S + _warm_up_s(cases, job))
        gateways = [host for run in runs if run.case.way != "alone" for host in (run.bed.terminal, run.bed.hub)]
        usage = _usage(gateways)
        for run in runs:
            run.begin(usage)
        for stage in (_Run.fall_silent, _Run.come_back):
            time.sleep(job.seconds / 3)
            for run in runs:
                stage(run)
        time.sleep(job.seconds / 3)
        usage = _usage(gateways)
        for run in runs:
            run.end(usage)
        list(pool.map(_Run.finish, runs))
    return [run.figures for run in runs]


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    """Returns each case's figures, and last those of the parts that have no cases."""
    measured, others = [], {}
    with ExitStack() as beds:
        idle = None
        if job.idle:
            (folder / "idle").mkdir()
            idle = Idle(beds.enter_context(Testbed(IDLE_LINKS, folder / "idle")), job.warm_up_s)
        for number, cases in enumerate(job.batches, 1):
            seconds = _warm_up_s(cases, job) + job.seconds
            console.say(f"Batch {number} of {len(job.batches)}: {len(cases)} cases for {seconds} s")
            measured += _run_batch(cases, job, folder)
        if idle:
            console.say(f"An idle tunnel, for at least {_IDLE_TIMES * job.seconds} s in all")
            others["idle"] = idle.figures(_IDLE_TIMES * job.seconds)
    if job.speed:
        console.say("The highest rate on one core")
        others["speed"] = tunnel_speed.measure(folder, job.alike_congestion_control, job.warm_up_s, job.seconds)
    return [*measured, others]


if __name__ == "__main__":
    worker.serve(_run)
