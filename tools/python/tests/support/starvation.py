"""Leaves a process a sliver of one core: it runs at the lowest priority, beside a busy loop."""

import contextlib
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from scmptcp.lab import processes

_LOWEST = 19


@dataclass
class Hunger:
    """Of all threads together. It is filled in at the end."""

    ran_s: float = 0
    waited_s: float = 0
    """Ready to run, but not running."""
    cpu_share: float = 0


def _threads(pid):
    return {int(task.name) for task in Path(f"/proc/{pid}/task").iterdir()}


def _schedule(pid, cores, nice):
    # Where the kernel shares the CPU among sessions first, a thread's priority counts only within its own.
    with contextlib.suppress(FileNotFoundError):
        Path(f"/proc/{pid}/autogroup").write_text(str(nice))
    done = set()
    while left := _threads(pid) - done:
        for thread in left:
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(thread, cores)
                os.setpriority(os.PRIO_PROCESS, thread, nice)
        done |= left


def _waits_s(pid):
    waits = {}
    for thread in _threads(pid):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            waits[thread] = int(Path(f"/proc/{pid}/task/{thread}/schedstat").read_text().split()[1]) / 1e9
    return waits


@contextlib.contextmanager
def starved(pid):
    cores, nice = os.sched_getaffinity(pid), os.getpriority(os.PRIO_PROCESS, pid)
    hunger = Hunger()
    # In a session of its own, so that it does not share its weight with the network's daemons.
    hog = subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
    try:
        os.sched_setaffinity(hog.pid, {max(cores)})
        _schedule(pid, {max(cores)}, _LOWEST)
        began, cpu_s, waits_s = time.monotonic(), processes.cpu_s(pid), _waits_s(pid)
        yield hunger
        hunger.ran_s = processes.cpu_s(pid) - cpu_s
        hunger.waited_s = sum(now - waits_s.get(thread, 0) for thread, now in _waits_s(pid).items())
        hunger.cpu_share = hunger.ran_s / (time.monotonic() - began)
    finally:
        processes.end([hog])
        _schedule(pid, cores, nice)
