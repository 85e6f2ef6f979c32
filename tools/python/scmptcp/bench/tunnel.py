"""tools/scmptcp bench tunnel: a host without MPTCP through the gateways, beside each link alone and splitting.

One TCP transfer runs through gateways with default settings, at the links' full rates. Each case has a testbed of its
own, and is measured once. The baselines are plain routing over each link alone, and the split of Liu and others: an IP
tunnel on each link, packets shared out 1:1 or 2:1, and a far end that waits 10 ms for a missing one. The gateways use
BBR between them, whatever the hosts use. So under loss the tunnel's lead over hosts with CUBIC is BBR's, not bonding's:
`--congestion-control bbr` compares like with like.

The targets are of downloads. `bondedVsSum`: on 10 and 5 Mbit/s, over the sum of each alone (at least 0.85).
`leoGeoVsBest`: on LEO and GEO, over LEO alone (0.9). `twoGeoVsOne`: on two GEO links, over one (1.5). A damaged
transfer fails the benchmark, as does a GEO link that does not take over. The benefit is -1 for nothing, 0 for the worse
link, 1 for the better and 2 for their sum.

JSON: `parts` has each comparison's `tunnel`, `alone[]`, `split` and `benefit`. Each case has `mbps`, `mbpsBySecond`,
`linkMbps[]`, `idlePingMs`, `pingMs`, `pingP95Ms` and `tcpRttMs`. `cpuLimited` says that in some case 1% of the frames
were over 10 ms late, or a gateway waited for the CPU over 2 ms at a time on average.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scmptcp.bench import tunnel_cases, tunnel_plots, tunnel_text
from scmptcp.bench.tunnel_cases import PARTS, THESIS_MBPS, Case, Comparison
from scmptcp.errors import BadInputError, require_range
from scmptcp.experiments import options, plots
from scmptcp.lab import job, prerequisites, profiles
from scmptcp.lab.profiles import GEO, LEO
from scmptcp.scenario_topology import MAX_SEED
from scmptcp.tunnel import build as tunnel_build

SUMMARY = "the tunnel's goodput and latency, beside each link alone and beside per-packet splitting"
TARGETS = {"bondedVsSum": 0.85, "leoGeoVsBest": 0.9, "twoGeoVsOne": 1.5}

_MAX_LINKS = 4
_CPU_FIELDS = ("cpuLimited", "latenessP99Ms", "gatewayWaitMs")
text, verdicts = tunnel_text.text, tunnel_text.verdicts


@dataclass(frozen=True)
class Job:
    batches: list[list[Case]]
    congestion_control: str
    warm_up_s: int
    seconds: int
    seed: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--parts", nargs="+", metavar="P", help=f"some of {', '.join(PARTS)} (default: all)")
    what.add_argument("--links", nargs="+", metavar="L", help=f"links of your own instead, each {profiles.FORM}")
    parser.add_argument(
        "--congestion-control", choices=("cubic", "reno", "bbr"), default="cubic", help="the hosts' (default: cubic)"
    )
    for option, default, metavar, meaning in (
        ("--warm-up", 30, "S", "how long a transfer runs before it is measured"),
        ("--seconds", 30, "S", "how long it is measured"),
        ("--seed", 1, "N", "of the links' losses"),
        ("--batch-mbps", 300, "N", "cases run side by side while their links add up to no more"),
    ):
        parser.add_argument(
            option, type=int, default=default, metavar=metavar, help=f"{meaning} (default: %(default)s)"
        )
    options.add_out(parser)


def _chosen_parts(args: argparse.Namespace) -> dict[str, list[Comparison]]:
    if not args.links:
        return {name: PARTS[name] for name in options.chosen("--parts", args.parts, PARTS)}
    if not 2 <= len(args.links) <= _MAX_LINKS:
        raise BadInputError(f"--links: expected from 2 to {_MAX_LINKS} links, found {len(args.links)}")
    return {"links": tunnel_cases.both_directions(tuple(profiles.parse("--links", word) for word in args.links))}


def measure(args: argparse.Namespace) -> dict[str, Any]:
    parts = _chosen_parts(args)
    cases = tunnel_cases.cases_of(comparison for part in parts.values() for comparison in part)
    work = Job(
        tunnel_cases.batches(cases, require_range("--batch-mbps", args.batch_mbps, 1, 100_000)),
        args.congestion_control,
        require_range("--warm-up", args.warm_up, 0, 600),
        require_range("--seconds", args.seconds, 2, 600),
        require_range("--seed", args.seed, 0, MAX_SEED),
    )
    out = options.folder("--out", args.out)
    prerequisites.prepare_network([*prerequisites.TUNNEL_PACKAGES, *plots.PACKAGES])
    if lack := prerequisites.congestion_control_lack(work.congestion_control):
        raise BadInputError(f"--congestion-control: {lack}")
    tunnel_build.ensure_built()
    figures, folder = job.run_worker("scmptcp.bench.tunnel_worker", work, "bench")
    measured = dict(zip((case for batch in work.batches for case in batch), figures, strict=True))
    result = summarise(parts, measured) | {
        "congestionControl": work.congestion_control,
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
        "tunnel": measured[case],
        "alone": alone,
        "split": {":".join(map(str, each.weights)): measured[each] for each in comparison.split},
        "benefit": aggregation_benefit([each["mbps"] for each in alone], measured[case]["mbps"]),
    }
    if case.links in THESIS_MBPS:
        *each_mbps, both_mbps = THESIS_MBPS[case.links][case.direction]
        compared["thesisBenefit"] = aggregation_benefit(each_mbps, both_mbps)
    return compared


def _ratios(parts: Mapping[str, list[dict[str, Any]]]) -> dict[str, float]:
    """The headline figures of the parts that ran. All are of downloads."""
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
    if "wireguard" in parts:
        plain, _, cured = parts["wireguard"]
        note("wireguardVsPlain", cured, plain["tunnel"]["mbps"])
    return ratios


def summarise(parts: Mapping[str, list[Comparison]], measured: Mapping[Case, dict[str, Any]]) -> dict[str, Any]:
    compared = {name: [_compare(each, measured) for each in part] for name, part in parts.items()}
    return {
        **_ratios(compared),
        "targets": TARGETS,
        "parts": compared,
        **{name: max(each[name] for each in measured.values()) for name in _CPU_FIELDS},
    }
