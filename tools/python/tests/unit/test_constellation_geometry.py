"""The generator's geometry, against published figures, another propagator, and a slow reckoning of our own.

The comment on `walker.PRESETS` names the sources. SGP4 knows that the Earth is flattened and the generator does not, so
positions differ by up to 18 km after ten minutes, and 440 km after a day.
"""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from scmptcp.constellation import coverage, generator
from scmptcp.constellation.antennas import Pass, follow
from scmptcp.constellation.flight import Flight
from scmptcp.constellation.geometry import Fleet, ground
from scmptcp.constellation.sites import CITIES, Place, scattered
from scmptcp.constellation.sky import Sky, view_of
from scmptcp.constellation.walker import PRESETS, Walker
from scmptcp.scenario import Graph

EARTH_KM, LIGHT_KM_PER_MS = 6378.137, 299.792458
IRIDIUM, STARLINK = PRESETS["iridium"], PRESETS["starlink"]
TOKYO = ground(35.68, 139.69)


def passes_over_tokyo(walker, span_s):
    orbits = walker.orbits()
    sky = Sky(view_of(walker, orbits), span_s)
    return sky, [(orbits[each.satellite].switch, each) for each in sky.passes(TOKYO)]


def test_periods_and_footprint_are_the_published_ones():
    assert IRIDIUM.period_s == approx(6026.9, abs=0.5)  # ns-2, after Pattan
    # Hypatia, after the operators' filings. It rounds the Starlink figure from a somewhat lower orbit.
    for name, laps_a_day, within in (("telesat", 13.66, 0.01), ("kuiper", 14.80, 0.01), ("starlink", 15.19, 0.15)):
        assert 86_400 / PRESETS[name].period_s == approx(laps_a_day, abs=within)
    assert math.radians(STARLINK.footprint_deg) * EARTH_KM == approx(940.7, abs=1)


def test_longest_iridium_pass_takes_about_ten_minutes():
    _, passes = passes_over_tokyo(IRIDIUM, 43_200)
    assert max(each.to_s - each.from_s for _, each in passes) == approx(600, rel=0.15)  # Iridium's own figure


# The figures in the next three tests are by Skyfield 1.45, with SGP4 from the same elements and a site on WGS 84.
@pytest.mark.parametrize(
    ("preset", "switch", "rise_s", "set_s"),
    [
        ("iridium", "6.6", 2218.4, 2826.4),
        ("telesat", "25.4", 962.9, 1722.2),
        ("oneweb", "15.35", 206.8, 766.8),
        ("kuiper", "1.5", 1322.2, 1593.3),
        ("starlink", "23.11", 629.6, 911.4),
    ],
)
def test_passes_agree_with_sgp4(preset, switch, rise_s, set_s):
    [found] = [each for name, each in passes_over_tokyo(PRESETS[preset], 3000)[1] if name == switch]
    assert found[:2] == approx((rise_s, set_s), abs=4)


def test_satellites_in_view_and_slant_ranges_agree_with_sgp4():
    sky, passes = passes_over_tokyo(STARLINK, 1200)
    in_view = {name for name, each in passes if each.from_s < 1000 < each.to_s}
    at_the_mask = {"2.4", "3.4", "21.12", "70.12"}
    assert in_view - at_the_mask == {"1.5", "22.11", "23.10", "24.9", "25.9", "26.8", "71.12", "72.11"}
    [pieces] = sky.delays(TOKYO, [dict(passes)["23.11"]], 0.005)
    ranges_km = [piece.delay_ms * LIGHT_KM_PER_MS for piece in pieces]
    assert (ranges_km[0], min(ranges_km)) == approx((1126, 553), rel=0.01)


def test_iridium_links_agree_with_sgp4():
    made = generator.scenario(Flight(IRIDIUM, duration_s=6027, delay_tolerance_ms=0.05))
    fore, east = ([each for each in made.contacts if (each.a, each.b) == ("1.1", b)] for b in ("1.2", "2.11"))
    assert [each.delay_ms * LIGHT_KM_PER_MS for each in fore] == approx([4034], abs=3)
    lengths_km = [each.delay_ms * LIGHT_KM_PER_MS for each in east]
    assert (min(lengths_km), max(lengths_km)) == approx((2947, 4255), rel=0.01)
    assert sum(each.to_s - each.from_s for each in east) / 6027 == approx(0.578, abs=0.003)


@pytest.mark.parametrize("name", PRESETS)
def test_satellites_have_four_links_but_at_a_seam(name):
    walker = PRESETS[name]
    made = generator.scenario(Flight(walker, duration_s=3300, delay_tolerance_ms=100))
    assert made.switches == tuple(orbit.switch for orbit in made.orbits)
    for switch, others in Graph(made.links).neighbours.items():
        plane = int(switch.split(".")[0])
        beside = [(plane + step - 1) % walker.planes + 1 for step in (-1, 1)]
        expected = [each for each in beside if walker.pattern == "delta" or abs(each - plane) == 1]
        assert sorted(int(other.split(".")[0]) for other in others) == sorted([plane, plane, *expected])


@pytest.mark.parametrize("name", PRESETS)
def test_satellites_of_a_preset_never_meet(name):
    walker = PRESETS[name]
    times_s = np.linspace(0, walker.period_s / 2, 361)[:, np.newaxis]
    tracks = Fleet(walker.orbits()).directions(np.arange(walker.satellites), times_s)
    assert np.linalg.norm(tracks[:, 1:] - tracks[:, :1], axis=2).min() * walker.radius_km > 15


def below(orbit, time_s):
    """The latitude and longitude by the formula that the map uses."""
    u, inclination = math.radians(orbit.phase_deg + 360 * time_s / orbit.period_s), math.radians(orbit.inclination_deg)
    node = math.radians(orbit.node_lon_deg + orbit.node_drift_deg_per_s * time_s)
    east = math.atan2(math.cos(inclination) * math.sin(u), math.cos(u))
    return math.asin(math.sin(inclination) * math.sin(u)), node + east


def angle(one, other):
    across = math.cos(one[0]) * math.cos(other[0]) * math.sin((one[1] - other[1]) / 2) ** 2
    return 2 * math.asin(min(1, math.sqrt(math.sin((one[0] - other[0]) / 2) ** 2 + across)))


def look(site, orbit, time_s, radius_km):
    """The elevation in degrees, and the delay."""
    apart = angle((math.radians(site.lat), math.radians(site.lon)), below(orbit, time_s))
    up_km, along_km = radius_km * math.cos(apart) - EARTH_KM, radius_km * math.sin(apart)
    return math.degrees(math.atan2(up_km, along_km)), math.hypot(up_km, along_km) / LIGHT_KM_PER_MS


shells = st.builds(
    Walker,
    planes=st.integers(3, 7),
    per_plane=st.integers(8, 11),
    altitude_km=st.floats(700, 2000),
    inclination_deg=st.floats(40, 120),
    pattern=st.sampled_from(["delta", "star"]),
    phasing=st.integers(0, 2),
    min_elevation_deg=st.floats(0, 20),
    polar_cutoff_deg=st.none() | st.floats(30, 90),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=12)
@given(shells, st.sampled_from([1, 7.5]), st.floats(0, 1e6), st.sampled_from([0.2, 1]))
def test_every_window_fits_the_orbits_that_the_scenario_gives(walker, speedup, skip_s, tolerance_ms):
    flight = Flight(walker, CITIES, 9000 / speedup, speedup, skip_s, overlap_s=4, delay_tolerance_ms=tolerance_ms)
    made = generator.scenario(flight)
    orbits, radius_km = {orbit.switch: orbit for orbit in made.orbits}, EARTH_KM + walker.altitude_km
    times_s = [(step + 0.5) * made.duration_s / 20 for step in range(20)]
    for (a, b), contacts in itertools.groupby(made.contacts, lambda each: (each.a, each.b)):
        contacts = list(contacts)
        for time_s in times_s:
            ends = below(orbits[a], time_s), below(orbits[b], time_s)
            half = angle(*ends) / 2
            lat_to_spare = walker.cutoff_deg - max(abs(math.degrees(lat)) for lat, _ in ends)
            to_spare = min(lat_to_spare * 100, radius_km * math.cos(half) - EARTH_KM - 80)
            delays_ms = [each.delay_ms for each in contacts if each.from_s <= time_s < each.to_s]
            true_ms = approx(2 * radius_km * math.sin(half) / LIGHT_KM_PER_MS, abs=tolerance_ms + 0.01)
            if a.split(".")[0] == b.split(".")[0] or abs(to_spare) > 1:
                assert delays_ms == ([true_ms] if to_spare > 0 or a.split(".")[0] == b.split(".")[0] else [])
    for site in made.sites:
        for window in itertools.chain(*site.antennas):
            for time_s in (window.from_s, (window.from_s + window.to_s) / 2, window.to_s):
                elevation_deg, delay_ms = look(site, orbits[window.switch], time_s, radius_km)
                assert elevation_deg > walker.min_elevation_deg - 0.01
                assert window.delay_ms == approx(delay_ms, abs=tolerance_ms + 0.01)
        # A gap is real, unless an antenna is turning.
        for from_s, to_s in coverage.of(site, made.duration_s).gaps:
            highest_deg = max(look(site, orbit, (from_s + to_s) / 2, radius_km)[0] for orbit in made.orbits)
            assert to_s - from_s <= generator.TURN_S or highest_deg < walker.min_elevation_deg + 0.01


def test_iridium_serves_the_whole_earth_and_starlink_not_the_pole():
    places = (*scattered(10), Place("pole", 90, 0))
    for site in generator.scenario(Flight(IRIDIUM, places, 12_000)).sites:
        assert sum(to_s - from_s for from_s, to_s in coverage.of(site, 12_000).gaps) < 30
    made = generator.scenario(Flight(STARLINK, places, 900))
    served = [coverage.of(site, 900) for site in made.sites]
    assert [each.gaps for each in served] == [()] * 10 + [((0, 900),)]
    assert {overlap_s for each in served for overlap_s in each.overlaps_s} == {10}
    assert len(made.connections) == 10


@pytest.mark.parametrize(
    ("others", "followed"),
    [
        ([(50, 150, 1), (60, 170, 2), (95, 400, 3)], (90, 170, 2)),
        ([(50, 105, 1), (95, 200, 2)], (95, 200, 2)),
        ([(130, 140, 1), (135, 300, 2)], (130, 140, 1)),
    ],
    ids=["longest in view", "one that outlasts the next handover", "first to rise"],
)
def test_next_satellite(others, followed):
    passes = [Pass(-20, 100, 0), *itertools.starmap(Pass, others)]
    assert follow(passes, 500, 10, 1)[:2] == [(0, 100, 0), followed]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.tuples(st.integers(-10, 99), st.integers(11, 40)), max_size=20), st.integers(0, 30))
def test_antennas_stay_within_passes_and_have_time_to_turn(times, overlap_s):
    passes = sorted(Pass(from_s, from_s + length_s, number) for number, (from_s, length_s) in enumerate(times))
    used = follow(passes, 100, overlap_s, 1)
    by_satellite = {each.satellite: each for each in passes}
    assert all(
        by_satellite[number].from_s <= from_s < to_s <= by_satellite[number].to_s for from_s, to_s, number in used
    )
    assert all(earlier.to_s + 1 <= later.from_s for earlier, later in zip(used, used[2:], strict=False))
    for second in range(100):
        if sum(each.from_s <= second and second + 2 <= each.to_s for each in passes) and second < 98:
            assert any(each.from_s <= second + 1 and second < each.to_s for each in used)
