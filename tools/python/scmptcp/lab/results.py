"""Figures drawn from a run, and their text form."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scmptcp import completion
from scmptcp.lab.wires import Lateness

# The wires move every 2 ms. Beyond these, packets waited for the CPU long enough to change what TCP does.
MAX_LATENESS_MS = 10
_MAX_SWITCH_WAIT_MS = 10
_MAX_OVERRUN_SHARE = 0.0005
_MAX_START_DELAY_MS = 25
_MAX_HANDOVER_LINES = 40


def jain(rates: Sequence[float]) -> float:
    """Jain's fairness index: 1 if all rates are equal, and 1/n if one of n has everything."""
    squares = sum(rate * rate for rate in rates)
    return sum(rates) ** 2 / (len(rates) * squares) if squares else 1.0


def cpu_verdict(
    lateness: Lateness, switch_waits_ms: Sequence[float], overrun_packets: int, start_delays_s: Sequence[float] = ()
) -> dict[str, Any]:
    """Judges whether the wires, the switches and the player of flows with a size kept up."""
    late_ms = lateness.percentile_ms(99)
    wait_ms = sorted(switch_waits_ms)[len(switch_waits_ms) * 9 // 10] if switch_waits_ms else 0.0
    start_ms = 1000 * sorted(start_delays_s)[len(start_delays_s) * 99 // 100] if start_delays_s else 0.0
    limited = (
        late_ms > MAX_LATENESS_MS
        or wait_ms > _MAX_SWITCH_WAIT_MS
        or start_ms > _MAX_START_DELAY_MS
        or overrun_packets > _MAX_OVERRUN_SHARE * sum(lateness.frames)
    )
    return {
        "cpuLimited": limited,
        "latenessP99Ms": late_ms,
        "switchWaitP90Ms": round(wait_ms, 1),
        "overrunPackets": overrun_packets,
        **({"startDelayP99Ms": round(start_ms, 1)} if start_delays_s else {}),
    }


def bulk(result: dict[str, Any]) -> list[dict[str, Any]]:
    """The connections that have no size."""
    return [each for each in result["connections"] if "completionS" not in each]


def save(path: Path, document: object) -> None:
    path.write_text(json.dumps(document, indent=2) + "\n")


def path_text(subflow: dict[str, Any]) -> str:
    return "-".join(subflow["path"]) or "(not known to the controller)"


def events_lines(result: dict[str, Any]) -> list[str]:
    lines = [
        f"UDP flow {flow['name']}: {flow['offeredMbps']:.2f} Mbit/s offered, {flow['deliveredMbps']:.2f} delivered."
        for flow in result["udpFlows"]
    ]
    for failure in result["linkFailures"]:
        until = "the end" if failure["upS"] is None else f"{failure['upS']:.1f} s"
        lines.append(f"Link {failure['a']}-{failure['b']} was down from {failure['downS']:.1f} s to {until}.")
    return lines


def handover_lines(result: dict[str, Any]) -> list[str]:
    """Of the contacts that ended, those that carried data."""
    if not (handovers := result.get("handovers")):
        return []
    hits = [each for each in handovers if each["connections"]]
    watched = "bulk transfers" if result.get("completion") else "traffic"
    lines = [
        f"{len(handovers)} contacts ended, {len(hits)} of them under {watched}."
        f" The controller had {'the' if result['plan'] else 'no'} contact plan."
    ]
    for each in hits[:_MAX_HANDOVER_LINES]:
        what = f"link {each['a']}-{each['b']} ended" if each["kind"] == "link" else f"{each['a']} lost {each['b']}"
        pause_ms = max(hit["pauseMs"] or 0 for hit in each["connections"])
        lines.append(
            f"{each['atS']:7.1f} s: {what}; longest pause {pause_ms:.0f} ms, {each['lostPackets']} packets lost"
        )
    if len(hits) > _MAX_HANDOVER_LINES:
        lines.append(f"--json lists the other {len(hits) - _MAX_HANDOVER_LINES}.")
    pauses = ", ".join(f"{each['name']} {each['longestPauseMs'] or 0:.0f}" for each in bulk(result))
    return [*lines, f"Each connection's longest pause, in ms: {pauses}."] if pauses else lines


def conditions_text(result: dict[str, Any]) -> str:
    text = (
        f"Rates are goodput over the last third of the run, in the scenario's units.\n"
        f"The links ran at {result['scale']:g} times those rates, with {result['congestionControl']}."
    )
    if result.get("completion") and result["scale"] != 1:
        text += " Sizes and the first window were scaled alike."
        if result["timesDistorted"]:
            text += "\nPackets cannot shrink, and at this scale that distorts the completion times."
    return text


def validity_lines(result: dict[str, Any]) -> list[str]:
    """Whether the figures can be trusted."""
    evidence = (
        f"links were up to {result['latenessP99Ms']} ms late (p99), switches {result['switchWaitP90Ms']:g} ms (p90)"
    )
    if "startDelayP99Ms" in result:
        evidence += f", flows began {result['startDelayP99Ms']:g} ms late (p99)"
    if result["cpuLimited"]:
        lines = [
            f"The CPU, not the network, was the limit: {evidence}, and they missed {result['overrunPackets']} packets."
            " These rates are not valid; stop other work, or lower --scale."
        ]
    else:
        lines = [f"The network, not the CPU, was the limit: {evidence}."]
    for connection in bulk(result):
        if not connection["intact"]:
            lines.append(f"Connection {connection['name']} is NOT intact: {connection['error']}.")
        if connection["fellBack"]:
            lines.append(f"Connection {connection['name']} fell back to plain TCP: its rate is that of one path.")
    if result["intact"]:
        lines.append(f"Every transfer is intact{'' if result.get('completion') else ', by SHA-256'}.")
    return lines + _flow_trouble_lines(result) + warning_lines(result)


def _flow_trouble_lines(result: dict[str, Any]) -> list[str]:
    """One line for each kind of trouble, however many flows with a size it befell."""
    sized = [each for each in result["connections"] if "completionS" in each]
    kinds = {
        "are NOT intact": [each for each in sized if not each["intact"]],
        "failed, and count as unfinished": [each for each in sized if each["intact"] and each["error"]],
        "fell back to plain TCP": [each for each in sized if each["fellBack"]],
    }
    return [
        f"Flows that {what}: {len(flows):,}, such as {flows[0]['name']}"
        + (f" ({flows[0]['error']})." if flows[0]["error"] else ".")
        for what, flows in kinds.items()
        if flows
    ]


def warning_lines(result: dict[str, Any]) -> list[str]:
    return [f"The controller warns: {warning}" for warning in result["warnings"]]


def rates_lines(result: dict[str, Any]) -> list[str]:
    """The table of bulk connections, that of the other flows by size, and the total."""
    by_size = completion.lines(result.get("completion"))
    total = f"{result['policy']}: {result['totalMbps']:.1f} Mbit/s in all"
    if not (connections := bulk(result)):
        return [*by_size, "", f"{total}."]
    width = max(len("Connection"), *(len(connection["name"]) for connection in connections))
    lines = [f"{'Connection':<{width}}   Mbit/s  Paths of its subflows at the end"]
    for connection in connections:
        paths = "  ".join(map(path_text, connection["subflows"])) or "none"
        note = " (plain TCP)" if connection.get("fellBack") else ""
        lines.append(f"{connection['name']:<{width}} {connection['mbps']:8.2f}  {paths}{note}")
    if by_size:
        lines += ["", *by_size]
    among = " among the bulk transfers" if by_size else ""
    return [*lines, "", f"{total}; Jain's fairness index {result['jain']:.2f}{among}."]


def text(result: dict[str, Any]) -> str:
    lines = [
        *rates_lines(result),
        f"Moves: {result['moves']}. SYN retransmissions: {result['synRetransmissions']}."
        f" Packets dropped by full queues: {result['droppedPackets']}.",
        *events_lines(result),
        *handover_lines(result),
        conditions_text(result),
        *validity_lines(result),
    ]
    return "\n".join(lines)
