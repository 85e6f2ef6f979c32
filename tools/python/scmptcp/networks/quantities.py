"""Finds the capacity and the delay among an edge's attributes, and their units."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from scmptcp.errors import BadInputError
from scmptcp.networks.published import MAYBE_BYTES, Edge, Published
from scmptcp.scenario_json import quote, suggest

FIBRE_KM_PER_MS = 200
NO_KEY = "none"

_PREFIXES = {"": 1e-6, "k": 1e-3, "m": 1.0, "g": 1e3, "t": 1e6}
_KM = (
    dict.fromkeys(("km", "kilometres", "kilometers"), 1.0)
    | dict.fromkeys(("m", "metres", "meters"), 1e-3)
    | dict.fromkeys(("mi", "miles"), 1.609344)
)
_NUMBER = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_AMOUNT = re.compile(rf"({_NUMBER})\s*([^\W\d][\w/]*)?")
_LABELLED_RATE = re.compile(r"(\d+(?:\.\d+)?) ?([kKMG])(?:bps|b/s|bit/s)(?: [A-Z]+-?\d*)?")
_OPTICAL_CARRIER = re.compile(r"OC-?(\d{1,3})c?(?:/STM-?\d+)?|STM-?(\d{1,3})")
_OC1_MBPS = 51.84


@dataclass(frozen=True)
class Kind:
    """What is measured. `units` convert to Mbit/s or ms, and `keys` are the usual attributes, the best first."""

    name: str
    units: Mapping[str, float]
    usual_units: tuple[str, ...]
    keys: tuple[str, ...]


CAPACITY = Kind(
    "capacity",
    {
        prefix + unit: factor
        for prefix, factor in _PREFIXES.items()
        for unit in ("bps", "bit", "bit/s", "bits/s", "b/s", "")
        if prefix + unit
    }
    | {f"{prefix}byte/s": 8 * factor for prefix, factor in _PREFIXES.items()},
    ("Mbps", "Gbps", "kbps", "bps"),
    ("linkspeedraw", "capacity", "bandwidth", "bw", "cap", "speed", "rate", "datarate", "mbps", "gbps"),
)
DELAY = Kind(
    "delay",
    {"s": 1e3, "ms": 1.0, "us": 1e-3, "\N{GREEK SMALL LETTER MU}s": 1e-3, "ns": 1e-6}
    | {unit: km / FIBRE_KM_PER_MS for unit, km in _KM.items()},
    ("ms", "us", "s", "km", "m", "mi"),
    ("delay", "latency", "propagationdelay", "dist", "distance", "length", "km"),
)
_IMPLIED_UNITS = {"linkspeedraw": "bps", "mbps": "mbps", "gbps": "gbps", "km": "km"}
_LENGTH_KEYS = ("dist", "distance", "length")


@dataclass(frozen=True)
class Reading:
    """In Mbit/s or ms."""

    value: float
    key: str
    unit: str
    assumed: bool = False
    """The unit is only the usual one for this key."""

    def is_length(self) -> bool:
        return self.unit in _KM


def number(value: object) -> float | None:
    """A finite number, written as one or as text."""
    text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    return float(text) if re.fullmatch(_NUMBER, text) and math.isfinite(float(text)) else None


class Gauge:
    """Reads one kind of quantity from the edges of one network. `choice` is the user's KEY[:UNIT], if any."""

    def __init__(self, network: Published, kind: Kind, choice: str | None) -> None:
        self._network, self._kind, self._chosen = network, kind, choice is not None
        present = list(dict.fromkeys(key for edge in network.edges for key in edge.attributes))
        self._units: dict[str, str | None] = {}
        if choice is None:
            for usual in kind.keys:
                self._units |= {key: self._unit_of(key) for key in present if self._suffix(key, usual) is not None}
        elif choice != NO_KEY:
            key, unit = choice.partition(":")[0].lower(), choice.partition(":")[2]
            key = next((each for each in present if each.lower() == key), key)
            if key not in present:
                hint = suggest(key, present) or f"; edges have {', '.join(map(quote, present[:10])) or 'none'}"
                network.refuse(f"--{kind.name}: no edge has the attribute {quote(key)}{hint}")
            if unit and not self._knows(unit):
                raise BadInputError(f"--{kind.name}: expected {self._usual_units()}, found {quote(unit)}")
            self._units[key] = unit.casefold() or self._unit_of(key)

    def _knows(self, unit: str) -> bool:
        return unit.casefold() in self._kind.units and not MAYBE_BYTES.search(unit)

    def _usual_units(self) -> str:
        return f"a unit such as {', '.join(self._kind.usual_units)}"

    def _suffix(self, key: str, usual: str) -> str | None:
        """The unit in a key such as "link_capacity_gbps", which is empty if it has none. None for another key."""
        plain = re.sub(r"[\s_()\[\]-]", "", key.lower())
        for each in (plain, plain.removeprefix("link")):
            if each.startswith(usual) and ((rest := each.removeprefix(usual)) in self._kind.units or not rest):
                # "delays" is a plural, and not seconds.
                return None if key.endswith(f"{usual}s") else rest
        return None

    def _unit_of(self, key: str) -> str | None:
        if MAYBE_BYTES.search(key):
            return None
        in_key = next(filter(None, (self._suffix(key, usual) for usual in self._kind.keys)), None)
        implied = _IMPLIED_UNITS.get(key)
        return in_key or self._declared(key) or (implied if implied in self._kind.units else None)

    def _declared(self, key: str) -> str | None:
        """The unit that the graph gives for a key."""
        for name in (f"{each}_unit" for each in (key, *(_LENGTH_KEYS if key in _LENGTH_KEYS else ()))):
            if unit := str(self._network.attributes.get(name, "")).strip():
                if not self._knows(unit):
                    self._network.refuse(
                        f"{quote(name)}: expected {self._usual_units()}, found {quote(unit)};"
                        f" --{self._kind.name} KEY:UNIT overrides it"
                    )
                return unit.casefold()
        return None

    def read(self, edge: Edge) -> Reading | None:
        for key, unit in self._units.items():
            if key in edge.attributes and (reading := self._reading(edge, key, unit)):
                return reading
        return _from_label(edge) if self._kind is CAPACITY and not self._chosen else None

    def _reading(self, edge: Edge, key: str, unit: str | None) -> Reading | None:
        # The Topology Zoo has LinkSpeed "10" with LinkSpeedUnits "G".
        text = f"{edge.attributes[key]} {edge.attributes.get(f'{key}units', '')}".strip()
        option = f"--{self._kind.name}"
        place = f"{self._network.place_of(edge)}: {quote(key)}"
        found = _AMOUNT.fullmatch(text)
        amount = number(found[1]) if found else None
        if not found or amount is None or amount < 0:
            self._network.refuse(f"{place}: expected a number of 0 or more, such as 2.5, found {quote(text)}")
        if found[2]:
            if not self._knows(found[2]):
                self._network.refuse(f"{place}: expected {self._usual_units()}, found {quote(text)}")
            unit = found[2].casefold()
        if not amount and self._kind is CAPACITY:
            # That is how planners' files say that none is installed yet.
            return None
        if not unit and (unclear := MAYBE_BYTES.search(key)):
            prefix = unclear[0].partition("B")[0]
            self._network.refuse(
                f"{place}: {unclear[0]} may mean bytes or bits; say which with"
                f" {option} {quote(f'{key}:{prefix}byte/s')} or {quote(f'{key}:{prefix}bit/s')}"
            )
        if not unit and not (key in _LENGTH_KEYS and self._kind is DELAY):
            example = f"{option} {quote(f'{key}:{self._kind.usual_units[0]}')}"
            self._network.refuse(
                f"{place}: {amount:g} has no unit; give one as in {example}, or ignore it with {option} {NO_KEY}"
            )
        return Reading(amount * self._kind.units[unit or "km"], key, unit or "km", assumed=not unit)


def _from_label(edge: Edge) -> Reading | None:
    """The Topology Zoo has some rates only as a map's legend gave them. Ranges and remarks are not rates."""
    label = str(edge.attributes.get("linklabel", "")).strip()
    if found := _LABELLED_RATE.fullmatch(label):
        return Reading(float(found[1]) * _PREFIXES[found[2].lower()], "linklabel", "mbps")
    if found := _OPTICAL_CARRIER.fullmatch(label):
        return Reading(_OC1_MBPS * (int(found[1]) if found[1] else 3 * int(found[2])), "linklabel", "mbps")
    return None
