"""The warnings about hosts, and the reasons for plain TCP, with Linux's own handshakes."""

import json

from support.system import counters, diamond, finish, progress, until

from scmptcp.scenario import Link

PORT = 5001


def warnings(network):
    return [(each["kind"], each["problem"]) for each in network.controller.status()["problems"]]


def plain_cause(network, client, server):
    """Of a short transfer's first flow. The client is given one port, since no listing has a plain flow's."""
    ends = f"{client.address()}:{PORT} {server.address()}:{PORT}"

    def judged():
        """The transfer does not wait for the controller to read the copies of its handshake."""
        [flow] = json.loads(network.controller.onos.cli(f"scmptcp:explain -j {ends}"))["flows"]
        return flow["plainCause"] not in ("notSeen", "handshakeIncomplete") and flow

    return until("the handshake to be judged", judged)["plainCause"]


def test_healthy_transfers_raise_no_warning(make_network):
    network = make_network([*diamond(), Link("5", "4", 2, 300)])
    client, server = network.add_host("client", ["1"]), network.add_host("server", ["4"])
    brief = network.add_host("brief", ["1", "5"], agent=False)

    def join_came_too_late():
        """The transfer ends while its join is on the slow link, and the server then resets that."""
        assert network.transfer(brief, server, size_bytes=20_000).intact
        return counters(network)["handshakeReset"]

    until("a join to be reset", join_came_too_late)
    seen = warnings(network)
    transfer = network.start_transfer(client, server)
    until("a second subflow", lambda: len(transfer.subflows()) == 2)
    for _ in range(15):
        progress(transfer)
        seen += warnings(network)
    finish(transfer)
    assert seen == []


def test_server_that_refuses_joins_is_named(make_network):
    network = make_network(diamond())
    client, server = network.add_host("client", ["1"]), network.add_host("server", ["4"], agent=False)
    # With an endpoint of its own, the lab leaves its limits alone.
    server.run("ip", "mptcp", "endpoint", "add", server.address())
    server.run("ip", "mptcp", "limits", "set", "subflows", "0")
    transfer = network.start_transfer(client, server)
    [(kind, problem)] = until("a warning", lambda: warnings(network))
    assert kind == "joinsRefused" and problem.startswith(f"{server.address()} ")
    assert server.counter("MPTcpExtMPJoinSynRx") > 0
    # The agent tries again, and each join stands until the server's reset arrives.
    until("a single subflow", lambda: len(transfer.subflows()) == 1)
    finish(transfer)

    server.run("ip", "mptcp", "limits", "set", "subflows", "8")

    def is_cured():
        """It takes a join that begins after the last refusal has been judged, which can be seconds later."""
        assert network.transfer(client, server, size_bytes=2_000_000).intact
        return not warnings(network)

    until("the warning to go", is_cured)


def test_plain_tcp_is_explained_and_only_a_stripper_is_warned_of(make_network):
    network = make_network(diamond())
    found = {}

    def play(name, hook=None, rule=None, at_server=False, **plan):
        client, server = (network.add_host(name + at, [at], agent=False) for at in "14")
        client.run("sysctl", "-w", f"net.ipv4.ip_local_port_range={PORT} {PORT}")
        suspect = server if at_server else client
        if rule:
            chain = f"chain c {{ type filter hook {hook} priority 0; {rule} reset tcp option mptcp; }}"
            suspect.run("nft", "-f", "-", stdin=f"table ip t {{\n{chain}\n}}\n")
        before = warnings(network)
        assert network.transfer(client, server, size_bytes=20_000, port=PORT, **plan).intact
        cause = plain_cause(network, client, server)
        new = [
            (kind, f" {suspect.address()} " in text) for kind, text in warnings(network) if (kind, text) not in before
        ]
        found[name] = cause, new

    play("tcp", mptcp=False)
    play("syn", "output", "tcp flags syn")
    play("ack", "output", "tcp flags & syn == 0")
    play("synack", "output", "tcp flags syn", at_server=True)
    play("inward", "input", "tcp flags syn", at_server=True)
    named = [("optionsStripped", True)]
    assert found == {
        "tcp": ("notOffered", []),
        "syn": ("optionStripped", named),
        "ack": ("optionStripped", named),
        "synack": ("optionStripped", named),
        # From the wire, this one is a server without MPTCP.
        "inward": ("synAckWithoutOption", []),
    }
