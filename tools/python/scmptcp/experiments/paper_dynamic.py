"""The paper's figures 7 and 8: one connection, A, while 52 others start and stop on the links around it."""

import dataclasses
import itertools
import statistics
from typing import Any

from scmptcp import scenario
from scmptcp.dice import Dice
from scmptcp.experiments import plots, tables
from scmptcp.experiments.player import Player, Result, Trial
from scmptcp.lab.results import path_text
from scmptcp.scenario import Scenario
from scmptcp.sim import optimum

_FILE = scenario.BUNDLED / "paper-dynamic.json"
_CONNECTION = "A"
_PHASES_S = ((10, 40), (40, 60), (60, 120))
_JITTER_STEPS, _JITTER_STEP_S = 10, 0.1
_CHANGES = "20 other connections start at 40 s, and 32 stop at 60 s."
_SNAPSHOT_STEP_S = 5


def _jittered(base: Scenario, seed: int) -> Scenario:
    """Delays each of the other connections by up to a second, which changes the order in which they are routed."""
    dice = Dice(f"paper-dynamic:{seed}")
    connections = [
        dataclasses.replace(each, start_s=each.start_s + dice.below(_JITTER_STEPS) * _JITTER_STEP_S)
        if each.name != _CONNECTION
        else each
        for each in base.connections
    ]
    return dataclasses.replace(base, file=f"{_FILE.stem}, seed {seed}", connections=tuple(connections))


def _ours(result: Result) -> Result:
    ours: Result = next(each for each in result["connections"] if each["name"] == _CONNECTION)
    return ours


def _play(player: Player) -> tuple[list[Trial], dict[str, list[Result]]]:
    """A trial for each seed, and the results for each policy and seed. The optimum comes first, as one such result."""
    base = scenario.load(str(_FILE))
    intervals = optimum.timeline(base)
    seconds = [next(each for each in intervals if second < each.stop_s) for second in range(int(base.duration_s))]
    best = [
        {"name": connection.name, "mbpsBySecond": [round(each.rates_mbps[place], 3) for each in seconds]}
        for place, connection in enumerate(base.connections)
    ]
    trials = [Trial(_jittered(base, seed), seed, player.policies) for seed in player.seeds]
    played = player.play(trials)
    by_policy = {policy: [each[policy] for each in played] for policy in player.policies}
    return trials, {plots.OPTIMUM: [{"connections": best}], **by_policy}


def _everyone_mbps(result: Result) -> list[float]:
    return [
        round(sum(rates), 3) for rates in zip(*(each["mbpsBySecond"] for each in result["connections"]), strict=True)
    ]


def measure_total(player: Player) -> dict[str, Any]:
    """Also gives everyone's total, since a policy that leaves the others on their crowded links makes A look good."""
    _, by_policy = _play(player)
    return {
        "mbpsBySecond": {name: [_ours(each)["mbpsBySecond"] for each in runs] for name, runs in by_policy.items()},
        "totalMbpsBySecond": {name: [*map(_everyone_mbps, runs)] for name, runs in by_policy.items()},
    }


def total_text(result: dict[str, Any]) -> str:
    def cells(by_seed: list[list[float]]) -> list[str]:
        return [tables.spread([statistics.mean(each[start:stop]) for each in by_seed]) for start, stop in _PHASES_S]

    return "\n\n".join(
        tables.markdown(
            [f"{who}, Mbit/s", *(f"{start} to {stop} s" for start, stop in _PHASES_S)],
            [[tables.name(policy), *cells(by_seed)] for policy, by_seed in result[key].items()],
        )
        for key, who in (("mbpsBySecond", f"Sender {_CONNECTION}"), ("totalMbpsBySecond", "All connections"))
    )


def _panels(title: str, note: str, policies: list[str], seconds: int) -> tuple[Any, dict[str, Any], list[float]]:
    figure, panels = plots.panel_each(title, note, policies, f"Time, s. {_CHANGES}", "Throughput, Mbit/s")
    for panel in panels.values():
        panel.set(xlim=(0, seconds), xticks=range(0, seconds + 1, 20))
    return figure, panels, [second + 0.5 for second in range(seconds)]


def draw_total(result: dict[str, Any], source: str) -> Any:
    by_policy = result["mbpsBySecond"]
    figure, panels, xs = _panels(
        f"Throughput of sender {_CONNECTION} as the load changes (the paper's figure 7)",
        f"{source} Lines are medians, shaded from the least to the greatest. Dashed: A's share in the optimum for all.",
        [policy for policy in by_policy if policy != plots.OPTIMUM],
        len(by_policy[plots.OPTIMUM][0]),
    )
    for policy, panel in panels.items():
        for shown in (plots.OPTIMUM, policy):
            plots.band(panel, xs, by_policy[shown], shown)
    panel.set_ylim(bottom=0)
    return figure


def _last_phase_mbps(by_second: list[float]) -> float:
    return statistics.mean(by_second[slice(*_PHASES_S[-1])])


def _snapshots(player: Player, trials: dict[str, Trial], seconds: int) -> dict[str, list[list[float]]]:
    """The simulator gives a subflow's rate only at the end of a run. It is deterministic, so runs are cut short."""
    starts_s = range(0, seconds, _SNAPSHOT_STEP_S)
    cut = [
        Trial(dataclasses.replace(trial.scenario, duration_s=start_s + _SNAPSHOT_STEP_S / 2), trial.seed, [policy])
        for policy, trial in trials.items()
        for start_s in starts_s
    ]
    timelines: dict[str, dict[tuple[str, int, str], list[float]]] = {policy: {} for policy in trials}
    for played, start_s in zip(player.play(cut), itertools.cycle(starts_s)):
        [(policy, result)] = played.items()
        for each in _ours(result)["subflows"]:
            timeline = timelines[policy].setdefault((each["src"], each["srcPort"], each["dst"]), [0.0] * seconds)
            timeline[start_s : start_s + _SNAPSHOT_STEP_S] = [each["mbps"]] * _SNAPSHOT_STEP_S
    return {policy: list(by_subflow.values()) for policy, by_subflow in timelines.items()}


def measure_subflows(player: Player) -> dict[str, Any]:
    """Subflows of different runs cannot be averaged, so each policy shows those of its median seed."""
    trials, played = _play(player)
    best = _ours(played.pop(plots.OPTIMUM)[0])["mbpsBySecond"]
    by_policy = {policy: [*map(_ours, runs)] for policy, runs in played.items()}
    medians = {}
    for policy, by_seed in by_policy.items():
        rates = [_last_phase_mbps(each["mbpsBySecond"]) for each in by_seed]
        medians[policy] = rates.index(statistics.median_low(rates))
    if player.lab:
        timelines = {policy: by_policy[policy][place]["mbpsBySubflow"] for policy, place in medians.items()}
    else:
        timelines = _snapshots(player, {policy: trials[place] for policy, place in medians.items()}, len(best))
    return {
        "optimumMbpsBySecond": best,
        "policies": {
            policy: {
                "mbpsBySecond": [each["mbpsBySecond"] for each in by_seed],
                "subflows": [len(each["subflows"]) for each in by_seed],
                "medianSeed": trials[medians[policy]].seed,
                "paths": [*map(path_text, by_seed[medians[policy]]["subflows"])],
                "mbpsBySubflow": timelines[policy],
            }
            for policy, by_seed in by_policy.items()
        },
    }


def subflows_text(result: dict[str, Any]) -> str:
    header = ["Policy", "Final paths in the median seed", "Final subflows", f"Mbit/s from {_PHASES_S[-1][0]} s"]
    rows = [
        [
            tables.name(policy),
            ", ".join(each["paths"]),
            tables.spread(each["subflows"], "g"),
            tables.spread([*map(_last_phase_mbps, each["mbpsBySecond"])]),
        ]
        for policy, each in result["policies"].items()
    ]
    return tables.markdown(header, rows, labels=2)


def draw_subflows(result: dict[str, Any], source: str) -> Any:
    best = result["optimumMbpsBySecond"]
    figure, panels, xs = _panels(
        f"Throughput of each of sender {_CONNECTION}'s subflows (the paper's figure 8)",
        f"{source} Layers: the median seed's subflows, oldest lowest. Thin lines: the extreme totals. Dashed: optimum.",
        list(result["policies"]),
        len(best),
    )
    for policy, each in result["policies"].items():
        panel = panels[policy]
        if each["mbpsBySubflow"]:
            layers = panel.stackplot(xs, each["mbpsBySubflow"], colors=[plots.style(policy).colour])
            for layer, alpha in zip(layers, itertools.cycle((0.9, 0.35, 0.65, 0.2))):
                layer.set(alpha=alpha, edgecolor="white", linewidth=0.4)
        for pick in (min, max):
            panel.plot(xs, [*map(pick, zip(*each["mbpsBySecond"], strict=True))], color=plots.INK, linewidth=0.4)
        plots.band(panel, xs, [best], plots.OPTIMUM)
    panel.set_ylim(bottom=0)
    return figure
