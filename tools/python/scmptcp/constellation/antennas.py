"""Which satellite each of a site's two antennas follows, and when."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple


class Pass(NamedTuple):
    """A time in which a satellite is in view, or is followed."""

    from_s: float
    to_s: float
    satellite: int


def follow(passes: Sequence[Pass], span_s: float, overlap_s: float, turn_s: float, since_s: float = 0) -> list[Pass]:
    """The parts of the passes, given in order, that the antennas follow in turn. Each is kept until it sets.

    The idle antenna takes the satellite that stays longest among those in view `overlap_s` before the present one sets.
    If that would not last through the next handover, it looks at all that rise before the present one sets, and failing
    those waits for the first to rise. An antenna needs `turn_s` between two satellites. The first is chosen
    `since_s` before second 0, when the passes all are still to set.
    """
    rises_s = [each.from_s for each in passes]
    longest_s = max((each.to_s - each.from_s for each in passes), default=0)
    used: list[Pass] = []
    sets_s = -since_s
    while sets_s < span_s:
        free_s = used[-2].to_s + turn_s if len(used) > 1 else -since_s
        ready_s, needed_s = max(sets_s - overlap_s, free_s), max(sets_s, free_s)
        risen = bisect.bisect_right(rises_s, needed_s)
        in_view = [
            each for each in passes[bisect.bisect_left(rises_s, needed_s - longest_s) : risen] if each.to_s > needed_s
        ]
        whole = [each for each in in_view if each.from_s <= ready_s and each.to_s >= sets_s + turn_s + overlap_s]
        choices = whole or in_view or passes[risen : risen + 1]
        if not choices or ready_s >= span_s:
            break
        best = max(choices, key=lambda each: each.to_s)
        sets_s = min(best.to_s, span_s)
        used.append(Pass(max(best.from_s, ready_s, 0.0), sets_s, best.satellite))
    return used
