"""tools/scmptcp lab, as a user runs it."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

from scmptcp.paths import TOOLS

SCENARIO = {
    "topology": {
        "links": [
            {"a": "west", "b": "north", "mbps": 4, "delayMs": 5},
            {"a": "north", "b": "east", "mbps": 4, "delayMs": 5},
            {"a": "west", "b": "south", "mbps": 4, "delayMs": 5},
            {"a": "south", "b": "east", "mbps": 4, "delayMs": 5},
        ]
    },
    "access": {"mbps": 20, "delayMs": 1},
    "maxSubflows": 2,
    "durationS": 9,
    "controlDelayMs": 10,
    "connections": [
        {"name": "long", "from": ["west"], "to": ["east"]},
        {"from": ["east"], "to": ["east"], "count": 2, "startS": 0.5, "stopS": 1.5},
    ],
}


@pytest.fixture
def lab(tmp_path):
    def start(*options, launcher=(), **changes):
        (tmp_path / "ring.json").write_text(json.dumps({**SCENARIO, **changes}))
        return subprocess.Popen(
            [*launcher, TOOLS / "scmptcp", "lab", "ring.json", "--json", *options],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return start


def running():
    return {folder.name for folder in Path("/proc").glob("[0-9]*")}


def test_a_scenario_runs_and_is_reported_in_its_own_units(lab):
    before = running()
    launcher = lab()
    out, progress = launcher.communicate(timeout=400)
    assert launcher.returncode == 0, progress
    assert running() <= before
    assert "5 s:" in progress

    result = json.loads(out)
    assert (result["policy"], result["scale"], result["congestionControl"]) == ("utility", 0.2, "reno")
    assert (result["intact"], result["moves"], result["jain"]) == (True, 0, 1)
    assert [each["name"] for each in result["connections"]] == ["long", "2", "3"]
    long, *brief = result["connections"]
    paths = sorted(subflow["path"] for subflow in long["subflows"])
    assert paths == [["west", "north", "east"], ["west", "south", "east"]]
    assert [(each["mbps"], each["subflows"]) for each in brief] == [(0, [])] * 2
    assert all(sum(each["mbpsBySecond"]) > 0 for each in brief)
    assert result["totalMbps"] == long["mbps"]
    # The wires carry 1.6 Mbit/s, which is 8 in the scenario's units.
    assert max(long["mbpsBySecond"]) > 2
    assert sum(long["mbpsBySecond"]) <= 8 * SCENARIO["durationS"]
    assert list(Path(result["logs"]).rglob("karaf.log"))


def test_ctrl_c_ends_everything_with_a_message(lab):
    before = running()
    launcher = lab()
    assert any("Starting ONOS" in line for line in launcher.stderr)
    launcher.send_signal(signal.SIGINT)
    out, progress = launcher.communicate(timeout=60)
    assert (launcher.returncode, json.loads(out)) == (1, {"error": "interrupted"})
    assert "Traceback" not in progress
    assert running() <= before


def test_an_algorithm_that_the_kernel_lacks_is_refused(lab):
    launcher = lab(congestionControl="nonesuch")
    _, message = launcher.communicate(timeout=60)
    assert launcher.returncode == 2
    assert 'ring.json: congestionControl: this kernel does not offer "nonesuch"' in message


def test_missing_privileges_are_named_before_anything_starts(lab):
    launcher = lab(launcher=["setpriv", "--bounding-set=-sys_admin", "--inh-caps=-sys_admin"])
    _, message = launcher.communicate(timeout=60)
    assert launcher.returncode == 1
    assert message.startswith("scmptcp: the lab cannot run here. It needs:\n  - network, mount and PID namespaces")
