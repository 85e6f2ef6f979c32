"""The figures of flows with a size, and how the lab fits such flows to the machine."""

import json

import pytest

from scmptcp import completion, ideal_times, scenario
from scmptcp.errors import BadInputError
from scmptcp.lab import results, sizing


def parse(connections, mbps=8, **more):
    """From 1 to 3, the way over 2 has less delay and less rate than the direct link."""
    links = [("1", "2", mbps, 4), ("2", "3", 2 * mbps, 4), ("1", "3", 10 * mbps, 50)]
    document = {
        "topology": {"links": [dict(zip(("a", "b", "mbps", "delayMs"), each, strict=True)) for each in links]},
        "access": {"mbps": 5 * mbps, "delayMs": 1},
        "maxSubflows": 2,
        "durationS": 10,
        "connections": connections,
        **more,
    }
    return scenario.parse(json.dumps(document).encode(), "s.json")


def flow(size_bytes, **more):
    return {"from": ["1"], "to": ["3"], "sizeBytes": size_bytes, **more}


def test_the_ideal_is_a_handshake_and_the_size_on_the_path_of_least_delay():
    antenna = [{"switch": "2", "fromS": 1, "toS": 5, "delayMs": 5}, {"switch": "3", "fromS": 5, "toS": 9}]
    from_site = [flow(10**6, startS=start_s) | {"from": "s"} for start_s in (2, 6, 0)]
    played = parse(
        [flow(10**6), flow(10**6, accessUpMbps=1), flow(10**6, demandMbps=4), *from_site],
        sites=[{"name": "s", "antennas": [antenna]}],
    )
    assert ideal_times.seconds(played, played.connections) == pytest.approx([1.03, 8.03, 2.03, 0.53, 0.206, 0.206])


def test_unfinished_flows_count_as_the_slowest():
    played = parse([{"from": ["1"], "to": ["3"]}, flow(10_000, count=20), flow(20_000_000)])
    times_s = [0.04 * number for number in range(1, 20)] + [None, None]
    summary = completion.summary(played, [{}, *({"completionS": each} for each in times_s)])
    small, large = summary["bySize"]
    assert small == {
        "aboveBytes": 0,
        "upToBytes": 10_000,
        "count": 20,
        "unfinished": 1,
        "timeS": {"p50": 0.4, "p95": 0.76, "p99": None},
        "slowdown": {"p50": 10, "p95": 19, "p99": None},
    }
    assert (large["upToBytes"], large["timeS"]["p50"]) == (None, None)
    assert (summary["count"], summary["unfinished"]) == (21, 2)
    assert summary["timeS"] == {"p50": 0.44, "p95": None, "p99": None}
    assert [" ".join(line.split()) for line in completion.lines(summary)[2:5]] == [
        "up to 10 kB 20 1 400 760 - 10.0 19.0 -",
        "over 10 MB 1 1 - - - - - -",
        "all 21 2 440 - - 11.0 - -",
    ]


def test_bulk_transfers_alone_have_no_completion():
    assert completion.summary(parse([{"from": ["1"], "to": ["3"]}]), [{"mbps": 1}]) is None


def test_hundreds_of_flows_take_a_few_lines():
    entries = [
        {"name": f"w-{number}", "completionS": None, "intact": True, "error": "reset", "fellBack": False}
        for number in range(500)
    ]
    summary = completion.summary(parse([flow(1000, count=500)]), entries)
    result = {"policy": "lba", "totalMbps": 1, "completion": summary, "connections": entries, "intact": True}
    result |= {"cpuLimited": False, "latenessP99Ms": 1, "switchWaitP90Ms": 1, "warnings": []}
    lines = results.rates_lines(result) + results.validity_lines(result)
    assert len(lines) <= 10
    assert "Flows that failed, and count as unfinished: 500, such as w-0 (reset)." in lines
    assert not any("Jain" in line for line in lines)


def test_the_lab_plays_sizes_at_full_scale_or_as_near_as_the_machine_allows():
    assert sizing.default_scale(scenario.load("mixed-4x4"), 1500) == 1
    assert 0.2 <= sizing.default_scale(parse([flow(10**9)], mbps=40), 1500) < 1
    with pytest.raises(BadInputError, match="would distort completion times"):
        sizing.default_scale(parse([flow(10**9)], mbps=1000), 1500)
    assert [sizing.keeps_times(parse([flow(1)], mbps=mbps), 0.2) for mbps in (25, 5)] == [True, False]
    assert [sizing.first_window_segments(scale, 1500) for scale in (1, 0.5, 0.2, 0.01)] == [10, 5, 2, 2]


def test_shared_hosts_count_once_against_the_limits_of_the_lab():
    sizing.check_limits(parse([flow(1000, count=1000, fromHost="a", toHost="b")]))
    with pytest.raises(BadInputError, match="1,001 host interfaces"):
        sizing.check_limits(parse([flow(1000, count=1000, fromHost="a")]))
