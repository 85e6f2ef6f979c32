"""kill -9 of the leader in mid-transfer and its return, a leader that hangs, and a restart of all nodes."""

import contextlib
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from support import archives
from support.audit import order_events, trail
from support.nodes import (
    await_leader,
    await_real_path,
    await_subflows,
    connection,
    open_and_close,
    patiently,
    real_path,
    real_ports,
    roles,
)
from support.system import finish, progress, steered_rules, thread_names, until

from scmptcp.errors import LauncherError
from scmptcp.lab import processes
from scmptcp.lab.controller import POLLING_S
from scmptcp.onos.instance import APPLICATION, Onos

RATE_MBPS = 0.3


@dataclass
class Failure:
    dead: Onos
    steered: object
    """Between hosts with agents, with a pinned subflow."""
    joined: object
    """With two subflows."""
    greedy: object
    """One subflow on the link 1-2, whose hosts take no commands: only a move can help it."""
    pinned_port: int
    last_event: int
    pin_entry: dict
    """Of the audit trail, as the dead node had it."""

    @property
    def transfers(self):
        return self.steered, self.joined, self.greedy


@pytest.fixture(scope="module")
def failure(cluster, network, launcher):
    from scmptcp.lab.network import HostSpec

    # This policy never opens or closes a subflow, so the tests can count them.
    network.controller.configure(policy="shortest")
    a, b, c, d, e, *_ = network.add_hosts(
        [
            *(HostSpec(name, at) for name, at in (("a", "3"), ("b", "4"), ("c", "34"))),
            *(HostSpec(name, at, agent=False) for name, at in (("d", "1"), ("e", "2"), ("f", "1"), ("g", "2"))),
        ]
    )
    steered = network.start_transfer(a, b, demand_mbps=RATE_MBPS)
    joined = network.start_transfer(c, a, demand_mbps=RATE_MBPS)
    greedy = network.start_transfer(d, e)
    for transfer in (steered, joined, greedy):
        progress(transfer, 20_000)
    await_subflows(cluster.nodes, joined, 2)
    await_subflows(cluster.nodes, greedy, 1)
    [port] = await_subflows(cluster.nodes, steered, 1)
    cluster.nodes[0].cli(f"scmptcp:pin {steered.server_token} {port}")

    dead = cluster.node(connection(cluster.nodes[0], steered)["owner"])
    follower = next(node for node in cluster.nodes if node != dead)
    follower.cli(f"scmptcp:class --prefixes {steered.client.address()} --ports 1-65535 --weight 2 gold")
    last_event = dead.ask("GET", "events")["next"]
    *_, pin_entry = (each for each in trail(dead, "action") if each["name"] == "pin")
    killed = launcher("stop", "--node", str(cluster.nodes.index(dead) + 1))
    assert (killed.returncode, dead.running, len(cluster.live)) == (0, False, 2), killed.stderr
    return Failure(dead, steered, joined, greedy, port, last_event, pin_entry)


def await_takeover(cluster, failure):
    """Waits until the running nodes agree, for each connection, on an owner that runs."""
    live = cluster.live

    def taken_over(transfer):
        owners = {connection(node, transfer)["owner"] for node in live}
        return len(owners) == 1 and cluster.node(*owners) in live

    patiently("the takeover", lambda: all(map(taken_over, failure.transfers)))


def test_transfers_go_on_and_are_taken_over(cluster, failure):
    for transfer in failure.transfers:
        progress(transfer, 20_000)
    await_takeover(cluster, failure)
    await_subflows(cluster.live, failure.joined, 2)
    for node in cluster.live:
        assert node.ask("GET", "connections")["total"] == len(failure.transfers)
        [pin] = node.ask("GET", "pins")["pins"]
        assert pin["srcPort"] == failure.pinned_port
        assert connection(node, failure.steered)["class"] == "gold"
        assert roles(node)[failure.dead.address] == "absent"
        events = node.ask("GET", f"events?after={failure.last_event}")
        assert events["missed"] and events["events"][0]["number"] > failure.last_event
        assert failure.pin_entry in trail(node) and order_events(node) == []


def test_nothing_of_the_dead_leader_is_left(cluster, failure):
    await_takeover(cluster, failure)

    def makers():
        """An intent's key names the term that made it. One that is purged while ONOS lists it has no state."""
        listed = (each for node in cluster.live for each in node.rest("GET", "intents")["intents"])
        return {each["key"].rpartition("-")[0] for each in listed if each.get("state") == "INSTALLED"}

    patiently("one leader's intents", lambda: len(makers()) == 1)


def test_their_rules_outlast_three_polls(cluster, network, failure):
    await_takeover(cluster, failure)
    flows = [(transfer, port) for transfer in failure.transfers for port in real_ports(transfer)]

    def oldest_s():
        return max(each["life"] for each in cluster.live[0].rest("GET", "flows")["flows"])

    start_s = oldest_s()
    patiently("three polls", lambda: oldest_s() > start_s + 3 * POLLING_S)
    rules = steered_rules(network)
    for transfer, port in flows:
        assert any(f"tp_src={port}," in rule for rule in rules) and real_path(network, transfer, port)


def test_command_works_on_a_connection_of_the_dead_node(cluster, failure):
    # A command is signed, so this shows that the keys were taken over too.
    await_takeover(cluster, failure)
    open_and_close(*cluster.live, failure.steered)


def test_new_connections_are_served(cluster, network, failure):
    await_takeover(cluster, failure)
    transfer = network.start_transfer(network.hosts["c"], network.hosts["d"], demand_mbps=RATE_MBPS)
    progress(transfer, 20_000)
    await_subflows(cluster.live, transfer, 2)
    finish(transfer)


def test_adjustment_goes_on(cluster, network, failure):
    await_takeover(cluster, failure)
    [port] = real_ports(failure.greedy)
    assert real_path(network, failure.greedy, port) == "12"
    network.controller.configure(policy="utility")
    network.start_udp(network.hosts["f"], network.hosts["g"], mbps=1.7, duration_s=120)
    await_real_path(network, failure.greedy, port, "1342")
    network.controller.configure(policy="shortest")
    progress(failure.greedy)


def test_killed_node_rejoins(cluster, network, launcher, failure):
    node = failure.dead
    restarted = launcher("restart", "--node", str(cluster.nodes.index(node) + 1), "--json")
    assert restarted.returncode == 0, restarted.stderr
    assert all(each["pid"] for each in json.loads(restarted.stdout)["nodes"])
    cluster.await_members()
    await_takeover(cluster, failure)

    client = network.hosts["a"]

    def passes_copies_on():
        client.announce(client.interfaces[0])
        nodes = node.ask("GET", "status")["nodes"]
        return any(each["relayedPackets"] or each["role"] == "leader" for each in nodes if each["id"] == node.address)

    cluster.set_master(network.fabric.device_id("3"), node)
    # The switch hears of its new master after the nodes agree on it. A handshake in between would go unseen.
    patiently("the switch's copies to come through its new master", passes_copies_on)
    transfer = network.start_transfer(client, network.hosts["b"], demand_mbps=RATE_MBPS)
    progress(transfer, 20_000)
    await_subflows(cluster.nodes, transfer, 1)
    open_and_close(node, node, transfer)
    finish(transfer)
    assert [pin["srcPort"] for pin in node.ask("GET", "pins")["pins"]] == [failure.pinned_port]
    until("what it missed of the audit trail", lambda: all(trail(node) == trail(each) for each in cluster.nodes))


def test_a_leader_that_hangs_is_replaced_and_wakes_as_a_follower(cluster, network, failure):
    old = await_leader(cluster, cluster.nodes)
    others = [node for node in cluster.nodes if node != old]
    cluster.set_masters({network.fabric.device_id(name): others[index % 2] for index, name in enumerate("1342")})
    host = network.hosts["a"]

    def unsteered():
        nodes = others[0].ask("GET", "status")["nodes"]
        return sum(each["unsteeredPackets"] for each in nodes if each["id"] != old.address)

    def terms():
        # A question would wait for the node that hangs.
        return sum(node.log_path.read_text().count("This node leads") for node in others)

    def replaced():
        host.announce(host.interfaces[0])
        return terms() > terms_before

    before, terms_before = unsteered(), terms()
    os.kill(old.pid, signal.SIGSTOP)
    try:
        until("a successor", replaced)
        new = await_leader(cluster, others)
        until("the copies that found no leader", lambda: unsteered() > before)
    finally:
        os.kill(old.pid, signal.SIGCONT)
    assert await_leader(cluster, cluster.nodes) == new
    await_takeover(cluster, failure)
    await_subflows(cluster.nodes, failure.steered)
    open_and_close(old, new, failure.steered)


def test_connections_orders_and_settings_outlast_a_restart_of_all_nodes(cluster, network, failure):
    cluster.nodes[0].ask("PATCH", "settings", {"extraHops": "5"})
    for node in cluster.nodes:
        node.kill()
    with ThreadPoolExecutor() as pool:
        list(pool.map(Onos.restart, cluster.nodes))
    await_leader(cluster, cluster.nodes)
    await_takeover(cluster, failure)
    for node in cluster.nodes:
        assert [pin["srcPort"] for pin in node.ask("GET", "pins")["pins"]] == [failure.pinned_port]
        assert {each["name"]: each["value"] for each in node.ask("GET", "settings")["settings"]}["extraHops"] == "5"
        assert failure.pin_entry in trail(node) and "extraHops=5" in [each["detail"] for each in trail(node, "action")]
    # While the network is being discovered again, a join would take the plain rules unseen.
    network.controller.await_status("the end of the recovery", intercepting=True)
    progress(failure.steered, 20_000)
    await_subflows(cluster.nodes, failure.steered)
    open_and_close(*cluster.nodes[1:], failure.steered)


def test_one_command_upgrades_all_nodes(cluster, network, failure, tmp_path):
    urls, archive = [f"http://{node.address}:8181" for node in cluster.nodes], archives.rebuilt("later")
    assert archives.upgrade_from_release(tmp_path, archive, urls[:1])[0] == 2
    assert archives.upgrade_from_release(tmp_path, archive, urls) == (0, {"outcome": "upgraded"})
    await_leader(cluster, cluster.nodes)
    await_subflows(cluster.nodes, failure.steered)
    until("the subflows' rules", lambda: steered_rules(network) and cluster.nodes[0].rest("GET", "meters")["meters"])


def test_deactivation_leaves_nothing_on_any_node(cluster, network, failure):
    assert await_leader(cluster, cluster.nodes).ask("GET", "status")["counters"]["internalError"] == 0

    def traces(node):
        return {
            "thread": any("scmptcp" in name for name in thread_names(node.pid)),
            "socket": f"pid={node.pid}," in processes.output("ss", "--udp", "--all", "--processes", "sport = :6343"),
            "driver": "scmptcp-ovs" in node.cli("onos:drivers"),
            "meter": bool(node.rest("GET", "meters")["meters"]),
            "processor": "org.scmptcp.app." in node.cli("onos:packet-processors"),
            "candidacy": any(APPLICATION in line and "127.0.0." in line for line in node.cli("leaders").splitlines()),
            "rule for a flow": bool(steered_rules(network)),
        }

    assert all(traces(cluster.nodes[0]).values()), traces(cluster.nodes[0])
    network.controller.stop_application()
    for node in cluster.nodes:
        with contextlib.suppress(LauncherError):
            until("the last trace to go", lambda node=node: not any(traces(node).values()))
        assert [trace for trace, left in traces(node).items() if left] == []
    for transfer in failure.transfers:
        progress(transfer, 20_000)


def test_every_transfer_is_intact(failure):
    finish(*failure.transfers)
    assert not any(transfer.fell_back for transfer in failure.transfers)
