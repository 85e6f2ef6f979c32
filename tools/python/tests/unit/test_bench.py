"""What the benchmarks make of their measurements, without running them."""

import json
import subprocess

import pytest

from scmptcp.bench import churn, distance, handshake, repair, routing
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


def test_the_routing_figures_go_by_the_slower_of_the_policies_that_look_at_load():
    policies = [
        {"policy": name, "decisionUs": [1, us, 9000], "meanExtras": 0}
        for name, us in (("lba", 100), ("utility", 300), ("smoc", 900))
    ]
    result = routing.summarise({"policies": policies, "dijkstraUs": [100], "yenUs": [9000], "network": {}})
    assert (result["policy"], result["decisionVsDijkstra"], result["yenVsDecision"]) == ("utility", 3, 30)
    assert "decisionVsDijkstra is 3.00, which MISSES" in routing.text(result)
    assert "yenVsDecision is 30.00, which meets" in routing.text(result)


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


@pytest.mark.parametrize("words", [["--json", "repair"], ["repair", "--json"]])
def test_a_bad_count_is_refused_before_anything_starts(words):
    done = subprocess.run([TOOLS / "scmptcp", "bench", *words, "--repetitions", "0"], capture_output=True, text=True)
    assert done.returncode == 2
    assert json.loads(done.stdout)["error"].startswith("--repetitions: expected a whole number from 1")
