"""How long the flows with a size took, by size. The simulator and the lab report it alike."""

import bisect
import math
from collections.abc import Mapping, Sequence
from typing import Any

from scmptcp import ideal_times
from scmptcp.scenario import Scenario

BIN_LIMITS_BYTES = (10_000, 100_000, 1_000_000, 10_000_000)
PERCENTILES = (50, 95, 99)

HELP = """\
  completion           of the flows that have a size, or null without any:
    count, unfinished  how many there were, and how many did not finish
    timeS, slowdown    p50, p95 and p99 of each. An unfinished flow counts as
                       the slowest, and a percentile that falls on one is null.
    bySize[]           the same for sizes aboveBytes and upToBytes (or null)"""


def summary(scenario: Scenario, connections: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """`connections` are a run's, in the scenario's order. Those with a size have `completionS`, which may be None."""
    sized = [(flow, each) for flow, each in zip(scenario.connections, connections, strict=True) if flow.size_bytes]
    if not sized:
        return None
    bins: dict[int, list[tuple[float, float]]] = {}
    for (flow, each), ideal_s in zip(sized, ideal_times.seconds(scenario, [flow for flow, _ in sized]), strict=True):
        time_s = math.inf if each["completionS"] is None else each["completionS"]
        index = bisect.bisect_left(BIN_LIMITS_BYTES, flow.size_bytes or 0)
        bins.setdefault(index, []).append((time_s, time_s / ideal_s))
    limits = (0, *BIN_LIMITS_BYTES, None)
    return {
        **_figures([flow for flows in bins.values() for flow in flows]),
        "bySize": [
            {"aboveBytes": limits[index], "upToBytes": limits[index + 1], **_figures(bins[index])}
            for index in sorted(bins)
        ],
    }


def _figures(flows: Sequence[tuple[float, float]]) -> dict[str, Any]:
    times_s, slowdowns = (sorted(column) for column in zip(*flows, strict=True))
    return {
        "count": len(flows),
        "unfinished": times_s.count(math.inf),
        "timeS": _percentiles(times_s, digits=6),
        "slowdown": _percentiles(slowdowns, digits=3),
    }


def _percentiles(rising: Sequence[float], digits: int) -> dict[str, float | None]:
    """By the nearest rank, so each is the figure of one flow."""
    values = {f"p{percent}": rising[math.ceil(len(rising) * percent / 100) - 1] for percent in PERCENTILES}
    return {name: round(value, digits) if math.isfinite(value) else None for name, value in values.items()}


def size_text(size_bin: Mapping[str, Any]) -> str:
    """Names an entry of `bySize`."""
    above, up_to = (
        size and (f"{size // 10**6} MB" if size >= 10**6 else f"{size // 1000} kB")
        for size in (size_bin["aboveBytes"], size_bin["upToBytes"])
    )
    return f"{above} to {up_to}" if above and up_to else f"up to {up_to}" if up_to else f"over {above}"


def lines(completion: Mapping[str, Any] | None) -> list[str]:
    """The table by size."""
    if not completion:
        return []
    rows = [(size_text(each), each) for each in completion["bySize"]]
    if len(rows) > 1:
        rows.append(("all", completion))
    ranks = ("median", *(f"p{percent}" for percent in PERCENTILES[1:]))
    table = [
        f"{'':33}{'Completion time, ms':>27}{'Slowdown':>24}",
        _row("Size", "Flows", "Unfinished", ranks, ranks),
    ]
    for name, each in rows:
        times = ["-" if value is None else _milliseconds(value) for value in each["timeS"].values()]
        slowdowns = ["-" if value is None else f"{value:.1f}" for value in each["slowdown"].values()]
        table.append(_row(name, f"{each['count']:,}", f"{each['unfinished']:,}", times, slowdowns))
    table.append("Slowdown is the time over the ideal: alone on the path of least delay, at its full rate at once.")
    if completion["unfinished"]:
        table.append("Unfinished flows count as the slowest. A dash is a figure that falls on one of them.")
    return table


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f}" if seconds >= 0.1 else f"{seconds * 1000:.3g}"


def _row(name: str, count: str, unfinished: str, times: Sequence[str], slowdowns: Sequence[str]) -> str:
    cells = [*(f" {each:>8}" for each in times), *(f" {each:>7}" for each in slowdowns)]
    return f"{name:<15}{count:>7}{unfinished:>11}{''.join(cells)}"
