"""Traffic classes in scenarios: how they are read, and that the simulator's engine gets them."""

import json

import pytest

from scmptcp import scenario
from scmptcp.bench import classes as benchmark
from scmptcp.errors import BadInputError
from scmptcp.sim import runner

# The plain route is the direct link. The way by b is quicker.
LINKS = [{"a": "a", "b": "c", "delayMs": 20}, {"a": "a", "b": "b"}, {"a": "b", "b": "c"}]


def parse(classes, connection=None):
    document = {
        "topology": {"links": [{"mbps": 10, "delayMs": 2} | link for link in LINKS]},
        "access": {"mbps": 30, "delayMs": 1},
        "maxSubflows": 4,
        "durationS": 10,
        "classes": classes,
        "connections": [{"from": ["a"], "to": ["c"]} | (connection or {})],
    }
    return scenario.parse(json.dumps(document).encode(), "file")


def test_items_are_read_as_the_controller_reads_them():
    [read] = parse([{"name": "a", "ports": [22, "5-9, 80"], "protocols": "UDP", "dscp": ["ef", "AF41", 7]}]).classes
    assert (read.ports, read.protocols, read.dscp) == (("22", "5-9", "80"), ("udp",), (46, 34, 7))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("name", "a"),
        ("name", "default"),
        ("prefixes", ["10.0.0.0/8"]),
        ("ports", "9-5"),
        ("ports", 65536),
        ("ports", ""),
        ("protocols", "quic"),
        ("dscp", 184),
        ("dscp", True),
        ("weight", 0),
        ("weight", 2),
        ("lowDelay", True),
    ],
)
def test_a_bad_class_is_refused_with_its_field(field, value):
    with pytest.raises(BadInputError, match=rf"file: classes\[1]\.{field}: "):
        parse([{"name": "a"}, {"name": "b", "exclude": True, field: value}])


@pytest.mark.parametrize(("busy_ms", "gold_mbps", "met"), [(15, 3, True), (16, 2, False), (99, 4, False)])
def test_the_benchmark_judges_both_figures(busy_ms, gold_mbps, met):
    phase = {"medianMs": 9, "p95Ms": 10, "lost": 0, "bulkMbps": 1, "cpuLimited": False}
    delay = {"noClass": phase, "lowDelay": phase | {"p95Ms": busy_ms}, "idle": phase}
    rates = [{"name": name, "mbps": mbps, "subflows": []} for name, mbps in (("gold-1", gold_mbps), ("other-1", 1))]
    result = benchmark.summarise(delay, {"connections": rates, "cpuLimited": False, "scale": 1})
    assert [each.met for each in benchmark.verdicts(result)] == [met, met]
    assert ("MISSES" in benchmark.text(result | {"configuredMs": 8})) != met


@pytest.mark.tools
def test_the_simulator_matches_ports_and_dscp():
    classes = [{"name": "quick", "dscp": "EF", "lowDelay": True}, {"name": "alone", "ports": 873, "exclude": True}]
    played = runner.run([runner.Job(parse(classes, each), "lba") for each in ({"dscp": "EF"}, {"port": 873}, {})])
    paths = [sorted("".join(one["path"]) for one in each["connections"][0]["subflows"]) for each in played]
    assert paths == [["abc"], ["ac"], ["abc", "ac"]]
