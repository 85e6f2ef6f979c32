"""Flow rules and intents, on real switches."""

import pytest
from support.onos_network import S1, S2, ipv4, rule, selector, send, until

IPV4, IPV6 = ("ETH_TYPE", "ethType", "0x800"), ("ETH_TYPE", "ethType", "0x86dd")
TCP = ("IP_PROTO", "protocol", 6)


def test_rule_counts_its_packets(rules):
    rules.add(rule(S1, 100, [], IPV4, ("IP_PROTO", "protocol", 253)))
    rules.await_added(1)
    send("h1", *[ipv4("02:00:00:00:00:09", "10.0.0.9", 253)] * 7)
    until("the counters", lambda: [(flow["packets"], flow["bytes"]) for flow in rules.all()] == [(7, 700)])


def test_every_kind_of_rule_stays_installed(rules):
    macs = ("ETH_SRC", "mac", "02:00:00:00:00:01"), ("ETH_DST", "mac", "fe:ff:00:00:00:02")
    ports = ("TCP_SRC", "tcpPort", 65535), ("TCP_DST", "tcpPort", 80)
    kinds = [
        rule(S1, 100, ["1"], ("IN_PORT", "port", 2), *macs),
        rule(S1, 101, ["1", "2", "CONTROLLER"], ("VLAN_VID", "vlanId", 7)),
        rule(S1, 102, [], ("VLAN_VID", "vlanId", -1), IPV4),
        rule(S1, 103, ["IN_PORT"], ("VLAN_VID", "vlanId", 4096)),
        rule(S1, 104, ["1"], IPV4, TCP, *ports, ("IPV4_SRC", "ip", "200.0.0.1/32"), ("IPV4_DST", "ip", "10.8.0.0/13")),
        rule(S1, 105, ["1"], IPV6, TCP, *ports, ("IPV6_SRC", "ip", "fd00::1/128"), ("IPV6_DST", "ip", "fd00::/61")),
        rule(S1, 106, ["CONTROLLER"], IPV6, ("IP_PROTO", "protocol", 58), ("ICMPV6_TYPE", "icmpv6Type", 135)),
        rule(S1, 107, ["2"], IPV4, ("IP_PROTO", "protocol", 17), ("UDP_DST", "udpPort", 53)),
        rule(S1, 1, []),
    ]
    rules.add(*kinds)
    # A rule that read back differently would be replaced at each poll, and never grow older than one.
    rules.await_added(len(kinds), age_s=3)


def _applying(flow, *instructions, **fields):
    return {**flow, "treatment": {"instructions": instructions}, **fields}


def test_frame_passes_several_tables_and_a_meter(onos, rules, network):
    onos.configure("org.scmptcp.runtime.meter.SwitchMeterProvider", meterStatsPollInterval=1)
    band = {"type": "DROP", "rate": 1, "burstSize": 3}
    meter = {"deviceId": S1, "unit": "PKTS_PER_SEC", "burst": True, "bands": [band]}
    onos.rest("POST", f"meters/{S1}", meter)
    until("the meter", lambda: [each["state"] for each in onos.rest("GET", "meters")["meters"]] == ["ADDED"])
    tag = (
        {"type": "L2MODIFICATION", "subtype": "VLAN_PUSH"},
        {"type": "L2MODIFICATION", "subtype": "VLAN_ID", "vlanId": 7},
    )
    metered = {"type": "METER", "meterId": 1}, {"type": "TABLE", "tableId": 2}
    rules.add(
        _applying(rule(S1, 100, [], IPV4, ("IP_PROTO", "protocol", 253)), *tag, {"type": "TABLE", "tableId": 1}),
        _applying(rule(S1, 100, [], ("VLAN_VID", "vlanId", 7), ("METADATA", "metadata", 0)), *metered, tableId=1),
        _applying(rule(S1, 100, []), tableId=2),
    )
    rules.await_added(3, age_s=3)
    send("h1", *[ipv4("02:00:00:00:00:09", "10.0.0.9", 253)] * 50)
    until("the rules' counters", lambda: [flow["packets"] for flow in rules.all() if flow["tableId"] < 2] == [50, 50])
    until("the meter's counter", lambda: onos.rest("GET", "meters")["meters"][0]["packets"] == 50)
    assert "pktps burst bands=\ntype=drop rate=1 burst_size=3" in network.ofctl("dump-meters", "s1")
    rules.remove_all()
    onos.rest("DELETE", f"meters/{S1}/1")
    until("the meter to go", lambda: not onos.rest("GET", "meters")["meters"])
    assert "meter=" not in network.ofctl("dump-meters", "s1")


def test_vendors_action_goes_through_the_switchs_driver(onos, rules, network):
    onos.rest("POST", f"network/configuration/devices/{S2}/basic", {"driver": "ovs"})
    until("the driver", lambda: onos.rest("GET", f"devices/{S2}")["driver"] == "ovs")
    resubmit = {"type": "EXTENSION", "deviceId": S2, "extension": {"type": 14, "inPort": 2, "table": 9}}
    rules.add(_applying(rule(S2, 100, [], IPV4), resubmit))
    rules.await_added(1, age_s=3)
    assert "resubmit(2,9)" in network.ofctl("dump-flows", "s2")


def test_table_longer_than_one_reply_is_read_whole(rules, network):
    count = 1500
    rules.add(*(rule(S2, 100, ["1"], IPV4, TCP, ("TCP_DST", "tcpPort", port)) for port in range(1, count + 1)))
    rules.await_added(count)
    rules.remove_all()
    assert "tp_dst" not in network.ofctl("dump-flows", "s2")


def test_switch_is_put_right_after_tampering(rules, network):
    rules.add(rule(S1, 100, ["1"], IPV4))
    rules.await_added(1)
    network.ofctl("--strict", "del-flows", "s1", "priority=100,ip")
    network.ofctl("add-flow", "s1", "priority=77,ip,actions=2")
    until("our rule to return", lambda: "priority=100,ip" in network.ofctl("dump-flows", "s1"))
    until("the stray rule to go", lambda: "priority=77" not in network.ofctl("dump-flows", "s1"))


def test_rule_that_cannot_be_expressed_fails_and_is_not_widened(rules, network):
    rules.add(rule(S1, 100, ["1"], IPV4, ("IP_DSCP", "ipDscp", 10)))
    until("the rule to fail", lambda: [flow["state"] for flow in rules.all()] == ["FAILED"])
    assert "priority=100" not in network.ofctl("dump-flows", "s1")


@pytest.fixture
def submit(onos, network):
    """Submits intents across both switches."""

    def states():
        # One that is purged while ONOS lists it has no state.
        return [intent.get("state") for intent in onos.rest("GET", "intents")["intents"]]

    def submit_and_await(state, *selectors):
        ends = {"ingressPoint": {"device": S1, "port": "2"}, "egressPoint": {"device": S2, "port": "2"}}
        for match in selectors:
            intent = {"type": "PointToPointIntent", "appId": "org.onosproject.cli", "selector": match, **ends}
            onos.rest("POST", "intents", intent)
        until(f"the intents to be {state}", lambda: states() == [state] * len(selectors))

    # ONOS retries a failed intent, finds its rules already in the store, and calls it installed.
    onos.configure("org.onosproject.net.intent.impl.IntentCleanup", enabled=False)
    until("retries to be off", lambda: "Settings: enabled=false" in onos.log_path.read_text())
    yield submit_and_await
    onos.cli("remove-intent --purge org.onosproject.cli")
    until("the intents to go", lambda: not states())


def test_intents_are_confirmed_by_barriers(submit, network):
    submit("INSTALLED", *(selector(IPV4, TCP, ("TCP_DST", "tcpPort", port)) for port in range(1, 21)))
    assert [network.ofctl("dump-flows", switch).count("tp_dst") for switch in ("s1", "s2")] == [20, 20]


def test_rule_that_the_switch_refuses_fails_its_intent(submit, network):
    full = ["--id=@table", "create", "Flow_Table", "flow_limit=1", "overflow_policy=refuse"]
    network.vsctl("--", *full, "--", "set", "Bridge", "s2", "flow_tables:0=@table")
    submit("CORRUPT", selector(IPV4))
    network.vsctl("clear", "Bridge", "s2", "flow_tables")
