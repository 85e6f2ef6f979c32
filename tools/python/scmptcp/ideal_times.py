"""How long a flow with a size would ideally take: the measure of its slowdown.

The flow is alone, with every link up, on the path of least delay. It needs three one-way delays, two for the handshake
and one for the data, and its size at the rate of that path's narrowest link. Headers and slow start cost nothing.
"""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

from scmptcp.scenario import Connection, Scenario

_ONE_WAY_TRIPS = 3
_DOWN, _UP = 0, 1


class _Way(NamedTuple):
    """A way to a switch or, for a receiver, from it."""

    switch: str
    delay_ms: float
    mbps: float


def seconds(scenario: Scenario, flows: Sequence[Connection]) -> list[float]:
    """A site's antennas are where they are at the flow's start or, if no path joins those, wherever they ever are."""
    network = _Network(scenario)
    found = network.seconds(flows, at_start=True)
    apart = [index for index, each in enumerate(found) if each == math.inf]
    for index, each in zip(apart, network.seconds([flows[index] for index in apart], at_start=False), strict=True):
        found[index] = each
    return found


class _Network:
    def __init__(self, scenario: Scenario) -> None:
        self._access_delay_ms = scenario.access_delay_ms
        self._sites = {site.name: site for site in scenario.sites}
        scheduled: dict[tuple[str, str], list[tuple[float, float, float]]] = {}
        for contact in scenario.contacts:
            scheduled.setdefault((contact.a, contact.b), []).append((contact.delay_ms, *contact.rates()))
        self._ways: dict[str, list[_Way]] = {switch: [] for switch in scenario.switches}
        for link in scenario.links:
            figures = scheduled.get((link.a, link.b), [(link.delay_ms, *link.rates())])
            delays_ms, there, back = zip(*figures, strict=True)
            self._ways[link.a].append(_Way(link.b, min(delays_ms), max(there)))
            self._ways[link.b].append(_Way(link.a, min(delays_ms), max(back)))

    def seconds(self, flows: Sequence[Connection], at_start: bool) -> list[float]:
        # Switch by switch, so that one search serves all its flows and need not be kept.
        entering: dict[str, list[tuple[int, _Way]]] = {}
        for index, flow in enumerate(flows):
            for way in self._access(flow, _UP, at_start):
                entering.setdefault(way.switch, []).append((index, way))
        found = [math.inf] * len(flows)
        for switch, entries in entering.items():
            paths = self._paths_from(switch)
            for index, up in entries:
                flow = flows[index]
                for down in self._access(flow, _DOWN, at_start):
                    if across := paths.get(down.switch):
                        delay_s = (up.delay_ms + across.delay_ms + down.delay_ms) / 1000
                        mbps = min(up.mbps, across.mbps, down.mbps, flow.demand_mbps or math.inf)
                        found[index] = min(
                            found[index], _ONE_WAY_TRIPS * delay_s + (flow.size_bytes or 0) * 8e-6 / mbps
                        )
        return found

    def _access(self, flow: Connection, direction: int, at_start: bool) -> list[_Way]:
        switches, name = (flow.sender, flow.sender_site) if direction == _UP else (flow.receiver, flow.receiver_site)
        if name is None:
            return [_Way(switch, self._access_delay_ms, flow.access_rates()[direction]) for switch in switches]
        site = self._sites[name]
        return [
            _Way(window.switch, window.delay_ms, site.rates()[direction])
            for antenna in site.antennas
            for window in antenna
            if not at_start or window.from_s <= flow.start_s < window.to_s
        ]

    def _paths_from(self, start: str) -> dict[str, _Way]:
        """Of equally long paths, the widest."""
        paths: dict[str, _Way] = {}
        queue = [(0.0, -math.inf, start)]
        while queue:
            delay_ms, minus_mbps, here = heapq.heappop(queue)
            if here not in paths:
                paths[here] = _Way(here, delay_ms, -minus_mbps)
                for way in self._ways[here]:
                    if way.switch not in paths:
                        heapq.heappush(queue, (delay_ms + way.delay_ms, max(minus_mbps, -way.mbps), way.switch))
        return paths
