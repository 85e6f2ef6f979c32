"""What the benchmarks make of their measurements, without running them."""

import json
import subprocess

import pytest

from scmptcp.__main__ import main
from scmptcp.bench import churn, distance, fairness, handshake, repair, routing, scale
from scmptcp.bench.command import BENCHMARKS
from scmptcp.paths import TOOLS


def case(subflows, *pairs):
    runs = [{"submittedMs": 1, "repairMs": ours, "intentMs": bare, "replaceMs": 2 * bare} for ours, bare in pairs]
    return {"subflows": subflows, "runs": runs}


def test_the_repair_figure_is_the_worse_ratio_of_medians():
    result = repair.summarise([case(1, (30, 10), (50, 9), (900, 400)), case(200, (600, 300))])
    assert [each["repairVsIntent"] for each in result["cases"]] == [5, 2]
    assert (result["repairVsIntent"], result["repairVsReplacement"]) == (5, 2.5)
    assert "50.0 (30.0 to 900.0)" in repair.text(result)
    assert "MISSES" in repair.text(result)
    assert "meets" in repair.text(repair.summarise([case(1, (20, 10))]))


def test_the_routing_figure_is_the_slower_load_aware_policy_with_its_extra_subflows():
    policies = [
        {"policy": name, "decisionUs": [one_us], "withExtrasUs": [1, all_us, 9000], "meanExtras": extras}
        for name, one_us, all_us, extras in (("lba", 150, 200, 2), ("utility", 100, 300, 3), ("smoc", 900, 0, 0))
    ]
    result = routing.summarise({"policies": policies, "dijkstraUs": [100], "network": {}})
    assert (result["policy"], result["decisionVsDijkstra"], result["wholeDecisionUs"]) == ("utility", 3, 300)
    assert "decisionVsDijkstra is 3.00, which MISSES" in routing.text(result)


def test_the_handshake_figure_is_the_ratio_of_medians_over_all_rounds():
    bare = {"barePerS": 1000, "bareRulesPerS": 9000, "withdrawnPerS": 100}
    rates = ((400, 700), (500, 100), (990, 600))
    result = handshake.summarise(
        [{"burst": {"subflowsPerS": far, **bare}, "short": {"subflowsPerS": near}} for far, near in rates]
    )
    assert "rateVsIntents is 0.50, which MISSES" in handshake.text(result)
    assert "longVsShort is 0.83, which meets" in handshake.text(result)


def test_the_distance_figure_is_that_of_the_farthest_controller():
    cases = [
        {"controlDelayMs": ms, "synRetransmissions": 0, "runs": [{"connectMs": took, "answerMs": 200, "rttMs": 100}]}
        for ms, took in ((250, 105), (0, 130))
    ]
    assert "At 250 ms, connectVsRtt is 1.05, which meets" in distance.text(distance.summarise(cases))


def churned(rate, **changes):
    counts = {"requests": rate, "answered": rate, "plainHandshakes": 900, "mptcpHandshakes": 100, "grouped": 100}
    times = {"connectMs": 11, "connectP99Ms": 20, "switchCpuS": 3, "onosCpuS": 1}
    return {"wantedPerS": rate, "perS": rate, "otherRules": 18, "bulkSteered": True} | counts | times | changes


def test_the_churn_figures_are_those_of_the_first_round():
    rounds = [churned(1000, grouped=99), churned(1250, connectMs=90), churned(1500, grouped=98)]
    result = churn.summarise(churned(1000, connectMs=10, switchCpuS=2), rounds)
    assert (result["highestRate"], result["switchCpuVsBare"]) == (1250, 1.5)
    for words in ("Bare is 1.10, which meets", "Flow is 0.0200, which MISSES", "0.990, which meets", "too few"):
        assert words in churn.text(result)


@pytest.mark.parametrize("flaw", [{"perS": 900}, {"answered": 900}, {"grouped": 90}, {"bulkSteered": False}])
def test_the_churn_rates_rise_until_one_is_not_kept_up_or_else_fall(flaw):
    work = churn.Job(rate=1000, seconds=1, warm_up_s=1, step=250, max_rate=1500, oar=TOOLS)
    good, bad = churned(1000), churned(1000, **flaw)
    assert churn.next_rate([good], work) == 1250
    assert churn.next_rate([good, churned(1250, **flaw)], work) is churn.next_rate([good, churned(1500)], work) is None
    assert churn.next_rate([bad], work) == 750
    assert churn.next_rate([bad, churned(750)], work) is None
    assert churn.summarise(good, [bad, churned(750)])["highestRate"] == 750


@pytest.mark.parametrize(
    ("mbps", "cpu_limited", "missed"),
    [(1.5, False, []), (1.6, False, ["liaShare"]), (0.6, False, ["liaShare"]), (1, True, ["cpuLimited"])],
)
def test_only_with_check_does_a_miss_or_an_invalid_run_fail(monkeypatch, capsys, mbps, cpu_limited, missed):
    rates = {"lia": mbps, "uncoupled": 3, "disjoint": 2, "onePath": 1}
    cases = {name: {"mbps": rate, "rivalMbps": 1} for name, rate in rates.items()}
    result = fairness.summarise({"cases": cases, "cpuLimited": cpu_limited, "seconds": 5})
    monkeypatch.setattr(fairness, "measure", lambda _: result)

    assert main(["bench", "fairness", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["missed"] == missed
    assert main(["bench", "fairness", "--check"]) == (1 if missed else 0)
    out, err = capsys.readouterr()
    assert "liaShare is" in out and all(name in err for name in missed)


def test_parts_that_did_not_run_are_not_judged_but_a_constellation_that_failed_is():
    figures = dict.fromkeys(scale.TARGETS) | {"rulesPerSubflow": 4, "onosBytesPerSubflow": 25_001}
    result = {**figures, "targets": scale.TARGETS, "constellations": [{"preset": "starlink", "failure": "too slow"}]}
    found = {each.figure: each.met for each in scale.verdicts(result)}
    assert found == {"rulesPerSubflow": True, "onosBytesPerSubflow": False, "constellations": False}


@pytest.mark.parametrize("name", BENCHMARKS)
def test_every_benchmark_can_be_checked_and_its_help_gives_its_target(name, capsys):
    with pytest.raises(SystemExit):
        main(["bench", name, "--help"])
    shown = capsys.readouterr().out
    assert callable(BENCHMARKS[name].verdicts) and "target" in shown[: shown.index("options:")].lower()


@pytest.mark.parametrize("words", [["--json", "repair"], ["repair", "--json"]])
def test_a_bad_count_is_refused_before_anything_starts(words):
    done = subprocess.run([TOOLS / "scmptcp", "bench", *words, "--repetitions", "0"], capture_output=True, text=True)
    assert done.returncode == 2
    assert json.loads(done.stdout)["error"].startswith("--repetitions: expected a whole number from 1")
