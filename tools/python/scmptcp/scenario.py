"""Scenarios: a network, the traffic that crosses it, and its failures. The format is in docs/experiments.md."""

import itertools
import re
from dataclasses import dataclass, replace
from pathlib import Path

from scmptcp import (
    foreign,
    scenario_access,
    scenario_classes,
    scenario_contacts,
    scenario_json,
    scenario_topology,
    scenario_workloads,
)
from scmptcp.errors import BadInputError
from scmptcp.paths import TOOLS
from scmptcp.scenario_classes import TrafficClass as TrafficClass
from scmptcp.scenario_connections import MAX_CONNECTIONS as MAX_CONNECTIONS
from scmptcp.scenario_connections import Connection as Connection
from scmptcp.scenario_connections import Reader, port_and_dscp, require_path, start_and_stop
from scmptcp.scenario_contacts import Contact as Contact
from scmptcp.scenario_contacts import Orbit as Orbit
from scmptcp.scenario_contacts import Site as Site
from scmptcp.scenario_contacts import Window as Window
from scmptcp.scenario_json import Value, quote, suggest
from scmptcp.scenario_topology import DELAY_MS_RANGE, MBPS_RANGE, known_switch
from scmptcp.scenario_topology import Graph as Graph
from scmptcp.scenario_topology import Link as Link
from scmptcp.scenario_topology import lattice as lattice
from scmptcp.workloads import Workload, with_arrivals

BUNDLED = TOOLS / "lab" / "scenarios"

LIA = "lia"
"""The coupled congestion control, which the lab loads itself."""

MAX_FILE_BYTES = 64 << 20
MAX_UDP_FLOWS = 100_000
MAX_LINK_FAILURES = 100_000
MAX_SUBFLOWS = 15
DURATION_S_RANGE = (1, 86_400)


@dataclass(frozen=True)
class UdpFlow:
    """UDP at a constant rate, between two hosts of its own, each given by its switch."""

    name: str
    sender: str
    receiver: str
    mbps: float
    start_s: float
    stop_s: float
    steerable: bool = False
    """Otherwise it is background traffic, which stays on its plain route."""
    port: int | None = None
    dscp: int = 0


@dataclass(frozen=True)
class LinkFailure:
    """The link between two switches is down both ways from `down_s` until `up_s`, or for good."""

    a: str
    b: str
    down_s: float
    up_s: float | None


@dataclass(frozen=True)
class Scenario:
    """A checked scenario, with its defaults filled in and each `count` expanded."""

    file: str
    switches: tuple[str, ...]
    links: tuple[Link, ...]
    access_delay_ms: float
    max_subflows: int
    duration_s: float
    congestion_control: str
    control_delay_ms: float
    connections: tuple[Connection, ...]
    udp_flows: tuple[UdpFlow, ...]
    link_failures: tuple[LinkFailure, ...]
    contacts: tuple[Contact, ...] = ()
    """Link by link, in the order of time. A link that has any is up only in them."""
    sites: tuple[Site, ...] = ()
    orbits: tuple[Orbit, ...] = ()
    classes: tuple[TrafficClass, ...] = ()
    workloads: tuple[Workload, ...] = ()
    """Their flows are among the connections already, after the written ones and in the order of arrival."""
    replay: scenario_access.Replay | None = None

    def is_rated(self, connection: Connection) -> bool:
        """Rates are over the last third, and a flow with a size is judged by its completion time."""
        return connection.size_bytes is None and connection.stop_s > self.duration_s * 2 / 3

    def has_plan(self) -> bool:
        """Whether links or antennas keep to a schedule, from which a contact plan follows."""
        return bool(self.contacts or self.sites)


def bundled_names() -> list[str]:
    return sorted(file.stem for file in BUNDLED.glob("*.json"))


def load(file_or_name: str) -> Scenario:
    """Reads a file or, if there is no such file, the bundled scenario of that name."""
    path, names = Path(file_or_name), bundled_names()
    if (name := file_or_name.removesuffix(".json")) in names and not path.is_file():
        path = BUNDLED / f"{name}.json"
    try:
        data = scenario_json.read_file(path, file_or_name, MAX_FILE_BYTES)
    except FileNotFoundError:
        hint = suggest(file_or_name, names) or f"; the bundled ones are {', '.join(names)}"
        raise BadInputError(f"{file_or_name}: no such file or bundled scenario{hint}") from None
    try:
        return parse(data, file_or_name)
    except BadInputError as error:
        raise BadInputError(foreign.advice(data, file_or_name) or str(error)) from None


def parse(data: bytes, file: str) -> Scenario:
    """The files that it names are sought beside `file`."""
    document, folder = scenario_json.read(data, file), Path(file).parent
    top = document.fields(
        ["topology", "access", "maxSubflows", "durationS"],
        [
            "connections",
            "workloads",
            "classes",
            "congestionControl",
            "controlDelayMs",
            "description",
            "linkFailures",
            "udpFlows",
            "contacts",
            "sites",
            "orbits",
        ],
    )
    if "description" in top and not isinstance(top["description"].raw, str):
        top["description"].refuse("expected text in quotes")
    switches, links = scenario_topology.read(top["topology"])
    access_rates, access_delay_ms, replay = scenario_access.read(top["access"])
    duration_s = top["durationS"].number(*DURATION_S_RANGE)
    islands = _islands(switches, links)
    udp_flows = top["udpFlows"].items(MAX_UDP_FLOWS, least=0) if "udpFlows" in top else []
    failures = top["linkFailures"].items(MAX_LINK_FAILURES, least=0) if "linkFailures" in top else []
    contacts = scenario_contacts.read_contacts(top["contacts"], links, islands, duration_s) if "contacts" in top else []
    sites = []
    if "sites" in top:
        access = (access_rates, access_delay_ms)
        sites = scenario_contacts.read_sites(top["sites"], islands, access, duration_s, len(contacts))
    reader = Reader(islands, sites, access_rates, duration_s)
    workloads = scenario_workloads.read(top["workloads"], reader, sites, folder) if "workloads" in top else []
    if not workloads and "connections" not in top:
        document.refuse('the key "connections" is missing, and there are no "workloads"')
    written = reader.connections(top["connections"], least=0 if workloads else 1) if "connections" in top else []
    return Scenario(
        file=file,
        switches=tuple(switches),
        links=tuple(links),
        access_delay_ms=access_delay_ms,
        replay=replay,
        max_subflows=top["maxSubflows"].integer(1, MAX_SUBFLOWS),
        duration_s=duration_s,
        congestion_control=_algorithm(top["congestionControl"]) if "congestionControl" in top else "reno",
        control_delay_ms=top["controlDelayMs"].number(*DELAY_MS_RANGE) if "controlDelayMs" in top else 0.0,
        connections=with_arrivals(written, workloads, 0, file),
        udp_flows=tuple(_udp_flow(item, number, islands, duration_s) for number, item in enumerate(udp_flows, 1)),
        link_failures=tuple(_link_failures(failures, links, islands, duration_s)),
        contacts=tuple(contacts),
        sites=tuple(sites),
        orbits=tuple(scenario_contacts.read_orbits(top["orbits"], islands) if "orbits" in top else ()),
        classes=tuple(scenario_classes.read(top["classes"]) if "classes" in top else ()),
        workloads=tuple(workloads),
    )


def reseeded(scenario: Scenario, seed: int) -> Scenario:
    """The same scenario with other arrivals of its workloads. Seed 0 gives those of the file."""
    written = [each for each in scenario.connections if each.workload is None]
    return replace(scenario, connections=with_arrivals(written, scenario.workloads, seed, scenario.file))


def algorithm_fault(name: str) -> str | None:
    """Says why this cannot be the name of a congestion control, if that is so."""
    if re.fullmatch(r"[a-z0-9_-]{1,15}", name):
        return None
    return f'expected an algorithm as Linux names it, such as "reno" or "{LIA}", found {quote(name)}'


def _algorithm(value: Value) -> str:
    if fault := algorithm_fault(name := value.name()):
        value.refuse(fault)
    return name


def _islands(switches: list[str], links: list[Link]) -> dict[str, str]:
    """Gives each switch a label that it shares with exactly the switches that it can reach."""
    return {switch: part[0] for part in Graph(links).parts(switches) for switch in part}


def _udp_flow(item: Value, number: int, islands: dict[str, str], duration_s: float) -> UdpFlow:
    fields = item.fields(["from", "to", "mbps"], ["name", "startS", "stopS", "steerable", "port", "dscp"])
    sender, receiver = known_switch(fields["from"], islands), known_switch(fields["to"], islands)
    require_path(item, sender, receiver, islands)
    name = fields["name"].name() if "name" in fields else str(number)
    mbps = fields["mbps"].number(*MBPS_RANGE)
    classed = "port" in fields or "dscp" in fields
    steerable = fields["steerable"].boolean() if "steerable" in fields else classed
    if classed and not steerable:
        fields["steerable"].refuse('background traffic has no class, and so takes no "port" or "dscp"')
    times = start_and_stop(item, fields, "flow", duration_s)
    return UdpFlow(name, sender, receiver, mbps, *times, steerable, *port_and_dscp(fields))


def _link_failures(
    items: list[Value], links: list[Link], islands: dict[str, str], duration_s: float
) -> list[LinkFailure]:
    by_link: dict[frozenset[str], list[tuple[LinkFailure, Value]]] = {frozenset((each.a, each.b)): [] for each in links}
    failures = []
    for item in items:
        fields = item.fields(["a", "b", "downS"], ["upS"])
        a, b = known_switch(fields["a"], islands), known_switch(fields["b"], islands)
        if frozenset((a, b)) not in by_link:
            item.refuse(f"no link joins {quote(a)} and {quote(b)}")
        down_s = fields["downS"].number(0, duration_s)
        if down_s == duration_s:
            fields["downS"].refuse(f"the link fails at {down_s:g} s, when the run is over")
        up_s = fields["upS"].number(0, duration_s) if "upS" in fields else None
        if up_s is not None and up_s <= down_s:
            fields["upS"].refuse(f"the link fails at {down_s:g} s, but returns at {up_s:g} s")
        failures.append(LinkFailure(a, b, down_s, up_s))
        by_link[frozenset((a, b))].append((failures[-1], item))
    for of_one_link in by_link.values():
        of_one_link.sort(key=lambda entry: entry[0].down_s)
        for (earlier, earlier_item), (later, item) in itertools.pairwise(of_one_link):
            if earlier.up_s is None or earlier.up_s >= later.down_s:
                item.refuse(f"at {later.down_s:g} s this link is still down, by {earlier_item.path}")
    return failures
