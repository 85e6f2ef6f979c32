"""The faults that the lab can cause, as ONOS and the hosts see them."""

from support.system import diamond

from scmptcp.lab import processes


def port_state(network, at, towards):
    return processes.output("ip", "link", "show", network.wire(at, towards).ends[at].name)


def test_a_switch_goes_and_returns_and_a_host_moves(make_network, controller):
    network = make_network(diamond())
    client, server = network.add_host("client", ["1"], agent=False), network.add_host("server", ["4"], agent=False)

    network.set_switch("2", up=False)
    controller.await_status("the switch to go", switches=3, links=4)
    assert "actions=" not in network.fabric.ovs.ofctl("dump-flows", network.bridge("2"))
    assert "NO-CARRIER" in port_state(network, "1", "2")

    network.set_link("2", "4", up=False)
    network.set_switch("2", up=True)
    controller.await_status("the switch to return, without its cut link", switches=4, links=6)
    assert "NO-CARRIER" in port_state(network, "4", "2")

    network.move_host(server, "2")
    [place] = controller.onos.rest("GET", f"hosts/{server.interfaces[0].mac}/None")["locations"]
    assert place["elementId"] == network.fabric.device_id("2")
    assert network.transfer(client, server, size_bytes=50_000).intact
    assert network.counters("2", "server").octets > 50_000
