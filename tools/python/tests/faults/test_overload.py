"""Floods, full tables and churn, on real switches."""

from pathlib import Path

from support.system import counters, finish, intents, pinned_rules, progress, until

from scmptcp.bench import overload, soak
from scmptcp.scenario import Link

UNUSED_OAR = Path()


def problems(network, kind):
    return [each["problem"] for each in network.controller.ask("GET", "status")["problems"] if each["kind"] == kind]


def test_floods_are_diverted_and_the_others_stay_steered(make_network, controller):
    from scmptcp.bench import overload_worker

    network = make_network(overload_worker.SQUARE)
    bench = overload_worker.Bench(network, controller)
    controller.configure(divertS=2)
    result = overload_worker.play(network, controller, bench, overload.Job(2000, 2, 40, True, UNUSED_OAR))

    assert (result["survivorsShare"], result["steeredShare"], result["recovered"]) == (1, 1, True), result
    assert result["counters"]["diverted"] == 1
    assert "sourceDiverted" in result["during"]["warnings"]
    assert bench.offender.address() in result["events"][0]
    assert result["during"]["tables"]["diversions"] == 1

    def rules():
        return network.fabric.ovs.ofctl("dump-flows", network.bridge("1")).splitlines()

    def await_hits(*words):
        def hits():
            found = [rule for rule in rules() if all(word in rule for word in words)]
            return sum(int(rule.split("n_packets=")[1].split(",")[0]) for rule in found)

        until(f"a rule with {words} to take the flood", lambda: hits() > 200)

    controller.configure(divertS=600, maxStationRate=20, maxPortRate=30)
    mac = bench.offender.interfaces[0].mac
    for forge, name, words in (
        ("addresses", mac, (f"dl_src={mac}", "actions=output")),
        ("destinations", "the port", ("priority=6,", "actions=drop")),
    ):
        flood = bench.flood(1000, 40, forge=forge)
        flood.start()
        await_hits(*words)
        assert bench.connect(bench.bystanders, 4, 0)["steered"] == 4
        flood.stop()
        assert any(f"from {name}" in problem for problem in problems(network, "sourceDiverted"))
    own = bench.connect([(bench.offender, bench.victim)], 1, 0)
    assert (own["opened"], own["steered"]) == (1, 0)

    bench.close()
    controller.stop_application()
    until("the detours to go", lambda: not any("priority=30500" in r or "priority=6," in r for r in rules()))


def test_full_switch_is_named_and_its_traffic_takes_plain_routes(make_network, controller):
    network = make_network([Link("1", "2", 20, 1), Link("2", "3", 20, 1)])
    client, server = (network.add_host(name, [at], agent=False) for name, at in (("client", "1"), ("server", "3")))
    ovs, middle = network.fabric.ovs, network.bridge("2")
    room = ovs.ofctl("dump-flows", middle).count("cookie=") + 5
    table = ["--id=@table", "create", "Flow_Table", f"flow_limit={room}", "overflow_policy=refuse"]
    ovs.vsctl("--", *table, "--", "set", "Bridge", middle, "flow_tables:0=@table")

    transfers = []
    for _ in range(4):
        transfers.append(network.start_transfer(client, server, mptcp=False, demand_mbps=1))
        progress(transfers[-1], 20_000)
    [problem] = until("the warning", lambda: problems(network, "tableFull"))
    assert network.fabric.device_id("2") in problem and "about 4 pinned rules" in problem
    # Two flows fit, each with two rules in three switches. Nothing stays of the refused.
    until("only whole flows to have rules", lambda: (len(pinned_rules(network)), len(intents(network))) == (12, 4))
    assert counters(network)["installFailed"] >= 1
    finish(*transfers)

    controller.configure(idleTimeoutS=1)
    until("the warning to go", lambda: not problems(network, "tableFull") and not pinned_rules(network))
    again = network.start_transfer(client, server, mptcp=False, demand_mbps=1)
    until("a new flow to be pinned", lambda: len(pinned_rules(network)) >= 6)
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
    # A class that was renamed would count as an empty table for ever.
    assert all(count for table, count in during["tables"].items() if table != "diversions"), during
    assert len((tmp_path / soak.SAMPLES_FILE).read_text().splitlines()) == 3
