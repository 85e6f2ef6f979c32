"""The baseline `ecmp-matched`: ECMP with as many subflows as `utility` uses.

`utility` asks hosts for subflows and the other baselines never do, so a comparison with them mixes two gains: more
subflows, and better routes. This baseline leaves only the second. A scenario is played under `utility` first, and then
under `ecmp` with each connection opening as many subflows as it had at the end of that run or, if it had ended by then,
at its most. Every pair of addresses keeps its subflow, so it never has fewer.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from scmptcp.lab import job
from scmptcp.scenario import Scenario
from scmptcp.sim import runner
from scmptcp.sim.runner import Job

NAME, MODEL, _POLICY = "ecmp-matched", "utility", "ecmp"

Result = dict[str, Any]
OnResult = Callable[[Job, Result], None]


def subflows(connection: Result) -> int:
    count: int = len(connection.get("subflows", ())) or connection.get("mostSubflows", 0)
    return count


def on_simulator(jobs: Sequence[Job], on_result: OnResult) -> None:
    with closing(runner.stream(jobs)) as results:
        for each, result in zip(jobs, results, strict=True):
            on_result(each, result)


def on_lab(scale: float, jobs: Sequence[Job], on_result: OnResult) -> None:
    """One ONOS serves all the jobs."""
    stagings = [job.Staging(each.plan, scenario=each.scenario, plugins=each.plugins) for each in jobs]
    policies, waiting = [each.policy for each in jobs], iter(jobs)
    job.run(jobs[0].scenario, policies, scale, job.DEFAULT_MTU, lambda done: on_result(next(waiting), done), stagings)


def play(stage: Callable[[Sequence[Job], OnResult], None], jobs: Sequence[Job], on_result: OnResult) -> None:
    """A job may name this baseline if the same job under its model is there too. Such jobs are played last."""
    counts: dict[Job, list[int]] = {}

    def note(each: Job, result: Result) -> None:
        if each.policy == MODEL:
            counts[_kind(each)] = [*map(subflows, result["connections"])]
        on_result(each, result)

    stage([each for each in jobs if each.policy != NAME], note)
    if matched := [each for each in jobs if each.policy == NAME]:
        copies = [replace(each, scenario=_with(each.scenario, counts[_kind(each)]), policy=_POLICY) for each in matched]
        waiting = iter(matched)
        stage(copies, lambda _, result: on_result(next(waiting), result | {"policy": NAME}))


def _kind(each: Job) -> Job:
    return replace(each, policy=MODEL, bound=False)


def _with(scenario: Scenario, counts: list[int]) -> Scenario:
    connections = [replace(each, subflows=count) for each, count in zip(scenario.connections, counts, strict=True)]
    return replace(scenario, connections=tuple(connections))


def simulate(jobs: Sequence[Job]) -> list[Result]:
    """As `runner.run`, but with this baseline."""
    played: dict[Job, Result] = {}
    play(on_simulator, jobs, played.__setitem__)
    return [played[each] for each in jobs]


def in_lab(scenario: Scenario, policies: Sequence[str], scale: float, on_result: Callable[[Result], None]) -> None:
    play(partial(on_lab, scale), [Job(scenario, policy) for policy in policies], lambda _, result: on_result(result))
