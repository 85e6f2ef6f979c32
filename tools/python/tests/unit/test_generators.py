import hashlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scmptcp.experiments import backbones, generators
from scmptcp.scenario import Graph

quick = settings(derandomize=True, deadline=None, database=None, max_examples=40)
seeds = st.integers(0, 2**32 - 1)


@quick
@given(st.sampled_from(list(generators.KINDS)), seeds)
def test_every_scenario_is_valid_connected_and_steady_in_its_last_third(kind, seed):
    made = generators.parsed(generators.KINDS[kind](seed), kind)
    graph = Graph(made.links)
    assert len(graph.hops_from(made.switches[0])) == len(made.switches)
    for each in made.connections:
        assert each.start_s <= made.duration_s / 2 and each.stop_s == made.duration_s
        assert set(each.sender).isdisjoint(each.receiver)
        assert all(len(end) == 1 or end[1] in graph.neighbours[end[0]] for end in (each.sender, each.receiver))


@quick
@given(seeds, st.integers(5, 29))
def test_the_papers_load_grows_by_adding_connections(seed, count):
    fewer, more = (generators.paper(seed, each)["connections"] for each in (count, 30))
    assert fewer == more[:count]
    assert all(set(each["from"]) <= {"2", "6", "10"} and set(each["to"]) <= {"4", "8", "12"} for each in more)


@pytest.mark.parametrize("kind", generators.KINDS)
def test_seeds_differ(kind):
    assert len({json.dumps(generators.KINDS[kind](seed)) for seed in range(20)}) == 20


@pytest.mark.parametrize("name", backbones.NAMES)
def test_a_backbone_is_one_mesh_of_the_stated_size(name):
    links = backbones.links(name, 1)
    switches = Graph(links).neighbours
    assert 22 <= len(Graph(links).hops_from("1")) == len(switches) <= 66
    assert len({frozenset((each.a, each.b)) for each in links}) == len(links) > 1.2 * len(switches)
    assert 0.5 < max(each.delay_ms for each in links) < 100


def test_published_seeds_keep_their_scenarios():
    text = json.dumps([generators.KINDS[kind](1) for kind in ("paper", "hotspot", "uniform", "irregular")])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "2d5c0050f7a8ec35"
    text = json.dumps([generators.KINDS[kind](1) for kind in ("large", "backbone")])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "25a095ecde8864f6"
