"""What the simulator knows of real TCP: headers, slow start, queues, round trips and delivery in order."""

import json

import pytest
from pytest import approx

from scmptcp import scenario
from scmptcp.sim import optimum, runner

pytestmark = pytest.mark.tools

PAYLOAD = 1424 / 1514
FULL_MBPS = 24 * PAYLOAD
ROUND_TRIP_S = 0.1


def network(connections, delays_ms=None):
    """Links of 24 Mbit/s. By default there is one, from a to b, and a round trip takes 100 ms."""
    links = [{"a": a, "b": b, "mbps": 24, "delayMs": ms} for (a, b), ms in (delays_ms or {"ab": 48}).items()]
    document = {"topology": {"links": links}, "access": {"mbps": 1000, "delayMs": 1}, "maxSubflows": 2, "durationS": 9}
    return scenario.parse(json.dumps({**document, "connections": connections}).encode(), "test.json")


def flow(sender="a", receiver="b", **keys):
    return {"from": list(sender), "to": list(receiver), **keys}


SCENARIOS = {
    "alone": network([flow()]),
    "demand": network([flow(demandMbps=4), flow(), flow(sizeBytes=1000)]),
    "near and far": network([flow(), flow("c")], {"ab": 8, "ca": 200}),
    "both ways": network([flow(), flow("b", "a")]),
    "sizes": network([flow(sizeBytes=size, startS=2 * i) for i, size in enumerate((1000, 40_000, 80_000, 10**9))]),
    "shared host": network([flow(fromHost="h", accessMbps=8, count=4)]),
    "crumbs": network([flow(sizeBytes=100, startS=7, fromHost="h", toHost="s", count=300)]),
    "behind bulk": network([flow(), flow(sizeBytes=1000, startS=5)]),
    "one subflow": network([flow(sizeBytes=5_000_000)], {"ab": 8, "cb": 250, "ca": 250}),
    "and a slow one": network([flow("ac", sizeBytes=5_000_000)], {"ab": 8, "cb": 250, "ca": 250}),
}


@pytest.fixture(scope="module")
def played():
    jobs = [runner.Job(each, "shortest", bound=True) for each in SCENARIOS.values()]
    return dict(zip(SCENARIOS, runner.run(jobs), strict=True))


def column(result, key):
    return [each.get(key) for each in result["connections"]]


def test_rates_the_optimum_and_the_bound_are_goodput(played):
    assert played["alone"]["totalMbps"] == approx(FULL_MBPS, abs=0.01)
    result, rates = played["demand"], [4, FULL_MBPS - 4, 0]
    assert column(result, "mbps") == approx(rates, abs=0.01)
    assert optimum.solve(SCENARIOS["demand"]).rates_mbps == approx(rates, rel=0.002)
    assert result["bound"]["geometricMeanMbps"] == approx(result["geometricMeanMbps"], rel=0.01)
    assert result["worstMbps"] == 4


def test_acknowledgements_take_room_from_data_that_goes_their_way(played):
    assert column(played["both ways"], "mbps") == approx([FULL_MBPS * (1 - 0.022)] * 2, abs=0.01)


def test_a_long_round_trip_gets_less_though_the_queue_evens_it_out(played):
    near, far = column(played["near and far"], "mbps")
    assert near + far == approx(FULL_MBPS, abs=0.01)
    assert 2 < near / far < 5


def test_each_doubling_of_a_short_flow_costs_a_round_trip(played):
    *times_s, endless = column(played["sizes"], "completionS")
    # The handshake, the windows of 10, 20 and 40 segments that are needed, and the last one's way.
    assert times_s == approx([rounds * ROUND_TRIP_S for rounds in (1.5, 2.5, 3.5)], abs=0.02)
    assert endless is None
    *whole, part = column(played["sizes"], "bytes")
    assert whole == [1000, 40_000, 80_000]
    assert 2 < part * 8e-6 / FULL_MBPS < 3


def test_transfers_of_one_host_share_its_link_in_the_bound_too(played):
    result = played["shared host"]
    assert [result["geometricMeanMbps"], result["bound"]["geometricMeanMbps"]] == approx([2 * PAYLOAD] * 2, rel=0.01)


def test_flows_that_end_within_their_first_window_count(played):
    result = played["crumbs"]
    assert result["totalMbps"] == approx(300 * 100 * 8e-6 / 3, rel=0.02)
    assert (set(column(result, "mostSubflows")), set(column(result, "longestOutageS"))) == ({1}, {0})


def test_a_short_flow_waits_in_the_queue_of_a_bulk_one(played):
    assert column(played["behind bulk"], "completionS")[1] > 1.5 * ROUND_TRIP_S + 0.1


def test_the_application_waits_for_the_slowest_subflow(played):
    [alone_s], [with_slow_s] = (column(played[name], "completionS") for name in ("one subflow", "and a slow one"))
    assert alone_s == approx(5 * 8 / FULL_MBPS, abs=0.1)
    assert with_slow_s > alone_s + 0.1
