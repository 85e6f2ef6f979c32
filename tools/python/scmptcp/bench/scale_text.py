"""The scale benchmark's results in words and tables."""

from collections.abc import Callable
from typing import Any

from scmptcp.bench.figures import Verdict, said, verdict
from scmptcp.experiments import tables

_ROWS: dict[str, Callable[[Any], str]] = {
    "Mean hops": lambda size: f"{size['meanHops']:.1f}",
    "Decision, µs": lambda size: f"{size['decisionUs']:.0f}",
    "Heap, bytes a subflow": lambda size: f"{size['bytesPerSubflow']:,}",
    "Link failure: subflows on it": lambda size: f"{size['linkEvent']['subflows']:,.0f}",
    "Link failure: CPU, ms": lambda size: f"{size['linkEvent']['cpuMs']:,.0f}",
    "Link failure: most rule sets pending": lambda size: f"{size['linkEvent']['mostRuleSetsPending']}",
    "Rebalancing pass: CPU, s": lambda size: f"{size['rebalancingPass']['cpuS']:.2f}",
    "Rebalancing pass: start to end, s": lambda size: f"{size['rebalancingPass']['simulatedS']:.1f}",
    "All engine time, % of a core": lambda size: f"{size['engineMsPerS'] / 10:.1f}",
    "All engine time, µs a subflow and second": lambda size: f"{size['engineUsPerSubflowS']:.1f}",
    "Longest call, ms": lambda size: f"{max(size['longestCallMs'].values()):.0f}",
    "Rules a switch, mean (most)": lambda size: "{mean:,.0f} ({most:,})".format(**size["rulesPerSwitch"]),
}

_SKY_ROWS: dict[str, Callable[[Any], str]] = {
    "Switches (links)": lambda sky: f"{sky['switches']:,} ({sky['links']:,})",
    "Rules are polled every, s": lambda sky: f"{sky['pollingS']}",
    "Time to learn the network, s": lambda sky: f"{sky['learnS']:.0f}",
    "Rules a switch at rest, median (most)": lambda sky: "{median:,} ({most:,})".format(**sky["rulesAtRest"]),
    "Subflows (steered)": lambda sky: "{subflows:,} ({steeredSubflows:,})".format(**sky["standIns"]),
    "Mean hops": lambda sky: f"{sky['standIns']['meanHops']:.1f}",
    "Rules in all (of flows)": lambda sky: "{rules:,} ({flowRules:,})".format(**sky["standIns"]),
    "Handovers (missed)": lambda sky: "{handovers:,} ({handoverMissed:,})".format(**sky["counters"]),
    "Subflows cut": lambda sky: f"{sky['standIns']['cut']:,}",
    "ONOS's live heap, MB": lambda sky: f"{sky['heapBytes'] / 1e6:,.0f}",
    "ONOS's CPU time in all, s": lambda sky: f"{sum(each['onosCpuS'] for each in sky['phases'].values()):.0f}",
    "ONOS at rest, % of a core": lambda sky: _share(sky, "rest", "onosCpuS"),
    "ONOS while connections open, %": lambda sky: _share(sky, "opening", "onosCpuS"),
    "ONOS in flight, %": lambda sky: _share(sky, "flight", "onosCpuS"),
    "The stand-ins in flight, %": lambda sky: _share(sky, "flight", "standInsCpuS"),
}


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    failed = [sky["preset"] for sky in result["constellations"] if sky["failure"]]
    skies = [Verdict("constellations", False, f"{preset} MISSES the target of running.") for preset in failed]
    measured = [figure for figure in result["targets"] if result.get(figure) is not None]
    return [*(verdict(result, each, "at least" if each == "boundShare" else "at most") for each in measured), *skies]


def text(result: dict[str, Any]) -> str:
    simulated = result["sizes"] or result["throughput"]
    parts = [f"{result['preset']} with {result['sites']} sites, in the simulator."] if simulated else []
    if sizes := result["sizes"]:
        header = ["Subflows", *(f"{size['asked']:,}" for size in sizes)]
        parts.append(tables.markdown(header, [[name, *map(cell, sizes)] for name, cell in _ROWS.items()]))
    parts += map(_throughput, result["throughput"])
    if heap := result["onosHeap"]:
        parts.append(
            f"In the lab, ONOS's heap grew by {heap['bytesPerSubflow']:,} bytes for each of {heap['subflows']} subflows"
            f" of {heap['hops']} hops, which have {heap['rulesPerSubflow']:g} rules each. Before them, a switch had"
            f" {heap['fixedRules']['withHosts']} rules with a host, and {heap['fixedRules']['withoutHosts']} without."
        )
    parts += _skies(result["constellations"])
    parts.append("\n".join(said(verdicts(result))))
    return "\n\n".join(filter(None, parts))


def _throughput(compared: dict[str, Any]) -> str:
    header = [
        f"{compared['subflows']:,} subflows",
        "Total, Gbit/s",
        "Geometric mean, Mbit/s",
        "Of the bound",
        "Worst, Mbit/s",
    ]
    rows = [
        [
            f"`{policy}`",
            f"{its['totalMbps'] / 1000:,.0f}",
            f"{its['geometricMeanMbps']:,.0f}",
            f"{its['boundShare']:.1%}",
            f"{its['worstMbps']:,.0f}",
        ]
        for policy, its in compared["policies"].items()
    ]
    return tables.markdown(header, rows)


def _skies(skies: list[dict[str, Any]]) -> list[str]:
    parts = [f"{sky['preset']} did not run on stand-in switches: {sky['failure']}" for sky in skies if sky["failure"]]
    if ran := [sky for sky in skies if not sky["failure"]]:
        header = ["On stand-in switches", *(f"`{sky['preset']}`" for sky in ran)]
        parts.insert(0, tables.markdown(header, [[name, *map(cell, ran)] for name, cell in _SKY_ROWS.items()]))
    return parts


def _share(sky: dict[str, Any], phase: str, clock: str) -> str:
    spent = sky["phases"][phase]
    return f"{100 * spent[clock] / spent['seconds']:.0f}" if spent["seconds"] else ""
