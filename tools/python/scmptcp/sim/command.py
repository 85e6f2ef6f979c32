"""tools/scmptcp sim"""

import argparse
from dataclasses import replace
from typing import Any

from scmptcp import completion, console, plugins, scenario
from scmptcp.errors import BadInputError, LauncherError
from scmptcp.lab import results
from scmptcp.lab.command import add_scenario_arguments, check_policy
from scmptcp.scenario_json import quote
from scmptcp.sim import optimum, runner

PACKAGES = (*runner.PACKAGES, *optimum.PACKAGES)

IDEAL_HELP = "give TCP an equal share of its links at once, with no headers, queues or slow start"

_SHARING_TEXT = {"subflow": "between subflows", "coupled": "between connections"}

_EPILOG = f"""\
Rates are over the last third of the run. TCP's are goodput, and UDP's count
whole frames. The limits on sources and flow tables are off, and cannot be set.
For more than 10,000 subflows, raise the setting maxFlows.

fields of --json:
  scenario, policy, sharing, ideal, seed, plan, congestionControl
                       the conditions of the run
  totalMbps, jain, geometricMeanMbps, worstMbps
                       over the connections that ran in the last third; all
                       but the total leave out flows with a size
{completion.HELP}
  optimum              its totalMbps, geometricMeanMbps, jain and ratesMbps, or
                       null if the scenario is too large, or has contacts
  bound                its geometricMeanMbps, which no routing exceeds
  moves, opens, closes moves and signed commands; repairs and commands in
                       handshakes are under counters
  lastActionS          when the last of those was, or null
  adjustments[]        every 5 s (byS), their count so far
  handovers            contacts that ended betweenSwitches and atSites, and the
                       subflowsCut because they were still on one
  warnings, counters   the engine's, without the counters that are 0
  connections[]        in the scenario's order:
    name, mbps, subflowsCut, mostSubflows
    mbpsBySecond       empty for a flow with a size
    longestOutageS     with no working subflow; null if none ever worked
    subflows[]         at the end: src, srcPort, dst, dstPort, mbps, path and
                       one-way delayMs; a broken path is empty
    bytes, completionS of a flow with a size: what was delivered, and the time
                       from before its connect until the last byte, or null
  udpFlows[]           name, offeredMbps, deliveredMbps, mbpsBySecond
  linkFailures[]       a, b, downS, upS"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add_scenario_arguments(parser)
    add = parser.add_argument
    add(
        "--sharing",
        metavar="|".join(runner.SHARINGS),
        help="share a link between subflows, or between connections"
        f" (default: coupled if the scenario's congestionControl is {scenario.LIA}, else subflow)",
    )
    add("--ideal", action="store_true", help=IDEAL_HELP)
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting (see docs/reference.md)")
    add("--seed", type=int, default=0, metavar="N", help="for workloads, ports, keys and polls (default: 0)")
    add(
        "--poll-ms",
        type=int,
        default=runner.DEFAULT_POLL_MS,
        metavar="MS",
        help="how often counters are read (default: %(default)s, as in the lab; stock ONOS has 5000)",
    )
    add("--no-optimum", action="store_true", help="compute neither the optimum nor the bound")
    add("--no-plan", action="store_true", help="do not tell the engine when the scenario's contacts begin and end")


def settings(args: argparse.Namespace) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in args.set:
        name, equals, value = text.partition("=")
        if not equals:
            raise BadInputError(f"--set: expected NAME=VALUE, found {quote(text)}")
        if found.setdefault(name, value) != value:
            raise BadInputError(f"--set: {quote(name)} is set to {quote(found[name])} and to {quote(value)}; keep one")
    return found


def _optimum(played: scenario.Scenario, ideal: bool) -> dict[str, Any] | None:
    """A run is worth having even where the solver is missing, or the scenario is too large for it."""
    try:
        best = optimum.solve(played, ideal)
    except LauncherError as error:
        console.say(f"scmptcp: warning: no optimum, only its bound: {error}")
        return None
    return {
        "totalMbps": round(best.total_mbps, 3),
        "geometricMeanMbps": round(best.geometric_mean_mbps, 3),
        "jain": round(best.jain, 4),
        "ratesMbps": [round(rate, 3) for rate in best.rates_mbps],
    }


def _optimum_lines(result: dict[str, Any]) -> list[str]:
    best, bound_mbps = result["optimum"], result["bound"] and result["bound"]["geometricMeanMbps"]
    if result.get("completion"):
        # The optimum and the bound leave out the flows with a size, so only the bulk transfers compare.
        most_mbps = best["geometricMeanMbps"] if best else bound_mbps
        text = "Without the flows that have a size, no routing has a geometric mean above {:.2f} Mbit/s."
        return [text.format(most_mbps)] if most_mbps else []
    if bound_mbps and not best:
        share = result["geometricMeanMbps"] / bound_mbps
        return [f"That is {share:.0%} of the bound: no routing has a geometric mean above {bound_mbps:.2f} Mbit/s."]
    return [
        f"That is {result[key] / best[key]:.0%} of the optimum's {what} of {best[key]:.2f} Mbit/s."
        for key, what in (("totalMbps", "total"), ("geometricMeanMbps", "geometric mean"))
        if best and best[key]
    ]


def _handover_lines(result: dict[str, Any]) -> list[str]:
    handovers = result["handovers"]
    if not handovers["betweenSwitches"] + handovers["atSites"]:
        return []
    outages_s = [each["longestOutageS"] for each in results.bulk(result)]
    lines = [
        f"Handovers {'with' if result['plan'] else 'without'} the plan: {handovers['betweenSwitches']} between switches"
        f" and {handovers['atSites']} at sites. Subflows cut: {handovers['subflowsCut']}."
    ]
    if outages_s:
        lines[0] += f" The longest outage of a connection was {max(each or 0 for each in outages_s):.2f} s."
    if never := outages_s.count(None):
        lines.append(f"Connections that never carried data: {never}.")
    return lines


def _text(result: dict[str, Any]) -> str:
    last = "" if result["lastActionS"] is None else f" The last was at {result['lastActionS']:.1f} s."
    mean = f"The geometric mean is {result['geometricMeanMbps']:.2f} Mbit/s, and the worst {result['worstMbps']:.2f}."
    lines = [
        *results.rates_lines(result),
        *([mean, *_optimum_lines(result)] if results.bulk(result) else []),
        f"Moves: {result['moves']}. Commands to open: {result['opens']}, to close: {result['closes']}.{last}",
        *_handover_lines(result),
        *results.events_lines(result),
        f"Rates are simulated {'with ideal TCP' if result['ideal'] else 'goodput'}, over the last third of the run,"
        f" with links shared {_SHARING_TEXT[result['sharing']]}.",
        *results.warning_lines(result),
    ]
    return "\n".join(lines)


def run(args: argparse.Namespace) -> int:
    check_policy(args.policy, pluggable=True)
    played = scenario.reseeded(scenario.load(args.scenario), args.seed)
    job = runner.Job(played, args.policy, args.sharing, args.seed, settings(args), args.poll_ms, not args.no_plan)
    job = replace(job, bound=not args.no_optimum, plugins=plugins.jars(args, [args.policy]), ideal=args.ideal)
    [result] = runner.run([job])
    result.setdefault("bound", None)
    result["optimum"] = None if args.no_optimum or played.has_plan() else _optimum(played, args.ideal)
    if args.json:
        console.print_json(result)
    else:
        print(_text(result))
    return 0
