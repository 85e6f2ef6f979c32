"""The speed benchmarks, briefly. They fail on a wrong route or a subflow that is not steered. No time is judged."""

import json
import subprocess

import pytest

from scmptcp.lab.job import POLICIES
from scmptcp.paths import TOOLS


def bench(*words):
    command = [TOOLS / "scmptcp", "bench", *words, "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)


def test_every_policy_routes_across_a_torus_with_some_bottlenecks():
    result = bench("routing", "--iteration-ms", "1")

    policies = {each["policy"]: each for each in result["policies"]}
    assert policies.keys() == set(POLICIES)
    assert policies["lba"]["meanExtras"] > 1
    assert policies["ecmp"]["withExtrasUs"] is None
    assert result["network"]["links"] == 72 * 22 * 4
    assert 0.01 < result["network"]["bottlenecks"] / result["network"]["links"] < 0.2
    assert result["decisionVsDijkstra"] > 0 and result["wholeDecisionUs"] >= policies["utility"]["withExtrasUs"]


def test_a_burst_of_subflows_is_steered_by_four_rules_each_at_any_length():
    result = bench("handshake", "--warm-ups", "0", "--repetitions", "1", "--subflows", "100", "--policy", "shortest")

    [only] = result["rounds"]
    sizes = [(each["hops"], each["intents"], each["rules"]) for each in (only["short"], only["burst"])]
    assert sizes == [(4, 200, 400), (24, 200, 400)]
    assert min(result["longVsShort"], result["rateVsIntents"], result["bareRulesPerS"]) > 0


def test_short_connections_are_grouped_and_get_no_rules_beside_a_steered_one():
    result = bench("churn", "--rate", "200", "--max-rate", "200", "--seconds", "3", "--warm-up", "1")

    [only] = result["rounds"]
    assert only["answered"] == result["bare"]["answered"] == 600
    assert (only["mptcpHandshakes"], result["groupedShare"], result["bulkSteered"]) == (60, 1, True)
    assert only["plainRules"] == 0, f"see the rules in {result['logs']}"
    assert result["rulesPerPlainFlow"] <= result["targets"]["rulesPerPlainFlow"], f"see the rules in {result['logs']}"
    assert result["connectVsBare"] > 0 and result["switchCpuVsBare"] > 0


def test_scale_repairs_every_subflow_finishes_a_pass_and_beats_the_plain_route():
    sizes = ("--subflows", "60", "600", "--throughput-subflows", "60")
    result = bench("scale", "--parts", "cost", "throughput", "--preset", "telesat", "--sites", "20", *sizes)

    small, large = result["sizes"]
    assert (small["subflows"], large["subflows"]) == (pytest.approx(60, rel=0.1), pytest.approx(600, rel=0.1))
    assert large["linkEvent"]["subflows"] > small["linkEvent"]["subflows"] > 0
    # An entry and an exit each way. A few subflows may be moving, and have the entries of two paths.
    assert large["rulesPerSubflow"] == pytest.approx(4, rel=0.1)
    assert result["rulesPerSwitch"]["flows"]["mean"] * 27 * 13 == pytest.approx(4 * large["subflows"], rel=0.1)
    assert result["rebalancingPass"]["simulatedS"] > 0 and result["tenfoldCost"] > 0
    assert result["rebalancingPass"]["engineCpuS"] >= result["rebalancingPass"]["cpuS"] > 0
    assert result["passVsPoll"] == pytest.approx(result["rebalancingPass"]["cpuS"] / 5, abs=0.001)
    [policies] = (each["policies"] for each in result["throughput"])
    assert policies["shortest"]["boundShare"] < result["boundShare"] <= 1
    assert policies["utility"]["geometricMeanMbps"] > policies["shortest"]["geometricMeanMbps"]


def test_the_tunnel_is_measured_beside_its_baselines(tmp_path):
    result = bench("tunnel", "--parts", "bonded,wireguard", "--warm-up", "1", "--seconds", "2", "--out", tmp_path)

    [bonded], (_, stripped, cured) = result["parts"]["bonded"], result["parts"]["wireguard"]
    for case in (bonded["tunnel"], cured["tunnel"], *bonded["split"].values()):
        assert case["mbps"] > 0 and min(case["linkMbps"]) > 0
    assert min(stripped["tunnel"]["linkMbps"]) < 0.5
    assert bonded["tunnel"]["idlePingMs"] > 45 and bonded["tunnel"]["tcpRttMs"] > 45
    assert cured["tunnel"]["terminalMemoryBytes"] > stripped["tunnel"]["terminalMemoryBytes"]
    assert result["bondedVsSum"] > 0 and result["wireguardVsPlain"] > 0
