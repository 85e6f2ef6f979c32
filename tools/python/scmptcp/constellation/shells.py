"""Finds the shells and planes of a real fleet, and the satellites that have no place in them.

Element sets do not say which satellites are at work. But those that are hold their mean height to a few hundred metres,
so they crowd at a few levels, while the others are strewn above and below.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from scmptcp.constellation.geometry import Floats, Indices

BELOW, ABOVE, STRAY, BETWEEN, BUNCHED, SPARE = "below", "above", "stray", "between", "bunched", "spare"

_INCLINATION_GAP_DEG = 0.3
_LEAST_PLANE = 3
_LEAST_SHELL = 6
_MINOR_LEVEL = 0.25
"""A level below this share of the fullest at its inclination is a parking orbit, unless it is made of whole rings."""
_MINOR_SHELL = 0.02
_NODE_GAPS_DEG = (0.7, 1.5, 3, 8)
_STAGGER_KM = 10
"""Planes may be this far apart in height, one to the next, so that they cannot collide. OneWeb's are 4 km apart."""
_SPARE_GAP = 0.25
"""A satellite that is nearer to another than this share of their plane's usual gap shares its slot."""
_SEAM_DEG = 150
_POLAR_DEG = (80, 100)


@dataclass(frozen=True)
class Elements:
    """Of all the satellites at one time, in km and degrees. Heights and inclinations are mean ones."""

    height: Floats
    inclination: Floats
    node: Floats
    phase: Floats


@dataclass
class Shell:
    planes: list[Indices]
    """From west to east, each in the order of flight."""
    has_planes: bool = True
    """If not, as in Kuiper, each satellite counts as a plane of its own."""
    is_star: bool = False

    @property
    def members(self) -> Indices:
        return np.concatenate(self.planes)


@dataclass
class _Level:
    shell: Shell
    left_out: dict[int, str] = field(default_factory=dict)


def find(fleet: Elements, tolerance_km: float) -> tuple[list[Shell], dict[int, str]]:
    """The shells, largest first, and why each other satellite is in none."""
    shells: list[Shell] = []
    reasons: dict[int, str] = {}
    order = np.argsort(fleet.inclination, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(fleet.inclination[order]) > _INCLINATION_GAP_DEG) + 1)
    for group in groups:
        levels = list(_working_levels(fleet, group, tolerance_km))
        reasons.update(item for level in levels for item in level.left_out.items())
        found = _joined(fleet, [level.shell for level in levels])
        # A lone ring beside a shell of several planes is a launch that waits to climb.
        shells += [shell for shell in found if len(shell.planes) > 1] or found
    shells.sort(key=lambda shell: -len(shell.members))
    shells = [each for each in shells if len(each.members) >= max(_LEAST_SHELL, _MINOR_SHELL * len(shells[0].members))]
    placed = np.zeros(len(order), bool)
    for shell in shells:
        _arrange(fleet, shell)
        placed[shell.members] = True
    for group in groups:
        working = group[placed[group]]
        for index in group[~placed[group]].tolist():
            reasons[index] = (reasons.get(index) or _side(fleet, index, working)) if len(working) else STRAY
    return shells, reasons


def _side(fleet: Elements, index: int, working: Indices) -> str:
    """Planes may differ in height, so a satellite is compared with those at work in its own, if it has one."""
    beside = working[abs((fleet.node[working] - fleet.node[index] + 180) % 360 - 180) < _NODE_GAPS_DEG[1]]
    return BELOW if fleet.height[index] < fleet.height[beside if len(beside) else working].max() else ABOVE


def _levels(fleet: Elements, group: Indices, tolerance_km: float) -> Iterator[Indices]:
    """The satellites around each height at which they crowd, the fullest first."""
    rest = group[np.argsort(fleet.height[group], kind="stable")]
    while len(rest):
        heights = fleet.height[rest]
        ends = np.searchsorted(heights, heights + tolerance_km, "right")
        first = int((ends - np.arange(len(rest))).argmax())
        near = abs(heights - np.median(heights[first : ends[first]])) <= tolerance_km
        if near.sum() < _LEAST_PLANE:
            return
        yield rest[near]
        rest = rest[~near]


def _working_levels(fleet: Elements, group: Indices, tolerance_km: float) -> Iterator[_Level]:
    fullest = 0
    for members in _levels(fleet, group, tolerance_km):
        level = _sorted_out(fleet, members)
        count = sum(map(len, level.shell.planes))
        fullest = max(fullest, count)
        rings = [plane for plane in level.shell.planes if _gaps(fleet.phase[plane]).max() < 90]
        if count and (count >= _MINOR_LEVEL * fullest or (len(rings) > 2 and 2 * sum(map(len, rings)) > len(members))):
            yield level


def _gaps(degrees: Floats) -> Floats:
    """From each of these angles, which are in order round the circle, to the next."""
    turned = (degrees - degrees[0]) % 360
    return np.diff(turned, append=360)


def _clusters(fleet: Elements, members: Indices, gap_deg: float) -> list[Indices]:
    """The planes that appear if those are taken to be at least `gap_deg` apart."""
    members = members[np.argsort(fleet.node[members], kind="stable")]
    members = np.roll(members, -1 - int(_gaps(fleet.node[members]).argmax()))
    clusters = np.split(members, np.flatnonzero(_gaps(fleet.node[members])[:-1] > gap_deg) + 1)
    narrow = [each for each in clusters if (fleet.node[each[-1]] - fleet.node[each[0]]) % 360 <= 3 * gap_deg]
    return [each for each in narrow if len(each) >= _LEAST_PLANE]


def _sorted_out(fleet: Elements, members: Indices) -> _Level:
    tries = [_clusters(fleet, members, gap_deg) for gap_deg in _NODE_GAPS_DEG]
    shares = [sum(map(len, planes)) / len(members) for planes in tries]
    if max(shares) < 0.7:
        return _Level(Shell([np.array([index]) for index in members], has_planes=False))
    planes = next(planes for planes, share in zip(tries, shares, strict=True) if share >= 0.9 * max(shares))
    level = _Level(Shell([]), dict.fromkeys(np.setdiff1d(members, np.concatenate(planes)).tolist(), BETWEEN))
    for plane in planes:
        plane = plane[np.argsort(fleet.phase[plane], kind="stable")]
        gaps = _gaps(fleet.phase[plane])
        if len(plane) >= _LEAST_SHELL and gaps.max() > 240:
            level.left_out.update(dict.fromkeys(plane.tolist(), BUNCHED))
            continue
        kept = _without_spares(fleet, plane, _SPARE_GAP * float(np.median(gaps)))
        level.left_out.update(dict.fromkeys(np.setdiff1d(plane, kept).tolist(), SPARE))
        level.shell.planes.append(kept)
    return level


def _without_spares(fleet: Elements, plane: Indices, least_gap_deg: float) -> Indices:
    """Of two in one slot, the one stays that is nearer to the middle between their neighbours."""
    while (gaps := _gaps(fleet.phase[plane])).min() <= least_gap_deg and len(plane) > 1:
        rear = int(gaps.argmin())
        front = (rear + 1) % len(plane)
        plane = np.delete(plane, rear if gaps[rear - 1] < gaps[front] else front)
    return plane


def _node(fleet: Elements, plane: Indices) -> float:
    return float(np.angle(np.exp(1j * np.radians(fleet.node[plane])).sum(), deg=True) % 360)


def _joined(fleet: Elements, levels: list[Shell]) -> list[Shell]:
    """Makes one shell of levels that are close in height, if their planes lie beside each other and not on top."""
    shells: list[Shell] = []
    last_km = -np.inf
    for level in sorted(levels, key=lambda each: float(np.median(fleet.height[each.members]))):
        height_km = float(np.median(fleet.height[level.members]))
        if height_km - last_km <= _STAGGER_KM and _interleaved(fleet, shells[-1], level):
            shells[-1].planes += level.planes
        else:
            shells.append(level)
        last_km = height_km
    return shells


def _interleaved(fleet: Elements, one: Shell, other: Shell) -> bool:
    if not (one.has_planes and other.has_planes):
        return False
    apart = np.subtract.outer(*([_node(fleet, plane) for plane in shell.planes] for shell in (one, other)))
    on_top = abs((apart + 180) % 360 - 180) < _NODE_GAPS_DEG[1]
    return bool(4 * on_top.sum() < min(on_top.shape))


def _arrange(fleet: Elements, shell: Shell) -> None:
    """The first plane is the one east of the widest gap, which in a star is the seam."""
    planes = sorted(shell.planes, key=lambda plane: _node(fleet, plane))
    gaps = _gaps(np.array([_node(fleet, plane) for plane in planes]))
    first = int(gaps.round(1)[::-1].argmax())
    shell.planes = planes[len(planes) - first :] + planes[: len(planes) - first]
    is_polar = _POLAR_DEG[0] <= np.median(fleet.inclination[shell.members]) <= _POLAR_DEG[1]
    shell.is_star = bool(is_polar and gaps.max() >= _SEAM_DEG)
