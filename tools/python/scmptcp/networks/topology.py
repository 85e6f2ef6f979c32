"""Turns a published network's edges into a scenario's links: one between two switches, and all in one part."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from scmptcp import packages, scenario_json
from scmptcp.errors import BadInputError
from scmptcp.networks import delays
from scmptcp.networks.published import Edge, Published, counted
from scmptcp.networks.quantities import CAPACITY, Gauge
from scmptcp.scenario import Graph, Link
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import DELAY_MS_RANGE, MAX_LINKS, MAX_SWITCHES, MBPS_RANGE

PACKAGES = ("python3-defusedxml", "python3-networkx")
MAX_FILE_BYTES = 32 << 20

_SHOWN_PARTS = 5


@dataclass(frozen=True)
class Choices:
    """What the user adds to a file. Each field is the option of that name."""

    link_mbps: float | None = None
    link_delay_ms: float | None = None
    capacity: str | None = None
    delay: str | None = None
    swap_coordinates: bool = False
    largest_part: bool = False


def read(file: str) -> Published:
    try:
        data = scenario_json.read_file(Path(file), file, MAX_FILE_BYTES)
    except FileNotFoundError:
        raise BadInputError(f"{file}: no such file") from None
    packages.require(PACKAGES)
    from scmptcp.networks import formats  # Only now is NetworkX sure to be there.

    return formats.parse(data, file)


def links(whole: Published, choices: Choices, notes: list[str]) -> list[Link]:
    """Their ends are the nodes' ids. `notes` is told what was assumed, merged or left out."""
    network = _connected(whole, choices.largest_part, notes)
    rates = _capacities(network, choices, notes)
    edge_delays = delays.of_edges(network, choices.delay, choices.link_delay_ms, choices.swap_coordinates, notes)
    by_pair: dict[frozenset[str], list[tuple[Edge, float, delays.Delay]]] = {}
    for edge, mbps, delay in zip(network.edges, rates, edge_delays, strict=True):
        by_pair.setdefault(frozenset((edge.source, edge.target)), []).append((edge, mbps, delay))
    for what, found, most in (("nodes", len(network.nodes), MAX_SWITCHES), ("links", len(by_pair), MAX_LINKS)):
        if found > most:
            network.refuse(f"{found:,} {what} are more than the limit of {most:,}")
    ways = {(edge.source, edge.target) for edge in network.edges}
    if parallel := len(network.edges) - len(ways if network.directed else by_pair):
        notes.append(f"Merged {counted(parallel, 'parallel edge')}: capacities add up, and delays are averaged.")
    if network.directed and (one_way := sum((b, a) not in ways for a, b in ways)):
        notes.append(f"Gave {counted(one_way, 'one-way link')} the same capacity back, since TCP needs both ways.")
    return [_merged(network, bundle) for bundle in by_pair.values()]


def _connected(whole: Published, largest_part: bool, notes: list[str]) -> Published:
    edges = [edge for edge in whole.edges if edge.source != edge.target]
    if not edges:
        whole.refuse(f"no edge joins two nodes; it has {counted(len(whole.nodes), 'node')}")
    if loops := len(whole.edges) - len(edges):
        notes.append(f"Left out {counted(loops, 'edge')} from a node to itself.")
    graph = Graph(Link(edge.source, edge.target, 0, 0) for edge in edges)
    parts = sorted(graph.parts(whole.nodes), key=len, reverse=True)
    if len(parts) > 1 and not largest_part:
        shown = [f"{counted(len(part), 'node')} ({whole.some(part)})" for part in parts[:_SHOWN_PARTS]]
        more = f"; and {len(parts) - _SHOWN_PARTS:,} more" if len(parts) > _SHOWN_PARTS else ""
        whole.refuse(
            f"the graph is disconnected, with {len(parts):,} parts: {'; '.join(shown)}{more}."
            " Join them, or keep the first with --largest-part"
        )
    if others := [node for part in parts[1:] for node in part]:
        notes.append(f"Left out {counted(len(others), 'node')} outside the largest part: {whole.some(others)}.")
    kept = set(parts[0])
    # With fewer nodes, equal labels would be numbered anew.
    nodes = {node: {**each, "label": whole.names[node]} for node, each in whole.nodes.items() if node in kept}
    return replace(whole, nodes=nodes, edges=[edge for edge in edges if edge.source in kept])


def _capacities(network: Published, choices: Choices, notes: list[str]) -> list[float]:
    readings = list(map(Gauge(network, CAPACITY, choices.capacity).read, network.edges))
    lacking = [edge for edge, each in zip(network.edges, readings, strict=True) if not each]
    if lacking and choices.link_mbps is None:
        if not (given := [each.value for each in readings if each]):
            network.refuse(
                "gives no capacities; choose one for all links, as in --link-mbps 1000,"
                " or name the attribute that holds them with --capacity"
            )
        network.refuse(
            f"no capacity is given for {len(lacking):,} of {len(readings):,} edges, such as"
            f" {network.place_of(lacking[0])}; choose one for those with --link-mbps."
            f" The others have {min(given):,.10g} to {max(given):,.10g} Mbit/s"
        )
    sources = Counter(quote(each.key) if each else "--link-mbps" for each in readings)
    notes.append(f"Capacities: {'; '.join(f'{count:,} from {source}' for source, count in sources.items())}.")
    if choices.link_mbps is not None and not lacking:
        notes.append("--link-mbps was not used. With --capacity none, it replaces the file's capacities.")
    return [each.value if each else choices.link_mbps or 0.0 for each in readings]


def _merged(network: Published, bundle: list[tuple[Edge, float, delays.Delay]]) -> Link:
    first = bundle[0][0]
    there = sum(mbps for edge, mbps, _ in bundle if edge.source == first.source or not network.directed)
    back = sum(mbps for edge, mbps, _ in bundle if edge.source != first.source and network.directed) or there
    delay_ms = delays.mean_ms([delay for _, _, delay in bundle])
    for value, (least, most), unit, option in (
        (there, MBPS_RANGE, "Mbit/s", "--capacity"),
        (back, MBPS_RANGE, "Mbit/s", "--capacity"),
        (delay_ms, DELAY_MS_RANGE, "ms", "--delay"),
    ):
        if not least <= value <= most:
            network.refuse(
                f"{network.place_of(first)}: {value:,.10g} {unit} is not from {least:g} to {most:,};"
                f" if the unit is another, give it with {option} KEY:UNIT"
            )
    # Rounding removes what converting units left in the last digits.
    there, back = round(there, 6), round(back, 6)
    link = Link(first.source, first.target, there, delay_ms)
    return link if back == there else replace(link, back_mbps=back)
