"""tools/scmptcp constellation"""

import argparse
import dataclasses
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from scmptcp import console, outputs, packages, scenario
from scmptcp.constellation import plan, site_files, sites, summary, table
from scmptcp.constellation.flight import (
    FLEET_PACKAGES,
    MAX_ELEMENT_BYTES,
    MAX_ELEMENT_SETS,
    MAX_SATELLITE_HOURS,
    PACKAGES,
    Flight,
    Selection,
    check,
)
from scmptcp.constellation.walker import PATTERNS, PRESETS, Walker
from scmptcp.errors import BadInputError, check_range, option
from scmptcp.scenario_contacts import MAX_SITES
from scmptcp.scenario_json import quote, suggest
from scmptcp.scenario_topology import MAX_SWITCHES

_FLEET_DURATION_S = 60
"""Real fleets are large, and a comparison plays each several times."""
_YEAR_RANGE = (1971, 9998)

# By the name of the field that each sets: its type and its help.
_WALKER_OPTIONS: dict[str, tuple[type, str]] = {
    "planes": (int, "the number of orbital planes"),
    "per_plane": (int, "the satellites in each"),
    "altitude_km": (float, "their height"),
    "inclination_deg": (float, "the planes' inclination"),
    "phasing": (int, "Walker's F, from 0 to planes - 1 (default: the preset's, or half the planes)"),
    "plane_spacing_deg": (float, "the angle between a star's planes (default: even)"),
    "min_elevation_deg": (float, "the elevation mask (default: the preset's, or 25, or less for a thin real fleet)"),
    "polar_cutoff_deg": (float, "the latitude beyond which links between planes are off (default: 60 in a star)"),
}
_FLEET_OPTIONS = ("match", "shell", "height_tolerance_km", "max_age_days")
_SHARED_OPTIONS = ("min_elevation_deg", "polar_cutoff_deg")
_FLIGHT_OPTIONS: dict[str, tuple[type, str]] = {
    "duration_s": (
        float,
        f"the length of the run (default: {Flight.duration_s}, or {_FLEET_DURATION_S} for a real fleet)",
    ),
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

_EPILOG = f"""\
A real fleet comes as TLEs, with or without names, or as OMM in XML, JSON or CSV.
Its satellites fly by SGP4. Those that share an inclination and a mean height
form a shell, and the others are left out. Links are a model, since no file has
them: fore and aft, to each neighbouring plane but not across a star's seam, and
one from each plane of a smaller shell to a larger. Partners never change.
The limits are {MAX_ELEMENT_SETS:,} element sets in {MAX_ELEMENT_BYTES >> 20} MiB, and {MAX_SATELLITE_HOURS:,}
satellite-hours of flight. Shells that would pass {MAX_SWITCHES:,} switches are left out.

A table of sites has commas, semicolons or tabs. A header names the columns, as
in name,lat,lon,population; others are ignored. Without one, the first text is
the name, and the first two fractions are latitude and longitude. The limits are
{site_files.MAX_ENTRIES:,} entries in {site_files.MAX_FILE_BYTES >> 20} MiB, of which {MAX_SITES:,} become sites.
With populations, two sites are paired by the product of theirs. Without, each
site sends to the next.

Satellite S of plane P is the switch "P.S". All three files are overwritten:
NAME.json, NAME.plan.json, and NAME.netcfg.json, which gives ONOS the names of
the switches and sites when it is posted as network configuration. The plan
numbers the switches from of:0000000000000001 in the scenario's order, and their
ports from 1 in the order of their links. Antenna A of site S has the address
02:00:00:SS:SS:AA, both from 1. The lab and the simulator do not read that file,
but make their own plan from the scenario. Without --out, NAME.json is replaced
only if it is a constellation's scenario.

fields of --json:
  scenario, plan       each one's file and bytes; the plan's start and end
  netcfg               the same for the names
  satellites, links, contacts, connections
                       their numbers
  periodS              the time of one orbit
  sites[]              name, served, handovers, shortOverlaps (below
                       --overlap-s), shortestOverlapS, and gaps[] with fromS
                       and toS
  notes[]              on --sites: populations, and entries left out or renamed
  fleet                of a real one: file, objects, start, minElevationDeg,
                       mapErrorKm (how far off the map draws a satellite), and:
    shells[]           name, satellites, used, planes, pattern, altitudeKm and
                       inclinationDeg
    switches[]         switch, and its satellite's name, number and where
    leftOut[]          name, number, where and reason"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add = parser.add_argument
    add(
        "preset",
        nargs="?",
        metavar="PRESET|FILE",
        help=f"{', '.join(PRESETS)}, or a real fleet's TLE or OMM file; without one, give the first four below",
    )
    add("--out", metavar="FILE", help="the scenario; its plan and names go beside it (default: PRESET.json or alike)")
    add(
        "--start",
        metavar="TIME",
        help="when the plan starts: now, or a time with a zone, as in 2027-01-01T00:00:00Z"
        " (default: now, or a real fleet's median epoch)",
    )
    add = parser.add_argument_group("the constellation").add_argument
    for field, (kind, text) in _WALKER_OPTIONS.items():
        add(option(field), type=kind, metavar="N", help=text)
    add("--pattern", choices=PATTERNS, help="planes over 360 degrees or over 180 (default: the preset's, or delta)")
    add = parser.add_argument_group("a real fleet").add_argument
    add("--match", metavar="TEXT", help="take only the objects with this in their name")
    add("--shell", type=int, action="append", metavar="N", help="take only this shell; it may be repeated")
    add(
        "--height-tolerance-km",
        type=float,
        metavar="N",
        help=f"how far a mean height may be from its plane's (default: {Selection.height_tolerance_km})",
    )
    add(
        "--max-age-days",
        type=float,
        metavar="N",
        help=f"how far an epoch may be from the run (default: {Selection.max_age_days})",
    )
    add = parser.add_argument_group("the sites (default: eight cities)").add_argument
    add("--site", action="append", default=[], metavar="NAME[=LAT,LON]", help="a city or a place; it may be repeated")
    add("--sites", metavar="FILE", help='CSV, GeoJSON, or a JSON list of objects with "name", "lat" and "lon"')
    add("--first-sites", type=int, metavar="N", help="take only the first so many of that file")
    add("--random-sites", type=int, default=0, metavar="N", help="so many places between 50 south and 50 north")
    add("--seed", type=int, default=0, metavar="N", help="chooses those, and pairs by population (default: 0)")
    add("--even-traffic", action="store_true", help="load all sites alike, even if the file gives their populations")
    add = parser.add_argument_group("the run").add_argument
    for field, (kind, text) in _FLIGHT_OPTIONS.items():
        default = None if field == "duration_s" else getattr(Flight, field)
        shown = "" if default is None else " (default: %(default)s)"
        add(option(field), type=kind, default=default, metavar="N", help=text + shown)


def _shape(args: argparse.Namespace) -> Walker | Selection:
    fields = (*_WALKER_OPTIONS, "pattern", *_FLEET_OPTIONS)
    given = {field: value for field in fields if (value := getattr(args, field)) is not None}
    name = args.preset
    is_file = name is not None and name not in PRESETS and ("." in name or "/" in name or os.path.exists(name))
    for field in given:
        if field not in _SHARED_OPTIONS and (field in _FLEET_OPTIONS) != is_file:
            raise BadInputError(f"{option(field)}: {'not' if is_file else 'only'} for a real fleet from a file")
    return Selection(name, **given) if is_file else _walker(args, given)


def _walker(args: argparse.Namespace, given: dict[str, Any]) -> Walker:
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


def _sites(args: argparse.Namespace) -> tuple[tuple[sites.Place, ...], list[str]]:
    check_range("random_sites", args.random_sites, 0, MAX_SITES)
    check_range("first_sites", args.first_sites, 1, MAX_SITES)
    if args.first_sites and args.sites is None:
        raise BadInputError("--first-sites: there is no file to take them from; name it with --sites")
    listed, notes = (
        ([], []) if args.sites is None else site_files.read(args.sites, args.first_sites, not args.even_traffic)
    )
    places = (*map(sites.from_option, args.site), *listed, *sites.scattered(args.random_sites, args.seed))
    if any(place.population for place in places):
        empty = sum(not place.population for place in places)
        without = f", and {empty:,} of the sites have none" if empty else ""
        notes.insert(0, f"Traffic goes by population{without}; --even-traffic loads all sites alike")
    return places or sites.CITIES, notes


def _start(text: str | None) -> datetime:
    if text is None or text == "now":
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


def _default_out(args: argparse.Namespace) -> str:
    """It replaces only an earlier constellation: oneweb.json is also the name of a fleet's OMM as it is downloaded."""
    source = Path(args.preset or "constellation")
    out = f"{source.stem}.scenario.json" if source.suffix.lower() == ".json" else f"{source.stem}.json"
    if os.path.isfile(out) and (held := table.read(out, MAX_ELEMENT_BYTES)) and b'"orbits"' not in held:
        raise BadInputError(f"{out}: is no constellation's scenario, and would be overwritten; name a file with --out")
    return out


def _generate(flight: Flight, start_text: str | None) -> tuple[dict[str, Any], datetime, dict[str, Any]]:
    """The scenario, when it starts, and what else there is to say."""
    start = _start(start_text)
    packages.require(PACKAGES if isinstance(flight.shape, Walker) else FLEET_PACKAGES)
    from scmptcp.constellation import generator  # Only now are the libraries sure to be there.

    if isinstance(flight.shape, Walker):
        return generator.document(flight), start, {}
    from scmptcp.constellation.fleet import Fleet

    fleet = Fleet(flight.shape, flight, start if start_text else None)
    return generator.document_of(flight, fleet.space), fleet.start, {"fleet": fleet.report()}


def run(args: argparse.Namespace) -> int:
    shape = _shape(args)
    places, notes = _sites(args)
    if args.duration_s is None:
        args.duration_s = Flight.duration_s if isinstance(shape, Walker) else _FLEET_DURATION_S
    flight = Flight(shape, places, **{field: getattr(args, field) for field in (*_FLIGHT_OPTIONS, "seed")})
    check(flight)
    path = Path(args.out or _default_out(args))
    plan_path, netcfg_path = (Path(f"{str(path).removesuffix('.json')}.{kind}.json") for kind in ("plan", "netcfg"))
    outputs.spare_inputs([path, plan_path, netcfg_path], [args.sites, getattr(shape, "file", None)])
    document, start, more = _generate(flight, args.start)

    advice = "shorten the flight or the sites' names"
    data = outputs.encoded(document, path, advice)
    made = scenario.parse(data, str(path))
    names = plan.numbered(made)
    contact_plan = plan.contact_plan(made, start, names)
    plan_data = outputs.encoded(contact_plan, plan_path, advice)
    sites_by_mac = {antenna.mac: site for (site, _), antenna in names.antennas.items()}
    netcfg_data = outputs.encoded(plan.network_configuration(names.device_ids, sites_by_mac), netcfg_path, advice)
    result = {
        "scenario": outputs.write(path, data),
        "plan": {**outputs.write(plan_path, plan_data), "start": contact_plan["start"], "end": contact_plan["end"]},
        "netcfg": outputs.write(netcfg_path, netcfg_data),
        "satellites": len(made.switches),
        "links": len(made.links),
        "periodS": made.orbits[0].period_s,
        "contacts": len(contact_plan["contacts"]),
        "connections": len(made.connections),
        "sites": [summary.of_site(site, flight) for site in made.sites],
        "notes": notes,
        **more,
    }
    if args.json:
        console.print_json(result)
    else:
        print(summary.text(result))
    return 0
