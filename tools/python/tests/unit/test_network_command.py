import json
from pathlib import Path

import networkx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import public_data

from scmptcp import scenario
from scmptcp.__main__ import main
from scmptcp.errors import BadInputError
from scmptcp.networks import formats, topology

quick = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

RATE = ("--link-mbps", "100")
PLAIN = (*RATE, "--link-delay-ms", "5")
# A degree of a great circle is 111.19 km, which light in a fibre crosses in 0.556 ms.
NODES = {"A": {"lat": 0, "lon": 100}, "B": {"lat": 0, "lon": 110}, "C": {"lat": 20, "lon": 110}}


def node_link(edges, nodes=None, **top):
    """An edge is its two ends, and then perhaps its attributes."""
    nodes = nodes or {end: {} for edge in edges for end in edge[:2]}
    listed = [{"source": a, "target": b, **dict(*more)} for a, b, *more in edges]
    return json.dumps({"nodes": [{"id": node, **each} for node, each in nodes.items()], "links": listed, **top})


def graphml(body, keys=""):
    return f'<graphml>{keys}<graph edgedefault="undirected"><node id="A"/><node id="B"/>{body}</graph></graphml>'


def gml(body):
    return f'graph [\n node [ id 0 label "A" ]\n node [ id 1 label "B" ]\n {body}\n]'


class Command:
    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, content, *options):
        Path("net").write_bytes(content if isinstance(content, bytes) else content.encode())
        Path("net.scenario.json").unlink(missing_ok=True)
        status = main(["network", "net", "--json", *options])
        self.summary = json.loads(self._capsys.readouterr().out)
        self.notes = " ".join(self.summary.get("notes", []))
        return status

    def made(self, content, *options):
        assert self.run(content, *options) == 0, self.summary
        return scenario.load("net.scenario.json")

    def links(self, content, *options):
        return {each.a + each.b: (*each.rates(), each.delay_ms) for each in self.made(content, *options).links}

    def demands(self, content, *options):
        return {each.name: each.demand_mbps for each in self.made(content, *PLAIN, *options).connections}

    def refusal(self, content, *options):
        assert self.run(content, *options) == 2
        assert not Path("net.scenario.json").exists()
        return self.summary["error"]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


def spellings(graph):
    yield "\n".join(networkx.generate_gml(graph))
    yield "\n".join(networkx.generate_graphml(graph))
    yield json.dumps(networkx.node_link_data(graph), ensure_ascii=False)
    yield json.dumps(networkx.node_link_data(graph, link="edges"), indent=1)


@settings(quick, max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(1, 999)), max_size=12), st.booleans())
def test_every_format_keeps_all_capacity_of_any_graph(command, extra, directed):
    names = ["Zürich", "東京", 'a "b" & <c>', "São Paulo", "#5", "1e5"]
    edges = [(index, index + 1, 10) for index in range(5)] + extra
    graph = networkx.MultiDiGraph() if directed else networkx.MultiGraph()
    graph.add_edges_from((names[a], names[b], {"capacity_mbps": mbps, "delay_ms": 2}) for a, b, mbps in edges)

    def total(start, end):
        return sum(mbps for a, b, mbps in edges if (a, b) == (start, end) or (not directed and (b, a) == (start, end)))

    for text in spellings(graph):
        made = command.made(text)
        assert len(made.links) == len({frozenset((a, b)) for a, b, _ in edges if a != b})
        for link in made.links:
            a, b = names.index(link.a), names.index(link.b)
            assert link.rates() == (total(a, b) or total(b, a), total(b, a) or total(a, b))


def test_a_file_as_windows_saves_it_gives_the_same_scenario(command):
    graph = networkx.Graph([("A", "B"), ("B", "C")])
    networkx.set_node_attributes(graph, NODES)
    made = {
        command.made(each, *RATE)
        for text in spellings(graph)
        for each in (text, "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n")
    }
    assert [[link.delay_ms for link in each.links] for each in made] == [[5.56, 11.12]]


@quick
@given(
    st.integers(0, 3), st.integers(0, 999), st.integers(0, 30), st.sampled_from([*'[]{}<>",-.e0 \n\x1b', "null", ""])
)
def test_a_damaged_file_is_read_or_refused_in_one_clean_line(spelling, start, length, put):
    graph = networkx.Graph([("A", "B", {"dist": 1200, "bw": "1 Gbps"}), ("B", "C")])
    networkx.set_node_attributes(graph, NODES)
    text = list(spellings(graph))[spelling]
    start %= len(text)
    try:
        network = formats.parse((text[:start] + put + text[start + length :]).encode(), "net")
        assert all(each.mbps > 0 for each in topology.links(network, topology.Choices(link_mbps=1), []))
    except BadInputError as error:
        assert str(error).startswith("net: ") and str(error).isprintable()


@pytest.mark.parametrize(
    ("attributes", "options", "mbps", "delay_ms"),
    [
        ("LinkSpeedRaw 2500000000.0 dist 1000", (), 2500, 5),
        ('LinkSpeedRaw 1e+10 latency "5425 us"', (), 10_000, 5.425),
        ('LinkSpeed "64" LinkSpeedUnits "K" length_m 400000', (), 0.064, 2),
        ('LinkLabel "45 Mbps DS-3" delay_s 0.02 dist 1', (), 45, 20),
        ('LinkLabel "OC-192c" dist 0', (), 9953.28, 0.05),
        ('LinkLabel "10-34 Mb/s"', PLAIN, 100, 5),
        ('Bandwidth "1Gbit" Delay "10ms"', PLAIN, 1000, 10),
        ('label "two\nlines, graph [" km 200 # an odd "\n mbps 1', (), 1, 1),
        ("capacity 0", PLAIN, 100, 5),
        ('mbps 1 delay "1us"', (), 1, 0.001),
        ("mbps 1 delay_ms 1.234", (), 1, 1.234),
        ("mbps 1", ("--link-delay-ms", "0.005"), 1, 0.005),
        ("mbps 1 km 0", (), 1, 0.05),
        ("bw_MBps 125 km 200", ("--capacity", "bw_MBps:Mbyte/s"), 1000, 1),
        ("bw 3 weight 7", ("--capacity", "bw:Gbps", "--delay", "weight:ms"), 3000, 7),
        ("bw 3 dist 7", ("--capacity", "none", "--delay", "none", *PLAIN), 100, 5),
    ],
)
def test_capacities_and_delays_are_read_with_their_units(command, attributes, options, mbps, delay_ms):
    assert command.links(gml(f"edge [ source 0 target 1 {attributes} ]"), *options) == {"AB": (mbps, mbps, delay_ms)}


def test_a_graph_may_declare_units_and_defaults(command):
    keys = '<key id="capacity_unit" for="graph"/><key id="capacity" for="edge"><default>2</default></key>'
    text = graphml('<data key="capacity_unit">Gbps</data><edge source="A" target="B"/>', keys)
    assert command.links(text, *PLAIN) == {"AB": (2000, 2000, 5)}


@pytest.mark.parametrize(
    "text",
    [
        gml("edge [ source 0 target 1 ] edge [ source 1 target 0 ] edge [ source 1 target 1 ]"),
        graphml(
            '<edge id="e" source="A" target="B"/><edge id="e" source="B" target="A"/><edge source="B" target="B"/>'
        ),
        node_link([("A", "B", {"key": 0}), ("A", "B", {"key": 0}), ("B", "B")], multigraph=False),
        node_link([(0, 1), (1, 0), (1, 1)], {"A": {}, "B": {}}),
    ],
)
def test_undeclared_parallel_edges_add_up_and_loops_go(command, text):
    assert command.links(text, *PLAIN) == {"AB": (200, 200, 5)}
    assert "Merged 1 parallel edge" in command.notes and "1 edge from a node to itself" in command.notes


def test_labels_become_distinct_printable_names(command):
    labels = ["London", " London\n", "London #1", "Zu\u0308rich\x1b", "x" * 99, "x" * 98, "None"]
    nodes = {number: {"label": label} for number, label in enumerate(labels)}
    made = command.made(node_link([(each, each + 1) for each in range(6)], nodes), *PLAIN)
    assert made.switches == ("London #2", "London #3", "London #1", "Zürich", "x" * 56 + " #1", "x" * 56 + " #2", "6")


@pytest.mark.parametrize("unknown", [{}, {"lat": 0, "lon": 0}, {"lat": None, "lon": ""}, {"lat": 3, "latitude": 3}])
def test_a_node_without_coordinates_goes_amid_its_neighbours_unless_a_delay_is_given(command, unknown):
    text = node_link([("A", "X"), ("B", "X"), ("B", "C")], NODES | {"X": unknown})
    assert command.links(text, *RATE) == {"AX": (100, 100, 2.78), "BX": (100, 100, 2.78), "BC": (100, 100, 11.12)}
    assert 'neighbours: "X"' in command.notes
    assert [delay_ms for *_, delay_ms in command.links(text, *PLAIN).values()] == [5, 11.12, 5]


def test_swapped_coordinates_are_refused_until_they_are_swapped_back(command):
    text = node_link([("A", "B"), ("B", "C")], {node: {"pos": [at["lat"], at["lon"]]} for node, at in NODES.items()})
    assert 'node "A": latitude 100' in (error := command.refusal(text, *RATE)) and "look swapped" in error
    assert command.links(text, *RATE, "--swap-coordinates")["BC"] == (100, 100, 11.12)


def test_lengths_show_a_swap_that_the_ranges_hide(command):
    nodes = {name: {"lon": 60, "lat": 10 * place} for place, name in enumerate("ABCD", 1)}
    text = node_link([("A", "B", {"dist": 556}), ("B", "C", {"dist": 556}), ("C", "D")], nodes)
    assert "look swapped" in command.refusal(text, *RATE)
    assert command.links(text, *RATE, "--swap-coordinates")["CD"] == (100, 100, 2.78)


def test_a_disconnected_graph_is_refused_with_its_parts_and_a_way_on(command):
    nodes, demands = {name: {} for name in "XYABCZ"}, {"A": {"C": 1, "X": 9}}
    text = node_link([("X", "Y"), ("A", "B"), ("B", "C")], nodes, graph={"demands": demands})
    error = command.refusal(text, *PLAIN)
    assert '3 nodes ("A", "B", "C"); 2 nodes ("X", "Y"); 1 node ("Z")' in error and "--largest-part" in error
    assert list(command.demands(text, "--largest-part")) == ["A to C"]
    assert "1 demand outside the largest part" in command.notes


BOMB = '<!DOCTYPE graphml [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]>' + graphml("&b;")
PIXELS = {"A": {"pos": [283, 248]}, "B": {"pos": [451, 201]}}
UNIT_SQUARE = {"A": {"pos": [0.1, 0.5]}, "B": {"pos": [0.9, -0.2]}}


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (node_link([("A", "B")]), (), "gives no capacities; choose one for all links, as in --link-mbps"),
        (node_link([("A", "B", {"mbps": 5}), ("B", "C")]), (), '1 of 2 edges, such as the edge from "B" to "C"'),
        (node_link([("A", "B", {"capacity": 5})]), PLAIN, 'no unit; give one as in --capacity "capacity:Mbps"'),
        (node_link([("A", "B", {"delay": 5})]), PLAIN, 'no unit; give one as in --delay "delay:ms"'),
        (node_link([("A", "B", {"Bandwidth_MBps": 125})]), PLAIN, '--capacity "bandwidth_MBps:Mbyte/s" or'),
        (node_link([("A", "B", {"GBps": 1})]), (*PLAIN, "--capacity", "gbps"), "GBps may mean bytes or bits"),
        (node_link([("A", "B", {"bw": "5 MB/s"})]), PLAIN, "expected a unit such as Mbps"),
        (node_link([("A", "B", {"dist": "1,200"})]), PLAIN, '"dist": expected a number of 0 or more'),
        (node_link([("A", "B", {"dist": -1})]), PLAIN, '"dist": expected a number of 0 or more'),
        (node_link([("A", "B", {"mbps": 1e9})]), PLAIN, "1,000,000,000 Mbit/s is not from"),
        (node_link([("A", "B", {"cost": 1})]), (*PLAIN, "--delay", "costs:ms"), 'did you mean "cost"'),
        (node_link([("A", "B", {"length": 1.2e6}), ("B", "C")], NODES), RATE, "--delay length:m"),
        (node_link([("A", "B")]), RATE, "--link-delay-ms"),
        (node_link([("A", "B")], UNIT_SQUARE), RATE, "--link-delay-ms"),
        (node_link([("A", "B")], PIXELS), RATE, "is no place on the Earth"),
        (node_link([("A", "B")], {"A": {"lat": "5,2", "lon": 1}, "B": {}}), RATE, 'node "A": expected degrees'),
        (node_link([("A", "Q")], NODES), PLAIN, 'no node has the id "Q"'),
        (node_link([("A", "A")]), PLAIN, "no edge joins two nodes"),
        (node_link([("A", "B")], graph={"demands": {"A": {"Q": 1}}}), PLAIN, 'there is no node "Q"'),
        (node_link([("A", "B")], graph={"demands": {"A": {"B": -1}}}), PLAIN, 'from "A" to "B": expected a number'),
        (node_link([("A", "B")], graph={"demands": [[0, 1]]}), PLAIN, "demands[0]: expected an object"),
        (node_link([("A", "B")]), (*PLAIN, "--load", "1"), "has no demands"),
        (node_link([("A", "B")]), ("--link-mbps", "nan"), "--link-mbps: expected a number"),
        ('{"nodes": [],\n "links": [{"source": 1},]}', (), "line 2"),
        ('{"nodes": [], "links": [{"source": 1}]}', (), 'links[0]: the key "target" is missing'),
        ('{"topology": {}}', (), "not node-link"),
        (gml("edge [ source 0 target ; ]"), (), "line 4: cannot tokenize"),
        (gml("node 5"), (), "not laid out as a graph"),
        (gml('node [ id 2 label "Zürich" ]').encode("latin-1"), (), "line 4: not valid UTF-8"),
        pytest.param("graph [" + " a [" * 5000, (), "nested too deeply", id="deep"),
        (BOMB, (), "declares XML entities"),
        (graphml("\n<edge>"), (), "line 2: not valid XML: mismatched tag"),
        (graphml('<node id="A"/>'), (), '2 nodes have the id "A"'),
        (graphml('<node id="C"><graph><node id="D"/></graph></node>'), (), "graphs within nodes"),
        ("<network/>", (), "not GraphML"),
        ("?SNDlib native format; type: network", (), "data/sndlib of"),
        ("NODES 2\nlabel x y\n", (), "REPETITA's format"),
        ("DEMANDS 2\nlabel src dest bw\n", (), "REPETITA's format"),
        (node_link([("A", "B", {"bw": 5})]), ("--capacity", "bw:MB/s"), 'found "MB/s"'),
        (node_link([("A", "B", {"bw": 5})], graph={"bw_unit": "MBps"}), (), 'found "MBps"'),
        (node_link([("A", "B", {"length": 5})], graph={"length_unit": "feet"}), RATE, 'found "feet"'),
        ("// mine\n" + node_link([("A", "B")]), (), "line 1, column 1: JSON allows no comments"),
        ("a,b\n1,2\n", (), "not GML, GraphML or node-link JSON"),
        ("", (), "the file is empty"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_bad_input_is_refused_with_its_place_and_cause(command, content, options, cause):
    assert cause in command.refusal(content, *options)


def test_the_input_is_never_overwritten(command):
    Path("alias").symlink_to("net")
    assert "would overwrite" in command.refusal(text := node_link([("A", "B")]), *PLAIN, "--out", "alias")
    assert Path("net").read_text() == text


@pytest.mark.parametrize(
    "demands",
    [
        {"0": {"2": 30, "1": 0, "0": 5}, "2": {"1": 20}, "1": {"0": 1e-5}},
        [
            {"source": a, "target": b, "value": value}
            for a, b, value in [("A", "C", 10), ("C", "B", 20), ("A", "C", 20), ("B", "A", 1e-5)]
        ],
    ],
)
def test_demands_keep_their_proportions_under_the_stated_scaling(command, demands):
    nodes = {place: {"name": name} for place, name in enumerate("ABC")}
    text = node_link([(0, 1), (1, 2)], nodes, graph={"demands": demands})
    # The links hold 400 Mbit/s in all, and the demands need 30 * 2 + 20 units of that.
    assert command.demands(text) == {"A to C": 75, "C to B": 50}
    assert command.summary["demands"] == {"published": 3, "mbpsPerUnit": 2.5}
    assert "1 demand below 0.01 Mbit/s" in command.notes
    assert command.demands(text, "--load", "1") == {"A to C": 150, "C to B": 100}
    assert command.demands(text, "--mbps-per-unit", "1", "--connections", "1") == {"A to C": 30}


def test_without_demands_the_traffic_is_seeded_and_said_to_be_made_up(command):
    text = node_link([("A", "X"), ("B", "X"), ("C", "X")], {"A": {}, "B": {}, "C": {}, "X": {"hyperedge": 1}})
    first, again, other = (command.made(text, *PLAIN, "--seed", seed).connections for seed in "112")
    assert first == again != other and len(first) == 6 and "made up" in command.notes
    assert all(each.sender != each.receiver and "X" not in each.name and not each.demand_mbps for each in first)


def test_made_up_traffic_follows_populations(command):
    nodes = {"A": {"population": 1e7}, "B": {"population": 1}, "C": {"population": 1e7}}
    assert set(command.demands(node_link([("A", "B"), ("B", "C")], nodes))) == {"A to C", "C to A"}


def test_a_length_has_the_unit_that_the_graph_declares(command):
    text = node_link([("A", "B", {"length": 400_000})], graph={"distance_unit": "meters"})
    assert command.links(text, *RATE) == {"AB": (100, 100, 2)}


def test_json_that_lists_every_link_from_both_ends_does_not_double_it(command):
    edges = [("A", "B", {"mbps": 10}), ("B", "A", {"mbps": 4}), ("B", "C"), ("C", "B")]
    assert command.links(node_link(edges), *PLAIN) == {"AB": (10, 4, 5), "BC": (100, 100, 5)}
    assert command.links(node_link(edges, multigraph=True), *PLAIN) == {"AB": (14, 14, 5), "BC": (200, 200, 5)}


def test_a_link_that_is_listed_once_does_not_double_the_others(command):
    edges = [("A", "B"), ("B", "A"), ("B", "C"), ("C", "B"), ("C", "D")]
    for text in (node_link(edges), node_link(edges, multigraph=False), node_link(edges[2:], multigraph=False)):
        assert set(command.links(text, *PLAIN).values()) == {(100, 100, 5)}


def test_geant_has_its_demands_and_the_largest_fit_the_lab(command):
    data = public_data.path("sndlib-geant.json").read_bytes()
    made = command.made(data, "--link-mbps", "10000")
    assert (len(made.switches), len(made.links), len(made.connections)) == (22, 36, 462)
    assert "host interfaces" in command.summary["labRefusal"]
    largest = command.made(data, "--link-mbps", "1000", "--connections", "50").connections
    assert [each.name for each in largest] == [each.name for each in made.connections[:50]]
    assert command.summary["labRefusal"] is None


def test_the_zoos_geant_has_delays_from_its_lengths(command):
    links = command.links(public_data.path("topozoo-Geant2012.gml").read_bytes(), *RATE)
    assert len(links) == 58 and links["NLBE"] == (100, 100, 0.87)


def test_options_replace_a_files_own_figures_only_when_told_to(command):
    text = node_link([("A", "B", {"mbps": 7}), ("B", "C", {"mbps": 7})], NODES)
    assert command.links(text, *PLAIN)["AB"] == (7, 7, 5.56)
    assert "--link-mbps was not used" in command.notes and "--link-delay-ms was not used" in command.notes
    assert command.links(text, *PLAIN, "--capacity", "none", "--delay", "none")["AB"] == (100, 100, 5)
