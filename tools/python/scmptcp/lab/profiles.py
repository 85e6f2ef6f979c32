"""Access links of a terminal: satellite and mobile ones by name, and others by their figures.

The named ones are from A. Axelzon and L. Norman, "Enhancing Satellite Communication Performance with MultiWAN using
MPTCP" (Chalmers, 2023): section 3.1, and for the satellites' rates, the LEO / GEO row of table 4.1.
"""

from dataclasses import dataclass

from scmptcp.errors import BadInputError
from scmptcp.scenario_json import quote


@dataclass(frozen=True)
class Profile:
    """Down is towards the terminal. Each direction has half the round trip, and the whole loss."""

    down_mbps: float
    up_mbps: float
    rtt_ms: float
    loss_percent: float = 0

    def __str__(self) -> str:
        """The form that `parse` reads."""
        figures = [self.down_mbps, self.up_mbps, self.rtt_ms, *([self.loss_percent] if self.loss_percent else [])]
        return next((name for name, known in NAMED.items() if known == self), "/".join(f"{n:g}" for n in figures))


LEO = Profile(115, 9, 40)
GEO = Profile(7, 2.2, 600)
MOBILE = Profile(20, 10, 40)
NAMED = {"leo": LEO, "geo": GEO, "4g": MOBILE}

FORM = f"{', '.join(NAMED)}, or DOWN_MBPS/UP_MBPS/RTT_MS[/LOSS_PERCENT]"
_RANGES = {"DOWN_MBPS": (0.1, 1000), "UP_MBPS": (0.1, 1000), "RTT_MS": (0, 2000), "LOSS_PERCENT": (0, 50)}


def parse(option: str, word: str) -> Profile:
    if word in NAMED:
        return NAMED[word]
    try:
        figures = [float(part) for part in word.split("/")]
    except ValueError:
        figures = []
    if len(figures) not in (3, 4):
        raise BadInputError(f"{option}: expected {FORM}, found {quote(word)}")
    for figure, (name, (least, most)) in zip(figures, _RANGES.items(), strict=False):
        if not least <= figure <= most:
            raise BadInputError(f"{option}: {name} of {quote(word)} must be from {least} to {most}")
    return Profile(*figures)
