"""What bench classes runs inside its sandbox: a call beside bulk, and then the scenario of weights."""

import contextlib
import socket
import statistics
import struct
import threading
import time
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.errors import LauncherError
from scmptcp.lab import job, processes, results, sockets, worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.experiment import Experiment
from scmptcp.lab.host import Host
from scmptcp.lab.network import HostSpec, Network
from scmptcp.lab.traffic import Transfer
from scmptcp.scenario import Link, Scenario

_POLICY = "utility"
_BULK_CONNECTIONS = 2
_EF = 46
_PAYLOAD_BYTES = 160
_INTERVAL_S = 0.02
_LOST_MS = 1000
_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("qq")
_PACKET = struct.Struct("qq")


class _Call:
    """A small stream of UDP. The receiver's kernel stamps each arrival, so this process's own delays do not count."""

    def __init__(self, sender: Host, receiver: Host) -> None:
        with sender.namespace():
            self._sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        sockets.mark(self._sender, _EF)
        with receiver.namespace():
            self._receiver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self._receiver.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        self._receiver.bind((receiver.address(), 0))
        self._sender.connect(self._receiver.getsockname())
        self.delays_ms: list[float | None] = []
        """Of each packet that was sent, once it has arrived."""

    def step(self) -> None:
        self._sender.send(_PACKET.pack(len(self.delays_ms), time.time_ns()).ljust(_PAYLOAD_BYTES, b"\0"))
        self.delays_ms.append(None)
        time.sleep(_INTERVAL_S)
        with contextlib.suppress(BlockingIOError):
            while True:
                data, [(_, _, stamp)], _, _ = self._receiver.recvmsg(_PACKET.size, socket.CMSG_SPACE(_TIMESPEC.size))
                (number, sent_ns), (seconds, nanoseconds) = _PACKET.unpack(data), _TIMESPEC.unpack(stamp)
                self.delays_ms[number] = (seconds * 10**9 + nanoseconds - sent_ns) / 1e6

    def talk(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self.step()


def _phase(network: Network, call: _Call, bulk: list[Transfer], scale: float, seconds: float) -> dict[str, Any]:
    wires, ovs = network.fabric.wires, network.fabric.ovs
    first, began, lateness, overruns = len(call.delays_ms), time.monotonic(), wires.lateness(), ovs.overrun_packets()
    waits_ms = []
    while (ended := time.monotonic()) < began + seconds:
        call.talk(5 * _INTERVAL_S)
        waits_ms.append(ovs.response_ms())
    cpu = results.cpu_verdict(wires.lateness().since(lateness), waits_ms, ovs.overrun_packets() - overruns)
    last = len(call.delays_ms)
    call.talk(_LOST_MS / 1000)
    sent = call.delays_ms[first:last]
    delays_ms = [_LOST_MS if each is None else each for each in sent]
    return {
        "medianMs": round(statistics.median(delays_ms), 2),
        "p95Ms": round(statistics.quantiles(delays_ms, n=20)[-1], 2),
        "packets": len(sent),
        "lost": sent.count(None),
        "bulkMbps": round(sum(each.goodput_mbps(began, ended) for each in bulk) / scale, 2),
        **cpu,
    }


def _delay(controller: Controller, scenario: Scenario, scale: float, folder: Path) -> dict[str, Any]:
    links = [Link(link.a, link.b, link.mbps * scale, link.delay_ms) for link in scenario.links]
    like = scenario.connections[0]
    with Network(links, controller, log_dir=folder) as network:
        hosts = network.add_hosts(
            [
                HostSpec(f"{role}{number}", switches, like.access_mbps * scale, scenario.access_delay_ms)
                for number in range(1 + _BULK_CONNECTIONS)
                for role, switches in (("tx", like.sender), ("rx", like.receiver))
            ]
        )
        call = _Call(*hosts[:2])
        bulk = [network.start_transfer(*pair) for pair in zip(hosts[2::2], hosts[3::2], strict=True)]
        console.say("Timing a call: beside bulk with no class, then with one, and then alone")
        call.talk(5)
        phases = {"noClass": _phase(network, call, bulk, scale, 5)}
        controller.ask("PUT", "classes", {"classes": [{"name": "calls", "dscp": _EF, "lowDelay": True}]})
        call.talk(15)
        phases["lowDelay"] = _phase(network, call, bulk, scale, 15)
        results.save(folder / "connections.json", controller.connections())
        for transfer in bulk:
            transfer.stop()
        if not all(transfer.wait().intact for transfer in bulk) or not phases["lowDelay"]["bulkMbps"]:
            raise LauncherError("the bulk was damaged, or delivered nothing beside the call")
        return {**phases, "idle": _phase(network, call, [], scale, 5)}


def _run(given: tuple[Path, Scenario, float], folder: Path) -> list[dict[str, Any]]:
    oar, scenario, scale = given
    controller = worker.start_controller(folder, oar)
    processes.favour(threading.get_native_id())
    for part in ("delay", "weights"):
        (folder / part).mkdir()
    delay = _delay(controller, scenario, scale, folder / "delay")
    controller.reset()
    return [delay, Experiment(scenario, scale, job.DEFAULT_MTU, controller).run(_POLICY, folder / "weights")]


if __name__ == "__main__":
    worker.serve(_run)
