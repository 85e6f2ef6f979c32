"""smoc's sweep: how many subflows one connection needs to fill long paths, when each has a limited window.

It follows the evaluation of smoc by Nakasan, Ichikawa and Iida, whose delay is here taken as the round trip. Under
`smoc` the hosts have as many address pairs as subflows are wanted. Under `utility` they have one pair, and the number
of subflows is its own choice.
"""

import itertools
import statistics
from collections.abc import Collection, Sequence
from typing import Any

from scmptcp.compare import runs
from scmptcp.compare.command import Comparison
from scmptcp.compare.report import Part, Plot, Table
from scmptcp.compare.runs import Run
from scmptcp.errors import BadInputError
from scmptcp.experiments import generators, plots, tables
from scmptcp.scenario import MAX_SUBFLOWS
from scmptcp.sim.goodput import payload_share
from scmptcp.sim.runner import Job

_FIXED, _ADAPTIVE = "smoc", "utility"
_MBPS, _WINDOW_KIB = 100, 256
_ROUND_TRIPS_MS = (0, 20, 40, 80, 120, 160, 200)
# Hosts open a subflow for each pair of their interfaces. The original's 16 is beyond what path info can announce.
_INTERFACES = {1: (1, 1), 2: (2, 1), 4: (2, 2), 8: (4, 2), 12: (4, 3), 15: (5, 3)}
_ACCESS = {"mbps": 250, "delayMs": 1}
_PATHS = {1: "One path", 2: "Two disjoint paths"}
_BACKING = {"boxstyle": "round,pad=0.08", "color": "white"}


def sweep_point(paths: int, round_trip_ms: int, subflows: int | None) -> generators.Document:
    """With no count of subflows, each host has one interface, and the controller may ask for as many as it likes."""
    links = [
        {"a": end, "b": f"via{path + 1}", "mbps": _MBPS, "delayMs": round_trip_ms / 4}
        for path in range(paths)
        for end in ("west", "east")
    ]
    sending, receiving = _INTERFACES[subflows or 1]
    return {
        "topology": {"links": links},
        "access": _ACCESS,
        "maxSubflows": subflows or MAX_SUBFLOWS,
        "durationS": 60,
        "connections": [{"from": ["west"] * sending, "to": ["east"] * receiving, "windowKiB": _WINDOW_KIB}],
    }


def _lines(policies: Collection[str]) -> list[tuple[int, str, int | None]]:
    counts: dict[str, list[int | None]] = {_FIXED: [*_INTERFACES], _ADAPTIVE: [None]}
    every = [(paths, policy, count) for paths in _PATHS for policy in counts for count in counts[policy]]
    return [
        (paths, policy, count) for paths, policy, count in every if policy in policies and (count or paths) >= paths
    ]


def jobs(asked: Comparison, seed: int) -> list[Job]:
    if not (lines := _lines(asked.policies)):
        raise BadInputError(f"--policies: this experiment compares {_FIXED} and {_ADAPTIVE}; name either or both")
    found = []
    for (paths, policy, count), ms in itertools.product(lines, _ROUND_TRIPS_MS):
        name = f"paths: {paths}, {ms} ms, subflows: {count or 'any'}"
        found += asked.jobs(generators.parsed(sweep_point(paths, ms, count), name), seed, [policy])
    return found


def show(played: Sequence[Run], source: str) -> tuple[dict[str, Any], list[Part]]:
    points = {policy: iter(its) for policy, its in runs.by_scenario(played, lambda run: run.figures).items()}
    series: list[dict[str, Any]] = []
    rows: dict[int, list[list[str]]] = {paths: [] for paths in _PATHS}
    for paths, policy, count in _lines(points):
        line = list(itertools.islice(points[policy], len(_ROUND_TRIPS_MS)))
        mbps, subflows = ([[each[key] for each in point] for point in line] for key in ("totalMbps", "subflows"))
        series.append({"paths": paths, "policy": policy, "fixedSubflows": count, "mbps": mbps, "subflows": subflows})
        name = tables.name(policy) + (f", {tables.subflows(count)}" if count else "")
        rows[paths].append([name, *(tables.spread(each, ".0f") for each in mbps)])
        if not count:
            rows[paths].append(["subflows that it chose", *(tables.spread(each, "g") for each in subflows)])
    columns = [f"{ms} ms" for ms in _ROUND_TRIPS_MS]
    return {"roundTripsMs": _ROUND_TRIPS_MS, "windowKiB": _WINDOW_KIB, "series": series}, [
        *(Table([f"{title}, Mbit/s", *columns], rows[paths]) for paths, title in _PATHS.items()),
        Plot("", _draw(series, source, _MBPS * payload_share(played[0].job.ideal))),
    ]


def _draw(series: list[dict[str, Any]], source: str, path_mbps: float) -> Any:
    figure, panels = plots.figure(
        f"One connection on paths of {_MBPS} Mbit/s, with a window of {_WINDOW_KIB} KiB for each subflow",
        f"{source} Marks are medians, with whiskers to the extremes. Numbers are subflows: fixed for {_FIXED},"
        f" chosen by {_ADAPTIVE}.",
        4.6,
        cols=len(_PATHS),
    )
    for panel, (paths, title) in zip(panels, _PATHS.items(), strict=True):
        xs, top_mbps = list(_ROUND_TRIPS_MS), paths * path_mbps
        plots.band(panel, xs, [[top_mbps] * len(xs)], plots.OPTIMUM, label=plots.OPTIMUM)
        _draw_series(panel, xs, [each for each in series if each["paths"] == paths], top_mbps)
        panel.set(title=title, xlabel="Round trip between the switches, ms", xticks=xs, ylim=(0, 1.1 * top_mbps))
    panels[0].set_ylabel("Throughput, Mbit/s")
    panels[0].legend(loc="lower left")
    return figure


def _draw_series(panel: Any, xs: list[int], series: list[dict[str, Any]], top_mbps: float) -> None:
    label_mbps = 0.0
    for place, each in enumerate(series):
        look, count = plots.style(each["policy"]), each["fixedSubflows"]
        plots.whiskers(panel, xs, each["mbps"], look, "" if count and place else each["policy"], linewidth=1.2)
        medians = [*map(statistics.median, each["mbps"])]
        lettering = {"textcoords": "offset points", "color": look.colour, "fontweight": "bold"}
        if count:
            # Lines that end together get their numbers one above the other.
            label_mbps = max(medians[-1], label_mbps + 0.045 * top_mbps)
            panel.annotate(str(count), (xs[-1], label_mbps), (13, 0), va="center", **lettering)
        else:
            for x, mbps, counts in zip(xs, medians, each["subflows"], strict=True):
                panel.annotate(
                    f"{statistics.median_low(counts)}", (x, mbps), (0, 7), ha="center", bbox=_BACKING, **lettering
                )
