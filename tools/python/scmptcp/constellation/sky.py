"""What a site on the ground sees: the passes of the satellites, and their distances."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from scmptcp.constellation.antennas import Pass
from scmptcp.constellation.geometry import Fleet, Floats, Indices, Piece, pieces
from scmptcp.constellation.walker import EARTH_RADIUS_KM, LIGHT_KM_PER_MS, Walker, footprint_deg
from scmptcp.scenario import Orbit

_STEPS_PER_ORBIT = 100
_HALVINGS = 22
"""They find a rise within a quarter of an orbit to better than a millisecond."""
_SAMPLES_PER_PASS = 200


class View(NamedTuple):
    """Satellites in low orbits, as the ground needs to know them."""

    positions: Callable[[Indices, Floats | float], Floats]
    """Of these satellites at these times, in km over the turning Earth."""
    satellites: int
    shortest_period_s: float
    highest_km: float
    min_elevation_deg: float
    flattening: float = 0
    """The Earth's."""


def view_of(walker: Walker, orbits: Sequence[Orbit]) -> View:
    fleet = Fleet(orbits)
    return View(
        lambda satellites, times_s: walker.radius_km * fleet.directions(satellites, times_s),
        len(orbits),
        walker.period_s,
        walker.altitude_km,
        walker.min_elevation_deg,
    )


class Sky:
    """A site is given by the direction of its zenith. Its nearness to a satellite is their angle's cosine."""

    def __init__(self, view: View, span_s: float) -> None:
        self._view = view
        self._span_s = span_s
        self._step_s = view.shortest_period_s / _STEPS_PER_ORBIT
        # In a low orbit, no pass reaches this far from its peak.
        self._reach_s = view.shortest_period_s / 4
        self._times_s = np.arange(-self._reach_s, span_s + self._reach_s, self._step_s)
        self._tracks = np.empty((len(self._times_s), view.satellites, 3), np.float32)
        for row, time_s in enumerate(self._times_s):
            positions = view.positions(np.arange(view.satellites), time_s)
            self._tracks[row] = positions / np.linalg.norm(positions, axis=1, keepdims=True)

    def passes(self, site: Floats) -> list[Pass]:
        """Those above the elevation mask that reach into the span, in the order of their rising."""
        satellites, peaks_s = self._peaks(site)
        high = self._visible(site, satellites, peaks_s)
        satellites, peaks_s = satellites[high], peaks_s[high]
        ends = []
        for reach_s in (-self._reach_s, self._reach_s):
            seen_s = peaks_s
            for halving in range(1, _HALVINGS + 1):
                tried_s = seen_s + reach_s / 2**halving
                seen_s = np.where(self._visible(site, satellites, tried_s), tried_s, seen_s)
            ends.append(seen_s.tolist())
        found = map(Pass, ends[0], ends[1], satellites.tolist())
        return sorted(each for each in found if each.to_s > 0 and each.from_s < self._span_s)

    def _peaks(self, site: Floats) -> tuple[Indices, Floats]:
        """The close approaches, each from a parabola through three samples, so that none hides between two."""
        nearness = (self._tracks.reshape(-1, 3) @ site.astype(np.float32)).reshape(self._tracks.shape[:2])
        widest_deg = footprint_deg(self._view.highest_km, self._view.min_elevation_deg)
        close = math.cos(math.radians(widest_deg + 360 / _STEPS_PER_ORBIT))
        rows, satellites = np.nonzero(nearness[1:-1] > close)
        before, at, after = (nearness[rows + offset, satellites].astype(np.float64) for offset in range(3))
        peak = (at > before) & (at >= after)
        before, at, after = before[peak], at[peak], after[peak]
        steps = (after - before) / (2 * (2 * at - before - after))
        return satellites[peak], self._times_s[rows[peak] + 1] + steps * self._step_s

    def _sights(self, site: Floats, satellites: Indices, times_s: Floats) -> Floats:
        """From the site, which is on the ellipsoid, to the satellites."""
        squash = (1 - self._view.flattening) ** 2
        ground = site * [1, 1, squash] * EARTH_RADIUS_KM / math.sqrt(1 - (1 - squash) * site[2] ** 2)
        return np.asarray(self._view.positions(satellites, times_s) - ground)

    def _visible(self, site: Floats, satellites: Indices, times_s: Floats) -> Floats:
        sights, mask = self._sights(site, satellites, times_s), math.radians(self._view.min_elevation_deg)
        return np.asarray(sights @ site > math.sin(mask) * np.linalg.norm(sights, axis=-1))

    def delays(self, site: Floats, used: Sequence[Pass], tolerance_ms: float) -> list[list[Piece]]:
        """For each of these parts of passes, the delay between the site and the satellite."""
        if not used:
            return []
        from_s, to_s, satellites = (np.array(column) for column in zip(*used, strict=True))
        times_s = np.linspace(from_s, to_s, _SAMPLES_PER_PASS, axis=1)
        ranges_km = np.linalg.norm(self._sights(site, satellites[:, np.newaxis], times_s), axis=-1)
        return [pieces(*samples, tolerance_ms) for samples in zip(times_s, ranges_km / LIGHT_KM_PER_MS, strict=True)]
