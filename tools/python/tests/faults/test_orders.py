"""What an operator has ordered, across restarts of the application and of ONOS itself."""

import json

from support.audit import order_events, orders, trail
from support.plans import CONFIG, Plans, warnings
from support.rest_client import Client
from support.system import await_paths, command, connect, diamond, finish, progress, until

from scmptcp import build
from scmptcp.lab.controller import APPLICATION, COMPONENT, POLLING_S
from scmptcp.scenario import Link


def states(onos, what):
    return [each["state"] for each in json.loads(onos.cli(f"scmptcp:{what} -j"))[what]]


def test_pin_drain_plan_and_classes_survive_a_restart_of_onos(make_network):
    network = make_network([*diamond(mbps=10), Link("1", "5", 10, 5), Link("5", "4", 10, 5)])
    onos, device = network.controller.onos, network.fabric.device_id
    network.controller.configure(policy="shortest")
    transfer = connect(network, mbps=2)
    await_paths(network, "124")
    onos.cli(f"scmptcp:drain {device('2')}")
    until("the switch to be empty", lambda: states(onos, "drains") == ["empty"])
    [subflow] = transfer.subflows()
    command(network, "pin", subflow.src_port, *map(device, "154"))
    await_paths(network, "154")
    api, plans = Client(), Plans(network)
    plan = plans.plan(plans.link("1", "5", -60, 3600))
    loaded = api.put("/plan", plan)["plan"]
    classes = api.put("/classes", {"classes": [{"name": "gold", "prefixes": subflow.src, "weight": 3}]})
    remembered = trail(onos)

    onos.stop()
    onos.start(build.application(), keep_orders=True)
    onos.set_polling(POLLING_S)
    network.controller.await_status("the links", links=12, pins=1, drains=1)
    assert api.await_ready().get("/plan")["plan"] == loaded and api.get("/plan/export") == plan
    assert [each for each in remembered if each not in trail(onos)] == []
    assert orders(onos)[-4:] == [
        ("action", "onos", *each)
        for each in (("shell", "drain"), ("shell", "pin"), ("rest", "loadPlan"), ("rest", "loadClasses"))
    ]
    assert api.get("/classes") == classes
    assert [each["endsAtMs"] for each in api.get("/handovers")["handovers"]] == [plans.ms(3600)]
    until("the plan to fit the network", lambda: not warnings(api))

    def held():
        for host in (transfer.client, transfer.server):
            host.announce(host.interfaces[0])
        return states(onos, "pins") == ["held"]

    until("the pin to apply to the running subflow", held, 90)
    before = {at: network.counters(at, "4").octets for at in "25"}
    progress(transfer, 300_000)
    finish(transfer)
    assert network.counters("5", "4").octets - before["5"] > 200_000
    assert network.counters("2", "4").octets - before["2"] < 20_000
    # It reads as draining while any plain rule is unconfirmed, and the hosts' ports get theirs late.
    until("the switch to be empty again", lambda: states(onos, "drains") == ["empty"])
    assert order_events(onos) == []


def test_preset_observe_mode_has_no_rule_until_it_is_left(make_network):
    network = make_network(diamond())
    controller, onos = network.controller, network.controller.onos

    def rules():
        return [rule for rule in onos.rest("GET", "flows")["flows"] if rule["appId"].startswith(APPLICATION)]

    network.add_host("host", ["1"])
    onos.rest("DELETE", f"applications/{APPLICATION}/active")
    until("its settings to go", lambda: COMPONENT not in onos.rest("GET", "configuration"))
    onos.rest("POST", f"configuration/{COMPONENT}?preset=true", {"mode": "observe"})
    # A plan that is configured before the application starts may name a switch that has yet to connect.
    plans = Plans(network)
    absent = plans.access("02:ff:00:00:00:01", "1", "site", 0, 3600) | {"switch": "of:00000000000000ff"}
    onos.rest("POST", CONFIG, plans.plan(absent))
    classes = CONFIG.replace("contactPlan", "trafficClasses")
    onos.rest("POST", classes, {"classes": [{"name": "gold", "weight": 0}]})
    onos.rest("POST", f"applications/{APPLICATION}/active")
    controller.await_started()
    assert controller.status()["mode"] == "observe"
    controller.await_status("the network", links=8, hosts=1)
    api = Client().await_ready()
    assert api.get("/plan")["plan"]["source"] == "configured"
    assert "of:00000000000000ff" in until("the warning", lambda: warnings(api))["planUnknownLink"]
    assert "classes[0].weight" in warnings(api, "classes")["classesRefused"]
    onos.rest("POST", classes, {"classes": []})
    until("that warning to go", lambda: not warnings(api, "classes"))
    onos.rest("DELETE", classes)
    onos.rest("DELETE", CONFIG)
    until("the earlier activation's rules to go", lambda: not rules())

    controller.configure(mode="active")
    until("its rules", lambda: len({rule["deviceId"] for rule in rules() if rule["tableId"] == 0}) == 4)
    controller.await_status("it to watch", intercepting=True, plainRulesPending=0)
