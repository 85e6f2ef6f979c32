"""tools/scmptcp bench"""

import argparse
from collections.abc import Iterable
from typing import Any

from scmptcp import console
from scmptcp.bench import (
    adjust,
    agent,
    churn,
    classes,
    distance,
    fairness,
    fidelity,
    handover,
    handshake,
    optimality,
    overload,
    repair,
    routing,
    scale,
    soak,
    tunnel,
    whatif,
)
from scmptcp.bench.figures import Verdict

# Each module has SUMMARY, add_arguments(parser), measure(args), which returns the JSON document, text(document) and
# verdicts(document). Its docstring gives its method, and is shown by --help.
BENCHMARKS = {
    "adjust": adjust,
    "agent": agent,
    "churn": churn,
    "classes": classes,
    "distance": distance,
    "fairness": fairness,
    "fidelity": fidelity,
    "handover": handover,
    "handshake": handshake,
    "optimality": optimality,
    "overload": overload,
    "repair": repair,
    "routing": routing,
    "scale": scale,
    "soak": soak,
    "tunnel": tunnel,
    "whatif": whatif,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = parser.add_subparsers(dest="benchmark", required=True, metavar="NAME")
    for name, module in BENCHMARKS.items():
        benchmark = names.add_parser(
            name, help=module.SUMMARY, description=module.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        # With a default, it would undo a --json that came before the name.
        benchmark.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON document and nothing else"
        )
        benchmark.add_argument(
            "--check", action="store_true", help="exit with 1 if a target is missed, or if the CPU was the limit"
        )
        module.add_arguments(benchmark)


def _misses(result: dict[str, Any], verdicts: Iterable[Verdict]) -> list[str]:
    """A run that the CPU limited shows nothing, so it misses whatever its figures are."""
    limited = any(each.get("cpuLimited") for each in (result, *result.get("runs", ())))
    return [each.figure for each in verdicts if not each.met] + (["cpuLimited"] if limited else [])


def run(args: argparse.Namespace) -> int:
    module = BENCHMARKS[args.benchmark]
    result = module.measure(args)
    misses = _misses(result, module.verdicts(result))
    if args.json:
        console.print_json({**result, "missed": misses})
    else:
        print(module.text(result))
    if args.check and misses:
        console.say(f"scmptcp: missed: {', '.join(misses)}")
        return 1
    return 0
