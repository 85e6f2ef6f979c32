"""Optima, kept under build/ so that a policy can be tried again and again on the same scenarios."""

import contextlib
import dataclasses
import hashlib
import json
from pathlib import Path

from scmptcp.paths import BUILD
from scmptcp.scenario import Scenario
from scmptcp.sim import optimum
from scmptcp.sim.goodput import payload_share
from scmptcp.sim.optimum import Optimum

CACHE = BUILD / "optima"
MAX_CACHED = 10_000


def solve(scenario: Scenario, ideal: bool = False) -> Optimum:
    """Keyed by the scenario's content and the solver's source, so an entry is never stale."""
    key = hashlib.sha256(repr((dataclasses.replace(scenario, file=""), payload_share(ideal))).encode())
    for source in sorted(Path(optimum.__file__).parent.glob("optimum*.py")):
        key.update(source.read_bytes())
    file = CACHE / f"{key.hexdigest()}.json"
    with contextlib.suppress(OSError, ValueError):
        total_mbps, mean_mbps, jain, rates_mbps = json.loads(file.read_text())
        return Optimum(total_mbps, mean_mbps, jain, tuple(rates_mbps))
    best = optimum.solve(scenario, ideal)
    # The folder may be root's, after a run of the lab. The cache only saves time.
    with contextlib.suppress(OSError):
        CACHE.mkdir(parents=True, exist_ok=True)
        for spare in list(CACHE.iterdir())[MAX_CACHED - 1 :]:
            spare.unlink()
        file.write_text(json.dumps(dataclasses.astuple(best)))
    return best
