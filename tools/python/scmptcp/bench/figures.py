"""What the benchmarks share in wording their results."""

import statistics
from collections.abc import Sequence
from typing import Any, Literal


def spread(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def verdict(result: dict[str, Any], figure: str, bound: Literal["at most", "at least"], digits: int = 2) -> str:
    """Says how a figure compares with its entry in the result's `targets`."""
    value, target = result[figure], result["targets"][figure]
    met = value <= target if bound == "at most" else value >= target
    return f"{figure} is {value:.{digits}f}, which {'meets' if met else 'MISSES'} the target of {bound} {target}."
