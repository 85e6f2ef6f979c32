"""tools/scmptcp bench fairness: what LIA takes from a Reno flow on one bottleneck, and what it gains from two paths.

The cases run side by side with no controller, after 15 s of warm-up. Shared links have 10 Mbit/s and the others 5; all
have a round trip of 20 ms and a drop-tail queue of 50 ms. LIA is fair only as far as both senders lose equally often,
which such a queue does not ensure. So six links with LIA and two without are added up. On half of them the receiver
acknowledges every segment at once.

`liaShare` is the goodput of four LIA subflows over that of one Reno flow (target: 0.7 to 1.5), and `uncoupledShare` the
same with Reno on the subflows. `disjointVsOnePath` is LIA's goodput on two idle links over that on one (at least 1.6).

JSON: `cases` has each sender's rate and `lossesPer1000` segments.
"""

import argparse
from typing import Any

from scmptcp.bench.figures import Verdict, judged, said, verdict
from scmptcp.errors import require_range
from scmptcp.lab import job, prerequisites

SUMMARY = "a four-subflow connection's throughput over that of a Reno flow on the same link, with and without LIA"
SHARE_RANGE = (0.7, 1.5)
TARGETS = {"liaShare": SHARE_RANGE, "disjointVsOnePath": 1.6}

_SECONDS_RANGE = (5, 600)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=int, default=60, metavar="S", help="how long the rates are measured (default: %(default)s)"
    )


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--seconds", args.seconds, *_SECONDS_RANGE)
    prerequisites.prepare_network()
    [measured], folder = job.run_worker("scmptcp.bench.fairness_worker", args.seconds, "bench")
    return {**summarise(measured), "seconds": args.seconds, "logs": str(folder)}


def _share(cases: dict[str, Any], kind: str) -> float:
    alike = [case for name, case in cases.items() if name.startswith(kind)]
    return round(float(sum(case["mbps"] for case in alike) / sum(case["rivalMbps"] for case in alike)), 3)


def summarise(measured: dict[str, Any]) -> dict[str, Any]:
    cases = measured["cases"]
    return {
        "liaShare": _share(cases, "lia"),
        "uncoupledShare": _share(cases, "uncoupled"),
        "disjointVsOnePath": round(cases["disjoint"]["mbps"] / cases["onePath"]["mbps"], 3),
        "targets": TARGETS,
        **measured,
    }


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    share, (least, most) = result["liaShare"], SHARE_RANGE
    return [
        judged("liaShare", share, least <= share <= most, f"{least} to {most}"),
        verdict(result, "disjointVsOnePath", "at least"),
    ]


def text(result: dict[str, Any]) -> str:
    lines = [f"{'Case':<12} Mbit/s  The Reno flow beside it"]
    for name, case in result["cases"].items():
        lines.append(f"{name:<12} {case['mbps']:6.2f}" + (f"  {case['rivalMbps']:6.2f}" if case["rivalMbps"] else ""))
    lines += [
        "",
        *said(verdicts(result)),
        f"Uncoupled, the share is {result['uncoupledShare']:.2f}.",
        "The CPU, not the network, was the limit, so these figures are not valid: stop other work."
        if result["cpuLimited"]
        else f"Rates are goodput over {result['seconds']} s. The network, not the CPU, was the limit.",
    ]
    return "\n".join(lines)
