"""The CSV files. They grow with each run, so they outlast whatever ends a comparison."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scmptcp import completion
from scmptcp.compare import runs
from scmptcp.compare.runs import Run
from scmptcp.errors import BadInputError, LauncherError
from scmptcp.experiments import matched

_RANKS = [(what, f"p{percent}") for what in ("timeS", "slowdown") for percent in completion.PERCENTILES]
_WHICH = ("scenario", "policy", "seed")
_COLUMNS = {
    "runs": [*runs.RATES, *runs.WORK, "bestMbps", "valid"],
    "connections": ["name", "from", "to", "startS", "sizeBytes", "mbps", "completionS", "subflows"],
    "sizes": ["aboveBytes", "upToBytes", "count", "unfinished", *(f"{what}.{rank}" for what, rank in _RANKS)],
}


def _inert(cell: object) -> object:
    """Spreadsheets run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LauncherError(f"{error.filename or '--out'}: cannot be written: {error.strerror}") from None


class Sheets:
    def __init__(self, stem: Path) -> None:
        self.stem = stem
        self.files: dict[str, str] = {}

    def spare_others(self) -> None:
        """Refuses to replace a file that no comparison wrote, such as the scenario's own table of sizes."""
        for file in filter(Path.is_file, map(self._file, _COLUMNS)):
            with writing(), file.open(encoding="utf-8-sig", errors="replace") as old:
                if not ",".join(_WHICH).startswith(old.read(len(",".join(_WHICH)))):
                    raise BadInputError(f"--out: {file} is no comparison's, and would be lost; choose another folder")

    def _file(self, kind: str) -> Path:
        return Path(f"{self.stem}-{kind}.csv")

    def add(self, run: Run, result: dict[str, Any], best: Run | None, valid: bool) -> None:
        self._append(
            "runs", run, [run.figures | {"bestMbps": best and best.figures["geometricMeanMbps"], "valid": valid}]
        )
        connections = [
            {
                **each,
                "from": given.sender_site or " ".join(given.sender),
                "to": given.receiver_site or " ".join(given.receiver),
                "startS": given.start_s,
                "sizeBytes": given.size_bytes,
                "mbps": None if given.size_bytes else each["mbps"],
                "subflows": matched.subflows(each),
            }
            for given, each in zip(run.job.scenario.connections, result["connections"], strict=True)
        ]
        self._append("connections", run, connections)
        if run.completion:
            sizes = run.completion["bySize"]
            self._append("sizes", run, [each | {f"{a}.{b}": each[a][b] for a, b in _RANKS} for each in sizes])

    def _append(self, kind: str, run: Run, rows: Iterable[dict[str, Any]]) -> None:
        file, begun = str(self._file(kind)), kind in self.files
        lines = [] if begun else [[*_WHICH, *_COLUMNS[kind]]]
        which = (run.job.scenario.file, run.job.policy, run.job.seed)
        # Without the byte-order mark, Excel garbles names such as Tromsø.
        with writing(), open(file, "a" if begun else "w", encoding="utf-8-sig", errors="replace", newline="") as out:
            self.files[kind] = file
            csv.writer(out).writerows([*lines, *(map(_inert, (*which, *map(row.get, _COLUMNS[kind]))) for row in rows)])
