"""The lab's reading of a schedule, its record of pauses, and the handover benchmark's figures."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scmptcp import scenario
from scmptcp.bench import handover, handover_sky
from scmptcp.errors import BadInputError, LauncherError
from scmptcp.lab import job, timetable
from scmptcp.lab.progress import Pauses
from scmptcp.lab.timetable import Kind

DURATION_S = 12
SEEDED = settings(derandomize=True, max_examples=60, deadline=None)
# An antenna's switch in each second, or None.
SECONDS = st.lists(st.sampled_from([None, "1", "2"]), min_size=DURATION_S, max_size=DURATION_S).filter(any)


def with_site(*antennas, **connection):
    windows = [
        [{"switch": at, "fromS": s, "toS": s + 1, "delayMs": s} for s, at in enumerate(seconds) if at]
        for seconds in antennas
    ]
    document = {
        "topology": {"lattice": {"rows": 1, "cols": 2, "mbps": 4, "delayMs": 1}},
        "access": {"mbps": 2, "delayMs": 1},
        "maxSubflows": 2,
        "durationS": DURATION_S,
        "sites": [{"name": "a site", "antennas": windows}],
        "connections": [{"from": "a site", "to": ["2"], **connection}],
    }
    return scenario.parse(json.dumps(document).encode(), "s.json")


@SEEDED
@given(SECONDS)
def test_the_changes_put_an_antenna_where_its_windows_say_and_never_at_two_switches(seconds):
    changes, at, delay_ms = timetable.changes(with_site(seconds)), None, None
    for second, expected in enumerate(seconds):
        for change in (each for each in changes if each.at_s == second):
            assert at == (None if change.kind is Kind.BEGINS else change.hop.b)
            at, delay_ms = None if change.kind is Kind.ENDS else change.hop.b, change.delay_ms
        assert at == expected
        assert not at or delay_ms == second
    ends = sum(bool(now) and now != then for now, then in itertools.pairwise(seconds))
    assert sum(each.kind is Kind.ENDS for each in changes) == ends


@SEEDED
@given(SECONDS, SECONDS, st.integers(0, DURATION_S - 1))
def test_a_connection_starts_on_the_antenna_that_has_carrier_soonest(first, second, start_s):
    [site] = with_site(first, second).sites
    waits = [next((s for s, at in enumerate(each[start_s:]) if at), DURATION_S) for each in (first, second)]
    assert waits[timetable.best_antenna(site, start_s)] == min(waits)


def test_the_lab_refuses_a_window_limit_at_a_site():
    with pytest.raises(BadInputError, match=r'connection "1": windowKiB: .* not at a site'):
        job.checked_scale(with_site(["1"], windowKiB=500), None, 1500)


@SEEDED
@given(st.lists(st.integers(1, 400), min_size=1), st.integers(0, 3000), st.integers(0, 3000))
def test_a_pause_that_touches_a_period_counts_whole(gaps_ms, from_ms, length_ms):
    pauses, times_ms = Pauses(), list(itertools.accumulate(gaps_ms, initial=0))
    for time_ms in times_ms:
        pauses.arrival(time_ms / 1000)
    period = ((from_ms - 0.5) / 1000, (from_ms + length_ms + 0.5) / 1000)
    touching = {(a, b) for a, b in itertools.pairwise(times_ms) if b >= from_ms and a <= from_ms + length_ms}
    others = set(itertools.pairwise(times_ms)) - touching
    for found_s, gaps in ((pauses.longest_s(*period), touching), (pauses.longest_s(outside=[period]), others)):
        longest_ms, found_ms = max((b - a for a, b in gaps), default=0), round((found_s or 0) * 1000)
        # A gap shorter than a slot may be hidden by a longer one in the same slot.
        assert found_ms == longest_ms or found_ms < longest_ms <= 50
    assert pauses.longest_s() == pytest.approx(max(gaps_ms) / 1000)


def run(plan, pauses_ms, **connection):
    hits = [[{"name": "download", "end": "server", "rttMs": 50, "pauseMs": each}] for each in pauses_ms]
    sound = {"name": "download", "intact": True, "error": None, "fellBack": False, "calmPauseMs": 20}
    return {
        "plan": plan,
        "handovers": [{"atS": 1, "lostPackets": 1, "connections": each} for each in [*hits, []]],
        "connections": [sound | connection],
        **dict.fromkeys(["cpuLimited", "latenessP99Ms", "switchWaitP90Ms"], 0),
        "intact": True,
        "warnings": [],
        "logs": "there",
    }


def test_the_benchmark_reports_the_worst_handover_and_counts_only_those_that_hit():
    light = {"planned": run(True, [25] * 19 + [150]), "unplanned": run(False, [400] * 20)}
    result = handover.summarise(light | {"bulk": run(True, [75] * 20)})
    assert (result["plannedStallVsRtt"], result["unplannedStallVsRtt"], result["handovers"]) == (3, 8, 20)
    assert result["runs"][0]["kinds"]["serverDownload"]["medianStallVsRtt"] == 0.5
    assert "plannedStallVsRtt is 3.00, which MISSES" in handover.text(result)
    assert "bulkStallVsRtt is 1.50, which meets" in handover.text(result)
    assert "bulkStallVsRtt" not in handover.text(handover.summarise(light))


def test_the_benchmark_fails_on_too_few_hits_and_on_a_broken_connection():
    good = run(True, [25] * 20)
    with pytest.raises(LauncherError, match="with the plan, only 19 handovers"):
        handover.summarise({"planned": run(True, [25] * 19), "unplanned": good})
    with pytest.raises(LauncherError, match="without the plan, connection download broke: reset"):
        handover.summarise({"planned": good, "unplanned": run(False, [25] * 20, intact=False, error="reset")})


def test_the_benchmarks_sites_always_have_an_antenna_and_fit_the_lab():
    played = handover_sky.build(80)
    assert job.checked_scale(played, 1, 1500) == 1
    for site, tenth in itertools.product(played.sites, range(800)):
        assert any(each.from_s <= tenth / 10 < each.to_s for antenna in site.antennas for each in antenna)
