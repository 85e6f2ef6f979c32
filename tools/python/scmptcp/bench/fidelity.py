"""Whether the simulator tells the truth: the same scenarios and policies in it and in the lab.

Totals are goodput over the last third of a run. The target is that seven runs in eight are within 10% of the lab's.
Scenarios whose flows have sizes are judged by the median completion time instead, which must be within 25% in each run.
Unless scenarios are named, mixed-4x4 follows the other two, under `utility` and `shortest` only. Unless --scale is
given, a run in which the CPU was the limit is played once more, at three quarters of its scale if that distorts no
completion times. fidelity.json, beside the plot, is rewritten after each run, so an interruption loses only that run.

JSON: `withinTolerance` is the share of the runs whose totals agree. `simVsLab` and `completionSimVsLab` are the
simulator's figure over the lab's, in the run where that is furthest from 1. `utilityVsLba` and `utilityVsMatchedEcmp`
have the ratio of the lab's totals for each scenario. `valid` says that in no run was the CPU the limit, a transfer
damaged, a bulk transfer plain TCP, or a time distorted by the scale. `runs[]` has `scenario`, `policy`, `scale`, those
two ratios, and under `sim` and `lab`: `totalMbps`, `jain`, `moves`, `subflows`, `completion`, and the bulk transfers'
`mbpsByConnection`.
"""

import argparse
import statistics
from pathlib import Path
from typing import Any

from scmptcp import console, packages, scenario
from scmptcp.bench.figures import Verdict, judged
from scmptcp.errors import LauncherError
from scmptcp.experiments import matched, options, plots, tables
from scmptcp.lab import command, job, results, sizing
from scmptcp.sim import runner

SUMMARY = "the simulator's totals and completion times beside the lab's, for each policy"

_SCENARIOS = ("hotspot-6x6", "paper-static-30")
_MIXED, _MIXED_POLICIES = "mixed-4x4", ("utility", "shortest")
_POLICY = "utility"
_BASELINES = {"utilityVsLba": "lba", "utilityVsMatchedEcmp": matched.NAME}
_TOLERANCE, _SHARE_WITHIN, _COMPLETION_TOLERANCE = 0.1, 7 / 8, 0.25
_SECOND_SCALE = 0.75


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenarios",
        nargs="*",
        metavar="SCENARIO",
        help=f"files or bundled names (default: {' '.join(_SCENARIOS)} {_MIXED})",
    )
    options.add_policies(parser)
    command.add_scale_argument(parser)
    options.add_out(parser)


def measure(args: argparse.Namespace) -> dict[str, Any]:
    policies = options.policies(args)
    wanted = dict.fromkeys(args.scenarios or _SCENARIOS, policies)
    if not args.scenarios and (few := [each for each in policies if each in _MIXED_POLICIES]):
        wanted[_MIXED] = few
    plays = [(scenario.load(name), its_policies) for name, its_policies in wanted.items()]
    scales = [job.checked_scale(each, command.checked_scale(args), job.DEFAULT_MTU) for each, _ in plays]
    out = options.folder("--out", args.out)
    packages.require(plots.PACKAGES)
    jobs = [runner.Job(each, policy) for each, its_policies in plays for policy in its_policies]
    simulated = {(each["scenario"], each["policy"]): each for each in matched.simulate(jobs)}
    runs: dict[tuple[str, str], dict[str, Any]] = {}
    file = out / "fidelity.json"
    console.say(f"The results so far are kept in {file}")

    def keep(lab: dict[str, Any]) -> None:
        key = lab["scenario"], lab["policy"]
        runs[key] = compare(simulated[key], lab)
        results.save(file, summarise(list(runs.values())))

    for (each, its_policies), scale in zip(plays, scales, strict=True):
        matched.in_lab(each, its_policies, scale, keep)
        limited = {policy for policy in its_policies if runs[each.file, policy]["cpuLimited"]}
        if limited and args.scale is None:
            needed = limited | ({matched.MODEL} if matched.NAME in limited else set())
            matched.in_lab(each, sorted(needed), _second_scale(each, scale), keep)
    result = summarise(list(runs.values()))
    return {**result, "plot": _draw(result, out / "fidelity.png")}


def _second_scale(played: scenario.Scenario, scale: float) -> float:
    lower = round(scale * _SECOND_SCALE, 4)
    has_sizes = any(each.size_bytes for each in played.connections)
    return scale if has_sizes and not sizing.keeps_times(played, lower) else lower


def compare(sim: dict[str, Any], lab: dict[str, Any]) -> dict[str, Any]:
    if not lab["totalMbps"] and not sim["completion"]:
        raise LauncherError(f"{lab['scenario']}: the lab carried nothing in the last third, so there is no ratio")
    return {
        **{
            key: lab[key]
            for key in ("scenario", "policy", "scale", "cpuLimited", "timesDistorted", "intact", "fallbacks")
        },
        "simVsLab": round(sim["totalMbps"] / lab["totalMbps"], 3) if lab["totalMbps"] else None,
        "completionSimVsLab": round(_median_s(sim) / _median_s(lab), 3) if sim["completion"] else None,
        **{
            name: {
                **{key: result[key] for key in ("totalMbps", "jain", "moves", "completion")},
                "subflows": sum(len(each["subflows"]) for each in results.bulk(result)),
                "mbpsByConnection": [each["mbps"] for each in results.bulk(result)],
            }
            for name, result in (("sim", sim), ("lab", lab))
        },
    }


def _median_s(result: dict[str, Any]) -> float:
    if (median_s := result["completion"]["timeS"]["p50"]) is None:
        raise LauncherError(f"{result['scenario']}: half of the flows did not finish, so there is no median time")
    return float(median_s)


def summarise(runs: list[dict[str, Any]]) -> dict[str, Any]:
    totals = {(run["scenario"], run["policy"]): run["lab"]["totalMbps"] for run in runs}
    of_totals = [run["simVsLab"] for run in runs if run["completionSimVsLab"] is None]
    of_times = [run["completionSimVsLab"] for run in runs if run["completionSimVsLab"] is not None]
    figures = {
        "withinTolerance": statistics.mean(_near(each, _TOLERANCE) for each in of_totals) if of_totals else None,
        "simVsLab": _furthest(of_totals),
        "completionSimVsLab": _furthest(of_times),
    }
    return {
        **figures,
        "tolerance": _TOLERANCE,
        "meetsTarget": all(each.met for each in _judge(figures)),
        "valid": not any(map(_doubts, runs)),
        **{figure: _gains(totals, baseline) for figure, baseline in _BASELINES.items()},
        "runs": runs,
    }


def _near(ratio: float, tolerance: float) -> bool:
    return 1 - tolerance <= ratio <= 1 + tolerance


def _furthest(ratios: list[float]) -> float | None:
    return max(ratios, key=lambda ratio: abs(ratio - 1), default=None)


def _judge(figures: dict[str, Any]) -> list[Verdict]:
    found = []
    if (share := figures["withinTolerance"]) is not None:
        target = f"at least {_SHARE_WITHIN} of the totals within {_TOLERANCE:.0%}"
        found.append(judged("withinTolerance", share, share >= _SHARE_WITHIN, target, digits=3))
    if (ratio := figures["completionSimVsLab"]) is not None:
        target = f"1 within {_COMPLETION_TOLERANCE:.0%}"
        found.append(judged("completionSimVsLab", ratio, _near(ratio, _COMPLETION_TOLERANCE), target))
    return found


def _gains(totals: dict[tuple[str, str], float], baseline: str) -> dict[str, float]:
    return {
        name: round(total / totals[name, baseline], 3)
        for (name, policy), total in totals.items()
        if policy == _POLICY and totals.get((name, baseline))
    }


def _doubts(run: dict[str, Any]) -> list[str]:
    causes = {
        "the CPU was the limit": run["cpuLimited"],
        "the scale distorted the completion times": run["timesDistorted"],
        "a transfer was not intact": not run["intact"],
        "a connection fell back to plain TCP": run["fallbacks"],
    }
    return [cause for cause, happened in causes.items() if happened]


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return _judge(result) + [
        Verdict("valid", False, f"NOT valid: {run['scenario']}, `{run['policy']}`: {cause}.")
        for run in result["runs"]
        for cause in _doubts(run)
    ]


def text(result: dict[str, Any]) -> str:
    runs = result["runs"]
    header = ["Scenario", "Policy", "Scale", "Lab, Mbit/s", "Simulator, Mbit/s", "Ratio", "Lab Jain", "Simulator Jain"]
    header += ["Lab subflows", "Ratio of median times"]
    rows = [
        [
            run["scenario"],
            f"`{run['policy']}`",
            f"{run['scale']:g}",
            *(f"{run[where]['totalMbps']:.1f}" for where in ("lab", "sim")),
            "" if run["simVsLab"] is None else f"{run['simVsLab']:.2f}",
            *(f"{run[where]['jain']:.2f}" for where in ("lab", "sim")),
            str(run["lab"]["subflows"]),
            f"{run['completionSimVsLab']:.2f}" if run["completionSimVsLab"] else "",
        ]
        for run in runs
    ]
    lines = [f"- {each.text}" for each in verdicts(result)]
    for figure in _BASELINES:
        lines += [f"- {figure} in the lab, on {name}: {ratio:.2f}." for name, ratio in result[figure].items()]
    return "\n\n".join([tables.markdown(header, rows, labels=2), "\n".join(lines), f"Plot: {result['plot']}"])


def _draw(result: dict[str, Any], file: Path) -> str:
    names = list(dict.fromkeys(run["scenario"] for run in result["runs"]))
    policies = list(dict.fromkeys(run["policy"] for run in result["runs"]))
    figure, panels = plots.figure(
        "The simulator beside the lab",
        f"Bars are real switches and real MPTCP, with whiskers at {_TOLERANCE:.0%} each way. Marks are the simulator.",
        1.7 + 0.3 * len(policies),
        cols=len(names),
        sharey=True,
    )
    for panel, name in zip(panels, names, strict=True):
        runs = [run for run in result["runs"] if run["scenario"] == name]
        for run in runs:
            row = policies.index(run["policy"])
            look, lab_mbps = plots.style(run["policy"]), run["lab"]["totalMbps"]
            panel.barh(row, lab_mbps, 0.62, color=look.colour, alpha=0.35)
            panel.errorbar(lab_mbps, row, xerr=_TOLERANCE * lab_mbps, color=plots.FAINT, linewidth=0.9, capsize=3)
            panel.plot(run["sim"]["totalMbps"], row, look.marker, color=look.colour, mec=plots.INK, ms=7, zorder=3)
        panel.set_yticks(range(len(policies)), policies)
        panel.set(title=Path(name).stem, xlabel="Total rate, Mbit/s", ylim=(len(policies) - 0.5, -0.5))
        panel.grid(axis="y", visible=False)
    return plots.save(figure, file)
