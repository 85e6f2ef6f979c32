"""The parts of a scenario that move: contacts between switches, sites with their antennas, and orbits."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from scmptcp.demands import POPULATION_RANGE
from scmptcp.scenario_json import Value, quote
from scmptcp.scenario_topology import (
    DELAY_MS_RANGE,
    MAX_SWITCHES,
    Link,
    Rates,
    known_switch,
    read_rates,
    second_if_other,
)

MAX_CONTACTS = 250_000
"""Between switches and of antennas together, as in a contact plan."""
MAX_SITES = 10_000
MAX_ANTENNAS = 8
LAT_RANGE = (-90, 90)
LON_RANGE = (-180, 180)
PERIOD_S_RANGE = (0.001, 1e9)


@dataclass(frozen=True)
class Contact:
    """A window in which the link between two switches is up. `a` and `b` are in the order of the topology's link."""

    a: str
    b: str
    from_s: float
    to_s: float
    mbps: float
    delay_ms: float
    back_mbps: float | None = None
    """From `b` to `a`, if that differs."""

    def rates(self) -> Rates:
        return self.mbps, self.back_mbps or self.mbps


@dataclass(frozen=True)
class Window:
    """A time in which an antenna has carrier, at a switch."""

    switch: str
    from_s: float
    to_s: float
    delay_ms: float


@dataclass(frozen=True)
class Site:
    """One host on the ground. Each antenna is an interface, given by its windows in the order of time."""

    name: str
    lat: float | None
    lon: float | None
    mbps: float
    antennas: tuple[tuple[Window, ...], ...]
    up_mbps: float | None = None
    """What each antenna sends, if that differs from the `mbps` that it receives."""
    population: float | None = None
    """Its weight in a workload among sites."""

    def rates(self) -> Rates:
        return self.mbps, self.up_mbps or self.mbps

    def switches(self) -> list[str]:
        """Each switch that an antenna ever meets, once."""
        return list(dict.fromkeys(window.switch for antenna in self.antennas for window in antenna))


@dataclass(frozen=True)
class Orbit:
    """Where the map draws a switch."""

    switch: str
    inclination_deg: float
    period_s: float
    phase_deg: float
    node_lon_deg: float
    node_drift_deg_per_s: float


def read_contacts(value: Value, links: Iterable[Link], switches: Collection[str], duration_s: float) -> list[Contact]:
    """Returns them link by link, and each link's in the order of time."""
    by_ends = {frozenset((link.a, link.b)): link for link in links}
    by_link: dict[Link, list[tuple[Contact, Value]]] = {}
    for item in value.items(MAX_CONTACTS, least=0):
        fields = item.fields(["a", "b", "fromS", "toS"], ["mbps", "backMbps", "delayMs"])
        a, b = known_switch(fields["a"], switches), known_switch(fields["b"], switches)
        if (link := by_ends.get(frozenset((a, b)))) is None:
            item.refuse(f"no link joins {quote(a)} and {quote(b)}")
        there, back = link.rates()
        if a == link.a:
            there, back = read_rates(fields, "mbps", "backMbps", (there, back))
        else:
            back, there = read_rates(fields, "mbps", "backMbps", (back, there))
        delay_ms = fields["delayMs"].number(*DELAY_MS_RANGE) if "delayMs" in fields else link.delay_ms
        contact = Contact(link.a, link.b, *_times(fields, duration_s), there, delay_ms, second_if_other((there, back)))
        by_link.setdefault(link, []).append((contact, item))
    for entries in by_link.values():
        entries.sort(key=lambda entry: entry[0].from_s)
        _refuse_overlaps(entries, "link")
    return [contact for entries in by_link.values() for contact, _ in entries]


def read_sites(
    value: Value, switches: Collection[str], access: tuple[Rates, float], duration_s: float, contacts: int
) -> list[Site]:
    """`access` is the default rates and delay. The sites' windows count toward one limit with the other `contacts`."""
    sites = []
    places: dict[str, str] = {}
    for item in value.items(MAX_SITES, least=0):
        fields = item.fields(["name", "antennas"], ["lat", "lon", "mbps", "upMbps", "population"])
        if (earlier := places.setdefault(name := fields["name"].name(), item.path)) != item.path:
            fields["name"].refuse(f"{earlier} is named {quote(name)} already")
        if ("lat" in fields) != ("lon" in fields):
            item.refuse('expected both "lat" and "lon", or neither')
        lat = fields["lat"].number(*LAT_RANGE) if "lat" in fields else None
        lon = fields["lon"].number(*LON_RANGE) if "lon" in fields else None
        rates = read_rates(fields, "mbps", "upMbps", access[0])
        antennas = [_antenna(each, switches, access[1], duration_s) for each in fields["antennas"].items(MAX_ANTENNAS)]
        if (contacts := contacts + sum(map(len, antennas))) > MAX_CONTACTS:
            item.refuse(f"this makes more than the limit of {MAX_CONTACTS:,} contacts, those of antennas included")
        population = fields["population"].number(*POPULATION_RANGE) if "population" in fields else None
        sites.append(Site(name, lat, lon, rates[0], tuple(antennas), second_if_other(rates), population))
    return sites


def _antenna(value: Value, switches: Collection[str], default_delay_ms: float, duration_s: float) -> tuple[Window, ...]:
    entries = []
    for item in value.items(MAX_CONTACTS, least=0):
        fields = item.fields(["switch", "fromS", "toS"], ["delayMs"])
        delay_ms = fields["delayMs"].number(*DELAY_MS_RANGE) if "delayMs" in fields else default_delay_ms
        entries.append((Window(known_switch(fields["switch"], switches), *_times(fields, duration_s), delay_ms), item))
    entries.sort(key=lambda entry: entry[0].from_s)
    _refuse_overlaps(entries, "antenna")
    return tuple(window for window, _ in entries)


def _times(fields: dict[str, Value], duration_s: float) -> tuple[float, float]:
    """To the millisecond, as a contact plan has them."""
    from_s, to_s = (round(fields[key].number(0, duration_s), 3) for key in ("fromS", "toS"))
    if to_s <= from_s:
        fields["toS"].refuse(f"the window opens at {from_s:.10g} s, but closes at {to_s:.10g} s")
    return from_s, to_s


def _refuse_overlaps(in_order: Sequence[tuple[Contact | Window, Value]], what: str) -> None:
    for (earlier, earlier_item), (later, item) in itertools.pairwise(in_order):
        if earlier.to_s > later.from_s:
            item.refuse(f"at {later.from_s:.10g} s this {what} is still in the window of {earlier_item.path}")


def read_orbits(value: Value, switches: Collection[str]) -> list[Orbit]:
    orbits = []
    places: dict[str, str] = {}
    for item in value.items(MAX_SWITCHES, least=0):
        fields = item.fields(["switch", "inclinationDeg", "periodS", "phaseDeg", "nodeLonDeg", "nodeDriftDegPerS"])
        switch = known_switch(fields["switch"], switches)
        if (earlier := places.setdefault(switch, item.path)) != item.path:
            item.refuse(f"{earlier} is the orbit of {quote(switch)} already")
        inclination_deg, period_s = fields["inclinationDeg"].number(0, 180), fields["periodS"].number(*PERIOD_S_RANGE)
        angles = (fields[key].number(-360, 360) for key in ("phaseDeg", "nodeLonDeg", "nodeDriftDegPerS"))
        orbits.append(Orbit(switch, inclination_deg, period_s, *angles))
    return orbits
