"""Which switch or host each node of a schedule is, and which port or antenna leads to each neighbour."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scmptcp import scenario_json
from scmptcp.contacts import files
from scmptcp.contacts.pairing import Contact
from scmptcp.contacts.schedule import in_order
from scmptcp.errors import BadInputError
from scmptcp.scenario_json import Value, quote

_SWITCH = re.compile(r"of:[0-9a-f]{16}")
_MAC = re.compile(r"([0-9a-f]{2}:){5}[0-9a-f]{2}(/[0-9]{1,4})?")
_MAX_PORT = 0xFFFFFF00


@dataclass(frozen=True)
class Node:
    switch: str | None
    """None for a host."""
    ends: dict[str, int | str]
    """A switch's ports or a host's MAC addresses, by the node's interface or by its neighbour."""


@dataclass(frozen=True)
class NodeMap:
    file: str
    nodes: dict[str, Node]

    def switch(self, node: str, contact: Contact) -> str | None:
        if node not in self.nodes:
            raise BadInputError(f"{self.file}: node {quote(node)} is missing, which {contact.place} needs")
        return self.nodes[node].switch

    def end(self, node: str, contact: Contact) -> int | str:
        """The port or antenna with which a node takes part in a contact."""
        way, other = (contact.there, contact.b) if node == contact.a else (contact.back, contact.a)
        ends = self.nodes[node].ends
        if (key := way.interface if way.interface in ends else other) not in ends:
            what = "port" if self.nodes[node].switch else "antenna"
            raise BadInputError(
                f"{self.file}: node {quote(node)} has no {what} for {quote(other)}, which {contact.place} needs"
            )
        return ends[key]

    def document(self) -> dict[str, Any]:
        return {name: {"switch": node.switch, "ports": node.ends} for name, node in self.nodes.items()}


def numbered(contacts: Sequence[Contact], file: str) -> NodeMap:
    """Nodes that are all numbers keep them as datapath ids. Ports count from 1, in the order of the neighbours."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    for contact in contacts:
        neighbours[contact.a].add(contact.b)
        neighbours[contact.b].add(contact.a)
    own = all(re.fullmatch(r"0|[1-9][0-9]{0,19}", name) and int(name) < 2**64 for name in neighbours)
    return NodeMap(
        file,
        {
            name: Node(
                f"of:{int(name) if own else number:016x}",
                {other: port for port, other in enumerate(sorted(neighbours[name], key=in_order), 1)},
            )
            for number, name in enumerate(sorted(neighbours, key=in_order), 1)
        },
    )


def _matching(value: Value, form: re.Pattern[str], example: str) -> str:
    if not form.fullmatch(text := value.name().lower()):
        value.refuse(f"expected {example}, found {quote(text)}")
    return text


def _unique(value: Value) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for key, member in value.members():
        if found.setdefault(key, member) is not member:
            value.refuse(f"the key {quote(key)} appears twice")
    return found


def _node(value: Value) -> Node:
    if "antennas" in dict(value.members()):
        antennas = _unique(value.fields(["antennas"])["antennas"])
        example = "a MAC address such as 02:00:00:00:01:01"
        return Node(None, {key: _matching(mac, _MAC, example) for key, mac in antennas.items()})
    fields = value.fields(["switch"], ["ports"])
    ports = _unique(fields["ports"]) if "ports" in fields else {}
    switch = _matching(fields["switch"], _SWITCH, "a switch's id such as of:0000000000000001")
    return Node(switch, {key: port.integer(1, _MAX_PORT) for key, port in ports.items()})


def read(file: str) -> NodeMap:
    nodes: dict[str, Node] = {}
    owners: dict[int | str, str] = {}
    for name, value in _unique(scenario_json.read(files.content(file), file)).items():
        node = nodes[name] = _node(value)
        for own in [node.switch] if node.switch else node.ends.values():
            if (earlier := owners.setdefault(own, name)) != name:
                value.refuse(f"{own} is node {quote(earlier)} already")
    return NodeMap(file, nodes)
