"""The delay of each edge: the file's own, or that of a fibre as long as the edge or the way between its ends."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scmptcp.networks import places
from scmptcp.networks.published import Edge, Published, counted
from scmptcp.networks.quantities import DELAY, FIBRE_KM_PER_MS, NO_KEY, Gauge, Reading
from scmptcp.scenario_json import quote

# No cable is so many times longer than the way between its ends, but a length in metres is.
_MOST_DETOUR = 100
# Rounded coordinates say little about shorter ways.
_LEAST_TELLING_KM = 20
# Two nodes in one city are given the same place.
_LEAST_DERIVED_MS = 0.05
_SWAP = "latitude and longitude look swapped; correct them, or add --swap-coordinates"

_Lengths = Sequence[tuple[Edge, float]]


class Delay(NamedTuple):
    ms: float
    derived: bool
    """It comes from a length or from coordinates."""


def mean_ms(parallel: Sequence[Delay]) -> float:
    """Only delays that are derived are rough enough to round."""
    mean = round(sum(each.ms for each in parallel) / len(parallel), 9)  # Converting units leaves stray last digits.
    return max(_LEAST_DERIVED_MS, round(mean, 2)) if all(each.derived for each in parallel) else mean


def of_edges(
    network: Published, choice: str | None, default_ms: float | None, swap: bool, notes: list[str]
) -> list[Delay]:
    """In the order of the edges. `notes` is told where they came from."""
    readings = list(map(Gauge(network, DELAY, choice).read, network.edges))
    read = [(edge, each) for edge, each in zip(network.edges, readings, strict=True) if each]
    lacking = [edge for edge, each in zip(network.edges, readings, strict=True) if not each]
    sources = Counter(_source(each) for _, each in read)
    remarks = _check_kilometres(network, [(edge, each) for edge, each in read if each.assumed], swap)
    lengths = [(edge, each.value * FIBRE_KM_PER_MS) for edge, each in read if each.is_length()]
    # Together, these two options ask for one delay on all links.
    uniform = choice == NO_KEY and default_ms is not None
    known = _known_places(network, lengths, swap, default_ms is None) if lacking and not uniform else {}
    placed = known
    if lacking and default_ms is None:
        if 2 * len(known) < len(network.nodes):
            unknown = [edge for edge in lacking if not {edge.source, edge.target} <= known.keys()]
            if unknown:
                network.refuse(
                    f"no delay or length is given for {len(unknown):,} of {counted(len(network.edges), 'edge')}, such"
                    f" as {network.place_of(unknown[0])}, and {len(known):,} of {len(network.nodes):,} nodes have"
                    " coordinates; give those edges a delay with --link-delay-ms, or name an attribute with --delay"
                )
        placed = places.completed(network, known)
        ends = {end for edge in lacking for end in (edge.source, edge.target)}
        if guessed := [node for node in network.nodes if node in ends and node not in known]:
            remarks.append(
                f"Put {counted(len(guessed), 'node')} without coordinates amid the neighbours: {network.some(guessed)}."
                " --link-delay-ms sets the delay of such links instead."
            )
    delays = []
    for edge, reading in zip(network.edges, readings, strict=True):
        if reading:
            delays.append(Delay(reading.value, reading.is_length()))
        elif edge.source in placed and edge.target in placed:
            way_km = places.distance_km(placed[edge.source], placed[edge.target])
            delays.append(Delay(way_km / FIBRE_KM_PER_MS, derived=True))
            sources[f"coordinates, at {FIBRE_KM_PER_MS} km a ms"] += 1
        else:
            delays.append(Delay(default_ms or 0.0, derived=False))
            sources["--link-delay-ms"] += 1
    notes.append(f"Delays: {'; '.join(f'{count:,} from {source}' for source, count in sources.items())}.")
    if default_ms is not None and "--link-delay-ms" not in sources:
        remarks.append("--link-delay-ms was not used. With --delay none, it replaces the file's delays.")
    notes += remarks
    return delays


def _source(reading: Reading) -> str:
    speed = f", at {FIBRE_KM_PER_MS} km a ms" if reading.is_length() else ""
    return f"{quote(reading.key)} {'taken as' if reading.assumed else 'in'} {reading.unit}{speed}"


def _detours(lengths: _Lengths, degrees: Mapping[str, places.Degrees], least_km: float) -> list[float]:
    """How many times longer each edge is than the way between its ends."""
    at = places.directions(degrees)
    ways = [
        (km, places.distance_km(at[e.source], at[e.target])) for e, km in lengths if {e.source, e.target} <= at.keys()
    ]
    return [km / way_km for km, way_km in ways if way_km > least_km]


def _check_kilometres(network: Published, assumed: Sequence[tuple[Edge, Reading]], swap: bool) -> list[str]:
    """Holds lengths without a unit against the coordinates. Returns any remark."""
    if not assumed:
        return []
    degrees = places.coordinates(network, swap)
    if places.impossible(degrees):
        if not places.impossible(places.swapped(degrees)):
            return ["Latitude and longitude look swapped, which does not change the lengths that the file gives."]
        return [
            "The coordinates are not latitudes and longitudes, so check that the lengths are real."
            " --delay none --link-delay-ms MS replaces them."
        ]
    detours = _detours([(edge, each.value * FIBRE_KM_PER_MS) for edge, each in assumed], degrees, 0)
    if detours and (detour := statistics.median(detours)) > _MOST_DETOUR:
        key = assumed[0][1].key
        network.refuse(
            f"taken as km, {quote(key)} makes edges {detour:,.0f} times as long as the way between their ends;"
            f" give its unit, as in --delay {key}:m"
        )
    return []


def _known_places(network: Published, lengths: _Lengths, swap: bool, needed: bool) -> dict[str, places.Direction]:
    """Coordinates that are only a drawing's are passed over, unless they are `needed`."""
    degrees = places.coordinates(network, swap)
    advice = "leave out --swap-coordinates" if swap else _SWAP
    other_way = places.swapped(degrees)
    if wrong := places.impossible(degrees):
        lat, lon = degrees[wrong[0]]
        fault = f"node {network.some(wrong[:1])}: latitude {lat:g}, longitude {lon:g} is no place on the Earth"
        if not places.impossible(other_way):
            network.refuse(f"{fault}; {advice}")
        if needed:
            network.refuse(f"{fault}; correct it, or ignore the coordinates by giving --link-delay-ms")
        return {}

    def too_short(each: Mapping[str, places.Degrees]) -> int:
        return sum(detour < 0.9 for detour in _detours(lengths, each, _LEAST_TELLING_KM))

    if (short := too_short(degrees)) > 1 and not places.impossible(other_way) and not too_short(other_way):
        network.refuse(f"{short:,} edges are shorter than the way between their ends; {advice}")
    return places.directions(degrees)
