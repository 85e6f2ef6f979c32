"""tools/scmptcp demo: the paper's first experiment under the baseline and the paper's policy; then a failover."""

import argparse
import dataclasses
from typing import Any

from scmptcp import console, demo_failover, demo_keep, scenario
from scmptcp.lab import command, job, results

SCENARIO = "paper-static-15"
BASELINE, POLICY = "shortest", "lba"

_EPILOG = """\
It takes about three minutes, once everything is built.

fields of --json:
  scenario, ratio      the comparison, and lba's total over that of shortest
  runs[]               its two runs, as `lab --help` describes them
  failover             the default policy under a link failure:
    subflows[]         srcPort, and the path before and after it
    failure, mbpsBefore, mbpsAfter
    run                as `lab --help` describes it
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EPILOG, argparse.RawDescriptionHelpFormatter
    command.add_scale_argument(parser)
    command.add_congestion_argument(parser)
    demo_keep.add_arguments(parser)


def _bundled(name: str) -> scenario.Scenario:
    # By its path, so that a file of the same name in the current folder is not taken for it.
    return dataclasses.replace(scenario.load(str(scenario.BUNDLED / f"{name}.json")), file=name)


def summarise(baseline: dict[str, Any], ours: dict[str, Any], failover: dict[str, Any]) -> dict[str, Any]:
    return {
        "scenario": SCENARIO,
        "ratio": round(ours["totalMbps"] / baseline["totalMbps"], 3) if baseline["totalMbps"] else None,
        "runs": [
            {**each, "subflows": sum(len(connection["subflows"]) for connection in each["connections"])}
            for each in (baseline, ours)
        ],
        "failover": demo_failover.summarise(failover),
    }


def text(summary: dict[str, Any]) -> str:
    runs = summary["runs"]
    lines = [f"{SCENARIO}: {len(runs[0]['connections'])} MPTCP connections", ""]
    lines.append("Policy      Mbit/s  Fairness  Subflows  Intact")
    for each in runs:
        figures = f"{each['totalMbps']:7.1f} {each['jain']:9.2f} {each['subflows']:9}"
        lines.append(f"{each['policy']:<10} {figures}  {'yes' if each['intact'] else 'NO'}")
    if summary["ratio"] is not None:
        lines += ["", f"{POLICY} carried {summary['ratio']:.2f} times as much as {BASELINE}."]
    lines.append(results.conditions_text(runs[0]))

    connections = runs[-1]["connections"]
    shown = max(range(len(connections)), key=lambda i: len({tuple(s["path"]) for s in connections[i]["subflows"]}))
    lines += ["", f"Connection {connections[shown]['name']}, the one with the most paths under {POLICY}:"]
    for each in runs:
        connection = each["connections"][shown]
        lines.append(f"  {each['policy']}, {connection['mbps']:.1f} Mbit/s")
        lines += [f"    {s['src']} to {s['dst']} by switches {results.path_text(s)}" for s in connection["subflows"]]
    lines.append("")
    lines += [f"{each['policy']}: {line}" for each in runs for line in results.validity_lines(each)]
    return "\n".join([*lines, "", demo_failover.text(summary["failover"], _bundled(demo_failover.SCENARIO))])


def run(args: argparse.Namespace) -> int:
    algorithm = command.checked_congestion_control(args)
    played, failover = (
        command.with_congestion_control(_bundled(name), algorithm) for name in (SCENARIO, demo_failover.SCENARIO)
    )
    if demo_keep.wanted(args):
        return demo_keep.run(played, args)
    policies = [BASELINE, POLICY, demo_failover.POLICY]
    stagings = [job.Staging(), job.Staging(), demo_failover.staging(failover)]
    runs = job.run(played, policies, command.checked_scale(args), job.DEFAULT_MTU, stagings=stagings)
    summary = summarise(*runs)
    if args.json:
        console.print_json(summary)
    else:
        print(text(summary))
    return 0 if all(each["intact"] for each in runs) else 1
