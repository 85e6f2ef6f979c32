"""Where real satellites are over the turning Earth, by SGP4. Times are seconds after a start."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
from sgp4.propagation import gstime

from scmptcp.constellation.elements import J2000, J2000_JULIAN_DAY, Satellite
from scmptcp.constellation.geometry import Floats, Indices, direction
from scmptcp.constellation.walker import EARTH_RADIUS_KM, EARTH_TURN_DEG_PER_S
from scmptcp.scenario import Orbit

STEP_S = 240
"""SGP4 is asked this often. Cubics between its answers stay within 200 m of it, and cost far less."""
_EARTH_TURN_PER_S = math.radians(EARTH_TURN_DEG_PER_S)


def states(satellites: Sequence[Satellite], start: datetime, times_s: Sequence[float]) -> Floats:
    """By satellite and time, the position in km and the velocity in km/s, in SGP4's frame TEME. NaN where it fails."""
    days, rest = divmod(start - J2000, timedelta(days=1))
    fractions = [(rest.total_seconds() + time_s) / 86_400 for time_s in times_s]
    result = np.full((len(satellites), len(fractions), 2, 3), np.nan)
    for row, satellite in zip(result, satellites, strict=True):
        for column, fraction in enumerate(fractions):
            try:
                error, position, velocity = satellite.model.sgp4(J2000_JULIAN_DAY + days, fraction)
            except (ArithmeticError, ValueError, TypeError):
                continue
            if not error:
                row[column] = position, velocity
    return result


def earth_angle(start: datetime, times_s: Floats | float) -> Floats:
    """Greenwich's mean sidereal time, in radians. UTC stands for UT1, which costs at most 500 m in a low orbit."""
    at_start = gstime(J2000_JULIAN_DAY + (start - J2000) / timedelta(days=1))
    return np.asarray(at_start + _EARTH_TURN_PER_S * times_s)


def earth_fixed(teme: Floats, angle: Floats) -> Floats:
    x, y, z = np.moveaxis(teme, -1, 0)
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([cos * x + sin * y, cos * y - sin * x, z], axis=-1)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def angles(state: Floats) -> tuple[Floats, Floats, Floats]:
    """The inclination, the ascending node and the angle flown since it, in radians, of the orbit through a state."""
    position = state[..., 0, :]
    pole = unit(np.cross(position, state[..., 1, :]))
    node = np.arctan2(pole[..., 0], -pole[..., 1])
    to_node = np.stack([np.cos(node), np.sin(node), np.zeros_like(node)], axis=-1)
    phase = np.arctan2((np.cross(pole, to_node) * position).sum(-1), (to_node * position).sum(-1))
    return np.arccos(pole[..., 2].clip(-1, 1)), node, phase


def knots(from_s: float, to_s: float) -> Floats:
    return STEP_S * np.arange(math.floor(from_s / STEP_S), math.floor(to_s / STEP_S) + 2, dtype=np.float64)


class Tracks:
    """Positions between the `states` at some `knots`. Before and after those, the satellites stand still."""

    def __init__(self, start: datetime, times_s: Floats, known: Floats) -> None:
        self._start, self._times_s, self._known = start, times_s, known

    def __len__(self) -> int:
        return len(self._known)

    def only(self, satellites: Sequence[int]) -> "Tracks":
        return Tracks(self._start, self._times_s, self._known[list(satellites)])

    def state_near(self, time_s: float) -> Floats:
        return np.asarray(self._known[:, abs(self._times_s - time_s).argmin()])

    def positions(self, satellites: Indices, times_s: Floats | float) -> Floats:
        """In km, with z to the north and x to longitude 0."""
        clipped_s = np.clip(times_s, self._times_s[0], self._times_s[-1])
        steps = (clipped_s - self._times_s[0]) / STEP_S
        before = np.minimum(steps.astype(np.intp), len(self._times_s) - 2)
        gone = (steps - before)[..., np.newaxis]
        left, last, following = 1 - gone, self._known[satellites, before], self._known[satellites, before + 1]
        teme = left**2 * ((1 + 2 * gone) * last[..., 0, :] + gone * STEP_S * last[..., 1, :])
        teme += gone**2 * ((1 + 2 * left) * following[..., 0, :] - left * STEP_S * following[..., 1, :])
        return earth_fixed(teme, earth_angle(self._start, clipped_s))

    def circles(self, switches: Sequence[str], span_s: float) -> tuple[list[Orbit], float]:
        """The circular orbits that fit the span best, for the map, and their greatest error on the ground in km."""
        within = np.isin(self._times_s, knots(0, span_s))
        times_s = self._times_s[within]
        inclinations, nodes, phases = angles(self._known[:, within])
        inclination = inclinations.mean(axis=1)
        drift, node = np.polyfit(times_s, np.unwrap(nodes - earth_angle(self._start, times_s)).T, 1)
        rate, phase = np.polyfit(times_s, np.unwrap(phases).T, 1)
        orbits, error = [], 0.0
        samples_s = np.linspace(0, span_s, 2 * len(times_s) + 1)
        for index, switch in enumerate(switches):
            tilt_deg = round(math.degrees(inclination[index]), 4)
            drawn = direction(tilt_deg, phase[index] + rate[index] * samples_s, node[index] + drift[index] * samples_s)
            true = unit(self.positions(np.array([index]), samples_s))
            error = max(error, float(np.linalg.norm(drawn - true, axis=1).max()))
            degrees = (math.degrees(each[index]) for each in (phase, node, drift))
            orbits.append(Orbit(switch, tilt_deg, float(2 * math.pi / rate[index]), *degrees))
        return orbits, error * EARTH_RADIUS_KM
