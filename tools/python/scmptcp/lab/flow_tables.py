"""A switch's rules as it reports them, and what they do with one TCP segment up to its first output."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from scmptcp.lab.sockets import Subflow

Header = dict[str, int]
"""A frame's in_port, dl_src, dl_dst, vlan_tci and metadata."""

_RULE = re.compile(r"cookie=(\w+),.* table=(\d+),.* priority=(\d+),?(\S*) actions=(\S+)")
_TAGGED = 0x1000
_FIELDS = {"eth_src": "dl_src", "eth_dst": "dl_dst", "vlan_vid": "vlan_tci"}
_OF_A_FLOW = ("nw_src", "tp_src", "nw_dst", "tp_dst")
_NUMBERS = ("in_port", "dl_src", "dl_dst", "vlan_tci", "metadata")


def number(text: str) -> int:
    """Reads a MAC address too."""
    return int(text.replace(":", ""), 16) if ":" in text else int(text, 0)


def _masked(text: str) -> tuple[int, int]:
    value, _, mask = text.partition("/")
    return number(value), number(mask) if mask else -1


@dataclass(frozen=True)
class Rule:
    cookie: int
    table: int
    priority: int
    flow: Subflow | None
    match: dict[str, tuple[int, int]]
    actions: list[str]

    def takes(self, header: Header) -> bool:
        return all(header[name] & mask == value for name, (value, mask) in self.match.items())

    def header(self) -> Header:
        """That of a frame which it takes."""
        return dict.fromkeys(_NUMBERS, 0) | {name: value for name, (value, _) in self.match.items()}


@dataclass
class Passage:
    """What a switch did: the rules that took the frame, and the port that it left by, if any."""

    rules: list[Rule] = field(default_factory=list)
    out_port: int | None = None


def _parse(cookie: str, table: str, priority: str, match: str, actions: str) -> Rule | None:
    """Gives None for a rule that picks its frames by anything else than a `Header` or a whole flow."""
    fields = dict(each.partition("=")[::2] for each in match.replace("ipv6_", "nw_").split(",") if each)
    if "dl_vlan" in fields:
        fields["vlan_tci"] = str(_TAGGED | int(fields.pop("dl_vlan")))
    flow = None
    if fields.keys() >= set(_OF_A_FLOW):
        src, src_port, dst, dst_port = (fields.pop(name) for name in _OF_A_FLOW)
        flow = Subflow(src, int(src_port), dst, int(dst_port))
        fields = {name: text for name, text in fields.items() if name not in ("tcp", "tcp6")}
    if not fields.keys() <= set(_NUMBERS):
        return None
    masked = {name: _masked(text) for name, text in fields.items()}
    return Rule(int(cookie, 16), int(table), int(priority), flow, masked, actions.split(","))


class FlowTables:
    """It leaves out table 0, which is other applications' too."""

    def __init__(self, dump: str) -> None:
        parsed = (_parse(*found) for found in _RULE.findall(dump))
        self.rules = sorted((rule for rule in parsed if rule and rule.table), key=lambda rule: -rule.priority)
        self._first_table = min((rule.table for rule in self.rules), default=0)
        self._index: dict[tuple[int, Subflow | None, int | None], list[Rule]] = defaultdict(list)
        for rule in self.rules:
            self._index[rule.table, rule.flow, rule.match.get("vlan_tci", (None,))[0]].append(rule)

    def forward(self, header: Header, flow: Subflow | None) -> Passage:
        """Changes the header as the switch would. Without a flow, it goes by the rules that are for none."""
        passage, table = Passage(), self._first_table
        header["metadata"] = 0
        while table and passage.out_port is None and (rule := self._winner(table, header, flow)):
            passage.rules.append(rule)
            table, passage.out_port = _apply(rule, header)
        return passage

    def _winner(self, table: int, header: Header, flow: Subflow | None) -> Rule | None:
        keys = ((table, owner, tag) for owner in {flow, None} for tag in (header["vlan_tci"], None))
        taking = (rule for key in keys for rule in self._index.get(key, ()) if rule.takes(header))
        return max(taking, key=lambda rule: rule.priority, default=None)


def _apply(rule: Rule, header: Header) -> tuple[int, int | None]:
    """Gives the next table or 0, and the first output."""
    for action in rule.actions:
        name, _, argument = action.partition(":")
        if name == "output":
            return 0, int(argument)
        if name == "goto_table":
            return int(argument), None
        if name == "set_field":
            value, target = argument.split("->")
            header[_FIELDS[target]] = number(value)
        elif name == "pop_vlan":
            header["vlan_tci"] = 0
        elif name == "write_metadata":
            bits, mask = _masked(argument)
            header["metadata"] = header["metadata"] & ~mask | bits
    return 0, None
