"""Low delay on real switches. test_rest_actions.py and test_cli.py have the ways of giving classes."""

import socket

from support.system import connect, finish, paths, progress, until

from scmptcp.lab import sockets
from scmptcp.scenario import Link

EF = 46


def test_a_call_takes_the_quickest_path_and_bulk_leaves_that_of_a_ping(make_network):
    """The plain route is the direct link. The way by 2 is quicker."""
    network = make_network([Link("1", "3", 2, 20), Link("1", "2", 2, 5), Link("2", "3", 2, 5)])
    ask = network.controller.ask
    network.set_sflow(on=False)
    ask("PUT", "classes", {"classes": [{"name": "quick", "dscp": "EF", "lowDelay": True}]})
    network.controller.configure(policy="shortest")
    bulk = connect(network, server_at="3", agent=False)
    progress(bulk, 20_000)
    with bulk.client.namespace():
        call = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        ping = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP)
    with call, ping:
        for each in (call, ping):
            sockets.mark(each, EF)
        until("the bulk's rules", lambda: paths(network) == ["13"])
        network.controller.configure(policy="utility")

        def pinged_bulk_away():
            ping.sendto(bytes.fromhex("0800f7ff00000000"), (bulk.server.address(), 0))
            return paths(network) == ["123"]

        until("the bulk to leave the ping's path", pinged_bulk_away, 60)
        finish(bulk)

        def called():
            call.sendto(b"hello", (bulk.server.address(), 5004))
            return ask("GET", "flows")["flows"]

        [flow] = until("the call to be steered", called)
        assert (flow["class"], network.switch_names(flow["path"])) == ("quick", list("123"))
