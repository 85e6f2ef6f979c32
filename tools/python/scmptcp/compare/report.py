"""A comparison's tables and plots, as text and as one HTML page that needs no other file."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from scmptcp.experiments import plots, tables


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """So many columns are text, and the rest figures."""


@dataclass(frozen=True)
class Plot:
    suffix: str
    """Of its PNG's name."""
    figure: Any


Part = str | Table | Plot
"""Text is a paragraph or, after "## ", a heading."""

_HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 1080px; margin: 2em auto;
  padding: 0 1em; overflow-wrap: break-word }
div { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .3em .7em; border-bottom: 1px solid #ddd; text-align: right }
td { white-space: nowrap }
.label { text-align: left }
img { max-width: 100%; margin: 1em 0 }
</style>"""


def text(parts: Sequence[Part]) -> str:
    shown = (each for each in parts if not isinstance(each, Plot))
    return "\n\n".join(
        each if isinstance(each, str) else tables.markdown(each.header, each.rows, each.labels) for each in shown
    )


def write(title: str, parts: Sequence[Part], stem: Path) -> tuple[str, list[str]]:
    """Returns the page's file, and those of the plots."""
    lines, pictures = [_HEAD, f"<title>{escape(title)}</title><h1>{escape(title)}</h1>"], []
    for each in parts:
        if isinstance(each, Plot):
            pictures.append(plots.save(each.figure, Path(f"{stem}{each.suffix}.png")))
            data = base64.b64encode(Path(pictures[-1]).read_bytes()).decode()
            lines.append(f'<img alt="{escape(each.figure.get_label())}" src="data:image/png;base64,{data}">')
        elif isinstance(each, Table):
            rows = [_row("th", each.header, each.labels), *(_row("td", row, each.labels) for row in each.rows)]
            lines += ["<div><table>", *rows, "</table></div>"]
        else:
            lines.append(f"<h2>{escape(each[3:])}</h2>" if each.startswith("## ") else f"<p>{escape(each)}</p>")
    page = Path(f"{stem}.html")
    page.write_text("\n".join([*lines, "</html>\n"]), "utf-8", "replace")
    return str(page), pictures


def _row(tag: str, cells: Sequence[str], labels: int) -> str:
    looks = [' class="label"'] * labels + [""] * (len(cells) - labels)
    plain = (escape(cell.replace("`", "")) for cell in cells)
    return "<tr>" + "".join(f"<{tag}{look}>{cell}</{tag}>" for look, cell in zip(looks, plain, strict=True))
