"""What the benchmarks make of their measurements, without running them."""

import json
import subprocess

import pytest

from scmptcp.bench import handshake, repair, routing
from scmptcp.paths import TOOLS


def case(subflows, *pairs):
    runs = [{"submittedMs": 1, "repairMs": ours, "intentMs": bare} for ours, bare in pairs]
    return {"subflows": subflows, "runs": runs}


def test_the_repair_figure_is_the_worse_ratio_of_medians():
    result = repair.summarise([case(1, (30, 10), (50, 9), (900, 400)), case(200, (600, 300))])
    assert [each["repairVsIntent"] for each in result["cases"]] == [5, 2]
    assert result["repairVsIntent"] == 5
    assert "50.0 (30.0 to 900.0)" in repair.text(result)
    assert "MISSES" in repair.text(result)
    assert "meets" in repair.text(repair.summarise([case(1, (40, 10))]))


def test_the_routing_figures_go_by_the_slower_of_the_policies_that_look_at_load():
    policies = [
        {"policy": name, "decisionUs": [1, us, 9000], "meanExtras": 0}
        for name, us in (("lba", 100), ("utility", 300), ("smoc", 900))
    ]
    result = routing.summarise({"policies": policies, "dijkstraUs": [100], "yenUs": [9000], "network": {}})
    assert (result["policy"], result["decisionVsDijkstra"], result["yenVsDecision"]) == ("utility", 3, 30)
    assert "decisionVsDijkstra is 3.00, which MISSES" in routing.text(result)
    assert "yenVsDecision is 30.00, which meets" in routing.text(result)


def test_the_handshake_figures_are_ratios_of_medians_over_all_rounds():
    rounds = [
        {"singly": {"setupMs": setups, "intentMs": [10]}, "burst": {"subflowsPerS": rate, "barePerS": 1000}}
        for setups, rate in (([11, 12], 400), ([90], 600))
    ]
    result = handshake.summarise(rounds)
    assert (result["setupVsIntent"], result["rateVsIntents"]) == (1.2, 0.5)
    assert "setupVsIntent is 1.20, which meets" in handshake.text(result)
    assert "rateVsIntents is 0.50, which MISSES" in handshake.text(result)


@pytest.mark.parametrize("words", [["--json", "repair"], ["repair", "--json"]])
def test_a_bad_count_is_refused_before_anything_starts(words):
    done = subprocess.run([TOOLS / "scmptcp", "bench", *words, "--repetitions", "0"], capture_output=True, text=True)
    assert done.returncode == 2
    assert json.loads(done.stdout)["error"].startswith("--repetitions: expected a whole number from 1")
