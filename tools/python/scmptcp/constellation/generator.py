"""Turns a flight into a scenario. It needs `flight.PACKAGES`, so require those before importing it."""

import dataclasses
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from scmptcp import demands
from scmptcp.constellation import antennas, crosslinks, plan
from scmptcp.constellation.flight import Flight, check
from scmptcp.constellation.geometry import Piece, ground
from scmptcp.constellation.sites import Place
from scmptcp.constellation.sky import Sky, view_of
from scmptcp.constellation.walker import LIGHT_KM_PER_MS, Walker
from scmptcp.errors import BadInputError
from scmptcp.scenario import Orbit, Scenario, parse
from scmptcp.scenario_contacts import MAX_CONTACTS

TURN_S = 1
"""The least time of the run for which an antenna has no carrier between two satellites."""
_GOLDEN = 0.618034
"""Its multiples' fractions spread evenly, however many are taken."""


class Space(NamedTuple):
    """The satellites of a flight, be they made up or real."""

    description: str
    altitude_km: float
    orbits: list[Orbit]
    links: Iterable[tuple[str, str, list[Piece]]]
    sky: Sky
    under_way: bool = False
    """Whether each site has followed its first satellite for a time of its own, so that handovers are spread evenly."""


def scenario(flight: Flight, name: str = "constellation") -> Scenario:
    return parse(json.dumps(document(flight)).encode(), name)


def document(flight: Flight) -> dict[str, Any]:
    """The scenario of a Walker constellation, as its file has it."""
    check(flight)
    walker = flight.shape
    assert isinstance(walker, Walker)
    orbits = walker.orbits(flight.skip_s)
    description = (
        f"A Walker {walker.pattern} of {walker.planes} x {walker.per_plane} at {walker.altitude_km:g} km and"
        f" {walker.inclination_deg:g} degrees"
    )
    links = crosslinks.links(walker, orbits, flight.span_s, flight.delay_tolerance_ms)
    sky = Sky(view_of(walker, orbits), flight.span_s)
    return document_of(flight, Space(description, walker.altitude_km, orbits, links, sky))


def document_of(flight: Flight, space: Space) -> dict[str, Any]:
    links, contacts = [], []
    for a, b, pieces in space.links:
        if windows := _windows(flight, {"a": a, "b": b}, pieces):
            links.append({"a": a, "b": b, "mbps": flight.link_mbps, "delayMs": windows[0]["delayMs"]})
            contacts += windows
            _check_count(len(contacts))
    sites, count = [], len(contacts)
    for number, place in enumerate(flight.sites):
        sites.append(_site(flight, place, space, number * _GOLDEN % 1 if space.under_way else 0))
        _check_count(count := count + sum(map(len, sites[-1]["antennas"])))
    if len(served := [site["name"] for site in sites if any(site["antennas"])]) < 2:
        raise BadInputError(
            f"{len(served)} of the {len(sites)} sites ever see a satellite, of {len(space.orbits):,} in the network,"
            " and a connection needs two; lower --min-elevation-deg, fly longer or take other sites"
        )
    return {
        "description": f"{space.description}, at {flight.speedup:g} times its real speed.",
        "durationS": flight.duration_s,
        "maxSubflows": flight.max_subflows,
        "controlDelayMs": flight.control_delay_ms,
        "access": {"mbps": flight.site_mbps, "delayMs": round(space.altitude_km / LIGHT_KM_PER_MS, 2)},
        "connections": connections(flight, served),
        "topology": {"links": links},
        "contacts": contacts,
        "sites": sites,
        "orbits": [plan.orbit_json(_hastened(orbit, flight.speedup), orbit.switch) for orbit in space.orbits],
    }


def _check_count(contacts: int) -> None:
    if contacts > MAX_CONTACTS:
        raise BadInputError(
            f"this makes more than a plan's limit of {MAX_CONTACTS:,} contacts;"
            " shorten the flight, raise --delay-tolerance-ms or take fewer sites"
        )


def _windows(flight: Flight, keys: dict[str, str], pieces: Iterable[Piece]) -> list[dict[str, Any]]:
    """Puts pieces into the run's time, to the millisecond, and joins those that touch and have one delay."""
    windows: list[dict[str, Any]] = []
    for piece in pieces:
        from_s, to_s = (min(round(time_s / flight.speedup, 3), flight.duration_s) for time_s in piece[:2])
        delay_ms = round(piece.delay_ms, 2)
        if windows and (windows[-1]["toS"], windows[-1]["delayMs"]) == (from_s, delay_ms):
            windows[-1]["toS"] = to_s
        elif round(from_s, 3) < round(to_s, 3):
            windows.append({**keys, "fromS": from_s, "toS": to_s, "delayMs": delay_ms})
    return windows


def _site(flight: Flight, place: Place, space: Space, share_gone: float) -> dict[str, Any]:
    site, sky, orbits = ground(place.lat, place.lon), space.sky, space.orbits
    passes = sky.passes(site)
    since_s = share_gone * max((each.to_s - each.from_s for each in passes), default=0)
    used = antennas.follow(passes, flight.span_s, flight.overlap_s * flight.speedup, TURN_S * flight.speedup, since_s)
    both: tuple[list[dict[str, Any]], ...] = ([], [])
    for turn, (each, pieces) in enumerate(zip(used, sky.delays(site, used, flight.delay_tolerance_ms), strict=True)):
        both[turn % 2].extend(_windows(flight, {"switch": orbits[each.satellite].switch}, pieces))
    people = {} if place.population is None else {"population": place.population}
    return {"name": place.name, "lat": place.lat, "lon": place.lon, **people, "antennas": list(both)}


def connections(flight: Flight, sites: list[str]) -> list[dict[str, Any]]:
    count = flight.connections or len(sites)
    people = {place.name: place.population or 0 for place in flight.sites}
    populations = [people.get(site, 0) for site in sites]
    if sum(map(bool, populations)) == 1:
        raise BadInputError("only one of the sites that see a satellite has a population; add --even-traffic")
    drawn = demands.pairs(populations, count, flight.seed) if any(populations) else _in_turn(len(sites), count)
    pairs = Counter((sites[sender], sites[receiver]) for sender, receiver in drawn)
    demand = {"demandMbps": flight.demand_mbps} if flight.demand_mbps else {}
    return [{"from": sender, "to": receiver, "count": count, **demand} for (sender, receiver), count in pairs.items()]


def _in_turn(sites: int, count: int) -> Iterator[tuple[int, int]]:
    """Each site in turn sends to the next, then each to the next but one, and so on. That loads all alike."""
    for number in range(count):
        lap, sender = divmod(number, sites)
        yield sender, (sender + 1 + lap % (sites - 1)) % sites


def _hastened(orbit: Orbit, speedup: float) -> Orbit:
    return dataclasses.replace(
        orbit,
        period_s=round(orbit.period_s / speedup, 6),
        node_drift_deg_per_s=round(orbit.node_drift_deg_per_s * speedup, 10),
    )
