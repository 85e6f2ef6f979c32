"""tools/scmptcp bench"""

import argparse

from scmptcp import console
from scmptcp.bench import (
    adjust,
    agent,
    churn,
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
)

# Each module has SUMMARY, add_arguments(parser), measure(args), which returns the JSON document, and text(document).
BENCHMARKS = {
    "adjust": adjust,
    "agent": agent,
    "churn": churn,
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
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = parser.add_subparsers(dest="benchmark", required=True, metavar="NAME")
    for name, module in BENCHMARKS.items():
        benchmark = names.add_parser(name, help=module.SUMMARY, description=f"Measures {module.SUMMARY}.")
        # With a default, it would undo a --json that came before the name.
        benchmark.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON document and nothing else"
        )
        module.add_arguments(benchmark)


def run(args: argparse.Namespace) -> int:
    module = BENCHMARKS[args.benchmark]
    result = module.measure(args)
    if args.json:
        console.print_json(result)
    else:
        print(module.text(result))
    return 0
