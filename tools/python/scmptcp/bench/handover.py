"""tools/scmptcp bench handover: how long delivery pauses at scheduled handovers, with and without the contact plan.

Twelve satellites in three polar planes go round in a minute. Links between planes end near the poles, and four sites
change satellite every 15 s, with 6 s of overlap. There is an upload and a download between sites, the same between
hosts on board, and one connection that meets no handover. Light senders write 1 Mbit/s with TCP_NODELAY on links of 10
and 20 Mbit/s. Bulk senders write all that Reno takes on links of 2 and 4, and keep about 0.1 s of it unsent.

A handover counts only if a subflow carried data over its link, and each run needs 20. It is watched from before the
controller acts until 2 s after the link has gone. Watches overlap, so one pause can show under several kinds.
`plannedStallVsRtt` and `bulkStallVsRtt` are the longest pause in delivery to an application, in the smoothed round
trips of the sender's quickest subflow; the target is at most 2. A broken connection fails the benchmark.

JSON: also `unplannedStallVsRtt`, `handovers`, and `runs[]` with the figures by kind and every pause.
"""

import argparse
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from scmptcp.bench import handover_sky
from scmptcp.bench.figures import Verdict, measured_verdicts, said
from scmptcp.errors import LauncherError, require_range
from scmptcp.lab import command, job, results

SUMMARY = "the longest pause in delivery at a scheduled handover, with and without the contact plan"
TARGET = 2
LEAST_HANDOVERS = 20
TICK_S = 0.005
# Seven packets of an MPEG transport stream, as live video is sent.
MESSAGE_BYTES = 1316
KINDS = ("link", "clientUpload", "clientDownload", "serverUpload", "serverDownload")
PARTS = {"planned": "with the plan", "unplanned": "without the plan", "bulk": "bulk, with the plan"}

_TARGETS = {"plannedStallVsRtt": TARGET, "bulkStallVsRtt": TARGET}
_DURATION_S_RANGE = (60, 3600)
_MAX_CONTROL_DELAY_MS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=int, default=60, metavar="S", help="of each run (default: %(default)s)")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="the runs (default: all)")
    parser.add_argument(
        "--control-delay-ms",
        type=int,
        default=0,
        metavar="MS",
        help="from the switches to the controller, one way (default: %(default)s)",
    )
    parser.add_argument("--policy", default=job.POLICIES[0], metavar="P", help="(default: %(default)s)")


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--seconds", args.seconds, *_DURATION_S_RANGE)
    require_range("--control-delay-ms", args.control_delay_ms, 0, _MAX_CONTROL_DELAY_MS)
    command.check_policy(args.policy)
    runs: dict[str, dict[str, Any]] = {}
    for bulk in (False, True):
        if parts := [part for part in PARTS if part in args.parts and (part == "bulk") == bulk]:
            runs.update(zip(parts, _play(args, parts, bulk), strict=True))
    conditions = {"seconds": args.seconds, "controlDelayMs": args.control_delay_ms, "policy": args.policy}
    return {**summarise(runs), **conditions, "logs": next(iter(runs.values()))["logs"]}


def _play(args: argparse.Namespace, parts: Sequence[str], bulk: bool) -> list[dict[str, Any]]:
    """Bulk senders fill the links, so they get the lab's usual share of the rates."""
    played = handover_sky.build(args.seconds, args.control_delay_ms, bulk=bulk)
    message_bytes, scale = (None, None) if bulk else (MESSAGE_BYTES, 1)
    stagings = [
        job.Staging(
            part != "unplanned",
            downloads=handover_sky.DOWNLOADS,
            message_bytes=message_bytes,
            pooled_backlog=bulk,
            tick_s=TICK_S,
        )
        for part in parts
    ]
    return job.run(played, [args.policy] * len(parts), scale, job.DEFAULT_MTU, stagings=stagings)


def summarise(played: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    runs = {part: _run_figures(part, run) for part, run in played.items()}
    return {
        **{f"{part}StallVsRtt": runs[part]["stallVsRtt"] if part in runs else None for part in PARTS},
        "targets": _TARGETS,
        "handovers": next(iter(runs.values()))["handovers"],
        # Or there would be an error instead of a result.
        "brokenConnections": sum(not each["intact"] for run in played.values() for each in run["connections"]),
        "demandMbps": handover_sky.DEMAND_MBPS,
        "runs": list(runs.values()),
    }


def _run_figures(part: str, run: dict[str, Any]) -> dict[str, Any]:
    name = PARTS[part]
    for each in run["connections"]:
        if not each["intact"] or each["fellBack"]:
            cause = each["error"] or "it fell back to plain TCP"
            raise LauncherError(f"{name}, connection {each['name']} broke: {cause}\nThe logs are in {run['logs']}")
    stalls = [_stall(each, hit) for each in run["handovers"] for hit in each["connections"]]
    if (count := sum(bool(each["connections"]) for each in run["handovers"])) < LEAST_HANDOVERS:
        raise LauncherError(f"{name}, only {count} handovers hit a subflow with data, and {LEAST_HANDOVERS} are needed")
    return {
        "part": part,
        "plan": run["plan"],
        **_figures(stalls),
        "handovers": count,
        "calmPauseMs": max(each["calmPauseMs"] or 0 for each in run["connections"]),
        "lostPackets": sum(each["lostPackets"] for each in run["handovers"] if each["connections"]),
        "cpuLimited": run["cpuLimited"],
        "kinds": {kind: _figures(some) for kind in KINDS if (some := [s for s in stalls if s["kind"] == kind])},
        "stalls": stalls,
        "validity": results.validity_lines(run),
    }


def _stall(handover: dict[str, Any], hit: dict[str, Any]) -> dict[str, Any]:
    way = "Download" if hit["name"] in handover_sky.DOWNLOADS else "Upload"
    return {
        "atS": handover["atS"],
        "kind": hit["end"] + way if hit["end"] else "link",
        "connection": hit["name"],
        "pauseMs": hit["pauseMs"],
        "rttMs": hit["rttMs"],
        "vsRtt": round(hit["pauseMs"] / hit["rttMs"], 2),
    }


def _figures(stalls: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {
        "hits": len(stalls),
        "stallVsRtt": max(each["vsRtt"] for each in stalls),
        "medianStallVsRtt": round(statistics.median(each["vsRtt"] for each in stalls), 2),
        "stallMs": max(each["pauseMs"] for each in stalls),
        "medianRttMs": round(statistics.median(each["rttMs"] for each in stalls), 1),
    }


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return measured_verdicts(result, "at most")


def text(result: dict[str, Any]) -> str:
    lines = []
    for run in result["runs"]:
        lines.append(f"{PARTS[run['part']].capitalize():<19}Hits  Longest pause, ms  In round trips  Median")
        for kind, each in (*run["kinds"].items(), ("all", run)):
            lines.append(
                f"  {kind:<16} {each['hits']:4} {each['stallMs']:18.0f} {each['stallVsRtt']:15.2f}"
                f" {each['medianStallVsRtt']:7.2f}"
            )
        lines += [
            f"{run['handovers']} handovers hit traffic, and {run['lostPackets']} packets were lost in flight."
            f" The median round trip was {run['medianRttMs']:.0f} ms.",
            f"Away from handovers, the longest pause was {run['calmPauseMs']:.0f} ms.",
            *run["validity"],
            "",
        ]
    lines += said(verdicts(result))
    lines.append(
        f"Bulk senders fill their paths. The others write a steady {result['demandMbps']} Mbit/s with TCP_NODELAY, far"
        " below the links' capacity."
    )
    return "\n".join(lines)
