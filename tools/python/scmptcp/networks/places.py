"""Where a network's nodes are on the Earth."""

import math
from collections.abc import Mapping

from scmptcp.networks.published import Attributes, Published
from scmptcp.networks.quantities import number
from scmptcp.scenario_json import quote

Degrees = tuple[float, float]
"""Latitude and longitude."""
Direction = tuple[float, ...]
"""A unit vector from the Earth's centre."""

_EARTH_RADIUS_KM = 6371
_LATITUDE_KEYS = ("latitude", "lat")
_LONGITUDE_KEYS = ("longitude", "lon", "lng", "long")


def _written(attributes: Attributes) -> list[object]:
    lats, lons = ([attributes[key] for key in keys if key in attributes] for keys in (_LATITUDE_KEYS, _LONGITUDE_KEYS))
    if lats and lons:
        return [lats[0], lons[0]]
    pos = attributes.get("pos")
    return pos[::-1] if isinstance(pos, list) and len(pos) == 2 else []


def coordinates(network: Published, swap: bool) -> dict[str, Degrees]:
    """Those that the file gives, possible or not. A "pos" has the longitude first, as in GeoJSON."""
    found = {}
    for node, attributes in network.nodes.items():
        if written := _written(attributes):
            lat, lon = map(number, written)
            if lat is None or lon is None:
                shown = " and ".join(quote(str(each)) for each in written)
                network.refuse(f"node {network.some([node])}: expected degrees such as 52.37, found {shown}")
            # Exports write 0, 0 for a place that is not known.
            if lat or lon:
                found[node] = (lon, lat) if swap else (lat, lon)
    # Layouts for drawing fill the unit square.
    return found if any(abs(each) > 1 for pair in found.values() for each in pair) else {}


def swapped(degrees: Mapping[str, Degrees]) -> dict[str, Degrees]:
    return {node: (lon, lat) for node, (lat, lon) in degrees.items()}


def impossible(degrees: Mapping[str, Degrees]) -> list[str]:
    return [node for node, (lat, lon) in degrees.items() if abs(lat) > 90 or abs(lon) > 180]


def directions(degrees: Mapping[str, Degrees]) -> dict[str, Direction]:
    radians = {node: (math.radians(lat), math.radians(lon)) for node, (lat, lon) in degrees.items()}
    return {
        node: (math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat))
        for node, (lat, lon) in radians.items()
    }


def distance_km(a: Direction, b: Direction) -> float:
    return 2 * _EARTH_RADIUS_KM * math.asin(min(1, math.dist(a, b) / 2))


def completed(network: Published, known: Mapping[str, Direction]) -> dict[str, Direction]:
    """Puts each other node amid those of its neighbours that have a place, working outwards from the known ones."""
    neighbours: dict[str, set[str]] = {node: set() for node in network.nodes}
    for edge in network.edges:
        neighbours[edge.source].add(edge.target)
        neighbours[edge.target].add(edge.source)
    placed, newest = dict(known), dict(known)
    while newest:
        reached = {there for here in newest for there in neighbours[here] if there not in placed}
        newest = {node: _middle([placed[each] for each in neighbours[node] if each in placed]) for node in reached}
        placed |= newest
    return placed


def _middle(around: list[Direction]) -> Direction:
    total = [math.fsum(axis) for axis in zip(*around, strict=True)]
    length = math.hypot(*total)
    return tuple(each / length for each in total) if length else min(around)
