"""The paper's figures 7 and 8: one connection, A, while 52 others start and stop on the links around it."""

import itertools
import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scmptcp import scenario
from scmptcp.compare import runs, views
from scmptcp.compare.command import Comparison
from scmptcp.compare.report import Part, Plot, Table
from scmptcp.compare.runs import Run
from scmptcp.dice import Dice
from scmptcp.experiments import matched, plots, tables
from scmptcp.lab.results import path_text
from scmptcp.sim import optimum
from scmptcp.sim.runner import Job

_FILE = scenario.BUNDLED / "paper-dynamic.json"
SENDER = "A"
_PHASES_S = ((10, 40), (40, 60), (60, 120))
_JITTER_STEPS, _JITTER_STEP_S = 10, 0.1
_TIME_LABEL = "Time, s. 20 other connections start at 40 s, and 32 stop at 60 s."
_SNAPSHOT_STEP_S = 5


def jobs(asked: Comparison, seed: int) -> list[Job]:
    """Delays each of the other connections by up to a second, which changes the order in which they are routed."""
    base, dice = scenario.load(str(_FILE)), Dice(f"paper-dynamic:{seed}")
    connections = [
        each
        if each.name == SENDER
        else replace(each, start_s=each.start_s + dice.below(_JITTER_STEPS) * _JITTER_STEP_S)
        for each in base.connections
    ]
    return asked.jobs(replace(base, file=_FILE.stem, connections=tuple(connections)), seed)


def _optimum(job: Job) -> Run:
    """Second by second, and without those delays."""
    base = scenario.load(str(_FILE))
    intervals, place = optimum.timeline(base, ideal=job.ideal), [each.name for each in base.connections].index(SENDER)
    seconds = [next(each.rates_mbps for each in intervals if at < each.stop_s) for at in range(int(base.duration_s))]
    ours = {"mbpsBySecond": [round(each[place], 3) for each in seconds]}
    return Run(replace(job, policy=plots.OPTIMUM), {}, [], [round(sum(each), 3) for each in seconds], watched=ours)


def _ours(played: Sequence[Run]) -> dict[str, list[list[float]]]:
    return runs.by_policy(played, lambda run: run.watched["mbpsBySecond"])


def total(played: Sequence[Run], source: str) -> tuple[dict[str, Any], list[Part]]:
    """Also gives everyone's total, since a policy that leaves the others on their crowded links makes A look good."""
    played = [_optimum(played[0].job), *played]
    ours, everyone = _ours(played), runs.by_policy(played, lambda run: run.total_by_second)
    parts: list[Part] = []
    for who, by_policy in ((f"Sender {SENDER}", ours), ("All connections", everyone)):
        means = {
            policy: [[statistics.mean(each[start:stop]) for each in by_seed] for start, stop in _PHASES_S]
            for policy, by_seed in by_policy.items()
        }
        parts.append(views.grid(f"{who}, Mbit/s", [f"{start} to {stop} s" for start, stop in _PHASES_S], means))
    title = f"Throughput of sender {SENDER} as the load changes (the paper's figure 7)"
    parts.append(Plot("", views.timeline(title, source, ours, _TIME_LABEL)))
    return {"mbpsBySecond": ours, "totalMbpsBySecond": everyone}, parts


def _last_phase_mbps(run: Run) -> float:
    return float(statistics.mean(run.watched["mbpsBySecond"][slice(*_PHASES_S[-1])]))


def _by_subflow(run: Run) -> list[list[float]]:
    """The simulator gives a subflow's rate only at the end of a run. It is deterministic, so runs are cut short."""
    if "mbpsBySubflow" in run.watched:
        return list(run.watched["mbpsBySubflow"])
    job, seconds = run.job, int(run.job.scenario.duration_s)
    starts_s = range(0, seconds, _SNAPSHOT_STEP_S)
    cut = [replace(job, scenario=replace(job.scenario, duration_s=each + _SNAPSHOT_STEP_S / 2)) for each in starts_s]
    timelines: dict[tuple[str, int, str], list[float]] = {}
    for result, start_s in zip(matched.simulate(cut), starts_s, strict=True):
        for each in next(each for each in result["connections"] if each["name"] == SENDER)["subflows"]:
            timeline = timelines.setdefault((each["src"], each["srcPort"], each["dst"]), [0.0] * seconds)
            timeline[start_s : start_s + _SNAPSHOT_STEP_S] = [each["mbps"]] * _SNAPSHOT_STEP_S
    return list(timelines.values())


def subflows(played: Sequence[Run], source: str) -> tuple[dict[str, Any], list[Part]]:
    """Subflows of different runs cannot be averaged, so each policy shows those of its median seed."""
    totals = _ours([_optimum(played[0].job), *played])
    title = f"Each of sender {SENDER}'s subflows in the median seed, oldest lowest (the paper's figure 8)"
    figure, policies, rows = views.timeline(title, source, totals, _TIME_LABEL), {}, []
    for panel, (policy, its) in zip(figure.axes, runs.by_policy(played, lambda run: run).items(), strict=False):
        rates, counts = [*map(_last_phase_mbps, its)], [len(run.watched["subflows"]) for run in its]
        median = its[rates.index(statistics.median_low(rates))]
        paths, layers = [*map(path_text, median.watched["subflows"])], _by_subflow(median)
        policies[policy] = {
            "mbpsBySecond": totals[policy],
            "subflows": counts,
            "medianSeed": median.job.seed,
            "paths": paths,
            "mbpsBySubflow": layers,
        }
        rows.append([tables.name(policy), ", ".join(paths), tables.spread(counts, "g"), tables.spread(rates)])
        # A filled band would look like one more subflow.
        panel.collections[0].set(alpha=1, facecolor="none", edgecolor=plots.INK, linewidth=0.4)
        if layers:
            xs = [second + 0.5 for second in range(len(layers[0]))]
            drawn = panel.stackplot(xs, layers, colors=[plots.style(policy).colour])
            for layer, alpha in zip(drawn, itertools.cycle((0.6, 0.25, 0.45, 0.12))):
                layer.set(alpha=alpha, edgecolor="white", linewidth=0.4)
    header = ["Policy", "Final paths in the median seed", "Final subflows", f"Mbit/s from {_PHASES_S[-1][0]} s"]
    fields = {"optimumMbpsBySecond": totals[plots.OPTIMUM][0], "policies": policies}
    return fields, [Table(header, rows, labels=2), Plot("", figure)]
