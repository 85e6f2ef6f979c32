"""A detached process that a later run of the launcher can find again."""

import contextlib
import os
import select
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from scmptcp.errors import LauncherError

_EXIT_TIMEOUT_S = 30


class DetachedProcess:
    """Process ids are reused, so the one on file counts only while its command line holds `mark` as an argument."""

    def __init__(self, pid_file: Path, mark: str) -> None:
        self._pid_file = pid_file
        self._mark = os.fsencode(mark)
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int | None:
        """The id of the process, or None if it is not running."""
        if self._child:
            return self._child.pid if self._child.poll() is None else None
        try:
            pid = int(self._pid_file.read_text())
            arguments = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        except (OSError, ValueError):
            return None
        return pid if self._mark in arguments else None

    def start(self, command: Sequence[str | Path], cwd: Path, env: Mapping[str, str], output: Path) -> None:
        with output.open("wb") as sink:
            self._child = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink, start_new_session=True
            )
        self._pid_file.write_text(f"{self._child.pid}\n")

    def kill(self) -> None:
        """Returns once the process is gone."""
        if self._child:
            self._child.kill()
            self._child.wait()
            self._child = None
        elif pid := self.pid:
            with contextlib.suppress(ProcessLookupError):
                self._kill_adopted(pid)
        else:
            return
        self._pid_file.unlink(missing_ok=True)

    def _kill_adopted(self, pid: int) -> None:
        # The handle pins one process, so checking again after opening it leaves no room for a reused id.
        handle = os.pidfd_open(pid)
        try:
            if self.pid == pid:
                signal.pidfd_send_signal(handle, signal.SIGKILL)
                if not select.select([handle], [], [], _EXIT_TIMEOUT_S)[0]:
                    raise LauncherError(f"process {pid} did not end within {_EXIT_TIMEOUT_S} s of being killed")
        except PermissionError:
            raise LauncherError(f"process {pid} was started by another user, who must stop it") from None
        finally:
            os.close(handle)
