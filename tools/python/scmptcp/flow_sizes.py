"""Distributions of the sizes of flows: built in, written in a scenario, or in a file as papers publish them."""

import bisect
import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

from scmptcp import scenario_json
from scmptcp.errors import BadInputError
from scmptcp.scenario_json import Value, quote, suggest

MAX_SIZE_BYTES = 10**12
MAX_POINTS = 100_000
MAX_FILE_BYTES = 8 << 20

# Published tables are rounded, and some end just short of the whole.
_END_TOLERANCE = 0.001
_OTHER_UNIT = re.compile(
    r"(?:(?<![a-z])|(?<=size))(?:[kmg]i?b(?:ytes?|its?)?|(?:kilo|mega|giga)(?:byte|bit)s?|bits?|packets?|pkts?)(?![a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sizes:
    """A cumulative distribution, which is linear between its points. The first share is that of the first size."""

    sizes_bytes: tuple[float, ...]
    shares: tuple[float, ...]

    def quantile(self, share: float) -> int:
        """For a share from 0 up to, but not reaching, 1."""
        above = bisect.bisect_right(self.shares, share)
        size = self.sizes_bytes[above]
        if above:
            part = (self.shares[above] - share) / (self.shares[above] - self.shares[above - 1])
            size -= part * (size - self.sizes_bytes[above - 1])
        return max(1, round(size))

    def mean_bytes(self) -> float:
        steps = itertools.pairwise(zip(self.sizes_bytes, self.shares, strict=True))
        between = sum((small + large) / 2 * (upto - below) for (small, below), (large, upto) in steps)
        return max(1, self.sizes_bytes[0] * self.shares[0] + between)


def fixed(size_bytes: int) -> Sizes:
    return Sizes((size_bytes,), (1.0,))


def _lognormal(mean: float, deviation: float, least: float, most: float, steps: int = 100) -> Sizes:
    variance = math.log(1 + (deviation / mean) ** 2)
    normal = NormalDist(math.log(mean) - variance / 2, math.sqrt(variance))
    sizes = [round(least * (most / least) ** (step / steps)) for step in range(steps + 1)]
    below = [normal.cdf(math.log(size)) for size in sizes]
    return Sizes(tuple(sizes), tuple(round((each - below[0]) / (below[-1] - below[0]), 9) for each in below))


BUILT_IN = {
    # The main objects of 3GPP's model of HTTP, with the parameters that ns-3 has for it.
    "web": _lognormal(mean=10_710, deviation=25_032, least=100, most=2_000_000),
    # Measured by Alizadeh et al., "Data Center TCP" (SIGCOMM 2010), at the points that HPCC's authors use.
    "web-search": Sizes(
        (0, 1e4, 2e4, 3e4, 5e4, 8e4, 2e5, 1e6, 2e6, 5e6, 1e7, 3e7),
        (0, 0.15, 0.2, 0.3, 0.4, 0.53, 0.6, 0.7, 0.8, 0.9, 0.97, 1),
    ),
}

_Point = tuple[float, float, Value]
"""A size, the share of flows up to that size, and where they were written."""


def read(value: Value, folder: Path) -> Sizes:
    """A workload's `sizes`: a built-in name, or an object with `cdf` or `file`."""
    if isinstance(value.raw, str):
        if value.raw not in BUILT_IN:
            hint = suggest(value.raw, BUILT_IN) or f'; use {", ".join(BUILT_IN)} or {{"file": ...}}'
            value.refuse(f"no distribution is named {quote(value.raw)}{hint}")
        return BUILT_IN[value.raw]
    fields = value.fields([], ["cdf", "file", "unitBytes"])
    if ("cdf" in fields) == ("file" in fields):
        value.refuse('expected exactly one of "cdf" and "file"')
    unit_bytes = fields["unitBytes"].integer(1, MAX_SIZE_BYTES) if "unitBytes" in fields else None
    if "cdf" in fields:
        pairs = [(item.items(2, least=2), item) for item in fields["cdf"].items(MAX_POINTS)]
        points = [(size.number(0, MAX_SIZE_BYTES), share.number(0, 100), item) for (size, share), item in pairs]
        return _checked(points, unit_bytes or 1)
    name = fields["file"].raw
    if not isinstance(name, str) or not name or not name.isprintable():
        fields["file"].refuse("expected the name of a file, in quotes")
    try:
        data = scenario_json.read_file(folder / name, str(folder / name), MAX_FILE_BYTES)
    except FileNotFoundError:
        fields["file"].refuse(f"there is no file {folder / name}")
    return parse(data, str(folder / name), unit_bytes)


def parse(data: bytes, file: str, unit_bytes: int | None = None) -> Sizes:
    """Each line has a size and a cumulative share.

    Before them may stand a header, and the mean as in Homa's files. pFabric's have a 1 between the two, and count
    packets.
    """
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise BadInputError(f"{file}: line {number}: not valid UTF-8; save it as UTF-8") from None
    rows = [(_cells(line), Value(line, file, f"line {number}")) for number, line in enumerate(text.splitlines(), 1)]
    heading = list(itertools.takewhile(lambda row: not any(map(_is_number, row[0][:2])), rows))
    for _, place in heading:
        if unit_bytes is None and (unit := _OTHER_UNIT.search(str(place.raw))):
            place.refuse(
                f'the sizes seem to count {quote(unit[0])}; give that unit in bytes, such as "unitBytes": 1000'
            )
    rows = [(cells, place) for cells, place in rows[len(heading) :] if cells]
    if rows and len(rows[0][0]) == 1:
        del rows[0]
    if not 1 <= len(rows) <= MAX_POINTS:
        raise BadInputError(f"{file}: expected 1 to {MAX_POINTS:,} lines of a size and a share, found {len(rows):,}")
    points = []
    for cells, place in rows:
        if len(cells) == 3 and cells[1] == "1" and len(rows[0][0]) == 3:
            if unit_bytes is None:
                place.refuse('files of three columns count packets; give their size, such as "unitBytes": 1460')
        elif len(cells) != 2:
            place.refuse(f"expected a size and a cumulative share, found {quote(str(place.raw))}")
        for cell in cells:
            if not _is_number(cell):
                place.refuse(f"expected a number that is not negative, found {quote(cell)}")
        points.append((float(cells[0]), float(cells[-1]), place))
    # A size such as 1.5 or 1000.000 shows that the points are decimal ones.
    pointed = [(cells[0], place) for cells, place in rows if "." in cells[0]]
    if pointed and all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", size) for size, _ in pointed):
        size, place = pointed[0]
        place.refuse(f"cannot tell whether the size {size} has thousands or decimals; write it without the point")
    return _checked(points, unit_bytes or 1)


def _cells(line: str) -> list[str]:
    # After a semicolon or a tab, a share may have a decimal comma. A mark in its size could divide thousands.
    line = re.sub(r"^([^.,;\t]*[;\t][^.,]*),(?=\d)", r"\1.", line.partition("#")[0].strip(), count=1)
    return re.findall(r"[^\s,;\"]+", line)


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", cell, re.ASCII) is not None


def _checked(points: Sequence[_Point], unit_bytes: int) -> Sizes:
    for (smaller, below, _), (size, share, place) in itertools.pairwise(points):
        if size < smaller:
            place.refuse(f"sizes must rise, but {size:.10g} follows {smaller:.10g}")
        if share < below:
            place.refuse(f"shares are cumulative and must rise, but {share:.10g} follows {below:.10g}")
    largest, whole, place = points[-1]
    if not any(math.isclose(whole, end, rel_tol=_END_TOLERANCE) for end in (1, 100)):
        place.refuse(f"the last share must be 1, or 100 for percentages, found {whole:.10g}; the size comes first")
    if not 1 < largest * unit_bytes <= MAX_SIZE_BYTES:
        place.refuse(f"the largest size must be from 2 to {MAX_SIZE_BYTES:,} bytes, found {largest * unit_bytes:.10g}")
    return Sizes(tuple(size * unit_bytes for size, _, _ in points), tuple(share / whole for _, share, _ in points))
