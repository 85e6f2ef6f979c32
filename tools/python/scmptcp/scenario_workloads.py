"""Reads a scenario's `workloads`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scmptcp import flow_sizes
from scmptcp.demands import POPULATION_RANGE
from scmptcp.scenario_connections import HOST_KEYS, SHARED_KEYS, Connection, Reader
from scmptcp.scenario_contacts import MAX_SITES, Site
from scmptcp.scenario_json import Value, quote, suggest
from scmptcp.scenario_topology import MAX_SEED, MBPS_RANGE
from scmptcp.workloads import Place, Workload

MAX_WORKLOADS = 10_000
MAX_PLACES = 100_000
"""Of all workloads together."""
MAX_POINTS = 1_000_000
"""Of their distributions together."""
FLOWS_PER_S_RANGE = (1e-6, 1e6)
ARRIVING_SHARE = 0.9
"""Unless `stopS` says otherwise, arrivals fill this much of the time that is left, so that the last can finish."""

KEYS = (*SHARED_KEYS, *HOST_KEYS, "from", "to", "among", "flowsPerS", "mbps", "sizes", "seed")


def read(value: Value, reader: Reader, sites: Sequence[Site], folder: Path) -> list[Workload]:
    """Files of sizes are sought in `folder`."""
    workloads = []
    paths: dict[str, str] = {}
    populations = {site.name: site.population for site in sites}
    places = points = 0
    for number, item in enumerate(value.items(MAX_WORKLOADS, least=0), 1):
        fields = item.fields([], KEYS)
        name = fields["name"].name() if "name" in fields else f"w{number}"
        if (earlier := paths.setdefault(name, item.path)) != item.path:
            item.refuse(f"{earlier} is named {quote(name)} already")
        workloads.append(_workload(item, fields, name, reader, populations, folder))
        if (places := places + len(workloads[-1].places)) > MAX_PLACES:
            item.refuse(f"this makes more than the limit of {MAX_PLACES:,} places in all workloads")
        if (points := points + len(workloads[-1].sizes.shares)) > MAX_POINTS:
            item.refuse(f"this makes more than the limit of {MAX_POINTS:,} points in all distributions")
    return workloads


def _workload(
    item: Value, fields: dict[str, Value], name: str, reader: Reader, sites: dict[str, float | None], folder: Path
) -> Workload:
    for one, other in (("flowsPerS", "mbps"), ("sizeBytes", "sizes"), ("from", "among"), ("to", "among")):
        if (one in fields) == (other in fields):
            item.refuse(f"expected exactly one of {quote(one)} and {quote(other)}")
    like = reader.without_ends(item, fields)
    until_s = like.stop_s if "stopS" in fields else like.start_s + ARRIVING_SHARE * (like.stop_s - like.start_s)
    like = replace(like, stop_s=reader.duration_s, workload=name)
    sizes = flow_sizes.fixed(like.size_bytes) if like.size_bytes else flow_sizes.read(fields["sizes"], folder)
    if "mbps" in fields:
        flows_per_s = fields["mbps"].number(1e-6, MBPS_RANGE[1]) * 1e6 / 8 / sizes.mean_bytes()
    else:
        flows_per_s = fields["flowsPerS"].number(*FLOWS_PER_S_RANGE)
    places = []
    if "among" in fields:
        places = _among(fields, like, reader, sites)
    else:
        like = reader.between_ends(item, fields, like)
        if like.sender and not like.sender_host:
            like = replace(like, sender_host=reader.note_host(item, f"{name}:from", like.sender, like))
        if like.receiver and not like.receiver_host:
            like = replace(like, receiver_host=reader.note_host(item, f"{name}:to", like.receiver, like))
        reader.note_port(fields, like, sized=True)
    seed = fields["seed"].integer(0, MAX_SEED) if "seed" in fields else 0
    return Workload(name, like, tuple(places), flows_per_s, until_s, sizes, seed)


def _among(fields: dict[str, Value], like: Connection, reader: Reader, sites: dict[str, float | None]) -> list[Place]:
    value = fields["among"]
    for key in sorted(fields.keys() & set(HOST_KEYS)):
        fields[key].refuse('this goes with "from" and "to"; with "among", each place has a host of its own')
    entries = _entries(value, reader, sites)
    if (unknown := [name for name, _, people in entries if people is None]) and len(unknown) < len(entries):
        value.refuse(f'{quote(unknown[0])} has no "population", but others have; give one to all, or to none')
    if (inhabited := sum(people != 0 for _, _, people in entries)) < 2:
        value.refuse(f"expected at least two places whose population is not 0, found {inhabited}")
    if all(is_site for _, is_site, _ in entries):
        for key in sorted(fields.keys() & {"accessMbps", "accessUpMbps"}):
            fields[key].refuse('all places are sites, which have their own "mbps"')
    places = []
    islands = set(reader.islands.values())
    for name, is_site, people in entries:
        if people == 0:
            continue
        if is_site and not like.agent:
            fields["agent"].refuse("a site always runs the agent")
        if is_site and not reader.sites[name].islands:
            value.refuse(f"no antenna of site {quote(name)} has a window")
        islands &= reader.sites[name].islands if is_site else {reader.islands[name]}
        if not islands:
            value.refuse(f"no path leads from {quote(name)} to all the places before it")
        host = None if is_site else reader.note_host(value, f"{like.workload}@{name}", (name,), like)
        places.append(Place(() if is_site else (name,), name if is_site else None, host, people or 1))
        reader.note_port(fields, replace(like, receiver_site=places[-1].site, receiver_host=host), sized=True)
    return places


def _entries(value: Value, reader: Reader, sites: dict[str, float | None]) -> list[tuple[str, bool, float | None]]:
    """Each place's name, whether it is a site, and its population."""
    if value.raw == "sites":
        return [(name, True, people) for name, people in sites.items()]
    if value.raw == "switches":
        return [(name, False, None) for name in sorted(reader.islands)]
    if isinstance(value.raw, str):
        value.refuse(f'expected "sites", "switches" or a list of places, found {quote(value.raw)}')
    entries: dict[str, tuple[str, bool, float | None]] = {}
    for item in value.items(MAX_SITES, least=2):
        fields = {"at": item} if isinstance(item.raw, str | float) else item.fields(["at"], ["population"])
        if (name := fields["at"].name()) not in sites and name not in reader.islands:
            fields["at"].refuse(f"no site or switch is named {quote(name)}{suggest(name, [*sites, *reader.islands])}")
        if name in entries:
            item.refuse(f"{quote(name)} is in the list already")
        people = fields["population"].number(*POPULATION_RANGE) if "population" in fields else sites.get(name)
        entries[name] = (name, name in sites, people)
    return list(entries.values())
