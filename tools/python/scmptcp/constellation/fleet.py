"""Makes a network of a file of orbital elements. It needs `flight.FLEET_PACKAGES`."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from scmptcp.constellation import elements, shells, tracks
from scmptcp.constellation.elements import Satellite
from scmptcp.constellation.flight import ALTITUDE_KM_RANGE, MAX_SATELLITE_HOURS, Flight, Selection
from scmptcp.constellation.generator import Space
from scmptcp.constellation.neighbours import Linker
from scmptcp.constellation.shells import Shell
from scmptcp.constellation.sky import Sky, View
from scmptcp.constellation.summary import REASONS
from scmptcp.constellation.tracks import Tracks
from scmptcp.constellation.walker import EARTH_FLATTENING, EARTH_RADIUS_KM, Walker, footprint_deg
from scmptcp.errors import BadInputError
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import MAX_SWITCHES

_MAX_ECCENTRICITY = 0.02
_LEAST_MASK_DEG = 5
_MOST_APART = timedelta(days=100_000)
_MARGIN_S = 900
"""Tracks reach this far beyond the run, which is half of the longest pass, so that each has its peak."""


class Fleet:
    """The satellites of a file that form a network, and why each of the others does not."""

    def __init__(self, selection: Selection, flight: Flight, start: datetime | None) -> None:
        """By default the run starts at the satellites' median epoch, so that a file always gives the same result."""
        self._selection, self._flight = selection, flight
        self._left_out: dict[Satellite, str] = {}
        self._all = elements.read(selection.file)
        named = self._named()
        median = statistics.median_low(each.epoch for each in named)
        start = start or (median + timedelta(seconds=30)).replace(second=0, microsecond=0)
        if abs(start - median) > _MOST_APART:
            raise BadInputError(f"--start: {start:%Y-%m-%d} is centuries from the epochs in {selection.file}")
        self.start = start.astimezone(UTC) + timedelta(seconds=flight.skip_s)
        self._satellites = self._low(self._fresh(self._latest(named)))
        self._heights_km = np.array([_height_km(each) for each in self._satellites])
        self._found = self._shells()
        self._build(self._chosen())

    def _leave_out(self, satellites: Iterable[Satellite], reason: str) -> None:
        self._left_out.update(dict.fromkeys(satellites, reason))

    def _keep(self, satellites: list[Satellite], wanted: Iterable[bool], reason: str) -> list[Satellite]:
        self._leave_out((each for each, keep in zip(satellites, wanted, strict=True) if not keep), reason)
        return [each for each in satellites if each not in self._left_out]

    def _named(self) -> list[Satellite]:
        text = self._selection.match.casefold()
        if not (named := self._keep(self._all, (text in each.name.casefold() for each in self._all), "unmatched")):
            raise BadInputError(
                f"--match: no name in {self._selection.file} holds {quote(self._selection.match)};"
                f" the first is {quote(self._all[0].name)}"
            )
        return named

    def _latest(self, satellites: list[Satellite]) -> list[Satellite]:
        """Each object's set that is nearest to the start. Made-up fleets may give one number to all, but not a name."""
        uses = Counter(each.number for each in self._all)

        def identity(each: Satellite) -> tuple[str, str]:
            return each.number, "" if each.number and 2 * uses[each.number] <= len(self._all) else each.name

        best: dict[tuple[str, str], Satellite] = {}
        # Of two sets with one epoch, the one with a name is kept.
        for each in sorted(satellites, key=lambda each: (abs(each.epoch - self.start), each.name == each.number)):
            best.setdefault(identity(each), each)
        return self._keep(satellites, (best[identity(each)] is each for each in satellites), "repeated")

    def _fresh(self, satellites: list[Satellite]) -> list[Satellite]:
        ends = self.start, self.start + timedelta(seconds=self._flight.span_s)
        ages = {each: max(abs(end - each.epoch) for end in ends) / timedelta(days=1) for each in satellites}
        most = self._selection.max_age_days
        stale = [each for each in satellites if ages[each] > most]
        if 2 * len(stale) > len(satellites):
            raise BadInputError(
                f"{self._selection.file}: {stale[0].where}: stale epoch: {stale[0].epoch:%Y-%m-%d %H:%M} is"
                f" {ages[stale[0]]:,.1f} days from the run at {self.start:%Y-%m-%d %H:%M} UTC, and {len(stale):,} of"
                f" {len(satellites):,} are over {most:g}; take elements of that time, change --start,"
                " or accept wrong positions with --max-age-days"
            )
        return self._keep(satellites, (ages[each] <= most for each in satellites), "stale")

    def _low(self, satellites: list[Satellite]) -> list[Satellite]:
        flying = np.isfinite(tracks.states(satellites, self.start, [0, self._flight.span_s])).all(axis=(1, 2, 3))
        satellites = self._keep(satellites, flying, "decayed")
        least_km, most_km = ALTITUDE_KM_RANGE
        low = (least_km <= _height_km(each) <= most_km and each.model.ecco <= _MAX_ECCENTRICITY for each in satellites)
        return self._keep(satellites, low, "orbit")

    def _refuse(self, cause: str, advice: str) -> BadInputError:
        counts = Counter(self._left_out.values()).most_common(3)
        why = "".join(f"; {count:,} {REASONS[reason]}" for reason, count in counts)
        return BadInputError(f"{self._selection.file}: {cause} among {len(self._all):,} objects{why}{advice}")

    def _shells(self) -> list[Shell]:
        if not self._satellites:
            raise self._refuse("found no shell", "")
        _, nodes, phases = tracks.angles(tracks.states(self._satellites, self.start, [0])[:, 0])
        inclinations = np.degrees([each.model.inclo for each in self._satellites])
        mean = shells.Elements(self._heights_km, inclinations, np.degrees(nodes) % 360, np.degrees(phases) % 360)
        found, reasons = shells.find(mean, self._selection.height_tolerance_km)
        self._left_out.update((self._satellites[index], reason) for index, reason in reasons.items())
        if not found:
            raise self._refuse("found no shell", "; if the fleet keeps no common height, raise --height-tolerance-km")
        return found

    def _chosen(self) -> list[Shell]:
        wanted, chosen, room = self._selection.shell, [], MAX_SWITCHES
        for number in wanted:
            if not 1 <= number <= len(self._found):
                raise BadInputError(f"--shell: expected a number from 1 to {len(self._found)}, found {number}")
        for number, shell in enumerate(self._found, 1):
            members = [self._satellites[index] for index in shell.members]
            if wanted and number not in wanted:
                self._leave_out(members, "unchosen")
            elif len(members) > room:
                self._leave_out(members, "excess")
            else:
                chosen.append(shell)
                room -= len(members)
        if not chosen:
            raise self._refuse("no shell fits", "; take a part with --match")
        if (MAX_SWITCHES - room) * self._flight.span_s > MAX_SATELLITE_HOURS * 3600:
            raise BadInputError(
                f"{MAX_SWITCHES - room:,} satellites for {self._flight.span_s / 3600:.1f} hours are more than the limit"
                f" of {MAX_SATELLITE_HOURS:,} satellite-hours; shorten the flight, or take fewer with --shell"
            )
        return chosen

    def _build(self, chosen: list[Shell]) -> None:
        flight = self._flight
        members = np.concatenate([shell.members for shell in chosen])
        times_s = tracks.knots(-_MARGIN_S, flight.span_s + _MARGIN_S)
        known = tracks.states([self._satellites[index] for index in members], self.start, times_s.tolist())
        if (lost := members[~np.isfinite(known).all(axis=(1, 2, 3))]).size:
            satellite = self._satellites[lost[0]]
            raise BadInputError(f"{self._selection.file}: {satellite.where}: it re-enters around the run; remove it")
        rows = np.empty(len(self._satellites), np.intp)
        rows[members] = np.arange(len(members))
        by_row = [Shell([rows[plane] for plane in each.planes], each.has_planes, each.is_star) for each in chosen]
        flown = Tracks(self.start, times_s, known)
        linker = Linker(flown, flight.span_s, flight.delay_tolerance_ms)
        links, joined = linker.network(by_row, self._selection.polar_cutoff_deg)
        self._leave_out((self._satellites[index] for row, index in enumerate(members) if row not in joined), "cut off")
        if not links:
            raise self._refuse("no two satellites can keep a link", "")
        planes = [[row for row in plane.tolist() if row in joined] for shell in by_row for plane in shell.planes]
        names = {
            row: f"{number}.{slot}"
            for number, plane in enumerate(filter(None, planes), 1)
            for slot, row in enumerate(plane, 1)
        }
        kept = members[list(names)]
        self._switches = dict(zip(kept.tolist(), names.values(), strict=True))
        flown = flown.only(list(names))
        orbits, self._map_error_km = flown.circles(list(names.values()), flight.span_s)
        heights_km = self._heights_km[kept]
        given_deg = self._selection.min_elevation_deg
        self._mask_deg = _mask_deg(heights_km.tolist()) if given_deg is None else given_deg
        highest_km = float(heights_km.max()) + _MAX_ECCENTRICITY * 2 * EARTH_RADIUS_KM
        period_s = min(orbit.period_s for orbit in orbits)
        view = View(flown.positions, len(flown), period_s, highest_km, self._mask_deg, EARTH_FLATTENING)
        self.space = Space(
            f"{len(kept):,} real satellites as they flew from {self.start:%Y-%m-%d %H:%M:%S} UTC",
            float(np.median(heights_km)),
            orbits,
            [(names[link.a], names[link.b], link.pieces) for link in links],
            Sky(view, flight.span_s),
            under_way=True,
        )

    def report(self) -> dict[str, Any]:
        """What --json says of the fleet."""

        def described(satellite: Satellite) -> dict[str, Any]:
            return {"name": satellite.name, "number": satellite.number, "where": satellite.where}

        return {
            "file": self._selection.file,
            "objects": len(self._all),
            "start": self.start.isoformat().replace("+00:00", "Z"),
            "minElevationDeg": self._mask_deg,
            "mapErrorKm": round(self._map_error_km, 1),
            "shells": [self._shell_report(shell) for shell in self._found],
            "switches": [
                {"switch": switch, **described(self._satellites[index])} for index, switch in self._switches.items()
            ],
            "leftOut": [
                {**described(each), "reason": self._left_out[each]} for each in self._all if each in self._left_out
            ],
        }

    def _shell_report(self, shell: Shell) -> dict[str, Any]:
        members = [self._satellites[index] for index in shell.members]
        [(name, count)] = Counter(re.sub(r"[-_ ]*\d.*", "", each.name) for each in members).most_common(1)
        return {
            "name": name if 2 * count > len(members) else "",
            "satellites": len(members),
            "used": sum(index in self._switches for index in shell.members.tolist()),
            "planes": len(shell.planes) if shell.has_planes else None,
            "pattern": "star" if shell.is_star else "delta",
            "altitudeKm": round(float(np.median(self._heights_km[shell.members])), 1),
            "inclinationDeg": round(math.degrees(statistics.median(each.model.inclo for each in members)), 2),
        }


def _height_km(satellite: Satellite) -> float:
    """The mean one over the equator, which unlike the height of the moment is the same all round the orbit."""
    return float((satellite.model.a - 1) * satellite.model.radiusearthkm)


def _mask_deg(heights_km: list[float]) -> float:
    """The usual mask, or for a thin fleet the highest at which its footprints add up to twice the Earth."""
    for mask_deg in range(int(Walker.min_elevation_deg), _LEAST_MASK_DEG, -1):
        if sum(1 - math.cos(math.radians(footprint_deg(height, mask_deg))) for height in heights_km) / 2 >= 2:
            return mask_deg
    return _LEAST_MASK_DEG
