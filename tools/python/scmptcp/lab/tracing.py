"""Where the rules in the switches themselves send a flow, whatever the controller says."""

import re
from dataclasses import dataclass

from scmptcp.lab.host import Host
from scmptcp.lab.network import Network
from scmptcp.lab.sockets import Subflow

_RULE = re.compile(r"cookie=(?P<cookie>\w+),.* priority=(?P<priority>\d+),(?P<match>\S+) actions=(?P<actions>\S+)")


@dataclass(frozen=True)
class Hop:
    """A switch, the cookie of its rule for the flow, and the switch or host to which that rule sends."""

    switch: str
    cookie: int
    towards: str


class Tracer:
    """Reads the rules of steered flows and the plain rules, once, and follows them."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._winners: dict[tuple[str, str, Subflow], tuple[int, Hop]] = {}
        self._plain: dict[tuple[str, str], Hop] = {}
        for switch in network.fabric.switches:
            self._read(switch)
        self._entries = {key[1:]: key for key in reversed(self._winners)}

    def _read(self, switch: str) -> None:
        neighbours = {
            str(self._network.fabric.ports[wire.ends[switch].name].number): other
            for wire in self._network.wires
            if switch in wire.ends
            for other in wire.ends.keys() - {switch}
        }
        dump = self._network.fabric.ovs.ofctl("--no-names", "dump-flows", self._network.bridge(switch))
        for rule in _RULE.finditer(dump):
            match = dict(re.findall(r"(\w+)=([^,]+)", rule["match"].replace("ipv6_", "nw_")))
            output = re.search(r"output:(\d+)", rule["actions"])
            if not output or output[1] not in neighbours or "dl_dst" not in match:
                continue
            hop = Hop(switch, int(rule["cookie"], 16), neighbours[output[1]])
            if "in_port" not in match:
                self._plain[switch, match["dl_dst"]] = hop
            elif match["in_port"] in neighbours and {"nw_src", "tp_src", "nw_dst", "tp_dst"} <= match.keys():
                flow = Subflow(match["nw_src"], int(match["tp_src"]), match["nw_dst"], int(match["tp_dst"]))
                key, priority = (switch, neighbours[match["in_port"]], flow), int(rule["priority"])
                if key not in self._winners or priority > self._winners[key][0]:
                    self._winners[key] = priority, hop

    def trace(self, sender: Host, flow: Subflow) -> list[Hop]:
        """The hops from the sender to a host, or none if the flow's own rules end on the way or form a loop."""
        key = self._entries.get((sender.name, flow))
        hops: list[Hop] = []
        while key in self._winners and (hop := self._winners[key][1]) not in hops:
            hops.append(hop)
            if hop.towards in self._network.hosts:
                return hops
            key = (hop.towards, hop.switch, flow)
        return []

    def trace_plain(self, sender: Host, receiver: Host, flow: Subflow) -> list[Hop]:
        """The same by the plain rules, which a flow takes until it is steered."""
        src, dst = (_mac(host, address) for host, address in ((sender, flow.src), (receiver, flow.dst)))
        at = next(
            (switch for (switch, mac), hop in self._plain.items() if (mac, hop.towards) == (src, sender.name)), ""
        )
        hops: list[Hop] = []
        while (hop := self._plain.get((at, dst))) and hop not in hops:
            hops.append(hop)
            at = hop.towards
        return hops if at == receiver.name else []


def _mac(host: Host, address: str) -> str:
    return next(each.mac for each in host.interfaces if address in (str(own.ip) for own in each.addresses))
