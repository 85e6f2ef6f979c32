"""tools/scmptcp bench distance: what a slow control channel does to a connection's start.

The OpenFlow channel is delayed, and no setting is changed. MPTCP connections open one by one across two links of 20 ms,
after two warm-ups that resolve the addresses. `connectVsRtt` is the median connect time over the round trip, at the
longest delay; the target is at most 1.2. That round trip is a byte and its echo between the applications, which is a
little longer than a handshake. The first answer is timed from `connect`.
"""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp.bench.figures import Verdict, spread, verdict
from scmptcp.errors import require_range
from scmptcp.lab import job, prerequisites

SUMMARY = "connect times and SYN retransmissions under a distant controller"
DELAYS_MS = (0, 50, 250)
TARGETS = {"connectVsRtt": 1.2}

_MAX_CONNECTIONS = 100
_MAX_DELAY_MS = 1000


@dataclass(frozen=True)
class Job:
    delays_ms: tuple[int, ...]
    connections: int
    oar: Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--delays-ms",
        type=int,
        nargs="+",
        default=DELAYS_MS,
        metavar="MS",
        help="delays between the switches and the controller, one way (default: 0 50 250)",
    )
    parser.add_argument(
        "--connections", type=int, default=7, metavar="N", help="timed in each case (default: %(default)s)"
    )


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--connections", args.connections, 1, _MAX_CONNECTIONS)
    for delay_ms in args.delays_ms:
        require_range("--delays-ms", delay_ms, 0, _MAX_DELAY_MS)
    work = Job(tuple(args.delays_ms), args.connections, prerequisites.prepare())
    cases, folder = job.run_worker("scmptcp.bench.distance_worker", work, "bench")
    return {**summarise(cases), "logs": str(folder)}


def summarise(cases: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The figure is that of the most distant controller."""
    summaries = []
    for case in cases:
        medians = {
            field: round(statistics.median(run[field] for run in case["runs"]), 1)
            for field in ("connectMs", "answerMs", "rttMs")
        }
        summaries.append({"connectVsRtt": round(medians["connectMs"] / medians["rttMs"], 2), **medians, **case})
    farthest = max(summaries, key=lambda case: case["controlDelayMs"])
    figures = {field: farthest[field] for field in ("connectVsRtt", "controlDelayMs")}
    return {**figures, "targets": TARGETS, "cases": summaries}


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return [verdict(result, "connectVsRtt", "at most")]


def text(result: dict[str, Any]) -> str:
    lines = ["Delay, ms  Connect, ms (range)       In round trips  First answer, ms  SYNs repeated"]
    lines += [
        f"{case['controlDelayMs']:9}  "
        f"{spread([run['connectMs'] for run in case['runs']]):<25} {case['connectVsRtt']:14.2f}  "
        f"{case['answerMs']:16.0f}  {case['synRetransmissions']:7} in {len(case['runs'])}"
        for case in result["cases"]
    ]
    judged = f"At {result['controlDelayMs']} ms, {verdicts(result)[0].text}"
    return "\n".join([*lines, "", judged])
