"""What the generator is asked for, and its limits. Errors name the options of `tools/scmptcp constellation`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scmptcp import scenario
from scmptcp.constellation.sites import CITIES, Place
from scmptcp.constellation.walker import ATMOSPHERE_KM, Walker
from scmptcp.errors import BadInputError, check_range
from scmptcp.scenario_contacts import MAX_SITES
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import DELAY_MS_RANGE, MAX_SWITCHES, MBPS_RANGE

PACKAGES = ("python3-numpy",)
FLEET_PACKAGES = (*PACKAGES, "python3-scipy", "python3-sgp4")

MAX_SPAN_S = 86_400
ALTITUDE_KM_RANGE = (160, 2000)
MAX_ELEMENT_BYTES = 128 << 20
MAX_ELEMENT_SETS = 100_000
MAX_SATELLITE_HOURS = 60_000


@dataclass(frozen=True)
class Selection:
    """A real fleet: a file of orbital elements, and what to take from it."""

    file: str
    match: str = ""
    shell: Sequence[int] = ()
    """By their numbers, from 1 for the largest. By default, all."""
    height_tolerance_km: float = 1
    max_age_days: float = 7
    min_elevation_deg: float | None = None
    polar_cutoff_deg: float | None = None


@dataclass(frozen=True)
class Flight:
    """Times are seconds of the run, in each of which the satellites fly `speedup` seconds."""

    shape: Walker | Selection
    sites: tuple[Place, ...] = CITIES
    duration_s: float = 600
    speedup: float = 1
    skip_s: float = 0
    """How long the satellites have flown when the run starts."""
    overlap_s: float = 10
    delay_tolerance_ms: float = 1
    link_mbps: float = 25
    site_mbps: float = 20
    connections: int | None = None
    """By default, one for each site."""
    demand_mbps: float | None = None
    max_subflows: int = 5
    control_delay_ms: float = 0
    seed: int = 0
    """It chooses the pairs, if sites have populations."""

    @property
    def span_s(self) -> float:
        """How long the satellites fly."""
        return self.duration_s * self.speedup


_SHAPE_RANGES: dict[str, tuple[float, float]] = {
    "planes": (1, MAX_SWITCHES),
    "per_plane": (3, MAX_SWITCHES),
    "altitude_km": ALTITUDE_KM_RANGE,
    "inclination_deg": (0, 180),
    "min_elevation_deg": (0, 89),
    "polar_cutoff_deg": (1, 90),
    "height_tolerance_km": (0.01, 2000),
    "max_age_days": (0.01, 100_000),
}
_FLIGHT_RANGES: dict[str, tuple[float, float]] = {
    "duration_s": scenario.DURATION_S_RANGE,
    "speedup": (1, 1000),
    "skip_s": (0, 1e9),
    "overlap_s": (0, 600),
    "delay_tolerance_ms": (0.05, 100),
    "link_mbps": MBPS_RANGE,
    "site_mbps": MBPS_RANGE,
    "connections": (1, scenario.MAX_CONNECTIONS),
    "demand_mbps": MBPS_RANGE,
    "max_subflows": (1, scenario.MAX_SUBFLOWS),
    "control_delay_ms": DELAY_MS_RANGE,
}


def check(flight: Flight) -> None:
    for owner, ranges in ((flight.shape, _SHAPE_RANGES), (flight, _FLIGHT_RANGES)):
        for field, limits in ranges.items():
            check_range(field, getattr(owner, field, None), *limits)
    if isinstance(flight.shape, Walker):
        _check_walker(flight.shape)
    if flight.span_s > MAX_SPAN_S:
        raise BadInputError(
            f"--duration-s times --speedup is {flight.span_s:,.10g} s of flight; the limit is a day, {MAX_SPAN_S:,} s"
        )
    if not 2 <= len(flight.sites) <= MAX_SITES:
        raise BadInputError(f"expected 2 to {MAX_SITES:,} sites, found {len(flight.sites):,}")
    [(name, count)] = Counter(site.name for site in flight.sites).most_common(1)
    if count > 1:
        raise BadInputError(f"{count} sites are named {quote(name)}")


def _check_walker(walker: Walker) -> None:
    if walker.satellites > MAX_SWITCHES:
        raise BadInputError(
            f"{walker.planes} x {walker.per_plane} is more than the limit of {MAX_SWITCHES:,} satellites"
        )
    check_range("phasing", walker.phasing, 0, walker.planes - 1)
    if walker.plane_spacing_deg is not None and walker.pattern != "star":
        raise BadInputError("--plane-spacing-deg: only a star's planes can be spaced unevenly")
    check_range("plane_spacing_deg", walker.plane_spacing_deg, 0.01, 180 / max(1, walker.planes - 1))
    if walker.in_plane_km > walker.longest_link_km:
        raise BadInputError(
            f"--per-plane: {walker.per_plane} satellites at {walker.altitude_km:g} km are {walker.in_plane_km:,.0f} km"
            f" apart, but a link longer than {walker.longest_link_km:,.0f} km dips below {ATMOSPHERE_KM} km"
        )
