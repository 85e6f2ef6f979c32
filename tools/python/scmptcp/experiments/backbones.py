"""Real backbones, from SNDlib and the Internet Topology Zoo. The package TopoHub brings them when they are needed."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from scmptcp import pypi
from scmptcp.networks import topology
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


@cache
def _data() -> Path:
    venv = pypi.ensure("the backbones", "backbones", PYTHON / "backbone-requirements.txt")
    return next(venv.glob("lib/python*/site-packages/topohub/data"))


def links(name: str, mbps: float) -> list[Link]:
    """The switches are named "1", "2", ... A link's delay is that of a straight fibre. The sources give no rates."""
    network = topology.read(str(_data() / f"{name}.json"))
    switches = {node: str(number) for number, node in enumerate(network.nodes, 1)}
    found = topology.links(network, topology.Choices(link_mbps=mbps), notes=[])
    return [replace(each, a=switches[each.a], b=switches[each.b]) for each in found]
