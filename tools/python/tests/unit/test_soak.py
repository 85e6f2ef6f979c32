"""How the soak judges its samples, and the bounds of the two benchmarks that strain the controller."""

import subprocess

import pytest

from scmptcp.bench import soak
from scmptcp.paths import TOOLS

TABLES = dict.fromkeys(("flows", "ruleSets", "intents", "connections", "placements", "handshakes", "events"), 0)
AT_REST = {"intents": 0, "onosRules": 90, "switchRules": 90, "flows": 0, "connections": 0, "errors": []}


def judge(intact=10, **changes):
    start = {**AT_REST, "heapBytes": 100e6, "threads": 300, "tables": TABLES}
    found = {
        "start": start,
        "samples": [],
        "end": start | changes,
        "grownBytes": {},
        "transfers": {"started": 10, "intact": intact, "mptcp": 6, "long": 1, "bytes": 1e6},
        "broken": ["one that stalled"] * (10 - intact),
        "flaps": 1,
        "counters": {},
        "loggedErrors": 0,
        "errors": [],
    }
    return soak.summarise(found) | {"logs": "logs"}


def test_a_grown_heap_misses_its_target_and_a_grown_log_is_no_fault():
    result = judge(heapBytes=130e6, tables=TABLES | {"events": 4096})
    assert result["faults"] == []
    assert "heapVsStart is 1.30, which MISSES" in soak.text(result)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"switchRules": 91}, "switchRules went from 90 to 91"),
        ({"tables": TABLES | {"ruleSets": 1}}, "the table ruleSets went from 0 to 1"),
        ({"intact": 9}, "1 transfers were not intact, such as one that stalled"),
    ],
)
def test_whatever_is_left_over_or_broken_is_a_fault(changes, fault):
    assert judge(**changes)["faults"] == [fault]


def test_a_reading_that_failed_costs_no_other():
    result = judge(heapBytes=None, tables=None, errors=["heap: jcmd failed"])
    assert (result["heapVsStart"], result["threadsVsStart"]) == (None, 1)
    assert "FAULT: heap: jcmd failed" in soak.text(result)


@pytest.mark.parametrize("words", ["overload --sustainable 2001", "overload --seconds 61", "soak --seconds 0"])
def test_options_are_bounded(words):
    done = subprocess.run([TOOLS / "scmptcp", "bench", *words.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 2 and words.split()[1] in done.stderr
