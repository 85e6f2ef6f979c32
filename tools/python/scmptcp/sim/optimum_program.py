"""Proportionally fair multi-commodity flow, as a short series of linear programs for HiGHS.

All traffic that enters at one switch is one commodity. The logarithm is replaced by chords: a rate is the sum of
bounded pieces of falling worth, so the solver fills them in order. Each round cuts finer pieces around the last answer.
"""

import dataclasses
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise, product

from scipy.optimize import linprog
from scipy.sparse import coo_matrix

from scmptcp.errors import LauncherError
from scmptcp.scenario import Connection, Graph, Link, UdpFlow

# The length of a piece in each round, as the logarithm of the ratio of its ends.
_STEPS = (0.2, 0.01, 0.0005)
_FINE_PIECES_EACH_SIDE = 40
_MAX_ROUNDS = 12
# The first piece ends at this share of the least that a connection can expect, and stands in for log 0.
_FLOOR = 0.01
_TIME_LIMIT_S = 600


class _Program:
    """Maximises the worth of variables from 0 to a bound. A row sums to 0, or to at most its entry in `limits`."""

    def __init__(self) -> None:
        self.limits: dict[Hashable, float] = {}
        self._columns: list[tuple[Mapping[Hashable, float], float | None, float]] = []

    def add(self, terms: Mapping[Hashable, float], most: float | None = None, worth: float = 0) -> int:
        self._columns.append((terms, most, worth))
        return len(self._columns) - 1

    def copy(self) -> "_Program":
        other = _Program()
        other.limits, other._columns = dict(self.limits), list(self._columns)
        return other

    def solve(self) -> list[float]:
        rows = {key: number for number, key in enumerate(self.limits)}
        entries = [
            (rows.setdefault(key, len(rows)), column, factor)
            for column, (terms, _, _) in enumerate(self._columns)
            for key, factor in terms.items()
        ]
        at_row, at_column, factors = zip(*entries, strict=True)
        matrix = coo_matrix((factors, (at_row, at_column)), shape=(len(rows), len(self._columns))).tocsr()
        limited = len(self.limits)
        result = linprog(
            [-worth for _, _, worth in self._columns],
            A_ub=matrix[:limited],
            b_ub=list(self.limits.values()),
            A_eq=matrix[limited:],
            b_eq=[0] * (len(rows) - limited),
            bounds=[(0, most) for _, most, _ in self._columns],
            method="highs-ds",
            options={"time_limit": _TIME_LIMIT_S},
        )
        if not result.success:
            raise LauncherError(f"the solver found no optimum: {result.message}")
        return [float(value) for value in result.x]


def fair_rates(links: Sequence[Link], connections: Sequence[Connection], udp_flows: Sequence[UdpFlow]) -> list[float]:
    """The rate of each connection, in Mbit/s. One that no path serves gets 0."""
    if not connections:
        return []
    # Like connections get like rates, so each kind is solved once.
    alike = [
        dataclasses.replace(each, name="", start_s=0, stop_s=0, window_kib=None, agent=True) for each in connections
    ]
    counts = Counter(alike)
    # The solver's tolerances are absolute, so rates are counted in a unit near their own size.
    scarce = [min(link.rates()) / len(connections) for link in links] + [_ceiling_mbps(kind) for kind in counts]
    scarce += [min(kind.access_rates()) / len(connections) for kind in counts if kind.sender_host or kind.receiver_host]
    unit_mbps = min(scarce)
    program = _Program()
    for link in links:
        for (a, b), mbps in zip(_arcs([link]), link.rates(), strict=True):
            program.limits["link", a, b] = mbps / unit_mbps
    for kind, count in counts.items():
        _add_hosts(program, kind, count, *(mbps / unit_mbps for mbps in kind.access_rates()))
    for source in dict.fromkeys(switch for kind in counts for switch in kind.sender):
        _add_commodity(program, ("tcp", source), _arcs(links))
    if udp_flows:
        _reserve_udp(program, links, udp_flows, unit_mbps)
    rates = _maximise(program, counts, unit_mbps)
    return [rates[kind] * unit_mbps for kind in alike]


def _ceiling_mbps(kind: Connection) -> float:
    down_mbps, up_mbps = kind.access_rates()
    return min(up_mbps * len(kind.sender), down_mbps * len(kind.receiver), kind.demand_mbps or math.inf)


def _arcs(links: Sequence[Link]) -> list[tuple[str, str]]:
    return [arc for link in links for arc in ((link.a, link.b), (link.b, link.a))]


def _add_commodity(program: _Program, commodity: Hashable, arcs: Sequence[tuple[str, str]]) -> None:
    for a, b in arcs:
        program.add({("link", a, b): 1, (commodity, a): -1, (commodity, b): 1})


def _carried(commodity: Hashable, source: str, sink: str) -> dict[Hashable, float]:
    return {} if source == sink else {(commodity, source): 1, (commodity, sink): -1}


def _add_hosts(program: _Program, kind: Connection, count: int, down: float, up: float) -> None:
    """Adds what each interface of the sender sends to each of the receiver. A named host is there only once."""
    sender, senders = (kind.sender_host, 1) if kind.sender_host else (kind, count)
    receiver, receivers = (kind.receiver_host, 1) if kind.receiver_host else (kind, count)
    for (out, source), (into, sink) in product(enumerate(kind.sender), enumerate(kind.receiver)):
        program.limits["out", sender, out], program.limits["in", receiver, into] = senders * up, receivers * down
        terms = {("out", sender, out): 1, ("in", receiver, into): 1, ("rate", kind): 1}
        program.add(dict(terms.items()) | _carried(("tcp", source), source, sink))


def _reserve_udp(program: _Program, links: Sequence[Link], flows: Sequence[UdpFlow], unit_mbps: float) -> None:
    """Finds how much of the UDP can be delivered, and obliges the program to deliver as much."""
    graph = Graph(links)
    for source, steerable in dict.fromkeys((flow.sender, flow.steerable) for flow in flows):
        hops = graph.hops_from(source)
        arcs = [(a, b) for a, b in _arcs(links) if a in hops and (steerable or hops[b] > hops[a])]
        _add_commodity(program, ("udp", source, steerable), arcs)
    for flow in flows:
        carried = _carried(("udp", flow.sender, flow.steerable), flow.sender, flow.receiver)
        program.add({"udp": 1} | carried, flow.mbps / unit_mbps)
    alone = program.copy()
    delivered = alone.add({"udp": -1}, worth=1)
    program.limits["reserved"] = -alone.solve()[delivered]
    program.add({"udp": -1, "reserved": -1})


def _maximise(program: _Program, counts: Mapping[Connection, int], unit_mbps: float) -> dict[Connection, float]:
    ceilings = {kind: _ceiling_mbps(kind) / unit_mbps for kind in counts}
    coarse = {
        kind: [0, *(_FLOOR * math.exp(n * _STEPS[0]) for n in range(int(math.log(most / _FLOOR) / _STEPS[0]))), most]
        for kind, most in ceilings.items()
    }
    rates = _solve_with(program, counts, coarse)
    for step in _STEPS[1:]:
        reach = range(-_FINE_PIECES_EACH_SIDE, _FINE_PIECES_EACH_SIDE + 1)
        for _ in range(_MAX_ROUNDS):
            knots = {}
            for kind, rate in rates.items():
                fine = (rate * math.exp(n * step) for n in reach if rate > _FLOOR * _FLOOR)
                knots[kind] = sorted({*coarse[kind], *(knot for knot in fine if knot < ceilings[kind])})
            earlier, rates = rates, _solve_with(program, counts, knots)
            # A rate that ran to the edge of its fine pieces may want to go further.
            if all(math.isclose(rates[k], earlier[k], rel_tol=step * reach[-1] / 2, abs_tol=1e-6) for k in rates):
                break
    return {kind: rate if rate > _FLOOR * _FLOOR else 0.0 for kind, rate in rates.items()}


def _solve_with(
    network: _Program, counts: Mapping[Connection, int], knots: Mapping[Connection, Sequence[float]]
) -> dict[Connection, float]:
    program = network.copy()
    pieces = defaultdict(list)
    for kind, count in counts.items():
        for low, high in pairwise(knots[kind]):
            slope = math.log1p((high - low) / low) / (high - low) if low else 2 / high
            pieces[kind].append(program.add({("rate", kind): -1}, count * (high - low), slope))
    values = program.solve()
    return {kind: sum(values[piece] for piece in pieces[kind]) / count for kind, count in counts.items()}
