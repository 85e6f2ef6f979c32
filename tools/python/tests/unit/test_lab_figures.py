"""What the lab decides and reports, without running it."""

import dataclasses
import json
import os
import subprocess

import pytest

from scmptcp import demo, scenario
from scmptcp.errors import BadInputError, LauncherError
from scmptcp.lab import prerequisites, results, sizing
from scmptcp.lab.wires import Lateness
from scmptcp.paths import TOOLS

ON_TIME = Lateness((5000, 5000) + (0,) * 30)


def line(mbps, connections, **more):
    document = {
        "topology": {"lattice": {"rows": 1, "cols": 3, "mbps": mbps, "delayMs": 1}},
        "access": {"mbps": mbps, "delayMs": 1},
        "maxSubflows": 1,
        "durationS": 10,
        "connections": connections,
        **more,
    }
    return scenario.parse(json.dumps(document).encode(), "s.json")


def result(policy, mbps, paths, **changes):
    subflows = [{"src": "10.0.1.1", "dst": "10.0.2.1", "path": list(path)} for path in paths]
    connection = {"name": "A", "mbps": mbps, "intact": True, "error": None, "fellBack": False, "subflows": subflows}
    figures = {"policy": policy, "totalMbps": mbps, "jain": 1, "scale": 0.2, "congestionControl": "reno"}
    verdict = results.cpu_verdict(ON_TIME, [1.0], 0)
    return {**figures, **verdict, "intact": True, "warnings": [], "connections": [connection], **changes}


def test_jain():
    assert results.jain([3, 3, 3]) == 1
    assert results.jain([8, 0, 0, 0]) == 0.25
    assert results.jain([1, 2, 3]) == pytest.approx(36 / 42)


@pytest.mark.parametrize(
    ("lateness", "waits_ms", "overruns", "limited"),
    [
        (ON_TIME, [1] * 19 + [50], 1, False),
        (Lateness((9800,) + (0,) * 30 + (200,)), [1], 0, True),
        (ON_TIME, [1, 30, 30], 0, True),
        (ON_TIME, [1], 100, True),
    ],
)
def test_late_wires_slow_switches_or_overruns_blame_the_cpu(lateness, waits_ms, overruns, limited):
    lines = results.validity_lines(result("lba", 1, [], **results.cpu_verdict(lateness, waits_ms, overruns)))
    assert lines[0].startswith("The CPU, not the network" if limited else "The network, not the CPU")


def test_the_scale_falls_only_with_the_load_at_one_time():
    assert sizing.default_scale(line(25, [{"from": ["1"], "to": ["3"]}]), 1500) == 0.2
    heavy = line(10_000, [{"from": ["1"], "to": ["3"]}])
    scale = sizing.default_scale(heavy, 1500)
    assert scale < 0.02
    assert sizing.default_scale(heavy, 9000) > 4 * scale
    in_turn = [{"from": ["1"], "to": ["3"], "stopS": 5}, {"from": ["3"], "to": ["1"], "startS": 5}]
    assert sizing.default_scale(line(10_000, in_turn), 1500) == scale
    at_once = [{"from": ["1"], "to": ["3"]}, {"from": ["3"], "to": ["1"]}]
    assert sizing.default_scale(line(10_000, at_once), 1500) < scale


def test_what_the_lab_cannot_hold_is_refused():
    small = line(1, [{"from": ["1"], "to": ["3"]}])
    with pytest.raises(BadInputError, match=r"s\.json: connections: 402 host interfaces are more than the lab's"):
        sizing.check_limits(dataclasses.replace(small, connections=small.connections * 201))
    with pytest.raises(BadInputError, match="a link of 1 Mbit/s would be slower"):
        sizing.check_scale(small, 0.001)


def test_udp_counts_towards_the_load_and_the_limits():
    def with_udp(mbps, count=1):
        flow = {"from": "1", "to": "3", "mbps": mbps, "startS": 6}
        return line(25, [{"from": ["1"], "to": ["3"], "stopS": 5}], udpFlows=[flow] * count)

    assert sizing.default_scale(with_udp(10), 1500) == 0.2
    assert sizing.default_scale(with_udp(10_000), 1500) < 0.02
    with pytest.raises(BadInputError, match="udpFlows: 402 host interfaces"):
        sizing.check_limits(with_udp(1, count=200))
    with pytest.raises(BadInputError, match=r"udpFlows\[0\].mbps: at a scale of 0.2, 0.02 Mbit/s would be less"):
        sizing.check_scale(with_udp(0.02), 0.2)


def test_the_text_shows_fallbacks_udp_and_failures():
    udp = [{"name": "video", "offeredMbps": 5, "deliveredMbps": 4}]
    failures = [{"a": "1", "b": "2", "downS": 3, "upS": 4.5}, {"a": "2", "b": "4", "downS": 6, "upS": None}]
    shown = result(
        "lba", 2, ["134"], udpFlows=udp, linkFailures=failures, moves=0, synRetransmissions=0, droppedPackets=0
    )
    shown["connections"][0]["fellBack"] = True
    for expected in (
        "1-3-4 (plain TCP)",
        "Connection A fell back to plain TCP",
        "UDP flow video: 5.00 Mbit/s offered, 4.00 delivered.",
        "Link 1-2 was down from 3.0 s to 4.5 s.",
        "Link 2-4 was down from 6.0 s to the end.",
    ):
        assert expected in results.text(shown)


def test_an_ordinary_user_is_told_to_be_root(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(LauncherError, match=r"It needs:\n  - root, .* sudo"):
        prerequisites.check()


def test_the_demo_compares_the_runs(monkeypatch):
    monkeypatch.setattr(demo.demo_failover, "summarise", lambda run: run)
    monkeypatch.setattr(demo.demo_failover, "text", lambda summary, played: "")
    summary = demo.summarise(result("shortest", 4, ["124"]), result("lba", 6, ["124", "134"]), {})
    assert (summary["ratio"], [each["subflows"] for each in summary["runs"]]) == (1.5, [1, 2])
    assert "lba carried 1.50 times as much as shortest" in demo.text(summary)
    assert "by switches 1-3-4" in demo.text(summary)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bad.json"], 'bad.json: top level: unknown key "topologie"; did you mean "topology"?'),
        (["paper-static-5", "--policy", "best"], '--policy: no policy is named "best"'),
        (["paper-static-5", "--scale", "nan"], "--scale: expected a number"),
    ],
)
def test_the_launcher_refuses_bad_input_before_anything_else(tmp_path, arguments, message):
    (tmp_path / "bad.json").write_text('{"topologie": 1}')
    done = subprocess.run(
        [TOOLS / "scmptcp", "lab", *arguments, "--json"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert done.stderr.startswith(f"scmptcp: {message}")
    assert json.loads(done.stdout)["error"].startswith(message)
