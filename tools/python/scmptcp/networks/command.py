"""tools/scmptcp network"""

import argparse
import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scmptcp import console, outputs, scenario
from scmptcp.dice import Dice
from scmptcp.errors import BadInputError, require_range, require_ranges
from scmptcp.lab import job
from scmptcp.networks import topology, traffic
from scmptcp.networks.published import Published, counted
from scmptcp.networks.quantities import FIBRE_KM_PER_MS, NO_KEY
from scmptcp.scenario import Link
from scmptcp.scenario_json import MAX_NAME_LENGTH, quote
from scmptcp.scenario_topology import DELAY_MS_RANGE, MAX_LINKS, MAX_SEED, MAX_SWITCHES, MBPS_RANGE

_ACCESS_DELAY_MS = 0.1
# Connections start in so many waves, over the first sixth of the run, which leaves time to settle.
_WAVES = 20
_RANGES = {
    "link_mbps": MBPS_RANGE,
    "link_delay_ms": DELAY_MS_RANGE,
    "load": (0.001, 100),
    "mbps_per_unit": (1e-12, 1e12),
    "duration_s": scenario.DURATION_S_RANGE,
}

_EPILOG = f"""\
what is read, in capitals or not:
  names       a node's label or name, or else its id
  capacities  an edge's LinkSpeedRaw in bit/s, or its capacity, bandwidth, bw,
              speed or rate, or a LinkLabel such as "45 Mbps" or "OC-192"
  delays      an edge's delay or latency; else its dist, distance or length, in
              km unless it says otherwise, at {FIBRE_KM_PER_MS} km a ms; else the great circle
              between the nodes' latitude and longitude, or pos [lon, lat]. If
              at least half the nodes have those, the rest go amid neighbours.
  units       from the value ("10 Gbps"), the key (delay_ms), or the graph's
              capacity_unit, delay_unit or distance_unit
  demands     the graph's demands: {{SOURCE: {{TARGET: VALUE}}}}, or a list with
              source, target and value. Each is a connection that offers no
              more than its value times one common factor.

Parallel edges become one link, whose capacity is their sum. A directed graph
may give each way its own, as may JSON that lists its links from both ends.
Hosts' access links are too fast to be the limit.
A file holds up to {topology.MAX_FILE_BYTES >> 20} MiB, {MAX_SWITCHES:,} nodes and {MAX_LINKS:,} links.

fields of --json:
  scenario             its file and bytes
  switches, links, connections
                       their numbers
  demands              the number published and mbpsPerUnit, or null
  labRefusal           why the lab cannot play it, or null
  notes[]              what was taken, assumed and left out, in sentences"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add = parser.add_argument
    add("file", metavar="FILE", help="GML, GraphML or node-link JSON")
    add("--out", metavar="FILE", help="the scenario, which is overwritten (default: NAME.scenario.json, here)")
    add = parser.add_argument_group("the network").add_argument
    add("--link-mbps", type=float, metavar="N", help="the capacity of edges for which the file gives none")
    add("--link-delay-ms", type=float, metavar="N", help="the one-way delay of edges for which it gives none")
    add("--capacity", metavar="KEY[:UNIT]", help=f"the attribute that holds capacities, as in bw:Mbps, or {NO_KEY}")
    add("--delay", metavar="KEY[:UNIT]", help=f"that of delays or lengths, as in weight:ms or length:m, or {NO_KEY}")
    add("--swap-coordinates", action="store_true", help="take latitudes for longitudes, and the reverse")
    add("--largest-part", action="store_true", help="of a disconnected graph, keep the part with the most nodes")
    group = parser.add_argument_group("the traffic")
    add = group.add_argument
    add(
        "--connections",
        type=int,
        metavar="N",
        help=f"keep the N largest demands (default: {traffic.DEFAULT_MOST_DEMANDS:,}); without demands, draw N pairs"
        f" (default: two for each switch, up to {traffic.DEFAULT_MOST_PAIRS})",
    )
    add("--seed", type=int, default=0, metavar="N", help="chooses those pairs, and the order of starts (default: 0)")
    add("--duration-s", type=float, default=60, metavar="N", help="the length of the run (default: %(default)s)")
    add("--max-subflows", type=int, default=4, metavar="N", help="each connection's limit (default: %(default)s)")
    add = group.add_mutually_exclusive_group().add_argument
    add(
        "--load",
        type=float,
        metavar="X",
        help="scale the demands so that on the fewest hops they would fill this share of all links' capacity"
        f" (default: {traffic.DEFAULT_LOAD})",
    )
    add("--mbps-per-unit", type=float, metavar="X", help="or give the factor: 1 for demands that are in Mbit/s")


def _check(args: argparse.Namespace) -> None:
    require_ranges(args, _RANGES)
    if args.connections is not None:
        require_range("--connections", args.connections, 1, scenario.MAX_CONNECTIONS)
    require_range("--max-subflows", args.max_subflows, 1, scenario.MAX_SUBFLOWS)
    require_range("--seed", args.seed, 0, MAX_SEED)


def _traffic(
    network: Published, links: Sequence[Link], args: argparse.Namespace, notes: list[str]
) -> tuple[list[traffic.Transfer], dict[str, float] | None]:
    if published := traffic.demands(network):
        most, load = args.connections or traffic.DEFAULT_MOST_DEMANDS, args.load or traffic.DEFAULT_LOAD
        transfers, factor = traffic.scaled(network, published, links, most, load, args.mbps_per_unit, notes)
        return transfers, {"published": len(published), "mbpsPerUnit": factor}
    if args.load or args.mbps_per_unit:
        network.refuse("has no demands for --load or --mbps-per-unit to scale; --connections sets its traffic")
    return traffic.seeded(network, links, args.connections, args.seed, notes), None


def _document(
    names: dict[str, str], links: Sequence[Link], transfers: Sequence[traffic.Transfer], args: argparse.Namespace
) -> dict[str, Any]:
    mbps_at = Counter[str]()
    for link in links:
        mbps_at.update(dict.fromkeys((link.a, link.b), math.ceil(max(link.rates()))))
    turns = Dice(f"network starts:{args.seed}").shuffled(range(len(transfers)))
    half = MAX_NAME_LENGTH // 2 - 2
    return {
        "topology": {
            "links": [
                {"a": names[each.a], "b": names[each.b], "mbps": each.mbps, "delayMs": each.delay_ms}
                | ({"backMbps": each.back_mbps} if each.back_mbps else {})
                for each in links
            ]
        },
        "access": {"mbps": min(MBPS_RANGE[1], max(mbps_at.values())), "delayMs": _ACCESS_DELAY_MS},
        "maxSubflows": args.max_subflows,
        "durationS": args.duration_s,
        "connections": [
            {
                "name": f"{names[each.source][:half].strip()} to {names[each.target][:half].strip()}",
                "from": [names[each.source]],
                "to": [names[each.target]],
                "startS": round(turn * _WAVES // len(transfers) / _WAVES * args.duration_s / 6, 3),
            }
            | ({"demandMbps": each.demand_mbps} if each.demand_mbps else {})
            for each, turn in zip(transfers, turns, strict=True)
        ],
    }


def _lab_refusal(made: scenario.Scenario) -> str | None:
    try:
        job.checked_scale(made, None, job.DEFAULT_MTU)
    except BadInputError as error:
        return str(error).removeprefix(f"{made.file}: ")
    return None


def _text(summary: dict[str, Any]) -> str:
    lines = [
        *summary["notes"],
        f"Wrote {summary['switches']:,} switches, {counted(summary['links'], 'link')} and"
        f" {counted(summary['connections'], 'connection')} to {summary['scenario']['file']}.",
    ]
    if refusal := summary["labRefusal"]:
        advice = " For the lab, keep fewer with --connections." if refusal.startswith("connection") else ""
        lines.append(f"The simulator can play it, but not the lab ({refusal}).{advice}")
    return "\n".join(lines)


def run(args: argparse.Namespace) -> int:
    _check(args)
    choices = topology.Choices(**{each.name: getattr(args, each.name) for each in dataclasses.fields(topology.Choices)})
    network = topology.read(args.file)
    notes: list[str] = []
    # The formats of one network list its edges in different orders, which would change how ties are broken.
    links = sorted(topology.links(network, choices, notes), key=lambda link: (link.a, link.b))
    if renamed := [node for node, name in network.names.items() if name != network.labels[node]]:
        notes.append(f"Numbered {len(renamed):,} nodes that share labels: {network.some(renamed)}.")
    transfers, demands = _traffic(network, links, args, notes)
    source = Path(args.file)
    document = {"description": " ".join([f"Made from {quote(source.name)}.", *notes])}
    document |= _document(network.names, links, transfers, args)
    path = Path(args.out or f"{source.stem}.scenario.json")
    made, written = outputs.write_scenario(document, path, [args.file], "keep fewer --connections")
    summary = {
        "scenario": written,
        "switches": len(made.switches),
        "links": len(made.links),
        "connections": len(made.connections),
        "demands": demands,
        "labRefusal": _lab_refusal(made),
        "notes": notes,
    }
    if args.json:
        console.print_json(summary)
    else:
        print(_text(summary))
    return 0
