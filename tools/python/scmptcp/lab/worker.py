"""The part of a job that runs inside the sandbox. It stops nothing at its end: the sandbox takes all with it."""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, results
from scmptcp.lab.controller import Controller
from scmptcp.lab.experiment import Experiment
from scmptcp.lab.job import JOB_FILE, OUTCOME_FILE, RESULT_FILE, Job
from scmptcp.onos.cluster import Cluster


def start_controller(folder: Path, oar: Path, nodes: int = 1) -> Controller:
    console.say("Starting ONOS")
    onos = Cluster(folder / "onos", nodes)
    onos.start(oar)
    return Controller(onos)


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    controller = start_controller(folder, job.oar, job.nodes)
    # Only now, so that ONOS does not inherit it. This thread times the switches, and must not wait for the CPU itself.
    processes.favour(threading.get_native_id())
    outcome: list[dict[str, Any]] = []
    for policy, staging in zip(job.policies, job.stagings, strict=True):
        if outcome:
            controller.reset()
        if staging.plugins:
            controller.plug_in(staging.plugins, policy)
        earlier = job.policies[: len(outcome)].count(policy)
        logs = folder / (f"{policy}-{earlier + 1}" if earlier else policy)
        logs.mkdir()
        scenario = staging.scenario or job.scenario
        outcome.append(Experiment(scenario, job.scale, job.mtu, controller, staging).run(policy, logs))
        # By a rename, so that the launcher never reads half of it.
        results.save(logs / "result.json", outcome[-1])
        (logs / "result.json").rename(folder / RESULT_FILE.format(number=len(outcome)))
    return outcome


def serve(run: Callable[[Any, Path], list[dict[str, Any]]]) -> None:
    """Runs the job that `job.run_worker` left in a folder, and leaves the outcome beside it."""
    folder = Path(sys.argv[1])
    # Standard output belongs to the launcher's result.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        results.save(folder / OUTCOME_FILE, run(pickle.loads((folder / JOB_FILE).read_bytes()), folder))
    except (LauncherError, OSError) as error:
        results.save(folder / OUTCOME_FILE, {"error": str(error)})


if __name__ == "__main__":
    serve(_run)
