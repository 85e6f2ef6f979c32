"""Parses the command line, and turns errors into messages and exit statuses."""

import argparse
import importlib
import signal
import sys
from types import FrameType

from scmptcp import arguments, console
from scmptcp.errors import LauncherError

# Each module has add_arguments(parser) and run(args), which returns the exit status.
COMMANDS = {
    "demo": ("scmptcp.demo", "install, build, compare two policies on real traffic, and show a failover"),
    "test": ("scmptcp.suite_runner", "run the everyday tests, the quick ones, or any suites"),
    "onos": ("scmptcp.onos.command", "start, stop or talk to the bundled ONOS"),
    "lab": ("scmptcp.lab.command", "run a scenario on real switches and real MPTCP"),
    "sim": ("scmptcp.sim.command", "run a scenario on the flow-level model, and compare with the optimum"),
    "constellation": ("scmptcp.constellation.command", "write a satellite constellation's scenario and contact plan"),
    "network": ("scmptcp.networks.command", "write the scenario of a network in GML, GraphML or node-link JSON"),
    "contacts": ("scmptcp.contacts.command", "turn a contact plan of ION or the IETF into ours, and into a scenario"),
    "compare": ("scmptcp.compare.command", "compare policies on a scenario, with tables, CSV and plots in one report"),
    "experiment": ("scmptcp.experiments.command", "compare the policies in one of the named experiments"),
    "bench": ("scmptcp.bench.command", "run a benchmark beside its baseline"),
    "kernel": ("scmptcp.kernel.command", "build, check, test or edit the patch series for Linux"),
    "package": ("scmptcp.package.command", "build the release, or one of its files, into build/"),
    "upgrade": ("scmptcp.upgrade", "replace the application on a running ONOS, and go back if the new one fails"),
    "inspect": ("scmptcp.inspector", "explain the MPTCP connections and sFlow counters in a capture"),
}


def parse(argv: list[str]) -> argparse.Namespace:
    parser = arguments.Parser(prog="tools/scmptcp", description="Multipath TCP routing for ONOS.")
    commands = parser.add_subparsers(dest="subcommand", required=True, metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        command.add_argument("--json", action="store_true", help="print one JSON document and nothing else")
        if argv[:1] == [name]:
            module = importlib.import_module(module_name)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv)


def _interrupt(_signal: int, _frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def main(argv: list[str]) -> int:
    args = parse(argv)
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        return int(args.run(args))
    except LauncherError as error:
        message, status = str(error), error.exit_status
    except KeyboardInterrupt:
        message, status = "interrupted", 1
    console.say(f"scmptcp: {message}")
    if args.json:
        console.print_json({"error": message})
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
