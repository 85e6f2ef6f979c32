"""tools/scmptcp demo --keep: the demo's network and traffic, left running to be looked at and steered."""

import argparse
import os
import time
from typing import Any

from scmptcp import console
from scmptcp.errors import BadInputError, LauncherError, require_ranges
from scmptcp.lab import command, job, kept, prerequisites
from scmptcp.onos.cluster import Cluster
from scmptcp.onos.command import DASHBOARD_URL, STATE_DIR, one_at_a_time
from scmptcp.scenario import Scenario

_DEFAULT_MINUTES = 30
_MINUTES_RANGE = (0.1, 1440)
_DEFAULT_REPLACE_S = 450
_REPLACE_RANGE_S = (1, 86_400)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keep",
        action="store_true",
        help="compare nothing: leave the lab running with traffic, and print the way to its dashboard and shell;"
        " --json then has dashboard, cli, stop, endsAtMs, scenario, scale, pid, logs and wasRunning",
    )
    parser.add_argument(
        "--minutes",
        type=float,
        metavar="M",
        help=f"with --keep, how long the lab runs before it ends by itself (default: {_DEFAULT_MINUTES})",
    )
    parser.add_argument(
        "--replace-s",
        type=float,
        metavar="S",
        help="with --keep, the time within which new connections replace the first ones in turn, so that a new policy"
        f" comes to show; those last five minutes each (default: {_DEFAULT_REPLACE_S})",
    )


def wanted(args: argparse.Namespace) -> bool:
    for option, value in (("--minutes", args.minutes), ("--replace-s", args.replace_s)):
        if value is not None and not args.keep:
            raise BadInputError(f"{option}: it needs --keep")
    return bool(args.keep)


def run(played: Scenario, args: argparse.Namespace) -> int:
    require_ranges(args, {"minutes": _MINUTES_RANGE, "replace_s": _REPLACE_RANGE_S})
    minutes, replace_s = args.minutes or _DEFAULT_MINUTES, args.replace_s or _DEFAULT_REPLACE_S
    scale = job.checked_scale(played, command.checked_scale(args), job.DEFAULT_MTU)
    prerequisites.check()
    lab = kept.KeptLab(STATE_DIR)
    with one_at_a_time():
        if Cluster.last_started(STATE_DIR).running:
            raise LauncherError("another ONOS has the ports. Stop it first, with: tools/scmptcp onos stop")
        if not (was_running := lab.running):
            kept.require_free_ports()
            lab.begin(kept.Stay(played, scale, minutes * 60, prerequisites.prepare(), replace_s))
        if not (facts := lab.facts()):
            raise LauncherError("an earlier lab is still starting. Wait, or stop it with: tools/scmptcp onos stop")
    launcher = "sudo tools/scmptcp" if "SUDO_USER" in os.environ else "tools/scmptcp"
    document = {
        **facts,
        "wasRunning": was_running,
        "pid": lab.pid,
        "dashboard": DASHBOARD_URL,
        "cli": f"{launcher} onos cli",
        "stop": f"{launcher} onos stop",
        "logs": str(lab.folder),
    }
    if args.json:
        console.print_json(document)
    else:
        print(_text(document))
    return 0


def _text(lab: dict[str, Any]) -> str:
    end = time.strftime("%H:%M", time.localtime(lab["endsAtMs"] / 1000))
    return (
        f"The lab is {'already ' if lab['wasRunning'] else ''}running {lab['scenario']}, at {lab['scale']:g} times"
        f" its rates. It ends by itself at {end}.\n"
        f"  Dashboard {lab['dashboard']} (user onos, password rocks)\n"
        f"  Shell     {lab['cli']} (try scmptcp:status)\n"
        f"  Stop      {lab['stop']}\n"
        f"  Logs      {lab['logs']}"
    )
