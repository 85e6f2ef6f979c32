"""Flows with a size in scenarios: their distributions, their arrivals, and the places between which they go."""

import itertools
import json
import statistics
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.documents import changed, json_values, paths

from scmptcp import demands, flow_sizes, scenario
from scmptcp.errors import BadInputError

quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)

NETWORK = {
    "topology": {"lattice": {"rows": 2, "cols": 2, "mbps": 10, "delayMs": 5}},
    "access": {"mbps": 20, "delayMs": 1},
    "maxSubflows": 2,
    "durationS": 10,
}
PAIR = {"from": ["1"], "to": ["4"], "flowsPerS": 5, "sizeBytes": 1000}
AMONG = {"among": "switches", "flowsPerS": 5, "sizes": "web"}
CDF = b"0 0\n1000 12.5\n20000 80\n500000 100\n"


def site(name, switch, **more):
    return {"name": name, "antennas": [[{"switch": switch, "fromS": 0, "toS": 10}]], **more}


def parse(*workloads, file="s.json", **more):
    return scenario.parse(json.dumps({**NETWORK, "workloads": workloads, **more}).encode(), file)


def test_arrivals_are_poisson_and_offer_the_load_that_was_asked_for():
    sizes = {"cdf": [[1000, 0], [9000, 1]]}
    flows = parse({"from": ["1"], "to": ["4"], "mbps": 20, "sizes": sizes, "startS": 1, "stopS": 9}).connections
    assert sum(each.size_bytes for each in flows) * 8e-6 / 8 == pytest.approx(20, rel=0.05)
    gaps = [later.start_s - earlier.start_s for earlier, later in itertools.pairwise(flows)]
    assert statistics.stdev(gaps) == pytest.approx(statistics.mean(gaps), rel=0.1)
    assert 1 <= flows[0].start_s < flows[-1].start_s < 9
    assert {(each.stop_s, each.sender_host, each.receiver_host) for each in flows} == {(10, "w1:from", "w1:to")}


def test_a_seed_keeps_its_arrivals_and_another_changes_only_them():
    played = scenario.load("mixed-4x4")
    flow = played.connections[5]
    assert (len(played.connections), flow.name, flow.start_s, flow.size_bytes) == (279, "pages-3", 4.414268, 5426)
    other = scenario.reseeded(played, 1)
    assert other.connections[:3] == played.connections[:3]
    assert other.connections[3].start_s != played.connections[3].start_s
    assert scenario.reseeded(other, 0) == played


def test_sites_exchange_flows_by_their_populations_and_leave_time_to_finish():
    sites = [site("a", "1", population=1e6), site("b", "2", population=1e6), site("c", "3", population=1e5)]
    flows = parse({**AMONG, "among": "sites", "flowsPerS": 200}, sites=[*sites, site("d", "4", population=0)])
    counts = Counter(frozenset((each.sender_site, each.receiver_site)) for each in flows.connections)
    assert set(counts) == set(map(frozenset, ("ab", "ac", "bc")))
    assert counts[frozenset("ab")] / counts.total() == pytest.approx(10 / 12, abs=0.03)
    assert 8.9 < flows.connections[-1].start_s < 9


@quick
@given(st.lists(st.floats(0, 1e12), min_size=2, max_size=6).filter(lambda each: sorted(each)[-2] > 0), st.integers())
def test_pairs_are_of_two_inhabited_places(populations, seed):
    for sender, receiver in demands.pairs(populations, 20, seed):
        assert sender != receiver and populations[sender] and populations[receiver]


@pytest.mark.parametrize(("name", "mean_bytes"), [("web", 10_710), ("web-search", 1_711_250)])
def test_built_in_sizes_have_their_published_means(name, mean_bytes):
    sizes = flow_sizes.BUILT_IN[name]
    assert sizes.mean_bytes() == pytest.approx(mean_bytes, rel=0.01)
    drawn = [sizes.quantile((step + 0.5) / 20_000) for step in range(20_000)]
    assert drawn == sorted(drawn)
    assert statistics.mean(drawn) == pytest.approx(mean_bytes, rel=0.01)


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfFlow sizes\r\nSize (bytes),CDF\r\n0,0\r\n1000,0.125\r\n2e4,0.8\r\n500000,1\r\n,\r\n",
        b'"size";"percent"\n0;0\n1000;12,5\n"20000";"80"\n500000;100',
        b"59150.0\n# by size\n0\t0\n\n 1000\t0,125\n20000  .8 # most\n500000 1\n",
    ],
)
def test_sizes_are_read_as_people_save_them(data):
    assert flow_sizes.parse(data, "f") == flow_sizes.parse(CDF, "f")


def test_sizes_may_have_decimals_and_another_unit():
    assert flow_sizes.parse(b"size (KB),cdf\n1.500,0.5\n1000.000,1", "f", 1000).sizes_bytes == (1500, 1e6)


def test_a_file_of_sizes_lies_beside_its_scenario_and_may_count_packets(tmp_path):
    (tmp_path / "sizes.tcl").write_text("6 1 0\n6 1 1\n")
    played = parse({**AMONG, "sizes": {"file": "sizes.tcl", "unitBytes": 1460}}, file=str(tmp_path / "s.json"))
    assert {each.size_bytes for each in played.connections} == {8760}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "f: expected 1 to 100,000 lines"),
        (b"0 0\n10 60\n20 40\n", "f: line 3: shares are cumulative and must rise, but 40 follows 60"),
        (b"0 0\n10 0.5\n5 1\n", "f: line 3: sizes must rise"),
        (b"0 0\n0.5 1000\n1 9000\n", "f: line 3: the last share must be 1, or 100 for percentages, found 9000"),
        (b"0 0\nnan 1\n", 'f: line 2: expected a number that is not negative, found "nan"'),
        (b"0 0\n1e999 1\n", "f: line 2: the largest size must be"),
        (b"0 0\n1,000 1\n", "f: line 2: expected a size and a cumulative share"),
        (b"0\t0\n1,000\t100\n", "f: line 2: expected a size and a cumulative share"),
        (b"0;0\n1.000;0,5\n2.000;1", "f: line 2: expected a size and a cumulative share"),
        (b"Bytes;Prozent\n500;5\n1.000;15\n10.000;100", "f: line 3: cannot tell whether the size 1.000 has thousands"),
        (b"size (KB),cdf\n1,0.5\n10,1", 'f: line 1: the sizes seem to count "KB"'),
        (b"# size_packets cdf\n1 0.5\n10 1", 'f: line 1: the sizes seem to count "packets"'),
        (b"6 1 0\n13 1 1\n", "f: line 1: files of three columns count packets"),
        (b"0 0\n\xff", "f: line 2: not valid UTF-8"),
    ],
)
def test_bad_sizes_are_refused_by_line(data, message):
    with pytest.raises(BadInputError) as caught:
        flow_sizes.parse(data, "f")
    assert str(caught.value).startswith(message)


@quick
@given(st.lists(st.sampled_from([*CDF.split(), b" ", b"\n", b",", b";", b"1", b"e", b"-"]), max_size=12))
def test_any_text_gives_sizes_or_a_refusal(pieces):
    try:
        sizes = flow_sizes.parse(b"".join(pieces) + b"\n1e9 100", "f")
    except BadInputError:
        return
    assert 1 <= sizes.quantile(0) <= sizes.quantile(1 - 2**-53) <= 1e9


@pytest.mark.parametrize(
    ("workloads", "more", "message"),
    [
        ([], {}, 'top level: the key "connections" is missing'),
        ([{**PAIR, "mbps": 1}], {}, 'workloads[0]: expected exactly one of "flowsPerS" and "mbps"'),
        ([{**PAIR, "flowsPerS": 1e6}], {}, "workloads: about 9,000,000 flows make more than the limit of 100,000"),
        ([{**PAIR, "flowsPerS": 1e-6}], {}, "workloads: no flow arrives"),
        ([{**PAIR, "name": "w2"}, PAIR], {}, 'workloads[1]: workloads[0] is named "w2" already'),
        ([{**AMONG, "sizes": "websearch"}], {}, 'did you mean "web-search"?'),
        ([{**AMONG, "sizes": {"file": "none.txt"}}], {}, "workloads[0].sizes.file: there is no file none.txt"),
        ([{**AMONG, "among": "sites"}], {}, "workloads[0].among: expected at least two places"),
        ([{**AMONG, "among": ["1", "9"]}], {}, 'workloads[0].among[1]: no site or switch is named "9"'),
        ([{**AMONG, "among": ["1", {"at": "2", "population": 5}]}], {}, '"1" has no "population", but others have'),
        ([{**PAIR, "fromHost": "h", "toHost": "h"}], {}, 'workloads[0].toHost: host "h" has other switches'),
        (
            [{**PAIR, "toHost": "h", "port": 80}],
            {"connections": [{"from": ["2"], "to": ["4"], "toHost": "h", "port": 80}]},
            'connections[0].port: another connection has this port at host "h"',
        ),
    ],
)
def test_bad_workloads_are_refused_by_place(workloads, more, message):
    with pytest.raises(BadInputError) as caught:
        parse(*workloads, **more)
    assert message in str(caught.value)


FULL = {
    **NETWORK,
    "sites": [site("a", "1", population=3)],
    "workloads": [
        {**PAIR, "fromHost": "h", "seed": 1, "port": 80},
        {"among": ["a", {"at": "2", "population": 1}], "flowsPerS": 1, "sizes": {"cdf": [[1, 0], [9, 1]]}},
    ],
}


@quick
@given(st.sampled_from([path for path in paths(FULL) if "workloads" in path]), json_values)
def test_any_change_to_a_workload_gives_a_scenario_or_a_refusal(path, value):
    try:
        played = scenario.parse(json.dumps(changed(FULL, path, value)).encode(), "s.json")
    except BadInputError as error:
        assert str(error).startswith("s.json: ")
    else:
        assert all(each.size_bytes >= 1 and each.start_s < each.stop_s for each in played.connections)
