"""tools/scmptcp bench agent: what the host agent costs in throughput and in memory.

Two namespaces share one veth pair with no shaping. Sender and receiver share one core, so whatever the agent's filters
cost is lost to the transfer. A round is two transfers of 0.35 s with Reno over two subflows, in alternating order: one
with the agent at both ends, one with the kernel's path manager. `agentVsBare` is the median ratio, good to about 0.02;
the target is at least 0.97. The rounds are repeated without segmentation offload, so that the filters see every packet.

Then connections of two subflows are opened. Once both agents manage them all, their resident memory is read, libraries
and state file included, and the kernel's memory for their BPF maps and programs.

JSON: `memoryBytes` is the client's resident memory, `client` and `server` hold each end's figures, and `rounds[]` every
transfer.
"""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp import agent
from scmptcp.bench.figures import Verdict, said, spread, verdict
from scmptcp.errors import require_range
from scmptcp.lab import job, prerequisites

SUMMARY = "bulk throughput with the host agent beside that without it, and its memory with many connections"
TARGETS = {"agentVsBare": 0.97}
SUBFLOWS = 2
_MAX_CONNECTIONS = 16000


@dataclass(frozen=True)
class Job:
    rounds: int
    connections: int
    program: Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rounds", type=int, default=24, metavar="N", help="pairs of runs of each kind (default: %(default)s)")
    add("--connections", type=int, default=10000, metavar="N", help="for the memory (default: %(default)s)")


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--rounds", args.rounds, 1, 1000)
    require_range("--connections", args.connections, 1, _MAX_CONNECTIONS)
    prerequisites.prepare_network()
    work = Job(args.rounds, args.connections, agent.ensure_built())
    (*rounds, memory), folder = job.run_worker("scmptcp.bench.agent_worker", work, "bench")
    return {**summarise(rounds, memory), "logs": str(folder)}


def _ratio(rounds: Sequence[dict[str, Any]], offloads: bool) -> float:
    """Neighbouring runs share the machine's mood, so each is compared with its partner."""
    ratios: list[float] = [each["agentMbps"] / each["bareMbps"] for each in rounds if each["offloads"] == offloads]
    return round(statistics.median(ratios), 3)


def summarise(rounds: Sequence[dict[str, Any]], memory: dict[str, Any]) -> dict[str, Any]:
    return {
        "agentVsBare": _ratio(rounds, True),
        "agentVsBareWithoutOffloads": _ratio(rounds, False),
        "memoryBytes": memory["client"]["residentBytes"],
        "subflows": SUBFLOWS,
        **memory,
        "targets": TARGETS,
        "rounds": rounds,
    }


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return [verdict(result, "agentVsBare", "at least", digits=3)]


def text(result: dict[str, Any]) -> str:
    lines = [f"{'Gbit/s, median (range)':<24} {'Agent at both ends':<22} {'Bare':<22} Ratio"]
    kinds = [("With offloads", True, "agentVsBare"), ("Without", False, "agentVsBareWithoutOffloads")]
    for label, offloads, figure in kinds:
        rounds = [each for each in result["rounds"] if each["offloads"] == offloads]
        ours, bare = (spread([each[field] / 1000 for each in rounds]) for field in ("agentMbps", "bareMbps"))
        lines.append(f"{label:<24} {ours:<22} {bare:<22} {result[figure]:.3f}")
    lines += ["", f"Memory in MB, idle and with {result['connections']:,} connections of {SUBFLOWS} subflows:"]
    for side in ("client", "server"):
        mb = {field: f"{value / 1e6:.1f}" for field, value in result[side].items()}
        lines.append(
            f"  {side}: {mb['idleResidentBytes']} and {mb['residentBytes']} resident,"
            f" {mb['idleBpfBytes']} and {mb['bpfBytes']} in BPF maps and programs"
        )
    return "\n".join([*lines, "", *said(verdicts(result))])
