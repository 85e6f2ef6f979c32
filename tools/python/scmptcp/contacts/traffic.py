"""A schedule has no traffic, so its scenario gets transfers between nodes that a whole path joins."""

import bisect
from collections.abc import Iterator, Sequence
from typing import Any

from scmptcp.dice import Dice
from scmptcp.errors import BadInputError
from scmptcp.scenario import Contact, Graph, Link
from scmptcp.scenario_json import MAX_NAME_LENGTH, quote

MAX_CONNECTIONS = 1000
_MOMENTS = 60
"""The network is looked at no more often than this before the last third of the run, and in it."""

_Parts = dict[str, list[str]]


def _parts(contacts: Sequence[Contact]) -> _Parts:
    """For each switch, the one list of all that it reaches."""
    graph = Graph(Link(each.a, each.b, each.mbps, each.delay_ms) for each in contacts)
    return {switch: part for part in graph.parts(graph.neighbours) for switch in part}


def _joins(parts: _Parts, source: str, target: str) -> bool:
    return source in parts and parts[source] is parts.get(target)


def _views(contacts: Sequence[Contact], measured_from_s: float) -> Iterator[tuple[float, _Parts]]:
    """The network at moments when a link has just come up, in the order of time."""
    starts_s = sorted({each.from_s for each in contacts} | {measured_from_s})
    third = bisect.bisect_left(starts_s, measured_from_s)
    for some_s in (starts_s[:third], starts_s[third:]):
        for at_s in some_s[:: len(some_s) // _MOMENTS + 1]:
            if up := [each for each in contacts if each.from_s <= at_s < each.to_s]:
                yield at_s, _parts(up)


def _drawn(parts: _Parts, count: int, seed: int) -> list[tuple[str, str]]:
    """Each switch sends once before any sends twice."""
    dice = Dice(f"contacts:{seed}")
    sources = dice.shuffled(list(parts))
    pairs = []
    for number in range(count):
        source = sources[number % len(sources)]
        pairs.append((source, dice.choice([each for each in parts[source] if each != source])))
    return pairs


def _check(source: str, target: str, ever: _Parts) -> None:
    for node in (source, target):
        if node not in ever:
            some = ", ".join(map(quote, list(ever)[:3]))
            raise BadInputError(f"--connect: node {quote(node)} has no link in the run; {some} and the like have")
    if source == target:
        raise BadInputError(f"--connect: both ends are node {quote(source)}")
    if not _joins(ever, source, target):
        raise BadInputError(f"--connect: no links of the run lead from {quote(source)} to {quote(target)}")


def connections(
    contacts: Sequence[Contact],
    duration_s: float,
    given: Sequence[Sequence[str]],
    count: int,
    seed: int,
    notes: list[str],
) -> list[dict[str, Any]]:
    """Each starts when it is first seen to have a path. Without `given` pairs, `count` are drawn."""
    measured_from_s = round(duration_s * 2 / 3, 3)
    views = list(_views(contacts, measured_from_s))
    measured = [parts for at_s, parts in views if at_s >= measured_from_s]
    if pairs := [(source, target) for source, target in given]:
        ever = _parts(contacts)
        for pair in pairs:
            _check(*pair, ever)
    else:
        fullest = max(measured or [parts for _, parts in views], key=lambda parts: sum(map(len, parts.values())))
        pairs = _drawn(fullest, count or min(len(fullest), 8), seed)
        notes.append(f"A schedule has no traffic, so {len(pairs):,} transfers were drawn; --connect names your own.")
    if idle := [pair for pair in pairs if not any(_joins(parts, *pair) for parts in measured)]:
        notes.append(
            f"Transfers for which no whole path was seen in the run's last third, where rates are measured:"
            f" {len(idle):,}, such as {quote(idle[0][0])} to {quote(idle[0][1])}. TCP cannot wait on the way."
        )
    half = MAX_NAME_LENGTH // 2 - 2
    return [
        {
            "name": f"{source[-half:].strip()} to {target[-half:].strip()}",
            "from": [source],
            "to": [target],
            "startS": next((at_s for at_s, parts in views if _joins(parts, source, target)), 0),
        }
        for source, target in pairs
    ]
