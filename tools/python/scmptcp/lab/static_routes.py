"""Forwarding with no controller, as a baseline and for tests of the lab itself."""

from collections.abc import Sequence

from scmptcp.lab.network import Network
from scmptcp.scenario import Graph, Link


def route_statically(network: Network, links: Sequence[Link]) -> None:
    """Sends frames and address requests along a shortest path to each host interface."""
    graph = Graph(links)
    taps = {tap.name: (switch, wire) for wire in network.wires for switch, tap in wire.ends.items()}
    rules: dict[str, list[str]] = {switch: [] for switch in network.fabric.switches}
    for host in network.hosts.values():
        for interface in (each for each in host.interfaces if each.name in taps):
            access = taps[interface.name][1]
            [edge] = set(access.ends) - {host.name}
            hops = graph.hops_from(edge)
            matches = [f"dl_dst={interface.mac}"]
            if interface.ipv4:
                matches.append(f"arp,arp_tpa={interface.ipv4.ip}")
            if interface.ipv6:
                matches.append(f"icmp6,icmp_type=135,nd_target={interface.ipv6.ip}")
            for switch in hops:
                wire = (
                    access
                    if switch == edge
                    else network.wire(switch, min(graph.neighbours[switch], key=hops.__getitem__))
                )
                rules[switch] += [f'{match},actions=output:"{wire.ends[switch].name}"' for match in matches]
    for switch, lines in rules.items():
        network.fabric.ovs.ofctl(
            "--bundle", "--names", "add-flows", network.bridge(switch), "-", stdin="\n".join(lines)
        )
