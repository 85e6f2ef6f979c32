"""How near each policy comes to the optimum, in the simulator, on scenarios that nobody has tuned it to.

Kinds of scenario, with the target for `utility`'s median share of the optimum's total:

`paper` (97%): 5 to 30 connections across the paper's 4 x 4 lattice. `hotspot` (95%): 20 to 40 from a few switches of a
lattice to a few others. `uniform` (92%): 1.3 to 2 for each switch of a lattice, anywhere. `irregular` (92%): 1.5 to 2.5
for each of 12 to 30 switches, on links of unequal rates and delays.

Its geometric mean must also reach 90% of the optimum's.

Two more kinds have two to three connections for each switch, anywhere. `large`: a lattice of 10 to 24 switches a side.
`backbone`: one of 26 real networks of 22 to 66 switches, with delays from their links' lengths; the first run installs
the package TopoHub for those. They are too large for the optimum, so the median geometric mean must reach 95% of the
bound, which is never below the optimum's. The total has no bound, and so no target.

In no scenario may `utility`'s geometric mean be below that of `shortest`, which is therefore always played. Connections
are bulk transfers that may have five subflows. They start in the first 30 s, or in the first 10 s in the last two
kinds, and rates are those from 40 to 60 s. The targets are for ideal TCP, which shares links just as `utility` assumes,
so that only the routing is judged. To compare a policy of your own, give its jar to --plugin and its name to
--policies.

JSON: `meetsTargets` is null unless `utility` was played. `runs[]` has `kind`, `seed`, `policy`, the final `subflows`,
and four figures: `totalShare` (null against the bound) and `meanShare`, `actionsPerConnection` (moves, and signed
commands) and `lastActionS`. `kinds.KIND.POLICY` has the `median`, `worst` and `worstSeed` of those, and the count
`belowShortest`.
"""

import argparse
import json
import secrets
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scmptcp import console, packages, plugins
from scmptcp.bench.figures import Verdict
from scmptcp.errors import require_range
from scmptcp.experiments import generators, matched, optima, options, plots, tables
from scmptcp.scenario_topology import MAX_SEED
from scmptcp.sim import optimum, runner

SUMMARY = "each policy's share of the optimum or its bound, on freshly generated scenarios in the simulator"

_POLICY, _BASELINE = "utility", "shortest"
_TOTAL_TARGETS = {"paper": 0.97, "hotspot": 0.95, "uniform": 0.92, "irregular": 0.92}
_MEAN_TARGET = 0.9
# The other kinds are measured against the bound.
_BOUND_TARGET = 0.95
# One large scenario takes as long as dozens of the others.
_SCENARIOS, _LARGE_SCENARIOS = 20, 3
_MAX_SCENARIOS = 500
# Closer than this is the rounding of the reported rates.
_TIE = 0.001


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scenarios",
        type=int,
        metavar="N",
        help=f"of each kind (default: {_SCENARIOS}, but {_LARGE_SCENARIOS} of large)",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="of the first scenario (default: a fresh one)")
    options.add_policies(parser)
    plugins.add_argument(parser)
    parser.add_argument("--kinds", nargs="+", metavar="K", help=f"some of {', '.join(generators.KINDS)} (default: all)")
    parser.add_argument(
        "--sharing",
        choices=runner.SHARINGS,
        default=runner.SHARINGS[0],
        help="who shares a link (default: %(default)s)",
    )
    parser.add_argument("--real-tcp", action="store_true", help="with headers, queues and slow start, as `sim` has")
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep the scenarios there, as KIND-SEED.json")
    options.add_out(parser)


def measure(args: argparse.Namespace) -> dict[str, Any]:
    count = _SCENARIOS if args.scenarios is None else require_range("--scenarios", args.scenarios, 1, _MAX_SCENARIOS)
    first = secrets.randbelow(10**6) if args.seed is None else require_range("--seed", args.seed, 0, MAX_SEED)
    known = [*options.CONTENDERS, *options.plugged_in(args)]
    policies = plots.ordered([*options.policies(args, known), _BASELINE])
    jars = plugins.jars(args, policies)
    kinds = options.chosen("--kinds", args.kinds, generators.KINDS)
    out, saved = options.folder("--out", args.out), args.save and options.folder("--save", args.save)
    packages.require([*optimum.PACKAGES, *plots.PACKAGES])
    console.say(f"To repeat this run, give --seed {first}")
    runs = []
    for kind in kinds:
        its_count = _LARGE_SCENARIOS if kind == "large" and args.scenarios is None else count
        console.say(f"Solving and simulating {its_count} {kind} scenarios")
        runs += _runs(kind, range(first, first + its_count), policies, args, jars, saved)
    result = {"seed": first, "scenarios": count, "sharing": args.sharing, "realTcp": args.real_tcp, **summarise(runs)}
    return {**result, "plot": _draw(result, out / "optimality.png")}


def _targets(kind: str) -> dict[str, float]:
    if kind in _TOTAL_TARGETS:
        return {"totalShare": _TOTAL_TARGETS[kind], "meanShare": _MEAN_TARGET}
    return {"meanShare": _BOUND_TARGET}


def _runs(
    kind: str,
    seeds: range,
    policies: Sequence[str],
    args: argparse.Namespace,
    jars: tuple[str, ...],
    saved: Path | None,
) -> list[dict[str, Any]]:
    scenarios = {}
    for seed in seeds:
        document = generators.KINDS[kind](seed)
        if saved:
            (saved / f"{kind}-{seed}.json").write_text(json.dumps(document, indent=1) + "\n")
        scenarios[seed] = generators.parsed(document, f"{kind}-{seed}")
    bounded, ideal = kind not in _TOTAL_TARGETS, not args.real_tcp
    jobs = {
        (seed, policy): runner.Job(
            scenarios[seed], policy, args.sharing, bound=bounded and policy == _BASELINE, plugins=jars, ideal=ideal
        )
        for seed in seeds
        for policy in policies
    }
    results = dict(zip(jobs, matched.simulate(list(jobs.values())), strict=True))
    runs = []
    for seed in seeds:
        if bounded:
            total_mbps, mean_mbps = None, results[seed, _BASELINE]["bound"]["geometricMeanMbps"]
        else:
            best = optima.solve(scenarios[seed], ideal)
            total_mbps, mean_mbps = best.total_mbps, best.geometric_mean_mbps
        runs += [{"kind": kind, "seed": seed, **_run(results[seed, each], total_mbps, mean_mbps)} for each in policies]
    return runs


def _run(result: dict[str, Any], best_total_mbps: float | None, best_mean_mbps: float) -> dict[str, Any]:
    actions = result["moves"] + result["opens"] + result["closes"]
    return {
        "policy": result["policy"],
        "totalShare": best_total_mbps and round(result["totalMbps"] / best_total_mbps, 4),
        "meanShare": round(result["geometricMeanMbps"] / best_mean_mbps, 4),
        "actionsPerConnection": round(actions / len(result["connections"]), 2),
        "lastActionS": result["lastActionS"],
        "subflows": sum(len(each["subflows"]) for each in result["connections"]),
    }


def summarise(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """`meetsTargets` is null unless our own policy ran."""
    floors = {(run["kind"], run["seed"]): run["meanShare"] for run in runs if run["policy"] == _BASELINE}
    groups: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for run in runs:
        groups.setdefault(run["kind"], {}).setdefault(run["policy"], []).append(run)
    kinds = {
        kind: {policy: _figures(its, floors) for policy, its in by_policy.items()} for kind, by_policy in groups.items()
    }
    met = [by_policy[_POLICY]["meetsTargets"] for by_policy in kinds.values() if _POLICY in by_policy]
    return {
        "meetsTargets": all(met) if met else None,
        "targets": {
            "totalShare": _TOTAL_TARGETS,
            "meanShare": _MEAN_TARGET,
            "boundShare": _BOUND_TARGET,
            "belowShortest": 0,
        },
        "kinds": kinds,
        "runs": runs,
    }


def _figures(runs: list[dict[str, Any]], floors: dict[tuple[str, int], float]) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    targets = _targets(runs[0]["kind"])
    for key, pick in (("totalShare", min), ("meanShare", min), ("actionsPerConnection", max), ("lastActionS", max)):
        if key == "totalShare" and key not in targets:
            figures[key] = None
            continue
        values = [run[key] or 0 for run in runs]
        worst = pick(values)
        figures[key] = {
            "median": round(statistics.median(values), 4),
            "worst": worst,
            "worstSeed": runs[values.index(worst)]["seed"],
        }
    below = [run["seed"] for run in runs if run["meanShare"] < floors[run["kind"], run["seed"]] - _TIE]
    meets = all(figures[key]["median"] >= target for key, target in targets.items()) and not below
    return {**figures, "belowShortest": len(below), "belowShortestSeeds": below, "meetsTargets": meets}


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    found = []
    for kind, by_policy in result["kinds"].items():
        if ours := by_policy.get(_POLICY):
            below = f"; it is below `{_BASELINE}` at {ours['belowShortestSeeds']}" if ours["belowShortest"] else ""
            total = f", and its worst total at seed {ours['totalShare']['worstSeed']}" if ours["totalShare"] else ""
            words = (
                f"{kind}: `{_POLICY}` {'meets' if ours['meetsTargets'] else 'MISSES'} the targets."
                f" Its worst mean is at seed {ours['meanShare']['worstSeed']}{total}{below}."
            )
            found.append(Verdict(kind, ours["meetsTargets"], words))
    return found


def text(result: dict[str, Any]) -> str:
    def cell(figure: dict[str, float] | None, form: str) -> str:
        return f"{figure['median']:{form}} ({figure['worst']:{form}})" if figure else ""

    rows = []
    for kind, by_policy in result["kinds"].items():
        targets = {key: f"{target:.0%}" for key, target in _targets(kind).items()}
        label = f"{len({run['seed'] for run in result['runs'] if run['kind'] == kind})} x {kind}"
        rows.append([label, "*target*", targets.get("totalShare", ""), targets["meanShare"], "0", "", ""])
        for policy, each in by_policy.items():
            shares = [cell(each["totalShare"], ".1%"), cell(each["meanShare"], ".1%"), str(each["belowShortest"])]
            last = cell(each["lastActionS"], ".0f") if each["actionsPerConnection"]["worst"] else "none"
            rows.append(["", f"`{policy}`", *shares, cell(each["actionsPerConnection"], ".1f"), last])
    header = ["Kind", "Policy", "Total", "Geometric mean", f"Below `{_BASELINE}`", "Actions each", "Last action, s"]
    parts = [
        "Shares of the optimum, or of the bound where there is no total: the median, and in brackets the"
        f" worst (`--seed {result['seed']} --sharing {result['sharing']}`).",
        tables.markdown(header, rows, labels=2),
        "\n".join(f"- {each.text}" for each in verdicts(result)),
        f"Plot: {result['plot']}",
    ]
    return "\n\n".join(filter(None, parts))


def _draw(result: dict[str, Any], file: Path) -> str:
    kinds = list(result["kinds"])
    policies = list(result["kinds"][kinds[0]])
    figure, panels = plots.figure(
        "Share of the optimum, or of its bound",
        "Each dot is a generated scenario, in the simulator. Large marks are medians; dashed lines are the targets.",
        2.2 + 0.44 * len(policies),
        2,
        len(kinds),
        sharex=True,
        sharey=True,
    )
    cells = [(key, kind) for key in ("meanShare", "totalShare") for kind in kinds]
    for panel, (key, kind) in zip(panels, cells, strict=True):
        if (target := _targets(kind).get(key)) is None:
            panel.set_axis_off()
            continue
        for row, policy in enumerate(policies):
            shares = [100 * run[key] for run in result["runs"] if (run["kind"], run["policy"]) == (kind, policy)]
            look = plots.style(policy)
            rows = [row + 0.5 * ((place + 0.5) / len(shares) - 0.5) for place in range(len(shares))]
            panel.plot(shares, rows, ".", color=look.colour, alpha=0.45, markeredgewidth=0)
            panel.plot(statistics.median(shares), row, look.marker, color=look.colour, markersize=8, mec="white")
        panel.axvline(100 * target, color=plots.INK, linewidth=0.8, linestyle="--", zorder=1)
        panel.set_yticks(range(len(policies)), policies)
        panel.set_ylim(len(policies) - 0.5, -0.5)
        panel.grid(axis="y", visible=False)
        panel.tick_params(labelbottom=True)
        panel.set_xlabel("Total, %" if key == "totalShare" else "Geometric mean, %")
    for panel, kind in zip(panels, kinds, strict=False):
        panel.set_title(kind)
    return plots.save(figure, file)
