"""What a comparison keeps of each run, and the figures by which it judges one."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from scmptcp.experiments import matched
from scmptcp.lab.results import jain
from scmptcp.scenario import Connection, Scenario
from scmptcp.sim.optimum import geometric_mean
from scmptcp.sim.runner import Job

_T = TypeVar("_T")

# The keys of --json and of the CSV, and the tables' headings.
RATES = {
    "totalMbps": "Total, Mbit/s",
    "geometricMeanMbps": "Geometric mean",
    "percentOfBest": "% of the best",
    "worstMbps": "Worst",
    "medianMbps": "Median",
    "jain": "Jain's index",
    "percentOfDemand": "Demand met, %",
    "starved": "With no rate",
}
WORK = {
    "subflows": "Subflows",
    "moves": "Moves",
    "subflowsCut": "Subflows cut",
    "longestOutageS": "Longest outage, s",
}


@dataclass(frozen=True)
class Run:
    """The optimum and the bound are runs too, under those names as their job's policy."""

    job: Job
    figures: dict[str, float]
    """Only those that apply to it."""
    mbps: list[float] = field(default_factory=list)
    """Of the connections that the scenario rates."""
    total_by_second: list[float] = field(default_factory=list)
    completion: dict[str, Any] | None = None
    watched: dict[str, Any] = field(default_factory=dict)
    """The whole result of one connection. Those of all would not fit in memory."""


def _offered_mbps(connection: Connection, scenario: Scenario) -> float:
    """The mean over the last third, as its rate is, though it may send for only a part of that."""
    third_s = scenario.duration_s / 3
    sending_s = min(connection.stop_s, scenario.duration_s) - max(connection.start_s, 2 * third_s)
    return (connection.demand_mbps or 0) * max(0, sending_s) / third_s


def of_rates(job: Job, all_mbps: Iterable[float]) -> Run:
    rated = [pair for pair in zip(job.scenario.connections, all_mbps, strict=True) if job.scenario.is_rated(pair[0])]
    if not (mbps := [round(rate, 3) for _, rate in rated]):
        return Run(job, {})
    figures = {
        "totalMbps": sum(mbps),
        "geometricMeanMbps": geometric_mean(mbps),
        "worstMbps": min(mbps),
        "medianMbps": statistics.median(mbps),
        "jain": jain(mbps),
        "starved": mbps.count(0),
    }
    if limited := [(rate, offered) for each, rate in rated if (offered := _offered_mbps(each, job.scenario))]:
        delivered, demanded = map(sum, zip(*limited, strict=True))
        figures["percentOfDemand"] = 100 * delivered / demanded
    return Run(job, {key: round(value, 4) for key, value in figures.items()}, mbps)


def of_result(job: Job, result: dict[str, Any], best: Run | None, watched: str | None) -> Run:
    connections = result["connections"]
    rates = of_rates(job, (each["mbps"] for each in connections))
    figures = rates.figures | {"subflows": sum(map(matched.subflows, connections)), "moves": result["moves"]}
    if rates.mbps and best and (best_mbps := best.figures.get("geometricMeanMbps")):
        figures["percentOfBest"] = round(100 * figures["geometricMeanMbps"] / best_mbps, 2)
    if job.scenario.has_plan() and isinstance(result["handovers"], dict):
        figures["subflowsCut"] = result["handovers"]["subflowsCut"]
        figures["longestOutageS"] = max(each.get("longestOutageS") or 0 for each in connections)
    pairs = zip(connections, job.scenario.connections, strict=True)
    seconds = zip(*(each["mbpsBySecond"] for each, given in pairs if given.size_bytes is None), strict=True)
    ours: dict[str, Any] = next((each for each in connections if each["name"] == watched), {})
    return Run(job, figures, rates.mbps, [round(sum(each), 3) for each in seconds], result.get("completion"), ours)


def by_policy(runs: Iterable[Run], pick: Callable[[Run], _T]) -> dict[str, list[_T]]:
    found: dict[str, list[_T]] = {}
    for run in runs:
        found.setdefault(run.job.policy, []).append(pick(run))
    return found


def by_scenario(runs: Iterable[Run], pick: Callable[[Run], _T]) -> dict[str, list[list[_T]]]:
    """For each policy and each scenario's name, what the seeds gave."""
    found: dict[str, dict[str, list[_T]]] = {}
    for run in runs:
        found.setdefault(run.job.policy, {}).setdefault(run.job.scenario.file, []).append(pick(run))
    return {policy: list(its.values()) for policy, its in found.items()}
