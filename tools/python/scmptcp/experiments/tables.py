"""Tables that read well both on a terminal and as Markdown."""

import math
import statistics
from collections.abc import Iterable, Sequence

from scmptcp.experiments.plots import BEST


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns are text, and the rest figures."""
    lines = [[cell.replace("|", "\\|") for cell in line] for line in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (width - 1) + ("-" if place < labels else ":") for place, width in enumerate(widths)])

    def padded(line: Sequence[str]) -> list[str]:
        return [(cell.ljust if place < labels else cell.rjust)(widths[place]) for place, cell in enumerate(line)]

    return "\n".join(f"| {' | '.join(padded(line))} |" for line in lines)


def spread(values: Sequence[float], form: str = ".1f") -> str:
    """The median, with the least and the greatest if they show a difference."""
    picked = (pick(values) for pick in (statistics.median, min, max))
    median, least, most = (format(each, form) if math.isfinite(each) else "never" for each in picked)
    return median if least == most else f"{median} ({least} to {most})"


def name(policy: str) -> str:
    return policy if policy in BEST else f"`{policy}`"


def subflows(count: int) -> str:
    return "1 subflow" if count == 1 else f"{count} subflows"
