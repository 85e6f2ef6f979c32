"""The controller's contact plan for a schedule. docs/interfaces.md has the format."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from scmptcp.contacts.node_map import NodeMap
from scmptcp.contacts.pairing import Contact
from scmptcp.contacts.schedule import instant
from scmptcp.errors import BadInputError
from scmptcp.scenario_contacts import MAX_CONTACTS
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import rates_json

_MBPS_RANGE = (0.001, 1e9)
_SHOWN_LINKS = 10

_End = tuple[str, int | str]
"""A node, and its port or antenna."""


def _link(contact: Contact, nodes: NodeMap) -> tuple[dict[str, Any], list[_End]]:
    """The keys that name a contact's link, and the ends that have one contact at a time. A host's is the only one."""
    switches = {node: nodes.switch(node, contact) for node in (contact.a, contact.b)}
    if not any(switches.values()):
        raise BadInputError(f"{contact.place}: by {nodes.file}, both ends of this contact are hosts")
    near, far = (contact.a, contact.b) if switches[contact.a] else (contact.b, contact.a)
    ends = {node: nodes.end(node, contact) for node in ((near, far) if switches[far] else (far,))}
    if switches[far]:
        return {"a": f"{switches[near]}/{ends[near]}", "b": f"{switches[far]}/{ends[far]}"}, list(ends.items())
    return {"switch": switches[near], "host": ends[far], "terminal": far}, list(ends.items())


class Plan:
    """It has only the figures that the schedule gives, so that the configured ones hold for the rest."""

    def __init__(self, from_ms: int, to_ms: int, nodes: NodeMap, notes: list[str]) -> None:
        self._from_ms, self._to_ms, self._nodes, self._notes = from_ms, to_ms, nodes, notes
        self._entries: list[dict[str, Any]] = []
        self._users: dict[_End, list[Contact]] = defaultdict(list)
        self._named: set[tuple[Any, ...]] = set()

    def _enter(self, contact: Contact) -> dict[str, Any]:
        entry, ends = _link(contact, self._nodes)
        self._named.add(tuple(entry.values()))
        for end in ends:
            self._users[end].append(contact)
        entry |= {"from": instant(contact.from_ms), "to": instant(contact.to_ms)}
        self._entries.append(entry)
        return entry

    def add(self, contacts: Sequence[Contact], link_mbps: float | None) -> None:
        """The format has no rate for one direction alone, so `link_mbps` stands for that of the other."""
        halves = 0
        for contact in contacts:
            entry = self._enter(contact)
            if contact.there.mbps or contact.back.mbps:
                halves += not (contact.there.mbps and contact.back.mbps)
                if (there := contact.there.mbps or link_mbps) and (back := contact.back.mbps or link_mbps):
                    there, back = (min(max(mbps, _MBPS_RANGE[0]), _MBPS_RANGE[1]) for mbps in (there, back))
                    rates = (back, there) if entry.get("terminal") == contact.a else (there, back)
                    entry |= rates_json(rates, "upMbps" if "host" in entry else "backMbps")
            if (delay_ms := contact.delay_ms()) is not None:
                entry["delayMs"] = delay_ms
        for (node, end), own in self._users.items():
            _require_apart(own, f"{self._nodes.file} gives both to {end} of node {quote(node)}")
        if halves:
            fate = "have --link-mbps the other way" if link_mbps else "have none unless you give --link-mbps"
            self._notes.append(f"Contacts with a rate one way only, which in the plan {fate}: {halves:,}.")
        if slow := sum((way.mbps or 1) < _MBPS_RANGE[0] for each in contacts for way in (each.there, each.back)):
            self._notes.append(f"Rates that the plan raises to its least, {_MBPS_RANGE[0]} Mbit/s: {slow:,}.")

    def close_others(self, links: Iterable[Contact]) -> None:
        """The controller uses any link that a plan does not name, and refuses a window outside the plan's span.

        So a link without a contact gets the last millisecond in which its ends are free. After the plan, it is usable
        anyway.
        """
        before = len(self._entries)
        left: list[Contact] = []
        for link in links:
            try:
                name, ends = _link(link, self._nodes)
            except BadInputError:
                left.append(link)
                continue
            if tuple(name.values()) in self._named:
                continue
            stop_ms = self._to_ms
            for busy in sorted((each for end in ends for each in self._users[end]), key=lambda each: -each.to_ms):
                if busy.from_ms < stop_ms <= busy.to_ms:
                    stop_ms = busy.from_ms
            if stop_ms > self._from_ms and len(self._entries) < MAX_CONTACTS:
                self._enter(link._replace(from_ms=stop_ms - 1, to_ms=stop_ms))
            else:
                left.append(link)
        if closed := len(self._entries) - before:
            self._notes.append(f"Links that are down throughout the plan, named by a window of 1 ms: {closed:,}.")
        if names := list(dict.fromkeys(f"{quote(each.a)} to {quote(each.b)}" for each in left)):
            more = f" and {len(names) - _SHOWN_LINKS:,} more" if len(names) > _SHOWN_LINKS else ""
            self._notes.append(
                "The controller may use these links although they are down throughout the plan, which cannot name them"
                f" for lack of a free port in {self._nodes.file} or of room: {', '.join(names[:_SHOWN_LINKS])}{more}."
            )

    def document(self) -> dict[str, Any]:
        return {"format": 1, "start": instant(self._from_ms), "end": instant(self._to_ms), "contacts": self._entries}


def _require_apart(contacts: list[Contact], sharing: str) -> None:
    for earlier, later in itertools.pairwise(sorted(contacts, key=lambda each: each.from_ms)):
        if earlier.to_ms > later.from_ms:
            raise BadInputError(
                f"{later.place}: at {instant(later.from_ms)} it overlaps {earlier.place}, but {sharing}"
            )
