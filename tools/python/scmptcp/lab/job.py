"""Prepares the machine, runs a scenario inside a sandbox with an ONOS of its own, and brings back the results."""

import contextlib
import fcntl
import itertools
import json
import pickle
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp.errors import BadInputError, LauncherError
from scmptcp.lab import prerequisites, sandbox, sizing
from scmptcp.paths import BUILD
from scmptcp.scenario import Scenario

POLICIES = ("utility", "lba-adjust", "lba", "shortest", "ecmp", "k-shortest", "disjoint", "smoc")
"""The built-in routing policies. The first is the default."""

DEFAULT_MTU = 1500
JOB_FILE, OUTCOME_FILE = "job.pickle", "outcome.json"
RESULT_FILE = "result-{number}.json"


@dataclass(frozen=True)
class Staging:
    """How a scenario is played, beyond what its file says."""

    plan: bool = True
    """Whether the controller is given the contact plan, if the scenario has one."""
    planned: Scenario | None = None
    """The scenario from which that plan is made, where it is to differ from what happens."""
    downloads: frozenset[str] = frozenset()
    """The names of the connections whose receiver is the client."""
    message_bytes: int | None = None
    pooled_backlog: bool = False
    """See traffic.Plan for both."""
    tick_s: float | None = None
    """How often the applications write and read, which is the precision of the pauses."""
    scenario: Scenario | None = None
    """Another than the job's, played at the job's scale. It saves starting ONOS again."""
    snapshot_s: float | None = None
    """A time in the first two thirds of the run at which the subflows and their paths are noted too."""
    plugins: tuple[str, ...] = ()
    """The full paths of bundles that offer the policy."""


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    policies: tuple[str, ...]
    scale: float
    mtu: int
    oar: Path
    stagings: tuple[Staging, ...]
    nodes: int = 1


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


def checked_scale(scenario: Scenario, scale: float | None, mtu: int) -> float:
    """Refuses what the lab cannot play. Without a scale, one is chosen that the CPU can carry."""
    sizing.check_limits(scenario)
    scale = scale or sizing.default_scale(scenario, mtu)
    sizing.check_scale(scenario, scale)
    sizing.check_connections(scenario, scale, mtu)
    return scale


def run(
    scenario: Scenario,
    policies: Sequence[str],
    scale: float | None,
    mtu: int,
    on_result: Callable[[dict[str, Any]], None] = lambda _: None,
    stagings: Sequence[Staging] = (),
    nodes: int = 1,
) -> list[dict[str, Any]]:
    """Returns one result for each policy, which may have a staging of its own.

    `on_result` gets each as soon as it is there, even if a later run fails.
    """
    scale = checked_scale(scenario, scale, mtu)
    prerequisites.check()
    if lack := prerequisites.congestion_control_lack(scenario.congestion_control):
        raise BadInputError(f"{scenario.file}: congestionControl: {lack}")
    staged = (*stagings,) or (Staging(),) * len(policies)
    job = Job(scenario, tuple(policies), scale, mtu, prerequisites.prepare(), staged, nodes)
    found: list[dict[str, Any]] = []

    def collect(folder: Path) -> None:
        while (file := folder / RESULT_FILE.format(number=len(found) + 1)).exists():
            name = (staged[len(found)].scenario or scenario).file
            found.append({"scenario": name, "nodes": nodes, **json.loads(file.read_text()), "logs": str(folder)})
            on_result(found[-1])

    run_worker("scmptcp.lab.worker", job, "last", collect)
    return found


def run_worker(
    module: str, job: object, folder_name: str, watch: Callable[[Path], None] = lambda _: None
) -> tuple[list[dict[str, Any]], Path]:
    """Runs a module that calls `worker.serve`, in a sandbox. Returns its results, and the folder of its logs.

    `watch` is shown that folder now and then, and once more at the end.
    """
    with log_folder(folder_name) as folder:
        (folder / JOB_FILE).write_bytes(pickle.dumps(job))
        status = sandbox.run([sys.executable, "-P", "-m", module, folder], meanwhile=lambda: watch(folder))
        watch(folder)
        outcome = {"error": f"the lab ended with status {status}"}
        with contextlib.suppress(FileNotFoundError):
            outcome = json.loads((folder / OUTCOME_FILE).read_text())
    if isinstance(outcome, dict):
        raise LauncherError(f"{outcome['error']}\nThe logs are in {folder}")
    return outcome, folder
