"""tools/scmptcp bench tunnel: a host without MPTCP through the gateways, beside each link alone and splitting.

TCP runs through gateways with default settings, at the links' full rates. Each case has a testbed of its own, and is
measured once. The baseline is plain routing over each link alone. A whole run takes a quarter of an hour.

parts:
  bonded, delay, loss   one download on 10 and 5 Mbit/s, also beside the split of Liu and others: an IP tunnel on each
                        link, packets shared out 1:1 or 2:1, and a far end that waits 10 ms for a missing one
  pairs, wireguard      satellite and mobile links; and links that strip MPTCP
  alike                 some of those downloads again
  many                  ten transfers on LEO and GEO
  call-silence          a call beside a transfer, on LEO and 4G, of which one is silent for the middle third
  call-loss             the same with 5% loss on each link instead
  call-trace            the same on the link of --rate-trace and 4G
  idle                  the frames of a tunnel on LEO and 4G that carries nothing, counted throughout the run
  speed                 one download over a link with no limit, through the gateways and through wireguard-go. Both
                        ends share one core, so a single end on a core of its own is faster.

In the first five parts the hosts use CUBIC and the gateways BBR, so under loss the tunnel's lead is BBR's, not
bonding's. From `alike` on, all use BBR. A call is 50 unmarked UDP packets of 172 bytes a second, each way.

targets:
  bondedVsSum           a download on 10 and 5 Mbit/s, over the sum of each alone: at least 0.85
  leoGeoVsBest          on LEO and GEO, over LEO alone: at least 0.9
  twoGeoVsOne           on two GEO links, over one: at least 1.5
  leoGeoManyVsBest      ten uploads on LEO and GEO, over LEO alone: above 1
  leoGeoManyDownVsBest  ten downloads: at least 0.9
  callLostPackets       in the worst case and direction of call-silence: 0
  callGapMs             the longest time there without a packet: at most 100
  idleBytesPerDay       at most 3.7 million

A damaged transfer fails the benchmark, as does a GEO link that does not take over. The benefit is -1 for nothing, 0 for
the worse link, 1 for the better and 2 for their sum.

JSON: `lossyCallLossPercent`, `lossyCallDelayP99Ms`, `traceCallLossPercent` and `traceCallDelayP99Ms` are also the worst
of their part. `betterLinkAlone` has each call figure for the link that does best in it. `oneCoreMbps` and
`wireguardGoMbps` sum up `speed`. `parts` has each comparison's `tunnel`, `alone[]`, `split` and `benefit`. Each case
has `mbps`, `mbpsBySecond`, `linkMbps[]`, `idlePingMs`, `pingMs`, `pingP95Ms`, `tcpRttMs`, and perhaps `call`, with
one-way delays. `cpuLimited` says that in some case 1% of the frames were over 10 ms late, or a gateway waited for the
CPU over 2 ms at a time on average.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp import console, link_traces
from scmptcp.bench import tunnel_cases, tunnel_plots, tunnel_text
from scmptcp.bench.tunnel_cases import (
    IDLE_PART,
    PART_NAMES,
    PARTS,
    SPEED_PART,
    THESIS_MBPS,
    TRACE_PART,
    Case,
    Comparison,
)
from scmptcp.errors import BadInputError, require_range
from scmptcp.experiments import options, plots
from scmptcp.lab import job, prerequisites, profiles
from scmptcp.lab.profiles import GEO, LEO, MOBILE, Profile
from scmptcp.scenario_topology import MAX_SEED
from scmptcp.tunnel import build as tunnel_build

SUMMARY = "the tunnel's goodput, latency, calls and costs, beside each link alone and beside per-packet splitting"
TARGETS = {
    "bondedVsSum": 0.85,
    "leoGeoVsBest": 0.9,
    "twoGeoVsOne": 1.5,
    "leoGeoManyVsBest": 1,
    "leoGeoManyDownVsBest": 0.9,
    "callLostPackets": 0,
    "callGapMs": 100,
    "idleBytesPerDay": 3_700_000,
}

_MAX_LINKS = 4
_CPU_FIELDS = {"cpuLimited": False, "latenessP99Ms": 0, "gatewayWaitMs": 0}
_CALL_FIGURES = {
    "callLostPackets": ("call-silence", "lostPackets"),
    "callGapMs": ("call-silence", "gapMs"),
    "lossyCallLossPercent": ("call-loss", "lossPercent"),
    "lossyCallDelayP99Ms": ("call-loss", "delayP99Ms"),
    "traceCallLossPercent": (TRACE_PART, "lossPercent"),
    "traceCallDelayP99Ms": (TRACE_PART, "delayP99Ms"),
}
text, verdicts = tunnel_text.text, tunnel_text.verdicts


@dataclass(frozen=True)
class Job:
    batches: list[list[Case]]
    congestion_control: str
    alike_congestion_control: str
    warm_up_s: int
    seconds: int
    seed: int
    roles: Sequence[str]
    idle: bool
    speed: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--parts", nargs="+", metavar="P", help=f"some of {', '.join(PART_NAMES)} (default: all)")
    what.add_argument("--links", nargs="+", metavar="L", help=f"links of your own instead, each {profiles.FORM}")
    parser.add_argument("--roles", nargs="+", choices=("bond", "overflow", "backup"), help="of --links (default: bond)")
    parser.add_argument(
        "--only", nargs="+", metavar="WORD", help="the cases whose names have all these words, such as: up silent=leo"
    )
    for option, meaning in (
        ("--rate-trace", f"a Mahimahi trace, plain or gzipped, for {TRACE_PART} or the link named {profiles.TRACED}"),
        ("--up-rate-trace", "another for its uplink"),
        ("--delay-trace", "its one-way delay in ms, a line for each step (default: LEO's)"),
    ):
        parser.add_argument(option, type=Path, metavar="FILE", help=meaning)
    parser.add_argument(
        "--congestion-control",
        choices=("cubic", "reno", "bbr"),
        help="the hosts', and from the part alike on also the gateways' (default: see above)",
    )
    for option, default, metavar, meaning in (
        ("--warm-up", 30, "S", "how long a transfer runs before it is measured; beside a call, at most 10"),
        ("--seconds", 30, "S", "how long it is measured"),
        ("--delay-step-ms", link_traces.DEFAULT_STEP_MS, "N", "how long a line of --delay-trace holds"),
        ("--seed", 1, "N", "of the links' losses"),
        ("--batch-mbps", 300, "N", "cases run side by side while their links add up to no more"),
    ):
        parser.add_argument(
            option, type=int, default=default, metavar=metavar, help=f"{meaning} (default: %(default)s)"
        )
    options.add_out(parser)


def _traced_link(args: argparse.Namespace) -> Profile | None:
    if not args.rate_trace:
        if args.up_rate_trace or args.delay_trace:
            raise BadInputError("--up-rate-trace and --delay-trace need --rate-trace")
        return None
    variation = link_traces.Variation(
        link_traces.read_rate(args.rate_trace),
        args.up_rate_trace and link_traces.read_rate(args.up_rate_trace),
        args.delay_trace and link_traces.read_delay(args.delay_trace),
        require_range("--delay-step-ms", args.delay_step_ms, *link_traces.STEP_MS_RANGE),
    )
    return profiles.of_traces(variation)


def _own_links(args: argparse.Namespace, traced: Profile | None) -> list[Comparison]:
    if not 2 <= len(args.links) <= _MAX_LINKS:
        raise BadInputError(f"--links: expected from 2 to {_MAX_LINKS} links, found {len(args.links)}")
    if args.roles and len(args.roles) != len(args.links):
        raise BadInputError(f"--roles: expected one for each of the {len(args.links)} links, found {len(args.roles)}")
    if traced and profiles.TRACED not in args.links:
        raise BadInputError(f"--rate-trace: name the link {profiles.TRACED} in --links")
    return tunnel_cases.both_directions(tuple(profiles.parse("--links", word, traced) for word in args.links))


def _chosen_parts(args: argparse.Namespace) -> dict[str, list[Comparison]]:
    """The parts `idle` and `speed` have no comparisons."""
    traced = _traced_link(args)
    if args.links:
        return {"links": _own_links(args, traced)}
    if args.roles:
        raise BadInputError("--roles: it needs --links")
    known = PARTS | ({TRACE_PART: tunnel_cases.calls((traced, MOBILE))} if traced else {})
    names = options.chosen("--parts", args.parts, PART_NAMES)
    if TRACE_PART in names and not traced:
        if args.parts:
            raise BadInputError(f"--parts: {TRACE_PART} needs --rate-trace")
        console.say(f"Leaving out {TRACE_PART}, which needs --rate-trace")
        names.remove(TRACE_PART)
    return {name: known.get(name, []) for name in names}


def _only(words: Sequence[str], parts: Mapping[str, list[Comparison]]) -> dict[str, list[Comparison]]:
    kept = {name: [each for each in part if {*words} <= {*str(each.tunnel).split()}] for name, part in parts.items()}
    if not any(kept.values()):
        names = "".join(f"\n  {each.tunnel}" for part in parts.values() for each in part)
        raise BadInputError(f"--only: no case has all of these words{names and '; the cases are:'}{names}")
    return {name: part for name, part in kept.items() if part}


def measure(args: argparse.Namespace) -> dict[str, Any]:
    parts = _only(args.only, _chosen_parts(args)) if args.only else _chosen_parts(args)
    cases = tunnel_cases.cases_of(comparison for part in parts.values() for comparison in part)
    work = Job(
        tunnel_cases.batches(cases, require_range("--batch-mbps", args.batch_mbps, 1, 100_000)),
        args.congestion_control or "cubic",
        args.congestion_control or "bbr",
        require_range("--warm-up", args.warm_up, 0, 600),
        require_range("--seconds", args.seconds, 2, 600),
        require_range("--seed", args.seed, 0, MAX_SEED),
        args.roles or (),
        IDLE_PART in parts,
        SPEED_PART in parts,
    )
    out = options.folder("--out", args.out)
    prerequisites.prepare_network([*prerequisites.TUNNEL_PACKAGES, *plots.PACKAGES])
    used = {work.alike_congestion_control if case.alike else work.congestion_control for case in cases}
    for name in used | ({work.alike_congestion_control} if work.speed else set()):
        if lack := prerequisites.congestion_control_lack(name):
            raise BadInputError(f"--congestion-control: {lack}")
    tunnel_build.ensure_built()
    (*figures, others), folder = job.run_worker("scmptcp.bench.tunnel_worker", work, "bench")
    measured = dict(zip((case for batch in work.batches for case in batch), figures, strict=True))
    result = summarise(parts, measured, **others) | {
        "congestionControl": work.congestion_control,
        "alikeCongestionControl": work.alike_congestion_control,
        "warmUpS": work.warm_up_s,
        "seconds": work.seconds,
        "seed": work.seed,
        "logs": str(folder),
    }
    return result | {"plots": tunnel_plots.draw(result, out)}


def aggregation_benefit(alone_mbps: Sequence[float], together_mbps: float) -> float:
    """The thesis's scale (section 1.1): -1 for nothing, 0 for the worst link, 1 for the best and 2 for their sum.

    It names only those points. We join them by straight lines.
    """
    worst, best, total = min(alone_mbps), max(alone_mbps), sum(alone_mbps)
    if together_mbps < worst:
        return round(together_mbps / worst - 1, 2)
    if together_mbps < best:
        return round((together_mbps - worst) / (best - worst), 2)
    return round(1 + (together_mbps - best) / (total - best), 2) if total > best else 2


def _compare(comparison: Comparison, measured: Mapping[Case, dict[str, Any]]) -> dict[str, Any]:
    case, alone = comparison.tunnel, [measured[each] for each in comparison.alone]
    compared = {
        "links": [*map(str, case.links)],
        "rttMs": [link.rtt_ms for link in case.links],
        "lossPercent": [link.loss_percent for link in case.links],
        "direction": case.direction,
        "stripped": case.stripped,
        "wireguard": case.wireguard,
        "flows": case.flows,
        "silent": None if case.silent is None else str(case.links[case.silent]),
        "tunnel": measured[case],
        "alone": alone,
        "split": {":".join(map(str, each.weights)): measured[each] for each in comparison.split},
        "benefit": aggregation_benefit([each["mbps"] for each in alone], measured[case]["mbps"]),
    }
    if case.links in THESIS_MBPS and not case.alike:
        *each_mbps, both_mbps = THESIS_MBPS[case.links][case.direction]
        compared["thesisBenefit"] = aggregation_benefit(each_mbps, both_mbps)
    return compared


def _ratios(parts: Mapping[str, list[dict[str, Any]]]) -> dict[str, float]:
    """The headline figures of the parts that ran."""
    ratios = {}

    def note(name: str, compared: dict[str, Any], baseline_mbps: float) -> None:
        if baseline_mbps:
            ratios[name] = round(compared["tunnel"]["mbps"] / baseline_mbps, 3)

    for each in parts.get("bonded", ()):
        note("bondedVsSum", each, sum(alone["mbps"] for alone in each["alone"]))
    for each in parts.get("pairs", ()):
        for name, links in (("leoGeoVsBest", (LEO, GEO)), ("twoGeoVsOne", (GEO, GEO))):
            if each["links"] == [*map(str, links)] and each["direction"] == "down":
                note(name, each, max(alone["mbps"] for alone in each["alone"]))
    for each in parts.get("many", ()):
        name = "leoGeoManyVsBest" if each["direction"] == "up" else "leoGeoManyDownVsBest"
        note(name, each, max(alone["mbps"] for alone in each["alone"]))
    if len(parts.get("wireguard", ())) == len(PARTS["wireguard"]):
        plain, _, cured = parts["wireguard"]
        note("wireguardVsPlain", cured, plain["tunnel"]["mbps"])
    return ratios


def _worst(cases: Sequence[dict[str, Any]], field: str) -> float | None:
    """In either direction of the cases' calls. There is no delay of a call that was lost whole."""
    values = [way[field] for case in cases for way in case["call"].values()]
    worst: float | None = None if None in values else max(values)
    return worst


def _calls(parts: Mapping[str, list[dict[str, Any]]]) -> dict[str, Any]:
    tunnel, alone = {}, {}
    for name, (part, field) in _CALL_FIGURES.items():
        if part in parts:
            tunnel[name] = _worst([each["tunnel"] for each in parts[part]], field)
            by_link = (_worst(cases, field) for cases in zip(*(each["alone"] for each in parts[part]), strict=True))
            alone[name] = min((value for value in by_link if value is not None), default=None)
    return {**tunnel, "betterLinkAlone": alone}


def summarise(
    parts: Mapping[str, list[Comparison]],
    measured: Mapping[Case, dict[str, Any]],
    idle: dict[str, Any] | None = None,
    speed: dict[str, Any] | None = None,
) -> dict[str, Any]:
    compared = {name: [_compare(each, measured) for each in part] for name, part in parts.items() if part}
    result = _ratios(compared) | _calls(compared)
    if idle:
        result |= {"idleBytesPerDay": sum(idle["linkBytesPerDay"]), "idle": idle}
    if speed:
        result |= {"oneCoreMbps": speed["tunnel"]["mbps"], "wireguardGoMbps": speed["wireguardGo"]["mbps"]}
        result |= {"speed": speed}
    load = {name: max((each[name] for each in measured.values()), default=least) for name, least in _CPU_FIELDS.items()}
    return {**result, "targets": TARGETS, "parts": compared, **load}
