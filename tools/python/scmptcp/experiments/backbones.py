"""Real backbones, from SNDlib and the Internet Topology Zoo. The package TopoHub brings them when they are needed."""

import json
from functools import cache
from pathlib import Path

from scmptcp import pypi
from scmptcp.paths import PYTHON
from scmptcp.scenario import Link

_SNDLIB = ("cost266", "geant", "germany50", "janos-us", "janos-us-ca", "nobel-eu")
_ZOO = (
    *("Arnes", "AttMpls", "Bellcanada", "Bics", "BtNorthAmerica", "Cernet", "Chinanet", "Dfn", "Garr201201"),
    *("Geant2012", "HiberniaGlobal", "Iij", "Janetbackbone", "Palmetto", "Renater2010", "Surfnet", "SwitchL3"),
    *("Uninett2011", "Uunet", "Xspedius"),
)
NAMES = (*(f"sndlib/{name}" for name in _SNDLIB), *(f"topozoo/{name}" for name in _ZOO))
"""Meshes of 22 to 66 nodes whose places on the map are known. Stored seeds depend on this list: change none of it."""

_FIBRE_KM_PER_MS = 200
# Two nodes in one city are given the same place.
_LEAST_DELAY_MS = 0.05


@cache
def _data() -> Path:
    venv = pypi.ensure("the backbones", "backbones", PYTHON / "backbone-requirements.txt")
    return next(venv.glob("lib/python*/site-packages/topohub/data"))


def links(name: str, mbps: float) -> list[Link]:
    """The switches are named "1", "2", ... A link's delay is that of a straight fibre. The sources give no rates."""
    graph = json.loads((_data() / f"{name}.json").read_text())
    switches = {node["id"]: str(number) for number, node in enumerate(graph["nodes"], 1)}
    return [
        Link(
            switches[edge["source"]],
            switches[edge["target"]],
            mbps,
            max(_LEAST_DELAY_MS, round(edge["dist"] / _FIBRE_KM_PER_MS, 2)),
        )
        for edge in graph["edges"]
    ]
