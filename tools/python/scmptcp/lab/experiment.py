"""One scenario under one policy: builds its network, plays its traffic and failures, and measures them."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scmptcp import completion, console
from scmptcp.lab import handovers, replay, results, sizing, timetable, windows
from scmptcp.lab.cast import Cast
from scmptcp.lab.controller import Controller
from scmptcp.lab.extra_subflows import ExtraSubflows
from scmptcp.lab.handovers import ControllerLog, Witness
from scmptcp.lab.job import Staging
from scmptcp.lab.network import Network
from scmptcp.lab.outages import Outages
from scmptcp.lab.sized import SizedFlows
from scmptcp.lab.sky import Sky
from scmptcp.lab.sockets import Subflow
from scmptcp.lab.tracing import Tracer
from scmptcp.lab.traffic import TICK_S, Transfer
from scmptcp.lab.udp import UdpStream
from scmptcp.lab.wires import Lateness
from scmptcp.scenario import Connection, Scenario

_ADJUSTMENTS = ("moved", "toldToOpen", "toldToClose")
_PROGRESS_INTERVAL_S = 5
_PROBE_INTERVAL_S = 0.05
# Long enough for several retransmission timeouts in a row.
_DRAIN_TIMEOUT_S = 90
_UDP_SILENCE_S = 0.5
_EVENTS_KEPT = 1000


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
        return _Reading(now, lateness, network.fabric.ovs.overrun_packets(), network.overflowed_packets())


@dataclass(frozen=True)
class _Play:
    """A scenario under way."""

    network: Network
    first: _Reading
    transfers: list[Transfer]
    """The bulk ones."""
    sized: SizedFlows
    streams: list[UdpStream]
    outages: Outages
    extras: ExtraSubflows
    sky: Sky
    witness: Witness
    adjustments: list[dict[str, float]] = field(default_factory=list)


class Experiment:
    """Real rates are the scenario's times `scale`. Delays and durations are not scaled."""

    def __init__(
        self, scenario: Scenario, scale: float, mtu: int, controller: Controller, staging: Staging | None = None
    ) -> None:
        self._scenario, self._scale, self._mtu, self._controller = scenario, scale, mtu, controller
        self._bulk = [each for each in scenario.connections if not each.size_bytes]
        self._staging = staging = staging or Staging()
        self._planned = (staging.planned or scenario) if staging.plan and scenario.has_plan() else None

    def run(self, policy: str, log_dir: Path) -> dict[str, Any]:
        scenario = self._scenario
        self._controller.configure(policy=policy)
        if scenario.classes:
            # After a reset, REST comes up a moment after the shell.
            self._controller.onos.await_application()
            self._controller.ask("PUT", "classes", {"classes": [each.as_json() for each in scenario.classes]})
        console.say(f"Starting {len(scenario.switches)} switches and {len(scenario.links)} links")
        with Network(
            [link.scaled(self._scale) for link in scenario.links],
            self._controller,
            switches=scenario.switches,
            congestion_control=scenario.congestion_control,
            control_delay_ms=scenario.control_delay_ms,
            mtu=self._mtu,
            log_dir=log_dir,
            tick_s=self._staging.tick_s or TICK_S,
        ) as network:
            cast = Cast(scenario, self._scale)
            console.say(f"Starting {len(cast.specs)} hosts")
            network.add_hosts(cast.specs)
            network.give_names(cast.sites)
            for connection, (sender, receiver) in zip(scenario.connections, cast.connections, strict=True):
                if connection.window_kib:
                    segments = sizing.window_segments(connection.window_kib, self._scale, self._mtu)
                    windows.clamp(network.hosts[sender], network.hosts[receiver], segments)
            sky, log = Sky(scenario, self._scale, network, cast), ControllerLog(network, self._controller)
            sized = SizedFlows(scenario, self._scale, network, cast)
            try:
                play = self._begin(network, cast, sky, log, sized)
                console.say(
                    f"Running {policy} for {scenario.duration_s:g} s, at {self._scale:g} times the scenario's rates"
                )
                return {"policy": policy, **self._measure(play, log_dir)}
            finally:
                sky.stop()
                log.stop()
                sized.player.close()

    def _begin(self, network: Network, cast: Cast, sky: Sky, log: ControllerLog, sized: SizedFlows) -> _Play:
        scenario = self._scenario
        if scenario.has_plan():
            sky.prepare(self._controller)
        first = _Reading.take(network)
        if self._planned:
            first = replace(first, time=sky.load_plan(self._controller, self._planned))
        if scenario.has_plan():
            sky.start(first.time)
            log.start()
        if scenario.replay:
            replay.start(scenario.replay, network, cast)
        sized.player.start(first.time)
        transfers = [
            self._start_transfer(connection, network, *names)
            for connection, names in zip(scenario.connections, cast.connections, strict=True)
            if not connection.size_bytes
        ]
        streams = [
            network.start_udp(
                network.hosts[a],
                network.hosts[b],
                flow.mbps * self._scale,
                flow.stop_s - flow.start_s,
                flow.start_s,
                steerable=flow.steerable,
                port=flow.port or 0,
                dscp=flow.dscp,
            )
            for flow, (a, b) in zip(scenario.udp_flows, cast.udp_flows, strict=True)
        ]
        witness = Witness(network, cast, log, first.time, scenario.control_delay_ms)
        extras = ExtraSubflows(self._controller, [*self._bulk, *sized.connections], [*transfers, *sized.player.flows])
        outages = Outages(scenario, network, first.time)
        return _Play(network, first, transfers, sized, streams, outages, extras, sky, witness)

    def _start_transfer(self, connection: Connection, network: Network, sender: str, receiver: str) -> Transfer:
        sites = {site.name: site for site in self._scenario.sites}
        ends = [
            (network.hosts[host], 0 if site is None else timetable.best_antenna(sites[site], connection.start_s))
            for host, site in ((sender, connection.sender_site), (receiver, connection.receiver_site))
        ]
        download = connection.name in self._staging.downloads
        (client, client_interface), (server, server_interface) = reversed(ends) if download else ends
        # Those that last to the end go on until their subflows have been noted.
        lasts = connection.stop_s == self._scenario.duration_s
        return network.start_transfer(
            client,
            server,
            delay_s=connection.start_s,
            duration_s=None if lasts else connection.stop_s - connection.start_s,
            demand_mbps=connection.demand_mbps and connection.demand_mbps * self._scale,
            message_bytes=self._staging.message_bytes,
            pooled_backlog=self._staging.pooled_backlog,
            download=download,
            port=connection.port or 0,
            dscp=connection.dscp,
            client_interface=client_interface,
            server_interface=server_interface,
        )

    def _play_until(self, until_s: float, play: _Play) -> list[float]:
        """Cuts and restores links, shows progress, and returns samples of how long the switches took to respond."""
        began, transfers = play.first.time, play.transfers
        waits_ms = []
        report_s = ((time.monotonic() - began) // _PROGRESS_INTERVAL_S + 1) * _PROGRESS_INTERVAL_S
        while (now_s := time.monotonic() - began) < until_s:
            time.sleep(max(0, min(_PROBE_INTERVAL_S, until_s - now_s, play.outages.next_s - now_s)))
            play.outages.play()
            play.extras.play()
            waits_ms.append(play.network.fabric.ovs.response_ms())
            if (now := time.monotonic()) - began >= report_s:
                mbps = sum(each.goodput_mbps(now - _PROGRESS_INTERVAL_S, now) for each in transfers) / self._scale
                mbps += play.sized.new_mbit() / _PROGRESS_INTERVAL_S
                counts = [count for each in transfers if not each.done and (count := len(each.subflows()))]
                counters = self._controller.ask("GET", "status")["counters"]
                adjustments = sum(counters[name] for name in _ADJUSTMENTS)
                play.adjustments.append({"byS": report_s, "count": adjustments})
                console.say(
                    f"{report_s:6.0f} s: {mbps:6.1f} Mbit/s; connections: {len(counts)}, subflows: {sum(counts)},"
                    f" moves and commands: {adjustments}{play.sized.progress_text()}"
                )
                report_s += _PROGRESS_INTERVAL_S
        play.outages.play()
        return waits_ms

    def _measure(self, play: _Play, log_dir: Path) -> dict[str, Any]:
        scenario, network, first, transfers = self._scenario, play.network, play.first, play.transfers
        window_s = scenario.duration_s * 2 / 3
        snapshot = self._snapshot(play)
        early_waits_ms = self._play_until(window_s, play)
        before = _Reading.take(network)
        play.sized.mark()
        waits_ms = self._play_until(scenario.duration_s, play)
        after = _Reading.take(network)
        play.sized.player.close()
        # Completion times come from the whole run, and rates from its last third.
        since, waits_ms = (first, early_waits_ms + waits_ms) if play.sized.connections else (before, waits_ms)
        lateness, overruns = after.lateness.since(since.lateness), after.overrun_packets - since.overrun_packets
        live = [[] if transfer.done else transfer.subflows() for transfer in transfers]
        routed, status = self._controller.connections(), self._controller.status()
        events = self._controller.ask("GET", f"events?limit={_EVENTS_KEPT}")["events"]
        results.save(log_dir / "controller.json", {"status": status, "connections": routed, "events": events})
        paths = _paths(network, routed, transfers, live)
        play.witness.log.stop()
        play.sky.finish(self._controller)
        play.outages.heal_partition()
        _drain(transfers)
        _await_silence(play.streams)
        names = [connection.name for connection in self._bulk]
        handed_over, calm_pauses_ms = play.witness.report(play.sky.endings, names, transfers)

        bulk: list[dict[str, Any]] = [
            {
                "name": connection.name,
                "mbps": round(transfer.goodput_mbps(before.time, after.time) / self._scale, 3),
                "intact": transfer.intact,
                "error": transfer.error,
                "mptcp": transfer.client_token is not None and not transfer.fell_back,
                "fellBack": transfer.fell_back,
                "subflows": [_describe(subflow, paths) for subflow in subflows],
                "connectMs": handovers.milliseconds(transfer.connect_s),
                "longestPauseMs": handovers.milliseconds(transfer.pauses.longest_s()),
                "calmPauseMs": calm_pause_ms,
                "mbpsBySecond": self._timeline(transfer, first.time),
                "mbpsBySubflow": self._subflow_timelines(transfer, first.time),
            }
            for connection, transfer, subflows, calm_pause_ms in zip(
                self._bulk, transfers, live, calm_pauses_ms, strict=True
            )
        ]
        measured = [
            result["mbps"] for result, connection in zip(bulk, self._bulk, strict=True) if connection.stop_s > window_s
        ]
        of_bulk, of_sized = iter(bulk), iter(play.sized.report(after.time - before.time))
        connections = [next(of_sized if each.size_bytes else of_bulk) for each in scenario.connections]
        return {
            "scale": self._scale,
            "mtu": self._mtu,
            "congestionControl": scenario.congestion_control,
            "totalMbps": round(sum(each["mbps"] for each in connections), 3),
            "jain": round(results.jain(measured), 4),
            "completion": completion.summary(scenario, connections),
            "timesDistorted": bool(play.sized.connections) and not sizing.keeps_times(scenario, self._scale),
            "moves": status["counters"]["moved"],
            "adjustments": play.adjustments,
            "intact": all(each["intact"] for each in connections),
            # Among many short flows on full links, a few fall back whatever the policy. That spoils no result.
            "fallbacks": sum(each["fellBack"] for each in connections if "completionS" not in each),
            "synRetransmissions": sum(host.counter("TcpExtTCPSynRetrans") for host in network.hosts.values()),
            "droppedPackets": after.dropped_packets - first.dropped_packets,
            **results.cpu_verdict(lateness, waits_ms, overruns, play.sized.player.start_delays_s),
            "warnings": status["warnings"],
            "connections": connections,
            "udpFlows": [
                {"name": flow.name, **self._udp_figures(stream)}
                for flow, stream in zip(scenario.udp_flows, play.streams, strict=True)
            ],
            "linkFailures": play.outages.report(),
            "plan": self._planned is not None,
            "handovers": handed_over,
            "counters": status["counters"],
            **snapshot,
        }

    def _snapshot(self, play: _Play) -> dict[str, Any]:
        """Plays until the time that the staging names, if any, and describes each connection's subflows then."""
        if self._staging.snapshot_s is None:
            return {}
        self._play_until(self._staging.snapshot_s, play)
        live = [[] if transfer.done else transfer.subflows() for transfer in play.transfers]
        paths = _paths(play.network, self._controller.connections(), play.transfers, live)
        return {"snapshot": [[_describe(subflow, paths) for subflow in subflows] for subflows in live]}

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
    plain = [(each, flow) for each, flows in zip(transfers, live, strict=True) if each.fell_back for flow in flows]
    if plain:
        tracer = Tracer(network)
        for transfer, flow in plain:
            hops = tracer.trace(transfer.client, flow) or tracer.trace_plain(transfer.client, transfer.server, flow)
            paths[flow] = [hop.switch for hop in hops]
    return paths


def _describe(subflow: Subflow, paths: dict[Subflow, list[str]]) -> dict[str, Any]:
    """Gives a subflow its path from sender to receiver, which is empty if the controller does not know it."""
    path = paths.get(subflow) or paths.get(subflow.backwards(), [])[::-1]
    return {
        "src": subflow.src,
        "srcPort": subflow.src_port,
        "dst": subflow.dst,
        "dstPort": subflow.dst_port,
        "path": path,
    }
