"""The part of a scenario's traffic that has sizes: prepares its hosts, plays it, and converts the results back.

Sizes shrink with the rates, so that a flow keeps a link busy for as long as in the scenario. The first window shrinks
too, so that slow start takes as many round trips. Times then need no conversion.
"""

import itertools
from typing import Any

from scmptcp.lab import handovers, processes, sizing, timetable
from scmptcp.lab.cast import Cast
from scmptcp.lab.flows import Flow, Order, Player
from scmptcp.lab.host import Host
from scmptcp.lab.network import Network
from scmptcp.scenario import Connection, Scenario

# The first two rounds of slow start, which pass before a second subflow can carry anything.
_FIRST_WRITE_WINDOWS = 3


class SizedFlows:
    def __init__(self, scenario: Scenario, scale: float, network: Network, cast: Cast) -> None:
        self._scale, self._sites = scale, {site.name: site for site in scenario.sites}
        ends = [pair for each, pair in zip(scenario.connections, cast.connections, strict=True) if each.size_bytes]
        self.connections = [each for each in scenario.connections if each.size_bytes]
        orders = [
            self._order(each, network.hosts[sender], network.hosts[receiver])
            for each, (sender, receiver) in zip(self.connections, ends, strict=True)
        ]
        peers: dict[Host, set[Host]] = {}
        for order in orders:
            peers.setdefault(order.sender, set()).add(order.receiver)
            peers.setdefault(order.receiver, set()).add(order.sender)
        senders, mtu = {order.sender for order in orders}, network.fabric.mtu
        segments = sizing.first_window_segments(scale, mtu)
        for host, others in peers.items():
            host.use_kernel_path_manager(server=host not in senders, ipv6=False)
            host.set_first_window(segments)
            _introduce(host, others)
        first_write_bytes = _FIRST_WRITE_WINDOWS * segments * (mtu - sizing.HEADER_BYTES)
        self.player = Player(orders, scenario.congestion_control, first_write_bytes)
        self._marked_bytes = [0] * len(orders)
        self._shown_bytes = 0

    def _order(self, connection: Connection, sender: Host, receiver: Host) -> Order:
        assert connection.size_bytes
        sender_interface, receiver_interface = (
            0 if site is None else timetable.best_antenna(self._sites[site], connection.start_s)
            for site in (connection.sender_site, connection.receiver_site)
        )
        return Order(
            sender,
            receiver,
            max(1, round(connection.size_bytes * self._scale)),
            connection.start_s,
            connection.stop_s,
            sender_interface,
            receiver_interface,
            connection.port or 0,
            connection.dscp,
            connection.demand_mbps and connection.demand_mbps * self._scale,
        )

    def new_mbit(self) -> float:
        """What was delivered since the last call, in the scenario's units."""
        earlier, self._shown_bytes = self._shown_bytes, sum(flow.received_bytes for flow in self.player.flows)
        return (self._shown_bytes - earlier) * 8e-6 / self._scale

    def progress_text(self) -> str:
        finished = sum(flow.completion_s is not None for flow in self.player.flows)
        return f"; flows finished: {finished} of {len(self.player.start_delays_s)}" if self.connections else ""

    def mark(self) -> None:
        """Rates count from now."""
        self._marked_bytes = [flow.received_bytes for flow in self.player.flows]

    def report(self, since_mark_s: float) -> list[dict[str, Any]]:
        """An entry for each flow, in the scenario's order."""
        return [
            {
                "name": connection.name,
                "sizeBytes": connection.size_bytes,
                "startS": connection.start_s,
                "bytes": flow.received_bytes * (connection.size_bytes or 0) // flow.order.size_bytes,
                "mbps": round((flow.received_bytes - marked) * 8e-6 / since_mark_s / self._scale, 6),
                **_outcome(flow),
            }
            for connection, flow, marked in zip(self.connections, self.player.flows, self._marked_bytes, strict=True)
        ]


def _outcome(flow: Flow) -> dict[str, Any]:
    return {
        "completionS": flow.completion_s and round(flow.completion_s, 6),
        "connectMs": handovers.milliseconds(flow.connect_s),
        "mostSubflows": flow.most_subflows,
        "intact": flow.intact,
        "error": flow.error,
        "mptcp": flow.client_token is not None and not flow.fell_back,
        "fellBack": flow.fell_back,
    }


def _introduce(host: Host, others: set[Host]) -> None:
    """Spares the flows ARP. It would count as part of their time, and the kernel's table holds too few learnt pairs."""
    pairs = itertools.product(host.interfaces, (each for other in others for each in other.interfaces))
    commands = [
        f"neighbour replace {far.ipv4.ip} lladdr {far.mac} dev {near.name} nud permanent"
        for near, far in pairs
        if far.ipv4
    ]
    with host.namespace():
        processes.ip_batch(commands)
