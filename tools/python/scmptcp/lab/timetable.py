"""What a scenario's contacts and antennas do, as changes in the order of time."""

import enum
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from scmptcp.scenario import Scenario, Site
from scmptcp.scenario_topology import Rates


@dataclass(frozen=True)
class Hop:
    """A link between the switches `a` and `b` or, if `antenna` is set, between that antenna of the site `a` and `b`."""

    a: str
    b: str
    antenna: int | None = None


class Kind(enum.IntEnum):
    """In the order for one instant: an antenna must let go before it meets another switch."""

    ENDS = 0
    ALTERS = 1
    BEGINS = 2


@dataclass(frozen=True)
class Change:
    at_s: float
    kind: Kind
    hop: Hop
    rates: Rates
    """From the hop's `a` to its `b`, and back."""
    delay_ms: float


def changes(scenario: Scenario) -> list[Change]:
    """Windows that touch are one contact, and one that lasts to the end of the run does not end."""
    found = []
    for hop, group in itertools.groupby(_windows(scenario), key=lambda window: window[0]):
        windows = [window[1:] for window in group]
        starts_s, ends_s = {window[0] for window in windows}, {window[1] for window in windows}
        for from_s, to_s, rates, delay_ms in windows:
            found.append(Change(from_s, Kind.ALTERS if from_s in ends_s else Kind.BEGINS, hop, rates, delay_ms))
            if to_s not in starts_s and to_s < scenario.duration_s:
                found.append(Change(to_s, Kind.ENDS, hop, rates, delay_ms))
    return sorted(found, key=lambda change: (change.at_s, change.kind))


def _windows(scenario: Scenario) -> Iterator[tuple[Hop, float, float, Rates, float]]:
    for each in scenario.contacts:
        yield Hop(each.a, each.b), each.from_s, each.to_s, each.rates(), each.delay_ms
    for site in scenario.sites:
        for antenna, windows in enumerate(site.antennas):
            for window in windows:
                hop = Hop(site.name, window.switch, antenna)
                yield hop, window.from_s, window.to_s, site.rates()[::-1], window.delay_ms


def best_antenna(site: Site, at_s: float) -> int:
    """For a connection that starts then: of those with carrier the one that rose last, or else the next to rise."""
    candidates = []
    for antenna, windows in enumerate(site.antennas):
        rose_s = 0.0
        for earlier, window in itertools.pairwise([None, *windows]):
            assert window
            if not earlier or (earlier.to_s, earlier.switch) != (window.from_s, window.switch):
                rose_s = window.from_s
            if window.to_s > at_s:
                candidates.append((max(0, rose_s - at_s), -rose_s, antenna))
                break
    return min(candidates)[2] if candidates else 0
