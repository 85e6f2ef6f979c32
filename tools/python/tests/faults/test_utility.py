"""What only the default policy does, on real switches and hosts."""

from support.system import await_paths, connect, counters, diamond, finish, paths, progress, subflows, until

from scmptcp.lab import windows


def test_lone_subflow_leaves_a_link_that_udp_has_filled(make_network):
    network = make_network(diamond())
    sender, receiver = (network.add_host(name, [at], agent=False) for name, at in (("a", "1"), ("b", "2")))
    transfer = connect(network, server_at="2", agent=False)
    await_paths(network, "12")
    progress(transfer)

    network.start_udp(sender, receiver, mbps=1.7, duration_s=120)
    await_paths(network, "1342")
    until("data on the new path", lambda: network.counters("3", "4").octets > 100_000)
    finish(transfer)
    assert counters(network)["moved"] == 1


def test_small_window_on_a_long_path_gets_more_subflows(make_network):
    network = make_network(diamond(mbps=20, delay_ms=50)[:1])
    client, server = (network.add_host(name, [at], mbps=20, max_subflows=4) for name, at in (("a", "1"), ("b", "2")))
    windows.clamp(client, server, 20)
    transfer = network.start_transfer(client, server)

    until("the subflows to be doubled twice", lambda: len(subflows(network)) == len(transfer.subflows()) == 4, 90)
    assert set(paths(network)) == {"12"}
    finish(transfer)
    assert [counters(network)[name] for name in ("askedForMore", "toldToOpen", "toldToClose")] == [0, 2, 0]
