"""Scenarios: a network, the traffic that crosses it, and its failures. The format is in docs/experiments.md."""

import itertools
import re
from dataclasses import dataclass, replace
from pathlib import Path

from scmptcp import scenario_classes, scenario_contacts, scenario_json, scenario_topology
from scmptcp.errors import BadInputError
from scmptcp.paths import TOOLS
from scmptcp.scenario_classes import TrafficClass as TrafficClass
from scmptcp.scenario_contacts import Contact as Contact
from scmptcp.scenario_contacts import Orbit as Orbit
from scmptcp.scenario_contacts import Site as Site
from scmptcp.scenario_contacts import Window as Window
from scmptcp.scenario_json import Value, quote, suggest
from scmptcp.scenario_topology import DELAY_MS_RANGE, MBPS_RANGE, Rates, known_switch, read_rates, second_if_other
from scmptcp.scenario_topology import Graph as Graph
from scmptcp.scenario_topology import Link as Link
from scmptcp.scenario_topology import lattice as lattice

BUNDLED = TOOLS / "lab" / "scenarios"

LIA = "lia"
"""The coupled congestion control, which the lab loads itself."""

MAX_FILE_BYTES = 64 << 20
MAX_CONNECTIONS = 100_000
MAX_UDP_FLOWS = 100_000
MAX_LINK_FAILURES = 100_000
MAX_INTERFACES = 8
MAX_SUBFLOWS = 15
DURATION_S_RANGE = (1, 86_400)
WINDOW_KIB_RANGE = (4, 1_048_576)


@dataclass(frozen=True)
class Connection:
    """One bulk transfer. Each end is a host of its own, given by the switches of its interfaces, or else a site."""

    name: str
    sender: tuple[str, ...]
    receiver: tuple[str, ...]
    start_s: float
    stop_s: float
    access_mbps: float
    demand_mbps: float | None = None
    """The application offers no more than this."""
    window_kib: float | None = None
    """The most that each subflow has in flight."""
    agent: bool = True
    """Whether the two hosts run the agent, and so announce themselves and obey path control."""
    sender_site: str | None = None
    """The name of the site that sends. `sender` is then empty."""
    receiver_site: str | None = None
    subflows: int = 1
    """The client opens at least this many, whatever the policy. Only experiments set it: no key of a file does."""
    port: int | None = None
    """The receiver's, for classes to match."""
    dscp: int = 0
    access_up_mbps: float | None = None
    """What each interface of its own hosts sends, if that differs from the `access_mbps` that it receives."""

    def access_rates(self) -> Rates:
        return self.access_mbps, self.access_up_mbps or self.access_mbps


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
    return parse(data, file_or_name)


def parse(data: bytes, file: str) -> Scenario:
    top = scenario_json.read(data, file).fields(
        ["topology", "access", "maxSubflows", "durationS", "connections"],
        [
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
    access_fields = top["access"].fields(["mbps", "delayMs"], ["upMbps"])
    access_rates = read_rates(access_fields, "mbps", "upMbps")
    access_delay_ms = access_fields["delayMs"].number(*DELAY_MS_RANGE)
    duration_s = top["durationS"].number(*DURATION_S_RANGE)
    islands = _islands(switches, links)
    udp_flows = top["udpFlows"].items(MAX_UDP_FLOWS, least=0) if "udpFlows" in top else []
    failures = top["linkFailures"].items(MAX_LINK_FAILURES, least=0) if "linkFailures" in top else []
    contacts = scenario_contacts.read_contacts(top["contacts"], links, islands, duration_s) if "contacts" in top else []
    sites = []
    if "sites" in top:
        access = (access_rates, access_delay_ms)
        sites = scenario_contacts.read_sites(top["sites"], islands, access, duration_s, len(contacts))
    return Scenario(
        file=file,
        switches=tuple(switches),
        links=tuple(links),
        access_delay_ms=access_delay_ms,
        max_subflows=top["maxSubflows"].integer(1, MAX_SUBFLOWS),
        duration_s=duration_s,
        congestion_control=_algorithm(top["congestionControl"]) if "congestionControl" in top else "reno",
        control_delay_ms=top["controlDelayMs"].number(*DELAY_MS_RANGE) if "controlDelayMs" in top else 0.0,
        connections=tuple(_connections(top["connections"], islands, sites, access_rates, duration_s)),
        udp_flows=tuple(_udp_flow(item, number, islands, duration_s) for number, item in enumerate(udp_flows, 1)),
        link_failures=tuple(_link_failures(failures, links, islands, duration_s)),
        contacts=tuple(contacts),
        sites=tuple(sites),
        orbits=tuple(scenario_contacts.read_orbits(top["orbits"], islands) if "orbits" in top else ()),
        classes=tuple(scenario_classes.read(top["classes"]) if "classes" in top else ()),
    )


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
    graph = Graph(links)
    islands: dict[str, str] = {}
    for switch in switches:
        if switch not in islands:
            islands.update(dict.fromkeys(graph.hops_from(switch), switch))
    return islands


@dataclass(frozen=True)
class _End:
    """One host of a connection, and the islands that it ever reaches."""

    switches: tuple[str, ...]
    site: str | None
    islands: frozenset[str]


def _end(value: Value, islands: dict[str, str], sites: dict[str, _End]) -> _End:
    if sites and isinstance(value.raw, str):
        if (name := value.name()) not in sites:
            value.refuse(f"no site is named {quote(name)}" + (suggest(name, sites) or "; switches go in a list"))
        return sites[name]
    switches = tuple(known_switch(item, islands) for item in value.items(MAX_INTERFACES))
    return _End(switches, None, frozenset(islands[switch] for switch in switches))


def _check_ends(item: Value, fields: dict[str, Value], sender: _End, receiver: _End, islands: dict[str, str]) -> None:
    if sender.switches and receiver.switches:
        # The first subflow joins the first interfaces. Other pairs may be apart, as on two separate networks.
        _require_path(item, sender.switches[0], receiver.switches[0], islands)
    elif "agent" in fields and not fields["agent"].boolean():
        fields["agent"].refuse("a site always runs the agent")
    if sender.site and receiver.site:
        if sender.site == receiver.site:
            item.refuse(f"both ends are site {quote(sender.site)}")
        for key in sorted(fields.keys() & {"accessMbps", "accessUpMbps"}):
            fields[key].refuse('both ends are sites, which have their own "mbps"')
    for key, end, other in (("from", sender, receiver), ("to", receiver, sender)):
        if end.site and not end.islands:
            fields[key].refuse(f"no antenna of site {quote(end.site)} has a window")
        if end.site and other.islands and end.islands.isdisjoint(other.islands):
            fields[key].refuse(f"no path leads from site {quote(end.site)} to the other host")
        for switch in end.switches:
            if other.islands and islands[switch] not in other.islands:
                fields[key].refuse(f"no path leads from switch {quote(switch)} to the other host")


def _require_path(item: Value, sender: str, receiver: str, islands: dict[str, str]) -> None:
    if islands[sender] != islands[receiver]:
        item.refuse(f"no path leads from switch {quote(sender)} to switch {quote(receiver)}")


def _start_and_stop(item: Value, fields: dict[str, Value], what: str, duration_s: float) -> tuple[float, float]:
    start_s = fields["startS"].number(0, duration_s) if "startS" in fields else 0.0
    stop_s = fields["stopS"].number(0, duration_s) if "stopS" in fields else duration_s
    if start_s >= stop_s:
        fields.get("startS", item).refuse(f"the {what} starts at {start_s:g} s, but stops at {stop_s:g} s")
    return start_s, stop_s


def _port_and_dscp(fields: dict[str, Value]) -> tuple[int | None, int]:
    port = fields["port"].integer(1, scenario_classes.MAX_PORT) if "port" in fields else None
    return port, scenario_classes.read_dscp(fields["dscp"]) if "dscp" in fields else 0


def _connections(
    value: Value, islands: dict[str, str], sites: list[Site], access: Rates, duration_s: float
) -> list[Connection]:
    site_ends = {site.name: _End((), site.name, frozenset(islands[each] for each in site.switches())) for site in sites}
    connections: list[Connection] = []
    listeners: set[tuple[str, int]] = set()
    for item in value.items(MAX_CONNECTIONS):
        fields = item.fields(
            ["from", "to"],
            [
                "name",
                "startS",
                "stopS",
                "count",
                "accessMbps",
                "accessUpMbps",
                "demandMbps",
                "windowKiB",
                "agent",
                "port",
                "dscp",
            ],
        )
        sender, receiver = _end(fields["from"], islands, site_ends), _end(fields["to"], islands, site_ends)
        _check_ends(item, fields, sender, receiver, islands)
        start_s, stop_s = _start_and_stop(item, fields, "transfer", duration_s)
        count = fields["count"].integer(1, MAX_CONNECTIONS) if "count" in fields else 1
        if len(connections) + count > MAX_CONNECTIONS:
            item.refuse(f"this makes more than the limit of {MAX_CONNECTIONS:,} connections")
        rates = read_rates(fields, "accessMbps", "accessUpMbps", access)
        demand_mbps = fields["demandMbps"].number(*MBPS_RANGE) if "demandMbps" in fields else None
        window_kib = fields["windowKiB"].number(*WINDOW_KIB_RANGE) if "windowKiB" in fields else None
        agent = fields["agent"].boolean() if "agent" in fields else True
        port, dscp = _port_and_dscp(fields)
        for copy in range(1, count + 1):
            if port and receiver.site:
                if (receiver.site, port) in listeners:
                    fields["port"].refuse(f"another connection has this port at site {quote(receiver.site)}")
                listeners.add((receiver.site, port))
            if "name" in fields:
                name = fields["name"].name() + (f"-{copy}" if count > 1 else "")
            else:
                name = str(len(connections) + 1)
            transfer = (start_s, stop_s, rates[0], demand_mbps, window_kib, agent)
            made = Connection(name, sender.switches, receiver.switches, *transfer, sender.site, receiver.site)
            connections.append(replace(made, port=port, dscp=dscp, access_up_mbps=second_if_other(rates)))
    return connections


def _udp_flow(item: Value, number: int, islands: dict[str, str], duration_s: float) -> UdpFlow:
    fields = item.fields(["from", "to", "mbps"], ["name", "startS", "stopS", "steerable", "port", "dscp"])
    sender, receiver = known_switch(fields["from"], islands), known_switch(fields["to"], islands)
    _require_path(item, sender, receiver, islands)
    name = fields["name"].name() if "name" in fields else str(number)
    mbps = fields["mbps"].number(*MBPS_RANGE)
    classed = "port" in fields or "dscp" in fields
    steerable = fields["steerable"].boolean() if "steerable" in fields else classed
    if classed and not steerable:
        fields["steerable"].refuse('background traffic has no class, and so takes no "port" or "dscp"')
    times = _start_and_stop(item, fields, "flow", duration_s)
    return UdpFlow(name, sender, receiver, mbps, *times, steerable, *_port_and_dscp(fields))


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
