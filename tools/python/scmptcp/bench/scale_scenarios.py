"""The scale benchmark's traffic. It needs `flight.PACKAGES`, so require those before importing it."""

import dataclasses
import json
from functools import cache
from typing import Any

from scmptcp import scenario
from scmptcp.constellation import generator, sites
from scmptcp.constellation.flight import Flight
from scmptcp.constellation.walker import PRESETS
from scmptcp.scenario import Scenario

SUBFLOWS_PER_CONNECTION = 2
# An antenna is as fast as four links between satellites, which are therefore the limit.
_LINK_MBPS, _ANTENNA_MBPS = 10_000, 40_000
# Longer than a pass, so that each site meets a second satellite.
_TWO_SATELLITES_S = 900
_ONE_DELAY_MS = 100
_DEMAND_MBPS = 2
# In a new flight every site has a satellite that has just risen. Only after some passes are handovers spread evenly.
_MIXED_S = 6 * 3600


def _flight(preset: str, site_count: int, duration_s: float) -> Flight:
    return Flight(
        PRESETS[preset],
        tuple(sites.scattered(site_count)),
        duration_s,
        link_mbps=_LINK_MBPS,
        site_mbps=_ANTENNA_MBPS,
        max_subflows=SUBFLOWS_PER_CONNECTION,
    )


@cache
def _snapshot(preset: str, site_count: int) -> dict[str, Any]:
    flight = dataclasses.replace(_flight(preset, site_count, _TWO_SATELLITES_S), delay_tolerance_ms=_ONE_DELAY_MS)
    return generator.document(flight)


def standing(
    preset: str, site_count: int, subflows: int, arrival_s: float, duration_s: float, antennas: int = 2
) -> Scenario:
    """The constellation stopped at one moment. A site is at its present satellite and, with two antennas, its next."""
    flown = _snapshot(preset, site_count)
    served = [
        {**site, "antennas": [[{**each[0], "fromS": 0, "toS": duration_s}] for each in site["antennas"][:antennas]]}
        for site in flown["sites"]
        if all(site["antennas"])
    ]
    flight = dataclasses.replace(_flight(preset, site_count, 1), connections=subflows // SUBFLOWS_PER_CONNECTION)
    document = {
        **{key: flown[key] for key in ("maxSubflows", "access", "topology")},
        "durationS": duration_s,
        "sites": served,
        "connections": generator.connections(flight, [site["name"] for site in served]),
    }
    return _arriving(scenario.parse(json.dumps(document).encode(), f"{preset}, standing"), arrival_s)


def moving(preset: str, site_count: int, connections: int, duration_s: float) -> Scenario:
    """The constellation at its real speed. The connections open in the first third, and no link is a limit."""
    flight = _flight(preset, site_count, _MIXED_S + duration_s)
    flight = dataclasses.replace(flight, connections=connections, demand_mbps=_DEMAND_MBPS)
    flown = generator.document(flight)
    contacts = _once_mixed(flown["contacts"])
    used = {(each["a"], each["b"]) for each in contacts}
    places = [{**site, "antennas": list(map(_once_mixed, site["antennas"]))} for site in flown["sites"]]
    served = [site for site in places if any(site["antennas"])]
    document = {
        **{key: flown[key] for key in ("maxSubflows", "access")},
        "durationS": duration_s,
        "topology": {"links": [link for link in flown["topology"]["links"] if (link["a"], link["b"]) in used]},
        "contacts": contacts,
        "sites": served,
        "connections": generator.connections(flight, [site["name"] for site in served]),
    }
    return _arriving(scenario.parse(json.dumps(document).encode(), preset), duration_s / 3)


def _once_mixed(windows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {**each, **{key: round(max(0, each[key] - _MIXED_S), 3) for key in ("fromS", "toS")}}
        for each in windows
        if each["toS"] > _MIXED_S
    ]


def _arriving(played: Scenario, arrival_s: float) -> Scenario:
    gap_s = arrival_s / len(played.connections)
    connections = (dataclasses.replace(each, start_s=number * gap_s) for number, each in enumerate(played.connections))
    return dataclasses.replace(played, connections=tuple(connections))
