"""How `bench fidelity` judges made-up runs."""

import json

import pytest

from scmptcp.__main__ import main
from scmptcp.bench import fidelity
from scmptcp.experiments import matched
from scmptcp.lab import sizing


def result(scenario, policy, total_mbps, median_s):
    completion = {"timeS": {"p50": median_s}} if scenario.workloads else None
    figures = {"totalMbps": total_mbps, "jain": 1, "moves": 0, "completion": completion, "connections": []}
    return {"scenario": scenario.file, "policy": policy, "intact": True, "fallbacks": 0, **figures}


@pytest.fixture
def bench(monkeypatch, tmp_path, capsys):
    """The simulator says 100 Mbit/s and 1 s. The lab's `utility` on the hot spot is too much for it above 0.15."""

    def run(*options, slow=(), median_s=1.2, busy=("hotspot-6x6", "utility"), mixed_mbps=80):
        def lab(scenario, policies, scale, on_result):
            for policy in policies:
                limited = (scenario.file, policy) == busy and scale > 0.15
                total_mbps = mixed_mbps if scenario.workloads else 80 if limited or policy in slow else 95
                distorted = bool(scenario.workloads) and not sizing.keeps_times(scenario, scale)
                conditions = {"scale": scale, "cpuLimited": limited, "timesDistorted": distorted}
                on_result(result(scenario, policy, total_mbps, median_s) | conditions)

        monkeypatch.setattr(matched, "in_lab", lab)
        main(["bench", "fidelity", "--json", "--check", "--out", str(tmp_path), *options])
        return json.loads(capsys.readouterr().out)

    monkeypatch.setattr(matched, "simulate", lambda jobs: [result(each.scenario, each.policy, 100, 1) for each in jobs])
    monkeypatch.setattr(fidelity, "_draw", lambda _, file: str(file))
    return run


def test_two_totals_may_disagree_and_a_run_that_the_cpu_limited_is_played_again(bench):
    found = bench(slow=["smoc"])
    assert (found["withinTolerance"], found["simVsLab"], found["completionSimVsLab"]) == (16 / 18, 1.25, 0.833)
    assert (found["missed"], found["valid"], len(found["runs"])) == ([], True, 20)
    assert [(run["scenario"], run["policy"]) for run in found["runs"] if run["scale"] == 0.15] == [
        ("hotspot-6x6", "utility")
    ]


def test_totals_and_completion_times_miss_each_on_their_own(bench):
    assert bench(slow=["smoc", "lba"])["missed"] == ["withinTolerance"]
    assert bench(median_s=1.4)["missed"] == ["completionSimVsLab"]


def test_times_are_never_judged_at_a_scale_that_distorts_them(bench):
    assert {run["scale"] for run in bench("mixed-4x4", busy=("mixed-4x4", "utility"))["runs"]} == {1}
    assert not bench("mixed-4x4", "--scale", "0.5")["valid"]


def test_flows_that_are_all_over_before_the_last_third_are_judged_by_their_times(bench):
    found = bench("mixed-4x4", mixed_mbps=0)
    assert (found["simVsLab"], found["completionSimVsLab"], found["missed"]) == (None, 0.833, [])
    assert "0.83" in fidelity.text(found)
