"""tools/scmptcp bench overload: what a SYN flood from one lab host does to the connections of its neighbours.

Four real switches form a square under the bundled ONOS, with the default limits. The offender sends MP_CAPABLE SYNs to
a host at the opposite corner, which answers each. Two bystanders open MPTCP connections from the flood's first instant,
half of them to the victim. Each is timed from when it was due until its server accepts it, and is steered if the
switches have its rules both ways. The same is done first without a flood. `survivorsShare` is the share that opens
within 3 s; the target is at least 0.99.

The heap is what survives full collections. A run fails unless all comes back to rest afterwards, with `idleTimeoutS`
lowered to 2, and the offender's next connection is steered.

JSON: also `steeredShare`, `baseline`, `survivors`, `flood`, the samples `before`, `during` and `after`, `recoveryS`,
`counters` and `events`.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp.bench import vitals_text
from scmptcp.bench.figures import Verdict, measured_verdicts, said
from scmptcp.errors import LauncherError, require_range
from scmptcp.lab import job, prerequisites

SUMMARY = "how many connections of other hosts open while one host floods their switch with SYNs"
TARGETS = {"survivorsShare": 0.99}
OPEN_WITHIN_S = 3
FLOOD_FACTOR = 10
# What `bench handshake` measures on two cores.
_SUSTAINABLE_PER_S = 900


@dataclass(frozen=True)
class Job:
    flood_per_s: int
    seconds: int
    connections: int
    limits: bool
    oar: Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--sustainable",
        type=int,
        default=_SUSTAINABLE_PER_S,
        metavar="N",
        help="subflows a second, by `bench handshake`; the flood is ten times that (default: %(default)s)",
    )
    add("--seconds", type=int, default=10, metavar="S", help="over which the others connect (default: %(default)s)")
    add("--connections", type=int, default=300, metavar="N", help="that the others open (default: %(default)s)")
    add(
        "--without-limits",
        action="store_true",
        help="lift the limits on ports, to see what they are worth",
    )


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--sustainable", args.sustainable, 50, 2000)
    require_range("--seconds", args.seconds, 2, 60)
    # More would be over a port's share of maxFlowRate.
    require_range("--connections", args.connections, 4, min(2000, 200 * args.seconds))
    rate = args.sustainable * FLOOD_FACTOR
    work = Job(rate, args.seconds, args.connections, not args.without_limits, prerequisites.prepare())
    [found], folder = job.run_worker("scmptcp.bench.overload_worker", work, "overload")
    result = {**found, "targets": TARGETS, "logs": str(folder)}
    if work.limits and not result["recovered"]:
        raise LauncherError(f"the controller did not recover from the flood\n{text(result)}\nThe logs are in {folder}")
    return result


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return measured_verdicts(result, "at least")


def text(result: dict[str, Any]) -> str:
    def connections(label: str, case: dict[str, Any]) -> str:
        times = f"{case['medianMs']} ({case['slowestMs']})"
        steered = "?" if case["steered"] is None else case["steered"]
        return f"{label:<14}{case['opened']:>6} of {case['connections']:<6}{steered:>7}   {times}"

    flood = result["flood"]
    recovery = f"{result['recoveryS']} s after the flood" if result["recoveryS"] is not None else "NEVER"
    return "\n".join(
        [
            f"One host sent {flood['syns']} SYNs in {flood['seconds']} s: {flood['perS']} a second, of"
            f" {flood['wantedPerS']} wanted. Its link carried {flood['carriedPerS']} frames a second.",
            "",
            f"{'':<14}Open in {OPEN_WITHIN_S} s     Steered   Connect, ms: median (slowest)",
            connections("No flood", result["baseline"]),
            connections("In the flood", result["survivors"]),
            "",
            vitals_text.HEADING,
            *(vitals_text.row(label.title(), result[label]) for label in ("before", "during", "after")),
            "",
            *result["events"],
            f"Rules, intents and flows were back, and the warnings gone: {recovery}.",
            f"The offender was then {'steered again' if result['offenderSteeredAgain'] else 'NOT steered'}.",
            *said(verdicts(result)),
        ]
    )
