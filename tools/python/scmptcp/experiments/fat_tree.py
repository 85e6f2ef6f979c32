"""How the worst connection fares on a fat-tree, as the connections get more subflows."""

import statistics
from collections.abc import Callable, Sequence
from typing import Any

from scmptcp.compare import runs, views
from scmptcp.compare.command import Comparison
from scmptcp.compare.report import Part, Plot
from scmptcp.compare.runs import Run
from scmptcp.dice import Dice
from scmptcp.experiments import generators, tables
from scmptcp.sim.runner import Job

_K, _MBPS, _DELAY_MS = 4, 25, 2
# Two pods of this fat-tree have four shortest paths between them.
_SUBFLOWS = (1, 2, 3, 4)
_FIGURES: dict[str, tuple[str, Callable[[Run], float]]] = {
    "meanMbps": ("Mean connection, Mbit/s", lambda run: round(statistics.mean(run.mbps), 3)),
    "worstMbps": ("Worst connection, Mbit/s", lambda run: min(run.mbps)),
    "worstPercentOfMean": (
        "Worst, % of the mean",
        lambda run: round(100 * min(run.mbps) / (statistics.mean(run.mbps) or 1), 1),
    ),
}


def permutation(seed: int, subflows: int) -> generators.Document:
    """Every host sends to one on another edge switch, and receives from one. The tree has room for all at full rate.

    The baselines ask for no subflows, so the sender gets an interface for each. The receiver's one link caps the rate.
    """
    dice = Dice(f"fat-tree:{seed}")
    edges = [f"edge{pod + 1}.{edge + 1}" for pod in range(_K) for edge in range(_K // 2)]
    senders = receivers = dice.shuffled(edges * (_K // 2))
    while any(sender == receiver for sender, receiver in zip(senders, receivers, strict=True)):
        receivers = dice.shuffled(senders)
    ends = [([sender] * subflows, [receiver]) for sender, receiver in zip(senders, receivers, strict=True)]
    topology = {"fatTree": {"k": _K, "mbps": _MBPS, "delayMs": _DELAY_MS}}
    return generators.staggered(topology, _MBPS, ends) | {"maxSubflows": subflows}


def jobs(asked: Comparison, seed: int) -> list[Job]:
    scenarios = (generators.parsed(permutation(seed, count), f"fat-tree-{count}") for count in _SUBFLOWS)
    return [job for each in scenarios for job in asked.jobs(each, seed)]


def show(played: Sequence[Run], source: str) -> tuple[dict[str, Any], list[Part]]:
    fields = {key: runs.by_scenario(played, pick) for key, (_, pick) in _FIGURES.items()}
    grids = {label: fields[key] for key, (label, _) in _FIGURES.items()}
    title = f"A fat-tree of {_K} pods with links of {_MBPS} Mbit/s, where every host sends to one other"
    return {"subflows": _SUBFLOWS, **fields}, [
        *(views.grid(label, [*map(tables.subflows, _SUBFLOWS)], each) for label, each in grids.items()),
        Plot("", views.sweep(title, source, "Subflows allowed to each connection", _SUBFLOWS, grids)),
    ]
