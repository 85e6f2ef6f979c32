"""Access links of a terminal: satellite and mobile ones by name, and others by their figures.

The named ones are from A. Axelzon and L. Norman, "Enhancing Satellite Communication Performance with MultiWAN using
MPTCP" (Chalmers, 2023): section 3.1, and for the satellites' rates, the LEO / GEO row of table 4.1.
"""

from dataclasses import dataclass, field

from scmptcp.errors import BadInputError
from scmptcp.link_traces import Variation
from scmptcp.scenario_json import quote

TRACED = "trace"


@dataclass(frozen=True)
class Profile:
    """Down is towards the terminal. Each direction has half the round trip, and the whole loss and jitter."""

    down_mbps: float
    up_mbps: float
    rtt_ms: float
    loss_percent: float = 0
    variation: Variation = field(default_factory=Variation)

    def __str__(self) -> str:
        """The form that `parse` reads."""
        if self.variation.rate:
            return TRACED
        jitter_ms = self.variation.jitter_ms
        extras = [self.loss_percent, jitter_ms] if jitter_ms else [self.loss_percent] if self.loss_percent else []
        figures = [self.down_mbps, self.up_mbps, self.rtt_ms, *extras]
        return next((name for name, known in NAMED.items() if known == self), "/".join(f"{n:g}" for n in figures))


LEO = Profile(115, 9, 40)
GEO = Profile(7, 2.2, 600)
MOBILE = Profile(20, 10, 40)
NAMED = {"leo": LEO, "geo": GEO, "4g": MOBILE}

FORM = f"{', '.join(NAMED)}, {TRACED}, or DOWN_MBPS/UP_MBPS/RTT_MS[/LOSS_PERCENT[/JITTER_MS]]"
_RANGES = {
    "DOWN_MBPS": (0.1, 1000),
    "UP_MBPS": (0.1, 1000),
    "RTT_MS": (0, 2000),
    "LOSS_PERCENT": (0, 50),
    "JITTER_MS": (0, 1000),
}


def of_traces(variation: Variation) -> Profile:
    """The link that was recorded. Without a delay series it has LEO's round trip."""
    assert variation.rate
    rtt_ms = 2 * variation.delay.mean if variation.delay else LEO.rtt_ms
    return Profile(variation.rate.mean, (variation.up_rate or variation.rate).mean, rtt_ms, variation=variation)


def parse(option: str, word: str, traced: Profile | None = None) -> Profile:
    if word == TRACED:
        if not traced:
            raise BadInputError(f"{option}: the link {quote(word)} needs a rate trace")
        return traced
    if word in NAMED:
        return NAMED[word]
    try:
        figures = [float(part) for part in word.split("/")]
    except ValueError:
        figures = []
    if len(figures) not in (3, 4, 5):
        raise BadInputError(f"{option}: expected {FORM}, found {quote(word)}")
    for figure, (name, (least, most)) in zip(figures, _RANGES.items(), strict=False):
        if not least <= figure <= most:
            raise BadInputError(f"{option}: {name} of {quote(word)} must be from {least} to {most}")
    down_mbps, up_mbps, rtt_ms, loss_percent, jitter_ms = [*figures, 0, 0][:5]
    if jitter_ms > rtt_ms / 2:
        raise BadInputError(f"{option}: JITTER_MS of {quote(word)} is more than the delay of one direction")
    return Profile(down_mbps, up_mbps, rtt_ms, loss_percent, Variation(jitter_ms=jitter_ms))
