"""What bench tunnel compares.

The sweeps are those of X. Liu et al., "MPTCP Tunnel" (2018), section 6.3. The pairs and WireGuard's links are those of
Axelzon and Norman's thesis, which lab/profiles.py cites.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scmptcp.lab.profiles import GEO, LEO, MOBILE, Profile

FIXED, CELLULAR = Profile(10, 10, 50), Profile(5, 5, 50)
_CELLULAR_LOSS_PERCENT = 0.01
_HEAVY_LOSS_PERCENT = 5
_MANY_FLOWS = 10
_RTTS_MS = (30, 40, 50, 60, 70, 80, 100)
_LOSSES_PERCENT = (0.01, 0.1, 1, 5, 10, 20)
# In equal parts, and as the links' rates.
_SPLITS = ((1, 1), (2, 1))

THESIS_MBPS: dict[tuple[Profile, ...], dict[str, tuple[float, float, float]]] = {
    (MOBILE, LEO): {"down": (20.28, 77.35, 69.6), "up": (28.07, 9.54, 9.93)},
    (MOBILE, GEO): {"down": (21.05, 6.92, 16.8), "up": (4.86, 2.36, 4.78)},
    (LEO, GEO): {"down": (114.75, 7.17, 20.33), "up": (8.91, 2.24, 2.72)},
    (GEO, GEO): {"down": (5.75, 7.33, 4.72), "up": (2.38, 2.49, 3.61)},
}
"""Its table 4.1, from real links: TCP on each link, and MPTCP on both."""


@dataclass(frozen=True)
class Case:
    """Bulk TCP on a testbed of its own."""

    way: Literal["alone", "tunnel", "split"]
    links: tuple[Profile, ...]
    direction: str = "down"
    weights: tuple[int, ...] = ()
    stripped: bool = False
    """Whether every link has a middlebox that strips MPTCP."""
    wireguard: bool = False
    takeover: bool = False
    """Whether the first link falls silent after the measurement."""
    alike: bool = False
    """Whether hosts and gateways have the same congestion control."""
    flows: int = 1
    call: bool = False
    """Whether a call runs beside the transfer."""
    silent: int | None = None
    """The link that is silent for the middle third of the measurement."""

    def __str__(self) -> str:
        extras = [name for name in ("stripped", "wireguard", "alike", "call") if getattr(self, name)]
        extras += [f"flows={self.flows}"] if self.flows > 1 else []
        extras += [] if self.silent is None else [f"silent={self.links[self.silent]}"]
        return " ".join([self.way, *map(str, self.links), self.direction, *map(str, self.weights), *extras])

    @property
    def load_mbps(self) -> float:
        return sum(link.down_mbps if self.direction == "down" else link.up_mbps for link in self.links)


@dataclass(frozen=True)
class Comparison:
    """The tunnel over some links, beside each of them alone and beside splitting."""

    tunnel: Case
    splits: tuple[tuple[int, ...], ...] = ()

    @property
    def alone(self) -> list[Case]:
        """Where a link of the tunnel falls silent, so does each of these."""
        case = self.tunnel
        traffic = Case("alone", (), case.direction, alike=case.alike, flows=case.flows, call=case.call)
        return [replace(traffic, links=(link,), silent=None if case.silent is None else 0) for link in case.links]

    @property
    def split(self) -> list[Case]:
        return [Case("split", self.tunnel.links, self.tunnel.direction, weights) for weights in self.splits]


def _paper(fixed: Profile, cellular: Profile) -> Comparison:
    return Comparison(Case("tunnel", (fixed, cellular)), _SPLITS)


def both_directions(links: tuple[Profile, ...]) -> list[Comparison]:
    return [
        Comparison(Case("tunnel", links, direction, takeover=links == (LEO, GEO) and direction == "down"))
        for direction in ("down", "up")
    ]


def calls(links: tuple[Profile, ...], silent: int | None = None) -> list[Comparison]:
    return [Comparison(Case("tunnel", links, way, alike=True, call=True, silent=silent)) for way in ("down", "up")]


def _lossy(link: Profile) -> Profile:
    return replace(link, loss_percent=_HEAVY_LOSS_PERCENT)


_LTE = replace(CELLULAR, loss_percent=_CELLULAR_LOSS_PERCENT)
_TWINS = Case("tunnel", (Profile(10, 10, 10),) * 2)
PARTS = {
    "bonded": [_paper(FIXED, CELLULAR)],
    "delay": [_paper(FIXED, replace(_LTE, rtt_ms=rtt_ms)) for rtt_ms in _RTTS_MS],
    "loss": [_paper(replace(FIXED, loss_percent=percent), _LTE) for percent in _LOSSES_PERCENT],
    "pairs": [comparison for links in THESIS_MBPS for comparison in both_directions(links)],
    "wireguard": [
        Comparison(case)
        for case in (_TWINS, replace(_TWINS, stripped=True), replace(_TWINS, stripped=True, wireguard=True))
    ],
    "alike": [
        Comparison(Case("tunnel", links, alike=True))
        for links in ((FIXED, CELLULAR), (_lossy(FIXED), CELLULAR), (MOBILE, LEO), (LEO, GEO), (GEO, GEO))
    ],
    "many": [Comparison(Case("tunnel", (LEO, GEO), way, alike=True, flows=_MANY_FLOWS)) for way in ("down", "up")],
    "call-silence": [*calls((LEO, MOBILE), silent=0), *calls((LEO, MOBILE), silent=1)],
    "call-loss": calls((_lossy(LEO), _lossy(MOBILE))),
}
TRACE_PART, IDLE_PART, SPEED_PART = "call-trace", "idle", "speed"
PART_NAMES = (*PARTS, TRACE_PART, IDLE_PART, SPEED_PART)
IDLE_LINKS = (LEO, MOBILE)


def cases_of(comparisons: Iterable[Comparison]) -> list[Case]:
    """Each once, however many comparisons share it."""
    return list(dict.fromkeys(case for each in comparisons for case in (each.tunnel, *each.alone, *each.split)))


def batches(cases: Sequence[Case], most_mbps: float) -> list[list[Case]]:
    """Groups the cases that run at the same time, each into the first group with room for it.

    Calls have groups of their own, which need less warming up.
    """
    groups: list[list[Case]] = []
    for case in sorted(cases, key=lambda case: -case.load_mbps):
        akin = (group for group in groups if group[0].call == case.call)
        roomy = (group for group in akin if sum(each.load_mbps for each in (case, *group)) <= most_mbps)
        if group := next(roomy, None):
            group.append(case)
        else:
            groups.append([case])
    return groups
