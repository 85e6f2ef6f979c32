"""Random choices that never change, since stored seeds must keep their meaning."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")


class Dice:
    """Draws from SHA-256 of a label and a counter. Python may change what `random` chooses in any release."""

    def __init__(self, label: str) -> None:
        self._label, self._draws = label, 0

    def below(self, limit: int) -> int:
        self._draws += 1
        return int.from_bytes(hashlib.sha256(f"{self._label}:{self._draws}".encode()).digest()) % limit

    def fraction(self) -> float:
        """From 0 up to, but never reaching, 1."""
        return self.below(2**53) / 2**53

    def between(self, least: int, most: int) -> int:
        return least + self.below(most - least + 1)

    def choice(self, items: Sequence[_T]) -> _T:
        return items[self.below(len(items))]

    def shuffled(self, items: Sequence[_T]) -> list[_T]:
        result = list(items)
        for last in range(len(result) - 1, 0, -1):
            other = self.below(last + 1)
            result[last], result[other] = result[other], result[last]
        return result
