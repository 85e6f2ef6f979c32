"""The paper's figures 5 and 6: hosts on switches 2, 6 and 10 of a 4 x 4 lattice send to hosts on 4, 8 and 12."""

from collections.abc import Sequence
from typing import Any

from scmptcp.compare import runs, views
from scmptcp.compare.command import Comparison
from scmptcp.compare.report import Part, Plot
from scmptcp.compare.runs import Run
from scmptcp.experiments import generators
from scmptcp.sim.runner import Job

_COUNTS = (5, 10, 15, 20, 25, 30)


def full_load(asked: Comparison, seed: int, count: int = _COUNTS[-1]) -> list[Job]:
    return asked.jobs(generators.parsed(generators.paper(seed, count), f"paper-{count}"), seed)


def every_load(asked: Comparison, seed: int) -> list[Job]:
    return [job for count in _COUNTS for job in full_load(asked, seed, count)]


def totals(played: Sequence[Run], source: str) -> tuple[dict[str, Any], list[Part]]:
    grid = runs.by_scenario(played, lambda run: run.figures["totalMbps"])
    title = "Total throughput as connections are added (the paper's figure 5)"
    return {"connections": _COUNTS, "totalMbps": grid}, [
        views.grid("Total, Mbit/s", [f"{count} connections" for count in _COUNTS], grid),
        Plot("", views.sweep(title, source, "Connections", _COUNTS, {"Total throughput, Mbit/s": grid})),
    ]


def distribution(played: Sequence[Run], source: str) -> tuple[dict[str, Any], list[Part]]:
    title = f"Distribution of throughput over {_COUNTS[-1]} connections (the paper's figure 6)"
    fields = {"connections": _COUNTS[-1], "mbpsByConnection": runs.by_policy(played, lambda run: run.mbps)}
    return fields, [views.summary(played, runs.RATES), Plot("", views.distribution(title, source, played))]
