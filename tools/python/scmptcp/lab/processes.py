"""Running the lab's tools and daemons."""

import contextlib
import os
import resource
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scmptcp.errors import LauncherError

_TOOL_TIMEOUT_S = 120
_GRACE_S = 5
_DOOMED_GROUP = 7


def output(*argv: str | Path, stdin: str = "") -> str:
    """Runs a tool to its end and returns what it printed. A failure is an error that quotes the tool."""
    shown = " ".join(map(str, argv))[:200]
    try:
        done = subprocess.run(argv, input=stdin, capture_output=True, text=True, timeout=_TOOL_TIMEOUT_S, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LauncherError(f"{shown} failed: {error}") from error
    if done.returncode != 0:
        raise LauncherError(f"{shown} failed with status {done.returncode}: {done.stderr.strip()[-2000:]}")
    return done.stdout


def ip_batch(commands: Iterable[str], *options: str) -> None:
    """Runs many `ip` commands in one process."""
    output("ip", *options, "-batch", "-", stdin="".join(f"{command}\n" for command in commands))


def delete_interfaces(names: Iterable[str]) -> None:
    """Deletes them as a group, which waits for the kernel once instead of once for each."""
    if marks := [f"link set {name} group {_DOOMED_GROUP}" for name in names]:
        ip_batch([*marks, f"link delete group {_DOOMED_GROUP}"])


def favour(thread_id: int) -> None:
    """Lets a thread that carries packets run ahead of the controller's JVM, where we are allowed to."""
    with contextlib.suppress(PermissionError):
        os.setpriority(os.PRIO_PROCESS, thread_id, -15)


def allow_many_files() -> None:
    """Lets this process open as many sockets as the machine allows."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def cpu_s(pid: int) -> float:
    """The CPU time that all threads of a process have used so far."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def end(processes: Iterable["subprocess.Popen[Any]"]) -> None:
    """Asks all the processes to end, and kills those that do not."""
    processes = list(processes)
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(_GRACE_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        for stream in (process.stdin, process.stdout, process.stderr):
            if stream:
                with contextlib.suppress(BrokenPipeError):
                    stream.close()
