"""What ION's and the IETF's formats have in common: links that are scheduled one direction at a time."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from scmptcp.errors import BadInputError

MAX_ENTRIES = 1_000_000
"""Of contacts and ranges, or of occurrences once recurrences are written out."""
YEAR_RANGE = (1971, 2199)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_ms(moment: datetime) -> int:
    """Every time in this package is in milliseconds since 1970."""
    return round((moment - _EPOCH) / timedelta(milliseconds=1))


def to_datetime(time_ms: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=time_ms)


def instant(time_ms: int) -> str:
    return to_datetime(time_ms).isoformat(timespec="milliseconds").replace(".000", "").replace("+00:00", "Z")


NEVER_MS = to_ms(datetime(YEAR_RANGE[1] + 1, 1, 1, tzinfo=UTC))
"""The end of what does not end."""


def parse_time(text: str) -> datetime:
    """RFC 3339, with or without a zone. Raises ValueError, whose text is the cause."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise ValueError("expected a time such as 2027-01-01T00:00:00Z") from None
    if moment.year < YEAR_RANGE[0]:
        raise ValueError(f"expected a year from {YEAR_RANGE[0]} on")
    return moment


def in_order(node: str) -> list[tuple[int, str]]:
    """A key that sorts 9 before 10."""
    return [(len(part) * part.isdigit(), part) for part in re.split(r"(\d+)", node)]


class Fact(NamedTuple):
    """Something that holds from one time up to another, and the place in a file that says so."""

    from_ms: int
    to_ms: int
    key: Hashable
    value: Any
    place: str


class Way(NamedTuple):
    """One direction of a link while it is up. What the file does not say is None."""

    mbps: float | None
    delay_ms: float | None = None
    interface: str | None = None


@dataclass(frozen=True)
class Schedule:
    format: str
    facts: Callable[[int, int], Iterable[Fact]]
    """Those that reach into a span. The key (SOURCE, TARGET) has a Way, and a key that is a node means it is off."""
    first_ms: int | None
    """The earliest time that the files name, or count from."""
    last_ms: int | None
    """The latest at which something ends."""
    endless: bool
    """Whether links may still be up after that."""
    directions: Mapping[tuple[str, str], Sequence[str]]
    """Each source and target that the files name, whether or not it is ever up, with the source's interfaces."""
    notes: list[str] = field(default_factory=list)

    def is_one_sided(self) -> bool:
        """Whether the files give every link from one end only, and so say nothing of the ways back."""
        return not any(a != b and (b, a) in self.directions for a, b in self.directions)


def overlay(
    facts: Iterable[Fact], from_ms: int, to_ms: int, clash: Callable[[Fact], str]
) -> Iterator[tuple[int, int, dict[Hashable, Fact]]]:
    """Cuts a span wherever a fact begins or ends, and gives each part with the facts that hold in it, by key.

    Facts with one key may overlap only if they agree. Otherwise `clash` names what they are about, for the error.
    """
    changes: dict[int, tuple[list[Fact], list[Fact]]] = defaultdict(lambda: ([], []))
    for fact in facts:
        if (start_ms := max(fact.from_ms, from_ms)) < (stop_ms := min(fact.to_ms, to_ms)):
            changes[start_ms][1].append(fact)
            changes[stop_ms][0].append(fact)
    holding: dict[Hashable, Fact] = {}
    depths: dict[Hashable, int] = defaultdict(int)
    for start_ms, stop_ms in itertools.pairwise(sorted({from_ms, to_ms, *changes})):
        ending, beginning = changes[start_ms]
        for fact in ending:
            depths[fact.key] -= 1
            if not depths[fact.key]:
                del holding[fact.key]
        for fact in beginning:
            depths[fact.key] += 1
            if (earlier := holding.setdefault(fact.key, fact)).value != fact.value:
                cause = f"it overlaps {earlier.place}, and they differ in {clash(fact)}"
                raise BadInputError(f"{fact.place}: at {instant(start_ms)} {cause}")
        yield start_ms, stop_ms, dict(holding)
