"""Runs a command in private network, mount and PID namespaces, so that nothing it starts can outlive it.

When the first process of a PID namespace ends, the kernel kills all the others, and their interfaces and mounts go
with them. Our first process ends when the command does, or when its pipe to the launcher closes, which happens
however the launcher dies.
"""

import contextlib
import os
import resource
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from scmptcp.errors import LauncherError
from scmptcp.paths import PYTHON

PACKAGES = ("iproute2", "mount", "util-linux")

SCRATCH = Path("/run/scmptcp")
"""A folder in memory. Each sandbox, a nested one too, has its own."""

UNSHARE = ("unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
_MARKER = SCRATCH / ".sandbox"


def inside() -> bool:
    return _MARKER.exists()


def require_inside() -> None:
    """Guards code that changes interfaces and sysctls against running on the machine's own."""
    if not inside():
        raise LauncherError("the lab's network can be built only inside scmptcp.lab.sandbox")


def run(
    argv: Sequence[str | Path],
    cwd: Path | None = None,
    meanwhile: Callable[[], None] = lambda: None,
    inherit: Sequence[int] = (),
) -> int:
    """Returns the command's exit status (128 + N after signal N) once every process in the sandbox is gone.

    The command shares our standard streams and can import scmptcp. It has a loopback interface and no other network.
    `meanwhile` is called about once a second while it runs. It gets the descriptors in `inherit` too.
    """
    if os.geteuid() != 0:
        raise LauncherError("root is needed to make network namespaces: run this again with sudo")
    environment = {
        **os.environ,
        "PATH": os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin",
        "PYTHONPATH": str(PYTHON),
    }
    watched, lifeline = os.pipe()
    try:
        # In its own session, so that Ctrl-C reaches only us and not every daemon at once.
        process = subprocess.Popen(
            [*UNSHARE, sys.executable, "-P", "-m", __name__, str(watched), *argv],
            cwd=cwd,
            env=environment,
            pass_fds=[watched, *inherit],
            start_new_session=True,
        )
    except OSError as error:
        os.close(lifeline)
        raise LauncherError(f"cannot start the sandbox: {error}") from error
    finally:
        os.close(watched)
    try:
        while process.poll() is None:
            meanwhile()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout=1)
    finally:
        os.close(lifeline)
        process.wait()
    return _shell_status(process.returncode)


def _shell_status(code: int) -> int:
    return code if code >= 0 else 128 - code


def _exit_when_closed(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def _first_process(watched: int, argv: list[str]) -> int:
    os.set_inheritable(watched, False)
    threading.Thread(target=_exit_when_closed, args=[watched], daemon=True).start()
    # A large network needs more than the usual 1,024 descriptors.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65536), most_files))
    try:
        subprocess.run(["mount", "-n", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run"], check=True)
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        SCRATCH.mkdir()
        _MARKER.touch()
        command = subprocess.Popen(argv, close_fds=False)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"scmptcp: the sandbox cannot start {argv[0]}: {error}", file=sys.stderr)
        return 127
    while True:
        # Orphans become our children, and have to be reaped too.
        pid, status = os.wait()
        if pid == command.pid:
            return _shell_status(os.waitstatus_to_exitcode(status))


if __name__ == "__main__":
    os._exit(_first_process(int(sys.argv[1]), sys.argv[2:]))
