"""The IETF's time-variant routing schedules, draft-ietf-tvr-schedule-yang, in JSON.

ietf-tvr-topology schedules the nodes and termination points of an RFC 8345 network or, in its earlier revisions, of a
"topology-schedule". ietf-tvr-node schedules one node, so a network takes several.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from scmptcp.contacts import tvr_times
from scmptcp.contacts.schedule import MAX_ENTRIES, NEVER_MS, Fact, Schedule, Way, overlay
from scmptcp.contacts.yang_json import boolean, entries, identifier, identifiers, members, whole
from scmptcp.errors import BadInputError
from scmptcp.scenario_json import Value

_READERS: dict[str, Callable[[Value], Any]] = {
    "availability": boolean,
    "bandwidth": whole,
    "delay": whole,
    "destination": identifiers,
}
# For each thing that has a schedule, the attribute that each key sets: first by default, and then in an entry.
_Keys = tuple[Mapping[str, str], Mapping[str, str]]
_NODE: _Keys = {"default-node-available": "availability"}, {"node-available": "availability"}
_POWER: _Keys = {"power-default": "availability"}, {"power-state": "availability"}
_LINK: _Keys = (
    {"default-link-available": "availability", "default-bandwidth": "bandwidth", "default-delay": "delay"},
    {"link-available": "availability", "bandwidth": "bandwidth", "delay": "delay", "destination-node": "destination"},
)
_INTERFACE: _Keys = (
    {"default-available": "availability", "default-bandwidth": "bandwidth"},
    {"available": "availability", "bandwidth": "bandwidth", "neighbor": "destination"},
)
_OF_NO_EFFECT = ("schedule-id", "strict-destination-checking")


@dataclass
class _Scheduled:
    """A node, or one of its interfaces."""

    place: str
    defaults: dict[str, Any]
    entries: list[tuple[tvr_times.Occurrences, dict[str, Any], str]] = field(default_factory=list)

    def values(self, attribute: str) -> set[Any]:
        return {attributes[attribute] for _, attributes, _ in self.entries if attribute in attributes}


def _place(value: Value) -> str:
    return f"{value.file}: {value.path}"


def _attributes(fields: dict[str, Value], keys: Mapping[str, str]) -> dict[str, Any]:
    return {keys[key]: _READERS[keys[key]](value) for key, value in fields.items() if key in keys}


def _scheduled(value: Value, keys: _Keys) -> _Scheduled:
    default_keys, entry_keys = keys
    fields = members(value, only=[*default_keys, "schedule", "attribute-schedule", "name"])
    made = _Scheduled(_place(value), _attributes(fields, default_keys))
    # The module's default bandwidth is 0, which stands for none. An entry's 0 is meant.
    if made.defaults.get("bandwidth") == 0:
        del made.defaults["bandwidth"]
    holder = members(fields.get("attribute-schedule"), only=["schedule"]) or fields
    for entry in entries(holder.get("schedule")):
        own = members(entry, only=[*entry_keys, *tvr_times.KEYS, *_OF_NO_EFFECT, "attr-value"])
        given = own | members(own.get("attr-value"), only=[*entry_keys, *_OF_NO_EFFECT])
        made.entries.append((tvr_times.read(entry, own), _attributes(given, entry_keys), _place(entry)))
    return made


def _bearer(value: Value, required: list[str]) -> dict[str, Value]:
    """A node, point or link of RFC 8345. It has many other keys, but without its schedule it would be always up."""
    fields = members(value, required)
    for name, member in fields.items():
        if name != "available" and re.search("avail|sched", name) and member.raw:
            member.refuse('a schedule is read only within "ietf-tvr-topology:available"')
    return fields


class Reader:
    """Collects the schedules of one file after another."""

    def __init__(self) -> None:
        self._nodes: dict[str, _Scheduled] = {}
        self._interfaces: dict[tuple[str, str], _Scheduled] = {}
        # By interface, the nodes that RFC 8345's links lead to from it, and those from which they lead to it.
        self._targets: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._sources: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._link_places: dict[tuple[str, str], str] = {}
        self._written_out = 0

    def read(self, document: Value) -> None:
        kinds = {"networks": self._networks, "topology-schedule": self._topology, "node-schedule": self._node}
        for top in entries(document):
            fields = members(top)
            # RESTCONF wraps what it answers.
            fields = members(next((value for key, value in top.members() if key.endswith(":data")), None)) or fields
            if fields.keys().isdisjoint(kinds):
                top.refuse(
                    'expected a time-variant routing schedule, with "ietf-network:networks",'
                    ' "ietf-tvr-topology:topology-schedule" or "ietf-tvr-node:node-schedule"'
                )
            for kind, read in kinds.items():
                for each in entries(fields.get(kind)):
                    read(each)

    def _keep(self, table: dict[Any, _Scheduled], key: object, value: Value | None, keys: _Keys) -> None:
        if value is None:
            return
        if key in table:
            value.refuse(f"{table[key].place} is the schedule of this already")
        table[key] = _scheduled(value, keys)

    def _networks(self, value: Value) -> None:
        for network in map(members, entries(members(value).get("network"))):
            for node in (_bearer(each, ["node-id"]) for each in entries(network.get("node"))):
                name = identifier(node["node-id"])
                self._keep(self._nodes, name, node.get("available"), _NODE)
                for point in (_bearer(each, ["tp-id"]) for each in entries(node.get("termination-point"))):
                    self._keep(self._interfaces, (name, identifier(point["tp-id"])), point.get("available"), _LINK)
            for link in entries(network.get("link")):
                self._link(link)

    def _link(self, link: Value) -> None:
        fields = _bearer(link, ["source", "destination"])
        if "available" in fields:
            fields["available"].refuse("a link's schedule belongs to its source's termination point")
        near, far = members(fields["source"], ["source-node"]), members(fields["destination"], ["dest-node"])
        source, target = identifier(near["source-node"]), identifier(far["dest-node"])
        interface = source, identifier(near["source-tp"]) if "source-tp" in near else ""
        self._targets[interface].append(target)
        self._link_places[interface] = _place(link)
        if "dest-tp" in far:
            self._sources[target, identifier(far["dest-tp"])].append(source)

    def _topology(self, value: Value) -> None:
        fields = members(value, only=["node", "link"])
        for node in (members(each, ["node-id"], ["available"]) for each in entries(fields.get("node"))):
            self._keep(self._nodes, identifier(node["node-id"]), node.get("available"), _NODE)
        for each in entries(fields.get("link")):
            link = members(each, ["source-node", "source-link-id", "available"])
            interface = identifier(link["source-node"]), identifier(link["source-link-id"])
            self._keep(self._interfaces, interface, link["available"], _LINK)

    def _node(self, value: Value) -> None:
        fields = members(value, ["node-id"], ["node-power-schedule", "interface-schedule"])
        name = identifier(fields["node-id"])
        self._keep(self._nodes, name, fields.get("node-power-schedule"), _POWER)
        for holder in entries(fields.get("interface-schedule")):
            listed = members(holder).get("interface")
            for each in [holder] if "name" in members(holder) else entries(listed):
                self._keep(self._interfaces, (name, identifier(members(each, ["name"])["name"])), each, _INTERFACE)

    def _states(self, thing: _Scheduled, from_ms: int, to_ms: int) -> Iterator[tuple[int, int, dict[str, Any], str]]:
        """Its attributes between one change and the next, with a place that sets them."""
        facts: list[Fact] = []
        for occurrences, attributes, place in thing.entries:
            for start_ms, stop_ms in occurrences.within(from_ms, to_ms):
                self._written_out += 1
                if self._written_out > MAX_ENTRIES:
                    raise BadInputError(
                        f"{place}: this makes more than the limit of {MAX_ENTRIES:,} occurrences; shorten --span-s"
                    )
                facts += (Fact(start_ms, stop_ms, key, value, place) for key, value in attributes.items())
        for start_ms, stop_ms, holding in overlay(facts, from_ms, to_ms, lambda fact: f"the {fact.key}"):
            state = thing.defaults | {str(key): fact.value for key, fact in holding.items()}
            yield start_ms, stop_ms, state, next((fact.place for fact in holding.values()), thing.place)

    def _usual_targets(self, interface: tuple[str, str]) -> list[str]:
        """Where an interface leads while no entry names its destination."""
        named = self._interfaces[interface].values("destination")
        linked = self._targets.get(interface) or self._sources.get(interface)
        return linked or (list(named.pop()) if len(named) == 1 else [])

    def _directions(self) -> dict[tuple[str, str], list[str]]:
        found = {(source, target, name) for (source, name), targets in self._targets.items() for target in targets}
        for (source, name), interface in self._interfaces.items():
            for targets in (self._usual_targets((source, name)), *interface.values("destination")):
                found.update((source, target, name) for target in targets)
        directions: dict[tuple[str, str], list[str]] = {}
        for source, target, name in sorted(found):
            directions.setdefault((source, target), []).append(name)
        return directions

    def _imply_availability(self) -> list[str]:
        """Where no entry or default says that any interface is ever up or down, the entries are the times it is up."""
        interfaces = self._interfaces.values()
        attributes = [each for interface in interfaces for _, each, _ in interface.entries]
        if not attributes or any(
            each.defaults.get("availability") or each.values("availability") for each in interfaces
        ):
            return []
        for each in attributes:
            each["availability"] = True
        return ["No entry says whether its link is available, so each was taken as a time in which it is."]

    def _facts(self, from_ms: int, to_ms: int) -> Iterator[Fact]:
        self._written_out = 0
        for name, node in self._nodes.items():
            for start_ms, stop_ms, state, place in self._states(node, from_ms, to_ms):
                if not state.get("availability"):
                    yield Fact(start_ms, stop_ms, name, None, place)
        for (source, name), interface in self._interfaces.items():
            usual = self._usual_targets((source, name))
            for start_ms, stop_ms, state, place in self._states(interface, from_ms, to_ms):
                if state.get("availability") and state.get("bandwidth") != 0:
                    mbps = state.get("bandwidth", 0) / 1e6 or None
                    way = Way(mbps, state["delay"] / 1000 if "delay" in state else None, name)
                    for target in state.get("destination", usual):
                        yield Fact(start_ms, stop_ms, (source, target), way, place)
        for (source, name), place in self._link_places.items():
            if (source, name) not in self._interfaces:
                for target in self._targets[source, name]:
                    yield Fact(from_ms, to_ms, (source, target), Way(None, None, name), place)

    def _notes(self) -> Iterator[str]:
        def never_up(things: Mapping[Any, _Scheduled]) -> list[_Scheduled]:
            return [
                each
                for each in things.values()
                if not each.defaults.get("availability") and True not in each.values("availability")
            ]

        aimless = [
            each
            for interface, each in self._interfaces.items()
            if not each.values("destination") and not self._usual_targets(interface)
        ]
        for things, what in (
            (never_up(self._nodes), "Nodes that neither a default nor an entry makes available"),
            (never_up(self._interfaces), "Interfaces that neither a default nor an entry makes available"),
            (aimless, "Interfaces left out for lack of a destination-node, a neighbor or a link"),
        ):
            if things:
                yield f"{what}: {len(things):,}, such as {things[0].place}."

    def schedule(self) -> Schedule:
        implied = self._imply_availability()
        things = [*self._nodes.values(), *self._interfaces.values()]
        times = [occurrences for each in things for occurrences, _, _ in each.entries]
        ends_ms = [each.last_ms() for each in times]
        always = any(each.defaults.get("availability") for each in self._interfaces.values())
        return Schedule(
            "tvr",
            self._facts,
            min((each.first_ms for each in times), default=None),
            max([*(each.first_ms for each in times), *(ms for ms in ends_ms if ms < NEVER_MS)], default=None),
            NEVER_MS in ends_ms or always or not self._link_places.keys() <= self._interfaces.keys(),
            self._directions(),
            [*implied, *self._notes()],
        )
