"""tools/scmptcp bench routing: how long a route decision takes on a large constellation, beside JGraphT's searches."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

from scmptcp import build, console
from scmptcp.bench.figures import verdict
from scmptcp.errors import LauncherError, require_range

SUMMARY = "the time of a route decision on a loaded 72 x 22 torus, beside JGraphT's Dijkstra and Yen"
TARGETS = {"decisionVsDijkstra": 2, "yenVsDecision": 20}

# The ratios go by the slowest of the policies that look at load.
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
    slowest = max((each for each in policies if each["policy"] in _JUDGED), key=lambda each: each["decisionUs"])
    dijkstra_us, yen_us = median(times["dijkstraUs"]), median(times["yenUs"])
    return {
        "decisionVsDijkstra": round(slowest["decisionUs"] / dijkstra_us, 2),
        "yenVsDecision": round(yen_us / slowest["decisionUs"], 1),
        "targets": TARGETS,
        "policy": slowest["policy"],
        "dijkstraUs": dijkstra_us,
        "yenUs": yen_us,
        "policies": policies,
        "network": times["network"],
    }


def text(result: dict[str, Any]) -> str:
    lines = ["Method         One route, us  With extra subflows, us"]
    for each in result["policies"]:
        extras = f"{each['withExtrasUs']:10.1f} ({each['meanExtras']:.1f} more routes)" if each["meanExtras"] else ""
        lines.append(f"{each['policy']:<14} {each['decisionUs']:13.1f}  {extras}".rstrip())
    return "\n".join(
        [
            *lines,
            f"{'Dijkstra':<14} {result['dijkstraUs']:13.1f}",
            f"{'Yen, 8 paths':<14} {result['yenUs']:13.1f}",
            "",
            verdict(result, "decisionVsDijkstra", "at most"),
            verdict(result, "yenVsDecision", "at least"),
            f"Both go by the policy {result['policy']}.",
        ]
    )
