"""One scenario under one policy: builds its network, plays its traffic and failures, and measures them."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.lab import results, sizing, windows
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import HostSpec, Network
from scmptcp.lab.outages import Outages
from scmptcp.lab.sockets import Subflow
from scmptcp.lab.tracing import Tracer
from scmptcp.lab.traffic import Transfer
from scmptcp.lab.udp import ACCESS_HEADROOM, UdpStream
from scmptcp.lab.wires import Lateness
from scmptcp.scenario import Link, Scenario

_ADJUSTMENTS = ("moved", "toldToOpen", "toldToClose")
_PROGRESS_INTERVAL_S = 5
_PROBE_INTERVAL_S = 0.05
# Long enough for several retransmission timeouts in a row.
_DRAIN_TIMEOUT_S = 90
_UDP_SILENCE_S = 0.5


@dataclass(frozen=True)
class _Reading:
    """The lab's own counters at one time."""

    time: float
    lateness: Lateness
    overrun_packets: int
    dropped_packets: int

    @staticmethod
    def take(network: Network) -> "_Reading":
        now, lateness = time.monotonic(), network.fabric.wires.lateness()
        dropped = sum(tap.dropped_packets() for wire in network.wires for tap in wire.ends.values())
        return _Reading(now, lateness, network.fabric.ovs.overrun_packets(), dropped)


@dataclass(frozen=True)
class _Play:
    """A scenario under way."""

    network: Network
    first: _Reading
    transfers: list[Transfer]
    streams: list[UdpStream]
    outages: Outages
    adjustments: list[dict[str, float]] = field(default_factory=list)


class Experiment:
    """Real rates are the scenario's times `scale`. Delays and durations are not scaled."""

    def __init__(self, scenario: Scenario, scale: float, mtu: int, controller: Controller) -> None:
        self._scenario, self._scale, self._mtu, self._controller = scenario, scale, mtu, controller

    def run(self, policy: str, log_dir: Path) -> dict[str, Any]:
        scenario = self._scenario
        self._controller.configure(policy=policy)
        console.say(f"Starting {len(scenario.switches)} switches and {len(scenario.links)} links")
        with Network(
            [Link(link.a, link.b, link.mbps * self._scale, link.delay_ms) for link in scenario.links],
            self._controller,
            switches=scenario.switches,
            congestion_control=scenario.congestion_control,
            control_delay_ms=scenario.control_delay_ms,
            mtu=self._mtu,
            log_dir=log_dir,
        ) as network:
            specs = self.host_specs()
            console.say(f"Starting {len(specs)} hosts")
            hosts = network.add_hosts(specs)
            for connection, sender, receiver in zip(scenario.connections, hosts[::2], hosts[1::2], strict=False):
                if connection.window_kib:
                    segments = sizing.window_segments(connection.window_kib, self._scale, self._mtu)
                    windows.clamp(sender, receiver, segments)
            pairs = zip(hosts[::2], hosts[1::2], strict=True)
            console.say(
                f"Running {policy} for {scenario.duration_s:g} s, at {self._scale:g} times the scenario's rates"
            )
            first = _Reading.take(network)
            transfers = []
            for connection in scenario.connections:
                # Those that last to the end go on until their subflows have been noted.
                lasts = connection.stop_s == scenario.duration_s
                duration_s = None if lasts else connection.stop_s - connection.start_s
                demand_mbps = connection.demand_mbps and connection.demand_mbps * self._scale
                transfers.append(
                    network.start_transfer(
                        *next(pairs), delay_s=connection.start_s, duration_s=duration_s, demand_mbps=demand_mbps
                    )
                )
            streams = [
                network.start_udp(*next(pairs), flow.mbps * self._scale, flow.stop_s - flow.start_s, flow.start_s)
                for flow in scenario.udp_flows
            ]
            play = _Play(network, first, transfers, streams, Outages(scenario, network, first.time))
            return {"policy": policy, **self._measure(play, log_dir)}

    def host_specs(self) -> list[HostSpec]:
        """A sender and then a receiver for each connection, and then for each UDP flow."""
        scenario = self._scenario
        prefix = ""
        while any(name.startswith((f"{prefix}tx", f"{prefix}rx")) for name in scenario.switches):
            prefix += "_"
        return [
            HostSpec(
                name=f"{prefix}{role}{number}",
                switches=switches,
                mbps=connection.access_mbps * self._scale,
                delay_ms=scenario.access_delay_ms,
                agent=connection.agent,
                max_subflows=scenario.max_subflows,
            )
            for number, connection in enumerate(scenario.connections, 1)
            for role, switches in (("tx", connection.sender), ("rx", connection.receiver))
        ] + [
            HostSpec(
                name=f"{prefix}{role}-udp{number}",
                switches=[switch],
                mbps=flow.mbps * self._scale * ACCESS_HEADROOM,
                delay_ms=scenario.access_delay_ms,
                agent=False,
            )
            for number, flow in enumerate(scenario.udp_flows, 1)
            for role, switch in (("tx", flow.sender), ("rx", flow.receiver))
        ]

    def _play_until(self, until_s: float, play: _Play) -> list[float]:
        """Cuts and restores links, shows progress, and returns samples of how long the switches took to respond."""
        began, transfers = play.first.time, play.transfers
        waits_ms = []
        report_s = ((time.monotonic() - began) // _PROGRESS_INTERVAL_S + 1) * _PROGRESS_INTERVAL_S
        while (now_s := time.monotonic() - began) < until_s:
            time.sleep(max(0, min(_PROBE_INTERVAL_S, until_s - now_s, play.outages.next_s - now_s)))
            play.outages.play()
            waits_ms.append(play.network.fabric.ovs.response_ms())
            if (now := time.monotonic()) - began >= report_s:
                mbps = sum(each.goodput_mbps(now - _PROGRESS_INTERVAL_S, now) for each in transfers) / self._scale
                counts = [count for each in transfers if not each.done and (count := len(each.subflows()))]
                counters = self._controller.status()["counters"]
                adjustments = sum(counters[name] for name in _ADJUSTMENTS)
                play.adjustments.append({"byS": report_s, "count": adjustments})
                console.say(
                    f"{report_s:6.0f} s: {mbps:6.1f} Mbit/s, {len(counts)} connections, {sum(counts)} subflows,"
                    f" {adjustments} adjustments"
                )
                report_s += _PROGRESS_INTERVAL_S
        play.outages.play()
        return waits_ms

    def _measure(self, play: _Play, log_dir: Path) -> dict[str, Any]:
        scenario, network, first, transfers = self._scenario, play.network, play.first, play.transfers
        window_s = scenario.duration_s * 2 / 3
        self._play_until(window_s, play)
        before = _Reading.take(network)
        waits_ms = self._play_until(scenario.duration_s, play)
        cut_packets, after = play.outages.dropped_packets(), _Reading.take(network)
        lateness, overruns = after.lateness.since(before.lateness), after.overrun_packets - before.overrun_packets
        live = [[] if transfer.done else transfer.subflows() for transfer in transfers]
        routed, status = self._controller.connections(), self._controller.status()
        results.save(log_dir / "controller.json", {"status": status, "connections": routed})
        paths = _paths(network, routed, transfers, live)
        play.outages.heal_partition()
        _drain(transfers)
        _await_silence(play.streams)

        connections: list[dict[str, Any]] = [
            {
                "name": connection.name,
                "mbps": round(transfer.goodput_mbps(before.time, after.time) / self._scale, 3),
                "intact": transfer.intact,
                "error": transfer.error,
                "mptcp": transfer.client_token is not None and not transfer.fell_back,
                "fellBack": transfer.fell_back,
                "subflows": [_describe(subflow, paths) for subflow in subflows],
                "mbpsBySecond": self._timeline(transfer, first.time),
                "mbpsBySubflow": self._subflow_timelines(transfer, first.time),
            }
            for connection, transfer, subflows in zip(scenario.connections, transfers, live, strict=True)
        ]
        measured = [
            result["mbps"]
            for result, connection in zip(connections, scenario.connections, strict=True)
            if connection.stop_s > window_s
        ]
        return {
            "scale": self._scale,
            "mtu": self._mtu,
            "congestionControl": scenario.congestion_control,
            "totalMbps": round(sum(each["mbps"] for each in connections), 3),
            "jain": round(results.jain(measured), 4),
            "moves": status["counters"]["moved"],
            "adjustments": play.adjustments,
            "intact": all(transfer.intact for transfer in transfers),
            "fallbacks": sum(transfer.fell_back for transfer in transfers),
            "synRetransmissions": sum(host.counter("TcpExtTCPSynRetrans") for host in network.hosts.values()),
            "droppedPackets": after.dropped_packets - first.dropped_packets - cut_packets,
            **results.cpu_verdict(lateness, waits_ms, overruns),
            "warnings": status["warnings"],
            "connections": connections,
            "udpFlows": [
                {"name": flow.name, **self._udp_figures(stream)}
                for flow, stream in zip(scenario.udp_flows, play.streams, strict=True)
            ],
            "linkFailures": play.outages.report(),
        }

    def _udp_figures(self, stream: UdpStream) -> dict[str, Any]:
        seconds = range(int(self._scenario.duration_s))
        return {
            "offeredMbps": round(stream.offered_mbps / self._scale, 3),
            "deliveredMbps": round(stream.delivered_mbps / self._scale, 3),
            "mbpsBySecond": [round(stream.delivered_mbit(second) / self._scale, 2) for second in seconds],
        }

    def _timeline(self, transfer: Transfer, began: float) -> list[float]:
        seconds = range(int(self._scenario.duration_s))
        return [round(transfer.goodput_mbps(began + s, began + s + 1) / self._scale, 2) for s in seconds]

    def _subflow_timelines(self, transfer: Transfer, began: float) -> list[list[float]]:
        seconds = [transfer.subflow_mbps(began + s, began + s + 1) for s in range(int(self._scenario.duration_s))]
        return [[round(second[subflow] / self._scale, 2) for second in seconds] for subflow in seconds[0]]


def _drain(transfers: list[Transfer]) -> None:
    console.say("Waiting for the last bytes, and comparing hashes")
    for transfer in transfers:
        transfer.stop()
    deadline = time.monotonic() + _DRAIN_TIMEOUT_S
    while time.monotonic() < deadline and not all(transfer.done for transfer in transfers):
        time.sleep(0.1)
    for transfer in transfers:
        transfer.abort(f"{transfer} had not finished {_DRAIN_TIMEOUT_S} s after the end")


def _await_silence(streams: list[UdpStream]) -> None:
    """Lets the datagrams that are still in queues arrive, or they would count as lost."""
    earlier = None
    while streams and (received := sum(stream.received_packets for stream in streams)) != earlier:
        earlier = received
        time.sleep(_UDP_SILENCE_S)


def _paths(
    network: Network, routed: Any, transfers: list[Transfer], live: list[list[Subflow]]
) -> dict[Subflow, list[str]]:
    """The paths that the controller reports. It lists no plain TCP, so a fallback's is read from the switches."""
    paths = {
        Subflow(each["src"], each["srcPort"], each["dst"], each["dstPort"]): network.switch_names(each["path"])
        for connection in routed
        for each in connection["subflows"]
    }
    plain = [
        (each.client, flow) for each, flows in zip(transfers, live, strict=True) if each.fell_back for flow in flows
    ]
    if plain:
        tracer = Tracer(network)
        paths |= {flow: [hop.switch for hop in tracer.trace(sender, flow)] for sender, flow in plain}
    return paths


def _describe(subflow: Subflow, paths: dict[Subflow, list[str]]) -> dict[str, Any]:
    """Gives a subflow its path from sender to receiver, which is empty if the controller does not know it."""
    backwards = Subflow(subflow.dst, subflow.dst_port, subflow.src, subflow.src_port)
    path = paths.get(subflow) or paths.get(backwards, [])[::-1]
    return {
        "src": subflow.src,
        "srcPort": subflow.src_port,
        "dst": subflow.dst,
        "dstPort": subflow.dst_port,
        "path": path,
    }
