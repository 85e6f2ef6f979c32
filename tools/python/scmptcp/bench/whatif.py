"""Whether what-if tells the truth: its predicted total beside what real hosts then receive.

Each network carries steady traffic under default settings, apart from its policy. The controller is asked about a
drain, which is then made. With that drain in force, it is asked about a failure, which is then made too. Each total is
measured after the traffic has settled, by what the receiving applications get. The controller counts whole frames, so
the headers of full-sized packets are added to that.

`worstError` is the largest difference between a predicted total and the measured one, as a share of the measured one
(target: at most 0.15). `leastChange` is the smallest such difference between the totals before and after a step. It
must be well over the target, or a prediction that nothing changes would pass.

JSON: `runs[]` has `network`, `policy`, `scale`, `kind` (drain or fail), `target`, the totals `beforeMbps`,
`predictedMbps` and `measuredMbps` in the scenario's units, `goodputMbps` (the last without headers), `error`, `change`,
`answerMs`, `cpuLimited`, and `connections[]` with the same three rates for each.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp import scenario
from scmptcp.bench.figures import Verdict, said, verdict
from scmptcp.errors import require_range
from scmptcp.experiments import tables
from scmptcp.lab import job, prerequisites
from scmptcp.scenario import Scenario

SUMMARY = "the totals that what-if predicts for a drain and a failure, beside the lab's"

_TARGETS = {"worstError": 0.15, "leastChange": 0.2}


@dataclass(frozen=True)
class Case:
    """A place is one switch, or the two at the ends of a link."""

    scenario: Scenario
    policy: str
    drain: tuple[str, ...]
    failure: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    cases: list[tuple[Case, float]]
    """Each with its scale."""
    settle_s: int
    window_s: int
    oar: Path


def _scenario(name: str, topology: object, pairs: str, held_mbps: dict[str, float], **more: object) -> Scenario:
    """A pair is SENDER>RECEIVER. The applications of some offer only so much."""
    connections = [
        {"name": pair, "from": [pair.split(">")[0]], "to": [pair.split(">")[1]]}
        | ({"demandMbps": held_mbps[pair]} if pair in held_mbps else {})
        for pair in [*pairs.split(), *held_mbps]
    ]
    described = {"access": {"mbps": 50, "delayMs": 1}, "maxSubflows": 4, "durationS": 60, "connections": connections}
    return scenario.parse(json.dumps({"topology": topology, **described, **more}).encode(), name)


def cases() -> dict[str, Case]:
    lattice = {"lattice": {"rows": 4, "cols": 4, "mbps": 25, "delayMs": 5}}
    fat_tree = {"fatTree": {"k": 4, "mbps": 25, "delayMs": 2}}
    across_pods = "edge1.1>edge2.1 edge1.2>edge3.1 edge1.1>edge4.2 edge1.2>edge2.2 edge3.2>edge2.1 edge4.1>edge2.2"
    ring = "a-b-50 b-c-50 c-d-40 d-e-25 e-f-25 f-a-25 b-e-15 d-g-20"
    links = [
        {"a": a, "b": b, "mbps": int(mbps), "delayMs": 4} for a, b, mbps in (link.split("-") for link in ring.split())
    ]
    udp = [{"from": "f", "to": "e", "mbps": 8}]
    found = [
        Case(
            _scenario("lattice", lattice, "1>8 5>4 9>16 13>12 5>12 9>8", {"2>15": 4}),
            "utility",
            drain=("6",),
            failure=("11",),
        ),
        Case(_scenario("fat-tree", fat_tree, across_pods, {}), "utility", drain=("agg1.1",), failure=("agg2.1",)),
        Case(
            _scenario("backbone", {"links": links}, "a>d b>d a>c g>a", {"f>c": 3}, udpFlows=udp),
            "lba",
            drain=("b", "c"),
            failure=("d", "g"),
        ),
    ]
    return {case.scenario.file: case for case in found}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, names = parser.add_argument, list(cases())
    add("--networks", nargs="+", choices=names, default=names, help="(default: all)")
    add("--settle-s", type=int, default=10, metavar="S", help="the wait after each change (default: %(default)s)")
    add("--window-s", type=int, default=6, metavar="S", help="the time of each measurement (default: %(default)s)")


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--settle-s", args.settle_s, 1, 600)
    require_range("--window-s", args.window_s, 1, 600)
    chosen = [case for name, case in cases().items() if name in args.networks]
    scaled = [(case, job.checked_scale(case.scenario, None, job.DEFAULT_MTU)) for case in chosen]
    work = Job(scaled, args.settle_s, args.window_s, prerequisites.prepare())
    runs, folder = job.run_worker("scmptcp.bench.whatif_worker", work, "bench")
    return {**summarise(runs), "logs": str(folder)}


def summarise(runs: list[dict[str, Any]]) -> dict[str, Any]:
    def off(run: dict[str, Any], field: str) -> float:
        # A network that carries nothing misses the target, and must not end the benchmark.
        return float(round(run[field] / max(run["measuredMbps"], 0.001) - 1, 3))

    runs = [run | {"error": off(run, "predictedMbps"), "change": off(run, "beforeMbps")} for run in runs]
    return {
        "worstError": max(abs(run["error"]) for run in runs),
        "leastChange": min(abs(run["change"]) for run in runs),
        "targets": _TARGETS,
        "runs": runs,
    }


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return [verdict(result, "worstError", "at most"), verdict(result, "leastChange", "at least")]


def text(result: dict[str, Any]) -> str:
    header = ["Network", "Policy", "Step", "Before, Mbit/s", "Predicted", "Measured", "Error"]
    rows = [
        [
            run["network"],
            f"`{run['policy']}`",
            f"{run['kind']} {run['target']}",
            *(f"{run[field]:.1f}" for field in ("beforeMbps", "predictedMbps", "measuredMbps")),
            f"{run['error']:+.1%}",
        ]
        for run in result["runs"]
    ]
    limited = [run["network"] for run in result["runs"] if run["cpuLimited"]]
    doubts = [f"NOT valid: the CPU was the limit in {name}." for name in dict.fromkeys(limited)]
    return "\n".join([tables.markdown(header, rows, labels=3), "", *said(verdicts(result)), *doubts])
