"""A scenario's traffic classes. They are the controller's, but for prefixes: a scenario fixes no addresses."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from scmptcp.scenario_json import Value, quote

MAX_CLASSES = 64
MAX_ITEMS = 64
MAX_PORT = 65_535
WEIGHT_RANGE = (0.01, 100)

_PROTOCOLS = {"tcp": "tcp", "6": "tcp", "udp": "udp", "17": "udp", "icmp": "icmp", "1": "icmp"}
_DSCP = {
    **{str(number): number for number in range(64)},
    **{f"CS{selector}": 8 * selector for selector in range(8)},
    **{f"AF{level}{drop}": 8 * level + 2 * drop for level in range(1, 5) for drop in range(1, 4)},
    "BE": 0,
    "DF": 0,
    "LE": 1,
    "VA": 44,
    "EF": 46,
}

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class TrafficClass:
    name: str
    ports: tuple[str, ...] = ()
    protocols: tuple[str, ...] = ()
    dscp: tuple[int, ...] = ()
    weight: float = 1
    low_delay: bool = False
    exclude: bool = False

    def as_json(self) -> dict[str, object]:
        """As the controller takes it."""
        return {"lowDelay" if key == "low_delay" else key: value for key, value in vars(self).items()}


def read(value: Value) -> list[TrafficClass]:
    classes: list[TrafficClass] = []
    for item in value.items(MAX_CLASSES, least=0):
        fields = item.fields(
            ["name"], ["prefixes", "ports", "protocols", "dscp", "weight", "lowDelay", "exclude", "source"]
        )
        found = _class(fields)
        if any(each.name == found.name for each in classes):
            fields["name"].refuse(f"an earlier class is called {quote(found.name)} too")
        classes.append(found)
    return classes


def read_dscp(value: Value) -> int:
    return _dscp(value, _text(value))


def _class(fields: dict[str, Value]) -> TrafficClass:
    name = fields["name"].name()
    if name == "default" or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,31}", name):
        fields["name"].refuse('expected 1 to 32 letters, digits, dots, hyphens and underscores, other than "default"')
    if "prefixes" in fields and fields["prefixes"].raw:
        fields["prefixes"].refuse('a scenario fixes no addresses; give its traffic a "port" or a "dscp" to match')
    found = TrafficClass(
        name,
        _list(fields.get("ports"), _ports),
        _list(fields.get("protocols"), _protocol),
        _list(fields.get("dscp"), _dscp),
        fields["weight"].number(*WEIGHT_RANGE) if "weight" in fields else 1,
        "lowDelay" in fields and fields["lowDelay"].boolean(),
        "exclude" in fields and fields["exclude"].boolean(),
    )
    if (found.weight != 1) + found.low_delay + found.exclude > 1:
        fields["weight" if found.weight != 1 else "lowDelay"].refuse('give only one of "weight", "lowDelay", "exclude"')
    if found.ports and found.protocols == ("icmp",):
        fields["ports"].refuse("ICMP has no ports, so the class would match nothing")
    return found


def _list(value: Value | None, parse: Callable[[Value, str], _Item]) -> tuple[_Item, ...]:
    """A list, or a single item. Text may hold several, with commas."""
    if value is None:
        return ()
    items = value.items(MAX_ITEMS, least=0) if isinstance(value.raw, list) else [value]
    found = tuple(dict.fromkeys(parse(item, part.strip()) for item in items for part in _text(item).split(",")))
    if len(found) > MAX_ITEMS:
        value.refuse(f"there are more than the limit of {MAX_ITEMS}")
    return found


def _text(value: Value) -> str:
    if isinstance(value.raw, float):
        return str(value.raw).removesuffix(".0")
    if not isinstance(value.raw, str):
        value.refuse("expected a number, or text in quotes")
    return value.raw


def _ports(place: Value, text: str) -> str:
    ends = re.fullmatch(r"([0-9]{1,5})(?: *- *([0-9]{1,5}))?", text)
    if not ends or not int(ends[1]) <= int(ends[2] or ends[1]) <= MAX_PORT:
        place.refuse(f"expected a port up to {MAX_PORT}, or a rising range such as 5000-5100, found {quote(text)}")
    return text


def _protocol(place: Value, text: str) -> str:
    if text.lower() not in _PROTOCOLS:
        place.refuse(f'expected "tcp", "udp" or "icmp", found {quote(text)}')
    return _PROTOCOLS[text.lower()]


def _dscp(place: Value, text: str) -> int:
    if text.upper() not in _DSCP:
        place.refuse(f"expected a number from 0 to 63, or a name such as EF, AF41 or CS1, found {quote(text)}")
    return _DSCP[text.upper()]
