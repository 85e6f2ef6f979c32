"""tools/scmptcp compare, mostly on a made-up simulator and lab."""

import csv
import itertools
import json
import re
from pathlib import Path

import pytest
from support import made_up

from scmptcp.__main__ import main
from scmptcp.compare import command, views
from scmptcp.experiments import plots
from scmptcp.sim import runner

run = made_up.run

PAIR = {"from": ["1"], "to": ["4"]}
SQUARE = {
    "topology": {"lattice": {"rows": 2, "cols": 2, "mbps": 10, "delayMs": 5}},
    "access": {"mbps": 100, "delayMs": 1},
    "maxSubflows": 4,
    "durationS": 12,
    "connections": [PAIR, PAIR],
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name="s.json", **changes: Path(name).write_text(json.dumps(SQUARE | changes))


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of a test's time."""
    monkeypatch.setattr(plots, "save", lambda _, file: file.touch() or str(file))


def rows(file):
    with open(file, encoding="utf-8-sig", newline="") as sheet:
        return list(csv.DictReader(sheet))


def test_policies_and_seeds_stand_beside_the_optimum_in_json_csv_and_the_page(run, write, undrawn):
    write(connections=[PAIR, PAIR | {"demandMbps": 8}, PAIR | {"stopS": 2}])
    found = run("compare s.json --ideal --policy lba --policy ecmp-matched --seed 2 --seeds 2 --json")

    assert list(found["policies"]) == ["optimum", "utility", "lba", "ecmp-matched"]
    assert found["policies"]["optimum"]["totalMbps"]["median"] == pytest.approx(20, abs=0.01)
    assert found["policies"]["lba"]["totalMbps"] == {"median": 10, "least": 8, "greatest": 12}
    assert found["policies"]["lba"]["percentOfBest"]["least"] == pytest.approx(400 / 96**0.5, abs=0.1)
    assert found["policies"]["lba"]["percentOfDemand"]["least"] == 50
    sheet = {(row["policy"], int(row["seed"])): float(row["totalMbps"]) for row in rows(found["csv"]["runs"])}
    assert sheet == {(each["policy"], each["seed"]): each["totalMbps"] for each in found["runs"]} and len(sheet) == 6
    assert len(rows(found["csv"]["connections"])) == 18
    assert "<td>10.0 (8.0 to 12.0)</td>" in Path(found["report"]).read_text()


@pytest.mark.parametrize("part", [{"startS": 11}, {"stopS": 9}])
def test_a_demand_counts_only_while_its_connection_sends(run, write, monkeypatch, part):
    """Its mean of 2 Mbit/s over the last 4 s is all that it offered, 8 Mbit/s for one of them."""
    write(connections=[PAIR | part | {"demandMbps": 8}])
    monkeypatch.setattr(views, "everything", lambda *_: [])
    assert run("compare s.json --policy lba --seeds 1 --no-optimum --json")["runs"][0]["percentOfDemand"] == 100


def test_the_report_says_why_it_has_no_rates(run, write, undrawn):
    write(connections=[PAIR | {"stopS": 2}])
    assert "every bulk transfer had ended before it" in run("compare s.json --policy lba --seeds 1")


def test_outside_text_stays_text_and_the_page_needs_no_other_file(run, write):
    names = ["=1+1", "@x", "-2", "+3", 'Tromsø, "north"']
    write("=<b>&.json", connections=[PAIR | {"name": name} for name in names])
    found = run("compare =<b>&.json --policy lba --seeds 1 --json")

    sheet, page = rows(found["csv"]["connections"]), Path(found["report"]).read_text()
    assert [row["name"] for row in sheet] == ["'=1+1", "'@x", "'-2", "'+3", names[-1]]
    assert sheet[0]["scenario"] == "'=<b>&.json" and "<b>" not in page and "=&lt;b&gt;&amp;.json" in page
    assert re.findall(r'(?:src|href)="(.{27})', page) == ["data:image/png;base64,iVBOR"] * 3


def test_sized_flows_give_times_by_size_and_the_unfinished_are_not_hidden(run, write):
    write(connections=[PAIR | {"sizeBytes": size} for size in (5000, 2_000_000)])
    text = " ".join(run("compare s.json --policies utility shortest --seeds 2").split())

    assert "| Median time, ms | up to 10 kB | 1 MB to 10 MB |" in text and "Throughput" not in text
    assert "| `shortest` | 30.0 (20.0 to 40.0) | never (8,000 to never) |" in text
    assert [row["unfinished"] for row in rows("s-sizes.csv") if row["policy"] == "shortest"] == ["0", "1", "0", "0"]


def test_a_seed_draws_the_same_flows_for_every_policy_and_matched_ecmp_copies_ended_ones(
    run, write, undrawn, monkeypatch
):
    write(connections=[], workloads=[PAIR | {"flowsPerS": 2, "sizeBytes": 9000}])
    played, simulate = [], runner.stream
    monkeypatch.setattr(runner, "stream", lambda jobs: played.extend(jobs) or simulate(jobs))
    run("compare s.json --policy ecmp-matched --seeds 2")

    first, second, *copies = ([each.start_s for each in job.scenario.connections] for job in played)
    assert first != second and copies == [first, second]
    assert {each.subflows for each in played[-1].scenario.connections} == {3}


@pytest.mark.parametrize("where", ["--seeds 1", "--lab"])
def test_a_scenario_with_contacts_has_the_bound(run, undrawn, where):
    found = run(f"compare constellation-3x6 --policy lba {where} --json")
    assert found["policies"]["bound"]["geometricMeanMbps"]["median"] == 3.125
    assert found["runs"][0]["percentOfBest"] == (80 if found["lab"] else 64)


def test_by_default_ecmp_is_matched_only_where_no_handover_takes_its_subflows(run, monkeypatch):
    monkeypatch.setattr(views, "everything", lambda *_: [])
    for name, baseline in (("link-failure", "ecmp-matched"), ("constellation-3x6", "ecmp")):
        found = run(f"compare {name} --no-optimum --json")
        assert (list(found["policies"]), len(found["runs"])) == (["utility", "lba", baseline, "shortest"], 12)


def test_an_interrupted_comparison_keeps_its_runs(run, write, undrawn, monkeypatch):
    def interrupted(jobs, simulate=runner.stream):
        yield from itertools.islice(simulate(jobs), 3)
        assert len(rows("s-runs.csv")) == 3
        raise KeyboardInterrupt

    write()
    monkeypatch.setattr(runner, "stream", interrupted)
    found = run("compare s.json --policies lba utility --json", status=1)
    assert (found["error"], found["planned"], len(found["runs"])) == ("interrupted", 6, 3)
    assert "INCOMPLETE: interrupted. The seeds that were played, utility: 1, 2; lba: 1." in Path("s.html").read_text()


def test_the_labs_doubts_and_failure_are_in_the_report(run, write, undrawn):
    write()
    text = run("compare s.json --lab --policies lba smoc shortest", status=1)
    assert "INCOMPLETE: the lab broke" in text and "s.json, smoc, seed 1: The CPU, not the network" in text
    assert [row["valid"] for row in rows("s-runs.csv")] == ["True", "False"]


def test_completion_times_that_the_labs_scale_distorts_are_doubted(run, write, monkeypatch):
    write(connections=[PAIR | {"sizeBytes": 500_000}])
    monkeypatch.setattr(views, "everything", lambda *_: [])
    [doubt] = run("compare s.json --lab --policy lba --scale 0.05 --json")["doubts"]
    assert "0.05 times" in doubt and rows("s-runs.csv")[0]["valid"] == "False"


def test_a_file_that_cannot_be_written_is_named(run, write):
    write()
    Path("s-runs.csv").mkdir()
    assert "s-runs.csv: cannot be written" in run("compare s.json --no-optimum --json", status=1)["error"]


def test_by_default_no_earlier_report_is_overwritten(run, write, monkeypatch, tmp_path):
    write()
    monkeypatch.setattr(command, "_REPORTS", tmp_path / "reports")
    monkeypatch.setattr(views, "everything", lambda *_: [])
    assert [main(["compare", "s.json", "--no-optimum"]) for _ in range(2)] == [0, 0]
    assert sorted(each.parent.name for each in tmp_path.glob("reports/*/s.html")) == ["s-1", "s-2"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--policy best", '--policies: unknown name "best"'),
        ("--policy a.b", "--plugin: give the jar"),
        ("--lab --ideal", "--ideal: this is for the simulator"),
        ("--set k=1 --set k=2", '--set: "k" is set to "1" and to "2"'),
        ("--seed -1", "--seed: expected a whole number from 0"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(run, tmp_path, words, message):
    assert message in run(f"compare link-failure {words} --json", status=2)["error"]
    assert not list(tmp_path.iterdir())


def test_it_replaces_an_earlier_comparison_but_not_the_users_own_table(run, write, monkeypatch):
    monkeypatch.setattr(views, "everything", lambda *_: [])
    write()
    for policy in ("lba", "ecmp"):
        run(f"compare s.json --policy {policy} --seeds 1 --no-optimum")
        assert [row["policy"] for row in rows("s-runs.csv")] == [policy]

    Path("s-sizes.csv").write_text(table := "bytes,share\n1000,1\n")
    assert "s-sizes.csv is no comparison's" in run("compare s.json --json", status=2)["error"]
    assert Path("s-sizes.csv").read_text() == table and rows("s-runs.csv")[0]["policy"] == "ecmp"


@pytest.mark.tools
def test_on_the_real_simulator_a_run_is_that_of_sim_with_its_seed(write, undrawn, capsys):
    write(workloads=[PAIR | {"flowsPerS": 2, "sizes": "web"}])
    assert main(["compare", "s.json", "--policy", "lba", "--seed", "4", "--seeds", "1", "--out", ".", "--json"]) == 0
    [ours] = json.loads(capsys.readouterr().out)["runs"]
    assert main(["sim", "s.json", "--policy", "lba", "--seed", "4", "--no-optimum", "--json"]) == 0
    alone = json.loads(capsys.readouterr().out)
    assert ours["completion"] == alone["completion"] and ours["completion"]["count"] > 5
    assert ours["geometricMeanMbps"] == pytest.approx(alone["geometricMeanMbps"], abs=0.001)
