"""The demo's second part: the default policy opens subflows, and moves one round a link that fails."""

import statistics
from typing import Any

from scmptcp import demo_picture
from scmptcp.lab import job, results
from scmptcp.scenario import Scenario

SCENARIO = "demo-failover"
POLICY = job.POLICIES[0]

_SNAPSHOT_BEFORE_S = 1
# The rate before the failure is taken over this time, which leaves out the start.
_STEADY_S = 3


def staging(played: Scenario) -> job.Staging:
    [failure] = played.link_failures
    return job.Staging(scenario=played, snapshot_s=failure.down_s - _SNAPSHOT_BEFORE_S)


def summarise(run: dict[str, Any]) -> dict[str, Any]:
    """Subflows are those of the sender's kernel, each with the path that the controller gave for it at the time."""
    [connection], [failure], [before] = run["connections"], run["linkFailures"], run["snapshot"]
    earlier, later = ({each["srcPort"]: each["path"] for each in some} for some in (before, connection["subflows"]))
    failed_s = int(failure["downS"])
    return {
        "subflows": [
            {"srcPort": port, "before": earlier.get(port), "after": later.get(port)} for port in earlier | later
        ],
        "failure": failure,
        "mbpsBefore": round(statistics.mean(connection["mbpsBySecond"][failed_s - _STEADY_S : failed_s]), 1),
        "mbpsAfter": round(connection["mbps"], 1),
        "run": run,
    }


def text(summary: dict[str, Any], played: Scenario) -> str:
    run, failure = summary["run"], summary["failure"]
    [connection], [planned] = run["connections"], played.connections
    before, after = (
        {
            letter: each[when]
            for letter, each in zip(demo_picture.LETTERS, summary["subflows"], strict=False)
            if each[when]
        }
        for when in ("before", "after")
    )
    moves = [
        f"Subflow {letter} was moved from {'-'.join(before[letter])} to {'-'.join(path)}, and stayed open."
        for letter, path in after.items()
        if before.get(letter, path) != path
    ]
    lines = [
        f"{SCENARIO}: one transfer from switch {planned.sender[0]} to switch {planned.receiver[0]},"
        f" under the default policy, {POLICY}",
        "",
        f"Each host has one address, so the connection began with one subflow. Links carry {played.links[0].mbps:g}"
        " Mbit/s.",
        f"The controller had the sender open {len(before) - 1} more. Together they carried"
        f" {summary['mbpsBefore']:.1f} Mbit/s.",
        f"At {failure['downS']:.0f} s, link {failure['a']}-{failure['b']} failed.",
        *(moves or ["No subflow was moved."]),
        f"The connection then carried {summary['mbpsAfter']:.1f} Mbit/s."
        f" The longest pause of the whole run was {connection['longestPauseMs'] or 0:.0f} ms.",
        *results.validity_lines(run),
        "",
        *demo_picture.bars(connection["mbpsBySecond"], int(failure["downS"])),
        "",
        *demo_picture.before_and_after(played, before, after, (failure["a"], failure["b"])),
    ]
    return "\n".join(lines)
