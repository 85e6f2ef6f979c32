"""One connection whose SYN, SYN/ACK and join each reach a different node."""

import json

import pytest
from support.nodes import (
    active,
    await_leader,
    await_real_path,
    await_subflows,
    connection,
    open_and_close,
    patiently,
    real_path,
)
from support.plans import Plans
from support.system import finish, progress, until

from scmptcp.errors import LauncherError

RATE_MBPS = 0.5


@pytest.fixture(scope="module")
def transfer(network):
    network.controller.configure(policy="shortest")
    client, server = network.add_host("client", ["1", "2"]), network.add_host("server", ["4"])
    started = network.start_transfer(client, server, demand_mbps=RATE_MBPS)
    progress(started, 20_000)
    yield started
    finish(started)


@pytest.fixture(scope="module")
def first_port(cluster, transfer):
    """That of the subflow from switch 1."""
    await_subflows(cluster.nodes, transfer, 2)
    [port] = [each.src_port for each in transfer.subflows() if each.src == transfer.client.address()]
    return port


def test_handshakes_at_three_nodes_make_one_connection_with_one_owner(cluster, network, transfer):
    masters = cluster.masters()
    assert len({masters[network.fabric.device_id(name)] for name in "142"}) == 3
    ports = await_subflows(cluster.nodes, transfer, 2)

    seen = set()
    for node in cluster.nodes:
        for listing in (node.ask("GET", "connections"), json.loads(node.cli("scmptcp:connections -j"))):
            [only] = listing["connections"]
            assert {each["srcPort"] for each in only["subflows"]} == ports
            seen.add((only["id"], only["clientToken"], only["serverToken"], only["owner"]))
    [(_, client_token, server_token, owner)] = seen
    assert (client_token, server_token) == (transfer.client_token, transfer.server_token)
    assert cluster.node(owner).running and not transfer.fell_back
    for port, subflow in active(cluster.nodes[0], transfer).items():
        assert "".join(network.switch_names(subflow["path"])) == real_path(network, transfer, port)


def test_every_node_explains_and_has_the_events(cluster, transfer):
    await_subflows(cluster.nodes, transfer, 2)
    for node in cluster.nodes:
        assert len(node.ask("GET", f"connections/{transfer.server_token}/explanation")["flows"]) == 2
        assert len(node.ask("GET", "events?kind=connectionOpened")["events"]) == 1
        assert connection(node, transfer)["id"] in node.cli("scmptcp:events")


def test_status_tells_how_the_nodes_stand_and_sflow_counts_once(cluster, transfer):
    leader = await_leader(cluster, cluster.nodes)
    assert connection(leader, transfer)["owner"] == leader.address
    for node in cluster.nodes:
        assert f"node={leader.address}, role=leader" in node.cli("scmptcp:status")
    status = leader.ask("GET", "status")
    assert all(each["relayedPackets"] > 0 for each in status["nodes"] if each["role"] == "follower")
    assert (status["warnings"], status["counters"]["internalError"]) == ([], 0)

    # The lab sends each datagram to all three.
    def counted():
        now = leader.ask("GET", "status")["counters"]
        taken, spare = (now[name] - status["counters"][name] for name in ("sflowDatagrams", "sflowDuplicate"))
        return taken >= 20 and 1.7 < spare / taken < 2.3

    until("two spare copies of each datagram", counted)


def test_a_plan_given_to_a_follower_is_on_every_disk(cluster, network):
    leader = await_leader(cluster, cluster.nodes)
    first, second = (node for node in cluster.nodes if node != leader)
    plans = Plans(network)
    with pytest.raises(LauncherError, match="with 400"):
        first.ask("PUT", "plan", {"format": 99})
    first.ask("PUT", "plan", plans.plan(plans.link("1", "2", -60, 7000)))
    assert len({(node.config_dir / "scmptcp-plan.json").read_text() for node in cluster.nodes}) == 1
    assert second.ask("GET", "plan")["plan"] == leader.ask("GET", "plan")["plan"]
    second.ask("DELETE", "plan")
    assert not any((node.config_dir / "scmptcp-plan.json").exists() for node in cluster.nodes)


def test_every_node_takes_commands(cluster, transfer):
    await_subflows(cluster.nodes, transfer, 2)
    for index, node in enumerate(cluster.nodes):
        open_and_close(node, cluster.nodes[index - 1], transfer)
    progress(transfer, 20_000)


def test_orders_given_to_one_node_hold_on_all(cluster, network, transfer, first_port):
    first, second, third = cluster.nodes
    device, subflow = network.fabric.device_id, f"connections/{transfer.server_token}/subflows/{first_port}"
    pinned, other = ("134", "124") if real_path(network, transfer, first_port) == "124" else ("124", "134")

    def everywhere(what, states):
        patiently(
            f"the {what} {states}",
            lambda: all([each["state"] for each in n.ask("GET", what)[what]] == states for n in cluster.nodes),
        )

    first.ask("PUT", f"{subflow}/pin", {"path": list(map(device, pinned))})
    await_real_path(network, transfer, first_port, pinned)
    everywhere("pins", ["held"])
    for node in (second, third):
        with pytest.raises(LauncherError, match="with 409"):
            node.ask("POST", f"{subflow}/reroute", {})

    link = "-".join(map(device, pinned[:2]))
    second.cli(f"scmptcp:drain {link}")
    await_real_path(network, transfer, first_port, other)
    everywhere("drains", ["empty"])
    third.cli(f"scmptcp:restore {link}")
    await_real_path(network, transfer, first_port, pinned)
    third.ask("DELETE", f"{subflow}/pin")
    everywhere("drains", [])
    everywhere("pins", [])

    second.ask("PATCH", "settings", {"policy": "ecmp"})
    network.controller.await_status("the policy", policy="ecmp")
    progress(transfer, 20_000)


def test_load_that_only_a_master_can_read_is_known_everywhere(cluster, network, transfer):
    # Without sFlow, which goes to every node, a counter reaches only the master of its switch.
    network.set_sflow(on=False)
    patiently(
        "the connection's rate",
        lambda: all(0.7 < (connection(n, transfer)["rateBps"] or 0) / (RATE_MBPS * 1e6) < 1.4 for n in cluster.nodes),
    )

    hosts = {at: network.add_host(f"udp{at}", [at], agent=False) for at in "124"}
    for sender, receiver in ("12", "21", "42"):
        network.start_udp(hosts[sender], hosts[receiver], mbps=1, duration_s=60)

    def loaded(node):
        return {
            "".join(network.switch_names([end.partition("/")[0] for end in link["id"].split("-")]))
            for link in node.ask("GET", "links")["links"]
            if link["source"] == "openflow" and link["rateBps"] > 0.8e6
        }

    until("a loaded link of each master", lambda: all(loaded(node) >= {"12", "21", "42"} for node in cluster.nodes))
