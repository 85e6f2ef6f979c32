"""How well a scenario's schedule serves each site."""

from dataclasses import dataclass

from scmptcp.scenario import Site


@dataclass(frozen=True)
class Coverage:
    overlaps_s: tuple[float, ...]
    """For each handover that begins within the run, how long the next antenna had carrier before the last lost it."""
    gaps: tuple[tuple[float, float], ...]
    """From when until when no antenna has carrier."""


def contacts_of(site: Site) -> list[tuple[float, float]]:
    """When the antennas have carrier, in order, with an antenna's touching windows at one switch joined."""
    spans: list[tuple[float, float]] = []
    for antenna in site.antennas:
        last = None
        for window in antenna:
            joined = last == (window.switch, window.from_s)
            spans.append((spans.pop()[0] if joined else window.from_s, window.to_s))
            last = (window.switch, window.to_s)
    return sorted(spans)


def of(site: Site, duration_s: float) -> Coverage:
    overlaps_s, gaps = [], []
    until_s = 0.0
    for from_s, to_s in contacts_of(site):
        if from_s > until_s:
            gaps.append((until_s, from_s))
        elif from_s > 0 and until_s < to_s:
            overlaps_s.append(round(until_s - from_s, 3))
        until_s = max(until_s, to_s)
    if until_s < round(duration_s, 3):
        gaps.append((until_s, duration_s))
    return Coverage(tuple(overlaps_s), tuple(gaps))
