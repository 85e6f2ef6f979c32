"""The patched kernel as a host among real switches, under the real controller."""

import socket

import pytest
from support.agent_hosts import PORT, traffic
from support.system import await_paths, command, counters, diamond, subflows, until

from scmptcp.kernel import suite

SOCKET_TIMEOUT_S = 60


@pytest.mark.parametrize(("kind", "ipv6"), [("upload", False), ("download", True)], ids=["upload", "download-ipv6"])
def test_the_controller_opens_and_closes_its_subflows_during_a_transfer(make_network, lab_logs, kind, ipv6):
    # Imported late, like the fixtures' own parts of the lab.
    from scmptcp.lab import emulated

    network = make_network(diamond())
    network.controller.configure(policy="lba")
    client, server = (
        network.add_host("client", ["1"], agent=False, ipv6=ipv6),
        network.add_host("server", ["4"], ipv6=ipv6),
    )
    mptcp = (socket.AF_INET6 if ipv6 else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP)
    with server.namespace():
        listener = socket.socket(*mptcp)

    with listener, emulated.take_over(client, suite.patched_kernel(), lab_logs / f"console-{kind}.log") as guest:

        def ports():
            rows = guest.output("ss", "-Htn", "state", "established").splitlines()
            return {int(row.split()[2].rsplit(":", 1)[1]) for row in rows}

        def known():
            return {each["srcPort"] for each in subflows(network)}

        def agreed(count):
            """The subflows' ports, once the guest and the controller know of the same ones and data has flowed."""
            try:
                found = until(f"{count} subflows", lambda: len(now := ports()) == count and now == known() and now)
            finally:
                print(ports(), network.controller.connections(), counters(network))
            goal = len(arrived) + 4
            until("more data", lambda: len(arrived) >= goal)
            return found

        guest.home.write("/proc/sys/net/mptcp/scmptcp_enabled", "1")
        listener.bind(("", PORT))
        listener.listen()
        near = guest.home.socket(*mptcp)
        for each in (listener, near):
            each.settimeout(SOCKET_TIMEOUT_S)
        near.connect((server.address(ipv6=ipv6), PORT))
        far, (_, first, *_) = listener.accept()
        far.settimeout(SOCKET_TIMEOUT_S)
        with far, traffic(near, far, kind) as arrived:
            # The controller's own order, in the handshake or just after it.
            await_paths(network, "124", "134")
            [second] = agreed(2) - {first}
            # lba might refuse the new join, for the load that the closed subflow has left in the counters.
            network.controller.configure(policy="shortest")
            command(network, "close", first)
            assert agreed(1) == {second}
            command(network, "open", second)
            assert first not in agreed(2)
            signed = 3 - counters(network)["injected"]
            until("the controller to see the effects", lambda: counters(network)["commandConfirmed"] == signed)
        rows = map(str.split, guest.output("nstat", "--ignore", "--noupdate").splitlines()[1:])
        counted = {name: int(value) for name, value, _ in rows}

    assert (counted["MPTcpExtScCmdObeyed"], counted["MPTcpExtScSubflowClosed"]) == (3, 1)
