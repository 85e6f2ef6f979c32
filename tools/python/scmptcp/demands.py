"""Who talks to whom: the gravity model, in which two places exchange traffic by the product of their populations."""

import bisect
import itertools
from collections.abc import Sequence

from scmptcp.dice import Dice

POPULATION_RANGE = (0, 1e12)

# Whole numbers keep the draws exact, however unequal the populations are.
_RESOLUTION = 2**40


class Gravity:
    """Draws ordered pairs of different places, as indexes. At least two populations must be above 0."""

    def __init__(self, populations: Sequence[float]) -> None:
        if sum(each > 0 for each in populations) < 2:
            raise ValueError("fewer than two places have a population")
        largest = max(populations)
        self._weights = [max(1, round(each / largest * _RESOLUTION)) if each else 0 for each in populations]
        self._running = list(itertools.accumulate(self._weights))
        self._senders = list(itertools.accumulate(each * (self._running[-1] - each) for each in self._weights))

    def draw(self, dice: Dice) -> tuple[int, int]:
        sender = bisect.bisect_right(self._senders, dice.below(self._senders[-1]))
        own = self._weights[sender]
        point = dice.below(self._running[-1] - own)
        if point >= self._running[sender] - own:
            point += own
        return sender, bisect.bisect_right(self._running, point)


def pairs(populations: Sequence[float], count: int, seed: int = 0) -> list[tuple[int, int]]:
    """The senders and receivers of `count` transfers. A pair may come more than once."""
    gravity, dice = Gravity(populations), Dice(f"demands:{seed}")
    return [gravity.draw(dice) for _ in range(count)]
