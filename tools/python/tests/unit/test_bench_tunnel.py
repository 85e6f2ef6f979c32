"""What bench tunnel makes of its options and measurements, without running it."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scmptcp.bench import tunnel, tunnel_cases, tunnel_plots
from scmptcp.errors import BadInputError
from scmptcp.lab import profiles
from scmptcp.lab.call import Record
from scmptcp.paths import TOOLS

ALL_CASES = tunnel_cases.cases_of(each for part in tunnel_cases.PARTS.values() for each in part)
CONDITIONS = {"congestionControl": "cubic", "alikeCongestionControl": "bbr", "seconds": 30, "plots": []}
seeded = settings(derandomize=True, deadline=None, database=None)


def figures(mbps):
    times = dict.fromkeys(("idlePingMs", "pingMs", "pingP95Ms", "tcpRttMs"), 50)
    load = {"cpuLimited": False, "gatewayWaitMs": 0.1, "latenessP99Ms": 3}
    way = {"lostPackets": 0, "lossPercent": 0, "gapMs": 20, "delayP99Ms": 30}
    return {
        "mbps": mbps,
        "call": {"down": way, "up": way},
        "terminalCpuPercent": 1,
        "terminalMemoryBytes": 1e6,
        **times,
        **load,
    }


@pytest.mark.parametrize(("mbps", "benefit"), [(0, -1), (2, -0.5), (4, 0), (7, 0.5), (10, 1), (13, 1.75), (14, 2)])
def test_the_aggregation_benefit_joins_the_points_of_the_thesis(mbps, benefit):
    assert tunnel.aggregation_benefit([10, 4], mbps) == benefit


def test_the_figures_go_by_the_sum_and_the_best_link():
    def mbps(case):
        return case.load_mbps * (0.8 if case.way == "tunnel" else 1) * (0.5 if case.wireguard else 1)

    measured = {case: figures(mbps(case)) for case in ALL_CASES}
    measured[ALL_CASES[-1]] |= {"cpuLimited": True}
    result = tunnel.summarise(tunnel_cases.PARTS, measured)
    ratios = [result[name] for name in ("bondedVsSum", "leoGeoVsBest", "twoGeoVsOne", "wireguardVsPlain")]
    assert ratios == [0.8, round(0.8 * 122 / 115, 3), 1.6, 0.5]
    assert [result["leoGeoManyVsBest"], result["leoGeoManyDownVsBest"]] == [round(0.8 * 11.2 / 9, 3), ratios[1]]

    text = tunnel.text(result | CONDITIONS)
    assert "bondedVsSum is 0.80, which MISSES" in text and "twoGeoVsOne is 1.60, which meets" in text
    assert "not valid" in text


def test_a_call_is_judged_by_its_worst_case_and_direction_beside_the_better_link():
    parts = {"call-silence": tunnel_cases.PARTS["call-silence"], "idle": []}
    measured = {case: figures(1) for case in ALL_CASES}
    last = parts["call-silence"][-1]
    for case, lost, gap_ms in zip((last.tunnel, *last.alone), (1, 500, 400), (100, 8000, 9000), strict=True):
        measured[case]["call"]["up"] = {"lostPackets": lost, "gapMs": gap_ms}
    result = tunnel.summarise(parts, measured, idle={"linkBytesPerDay": [2_000_000, 1_800_000]})
    assert result["betterLinkAlone"] == {"callLostPackets": 400, "callGapMs": 8000}
    met = {each.figure: each.met for each in tunnel.verdicts(result)}
    assert met == {"callLostPackets": False, "callGapMs": True, "idleBytesPerDay": False}
    assert "0/500, 0/400" in tunnel.text(result | CONDITIONS)


def test_a_calls_figures_count_what_is_lost_late_or_doubled():
    sent = [number / 50 for number in range(300)]
    arrivals = [(number, at + 0.03) for number, at in enumerate(sent) if number not in (7, 100, 101, 102, 150)]
    found = Record(sent, [*arrivals, (150, 3.5), (60, 4)]).figures(1, 3.01)
    assert [found[name] for name in ("sentPackets", "lostPackets", "duplicatePackets")] == [101, 3, 1]
    assert [found[name] for name in ("gapMs", "delayMs", "delayP99Ms")] == [80, 30, 500]
    dead = Record(sent, arrivals[:20]).figures(1, 3)
    assert (dead["lossPercent"], dead["delayP99Ms"]) == (100, None) and dead["gapMs"] > 2000


def test_each_sweep_that_ran_is_drawn_even_where_no_ping_came_back(tmp_path):
    parts = {name: tunnel_cases.PARTS[name] for name in ("bonded", "loss", "pairs")}
    measured = {case: figures(case.load_mbps) | ({"pingMs": None} if case.weights else {}) for case in ALL_CASES}
    files = tunnel_plots.draw(tunnel.summarise(parts, measured) | {"congestionControl": "reno", "seconds": 2}, tmp_path)
    assert [Path(file).name for file in files] == ["tunnel-loss.png", "tunnel-pairs.png"]
    assert all(Path(file).read_bytes().startswith(b"\x89PNG") for file in files)


@seeded
@given(st.integers(1, 2000))
def test_batches_hold_each_case_once_and_keep_to_their_limit(most_mbps):
    batches = tunnel_cases.batches(ALL_CASES, most_mbps)
    assert sorted(str(case) for batch in batches for case in batch) == sorted({str(case) for case in ALL_CASES})
    assert all(len(batch) == 1 or sum(case.load_mbps for case in batch) <= most_mbps for batch in batches)


@seeded
@given(st.one_of(st.text(), st.lists(st.one_of(st.floats(), st.integers(0, 60)).map(str), max_size=5).map("/".join)))
def test_a_link_is_read_or_refused(word):
    try:
        link = profiles.parse("--links", word)
    except BadInputError as error:
        assert str(error).startswith("--links: ")
    else:
        assert link.down_mbps > 0 and link.up_mbps > 0 and link.rtt_ms >= 0 and 0 <= link.loss_percent < 100
        assert str(profiles.parse("--links", str(link))) == str(link)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--links", "leo"], "--links: expected from 2 to 4 links"),
        (["--links", "leo", "10/5/50/90"], "LOSS_PERCENT"),
        (["--parts", "pair"], "--parts: unknown name"),
        (["--parts", "call-trace"], "needs --rate-trace"),
        (["--parts", "many", "--only", "sideways"], "tunnel leo geo up alike flows=10"),
        (["--seconds", "0"], "--seconds: expected"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(words, complaint):
    done = subprocess.run([TOOLS / "scmptcp", "bench", "tunnel", "--json", *words], capture_output=True, text=True)
    assert done.returncode == 2
    assert complaint in json.loads(done.stdout)["error"]
