"""What is left when flows end, and what happens to those that only pause."""

import pytest
from support.system import counters, diamond, finish, intents, paths, progress, steered_rules, subflows, until


@pytest.fixture(autouse=True)
def without_adjustment(controller):
    """These tests count subflows, which the default policy may add to."""
    controller.configure(policy="lba")


def test_idle_connection_carries_on_and_a_closed_one_leaves_nothing(make_network):
    network = make_network(diamond())
    controller = network.controller
    controller.configure(idleTimeoutS=2)
    transfer = network.start_transfer(network.add_host("client", ["1"]), network.add_host("server", ["4"]))
    until("two subflows", lambda: paths(network) == ["124", "134"])
    until("their intents and rules", lambda: intents(network) and steered_rules(network))

    transfer.paused = True
    until("the rules to go", lambda: len(subflows(network, "idle")) == 2 and not intents(network))
    until("the switches to follow", lambda: not steered_rules(network))
    transfer.paused = False
    until("the subflows to be steered again", lambda: paths(network) == ["124", "134"])
    progress(transfer)
    assert len(controller.connections()) == 1
    assert counters(network)["plainFlows"] == 0

    controller.configure(idleTimeoutS=3600)
    finish(transfer)
    controller.await_status("the record to go", connections=0, flows=0)
    until("no intent or rule", lambda: not intents(network) and not steered_rules(network))
    assert counters(network)["internalError"] == 0


def test_transfer_outlives_the_application(make_network):
    network = make_network(diamond())
    onos = network.controller.onos
    transfer = network.start_transfer(network.add_host("client", ["1"]), network.add_host("server", ["4"]))
    until("two subflows", lambda: len(paths(network)) == 2)

    onos.rest("DELETE", "applications/org.scmptcp.app/active")
    until("the rules to go", lambda: not intents(network) and not steered_rules(network))
    progress(transfer)
    onos.rest("POST", "applications/org.scmptcp.app/active")
    until("the flows to be steered again", lambda: steered_rules(network))
    progress(transfer)
    finish(transfer)
