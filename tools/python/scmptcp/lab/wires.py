"""Drives tools/lab/wires.c, the process that gives links their rate, delay and queue."""

import array
import fcntl
import json
import os
import socket
import struct
import subprocess
import threading
from collections.abc import Set
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from scmptcp import build, packages
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, sandbox
from scmptcp.link_traces import Trace, Variation
from scmptcp.paths import BUILD, TOOLS

PACKAGES = ("gcc", "libc6-dev", "make")
PROGRAM = BUILD / "lab" / "bin" / "scmptcp-wires"
SPLITTER = PROGRAM.with_name("scmptcp-splitter")

# Reno fills a link whose queue holds one round trip, which is about this long across a constellation.
_QUEUE_S = 0.2
# At low rates that would be too few packets for several subflows to recover from a loss without a timeout.
_QUEUE_PACKETS_RANGE = (24, 2000)

_SIOCETHTOOL, _ETHTOOL_GLINK = 0x8946, 0xA


def ensure_built() -> Path:
    def make() -> None:
        packages.require(PACKAGES)
        build.run(["make", "--always-make", "-C", sources])

    sources = TOOLS / "lab"
    inputs = [sources / "Makefile", *sorted(sources.glob("*.[ch]"))]
    build.ensure("the link emulator", inputs, [PROGRAM, SPLITTER], make)
    return PROGRAM


def queue_packets(mbps: float, mtu: int, round_trip_s: float = 0) -> int:
    least, most = _QUEUE_PACKETS_RANGE
    return max(least, min(most, round(mbps * 1e6 * max(_QUEUE_S, round_trip_s) / (8 * mtu))))


@dataclass(frozen=True)
class Lateness:
    """How many frames were delivered 0 to 1 ms late, 1 to 2 ms late, and so on."""

    frames: tuple[int, ...]

    def since(self, earlier: "Lateness") -> "Lateness":
        return Lateness(tuple(now - then for now, then in zip(self.frames, earlier.frames, strict=True)))

    def percentile_ms(self, percent: float) -> int:
        """The lateness that this share of the frames stayed under."""
        wanted = sum(self.frames) * percent / 100
        return next(ms for ms, seen in enumerate(accumulate(self.frames), 1) if seen >= wanted) if wanted else 0


@dataclass(frozen=True)
class Counters:
    """One direction of a wire: what it delivered, what overflowed its queue, and what a cut or chance lost."""

    packets: int
    octets: int
    dropped: int
    lost: int


def _drops_by_name(pid: int) -> dict[str, int]:
    rows = (line.replace(":", " ").split() for line in Path(f"/proc/{pid}/net/dev").read_text().splitlines()[2:])
    return {row[0]: int(row[12]) for row in rows}


@dataclass(frozen=True)
class Tap:
    """One end of a wire, in the network namespace of the process `pid`."""

    name: str
    pid: int

    def dropped_packets(self) -> int:
        return _drops_by_name(self.pid)[self.name]

    def report_carrier(self) -> None:
        """Has Linux tell of a changed carrier now. Call it in the tap's namespace.

        Linux reports lost carriers once a second for the whole machine, so one node's loss would delay another's.
        From 6.8 on, asking for the carrier brings the report forward.
        """
        answer = array.array("I", [_ETHTOOL_GLINK, 0])
        with socket.socket(type=socket.SOCK_DGRAM) as sock:
            fcntl.ioctl(sock, _SIOCETHTOOL, struct.pack("16sP16x", self.name.encode(), answer.buffer_info()[0]))


class Overflows:
    """Counts what full queues dropped. A port adds to that what it drops for lack of a carrier, which is taken out."""

    def __init__(self) -> None:
        self._drops_at_loss: dict[Tap, int] = {}
        self._drops_without_carrier = 0

    def note_carrier(self, tap: Tap, up: bool) -> None:
        if not up:
            self._drops_at_loss.setdefault(tap, tap.dropped_packets())
        elif tap in self._drops_at_loss:
            self._drops_without_carrier += tap.dropped_packets() - self._drops_at_loss.pop(tap)

    def packets(self, taps: Set[Tap]) -> int:
        drops = {pid: _drops_by_name(pid) for pid in {tap.pid for tap in taps}}
        return sum(self._drops_at_loss.get(tap, drops[tap.pid][tap.name]) for tap in taps) - self._drops_without_carrier


@dataclass(frozen=True)
class Wire:
    """A link or an access link. Each end is named after its switch or host."""

    number: int
    ends: dict[str, Tap]
    mbps: float
    delay_ms: float
    back_mbps: float | None = None
    """What the second end sends, if that differs."""

    def rates(self) -> tuple[float, float]:
        """What each end sends."""
        return self.mbps, self.back_mbps or self.mbps


class Wires:
    def __init__(self) -> None:
        sandbox.require_inside()
        self._process = subprocess.Popen([PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._lock = threading.Lock()
        self._series: dict[Trace | None, int] = {None: -1}
        processes.favour(self._process.pid)

    def _ask(self, command: str) -> Any:
        assert self._process.stdin and self._process.stdout
        with self._lock:
            try:
                print(command, file=self._process.stdin, flush=True)
                answer = json.loads(self._process.stdout.readline())
            except (BrokenPipeError, ValueError):
                raise LauncherError(f"the link emulator ended with status {self._process.poll()}") from None
        if "error" in answer:
            raise LauncherError(f"the link emulator refused '{command}': {answer['error']}")
        return answer

    def add(self, first_tap: str, second_tap: str, mbps: float, delay_ms: float) -> int:
        """Creates the two taps, down, and returns the number of the wire between them."""
        return int(self._ask(f"add {first_tap} {second_tap} {round(mbps * 1e6)} {round(delay_ms * 1e3)}")["wire"])

    def fork(self, wire: Wire, second_tap: str) -> int:
        """Makes a wire, without a carrier, from the same first tap to a new one. Only one of the two may be up."""
        return int(self._ask(f"fork {wire.number} {second_tap}")["wire"])

    def set_figures(self, wire: Wire, rates: tuple[float, float], delay_ms: float) -> None:
        """`rates` has what each end sends. The queue keeps its length in packets."""
        self._ask(f"set {wire.number} {round(rates[0] * 1e6)} {round(delay_ms * 1e3)}")
        if rates[1] != rates[0]:
            self.shape(wire, list(wire.ends)[1], rates[1], delay_ms, loss_percent=0, seed=0)

    def shape(self, wire: Wire, sender: str, mbps: float, delay_ms: float, loss_percent: float, seed: int) -> None:
        """Sets the direction that leaves `sender`. The seed picks the frames that are lost."""
        way, loss_ppm = list(wire.ends).index(sender), round(loss_percent * 1e4)
        self._ask(f"shape {wire.number} {way} {round(mbps * 1e6)} {round(delay_ms * 1e3)} {loss_ppm} {seed}")

    def vary(self, wire: Wire, host: str, variation: Variation, seed: int) -> None:
        """Starts the traces now, in both directions of a host's access link. The seed picks each frame's jitter."""
        delays, step_us = self._loaded(variation.delay), round(variation.step_ms * 1e3)
        for way, sender in enumerate(wire.ends):
            chances = self._loaded(variation.up_rate if sender == host and variation.up_rate else variation.rate)
            jitter = f"{round(variation.jitter_ms * 1e3)} {seed ^ way}"
            self._ask(f"vary {wire.number} {way} {chances} {delays} {step_us} {jitter}")

    def _loaded(self, trace: Trace | None) -> int:
        if trace and trace not in self._series:
            with open(os.memfd_create("trace"), "wb") as file:
                file.write(trace.values)
                file.flush()
                self._series[trace] = self._ask(f"load /proc/{os.getpid()}/fd/{file.fileno()}")["series"]
        return self._series[trace]

    def set_up(self, wire: Wire, up: bool) -> None:
        self._ask(f"{'up' if up else 'down'} {wire.number}")

    def counters(self, wire: Wire, sender: str) -> Counters:
        packets, octets, lost = self._ask("stats")["lanes"][2 * wire.number + list(wire.ends).index(sender)]
        return Counters(packets, octets, wire.ends[sender].dropped_packets(), lost)

    def totals(self, wire: Wire) -> tuple[int, int]:
        """The bytes that it delivered and the packets that cuts destroyed on it, both ways together."""
        there, back = self._ask("stats")["lanes"][2 * wire.number : 2 * wire.number + 2]
        return there[1] + back[1], there[2] + back[2]

    def lateness(self) -> Lateness:
        return Lateness(tuple(self._ask("stats")["lateness"]))

    def close(self) -> None:
        processes.end([self._process])
