"""Reads places from CSV, GeoJSON or a JSON list."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from scmptcp import scenario_json
from scmptcp.constellation import table
from scmptcp.constellation.sites import Place
from scmptcp.constellation.table import Row
from scmptcp.errors import BadInputError
from scmptcp.scenario_contacts import MAX_SITES
from scmptcp.scenario_json import MAX_NAME_LENGTH, Value, quote

MAX_FILE_BYTES = 32 << 20
MAX_ENTRIES = 500_000
_MAX_POPULATION = 1e11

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
_MISSING = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_NO_POPULATION = r"-(1|99+)([.,]0*)?"
"""Marks for an unknown number, such as Natural Earth's -99."""
_TOTAL = r"((grand )?total|sum|average):?"
_NUMBER = r"\d+(?:[.,]\d*)?|[.,]\d+"
_ANGLE = re.compile(
    rf"(?P<before>[-+NSEW]?) ?(?P<degrees>(?:{_NUMBER})(?:E[-+]?\d+)?) ?"
    rf"(?:[°º] ?(?:(?P<minutes>{_NUMBER}) ?['\u2032\u2019] ?(?:(?P<seconds>{_NUMBER}) ?(?:[\"\u2033\u201d]|''))?)?)?"
    r" ?(?P<after>[NSEW]?)"
)
_UNIT = r"\D*([°º]|deg|grad|decimal)\D*|\W*(dd|dms|[ns]|[ew]|n/s|e/w|north|south|east|west)\W*"
_SIDES = {
    "latitude": ("n|north|nord", "s|south|süd|sud|sur"),
    "longitude": ("e|east|ost|este?", "w|o|west|ouest|oeste"),
}
"""The positive hemisphere and the negative one. O is the east in some languages, and the west in others."""
_GROUPED = r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?"


class _Entry(NamedTuple):
    """A place as the file has it. One without a position has None."""

    where: str
    name: str
    position: tuple[float, float] | None
    population: Callable[[], float] | None = None
    """It is read only if it is wanted."""


class _Columns(NamedTuple):
    lat: int
    lon: int
    name: int | None
    population: int | None


def read(file: str, first: int | None = None, populations: bool = True) -> tuple[list[Place], list[str]]:
    """Returns the places, or the first so many, and notes on what was assumed, left out or renamed."""
    data = table.read(file, MAX_FILE_BYTES)
    is_json = table.first_character(data) in (b"[", b"{")
    notes: list[str] = []
    entries = _from_json(scenario_json.read(data, file)) if is_json else _from_csv(table.text(data, file), file, notes)
    places: list[Place] = []
    seen: dict[tuple[str, tuple[float, float]], str] = {}
    names: Counter[str] = Counter()
    for number, entry in enumerate(entries, 1):
        if number > MAX_ENTRIES:
            raise BadInputError(f"{file}: {entry.where}: more than the limit of {MAX_ENTRIES:,} entries")
        # Entries beyond those taken are checked too, since one of them may show that the columns are swapped.
        position = entry.position and _checked(*entry.position, f"{file}: {entry.where}")
        if len(places) == first:
            continue
        name = _tidy(entry.name)
        if position is None:
            notes.append(f"{entry.where} has no position, and is left out")
        elif (earlier := seen.setdefault((name, position), entry.where)) != entry.where:
            notes.append(f"{entry.where} repeats {earlier}, and is left out")
        else:
            unique = _unique(name or f"place-{len(places) + 1}", names)
            if name and unique != name:
                notes.append(f"{entry.where} has a name that is taken, and becomes {quote(unique)}")
            places.append(Place(unique, *position, entry.population() if populations and entry.population else None))
    if not 1 <= len(places) <= MAX_SITES:
        advice = "; take some with --first-sites" if places else ""
        raise BadInputError(f"{file}: expected 1 to {MAX_SITES:,} places, found {len(places):,}{advice}")
    return places, [f"{file}: {note}" for note in notes]


def _checked(lat: float, lon: float, where: str) -> tuple[float, float]:
    if 90 < abs(lat) <= 360 and abs(lon) <= 90:
        raise BadInputError(
            f"{where}: the latitude is {lat:g} and the longitude {lon:g}, so they seem swapped;"
            " latitude comes first in a table without a header, and last in GeoJSON"
        )
    if not abs(lat) <= 90:
        raise BadInputError(f"{where}: expected a latitude from -90 to 90 degrees, found {lat:.10g}")
    if not -180 <= lon <= 360:
        raise BadInputError(f"{where}: expected a longitude from -180 to 360 degrees, found {lon:.10g}")
    return lat, round(lon - 360, 10) if lon > 180 else lon


def _tidy(name: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFC", name).split())
    return "".join(filter(str.isprintable, spaced))[:MAX_NAME_LENGTH].strip()


def _unique(name: str, names: Counter[str]) -> str:
    unique = name
    while unique in names:
        names[name] += 1
        suffix = f" ({names[name]})"
        unique = name[: MAX_NAME_LENGTH - len(suffix)] + suffix
    names[unique] = 1
    return unique


def _words(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title[:80]).lower()))


def _titled(titles: Sequence[str], what: str) -> int | None:
    words = list(map(_words, titles))
    found = (index for pattern in _TITLES[what] for index, title in enumerate(words) if re.fullmatch(pattern, title))
    return next(found, None)


def _degrees(cell: str, hemispheres: str = "NSEW") -> float | None:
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


def _thousands(cells: Sequence[str], decimal_mark: str) -> dict[str, bool]:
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


def _population(cell: str, thousands: Mapping[str, bool], where: str) -> float:
    """A place whose population is not given has none."""
    digits = _digits(cell)
    if digits.lower() in _MISSING or re.fullmatch(_NO_POPULATION, digits):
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


def _from_csv(content: str, file: str, notes: list[str]) -> Iterator[_Entry]:
    delimiter, top, columns = _layout(content, file)
    rows = [row for row in table.rows(content, delimiter, file) if row.line >= top.line]
    has_header = _header_columns(top, []) is not None
    titles = top.cells if has_header else []
    if not has_header:
        notes.append(
            f"no header names them, so column {columns.lat + 1} is taken as latitude and the next as longitude"
            + (f", from line {top.line} on" if top.line > 1 else "")
        )
    elif len(rows) > 1 and all(re.fullmatch(_UNIT, rows[1].cell(each)[:80].lower()) for each in columns[:2]):
        units = rows.pop(1)
        titles = [f"{title} {units.cell(column)}" for column, title in enumerate(titles)]
    placed = [row for row in rows if _degrees(row.cell(columns.lat)) is not None and not _is_comment(row)]
    _check_complete(titles, placed, columns, lambda row: f"{file}: line {row.line}")
    decimal_mark = "," if any("," in row.cell(columns.lat) for row in placed) else "."
    thousands = _thousands([row.cell(columns.population) for row in placed], decimal_mark)
    for row in rows:
        where = f"{file}: line {row.line}"
        cells = row.cell(columns.lat), row.cell(columns.lon)
        if has_header and cells == (top.cell(columns.lat), top.cell(columns.lon)):
            continue
        if _is_comment(row):
            if any(_degrees(cell) is not None for cell in cells):
                notes.append(f"line {row.line} begins with #, and is left out as a comment")
            continue
        if all(cell.lower() in _MISSING for cell in cells) or re.fullmatch(_TOTAL, row.cells[0].lower()):
            yield _Entry(f"line {row.line}", "", None)
            continue
        table.check_width(row, top, file)
        position = (
            _coordinate(cells[0], "latitude", "NS", where),
            _coordinate(cells[1], "longitude", "EW", where),
        )
        people = partial(_population, row.cell(columns.population), thousands, where)
        yield _Entry(
            f"line {row.line}", row.cell(columns.name), position, None if columns.population is None else people
        )


def _is_comment(row: Row) -> bool:
    """#1 and #1 Goonhilly are numbers and names, if more cells follow."""
    return row.cells[0].startswith("#") and not (re.match(r"#\d+( |$)", row.cells[0]) and any(row.cells[1:]))


def _check_complete(titles: Sequence[str], rows: list[Row], columns: _Columns, where: Callable[[Row], str]) -> None:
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
        positive = [row for row in bare if (_degrees(row.cell(column)) or 0) > 0]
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


def _coordinate(cell: str, what: str, hemispheres: str, where: str) -> float:
    if (degrees := _degrees(cell, hemispheres)) is None:
        hint = "" if _degrees(cell) is None else ", so latitude and longitude seem swapped"
        raise BadInputError(f"{where}: expected a {what} in degrees, found {quote(cell)}{hint}")
    return degrees


def _layout(content: str, file: str) -> tuple[str, Row, _Columns]:
    """The delimiter, the header or else the first place, and which column holds what."""
    openings = {delimiter: table.opening(content, delimiter, file) for delimiter in table.DELIMITERS}
    for delimiter, rows in openings.items():
        # A title may speak of latitude and longitude too, so the header is the last such row before the numbers.
        found = None
        for index, row in enumerate(rows):
            if found and _degrees(row.cell(found[2].lat)) is not None:
                break
            if columns := _header_columns(row, rows[index + 1 :]):
                found = delimiter, row, columns
        if found:
            return found
    for delimiter, rows in openings.items():
        if columns := _bare_columns(rows, file):
            top = next(row for row in rows if any(_degrees(row.cell(each)) is not None for each in columns[:2]))
            return delimiter, top, columns
    raise BadInputError(
        f"{file}: line 1: expected GeoJSON, or a table with the columns name, lat and lon"
        " between commas, semicolons or tabs"
    )


def _header_columns(row: Row, below: list[Row]) -> _Columns | None:
    lat, lon, name, population = (_titled(row.cells, what) for what in _TITLES)
    if lat is None or lon is None or lat == lon:
        return None
    return _Columns(lat, lon, _text_column(below, lat, lon) if name is None else name, population)


def _numeric(rows: list[Row], column: int) -> bool:
    return 2 * sum(_degrees(row.cell(column)) is not None for row in rows) > len(rows)


def _holds(rows: list[Row], column: int, pattern: str) -> bool:
    return any(re.search(pattern, row.cell(column)) for row in rows)


def _text_column(rows: list[Row], lat: int, lon: int) -> int | None:
    """Names such as S1 could be angles too."""
    columns = range(max((len(row.cells) for row in rows), default=0))
    filled = (each for each in columns if each not in (lat, lon) and _holds(rows, each, "."))
    return next((each for each in filled if not _numeric(rows, each) or _holds(rows, each, r"^[NSEWnsew]\d")), None)


def _bare_columns(rows: list[Row], file: str) -> _Columns | None:
    """Without a header, latitude and longitude are the first neighbours that both hold fractions, as ids do not."""
    filled = [row for row in rows if sum(map(bool, row.cells)) > 1]
    rows = [row for row in filled if sum(_degrees(cell) is not None for cell in row.cells) > 1]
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
    return _Columns(lat, lat + 1, _text_column(rows, lat, lat + 1), None)


def _members(value: Value, *required: str) -> dict[str, Value]:
    """An object's members, whichever it has beside the required ones."""
    pairs = value.raw if isinstance(value.raw, list) else []
    return value.fields(required, {pair[0] for pair in pairs if isinstance(pair, tuple)})


def _member(members: dict[str, Value], what: str) -> Value | None:
    index = _titled(list(members), what)
    return None if index is None else list(members.values())[index]


def _from_json(top: Value) -> Iterator[_Entry]:
    if isinstance(top.raw, list) and not (top.raw and isinstance(top.raw[0], tuple)):
        items = top.items(MAX_ENTRIES)
        listed = [_members(item) for item in items]
        keys = list(listed[0]) if listed else []
        if columns := _header_columns(Row(0, keys), []):
            cells = ([str(each[key].raw) if key in each else "" for key in keys] for each in listed)
            rows = [Row(*each) for each in enumerate(cells)]
            _check_complete(keys, rows, columns, lambda row: f"{top.file}: {items[row.line].path}")
        for item, members in zip(items, listed, strict=True):
            lat, lon = _member(members, "lat"), _member(members, "lon")
            if lat is None or lon is None:
                item.refuse('expected the keys "name", "lat" and "lon"')
            yield _described(
                item, members, (_json_degrees(lat, "latitude", "NS"), _json_degrees(lon, "longitude", "EW"))
            )
        return
    members = _members(top, "type")
    features = [top] if members["type"].raw == "Feature" else _members(top, "features")["features"].items(MAX_ENTRIES)
    for feature in features:
        members = _members(feature, "geometry")
        has_properties = "properties" in members and members["properties"].raw is not None
        yield _described(
            feature, _members(members["properties"]) if has_properties else {}, _point(members["geometry"])
        )


def _json_degrees(value: Value, what: str, hemispheres: str) -> float:
    if isinstance(value.raw, str):
        return _coordinate(value.raw, what, hemispheres, f"{value.file}: {value.path}")
    return value.number(-360, 360)


def _point(geometry: Value) -> tuple[float, float] | None:
    if geometry.raw is None:
        return None
    if (kind := _members(geometry, "type")["type"]).name() not in ("Point", "MultiPoint"):
        kind.refuse(f'expected a "Point", found {quote(kind.name())}')
    point = _members(geometry, "coordinates")["coordinates"]
    if kind.name() == "MultiPoint":  # GIS programs may save each single point as one.
        [point] = point.items(1, least=1)
    lon, lat, *_ = point.items(4, least=2)
    return lat.number(-360, 360), lon.number(-360, 360)


def _described(item: Value, members: dict[str, Value], position: tuple[float, float] | None) -> _Entry:
    name, people = _member(members, "name"), _member(members, "population")
    population = None
    if people is not None:
        thousands = {",": True} if isinstance(people.raw, str) else {".": False}
        population = partial(_population, str(people.raw), thousands, f"{people.file}: {people.path}")
    shown = name.raw if name is not None else None
    text = shown if isinstance(shown, str) else f"{shown:.15g}" if isinstance(shown, float) else ""
    return _Entry(item.path or "top level", text, position, population)
