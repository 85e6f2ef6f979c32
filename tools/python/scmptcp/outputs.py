"""Writes the files that commands make from others' files: scenarios, and what goes beside them."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scmptcp import scenario
from scmptcp.errors import BadInputError


def _laid_out(value: object, indent: str = "") -> str:
    """JSON with one entry on each line, which is small and still easy to search."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if not any(isinstance(part, dict | list) for part in parts):
        return json.dumps(value, ensure_ascii=False)
    keys = [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(parts)
    lines = ",\n".join(f"{indent} {key}{_laid_out(part, indent + ' ')}" for key, part in zip(keys, parts, strict=True))
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{lines}\n{indent}{closing}"


def encoded(document: dict[str, Any], path: Path, advice: str) -> bytes:
    """`advice` tells the user how to make a file smaller that no command could read again."""
    data = f"{_laid_out(document)}\n".encode()
    if len(data) > scenario.MAX_FILE_BYTES:
        raise BadInputError(f"{path}: would be larger than the limit of {scenario.MAX_FILE_BYTES >> 20} MiB; {advice}")
    return data


def spare_inputs(paths: Iterable[Path], inputs: Iterable[str | None]) -> None:
    """Refuses to go on if an output is one of the inputs, under whatever name or link."""
    existing = [path for path in paths if os.path.exists(path)]
    for file in inputs:
        if file is not None and os.path.exists(file) and any(path.samefile(file) for path in existing):
            raise BadInputError(f"{file}: the output would overwrite this input; name another file with --out")


def write(path: Path, data: bytes) -> dict[str, Any]:
    """Returns what --json says of the file."""
    try:
        path.write_bytes(data)
    except OSError as error:
        raise BadInputError(f"{path}: cannot be written: {error.strerror}") from None
    return {"file": str(path), "bytes": len(data)}


def write_scenario(
    document: dict[str, Any], path: Path, inputs: Iterable[str | None], advice: str
) -> tuple[scenario.Scenario, dict[str, Any]]:
    """Writes nothing unless the document is a valid scenario."""
    spare_inputs([path], inputs)
    data = encoded(document, path, advice)
    return scenario.parse(data, str(path)), write(path, data)
