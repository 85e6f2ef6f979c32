"""An operator's day on the REST API, with real traffic. Each action is checked in the switches or the hosts."""

import json
import re

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support import pcap
from support.plans import CONFIG, Plans, warnings
from support.rest_client import VIEWER, subflow_path
from support.rest_contract import OPERATIONS, CheckedClient
from support.system import diamond, finish, progress, steered_rules, until

from scmptcp import scenario
from scmptcp.errors import LauncherError
from scmptcp.lab.job import POLICIES
from scmptcp.lab.tracing import Tracer

ACCESS_MBPS = 2
MAX_PLAN_BYTES = 64 << 20
MAX_CONFIGURED_BYTES = 512 << 10
ODD_NAME = '<b>"two"</b> \\ é'


class Day:
    """One transfer across a diamond. Its access links are its bottleneck, so the policy leaves it one subflow."""

    def __init__(self, network, handshake):
        self.network = network
        self.api = CheckedClient().await_ready()
        self.api.patch("/settings", {"policy": "lba"})
        client, server = (network.add_host(name, [at], mbps=ACCESS_MBPS) for name, at in (("c", "1"), ("s", "4")))
        with network.capture("c", "1", handshake):
            self.transfer = network.start_transfer(client, server)
            progress(self.transfer)
        [self.subflow] = until("the subflow", lambda: self.api.get("/subflows")["subflows"])
        until("the subflow's rules", self.real_path)
        self.url = subflow_path(self.subflow)
        self.ends = {end: f"{self.subflow[end]}:{self.subflow[end + 'Port']}" for end in ("src", "dst")}

    def ids(self, names):
        return [self.network.fabric.device_id(name) for name in names]

    def ports(self):
        return [each.src_port for each in self.transfer.subflows()]

    def real_path(self):
        """The first subflow's way through the rules that are in the switches."""
        [flow] = [each for each in self.transfer.subflows() if each.src_port == self.subflow["srcPort"]]
        return "".join(hop.switch for hop in Tracer(self.network).trace(self.transfer.client, flow))

    def await_path(self, names):
        until(f"the path {names}", lambda: self.real_path() == names)

    def reroute(self, names):
        """It is refused while an earlier move ends, and if the policy's first choice was that path."""
        body = {"path": self.ids(names)}
        if self.real_path() != names:
            until("the reroute", lambda: self.api.send("POST", f"{self.url}/reroute", body).status == 202)
        self.await_path(names)

    def metrics(self):
        families = text_string_to_metric_families(self.api.send("GET", "/metrics").text)
        return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def look(day):
    api, connection = day.api, day.subflow["connection"]
    assert "".join(day.network.switch_names(day.subflow["path"])) == day.real_path()
    assert api.get(f"/connections/{day.transfer.server_token}")["id"] == connection
    assert [each["id"] for each in api.get("/connections", port=day.subflow["srcPort"])["connections"]] == [connection]
    assert api.get("/connections", port=1)["total"] == 0
    assert [each["name"] for each in api.get("/policies")["policies"] if each["description"]] == list(POLICIES)
    assert api.get("/connections", offset=1) == {"total": 1, "offset": 1, "limit": 100, "connections": []}
    for path, query in ((f"/connections/{connection}", {}), (day.url, {}), ("", day.ends)):
        [flow] = api.get(f"{path}/explanation", **query)["flows"]
        assert (flow["connection"], flow["decision"]["path"]) == (connection, day.subflow["path"])
        assert flow["alternatives"]

    [two] = day.ids("2")
    day.network.controller.onos.rest("POST", f"network/configuration/devices/{two}/basic", {"name": ODD_NAME})
    until("the name", lambda: ODD_NAME in [each["name"] for each in api.get("/topology")["switches"]])
    assert [len(api.get("/links", **query)["links"]) for query in ({}, {"switch": ODD_NAME})] == [8, 4]
    day.network.controller.onos.rest("DELETE", f"network/configuration/devices/{two}/basic")

    full = until("a bottleneck", lambda: [each for each in api.get("/bottlenecks")["bottlenecks"] if each["subflows"]])
    assert full[0]["capacityBps"] == ACCESS_MBPS * 1e6
    assert api.get("/links", bottleneck="true")["links"] == []
    until("the history", lambda: any(each["mptcpBps"] > 0 for each in api.get("/history")["samples"]))
    first, *_ = api.get("/history")["samples"]
    assert first not in api.get("/history", afterMs=first["timeMs"])["samples"]

    metrics = day.metrics()
    assert metrics["scmptcp_info", "lba", "active"] == metrics["scmptcp_connections",] == 1
    assert metrics["scmptcp_events_total", "connections"] == api.get("/status")["counters"]["connections"] == 1
    assert metrics["scmptcp_link_capacity_bits_per_second", *day.subflow["links"][0].split("-")] == 10e6
    assert api.get("/audit")["entries"] and api.refused("GET", "/audit", kind="actions")[:2] == (400, "kind")
    assert api.get("/user")["admin"] and api.get("/openapi.json")["paths"]


def suppose(day):
    api, viewer = day.api, CheckedClient(VIEWER)
    before = day.real_path()
    taken, other = day.ids("23" if before == "124" else "32")
    [moved] = viewer.get("/whatif", drain=taken)["transfers"]
    assert (moved["connection"], moved["effect"]) == (day.subflow["connection"], "moved")
    assert [path[1] for path in moved["predictedPaths"]] == [other]
    lost = api.get("/whatif", fail=f"{taken},{other}")
    assert (lost["cutOff"], lost["predictedBps"], len(lost["cutOffHosts"])) == (1, 0, 1)
    assert api.get("/whatif", policy="shortest")["policy"] == "shortest"
    assert api.refused("GET", "/whatif")[:2] == (400, "drain")
    assert api.refused("GET", "/whatif", fail="nowhere")[:2] == (404, "fail")
    assert api.refused("GET", "/whatif", policy="best")[:2] == (400, "policy")
    assert "sim --plugin" in api.refused("GET", "/whatif", policy="example.best")[2]
    assert day.real_path() == before and api.get("/drains")["drains"] == []

    assert viewer.get("/scenario")["connections"]
    exported = scenario.parse(json.dumps(api.get("/scenario")).encode(), "live.json")
    assert [link.mbps for link in exported.links] == [10] * 4
    [connection] = exported.connections
    assert (connection.name, connection.access_mbps) == (day.subflow["connection"], ACCESS_MBPS)


def refuse_the_impossible(day):
    api, url = day.api, day.url
    before = day.real_path(), day.ports()
    assert api.refused("POST", f"{url}/open", {"count": 99})[:2] == (400, "count")
    assert api.refused("POST", f"{url}/open", {"addressId": 256})[:2] == (400, "addressId")
    assert api.refused("POST", f"{url}/reroute", {"path": day.ids("1234")})[:2] == (400, "path")
    assert api.refused("PUT", f"{url}/pin", {"path": day.ids("12")})[:2] == (400, "path")
    assert api.refused("DELETE", url)[:2] == (409, "srcPort")
    assert api.refused("DELETE", f"{url}/pin")[:2] == (404, "srcPort")
    assert api.refused("DELETE", subflow_path(day.subflow | {"srcPort": 1}))[:2] == (404, "srcPort")
    assert api.refused("POST", f"{url}/open", None, {"Origin": "https://elsewhere.example"})[0] == 403
    progress(day.transfer)
    assert (day.real_path(), day.ports()) == before
    assert api.get("/events", kind="commandIssued,moved,pinned")["events"] == api.get("/pins")["pins"] == []


def open_and_close(day):
    [first] = day.ports()
    day.api.post(f"{day.url}/open")
    until("a second subflow", lambda: len(day.ports()) == day.api.get("/subflows", state="active")["total"] == 2)
    [second] = set(day.ports()) - {first}
    assert day.api.refused("POST", f"{day.url}/open", {"count": 4})[:2] == (409, "count")
    day.api.delete(subflow_path(day.subflow | {"srcPort": second}))
    assert {each["state"] for each in day.api.get("/subflows", port=second)["subflows"]} <= {"closing", "closed"}
    until("the second to close", lambda: day.ports() == [first])


def pin_and_drain(day):
    api = day.api
    # Whichever the policy chose at first, one of these is a move.
    for names in ("124", "134"):
        day.reroute(names)
    assert api.put(f"{day.url}/pin", {"path": day.ids("124")})["path"] == day.ids("124")
    day.await_path("124")
    assert api.refused("POST", f"{day.url}/reroute")[:2] == (409, "srcPort")

    drain = api.post("/drains", {"target": "-".join(day.ids("12"))})
    day.await_path("134")
    until("the drain to finish", lambda: [each["state"] for each in api.get("/drains")["drains"]] == ["empty"])
    assert [each["state"] for each in api.get("/pins")["pins"]] == ["suspended"]
    assert drain["id"] in [each["id"] for each in api.get("/links", drained="true")["links"]]
    assert day.metrics()["scmptcp_link_drained", *drain["id"].split("-")] == 1
    api.delete("/drains", target=drain["id"])
    day.await_path("124")

    api.delete(f"{day.url}/pin")
    assert api.send("PUT", "/pins", query=day.ends).json["path"] == day.ids("124")
    api.delete("/pins", **day.ends)
    assert api.get("/pins")["pins"] == api.get("/drains")["drains"] == []
    assert api.refused("PUT", "/pins", **day.ends, protocol="udp")[:2] == (404, "flow")
    body = {"path": day.ids("134")}
    until("the reroute by its ends", lambda: api.send("POST", "/flows/reroute", body, query=day.ends).status == 202)
    day.await_path("134")
    assert api.get("/flows")["flows"] == []

    page = api.get("/events", after=0, kind="pinned,unpinned,drainBegan,restored", limit=2)
    rest = api.get("/events", after=page["next"], kind="pinned,unpinned,drainBegan,restored")
    kinds = [each["kind"] for each in page["events"] + rest["events"]]
    assert page["more"] and kinds == ["pinned", "drainBegan", "restored", "unpinned", "pinned", "unpinned"]


def load_plans(day):
    api, plans, path = day.api, Plans(day.network), day.real_path()
    assert api.get("/plan")["plan"] is None and api.refused("GET", "/plan/export")[:2] == (404, "plan")
    mac, site = day.transfer.client.interfaces[0].mac, {"name": ODD_NAME, "lat": 51.5, "lon": -0.1}
    link = plans.link(*path[:2], -60, 3600)
    antennas = plans.access(mac, "1", ODD_NAME, -60, 1800), plans.access("02:ff:00:00:00:01", "2", ODD_NAME, 1700, 7200)
    plan = plans.plan(link, *antennas, sites=[site])
    loaded = api.put("/plan", plan)["plan"]
    assert [loaded[key] for key in ("source", "state", "contacts", "accessContacts")] == ["loaded", "inForce", 3, 2]
    assert api.get("/plan/export") == plan
    assert api.get("/plan/map")["sites"] == [site | {"hosts": [f"{each['host']}/None" for each in antennas]}]
    first, second = api.get("/handovers")["handovers"]
    assert (first["terminal"], first["endsAtMs"], first["successorSwitch"]) == (ODD_NAME, plans.ms(1800), *day.ids("2"))
    assert (second["link"], second["stage"]) == (f"{link['a']}-{link['b']}", "scheduled") and second["flows"] > 0
    assert len(api.get("/handovers", limit=1)["handovers"]) == 1
    assert day.metrics()["scmptcp_next_handover_timestamp_seconds",] * 1000 == plans.ms(1800)

    for field, cause, contact in bad_contacts(plans, link):
        status, named, message = api.refused("PUT", "/plan", plans.plan(antennas[0], link, contact))
        assert (status, named) == (400, field) and cause in message, message
    # The cause must arrive though most of the body has yet to be sent.
    assert api.refused("PUT", "/plan", b'{"begin": 0' + b" " * (16 << 20))[:2] == (400, "plan")
    assert api.refused("PUT", "/plan", json.dumps(plan).encode().ljust(MAX_PLAN_BYTES + 1))[:2] == (413, "plan")
    assert api.get("/plan")["plan"] == loaded and warnings(api) == {}

    expired = plans.plan(plans.link(*path[:2], -600, -500), start_s=-600, end_s=-60)
    assert api.put("/plan", expired)["plan"]["state"] == "expired"
    assert list(until("the warning", lambda: warnings(api))) == ["planExpired"]
    progress(day.transfer)
    assert day.real_path() == path and api.get("/handovers")["handovers"] == []
    api.delete("/plan")
    assert api.get("/plan")["plan"] is None and warnings(api) == {}


def bad_contacts(plans, link):
    later = link | {"from": plans.time(4000), "to": plans.time(5000)}
    switch = link["a"].split("/")[0]
    return [
        ("contacts[2]", "there is no switch", later | {"b": "of:00000000000000ff/1"}),
        ("contacts[2]", "there is no port", later | {"a": f"{switch}/99"}),
        ("contacts[2]", "leads to", later | {"b": plans.link("4", "2", 0, 1)["a"]}),
        ("contacts[2]", "overlaps that of contacts[1]", later | {"from": plans.time(3599)}),
        ("contacts[2]", "reversed", later | {"to": plans.time(3999)}),
        ("contacts[2].to", "has no zone", later | {"to": plans.time(5000).rstrip("Z")}),
    ]


def configure_plans(day):
    api, plans, onos, path = day.api, Plans(day.network), day.network.controller.onos, day.real_path()
    link = plans.link(*path[:2], -60, 3600)
    onos.rest("POST", CONFIG, plans.plan(link))
    configured = until("the configured plan", lambda: api.get("/plan")["plan"])
    assert configured["source"] == "configured" and len(api.get("/handovers")["handovers"]) == 1
    assert api.refused("DELETE", "/plan")[:2] == (409, "plan")

    for field, cause, contact in bad_contacts(plans, link):
        with pytest.raises(LauncherError, match=re.escape(cause)):
            onos.rest("POST", CONFIG, plans.plan(plans.access("02:ff:00:00:00:01", "2", "t", 0, 1), link, contact))
        assert f"{field}: " in warnings(api)["planRefused"]
    windows = [link | {"from": plans.time(s), "to": plans.time(s + 1), "mbps": 10} for s in range(7000)]
    with pytest.raises(LauncherError, match="load it with PUT"):
        onos.rest("POST", CONFIG, plans.plan(*windows))
    assert api.get("/plan")["plan"] == configured and onos.rest("GET", CONFIG) == plans.plan(link)

    api.put("/plan", plans.plan())
    assert list(warnings(api)) == ["planOverridden"]
    api.delete("/plan")
    assert api.get("/plan")["plan"] == configured
    fitting = windows[: MAX_CONFIGURED_BYTES // len(json.dumps(windows[0], separators=",:") + ",") - 1]
    onos.rest("POST", CONFIG, plans.plan(*fitting, start_s=-1))
    until("the largest plan that can be configured", lambda: api.get("/plan")["plan"]["contacts"] == len(fitting))
    onos.rest("DELETE", CONFIG)
    until("the plan to go", lambda: api.get("/plan")["plan"] is None)
    assert warnings(api) == {}


def use_classes(day):
    api, onos = day.api, day.network.controller.onos
    config = "network/configuration/apps/org.scmptcp.app/trafficClasses"
    gold = {"name": "gold", "ports": day.subflow["dstPort"], "weight": 3}
    onos.rest("POST", config, {"classes": [gold]})
    until("the configured class", lambda: api.get("/connections")["connections"][0]["class"] == "gold")
    with pytest.raises(LauncherError, match=r"classes\[0]\.dscp"):
        onos.rest("POST", config, {"classes": [gold | {"dscp": 64}]})

    both = api.put("/classes", {"classes": [{"name": "alone", "prefixes": day.subflow["src"], "exclude": True}]})
    assert [(each["name"], each["source"]) for each in both["classes"]] == [("alone", "stored"), ("gold", "configured")]
    assert api.refused("PUT", "/classes", {"classes": [gold | {"ports": "9-5"}]})[:2] == (400, "classes[0].ports")
    assert api.get("/classes") == both
    until("the excluded subflow's rules to go", lambda: not steered_rules(day.network))
    assert api.get(f"{day.url}/explanation")["flows"][0]["class"] == "alone"
    assert api.refused("POST", f"{day.url}/open")[0] == 409

    api.delete("/classes")
    onos.rest("DELETE", config)
    until("the classes to go", lambda: api.get("/classes")["classes"] == [])
    until("the subflow's rules to return", day.real_path)


def observe(day):
    api = day.api
    changed = api.patch("/settings", {"mode": "observe", "minGain": 0.25})["settings"]
    assert {"mode": "observe", "minGain": "0.25"}.items() <= {each["name"]: each["value"] for each in changed}.items()
    assert day.network.controller.settings()["minGain"] == "0.25"
    until("the subflows' rules to go", lambda: not steered_rules(day.network))
    assert api.refused("POST", f"{day.url}/open")[:2] == (409, "mode")
    assert api.refused("POST", "/drains", {"target": day.ids("2")[0]})[:2] == (409, "mode")
    port = day.subflow["srcPort"]
    until("sFlow's findings", lambda: [f for f in api.get("/observation")["flows"] if port in f.values()])

    defaults = api.patch("/settings", {"mode": None, "minGain": None, "policy": None})
    assert defaults == api.get("/settings")
    assert all(each["value"] == each["default"] for each in defaults["settings"])
    until("the subflow's rules to return", day.real_path)


def keys(handshake):
    """Both ends' MPTCP keys, which the third packet carries."""
    options = (option for segment in pcap.segments(handshake) for option in segment.options)
    third = next(each for each in options if each[0] == 30 and each[2] >> 4 == 0 and len(each) >= 20)
    return third[4:12], third[12:20]


def test_every_operation_with_real_traffic(make_network, tmp_path):
    day = Day(make_network(diamond(mbps=10)), tmp_path / "handshake.pcap")
    for step in (
        look,
        suppose,
        refuse_the_impossible,
        open_and_close,
        pin_and_drain,
        load_plans,
        configure_plans,
        use_classes,
        observe,
    ):
        step(day)
    finish(day.transfer)

    assert day.api.succeeded == {operation["operationId"] for operation in OPERATIONS.values()}
    everything = "".join(day.api.texts).lower()
    for key in keys(tmp_path / "handshake.pcap"):
        spellings = (f"{int.from_bytes(key):x}", int.from_bytes(key), int.from_bytes(key, signed=True))
        assert not any(str(spelling) in everything for spelling in spellings)
