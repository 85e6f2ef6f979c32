"""tools/scmptcp compare, and the steps that it shares with the named experiments."""

import argparse
import itertools
import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scmptcp import console, packages, plugins, scenario
from scmptcp.compare import report, runs, views
from scmptcp.compare.player import Player
from scmptcp.compare.sheets import writing
from scmptcp.errors import BadInputError, LauncherError, require_range
from scmptcp.experiments import matched, options, plots
from scmptcp.lab import command as lab
from scmptcp.paths import BUILD
from scmptcp.scenario_topology import MAX_SEED
from scmptcp.sim import command as sim
from scmptcp.sim import optimum
from scmptcp.sim.runner import Job

_POLICIES = ("utility", "lba", matched.NAME, "shortest")
_SEEDS, _LAB_SEEDS, _MAX_SEEDS = 3, 1, 100
_MAX_CONNECTIONS = 10_000_000
_MAX_WARNINGS = 8
_REPORTS = BUILD / "reports"

_EPILOG = f"""\
A seed draws the workloads' flows and, in the simulator, the hosts' ports. All
runs together may have {_MAX_CONNECTIONS:,} connections. After an interruption or a
failure, the report has the runs that were done, and the exit status is 1.

files, named after the scenario:
  NAME.html            the report, with its plots; they are also in NAME-*.png
  NAME-runs.csv        a row for each run. bestMbps is the geometric mean of the
                       optimum or the bound; valid is false if the lab has doubts.
  NAME-connections.csv a row for each connection in each run
  NAME-sizes.csv       completion times and slowdown by size, in each run

fields of --json:
  scenario, lab, ideal, congestionControl
                       the conditions
  seeds, planned       how many seeds and runs were asked for
  report, plots[], csv the files
  doubts[], warnings[] why the lab's figures may be wrong; the controller's
  error                why it ended early, if it did
  policies             for each, and for the optimum or the bound: the median,
                       least and greatest of each figure below
  runs[]               policy, seed, completion as for sim, and those of these
                       figures that apply:
    totalMbps, geometricMeanMbps, worstMbps, medianMbps, jain
                       of the connections without a size, in the last third
    percentOfBest      the geometric mean over the optimum's or the bound
    percentOfDemand    what connections with a demandMbps got of it
    starved            connections with no rate
    subflows, moves    over all connections
    subflowsCut, longestOutageS
                       at handovers, in the simulator"""


def add_shared_arguments(parser: argparse.ArgumentParser, seeds: int, policies: str) -> None:
    add = parser.add_argument
    options.add_policies(parser, policies)
    plugins.add_argument(parser)
    add("--seeds", type=int, metavar="N", help=f"how many (default: {seeds}, or {_LAB_SEEDS} in the lab)")
    add("--seed", type=int, default=1, metavar="N", help="the first of them (default: 1)")
    add("--lab", action="store_true", help="play on real switches, as root, and not in the simulator")
    lab.add_scale_argument(parser)
    lab.add_congestion_argument(parser)
    add("--ideal", action="store_true", help=sim.IDEAL_HELP)
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting in the simulator")
    add("--no-plan", action="store_true", help="do not give the controller the scenario's contact plan")


class Comparison:
    """What the command line asks for, checked."""

    def __init__(self, args: argparse.Namespace, seeds: int, usual: Sequence[str], known: Sequence[str]) -> None:
        if args.scale is not None and not args.lab:
            raise BadInputError("--scale: only the lab scales its rates; add --lab")
        if args.lab and (args.ideal or args.set):
            raise BadInputError(f"{'--ideal' if args.ideal else '--set'}: this is for the simulator; leave out --lab")
        count = (_LAB_SEEDS if args.lab else seeds) if args.seeds is None else args.seeds
        first = require_range("--seed", args.seed, 0, MAX_SEED - _MAX_SEEDS)
        self.seeds = range(first, first + require_range("--seeds", count, 1, _MAX_SEEDS))
        self.policies = options.policies(args, [*known, *options.plugged_in(args)], usual)
        self.algorithm = lab.checked_congestion_control(args, real=args.lab)
        self._args, self._scale = args, lab.checked_scale(args)
        self._jars, self._settings = plugins.jars(args, self.policies), sim.settings(args)
        where = "Lab" if args.lab else "Ideal simulator" if args.ideal else "Simulator"
        self.source = f"{where}{f' with {self.algorithm}' if self.algorithm else ''}, {_seeds_text(self.seeds)}."

    def jobs(self, played: scenario.Scenario, seed: int, policies: Sequence[str] = ()) -> list[Job]:
        played = lab.with_congestion_control(played, self.algorithm)
        job = Job(played, "", seed=seed, settings=self._settings, plan=not self._args.no_plan, ideal=self._args.ideal)
        jars = {policy: self._jars if plugins.is_plugins(policy) else () for policy in policies or self.policies}
        return [replace(job, policy=policy, plugins=its) for policy, its in jars.items()]

    def player(self, jobs: Sequence[Job], watched: str | None = None) -> Player:
        packages.require([*optimum.PACKAGES, *plots.PACKAGES])
        return Player(jobs, self._args.lab, self._scale, watched)

    def facts(self, player: Player) -> dict[str, Any]:
        return {
            "lab": self._args.lab,
            "ideal": self._args.ideal,
            "seeds": len(self.seeds),
            "doubts": player.doubts,
            "warnings": list(player.warnings),
        }

    def publish(self, title: str, parts: Sequence[report.Part], player: Player, fields: dict[str, Any]) -> int:
        """Writes the report, and prints the result."""
        note = f"{self.source} Cells are medians, with the range in brackets where seeds differ."
        parts = [note, *player.doubts, *parts, *itertools.islice(player.warnings, _MAX_WARNINGS)]
        if len(player.warnings) > _MAX_WARNINGS:
            parts.append(f"--json lists {len(player.warnings) - _MAX_WARNINGS} more warnings.")
        with writing():
            page, pictures = report.write(title, parts, player.sheets.stem)
        if self._args.json:
            files = {"report": page, "plots": pictures, "csv": player.sheets.files}
            console.print_json(self.facts(player) | files | fields)
        else:
            print(report.text([*parts, f"Report: {page}\nThe plots and the CSV files are beside it."]))
        return 0 if player.intact else 1


def _seeds_text(seeds: range) -> str:
    return f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    lab.add_scenario_argument(parser)
    add_shared_arguments(parser, _SEEDS, f"{' '.join(_POLICIES)}, but plain ecmp if there are contacts or sites")
    parser.add_argument("--no-optimum", action="store_true", help="compute neither the optimum nor the bound")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="where the files go, replacing an earlier comparison's (default: a new folder in build/reports)",
    )


def _new_folder(name: str) -> Path:
    reports = options.folder("--out", _REPORTS)
    return next(path for number in itertools.count(1) if not (path := reports / f"{name}-{number}").exists())


def _spreads(by_seed: list[dict[str, float]]) -> dict[str, dict[str, float]]:
    columns = {key: [each[key] for each in by_seed if key in each] for key in by_seed[0]}
    return {
        key: {"median": round(statistics.median(values), 4), "least": min(values), "greatest": max(values)}
        for key, values in columns.items()
    }


def run(args: argparse.Namespace) -> int:
    given = scenario.load(args.scenario)
    # Handovers take subflows that the matched baseline would not replace.
    usual = ["ecmp" if each == matched.NAME and given.has_plan() else each for each in _POLICIES]
    asked = Comparison(args, _SEEDS, usual, options.CONTENDERS)
    planned = len(asked.seeds) * len(asked.policies)
    if planned * len(given.connections) > _MAX_CONNECTIONS:
        raise BadInputError(f"--seeds: {planned} runs would have more than {_MAX_CONNECTIONS:,} connections in all")
    player = asked.player([job for seed in asked.seeds for job in asked.jobs(scenario.reseeded(given, seed), seed)])
    name, ending = Path(args.scenario).stem, {}
    try:
        player.play(options.folder("--out", args.out or _new_folder(name)) / name, not args.no_optimum)
    except (KeyboardInterrupt, LauncherError) as error:
        if not player.runs():
            raise
        ending = {"error": str(error) or "interrupted"}
        console.say(f"scmptcp: {ending['error']}")
    played = player.runs()
    parts = views.everything(asked.source, played)
    if ending:
        done = runs.by_policy(played, lambda run: str(run.job.seed))
        had = "; ".join(f"{policy}: {', '.join(done.get(policy, ['none']))}" for policy in asked.policies)
        parts.insert(0, f"INCOMPLETE: {ending['error'].splitlines()[0]}. The seeds that were played, {had}.")
    fields = {
        "scenario": given.file,
        "congestionControl": asked.algorithm or given.congestion_control,
        "planned": planned,
        "policies": {policy: _spreads(its) for policy, its in runs.by_policy(played, lambda run: run.figures).items()},
        "runs": [
            {"policy": each.job.policy, "seed": each.job.seed, **each.figures, "completion": each.completion}
            for each in played
            if each.job.policy not in plots.BEST
        ],
    }
    return asked.publish(f"Policies on {given.file}", parts, player, fields | ending) or len(ending)
