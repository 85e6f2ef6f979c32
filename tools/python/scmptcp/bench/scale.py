"""tools/scmptcp bench scale: what the engine costs on a large constellation, as its subflows grow tenfold.

`heap` opens 100 real subflows and then more along a line of switches, and compares the switches' rules and ONOS's live
objects before and after those. Targets: `rulesPerSubflow` at most 4, and `onosBytesPerSubflow` at most 25,000.
`fixedRules` are a switch's rules before any flow.

`constellations` plays a moving constellation at its real speed on stand-in switches, under the bundled ONOS with the
settings for a large network. Once ONOS has learned it, the contact plan is loaded, and connections of 2 Mbit/s open
over the first third of the run. It has run if no switch lost its connection, and at the end 95% of the connections work
and 95% of the subflows are steered. A subflow is cut if the stand-ins still had it on a link when that ended. The
controller counts a handover as missed only for subflows that it has not yet moved or told to close, so the two figures
differ.

`cost` runs the engine without ONOS, in the simulator, on a constellation stopped at one moment. Times are the CPU time
of its thread, without garbage collection. A decision is all that it does for one new subflow, timed on the last fifth
to open. The heap is what a full collection frees when the engine is dropped. A link failure is the mean of five. In
a pass, the optimiser considers every connection; one is timed from its first tick to its last, just after a change of
the policy to `utility`. Its `cpuS` is all of the optimiser's own work meanwhile, and `engineCpuS` the whole engine's.
Targets: `tenfoldCost`, a decision's time at the largest size over that at a tenth of it, at most 1.5; `bytesPerSubflow`
at most 2,000; `passVsPoll`, the largest size's pass over ONOS's poll of 5 s, at most 1.

`throughput` plays that network for 60 s under each policy, and takes the last 20 s, from 30 s after the last arrival.
Connections may have two subflows, and the bound allows any number. Target: `boundShare`, the geometric mean of
`utility` over the bound, at least 0.9 at every size.
"""

import argparse
import math
import statistics
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scmptcp import console, packages
from scmptcp.bench import scale_text
from scmptcp.constellation import flight
from scmptcp.constellation.walker import PRESETS
from scmptcp.errors import LauncherError, require_range
from scmptcp.lab import job, prerequisites
from scmptcp.scenario import MAX_CONNECTIONS, Scenario
from scmptcp.sim import runner

SUMMARY = "the engine's costs for up to 100,000 subflows, ONOS's for each, and ONOS under moving constellations"
TARGETS = {
    "tenfoldCost": 1.5,
    "bytesPerSubflow": 2000,
    "passVsPoll": 1,
    "boundShare": 0.9,
    "rulesPerSubflow": 4,
    "onosBytesPerSubflow": 25_000,
}
PARTS = ("cost", "throughput", "heap", "constellations")
SETTINGS = {"maxFlows": 1_000_000, "maxConnections": 1_000_000, "maxPlainRules": 10_000_000}
text, verdicts = scale_text.text, scale_text.verdicts

_POLICY, _BASELINES = job.POLICIES[0], ("shortest", "ecmp", "lba")
_STOCK_POLL_MS = 5000
# With their flows, these hold about as many rules as two cores can poll at that period beside their other work.
_SWITCHES_A_POLL = 300
_ARRIVAL_S = 10
# A run that measures costs ends with its pass, long before this.
_COST_LIMIT_S = 1800
_THROUGHPUT_S = 60
_MAX_WARM_UP = 4000


@dataclass(frozen=True)
class HeapJob:
    subflows: int
    hops: int
    oar: Path


@dataclass(frozen=True)
class SkyJob:
    scenario: Scenario
    heap_mb: int
    polling_s: int
    oar: Path
    jars: Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="the last two need root (default: all)")
    add("--preset", choices=PRESETS, default="starlink", help="the constellation (default: %(default)s)")
    add("--sites", type=int, default=300, metavar="N", help="at random places (default: %(default)s)")
    add("--subflows", type=int, nargs="+", default=[1000, 10_000, 100_000], metavar="N", help="the sizes to cost")
    add("--throughput-subflows", type=int, nargs="+", default=[1000, 10_000], metavar="N", help="the sizes to play")
    add("--antennas", type=int, choices=(1, 2), default=2, help="in use at a site, for throughput (default: 2)")
    add("--baselines", nargs="*", choices=_BASELINES, default=_BASELINES, help=f"beside {_POLICY} (default: all)")
    add("--heap-subflows", type=int, default=400, metavar="N", help="in the lab (default: %(default)s)")
    add("--heap-hops", type=int, default=24, metavar="N", help="of their path (default: %(default)s)")
    on_stand_ins = "on stand-in switches (default: %(default)s)"
    add("--constellations", nargs="+", choices=PRESETS, default=["telesat"], help=on_stand_ins)
    add("--sky-sites", type=int, default=100, metavar="N", help=on_stand_ins)
    add("--sky-connections", type=int, default=10_000, metavar="N", help=on_stand_ins)
    add("--sky-seconds", type=int, default=120, metavar="S", help=on_stand_ins)
    add("--onos-heap-mb", type=int, default=4096, metavar="MB", help=on_stand_ins)
    add("--polling-s", type=int, metavar="S", help=f"of their rules (default: 5 for each {_SWITCHES_A_POLL} switches)")


def measure(args: argparse.Namespace) -> dict[str, Any]:
    require_range("--sites", args.sites, 2, 1000)
    for option, sizes in (("--subflows", args.subflows), ("--throughput-subflows", args.throughput_subflows)):
        for size in sizes:
            require_range(option, size, 20, 200_000)
    require_range("--heap-subflows", args.heap_subflows, 10, 2000)
    require_range("--heap-hops", args.heap_hops, 1, 60)
    require_range("--sky-sites", args.sky_sites, 2, 1000)
    require_range("--sky-connections", args.sky_connections, 1, MAX_CONNECTIONS)
    require_range("--sky-seconds", args.sky_seconds, 10, 3600)
    require_range("--onos-heap-mb", args.onos_heap_mb, 512, 65_536)
    if args.polling_s is not None:
        require_range("--polling-s", args.polling_s, 1, 600)
    # First, so that a lack of root shows at once.
    heap = _heap(args) if "heap" in args.parts else None
    packages.require(flight.PACKAGES)
    skies = _constellations(args) if "constellations" in args.parts else []
    sizes = _costs(args) if "cost" in args.parts else []
    throughput = [_throughput(args, size) for size in args.throughput_subflows if "throughput" in args.parts]
    return {
        "preset": args.preset,
        "sites": args.sites,
        **summarise(sizes),
        "boundShare": min((each["policies"][_POLICY]["boundShare"] for each in throughput), default=None),
        "rulesPerSubflow": heap and heap["rulesPerSubflow"],
        "onosBytesPerSubflow": heap and heap["bytesPerSubflow"],
        "fixedRules": heap and heap["fixedRules"],
        "largestConstellation": next((each for each in reversed(skies) if not each["failure"]), None),
        "targets": TARGETS,
        "throughput": throughput,
        "sizes": sizes,
        "onosHeap": heap,
        "constellations": skies,
    }


def summarise(sizes: list[dict[str, Any]]) -> dict[str, Any]:
    """The figures of the largest size. `tenfoldCost` is null unless a tenth of that was run too."""
    by_size = {each["asked"]: each for each in sizes}
    largest = by_size.get(max(by_size, default=0), {})
    tenth = by_size.get(largest.get("asked", 0) / 10)
    return {
        "tenfoldCost": tenth and round(largest["decisionUs"] / tenth["decisionUs"], 2),
        "passVsPoll": round(largest["rebalancingPass"]["cpuS"] * 1000 / _STOCK_POLL_MS, 3) if largest else None,
        **{key: largest.get(key) for key in ("bytesPerSubflow", "rebalancingPass", "rulesPerSwitch")},
    }


def _job(played: Scenario, policy: str) -> runner.Job:
    return runner.Job(played, policy, settings=SETTINGS, poll_ms=_STOCK_POLL_MS, plan=False, ideal=True)


def _costs(args: argparse.Namespace) -> list[dict[str, Any]]:
    """One JVM plays them all, after a run that is thrown away, so that its compiler has done its work."""
    from scmptcp.bench import scale_scenarios  # Only now is NumPy sure to be there.

    asked = sorted(set(args.subflows))
    console.say("Measuring the engine's costs")
    warm_up = min(_MAX_WARM_UP, max(asked))
    jobs = [
        _job(scale_scenarios.standing(args.preset, args.sites, size, _ARRIVAL_S, _COST_LIMIT_S), _POLICY)
        for size in (warm_up, *asked)
    ]
    _, *runs = runner.play("CostMain", jobs, ["-Xmx6g"])
    return [_size(size, run) for size, run in zip(asked, runs, strict=True)]


def _size(asked: int, run: dict[str, Any]) -> dict[str, Any]:
    if run["workingSubflows"] < 0.9 * asked:
        raise LauncherError(f"only {run['workingSubflows']:,} of {asked:,} subflows were working at the run's end")
    events = run.pop("linkEvents")
    figures = {
        "asked": asked,
        **run,
        "bytesPerSubflow": round(run["engineBytes"] / run["subflows"]),
        "engineUsPerSubflowS": run["engineMsPerS"] * 1000 / run["subflows"],
        "linkEvent": {
            **{key: statistics.mean(each[key] for each in events) for key in ("subflows", "cpuMs", "simulatedMs")},
            "mostRuleSetsPending": max(each["mostRuleSetsPending"] for each in events),
        },
    }
    return dict(_rounded(figures))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    return round(value, 3) if isinstance(value, float) else value


def _throughput(args: argparse.Namespace, subflows: int) -> dict[str, Any]:
    from scmptcp.bench import scale_scenarios

    console.say(f"Comparing the policies' throughput with {subflows:,} subflows")
    played = scale_scenarios.standing(args.preset, args.sites, subflows, _ARRIVAL_S, _THROUGHPUT_S, args.antennas)
    jobs = [replace(_job(played, policy), bound=policy == _POLICY) for policy in (_POLICY, *args.baselines)]
    results = runner.run(jobs)
    bound_mbps = results[0]["bound"]["geometricMeanMbps"]
    figures = ("totalMbps", "geometricMeanMbps", "worstMbps", "jain", "moves", "lastActionS")
    policies = {
        each["policy"]: {
            **{key: each[key] for key in figures},
            "boundShare": round(each["geometricMeanMbps"] / bound_mbps, 4),
        }
        for each in results
    }
    return {"subflows": subflows, "antennas": args.antennas, "boundMbps": bound_mbps, "policies": policies}


def _heap(args: argparse.Namespace) -> dict[str, Any]:
    work = HeapJob(args.heap_subflows, args.heap_hops, prerequisites.prepare())
    [measured], _ = job.run_worker("scmptcp.bench.scale_worker", work, "bench")
    return measured


def _constellations(args: argparse.Namespace) -> list[dict[str, Any]]:
    """From the smallest up, each under an ONOS of its own, until one is too much for it."""
    from scmptcp.bench import scale_scenarios

    oar, jars = prerequisites.prepare(), runner.ensure_built()
    runs = []
    for preset in sorted(set(args.constellations), key=lambda name: PRESETS[name].planes * PRESETS[name].per_plane):
        played = scale_scenarios.moving(preset, args.sky_sites, args.sky_connections, args.sky_seconds)
        polling_s = args.polling_s or math.ceil(len(played.switches) / _SWITCHES_A_POLL) * _STOCK_POLL_MS // 1000
        work = SkyJob(played, args.onos_heap_mb, polling_s, oar, jars)
        [measured], logs = job.run_worker("scmptcp.bench.scale_sky", work, f"bench-{preset}")
        sizes = {"switches": len(played.switches), "links": len(played.links), "sites": len(played.sites)}
        runs.append({"preset": preset, **sizes, "pollingS": polling_s, **measured, "logs": str(logs)})
        if measured["failure"]:
            break
    return runs
