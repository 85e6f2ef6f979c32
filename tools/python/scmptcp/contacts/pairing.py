"""Joins the two directions of each link. TCP needs both, so a link is up only while both are."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from scmptcp.contacts.schedule import MAX_ENTRIES, Fact, Schedule, Way, in_order, overlay
from scmptcp.errors import BadInputError
from scmptcp.scenario_contacts import MAX_CONTACTS
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import DELAY_MS_RANGE


class Contact(NamedTuple):
    a: str
    b: str
    from_ms: int
    to_ms: int
    there: Way
    back: Way
    place: str

    def delay_ms(self) -> float | None:
        """A link has one delay. The mean keeps its round trip."""
        known = [way.delay_ms for way in (self.there, self.back) if way.delay_ms is not None]
        delay_ms = round(statistics.fmean(known), 3) if known else None
        if delay_ms and delay_ms > DELAY_MS_RANGE[1]:
            raise BadInputError(
                f"{self.place}: this contact's delay of {delay_ms / 1000:,.10g} s is above the limit of"
                f" {DELAY_MS_RANGE[1] / 1000:g} s; --ignore-delays leaves the file's delays out"
            )
        return delay_ms


@dataclass
class Paired:
    contacts: list[Contact] = field(default_factory=list)
    """Link by link, in the order of time."""
    one_way: list[Fact] = field(default_factory=list)
    """The times in which only one direction is scheduled."""


def _clash(fact: Fact) -> str:
    assert isinstance(fact.key, tuple)
    return (
        f"the interface from {quote(fact.key[0])} to {quote(fact.key[1])}; two nodes can have only one link at a time"
    )


def _by_link(schedule: Schedule, from_ms: int, to_ms: int) -> Iterator[tuple[str, str, list[Fact]]]:
    """Each link's facts, with the times in which its nodes are off."""
    links: dict[frozenset[str], list[Fact]] = defaultdict(list)
    outages: dict[object, list[Fact]] = defaultdict(list)
    for count, fact in enumerate(schedule.facts(from_ms, to_ms), 1):
        _require_few(count, fact)
        (links[frozenset(fact.key)] if isinstance(fact.key, tuple) else outages[fact.key]).append(fact)
    count = 0
    ends = [sorted(nodes, key=in_order) for nodes in links if len(nodes) == 2]
    for a, b in sorted(ends, key=lambda nodes: list(map(in_order, nodes))):
        facts = links[frozenset((a, b))] + outages[a] + outages[b]
        _require_few(count := count + len(facts), facts[0])
        yield a, b, facts


def _require_few(count: int, fact: Fact) -> None:
    if count > MAX_ENTRIES:
        raise BadInputError(
            f"{fact.place}: this makes more than the limit of {MAX_ENTRIES:,} changes; shorten --span-s"
        )


def links(schedule: Schedule) -> list[Contact]:
    """Every link that the files name, by each of its interfaces, as a contact without a time."""

    def ways(source: str, target: str) -> list[Way]:
        return [Way(None, None, name) for name in schedule.directions.get((source, target), ())] or [Way(None)]

    ends = dict.fromkeys(tuple(sorted(nodes, key=in_order)) for nodes in schedule.directions if nodes[0] != nodes[1])
    return [
        Contact(a, b, 0, 0, there, back, "")
        for a, b in ends
        for there, back in itertools.product(ways(a, b), ways(b, a))
    ]


def pair(schedule: Schedule, from_ms: int, to_ms: int, *, both_ways: bool, delays: bool) -> Paired:
    """With `both_ways`, a direction that is scheduled alone stands for the other too."""
    paired = Paired()
    contacts = paired.contacts
    for a, b, facts in _by_link(schedule, from_ms, to_ms):
        for start_ms, stop_ms, holding in overlay(facts, from_ms, to_ms, _clash):
            if not holding or a in holding or b in holding:
                continue
            some = next(iter(holding.values()))
            if len(holding) == 1:
                paired.one_way.append(some._replace(from_ms=start_ms, to_ms=stop_ms))
                if not both_ways:
                    continue
            there, back = (
                holding[key].value if key in holding else some.value._replace(interface=None)
                for key in ((a, b), (b, a))
            )
            if not delays:
                there, back = there._replace(delay_ms=None), back._replace(delay_ms=None)
            last = contacts[-1] if contacts else None
            if last and (last.a, last.b, last.to_ms, last.there, last.back) == (a, b, start_ms, there, back):
                contacts[-1] = last._replace(to_ms=stop_ms)
            else:
                contacts.append(Contact(a, b, start_ms, stop_ms, there, back, some.place))
            if len(contacts) > MAX_CONTACTS:
                raise BadInputError(
                    f"{some.place}: this makes more than the limit of {MAX_CONTACTS:,} contacts; shorten --span-s"
                )
    return paired
