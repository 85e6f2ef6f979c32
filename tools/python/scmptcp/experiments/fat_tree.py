"""How the worst connection fares on a fat-tree, as the connections get more subflows."""

import statistics
from typing import Any

from scmptcp.dice import Dice
from scmptcp.experiments import generators, plots, tables
from scmptcp.experiments.player import Player, Trial

_K, _MBPS, _DELAY_MS = 4, 25, 2
# Two pods of this fat-tree have four shortest paths between them.
_SUBFLOWS = (1, 2, 3, 4)
_FIGURES = (
    ("meanMbps", "Mean connection, Mbit/s", ".1f"),
    ("worstMbps", "Worst connection, Mbit/s", ".1f"),
    ("worstPercentOfMean", "Worst, % of the mean", ".0f"),
)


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


def measure(player: Player) -> dict[str, Any]:
    trials = [
        Trial(generators.parsed(permutation(seed, count), f"fat-tree-{count}, seed {seed}"), seed, player.policies)
        for count in _SUBFLOWS
        for seed in player.seeds
    ]
    result: dict[str, Any] = {"subflows": _SUBFLOWS, "meanMbps": {}, "worstMbps": {}, "worstPercentOfMean": {}}
    for policy, runs in player.rates(trials).items():
        means = [statistics.mean(rates) for rates in runs]
        shares = [100 * min(rates) / mean if mean else 0 for rates, mean in zip(runs, means, strict=True)]
        result["meanMbps"][policy] = player.by_seed([round(each, 3) for each in means])
        result["worstMbps"][policy] = player.by_seed([*map(min, runs)])
        result["worstPercentOfMean"][policy] = player.by_seed([round(each, 1) for each in shares])
    return result


def text(result: dict[str, Any]) -> str:
    columns = [tables.subflows(count) for count in result["subflows"]]
    return "\n\n".join(
        tables.markdown(
            [label, *columns],
            [[tables.name(name), *(tables.spread(each, form) for each in row)] for name, row in result[key].items()],
        )
        for key, label, form in _FIGURES
    )


def draw(result: dict[str, Any], source: str) -> Any:
    figure, panels = plots.figure(
        f"A fat-tree of {_K} pods with links of {_MBPS} Mbit/s, where every host sends to one other",
        f"{source} Marks are medians; whiskers reach the least and the greatest.",
        7.2,
        rows=len(_FIGURES),
        sharex=True,
    )
    for panel, (key, label, _) in zip(panels, _FIGURES, strict=True):
        plots.compare(panel, result["subflows"], result[key])
        panel.set_ylabel(label)
    panels[-1].set_xlabel("Subflows allowed to each connection")
    plots.legend(panels[0])
    return figure
