"""tools/scmptcp lab"""

import argparse
import dataclasses

from scmptcp import console, scenario
from scmptcp.errors import BadInputError
from scmptcp.lab import job, prerequisites, results, sizing
from scmptcp.onos.command import add_nodes_argument, checked_nodes
from scmptcp.scenario_json import quote

_SCALE_RANGE = (0.00001, 100)
_MTU_RANGE = (1280, 9000)


def add_scenario_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(scenario.bundled_names())
    parser.add_argument("scenario", metavar="SCENARIO", help=f"a JSON file (see docs/scenarios.md), or one of: {names}")
    parser.add_argument(
        "--policy", default=job.POLICIES[0], metavar="P", help=f"{' or '.join(job.POLICIES)} (default: %(default)s)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
        f" (default: {sizing.DEFAULT_SCALE}, or less for a load that two cores cannot carry)",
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


def _within(option: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise BadInputError(f"{option}: expected a number from {least:g} to {most:g}, found {value:g}")


def checked_scale(args: argparse.Namespace) -> float | None:
    scale: float | None = args.scale
    _within("--scale", scale, *_SCALE_RANGE)
    return scale


def check_policy(policy: str) -> None:
    if policy not in job.POLICIES:
        raise BadInputError(f"--policy: no policy is named {quote(policy)}; use {' or '.join(job.POLICIES)}")


def run(args: argparse.Namespace) -> int:
    check_policy(args.policy)
    _within("--mtu", args.mtu, *_MTU_RANGE)
    played = with_congestion_control(scenario.load(args.scenario), checked_congestion_control(args))
    stagings, nodes = [job.Staging(not args.no_plan)], checked_nodes(args)
    [result] = job.run(played, [args.policy], checked_scale(args), args.mtu, stagings=stagings, nodes=nodes)
    if args.json:
        console.print_json(result)
        if result["cpuLimited"] or result["fallbacks"] or not result["intact"]:
            console.say("\n".join(results.validity_lines(result)))
    else:
        print(results.text(result))
    return 0 if result["intact"] else 1
