"""What the experiments and their benchmarks make of results, mostly those of a made-up simulator and lab."""

import dataclasses
import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import made_up

from scmptcp.__main__ import main
from scmptcp.bench import optimality
from scmptcp.experiments import fat_tree, generators, latency, matched, optima, options, plots, tables
from scmptcp.lab import job
from scmptcp.sim import optimum, runner

run = made_up.run


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("figure5", "| `utility` | 30.0 (15.0 to 45.0) | 60.0 (30.0 to 90.0) | 90 (45 to 135) |"),
        ("figure6", "| `smoc` | 120 (60 to 180) | 4.00 (2.00 to 6.00) |"),
        ("figure7", "| `smoc` | 212 (106 to 318) |"),
        ("figure8", "| `utility` | 1-2, 1-2 | 2 | 6.0 (3.0 to 9.0) |"),
        ("fat-tree", "| optimum | 25.0 | 25.0 | 25.0 | 25.0 | | `utility` | 6.00 (3.00 to 9.00) |"),
        ("latency", "| `smoc`, 15 subflows |" + " 4 (2 to 6) |" * 7 + " | `utility` | 6 (3 to 9) |"),
    ],
    ids=lambda value: value[:8],
)
def test_an_experiment_gives_a_table_with_the_spread_and_a_small_plot(run, tmp_path, name, row):
    assert row in " ".join(run(f"experiment {name} --ideal --seeds 3 --policies smoc,utility").split())
    plot = (tmp_path / f"{name}-ideal.png").read_bytes()
    assert plot.startswith(b"\x89PNG") and len(plot) < 100_000


def test_subflows_are_those_of_the_median_seed_or_what_the_lab_measured(run):
    simulated = run("experiment figure8 --seeds 3 --policies lba --json")["policies"]["lba"]
    assert (simulated["medianSeed"], simulated["mbpsBySubflow"]) == (2, [[2] * 120] * 2)
    real = run("experiment figure8 --policies lba --lab --json")
    assert (real["seeds"], real["policies"]["lba"]["mbpsBySubflow"]) == (1, [[2.5] * 120])


@settings(derandomize=True, deadline=None, database=None, max_examples=20)
@given(st.integers(0, 1000))
def test_fat_tree_traffic_is_a_permutation_between_edge_switches(seed):
    connections = generators.parsed(fat_tree.permutation(seed, 3), "s").connections
    assert all(each.sender[0] != each.receiver[0] and len(each.sender) == 3 for each in connections)
    for ends in ([each.sender[0] for each in connections], [each.receiver[0] for each in connections]):
        assert list(Counter(ends).values()) == [2] * 8


@pytest.mark.parametrize("subflows", [1, 2, 4, 8, 12, 15])
def test_a_point_of_the_sweep_has_its_round_trip_and_an_address_pair_for_each_subflow(subflows):
    point = generators.parsed(latency.sweep_point(2, 80, subflows), "s")
    [connection] = point.connections
    assert len(connection.sender) * len(connection.receiver) == point.max_subflows == subflows
    assert 2 * sum(link.delay_ms for link in point.links if link.b == "via2") == 80


def test_optimality_divides_by_the_optimum_of_the_scenarios_that_it_saves(run, tmp_path):
    result = run(f"bench optimality --kinds paper --scenarios 2 --seed 8 --policies utility --save {tmp_path} --json")
    best = optimum.solve(generators.parsed(json.loads((tmp_path / "paper-9.json").read_text()), "s"), ideal=True)
    [ours] = (each for each in result["runs"] if (each["seed"], each["policy"]) == (9, "utility"))
    assert ours["totalShare"] == pytest.approx(3 * len(best.rates_mbps) / best.total_mbps, abs=1e-4)
    assert ours["meanShare"] == pytest.approx(3 / best.geometric_mean_mbps, abs=1e-4)
    assert (ours["actionsPerConnection"], list(result["kinds"]["paper"])) == (3, ["utility", "shortest"])
    assert Path(result["plot"]).exists() and "MISSES" in optimality.text(result)


def test_optimality_divides_by_the_bound_where_there_is_no_optimum(run):
    result = run("bench optimality --kinds large backbone --scenarios 1 --seed 1 --policies utility lba --json")
    for kind in result["kinds"].values():
        assert (kind["utility"]["meanShare"]["median"], kind["utility"]["totalShare"]) == (0.96, None)
        assert (kind["utility"]["meetsTargets"], kind["lba"]["meetsTargets"]) == (True, False)
    assert "96.0%" in optimality.text(result)


@pytest.mark.parametrize(
    ("totals", "means", "below", "meets"),
    [
        ((0.5, 0.95, 1), (0.8, 0.9, 1), [], True),
        ((0.94, 0.94, 1), (1, 1, 1), [], False),
        ((1, 1, 1), (0.85, 0.89, 1), [], False),
        ((1, 1, 1), (1, 0.7, 1), [1], False),
    ],
)
def test_the_targets_are_for_medians_but_no_scenario_may_fall_below_shortest(totals, means, below, meets):
    common = {"kind": "hotspot", "actionsPerConnection": 0, "lastActionS": None}
    result = optimality.summarise(
        [
            {**common, "seed": seed, "policy": policy, "totalShare": total, "meanShare": mean}
            for seed in range(3)
            for policy, total, mean in (("utility", totals[seed], means[seed]), ("shortest", 0.8, 0.8))
        ]
    )
    ours = result["kinds"]["hotspot"]["utility"]
    assert (result["meetsTargets"], ours["belowShortestSeeds"]) == (meets, below)
    assert ours["totalShare"]["worst"] == min(totals)


def test_an_optimum_is_cached_by_content(monkeypatch, tmp_path):
    monkeypatch.setattr(optima, "CACHE", tmp_path)
    first = generators.parsed(generators.paper(1, 5), "first")
    best = optima.solve(first)
    solved = []
    monkeypatch.setattr(optimum, "solve", lambda scenario, _ideal: solved.append(scenario) or best)
    assert (optima.solve(dataclasses.replace(first, file="renamed")), solved) == (best, [])
    [entry] = tmp_path.iterdir()
    entry.write_text("[1, ")
    changed = dataclasses.replace(first, links=first.links[1:])
    assert (optima.solve(first), optima.solve(changed), solved) == (best, best, [first, changed])


def test_fidelity_compares_totals_and_keeps_what_it_has_when_the_lab_fails(run, tmp_path):
    result = run("bench fidelity --policies lba utility --json")
    assert (result["simVsLab"], result["meetsTarget"], len(result["runs"])) == (0.8, False, 5)
    assert result["utilityVsLba"] == {"hotspot-6x6": 1.5, "paper-static-30": 1.5}
    assert run("bench fidelity --policies lba shortest --json", status=1) == {"error": "the lab broke"}
    assert [each["policy"] for each in json.loads((tmp_path / "fidelity.json").read_text())["runs"]] == ["lba"]


def test_the_matched_baseline_brings_utility_and_follows_it_in_the_lab(run, monkeypatch):
    played, lab = [], job.run
    monkeypatch.setattr(job, "run", lambda *given: played.append(given[:2]) or lab(*given))
    result = run("bench fidelity paper-static-5 --policies ecmp-matched --json --check", status=1)

    assert [(policies, each.connections[0].subflows) for each, policies in played] == [(["utility"], 1), (["ecmp"], 2)]
    assert (result["utilityVsMatchedEcmp"], result["missed"]) == ({"paper-static-5": 2}, ["withinTolerance"])


@pytest.mark.tools
def test_on_the_real_simulator_matched_ecmp_has_the_subflows_of_utility_and_the_paths_of_ecmp():
    played = generators.parsed(latency.sweep_point(2, 80, None), "s")
    found = matched.simulate([runner.Job(played, policy) for policy in (matched.NAME, "ecmp", "utility")])

    same, plain, ours = (each["connections"][0]["subflows"] for each in found)
    assert len(same) == len(ours) > 4 and len(plain) == 1
    assert (found[0]["policy"], found[0]["moves"], found[0]["opens"]) == (matched.NAME, 0, 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("experiment figure5 --seeds 0", "--seeds: expected a whole number from 1 to 100, found 0"),
        ("experiment figure5 --scale 0.1", "--scale: only the lab scales its rates"),
        ("experiment figure5 --out /dev/null", "--out: /dev/null cannot be used as a folder"),
        ("experiment latency --policies lba", "--policies: this experiment compares smoc and utility"),
        ("experiment figure7 --policies ecmp-matched", '--policies: unknown name "ecmp-matched"'),
        ("experiment latency --lab --scale 0.005", "windowKiB: at a scale of 0.005, 256 KiB would be less than"),
        ("bench optimality --policies utilty", '--policies: unknown name "utilty"; did you mean "utility"?'),
        ("bench optimality --kinds ring", '--kinds: unknown name "ring"; use paper, hotspot'),
        ("bench optimality --seed -1", "--seed: expected a whole number from 0"),
        ("bench fidelity nonesuch", "nonesuch: no such file"),
    ],
)
def test_bad_options_are_refused(run, words, message):
    assert message in run(f"{words} --json", status=2)["error"]


def test_no_two_policies_share_a_colour_or_a_marker():
    styles = [plots.style(name) for name in (*options.CONTENDERS, plots.OPTIMUM, "one yet to come")]
    assert len({each.colour for each in styles}) == len({each.marker for each in styles}) == len(styles)


def test_a_table_is_markdown_whatever_its_cells_hold():
    assert tables.markdown(["a", "b"], [["x|y", "1"]]) == "| a    |   b |\n| ---- | --: |\n| x\\|y |   1 |"


@pytest.mark.tools
def test_on_the_real_simulator_the_subflows_of_runs_cut_short_add_up_to_the_whole_run(tmp_path, capsys):
    assert main(["experiment", "figure8", "--policy", "ecmp", "--seeds", "1", "--out", str(tmp_path), "--json"]) == 0
    [ours] = json.loads(capsys.readouterr().out)["policies"].values()
    [whole] = ours["mbpsBySecond"]
    assert len(ours["mbpsBySubflow"]) == 2 and whole[7] == 0 < whole[117]
    for second in (7, 32, 52, 117):
        assert sum(each[second] for each in ours["mbpsBySubflow"]) == pytest.approx(whole[second], abs=0.01)
