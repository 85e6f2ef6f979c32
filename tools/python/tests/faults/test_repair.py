"""Transfers that outlive a switch, a partition and a move of their host."""

from unittest.mock import ANY

from support.system import (
    await_paths,
    connect,
    counters,
    diamond,
    finish,
    intents,
    paths,
    progress,
    steered_rules,
    subflows,
    until,
)


def test_switch_that_goes_down_and_comes_back(make_network):
    network = make_network(diamond(mbps=10))
    network.controller.configure(policy="shortest")
    transfer = connect(network, mbps=2)
    await_paths(network, "124")

    network.set_switch("2", up=False)
    await_paths(network, "134")
    progress(transfer)
    off = network.fabric.device_id("2")
    warned = {"kind": "switchDown", "problem": f"The switch {off} is down.", "advice": ANY}
    until("the warning", lambda: warned in network.controller.status()["problems"])
    drawn = network.controller.ask("GET", "topology")
    assert ([each["id"] for each in drawn["switches"] if not each["up"]], len(drawn["downLinks"])) == ([off], 2)
    until("the old intents to go", lambda: {each.get("state") for each in intents(network)} == {"INSTALLED"})
    until("the old rules to go", lambda: len(steered_rules(network)) == 4)

    network.set_switch("2", up=True)
    network.controller.await_status("the switch's return", links=8, plainRulesPending=0)
    assert warned not in network.controller.status()["problems"]
    assert network.controller.ask("GET", "topology")["downLinks"] == []
    network.set_switch("3", up=False)
    await_paths(network, "124")
    progress(transfer)
    finish(transfer)
    assert counters(network)["internalError"] == 0


def test_traffic_resumes_after_a_partition(make_network):
    network = make_network(diamond())
    transfer = connect(network)
    await_paths(network, "124", "134")

    for far in "23":
        network.set_link("1", far, up=False)
    until("the subflows to be cut off", lambda: len(subflows(network, "idle")) == 2)
    sent = network.counters("client", "1").packets
    until("retransmissions to go nowhere", lambda: network.counters("client", "1").packets >= sent + 2)
    network.set_link("1", "3", up=True)
    progress(transfer, 500_000)
    until("the subflows to be steered again", lambda: set(paths(network)) == {"134"})
    assert len(network.controller.connections()) == 1
    assert counters(network)["plainFlows"] == 0
    finish(transfer)


def test_either_host_may_move(make_network):
    network = make_network(diamond(mbps=10))
    network.controller.configure(policy="shortest")
    transfer = connect(network, mbps=2)
    await_paths(network, "124")

    network.move_host(transfer.server, "3")
    await_paths(network, "13")
    progress(transfer)
    network.move_host(transfer.client, "4")
    await_paths(network, "43")
    progress(transfer)
    finish(transfer)
