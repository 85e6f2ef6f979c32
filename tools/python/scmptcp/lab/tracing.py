"""Where the rules in the switches themselves send a flow, whatever the controller says."""

from dataclasses import dataclass

from scmptcp.lab.flow_tables import FlowTables, Header, Rule, number
from scmptcp.lab.host import Host
from scmptcp.lab.network import Network
from scmptcp.lab.sockets import Subflow

_AS_SENT = ("dl_src", "dl_dst", "vlan_tci")


@dataclass(frozen=True)
class Hop:
    """A switch, the cookie of the flow's own rule if it has one there, and the switch or host to which it sends."""

    switch: str
    cookie: int | None
    towards: str


class Tracer:
    """Reads all switches' rules, once, and follows frames through them, labels included."""

    def __init__(self, network: Network) -> None:
        self._hosts = network.hosts
        fabric = network.fabric
        self._tables = {
            switch: FlowTables(fabric.ovs.ofctl("--no-names", "dump-flows", network.bridge(switch)))
            for switch in fabric.switches
        }
        self._peers: dict[tuple[str, int | None], tuple[str, int]] = {}
        for wire in network.wires:
            ports = {end: fabric.ports[tap.name].number for end, tap in wire.ends.items() if end in self._tables}
            for switch, port in ports.items():
                for far in wire.ends.keys() - {switch}:
                    self._peers[switch, port] = far, ports.get(far, 0)
        # The rules that know a host's frames at its port: by their flow, or else by their source address.
        self._starts: dict[tuple[str, Subflow | int], tuple[str, Rule]] = {}
        for switch, tables in self._tables.items():
            for rule in reversed(tables.rules):
                header = rule.header()
                if "dl_src" in rule.match and (peer := self._peers.get((switch, header["in_port"]))):
                    self._starts[peer[0], rule.flow or header["dl_src"]] = switch, rule

    def trace(self, sender: Host, flow: Subflow) -> list[Hop]:
        """The hops from the sender to a host, or none unless the flow's own rules take it there unchanged."""
        if not (start := self._starts.get((sender.name, flow))):
            return []
        hops = self._follow(start[0], start[1].header(), flow)
        return hops if hops and hops[-1].cookie is not None else []

    def trace_plain(self, sender: Host, receiver: Host, flow: Subflow) -> list[Hop]:
        """The same by the plain rules, which a flow takes until it is steered."""
        if not (start := self._starts.get((sender.name, _mac(sender, flow.src)))):
            return []
        hops = self._follow(start[0], start[1].header() | {"dl_dst": _mac(receiver, flow.dst)}, None)
        return hops if hops and hops[-1].towards == receiver.name else []

    def _follow(self, switch: str, sent: Header, flow: Subflow | None) -> list[Hop]:
        header = dict(sent)
        hops: list[Hop] = []
        while len(hops) < len(self._tables):
            passage = self._tables[switch].forward(header, flow)
            flooded = not any("dl_dst" in rule.match for rule in passage.rules)
            if flooded or not (peer := self._peers.get((switch, passage.out_port))):
                break
            hops.append(Hop(switch, next((rule.cookie for rule in passage.rules if rule.flow), None), peer[0]))
            if peer[0] in self._hosts:
                return hops if all(header[name] == sent[name] for name in _AS_SENT) else []
            switch, header["in_port"] = peer
        return []


def _mac(host: Host, address: str) -> int:
    return number(next(each.mac for each in host.interfaces if address in (str(own.ip) for own in each.addresses)))
