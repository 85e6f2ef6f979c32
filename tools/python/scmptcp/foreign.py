"""Recognises another tool's file that was given in place of a scenario, and names the command that reads it."""

import re
import shlex

_HEAD_BYTES = 1 << 20
_NETWORK = "make one with: tools/scmptcp network {}"
_ORBITS = "make one with: tools/scmptcp constellation {}"
_SITES = "make one with: tools/scmptcp constellation iridium --sites {}"
_CONTACTS = "make one with: tools/scmptcp contacts {}"
_TRACE = 'name it as "rateTrace" or "delayTrace" in the "access" of one'

# What it is, the way on, and patterns that must all be found. The first that fits counts.
_KINDS = (
    ("orbits as TLE", _ORBITS, (r"^1 [ \w]{5}[A-Z ] .{50}", r"^2 [ \w]{5} .{50}")),
    ("orbits as OMM", _ORBITS, (r"\bMEAN_MOTION\b",)),
    ("a network in GraphML", _NETWORK, (r"<(\w+:)?graphml\b",)),
    ("a network in GML", _NETWORK, (r"\bgraph\s*\[", r"\bnode\s*\[")),
    ("a time-variant routing schedule", _CONTACTS, (r'"(ietf-tvr-|ietf-network:networks"|(node|topology)-schedule")',)),
    (
        "a network in node-link JSON",
        _NETWORK,
        (r'"nodes"\s*:\s*\[|"multigraph"\s*:', r'"(links|edges|multigraph)"\s*:'),
    ),
    ("a contact plan of ION", _CONTACTS, (r"^[ \t]*a[ \t]+(contact|range)[ \t]",)),
    ("sites in GeoJSON", _SITES, (r'"type"\s*:\s*"Feature(Collection)?"',)),
    ("a link's trace", _TRACE, (r"\A(\d+(\.\d+)?\r?\n){3}",)),
    ("a table in CSV", "if it lists sites, " + _SITES, (r"\A(?!\s*[{\[</#])", r"^([^,;\t\n{]*[,;\t]){2}[^{\n]*\d")),
)


def advice(data: bytes, file: str) -> str | None:
    """For a file that is no valid scenario. None if it is of no known kind, or was meant as a scenario."""
    head = data[:_HEAD_BYTES].decode("utf-8-sig", "replace")
    if re.search(r"""\b(maxSubflows|durationS)\b|["']topology["']\s*:""", head) or "\0" in head:
        return None
    for kind, way_on, patterns in _KINDS:
        if all(re.search(each, head, re.MULTILINE) for each in patterns):
            return f"{file}: this looks like {kind}, not a scenario; {way_on.format(shlex.quote(file))}"
    return None
