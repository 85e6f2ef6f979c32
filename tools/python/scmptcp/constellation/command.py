"""tools/scmptcp constellation"""

import argparse
import dataclasses
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from scmptcp import console, packages, scenario
from scmptcp.constellation import coverage, plan, sites
from scmptcp.constellation.flight import PACKAGES, Flight, check, check_range, option
from scmptcp.constellation.walker import PATTERNS, PRESETS, Walker
from scmptcp.errors import BadInputError
from scmptcp.scenario_contacts import MAX_SITES
from scmptcp.scenario_json import quote, suggest

_SHOWN_GAPS = 10
_YEAR_RANGE = (1971, 9998)

# By the name of the field that each sets: its type and its help.
_WALKER_OPTIONS: dict[str, tuple[type, str]] = {
    "planes": (int, "the number of orbital planes"),
    "per_plane": (int, "the satellites in each"),
    "altitude_km": (float, "their height"),
    "inclination_deg": (float, "the planes' inclination"),
    "phasing": (int, "Walker's F, from 0 to planes - 1 (default: the preset's, or half the planes)"),
    "plane_spacing_deg": (float, "the angle between a star's planes (default: even)"),
    "min_elevation_deg": (float, "the elevation mask (default: the preset's, or 25)"),
    "polar_cutoff_deg": (float, "the latitude beyond which links between planes are off (default: 60 in a star)"),
}
_FLIGHT_OPTIONS: dict[str, tuple[type, str]] = {
    "duration_s": (float, "the length of the run"),
    "speedup": (float, "the seconds of flight in one second of the run"),
    "skip_s": (float, "the seconds of flight before the run"),
    "overlap_s": (float, "how long both antennas have carrier at a handover, in the run's time"),
    "delay_tolerance_ms": (float, "how far a window's delay may be from the true one"),
    "link_mbps": (float, "the rate between satellites"),
    "site_mbps": (float, "the rate of an antenna"),
    "connections": (int, "the number of connections (default: one for each site)"),
    "demand_mbps": (float, "what each connection offers (default: no limit)"),
    "max_subflows": (int, "each connection's limit"),
    "control_delay_ms": (float, "the one-way delay to the controller"),
}

_EPILOG = """\
Satellite S of plane P is the switch "P.S". All three files are overwritten:
NAME.json, NAME.plan.json, and NAME.netcfg.json, which gives ONOS the names of
the switches and sites when it is posted as network configuration. The plan
numbers the switches from of:0000000000000001 in the scenario's order, and their
ports from 1 in the order of their links. Antenna A of site S has the address
02:00:00:SS:SS:AA, both from 1. The lab and the simulator do not read that file,
but make their own plan from the scenario.

fields of --json:
  scenario, plan       each one's file and bytes; the plan's start and end
  netcfg               the same for the names
  satellites, links, contacts, connections
                       their numbers
  periodS              the time of one orbit
  sites[]              name, handovers, shortOverlaps (below --overlap-s),
                       shortestOverlapS, and gaps[] with fromS and toS"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add = parser.add_argument
    add("preset", nargs="?", metavar="PRESET", help=f"{', '.join(PRESETS)}; without one, give the first four below")
    add("--out", metavar="FILE", help="the scenario; its plan and names go beside it (default: PRESET.json)")
    add("--start", metavar="TIME", help="when the plan starts, with a zone, as in 2027-01-01T00:00:00Z (default: now)")
    add = parser.add_argument_group("the constellation").add_argument
    for field, (kind, text) in _WALKER_OPTIONS.items():
        add(option(field), type=kind, metavar="N", help=text)
    add("--pattern", choices=PATTERNS, help="planes over 360 degrees or over 180 (default: the preset's, or delta)")
    add = parser.add_argument_group("the sites (default: eight cities)").add_argument
    add("--site", action="append", default=[], metavar="NAME[=LAT,LON]", help="a city or a place; it may be repeated")
    add("--sites", metavar="FILE", help='a JSON list of objects with "name", "lat" and "lon"')
    add("--random-sites", type=int, default=0, metavar="N", help="so many places between 50 south and 50 north")
    add("--seed", type=int, default=0, metavar="N", help="chooses those places (default: 0)")
    add = parser.add_argument_group("the run").add_argument
    for field, (kind, text) in _FLIGHT_OPTIONS.items():
        default = getattr(Flight, field)
        shown = "" if default is None else " (default: %(default)s)"
        add(option(field), type=kind, default=default, metavar="N", help=text + shown)


def _walker(args: argparse.Namespace) -> Walker:
    given = {field: value for field in (*_WALKER_OPTIONS, "pattern") if (value := getattr(args, field)) is not None}
    if args.preset is None:
        needed = [field.name for field in dataclasses.fields(Walker) if field.default is dataclasses.MISSING]
        if missing := [option(field) for field in needed if field not in given]:
            raise BadInputError(f"name a preset ({', '.join(PRESETS)}), or give {', '.join(missing)}")
        return Walker(**given)
    if args.preset not in PRESETS:
        hint = suggest(args.preset, PRESETS) or f"; there are {', '.join(PRESETS)}"
        raise BadInputError(f"no preset is named {quote(args.preset)}{hint}")
    preset = PRESETS[args.preset]
    if given.get("planes", preset.planes) != preset.planes or given.get("pattern", preset.pattern) != preset.pattern:
        # The preset's spacing and phasing suit only its own planes.
        given = {"plane_spacing_deg": None, "phasing": None} | given
    return dataclasses.replace(preset, **given)


def _sites(args: argparse.Namespace) -> tuple[sites.Place, ...]:
    check_range("random_sites", args.random_sites, 0, MAX_SITES)
    listed = [] if args.sites is None else sites.from_file(args.sites)
    return (*map(sites.from_option, args.site), *listed, *sites.scattered(args.random_sites, args.seed)) or sites.CITIES


def _start(text: str | None) -> datetime:
    if text is None:
        return datetime.now(UTC).replace(microsecond=0)
    try:
        start = datetime.fromisoformat(text.upper())
    except ValueError:
        raise BadInputError(f"--start: expected a time such as 2027-01-01T00:00:00Z, found {quote(text)}") from None
    if start.tzinfo is None:
        raise BadInputError(f"--start: {quote(text)} has no zone; end it with Z for UTC, or an offset such as +01:00")
    if not _YEAR_RANGE[0] <= start.year <= _YEAR_RANGE[1]:
        raise BadInputError(f"--start: expected a year from {_YEAR_RANGE[0]} to {_YEAR_RANGE[1]}, found {start.year}")
    return start


def _laid_out(value: object, indent: str = "") -> str:
    """JSON with one entry on each line, which is small and still easy to search."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if not any(isinstance(part, dict | list) for part in parts):
        return json.dumps(value, ensure_ascii=False)
    keys = [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(parts)
    lines = ",\n".join(f"{indent} {key}{_laid_out(part, indent + ' ')}" for key, part in zip(keys, parts, strict=True))
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{lines}\n{indent}{closing}"


def _encoded(document: dict[str, Any], path: Path) -> bytes:
    data = f"{_laid_out(document)}\n".encode()
    if len(data) > scenario.MAX_FILE_BYTES:
        limit = f"{scenario.MAX_FILE_BYTES >> 20} MiB"
        raise BadInputError(
            f"{path}: would be larger than the limit of {limit}; shorten the flight or the sites' names"
        )
    return data


def _write(path: Path, data: bytes) -> dict[str, Any]:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise BadInputError(f"{path}: cannot be written: {error.strerror}") from None
    return {"file": str(path), "bytes": len(data)}


def _site_summary(site: scenario.Site, flight: Flight) -> dict[str, Any]:
    served = coverage.of(site, flight.duration_s)
    return {
        "name": site.name,
        "handovers": len(served.overlaps_s),
        # Each end of an overlap is rounded to the millisecond.
        "shortOverlaps": sum(overlap_s < flight.overlap_s - 0.002 for overlap_s in served.overlaps_s),
        "shortestOverlapS": min(served.overlaps_s, default=None),
        "gaps": [{"fromS": from_s, "toS": to_s} for from_s, to_s in served.gaps],
    }


def _text(summary: dict[str, Any]) -> str:
    served = summary["sites"]
    lines = [
        f"{summary['satellites']:,} satellites with {summary['links']:,} links,"
        f" once round in {summary['periodS']:,.0f} s.",
        f"{len(served):,} sites with {summary['connections']:,} connections and"
        f" {sum(site['handovers'] for site in served):,} handovers.",
    ]
    if short := sum(site["shortOverlaps"] for site in served):
        shortest_s = min(site["shortestOverlapS"] for site in served if site["shortOverlaps"])
        lines.append(f"In {short:,} of those the overlap is shorter than asked, down to {shortest_s:g} s.")
    with_gaps = [site for site in served if site["gaps"]]
    for site in with_gaps[:_SHOWN_GAPS]:
        lengths_s = [gap["toS"] - gap["fromS"] for gap in site["gaps"]]
        lines.append(
            f"{site['name']} has no satellite for {sum(lengths_s):,.1f} s in all."
            f" Gaps: {len(lengths_s):,}, the first at {site['gaps'][0]['fromS']:,.1f} s,"
            f" the longest {max(lengths_s):,.1f} s."
        )
    if len(with_gaps) > _SHOWN_GAPS:
        lines.append(f"{len(with_gaps) - _SHOWN_GAPS:,} more sites have gaps; --json lists them.")
    if not with_gaps:
        lines.append("Every site has a satellite all the time.")
    files = " and ".join(f"{summary[key]['file']} ({summary[key]['bytes']:,} bytes)" for key in ("scenario", "plan"))
    wrote = f"Wrote {summary['contacts']:,} contacts to {files}."
    return "\n".join([*lines, wrote, f"The names for ONOS are in {summary['netcfg']['file']}."])


def run(args: argparse.Namespace) -> int:
    flight = Flight(_walker(args), _sites(args), **{field: getattr(args, field) for field in _FLIGHT_OPTIONS})
    start = _start(args.start)
    check(flight)
    path = Path(args.out or f"{args.preset or 'constellation'}.json")
    plan_path, netcfg_path = (Path(f"{str(path).removesuffix('.json')}.{kind}.json") for kind in ("plan", "netcfg"))
    if args.sites is not None and Path(args.sites).resolve() in map(Path.resolve, (path, plan_path, netcfg_path)):
        raise BadInputError(f"{args.sites}: the output would overwrite the sites; name another file with --out")
    packages.require(PACKAGES)
    from scmptcp.constellation import generator  # Only now is NumPy sure to be there.

    data = _encoded(generator.document(flight), path)
    made = scenario.parse(data, str(path))
    names = plan.numbered(made)
    contact_plan = plan.contact_plan(made, start, names)
    plan_data = _encoded(contact_plan, plan_path)
    sites_by_mac = {antenna.mac: site for (site, _), antenna in names.antennas.items()}
    netcfg_data = _encoded(plan.network_configuration(names.device_ids, sites_by_mac), netcfg_path)
    summary = {
        "scenario": _write(path, data),
        "plan": {**_write(plan_path, plan_data), "start": contact_plan["start"], "end": contact_plan["end"]},
        "netcfg": _write(netcfg_path, netcfg_data),
        "satellites": len(made.switches),
        "links": len(made.links),
        "periodS": made.orbits[0].period_s,
        "contacts": len(contact_plan["contacts"]),
        "connections": len(made.connections),
        "sites": [_site_summary(site, flight) for site in made.sites],
    }
    if args.json:
        console.print_json(summary)
    else:
        print(_text(summary))
    return 0
