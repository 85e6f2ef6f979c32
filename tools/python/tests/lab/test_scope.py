"""Which TCP flows are watched."""

from support.system import diamond, finish, intents, progress, until

from scmptcp.lab.controller import COMPONENT


def test_scope_and_a_refused_setting(make_network):
    network = make_network(diamond(mbps=10))
    controller = network.controller
    client, server = network.add_host("client", ["1"]), network.add_host("server", ["4"])
    controller.configure(scopePrefixes=f"{server.address()}/24,2001:db8::/32", scopePorts="7000")

    def watching():
        rules = network.fabric.ovs.ofctl("dump-flows", network.bridge("1")).splitlines()
        return [rule for rule in rules if "2001:db8::/32" in rule]

    until("the scope's rules", lambda: (rules := watching()) and all("=7000" in rule for rule in rules))
    controller.await_status("the old scope's rules to go", plainRulesPending=0)

    controller.onos.configure(COMPONENT, policy="best")
    until("the refusal", lambda: controller.status()["warnings"] and controller.settings()["policy"] == "utility")
    controller.configure(policy="utility")
    until("the warning to go", lambda: not controller.status()["warnings"], 20)

    controller.configure(scopePorts="7000,http")
    [warning] = until("the refusal", lambda: controller.status()["warnings"])
    assert "scopePorts: 'http' is not a whole number from 1 to 65535" in warning
    until("the old value", lambda: controller.settings()["scopePorts"] == "7000")

    outside = network.start_transfer(client, server, port=7001, demand_mbps=2)
    progress(outside)
    assert (controller.connections(), intents(network)) == ([], [])
    inside = network.start_transfer(client, server, port=7000, demand_mbps=2)
    progress(inside)
    assert [each["serverToken"] for each in controller.connections()] == [inside.server_token]
    finish(outside, inside)
