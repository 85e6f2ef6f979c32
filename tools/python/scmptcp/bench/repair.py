"""tools/scmptcp bench repair: how long subflows wait for new rules after a cut, beside what ONOS itself needs."""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp import build
from scmptcp.bench.figures import spread
from scmptcp.errors import require_range
from scmptcp.lab import job, prerequisites
from scmptcp.paths import BUILD, ROOT, TOOLS

SUMMARY = "the time to repair a cut link, over the time to install as many bare intents"
SUBFLOW_COUNTS = (1, 200)
TARGET = 4

_MAX_REPETITIONS = 100


@dataclass(frozen=True)
class Job:
    warm_ups: int
    repetitions: int
    oar: Path
    bundle: Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repetitions", type=int, default=7, metavar="N", help="timed cuts in each case (default: %(default)s)"
    )
    parser.add_argument(
        "--warm-ups", type=int, default=2, metavar="N", help="cuts before those, not counted (default: %(default)s)"
    )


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
    work = Job(args.warm_ups, args.repetitions, prerequisites.prepare(), ensure_bundle())
    cases, folder = job.run_worker("scmptcp.bench.repair_worker", work, "bench")
    return {**summarise(cases), "warmUps": work.warm_ups, "logs": str(folder)}


def summarise(cases: Sequence[dict[str, Any]]) -> dict[str, Any]:
    summaries = []
    for case in cases:
        medians = {
            field: statistics.median(run[field] for run in case["runs"])
            for field in ("submittedMs", "repairMs", "intentMs")
        }
        ratio = medians["repairMs"] / medians["intentMs"]
        figures = {field: round(value, 2) for field, value in {"repairVsIntent": ratio, **medians}.items()}
        summaries.append({"subflows": case["subflows"], **figures, "runs": case["runs"]})
    return {"repairVsIntent": max(each["repairVsIntent"] for each in summaries), "target": TARGET, "cases": summaries}


def text(result: dict[str, Any]) -> str:
    lines = ["Subflows  Repair, ms (range)        Bare intents, ms (range)  Ratio"]
    for case in result["cases"]:
        cells = [spread([run[field] for run in case["runs"]]) for field in ("repairMs", "intentMs")]
        lines.append(f"{case['subflows']:8}  {cells[0]:<25} {cells[1]:<25} {case['repairVsIntent']:5.2f}")
    verdict = "meets" if result["repairVsIntent"] <= TARGET else "MISSES"
    lines += [
        "",
        f"repairVsIntent is {result['repairVsIntent']:.2f}, which {verdict} the target of at most {TARGET}.",
        f"Times are medians of {len(result['cases'][0]['runs'])} cuts. After each, every subflow had new rules in the"
        " switches, and carried data.",
    ]
    return "\n".join(lines)
