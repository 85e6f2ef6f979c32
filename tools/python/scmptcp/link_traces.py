"""Recorded rates and delays of a link, and its jitter.

A rate trace has the format of Mahimahi (Netravali et al., 2015): each line is the millisecond of one chance to send
1,500 bytes, and the last line ends a round. A delay series has that of LeoReplayer (SpaceNetLab/LeoCC): each line is
the one-way delay, in ms, of one step of time.
"""

import array
import gzip
import io
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scmptcp.errors import BadInputError
from scmptcp.scenario_json import quote, read_file
from scmptcp.scenario_topology import DELAY_MS_RANGE, MBPS_RANGE

MAX_BYTES = 128 << 20
"""Of a file, and of what it unpacks to."""
MAX_VALUES = 10_000_000
MAX_TIME_MS = 86_400_000
CHANCE_BYTES = 1500
DEFAULT_STEP_MS = 10
STEP_MS_RANGE = (1, 600_000)

_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class Trace:
    mean: float
    """In Mbit/s or in ms."""
    values: bytes = field(repr=False)
    """As the link emulator loads them: the millisecond of each chance, or each delay in microseconds."""


@dataclass(frozen=True)
class Variation:
    """How a link's rate and delay vary. A trace is scaled so that its mean is the link's figure."""

    rate: Trace | None = None
    up_rate: Trace | None = None
    """What replaces `rate` away from the host."""
    delay: Trace | None = None
    step_ms: float = DEFAULT_STEP_MS
    jitter_ms: float = 0


def read_rate(path: Path) -> Trace:
    times = array.array("I")
    latest = 0.0
    for line, text, time_ms in _numbers(path):
        if not 0 <= time_ms <= MAX_TIME_MS or not time_ms.is_integer():
            cause = f"expected a whole number of milliseconds since the start, up to {MAX_TIME_MS:,}"
            raise BadInputError(f"{path}: line {line}: {cause}, found {quote(text)}")
        if time_ms < latest:
            cause = "a rate trace lists the millisecond of each packet in order, and not rates or delays"
            raise BadInputError(f"{path}: line {line}: {time_ms:.0f} comes after {latest:.0f}; {cause}")
        latest = time_ms
        times.append(int(time_ms))
    if not latest:
        raise BadInputError(f"{path}: every line is 0, so the trace takes no time")
    mbps, (least, most) = len(times) * CHANCE_BYTES * 8e-3 / latest, MBPS_RANGE
    if not least <= mbps <= most:
        raise BadInputError(f"{path}: its mean rate is {mbps:.2g} Mbit/s, but a link has from {least:g} to {most:,}")
    return Trace(mbps, times.tobytes())


def read_delay(path: Path) -> Trace:
    delays_us, (least, most) = array.array("I"), DELAY_MS_RANGE
    for line, text, delay_ms in _numbers(path):
        if not least <= delay_ms <= most:
            cause = f"expected one delay from {least} to {most:,} ms, such as 12.5"
            raise BadInputError(f"{path}: line {line}: {cause}, found {quote(text)}")
        delays_us.append(round(delay_ms * 1000))
    return Trace(sum(delays_us) / len(delays_us) / 1000, delays_us.tobytes())


def _numbers(path: Path) -> Iterator[tuple[int, str, float]]:
    """Each line's number, text and value, which is NaN if it has none. Blank lines and comments are left out."""
    count = 0
    lines = io.TextIOWrapper(io.BytesIO(_unpacked(path)), "utf-8-sig", "replace")
    for line, whole in enumerate(lines, 1):
        if not (text := whole.strip()) or text[0] == "#":
            continue
        if (count := count + 1) > MAX_VALUES:
            raise BadInputError(f"{path}: line {line}: more than the limit of {MAX_VALUES:,} values")
        try:
            value = float(text)
        except ValueError:
            if "\N{REPLACEMENT CHARACTER}" in text or "\0" in text:
                raise BadInputError(f"{path}: line {line}: not UTF-8 text; save it as that, plain or gzipped") from None
            value = math.nan
        yield line, text, value
    if not count:
        raise BadInputError(f"{path}: the file holds no number")


def _unpacked(path: Path) -> bytes:
    try:
        data = read_file(path, str(path), MAX_BYTES)
    except FileNotFoundError:
        raise BadInputError(f"{path}: no such file") from None
    if data.startswith(_GZIP_MAGIC):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise BadInputError(f"{path}: damaged gzip data: {error}") from None
        if len(data) > MAX_BYTES:
            raise BadInputError(f"{path}: unpacks to more than the limit of {MAX_BYTES >> 20} MiB")
    return data
