"""tools/scmptcp bench handshake: how many new subflows a second get their rules, beside ONOS alone.

On the line of `bench repair`, four pairs of hosts open a burst of MPTCP connections of one subflow each, 250 handshakes
at a time, under the default limits. A burst is timed from the first `connect` to the last INSTALLED event. Both
directions of every subflow are then followed through the switches' own tables: they must reach their hosts by exactly
the rules that were timed, and carry a byte as MPTCP. The subflows are removed before the baselines, which move no
packet.

A period of ONOS's polling starts just before a burst, which so meets no poll. Open vSwitch's flow cache is off, since
checking it at each change of rules takes a quarter of the CPU.

`subflowsPerS` is the rate over 24 hops (target: 3,000) and `shortPerS` that over 4; `longVsShort` is their ratio (at
least 0.8). `barePerS` is the rate of ready-made copies of the intents, submitted at once, and `rateVsIntents` ours over
that (at least 0.8). `bareRulesPerS` is the rate of their rules in one batch, and `withdrawnPerS` that of withdrawing
the copies.

JSON: `rounds[]` has every sample, `short` over 4 hops and `burst` over 24.
"""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp.bench.figures import Verdict, said, spread, verdict
from scmptcp.bench.repair import HOPS, ensure_bundle
from scmptcp.errors import require_range
from scmptcp.lab import job, prerequisites

SUMMARY = "the rate at which new subflows get their rules, over short and long paths, beside bare intents"
TARGETS = {"longVsShort": 0.8, "rateVsIntents": 0.8, "subflowsPerS": 3000}
SHORT_HOPS = 4

_ROWS = {
    "shortPerS": f"scMPTCP, {SHORT_HOPS} hops",
    "subflowsPerS": f"scMPTCP, {HOPS} hops",
    "barePerS": "Bare intents",
    "bareRulesPerS": "Bare rules",
    "withdrawnPerS": "Bare withdrawal",
}


@dataclass(frozen=True)
class Job:
    warm_ups: int
    repetitions: int
    subflows: int
    policy: str
    oar: Path
    bundle: Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--repetitions", type=int, default=3, metavar="N", help="timed rounds (default: %(default)s)")
    add("--warm-ups", type=int, default=1, metavar="N", help="rounds before those, not counted (default: %(default)s)")
    add("--subflows", type=int, default=2000, metavar="N", help="in each burst (default: %(default)s)")
    add("--policy", choices=job.POLICIES, default=job.POLICIES[0], help="the routing policy (default: %(default)s)")


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--repetitions", args.repetitions, 1, 100)
    require_range("--warm-ups", args.warm_ups, 0, 100)
    require_range("--subflows", args.subflows, 1, 2000)
    work = Job(args.warm_ups, args.repetitions, args.subflows, args.policy, prerequisites.prepare(), ensure_bundle())
    rounds, folder = job.run_worker("scmptcp.bench.handshake_worker", work, "bench")
    return {**summarise(rounds), "policy": work.policy, "warmUps": work.warm_ups, "logs": str(folder)}


def _samples(rounds: Sequence[dict[str, Any]]) -> dict[str, list[float]]:
    long = {field: [each["burst"][field] for each in rounds] for field in _ROWS if field != "shortPerS"}
    return {"shortPerS": [each["short"]["subflowsPerS"] for each in rounds], **long}


def summarise(rounds: Sequence[dict[str, Any]]) -> dict[str, Any]:
    medians = {field: round(statistics.median(values), 1) for field, values in _samples(rounds).items()}
    ratios = {
        ratio: round(medians["subflowsPerS"] / medians[baseline], 2)
        for ratio, baseline in (("longVsShort", "shortPerS"), ("rateVsIntents", "barePerS"))
    }
    return {**ratios, **medians, "targets": TARGETS, "rounds": rounds}


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return [
        verdict(result, "longVsShort", "at least"),
        verdict(result, "rateVsIntents", "at least"),
        verdict(result, "subflowsPerS", "at least", digits=0),
    ]


def text(result: dict[str, Any]) -> str:
    return "\n".join(
        [
            f"{'':<18} Subflows a second, median (range)",
            *(f"{_ROWS[field]:<18} {spread(values)}" for field, values in _samples(result["rounds"]).items()),
            "",
            *said(verdicts(result)),
            "Every subflow was steered in the switches by the intents that were timed, and carried data.",
        ]
    )
