"""What the benchmarks share in judging and wording their results."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Bound = Literal["at most", "at least"]


@dataclass(frozen=True)
class Verdict:
    """How one figure compares with its target."""

    figure: str
    met: bool
    text: str


def spread(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def judged(figure: str, value: float, met: bool, target: str, digits: int = 2) -> Verdict:
    words = f"{figure} is {value:.{digits}f}, which {'meets' if met else 'MISSES'} the target of {target}."
    return Verdict(figure, met, words)


def verdict(result: dict[str, Any], figure: str, bound: Bound, digits: int = 2) -> Verdict:
    """Judges a figure by its entry in the result's `targets`, or by the result's only `target`."""
    value, target = result[figure], result["targets"][figure] if "targets" in result else result["target"]
    met = value <= target if bound == "at most" else value >= target
    return judged(figure, value, met, f"{bound} {target}", digits)


def measured_verdicts(result: dict[str, Any], bound: Bound) -> list[Verdict]:
    """Judges each of the result's `targets`, except those whose part of the benchmark did not run."""
    return [verdict(result, figure, bound) for figure in result["targets"] if result.get(figure) is not None]


def said(verdicts: Iterable[Verdict]) -> list[str]:
    return [each.text for each in verdicts]
