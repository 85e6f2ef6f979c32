"""The launcher and the providers on three nodes, with the application out of the way."""

import json

import pytest
from support import onos_network
from support.nodes import patiently

from scmptcp.lab import processes


def test_each_node_has_the_application_and_a_clean_log(launcher, cluster):
    report = json.loads(launcher("start", "--json").stdout)
    assert [(each["id"], each["pid"]) for each in report["nodes"]] == [(n.address, n.pid) for n in cluster.nodes]
    for number, node in enumerate(cluster.nodes, 1):
        summary = json.loads(launcher("cli", "--node", str(number), "summary", "-j").stdout)
        assert (summary["node"], summary["nodes"]) == (f"127.0.0.{number}", 3)
        assert node.rest("GET", "applications/org.scmptcp.app")["state"] == "ACTIVE"
        assert node.log_errors() == []


def test_nothing_listens_beyond_loopback(cluster):
    lines = processes.output("ss", "--listening", "--tcp", "--udp", "--numeric", "--no-header").splitlines()
    addresses = {line.split()[4].rpartition(":")[0].removeprefix("[::ffff:").rstrip("]") for line in lines}
    assert addresses == {node.address for node in cluster.nodes}


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [("cli --node 4 summary", 2, "no node 4"), ("start --nodes 2", 1, "running with other options")],
)
def test_impossible_requests_are_refused(launcher, cluster, words, status, cause):
    done = launcher(*words.split())
    assert (done.returncode, cause in done.stderr) == (status, True), done.stderr


@pytest.fixture(scope="module")
def host(network):
    added = network.add_host("host", ["1"], agent=False)
    network.controller.stop_application()
    return added


def everywhere(cluster, what, probe):
    patiently(what, lambda: all(probe(node) for node in cluster.nodes))


def await_links(cluster, count):
    everywhere(cluster, f"{count} links", lambda node: len(onos_network.links(node)) == count)


def test_links_between_masters_follow_their_cable(cluster, network, host):
    masters = cluster.masters()
    assert len({masters[network.fabric.device_id(name)] for name in "124"}) == 3
    network.set_link("1", "2", up=False)
    await_links(cluster, 6)
    network.set_link("1", "2", up=True)
    await_links(cluster, 8)


def test_rules_counters_and_hosts_follow_the_master(cluster, network, host):
    device, [interface] = network.fabric.device_id("1"), host.interfaces
    port = network.fabric.ports[network.wire("host", "1").ends["1"].name]
    rules = [onos_network.Rules(node) for node in cluster.nodes]

    def send(frame):
        with host.namespace():
            onos_network.send(interface.name, frame)

    def received(node):
        [counted] = node.rest("GET", f"statistics/ports/{device}")["statistics"]
        return sum(each["packetsReceived"] for each in counted["ports"] if each["port"] == port.number)

    for turn, master in enumerate(cluster.nodes):
        cluster.set_master(device, master)
        # Added through a node that is not the master, and read through the remaining one.
        rules[turn - 1].add(onos_network.rule(device, 50_000 + turn, [], ("ETH_TYPE", "ethType", "0x800")))
        rules[turn - 2].await_added(turn + 1)
        before = received(master)
        for _ in range(7):
            send(onos_network.ipv4(interface.mac, host.address(), 253))
        patiently("the rule's count", lambda t=turn: [each["packets"] for each in rules[t - 2].all()] == [7] * (t + 1))
        everywhere(cluster, "the port's count", lambda node, before=before: received(node) >= before + 7)

        address = f"10.9.9.{turn + 1}"
        send(onos_network.arp(interface.mac, address))
        everywhere(
            cluster, "the address", lambda node, address=address: address in json.dumps(node.rest("GET", "hosts"))
        )
    rules[0].remove_all()
    assert [(len(onos_network.links(node)), node.log_errors()) for node in cluster.nodes] == [(8, [])] * 3


def test_new_master_times_out_a_link_that_it_has_never_heard(cluster, network, host):
    device, rules = network.fabric.device_id("4"), onos_network.Rules(cluster.nodes[0])
    rules.add(onos_network.rule(device, 50_000, [], ("ETH_TYPE", "ethType", "0x88cc")))
    rules.await_added(1)
    cluster.set_master(device, cluster.nodes[0])
    await_links(cluster, 6)
    rules.remove_all()
    await_links(cluster, 8)
