"""The tables and plots that comparisons are made of. Each shows medians over the seeds, and their range."""

import bisect
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from scmptcp import completion
from scmptcp.compare import runs
from scmptcp.compare.report import Part, Plot, Table
from scmptcp.compare.runs import Run
from scmptcp.experiments import matched, plots, tables

Grid = Mapping[str, Sequence[Sequence[float]]]
"""For each policy and each point of a sweep, what the seeds gave."""

_MARKS = "Marks are medians over the seeds; whiskers reach the least and the greatest."
_LINES = "Lines are medians over the seeds, in a band from the least to the greatest."
_CURVE_POINTS = 400
# Figures that lie further apart than this are drawn on a logarithmic axis.
_LINEAR_RANGE = 50


def _spread(values: Sequence[float]) -> str:
    """With about three digits, whatever the rates are."""
    top = max(filter(math.isfinite, values), default=0)
    whole = top >= 100 or all(isinstance(each, int) for each in values)
    return tables.spread(values, ",.0f" if whole else ".1f" if top >= 10 else ".2f" if top >= 0.1 else ".2g")


def grid(heading: str, columns: Sequence[str], by_policy: Grid) -> Table:
    rows = [
        [tables.name(policy), *(_spread(each) if each else "" for each in row)] for policy, row in by_policy.items()
    ]
    return Table([heading, *columns], rows)


def summary(played: Sequence[Run], headings: Mapping[str, str]) -> Table:
    """Leaves out the figures that apply to no run, and the policies that have none."""
    keys = [key for key in headings if any(key in run.figures for run in played)]
    if not any(run.figures.get("starved") for run in played):
        keys = [key for key in keys if key != "starved"]
    by_policy = runs.by_policy(played, lambda run: run.figures)
    rows = {name: [[each[key] for each in its if key in each] for key in keys] for name, its in by_policy.items()}
    return grid("Policy", [headings[key] for key in keys], {name: row for name, row in rows.items() if any(row)})


def sweep(title: str, source: str, x_label: str, xs: Sequence[object], grids: Mapping[str, Grid]) -> Any:
    """The policies side by side at each point, with a panel for each grid."""
    figure, panels = plots.figure(title, f"{source} {_MARKS}", 2.4 + 1.6 * len(grids), len(grids), sharex=True)
    for panel, (label, by_policy) in zip(panels, grids.items(), strict=True):
        values = [each for by_x in by_policy.values() for seeds in by_x for each in seeds if math.isfinite(each)]
        if values and 0 < _LINEAR_RANGE * min(values) < max(values):
            plots.logarithmic(panel, "y")
        plots.compare(panel, xs, by_policy)
        panel.set_ylabel(label)
    panels[-1].set_xlabel(x_label)
    plots.legend(panels[0])
    return figure


def curves(title: str, source: str, labels: tuple[str, str], xs: Sequence[float], by_policy: Grid) -> Any:
    """A panel for each policy, with a curve over `xs` for each seed, and the optimum's if that is among them."""
    note = f"{source} {_LINES}" + (" Dashed: the optimum." if plots.OPTIMUM in by_policy else "")
    figure, panels = plots.panel_each(title, note, [each for each in by_policy if each not in plots.BEST], *labels)
    for policy, panel in panels.items():
        for shown in filter(by_policy.__contains__, (plots.OPTIMUM, policy)):
            plots.band(panel, xs, by_policy[shown], shown)
    panel.set_ylim(bottom=0)
    return figure


def timeline(title: str, source: str, by_policy: Grid, x_label: str = "Time, s") -> Any:
    seconds = min(len(each) for by_seed in by_policy.values() for each in by_seed)
    xs = [second + 0.5 for second in range(seconds)]
    cut = {policy: [each[:seconds] for each in by_seed] for policy, by_seed in by_policy.items()}
    return curves(title, source, (x_label, "Throughput, Mbit/s"), xs, cut)


def distribution(title: str, source: str, played: Sequence[Run]) -> Any:
    by_policy = runs.by_policy((run for run in played if run.mbps), lambda run: sorted(run.mbps))
    rates = [rate for run in played for rate in run.mbps if rate] or [1]
    least, most = min(rates) / 1.1, max(rates) * 1.03
    steps, log = [point / _CURVE_POINTS for point in range(_CURVE_POINTS + 1)], most > _LINEAR_RANGE * least
    xs = [least * (most / least) ** step if log else most * step for step in steps]
    shares = {
        policy: [[100 * bisect.bisect(each, x) / len(each) for x in xs] for each in by_seed]
        for policy, by_seed in by_policy.items()
    }
    figure = curves(title, source, ("Throughput of a connection, Mbit/s", "Connections at or below it, %"), xs, shares)
    if log:
        plots.logarithmic(figure.axes[0], "x")
    return figure


def _bars(source: str, played: Sequence[Run]) -> Any:
    policies = list(dict.fromkeys(run.job.policy for run in played if run.job.policy not in plots.BEST))
    headings = {"totalMbps": "Total", "geometricMeanMbps": "Geometric mean", "worstMbps": "Worst connection"}
    note = f"{source} Bars are medians over the seeds; whiskers reach the least and the greatest."
    figure, panels = plots.figure("Throughput by policy", note, 1.6 + 0.3 * len(policies), cols=3, sharey=True)
    for panel, (key, heading) in zip(panels, headings.items(), strict=True):
        for name, its in runs.by_policy((run for run in played if key in run.figures), lambda run: run).items():
            values = [run.figures[key] for run in its]
            if name in plots.BEST:
                panel.axvline(statistics.median(values), color=plots.INK, linestyle="--", linewidth=1)
                heading += f" (dashed: {name})"
            else:
                panel.barh(policies.index(name), statistics.median(values), 0.62, color=plots.style(name).colour)
                panel.hlines(policies.index(name), min(values), max(values), plots.INK, linewidth=1)
        panel.set_title(heading, fontsize=9)
        panel.set(xlabel="Mbit/s", ylim=(len(policies) - 0.5, -0.5), xlim=(0, None))
        panel.set_yticks(range(len(policies)), policies)
        panel.grid(axis="y", visible=False)
        panel.locator_params(axis="x", nbins=5)
    return figure


def _rates(source: str, played: Sequence[Run]) -> list[Part]:
    if not (rated := [run for run in played if "geometricMeanMbps" in run.figures]):
        note = "Rates are over the last third of a run, and every bulk transfer had ended before it."
        return [note] if any(run.total_by_second for run in played) else []
    note = f"Rates are in Mbit/s, of the bulk transfers that ran in the last third ({len(played[-1].mbps):,})."
    if (best := played[0].job.policy) in plots.BEST:
        note += f' "% of the best" is the share of the {best}\'s geometric mean, which no routing can exceed'
        note += " while the load and the links are steady." if best == plots.OPTIMUM else "."
        note += f" The {best} leaves out the flows with a size." if played[-1].completion else ""
    if any(run.figures.get("starved") for run in rated):
        note += " A connection with no rate makes the geometric mean 0."
    return [
        "## Throughput",
        note,
        summary(rated, runs.RATES),
        Plot("-throughput", _bars(source, rated)),
        Plot("-distribution", distribution("Distribution of throughput over the connections", source, rated)),
    ]


def _completion(source: str, played: Sequence[Run]) -> list[Part]:
    bins = [(run.job.policy, each) for run in played if run.completion for each in run.completion["bySize"]]
    if not bins:
        return []
    names = {each["aboveBytes"]: completion.size_text(each) for _, each in bins}
    sizes = sorted(names)

    def by_size(key: str, rank: str | None = None, factor: int = 1) -> Grid:
        found: dict[str, list[list[float]]] = {policy: [[] for _ in sizes] for policy, _ in bins}
        for policy, each in bins:
            value = each[key][rank] if rank else each[key]
            found[policy][sizes.index(each["aboveBytes"])].append(math.inf if value is None else value * factor)
        return found

    columns, counts = [names[size] for size in sizes], next(iter(by_size("count").values()))
    slowdowns = {"Median slowdown": by_size("slowdown", "p50"), "95th percentile": by_size("slowdown", "p95")}
    shown = {
        "Median time, ms": by_size("timeS", "p50", 1000),
        "95th percentile of time, ms": by_size("timeS", "p95", 1000),
        "Median slowdown": slowdowns["Median slowdown"],
        "95th percentile of slowdown": slowdowns["95th percentile"],
    }
    if any(each["unfinished"] for _, each in bins):
        shown["Unfinished flows"] = by_size("unfinished")
    flows = "; ".join(f"{_spread(each)} of {name}" for name, each in zip(columns, counts, strict=True) if each)
    return [
        "## Completion times",
        "Slowdown is a flow's time over its ideal: alone on the path of least delay, at its full rate at once."
        f' An unfinished flow counts as the slowest, and a figure that falls on one is "never" in the tables'
        f" and missing from the plot. The number of flows in a run, by size: {flows}.",
        Plot("-slowdown", sweep("Slowdown by the size of a flow", source, "Size", columns, slowdowns)),
        *(grid(heading, columns, by_policy) for heading, by_policy in shown.items()),
    ]


def everything(source: str, played: Sequence[Run]) -> list[Part]:
    """All that there is to say of one scenario."""
    parts = [*_completion(source, played), *_rates(source, played)]
    parts += ["## Subflows and steering", summary(played, runs.WORK)]
    if any(run.job.policy == matched.NAME for run in played):
        parts.append(
            f"{matched.NAME} is ECMP whose connections open as many subflows as they had under {matched.MODEL}."
            " Like ECMP, it asks for no more when a handover or a failure has taken some."
        )
    if totals := runs.by_policy((run for run in played if run.total_by_second), lambda run: run.total_by_second):
        parts.append(Plot("-time", timeline("Total throughput of the bulk transfers over time", source, totals)))
    return parts
