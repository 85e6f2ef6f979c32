"""Reads places from CSV, GeoJSON or a JSON list."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from scmptcp import scenario_json
from scmptcp.constellation import table
from scmptcp.constellation.site_cells import MISSING, read_coordinate, read_degrees, read_population, thousands_marks
from scmptcp.constellation.site_columns import check_complete, header_columns, layout, titled_column
from scmptcp.constellation.sites import Place
from scmptcp.constellation.table import Row
from scmptcp.errors import BadInputError
from scmptcp.scenario_contacts import MAX_SITES
from scmptcp.scenario_json import MAX_NAME_LENGTH, Value, quote

MAX_FILE_BYTES = 32 << 20
MAX_ENTRIES = 500_000
_TOTAL = r"((grand )?total|sum|average):?"
_UNIT = r"\D*([°º]|deg|grad|decimal)\D*|\W*(dd|dms|[ns]|[ew]|n/s|e/w|north|south|east|west)\W*"


class _Entry(NamedTuple):
    """A place as the file has it. One without a position has None."""

    where: str
    name: str
    position: tuple[float, float] | None
    population: Callable[[], float] | None = None
    """It is read only if it is wanted."""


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


def _from_csv(content: str, file: str, notes: list[str]) -> Iterator[_Entry]:
    delimiter, top, columns = layout(content, file)
    rows = [row for row in table.rows(content, delimiter, file) if row.line >= top.line]
    has_header = header_columns(top, []) is not None
    titles = top.cells if has_header else []
    if not has_header:
        notes.append(
            f"no header names them, so column {columns.lat + 1} is taken as latitude and the next as longitude"
            + (f", from line {top.line} on" if top.line > 1 else "")
        )
    elif len(rows) > 1 and all(re.fullmatch(_UNIT, rows[1].cell(each)[:80].lower()) for each in columns[:2]):
        units = rows.pop(1)
        titles = [f"{title} {units.cell(column)}" for column, title in enumerate(titles)]
    placed = [row for row in rows if read_degrees(row.cell(columns.lat)) is not None and not _is_comment(row)]
    check_complete(titles, placed, columns, lambda row: f"{file}: line {row.line}")
    decimal_mark = "," if any("," in row.cell(columns.lat) for row in placed) else "."
    thousands = thousands_marks([row.cell(columns.population) for row in placed], decimal_mark)
    for row in rows:
        where = f"{file}: line {row.line}"
        cells = row.cell(columns.lat), row.cell(columns.lon)
        if has_header and cells == (top.cell(columns.lat), top.cell(columns.lon)):
            continue
        if _is_comment(row):
            if any(read_degrees(cell) is not None for cell in cells):
                notes.append(f"line {row.line} begins with #, and is left out as a comment")
            continue
        if all(cell.lower() in MISSING for cell in cells) or re.fullmatch(_TOTAL, row.cells[0].lower()):
            yield _Entry(f"line {row.line}", "", None)
            continue
        table.check_width(row, top, file)
        position = (
            read_coordinate(cells[0], "latitude", "NS", where),
            read_coordinate(cells[1], "longitude", "EW", where),
        )
        people = partial(read_population, row.cell(columns.population), thousands, where)
        yield _Entry(
            f"line {row.line}", row.cell(columns.name), position, None if columns.population is None else people
        )


def _is_comment(row: Row) -> bool:
    """#1 and #1 Goonhilly are numbers and names, if more cells follow."""
    return row.cells[0].startswith("#") and not (re.match(r"#\d+( |$)", row.cells[0]) and any(row.cells[1:]))


def _members(value: Value, *required: str) -> dict[str, Value]:
    """An object's members, whichever it has beside the required ones."""
    pairs = value.raw if isinstance(value.raw, list) else []
    return value.fields(required, {pair[0] for pair in pairs if isinstance(pair, tuple)})


def _member(members: dict[str, Value], what: str) -> Value | None:
    index = titled_column(list(members), what)
    return None if index is None else list(members.values())[index]


def _from_json(top: Value) -> Iterator[_Entry]:
    if isinstance(top.raw, list) and not (top.raw and isinstance(top.raw[0], tuple)):
        items = top.items(MAX_ENTRIES)
        listed = [_members(item) for item in items]
        keys = list(listed[0]) if listed else []
        if columns := header_columns(Row(0, keys), []):
            cells = ([str(each[key].raw) if key in each else "" for key in keys] for each in listed)
            rows = [Row(*each) for each in enumerate(cells)]
            check_complete(keys, rows, columns, lambda row: f"{top.file}: {items[row.line].path}")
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
        return read_coordinate(value.raw, what, hemispheres, f"{value.file}: {value.path}")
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
        population = partial(read_population, str(people.raw), thousands, f"{people.file}: {people.path}")
    shown = name.raw if name is not None else None
    text = shown if isinstance(shown, str) else f"{shown:.15g}" if isinstance(shown, float) else ""
    return _Entry(item.path or "top level", text, position, population)
