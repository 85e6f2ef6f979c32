"""tools/scmptcp bench churn: what many short connections cost under the controller, beside static rules.

Four real switches form a square with links of 1 ms, and both hosts run the agent. Each connection sends 100 bytes, gets
100 back, and is closed by the server; a tenth are MPTCP. A bulk connection of 5 Mbit/s runs between the same addresses,
and must keep its rules. The load is played on static rules with no controller and no sFlow, and then under the bundled
ONOS with default settings.

`connectVsBare` is the ratio of median connect times (target: at most 1.2). `rulesPerPlainFlow` counts every rule that
entered a switch, however briefly, except those that name the port of an MPTCP connection or of the bulk one (at most
0.01). `groupedShare` is the connections that the controller counted, over the MPTCP handshakes that the client
completed (at least 0.99). For `highestRate` the rate rises until a round falls short, or sinks until one does not, and
`limitedBy` says what fell short. `switchCpuVsBare` is the ratio of Open vSwitch's CPU times.

JSON: `bare` and `rounds[]` have `connectMs`, `connectP99Ms`, `answered`, `switchCpuS` and `bulkMbps`. A round adds
`grouped`, `mptcpRules`, `otherRules`, `plainRules` (those of the others that name a plain connection), `onosCpuS` and
the controller's `counters`.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp.bench.figures import Verdict, said, verdict
from scmptcp.errors import LauncherError, require_range
from scmptcp.lab import job, prerequisites

SUMMARY = "connect times, rules and grouping under many short connections from one address, beside static rules"
TARGETS = {"connectVsBare": 1.2, "rulesPerPlainFlow": 0.01, "groupedShare": 0.99}
MPTCP_EVERY = 10

_MAX_RATE = 10_000
# A round counts as played at its rate if this share of the rate was reached, and of its requests answered.
_CARRIED_SHARE = 0.99


@dataclass(frozen=True)
class Job:
    rate: int
    seconds: int
    warm_up_s: int
    step: int
    max_rate: int
    oar: Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rate", type=int, default=1000, metavar="N", help="connections a second (default: %(default)s)")
    add("--seconds", type=int, default=10, metavar="S", help="the length of each round (default: %(default)s)")
    add("--warm-up", type=int, default=10, metavar="S", help="a first round, not counted (default: %(default)s)")
    add("--step", type=int, default=250, metavar="N", help="between the rates that are tried (default: %(default)s)")
    add("--max-rate", type=int, default=5000, metavar="N", help="the last of those (default: %(default)s)")


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--rate", args.rate, MPTCP_EVERY, _MAX_RATE)
    require_range("--seconds", args.seconds, 1, 60)
    require_range("--warm-up", args.warm_up, 1, 60)
    require_range("--step", args.step, MPTCP_EVERY, _MAX_RATE)
    require_range("--max-rate", args.max_rate, MPTCP_EVERY, _MAX_RATE)
    work = Job(args.rate, args.seconds, args.warm_up, args.step, args.max_rate, prerequisites.prepare())
    (bare, *rounds), folder = job.run_worker("scmptcp.bench.churn_worker", work, "churn")
    result = {**summarise(bare, rounds), "logs": str(folder)}
    if not result["bulkSteered"]:
        raise LauncherError(f"the bulk connection lost its rules\n{text(result)}\nThe logs are in {folder}")
    return result


def grouped_share(played: dict[str, Any]) -> float:
    return float(played["grouped"] / max(1, played["mptcpHandshakes"]))


def shortfall(played: dict[str, Any]) -> str | None:
    """Why a round does not show that its rate can be kept up, if it does not."""
    if played["perS"] < _CARRIED_SHARE * played["wantedPerS"]:
        return "the client could not make that many requests"
    if played["answered"] < _CARRIED_SHARE * played["requests"]:
        return "the network did not carry the requests"
    if grouped_share(played) < TARGETS["groupedShare"]:
        return "too few handshakes were grouped"
    return None if played["bulkSteered"] else "the bulk connection lost its rules"


def next_rate(rounds: list[dict[str, Any]], work: Job) -> int | None:
    """Upwards from the first round while the rates are kept up, or else downwards until one is."""
    rising = not shortfall(rounds[0])
    rate: int = rounds[-1]["wantedPerS"] + (work.step if rising else -work.step)
    if rising:
        return rate if not shortfall(rounds[-1]) and rate <= work.max_rate else None
    return rate if shortfall(rounds[-1]) and rate >= MPTCP_EVERY else None


def summarise(bare: dict[str, Any], rounds: list[dict[str, Any]]) -> dict[str, Any]:
    """The figures are those of the first round, whose rate the baseline had too."""
    first = rounds[0]
    failed = [each for each in rounds if shortfall(each)]
    return {
        "connectVsBare": round(first["connectMs"] / bare["connectMs"], 3),
        "rulesPerPlainFlow": round(first["otherRules"] / max(1, first["plainHandshakes"]), 4),
        "groupedShare": round(grouped_share(first), 4),
        "highestRate": max((each["wantedPerS"] for each in rounds if not shortfall(each)), default=None),
        "limitedBy": shortfall(min(failed, key=lambda each: each["wantedPerS"])) if failed else None,
        "switchCpuVsBare": round(first["switchCpuS"] / bare["switchCpuS"], 2) if bare["switchCpuS"] else None,
        "bulkSteered": first["bulkSteered"],
        "targets": TARGETS,
        "bare": bare,
        "rounds": rounds,
    }


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return [
        verdict(result, "connectVsBare", "at most"),
        verdict(result, "rulesPerPlainFlow", "at most", digits=4),
        verdict(result, "groupedShare", "at least", digits=3),
    ]


def text(result: dict[str, Any]) -> str:
    def row(label: str, played: dict[str, Any]) -> str:
        times = f"{played['connectMs']:.1f} ({played['connectP99Ms']:.0f})"
        line = f"{label:<13}{played['perS']:>9.0f}{played['answered']:>8} of {played['requests']:<7}{times:>17}"
        line += f"{played['switchCpuS']:>18.2f}"
        if "grouped" not in played:
            return line
        return f"{line}{played['onosCpuS']:>7.2f}{grouped_share(played):>9.3f}{played['otherRules']:>7}"

    highest, limit = result["highestRate"], result["limitedBy"]
    return "\n".join(
        [
            f"{'':<14}A second{'Answered':>12}{'':<6}Connect, ms (99%)  CPU, s: switches   ONOS  Grouped  Rules",
            row("Static rules", result["bare"]),
            *(row("scMPTCP", played) for played in result["rounds"]),
            "",
            *said(verdicts(result)),
            (f"That share held up to {highest} connections a second." if highest else "That share held at no rate.")
            + (f" At the next rate, {limit}." if limit else " No higher rate was tried."),
            f"The switches took {result['switchCpuVsBare']} times the CPU time that they took on static rules.",
            f"The bulk connection {'stayed steered' if result['bulkSteered'] else 'LOST its rules'}.",
        ]
    )
