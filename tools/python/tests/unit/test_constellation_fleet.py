"""tools/scmptcp constellation on a real fleet: what it keeps, and that the scenario follows SGP4's positions."""

import itertools
import json
import math
import random
from collections import Counter
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from support import fleets, public_data

from scmptcp import scenario
from scmptcp.__main__ import main
from scmptcp.constellation import elements, fleet, shells, tracks
from scmptcp.constellation.geometry import Fleet, ground
from scmptcp.scenario import Graph

STAR = fleets.shell(6, 12, 1200, 87.9, spread=186, stagger_km=4)
DELTA = fleets.shell(9, 12, 900, 53, first=201, name="LOW")
ODD = {
    "spare": fleets.satellite(101, 1200, 87.9, 300, 1.5, "spare"),
    "below": fleets.satellite(102, 1205, 87.9, 2, 17, "below"),
    "above": fleets.satellite(103, 1203, 87.9, 300, 47, "above"),
    "between": fleets.satellite(104, 900, 53, 320, 0, "between"),
    "stray": fleets.satellite(105, 420, 28, 0, 0, "stray"),
    "orbit": fleets.satellite(106, 35_786, 0, 0, 0, "orbit"),
    "stale": fleets.satellite(107, 1200, 87.9, 300, 15, "stale", age_days=30),
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(satellites, arguments="", status=0, as_json=True):
        Path("fleet.tle").write_text(fleets.tle(satellites))
        assert main(["constellation", "fleet.tle", *["--json"] * as_json, *arguments.split()]) == status
        return json.loads(capsys.readouterr().out) if as_json else capsys.readouterr().out

    return run


def test_an_untidy_fleet_is_sorted_out(run):
    train = [fleets.satellite(400 + each, 900, 53, 0, 2 * each, "bunched") for each in range(8)]
    parked = fleets.shell(1, 12, 600, 87.9, first=500)
    parked = [each | {"OBJECT_NAME": "below"} for each in parked]
    older = fleets.satellite(1, 1200, 87.9, 300, 200, age_days=2)
    satellites = [*STAR[:20], *STAR[22:], *DELTA, *ODD.values(), *train, *parked, older]
    random.Random(1).shuffle(satellites)
    report = run(satellites, "--duration-s 600")["fleet"]
    assert report["start"] == "2026-03-01T12:00:00Z"
    found = [(each["name"], each["used"], each["planes"], each["pattern"]) for each in report["shells"]]
    assert found == [("LOW", 108, 9, "delta"), ("SAT", 70, 6, "star")]
    left_out = {(each["name"], each["reason"]) for each in report["leftOut"]}
    assert left_out == {*((each, each) for each in (*ODD, "bunched")), ("SAT-1", "repeated")}
    assert len(report["leftOut"]) + len(report["switches"]) == report["objects"] == len(satellites)
    graph = Graph(scenario.load("fleet.json").links)
    assert len(graph.hops_from("1.1")) == 178
    assert max(map(len, graph.neighbours.values())) == 5
    assert "1 spare, in a slot that another holds (spare, line " in run(satellites, as_json=False)


def test_repeats_are_known_by_number_unless_most_share_it(run):
    report = run([*STAR, *(each | {"OBJECT_NAME": "renamed"} for each in STAR)])["fleet"]
    assert [(each["name"], each["reason"]) for each in report["leftOut"]] == [("renamed", "repeated")] * len(STAR)
    assert len(run([each | {"NORAD_CAT_ID": 1} for each in STAR])["fleet"]["switches"]) == len(STAR)


def test_a_star_has_rings_and_no_link_across_its_seam(run):
    run(STAR, "--duration-s 3400")
    for switch, others in Graph(scenario.load("fleet.json").links).neighbours.items():
        plane = int(switch.split(".")[0])
        expected = [each for each in (plane - 1, plane, plane, plane + 1) if 1 <= each <= 6]
        assert sorted(int(other.split(".")[0]) for other in others) == expected


def test_a_shell_without_planes_is_linked_all_round(run):
    [shell] = run([fleets.satellite(n, 630, 52, 1.2 * n, 13.2 * n) for n in range(1, 301)])["fleet"]["shells"]
    assert (shell["used"], shell["planes"]) == (300, None)
    degrees = Counter(map(len, Graph(scenario.load("fleet.json").links).neighbours.values()))
    assert max(degrees) == 4 and degrees[4] > 250


@pytest.mark.parametrize("seed", range(20))
def test_planes_are_found_through_noise_and_holes(seed):
    dice = np.random.default_rng(seed)
    planes, per_plane = dice.integers(4, 73), dice.integers(12, 40)
    plane, slot = np.divmod(dice.permutation(planes * per_plane)[: planes * per_plane * 9 // 10], per_plane)

    def noisy(values, by):
        return (values + dice.uniform(-by, by, len(plane))) % 360

    nodes, phases = noisy(plane * 360 / planes, 0.3), noisy(slot * 360 / per_plane, 1)
    [shell], left_out = shells.find(shells.Elements(noisy(350, 0.4), noisy(53, 0.02), nodes, phases), 1)
    assert left_out == {}
    assert [len(set(plane[each])) for each in shell.planes] == [1] * planes


def test_windows_and_the_map_follow_sgp4(run):
    options = "--start 2026-03-02T01:00:00+01:00 --skip-s 500 --speedup 10 --duration-s 400 --delay-tolerance-ms 0.3"
    summary = run([*STAR, *DELTA], f"{options} --min-elevation-deg 12")
    assert summary["plan"]["start"] == "2026-03-02T00:08:20.000Z"
    made, start = scenario.load("fleet.json"), datetime.fromisoformat(summary["plan"]["start"])
    by_name = {each.name: each for each in elements.read("fleet.tle")}
    satellites = {each["switch"]: by_name[each["name"]] for each in summary["fleet"]["switches"]}

    def at(switch, time_s):
        teme = tracks.states([satellites[switch]], start, [10 * time_s])[0, 0, 0]
        return tracks.earth_fixed(teme, tracks.earth_angle(start, 10 * time_s))

    edges = 0
    for each in made.contacts[::5]:
        for time_s in (each.from_s, each.to_s):
            a, b = at(each.a, time_s), at(each.b, time_s)
            assert each.delay_ms == approx(np.linalg.norm(a - b) / 299.792, abs=0.31)
            assert np.linalg.norm(np.cross(a, b)) / np.linalg.norm(a - b) > 6378 + 79
            planes = {int(switch.split(".")[0]) for switch in (each.a, each.b)}
            if len(planes) == 2 and min(planes) > 9:
                lat_deg = max(abs(math.degrees(math.asin(tracks.unit(end)[2]))) for end in (a, b))
                assert lat_deg < 60.02
                edges += lat_deg > 59.98
    assert edges > 5
    for site in made.sites:
        up = ground(site.lat, site.lon)
        # On the ellipsoid, by way of the reduced latitude.
        reduced = math.degrees(math.atan(6356.752 / 6378.137 * math.tan(math.radians(site.lat))))
        place, lowest_deg = ground(reduced, site.lon) * [6378.137, 6378.137, 6356.752], 90
        for window in itertools.chain(*site.antennas):
            for time_s in (window.from_s, window.to_s):
                sight = at(window.switch, time_s) - place
                assert window.delay_ms == approx(np.linalg.norm(sight) / 299.792, abs=0.31)
                lowest_deg = min(lowest_deg, math.degrees(math.asin(tracks.unit(sight) @ up)))
        assert lowest_deg == approx(12, abs=0.02)
    errors_km = [
        6378 * np.linalg.norm(Fleet([orbit]).directions(0, time_s) - tracks.unit(at(orbit.switch, time_s)))
        for orbit in made.orbits
        for time_s in (0, 130, 270, 400)
    ]
    assert 0.7 * summary["fleet"]["mapErrorKm"] < max(errors_km) < summary["fleet"]["mapErrorKm"] + 0.5 < 25


def test_parts_can_be_chosen_and_the_limit_leaves_out_small_shells(run, monkeypatch):
    assert run([*STAR, *DELTA], "--match low")["satellites"] == 108
    assert run([*STAR, *DELTA], "--shell 2")["satellites"] == 72
    monkeypatch.setattr(fleet, "MAX_SWITCHES", 150)
    assert Counter(each["reason"] for each in run([*STAR, *DELTA])["fleet"]["leftOut"]) == {"excess": 72}


def test_traffic_goes_by_population_and_unserved_sites_are_said(run):
    Path("s.csv").write_text("name,lat,lon,population\na,10,10,1e6\nb,20,99,1e6\nc,-30,0,1\npole,90,0,1e7\nd,0,0,1\n")
    text = run(DELTA, "--sites s.csv --first-sites 4 --connections 12", as_json=False)
    assert "never see a satellite, and so have no traffic: 1 (pole)" in text
    assert {each.sender_site for each in scenario.load("fleet.json").connections} == {"a", "b"}
    run(DELTA, "--sites s.csv --first-sites 4 --even-traffic")
    assert [each.sender_site for each in scenario.load("fleet.json").connections] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("satellites", "arguments", "message"),
    [
        (STAR, "--start 2026-04-01T12:00:00Z", "fleet.tle: line 2: stale epoch: 2026-03-01 12:00 is 31.0 days from"),
        (STAR, "--start 9998-01-01T00:00:00Z --skip-s 1e9", "is centuries from the epochs"),
        (STAR, "--match starlink", 'no name in fleet.tle holds "starlink"'),
        (STAR, "--shell 2", "--shell: expected a number from 1 to 1"),
        (STAR, "--planes 3", "--planes: not for a real fleet"),
        (STAR, "--out fleet.tle", "would overwrite this input"),
        (STAR, "--first-sites 3", "name it with --sites"),
        (STAR[:2], "", "found no shell among 2 objects; 2 at an inclination that has no shell"),
        ([ODD["orbit"]], "", "1 not in a near-circular orbit at 160 to 2,000 km"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, satellites, arguments, message):
    assert message in run(satellites, arguments, status=2)["error"]
    assert list(Path().iterdir()) == [Path("fleet.tle")]


def test_by_default_the_fleets_omm_beside_its_tles_is_not_overwritten(run):
    Path("fleet.json").write_text(omm := fleets.omm_json(STAR))
    assert "fleet.json: is no constellation's scenario" in run(STAR, status=2)["error"]
    assert Path("fleet.json").read_text() == omm


def test_even_traffic_ignores_a_column_that_only_looks_like_populations(run):
    Path("s.csv").write_text("name,lat,lon,PoP\na,10,10,Lagos\nb,20,99,Singapore\n")
    assert "--even-traffic ignores" in run(DELTA, "--sites s.csv", status=2)["error"]
    assert run(DELTA, "--sites s.csv --even-traffic")["connections"] == 2


def test_onewebs_real_fleet_serves_a_hundred_real_cities(tmp_path, capsys):
    files = [str(public_data.path("oneweb.tle")), "--sites", str(public_data.path("hypatia-cities.txt"))]
    assert main(["constellation", *files, "--first-sites", "100", "--json", "--out", str(tmp_path / "a.json")]) == 0
    summary = json.loads(capsys.readouterr().out)
    [shell] = summary["fleet"]["shells"]
    # Its design is 12 planes of 49, with spares.
    assert (shell["planes"], shell["pattern"], shell["used"]) == (12, "star", approx(588, abs=15))
    assert [site["gaps"] for site in summary["sites"]] == [[]] * 100


def test_handovers_are_spread_over_even_a_short_run(run):
    summary = run(DELTA, "--random-sites 120 --min-elevation-deg 5")
    firsts_s = [site.antennas[1][0].from_s for site in scenario.load("fleet.json").sites if site.antennas[1]]
    assert (summary["plan"]["end"], min(firsts_s) < 20, max(firsts_s) > 40) == ("2026-03-01T12:01:00.000Z", True, True)
    assert 5 <= len(firsts_s) <= 25
