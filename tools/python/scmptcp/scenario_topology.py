"""The networks that a scenario can describe."""

import itertools
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from scmptcp.dice import Dice
from scmptcp.scenario_json import Value, quote

MAX_SWITCHES = 10_000
MAX_LINKS = 40_000
MAX_FAT_TREE_K = 42
MAX_SEED = 2**32 - 1
MBPS_RANGE = (0.01, 1_000_000)
DELAY_MS_RANGE = (0, 10_000)

_SWAPS_PER_LINK = 10

Rates = tuple[float, float]
"""In Mbit/s: from `a` to `b` and back or, on an access link, down to the host and up from it."""


@dataclass(frozen=True)
class Link:
    """A full-duplex link between two switches, with `mbps` from `a` to `b`."""

    a: str
    b: str
    mbps: float
    delay_ms: float
    back_mbps: float | None = None
    """From `b` to `a`, if that differs."""

    def rates(self) -> Rates:
        return self.mbps, self.back_mbps or self.mbps

    def scaled(self, factor: float) -> "Link":
        return Link(self.a, self.b, self.mbps * factor, self.delay_ms, self.back_mbps and self.back_mbps * factor)


class Graph:
    """Which switches the links join."""

    def __init__(self, links: Iterable[Link]) -> None:
        self.neighbours: dict[str, list[str]] = {}
        for link in links:
            self.neighbours.setdefault(link.a, []).append(link.b)
            self.neighbours.setdefault(link.b, []).append(link.a)

    def parts(self, switches: Iterable[str]) -> list[list[str]]:
        """The groups that reach each other, each beginning with the first of these switches that it holds."""
        parts: list[list[str]] = []
        seen: set[str] = set()
        for switch in switches:
            if switch not in seen:
                parts.append(list(self.hops_from(switch)))
                seen.update(parts[-1])
        return parts

    def hops_from(self, start: str) -> dict[str, int]:
        """The distance to every switch that can be reached."""
        hops, queue = {start: 0}, deque([start])
        while queue:
            here = queue.popleft()
            for there in self.neighbours.get(here, ()):
                if there not in hops:
                    hops[there] = hops[here] + 1
                    queue.append(there)
        return hops


def lattice(rows: int, cols: int, mbps: float, delay_ms: float) -> list[Link]:
    """The links of a grid whose switches are named "1", "2", ... row by row."""
    links = []
    for number in range(1, rows * cols + 1):
        if number % cols:
            links.append(Link(str(number), str(number + 1), mbps, delay_ms))
        if number + cols <= rows * cols:
            links.append(Link(str(number), str(number + cols), mbps, delay_ms))
    return links


def torus(rows: int, cols: int, mbps: float, delay_ms: float) -> list[Link]:
    """A lattice whose rows and columns are rings. The ends of one with two switches are joined already."""
    pairs = [(row * cols + cols, row * cols + 1) for row in range(rows) if cols > 2]
    pairs += [((rows - 1) * cols + col, col) for col in range(1, cols + 1) if rows > 2]
    return lattice(rows, cols, mbps, delay_ms) + [Link(str(a), str(b), mbps, delay_ms) for a, b in pairs]


def fat_tree(k: int, mbps: float, delay_ms: float) -> list[Link]:
    """The fat-tree of switches with k ports. They are named "edgeP.N" and "aggP.N" in pod P, and "coreN"."""
    half = k // 2
    pairs = []
    for pod, agg, port in itertools.product(range(1, k + 1), range(1, half + 1), range(1, half + 1)):
        pairs += [(f"edge{pod}.{port}", f"agg{pod}.{agg}"), (f"agg{pod}.{agg}", f"core{(agg - 1) * half + port}")]
    return [Link(a, b, mbps, delay_ms) for a, b in pairs]


def jellyfish(switches: int, degree: int, seed: int, mbps: float, delay_ms: float) -> list[Link]:
    """A random connected graph in which each of the switches "1", "2", ... has `degree` links.

    A ring in random order keeps it connected. The other links start as regular chords, and then trade ends at random,
    so there is no dead end to retry from. Stored scenarios depend on every draw here: change none.
    """
    dice = Dice(f"jellyfish:{seed}")
    names = dice.shuffled(range(1, switches + 1))
    ring = [(names[index - 1], names[index]) for index in range(switches)]
    chords = [(names[index - step], names[index]) for step in range(2, degree // 2 + 1) for index in range(switches)]
    if degree % 2:
        chords += zip(names[: switches // 2], names[switches // 2 :], strict=True)
    joined = {frozenset(pair) for pair in ring + chords}
    for _ in range(_SWAPS_PER_LINK * len(chords)):
        first, second = dice.below(len(chords)), dice.below(len(chords))
        (a, b), (c, d) = chords[first], chords[second]
        if dice.below(2):
            c, d = d, c
        traded = {frozenset((a, c)), frozenset((b, d))}
        if len({a, b, c, d}) == 4 and joined.isdisjoint(traded):
            joined -= {frozenset((a, b)), frozenset((c, d))}
            joined |= traded
            chords[first], chords[second] = (a, c), (b, d)
    return [Link(str(a), str(b), mbps, delay_ms) for a, b in sorted(map(sorted, joined))]


def rate_and_delay(fields: dict[str, Value]) -> tuple[float, float]:
    return fields["mbps"].number(*MBPS_RANGE), fields["delayMs"].number(*DELAY_MS_RANGE)


def read_rates(fields: dict[str, Value], key: str, other_key: str, default: Rates = (0, 0)) -> Rates:
    """`key` gives both directions, but for the second if `other_key` gives that."""
    first, second = (fields[key].number(*MBPS_RANGE),) * 2 if key in fields else default
    return first, fields[other_key].number(*MBPS_RANGE) if other_key in fields else second


def second_if_other(rates: Rates) -> float | None:
    return None if rates[1] == rates[0] else rates[1]


def rates_json(rates: Rates, other_key: str = "backMbps") -> dict[str, float]:
    """As scenarios and contact plans have them."""
    return {"mbps": rates[0]} | ({} if rates[1] == rates[0] else {other_key: rates[1]})


def known_switch(value: Value, switches: Collection[str]) -> str:
    if (name := value.name()) not in switches:
        some = ", ".join(map(quote, list(switches)[:3]))
        value.refuse(f"the topology has no switch {quote(name)}; it has {len(switches):,}, such as {some}")
    return name


def read(value: Value) -> tuple[list[str], list[Link]]:
    """The switches and links of a scenario's `topology`."""
    kinds = {"lattice": _lattice, "links": _links, "torus": _torus, "fatTree": _fat_tree, "jellyfish": _jellyfish}
    given = value.fields([], kinds)
    if len(given) != 1:
        value.refuse(f"expected exactly one of {', '.join(map(quote, kinds))}")
    [(kind, description)] = given.items()
    return kinds[kind](description)


def _numbered(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]


def _grid(value: Value) -> tuple[int, int, float, float]:
    fields = value.fields(["rows", "cols", "mbps", "delayMs"])
    rows, cols = (fields[key].integer(1, MAX_SWITCHES) for key in ("rows", "cols"))
    if rows * cols > MAX_SWITCHES:
        value.refuse(f"{rows} x {cols} is more than the limit of {MAX_SWITCHES:,} switches")
    return rows, cols, *rate_and_delay(fields)


def _lattice(value: Value) -> tuple[list[str], list[Link]]:
    rows, cols, mbps, delay_ms = _grid(value)
    return _numbered(rows * cols), lattice(rows, cols, mbps, delay_ms)


def _torus(value: Value) -> tuple[list[str], list[Link]]:
    rows, cols, mbps, delay_ms = _grid(value)
    return _numbered(rows * cols), torus(rows, cols, mbps, delay_ms)


def _fat_tree(value: Value) -> tuple[list[str], list[Link]]:
    fields = value.fields(["k", "mbps", "delayMs"])
    if (k := fields["k"].integer(2, MAX_FAT_TREE_K)) % 2:
        fields["k"].refuse(f"expected an even number, since half of a switch's ports lead up, found {k}")
    links = fat_tree(k, *rate_and_delay(fields))
    return list(Graph(links).neighbours), links


def _jellyfish(value: Value) -> tuple[list[str], list[Link]]:
    fields = value.fields(["switches", "degree", "seed", "mbps", "delayMs"])
    switches = fields["switches"].integer(3, MAX_SWITCHES)
    degree = fields["degree"].integer(2, switches - 1)
    if switches * degree % 2:
        value.refuse(f"{switches} switches of degree {degree} leave one link with no other end; make either even")
    if switches * degree > 2 * MAX_LINKS:
        value.refuse(f"{switches * degree // 2:,} links are more than the limit of {MAX_LINKS:,}")
    seed = fields["seed"].integer(0, MAX_SEED)
    return _numbered(switches), jellyfish(switches, degree, seed, *rate_and_delay(fields))


def _links(value: Value) -> tuple[list[str], list[Link]]:
    links = []
    places: dict[frozenset[str], str] = {}
    for item in value.items(MAX_LINKS):
        fields = item.fields(["a", "b", "mbps", "delayMs"], ["backMbps"])
        a, b = fields["a"].name(), fields["b"].name()
        if a == b:
            item.refuse(f"both ends are switch {quote(a)}")
        if (earlier := places.setdefault(frozenset((a, b)), item.path)) != item.path:
            item.refuse(f"{earlier} already joins {quote(a)} and {quote(b)}, in both directions")
        links.append(Link(a, b, *rate_and_delay(fields), second_if_other(read_rates(fields, "mbps", "backMbps"))))
    switches = list(Graph(links).neighbours)
    if len(switches) > MAX_SWITCHES:
        value.refuse(f"{len(switches):,} switches are more than the limit of {MAX_SWITCHES:,}")
    return switches, links
