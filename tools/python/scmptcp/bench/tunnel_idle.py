"""What a tunnel that carries nothing sends on its links."""

import threading
import time
from typing import Any

from scmptcp.lab.bonding import Bond
from scmptcp.lab.testbed import Testbed

_DAY_S = 86_400


class Idle:
    """It costs next to no CPU, so it is counted beside all other cases: rare keepalives need a long count."""

    def __init__(self, bed: Testbed, warm_up_s: int) -> None:
        self._bed, self._gateways = bed, Bond(bed)
        self._gateways.await_links()
        self._warm_up = threading.Timer(warm_up_s, self._begin)
        self._warm_up.start()
        bed.cleanup.callback(self._warm_up.cancel)

    def _carried_bytes(self) -> list[int]:
        links = range(len(self._bed.links))
        return [sum(self._bed.counters(index, down=down).octets for down in (True, False)) for index in links]

    def _begin(self) -> None:
        self._began, self._before = time.monotonic(), self._carried_bytes()

    def figures(self, least_s: int) -> dict[str, Any]:
        """Bytes are whole Ethernet frames, in both directions."""
        self._warm_up.join()
        time.sleep(max(0, self._began + least_s - time.monotonic()))
        seconds, carried = time.monotonic() - self._began, zip(self._carried_bytes(), self._before, strict=True)
        return {
            "links": [*map(str, self._bed.links)],
            "seconds": round(seconds),
            "linkBytesPerDay": [round((now - then) * _DAY_S / seconds) for now, then in carried],
            "states": self._gateways.states(),
        }
