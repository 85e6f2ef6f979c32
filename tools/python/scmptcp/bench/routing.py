"""tools/scmptcp bench routing: how long a route decision takes on a large constellation, beside Dijkstra's search.

A torus of 72 x 22 switches with links of 100 Mbit/s carries 2,000 flows of log-normal demand, half of them from 20
gateways. The 64 requests join random switches, and half have one to three running siblings. Each policy's routes are
checked to be loop-free paths, and then JMH times it in a JVM of its own: the median of three iterations, after three to
warm up. `utility` keeps the least delays to recent destinations, and the repeated requests find them there, so a
decision just after a change of the topology takes longer.

`wholeDecisionUs` is one call of the slower of `lba` and `utility`, for a host that may open four more subflows: the
route, and those of the extra subflows that the policy plans. `decisionVsDijkstra` is that over one search by JGraphT,
on ready weights and stopping at the target. The target is at most 2.

JSON: also the `policy` that the ratio goes by, `dijkstraUs`, `network`, and `policies[]` with `decisionUs` (one route),
`withExtrasUs` and `meanExtras`.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

from scmptcp import build, console
from scmptcp.bench.figures import Verdict, measured_verdicts, said
from scmptcp.errors import LauncherError, require_range

SUMMARY = "the time of a route decision on a loaded 72 x 22 torus, beside JGraphT's Dijkstra"
TARGETS = {"decisionVsDijkstra": 2}

# The ratio goes by the slowest of the policies that look at load.
_JUDGED = ("lba", "utility")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=1, metavar="N", help="of the load and the requests (default: %(default)s)")
    add("--iteration-ms", type=int, default=400, metavar="N", help="length of a JMH iteration (default: %(default)s)")


def ensure_built() -> Path:
    return build.engine_program("the routing benchmark", "microbench")


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--seed", args.seed, 0, 2**63 - 1)
    require_range("--iteration-ms", args.iteration_ms, 1, 10_000)
    jars = ensure_built()
    console.say("Timing JGraphT and each policy")
    command = [
        build.java(build.java_environment()),
        *("-Xms512m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:-UsePerfData"),
        # JMH's lock is one file for all users, and only its owner can open it again.
        "-Djmh.ignoreLock=true",
        *(f"-Dseed={args.seed}", f"-DiterationMs={args.iteration_ms}"),
        *("-cp", "*", "org.scmptcp.microbench.Main"),
    ]
    done = subprocess.run(command, cwd=jars, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise LauncherError(f"the benchmark ended with status {done.returncode}:\n{done.stderr[-3000:]}")
    return {**summarise(json.loads(done.stdout)), "seed": args.seed}


def summarise(times: dict[str, Any]) -> dict[str, Any]:
    def median(iterations: list[float]) -> float:
        return round(statistics.median(iterations), 1)

    policies = [
        {
            "policy": each["policy"],
            "decisionUs": median(each["decisionUs"]),
            "withExtrasUs": median(each["withExtrasUs"]) if each["meanExtras"] else None,
            "meanExtras": round(each["meanExtras"], 2),
        }
        for each in times["policies"]
    ]
    whole_us, slowest = max(
        (each["withExtrasUs"] or each["decisionUs"], each["policy"]) for each in policies if each["policy"] in _JUDGED
    )
    dijkstra_us = median(times["dijkstraUs"])
    return {
        "decisionVsDijkstra": round(whole_us / dijkstra_us, 2),
        "wholeDecisionUs": whole_us,
        "targets": TARGETS,
        "policy": slowest,
        "dijkstraUs": dijkstra_us,
        "policies": policies,
        "network": times["network"],
    }


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return measured_verdicts(result, "at most")


def text(result: dict[str, Any]) -> str:
    lines = ["Method         One route, us  With extra subflows, us"]
    for each in result["policies"]:
        extras = f"{each['withExtrasUs']:10.1f} ({each['meanExtras']:.1f} more routes)" if each["meanExtras"] else ""
        lines.append(f"{each['policy']:<14} {each['decisionUs']:13.1f}  {extras}".rstrip())
    return "\n".join(
        [
            *lines,
            f"{'Dijkstra':<14} {result['dijkstraUs']:13.1f}",
            "",
            *said(verdicts(result)),
            f"It goes by the policy {result['policy']}, with the extra subflows that it plans.",
        ]
    )
