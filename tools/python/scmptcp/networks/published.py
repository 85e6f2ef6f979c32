"""A network as its file has it, whatever the format, before any meaning is given to its attributes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from scmptcp.errors import BadInputError
from scmptcp.scenario_json import MAX_NAME_LENGTH, quote

Attributes = Mapping[str, Any]

MAYBE_BYTES = re.compile(r"([kKMGT]?B(?:ps|/s))")
"""A capital B may mean bytes, so keys keep the case of such a unit."""

_SHOWN = 3
_BLANKS = ("", "none", "null", "nan", "n/a", "?")
# This leaves room for the number that tells equal labels apart.
_LABEL_LENGTH = MAX_NAME_LENGTH - 8


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    attributes: Attributes


@dataclass(frozen=True)
class Published:
    """Nodes are keyed by their ids, as text. The keys of all attributes are in lower case, and no value is blank."""

    file: str
    attributes: Attributes
    nodes: Mapping[str, Attributes]
    edges: Sequence[Edge]
    directed: bool

    @cached_property
    def labels(self) -> dict[str, str]:
        return {
            node: _printable(each.get("label", "")) or _printable(each.get("name", "")) or _printable(node) or "node"
            for node, each in self.nodes.items()
        }

    @cached_property
    def names(self) -> dict[str, str]:
        """Each node's name as a switch. Equal labels are numbered: "London #1", "London #2"."""
        uses, numbers, names = Counter(self.labels.values()), Counter[str](), {}
        for node, label in self.labels.items():
            name = label
            while uses[label] > 1 and name in uses:
                numbers[label] += 1
                name = f"{label} #{numbers[label]}"
            names[node] = name
        return names

    def some(self, nodes: Sequence[str]) -> str:
        more = f" and {len(nodes) - _SHOWN:,} more" if len(nodes) > _SHOWN else ""
        return ", ".join(quote(self.names[node]) for node in nodes[:_SHOWN]) + more

    def place_of(self, edge: Edge) -> str:
        return f"the edge from {quote(self.names[edge.source])} to {quote(self.names[edge.target])}"

    def refuse(self, cause: str) -> NoReturn:
        raise BadInputError(f"{self.file}: {cause}")


def tidied(attributes: Attributes) -> dict[str, Any]:
    return {
        _lowered(str(key).strip()): value
        for key, value in attributes.items()
        if isinstance(value, dict | list) or str(value).strip().lower() not in _BLANKS
    }


def _lowered(key: str) -> str:
    return "".join(part if MAYBE_BYTES.fullmatch(part) else part.lower() for part in MAYBE_BYTES.split(key))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _printable(label: object) -> str:
    words = unicodedata.normalize("NFC", str(label)).split()
    return "".join(filter(str.isprintable, " ".join(words))).strip()[:_LABEL_LENGTH].strip()
