"""The connections of an imported network: its published demands, or else transfers between seeded pairs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scmptcp.demands import pairs
from scmptcp.networks.published import Published, counted
from scmptcp.networks.quantities import number
from scmptcp.scenario import Graph, Link
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import MBPS_RANGE

DEFAULT_LOAD = 0.5
DEFAULT_MOST_DEMANDS = 2000
DEFAULT_MOST_PAIRS = 100

_PAIRS_PER_SWITCH = 2
_VALUE_KEYS = ("value", "demand", "volume")
_MOST_VALUE = 1e30


class Transfer(NamedTuple):
    """Between two nodes, given by their ids."""

    source: str
    target: str
    demand_mbps: float | None


def _entries(network: Published) -> Iterator[tuple[object, object, object]]:
    written = network.attributes.get("demands", {})
    if isinstance(written, dict) and {"source", "target"} <= written.keys():
        # GML has no list of one.
        written = [written]
    if isinstance(written, dict) and all(isinstance(row, dict) for row in written.values()):
        yield from ((source, target, value) for source, row in written.items() for target, value in row.items())
    elif isinstance(written, list):
        for place, each in enumerate(written):
            keys = [key for key in _VALUE_KEYS if key in each] if isinstance(each, dict) else []
            if not keys or not {"source", "target"} <= each.keys():
                network.refuse(f'demands[{place}]: expected an object with "source", "target" and "value"')
            yield each["source"], each["target"], each[keys[0]]
    else:
        network.refuse('demands: expected {SOURCE: {TARGET: VALUE}}, or a list with "source", "target" and "value"')


def demands(network: Published) -> dict[tuple[str, str], float]:
    """Those above 0 between two different nodes, in the file's own unit. The ends may be ids or labels."""
    entries = [(str(source), str(target), value) for source, target, value in _entries(network)]
    ends = {end for source, target, _ in entries for end in (source, target)}
    by_id, by_name = {node: node for node in network.nodes}, {name: node for node, name in network.names.items()}
    nodes = max(by_id, by_name, key=lambda each: len(ends & each.keys()))
    found: dict[tuple[str, str], float] = defaultdict(float)
    for source, target, written in entries:
        value = number(written)
        unknown = [end for end in (source, target) if end not in nodes]
        if unknown or value is None or not 0 <= value <= _MOST_VALUE:
            cause = f"expected a number from 0 to {_MOST_VALUE:g}, found {quote(str(written))}"
            cause = f"there is no node {quote(unknown[0])}" if unknown else cause
            network.refuse(f"the demand from {quote(source)} to {quote(target)}: {cause}")
        if value and source != target:
            found[nodes[source], nodes[target]] += value
    return found


def scaled(
    network: Published,
    published: dict[tuple[str, str], float],
    links: Sequence[Link],
    most: int,
    load: float,
    mbps_per_unit: float | None,
    notes: list[str],
) -> tuple[list[Transfer], float]:
    """The largest demands, all multiplied by one factor, which is returned too.

    Unless it is given, the factor is such that on paths of the fewest hops they would fill the share `load` of all
    links' capacity. A rule that looked at the busiest link would let one thin spur leave the rest of the network idle.
    """
    graph = Graph(links)
    inside = [pair for pair in published if pair[0] in graph.neighbours and pair[1] in graph.neighbours]
    if not inside:
        network.refuse("none of its demands lies within the largest part")
    largest = sorted(inside, key=lambda pair: (-published[pair], pair))[:most]
    targets = defaultdict(list)
    for source, target in largest:
        targets[source].append(target)
    carried = 0.0
    for source, of_source in targets.items():
        hops = graph.hops_from(source)
        carried += sum(published[source, target] * hops[target] for target in of_source)
    capacity_mbps = sum(sum(link.rates()) for link in links)
    factor = mbps_per_unit or float(f"{load * capacity_mbps / carried:.3g}")
    kept = [pair for pair in largest if published[pair] * factor >= MBPS_RANGE[0]]
    if not kept or published[kept[0]] * factor > MBPS_RANGE[1]:
        network.refuse(
            f"the largest demand would be {published[largest[0]] * factor:,.6g} Mbit/s, which is not from"
            f" {MBPS_RANGE[0]:g} to {MBPS_RANGE[1]:,}; change {'--mbps-per-unit' if mbps_per_unit else '--load'}"
        )
    transfers = [Transfer(*pair, float(f"{published[pair] * factor:.4g}")) for pair in kept]
    volume = sum(published[pair] for pair in kept)
    # Rounded down, so that only all of it is 100%.
    share = math.floor(1000 * volume / sum(published.values()) + 1e-9) / 1000
    notes += [
        f"Traffic: {len(kept):,} of {counted(len(published), 'published demand')}, with {share:.1%} of their volume.",
        f"One unit of demand is {factor:g} Mbit/s, so they offer {volume * factor:,.1f} Mbit/s."
        f" On the fewest hops that would fill {carried * factor / capacity_mbps:.0%} of all links' capacity.",
    ]
    reasons = {
        "outside the largest part": len(published) - len(inside),
        f"beyond the largest {most:,} (--connections)": len(inside) - len(largest),
        f"below {MBPS_RANGE[0]:g} Mbit/s": len(largest) - len(kept),
    }
    notes += [f"Left out {counted(count, 'demand')} {reason}." for reason, count in reasons.items() if count]
    return transfers, factor


def seeded(network: Published, links: Sequence[Link], count: int | None, seed: int, notes: list[str]) -> list[Transfer]:
    """Bulk transfers. More of them only add to those of fewer."""
    switches = sorted(Graph(links).neighbours)
    # The Topology Zoo marks the points where a map's lines merely meet.
    towns = [node for node in switches if not number(network.nodes[node].get("hyperedge"))]
    ends = towns if len(towns) > 1 else switches
    populations = [number(network.nodes[node].get("population")) or 0.0 for node in ends]
    weighted = min(populations) > 0
    count = count or min(DEFAULT_MOST_PAIRS, _PAIRS_PER_SWITCH * len(ends))
    notes.append(
        f"Traffic: the file has no demands, so it is made up: {counted(count, 'bulk transfer')} between random pairs of"
        f" switches{', weighted by population' if weighted else ''} (--seed {seed})."
    )
    drawn = pairs(populations if weighted else [1] * len(ends), count, seed)
    return [Transfer(ends[source], ends[target], None) for source, target in drawn]
