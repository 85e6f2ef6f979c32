import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.documents import changed, json_values, paths

from scmptcp import scenario
from scmptcp.errors import BadInputError
from scmptcp.scenario import Connection, Graph, LinkFailure, UdpFlow

quick = settings(derandomize=True, deadline=None, database=None, max_examples=200)

GOOD = {
    "topology": {"lattice": {"rows": 2, "cols": 3, "mbps": 25, "delayMs": 20}},
    "access": {"mbps": 5, "delayMs": 5},
    "maxSubflows": 5,
    "durationS": 60,
    "connections": [
        {"name": "Süd", "from": ["1", "2"], "to": ["6"], "startS": 10, "accessMbps": 20},
        {"from": ["4"], "to": ["5"], "count": 2, "stopS": 30, "demandMbps": 1.5, "windowKiB": 32, "agent": False},
    ],
    "udpFlows": [
        {"from": "1", "to": "5", "mbps": 2},
        {"name": "v", "from": "2", "to": "2", "mbps": 3, "startS": 4, "stopS": 9},
    ],
    "linkFailures": [{"a": "2", "b": "1", "downS": 20}, {"a": "1", "b": "2", "downS": 5, "upS": 10}],
}
TEXT = json.dumps(GOOD, indent=1, ensure_ascii=False)


def parse(document):
    return scenario.parse(json.dumps(document).encode(), "s.json")


def refusal(data):
    with pytest.raises(BadInputError) as caught:
        scenario.parse(data if isinstance(data, bytes) else data.encode(), "s.json")
    return str(caught.value)


def links(*pairs):
    return {"links": [{"a": a, "b": b, "mbps": 1, "delayMs": 0} for a, b in pairs]}


def test_defaults_are_filled_in_and_counts_expanded():
    read = parse(GOOD)
    assert read.connections == (
        Connection("Süd", ("1", "2"), ("6",), 10, 60, 20, demand_mbps=None, window_kib=None, agent=True),
        Connection("2", ("4",), ("5",), 0, 30, 5, demand_mbps=1.5, window_kib=32, agent=False),
        Connection("3", ("4",), ("5",), 0, 30, 5, demand_mbps=1.5, window_kib=32, agent=False),
    )
    assert (read.congestion_control, read.control_delay_ms, read.access_delay_ms) == ("reno", 0, 5)


def test_udp_flows_and_link_failures_are_read_and_optional():
    read = parse(GOOD)
    assert read.udp_flows == (UdpFlow("1", "1", "5", 2, 0, 60), UdpFlow("v", "2", "2", 3, 4, 9))
    assert read.link_failures == (LinkFailure("2", "1", 20, None), LinkFailure("1", "2", 5, 10))
    without = parse({key: value for key, value in GOOD.items() if key not in ("udpFlows", "linkFailures")})
    assert (without.udp_flows, without.link_failures) == ((), ())
    assert without == parse({**GOOD, "udpFlows": [], "linkFailures": []})


def test_udp_needs_a_path():
    apart = {**changed(GOOD, ("topology",), links("12", "26", "45")), "linkFailures": []}
    assert refusal(json.dumps(apart)) == 's.json: udpFlows[0]: no path leads from switch "1" to switch "5"'


def test_bundled_scenarios_load_by_name_and_a_file_comes_first(tmp_path, monkeypatch):
    counts = {name: len(scenario.load(name).connections) for name in scenario.bundled_names()}
    assert (counts["paper-static-15"], counts["paper-dynamic"]) == (15, 53)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper-static-15").write_text(TEXT)
    assert len(scenario.load("paper-static-15").connections) == 3


def test_unreadable_files_are_refused(tmp_path):
    (tmp_path / "huge").write_bytes(b" " * (scenario.MAX_FILE_BYTES + 1))
    for name, cause in (
        ("paper-dinamic", 'did you mean "paper-dynamic"'),
        (tmp_path, "Is a directory"),
        (tmp_path / "huge", "64 MiB"),
    ):
        with pytest.raises(BadInputError, match=cause):
            scenario.load(str(name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings_and_line_ends_make_no_difference(encoding):
    assert scenario.parse(TEXT.replace("\n", "\r\n").encode(encoding), "s.json") == parse(GOOD)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "line 1, column 1: the file is empty"),
        ('{\n "a": [1,]}', "line 2, column 10: JSON allows no comma before a closing bracket"),
        ("{\n// note\n}", "line 2, column 1: JSON allows no comments"),
        ('{"a": 1', "line 1, column 8: the file ends too early"),
        (b'{\n"a": "\xfc"}', "line 2: not valid UTF-8; save it as UTF-8"),
        (b'\xef\xbb\xbf{\n\xfc"}', "line 2: not valid UTF-8; save it as UTF-8"),
        ('{\n"a": 1}'.encode("utf-16")[:-1], "line 2: not valid UTF-16-LE; save it as UTF-8"),
        ("[" * 100_000, "top level: brackets are nested too deeply"),
        ("[]", "top level: expected an object, found a list"),
        ("{}", 'top level: the key "topology" is missing'),
        (TEXT.replace('"rows": 2', '"rows": 2, "rows": 3'), 'topology.lattice: the key "rows" appears twice'),
        (TEXT.replace("60", "9" * 5000), "durationS: expected a number from 1 to 86,400, found Infinity"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_text_is_refused_with_its_place(data, message):
    assert refusal(data) == f"s.json: {message}"


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("connections", 1, "starts"), 1, 'connections[1]: unknown key "starts"; did you mean "startS"?'),
        (("access", "mbps"), "5", 'access.mbps: expected a number from 0.01 to 1,000,000, found the text "5"'),
        (("access", "mbps"), 0, "access.mbps: expected a number from 0.01 to 1,000,000, found 0"),
        (("access", "delayMs"), float("nan"), "access.delayMs: expected a number from 0 to 10,000, found NaN"),
        (("maxSubflows",), True, "maxSubflows: expected a whole number from 1 to 15, found true"),
        (("maxSubflows",), 2.5, "maxSubflows: expected a whole number from 1 to 15, found 2.5"),
        (("connections",), [], "connections: expected 1 to 100,000 entries, found 0"),
        (("connections", 0, "to"), ["7"], 'connections[0].to[0]: the topology has no switch "7"'),
        (("connections", 0, "to"), [6], "connections[0].to[0]: expected a name in quotes"),
        (("connections", 0, "name"), "\x1b[2J", "connections[0].name: expected a name in quotes"),
        (("connections", 0, "stopS"), 10, "connections[0].startS: the transfer starts at 10 s, but stops at 10 s"),
        (("connections", 1, "stopS"), 61, "connections[1].stopS: expected a number from 0 to 60, found 61"),
        (("connections", 1, "count"), 100_000, "connections[1]: this makes more than the limit"),
        (("connections", 1, "agent"), "no", "connections[1].agent: expected true or false, without quotes"),
        (("connections", 1, "demandMbps"), 0, "connections[1].demandMbps: expected a number from 0.01"),
        (("connections", 1, "windowKiB"), 1, "connections[1].windowKiB: expected a number from 4 to 1,048,576"),
        (("udpFlows", 0, "to"), "7", 'udpFlows[0].to: the topology has no switch "7"'),
        (("udpFlows", 0, "from"), ["1"], "udpFlows[0].from: expected a name in quotes"),
        (("udpFlows", 0, "steerable"), 1, "udpFlows[0].steerable: expected true or false"),
        (("udpFlows", 0, "mbps"), 0, "udpFlows[0].mbps: expected a number from 0.01"),
        (("udpFlows", 1, "stopS"), 4, "udpFlows[1].startS: the flow starts at 4 s, but stops at 4 s"),
        (("linkFailures", 0, "b"), "6", 'linkFailures[0]: no link joins "2" and "6"'),
        (("linkFailures", 0, "downS"), 60, "linkFailures[0].downS: the link fails at 60 s, when the run is over"),
        (("linkFailures", 1, "upS"), 5, "linkFailures[1].upS: the link fails at 5 s, but returns at 5 s"),
        (("linkFailures", 1, "upS"), 20, "linkFailures[0]: at 20 s this link is still down, by linkFailures[1]"),
        (("linkFailures", 0, "downS"), 1, "linkFailures[1]: at 5 s this link is still down, by linkFailures[0]"),
        (("congestionControl",), "../x", "congestionControl: expected an algorithm as Linux names it"),
        (("topology",), {}, 'topology: expected exactly one of "lattice", "links"'),
        (("topology", "lattice", "rows"), 5000, "topology.lattice: 5000 x 3 is more than the limit"),
        (("topology",), links("11"), 'topology.links[0]: both ends are switch "1"'),
        (("topology",), links("12", "21"), 'topology.links[1]: topology.links[0] already joins "2" and "1"'),
        (("topology",), links("12", "45", "56"), 'connections[0]: no path leads from switch "1" to switch "6"'),
        (("topology",), links("16", "24", "45"), 'connections[0].from: no path leads from switch "2"'),
    ],
)
def test_bad_values_are_refused_with_their_place(path, value, message):
    assert refusal(json.dumps(changed(GOOD, path, value))).startswith(f"s.json: {message}")


@quick
@given(st.integers(1, 8), st.integers(1, 8))
def test_lattice_distances_are_manhattan_distances(rows, cols):
    hops = Graph(scenario.lattice(rows, cols, 1, 1)).hops_from("1")
    assert hops == {str(row * cols + col + 1): row + col for row in range(rows) for col in range(cols)}


def accepted_soundly_or_refused_clearly(data):
    try:
        read = scenario.parse(data, "s.json")
    except BadInputError as error:
        assert re.fullmatch(r"s\.json: [^:]+: .+", str(error))
        assert str(error).isprintable()
        return
    assert all(link.mbps > 0 and link.delay_ms >= 0 for link in read.links)
    for connection in read.connections:
        assert 0 <= connection.start_s < connection.stop_s <= read.duration_s
        assert {*connection.sender, *connection.receiver} <= set(read.switches)
    for flow in read.udp_flows:
        assert 0 <= flow.start_s < flow.stop_s <= read.duration_s and flow.mbps > 0
        assert {flow.sender, flow.receiver} <= set(read.switches)
    for failure in read.link_failures:
        assert failure.b in Graph(read.links).neighbours[failure.a]
        assert 0 <= failure.down_s < (read.duration_s if failure.up_s is None else failure.up_s) <= read.duration_s


@quick
@given(st.sampled_from(list(paths(GOOD))), json_values)
def test_any_value_anywhere(path, value):
    accepted_soundly_or_refused_clearly(json.dumps(changed(GOOD, path, value)).encode())


@quick
@given(st.integers(0, len(TEXT)), st.integers(0, 20), st.binary(max_size=5))
def test_any_damage_to_the_bytes(start, length, patch):
    data = TEXT.encode()
    accepted_soundly_or_refused_clearly(data[:start] + patch + data[start + length :])
