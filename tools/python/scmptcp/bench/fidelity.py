"""Whether the simulator tells the truth: the same scenarios and policies in it and in the lab.

Rates are over the last third of a run. The simulator tends to be too hopeful: it counts headers, which are 6%, has no
head-of-line blocking, and gives a subflow its share at once. `simVsLab` is its total over the lab's, in the run where
that is furthest from 1; the target is within 15%. fidelity.json, beside the plot, is rewritten after each run, so an
interruption loses only that run.

JSON: `utilityVsLba` and `utilityVsMatchedEcmp` have the ratio of the lab's totals for each scenario. `valid` says that
in no run was the CPU the limit, a transfer damaged, or a connection plain TCP. `runs[]` has `scenario`, `policy`,
`scale`, `simVsLab`, and under `sim` and `lab`: `totalMbps`, `jain`, `moves`, `subflows` and `mbpsByConnection`.
"""

import argparse
from pathlib import Path
from typing import Any

from scmptcp import console, packages, scenario
from scmptcp.bench.figures import Verdict, judged
from scmptcp.errors import LauncherError
from scmptcp.experiments import matched, options, plots, tables
from scmptcp.lab import command, job, results
from scmptcp.sim import runner

SUMMARY = "the simulator's totals beside the lab's, for each policy"

_SCENARIOS = ("hotspot-6x6", "paper-static-30")
_POLICY = "utility"
_BASELINES = {"utilityVsLba": "lba", "utilityVsMatchedEcmp": matched.NAME}
_TOLERANCE = 0.15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenarios", nargs="*", metavar="SCENARIO", help=f"files or bundled names (default: {' '.join(_SCENARIOS)})"
    )
    options.add_policies(parser)
    command.add_scale_argument(parser)
    options.add_out(parser)


def measure(args: argparse.Namespace) -> dict[str, Any]:
    policies = options.policies(args)
    scenarios = [scenario.load(name) for name in dict.fromkeys(args.scenarios or _SCENARIOS)]
    scales = [job.checked_scale(each, command.checked_scale(args), job.DEFAULT_MTU) for each in scenarios]
    out = options.folder("--out", args.out)
    packages.require(plots.PACKAGES)
    jobs = [runner.Job(each, policy) for each in scenarios for policy in policies]
    simulated = {(each["scenario"], each["policy"]): each for each in matched.simulate(jobs)}
    runs: list[dict[str, Any]] = []
    file = out / "fidelity.json"
    console.say(f"The results so far are kept in {file}")

    def keep(lab: dict[str, Any]) -> None:
        runs.append(compare(simulated[lab["scenario"], lab["policy"]], lab))
        results.save(file, summarise(runs))

    for each, scale in zip(scenarios, scales, strict=True):
        matched.in_lab(each, policies, scale, keep)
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
        **{figure: _gains(totals, baseline) for figure, baseline in _BASELINES.items()},
        "runs": runs,
    }


def _gains(totals: dict[tuple[str, str], float], baseline: str) -> dict[str, float]:
    return {
        name: round(total / totals[name, baseline], 3)
        for (name, policy), total in totals.items()
        if policy == _POLICY and (name, baseline) in totals
    }


def _doubts(run: dict[str, Any]) -> list[str]:
    causes = {
        "the CPU was the limit": run["cpuLimited"],
        "a transfer was not intact": not run["intact"],
        "a connection fell back to plain TCP": run["fallbacks"],
    }
    return [cause for cause, happened in causes.items() if happened]


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    found = [judged("simVsLab", result["simVsLab"], result["meetsTarget"], f"1 within {_TOLERANCE:.0%}")]
    return found + [
        Verdict("valid", False, f"NOT valid: {run['scenario']}, `{run['policy']}`: {cause}.")
        for run in result["runs"]
        for cause in _doubts(run)
    ]


def text(result: dict[str, Any]) -> str:
    runs = result["runs"]
    header = ["Scenario", "Policy", "Scale", "Lab, Mbit/s", "Simulator, Mbit/s", "Ratio", "Lab Jain", "Simulator Jain"]
    header.append("Lab subflows")
    rows = [
        [
            run["scenario"],
            f"`{run['policy']}`",
            f"{run['scale']:g}",
            *(f"{run[where]['totalMbps']:.1f}" for where in ("lab", "sim")),
            f"{run['simVsLab']:.2f}",
            *(f"{run[where]['jain']:.2f}" for where in ("lab", "sim")),
            str(run["lab"]["subflows"]),
        ]
        for run in runs
    ]
    lines = [f"- {each.text}" for each in verdicts(result)]
    for figure in _BASELINES:
        lines += [f"- {figure} in the lab, on {name}: {ratio:.2f}." for name, ratio in result[figure].items()]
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
