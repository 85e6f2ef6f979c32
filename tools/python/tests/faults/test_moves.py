"""Forced moves of one subflow, on real switches."""

import itertools
from collections import Counter

from support import pcap
from support.system import command, counters, finish, progress, until

from scmptcp.errors import LauncherError
from scmptcp.scenario import Link

# The first two share the links 2-3 and 4-5, in opposite orders.
PATHS = ("123456", "145236", "16", "1326", "1236")


def test_100_moves_drop_no_packet_in_a_switch(make_network, tmp_path):
    network = make_network([Link(a, b, 20, 5) for a, b in itertools.combinations("123456", 2)])
    network.controller.configure(policy="lba")
    client, server = (network.add_host(name, [at], mbps=2) for name, at in (("client", "1"), ("server", "6")))
    entry, exit_ = (
        network.capture(at, host, tmp_path / f"{host}.pcap", "tcp") for at, host in (("1", "client"), ("6", "server"))
    )
    transfer = network.start_transfer(client, server)
    progress(transfer)
    [subflow] = transfer.subflows()

    def start(path):
        try:
            command(network, "reroute", subflow.src_port, *map(network.fabric.device_id, path))
        except LauncherError as error:
            assert "still changing" in str(error)
            return False
        return True

    def ended(number):
        counted = counters(network)
        ends = [counted[name] for name in ("moved", "moveFailed", "repaired")]
        return ends if sum(ends) >= number else None

    for number, path in enumerate(itertools.islice(itertools.cycle(PATHS), 100), 1):
        before = network.counters(path[-2], "6").octets
        until("the move to start", lambda path=path: start(path))
        ends = until("its end", lambda number=number: ended(number))
        assert ends == [number, 0, 0], network.controller.onos.cli("scmptcp:events")
        until("its use", lambda path=path, before=before: network.counters(path[-2], "6").octets > before + 20_000)
    progress(transfer)
    finish(transfer)

    def seen(capture):
        return Counter(each.frame for each in pcap.segments(capture.path))

    # Each capture is on a switch's own port, and holds both directions.
    until("every segment that entered the network to have left it", lambda: seen(entry) == seen(exit_))
    assert sum(map(len, seen(entry).elements())) > 100 * 20_000
