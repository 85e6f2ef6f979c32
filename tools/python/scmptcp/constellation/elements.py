"""Reads TLEs, and OMM as XML, JSON or CSV, through the sgp4 library. It needs `flight.FLEET_PACKAGES`."""

import io
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from xml.etree.ElementTree import ParseError

from sgp4 import omm
from sgp4.api import Satrec
from sgp4.io import compute_checksum

from scmptcp import scenario_json
from scmptcp.constellation import table
from scmptcp.constellation.flight import MAX_ELEMENT_BYTES, MAX_ELEMENT_SETS
from scmptcp.errors import BadInputError
from scmptcp.scenario_json import MAX_NAME_LENGTH, quote

J2000 = datetime(2000, 1, 1, 12, tzinfo=UTC)
J2000_JULIAN_DAY = 2_451_545.0

_TLE_LINE = re.compile(r"[12] +[A-Z]?\d{1,5}(?:[A-Z]|  | \d+\.|$)")
_TLE_COLUMNS = 69
_TLE_ANGLE_COLUMNS = (8, 17, 34, 43)
_OMM_RANGES = {
    "MEAN_MOTION": (0.001, 20),
    "ECCENTRICITY": (0, 0.9999),
    "INCLINATION": (0, 180),
    "RA_OF_ASC_NODE": (-360, 360),
    "ARG_OF_PERICENTER": (-360, 360),
    "MEAN_ANOMALY": (-360, 360),
    "BSTAR": (-1000, 1000),
}
# The library wants these, but no position depends on them.
_OMM_UNUSED = dict.fromkeys(
    ("EPHEMERIS_TYPE", "ELEMENT_SET_NO", "REV_AT_EPOCH", "NORAD_CAT_ID", "MEAN_MOTION_DOT", "MEAN_MOTION_DDOT"), "0"
) | {"CLASSIFICATION_TYPE": "U", "OBJECT_ID": ""}
_OMM_MEANINGS = {
    "MEAN_ELEMENT_THEORY": ("SGP4", "SGP/SGP4", "TLE"),
    "REF_FRAME": ("TEME",),
    "TIME_SYSTEM": ("UTC",),
    "CENTER_NAME": ("EARTH",),
}
_SGP4_XP = "4"
_XP_FAULT = "the elements are for SGP4-XP (ephemeris type 4), from which SGP4 would give wrong positions"


@dataclass(frozen=True, eq=False)
class Satellite:
    name: str
    number: str
    """In the catalogue. It may be empty."""
    where: str
    """Its place in the file."""
    model: Any
    """The library's Satrec."""

    @property
    def epoch(self) -> datetime:
        return J2000 + timedelta(days=self.model.jdsatepoch - J2000_JULIAN_DAY + self.model.jdsatepochF)


def read(file: str) -> list[Satellite]:
    satellites: list[Satellite] = []
    for satellite in _parse(table.read(file, MAX_ELEMENT_BYTES), file):
        if len(satellites) == MAX_ELEMENT_SETS:
            raise BadInputError(f"{file}: {satellite.where}: more than the limit of {MAX_ELEMENT_SETS:,} element sets")
        satellites.append(satellite)
    if not satellites:
        raise BadInputError(f"{file}: line 1: found no orbits; expected TLEs, or OMM as XML, JSON or CSV")
    return satellites


def _parse(data: bytes, file: str) -> Iterator[Satellite]:
    first = table.first_character(data)
    if first == b"<":
        records = _xml_records(data, file)
    elif first in (b"[", b"{"):
        records = _json_records(data, file)
    elif re.search("MEAN_MOTION", content := table.text(data, file), re.IGNORECASE):
        records = _csv_records(content, file)
    else:
        return _from_tles(content, file)
    return (_from_omm(fields, where, file) for where, fields in records)


def _satellite(name: str, number: str, where: str, model: Satrec) -> Satellite:
    name, number = ("".join(filter(str.isprintable, text)).strip()[:MAX_NAME_LENGTH] for text in (name, number))
    return Satellite(name or number or where, number, where, model)


def _from_tles(content: str, file: str) -> Iterator[Satellite]:
    name, pending = "", None
    for number, raw in enumerate(io.StringIO(content, newline=None), 1):
        if not (line := raw.replace("\N{NO-BREAK SPACE}", " ").strip()) or line.startswith("#"):
            continue
        kind = line[0] if _TLE_LINE.match(line) and len(line) > len("1 12345") else None
        if pending and kind != "2":
            break
        if kind is None:
            name = line.removeprefix("0 ")
        elif kind == "1":
            pending = number, _tle_line(line, f"{file}: line {number}")
        elif pending:
            model = _tle_model(pending[1], _tle_line(line, f"{file}: line {number}"), f"{file}: line {pending[0]}")
            yield _satellite(name, str(model.satnum), f"line {pending[0]}", model)
            name, pending = "", None
        else:
            raise BadInputError(f"{file}: line {number}: the second line of a TLE has no first line before it")
    if pending:
        raise BadInputError(f"{file}: line {pending[0]}: the first line of a TLE has no second line after it")


def _tle_line(line: str, where: str) -> str:
    if len(line) < _TLE_COLUMNS or not line.isascii():
        raise BadInputError(
            f"{where}: expected a TLE's {_TLE_COLUMNS} ASCII characters, found {len(line)}; was it cut, or respaced?"
        )
    if (given := line[_TLE_COLUMNS - 1]) != (computed := str(compute_checksum(line))):
        raise BadInputError(
            f"{where}: wrong checksum: the line ends in {quote(given)}, but its digits give {computed};"
            " it was damaged or edited"
        )
    return line[:_TLE_COLUMNS]


def _tle_model(first: str, second: str, where: str) -> Satrec:
    if first[2:7] != second[2:7]:
        raise BadInputError(f"{where}: this line is of object {quote(first[2:7])}, the next of {quote(second[2:7])}")
    if first[62] == _SGP4_XP:
        raise BadInputError(f"{where}: {_XP_FAULT}")
    try:
        # Generators such as Hypatia's give an angle more decimals, which moves the point that the library looks for.
        for at in _TLE_ANGLE_COLUMNS:
            if second[at + 3] != ".":
                second = f"{second[:at]}{float(second[at : at + 8]):8.4f}{second[at + 8 :]}"
        return Satrec.twoline2rv(first, second)
    except (ValueError, ArithmeticError, TypeError):
        raise BadInputError(
            f"{where}: a field of this TLE, here or on its second line, is out of its columns, or no number"
        ) from None


_Records = Iterator[tuple[str, Mapping[str, object]]]


def _xml_records(data: bytes, file: str) -> _Records:
    number = 0
    try:
        for number, fields in enumerate(omm.parse_xml(io.BytesIO(data.lstrip())), 1):
            yield f"object {number}", fields
    except (ParseError, LookupError, ValueError) as error:
        raise BadInputError(f"{file}: not valid XML: {error}") from None
    except (AttributeError, TypeError):
        raise BadInputError(f"{file}: object {number + 1}: expected metadata, meanElements and tleParameters") from None


def _json_records(data: bytes, file: str) -> _Records:
    scenario_json.read(data, file)  # It words the errors.
    top = json.loads(data, parse_int=str, parse_float=str)
    for number, item in enumerate(top if isinstance(top, list) else [top], 1):
        if not isinstance(item, dict):
            raise BadInputError(f"{file}: object {number}: expected an object with the keys of an OMM")
        yield f"object {number}", item


def _csv_records(content: str, file: str) -> _Records:
    for delimiter in table.DELIMITERS:
        for header in table.opening(content, delimiter, file):
            if "MEAN_MOTION" in (keys := [cell.upper() for cell in header.cells]):
                for row in table.rows(content, delimiter, file):
                    is_note = row.cells[0].startswith("#") or not any(row.cells[1:])
                    if row.line > header.line and row.cells != header.cells and not is_note:
                        table.check_width(row, header, file)
                        yield f"line {row.line}", dict(zip(keys, row.cells, strict=False))
                return


def _from_omm(record: Mapping[str, object], where: str, file: str) -> Satellite:
    given = {key.upper(): text for key, raw in record.items() if raw is not None and (text := str(raw).strip())}
    name = given.get("OBJECT_NAME", "")
    place = f"{file}: {where}" + (f" ({quote(name)})" if name else "")
    for key in ("EPOCH", *_OMM_RANGES):
        if key not in given:
            raise BadInputError(f"{place}: {key} is missing, which an OMM for SGP4 must have")
    for key, known in _OMM_MEANINGS.items():
        if given.get(key, known[0]).upper() not in known:
            raise BadInputError(f"{place}: {key}: expected {known[0]}, found {quote(given[key])}")
    if given.get("EPHEMERIS_TYPE") == _SGP4_XP:
        raise BadInputError(f"{place}: {_XP_FAULT}")
    numbers = {key: _number(given[key], *limits, f"{place}: {key}") for key, limits in _OMM_RANGES.items()}
    model = Satrec()
    try:
        omm.initialize(model, {**_OMM_UNUSED, **numbers, "EPOCH": _epoch(given["EPOCH"], place)})
    except (ValueError, ArithmeticError, TypeError):
        raise BadInputError(f"{place}: these elements make no orbit") from None
    return _satellite(name, given.get("NORAD_CAT_ID", ""), where, model)


def _number(text: str, least: float, most: float, place: str) -> float:
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        raise BadInputError(f"{place}: expected a number from {least:g} to {most:g}, found {quote(text)}")
    return number


def _epoch(text: str, place: str) -> str:
    """The standard allows several spellings, of which the library reads one. Without seconds it is 400 km off."""
    try:
        if by_day := re.fullmatch(r"(\d{4}-\d{3})(T.*)", text):
            text = f"{datetime.strptime(by_day[1], '%Y-%j'):%Y-%m-%d}{by_day[2]}"
        epoch = datetime.fromisoformat(text)
    except ValueError:
        epoch = None
    if epoch is None or not re.search(r"\d\d:\d\d:\d\d", text) or not 1957 <= epoch.year < 2200:
        raise BadInputError(f"{place}: EPOCH: expected a time such as 2026-05-30T14:55:30.601, found {quote(text)}")
    return f"{epoch.astimezone(UTC) if epoch.tzinfo else epoch:%Y-%m-%dT%H:%M:%S.%f}"
