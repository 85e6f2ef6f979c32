"""Whether the simulator tells the truth: the same scenarios and policies in it and in the lab."""

import argparse
from pathlib import Path
from typing import Any

from scmptcp import console, packages, scenario
from scmptcp.errors import LauncherError
from scmptcp.experiments import options, plots, tables
from scmptcp.lab import command, job, results
from scmptcp.sim import runner

SUMMARY = "the simulator's totals beside the lab's, for each policy"

_SCENARIOS = ("hotspot-6x6", "paper-static-30")
_POLICY, _BASELINE = "utility", "lba"
_TOLERANCE = 0.15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenarios", nargs="*", metavar="SCENARIO", help=f"files or bundled names (default: {' '.join(_SCENARIOS)})"
    )
    options.add_policies(parser)
    command.add_scale_argument(parser)
    options.add_out(parser)


def measure(args: argparse.Namespace) -> dict[str, Any]:
    policies = plots.ordered(options.chosen("--policies", args.policies, job.POLICIES))
    scenarios = [scenario.load(name) for name in dict.fromkeys(args.scenarios or _SCENARIOS)]
    scales = [job.checked_scale(each, command.checked_scale(args), job.DEFAULT_MTU) for each in scenarios]
    out = options.folder("--out", args.out)
    packages.require(plots.PACKAGES)
    simulated = iter(runner.run([runner.Job(each, policy) for each in scenarios for policy in policies]))
    runs: list[dict[str, Any]] = []
    file = out / "fidelity.json"
    console.say(f"The results so far are kept in {file}")

    def keep(lab: dict[str, Any]) -> None:
        runs.append(compare(next(simulated), lab))
        results.save(file, summarise(runs))

    for each, scale in zip(scenarios, scales, strict=True):
        job.run(each, policies, scale, job.DEFAULT_MTU, keep)
    result = summarise(runs)
    return {**result, "plot": _draw(result, out / "fidelity.png")}


def compare(sim: dict[str, Any], lab: dict[str, Any]) -> dict[str, Any]:
    if not lab["totalMbps"]:
        raise LauncherError(f"{lab['scenario']}: the lab carried nothing in the last third, so there is no ratio")
    return {
        **{key: lab[key] for key in ("scenario", "policy", "scale", "cpuLimited", "intact", "fallbacks")},
        "simVsLab": round(sim["totalMbps"] / lab["totalMbps"], 3),
        **{
            name: {
                **{key: result[key] for key in ("totalMbps", "jain", "moves")},
                "subflows": sum(len(each["subflows"]) for each in result["connections"]),
                "mbpsByConnection": [each["mbps"] for each in result["connections"]],
            }
            for name, result in (("sim", sim), ("lab", lab))
        },
    }


def summarise(runs: list[dict[str, Any]]) -> dict[str, Any]:
    totals = {(run["scenario"], run["policy"]): run["lab"]["totalMbps"] for run in runs}
    worst = max((run["simVsLab"] for run in runs), key=lambda ratio: abs(ratio - 1))
    return {
        "simVsLab": worst,
        "tolerance": _TOLERANCE,
        "meetsTarget": 1 - _TOLERANCE <= worst <= 1 + _TOLERANCE,
        "valid": not any(map(_doubts, runs)),
        "utilityVsLba": {
            name: round(total / totals[name, _BASELINE], 3)
            for (name, policy), total in totals.items()
            if policy == _POLICY and (name, _BASELINE) in totals
        },
        "runs": runs,
    }


def _doubts(run: dict[str, Any]) -> list[str]:
    causes = {
        "the CPU was the limit": run["cpuLimited"],
        "a transfer was not intact": not run["intact"],
        "a connection fell back to plain TCP": run["fallbacks"],
    }
    return [cause for cause, happened in causes.items() if happened]


def text(result: dict[str, Any]) -> str:
    runs = result["runs"]
    header = ["Scenario", "Policy", "Scale", "Lab, Mbit/s", "Simulator, Mbit/s", "Ratio", "Lab Jain", "Simulator Jain"]
    rows = [
        [
            run["scenario"],
            f"`{run['policy']}`",
            f"{run['scale']:g}",
            *(f"{run[where]['totalMbps']:.1f}" for where in ("lab", "sim")),
            f"{run['simVsLab']:.2f}",
            *(f"{run[where]['jain']:.2f}" for where in ("lab", "sim")),
        ]
        for run in runs
    ]
    verdict = "meets" if result["meetsTarget"] else "MISSES"
    lines = [f"- simVsLab: {result['simVsLab']:.2f} at worst, which {verdict} the aim of 1 within {_TOLERANCE:.0%}."]
    lines += [f"- utilityVsLba in the lab, on {name}: {ratio:.2f}." for name, ratio in result["utilityVsLba"].items()]
    lines += [f"- NOT valid: {run['scenario']}, `{run['policy']}`: {cause}." for run in runs for cause in _doubts(run)]
    return "\n\n".join([tables.markdown(header, rows, labels=2), "\n".join(lines), f"Plot: {result['plot']}"])


def _draw(result: dict[str, Any], file: Path) -> str:
    names = list(dict.fromkeys(run["scenario"] for run in result["runs"]))
    figure, panels = plots.figure(
        "The simulator beside the lab",
        f"Bars are real switches and real MPTCP, with whiskers at {_TOLERANCE:.0%} each way. Marks are the simulator.",
        1.7 + 0.3 * len(result["runs"]) / len(names),
        cols=len(names),
        sharey=True,
    )
    for panel, name in zip(panels, names, strict=True):
        runs = [run for run in result["runs"] if run["scenario"] == name]
        for row, run in enumerate(runs):
            look, lab_mbps = plots.style(run["policy"]), run["lab"]["totalMbps"]
            panel.barh(row, lab_mbps, 0.62, color=look.colour, alpha=0.35)
            panel.errorbar(lab_mbps, row, xerr=_TOLERANCE * lab_mbps, color=plots.FAINT, linewidth=0.9, capsize=3)
            panel.plot(run["sim"]["totalMbps"], row, look.marker, color=look.colour, mec=plots.INK, ms=7, zorder=3)
        panel.set_yticks(range(len(runs)), [run["policy"] for run in runs])
        panel.set(title=Path(name).stem, xlabel="Total rate, Mbit/s", ylim=(len(runs) - 0.5, -0.5))
        panel.grid(axis="y", visible=False)
    return plots.save(figure, file)
