"""A made-up simulator and lab, for testing what the launcher makes of their results."""

import json

import pytest

from scmptcp import completion
from scmptcp.__main__ import main
from scmptcp.errors import LauncherError
from scmptcp.experiments import optima
from scmptcp.lab import job
from scmptcp.sim import runner

MBPS = {"utility": 3, "lba": 2, "smoc": 2, "ecmp": 1.5, "shortest": 1}


def result(scenario, policy, factor=1):
    """Every connection gets its policy's rate, times a factor, on two equal subflows. Flows of over 10 s never end."""
    mbps, seconds, count = float(MBPS[policy] * factor), int(scenario.duration_s), len(scenario.connections)
    subflows = [{"src": "a", "srcPort": port, "dst": "b", "mbps": mbps / 2, "path": ["1", "2"]} for port in (1, 2)]
    connections = []
    for each in scenario.connections:
        if each.size_bytes:
            time_s = each.size_bytes * 8e-6 / mbps
            more = {"completionS": time_s if time_s <= 10 else None, "mostSubflows": 3}
        else:
            more = {"mbpsBySecond": [mbps] * seconds, "subflows": subflows}
        connections.append({"name": each.name, "mbps": mbps, **more})
    return {
        "scenario": scenario.file,
        "policy": policy,
        "totalMbps": mbps * count,
        "geometricMeanMbps": mbps,
        "jain": 1,
        **dict.fromkeys(("moves", "opens", "closes"), count),
        "lastActionS": 7,
        "handovers": {"subflowsCut": 4},
        "warnings": [],
        "connections": connections,
        "completion": completion.summary(scenario, connections),
    }


def _lab(_scenario, policies, scale, _mtu, on_result, stagings):
    for policy, staging in zip(policies, stagings, strict=True):
        if policy == "shortest":
            raise LauncherError("the lab broke")
        found = result(staging.scenario, policy, 1.25)
        for each in found["connections"]:
            each |= {"mbpsBySubflow": [each.get("mbpsBySecond")], "intact": True, "fellBack": False, "error": None}
        cpu = {"cpuLimited": policy == "smoc", "latenessP99Ms": 1, "switchWaitP90Ms": 1, "overrunPackets": 0}
        found |= {"scale": scale, "timesDistorted": scale < 0.1, "congestionControl": "reno", "handovers": []}
        on_result({**found, **cpu, "intact": True, "fallbacks": 0})


def _simulate(jobs):
    for each in jobs:
        bound = {"bound": {"geometricMeanMbps": 3.125}} if each.bound else {}
        yield result(each.scenario, each.policy, each.seed or 1) | bound


@pytest.fixture
def run(monkeypatch, tmp_path, capsys):
    """Runs a command. A simulated rate is multiplied by the seed, and one of the lab by 1.25."""

    def command(words, status=0):
        assert main([*words.split(), *([] if "--out" in words else ["--out", str(tmp_path)])]) == status
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in words else out

    monkeypatch.setattr(optima, "CACHE", tmp_path / "optima")
    monkeypatch.setattr(runner, "stream", _simulate)
    monkeypatch.setattr(job, "run", _lab)
    return command
