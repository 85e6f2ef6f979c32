"""Tells the formats apart, and reads several files as one schedule."""

from collections.abc import Sequence
from pathlib import Path

from scmptcp import scenario_json
from scmptcp.contacts import ion, tvr
from scmptcp.contacts.schedule import Schedule
from scmptcp.errors import BadInputError

MAX_BYTES = 64 << 20
"""Of all the files together."""


def content(file: str) -> bytes:
    try:
        return scenario_json.read_file(Path(file), file, MAX_BYTES)
    except FileNotFoundError:
        raise BadInputError(f"{file}: no such file") from None


def read(files: Sequence[str], now_ms: int) -> Schedule:
    """`now_ms` is what ION's relative times count from."""
    commands, documents = ion.Reader(now_ms), tvr.Reader()
    by_kind: dict[bool, str] = {}
    size = 0
    for file in files:
        data = content(file)
        if (size := size + len(data)) > MAX_BYTES:
            raise BadInputError(f"{file}: with it the files are larger than the limit of {MAX_BYTES >> 20} MiB")
        # A comment may be in any encoding. Elsewhere, what is replaced is refused with its line.
        text = data.decode("utf-8-sig", "replace")
        if "\0" in text:
            raise BadInputError(f"{file}: not plain text; unpack it, or save it as UTF-8")
        if text.lstrip().startswith("<"):
            raise BadInputError(f"{file}: this is XML; export the schedule in YANG's JSON encoding")
        is_json = text.lstrip().startswith(("{", "["))
        if other := by_kind.get(not is_json):
            raise BadInputError(f"{file}: only one of this and {other} is JSON; give files of one format")
        by_kind[is_json] = file
        if is_json:
            documents.read(scenario_json.read(data, file))
        else:
            commands.read(text, file)
    return (documents if True in by_kind else commands).schedule()
