"""Each part is restarted under traffic: the controller, the application, a switch, a host's agent and sFlow."""

import re
import stat
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from support.system import (
    await_paths,
    command,
    connect,
    counters,
    diamond,
    finish,
    intents,
    paths,
    progress,
    thread_names,
    until,
)

from scmptcp import agent, build
from scmptcp.lab import processes
from scmptcp.lab.controller import APPLICATION

RULE_MANAGER = "org.onosproject.net.flow.impl.FlowRuleManager"


def rules(network, text):
    """The rules in the switches themselves that hold a text, each as its switch, table, priority, match and actions."""
    return {
        (name, re.search(r"table=\d+", line)[0], line[line.index("priority=") :])
        for name in network.fabric.switches
        for line in network.fabric.ovs.ofctl("dump-flows", network.bridge(name)).splitlines()
        if text in line and "priority=" in line and "hard_timeout=" not in line
    }


def flow_rules(network):
    """Some standing rules match one port of UDP, but only a flow's match both."""
    return {rule for rule in rules(network, "tp_src=") if "tp_dst=" in rule[2]}


def matches(found):
    return {(switch, table, rule.partition(" actions=")[0]) for switch, table, rule in found}


def at_any_priority(found):
    return {(switch, table, rule.partition(",")[2]) for switch, table, rule in found}


def rules_of(network, transfer):
    ports = [f"tp_{end}={subflow.src_port}" for subflow in transfer.subflows() for end in ("src", "dst")]
    return set().union(*(rules(network, port) for port in ports))


def assert_hosts_find_each_other(network, transfer, **options):
    for host in (transfer.client, transfer.server):
        host.run("ip", "neighbour", "flush", "all")
    assert network.transfer(transfer.client, transfer.server, size_bytes=20_000, **options).intact


def two_subflows(network, **options):
    # This policy never changes a running subflow, so whatever happens to one is the test's doing.
    network.controller.configure(policy="lba")
    transfer = connect(network, **options)
    await_paths(network, "124", "134")
    until("their rules", lambda: len(rules_of(network, transfer)) == 8)
    network.controller.await_settled()
    return transfer


def assert_takes_a_command(network, transfer, connection_id):
    """The host obeys only a command that is signed with the connection's keys, and the join is grouped by them."""
    # This policy refuses no join.
    network.controller.configure(policy="shortest")
    before = len(transfer.subflows())
    until("the subflows", lambda: len(paths(network)) == before)
    assert [each["id"] for each in network.controller.connections()] == [connection_id]
    command(network, "open", transfer.subflows()[0].src_port)
    until("one more subflow", lambda: len(paths(network)) == len(transfer.subflows()) == before + 1)


def await_flow_polls(onos, count):
    """Each poll changes the byte counts that ONOS has of every switch's busy rules."""
    seen = {}

    def polled():
        totals = {}
        for rule in onos.rest("GET", "flows")["flows"]:
            totals[rule["deviceId"]] = totals.get(rule["deviceId"], 0) + rule["bytes"]
        for device, total in totals.items():
            seen.setdefault(device, set()).add(total)
        return all(len(each) > count for each in seen.values())

    until(f"{count} flow polls", polled)


def test_connections_outlive_the_controller_and_are_recovered(make_network):
    network = make_network(diamond())
    controller, onos = network.controller, network.controller.onos
    transfer = two_subflows(network)
    steered = rules_of(network, transfer)
    [before] = controller.connections()
    records = onos.config_dir / "scmptcp-records"
    until("the record", lambda: records.exists() and records.stat().st_size)
    await_flow_polls(onos, 2)
    assert stat.S_IMODE(records.stat().st_mode) == 0o600

    over = Event()

    def watch():
        lost = set()
        while not over.wait(0.2):
            # The new controller's rules outrank the old ones, which then go.
            lost |= at_any_priority(steered) - at_any_priority(flow_rules(network))
        return lost

    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch)
        try:
            onos.kill()
            assert_hosts_find_each_other(network, transfer, mptcp=False)
            meanwhile = network.start_transfer(transfer.client, transfer.server, mptcp=False, demand_mbps=0.5)
            progress(meanwhile, 50_000)
            progress(transfer)

            onos.restart()
            until("the recovery", lambda: counters(network)["recovered"] == 2)
            until("the flow from meanwhile to be steered", lambda: len(flow_rules(network)) == 12)
            until(
                "ONOS to delete unknown rules again",
                lambda: (
                    onos.rest("GET", f"configuration/{RULE_MANAGER}")[RULE_MANAGER]["allowExtraneousRules"] == "false"
                ),
            )
            await_flow_polls(onos, 3)
        finally:
            over.set()
    assert watching.result() == set(), "rules that were missing at some time"

    assert_takes_a_command(network, transfer, before["id"])
    progress(meanwhile, 50_000)
    finish(transfer, meanwhile)
    assert counters(network)["internalError"] == 0


def test_the_application_leaves_a_working_network_and_is_installed_again(make_network):
    network = make_network(diamond())
    controller, onos = network.controller, network.controller.onos
    transfer = two_subflows(network, ipv6=True)
    [before] = controller.connections()

    def traces():
        return {
            "thread": any(name.startswith("scmptcp-") for name in thread_names(onos.pid)),
            "socket": ":6343 " in processes.output("ss", "--udp", "--listening", "--numeric"),
            "driver": "scmptcp-ovs" in onos.cli("onos:drivers"),
            "meter": bool(onos.rest("GET", "meters")["meters"]),
            "processor": "org.scmptcp.app." in onos.cli("onos:packet-processors"),
            "intent": bool(intents(network)),
            "rule for a flow": bool(flow_rules(network)),
            "rule that needs the driver": bool(rules(network, "ct(") or rules(network, "move:")),
        }

    until("every trace of the application", lambda: all(traces().values()))
    onos.rest("DELETE", f"applications/{APPLICATION}")
    try:
        for trace in traces():
            until(f"the last {trace} to go", lambda trace=trace: not traces()[trace], 15)
        progress(transfer)
        for ipv6 in (False, True):
            assert_hosts_find_each_other(network, transfer, ipv6=ipv6)
    finally:
        onos.rest("POST", "applications?activate=true", build.application().read_bytes())
        controller.await_started()

    assert_takes_a_command(network, transfer, before["id"])
    until("every trace of the application", lambda: all(traces().values()))
    assert any("EXTENSION" in str(rule) for rule in onos.rest("GET", "flows")["flows"])
    finish(transfer)
    assert counters(network)["internalError"] == 0


def test_a_switch_gets_its_rules_back(make_network):
    network = make_network(diamond())
    transfer = two_subflows(network)

    def standing():
        return rules(network, "priority=") - flow_rules(network)

    # So quick a reboot that ONOS sees nothing go down.
    until("a meter for each host", lambda: len(rules(network, "in_port=") & rules(network, "meter:")) == 2)
    steered, others = rules_of(network, transfer), standing()
    network.fabric.ovs.ofctl("del-flows", network.bridge("2"))
    until("the same rules", lambda: rules_of(network, transfer) == steered and standing() == others)
    progress(transfer)

    network.set_switch("1", up=False)
    await_paths(network)
    network.set_switch("1", up=True)
    progress(transfer, 300_000)
    # The flood tree has grown round the switch meanwhile, and stays so. That changes actions, but no match.
    until("its rules", lambda: matches(standing()) == matches(others) and len(rules_of(network, transfer)) == 8, 60)
    network.controller.await_settled()
    assert {rule for rule in standing() ^ others if "dl_dst=" in rule[2]} == set()
    assert len(network.controller.connections()) == 1
    finish(transfer)
    assert counters(network)["internalError"] == 0


def test_steering_goes_on_after_an_agent_is_killed_and_without_sflow(make_network):
    network = make_network(diamond())
    controller = network.controller
    controller.configure(sflowFreshMs=2500)
    transfer = two_subflows(network)
    [connection] = controller.connections()

    def busy_links(source):
        links = controller.ask("GET", "links")["links"]
        return len([link for link in links if link["source"] == source and link["rateBps"] > 1e6])

    until("sFlow to show both paths", lambda: busy_links("sflow") >= 4)
    network.set_sflow(on=False)
    for host in (transfer.client, transfer.server):
        host.agent.kill()
        host.agent.wait()
    progress(transfer)
    for host in (transfer.client, transfer.server):
        host.start_agent(agent.ensure_built(), 5)
        host.await_agent()
    until("OpenFlow to show both paths", lambda: busy_links("openflow") >= 4 and not busy_links("sflow"))

    assert_takes_a_command(network, transfer, connection["id"])
    finish(transfer)
    assert network.transfer(transfer.client, transfer.server, size_bytes=300_000).intact
    assert counters(network)["connections"] == 2 and counters(network)["internalError"] == 0
