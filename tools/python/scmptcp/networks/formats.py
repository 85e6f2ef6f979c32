"""Reads GML, GraphML and node-link JSON through NetworkX.

Each is read as a multigraph whatever it declares, since NetworkX would otherwise refuse parallel edges or lose them.
"""

import json
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import ParseError, tostring
from xml.parsers.expat import ErrorString

import networkx
from defusedxml import DefusedXmlException, ElementTree

from scmptcp import scenario_json
from scmptcp.errors import BadInputError
from scmptcp.networks.published import Edge, Published, tidied
from scmptcp.scenario_json import quote

_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"
_GRAPHML_TAGS = ("graphml", "key", "default", "graph", "node", "edge", "hyperedge", "data")
_GML_TOKEN = re.compile(r'"[^"]*"|#.*|(?P<graph>\bgraph\s*\[)|(?<![\w.])(?P<whole>\d+)(?=[eE][+-]?\d)')
_LONGEST_CAUSE = 200
_TOPOHUB = "https://github.com/piotrjurkiewicz/topohub"


def parse(data: bytes, file: str) -> Published:
    """The content tells the format, not the file's name."""
    first = data.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1]
    reader = {b"<": _graphml, b"{": _node_link, b"[": _node_link}.get(first, _gml)
    try:
        with warnings.catch_warnings(action="ignore"):
            graph = reader(data, file)
    except networkx.NetworkXError as error:
        raise BadInputError(f"{file}: {_cause(str(error))}") from None
    except RecursionError:
        raise BadInputError(f"{file}: its parts are nested too deeply") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # NetworkX trusts the shape of what it has parsed, as in "node 5" for "node [ id 5 ]".
        raise BadInputError(f"{file}: not laid out as a graph of nodes and edges: {_cause(str(error))}") from None
    _check_ids([str(node) for node in graph], [], file)
    node_default, edge_default = (graph.graph.get(key) for key in ("node_default", "edge_default"))
    return Published(
        file,
        tidied(graph.graph),
        {str(node): _over(node_default, each) for node, each in graph.nodes(data=True)},
        [Edge(str(a), str(b), _over(edge_default, each)) for a, b, each in graph.edges(data=True)],
        graph.is_directed(),
    )


def _over(defaults: object, attributes: dict[str, Any]) -> dict[str, Any]:
    return tidied(defaults if isinstance(defaults, dict) else {}) | tidied(attributes)


def _cause(message: str) -> str:
    """NetworkX's words, which may quote the file, made short and safe to show."""
    place = ""
    if found := re.search(r" at \((\d+), \d+\)$", message):
        place, message = f"line {found[1]}: ", message[: found.start()]
    return place + "".join(each if each.isprintable() else " " for each in message[:_LONGEST_CAUSE])


def _check_ids(nodes: Sequence[str], ends: Sequence[tuple[str, str]], file: str) -> None:
    """NetworkX would merge two nodes of one id, and make up a node for a mistyped end."""
    uses = Counter(nodes)
    for node, count in uses.items():
        if count > 1:
            raise BadInputError(f"{file}: {count:,} nodes have the id {quote(node)}")
    for source, target in ends:
        for end in (source, target):
            if end not in uses:
                place = f"the edge from {quote(source)} to {quote(target)}"
                raise BadInputError(f"{file}: {place}: no node has the id {quote(end)}")


def _gml(data: bytes, file: str) -> Any:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInputError(f"{file}: line {line}: not valid UTF-8; save it as UTF-8 text") from None
    if not any(token["graph"] for token in _GML_TOKEN.finditer(text)):
        if '"nodes"' in text or not text.strip():
            scenario_json.read(data, file)  # It names what stands before the JSON, or that there is nothing.
        raise BadInputError(f"{file}: not GML, GraphML or node-link JSON{_other_source(data)}")
    return networkx.parse_gml(_GML_TOKEN.sub(_mended, text), label=None)


def _mended(token: re.Match[str]) -> str:
    if token["graph"]:
        return f"{token[0]} multigraph 1 "
    if token["whole"]:
        # Without its point, NetworkX takes 1e+10 for 1, followed by an attribute "e".
        return f"{token[0]}.0"
    # It also wants a text on one line. The lines after it keep their numbers.
    return " ".join(token[0].splitlines()) + "\n" * token[0].count("\n")


def _other_source(data: bytes) -> str:
    """Where the networks of a format that NetworkX lacks are to be had in one that it reads."""
    if b"sndlib" in data[:500].lower():
        return f"; SNDlib's networks are in data/sndlib of {_TOPOHUB}, as JSON with their demands"
    if re.search(rb"\b(NODES|DEMANDS) \d+\s+label\b", data[:500]):
        return (
            "; this is REPETITA's format. Most of its networks are the Topology Zoo's, which are in data/topozoo of"
            f" {_TOPOHUB}. --help shows how node-link JSON gives capacities and demands"
        )
    return ""


def _graphml(data: bytes, file: str) -> Any:
    try:
        root = ElementTree.fromstring(data)
    except DefusedXmlException:
        raise BadInputError(f"{file}: declares XML entities, which are not read; remove its DOCTYPE") from None
    except (ParseError, ElementTree.ParseError) as error:
        raise BadInputError(f"{file}: line {error.position[0]}: not valid XML: {ErrorString(error.code)}") from None
    space, _, kind = root.tag.rpartition("}")
    if kind != "graphml":
        raise BadInputError(f"{file}: this XML is not GraphML: it begins with {quote(kind)}{_other_source(data)}")
    # Files name an older namespace, or none.
    tags = {f"{space}}}{tag}" if space else tag: _GRAPHML + tag for tag in _GRAPHML_TAGS}
    for element in root.iter():
        element.tag = tags.get(element.tag, element.tag)
    for key in root.iter(_GRAPHML + "key"):
        # Numbers are read later, where an error can name their node or edge.
        key.attrib |= {"attr.type": "string", "attr.name": key.get("attr.name", key.get("id", ""))}
    nodes, edges = (list(root.iter(_GRAPHML + tag)) for tag in ("node", "edge"))
    for number, edge in enumerate(edges):
        # Of parallel edges with one id or key, only the last would be kept.
        edge.set("id", str(number))
    ends = [(edge.get("source", ""), edge.get("target", "")) for edge in edges]
    _check_ids([node.get("id", "") for node in nodes], ends, file)
    if (graphs := len(root.findall(_GRAPHML + "graph"))) != 1:
        raise BadInputError(f"{file}: expected one graph, found {graphs:,}")
    graph = networkx.parse_graphml(tostring(root, encoding="unicode"), force_multigraph=True)
    if (len(graph), graph.number_of_edges()) != (len(nodes), len(edges)):
        raise BadInputError(f"{file}: has graphs within nodes, which are not read; flatten it")
    return graph


def _node_link(data: bytes, file: str) -> Any:
    try:
        top = json.loads(data)
    except ValueError:
        scenario_json.read(data, file)  # It names the line and the cause.
        raise
    keys = [key for key in ("links", "edges") if key in top] if isinstance(top, dict) and "nodes" in top else []
    if len(keys) != 1:
        raise BadInputError(f'{file}: this JSON is not node-link: expected "nodes", and either "links" or "edges"')
    nodes, edges = _objects(top, "nodes", (), file), _objects(top, keys[0], ("source", "target"), file)
    ends = [(_id(edge["source"]), _id(edge["target"])) for edge in edges]
    numbered = all(isinstance(edge[end], int) for edge in edges for end in ("source", "target"))
    ids = [_id(node.get("id", place if numbered else node.get("name", place))) for place, node in enumerate(nodes)]
    if numbered and not any(each.isdigit() for each in ids):
        # D3 and NetworkX 1 give a node's place in the list.
        by_place = {str(place): each for place, each in enumerate(ids)}
        ends = [(by_place.get(source, source), by_place.get(target, target)) for source, target in ends]
    _check_ids(ids, ends, file)
    if not isinstance(directed := top.get("directed", False), int):
        raise BadInputError(f"{file}: directed: expected true or false, without quotes")
    # A link listed from both ends has two directions, and not two cables, if the file says that it is no multigraph.
    # If it does not say, that holds where several links are listed so, and they make up most of the list.
    ways = {(a, b) for a, b in ends if a != b}
    paired = sum((b, a) in ways for a, b in ways)
    mirrored = not top.get("multigraph") and paired > (0 if "multigraph" in top else max(2, len(ways) // 2))
    document = {
        "multigraph": True,
        "directed": directed or mirrored,
        "graph": {key: top[key] for key in ("demands",) if key in top} | dict(top.get("graph") or {}),
        "nodes": [node | {"id": each} for node, each in zip(nodes, ids, strict=True)],
        "links": [edge | {"source": a, "target": b, "key": None} for edge, (a, b) in zip(edges, ends, strict=True)],
    }
    return networkx.node_link_graph(document, link="links")


def _id(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _objects(top: dict[str, Any], key: str, required: Sequence[str], file: str) -> list[dict[str, Any]]:
    if not isinstance(items := top[key], list):
        raise BadInputError(f"{file}: {key}: expected a list")
    for place, item in enumerate(items):
        if not isinstance(item, dict):
            raise BadInputError(f"{file}: {key}[{place}]: expected an object")
        for each in required:
            if each not in item:
                raise BadInputError(f"{file}: {key}[{place}]: the key {quote(each)} is missing")
    return items
