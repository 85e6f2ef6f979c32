"""tools/scmptcp contacts"""

import argparse
import dataclasses
import math
import os
import time
from functools import partial
from pathlib import Path
from typing import Any

from scmptcp import console, outputs, scenario
from scmptcp.contacts import files, node_map, pairing, to_plan, to_scenario, traffic
from scmptcp.contacts.schedule import MAX_ENTRIES, NEVER_MS, YEAR_RANGE, Schedule, instant, parse_time, to_ms
from scmptcp.errors import BadInputError, require_range, require_ranges
from scmptcp.scenario_contacts import MAX_CONTACTS
from scmptcp.scenario_json import quote
from scmptcp.scenario_topology import DELAY_MS_RANGE, MAX_SEED, MBPS_RANGE

_ENDLESS_MS = 7 * 86_400_000
# The controller hands over only what ends before its plan does.
_TAIL_MS = 60_000
_LEAD_S = 60
_RANGES = {
    "span_s": (1, 1e10),
    "skip_s": (0, 1e10),
    "duration_s": scenario.DURATION_S_RANGE,
    "speedup": (0.001, 1e6),
    "link_mbps": MBPS_RANGE,
    "link_delay_ms": DELAY_MS_RANGE,
    "rate_factor": (1e-6, 1e9),
}

_EPILOG = f"""\
what is read:
  ION         a, c and d of contacts, a and d of ranges, and @, in an ionrc file
              or the ionadmin section of a file for ionstart. Rates are bytes a
              second, and ranges seconds of light, where 0 gives no delay. A
              range from the lower node holds back too. Regions are merged.
  IETF        draft-ietf-tvr-schedule-yang in JSON: an ietf-network:networks with
              schedules on nodes and termination points, a topology-schedule, or
              a node-schedule for each node. Periods and recurrences set what is
              available, bandwidth, delay and the far end. A node or termination
              point without any schedule is always up. Where a schedule names no
              far ends, add a file with the ietf-network:networks of its links.

TCP needs both directions, so a link is up only while both are scheduled. Each
keeps its rate, and the delay is their mean. If the files give no link from both
ends, each direction stands for both. Two nodes have one link at a time.

NAME.scenario.json and NAME.plan.json are overwritten. Without --map, the plan's
switches and ports are numbered, and NAME.map.json shows how, unless that file
exists. Edit it to suit your network, and give it as --map. Ports, and a host's
antennas, go by the neighbour or by the schedule's name for the interface:
  {{"1": {{"switch": "of:0000000000000001", "ports": {{"2": 3, "5": 4}}}},
   "9": {{"antennas": {{"1": "02:00:00:00:09:01", "2": "02:00:00:00:09:02"}}}}}}
The scenario takes no map: there, every node is a switch.

The files hold up to {files.MAX_BYTES >> 20} MiB and {MAX_ENTRIES:,} entries or occurrences, which make
up to {MAX_CONTACTS:,} contacts. What goes on after {YEAR_RANGE[1]} has no end.

fields of --json:
  format               "ion" or "tvr"
  nodes, links, contacts
                       their numbers in the schedule
  oneWayS              the seconds of links that were scheduled one way only
  plan                 its file, bytes, start, end and contacts
  scenario             its file, bytes, durationS and connections, or null
  map                  the file and bytes of a map that was written, or null
  notes[]              what was taken, assumed and left out, in sentences"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="ION's commands, or the IETF's time-variant routing schedules")
    add("--out", metavar="FILE", help="the scenario; the plan goes beside it (default: NAME.scenario.json, here)")
    add(
        "--start",
        metavar="TIME",
        help="when the plan and the scenario begin, and what ION's relative times count from, as in"
        " 2027-01-01T00:00:00Z (default: now; but the scenario, and a plan that is over, begin with the schedule,"
        f" or up to {_LEAD_S} s of the run earlier if links are up then)",
    )
    add("--span-s", type=float, metavar="N", help="how much to take (default: all, or a week of what has no end)")
    add("--both-ways", action="store_true", help="let a direction that is scheduled alone stand for both")
    add("--ignore-delays", action="store_true", help="leave out the schedule's ranges or delays")
    add = parser.add_argument_group("the controller's plan").add_argument
    add("--map", metavar="FILE", help="each node's switch and ports, or its antennas")
    add("--plan-only", action="store_true", help="write no scenario")
    group = parser.add_argument_group("the scenario")
    number = partial(group.add_argument, type=float, metavar="N")
    number("--skip-s", help="the seconds of the schedule before the run (default: 0, or up to a late first contact)")
    number(
        "--duration-s", help=f"the run's length (default: to the last contact within {to_scenario.DEFAULT_MOST_S} s)"
    )
    number("--speedup", default=1, help="the seconds of the schedule in one of the run (default: 1)")
    number("--link-mbps", help="the rate where the schedule gives none")
    number("--link-delay-ms", default=0, help="the one-way delay where it gives none (default: 0)")
    number("--rate-factor", default=1, help="multiplies the schedule's rates (default: 1)")
    number("--max-subflows", type=int, default=4, help="each connection's limit (default: 4)")
    number("--seed", type=int, default=0, help="chooses the transfers that are drawn (default: 0)")
    add = group.add_mutually_exclusive_group().add_argument
    add(
        "--connect", nargs=2, action="append", default=[], metavar=("FROM", "TO"), help="a transfer; it may be repeated"
    )
    add("--connections", type=int, metavar="N", help="or draw so many (default: one for each node, up to 8)")


def _check(args: argparse.Namespace) -> None:
    require_ranges(args, _RANGES)
    if args.connections is not None:
        require_range("--connections", args.connections, 1, traffic.MAX_CONNECTIONS)
    require_range("--max-subflows", args.max_subflows, 1, scenario.MAX_SUBFLOWS)
    require_range("--seed", args.seed, 0, MAX_SEED)


def _start_ms(text: str) -> int:
    try:
        start = parse_time(text)
    except ValueError as error:
        raise BadInputError(f"--start: {error}, found {quote(text)}") from None
    if start.tzinfo is None:
        raise BadInputError(f"--start: {quote(text)} has no zone; end it with Z for UTC, or an offset such as +01:00")
    if start.year > YEAR_RANGE[1]:
        raise BadInputError(f"--start: expected a year up to {YEAR_RANGE[1]}, found {start.year}")
    return to_ms(start)


def _end_ms(schedule: Schedule, start_ms: int, span_s: float | None) -> int:
    if span_s:
        return min(NEVER_MS, start_ms + round(1000 * span_s))
    reach_ms = max(start_ms, schedule.first_ms or 0) + _ENDLESS_MS if schedule.endless else start_ms
    return max(reach_ms, schedule.last_ms or 0) + _TAIL_MS


def _paired(schedule: Schedule, start_ms: int, args: argparse.Namespace, end_ms: int | None = None) -> pairing.Paired:
    end_ms = end_ms or _end_ms(schedule, start_ms, args.span_s)
    both_ways = args.both_ways or schedule.is_one_sided()
    return pairing.pair(schedule, start_ms, end_ms, both_ways=both_ways, delays=not args.ignore_delays)


def _origin_ms(schedule: Schedule, now_ms: int, args: argparse.Namespace) -> int:
    """Where links are up before the first entry, the transfers get under way first, so that they meet its change."""
    if args.start or schedule.first_ms is None:
        return now_ms
    lead_s: float = min(_LEAD_S, (args.duration_s or math.inf) / 2) * args.speedup
    early_ms = schedule.first_ms - round(1000 * min(lead_s, (args.span_s or math.inf) / 2))
    leads = args.skip_s is None and _paired(schedule, early_ms, args, schedule.first_ms).contacts
    return early_ms if leads else schedule.first_ms


def _one_way_s(paired: pairing.Paired) -> float:
    return sum(each.to_ms - each.from_ms for each in paired.one_way) / 1000


def _notes(schedule: Schedule, paired: pairing.Paired, args: argparse.Namespace) -> list[str]:
    notes = list(schedule.notes)
    if paired.one_way and schedule.is_one_sided():
        notes.append(
            "No link is given from both ends, and TCP needs both ways, so each was given the same times and rate back."
            " If other files have the ways back, give them all together."
        )
    elif paired.one_way:
        fate = "were taken both ways" if args.both_ways else "were left out, since TCP needs both; see --both-ways"
        notes.append(
            f"Links are scheduled one way only for {_one_way_s(paired):,.12g} s in all, as by"
            f" {paired.one_way[0].place}. Those times {fate}."
        )
    delays_ms = [{each.there.delay_ms, each.back.delay_ms} for each in paired.contacts]
    if uneven := sum(len(both - {None}) > 1 for both in delays_ms):
        notes.append(f"Contacts whose directions differ in delay, and which have the mean: {uneven:,}.")
    if schedule.format == "ion" and {1000} in delays_ms:
        notes.append("Ranges of 1 became delays of 1 s. If that is only ION's rounding, use --ignore-delays.")
    if (unknown := delays_ms.count({None})) and not args.plan_only:
        notes.append(
            f"Contacts without a delay, which have --link-delay-ms {args.link_delay_ms:g} in the scenario: {unknown:,}."
        )
    return notes


def _plan(
    schedule: Schedule, now_ms: int, origin_ms: int, whole: pairing.Paired, args: argparse.Namespace
) -> tuple[int, list[pairing.Contact]]:
    """The start and contacts of the controller's plan, for which the present matters, if the schedule reaches it."""
    if now_ms != origin_ms and (coming := _paired(schedule, now_ms, args).contacts):
        return now_ms, coming
    return origin_ms, whole.contacts


def _text(summary: dict[str, Any]) -> str:
    plan, played, mapped = (summary[key] for key in ("plan", "scenario", "map"))
    lines = [
        f"Nodes: {summary['nodes']:,}. Links: {summary['links']:,}. Two-way contacts: {summary['contacts']:,}.",
        *summary["notes"],
        f"Wrote the controller's plan from {plan['start']} to {plan['end']} to {plan['file']}.",
    ]
    if mapped:
        lines.append(f"Its switches and ports are numbered as in {mapped['file']}. Edit that, and give it as --map.")
    if played:
        lines.append(f"Wrote the scenario to {played['file']}.")
    return "\n".join(lines)


def run(args: argparse.Namespace) -> int:
    _check(args)
    path = Path(args.out or f"{Path(args.files[0]).stem}.scenario.json")
    base = str(path).removesuffix(".json")
    base = base.removesuffix(".plan" if args.plan_only and base.endswith(".plan") else ".scenario")
    plan_path, map_path = Path(f"{base}.plan.json"), Path(f"{base}.map.json")
    outputs.spare_inputs([plan_path] if args.plan_only else [plan_path, path], [*args.files, args.map])

    now_ms = int(time.time()) * 1000 if args.start is None else _start_ms(args.start)
    schedule = files.read(args.files, now_ms)
    origin_ms = _origin_ms(schedule, now_ms, args)
    whole = _paired(schedule, origin_ms, args)
    notes = _notes(schedule, whole, args)
    if not whole.contacts:
        cause = "no link is up both ways" + (f" from {instant(origin_ms)} on." if args.start else ".")
        if schedule.format == "ion" and schedule.first_ms is None:
            cause = 'no line "a contact" joins two nodes.'
        elif not schedule.directions:
            cause = (
                'nothing says which nodes are linked; give entries a "destination-node" or a "neighbor", or add a file'
                ' with the links of an "ietf-network:networks".'
            )
        raise BadInputError(" ".join([f"{', '.join(args.files)}: {cause}", *notes]))

    start_ms, planned = _plan(schedule, now_ms, origin_ms, whole, args)
    end_ms = _end_ms(schedule, start_ms, args.span_s)
    named = pairing.links(schedule)
    nodes = node_map.read(args.map) if args.map else node_map.numbered(named, str(map_path))
    draft = to_plan.Plan(start_ms, end_ms, nodes, notes)
    draft.add(planned, args.link_mbps)
    draft.close_others(named)
    plan = draft.document()
    data = {"plan": (plan_path, outputs.encoded(plan, plan_path, "shorten --span-s"))}
    if end_ms <= now_ms:
        notes.append("The plan's time is over, so it would have no effect on a controller.")
    if not args.map and os.path.lexists(map_path):
        notes.append(f"The plan's switches and ports are numbered. To use {map_path} instead, give it as --map.")
    elif not args.map:
        data["map"] = map_path, outputs.encoded(nodes.document(), map_path, "give a --map")
    details: dict[str, Any] = {"plan": {"start": plan["start"], "end": plan["end"], "contacts": len(plan["contacts"])}}
    if not args.plan_only:
        fields = dataclasses.fields(to_scenario.Choices)
        choices = to_scenario.Choices(**{each.name: getattr(args, each.name) for each in fields})
        document = {"description": f"Made from {quote(Path(args.files[0]).name)}."}
        try:
            document |= to_scenario.document(whole.contacts, origin_ms, choices, notes)
        except BadInputError as error:
            # What was left out of the schedule may be why a link is missing.
            raise BadInputError(" ".join([f"{error}.", *_notes(schedule, whole, args)])) from None
        data["scenario"] = path, outputs.encoded(document, path, "shorten --duration-s")
        made = scenario.parse(data["scenario"][1], str(path))
        details["scenario"] = {"durationS": made.duration_s, "connections": len(made.connections)}

    links = {(each.a, each.b) for each in whole.contacts}
    summary: dict[str, Any] = {
        "format": schedule.format,
        "nodes": len({node for link in links for node in link}),
        "links": len(links),
        "contacts": len(whole.contacts),
        "oneWayS": _one_way_s(whole),
    }
    for kind in ("plan", "scenario", "map"):
        summary[kind] = outputs.write(*data[kind]) | details.get(kind, {}) if kind in data else None
    summary["notes"] = notes
    if args.json:
        console.print_json(summary)
    else:
        print(_text(summary))
    return 0
