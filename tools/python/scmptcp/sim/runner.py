"""Plays scenarios on the flow-level model. The work is done by the Java program in tools/sim."""

import json
import subprocess
import tempfile
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from subprocess import PIPE
from typing import Any

from scmptcp import build, completion, console
from scmptcp.errors import BadInputError, LauncherError
from scmptcp.lab.results import jain
from scmptcp.scenario import LIA, Scenario
from scmptcp.scenario_json import quote
from scmptcp.sim.goodput import payload_share
from scmptcp.sim.optimum import geometric_mean

PACKAGES = build.JAVA_PACKAGES

SHARINGS = ("subflow", "coupled")
"""Between what a link is shared: subflows, or connections."""

DEFAULT_POLL_MS = 1000
POLL_MS_RANGE = (100, 600_000)
SEED_RANGE = (0, 2**63 - 1)
MAX_INTERFACES = 100_000
"""The engine keeps track of no more."""
MAX_RATE_SAMPLES = 10_000_000
"""A result has one for each second of each bulk connection and UDP flow."""


@dataclass(frozen=True)
class Job:
    """One run. Equal jobs have equal results."""

    scenario: Scenario
    policy: str
    sharing: str | None = None
    """By default, what stands for the scenario's congestion control."""
    seed: int = 0
    settings: Mapping[str, object] = field(default_factory=dict, hash=False)
    """The engine's settings by name, but for the policy."""
    poll_ms: int = DEFAULT_POLL_MS
    plan: bool = True
    """Whether the engine is given the contact plan, if the scenario has one."""
    bound: bool = False
    """Whether the result has `bound`, with the `geometricMeanMbps` that no routing exceeds."""
    plugins: tuple[str, ...] = ()
    """The full paths of jars that offer policies."""
    ideal: bool = False
    """Whether TCP has an equal share of its links at once, with no headers and no queues."""

    def loads_plan(self) -> bool:
        return self.plan and self.scenario.has_plan()


def ensure_built() -> Path:
    """Returns the folder that holds the simulator and its libraries."""
    return build.engine_program("the simulator", "sim")


def run(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """Returns the results in the jobs' order. One JVM plays them all, on every core, so hand over many at once."""
    return list(stream(jobs))


def stream(jobs: Sequence[Job]) -> Generator[dict[str, Any], None, None]:
    """As `run`, but gives each result as soon as it is there. Closing it ends the simulator."""
    for job in jobs:
        _check_size(job.scenario)
    with closing(play("Main", jobs, ["-XX:MaxRAMPercentage=70"])) as played:
        for job, each in zip(jobs, played, strict=True):
            yield _result(job, each)


def play(program: str, jobs: Sequence[Job], heap_options: Sequence[str]) -> Generator[dict[str, Any], None, None]:
    """Gives the jobs to one of the simulator's main classes, and yields its answers as they are."""
    for file in dict.fromkeys(job.scenario.file for job in jobs if job.scenario.replay):
        console.say(f"{file}: the simulator takes the access links' mean rate and delay. Only the lab varies them.")
    with tempfile.TemporaryFile() as lines, tempfile.TemporaryFile() as log:
        lines.writelines(f"{_encode(job)}\n".encode() for job in jobs)
        lines.seek(0)
        jars, environment = ensure_built(), build.java_environment()
        options = [*heap_options, "-XX:+UseParallelGC", "-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr"]
        command = [build.java(environment), *options, "-cp", "*", f"org.scmptcp.sim.{program}"]
        with subprocess.Popen(command, cwd=jars, env=environment, stdin=lines, stdout=PIPE, stderr=log) as java:
            try:
                # A JVM that was killed may leave half a line.
                yield from (json.loads(line) for line in java.stdout or () if line.endswith(b"\n"))
                java.wait()
            finally:
                java.kill()
        log.seek(0)
        said = log.read().decode(errors="replace")
    if java.returncode != 0:
        raise LauncherError(f"the simulator ended with status {java.returncode}:\n{said[-4000:]}")
    if said and any(job.plugins for job in jobs):
        console.say(said.rstrip())


def _sharing(job: Job) -> str:
    usual = "coupled" if job.scenario.congestion_control == LIA else "subflow"
    return usual if job.sharing is None else job.sharing


def _encode(job: Job) -> str:
    if (sharing := _sharing(job)) not in SHARINGS:
        raise BadInputError(f"--sharing: expected {' or '.join(SHARINGS)}, found {quote(sharing)}")
    for option, value, (least, most) in (("--seed", job.seed, SEED_RANGE), ("--poll-ms", job.poll_ms, POLL_MS_RANGE)):
        if not least <= value <= most:
            raise BadInputError(f"{option}: expected a number from {least:,} to {most:,}, found {value}")
    if "policy" in job.settings:
        raise BadInputError("--set: the policy is chosen with --policy")
    return json.dumps(
        {
            "scenario": replace(job.scenario, replay=None),
            "settings": {"policy": job.policy, **{name: str(value) for name, value in job.settings.items()}},
            "coupled": sharing == "coupled",
            "ideal": job.ideal,
            "payload_share": payload_share(job.ideal),
            "seed": job.seed,
            "poll_ms": job.poll_ms,
            "plan": job.loads_plan(),
            "bound": job.bound,
            "plugins": job.plugins,
        },
        default=vars,
    )


def _check_size(scenario: Scenario) -> None:
    hosts = {
        name or (place, end): len(switches)
        for place, each in enumerate(scenario.connections)
        for end, (name, switches) in enumerate(((each.sender_host, each.sender), (each.receiver_host, each.receiver)))
    }
    interfaces = 2 * len(scenario.udp_flows) + sum(hosts.values())
    interfaces += sum(len(site.antennas) for site in scenario.sites)
    bulk = sum(each.size_bytes is None for each in scenario.connections)
    samples = (bulk + len(scenario.udp_flows)) * int(scenario.duration_s)
    for count, limit, what in (
        (interfaces, MAX_INTERFACES, "host interfaces"),
        (samples, MAX_RATE_SAMPLES, "seconds of connections and UDP flows"),
    ):
        if count > limit:
            raise BadInputError(f"{scenario.file}: {count:,} {what} are more than the simulator's limit of {limit:,}")


def _result(job: Job, played: dict[str, Any]) -> dict[str, Any]:
    scenario = job.scenario
    if "badInput" in played:
        raise BadInputError(played["badInput"])
    if "error" in played:
        raise LauncherError(f"{scenario.file}: the run of {job.policy} with seed {job.seed} failed: {played['error']}")
    measured = [
        result["mbps"]
        for result, connection in zip(played["connections"], scenario.connections, strict=True)
        if scenario.is_rated(connection)
    ]
    return {
        "scenario": scenario.file,
        "policy": job.policy,
        "sharing": _sharing(job),
        "ideal": job.ideal,
        "seed": job.seed,
        "plan": job.loads_plan(),
        "congestionControl": scenario.congestion_control,
        "totalMbps": round(sum(each["mbps"] for each in played["connections"]), 3),
        "jain": round(jain(measured), 4),
        "geometricMeanMbps": round(geometric_mean(measured), 3),
        "worstMbps": min(measured, default=0.0),
        "completion": completion.summary(scenario, played["connections"]),
        **played,
        "linkFailures": [
            {"a": each.a, "b": each.b, "downS": each.down_s, "upS": each.up_s} for each in scenario.link_failures
        ],
    }
