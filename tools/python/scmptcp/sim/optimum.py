"""The rates that maximise the paper's objective, the sum of the logarithms of the connections' rates.

A connection may use any number of paths, so neither `maxSubflows`, `windowKiB` nor a missing agent limits it. UDP is
served first, on paths of the fewest hops unless it is steerable, split as suits the connections best. Any interface of
the sender may send to any of the receiver's, and `demandMbps` is a limit. Where the last third of a run has starts,
stops or failures, each interval between two of them is solved, and the rates are averaged over time. Flows
with a size are left out. Rates are goodput, unless the ideal model is asked for.
"""

import itertools
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scmptcp import packages
from scmptcp.errors import LauncherError
from scmptcp.lab.results import jain
from scmptcp.scenario import Connection, Link, Scenario, UdpFlow
from scmptcp.sim.goodput import payload_share

PACKAGES = ("python3-scipy",)

MAX_VARIABLES = 30_000
"""For one interval. 10,000 take a second and 30,000 take twenty, as for 100 connections on a 9 x 9 lattice."""
MAX_TOTAL_VARIABLES = 150_000
MAX_INTERVALS = 200
_VARIABLES_PER_CONNECTION = 100


class TooLargeError(LauncherError):
    """The optimum would take too long to find."""


@dataclass(frozen=True)
class Optimum:
    """Over the last third of the run. The mean and the index leave out the connections that stopped before that."""

    total_mbps: float
    geometric_mean_mbps: float
    jain: float
    rates_mbps: tuple[float, ...]
    """In the scenario's order."""


@dataclass(frozen=True)
class Interval:
    """A time in which nothing changes."""

    start_s: float
    stop_s: float
    rates_mbps: tuple[float, ...]


@dataclass(frozen=True)
class _State:
    """The links that are up and the traffic that runs. Connections are keyed by their place in the scenario."""

    links: list[Link]
    connections: dict[int, Connection]
    udp_flows: list[UdpFlow]

    @staticmethod
    def at(scenario: Scenario, time_s: float) -> "_State":
        down = {
            frozenset((each.a, each.b))
            for each in scenario.link_failures
            if each.down_s <= time_s and (each.up_s is None or time_s < each.up_s)
        }
        return _State(
            [link for link in scenario.links if frozenset((link.a, link.b)) not in down],
            {place: each for place, each in _bulk(scenario).items() if each.start_s <= time_s < each.stop_s},
            [flow for flow in scenario.udp_flows if flow.start_s <= time_s < flow.stop_s],
        )

    def variables(self) -> int:
        sources = len({switch for each in self.connections.values() for switch in each.sender})
        sources += len({(flow.sender, flow.steerable) for flow in self.udp_flows})
        kinds = {
            (each.sender, each.receiver, each.sender_host, each.receiver_host, each.access_rates(), each.demand_mbps)
            for each in self.connections.values()
        }
        return 2 * len(self.links) * sources + _VARIABLES_PER_CONNECTION * len(kinds) + len(self.udp_flows)


def _bulk(scenario: Scenario) -> dict[int, Connection]:
    return {place: each for place, each in enumerate(scenario.connections) if each.size_bytes is None}


def geometric_mean(rates: Sequence[float]) -> float:
    return statistics.geometric_mean(rates) if rates and min(rates) > 0 else 0.0


def solve(scenario: Scenario, ideal: bool = False) -> Optimum:
    """Raises TooLargeError, before any work, if the scenario is beyond the limits above."""
    from_s = scenario.duration_s * 2 / 3
    rates = [0.0] * len(scenario.connections)
    for interval in timeline(scenario, from_s, ideal):
        weight = (interval.stop_s - interval.start_s) / (scenario.duration_s - from_s)
        rates = [rate + weight * more for rate, more in zip(rates, interval.rates_mbps, strict=True)]
    measured = [rate for rate, each in zip(rates, scenario.connections, strict=True) if scenario.is_rated(each)]
    return Optimum(sum(rates), geometric_mean(measured), jain(measured), tuple(rates))


def timeline(scenario: Scenario, from_s: float = 0, ideal: bool = False) -> list[Interval]:
    """The optimum of each interval between two changes, from `from_s` to the end of the run."""
    if scenario.has_plan():
        raise LauncherError(f"{scenario.file}: the optimum is not computed for scenarios with contacts or sites")
    changes = {time_s for each in _bulk(scenario).values() for time_s in (each.start_s, each.stop_s)}
    changes |= {time_s for each in scenario.udp_flows for time_s in (each.start_s, each.stop_s)}
    changes |= {time_s for each in scenario.link_failures for time_s in (each.down_s, each.up_s or 0)}
    times = sorted({from_s, scenario.duration_s} | {time_s for time_s in changes if time_s > from_s})
    declined = f"{scenario.file}: too large for the optimum"
    if len(times) - 1 > MAX_INTERVALS:
        raise TooLargeError(
            f"{declined}: its changes make {len(times) - 1:,} intervals after {from_s:g} s;"
            f" the limit is {MAX_INTERVALS}"
        )
    states = [_State.at(scenario, time_s) for time_s in times[:-1]]
    sizes = [state.variables() for state in states]
    for what, variables, limit in (
        ("its links and senders", max(sizes), MAX_VARIABLES),
        (f"its {len(sizes)} intervals", sum(sizes), MAX_TOTAL_VARIABLES),
    ):
        if variables > limit:
            raise TooLargeError(f"{declined}: {what} need {variables:,} variables; the limit is {limit:,}")
    packages.require(PACKAGES)
    from scmptcp.sim import optimum_program  # Only now is SciPy sure to be there.

    intervals, share = [], payload_share(ideal)
    for (start_s, stop_s), state in zip(itertools.pairwise(times), states, strict=True):
        in_frames = [
            replace(each, demand_mbps=each.demand_mbps and each.demand_mbps / share)
            for each in state.connections.values()
        ]
        solved = optimum_program.fair_rates(state.links, in_frames, state.udp_flows)
        rates = {place: rate * share for place, rate in zip(state.connections, solved, strict=True)}
        intervals.append(Interval(start_s, stop_s, tuple(rates.get(i, 0.0) for i in range(len(scenario.connections)))))
    return intervals
