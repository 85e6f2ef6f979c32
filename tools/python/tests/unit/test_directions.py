"""Capacities that differ by direction, from a scenario to the plan, the lab's timetable, the optimum and a run."""

import json
from datetime import UTC, datetime

import pytest

from scmptcp import scenario
from scmptcp.constellation import plan
from scmptcp.errors import BadInputError
from scmptcp.lab import timetable
from scmptcp.sim import optimum, runner

LINK = {"a": "1", "b": "2", "mbps": 16, "backMbps": 2, "delayMs": 1}
WIDE = {"a": "3", "b": "4", "mbps": 100, "delayMs": 1}
STEADY = {
    "topology": {"links": [LINK, WIDE]},
    "access": {"mbps": 50, "upMbps": 20, "delayMs": 1},
    "maxSubflows": 1,
    "durationS": 9,
    "connections": [
        {"from": ["1"], "to": ["2"]},
        {"from": ["2"], "to": ["1"]},
        {"from": ["3"], "to": ["4"]},
        {"from": ["3"], "to": ["4"], "accessUpMbps": 3},
        {"from": ["3"], "to": ["4"], "accessMbps": 5, "accessUpMbps": 30},
    ],
}
STEADY_MBPS = [16, 2, 20, 3, 5]
MOVING = STEADY | {
    "contacts": [
        {"a": "1", "b": "2", "fromS": 0, "toS": 1},
        {"a": "2", "b": "1", "fromS": 1, "toS": 2, "backMbps": 7},
        {"a": "2", "b": "1", "fromS": 2, "toS": 3, "mbps": 9},
        {"a": "2", "b": "1", "fromS": 3, "toS": 9, "mbps": 12, "backMbps": 4},
    ],
    "sites": [{"name": "ship", "mbps": 8, "upMbps": 1, "antennas": [[{"switch": "3", "fromS": 0, "toS": 9}]]}],
    "connections": [*STEADY["connections"][:2], {"from": "ship", "to": ["4"]}, {"from": ["4"], "to": "ship"}],
}
MOVING_MBPS = [4, 12, 1, 8]


def parse(document):
    return scenario.parse(json.dumps(document).encode(), "s.json")


def test_a_contact_counts_from_its_own_first_switch_and_takes_the_rest_from_its_link():
    assert [each.rates() for each in parse(MOVING).contacts] == [(16, 2), (7, 2), (9, 9), (4, 12)]
    with pytest.raises(BadInputError, match=r"topology.links\[0\].backMbps: expected a number from 0.01"):
        parse(STEADY | {"topology": {"links": [LINK | {"backMbps": 0}, WIDE]}})


def test_the_plan_and_the_labs_timetable_keep_both_directions():
    played = parse(MOVING)
    contacts = plan.contact_plan(played, datetime(2040, 1, 1, tzinfo=UTC), plan.numbered(played))["contacts"]
    assert [{key: each[key] for key in each if "bps" in key} for each in contacts[2:]] == [
        {"mbps": 9},
        {"mbps": 4, "backMbps": 12},
        {"mbps": 8, "upMbps": 1},
    ]
    opening = {(each.hop.a, each.hop.b): each.rates for each in timetable.changes(played) if each.at_s == 0}
    assert opening == {("1", "2"): (16, 2), ("ship", "3"): (1, 8)}


def test_the_optimum_fills_each_direction():
    assert optimum.solve(parse(STEADY), ideal=True).rates_mbps == pytest.approx(STEADY_MBPS, rel=0.002)


@pytest.mark.tools
def test_a_run_and_its_bound_fill_each_direction():
    results = runner.run([runner.Job(parse(each), "utility", bound=True, ideal=True) for each in (STEADY, MOVING)])
    for result, expected in zip(results, (STEADY_MBPS, MOVING_MBPS), strict=True):
        assert [each["mbps"] for each in result["connections"]] == pytest.approx(expected, rel=0.002)
        assert result["bound"]["geometricMeanMbps"] == pytest.approx(optimum.geometric_mean(expected), rel=0.02)
