"""What traffic classes achieve in the lab under `utility`: low delay beside bulk, and rates by weight.

Both parts use the 3 x 3 lattice of `classes-3x3`, with all hosts on the middle switches of two opposite sides.

A call sends 160 bytes of UDP every 20 ms, marked EF, beside two bulk connections that are already running. Its delay is
taken one way, in the bulk's direction: first with no class, then with a class that asks for low delay, and last on the
idle network. `delayVsIdle` is the second 95th percentile over the third (target: at most 1.5). A lost packet counts as
a second late. The lab adds some milliseconds of its own, and may add more when it is idle. So `configuredMs` gives the
quickest path's delay too.

Then the scenario itself is played. `weightRatio` is the goodput of its two connections of weight 3 over that of the two
of weight 1, in the last third (target: 2.2 to 3.8).

JSON: `delay` has the call's percentiles and the bulk's goodput in each phase, and `weights` each connection's goodput
and paths.
"""

import argparse
from typing import Any

from scmptcp import scenario
from scmptcp.bench.figures import Verdict, judged, said, verdict
from scmptcp.errors import LauncherError
from scmptcp.lab import job, prerequisites

SUMMARY = "a low-delay stream's delay beside bulk, and the rates of connections of weight 3 and 1"
RATIO_RANGE = (2.2, 3.8)
TARGETS = {"delayVsIdle": 1.5, "weightRatio": RATIO_RANGE}

_PHASES = {"noClass": "Beside bulk, no class", "lowDelay": "Beside bulk, low delay", "idle": "Idle network"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def measure(args: argparse.Namespace) -> dict[str, Any]:
    weighted = scenario.load(str(scenario.BUNDLED / "classes-3x3.json"))
    scale = job.checked_scale(weighted, None, job.DEFAULT_MTU)
    prerequisites.check()
    (delay, played), folder = job.run_worker(
        "scmptcp.bench.classes_worker", (prerequisites.prepare(), weighted, scale), "bench"
    )
    if not played["intact"]:
        raise LauncherError(f"a transfer was not intact. The logs are in {folder}")
    # The quickest path has two links, and an access link at each end.
    configured_ms = 2 * (weighted.links[0].delay_ms + weighted.access_delay_ms)
    return {**summarise(delay, played), "configuredMs": configured_ms, "logs": str(folder)}


def summarise(delay: dict[str, Any], played: dict[str, Any]) -> dict[str, Any]:
    weights = [
        {"name": each["name"], "mbps": each["mbps"], "paths": [subflow["path"] for subflow in each["subflows"]]}
        for each in played["connections"]
    ]
    gold, other = (sum(each["mbps"] for each in weights if each["name"].startswith(kind)) for kind in ("gold", "other"))
    return {
        "delayVsIdle": round(delay["lowDelay"]["p95Ms"] / delay["idle"]["p95Ms"], 3),
        "weightRatio": round(gold / other, 3),
        "targets": TARGETS,
        "cpuLimited": played["cpuLimited"] or any(phase["cpuLimited"] for phase in delay.values()),
        "scale": played["scale"],
        "delay": delay,
        "weights": weights,
    }


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    ratio, (least, most) = result["weightRatio"], RATIO_RANGE
    return [
        verdict(result, "delayVsIdle", "at most"),
        judged("weightRatio", ratio, least <= ratio <= most, f"{least} to {most}"),
    ]


def text(result: dict[str, Any]) -> str:
    lines = [f"{'The call':<24} Median ms  95% ms  Lost  Bulk Mbit/s"]
    for key, title in _PHASES.items():
        phase = result["delay"][key]
        lines.append(
            f"{title:<24} {phase['medianMs']:9.1f} {phase['p95Ms']:7.1f} {phase['lost']:5} {phase['bulkMbps']:12.1f}"
        )
    lines.append(f"The links of its path are configured with {result['configuredMs']:g} ms in all.")
    lines += ["", f"{'Connection':<12} Mbit/s  Subflows"]
    lines += [f"{each['name']:<12} {each['mbps']:6.2f} {len(each['paths']):9}" for each in result["weights"]]
    lines += ["", *said(verdicts(result))]
    if result["cpuLimited"]:
        lines.append("The CPU, not the network, was the limit, so these figures are not valid: stop other work.")
    return "\n".join(lines)
