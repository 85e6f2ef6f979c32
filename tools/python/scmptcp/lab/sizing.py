"""What the lab can hold, and how far a scenario's rates must be scaled down for the CPU to carry them."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scmptcp.errors import BadInputError
from scmptcp.scenario import Connection, Graph, Scenario
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import MBPS_RANGE

MAX_SWITCHES = 128
MAX_LINKS = 400
# All namespaces share the kernel's neighbour table, which by default has room for 1,024 entries.
MAX_INTERFACES = 400
MAX_ANTENNA_PORTS = 400
# Sites let connections share their hosts, but one thread still serves them all.
MAX_CONNECTIONS = 400
MAX_SIZED_FLOWS = 20_000
MAX_DURATION_S = 3600

DEFAULT_SCALE = 0.2

# With one segment in flight, every ACK would be a delayed one.
_MIN_WINDOW_SEGMENTS = 2
# Linux starts with ten segments, of the usual MTU.
_FIRST_WINDOW_BYTES = 10 * 1424
# Below this scale, the first window cannot shrink as the sizes do.
_MIN_SIZED_SCALE = 0.2
# Packets do not shrink. On slower links, the time that each takes at each hop begins to show in a short flow's.
_MIN_SIZED_MBPS = 5
# IPv4, TCP, timestamps and MPTCP's mapping.
HEADER_BYTES = 76

# What two cores carry beside the controller, in full-sized packets over one wire each, with their ACKs.
_PACKET_HOPS_PER_S = 30_000


def check_limits(scenario: Scenario) -> None:
    ends = [end for each in scenario.connections for end in _hosts(each)]
    interfaces = sum(len(switches) for name, switches in ends if name is None)
    interfaces += sum(len(switches) for name, switches in dict(ends).items() if name is not None)
    sized = sum(each.size_bytes is not None for each in scenario.connections)
    antennas = [antenna for site in scenario.sites for antenna in site.antennas]
    antenna_ports = sum(len({window.switch for window in antenna}) or 1 for antenna in antennas)
    for place, what, found, most in (
        ("topology", "switches", len(scenario.switches), MAX_SWITCHES),
        ("topology", "links", len(scenario.links), MAX_LINKS),
        ("connections", "host interfaces", interfaces, MAX_INTERFACES),
        ("udpFlows", "host interfaces", interfaces + 2 * len(scenario.udp_flows), MAX_INTERFACES),
        ("sites", "host interfaces", interfaces + 2 * len(scenario.udp_flows) + len(antennas), MAX_INTERFACES),
        ("sites", "pairs of an antenna and a switch", antenna_ports, MAX_ANTENNA_PORTS),
        ("connections", "connections", len(scenario.connections) - sized, MAX_CONNECTIONS),
        ("workloads" if scenario.workloads else "connections", "flows with a size", sized, MAX_SIZED_FLOWS),
        ("durationS", "seconds", scenario.duration_s, MAX_DURATION_S),
    ):
        if found > most:
            raise BadInputError(
                f"{scenario.file}: {place}: {found:,g} {what} are more than the lab's limit of {most:,}"
            )


def _hosts(connection: Connection) -> list[tuple[str | None, tuple[str, ...]]]:
    return [(connection.sender_host, connection.sender), (connection.receiver_host, connection.receiver)]


def _slowest_mbps(scenario: Scenario) -> float:
    return min(
        [min(each.rates()) for part in (scenario.links, scenario.contacts, scenario.sites) for each in part]
        + [min(each.access_rates()) for each in scenario.connections]
    )


def keeps_times(scenario: Scenario, scale: float) -> bool:
    """Whether flows with a size take about as long at this scale as at the scenario's own rates."""
    return scale == 1 or (scale >= _MIN_SIZED_SCALE and _slowest_mbps(scenario) * min(scale, 1) >= _MIN_SIZED_MBPS)


def check_scale(scenario: Scenario, scale: float) -> None:
    slowest = _slowest_mbps(scenario)
    if slowest * scale < MBPS_RANGE[0]:
        raise BadInputError(
            f"{scenario.file}: at a scale of {scale:g}, a link of {slowest:g} Mbit/s would be slower than the lab's"
            f" limit of {MBPS_RANGE[0]:g} Mbit/s; raise its rate or --scale"
        )
    for index, flow in enumerate(scenario.udp_flows):
        if flow.mbps * scale < MBPS_RANGE[0]:
            raise BadInputError(
                f"{scenario.file}: udpFlows[{index}].mbps: at a scale of {scale:g}, {flow.mbps:g} Mbit/s would be less"
                f" than the lab's limit of {MBPS_RANGE[0]:g} Mbit/s; raise it or --scale"
            )


def window_segments(window_kib: float, scale: float, mtu: int) -> int:
    """Round trips are not scaled, so a window shrinks with the rates."""
    return round(window_kib * 1024 * scale / (mtu - HEADER_BYTES))


def first_window_segments(scale: float, mtu: int) -> int:
    return max(_MIN_WINDOW_SEGMENTS, round(_FIRST_WINDOW_BYTES * scale / (mtu - HEADER_BYTES)))


def check_connections(scenario: Scenario, scale: float, mtu: int) -> None:
    for each in scenario.connections:
        place = f"{scenario.file}: connection {quote(each.name)}"
        if each.demand_mbps and each.demand_mbps * scale < MBPS_RANGE[0]:
            raise BadInputError(
                f"{place}: demandMbps: at a scale of {scale:g}, {each.demand_mbps:g} Mbit/s would be less than the"
                f" lab's limit of {MBPS_RANGE[0]:g} Mbit/s; raise it or --scale"
            )
        if each.window_kib and (each.sender_site or each.receiver_site):
            raise BadInputError(f"{place}: windowKiB: the lab locks windows host by host, and so not at a site")
        if each.window_kib and (each.sender_host or each.receiver_host):
            raise BadInputError(f"{place}: windowKiB: the lab locks windows host by host, and so not at a shared one")
        if each.window_kib and window_segments(each.window_kib, scale, mtu) < _MIN_WINDOW_SEGMENTS:
            raise BadInputError(
                f"{place}: windowKiB: at a scale of {scale:g}, {each.window_kib:g} KiB would be less than the lab's"
                f" limit of {_MIN_WINDOW_SEGMENTS} packets; raise it or --scale"
            )


def default_scale(scenario: Scenario, mtu: int) -> float:
    """A fifth, or 1 if flows have sizes; less where the busiest time would be too much for the CPU. One digit."""
    sized = [each for each in scenario.connections if each.size_bytes]
    placed = _placed(replace(scenario, connections=tuple(each for each in scenario.connections if not each.size_bytes)))
    # The load rises only when a transfer or a UDP flow starts.
    starts_s = {0.0} | {each.start_s for each in placed} | {each.start_s for each in scenario.udp_flows}
    peak_mbps = _sized_load_mbps(scenario, sized) + max(
        _load_mbps(scenario, [each for each in placed if each.start_s <= start_s < each.stop_s])
        + _udp_load_mbps(scenario, start_s)
        for start_s in starts_s
    )
    fitting = _PACKET_HOPS_PER_S * mtu * 8e-6 / peak_mbps
    if fitting >= (usual := 1.0 if sized else DEFAULT_SCALE):
        return usual
    digits = -math.floor(math.log10(fitting))
    scale = float(math.floor(fitting * 10**digits) / 10**digits)
    if sized and not keeps_times(scenario, scale):
        raise BadInputError(
            f"{scenario.file}: two cores carry only {scale:g} times these rates, which would distort completion times;"
            f" lower the load, use the simulator, or accept that with --scale {scale:g}"
        )
    return scale


def _sized_load_mbps(scenario: Scenario, flows: Sequence[Connection]) -> float:
    """Estimates the sum of the rates on all wires in the busiest second, with each flow as fast as its ends allow."""
    sites, hops_from = {site.name: site for site in scenario.sites}, functools.cache(Graph(scenario.links).hops_from)
    capacity = dict.fromkeys(scenario.switches, 0.0)
    for link in scenario.links:
        for switch in (link.a, link.b):
            capacity[switch] += max(link.rates())
    changes = [0.0] * (math.ceil(scenario.duration_s) + 1)
    for flow in flows:
        (sender, sender_mbps), (receiver, receiver_mbps) = (
            (own[0], len(own) * max(flow.access_rates()))
            if name is None
            else (sites[name].switches()[0], max(sites[name].rates()))
            for own, name in ((flow.sender, flow.sender_site), (flow.receiver, flow.receiver_site))
        )
        mbps = min(sender_mbps, receiver_mbps, flow.demand_mbps or math.inf)
        if sender != receiver:
            mbps = min(mbps, capacity[sender] or mbps, capacity[receiver] or mbps)
        seconds = math.ceil((mbit := (flow.size_bytes or 0) * 8e-6) / mbps)
        # Two access links, and one more hop for detours.
        load_mbps = mbit / seconds * (hops_from(sender).get(receiver, 0) + 3)
        changes[int(flow.start_s)] += load_mbps
        changes[min(int(flow.start_s) + seconds, math.ceil(flow.stop_s))] -= load_mbps
    return max(itertools.accumulate(changes))


def _placed(scenario: Scenario) -> list[Connection]:
    """The connections, with each site taken for a host at the first switch that it meets, which they share evenly."""
    sites = {site.name: site for site in scenario.sites}
    sharers = Counter(name for each in scenario.connections for name in (each.sender_site, each.receiver_site))
    placed = []
    for each in scenario.connections:
        ends = ((each.sender, each.sender_site), (each.receiver, each.receiver_site))
        sender, receiver = (own if name is None else (sites[name].switches()[0],) for own, name in ends)
        mbps = min(
            each.access_rates()[way] if name is None else sites[name].rates()[way] / sharers[name]
            for way, name in enumerate((each.receiver_site, each.sender_site))
        )
        placed.append(replace(each, sender=sender, receiver=receiver, access_mbps=mbps))
    return placed


def _udp_load_mbps(scenario: Scenario, at_s: float) -> float:
    """The most that UDP puts on the wires, its two access links included."""
    graph = Graph(scenario.links)
    active = (flow for flow in scenario.udp_flows if flow.start_s <= at_s < flow.stop_s)
    return sum(flow.mbps * (graph.hops_from(flow.sender)[flow.receiver] + 2) for flow in active)


def _load_mbps(scenario: Scenario, active: Sequence[Connection]) -> float:
    """Estimates the sum of the rates on all wires. Access links, and the links of an end's switch, bound each rate."""
    graph = Graph(scenario.links)
    capacity = {
        name: sum(max(link.rates()) for link in scenario.links if name in (link.a, link.b)) for name in graph.neighbours
    }
    senders = Counter(switch for connection in active for switch in connection.sender)
    receivers = Counter(switch for connection in active for switch in connection.receiver)
    access_mbps = links_mbps = 0.0
    for connection in active:
        hops = graph.hops_from(connection.sender[0]).get(connection.receiver[0], 0)
        local = bool(set(connection.sender) & set(connection.receiver))
        mbps = min(
            sum(min(connection.access_mbps, math.inf if local else capacity[name] / sharers[name]) for name in end)
            for end, sharers in ((connection.sender, senders), (connection.receiver, receivers))
        )
        mbps = min(mbps, connection.demand_mbps or math.inf)
        access_mbps += 2 * mbps
        # Further subflows take detours, so allow one more hop.
        links_mbps += (hops + 1) * mbps
    return access_mbps + min(links_mbps, sum(capacity.values()))
