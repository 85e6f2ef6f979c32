"""The controller's contact plan for a schedule. docs/interfaces.md has the format."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from scmptcp.contacts.node_map import NodeMap
from scmptcp.contacts.pairing import Contact
from scmptcp.contacts.schedule import instant
from scmptcp.errors import BadInputError
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import rates_json

_MBPS_RANGE = (0.001, 1e9)


def document(contacts: Sequence[Contact], from_ms: int, to_ms: int, nodes: NodeMap, notes: list[str]) -> dict[str, Any]:
    """It has only the figures that the schedule gives, so that the configured ones hold for the rest."""
    users: dict[tuple[str, int | str], list[Contact]] = defaultdict(list)
    entries = []
    for contact in contacts:
        switches = {node: nodes.switch(node, contact) for node in (contact.a, contact.b)}
        if not any(switches.values()):
            raise BadInputError(f"{contact.place}: by {nodes.file}, both ends of this contact are hosts")
        near, far = (contact.a, contact.b) if switches[contact.a] else (contact.b, contact.a)
        ends = {node: nodes.end(node, contact) for node in ((near, far) if switches[far] else (far,))}
        for user in ends.items():
            users[user].append(contact)
        entry: dict[str, Any]
        if switches[far]:
            entry = {"a": f"{switches[near]}/{ends[near]}", "b": f"{switches[far]}/{ends[far]}"}
        else:
            entry = {"switch": switches[near], "host": ends[far], "terminal": far}
        entry |= {"from": instant(contact.from_ms), "to": instant(contact.to_ms)}
        if contact.there.mbps and contact.back.mbps:
            there, back = (
                min(max(mbps, _MBPS_RANGE[0]), _MBPS_RANGE[1]) for mbps in (contact.there.mbps, contact.back.mbps)
            )
            rates = (there, back) if near == contact.a else (back, there)
            entry |= rates_json(rates, "backMbps" if switches[far] else "upMbps")
        if (delay_ms := contact.delay_ms()) is not None:
            entry["delayMs"] = delay_ms
        entries.append(entry)
    for (node, end), own in users.items():
        _require_apart(own, f"{nodes.file} gives both to {end} of node {quote(node)}")
    if slow := sum((way.mbps or 1) < _MBPS_RANGE[0] for each in contacts for way in (each.there, each.back)):
        notes.append(f"Rates that the plan raises to its least, {_MBPS_RANGE[0]} Mbit/s: {slow:,}.")
    return {"format": 1, "start": instant(from_ms), "end": instant(to_ms), "contacts": entries}


def _require_apart(contacts: list[Contact], sharing: str) -> None:
    for earlier, later in itertools.pairwise(sorted(contacts, key=lambda each: each.from_ms)):
        if earlier.to_ms > later.from_ms:
            raise BadInputError(
                f"{later.place}: at {instant(later.from_ms)} it overlaps {earlier.place}, but {sharing}"
            )
