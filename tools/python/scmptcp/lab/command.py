"""tools/scmptcp lab"""

import argparse
import dataclasses

from scmptcp import completion, console, plugins, scenario
from scmptcp.errors import BadInputError, check_range
from scmptcp.lab import job, prerequisites, results, sizing
from scmptcp.onos.command import add_nodes_argument, checked_nodes
from scmptcp.scenario_json import quote

_SCALE_RANGE = (0.00001, 100)
_MTU_RANGE = (1280, 9000)

_EPILOG = f"""\
The exit status is 1 if a transfer was not intact. Rates are goodput over the
last third of the run, in the scenario's units.

fields of --json:
  scenario, policy, scale, mtu, congestionControl, nodes, plan
                       the conditions of the run
  totalMbps, jain      the sum of the rates, and Jain's fairness index of the
                       bulk transfers
{completion.HELP}
  timesDistorted       the scale is too far from 1 for the completion times
  intact               every receiver got the bytes that were sent
  moves                subflows that the controller moved
  adjustments[]        every 5 s (byS), the count so far of moves and commands
  fallbacks            bulk transfers that fell back to plain TCP
  synRetransmissions, droppedPackets
                       over the whole run; drops are those of full queues
  cpuLimited           the rates are not valid: latenessP99Ms of the links or
                       switchWaitP90Ms is over 10, or overrunPackets, which the
                       switches read too late, are over 0.05%, or flows with a
                       size began late: startDelayP99Ms is over 25
  warnings, counters   the controller's
  logs                 their folder
  connections[]        in the scenario's order:
    name, mbps, mbpsBySecond, intact, error
    mbpsBySubflow      such a list for each subflow, the oldest first
    mptcp, fellBack    it stayed MPTCP; it became plain TCP
    connectMs          until the server's accept, to within 25 ms
    longestPauseMs     between two deliveries, to within 25 ms
    calmPauseMs        the same away from handovers, and after its first 2 s
    subflows[]         at the end: src, srcPort, dst, dstPort, path
                       A flow with a size has no timelines, pauses or subflows:
    sizeBytes, startS  as the scenario has them
    bytes              what was delivered
    completionS        from before the connect until the last byte, or null
    mostSubflows       at one time
  udpFlows[]           name, offeredMbps, deliveredMbps, mbpsBySecond, in whole
                       frames
  linkFailures[]       a, b, and the real downS and upS (null if never)
  handovers[]          each contact that ended:
    kind, a, b         link, between two switches; or terminal, between the
                       antenna (from 0) of site a and switch b
    dueS, atS          when it was to end, and when it did
    watchedFromS       pauses count from then until 2 s after its end
    lastMomentBytes    what it carried in its last 0.2 s
    lostPackets        what was in flight at its end
    connections[]      those that used it meanwhile: name, end (client or
                       server), pauseMs, rttMs"""


def add_scenario_argument(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(scenario.bundled_names())
    parser.add_argument(
        "scenario", metavar="SCENARIO", help=f"a JSON file (see docs/experiments.md), or one of: {names}"
    )


def add_scenario_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_argument(parser)
    parser.add_argument(
        "--policy",
        default=job.POLICIES[0],
        metavar="P",
        help=f"{', '.join(job.POLICIES)}, or one of a --plugin (default: %(default)s)",
    )
    plugins.add_argument(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add_scenario_arguments(parser)
    add_scale_argument(parser)
    add_congestion_argument(parser)
    add_nodes_argument(parser)
    parser.add_argument(
        "--mtu",
        type=int,
        default=job.DEFAULT_MTU,
        metavar="BYTES",
        help="larger packets let the CPU carry higher rates (default: %(default)s)",
    )
    parser.add_argument("--no-plan", action="store_true", help="do not give the controller the scenario's contact plan")


def add_scale_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scale",
        type=float,
        metavar="X",
        help=f"run the links at X times the scenario's rates, and convert the results back"
        f" (default: {sizing.DEFAULT_SCALE}, or 1 if flows have sizes, or less for a load that two cores cannot carry)",
    )


def add_congestion_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--congestion-control",
        metavar="NAME",
        help=f"the hosts' algorithm, such as reno or the coupled {scenario.LIA} (default: the scenario's)",
    )


def checked_congestion_control(args: argparse.Namespace, real: bool = True) -> str | None:
    """`real` says that this kernel is to run it."""
    name: str | None = args.congestion_control
    if name is not None and (
        fault := scenario.algorithm_fault(name) or (real and prerequisites.congestion_control_lack(name))
    ):
        raise BadInputError(f"--congestion-control: {fault}")
    return name


def with_congestion_control(played: scenario.Scenario, name: str | None) -> scenario.Scenario:
    return dataclasses.replace(played, congestion_control=name or played.congestion_control)


def checked_scale(args: argparse.Namespace) -> float | None:
    scale: float | None = args.scale
    check_range("scale", scale, *_SCALE_RANGE)
    return scale


def check_policy(policy: str, pluggable: bool = False) -> None:
    if policy not in job.POLICIES and not (pluggable and plugins.is_plugins(policy)):
        raise BadInputError(f"--policy: no policy is named {quote(policy)}; use {' or '.join(job.POLICIES)}")


def run(args: argparse.Namespace) -> int:
    check_policy(args.policy, pluggable=True)
    jars = plugins.jars(args, [args.policy])
    check_range("mtu", args.mtu, *_MTU_RANGE)
    played = with_congestion_control(scenario.load(args.scenario), checked_congestion_control(args))
    stagings, nodes = [job.Staging(not args.no_plan, plugins=jars)], checked_nodes(args)
    [result] = job.run(played, [args.policy], checked_scale(args), args.mtu, stagings=stagings, nodes=nodes)
    if args.json:
        console.print_json(result)
        if result["timesDistorted"]:
            console.say(results.conditions_text(result))
        if result["cpuLimited"] or result["fallbacks"] or not result["intact"]:
            console.say("\n".join(results.validity_lines(result)))
    else:
        print(results.text(result))
    return 0 if result["intact"] else 1
