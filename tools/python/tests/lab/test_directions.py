"""Capacities that differ by direction, as the real controller sees them."""

import json

from support.system import finish, progress, until

from scmptcp.__main__ import main
from scmptcp.errors import LauncherError
from scmptcp.scenario import Link


def test_the_configuration_and_an_imported_plan_give_each_direction_its_capacity(make_network, tmp_path):
    network = make_network([Link("1", "2", 8, 1, back_mbps=2)])
    ship = network.add_host("ship", ["2"], mbps=6, up_mbps=1, agent=False)
    transfer = network.start_transfer(ship, network.add_host("shore", ["1"], agent=False))
    progress(transfer, 20_000)

    def exported_mbps():
        """From 1 to 2, back, and up from the ship."""
        try:
            exported = network.controller.ask("GET", "scenario")
        except LauncherError:
            return None  # It has not measured the transfer yet.
        [link] = exported["topology"]["links"]
        return link["mbps"], link.get("backMbps"), exported["connections"][0]["accessMbps"]

    until("the configured capacities", lambda: exported_mbps() == (8, 2, 1))

    rates = {"1 2": 3, "2 1": 5, "2 9": 4, "9 2": 0.5}
    lines = (f"a contact +0 +900 {ends} {mbps * 125_000}\n" for ends, mbps in rates.items())
    (tmp_path / "rc").write_text("".join(lines))
    nodes = {near: {"switch": network.fabric.device_id(near), "ports": {far: 1}} for near, far in ("12", "21")}
    (tmp_path / "map").write_text(json.dumps(nodes | {"9": {"antennas": {"2": ship.interfaces[0].mac}}}))
    assert main(["contacts", f"{tmp_path}/rc", "--map", f"{tmp_path}/map", "--out", f"{tmp_path}/s.json"]) == 0
    network.controller.ask("PUT", "plan", json.loads((tmp_path / "s.plan.json").read_text()))
    until("the planned capacities", lambda: exported_mbps() == (3, 5, 0.5))
    finish(transfer)
