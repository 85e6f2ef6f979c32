"""The IETF's time-variant routing schedules, in each of their shapes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.documents import changed, json_values, paths
from support.schedules import START, convert, refusal, windows

from scmptcp import scenario, scenario_json
from scmptcp.__main__ import main
from scmptcp.contacts import pairing, tvr
from scmptcp.contacts.tvr_times import Occurrences
from scmptcp.errors import BadInputError

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=60)
EVERY_HOUR = {
    "recurrence-first": {"start-time-utc": "2040-01-01T00:10:00Z", "duration": 600},
    "frequency": "ietf-schedule:hourly",
    "count": 2,
}
ENDS = (("sat:1", "gs:1", "8000000"), ("gs:1", "sat:1", "2000000"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def available(bandwidth, *times, default=False, **attributes):
    attributes = {"link-available": not default, **attributes}
    entries = [{"schedule-id": number, **each, "link-attributes": attributes} for number, each in enumerate(times)]
    return {"default-link-available": default, "default-bandwidth": bandwidth, "schedule": entries}


def network(*times, node=None, **options):
    nodes = [
        {
            "node-id": near,
            "ietf-network-topology:termination-point": [
                {"tp-id": "radio", "ietf-tvr-topology:available": available(bandwidth, *times, **options)}
            ],
            "acme:colour": "red",
        }
        for near, _, bandwidth in ENDS
    ]
    if node:
        nodes[0]["ietf-tvr-topology:available"] = node
    links = [
        {"link-id": near, "source": {"source-node": near, "source-tp": "radio"}, "destination": {"dest-node": far}}
        for near, far, _ in ENDS
    ]
    return {"ietf-network:networks": {"network": [{"node": nodes, "ietf-network-topology:link": links}]}}


def times(document, *options):
    return [(each["from"], each["to"]) for each in convert(document, "--plan-only", *options)[1]["contacts"]]


def test_a_network_gives_each_direction_its_bandwidth():
    _, plan, played = convert(network(EVERY_HOUR, delay="4500"), "--speedup", "60")
    assert played.switches == ("gs:1", "sat:1")
    assert windows(played) == [(10, 20, 2, 8), (70, 80, 2, 8)]
    assert {"mbps": 2, "backMbps": 8, "delayMs": 4.5}.items() <= plan["contacts"][1].items()


def test_the_older_topology_and_the_schedules_of_single_nodes_mean_the_same():
    links = [
        {"source-node": near, "source-link-id": "radio"}
        | {"available": available(bandwidth, EVERY_HOUR, **{"destination-node": far})}
        for near, far, bandwidth in ENDS
    ]
    topology = {"ietf-tvr-topology:topology-schedule": {"link": links}}
    older = json.dumps(topology).replace('"link"', '"links"').replace('"schedule"', '"schedules"')
    nodes = []
    for near, far, bandwidth in ENDS:
        entry = EVERY_HOUR | {"scheduled-attributes": {"available": "true", "bandwidth": bandwidth, "neighbor": far}}
        interface = {"name": "radio", "attribute-schedule": {"schedule": [entry]}}
        nodes.append({"ietf-tvr-node:node-schedule": {"node-id": near, "interface-schedule": {"interface": interface}}})
    wrapped = "\ufeff" + json.dumps({"ietf-restconf:data": network(EVERY_HOUR)}, indent=1).replace("\n", "\r\n")
    for other in (topology, older.replace("link-attributes", "attr-value"), nodes, wrapped):
        assert convert(other)[1:] == convert(network(EVERY_HOUR))[1:]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"ietf-schedule:hourly"', '{"-xmlns:s": "urn:x", "#text": "s:hourly"}'),
        ("ietf-tvr-topology:", "ietf\N{NON-BREAKING HYPHEN}tvr\N{NON-BREAKING HYPHEN}topology:"),
        ("ietf-tvr-topology:", "tvr-topo:"),
        ('"tp-id"', '"schedule": [], "tp-id"'),
        ('"link-available": true', '"strict-destination-checking": true'),
    ],
)
def test_the_spellings_of_the_drafts_examples_mean_the_same(old, new):
    assert old in (text := json.dumps(network(EVERY_HOUR)))
    assert convert(text.replace(old, new))[1:] == convert(text)[1:]


def test_a_schedule_under_another_name_is_not_passed_over():
    text = json.dumps(network(EVERY_HOUR)).replace(":available", ":availability")
    assert "termination-point[0].ietf-tvr-topology:availability: a schedule is read only" in refusal(text)


def test_an_entry_may_list_several_far_ends():
    link = {"source-node": "a", "source-link-id": "beam"}
    link["available"] = available("1000000", EVERY_HOUR, **{"destination-nodes": ["c", "b"]})
    played = convert({"topology-schedule": {"link": [link]}})[2]
    assert [(each.a, each.b) for each in played.links] == [("a", "b"), ("a", "c")]


def test_a_schedule_without_links_takes_them_from_another_file():
    off = {"period-start": "2040-01-01T00:00:10Z", "duration": 10, "power-state": False}
    node = {"node-schedule": {"node-id": "gs:1", "node-power-schedule": {"power-default": True, "schedule": off}}}
    assert "nothing says which nodes are linked" in refusal(node)
    played = convert([node, network(default=True)], "--duration-s", "30")[2]
    assert windows(played) == [(0, 10, 2, 8), (20, 30, 2, 8)]


@pytest.mark.parametrize(
    ("period", "start", "end"),
    [
        ({"period-start": "2040-01-01T03:00:00+02:00", "period-end": "2040-01-01T02:00:00Z"}, "01-01T01", "01-01T02"),
        ({"period-start": START, "duration": "P2DT04:00:00"}, "01-01T00", "01-03T04"),
        ({"period-start": START, "duration": "P1W"}, "01-01T00", "01-08T00"),
        ({"period-start": START, "duration": "PT120M"}, "01-01T00", "01-01T02"),
        ({"period-start": START, "duration": 3600}, "01-01T00", "01-01T01"),
        ({"recurrence-first": {"start-time-utc": START, "duration": 7200}}, "01-01T00", "01-01T02"),
        (
            {"period-start": "2040-03-24T12:00:00", "time-zone-identifier": "Europe/Oslo", "duration": "P1D"},
            "03-24T11",
            "03-25T10",
        ),
    ],
)
def test_periods(period, start, end):
    assert times(network(period)) == [(f"2040-{start}:00:00Z", f"2040-{end}:00:00Z")]


@pytest.mark.parametrize(
    ("first", "rule", "days"),
    [
        ("2040-01-01", {"frequency": "daily", "interval": 2, "utc-until": "2040-01-05T00:00:00Z"}, "01-01 01-03 01-05"),
        ("2039-12-25", {"frequency": "weekly", "count": 3}, "01-01 01-08"),
        ("2040-01-31", {"frequency": "monthly", "count": 3}, "01-31 03-31 05-31"),
        ("2036-02-29", {"frequency": "yearly", "count": 2}, "02-29"),
        ("1980-01-01", {"frequency": "secondly", "interval": 3 * 86_400}, "01-01 01-04 01-07"),
    ],
)
def test_recurrences(first, rule, days):
    entry = {"recurrence-first": {"start-time-utc": f"{first}T00:00:00Z", "duration": 60}, **rule}
    assert times(network(entry)) == [(f"2040-{day}T00:00:00Z", f"2040-{day}T00:01:00Z") for day in days.split()]


def test_an_entry_may_take_a_link_or_its_node_down():
    outage = {"period-start": "2040-01-01T00:00:10Z", "duration": 10}
    off = {"default-node-available": True, "schedule": [outage | {"node-available": False}]}
    for document in (network(outage, default=True), network(default=True, node=off)):
        assert windows(convert(document, "--duration-s", "30")[2]) == [(0, 10, 2, 8), (20, 30, 2, 8)]
    assert "Nodes that neither a default nor an entry makes" in refusal(network(EVERY_HOUR, node={"schedule": []}))


def test_a_missing_bandwidth_is_asked_for_and_stays_out_of_the_controllers_plan():
    bare = json.dumps(network(EVERY_HOUR)).replace("8000000", "0").replace("2000000", "0")
    assert "--link-mbps" in refusal(bare)
    _, plan, played = convert(bare, "--link-mbps", "7")
    assert (played.links[0].rates(), list(plan["contacts"][0])) == ((7, 7), ["a", "b", "from", "to"])


def test_a_bandwidth_one_way_reaches_the_plan_with_link_mbps_or_is_said_to_be_left_out():
    half = json.dumps(network(EVERY_HOUR)).replace("2000000", "0")
    assert {"mbps": 50, "backMbps": 8}.items() <= convert(half, "--link-mbps", "50")[1]["contacts"][0].items()
    summary, plan, _ = convert(half, "--plan-only")
    assert "mbps" not in plan["contacts"][0]
    assert any("unless you give --link-mbps" in note for note in summary["notes"])


@pytest.mark.parametrize("default", ['"default-bandwidth": "0", ', ""])
def test_a_bandwidth_of_0_takes_a_link_down_only_while_its_entry_holds(default):
    text = json.dumps(network({"period-start": "2040-01-01T00:00:10Z", "duration": 10}, default=True))
    text = text.replace('"link-available": false', '"bandwidth": "0"')
    for _, _, bandwidth in ENDS:
        text = text.replace(f'"default-bandwidth": "{bandwidth}", ', default)
    assert windows(convert(text, "--link-mbps", "7", "--duration-s", "30")[2]) == [(0, 10, 7, 7), (20, 30, 7, 7)]


@pytest.mark.parametrize(
    ("is_outage", "options", "first"),
    [
        (True, [], (0, 60)),
        (True, ["--speedup", "10"], (0, 60)),
        (True, ["--duration-s", "30"], (0, 15)),
        (True, ["--span-s", "40", "--duration-s", "100"], (0, 20)),
        (True, ["--skip-s", "0"], (600, 3600)),
        (False, ["--duration-s", "900"], (0, 600)),
    ],
)
def test_without_a_start_transfers_are_under_way_before_the_first_outage(tmp_path, is_outage, options, first):
    (tmp_path / "in").write_text(json.dumps(network(EVERY_HOUR, default=is_outage)))
    assert main(["contacts", "in", *options]) == 0
    assert windows(scenario.load("in.scenario.json"))[0][:2] == first


def test_a_link_that_is_never_up_is_named_by_the_ports_of_its_interfaces(tmp_path):
    spare = {"source-node": "gs:1", "source-link-id": "spare"}
    spare["available"] = available("1", EVERY_HOUR, **{"destination-node": "sat:1", "link-available": False})
    nodes = {
        "gs:1": {"switch": f"of:{1:016x}", "ports": {"radio": 5, "spare": 6}},
        "sat:1": {"switch": f"of:{2:016x}", "ports": {"radio": 7}},
    }
    (tmp_path / "map").write_text(json.dumps(nodes))
    plan = convert([network(EVERY_HOUR), {"topology-schedule": {"link": [spare]}}], "--map", "map")[1]
    assert [each["a"][-1] + each["b"][-1] for each in plan["contacts"]] == ["57", "57", "67"]


def test_one_antenna_may_serve_several_neighbours_in_turn(tmp_path):
    def link(near, *targets):
        entries = [
            {"period-start": f"2040-01-01T00:0{minute}:00Z", "duration": 60}
            | {"link-attributes": {"link-available": True, "destination-node": far}}
            for minute, far in targets
        ]
        return {"source-node": near, "source-link-id": "dish", "available": {"schedule": entries}}

    links = [link("gs", (0, "a"), (1, "b")), link("a", (0, "gs")), link("b", (1, "gs"))]
    nodes = {name: {"switch": f"of:{n:016x}", "ports": {"dish": 5}} for n, name in enumerate(("a", "b", "gs"), 1)}
    (tmp_path / "map").write_text(json.dumps(nodes))
    plan = convert({"topology-schedule": {"link": links}}, "--plan-only", "--map", "map")[1]
    assert [(each["a"][-3:], each["b"][-3:]) for each in plan["contacts"]] == [("1/5", "3/5"), ("2/5", "3/5")]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"period-start": START, "period-ends": START}, 'did you mean "period-end"'),
        ({"period-start": "2040-01-01T00:00:00"}, "has no zone"),
        ({"period-start": "2040-01-01T00:00:00", "time-zone-identifier": "../Mars"}, "a time zone such as"),
        ({"period-start": START, "period-end": "2039-01-01T00:00:00Z"}, "ends before its start"),
        ({"period-start": START, "duration": "1 hour"}, "a duration such as"),
        ({"period-start": START} | EVERY_HOUR, "a recurrence has no"),
        (EVERY_HOUR | {"frequency": "often"}, "one of secondly"),
        (EVERY_HOUR | {"interval": 0}, "a whole number from 1"),
        (EVERY_HOUR | {"recurrence-first": {"start-time-utc": START}}, '"duration" is missing'),
    ],
)
def test_a_bad_entry_is_named(entry, cause):
    assert cause in (message := refusal(network(entry)))
    assert "termination-point[0].ietf-tvr-topology:available.schedule[0]" in message


def test_entries_that_contradict_each_other_are_refused():
    text = json.dumps(network(EVERY_HOUR, EVERY_HOUR)).replace("true", "false", 1)
    assert "schedule[0], and they differ in the availability" in refusal(text)


def test_a_recurrence_is_written_out_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(tvr, "MAX_ENTRIES", 100)
    entry = {"recurrence-first": {"start-time-utc": START, "duration": 1}, "frequency": "minutely"}
    assert "shorten --span-s" in refusal(network(entry))
    assert len(times(network(entry), "--span-s", "600")) == 10


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", 'no line "a contact" joins two nodes'),
        ("<networks/>", "this is XML"),
        ({"contacts": []}, "expected a time-variant routing schedule"),
        ('{"networks": [,', "line 1, column 15"),
        ([network(), "a contact +0 +1 1 2 3"], "files of one format"),
        ([network(), network()], "is the schedule of this already"),
        ("a contact".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_other_files_are_refused(contents, cause):
    assert cause in refusal(contents)


@SEEDED
@given(*[st.integers(1, 30)] * 6)
def test_skipping_ahead_misses_no_occurrence(first, length, step, count, start, span):
    every = [(first + n * step, first + n * step + length) for n in range(count)]
    expected = [each for each in every if each[0] < start + span and each[1] > start]
    assert list(Occurrences(first, length, step, count).within(start, start + span)) == expected


GOOD = network(EVERY_HOUR, {"period-start": START, "duration": "P1D"}, node={"default-node-available": True})


@SEEDED
@given(st.sampled_from(list(paths(GOOD))), json_values)
def test_a_damaged_document_is_read_or_refused(path, value):
    reader = tvr.Reader()
    try:
        reader.read(scenario_json.read(json.dumps(changed(GOOD, path, value)).encode(), "f"))
        contacts = pairing.pair(reader.schedule(), 0, 2**42, both_ways=False, delays=True).contacts
        assert all(each.from_ms < each.to_ms for each in contacts)
    except BadInputError as error:
        assert str(error).startswith("f: ")
