"""Reads a coordinate or a population as people write it."""

import re
from collections.abc import Mapping, Sequence

from scmptcp.errors import BadInputError
from scmptcp.scenario_json import quote

_MAX_POPULATION = 1e11
MISSING = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_NO_POPULATION = r"-(1|99+)([.,]0*)?"
"""Marks for an unknown number, such as Natural Earth's -99."""
_NUMBER = r"\d+(?:[.,]\d*)?|[.,]\d+"
_ANGLE = re.compile(
    rf"(?P<before>[-+NSEW]?) ?(?P<degrees>(?:{_NUMBER})(?:E[-+]?\d+)?) ?"
    rf"(?:[°º] ?(?:(?P<minutes>{_NUMBER}) ?['\u2032\u2019] ?(?:(?P<seconds>{_NUMBER}) ?(?:[\"\u2033\u201d]|''))?)?)?"
    r" ?(?P<after>[NSEW]?)"
)
_GROUPED = r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?"


def read_degrees(cell: str, hemispheres: str = "NSEW") -> float | None:
    """Reads 35.68, -35,68, 35.68 S and 35°41'22"N."""
    match = len(cell) < 50 and _ANGLE.fullmatch(re.sub("[\u2212\u2013]", "-", " ".join(cell.upper().split())))
    if not match or (match["before"] and match["after"]):
        return None
    side = match["before"] or match["after"]
    whole, *parts = (float((match[key] or "0").replace(",", ".")) for key in ("degrees", "minutes", "seconds"))
    if side not in ("", "+", "-", *hemispheres) or max(parts) >= 60:
        return None
    return (whole + parts[0] / 60 + parts[1] / 3600) * (-1 if side in ("-", "S", "W") else 1)


def _digits(cell: str) -> str:
    return re.sub(r"[\s'\u2019_]", "", cell)


def thousands_marks(cells: Sequence[str], decimal_mark: str) -> dict[str, bool]:
    """Whether a mark divides thousands, where a column shows that, or else the coordinates' `decimal_mark`."""
    uses: set[tuple[str, bool]] = set()
    for digits in map(_digits, cells):
        if grouped := re.fullmatch(_GROUPED, digits):
            if grouped[2] or grouped[3]:
                uses.add((grouped[1], True))
        elif fraction := re.fullmatch(r"\d*([.,])\d+", digits):
            uses.add((fraction[1], False))
    other = "," if decimal_mark == "." else "."
    if (other, False) not in uses:
        uses.add((other, True))
    return {mark: divides for mark, divides in uses if (mark, not divides) not in uses}


def read_population(cell: str, thousands: Mapping[str, bool], where: str) -> float:
    """A place whose population is not given has none."""
    digits = _digits(cell)
    if digits.lower() in MISSING or re.fullmatch(_NO_POPULATION, digits):
        return 0
    if grouped := re.fullmatch(_GROUPED, digits):
        # Only 1,234 and 1.234 can be read both ways.
        divides = bool(grouped[2] or grouped[3]) or thousands.get(grouped[1])
        if divides is None:
            raise BadInputError(
                f"{where}: cannot tell whether the population {quote(cell)} has thousands or decimals;"
                " write whole numbers without marks, or ignore populations with --even-traffic"
            )
        if divides:
            digits = digits.replace(grouped[1], "")
    if not re.fullmatch(rf"({_NUMBER})([eE]\+?\d+)?", digits) or float(digits.replace(",", ".")) > _MAX_POPULATION:
        raise BadInputError(
            f"{where}: expected a population from 0 to {_MAX_POPULATION:,.0f}, found {quote(cell)};"
            " --even-traffic ignores populations"
        )
    return float(digits.replace(",", "."))


def read_coordinate(cell: str, what: str, hemispheres: str, where: str) -> float:
    if (degrees := read_degrees(cell, hemispheres)) is None:
        hint = "" if read_degrees(cell) is None else ", so latitude and longitude seem swapped"
        raise BadInputError(f"{where}: expected a {what} in degrees, found {quote(cell)}{hint}")
    return degrees
