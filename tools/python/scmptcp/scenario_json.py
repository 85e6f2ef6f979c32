"""Strict reading of a JSON document, with errors that name the file, the place and the cause."""

import difflib
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from scmptcp.errors import BadInputError

MAX_NAME_LENGTH = 64


class _Pairs(list[tuple[str, object]]):
    """An object as it was written, duplicate keys included."""


def quote(text: str) -> str:
    """Makes outside text short, and safe to show on a terminal."""
    shown = text if len(text) <= MAX_NAME_LENGTH else text[:MAX_NAME_LENGTH] + "..."
    return json.dumps(shown, ensure_ascii=not shown.isprintable())


def suggest(word: str, choices: Iterable[str]) -> str:
    """Returns a question that offers the closest choice, or nothing if none is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word[: 2 * MAX_NAME_LENGTH].casefold(), by_folded, n=1)
    return f"; did you mean {quote(by_folded[close[0]])}?" if close else ""


@dataclass(frozen=True)
class Value:
    """A JSON value that knows where it was written."""

    raw: object
    file: str
    path: str = ""

    def refuse(self, cause: str) -> NoReturn:
        raise BadInputError(f"{self.file}: {self.path or 'top level'}: {cause}")

    def _expected(self, what: str) -> NoReturn:
        if isinstance(self.raw, list):
            found = "an object" if isinstance(self.raw, _Pairs) else "a list"
        elif isinstance(self.raw, str):
            found = f"the text {quote(self.raw)}"
        else:
            found = json.dumps(self.raw).removesuffix(".0")
        self.refuse(f"expected {what}, found {found}")

    def fields(self, required: Collection[str], optional: Collection[str] = ()) -> dict[str, "Value"]:
        if not isinstance(self.raw, _Pairs):
            self._expected("an object")
        known = [*required, *optional]
        fields: dict[str, Value] = {}
        for key, raw in self.raw:
            if key not in known:
                self.refuse(f"unknown key {quote(key)}" + (suggest(key, known) or f"; use {', '.join(known)}"))
            if key in fields:
                self.refuse(f"the key {quote(key)} appears twice")
            fields[key] = Value(raw, self.file, f"{self.path}.{key}" if self.path else key)
        for key in required:
            if key not in fields:
                self.refuse(f"the key {quote(key)} is missing")
        return fields

    def is_object(self) -> bool:
        return isinstance(self.raw, _Pairs)

    def members(self) -> list[tuple[str, "Value"]]:
        """Of an object whose keys are not known beforehand, duplicates included."""
        if not isinstance(self.raw, _Pairs):
            self._expected("an object")
        prefix = f"{self.path}." if self.path else ""
        return [
            (key, Value(raw, self.file, prefix + (key if key.isprintable() else quote(key)))) for key, raw in self.raw
        ]

    def items(self, most: int, least: int = 1) -> list["Value"]:
        if not isinstance(self.raw, list) or isinstance(self.raw, _Pairs):
            self._expected("a list")
        if not least <= len(self.raw) <= most:
            self.refuse(f"expected {least} to {most:,} entries, found {len(self.raw):,}")
        return [Value(raw, self.file, f"{self.path}[{index}]") for index, raw in enumerate(self.raw)]

    def number(self, least: float, most: float) -> float:
        # NaN fails every comparison, so it is refused here too.
        if not isinstance(self.raw, float) or not least <= self.raw <= most:
            self._expected(f"a number from {least:g} to {most:,.10g}")
        return self.raw

    def integer(self, least: int, most: int) -> int:
        if not isinstance(self.raw, float) or not least <= self.raw <= most or not self.raw.is_integer():
            self._expected(f"a whole number from {least} to {most:,}")
        return int(self.raw)

    def boolean(self) -> bool:
        if not isinstance(self.raw, bool):
            self._expected("true or false, without quotes")
        return self.raw

    def name(self) -> str:
        raw = self.raw
        if not isinstance(raw, str) or not 1 <= len(raw) <= MAX_NAME_LENGTH or not raw.isprintable():
            self._expected(f"a name in quotes, of 1 to {MAX_NAME_LENGTH} printable characters")
        if raw != raw.strip():
            self._expected("a name with no space at either end")
        return raw


def _syntax_cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("}", "]")) and before.endswith(","):
        return "JSON allows no comma before a closing bracket"
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if rest.startswith(("'", "\N{LEFT DOUBLE QUOTATION MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}")):
        return 'JSON needs plain double quotes (")'
    if not rest.strip():
        return "the file ends too early" if before else "the file is empty"
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"{cause[0].lower()}{cause[1:]} at {quote(rest[:20])}"


def read_file(path: Path, file: str, most_bytes: int) -> bytes:
    """Errors call it `file`. FileNotFoundError is left to the caller, who may know what was meant."""
    try:
        with path.open("rb") as stream:
            data = stream.read(most_bytes + 1)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise BadInputError(f"{file}: cannot be read: {error.strerror}") from None
    if len(data) > most_bytes:
        raise BadInputError(f"{file}: larger than the limit of {most_bytes >> 20} MiB")
    return data


def read(data: bytes, file: str) -> Value:
    """Parses UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Every number becomes a float."""
    try:
        return Value(json.loads(data, object_pairs_hook=_Pairs, parse_int=float), file)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise BadInputError(f"{file}: line {line}: not valid {error.encoding.upper()}; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise BadInputError(f"{file}: line {error.lineno}, column {error.colno}: {_syntax_cause(error)}") from None
    except RecursionError:
        raise BadInputError(f"{file}: top level: brackets are nested too deeply") from None
