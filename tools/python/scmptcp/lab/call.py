"""A voice call between two UDP sockets: small packets at a steady pace both ways, with no mark that tells them apart.

It runs in a process of its own, since a thread would wait for Python's lock and blame the network for that.
"""

import contextlib
import itertools
import json
import math
import select
import socket
import subprocess
import sys
import time
from dataclasses import dataclass, field

from scmptcp.errors import LauncherError
from scmptcp.lab import processes

PACKETS_PER_S = 50
# 20 ms of G.711, with RTP's header.
_PAYLOAD_BYTES = 172
_NUMBER_BYTES = 4
_LINGER_S = 2


@dataclass
class Record:
    """One direction. Times are readings of time.monotonic()."""

    sent: list[float] = field(default_factory=list)
    arrivals: list[tuple[int, float]] = field(default_factory=list)
    """Each packet's place in `sent`, and when it came, in the order of arrival."""

    def figures(self, began: float, ended: float) -> dict[str, float | None]:
        """Of the packets sent in that time. A gap is a time without an arrival, so a perfect call's is 20 ms."""
        first = dict(reversed(self.arrivals))
        counted = {number for number, at in enumerate(self.sent) if began <= at < ended}
        delays = sorted(first[number] - self.sent[number] for number in counted if number in first)
        heard = [self.sent[0], *sorted(first.values()), self.sent[-1]]
        gaps = (later - earlier for earlier, later in itertools.pairwise(heard) if later > began and earlier < ended)

        def delay_ms(percent: int) -> float | None:
            return round(delays[len(delays) * percent // 100] * 1000, 1) if delays else None

        return {
            "sentPackets": len(counted),
            "lostPackets": len(counted) - len(delays),
            "lossPercent": round(100 * (1 - len(delays) / len(counted)), 2),
            "duplicatePackets": sum(number in counted for number, _ in self.arrivals) - len(delays),
            "gapMs": round(max(gaps) * 1000, 1),
            "delayMs": delay_ms(50),
            "delayP99Ms": delay_ms(99),
        }


class Call:
    """Begins at once, between two bound sockets, which the caller may then close."""

    def __init__(self, first: socket.socket, second: socket.socket) -> None:
        ends = (first.fileno(), second.fileno())
        command = [sys.executable, "-P", "-m", __name__, *map(str, ends)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pass_fds=ends)
        processes.favour(self.process.pid)

    def hang_up(self) -> list[Record]:
        """Waits for stragglers, and returns what the first socket sent and what the second did."""
        output, _ = self.process.communicate()
        if self.process.returncode != 0:
            raise LauncherError(f"the call ended with status {self.process.returncode}")
        return [Record(**each) for each in json.loads(output)]


def _talk(ends: list[socket.socket]) -> list[Record]:
    """Sends until the standard input ends."""
    records, due, over = [Record(), Record()], time.monotonic(), math.inf
    poll = select.poll()
    for watched in (*ends, sys.stdin):
        poll.register(watched, select.POLLIN)
    while (now := time.monotonic()) < over:
        if now >= due:
            for record, near, far in zip(records, ends, reversed(ends), strict=True):
                packet = len(record.sent).to_bytes(_NUMBER_BYTES, "big").ljust(_PAYLOAD_BYTES, b"\0")
                record.sent.append(time.monotonic())
                # What finds no route is lost like any other packet.
                with contextlib.suppress(OSError):
                    near.sendto(packet, socket.MSG_DONTWAIT, far.getsockname())
            due += 1 / PACKETS_PER_S
        ready = dict(poll.poll(max(0, min(due, over) - time.monotonic()) * 1000))
        for record, far in zip(records, reversed(ends), strict=True):
            if far.fileno() in ready:
                record.arrivals.append((int.from_bytes(far.recv(_NUMBER_BYTES), "big"), time.monotonic()))
        if sys.stdin.fileno() in ready:
            poll.unregister(sys.stdin)
            due, over = math.inf, time.monotonic() + _LINGER_S
    return records


if __name__ == "__main__":
    print(json.dumps(_talk([socket.socket(fileno=int(word)) for word in sys.argv[1:]]), default=vars))
