"""Plays a comparison's runs, on the simulator or in the lab, and keeps each as soon as it is there."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from scmptcp import console
from scmptcp.compare import runs
from scmptcp.compare.runs import Run
from scmptcp.compare.sheets import Sheets
from scmptcp.errors import LauncherError
from scmptcp.experiments import matched, optima, plots
from scmptcp.lab import job as lab
from scmptcp.lab import results
from scmptcp.scenario import Scenario
from scmptcp.sim.runner import Job

_PROGRESS_LINES = 40
_LAB_FAULTS = ("cpuLimited", "fallbacks", "timesDistorted")


class Player:
    def __init__(self, jobs: Sequence[Job], in_lab: bool, scale: float | None, watched: str | None) -> None:
        """Refuses what the lab cannot play. `watched` names a connection whose whole result is kept."""
        self._jobs, self._in_lab, self._watched = jobs, in_lab, watched
        self._by_scale: dict[float, list[Job]] = {}
        for each in jobs if in_lab else ():
            self._by_scale.setdefault(lab.checked_scale(each.scenario, scale, lab.DEFAULT_MTU), []).append(each)
        self._done: dict[Job, Run] = {}
        self._best: dict[Scenario, Run] = {}
        self.doubts: list[str] = []
        """Why some of the lab's figures cannot be trusted."""
        self.warnings: dict[str, None] = {}
        self.intact = True

    def play(self, stem: Path, with_best: bool) -> None:
        """The files' names begin with `stem`. `with_best` adds each scenario's optimum or, failing that, its bound."""
        self.sheets = Sheets(stem)
        self.sheets.spare_others()
        self._began = time.monotonic()
        console.say(f"Playing {len(self._jobs)} runs. Each is kept in {stem}-runs.csv as it ends.")
        firsts = {each.scenario: each for each in reversed(self._jobs)}.values()
        bounded = {each for each in firsts if with_best and not self._solve(each)}
        if not self._in_lab:
            matched.play(
                matched.on_simulator, [replace(each, bound=each in bounded) for each in self._jobs], self._keep
            )
            return
        if bounded:
            plain = [replace(each, policy="shortest", plugins=(), bound=True) for each in bounded]
            matched.on_simulator(plain, self._note_bound)
        console.say(
            f"The traffic alone will take {sum(each.scenario.duration_s for each in self._jobs) / 60:.1f} minutes"
        )
        for scale, jobs in self._by_scale.items():
            matched.play(partial(matched.on_lab, scale), jobs, self._keep)

    def runs(self) -> list[Run]:
        """Those that are done, in the jobs' order, after the optimum or the bound of each scenario and seed."""
        done = [self._done[each] for each in self._jobs if each in self._done]
        trials = dict.fromkeys((each.job.scenario, each.job.seed) for each in done)
        return [self._best[scenario] for scenario, _ in trials if scenario in self._best] + done

    def _solve(self, job: Job) -> bool:
        """False if only a bound is to be had."""
        if not any(map(job.scenario.is_rated, job.scenario.connections)):
            return True
        try:
            best = optima.solve(job.scenario, job.ideal)
        except LauncherError:
            return False
        self._best[job.scenario] = runs.of_rates(replace(job, policy=plots.OPTIMUM), best.rates_mbps)
        return True

    def _note_bound(self, job: Job, result: matched.Result) -> None:
        if result.get("bound"):
            self._best[job.scenario] = Run(replace(job, policy=plots.BOUND), result["bound"])

    def _keep(self, job: Job, result: matched.Result) -> None:
        self._note_bound(job, result)
        job, best = replace(job, bound=False), self._best.get(job.scenario)
        run = runs.of_result(job, result, best, self._watched)
        name = f"{job.scenario.file}, {job.policy}, seed {job.seed}"
        valid = not self._in_lab or (result["intact"] and not any(result[fault] for fault in _LAB_FAULTS))
        if not valid:
            conditions = results.conditions_text(result).splitlines() if result["timesDistorted"] else []
            self.doubts.append(f"{name}: {' '.join([*results.validity_lines(result), *conditions])}")
            self.intact &= result["intact"]
        self.warnings |= dict.fromkeys(f"Under {job.policy}: {each}" for each in results.warning_lines(result))
        self.sheets.add(run, result, best, valid)
        self._done[job] = run
        count, total = len(self._done), len(self._jobs)
        if self._in_lab or (total - count) % math.ceil(total / _PROGRESS_LINES) == 0:
            console.say(f"Run {count} of {total} done after {time.monotonic() - self._began:.0f} s: {name}")
