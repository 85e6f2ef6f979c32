"""Capacities that differ by direction, as the real controller sees them."""

import json

from support.system import until

from scmptcp.__main__ import main
from scmptcp.scenario import Link


def test_the_configuration_and_an_imported_plan_give_each_direction_its_capacity(make_network, tmp_path):
    network = make_network([Link("1", "2", 8, 1, back_mbps=2)])
    host = network.add_host("ship", ["2"], mbps=6, up_mbps=1, agent=False)
    ask, ids = network.controller.ask, {name: network.fabric.device_id(name) for name in "12"}

    def capacities_mbps():
        """From 1 to 2 and back, and then down to the host and up from it."""
        links = ask("GET", "links?all=true")["links"]
        between = {each["src"].partition("/")[0]: each for each in links if each["kind"] == "switch"}
        access = {each["kind"]: each for each in links}
        return [each["capacityBps"] / 1e6 for each in (between[ids["1"]], between[ids["2"]], access["toHost"], access["fromHost"])]

    until("the configured capacities", lambda: capacities_mbps() == [8, 2, 6, 1])

    rates = {"1 2": 3, "2 1": 5, "2 9": 4, "9 2": 0.5}
    (tmp_path / "rc").write_text("".join(f"a contact +0 +900 {ends} {mbps * 125_000}\n" for ends, mbps in rates.items()))
    nodes = {near: {"switch": ids[near], "ports": {far: 1}} for near, far in ("12", "21")}
    (tmp_path / "map").write_text(json.dumps(nodes | {"9": {"antennas": {"2": host.interfaces[0].mac}}}))
    assert main(["contacts", f"{tmp_path}/rc", "--map", f"{tmp_path}/map", "--out", f"{tmp_path}/s.json"]) == 0
    ask("PUT", "plan", json.loads((tmp_path / "s.plan.json").read_text()))
    until("the planned capacities", lambda: capacities_mbps() == list(rates.values()))
