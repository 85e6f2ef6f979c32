"""tools/scmptcp experiment"""

import argparse
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from scmptcp import console, packages
from scmptcp.errors import BadInputError, require_range
from scmptcp.experiments import fat_tree, latency, options, paper_dynamic, paper_static, plots
from scmptcp.experiments.player import Player
from scmptcp.lab import command as lab
from scmptcp.lab.job import POLICIES
from scmptcp.sim import optimum

_SEEDS, _LAB_SEEDS, _MAX_SEEDS = 5, 1, 100


@dataclass(frozen=True)
class Experiment:
    summary: str
    measure: Callable[[Player], dict[str, Any]]
    text: Callable[[dict[str, Any]], str]
    draw: Callable[[dict[str, Any], str], Any]
    """Takes the result and a sentence on where it comes from, and returns the figure."""
    policies: Collection[str] = options.CONTENDERS
    """Under a changing load, no one number of subflows would match those that `utility` uses."""


EXPERIMENTS = {
    "figure5": Experiment(
        "total throughput against the number of connections",
        paper_static.measure_totals,
        paper_static.totals_text,
        paper_static.draw_totals,
    ),
    "figure6": Experiment(
        "the distribution of throughput over 30 connections",
        paper_static.measure_distribution,
        paper_static.distribution_text,
        paper_static.draw_distribution,
    ),
    "figure7": Experiment(
        "one sender's throughput as the load changes",
        paper_dynamic.measure_total,
        paper_dynamic.total_text,
        paper_dynamic.draw_total,
        POLICIES,
    ),
    "figure8": Experiment(
        "the same, subflow by subflow",
        paper_dynamic.measure_subflows,
        paper_dynamic.subflows_text,
        paper_dynamic.draw_subflows,
        POLICIES,
    ),
    "fat-tree": Experiment(
        "the worst connection's share on a fat-tree", fat_tree.measure, fat_tree.text, fat_tree.draw
    ),
    "latency": Experiment("throughput against latency and subflows", latency.measure, latency.text, latency.draw),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listed = "; ".join(f"{name}: {each.summary}" for name, each in EXPERIMENTS.items())
    parser.add_argument("name", choices=EXPERIMENTS, metavar="NAME", help=listed)
    parser.add_argument("--seeds", type=int, metavar="N", help=f"(default: {_SEEDS}, or {_LAB_SEEDS} in the lab)")
    options.add_policies(parser)
    options.add_out(parser)
    parser.add_argument("--lab", action="store_true", help="play on real switches, as root, and not in the simulator")
    lab.add_scale_argument(parser)
    lab.add_congestion_argument(parser)


def run(args: argparse.Namespace) -> int:
    usual = _LAB_SEEDS if args.lab else _SEEDS
    seeds = usual if args.seeds is None else require_range("--seeds", args.seeds, 1, _MAX_SEEDS)
    if args.scale is not None and not args.lab:
        raise BadInputError("--scale: only the lab scales its rates; add --lab")
    experiment = EXPERIMENTS[args.name]
    policies = options.policies(args, experiment.policies)
    algorithm = lab.checked_congestion_control(args, real=args.lab)
    player = Player(policies, range(1, seeds + 1), args.lab, lab.checked_scale(args), algorithm)
    stem = "-".join(filter(None, [args.name, args.lab and "lab", algorithm]))
    file = options.folder("--out", args.out) / f"{stem}.png"
    packages.require([*optimum.PACKAGES, *plots.PACKAGES])

    result = experiment.measure(player)
    where = ("Lab" if args.lab else "Simulator") + (f" with {algorithm}" if algorithm else "")
    source = f"{where}, {seeds} seed{'s' if seeds > 1 else ''}."
    plot = plots.save(experiment.draw(result, source), file)
    if args.json:
        facts = {"experiment": args.name, "lab": args.lab, "seeds": seeds, "doubts": player.doubts, "plot": plot}
        console.print_json(facts | {"congestionControl": algorithm or "reno"} | result)
    else:
        note = f"{source} Cells are medians, with the range in brackets where seeds differ."
        print("\n\n".join([note, experiment.text(result), *player.doubts, f"Plot: {plot}"]))
    return 0
