"""ION's commands, from the file to the controller's plan and the scenario."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.schedules import START, convert, refusal, windows

from scmptcp import scenario
from scmptcp.__main__ import main
from scmptcp.contacts import ion, pairing
from scmptcp.errors import BadInputError

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=60)
PASS = """\
1 1 ''
a contact +0 +600 1 2 1250000
a contact +0 +600 2 1 125000
a range +0 +600 1 2 1
a contact +100 +400 10 2 250000 # the relay
a contact +200 +500 2 10 500000
a contact +0 +600 1 1 100000
"""
BOTH = "a contact +0 +60 1 2 125000\na contact +0 +60 2 1 125000\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def switch(number):
    return f"of:{number:016x}"


def test_a_link_is_up_while_both_directions_are_and_each_keeps_its_rate():
    summary, plan, played = convert(PASS)
    assert plan == {
        "format": 1,
        "start": START,
        "end": "2040-01-01T00:11:00Z",
        "contacts": [
            {"a": f"{switch(1)}/1", "b": f"{switch(2)}/1", "from": START, "to": "2040-01-01T00:10:00Z"}
            | {"mbps": 10, "backMbps": 1, "delayMs": 1000},
            {"a": f"{switch(2)}/2", "b": f"{switch(10)}/1", "from": "2040-01-01T00:03:20Z"}
            | {"to": "2040-01-01T00:06:40Z", "mbps": 4, "backMbps": 2},
        ],
    }
    assert played.links == (scenario.Link("1", "2", 10, 1000, 1), scenario.Link("2", "10", 4, 0, 2))
    assert played.contacts == (scenario.Contact("2", "10", 200, 400, 4, 0, 2),)
    assert (played.duration_s, summary["oneWayS"]) == (600, 200)
    assert any("line 5" in note and "--both-ways" in note for note in summary["notes"])


def test_both_ways_lets_a_lone_direction_stand_for_the_other():
    played = convert(PASS, "--both-ways")[2]
    assert windows(played) == [(100, 200, 2, 2), (200, 400, 4, 2), (400, 500, 4, 4)]


def test_a_plan_that_says_nothing_of_the_ways_back_is_taken_both_ways_and_says_so():
    summary, _, played = convert("a contact +0 +60 1 2 125000\na contact +30 +60 3 2 250000")
    assert [each.rates() for each in played.links] == [(1, 1), (2, 2)]
    assert any("same times and rate back" in note for note in summary["notes"])
    assert "--both-ways" in refusal("a contact +0 +60 1 2 125000\na contact +60 +90 2 1 125000", "--span-s", "30")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + PASS.replace("\n", "\r\n"),
        PASS.replace("\n", "\r").replace(" ", " \t"),
        PASS.upper() + PASS,
        PASS.replace("+100", "+0000100.0").replace("1250000", "1.25e6").replace(" 10 ", " 010 "),
        PASS.replace("+600", "2040/01/01-00:10:00"),
        "@ 2039/12/31-23:59:00\n@ +60\n" + PASS,
        "@ +99\n@ 0\n" + PASS + "a contact -1 -1 2 2 0\na contact 0 0 1 3 0 0.0\nq\nnothing more",
        f"## begin ionadmin\n{PASS}## end ionadmin\n## begin bpadmin\nanything\n## end bpadmin\na protocol tcp 1 1",
        PASS.replace("1250000", "7") + "c contact +0 1 2 1250000",
        "a contact +5 +9 1 2 1\nd contact +5 1 2\na range +0 +9 2 1 5\nd range * 1 2\n" + PASS,
        b"# caf\xe9\n" + PASS.encode(),
    ],
)
def test_other_spellings_mean_the_same(saved):
    assert convert(saved)[1:] == convert(PASS)[1:]


def test_each_node_may_have_a_file_of_its_own():
    assert convert(BOTH.splitlines())[1:] == convert(BOTH)[1:]


@pytest.mark.parametrize(
    ("ranges", "delays_ms"),
    [
        ("a range +0 +60 1 2 0.02", [20]),
        ("a range +0 +60 1 2 2\na range +20 +60 2 1 4", [2000, 3000]),
        ("a range +0 +60 1 2 0", [None]),
        ("a range +0 +30 2 1 3", [3000, None]),
    ],
)
def test_a_range_from_the_lower_node_holds_back_too_unless_that_has_its_own(ranges, delays_ms):
    assert [each.get("delayMs") for each in convert(BOTH + ranges)[1]["contacts"]] == delays_ms


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a contact +0 +60 1 3", 'expected "a contact START STOP'),
        ("a contcat +0 +60 1 3 5", 'did you mean "contact"'),
        ("contact +0 +60 1 3 5", "no command of ION"),
        ("a contact 0 60 1 3 5", "a time such as +60"),
        ("a contact +60 +60 1 3 5", "not after its start"),
        ("a contact +0 2009/01/01-00:00:00 1 3 5", "count from --start"),
        ("a contact +0 2040/02/30-00:00:00 1 3 5", "day is out of range"),
        ("a contact +0 +60 1 3 1,000", "bytes per second"),
        ("a contact +0 +60 1 3 nan", "bytes per second"),
        ("a contact +0 +60 1 -3 5", "a node's number"),
        ("a contact +0 +60 1 3 5 80", "from 0 to 1"),
        ("a contact +30 +90 1 2 5", "overlaps in0: line 1, and they differ in the rate"),
        ("c contact +1 1 2 5", "no contact from 1 to 2"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(line, cause):
    message = refusal(BOTH + line)
    assert message.startswith("in0: line 3: ")
    assert cause in message
    assert [path.name for path in Path().iterdir()] == ["in0"]


@pytest.mark.parametrize(
    ("text", "cause", "cure"),
    [
        (BOTH + "a range +0 +60 1 2 324", "delay of 324 s", ["--ignore-delays"]),
        (BOTH.replace("125000", "120"), "0.00096 Mbit/s", ["--rate-factor", "1000"]),
        (BOTH.replace("125000", "120"), "0.00096 Mbit/s", ["--plan-only"]),
        (BOTH.replace("2 1 125000", "2 1 0"), "no link is up both ways", ["--both-ways"]),
    ],
)
def test_what_cannot_be_played_is_refused_with_the_option_that_helps(text, cause, cure):
    assert cause in (message := refusal(text))
    assert cure[0] in message
    assert convert(text, *cure)[0]["contacts"] == 1


def test_a_run_takes_a_part_of_the_schedule_and_no_link_that_is_down_throughout():
    summary, plan, played = convert(PASS, "--skip-s", "100", "--speedup", "10", "--duration-s", "20")
    assert (windows(played), len(plan["contacts"])) == ([(10, 20, 4, 2)], 2)
    assert any("leaves out 300 s" in note for note in summary["notes"])
    assert convert(PASS, "--duration-s", "150")[2].switches == ("1", "2")
    assert convert(BOTH.replace("+0 +60", "+9000 +9060"))[2].duration_s == 60


def test_a_transfer_starts_when_it_has_a_path():
    summary, _, played = convert(PASS, "--connect", "10", "1", "--connect", "1", "2")
    assert [(each.name, each.start_s) for each in played.connections] == [("10 to 1", 200), ("1 to 2", 0)]
    assert any('"10" to "1"' in note for note in summary["notes"])
    assert 'node "7" has no link' in refusal(PASS, "--connect", "1", "7")


def test_a_node_that_a_one_way_contact_would_reach_is_refused_with_the_way_on():
    message = refusal(f"{BOTH}a contact +0 +60 2 3 125000\n", "--connect", "1", "3")
    assert 'node "3" has no link' in message and "line 3" in message and "--both-ways" in message


def test_without_a_start_a_plan_begins_now_unless_it_is_over(capsys):
    for year, is_over in ((2001, True), (2150, False)):
        Path("in").write_text(f"@ {year}/01/01-00:00:00\n{BOTH}")
        assert main(["contacts", "in", "--json"]) == 0
        summary = json.loads(capsys.readouterr().out)
        assert summary["plan"]["start"].startswith(str(year)) == is_over
        assert any("is over" in note for note in summary["notes"]) == is_over
        assert summary["scenario"]["durationS"] == 60


MAP = {
    "1": {"antennas": {"2": "02:00:00:00:01:0A"}},
    "2": {"switch": switch(0x22), "ports": {"10": 7}},
    "10": {"switch": switch(0x33), "ports": {"2": 8}},
}


def mapped(nodes):
    Path("nodes.json").write_text(json.dumps(nodes))
    return "--map", "nodes.json"


def test_a_map_gives_switches_ports_and_hosts():
    access, link = convert(PASS, *mapped(MAP))[1]["contacts"]
    assert (link["a"], link["b"]) == (f"{switch(0x22)}/7", f"{switch(0x33)}/8")
    expected = {"switch": switch(0x22), "host": "02:00:00:00:01:0a", "terminal": "1", "mbps": 1, "upMbps": 10}
    assert expected.items() <= access.items()


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ({"1": MAP["1"], "2": MAP["2"]}, 'node "10" is missing, which in0: line'),
        (MAP | {"10": {"switch": switch(3)}}, 'node "10" has no port for "2"'),
        (MAP | {"10": MAP["2"]}, 'is node "2" already'),
        (MAP | {"10": {"switch": "s3"}}, "10.switch: expected a switch's id"),
        (MAP | {"2": {"antennas": {}}}, "both ends of this contact are hosts"),
        (
            MAP | {"1": {"switch": switch(1), "ports": {"2": 1}}, "2": MAP["2"] | {"ports": {"1": 7, "10": 7}}},
            'gives both to 7 of node "2"',
        ),
    ],
)
def test_a_map_that_does_not_fit_is_refused(nodes, cause):
    assert cause in refusal(PASS, *mapped(nodes))


def test_the_written_map_can_be_edited_and_given_and_is_never_overwritten():
    convert(PASS)
    edited = Path("in0.map.json").read_text().replace(switch(10), switch(77))
    Path("in0.map.json").write_text(edited)
    assert convert(PASS)[0]["map"] is None
    assert convert(PASS, "--map", "in0.map.json")[1]["contacts"][1]["b"] == f"{switch(77)}/1"
    assert "would overwrite this input" in refusal(PASS, "--map", "in0.map.json", "--out", "in0.map.json")
    assert Path("in0.map.json").read_text() == edited


def test_a_plan_alone_has_the_same_name_as_beside_a_scenario():
    for options in ([], ["--out", "in0.json"], ["--out", "in0.scenario.json"], ["--out", "in0.plan.json"]):
        convert(BOTH, "--plan-only", *options)
        assert sorted(path.name for path in Path().iterdir()) == ["in0", "in0.map.json", "in0.plan.json"]


@pytest.mark.parametrize("down", ["a contact +0 +60 1 3 5", "a contact +90 +99 1 3 5\na contact +90 +99 3 1 5"])
def test_a_link_that_is_down_throughout_is_named_by_the_plans_last_millisecond(down):
    summary, plan, _ = convert(BOTH + down, "--span-s", "60")
    window = {"from": "2040-01-01T00:00:59.999Z", "to": plan["end"]}
    assert plan["contacts"][1:] == [{"a": f"{switch(1)}/2", "b": f"{switch(3)}/1"} | window]
    assert summary["plan"]["contacts"] == 2


def test_links_that_are_down_share_a_port_in_turn_or_are_named_in_a_note():
    text = BOTH.replace("+0", "+10") + "".join(f"a contact +0 +60 1 {far} 5\n" for far in "345")
    nodes = {name: {"switch": switch(int(name)), "ports": dict.fromkeys("1234", 1)} for name in "1234"}
    summary, plan, _ = convert(text, "--span-s", "60", *mapped(nodes))
    assert [each["from"][17:] + each["to"][17:] for each in plan["contacts"][1:]] == ["09.999Z10Z", "09.998Z09.999Z"]
    assert any(note.endswith(': "1" to "5".') for note in summary["notes"])
    summary, plan, _ = convert(text.replace("+10", "+0"), "--span-s", "60", *mapped(nodes))
    assert len(plan["contacts"]) == 1
    assert any(note.endswith(': "1" to "3", "1" to "4", "1" to "5".') for note in summary["notes"])


def paired(text):
    reader = ion.Reader(0)
    reader.read(text, "f")
    return pairing.pair(reader.schedule(), 0, 100_000, both_ways=False, delays=True).contacts


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=12), st.randoms())
def test_each_second_has_the_rates_that_its_lines_give_in_any_order(seconds, random):
    lines = [
        f"a contact +{second} +{second + 1} {nodes} {125_000 * mbps}"
        for second, rates in enumerate(seconds)
        for nodes, mbps in zip(("1 2", "2 1"), rates, strict=True)
    ]
    random.shuffle(lines)
    found = [
        (time_ms // 1000, (each.there.mbps, each.back.mbps))
        for each in paired("\n".join(lines))
        for time_ms in range(each.from_ms, each.to_ms, 1000)
    ]
    assert found == [(second, rates) for second, rates in enumerate(seconds) if all(rates)]


WORDS = ["a", "c", "d", "@", "*", "0", "-1", "+", "+5", "+9e99", "1e99", "x", "9999/12/31-23:59:59", "", "²", "."]


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from(WORDS)), max_size=3))
def test_a_damaged_file_is_read_or_refused(damage):
    words = (PASS + "c contact +0 1 2 5\nd range +0 1 2\n@ +1").replace("\n", " \n ").split(" ")
    for place, word in damage:
        words[place % len(words)] = word
    try:
        assert all(each.from_ms < each.to_ms for each in paired(" ".join(words)))
    except BadInputError as error:
        assert str(error).startswith("f: line ")
