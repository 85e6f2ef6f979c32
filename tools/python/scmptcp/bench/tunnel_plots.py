"""The plots of bench tunnel."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scmptcp.experiments import plots

_TUNNEL = plots.Style("#D55E00", "o", "-")
_BEST = plots.Style(plots.FAINT, "<", (0, (1, 2.2)))
_SPLITS = {"2:1": plots.Style("#0072B2", "s", (0, (5, 1.5))), "1:1": plots.Style("#009E73", "^", (0, (5, 1.5, 1, 1.5)))}
_THESIS = plots.Style("#0072B2", "D", "none")


def draw(result: dict[str, Any], folder: Path) -> list[str]:
    parts, files = result["parts"], []
    note = f"One {result['congestionControl']} flow of a host without MPTCP, over {result['seconds']} s."
    paper = f"{note} A fixed link of 10 Mbit/s and a cellular one of 5."
    if part := parts.get("delay"):
        labels = [f"{each['rttMs'][1]:g}" for each in part]
        made = _sweep("Bonding links of unequal delay", paper, part, labels, "Cellular round trip, ms (fixed: 50)")
        files.append(plots.save(made, folder / "tunnel-delay.png"))
    if part := parts.get("loss"):
        labels = [f"{each['lossPercent'][0]:g}" for each in part]
        made = _sweep("Bonding with a lossy link", paper, part, labels, "Loss on the fixed link, %")
        files.append(plots.save(made, folder / "tunnel-loss.png"))
    if part := parts.get("pairs"):
        files.append(plots.save(_pairs(note, part), folder / "tunnel-pairs.png"))
    return files


def _best_alone(compared: dict[str, Any]) -> Any:
    return max(compared["alone"], key=lambda alone: alone["mbps"])


def _curve(panel: Any, values: Sequence[float | None], look: plots.Style, label: str, **more: Any) -> None:
    drawn = {"color": look.colour, "marker": look.marker, "linestyle": look.dashes, "label": label}
    panel.plot([math.nan if value is None else value for value in values], **drawn | more)


def _sweep(title: str, note: str, part: list[dict[str, Any]], labels: list[str], x_label: str) -> Any:
    made, panels = plots.figure(title, note, 3.7, cols=2)
    for panel, field, heading in zip(
        panels, ("mbps", "pingMs"), ("Goodput, Mbit/s", "Median ping under that load, ms"), strict=True
    ):
        _curve(panel, [each["tunnel"][field] for each in part], _TUNNEL, "tunnel", zorder=3)
        for ratio, look in _SPLITS.items():
            _curve(panel, [each["split"][ratio][field] for each in part], look, f"split {ratio}")
        _curve(panel, [_best_alone(each)[field] for each in part], _BEST, "better link alone")
        panel.set_xticks(range(len(part)), labels)
        panel.set(title=heading, xlabel=x_label, ylim=(0, 1.08 * panel.dataLim.y1))
    plots.legend(panels[1])
    return made


def _pairs(note: str, part: list[dict[str, Any]]) -> Any:
    note += " The thesis ran plain MPTCP on real links."
    made, (benefit, latency) = plots.figure("Bonding satellite and mobile links", note, 5.4, rows=2, sharex=True)
    _curve(benefit, [each["benefit"] for each in part], _TUNNEL, "tunnel", linestyle="none", zorder=3)
    _curve(benefit, [each["thesisBenefit"] for each in part], _THESIS, "Axelzon and Norman", fillstyle="none")
    benefit.set_yticks([-1, 0, 1, 2], ["-1: nothing", "0: worse link", "1: better link", "2: their sum"])
    benefit.set(title="Aggregation benefit", ylim=(-1.1, 0.2 + max(2, benefit.dataLim.y1)))
    _curve(latency, [each["tunnel"]["pingMs"] for each in part], _TUNNEL, "tunnel", linestyle="none", zorder=3)
    _curve(latency, [_best_alone(each)["pingMs"] for each in part], _BEST, "better link alone", linestyle="none")
    latency.set(title="Median ping under that load, ms", ylim=(0, 1.08 * latency.dataLim.y1))
    latency.set_xticks(range(len(part)), [f"{'/'.join(each['links']).upper()}\n{each['direction']}" for each in part])
    for panel in (benefit, latency):
        plots.legend(panel)
    return made
