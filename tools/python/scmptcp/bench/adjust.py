"""What adjusting gains in the paper's second experiment, over routing at the handshake alone.

`paper-dynamic` is played under `lba` and `lba-adjust` in turn. `adjustVsLba` is the ratio of connection A's mean
goodput from 60 s, when the cross traffic stops, to the end. The target is at least 1.3, and this scenario cannot meet
it. In the paper, `lba` leaves a link unused to which the adjuster moves a subflow. Here `lba` breaks ties by load and
takes that link from the start, so both policies end at what A's access link allows.

JSON: `runs[]` has each run's `policy`, `mbps`, `mbpsBySecond` and final `paths`.
"""

import argparse
import statistics
from typing import Any

from scmptcp import scenario
from scmptcp.bench.figures import Verdict, said, verdict
from scmptcp.errors import BadInputError, LauncherError
from scmptcp.lab import job

SUMMARY = "a connection's throughput under lba-adjust, beside lba, after the load has changed"

_SCENARIO = scenario.BUNDLED / "paper-dynamic.json"
_CONNECTION = "A"
_CHANGE_S = 60
_BASELINE, _POLICY = "lba", "lba-adjust"
_TARGET = 1.3
_MAX_RUNS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="of each policy (default: %(default)s)")


def _figures(result: dict[str, Any]) -> dict[str, Any]:
    [connection] = (each for each in result["connections"] if each["name"] == _CONNECTION)
    return {
        **{key: result[key] for key in ("policy", "totalMbps", "moves", "cpuLimited")},
        "mbps": round(statistics.mean(connection["mbpsBySecond"][_CHANGE_S:]), 2),
        "mbpsBySecond": connection["mbpsBySecond"],
        "paths": [subflow["path"] for subflow in connection["subflows"]],
    }


def measure(args: argparse.Namespace) -> dict[str, Any]:
    if not 1 <= args.runs <= _MAX_RUNS:
        raise BadInputError(f"--runs: expected a number from 1 to {_MAX_RUNS}, found {args.runs}")
    results = job.run(scenario.load(str(_SCENARIO)), [_BASELINE, _POLICY] * args.runs, None, job.DEFAULT_MTU)
    if not all(result["intact"] for result in results):
        raise LauncherError(f"a transfer was not intact. The logs are in {results[0]['logs']}")
    runs = [_figures(result) for result in results]
    baseline, ours = (statistics.mean(run["mbps"] for run in runs[first::2]) for first in (0, 1))
    return {"adjustVsLba": round(ours / baseline, 3), "target": _TARGET, "runs": runs}


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return [verdict(result, "adjustVsLba", "at least")]


def text(result: dict[str, Any]) -> str:
    lines = [f"Connection {_CONNECTION} of {_SCENARIO.stem}, from {_CHANGE_S} s to the end:"]
    for run in result["runs"]:
        warning = "  (the CPU was the limit, so this is not valid)" if run["cpuLimited"] else ""
        lines.append(f"  {run['policy']:<10} {run['mbps']:6.2f} Mbit/s{warning}")
    return "\n".join([*lines, *said(verdicts(result))])
