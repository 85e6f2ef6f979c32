"""The look of every plot. A policy always has the same colour, marker and dashes, and colour is never the only cue."""

import functools
import itertools
import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp import packages

PACKAGES = ("python3-matplotlib",)

OPTIMUM, BOUND = BEST = "optimum", "bound"
INK, FAINT = "#222222", "#777777"
WIDTH_IN = 9


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str
    dashes: Any


# The colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
_STYLES = {
    OPTIMUM: Style(INK, "_", (0, (4, 2))),
    "utility": Style("#D55E00", "o", "-"),
    "lba-adjust": Style("#0072B2", "s", "-"),
    "lba": Style("#56B4E9", "D", (0, (5, 1.5))),
    "smoc": Style("#009E73", "^", (0, (5, 1.5, 1, 1.5))),
    "disjoint": Style("#CC79A7", "v", (0, (2.5, 1.5))),
    "k-shortest": Style("#E69F00", "P", (0, (3, 1, 1, 1, 1, 1))),
    "ecmp-matched": Style("#882255", "h", (0, (1, 1.2, 4, 1.2))),
    "ecmp": Style("#332288", "X", (0, (1, 1.2))),
    "shortest": Style(FAINT, "<", (0, (1, 2.2))),
}
_SPARE = itertools.cycle([Style("#999933", "*", "-"), Style("#AA4499", ">", "--"), Style("#44AA99", "p", "-.")])

_SETTINGS = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E8E8E8",
    "figure.labelsize": 9,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "lines.linewidth": 1.4,
    "lines.markersize": 5,
}
_DOTS_PER_IN = 120
_PALETTE_COLOURS = 256


@functools.cache
def style(policy: str) -> Style:
    return _STYLES.get(policy) or next(_SPARE)


def ordered(policies: Sequence[str]) -> list[str]:
    """Ours first, then the paper's, then the baselines."""
    return [name for name in _STYLES if name in policies] + [name for name in policies if name not in _STYLES]


def figure(title: str, note: str, height_in: float, rows: int = 1, cols: int = 1, **sharing: Any) -> tuple[Any, Any]:
    """Returns a figure and a flat list of its panels."""
    packages.require(PACKAGES)
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update(_SETTINGS)
    made = Figure(figsize=(WIDTH_IN, height_in), layout="constrained")
    made.set_label(title)
    made.get_layout_engine().set(rect=(0.005, 0.005, 0.99, 0.995 - 0.6 / height_in))
    made.text(0.012, 1 - 0.12 / height_in, title, va="top", fontsize=12, fontweight="bold")
    made.text(0.012, 1 - 0.37 / height_in, note, va="top", color="#555555")
    return made, list(made.subplots(rows, cols, squeeze=False, **sharing).flat)


def panel_each(
    title: str, note: str, policies: Sequence[str], x_label: str, y_label: str
) -> tuple[Any, dict[str, Any]]:
    """A panel for each policy on common axes, for curves that would hide each other."""
    rows = math.ceil(len(policies) / 4)
    made, panels = figure(title, note, 1.3 + 2 * rows, rows, math.ceil(len(policies) / rows), sharex=True, sharey=True)
    for spare in panels[len(policies) :]:
        spare.set_visible(False)
    for panel, policy in zip(panels, policies, strict=False):
        panel.set_title(policy)
    made.supxlabel(x_label)
    made.supylabel(y_label)
    return made, dict(zip(policies, panels, strict=False))


def band(panel: Any, xs: Sequence[float], by_seed: Sequence[Sequence[float]], policy: str, **more: Any) -> None:
    """A curve of medians, shaded from the least to the greatest. The optimum is only a dashed reference."""
    columns, look = list(zip(*by_seed, strict=True)), style(policy)
    medians = [statistics.median(column) for column in columns]
    if policy == OPTIMUM:
        panel.plot(xs, medians, color=look.colour, linestyle=look.dashes, linewidth=1, **more)
        return
    panel.fill_between(xs, [*map(min, columns)], [*map(max, columns)], color=look.colour, alpha=0.22, linewidth=0)
    panel.plot(xs, medians, color=look.colour, **more)


def whiskers(
    panel: Any, xs: Sequence[float], by_x: Sequence[Sequence[float]], look: Style, label: str, **more: Any
) -> None:
    """Marks the median at each x, with a whisker from the least to the greatest."""
    by_x = [each or [math.nan] for each in by_x]
    panel.vlines(xs, [*map(min, by_x)], [*map(max, by_x)], color=look.colour, linewidth=0.9, alpha=0.6)
    drawn = {"color": look.colour, "marker": look.marker, "linestyle": look.dashes, "label": label}
    panel.plot(xs, [*map(statistics.median, by_x)], **drawn | more)


def compare(panel: Any, xs: Sequence[object], by_policy: Mapping[str, Sequence[Sequence[float]]]) -> None:
    """The policies side by side at each x, in the legend's order, under a bar for the optimum."""
    policies = [name for name in by_policy if name != OPTIMUM]
    for place, policy in enumerate(policies):
        shift = 0.76 * ((place + 0.5) / len(policies) - 0.5)
        whiskers(panel, [x + shift for x in range(len(xs))], by_policy[policy], style(policy), policy, linestyle="none")
    if OPTIMUM in by_policy:
        lefts, rights = ([x + side for x in range(len(xs))] for side in (-0.42, 0.42))
        medians = [*map(statistics.median, by_policy[OPTIMUM])]
        panel.hlines(medians, lefts, rights, INK, [style(OPTIMUM).dashes], linewidth=1, label=OPTIMUM, zorder=1)
    panel.set_xticks(range(len(xs)), xs)
    panel.grid(axis="x", visible=False)
    for x in range(1, len(xs), 2):
        panel.axvspan(x - 0.5, x + 0.5, color="#F6F6F6", linewidth=0, zorder=0)
    panel.set_xlim(-0.5, len(xs) - 0.5)
    if panel.get_yscale() == "linear" and panel.dataLim.y1 > 0:
        panel.set_ylim(0, 1.06 * panel.dataLim.y1)


def logarithmic(panel: Any, axis: str) -> None:
    """With plain numbers, since the usual labels are formulas."""
    from matplotlib.ticker import LogFormatter

    class Plain(LogFormatter):  # type: ignore[misc]
        def __call__(self, x: float, pos: int | None = None) -> str:
            return f"{x:g}" if super().__call__(x, pos) else ""

    panel.set(**{f"{axis}scale": "log"})
    getattr(panel, f"{axis}axis").set(major_formatter=Plain(), minor_formatter=Plain(minor_thresholds=(2, 0.5)))


def legend(panel: Any) -> None:
    panel.legend(loc="upper left", bbox_to_anchor=(1.01, 1))


def save(made: Any, file: Path) -> str:
    """Writes a PNG with a palette, which is a third of the size and looks the same."""
    from PIL import Image  # Matplotlib depends on it.

    made.savefig(file, dpi=_DOTS_PER_IN)
    with Image.open(file) as image:
        small = image.convert("RGB").quantize(_PALETTE_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(file, optimize=True)
    return str(file)
