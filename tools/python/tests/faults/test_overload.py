"""Floods, full tables and churn, on real switches."""

import re
from pathlib import Path

from support.system import counters, finish, intents, progress, steered_rules, until

from scmptcp.bench import overload, soak
from scmptcp.scenario import Link

UNUSED_OAR = Path()
STEER_TABLE = 47


def problems(network, kind):
    return [each["problem"] for each in network.controller.ask("GET", "status")["problems"] if each["kind"] == kind]


def test_floods_cost_only_copies_and_the_others_stay_steered(make_network, controller):
    from scmptcp.bench import overload_worker

    network = make_network(overload_worker.SQUARE)
    # So that a flood which any machine can send is well over its port's meter.
    controller.configure(maxPortRate=500)
    bench = overload_worker.Bench(network, controller)
    result = overload_worker.play(network, controller, bench, overload.Job(2000, 2, 40, True, UNUSED_OAR))

    assert (result["survivorsShare"], result["steeredShare"], result["recovered"]) == (1, 1, True), result
    assert result["during"]["flows"] == 40
    # A class that was renamed would count as an empty table for ever.
    assert all(result["during"]["tables"].values()), result["during"]
    meters = network.fabric.ovs.ofctl("meter-stats", network.bridge("1"))
    assert max(map(int, re.findall(r"\bpacket_count:(\d+)", meters))) > result["flood"]["syns"] / 2, "copies were cut"

    for forge in ("addresses", "stations", "destinations"):
        flood = bench.flood(1000, 40, forge=forge)
        flood.start()
        until("the flood", lambda flood=flood: flood.sent > 500)
        assert bench.connect(bench.bystanders, 4, 0)["steered"] == 4
        assert bench.connect([(bench.offender, bench.victim)], 1, 0)["opened"] == 1
        flood.stop()
    assert not any("198.18." in rule for rule in steered_rules(network))
    assert counters(network)["internalError"] == 0
    bench.close()


def test_full_switch_is_named_and_its_traffic_takes_plain_routes(make_network, controller):
    network = make_network([Link("1", "2", 20, 1), Link("2", "3", 20, 1)])
    client, server = (network.add_host(name, [at], agent=False) for name, at in (("client", "1"), ("server", "3")))
    ovs, last = network.fabric.ovs, network.bridge("3")
    room = ovs.ofctl("dump-flows", last, f"table={STEER_TABLE}").count("cookie=") + 2
    table = ["--id=@table", "create", "Flow_Table", f"flow_limit={room}", "overflow_policy=refuse"]
    ovs.vsctl("--", *table, "--", "set", "Bridge", last, f"flow_tables:{STEER_TABLE}=@table")

    transfers = []
    for _ in range(4):
        transfers.append(network.start_transfer(client, server, demand_mbps=1))
        progress(transfers[-1], 20_000)
    [problem] = until("the warning", lambda: problems(network, "tableFull"))
    assert network.fabric.device_id("3") in problem and "about 4 rules of flows" in problem
    # Two flows fit, each with two rules in both end switches. Nothing stays of the refused.
    until("only whole flows to have rules", lambda: (len(steered_rules(network)), len(intents(network))) == (8, 4))
    assert counters(network)["installFailed"] >= 1
    finish(*transfers)

    until("the warning to go", lambda: not problems(network, "tableFull") and not steered_rules(network))
    again = network.start_transfer(client, server, demand_mbps=1)
    until("a new flow to be steered", lambda: len(steered_rules(network)) >= 4)
    finish(again)
    assert counters(network)["internalError"] == 0


def test_short_soak_leaves_nothing(make_network, controller, tmp_path):
    from scmptcp.bench import soak_worker

    network = make_network(soak_worker.LATTICE)
    job = soak.Job(seconds=4, seed=1, oar=UNUSED_OAR, idle_s=1)
    result = soak.summarise(soak_worker.Soak(network, controller, job, tmp_path).play())

    assert result["faults"] == []
    assert result["flaps"] >= 1 and result["counters"]["joins"] >= 1
    [during] = result["samples"]
    assert during["errors"] == []
    assert len((tmp_path / soak.SAMPLES_FILE).read_text().splitlines()) == 3
