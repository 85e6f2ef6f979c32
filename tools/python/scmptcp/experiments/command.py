"""tools/scmptcp experiment: comparisons whose scenarios are made from a seed, with tables and a plot of their own."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from scmptcp.compare.command import Comparison, add_shared_arguments
from scmptcp.compare.report import Part
from scmptcp.compare.runs import Run
from scmptcp.experiments import fat_tree, latency, options, paper_dynamic, paper_static
from scmptcp.lab.job import POLICIES
from scmptcp.sim.runner import Job

_SEEDS = 5


@dataclass(frozen=True)
class Experiment:
    summary: str
    jobs: Callable[[Comparison, int], Iterable[Job]]
    """Those of one seed."""
    show: Callable[[Sequence[Run], str], tuple[dict[str, Any], list[Part]]]
    """Takes the runs and a sentence on where they come from, and returns the JSON's fields and the report."""
    with_optimum: bool = False
    policies: Sequence[str] = options.CONTENDERS
    """Under a changing load, no one number of subflows would match those that `utility` uses."""


EXPERIMENTS = {
    "figure5": Experiment(
        "total throughput against the number of connections", paper_static.every_load, paper_static.totals, True
    ),
    "figure6": Experiment(
        "the distribution of throughput over 30 connections", paper_static.full_load, paper_static.distribution, True
    ),
    "figure7": Experiment(
        "one sender's throughput as the load changes", paper_dynamic.jobs, paper_dynamic.total, policies=POLICIES
    ),
    "figure8": Experiment(
        "the same, subflow by subflow", paper_dynamic.jobs, paper_dynamic.subflows, policies=POLICIES
    ),
    "fat-tree": Experiment("the worst connection's share on a fat-tree", fat_tree.jobs, fat_tree.show, True),
    "latency": Experiment("throughput against latency and subflows", latency.jobs, latency.show),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listed = "; ".join(f"{name}: {each.summary}" for name, each in EXPERIMENTS.items())
    parser.add_argument("name", choices=EXPERIMENTS, metavar="NAME", help=listed)
    add_shared_arguments(parser, _SEEDS, "all")
    options.add_out(parser)


def run(args: argparse.Namespace) -> int:
    experiment = EXPERIMENTS[args.name]
    asked = Comparison(args, _SEEDS, experiment.policies, experiment.policies)
    player = asked.player([job for seed in asked.seeds for job in experiment.jobs(asked, seed)], paper_dynamic.SENDER)
    stem = options.folder("--out", args.out) / "-".join(
        filter(None, [args.name, args.lab and "lab", args.ideal and "ideal", asked.algorithm])
    )
    player.play(stem, experiment.with_optimum)
    fields, parts = experiment.show(player.runs(), asked.source)
    fields |= {"experiment": args.name, "congestionControl": asked.algorithm or "reno", "plot": f"{stem}.png"}
    return asked.publish(f"The experiment {args.name}", parts, player, fields)
