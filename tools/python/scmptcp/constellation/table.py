"""Text and tables as people and spreadsheets save them."""

import csv
import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scmptcp import scenario_json
from scmptcp.errors import BadInputError

DELIMITERS = "\t;|,"
"""The comma is last, since it also stands in numbers and names."""
_OPENING_ROWS = 100


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def read(file: str, most_bytes: int) -> bytes:
    try:
        return scenario_json.read_file(Path(file), file, most_bytes)
    except FileNotFoundError:
        raise BadInputError(f"{file}: no such file") from None


def first_character(data: bytes) -> bytes:
    """It tells JSON and XML, which their parsers decode, from plain text."""
    return data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]


def text(data: bytes, file: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInputError(f"{file}: line {line}: not valid UTF-8; save it as text or CSV in UTF-8") from None


def rows(content: str, delimiter: str, file: str) -> Iterator[Row]:
    """Those that are not empty, each with the line on which it begins."""
    # The library lets an open quote swallow the rest of the file. It then swallows this added row too.
    found = _rows(f"{content}\nend", delimiter, file)
    last = next(found)
    for row in found:
        yield last
        last = row
    if last.cells != ["end"]:
        raise BadInputError(f"{file}: line {last.line}: a quote is left open")


def _rows(content: str, delimiter: str, file: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInputError(f"{file}: line {line}: {error}; is a quote left open?") from None


def opening(content: str, delimiter: str, file: str) -> list[Row]:
    """The rows among which a header, or the first entry, must be."""
    return list(itertools.islice(_rows(content, delimiter, file), _OPENING_ROWS))


def check_width(row: Row, header: Row, file: str) -> None:
    """A cell too many shifts the rest, which would then be misread."""
    if any(row.cells[len(header.cells) :]):
        raise BadInputError(
            f"{file}: line {row.line}: {len(row.cells)} cells, but line {header.line} has {len(header.cells)};"
            " put quotes around names and numbers that hold a comma"
        )
