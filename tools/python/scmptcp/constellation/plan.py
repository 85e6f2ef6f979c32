"""The contact plan that follows from a scenario, as the application takes it. docs/interfaces.md has the format."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from scmptcp.scenario import Orbit, Scenario
from scmptcp.scenario_topology import rates_json


@dataclass(frozen=True)
class Antenna:
    """A site's interface, as the controller knows it."""

    mac: str
    address_id: int | None = None


@dataclass(frozen=True)
class Names:
    """What the controller calls the parts of a scenario."""

    device_ids: Mapping[str, str]
    """By the name of the switch."""
    ports: Mapping[tuple[str, str], int]
    """The port of the first switch that leads to the second, both ways round."""
    antennas: Mapping[tuple[str, int], Antenna]
    """By the name of the site, and the antenna's place in it from 0."""


def numbered(scenario: Scenario) -> Names:
    """Numbers switches, each switch's ports, sites and antennas from 1, in the scenario's order."""
    used: Counter[str] = Counter()
    ports = {}
    for link in scenario.links:
        for near, far in ((link.a, link.b), (link.b, link.a)):
            used[near] += 1
            ports[near, far] = used[near]
    return Names(
        {switch: f"of:{number:016x}" for number, switch in enumerate(scenario.switches, 1)},
        ports,
        {
            (site.name, index): Antenna(f"02:00:00:{number >> 8:02x}:{number & 0xFF:02x}:{index + 1:02x}")
            for number, site in enumerate(scenario.sites, 1)
            for index in range(len(site.antennas))
        },
    )


def network_configuration(device_ids: Mapping[str, str], hosts: Mapping[str, str]) -> dict[str, Any]:
    """Tells ONOS what to call switches, whose ids are given by name, and hosts, whose names are given by MAC address.

    A switch that is only numbered gets an "s", so that its name reads as one in a sentence or a search.
    """
    return {
        "devices": {
            device_id: {"basic": {"name": f"s{name}" if name.isdigit() else name}}
            for name, device_id in device_ids.items()
        },
        "hosts": {f"{mac}/None": {"basic": {"name": name}} for mac, name in hosts.items()},
    }


def contact_plan(scenario: Scenario, start: datetime, names: Names, lead_in_s: float = 0) -> dict[str, Any]:
    """The plan of a run whose second 0 is at `start`, which has a zone.

    With a lead-in, the plan and the windows that are open at second 0 begin that much earlier, so that it can be
    loaded before the run.
    """
    zero = start.astimezone(UTC)

    def instant(time_s: float) -> str:
        moment = zero + timedelta(milliseconds=round(1000 * (time_s or -lead_in_s)))
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def figures(from_s: float, to_s: float, rates: dict[str, float], delay_ms: float) -> dict[str, Any]:
        return {"from": instant(from_s), "to": instant(to_s), **rates, "delayMs": delay_ms}

    def port(near: str, far: str) -> str:
        return f"{names.device_ids[near]}/{names.ports[near, far]}"

    contacts = [
        {"a": port(each.a, each.b), "b": port(each.b, each.a)}
        | figures(each.from_s, each.to_s, rates_json(each.rates()), each.delay_ms)
        for each in scenario.contacts
    ]
    for site in scenario.sites:
        for index, windows in enumerate(site.antennas):
            antenna = names.antennas[site.name, index]
            host: dict[str, Any] = {"host": antenna.mac, "terminal": site.name}
            if antenna.address_id is not None:
                host["addressId"] = antenna.address_id
            contacts += (
                {"switch": names.device_ids[each.switch]}
                | host
                | figures(each.from_s, each.to_s, rates_json(site.rates(), "upMbps"), each.delay_ms)
                for each in windows
            )
    return {
        "format": 1,
        "start": instant(0),
        "end": instant(scenario.duration_s),
        "contacts": contacts,
        "sites": [
            {"name": each.name, "lat": each.lat, "lon": each.lon} for each in scenario.sites if each.lat is not None
        ],
        "orbits": [orbit_json(orbit, names.device_ids[orbit.switch], -lead_in_s) for orbit in scenario.orbits],
    }


def orbit_json(orbit: Orbit, switch: str, epoch_s: float = 0) -> dict[str, Any]:
    """An orbit as scenarios and plans have it, with its angles as they are at `epoch_s`."""
    return {
        "switch": switch,
        "inclinationDeg": orbit.inclination_deg,
        "periodS": orbit.period_s,
        "phaseDeg": round((orbit.phase_deg + 360 * epoch_s / orbit.period_s) % 360, 6),
        "nodeLonDeg": round((orbit.node_lon_deg + orbit.node_drift_deg_per_s * epoch_s) % 360, 6),
        "nodeDriftDegPerS": orbit.node_drift_deg_per_s,
    }
