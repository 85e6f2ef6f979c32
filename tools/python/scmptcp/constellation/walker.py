"""Walker constellations: circular orbits of one height and inclination around a spherical Earth."""

import math
from dataclasses import dataclass

from scmptcp.scenario import Orbit

# The equatorial radius, flattening, gravity and rotation of WGS 84.
EARTH_RADIUS_KM = 6378.137
EARTH_FLATTENING = 1 / 298.257223563
EARTH_MU_KM3_PER_S2 = 398_600.4418
EARTH_TURN_DEG_PER_S = math.degrees(7.292115e-5)
LIGHT_KM_PER_MS = 299.792458
ATMOSPHERE_KM = 80
"""A link between satellites must pass above this height."""

PATTERNS = ("delta", "star")
STAR_CUTOFF_DEG = 60.0


def footprint_deg(altitude_km: float, min_elevation_deg: float) -> float:
    """The angle at the Earth's centre between a satellite and the farthest site that it serves."""
    elevation = math.radians(min_elevation_deg)
    return math.degrees(math.acos(EARTH_RADIUS_KM / (EARTH_RADIUS_KM + altitude_km) * math.cos(elevation)) - elevation)


@dataclass(frozen=True)
class Walker:
    """Satellites are numbered from 0, plane by plane."""

    planes: int
    per_plane: int
    altitude_km: float
    inclination_deg: float
    pattern: str = "delta"
    """A delta spreads its planes over 360 degrees. A star spreads them over 180, and has a seam."""
    phasing: int | None = None
    """Walker's F: each plane leads the one before by F / planes of a slot. By default that is half a slot."""
    plane_spacing_deg: float | None = None
    """By default it is even."""
    min_elevation_deg: float = 25.0
    polar_cutoff_deg: float | None = None
    """Links between planes are off beyond this latitude. By default only a star has one."""

    @property
    def satellites(self) -> int:
        return self.planes * self.per_plane

    @property
    def radius_km(self) -> float:
        return EARTH_RADIUS_KM + self.altitude_km

    @property
    def period_s(self) -> float:
        return 2 * math.pi * math.sqrt(self.radius_km**3 / EARTH_MU_KM3_PER_S2)

    @property
    def slot_deg(self) -> float:
        return 360 / self.per_plane

    @property
    def spacing_deg(self) -> float:
        return self.plane_spacing_deg or (180 if self.pattern == "star" else 360) / self.planes

    @property
    def lead_deg(self) -> float:
        """How far each plane is ahead of the one before."""
        return (self.planes // 2 if self.phasing is None else self.phasing) * 360 / self.satellites

    @property
    def cutoff_deg(self) -> float:
        return self.polar_cutoff_deg or (STAR_CUTOFF_DEG if self.pattern == "star" else 90)

    @property
    def in_plane_km(self) -> float:
        return 2 * self.radius_km * math.sin(math.pi / self.per_plane)

    @property
    def longest_link_km(self) -> float:
        return 2 * math.sqrt(self.radius_km**2 - (EARTH_RADIUS_KM + ATMOSPHERE_KM) ** 2)

    @property
    def footprint_deg(self) -> float:
        return footprint_deg(self.altitude_km, self.min_elevation_deg)

    def orbits(self, skip_s: float = 0) -> list[Orbit]:
        """As they are `skip_s` after satellite "1.1" crossed the equator northward at longitude 0."""
        return [
            Orbit(
                switch=f"{plane + 1}.{slot + 1}",
                inclination_deg=self.inclination_deg,
                period_s=self.period_s,
                phase_deg=(slot * self.slot_deg + plane * self.lead_deg + 360 * skip_s / self.period_s) % 360,
                node_lon_deg=(plane * self.spacing_deg - EARTH_TURN_DEG_PER_S * skip_s) % 360,
                node_drift_deg_per_s=-EARTH_TURN_DEG_PER_S,
            )
            for plane in range(self.planes)
            for slot in range(self.per_plane)
        ]


# Iridium's spacing, mask and cut-off are those of ns-2's sat-iridium.tcl, by Tom Henderson after Bruno Pattan. The
# masks of Telesat, Kuiper and Starlink are those of ETH Zurich's Hypatia (https://github.com/snkas/hypatia), after the
# operators' filings. OneWeb's mask and every phasing are ours. One is given where the default makes satellites meet.
PRESETS = {
    "iridium": Walker(6, 11, 780, 86.4, "star", plane_spacing_deg=31.6, min_elevation_deg=8.2),
    "telesat": Walker(27, 13, 1015, 98.98, phasing=14, min_elevation_deg=10),
    "oneweb": Walker(18, 40, 1200, 87.9, "star"),
    "kuiper": Walker(34, 34, 630, 51.9, min_elevation_deg=30),
    "starlink": Walker(72, 22, 550, 53, phasing=39),
}
