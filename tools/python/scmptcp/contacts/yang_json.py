"""YANG's values in JSON (RFC 7951), as tools and drafts really write them."""

import re
from collections.abc import Collection

from scmptcp.contacts.schedule import MAX_ENTRIES
from scmptcp.scenario_json import Value, quote, suggest

# Files also give a module by its prefix, such as tvr-topo.
_MODULES = ("ietf-tvr-", "tvr", "ietf-network", "ietf-schedule")
# The revisions of the drafts differ in these names.
_SYNONYMS = {
    "schedules": "schedule",
    "nodes": "node",
    "links": "link",
    "interfaces": "interface",
    "utc-start-time": "start-time-utc",
    "destination-nodes": "destination-node",
    "link-attributes": "attr-value",
    "scheduled-attributes": "attr-value",
}


def members(value: Value | None, required: Collection[str] = (), only: Collection[str] = ()) -> dict[str, Value]:
    """By their names without the module. Those of other modules are left out.

    With `only`, any further name is refused, since a misspelt one would change a schedule in silence.
    """
    if value is None:
        return {}
    found = {}
    for key, member in value.members():
        module, _, name = key.replace("\N{NON-BREAKING HYPHEN}", "-").rpartition(":")
        if (module and not module.startswith(_MODULES)) or key.startswith("-"):
            continue
        name = _SYNONYMS.get(name, name)
        if only and name not in only and name not in required:
            known = [*required, *only, *(old for old, new in _SYNONYMS.items() if new == "attr-value")]
            value.refuse(f"unknown key {quote(key)}{suggest(name, known)}")
        if name in found:
            value.refuse(f"the key {quote(key)} appears twice")
        found[name] = member
    for name in required:
        if name not in found:
            value.refuse(f"the key {quote(name)} is missing")
    return found


def entries(value: Value | None) -> list[Value]:
    """Converters from XML write a list of one without brackets."""
    if value is None:
        return []
    return [value] if value.is_object() else value.items(MAX_ENTRIES, least=0)


def whole(value: Value, least: int = 0) -> int:
    """Numbers of 64 bits are written in quotes."""
    if isinstance(value.raw, str) and re.fullmatch(r"[0-9]{1,20}", value.raw):
        value = Value(float(value.raw), value.file, value.path)
    return value.integer(least, 2**64)


def boolean(value: Value) -> bool:
    return value.raw == "true" if value.raw in ("true", "false") else value.boolean()


def text(value: Value) -> str:
    """Converters from XML put it under "#text" if its element has attributes."""
    if value.is_object():
        value = members(value).get("#text", value)
    if not isinstance(value.raw, str):
        value.refuse("expected text in quotes")
    return value.raw


def identifier(value: Value) -> str:
    return str(whole(value)) if isinstance(value.raw, float) else value.name()


def identifiers(value: Value) -> tuple[str, ...]:
    """One, or a list."""
    listed = value.items(MAX_ENTRIES) if isinstance(value.raw, list) and not value.is_object() else [value]
    return tuple(sorted({identifier(each) for each in listed}))
