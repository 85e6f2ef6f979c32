"""What `tools/scmptcp constellation` says of what it made."""

from collections import Counter
from typing import Any

from scmptcp import scenario
from scmptcp.constellation import coverage
from scmptcp.constellation.flight import ALTITUDE_KM_RANGE, Flight
from scmptcp.scenario_topology import MAX_SWITCHES

_SHOWN_GAPS = 10
_SHOWN_NOTES = 5
_SHOWN_NAMES = 2

REASONS = {
    "unmatched": "with a name that --match does not take",
    "repeated": "given again, with an epoch nearer to the start",
    "stale": "with a stale epoch, beyond --max-age-days",
    "decayed": "re-entered, or beyond what SGP4 can follow",
    "orbit": f"not in a near-circular orbit at {ALTITUDE_KM_RANGE[0]} to {ALTITUDE_KM_RANGE[1]:,} km",
    "stray": "at an inclination that has no shell",
    "below": "below a shell: climbing, parked or decaying",
    "above": "above a shell: drifting, parked or retired",
    "between": "between planes",
    "bunched": "still bunched from their launch",
    "spare": "spare, in a slot that another holds",
    "unchosen": "in a shell that --shell does not take",
    "excess": f"in a shell that would pass the limit of {MAX_SWITCHES:,} switches",
    "cut off": "with no link to the rest",
}
"""Why an object of a file is left out, by the word that --json has for it."""


def _fleet_lines(fleet: dict[str, Any]) -> list[str]:
    lines = [f"{fleet['file']} has {fleet['objects']:,} objects. The run starts at {fleet['start']}."]
    for number, shell in enumerate(fleet["shells"], 1):
        planes = "no common planes"
        if shell["planes"]:
            planes = f"{shell['planes']} planes of a {shell['pattern']}" if shell["planes"] > 1 else "one plane"
        used = "" if shell["used"] == shell["satellites"] else f"; {shell['used']:,} are used"
        lines.append(
            f"  Shell {number}: {shell['satellites']:,} {shell['name'] or 'satellites'} in {planes},"
            f" at {shell['altitudeKm']:,.0f} km and {shell['inclinationDeg']:.1f} degrees{used}."
        )
    left_out = fleet["leftOut"]
    lines.append(f"Left out {len(left_out):,}, which --json lists:" if left_out else "None is left out.")
    for reason, count in Counter(each["reason"] for each in left_out).most_common():
        examples = [f"{each['name']}, {each['where']}" for each in left_out if each["reason"] == reason][:_SHOWN_NAMES]
        lines.append(f"  {count:,} {REASONS[reason]} ({'; '.join(examples)}{'; ...' * (count > _SHOWN_NAMES)})")
    return [*lines, f"Sites use satellites above {fleet['minElevationDeg']:g} degrees."]


def of_site(site: scenario.Site, flight: Flight) -> dict[str, Any]:
    served = coverage.of(site, flight.duration_s)
    return {
        "name": site.name,
        "served": any(site.antennas),
        "handovers": len(served.overlaps_s),
        # Each end of an overlap is rounded to the millisecond.
        "shortOverlaps": sum(overlap_s < flight.overlap_s - 0.002 for overlap_s in served.overlaps_s),
        "shortestOverlapS": min(served.overlaps_s, default=None),
        "gaps": [{"fromS": from_s, "toS": to_s} for from_s, to_s in served.gaps],
    }


def text(summary: dict[str, Any]) -> str:
    served = summary["sites"]
    notes = summary["notes"]
    lines = [f"{note}." for note in notes[:_SHOWN_NOTES]]
    if len(notes) > _SHOWN_NOTES:
        lines.append(f"--json has {len(notes) - _SHOWN_NOTES:,} more such notes.")
    if "fleet" in summary:
        lines += _fleet_lines(summary["fleet"])
    lines += [
        f"{summary['satellites']:,} satellites with {summary['links']:,} links,"
        f" once round in {summary['periodS']:,.0f} s.",
        f"{len(served):,} sites with {summary['connections']:,} connections and"
        f" {sum(site['handovers'] for site in served):,} handovers.",
    ]
    if short := sum(site["shortOverlaps"] for site in served):
        shortest_s = min(site["shortestOverlapS"] for site in served if site["shortOverlaps"])
        lines.append(f"In {short:,} of those the overlap is shorter than asked, down to {shortest_s:g} s.")
    if unserved := [site["name"] for site in served if not site["served"]]:
        shown = ", ".join(unserved[:_SHOWN_GAPS]) + ", ..." * (len(unserved) > _SHOWN_GAPS)
        lines.append(f"Sites that never see a satellite, and so have no traffic: {len(unserved):,} ({shown}).")
    with_gaps = [site for site in served if site["gaps"] and site["served"]]
    for site in with_gaps[:_SHOWN_GAPS]:
        lengths_s = [gap["toS"] - gap["fromS"] for gap in site["gaps"]]
        lines.append(
            f"{site['name']} has no satellite for {sum(lengths_s):,.1f} s in all."
            f" Gaps: {len(lengths_s):,}, the first at {site['gaps'][0]['fromS']:,.1f} s,"
            f" the longest {max(lengths_s):,.1f} s."
        )
    if len(with_gaps) > _SHOWN_GAPS:
        lines.append(f"{len(with_gaps) - _SHOWN_GAPS:,} more sites have gaps; --json lists them.")
    if not with_gaps and not unserved:
        lines.append("Every site has a satellite all the time.")
    files = " and ".join(f"{summary[key]['file']} ({summary[key]['bytes']:,} bytes)" for key in ("scenario", "plan"))
    wrote = f"Wrote {summary['contacts']:,} contacts to {files}."
    return "\n".join([*lines, wrote, f"The names for ONOS are in {summary['netcfg']['file']}."])
