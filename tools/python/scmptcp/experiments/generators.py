"""Seeded scenarios, as the JSON documents of docs/experiments.md. A kind and a seed always give the same one."""

import itertools
import json
import math
from collections.abc import Callable, Sequence
from typing import Any

from scmptcp import scenario
from scmptcp.dice import Dice
from scmptcp.experiments import backbones
from scmptcp.scenario import Graph, Link, Scenario

Document = dict[str, Any]
Ends = tuple[Sequence[str], Sequence[str]]

_MBPS, _DELAY_MS = 25, 20
_DURATION_S = 60
_ARRIVAL_GAP_S = 0.5
# Arrivals end by then, so that the load is steady well before the last third, where rates are measured.
_LAST_ARRIVAL_S = 30
# This leaves 30 s before the last third.
_EARLY_LAST_ARRIVAL_S = 10


def parsed(document: Document, name: str) -> Scenario:
    return scenario.parse(json.dumps(document).encode(), name)


def staggered(topology: Document, access_mbps: float, ends: Sequence[Ends], by_s: float = _LAST_ARRIVAL_S) -> Document:
    """Bulk transfers that start one after another and last to the end."""
    gap_s = min(_ARRIVAL_GAP_S, by_s / len(ends))
    return {
        "topology": topology,
        "access": {"mbps": access_mbps, "delayMs": 5},
        "maxSubflows": 5,
        "durationS": _DURATION_S,
        "connections": [
            {"from": list(sender), "to": list(receiver), "startS": round(place * gap_s, 3)}
            for place, (sender, receiver) in enumerate(ends)
        ],
    }


def _lattice(rows: int, cols: int) -> Document:
    return {"lattice": {"rows": rows, "cols": cols, "mbps": _MBPS, "delayMs": _DELAY_MS}}


def _listed(links: Sequence[Link]) -> Document:
    return {"links": [{"a": each.a, "b": each.b, "mbps": each.mbps, "delayMs": each.delay_ms} for each in links]}


def _host_in(dice: Dice, spot: Sequence[str]) -> Sequence[str]:
    """A host on one switch of a line of switches or, as often, on two that are next to each other."""
    return dice.choice(list(itertools.pairwise(spot))) if len(spot) > 1 and dice.below(2) else [dice.choice(spot)]


def _scattered(dice: Dice, links: Sequence[Link], count: int) -> list[Ends]:
    """Hosts anywhere, half of them also on a neighbouring switch. The two of a connection share no switch."""
    neighbours = Graph(links).neighbours
    switches = list(neighbours)

    def host() -> list[str]:
        first = dice.choice(switches)
        return [first, dice.choice(neighbours[first])] if dice.below(2) else [first]

    ends: list[Ends] = []
    while len(ends) < count:
        sender, receiver = host(), host()
        if set(sender).isdisjoint(receiver):
            ends.append((sender, receiver))
    return ends


def paper(seed: int, count: int | None = None) -> Document:
    """The paper's static experiment, with 5 to 30 connections unless a count is given."""
    dice = Dice(f"paper:{seed}")
    drawn = dice.between(5, 30)
    ends = [(_host_in(dice, ["2", "6", "10"]), _host_in(dice, ["4", "8", "12"])) for _ in range(count or drawn)]
    return staggered(_lattice(4, 4), 5, ends)


def hotspot(seed: int) -> Document:
    """20 to 40 connections from one line of 1 to 3 switches to another, 2 to 4 columns away in a lattice."""
    dice = Dice(f"hotspot:{seed}")
    rows, cols = dice.between(5, 8), dice.between(5, 8)
    distance = dice.between(2, 4)
    left = dice.below(cols - distance)
    spots = []
    for col in dice.shuffled([left, left + distance]):
        size = dice.between(1, 3)
        top = dice.between(0, rows - size)
        spots.append([str(row * cols + col + 1) for row in range(top, top + size)])
    ends = [(_host_in(dice, spots[0]), _host_in(dice, spots[1])) for _ in range(dice.between(20, 40))]
    return staggered(_lattice(rows, cols), 10, ends)


def uniform(seed: int) -> Document:
    """Connections all over a lattice of 5 to 7 switches a side: 1.3 to 2 for each switch."""
    dice = Dice(f"uniform:{seed}")
    rows, cols = dice.between(5, 7), dice.between(5, 7)
    count = dice.between(rows * cols * 4 // 3, rows * cols * 2)
    return staggered(_lattice(rows, cols), 20, _scattered(dice, scenario.lattice(rows, cols, 1, 1), count))


def irregular(seed: int) -> Document:
    """Connections all over 12 to 30 switches at random places, on links of 10 to 100 Mbit/s and 2 to about 40 ms."""
    dice = Dice(f"irregular:{seed}")
    places = [(dice.below(30), dice.below(30)) for _ in range(dice.between(12, 30))]
    switches = range(len(places))

    def distance(a: int, b: int) -> int:
        return math.isqrt(sum((p - q) ** 2 for p, q in zip(places[a], places[b], strict=True)))

    def near(here: int, others: Sequence[int]) -> int:
        """The nearest of three, since real networks have more short links than long ones."""
        return min((dice.choice(others) for _ in range(3)), key=lambda other: distance(here, other))

    # A tree makes it connected. Then the switches with the fewest links get more, up to a mean of 3 to 4.
    pairs = {(near(here, switches[:here]), here) for here in switches[1:]}
    for _ in range(dice.between(len(places) * 3 // 2, len(places) * 2) - len(pairs)):
        here = min(dice.shuffled(switches), key=lambda switch: sum(switch in pair for pair in pairs))
        there = near(
            here, [each for each in switches if each != here and pairs.isdisjoint({(each, here), (here, each)})]
        )
        pairs.add((here, there))
    links = [
        Link(str(a + 1), str(b + 1), dice.choice([10, 25, 25, 50, 100]), 2 + distance(a, b)) for a, b in sorted(pairs)
    ]
    count = dice.between(len(places) * 3 // 2, len(places) * 5 // 2)
    return staggered(_listed(links), 20, _scattered(dice, links, count))


def _crowded(dice: Dice, topology: Document, links: Sequence[Link]) -> Document:
    """Two to three connections for each switch, anywhere."""
    switches = len(Graph(links).neighbours)
    ends = _scattered(dice, links, dice.between(2 * switches, 3 * switches))
    return staggered(topology, 20, ends, _EARLY_LAST_ARRIVAL_S)


def large(seed: int) -> Document:
    """Connections all over a lattice of 10 to 24 switches a side."""
    dice = Dice(f"large:{seed}")
    rows, cols = dice.between(10, 24), dice.between(10, 24)
    return _crowded(dice, _lattice(rows, cols), scenario.lattice(rows, cols, 1, 1))


def backbone(seed: int) -> Document:
    """Connections all over a real backbone, with its own delays and on links of one rate."""
    dice = Dice(f"backbone:{seed}")
    name = dice.choice(backbones.NAMES)
    links = backbones.links(name, _MBPS)
    return {"description": f"The graph is TopoHub's {name}.", **_crowded(dice, _listed(links), links)}


KINDS: dict[str, Callable[[int], Document]] = {
    "paper": paper,
    "hotspot": hotspot,
    "uniform": uniform,
    "irregular": irregular,
    "large": large,
    "backbone": backbone,
}
