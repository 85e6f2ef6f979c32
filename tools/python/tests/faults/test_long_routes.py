"""Routes that travel in the frames, on a line that is longer than one label, with a switch of high degree in it."""

import itertools
from collections import Counter

import pytest
from support import pcap
from support.system import finish, progress, steered_rules, until

from scmptcp.lab.network import HostSpec, Network
from scmptcp.lab.tracing import Tracer
from scmptcp.scenario import Link

LINE = [f"s{number}" for number in range(40)]
LEAVES = [f"leaf{number}" for number in range(6)]
HUB = LINE[2]
PLACES = {"origin": LINE[0], "near": LEAVES[-1], "far": LINE[24], "farthest": LINE[-1]}
FULL_FRAME_BYTES = 1514


@pytest.fixture(scope="module")
def network(lab_logs, shared_controller):
    links = [Link(a, b, 10, 0) for a, b in [*itertools.pairwise(LINE), *((HUB, leaf) for leaf in LEAVES)]]
    folder = lab_logs / "long_routes"
    folder.mkdir(exist_ok=True)
    try:
        with Network(links, shared_controller, log_dir=folder) as built:
            shared_controller.configure(policy="shortest")
            built.add_hosts([HostSpec(name, [at], 2, ipv6=True, agent=False) for name, at in PLACES.items()])
            yield built
    finally:
        shared_controller.reset()


def rules_in(network, switches):
    dumps = {name: network.fabric.ovs.ofctl("--no-stats", "dump-flows", network.bridge(name)) for name in switches}
    return {name: set(dump.splitlines()) for name, dump in dumps.items()}


@pytest.mark.parametrize(
    ("target", "ipv6", "hops", "rules"), [("near", True, 3, 4), ("far", False, 24, 4), ("farthest", True, 39, 6)]
)
def test_hosts_get_full_frames_as_they_were_sent(network, tmp_path, target, ipv6, hops, rules):
    client, server = network.hosts["origin"], network.hosts[target]
    ends = [network.capture(PLACES[name], name, tmp_path / f"{name}.pcap", "tcp") for name in ("origin", target)]
    transfer = network.start_transfer(client, server, ipv6=ipv6)
    progress(transfer, 20_000)
    [flow] = transfer.subflows()

    def ways():
        tracer = Tracer(network)
        found = tracer.trace(client, flow), tracer.trace(server, flow.backwards())
        return all(found) and found

    assert [len(way) for way in until("the flow's rules", ways)] == [hops + 1] * 2
    assert len(steered_rules(network)) == rules
    progress(transfer)
    finish(transfer)
    until("its rules to go", lambda: not steered_rules(network))

    sent, received = (Counter(each.frame for each in pcap.segments(capture.stop())) for capture in ends)
    assert sent == received
    assert max(map(len, received)) == FULL_FRAME_BYTES


def test_switches_between_hosts_get_no_rule_for_a_new_host_or_its_flows(network):
    between = [LINE[1], HUB, *LEAVES[1:-1]]
    before = rules_in(network, between)

    newcomer = network.add_host("newcomer", [LEAVES[0]], agent=False)
    transfers = [network.start_transfer(newcomer, network.hosts[name], demand_mbps=1) for name in ("origin", "near")]
    until("their rules", lambda: len(steered_rules(network)) == 8)

    assert rules_in(network, between) == before
    finish(*transfers)
