"""Connections that are already running: commands, the relay, adjustment and repair."""

import pytest
from support.system import (
    await_paths,
    command,
    connect,
    counters,
    diamond,
    finish,
    paths,
    progress,
    subflows,
    until,
)

from scmptcp.errors import LauncherError


def ports(transfer):
    return [each.src_port for each in transfer.subflows()]


@pytest.mark.parametrize("download", [False, True], ids=["upload", "download"])
def test_host_opens_and_closes_subflows_on_command(make_network, download):
    network = make_network(diamond(mbps=10))
    transfer = connect(network, download=download, mbps=2)
    progress(transfer)
    [first] = ports(transfer)
    with pytest.raises(LauncherError, match="last subflow"):
        command(network, "close", first)

    command(network, "open", first)
    until("a second subflow", lambda: len(ports(transfer)) == len(subflows(network)) == 2)
    command(network, "close", first)
    until("the first to close", lambda: first not in ports(transfer))
    until("the controller to see both effects", lambda: counters(network)["commandConfirmed"] == 2)
    progress(transfer)
    finish(transfer)

    assert transfer.client.agent_counters()["commands_obeyed"] == 2


def test_command_waits_for_an_idle_connection(make_network):
    network = make_network(diamond(mbps=10))
    network.controller.configure(idleTimeoutS=2)
    transfer = connect(network, mbps=2)
    progress(transfer)
    transfer.paused = True
    until("the connection to be idle", lambda: subflows(network, "idle"))

    command(network, "open", ports(transfer)[0])
    assert counters(network)["commandSent"] == 0
    transfer.paused = False
    until("a second subflow", lambda: len(ports(transfer)) == 2)
    finish(transfer)


def test_receiver_relays_a_refusal_when_answers_go_round_the_controller(make_network):
    # The join takes long enough on this link for its last switch to be told to hand it over.
    network = make_network(diamond(delay_ms=100)[:1])
    network.controller.configure(policy="lba")
    client, server = network.add_host("client", ["1", "1"]), network.add_host("server", ["2"])
    # This sends the server's TCP straight onto the link, so that no copy is made of it.
    match = [{"type": "ETH_SRC", "mac": server.interfaces[0].mac}, {"type": "ETH_TYPE", "ethType": "0x800"}]
    bypass = {
        "priority": 30_500,
        "isPermanent": True,
        "selector": {"criteria": match},
        "treatment": {"instructions": [{"type": "OUTPUT", "port": "1"}]},
    }
    network.controller.onos.rest("POST", f"flows/{network.fabric.device_id('2')}", bypass)
    until("the bypass", lambda: "priority=30500" in network.fabric.ovs.ofctl("dump-flows", network.bridge("2")))

    transfer = network.start_transfer(client, server)
    until("the refusal", lambda: client.agent_counters()["subflows_refused"] == 1)
    until("the subflow's end", lambda: len(transfer.subflows()) == 1)
    finish(transfer)

    assert (counters(network)["relayed"], server.agent_counters()["relays_accepted"]) == (1, 1)


def test_subflows_that_share_a_bottleneck_are_separated(make_network):
    network = make_network(diamond())
    network.controller.configure(policy="shortest")
    client = network.add_host("client", ["1"], agent=False)
    transfer = network.start_transfer(client, network.add_host("server", ["4", "4"], agent=False))
    await_paths(network, "124", "124")

    network.controller.configure(policy="lba-adjust")
    await_paths(network, "124", "134")
    until("data on the new path", lambda: network.counters("3", "4").octets > 100_000)
    # A move counts once its old rules have gone, and not at all if the flow ends first.
    until("the move to end", lambda: counters(network)["moved"])
    finish(transfer)

    assert counters(network)["moved"] == 1


def test_cut_link_is_repaired_the_surplus_subflow_closed_and_the_healed_path_used_again(make_network):
    network = make_network(diamond())
    network.controller.configure(policy="lba-adjust", holdDownS=1)
    transfer = connect(network)
    await_paths(network, "124", "134")
    progress(transfer)

    network.set_link("1", "2", up=False)
    until("the repair", lambda: counters(network)["repaired"] == 1)
    assert set(paths(network)) == {"134"}
    until("one subflow to be closed", lambda: len(ports(transfer)) == 1)
    network.set_link("1", "2", up=True)
    await_paths(network, "124", "134")
    progress(transfer)
    finish(transfer)
