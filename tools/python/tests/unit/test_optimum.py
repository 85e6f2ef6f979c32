import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scmptcp import scenario
from scmptcp.sim import optimum

quick = settings(derandomize=True, deadline=None, database=None, max_examples=20)
rates = st.floats(0.1, 1000)


def close(expected):
    return pytest.approx(expected, rel=0.002, abs=1e-6)


def flow(sender, receiver, **keys):
    return {"from": list(sender), "to": list(receiver), **keys}


def solve(links, connections, **keys):
    if "lattice" not in links:
        links = {"links": [{"a": a, "b": b, "mbps": mbps, "delayMs": 1} for (a, b), mbps in links.items()]}
    document = {"topology": links, "access": {"mbps": 10_000, "delayMs": 1}, "maxSubflows": 1, "durationS": 30}
    played = scenario.parse(json.dumps({**document, "connections": connections, **keys}).encode(), "s")
    return optimum.solve(played, ideal=True)


@pytest.mark.parametrize(
    ("name", "total", "mean", "jain"),
    [
        ("paper-static-5", 25, 5, 1),
        ("paper-static-15", 80, 5.24, 0.95),
        ("paper-static-30", 100, 3.33, 1),
        ("hotspot-6x6", 150, 5, 1),
        ("uniform-6x6", 689.6, 10.22, 0.80),
    ],
)
def test_bundled_scenarios_match_an_independent_linear_program(name, total, mean, jain):
    best = optimum.solve(scenario.load(name), ideal=True)
    assert (best.total_mbps, best.geometric_mean_mbps) == close((total, mean))
    assert best.jain == pytest.approx(jain, abs=0.005)


@quick
@given(st.integers(1, 5), st.integers(1, 4), st.integers(1, 4), st.floats(0.01, 1000))
def test_a_long_flow_pays_for_every_link_of_a_chain(hops, long, short, mbps):
    chain = ["abcdef"[hop : hop + 2] for hop in range(hops)]
    flows = [flow("a", chain[-1][1], count=long), *(flow(a, b, count=short) for a, b in chain)]
    share = mbps / (long + hops * short)
    assert solve(dict.fromkeys(chain, mbps), flows).rates_mbps == close(
        (share,) * long + (hops * share,) * hops * short
    )


@quick
@given(rates, st.lists(rates, min_size=1, max_size=6))
def test_one_link_is_filled_like_water_up_to_each_demand(mbps, demands):
    demands.sort()
    expected = []
    for place, demand in enumerate(demands):
        expected.append(min(demand, (mbps - sum(expected)) / (len(demands) - place)))
    assert list(solve({"ab": mbps}, [flow("a", "b", demandMbps=each) for each in demands]).rates_mbps) == close(
        expected
    )


@quick
@given(rates, rates, rates, rates)
def test_a_lone_connection_gets_the_minimum_cut_each_way(ab, bd, ac, cd):
    best = solve({"ab": ab, "bd": bd, "ac": ac, "cd": cd}, [flow("a", "d"), flow("d", "a")])
    assert best.rates_mbps == close((min(ab, bd) + min(ac, cd),) * 2)


@quick
@given(rates, rates, rates)
def test_each_interface_has_an_access_link_of_its_own(first, second, access):
    best = solve({"ab": first, "cd": second}, [flow("ac", "bd", accessMbps=access), flow("bb", "b", accessMbps=access)])
    assert best.rates_mbps == close((min(first, access) + min(second, access), access))


def test_udp_goes_first_and_takes_no_detour_unless_it_is_steerable():
    triangle = {"ab": 10, "ac": 4, "cb": 4}
    for udp_mbps, left_mbps in ((3, 11), (10, 4), (50, 4)):
        udp = [{"from": "a", "to": "b", "mbps": udp_mbps}]
        assert solve(triangle, [flow("a", "b")], udpFlows=udp).total_mbps == close(left_mbps)
    steerable = [{"from": "a", "to": "b", "mbps": 12, "steerable": True}]
    assert solve(triangle, [flow("a", "b")], udpFlows=steerable).total_mbps == close(2)
    starved = solve({"ab": 10}, [flow("a", "b"), flow("b", "a")], udpFlows=udp)
    assert (starved.rates_mbps, starved.geometric_mean_mbps) == (close((0, 10)), 0)


def test_changes_in_the_last_third_are_averaged_over_time():
    flows = [flow("a", "b"), flow("a", "b", startS=26), flow("a", "b", stopS=20)]
    best = solve({"ab": 10}, flows, linkFailures=[{"a": "a", "b": "b", "downS": 10, "upS": 22}])
    assert best.rates_mbps == close((6, 2, 0))
    assert (best.total_mbps, best.geometric_mean_mbps, best.jain) == close((8, 12**0.5, 0.8))


def test_no_traffic_in_the_last_third_is_no_error():
    assert solve({"ab": 10}, [flow("a", "b", stopS=5)]).total_mbps == 0


def test_too_much_is_declined():
    lattice = {"lattice": {"rows": 40, "cols": 40, "mbps": 1, "delayMs": 1}}
    with pytest.raises(optimum.TooLargeError, match=r"need [\d,]+ variables; the limit is"):
        solve(lattice, [flow([str(number)], "1") for number in range(2, 60)])
    with pytest.raises(optimum.TooLargeError, match="make 300 intervals after 20 s"):
        solve({"ab": 1}, [flow("a", "b", startS=20 + number / 100) for number in range(300)])


def test_connections_share_the_access_links_of_a_named_host_each_way():
    flows = [
        flow("a", "b", fromHost="h", count=3),
        flow("a", "c", fromHost="h"),
        flow("b", "a", toHost="h", count=2),
        flow("a", "b", count=2),
    ]
    best = solve({"ab": 1000, "ac": 1000}, flows, access={"mbps": 10, "upMbps": 8, "delayMs": 1})
    assert best.rates_mbps == close((2, 2, 2, 2, 5, 5, 8, 8))
