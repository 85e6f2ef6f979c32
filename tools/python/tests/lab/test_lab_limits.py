"""The limits that a scenario can put on a connection, on real hosts."""

import json

from scmptcp import scenario
from scmptcp.lab.experiment import Experiment

SCALE, DURATION_S = 0.25, 6
DEMAND_MBPS, WINDOW_KIB, ROUND_TRIP_S = 1, 22, 0.1
SCENARIO = {
    "topology": {"torus": {"rows": 1, "cols": 3, "mbps": 40, "delayMs": 1}},
    "access": {"mbps": 8, "delayMs": 25},
    "maxSubflows": 4,
    "durationS": DURATION_S,
    "connections": [
        {"from": ["1"], "to": ["2"], "demandMbps": DEMAND_MBPS},
        {"from": ["2", "2"], "to": ["3"], "windowKiB": WINDOW_KIB},
        {"from": ["3", "1"], "to": ["1"], "agent": False},
    ],
}


def test_demand_window_and_a_missing_agent_are_honoured(controller, tmp_path):
    played = scenario.parse(json.dumps(SCENARIO).encode(), "limits")
    result = Experiment(played, SCALE, 1500, controller).run("shortest", tmp_path)
    paced, clamped, plain = result["connections"]
    assert result["intact"] and not result["fallbacks"]

    # Only upper bounds are tight, since a busy machine may slow any transfer down.
    assert 0 < sum(paced["mbpsBySecond"]) <= 1.05 * DEMAND_MBPS * DURATION_S
    window_mbps = WINDOW_KIB * 1024 * 8e-6 / ROUND_TRIP_S
    assert len(clamped["mbpsBySubflow"]) == len(clamped["subflows"]) == 2
    for subflow in clamped["mbpsBySubflow"]:
        assert 0 < sum(subflow) <= 1.05 * window_mbps * DURATION_S

    assert len(plain["subflows"]) == 2
    assert {log.stem for log in tmp_path.glob("agent-*.log")} == {"agent-tx1", "agent-rx1", "agent-tx2", "agent-rx2"}
