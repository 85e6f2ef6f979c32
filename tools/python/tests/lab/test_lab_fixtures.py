"""One ONOS can serve one network after another."""

from support.system import finish, progress

from scmptcp.lab.network import Network
from scmptcp.scenario import lattice
from scmptcp.waiting import wait_for


def test_a_reset_leaves_nothing_of_the_last_network_or_its_settings(controller, make_network):
    defaults = controller.settings()
    controller.configure(policy="shortest")
    with Network(lattice(2, 2, 2.5, 1), controller) as first:
        client, server = first.add_host("a", ["1"]), first.add_host("b", ["4"], agent=False)
        progress(first.start_transfer(client, server), 20_000)
        assert client.agent_counters()
        wait_for("the connection", controller.connections, 30)

    controller.reset()
    assert (controller.settings(), controller.connections()) == (defaults, [])
    wait_for("the intents to be purged", lambda: not controller.onos.rest("GET", "intents")["intents"], 30)

    second = make_network([], switches=["only"])
    client, server = (second.add_host(name, ["only"], ipv4=False, ipv6=True) for name in "ab")
    transfer = second.start_transfer(client, server, download=True)
    progress(transfer, 20_000)
    [connection] = wait_for("the connection", controller.connections, 30)
    finish(transfer)
    assert connection["serverToken"] == transfer.server_token
    assert second.switch_names(connection["subflows"][0]["path"]) == ["only"]
    assert controller.status()["policy"] == "utility"
