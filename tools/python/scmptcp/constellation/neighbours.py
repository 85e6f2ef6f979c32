"""The links of a real fleet. Element sets say nothing of them, so these follow the usual model of four terminals.

A satellite links fore and aft in its plane, and to one partner in each neighbouring plane. A fifth terminal, on one
satellite of each plane, joins a shell or a cut-off part to the rest. Partners never change within a run.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from scmptcp.constellation.geometry import Floats, Indices, Piece, pieces
from scmptcp.constellation.shells import Shell
from scmptcp.constellation.tracks import Tracks, unit
from scmptcp.constellation.walker import ATMOSPHERE_KM, EARTH_RADIUS_KM, LIGHT_KM_PER_MS, STAR_CUTOFF_DEG

_LOWEST_KM = EARTH_RADIUS_KM + ATMOSPHERE_KM
_SAMPLE_S = 10
_SAMPLES_AT_ONCE = 200_000
_CANDIDATES = 24
_PER_BRIDGE = 20
"""Where there are no planes, one satellite in so many has a fifth terminal."""


class _Pair(NamedTuple):
    a: int
    b: int
    cutoff_deg: float = 90


class Link(NamedTuple):
    a: int
    b: int
    pieces: list[Piece]


class Linker:
    def __init__(self, tracks: Tracks, span_s: float, tolerance_ms: float) -> None:
        self._tracks, self._tolerance_ms = tracks, tolerance_ms
        self._times_s = np.linspace(0, span_s, math.ceil(span_s / _SAMPLE_S) + 1)
        state = tracks.state_near(span_s / 2)
        radii = np.linalg.norm(state[:, 0], axis=1)
        self._ahead, self._aside = unit(state[:, 1]), unit(np.cross(state[:, 0], state[:, 1]))
        # Where a satellite is, and where it will be a quarter of an orbit later. The distance between two such points
        # is the root mean square of the satellites' distance over an orbit, so only those that fly together are near.
        self._points = np.hstack([state[:, 0], self._ahead * radii[:, np.newaxis]]) / math.sqrt(2)
        self._horizons_km = np.sqrt(np.maximum(0, radii**2 - _LOWEST_KM**2))

    def network(self, shells: Sequence[Shell], cutoff_deg: float | None) -> tuple[list[Link], set[int]]:
        """The links that are ever up, and the satellites, of the largest part that hangs together."""
        pairs: list[_Pair] = []
        groups: list[Indices] = []
        for shell in shells:
            cutoff = cutoff_deg or (STAR_CUTOFF_DEG if shell.is_star else 90)
            if shell.has_planes:
                pairs += [*_rings(shell), *self._across(shell, cutoff)]
                groups += shell.planes
            else:
                pairs += self._all_round(shell.members, cutoff)
                groups += np.array_split(shell.members, math.ceil(len(shell.members) / _PER_BRIDGE))
        links = list(self._timed(pairs))
        edges = np.array([link[:2] for link in links], np.intp).reshape(-1, 2).T
        graph = coo_matrix((np.ones(len(links)), tuple(edges)), shape=(len(self._tracks),) * 2)
        parts = connected_components(graph, directed=False)[1]
        joined = self._bridge(parts, groups, links)
        return [link for link in links if joined[link.a]], set(np.flatnonzero(joined).tolist())

    def _in_reach(self, a: int, b: int) -> bool:
        return bool(np.linalg.norm(self._points[a] - self._points[b]) < self._horizons_km[a] + self._horizons_km[b])

    def _across(self, shell: Shell, cutoff_deg: float) -> Iterator[_Pair]:
        """Planes may differ in size and have holes, so each two are matched to make their links short."""
        planes = shell.planes
        closed = len(planes) > 2 and not shell.is_star
        for west, east in zip(planes, [*planes[1:], planes[0]] if closed else planes[1:], strict=False):
            reach_km = self._horizons_km[west].min() + self._horizons_km[east].min()
            apart_km = np.minimum(cdist(self._points[west], self._points[east]), reach_km)
            for row, column in zip(*linear_sum_assignment(apart_km**2), strict=True):
                if apart_km[row, column] < reach_km:
                    yield _Pair(int(west[row]), int(east[column]), cutoff_deg)

    def _all_round(self, members: Indices, cutoff_deg: float) -> Iterator[_Pair]:
        """Without planes, the nearest pairs come first, and each takes the two terminals that face each other."""
        points = self._points[members]
        apart_km, others = cKDTree(points).query(points, min(_CANDIDATES, len(members)))
        taken: set[tuple[int, bool, bool]] = set()
        for flat in np.argsort(apart_km, axis=None, kind="stable").tolist():
            a, b = int(members[flat // others.shape[1]]), int(members[others.flat[flat]])
            if a == b or not self._in_reach(a, b):
                continue
            a, b = sorted((a, b))
            along = float((self._points[b, :3] - self._points[a, :3]) @ (self._ahead[a] + self._ahead[b])) / math.sqrt(
                2
            )
            sideways = abs(along) < np.linalg.norm(self._points[a] - self._points[b]) / math.sqrt(2)
            onward = bool(np.cross(self._aside[a], self._aside[b])[2] > 0 if sideways else along > 0)
            terminals = {(a, bool(sideways), onward), (b, bool(sideways), not onward)}
            if taken.isdisjoint(terminals):
                taken |= terminals
                yield _Pair(a, b, cutoff_deg if sideways else 90)

    def _bridge(self, parts: Indices, groups: list[Indices], links: list[Link]) -> Indices:
        """Adds links from the other parts to the largest, while any is in reach. Returns which satellites are in it."""
        joined = parts == np.bincount(parts).argmax()
        free = np.ones(len(parts), bool)
        while len(targets := np.flatnonzero(joined & free)):
            tree, pairs = cKDTree(self._points[targets]), []
            for group in groups:
                for part in np.unique(parts[group[~joined[group]]]):
                    own = group[parts[group] == part]
                    apart_km, nearest = tree.query(self._points[own])
                    for index in np.argsort(apart_km, kind="stable"):
                        a, b = int(own[index]), int(targets[nearest[index]])
                        if free[a] and free[b] and self._in_reach(a, b):
                            free[[a, b]] = False
                            pairs.append(_Pair(a, b))
                            break
            if not pairs:
                break
            links += (bridges := list(self._timed(pairs)))
            joined |= np.isin(parts, [parts[bridge.a] for bridge in bridges])
        return np.asarray(joined)

    def _timed(self, pairs: list[_Pair]) -> Iterator[Link]:
        """A link is off beyond its cut-off, and while it would pass through the atmosphere."""
        at_once = max(1, _SAMPLES_AT_ONCE // len(self._times_s))
        for first in range(0, len(pairs), at_once):
            batch = pairs[first : first + at_once]
            a, b, cutoffs_deg = (np.array(column)[:, np.newaxis] for column in zip(*batch, strict=True))
            here, there = self._tracks.positions(a, self._times_s), self._tracks.positions(b, self._times_s)
            lengths_km = np.maximum(np.linalg.norm(there - here, axis=-1), 1e-3)
            share = (-(here * (there - here)).sum(-1) / lengths_km**2).clip(0, 1)
            clear_km = np.linalg.norm(here + share[..., np.newaxis] * (there - here), axis=-1) - _LOWEST_KM
            highest = np.maximum(abs(unit(here)[..., 2]), abs(unit(there)[..., 2]))
            spare_km = np.where(cutoffs_deg < 90, (np.sin(np.radians(cutoffs_deg)) - highest) * _LOWEST_KM, np.inf)
            for pair, margin, length_km in zip(batch, np.minimum(clear_km, spare_km), lengths_km, strict=True):
                if found := list(self._pieces(margin, length_km / LIGHT_KM_PER_MS)):
                    yield Link(pair.a, pair.b, found)

    def _pieces(self, margin: Floats, delays_ms: Floats) -> Iterator[Piece]:
        """The times in which the margin is positive. Their ends lie between samples."""
        times_s = self._times_s

        def crossing_s(inside: int, outside: int) -> float:
            if not 0 <= outside < len(times_s):
                return float(times_s[inside])
            share = margin[inside] / (margin[inside] - margin[outside])
            return float(times_s[inside] + share * (times_s[outside] - times_s[inside]))

        for first, end in np.flatnonzero(np.diff(margin > 0, prepend=False, append=False)).reshape(-1, 2):
            up_s = np.unique([crossing_s(first, first - 1), *times_s[first:end], crossing_s(end - 1, end)])
            # Less than a second is of no use, and could vanish when the run's times are rounded.
            if up_s[-1] - up_s[0] >= 1:
                yield from pieces(up_s, np.interp(up_s, times_s, delays_ms), self._tolerance_ms)


def _rings(shell: Shell) -> Iterator[_Pair]:
    for plane in shell.planes:
        members = plane.tolist()
        yield from map(_Pair, members, members[1:] + members[:1] if len(members) > 2 else members[1:])
