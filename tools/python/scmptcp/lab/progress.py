"""A growing count of bytes, sampled now and then."""

import bisect
from array import array

_MAX_SAMPLES = 100_000


class Progress:
    """Times are readings of time.monotonic(). Between two samples, the bytes are taken to have come evenly."""

    def __init__(self, interval_s: float) -> None:
        self._interval_s = interval_s
        self._times, self._bytes = array("d"), array("q")
        self._latest_bytes = 0

    def note(self, now: float, total_bytes: int, last: bool = False) -> None:
        self._latest_bytes, times = total_bytes, self._times
        if len(times) < _MAX_SAMPLES and (not times or now - times[-1] >= self._interval_s or last):
            times.append(now)
            self._bytes.append(total_bytes)

    def mbps(self, from_time: float, to_time: float) -> float:
        return (self._bytes_by(to_time) - self._bytes_by(from_time)) * 8e-6 / (to_time - from_time)

    def _bytes_by(self, when: float) -> float:
        times, octets = self._times, self._bytes
        after = bisect.bisect(times, when)
        if after == 0:
            return 0
        if after == len(times):
            return self._latest_bytes
        share = (when - times[after - 1]) / (times[after] - times[after - 1])
        return octets[after - 1] + share * (octets[after] - octets[after - 1])
