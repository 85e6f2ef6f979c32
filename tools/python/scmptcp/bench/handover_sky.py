"""The handover benchmark's scenario: a polar constellation of twelve satellites that go round in a minute."""

import json
import math
from collections.abc import Iterator
from typing import Any

from scmptcp import scenario
from scmptcp.scenario import Scenario

PLANES, PER_PLANE = 3, 4
PERIOD_S = 60
LINK_MBPS, SITE_MBPS, DEMAND_MBPS = 20, 10, 1
DOWNLOADS = frozenset({"download", "downlink"})

_PASS_S = PERIOD_S / PER_PLANE
_OVERLAP_S = 6
# Links between planes are off beyond 60 degrees of latitude, which leaves two arcs of a third of an orbit each.
_ARC_S = PERIOD_S / 3
_PLANE_SHIFT_S = 2.5
_STEP_S = 2
_RING_DELAY_MS = 12
_CROSS_DELAYS_MS = (13, 8)
_ACCESS_DELAYS_MS = (3, 7)
# Each site lies under one plane, and first loses a satellite at that time.
_SITES = {"north-west": (1, 10), "north-east": (3, 17), "south-west": (1, 13.5), "south-east": (3, 21)}


def _name(plane: int, index: int) -> str:
    return f"{plane}.{index % PER_PLANE + 1}"


def _steps(from_s: float, to_s: float, delays_ms: tuple[float, float], duration_s: float) -> Iterator[dict[str, float]]:
    """Cuts a window into steps, whose delay goes from the second of `delays_ms` to the first and back."""
    count = math.ceil((to_s - from_s) / _STEP_S)
    for step in range(count):
        begin_s, end_s = (round(from_s + (to_s - from_s) * each / count, 3) for each in (step, step + 1))
        middle, edge = delays_ms
        delay_ms = edge + (middle - edge) * math.sin(math.pi * (step + 0.5) / count)
        if max(begin_s, 0) < min(end_s, duration_s):
            yield {"fromS": max(begin_s, 0), "toS": min(end_s, duration_s), "delayMs": round(delay_ms, 2)}


def _contacts(duration_s: float) -> Iterator[dict[str, Any]]:
    for plane in range(1, PLANES):
        for index in range(PER_PLANE):
            first_s = plane * _PLANE_SHIFT_S + index * _PASS_S - 2 * PERIOD_S
            for arc in range(math.ceil((duration_s - first_s) / (PERIOD_S / 2))):
                from_s = first_s + arc * PERIOD_S / 2
                for step in _steps(from_s, from_s + _ARC_S, _CROSS_DELAYS_MS, duration_s):
                    yield {"a": _name(plane, index), "b": _name(plane + 1, index), **step}


def _site(number: int, name: str, duration_s: float, overlap_s: float) -> dict[str, Any]:
    plane, first_loss_s = _SITES[name]
    antennas: list[list[dict[str, Any]]] = [[], []]
    for turn in range(math.ceil(duration_s / _PASS_S) + 1):
        to_s = first_loss_s + turn * _PASS_S
        from_s = to_s - _PASS_S - overlap_s
        steps = _steps(min(from_s, 0) if turn == 0 else from_s, to_s, _ACCESS_DELAYS_MS, duration_s)
        antennas[turn % 2] += ({"switch": _name(plane, number + turn), **step} for step in steps)
    return {"name": name, "mbps": SITE_MBPS, "antennas": antennas}


def document(duration_s: float, control_delay_ms: float = 0, *, bulk: bool = False) -> dict[str, Any]:
    rings = [(_name(p, i), _name(p, i + 1)) for p in range(1, PLANES + 1) for i in range(PER_PLANE)]
    crossings = [(_name(p, i), _name(p + 1, i)) for p in range(1, PLANES) for i in range(PER_PLANE)]
    ends = {
        "upload": ("north-west", "north-east"),
        "download": ("south-east", "south-west"),
        # Hosts on board keep their subflows for the whole run, so these meet every end of a link between planes.
        "uplink": (["1.1"], ["3.2"]),
        "downlink": (["3.4"], ["1.3"]),
        "still": (["2.1"], ["2.3"]),
    }
    demand = {} if bulk else {"demandMbps": DEMAND_MBPS}
    return {
        "topology": {
            "links": [{"a": a, "b": b, "mbps": LINK_MBPS, "delayMs": _RING_DELAY_MS} for a, b in rings + crossings]
        },
        "access": {"mbps": SITE_MBPS, "delayMs": _ACCESS_DELAYS_MS[0]},
        "maxSubflows": 4,
        "durationS": duration_s,
        "controlDelayMs": control_delay_ms,
        "contacts": list(_contacts(duration_s)),
        "sites": [_site(number, name, duration_s, _OVERLAP_S) for number, name in enumerate(_SITES)],
        "connections": [{"name": name, "from": a, "to": b, **demand} for name, (a, b) in ends.items()],
    }


def build(duration_s: float, control_delay_ms: float = 0, *, bulk: bool = False) -> Scenario:
    text = json.dumps(document(duration_s, control_delay_ms, bulk=bulk))
    return scenario.parse(text.encode(), "the benchmark's constellation")
