"""The paper's figures 5 and 6: hosts on switches 2, 6 and 10 of a 4 x 4 lattice send to hosts on 4, 8 and 12."""

import statistics
from collections.abc import Sequence
from typing import Any

from scmptcp.experiments import generators, plots, tables
from scmptcp.experiments.player import Player, Trial
from scmptcp.lab.results import jain
from scmptcp.sim.optimum import geometric_mean

_COUNTS = (5, 10, 15, 20, 25, 30)
_CURVE_POINTS = 400


def _rates(player: Player, counts: Sequence[int]) -> dict[str, list[list[float]]]:
    trials = [
        Trial(generators.parsed(generators.paper(seed, count), f"paper-{count}, seed {seed}"), seed, player.policies)
        for count in counts
        for seed in player.seeds
    ]
    return player.rates(trials)


def measure_totals(player: Player) -> dict[str, Any]:
    totals = {
        policy: player.by_seed([round(sum(each), 3) for each in runs])
        for policy, runs in _rates(player, _COUNTS).items()
    }
    return {"connections": _COUNTS, "totalMbps": totals}


def totals_text(result: dict[str, Any]) -> str:
    header = ["Total, Mbit/s", *(f"{count} connections" for count in result["connections"])]
    rows = [
        [tables.name(policy), *(tables.spread(each, ".0f") for each in by_count)]
        for policy, by_count in result["totalMbps"].items()
    ]
    return tables.markdown(header, rows)


def draw_totals(result: dict[str, Any], source: str) -> Any:
    figure, [panel] = plots.figure(
        "Total throughput as connections are added (the paper's figure 5)",
        f"{source} Marks are medians; whiskers reach the least and the greatest.",
        4.4,
    )
    plots.compare(panel, result["connections"], result["totalMbps"])
    panel.set(xlabel="Connections", ylabel="Total throughput, Mbit/s")
    plots.legend(panel)
    return figure


def measure_distribution(player: Player) -> dict[str, Any]:
    return {"connections": _COUNTS[-1], "mbpsByConnection": _rates(player, _COUNTS[-1:])}


def distribution_text(result: dict[str, Any]) -> str:
    header = ["Mbit/s", "Worst connection", "Median", "Best", "Geometric mean", "Jain's index"]
    figures: list[Any] = [min, statistics.median, max, geometric_mean, jain]
    rows = [
        [tables.name(policy), *(tables.spread([*map(figure, by_seed)], ".2f") for figure in figures)]
        for policy, by_seed in result["mbpsByConnection"].items()
    ]
    return tables.markdown(header, rows)


def draw_distribution(result: dict[str, Any], source: str) -> Any:
    by_policy = result["mbpsByConnection"]
    figure, panels = plots.panel_each(
        f"Distribution of throughput over {result['connections']} connections (the paper's figure 6)",
        f"{source} Lines are medians, shaded from the least to the greatest. The dashed line is the optimum.",
        [policy for policy in by_policy if policy != plots.OPTIMUM],
        "Throughput of a connection, Mbit/s",
        "Connections at or below it, %",
    )
    most = 1.03 * max(rate for by_seed in by_policy.values() for each in by_seed for rate in each)
    xs = [most * point / _CURVE_POINTS for point in range(_CURVE_POINTS + 1)]
    for policy, panel in panels.items():
        for shown in (plots.OPTIMUM, policy):
            curves = [[100 * sum(rate <= x for rate in each) / len(each) for x in xs] for each in by_policy[shown]]
            plots.band(panel, xs, curves, shown)
        panel.set_xlim(0, most)
    return figure
