"""tools/scmptcp bench soak: whether anything is left over after a long time of connection churn and link flaps.

Four hosts with the agent, on a lattice of nine switches, open five short transfers a second and keep four long ones
running, a third of them plain TCP. Every 10 s a link is cut for 3 s. The start is sampled at rest after a warm-up, and
the end at rest too. Each sample is added to build/lab/soak/samples.jsonl at once.

The run fails if a transfer is not intact, or if intents, rules, flows or connections are not back at their starting
numbers. The targets are `heapVsStart` at most 1.15 and `threadsVsStart` at most 1.1.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp.bench import vitals_text
from scmptcp.bench.figures import Verdict, measured_verdicts, said
from scmptcp.errors import LauncherError, require_range
from scmptcp.lab import job, prerequisites

SUMMARY = "ONOS's heap, threads, intents and rules before and after a long time of churn and link flaps"
# The logs of events fill up to their limits, and ONOS's pools of threads start theirs one by one.
TARGETS = {"heapVsStart": 1.15, "threadsVsStart": 1.1}
SAMPLES_FILE = "samples.jsonl"
# How much each table may have grown. The engine still holds a few of the last flows, such as joins that it was
# judging. The tables that are not named here are logs and caches, with limits of their own.
_SLACK = {"flows": 32, "connections": 32, "placements": 32, "handshakes": 32, "ruleSets": 0, "intents": 0}


@dataclass(frozen=True)
class Job:
    seconds: int
    seed: int
    oar: Path
    idle_s: int = 10
    """Both idleTimeoutS and retentionS. At their defaults, each rest would take over ten minutes."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seconds", type=int, default=1800, metavar="S", help="of churn, after the warm-up (default: %(default)s)")
    add("--seed", type=int, default=1, metavar="N", help="chooses the transfers and the flaps (default: %(default)s)")


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--seconds", args.seconds, 10, 86_400)
    work = Job(args.seconds, args.seed, prerequisites.prepare())
    [found], folder = job.run_worker("scmptcp.bench.soak_worker", work, "soak")
    result = {**summarise(found), "logs": str(folder)}
    if result["faults"]:
        raise LauncherError(f"the soak failed\n{text(result)}")
    return result


def summarise(found: dict[str, Any]) -> dict[str, Any]:
    """Adds the ratios, and `faults`: all that is wrong, whatever the targets say."""
    start, end = found["start"], found["end"]
    faults = [*found["errors"], *start["errors"], *end["errors"]]
    faults += [
        f"{name} went from {start[name]} to {end[name]}" for name in vitals_text.LEVELS if start[name] != end[name]
    ]
    if start["tables"] and end["tables"]:
        faults += [
            f"the table {name} went from {start['tables'][name]} to {end['tables'][name]}"
            for name, slack in _SLACK.items()
            if end["tables"][name] > start["tables"][name] + slack
        ]
    if broken := found["transfers"]["started"] - found["transfers"]["intact"]:
        faults.append(f"{broken} transfers were not intact, such as {'; '.join(found['broken'][:3])}")
    if found["counters"].get("internalError"):
        faults.append(f"the application had {found['counters']['internalError']} internal errors")
    ratios = {
        ratio: round(end[name] / start[name], 3) if start[name] and end[name] else None
        for ratio, name in (("heapVsStart", "heapBytes"), ("threadsVsStart", "threads"))
    }
    return {**ratios, "targets": TARGETS, "faults": faults, **found}


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return measured_verdicts(result, "at most")


def text(result: dict[str, Any]) -> str:
    transfers, counters = result["transfers"], result["counters"]
    samples = [("Start", result["start"]), *((f"{each['atS']} s", each) for each in result["samples"])]
    before, after = (result[when]["tables"] or {} for when in ("start", "end"))
    return "\n".join(
        [
            vitals_text.HEADING,
            *(vitals_text.row(label, sample) for label, sample in [*samples, ("End", result["end"])]),
            "",
            "Tables, start to end: " + ", ".join(f"{name} {before.get(name)} to {after[name]}" for name in after),
            "Most grown: " + ", ".join(f"{name} {size / 1e3:.0f} KB" for name, size in result["grownBytes"].items()),
            f"{transfers['intact']} of {transfers['started']} transfers were intact: {transfers['mptcp']} MPTCP,"
            f" {transfers['long']} long, {transfers['bytes'] / 1e6:.0f} MB in all.",
            f"Links flapped {result['flaps']} times.",
            f"The controller counted {counters.get('joins')} joins, {counters.get('repaired')} repairs and"
            f" {counters.get('moved')} moves, and logged {result['loggedErrors']} errors.",
            *said(verdicts(result)),
            *(f"FAULT: {fault}" for fault in result["faults"]),
            f"The logs and {SAMPLES_FILE} are in {result['logs']}",
        ]
    )
