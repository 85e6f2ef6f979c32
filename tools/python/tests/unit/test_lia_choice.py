"""Choosing LIA on the command line, the fairness benchmark's figures, and what the lab's senders write."""

import json
import subprocess

import pytest

from scmptcp.bench import fairness
from scmptcp.lab import backlog, sockets
from scmptcp.paths import TOOLS


def launch(*arguments):
    return subprocess.run([TOOLS / "scmptcp", *arguments], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("command", [("lab", "paper-dynamic"), ("demo",), ("experiment", "figure5")])
def test_a_malformed_algorithm_is_refused(command):
    done = launch(*command, "--congestion-control", "../x")
    assert done.returncode == 2
    assert "--congestion-control: expected an algorithm as Linux names it" in done.stderr


@pytest.mark.parametrize(("options", "share"), [((), 1), (("--sharing", "subflow"), 2)])
@pytest.mark.tools
def test_the_simulator_couples_the_subflows_of_a_lia_scenario_unless_told_otherwise(tmp_path, options, share):
    scenario = {
        "topology": {
            "links": [{"a": a, "b": b, "mbps": mbps, "delayMs": 1} for a, b, mbps in (("a", "b", 90), ("b", "c", 9))]
        },
        "access": {"mbps": 90, "delayMs": 1},
        "maxSubflows": 2,
        "durationS": 6,
        "congestionControl": "lia",
        "connections": [{"from": ["a", "b"], "to": ["c"]}, {"from": ["a"], "to": ["c"]}],
    }
    (tmp_path / "lia.json").write_text(json.dumps(scenario))
    done = launch("sim", tmp_path / "lia.json", "--policy", "shortest", "--no-optimum", "--ideal", "--json", *options)
    double, single = json.loads(done.stdout)["connections"]
    assert double["mbps"] / single["mbps"] == pytest.approx(share)


def test_the_fairness_benchmark_says_when_a_target_is_missed_or_the_cpu_was_the_limit():
    rates = {"liaA": (9, 6), "liaB": (13, 5), "uncoupledA": (16, 4), "disjoint": (18, None), "onePath": (10, None)}
    cases = {name: {"mbps": ours, "rivalMbps": rival} for name, (ours, rival) in rates.items()}
    result = fairness.summarise({"cases": cases, "cpuLimited": True})
    assert (result["liaShare"], result["uncoupledShare"], result["disjointVsOnePath"]) == (2, 4, 1.8)
    text = fairness.text(result)
    assert "2.00, which MISSES" in text and "1.80, which meets" in text and "not valid" in text


@pytest.mark.parametrize(("acked_bytes", "wants_more"), [(1, False), (5000, True)])
def test_a_sender_writes_nothing_for_a_subflow_that_mptcp_has_not_used(monkeypatch, acked_bytes, wants_more):
    full = sockets.SendState(True, False, 1400, 10_000, acked_bytes=50_000, unsent_bytes=20_000, rtt_us=1000)
    empty = sockets.SendState(True, False, 1400, 10_000, acked_bytes=acked_bytes, unsent_bytes=0, rtt_us=1000)
    monkeypatch.setattr(sockets, "send_states", lambda _: [full, empty])
    monkeypatch.setattr(sockets, "token", lambda _: "0badcafe")
    monkeypatch.setattr(sockets, "unassigned_bytes", lambda _: 0)
    assert (backlog.wanted_bytes(None) > 0) == wants_more
    assert backlog.wanted_bytes(None, pooled=True) < 0
