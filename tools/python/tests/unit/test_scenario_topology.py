import json
from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from scmptcp import scenario_json, scenario_topology
from scmptcp.errors import BadInputError
from scmptcp.scenario import Graph

quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def read(kind, **keys):
    text = json.dumps({kind: {**keys, "mbps": 7, "delayMs": 3}})
    switches, links = scenario_topology.read(scenario_json.read(text.encode(), "s.json"))
    assert all((link.mbps, link.delay_ms) == (7, 3) and link.a != link.b for link in links)
    assert len({frozenset((link.a, link.b)) for link in links}) == len(links)
    graph = Graph(links)
    assert sorted(graph.hops_from(switches[0])) == sorted(switches)
    return graph


@quick
@given(st.integers(1, 7), st.integers(1, 7))
def test_torus_distances_wrap_around(rows, cols):
    assert read("torus", rows=rows, cols=cols).hops_from("1") == {
        str(row * cols + col + 1): min(row, rows - row) + min(col, cols - col)
        for row in range(rows)
        for col in range(cols)
    }


@pytest.mark.parametrize("k", [2, 4, 6, scenario_topology.MAX_FAT_TREE_K])
def test_a_fat_tree_has_its_layers_and_every_core_switch_reaches_every_pod(k):
    graph = read("fatTree", k=k)
    layers = Counter((name.rstrip("0123456789."), len(others)) for name, others in graph.neighbours.items())
    assert layers == {("edge", k // 2): k * k // 2, ("agg", k): k * k // 2, ("core", k): k * k // 4}
    hops = graph.hops_from("edge1.1")
    assert {hops[name] for name in hops if name.startswith("core")} == {2}
    assert hops[f"edge{k}.1"] == 4
    assert sum(map(len, graph.neighbours.values())) <= 2 * scenario_topology.MAX_LINKS


@quick
@given(st.integers(3, 24), st.integers(2, 9), st.integers(0, 2**32 - 1))
def test_a_jellyfish_is_regular_and_connected(switches, degree, seed):
    assume(degree < switches and switches * degree % 2 == 0)
    graph = read("jellyfish", switches=switches, degree=degree, seed=seed)
    assert [len(others) for others in graph.neighbours.values()] == [degree] * switches


def test_a_jellyfish_is_as_compact_as_a_random_graph():
    # The chords that it starts from give a distance of 50.
    assert max(read("jellyfish", switches=200, degree=4, seed=1).hops_from("1").values()) <= 8


def test_a_seed_keeps_its_jellyfish_for_ever():
    def pairs(seed):
        return " ".join(f"{link.a}-{link.b}" for link in scenario_topology.jellyfish(8, 3, seed, 1, 1))

    assert pairs(1) == "1-3 1-5 1-8 2-4 2-6 2-7 3-5 3-6 4-5 4-7 6-8 7-8"
    assert pairs(2) != pairs(1)


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("torus", {"rows": 101, "cols": 100}, "torus: 101 x 100 is more than the limit"),
        ("fatTree", {"k": 5}, "fatTree.k: expected an even number"),
        ("fatTree", {"k": 44}, "fatTree.k: expected a whole number from 2 to 42"),
        ("fat-tree", {"k": 4}, 'did you mean "fatTree"'),
        ("jellyfish", {"switches": 6, "degree": 3}, 'jellyfish: the key "seed" is missing'),
        ("jellyfish", {"switches": 6, "degree": 6, "seed": 0}, "jellyfish.degree: expected a whole number from 2 to 5"),
        ("jellyfish", {"switches": 7, "degree": 3, "seed": 0}, "jellyfish: 7 switches of degree 3 leave one link"),
        ("jellyfish", {"switches": 9000, "degree": 10, "seed": 0}, "jellyfish: 45,000 links are more than the limit"),
    ],
)
def test_impossible_topologies_are_refused(kind, keys, message):
    with pytest.raises(BadInputError, match=message):
        read(kind, **keys)
