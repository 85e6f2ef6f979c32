"""tools/scmptcp constellation, as a user runs it."""

import json
from collections import Counter
from pathlib import Path

import pytest

from scmptcp import scenario
from scmptcp.__main__ import main
from scmptcp.constellation import generator

SMALL = "--planes 3 --per-plane 6 --altitude-km 2000 --inclination-deg 86 --pattern star --min-elevation-deg 0"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(arguments, status=0):
        assert main(["constellation", "--json", *arguments.split()]) == status
        return json.loads(capsys.readouterr().out)

    return run


def test_it_writes_a_scenario_and_its_plan(run):
    Path("sites.json").write_text('[{"name": "Tromsø", "lat": 69.6, "lon": 19}]', "utf-16")
    sites = "--site tokyo --site quito=-0.2,-78.5 --sites sites.json --random-sites 1"
    traffic = "--connections 18 --link-mbps 50 --site-mbps 7 --demand-mbps 2"
    summary = run(f"iridium {sites} {traffic} --speedup 10 --duration-s 90 --start 2027-01-01T01:00:00+01:00")
    made, plan = scenario.load("iridium.json"), json.loads(Path("iridium.plan.json").read_bytes())
    assert [site.name for site in made.sites] == ["tokyo", "quito", "Tromsø", "site-1"]
    assert sorted(Counter(each.sender_site for each in made.connections).values()) == [4, 4, 5, 5]
    assert (made.links[0].mbps, made.sites[0].mbps, made.connections[0].demand_mbps) == (50, 7, 2)
    assert (plan["start"], plan["end"]) == ("2027-01-01T00:00:00.000Z", "2027-01-01T00:01:30.000Z")
    windows = sum(len(antenna) for site in made.sites for antenna in site.antennas)
    assert summary["contacts"] == len(plan["contacts"]) == len(made.contacts) + windows
    assert (summary["satellites"], round(summary["periodS"])) == (66, 603)
    assert all(site["handovers"] > 0 for site in summary["sites"])
    named = json.loads(Path(summary["netcfg"]["file"]).read_bytes())
    assert [named["devices"][orbit["switch"]]["basic"]["name"] for orbit in plan["orbits"]] == list(made.switches)
    for access in (each for each in plan["contacts"] if "host" in each):
        assert named["hosts"][f"{access['host']}/None"]["basic"]["name"] == access["terminal"]


def test_bundled_scenario_is_what_its_documented_command_writes(run):
    sites = "--site london --site tokyo --site new-york --site-mbps 5"
    run(f"{SMALL} {sites} --speedup 30 --duration-s 90 --overlap-s 6 --delay-tolerance-ms 100")
    assert Path("constellation.json").read_text() == (scenario.BUNDLED / "constellation-3x6.json").read_text()


def test_text_reports_gaps_and_short_overlaps(run, capsys):
    arguments = "iridium --planes 4 --site london --site delhi --duration-s 20000 --overlap-s 200"
    summary = run(arguments)
    assert main(["constellation", *arguments.split()]) == 0
    text = capsys.readouterr().out
    gaps = summary["sites"][1]["gaps"]
    assert f"delhi has no satellite for {sum(gap['toS'] - gap['fromS'] for gap in gaps):,.1f} s in all" in text
    assert f"In {sum(site['shortOverlaps'] for site in summary['sites'])} of those the overlap is shorter" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a preset (iridium, telesat, oneweb, kuiper, starlink), or give --planes, --per-plane"),
        ("Starlnk", 'no preset is named "Starlnk"; did you mean "starlink"?'),
        ("iridium --altitude-km 35786", "--altitude-km: expected a number from 160 to 2,000"),
        ("iridium --speedup nan", "--speedup: expected a number from 1 to 1,000, found nan"),
        ("iridium --speedup 200", "is 120,000 s of flight; the limit is a day"),
        ("iridium --phasing 6", "--phasing: expected a number from 0 to 5"),
        ("iridium --per-plane 5", "--per-plane: 5 satellites at 780 km are 8,415 km apart"),
        ("iridium --planes 1000", "1000 x 11 is more than the limit of 10,000 satellites"),
        ("iridium --plane-spacing-deg 40", "--plane-spacing-deg: expected a number from 0.01 to 36"),
        ("kuiper --plane-spacing-deg 4", "only a star's planes"),
        ("iridium --start 2027-01-01T00:00:00", "has no zone"),
        ("iridium --start tomorrow", "--start: expected a time such as"),
        ("iridium --start 9999-12-31T23:59:00Z", "--start: expected a year"),
        ("iridium --site Tokio", 'did you mean "tokyo"?'),
        ("iridium --site a=59,9,10,8", "expected two numbers of degrees"),
        ("iridium --site a=139,35", '--site "a=139,35": lat: expected a number from -90 to 90'),
        ("iridium --site tokyo", "expected 2 to 10,000 sites, found 1"),
        ("iridium --site tokyo --site tokyo=1,2", '2 sites are named "tokyo"'),
        ("iridium --sites none.json", "none.json: no such file"),
        ("iridium --random-sites -1", "--random-sites: expected a number from 0"),
        ("kuiper --site tokyo --site pole=90,0", "1 of the 2 sites ever see a satellite"),
        ("iridium --out none/a.json", "none/a.json: cannot be written"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, arguments, message):
    assert message in run(arguments, status=2)["error"]
    assert not list(Path().iterdir())


def test_too_many_contacts_are_refused_with_advice(run, monkeypatch):
    monkeypatch.setattr(generator, "MAX_CONTACTS", 150)
    assert "raise --delay-tolerance-ms" in run("iridium", status=2)["error"]
    assert run("iridium --delay-tolerance-ms 100")["contacts"] <= 150


def test_sites_file_is_not_overwritten(run):
    Path("mine.json").write_text(sites := '[{"name": "a", "lat": 1, "lon": 2}, {"name": "b", "lat": 3, "lon": 4}]')
    assert "would overwrite this input" in run("iridium --sites mine.json --out ./mine.json", status=2)["error"]
    assert Path("mine.json").read_text() == sites
