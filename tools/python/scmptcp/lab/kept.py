"""A lab that outlives the launcher, for `demo --keep`.

A detached keeper holds the sandbox and the forwarded ports. All ends when the keeper does, however that happens.
"""

import json
import os
import pickle
import shutil
import signal
import socket
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.errors import LauncherError
from scmptcp.lab import forwarder, job, sandbox
from scmptcp.onos import rest, shell
from scmptcp.onos.instance import Onos
from scmptcp.onos.process import DetachedProcess
from scmptcp.paths import PYTHON
from scmptcp.scenario import Scenario
from scmptcp.waiting import wait_for

READY_FILE = "ready.json"
_PORTS = {rest.PORT: "the dashboard and REST", shell.PORT: "ONOS's shell"}
_START_TIMEOUT_S = 600
_STOP_TIMEOUT_S = 60


@dataclass(frozen=True)
class Stay:
    """What to play, and for how long once it has begun."""

    scenario: Scenario
    scale: float
    duration_s: float
    oar: Path
    replace_s: float
    """The first connections end in turn, from a third of this time on."""


def _listen() -> list[socket.socket]:
    return [forwarder.listen(port, use) for port, use in _PORTS.items()]


def require_free_ports() -> None:
    for port, use in _PORTS.items():
        forwarder.listen(port, use).close()


class KeptLab(Onos):
    """The lab's ONOS as it is seen from outside: its shell and REST answer on the usual ports."""

    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir.resolve() / "demo"
        super().__init__(self.folder / "onos")
        self._process = DetachedProcess(self.folder / "pid", mark=str(self.folder))
        self._progress_path = self.folder / "lab.log"

    def facts(self) -> dict[str, Any] | None:
        """What the lab said of itself when its traffic began."""
        try:
            return dict(json.loads((self.folder / READY_FILE).read_text()))
        except FileNotFoundError:
            return None

    def begin(self, stay: Stay) -> None:
        """Returns once there is traffic. If it fails or is interrupted, nothing is left running."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        (self.folder / job.JOB_FILE).write_bytes(pickle.dumps(stay))
        command = [sys.executable, "-P", "-m", __name__, str(self.folder)]
        try:
            self._process.start(command, self.folder, {**os.environ, "PYTHONPATH": str(PYTHON)}, self._progress_path)
            self._await_traffic()
        except BaseException:
            self.stop()
            raise

    def _await_traffic(self) -> None:
        with self._progress_path.open(errors="replace") as progress:

            def settled() -> bool:
                over = not self.running or self.facts() is not None
                for line in progress.readlines():
                    console.say(line.rstrip())
                return over

            wait_for("the lab to start", settled, _START_TIMEOUT_S)
        if not self.running:
            outcome = self.folder / job.OUTCOME_FILE
            cause = json.loads(outcome.read_text())["error"] if outcome.exists() else "the lab ended as it started"
            raise LauncherError(f"{cause}\nThe logs are in {self.folder}")

    def stop(self) -> None:
        """Returns once the sandbox is gone: the last of its processes holds the ports."""
        if not self.running:
            return
        self._process.kill()

        def gone() -> bool:
            try:
                require_free_ports()
            except LauncherError:
                return False
            return True

        wait_for("the lab to end", gone, _STOP_TIMEOUT_S)


def _keep(folder: Path) -> int:
    stay = pickle.loads((folder / job.JOB_FILE).read_bytes())
    # The lab ends by itself. This is for one that hangs.
    signal.alarm(round(stay.duration_s) + _START_TIMEOUT_S)
    try:
        ports = [listener.detach() for listener in _listen()]
        return sandbox.run(
            [sys.executable, "-P", "-m", "scmptcp.lab.showcase", folder, *map(str, ports)], inherit=ports
        )
    except LauncherError as error:
        (folder / job.OUTCOME_FILE).write_text(json.dumps({"error": str(error)}))
        return error.exit_status


if __name__ == "__main__":
    sys.exit(_keep(Path(sys.argv[1])))
