"""A control channel of 250 ms each way, of which the application is not told."""

from support.system import counters, diamond, finish, progress, subflows, syn_retransmissions, until


def test_handshake_runs_ahead_and_its_command_follows(make_network):
    network = make_network(diamond(mbps=2), control_delay_ms=250)
    network.controller.configure(policy="lba")
    client, server = network.add_host("a", ["1"], mbps=10), network.add_host("b", ["4"], mbps=10)
    # While the ports are new, an ARP request would go through the controller.
    client.run("ping", "-c", "1", "-W", "20", server.address())
    transfer = network.start_transfer(client, server, demand_mbps=1)
    until("the ordered subflow", lambda: len(transfer.subflows()) == len(subflows(network)) >= 2)
    progress(transfer)
    finish(transfer)

    counted = counters(network)
    assert (counted["injected"], counted["fallback"], counted["unknownToken"]) == (0, 0, 0)
    assert counted["commandSent"] >= 1 and syn_retransmissions(network) == 0
    assert client.agent_counters()["commands_obeyed"] >= 1
