"""tools/scmptcp bench repair: how long subflows wait for new rules after a cut, beside what ONOS itself needs.

Real switches form a line of 24 hops that begins with a fork; only the fork has wires. Nearly idle MPTCP connections of
one subflow each are all on one side of it. Settings are the defaults, except that idle flows keep their rules. Each
repetition cuts that side, and the bundle in tools/bench, which uses only ONOS's public API, times three things:

The repair, from the first port-down event of DeviceService to the last INSTALLED event of the subflows' entries. That
leaves out the switch's own delay in noticing the cut. Bare intents: a ready-made copy of each new intent, at a priority
that carries no traffic, all submitted at once. A bare replacement: each copy submitted anew with other rules, as in a
repair.

Both directions of each subflow are then followed through the switches' own tables. Each must reach its host, avoid the
cut link, enter by a rule that was timed, and carry a byte as MPTCP. A period of ONOS's polling starts just before the
cut. A case's ratios are of medians. `repairVsIntent` (target: at most 2) and `repairVsReplacement` are those of the
worst case.

JSON: `cases[]` has `subflows`, the ratios, the medians `repairMs`, `intentMs`, `replaceMs` and `submittedMs` (until the
application first asks ONOS for anything), and `runs[]` with those of each cut.
"""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp import build
from scmptcp.bench.figures import Verdict, said, spread, verdict
from scmptcp.errors import require_range
from scmptcp.lab import job, prerequisites
from scmptcp.paths import BUILD, ROOT, TOOLS

SUMMARY = "the time to repair a cut link, over the time to install as many bare intents"
SUBFLOW_COUNTS = (1, 200, 2000)
HOPS = 24
TARGET = 2

_MAX_REPETITIONS = 100
_TIMES = ("repairMs", "intentMs", "replaceMs")
_RATIOS = {"repairVsIntent": "intentMs", "repairVsReplacement": "replaceMs"}


@dataclass(frozen=True)
class Job:
    warm_ups: int
    repetitions: int
    subflows: list[int]
    policy: str
    oar: Path
    bundle: Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--repetitions", type=int, default=5, metavar="N", help="timed cuts in each case (default: %(default)s)")
    add("--warm-ups", type=int, default=3, metavar="N", help="cuts before those, not counted (default: %(default)s)")
    add("--subflows", type=int, nargs="+", default=SUBFLOW_COUNTS, metavar="N", help="the cases (default: 1 200 2000)")
    add("--policy", choices=job.POLICIES, default=job.POLICIES[0], help="the routing policy (default: %(default)s)")


def ensure_bundle() -> Path:
    """Returns the bundle that does the timing inside ONOS."""
    bundle, sources = BUILD / "bench.jar", TOOLS / "bench"

    def make() -> None:
        build.maven("tools/bench")
        bundle.write_bytes((sources / "target/bench.jar").read_bytes())

    build.ensure("the benchmark bundle", [ROOT / "pom.xml", sources], [bundle], make)
    return bundle


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--repetitions", args.repetitions, 1, _MAX_REPETITIONS)
    require_range("--warm-ups", args.warm_ups, 0, _MAX_REPETITIONS)
    counts = sorted(set(args.subflows))
    for count in counts:
        require_range("--subflows", count, 1, 2000)
    work = Job(args.warm_ups, args.repetitions, counts, args.policy, prerequisites.prepare(), ensure_bundle())
    cases, folder = job.run_worker("scmptcp.bench.repair_worker", work, "bench")
    return {**summarise(cases), "hops": HOPS, "policy": work.policy, "warmUps": work.warm_ups, "logs": str(folder)}


def summarise(cases: Sequence[dict[str, Any]]) -> dict[str, Any]:
    summaries = []
    for case in cases:
        medians = {field: statistics.median(run[field] for run in case["runs"]) for field in ("submittedMs", *_TIMES)}
        ratios = {name: medians["repairMs"] / medians[baseline] for name, baseline in _RATIOS.items()}
        figures = {field: round(value, 2) for field, value in (ratios | medians).items()}
        summaries.append({"subflows": case["subflows"], **figures, "runs": case["runs"]})
    worst = {name: max(each[name] for each in summaries) for name in _RATIOS}
    return {**worst, "target": TARGET, "cases": summaries}


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return [verdict(result, "repairVsIntent", "at most")]


def text(result: dict[str, Any]) -> str:
    lines = [f"Subflows  {'Repair, ms (range)':<26} {'Bare intents':<26} {'Bare replacement':<26} Ratios"]
    for case in result["cases"]:
        cells = [f"{spread([run[field] for run in case['runs']]):<26}" for field in _TIMES]
        lines.append(" ".join([f"{case['subflows']:8} ", *cells, *(f"{case[name]:.2f}" for name in _RATIOS)]))
    lines += [
        "",
        *said(verdicts(result)),
        f"Beside bare intents that replace others, as a repair's do, it is {result['repairVsReplacement']:.2f}.",
        f"Times are medians of {len(result['cases'][0]['runs'])} cuts. After each, every subflow had new rules in the"
        " switches, and carried data.",
    ]
    return "\n".join(lines)
