"""Finds which columns of a table of places hold what."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scmptcp.constellation import table
from scmptcp.constellation.site_cells import read_degrees
from scmptcp.constellation.table import Row
from scmptcp.errors import BadInputError
from scmptcp.scenario_json import quote

# What a column or a property may be called, the surest first. Titles are in lower case, with spaces between words.
_TITLES = {
    "lat": (r"lat(itude?|itudine)?|breite(ngrad)?", r"(.* )?lat(itude)?( .*|deg.*|dd)?", r"y"),
    "lon": (
        r"lon|lng|long(itude?|itudine)?|länge(ngrad)?",
        r"(.* )?(lon|lng|long(itude)?)( (?!name).*|deg.*|dd)?",
        r"x",
    ),
    "name": (r"name", r"(city|site|station|place|town|gateway)( ?name)?", r"name .*|nom|nombre|label|title|location"),
    "population": (
        r"pop(ulation)?|inhabitants|einwohner",
        r"pop max",
        r"pop(ulation)? ?\d+|population (?!.*\b(density|per|rank|growth|change|class|year|date|source)\b).*",
    ),
}
_SIDES = {
    "latitude": ("n|north|nord", "s|south|süd|sud|sur"),
    "longitude": ("e|east|ost|este?", "w|o|west|ouest|oeste"),
}
"""The positive hemisphere and the negative one. O is the east in some languages, and the west in others."""


class Columns(NamedTuple):
    lat: int
    lon: int
    name: int | None
    population: int | None


def _words(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title[:80]).lower()))


def titled_column(titles: Sequence[str], what: str) -> int | None:
    words = list(map(_words, titles))
    found = (index for pattern in _TITLES[what] for index, title in enumerate(words) if re.fullmatch(pattern, title))
    return next(found, None)


def check_complete(titles: Sequence[str], rows: list[Row], columns: Columns, where: Callable[[Row], str]) -> None:
    """Refuses coordinates whose hemispheres or minutes stand elsewhere. Applying those would take guesses."""
    width = max((len(row.cells) for row in rows), default=0)
    others = [column for column in range(width) if column not in columns[:2]]
    words = dict(enumerate(map(_words, titles)))
    if rows and all(re.fullmatch(r"[^.,'\u2032\u2019]*([.,]0*)?", row.cell(c)) for row in rows for c in columns[:2]):
        titled = any(re.search(r"\b(lat\w*?|lo?ng?\w*?)?min(s|ut\w*)?\b", words.get(each, "")) for each in others)
        if titled or all(each + 1 in others and _numeric(rows, each + 1) for each in columns[:2]):
            raise BadInputError(
                f"{where(rows[0])}: the degrees are whole, and minutes seem to have columns of their own;"
                " write each coordinate in one, as in 59.917 or 59°55'"
            )
    for column, (what, (plus, minus)) in zip(columns[:2], _SIDES.items(), strict=True):
        bare = [row for row in rows if re.fullmatch(r"[^A-Za-z]*", row.cell(column))]
        positive = [row for row in bare if (read_degrees(row.cell(column)) or 0) > 0]
        advice = "write it with each coordinate, as in -33.45 or 33.45 S, and nowhere else"
        title = words.get(column, "")
        # A title may also explain the usual signs, as in "E/W" and "west is negative".
        explains = re.search(rf"\b({plus}|neg\w*|minus)\b", title) and "pos" not in title
        if positive and re.search(rf"\b(deg)?({minus})\b", title) and not explains:
            raise BadInputError(
                f"{where(positive[0])}: the {what} has its hemisphere in the title {quote(titles[column])}; {advice}"
            )
        for other in others:
            if all(re.fullmatch(rf"\W*({plus}|{minus}|)\W*", row.cell(other)[:80].lower()) for row in rows):
                for row in positive:
                    if re.fullmatch(minus, _words(row.cell(other))):
                        raise BadInputError(
                            f"{where(row)}: the {what} seems to have its hemisphere {quote(row.cell(other))}"
                            f" in column {other + 1}; {advice}"
                        )


def layout(content: str, file: str) -> tuple[str, Row, Columns]:
    """The delimiter, the header or else the first place, and which column holds what."""
    openings = {delimiter: table.opening(content, delimiter, file) for delimiter in table.DELIMITERS}
    for delimiter, rows in openings.items():
        # A title may speak of latitude and longitude too, so the header is the last such row before the numbers.
        found = None
        for index, row in enumerate(rows):
            if found and read_degrees(row.cell(found[2].lat)) is not None:
                break
            if columns := header_columns(row, rows[index + 1 :]):
                found = delimiter, row, columns
        if found:
            return found
    for delimiter, rows in openings.items():
        if columns := _bare_columns(rows, file):
            top = next(row for row in rows if any(read_degrees(row.cell(each)) is not None for each in columns[:2]))
            return delimiter, top, columns
    raise BadInputError(
        f"{file}: line 1: expected GeoJSON, or a table with the columns name, lat and lon"
        " between commas, semicolons or tabs"
    )


def header_columns(row: Row, below: list[Row]) -> Columns | None:
    lat, lon, name, population = (titled_column(row.cells, what) for what in _TITLES)
    if lat is None or lon is None or lat == lon:
        return None
    return Columns(lat, lon, _text_column(below, lat, lon) if name is None else name, population)


def _numeric(rows: list[Row], column: int) -> bool:
    return 2 * sum(read_degrees(row.cell(column)) is not None for row in rows) > len(rows)


def _holds(rows: list[Row], column: int, pattern: str) -> bool:
    return any(re.search(pattern, row.cell(column)) for row in rows)


def _text_column(rows: list[Row], lat: int, lon: int) -> int | None:
    """Names such as S1 could be angles too."""
    columns = range(max((len(row.cells) for row in rows), default=0))
    filled = (each for each in columns if each not in (lat, lon) and _holds(rows, each, "."))
    return next((each for each in filled if not _numeric(rows, each) or _holds(rows, each, r"^[NSEWnsew]\d")), None)


def _bare_columns(rows: list[Row], file: str) -> Columns | None:
    """Without a header, latitude and longitude are the first neighbours that both hold fractions, as ids do not."""
    filled = [row for row in rows if sum(map(bool, row.cells)) > 1]
    rows = [row for row in filled if sum(read_degrees(cell) is not None for cell in row.cells) > 1]
    if not rows or 2 * len(rows) < len(filled) - 5:
        return None
    numeric = [column for column in range(max(len(row.cells) for row in rows)) if _numeric(rows, column)]
    fractional = [each for each in numeric if _holds(rows, each, "[.,°]")]
    lettered = [each for each in numeric if _holds(rows, each, "(?i)^[NSEW]|[NSEW]$")]
    pairs = [column for column in numeric if column + 1 in numeric]
    if not pairs:
        return None
    likely = [
        column
        for column in pairs
        if {column, column + 1} <= set(fractional)
        or (_holds(rows, column, "[NS]") and _holds(rows, column + 1, "[EW]"))
    ] or pairs
    lat = likely[0]
    # Letters may be those of a name, such as S1 or N2.1.
    is_clear = {lat, lat + 1} <= set(fractional) and (lat not in lettered or lat + 1 in lettered)
    if len(likely) > 1 and not is_clear:
        raise BadInputError(
            f"{file}: line {rows[0].line}: cannot tell which numbers are the latitude and the longitude;"
            " add a header such as name,lat,lon, and put quotes around numbers with a decimal comma"
        )
    return Columns(lat, lat + 1, _text_column(rows, lat, lat + 1), None)
