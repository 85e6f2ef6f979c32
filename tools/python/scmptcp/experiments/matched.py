"""The baseline `ecmp-matched`: ECMP with as many subflows as `utility` uses.

`utility` asks hosts for subflows and the other baselines never do, so a comparison with them mixes two gains: more
subflows, and better routes. This baseline leaves only the second. A scenario is played under `utility` first, and then
under `ecmp` with each connection opening as many subflows as it had at the end of that run. Every pair of addresses
keeps its subflow, so it never has fewer. A connection that had ended by then gets no more than those.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from scmptcp.lab import job
from scmptcp.scenario import Scenario
from scmptcp.sim import runner

NAME, MODEL, _POLICY = "ecmp-matched", "utility", "ecmp"

Result = dict[str, Any]


def _like(scenario: Scenario, model: Result) -> Scenario:
    counts = [len(each["subflows"]) for each in model["connections"]]
    connections = [replace(each, subflows=count) for each, count in zip(scenario.connections, counts, strict=True)]
    return replace(scenario, connections=tuple(connections))


def simulate(jobs: Sequence[runner.Job]) -> list[Result]:
    """As `runner.run`, but a job may name this baseline if the same job under its model is there too."""
    plain = [each for each in jobs if each.policy != NAME]
    played = dict(zip(plain, runner.run(plain), strict=True))
    if matched := [each for each in jobs if each.policy == NAME]:
        copies = [
            replace(each, scenario=_like(each.scenario, played[replace(each, policy=MODEL)]), policy=_POLICY)
            for each in matched
        ]
        played |= {each: result | {"policy": NAME} for each, result in zip(matched, runner.run(copies), strict=True)}
    return [played[each] for each in jobs]


def in_lab(
    scenario: Scenario, policies: Sequence[str], scale: float, on_result: Callable[[Result], None] = lambda _: None
) -> list[Result]:
    """As `job.run`, but the policies may include this baseline beside its model. It is played last."""
    plain = [policy for policy in policies if policy != NAME]
    played = dict(zip(plain, job.run(scenario, plain, scale, job.DEFAULT_MTU, on_result), strict=True))
    if NAME in policies:
        [result] = job.run(_like(scenario, played[MODEL]), [_POLICY], scale, job.DEFAULT_MTU)
        played[NAME] = result | {"policy": NAME}
        on_result(played[NAME])
    return [played[policy] for policy in policies]
