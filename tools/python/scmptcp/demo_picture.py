"""Draws a run in plain ASCII: a rate second by second, and subflows on a square lattice."""

import itertools
import math
import string
from collections.abc import Mapping, Sequence

from scmptcp.scenario import Scenario

LETTERS = string.ascii_lowercase
Paths = Mapping[str, Sequence[str]]
"""The switches of each subflow, by its letter."""

_BAR_ROWS, _BAR_WIDTH = 6, 4
_NAME_WIDTH, _LINK_WIDTH, _GAP = 4, 5, 8
_UNUSED, _FAILED = ".", "X"


def bars(mbps_by_second: Sequence[float], failed_second: int) -> list[str]:
    step_mbps = math.ceil(max(mbps_by_second) / _BAR_ROWS) or 1
    rows = [
        f"{row * step_mbps:6} |"
        + "".join(" ###" if mbps >= (row - 0.5) * step_mbps else " " * _BAR_WIDTH for mbps in mbps_by_second)
        for row in range(_BAR_ROWS, 0, -1)
    ]
    axis = "".join(f"--{_FAILED}-" if each == failed_second else "----" for each in range(len(mbps_by_second)))
    seconds = "".join(f"{second:>3} " for second in range(len(mbps_by_second)))
    title = "Mbit/s delivered in each second. A peak is data that had waited for a lost packet."
    return [title, *(row.rstrip() for row in rows), f"{0:6} +{axis}", f"{'second':<8}{seconds}".rstrip()]


def before_and_after(played: Scenario, before: Paths, after: Paths, failed: tuple[str, str]) -> list[str]:
    left, right = ["  Before", *_lattice(played, before, None)], ["  After", *_lattice(played, after, failed)]
    width = max(map(len, left)) + _GAP
    return [
        f"Numbers are switches, letters are subflows, and {_FAILED} is the failure.",
        *((a.ljust(width) + b).rstrip() for a, b in zip(left, right, strict=True)),
    ]


def _lattice(played: Scenario, paths: Paths, failed: tuple[str, str] | None) -> list[str]:
    def mark(a: str, b: str) -> str:
        if failed and {a, b} == set(failed):
            return _FAILED
        return "".join(name for name, path in paths.items() if {a, b} in map(set, itertools.pairwise(path))) or _UNUSED

    def across(a: str, b: str) -> str:
        drawn = mark(a, b)
        return {_UNUSED: ". . .", _FAILED: _FAILED.center(_LINK_WIDTH)}.get(drawn, (drawn * _LINK_WIDTH)[:_LINK_WIDTH])

    side = math.isqrt(len(played.switches))
    rows = [played.switches[start : start + side] for start in range(0, side * side, side)]
    lines = []
    for row, below in zip(rows, [*rows[1:], None], strict=True):
        links = [*itertools.starmap(across, itertools.pairwise(row)), ""]
        lines.append("".join(f"{name:>{_NAME_WIDTH - 1}} {link}" for name, link in zip(row, links, strict=True)))
        if below:
            marks = (f"{mark(a, b):>{_NAME_WIDTH - 1}} " for a, b in zip(row, below, strict=True))
            lines.append((" " * _LINK_WIDTH).join(marks))
    return lines
