"""Prepares the machine, runs a scenario inside a sandbox with an ONOS of its own, and brings back the results."""

import contextlib
import fcntl
import itertools
import json
import pickle
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp.errors import BadInputError, LauncherError
from scmptcp.lab import prerequisites, sandbox, sizing
from scmptcp.paths import BUILD
from scmptcp.scenario import Scenario

POLICIES = ("lba-adjust", "lba", "shortest", "ecmp", "k-shortest", "disjoint", "smoc", "utility")
"""The application's routing policies. The first is the default."""

DEFAULT_MTU = 1500
JOB_FILE, OUTCOME_FILE = "job.pickle", "outcome.json"


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    policies: tuple[str, ...]
    scale: float
    mtu: int
    oar: Path


@contextlib.contextmanager
def log_folder(name: str) -> Iterator[Path]:
    """Empties and holds build/lab/NAME or, while another run holds that, NAME-2 and so on."""
    for number in itertools.count(1):
        folder = BUILD / "lab" / (name if number == 1 else f"{name}-{number}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            yield folder
            return


def run(scenario: Scenario, policies: Sequence[str], scale: float | None, mtu: int) -> list[dict[str, Any]]:
    """Returns one result for each policy. Without a scale, one is chosen that the CPU can carry."""
    sizing.check_limits(scenario)
    scale = scale or sizing.default_scale(scenario, mtu)
    sizing.check_scale(scenario, scale)
    prerequisites.check()
    if lack := prerequisites.congestion_control_lack(scenario.congestion_control):
        raise BadInputError(f"{scenario.file}: congestionControl: {lack}")
    job = Job(scenario, tuple(policies), scale, mtu, prerequisites.prepare())
    outcome, folder = run_worker("scmptcp.lab.worker", job, "last")
    return [{"scenario": scenario.file, **result, "logs": str(folder)} for result in outcome]


def run_worker(module: str, job: object, folder_name: str) -> tuple[list[dict[str, Any]], Path]:
    """Runs a module that calls `worker.serve`, in a sandbox. Returns its results, and the folder of its logs."""
    with log_folder(folder_name) as folder:
        (folder / JOB_FILE).write_bytes(pickle.dumps(job))
        status = sandbox.run([sys.executable, "-P", "-m", module, folder])
        outcome = {"error": f"the lab ended with status {status}"}
        with contextlib.suppress(FileNotFoundError):
            outcome = json.loads((folder / OUTCOME_FILE).read_text())
    if isinstance(outcome, dict):
        raise LauncherError(f"{outcome['error']}\nThe logs are in {folder}")
    return outcome, folder
