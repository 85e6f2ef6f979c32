"""A scenario's connections, and the hosts at their ends."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from scmptcp import scenario_classes
from scmptcp.flow_sizes import MAX_SIZE_BYTES
from scmptcp.scenario_contacts import Site
from scmptcp.scenario_json import Value, quote, suggest
from scmptcp.scenario_topology import MBPS_RANGE, Rates, known_switch, read_rates, second_if_other

MAX_CONNECTIONS = 100_000
MAX_INTERFACES = 8
WINDOW_KIB_RANGE = (4, 1_048_576)

SHARED_KEYS = ("name", "startS", "stopS", "accessMbps", "accessUpMbps", "agent", "port", "dscp", "sizeBytes")
"""Those that a connection and a workload both may have."""
HOST_KEYS = ("fromHost", "toHost")


@dataclass(frozen=True)
class Connection:
    """One transfer. Each end is a host, given by the switches of its interfaces, or else a site."""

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
    size_bytes: int | None = None
    """It ends when this much is delivered, and is given up at `stop_s`. Without a size, it is a bulk transfer."""
    sender_host: str | None = None
    """Connections that give the same name, at either end, share one host and its access links."""
    receiver_host: str | None = None
    workload: str | None = None
    """The name of the workload from which it was drawn."""

    def access_rates(self) -> Rates:
        return self.access_mbps, self.access_up_mbps or self.access_mbps


@dataclass(frozen=True)
class End:
    """One host of a connection, and the islands that it ever reaches."""

    switches: tuple[str, ...]
    site: str | None
    islands: frozenset[str]


def _end(value: Value, islands: dict[str, str], sites: dict[str, End]) -> End:
    if sites and isinstance(value.raw, str):
        if (name := value.name()) not in sites:
            value.refuse(f"no site is named {quote(name)}" + (suggest(name, sites) or "; switches go in a list"))
        return sites[name]
    switches = tuple(known_switch(item, islands) for item in value.items(MAX_INTERFACES))
    return End(switches, None, frozenset(islands[switch] for switch in switches))


def _check_ends(item: Value, fields: dict[str, Value], sender: End, receiver: End, islands: dict[str, str]) -> None:
    if sender.switches and receiver.switches:
        # The first subflow joins the first interfaces. Other pairs may be apart, as on two separate networks.
        require_path(item, sender.switches[0], receiver.switches[0], islands)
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


def require_path(item: Value, sender: str, receiver: str, islands: dict[str, str]) -> None:
    if islands[sender] != islands[receiver]:
        item.refuse(f"no path leads from switch {quote(sender)} to switch {quote(receiver)}")


def start_and_stop(item: Value, fields: dict[str, Value], what: str, duration_s: float) -> tuple[float, float]:
    start_s = fields["startS"].number(0, duration_s) if "startS" in fields else 0.0
    stop_s = fields["stopS"].number(0, duration_s) if "stopS" in fields else duration_s
    if start_s >= stop_s:
        fields.get("startS", item).refuse(f"the {what} starts at {start_s:g} s, but stops at {stop_s:g} s")
    return start_s, stop_s


def port_and_dscp(fields: dict[str, Value]) -> tuple[int | None, int]:
    port = fields["port"].integer(1, scenario_classes.MAX_PORT) if "port" in fields else None
    return port, scenario_classes.read_dscp(fields["dscp"]) if "dscp" in fields else 0


class Reader:
    """Reads the transfers of one scenario, and checks that they agree about the hosts that they share."""

    def __init__(self, islands: dict[str, str], sites: Iterable[Site], access: Rates, duration_s: float) -> None:
        self.islands, self.duration_s, self._access = islands, duration_s, access
        self.sites = {
            each.name: End((), each.name, frozenset(map(islands.__getitem__, each.switches()))) for each in sites
        }
        self._hosts: dict[str, tuple[object, str]] = {}
        self._listeners: dict[tuple[str, int], bool] = {}

    def connections(self, value: Value, least: int) -> list[Connection]:
        connections: list[Connection] = []
        for item in value.items(MAX_CONNECTIONS, least):
            fields = item.fields(["from", "to"], [*SHARED_KEYS, *HOST_KEYS, "count", "demandMbps", "windowKiB"])
            made = replace(
                self.between_ends(item, fields, self.without_ends(item, fields)),
                demand_mbps=fields["demandMbps"].number(*MBPS_RANGE) if "demandMbps" in fields else None,
                window_kib=fields["windowKiB"].number(*WINDOW_KIB_RANGE) if "windowKiB" in fields else None,
            )
            count = fields["count"].integer(1, MAX_CONNECTIONS) if "count" in fields else 1
            if len(connections) + count > MAX_CONNECTIONS:
                item.refuse(f"this makes more than the limit of {MAX_CONNECTIONS:,} connections")
            for copy in range(1, count + 1):
                self.note_port(fields, made, sized=made.size_bytes is not None)
                if "name" in fields:
                    name = fields["name"].name() + (f"-{copy}" if count > 1 else "")
                else:
                    name = str(len(connections) + 1)
                connections.append(replace(made, name=name))
        return connections

    def without_ends(self, item: Value, fields: dict[str, Value]) -> Connection:
        """What the shared keys say, but for the name."""
        rates = read_rates(fields, "accessMbps", "accessUpMbps", self._access)
        start_s, stop_s = start_and_stop(item, fields, "transfer", self.duration_s)
        port, dscp = port_and_dscp(fields)
        return replace(
            Connection("", (), (), start_s, stop_s, rates[0], port=port, dscp=dscp),
            access_up_mbps=second_if_other(rates),
            agent=fields["agent"].boolean() if "agent" in fields else True,
            size_bytes=fields["sizeBytes"].integer(1, MAX_SIZE_BYTES) if "sizeBytes" in fields else None,
        )

    def between_ends(self, item: Value, fields: dict[str, Value], transfer: Connection) -> Connection:
        sender, receiver = (_end(fields[key], self.islands, self.sites) for key in ("from", "to"))
        _check_ends(item, fields, sender, receiver, self.islands)
        hosts = [
            self._host(fields[key], end, transfer) if key in fields else None
            for key, end in zip(HOST_KEYS, (sender, receiver), strict=True)
        ]
        if hosts[0] and hosts[0] == hosts[1]:
            item.refuse(f"both ends are host {quote(hosts[0])}")
        return replace(
            transfer,
            sender=sender.switches,
            receiver=receiver.switches,
            sender_site=sender.site,
            receiver_site=receiver.site,
            sender_host=hosts[0],
            receiver_host=hosts[1],
        )

    def _host(self, value: Value, end: End, transfer: Connection) -> str:
        if end.site:
            value.refuse(f"this end is site {quote(end.site)}, which is one host already")
        return self.note_host(value, value.name(), end.switches, transfer)

    def note_host(self, place: Value, name: str, switches: tuple[str, ...], transfer: Connection) -> str:
        traits = (switches, transfer.access_rates(), transfer.agent)
        earlier, earlier_path = self._hosts.setdefault(name, (traits, place.path))
        if earlier != traits:
            place.refuse(f'host {quote(name)} has other switches, access rates or another "agent" at {earlier_path}')
        return name

    def note_port(self, fields: dict[str, Value], transfer: Connection, sized: bool) -> None:
        """Flows with a size share a server. A bulk transfer has one of its own."""
        name = transfer.receiver_site or transfer.receiver_host
        if transfer.port and name:
            where = f"{'site' if transfer.receiver_site else 'host'} {quote(name)}"
            if (key := (where, transfer.port)) in self._listeners and not (sized and self._listeners[key]):
                fields["port"].refuse(f"another connection has this port at {where}")
            self._listeners[key] = sized
