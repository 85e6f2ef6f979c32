"""Plays an experiment's scenarios, on the simulator or in the lab."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scmptcp import console
from scmptcp.experiments import matched, optima, plots
from scmptcp.lab import job, results
from scmptcp.lab.command import with_congestion_control
from scmptcp.scenario import Scenario
from scmptcp.sim import runner

Result = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    seed: int
    policies: Sequence[str]


@dataclass(frozen=True)
class Player:
    policies: Sequence[str]
    seeds: range
    lab: bool = False
    scale: float | None = None
    congestion_control: str | None = None
    doubts: list[str] = field(default_factory=list)
    """Why some of the lab's figures cannot be trusted."""

    def play(self, trials: Sequence[Trial]) -> list[dict[str, Result]]:
        """For each trial, the result of each of its policies."""
        name = self.congestion_control
        trials = [replace(each, scenario=with_congestion_control(each.scenario, name)) for each in trials]
        if self.lab:
            played = self._in_lab(trials)
        else:
            jobs = [runner.Job(each.scenario, policy, seed=each.seed) for each in trials for policy in each.policies]
            console.say(f"Simulating {len(jobs)} runs")
            played = matched.simulate(jobs)
        remaining = iter(played)
        return [{policy: next(remaining) for policy in each.policies} for each in trials]

    def rates(self, trials: Sequence[Trial]) -> dict[str, list[list[float]]]:
        """Each connection's rate in each trial, at the optimum and under every policy."""
        rates = {
            plots.OPTIMUM: [[round(rate, 3) for rate in optima.solve(each.scenario).rates_mbps] for each in trials]
        }
        for trial in self.play(trials):
            for policy, result in trial.items():
                rates.setdefault(policy, []).append([each["mbps"] for each in result["connections"]])
        return rates

    def by_seed(self, figures: list[float]) -> list[list[float]]:
        """Groups the figures of trials that went through every seed for one point, then for the next."""
        return [figures[start : start + len(self.seeds)] for start in range(0, len(figures), len(self.seeds))]

    def _in_lab(self, trials: Sequence[Trial]) -> list[Result]:
        scales = [job.checked_scale(each.scenario, self.scale, job.DEFAULT_MTU) for each in trials]
        minutes = sum(each.scenario.duration_s * len(each.policies) for each in trials) / 60
        console.say(f"The traffic alone will take {minutes:.0f} minutes")
        played = []
        for each, scale in zip(trials, scales, strict=True):
            played += matched.in_lab(each.scenario, each.policies, scale)
        for result in played:
            if result["cpuLimited"] or result["fallbacks"] or not result["intact"]:
                self.doubts.append(
                    f"{result['scenario']}, {result['policy']}: {' '.join(results.validity_lines(result))}"
                )
        return played
