"""The links between satellites: fore and aft in the plane, and one to each neighbouring plane.

Partners never change, and no link crosses a star's seam, where the planes fly in opposite directions. A link is off
beyond the polar cut-off, and while it would pass through the atmosphere.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from scmptcp.constellation.geometry import Piece, direction, pieces
from scmptcp.constellation.walker import LIGHT_KM_PER_MS, Walker
from scmptcp.scenario import Orbit

_SAMPLES_PER_ORBIT = 100_000


def links(
    walker: Walker, orbits: Sequence[Orbit], span_s: float, tolerance_ms: float
) -> Iterator[tuple[str, str, list[Piece]]]:
    """Each link's ends, and when it is up within the span. The links in the planes come first."""
    always = [Piece(0, span_s, walker.in_plane_km / LIGHT_KM_PER_MS)]
    planes = [orbits[first : first + walker.per_plane] for first in range(0, walker.satellites, walker.per_plane)]
    for plane in planes:
        for slot, orbit in enumerate(plane):
            yield orbit.switch, plane[(slot + 1) % walker.per_plane].switch, always
    ahead_deg = _neighbour_ahead_deg(walker)
    cycle = _one_orbit(walker, ahead_deg, tolerance_ms)
    # At a star's seam the planes fly in opposite directions. Two planes of a delta are neighbours only once.
    closed = walker.pattern == "delta" and walker.planes > 2
    for west, east in zip(planes, [*planes[1:], planes[0]] if closed else planes[1:], strict=False):
        for orbit in west:
            slot = round((orbit.phase_deg + ahead_deg - east[0].phase_deg) / walker.slot_deg) % walker.per_plane
            since_node_s = orbit.phase_deg / 360 * walker.period_s
            yield orbit.switch, east[slot].switch, _repeat(cycle, walker.period_s, since_node_s, span_s)


def _neighbour_ahead_deg(walker: Walker) -> float:
    """How far ahead in its orbit the satellite of the next plane is that stays nearest, on average."""
    half, inclination = math.radians(walker.spacing_deg) / 2, math.radians(walker.inclination_deg)
    abreast_deg = -2 * math.degrees(math.atan2(math.sin(half) * math.cos(inclination), math.cos(half)))
    return walker.lead_deg + round((abreast_deg - walker.lead_deg) / walker.slot_deg) * walker.slot_deg


def _one_orbit(walker: Walker, ahead_deg: float, tolerance_ms: float) -> list[Piece]:
    """Every link between planes goes through this cycle, which starts when its western end crosses the node."""
    times_s = np.linspace(0, walker.period_s, _SAMPLES_PER_ORBIT + 1)
    phases = 2 * math.pi / walker.period_s * times_s
    west = direction(walker.inclination_deg, phases, 0.0)
    east = direction(walker.inclination_deg, phases + math.radians(ahead_deg), math.radians(walker.spacing_deg))
    lengths_km = walker.radius_km * np.linalg.norm(east - west, axis=1)
    highest = np.maximum(abs(west[:, 2]), abs(east[:, 2]))
    up = (highest <= math.sin(math.radians(walker.cutoff_deg))) & (lengths_km <= walker.longest_link_km)
    edges = np.flatnonzero(np.diff(up, prepend=False, append=False)).reshape(-1, 2)
    return [
        piece
        for first, end in edges
        for piece in pieces(times_s[first:end], lengths_km[first:end] / LIGHT_KM_PER_MS, tolerance_ms)
    ]


def _repeat(cycle: list[Piece], period_s: float, since_node_s: float, span_s: float) -> list[Piece]:
    result = []
    for lap in range(math.ceil((since_node_s + span_s) / period_s)):
        shift_s = lap * period_s - since_node_s
        for from_s, to_s, delay_ms in cycle:
            # The end of a lap must be the very number at which the next begins.
            end_s = (lap + 1) * period_s - since_node_s if to_s == period_s else to_s + shift_s
            if end_s > 0 and from_s + shift_s < span_s:
                result.append(Piece(max(0, from_s + shift_s), min(span_s, end_s), delay_ms))
    return result
