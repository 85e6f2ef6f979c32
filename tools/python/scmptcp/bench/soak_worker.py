"""The soak inside its sandbox."""

import contextlib
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.bench import vitals, vitals_text
from scmptcp.bench.soak import SAMPLES_FILE, Job
from scmptcp.errors import LauncherError
from scmptcp.lab import worker
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import HostSpec, Network
from scmptcp.lab.traffic import Transfer
from scmptcp.scenario import Link, lattice
from scmptcp.waiting import wait_for

# No single link's loss splits it.
LATTICE = lattice(3, 3, mbps=10, delay_ms=2)
_HOSTS = {"a": ["1", "4"], "b": ["9", "6"], "c": ["3"], "d": ["7"]}
_SHORT_PER_S, _SHORT_BYTES = 5, (1000, 50_000)
_LONG_AT_ONCE, _LONG_S, _LONG_MBPS = 4, (10, 60), 1
_MPTCP_SHARE = 2 / 3
_LINK_UP_S, _LINK_DOWN_S = 7, 3
# A transfer that is this much overdue is broken. TCP has backed off five times or more by then.
_OVERDUE_S = 120
_MAX_RUNNING = 500
_MAX_NOTED = 100
_SAMPLES, _MIN_SAMPLE_GAP_S = 30, 20
_WARM_UP_SHARE, _MAX_WARM_UP_S = 0.1, 120
_REST_TIMEOUT_S = 180
_STEP_S = 0.05


class Churn:
    """Short and long transfers between random hosts, while one link after another is cut for a moment."""

    def __init__(self, network: Network, seed: int) -> None:
        self.totals = Counter(started=0, intact=0, mptcp=0, long=0, bytes=0)
        self.broken: list[str] = []
        self.flaps = 0
        self._network, self._dice = network, random.Random(seed)
        self._hosts = network.add_hosts([HostSpec(name, at, mbps=20, max_subflows=3) for name, at in _HOSTS.items()])
        self._deadlines: dict[Transfer, float] = {}
        self._cut: Link | None = None

    def run(self, seconds: float) -> Iterator[float]:
        """Yields the time gone by, many times a second. When it ends, so have all transfers, and every link is up."""
        began = time.monotonic()
        short_at, flap_at = 0.0, min(_LINK_UP_S, seconds / 2)
        while (now := time.monotonic() - began) < seconds:
            self._collect()
            if now >= short_at and len(self._deadlines) < _MAX_RUNNING:
                short_at = max(short_at, now - 1) + self._dice.expovariate(_SHORT_PER_S)
                self._start(size_bytes=self._dice.randint(*_SHORT_BYTES))
            if sum(transfer.plan.duration_s is not None for transfer in self._deadlines) < _LONG_AT_ONCE:
                self._start(duration_s=self._dice.uniform(*_LONG_S), demand_mbps=_LONG_MBPS)
            if now >= flap_at:
                self._flap()
                flap_at = now + (_LINK_DOWN_S if self._cut else _LINK_UP_S)
            yield now
            time.sleep(_STEP_S)
        if self._cut:
            self._flap()
        for transfer in self._deadlines:
            if transfer.plan.duration_s is not None:
                transfer.stop()
        while self._deadlines:
            self._collect()
            time.sleep(_STEP_S)

    def _start(self, **plan: Any) -> None:
        client, server = self._dice.sample(self._hosts, 2)
        mptcp, download = self._dice.random() < _MPTCP_SHARE, self._dice.random() < 0.5
        transfer = self._network.start_transfer(client, server, mptcp=mptcp, download=download, **plan)
        self._deadlines[transfer] = time.monotonic() + plan.get("duration_s", 0) + _OVERDUE_S
        self.totals.update(started=1, mptcp=int(mptcp), long=int("duration_s" in plan))

    def _collect(self) -> None:
        for transfer, deadline in list(self._deadlines.items()):
            if time.monotonic() > deadline and not transfer.done:
                transfer.abort(f"overdue, with {transfer.received_bytes} of {transfer.sent_bytes} bytes delivered")
            if transfer.done:
                del self._deadlines[transfer]
                self.totals.update(intact=int(transfer.intact), bytes=transfer.received_bytes)
                if not transfer.intact and len(self.broken) < _MAX_NOTED:
                    self.broken.append(f"{time.strftime('%H:%M:%S')} {transfer}, {transfer.plan}")
                    console.say(f"Broken: {self.broken[-1]}")

    def _flap(self) -> None:
        link = self._cut or self._dice.choice(LATTICE)
        self._network.set_link(link.a, link.b, up=self._cut is not None)
        self._cut = None if self._cut else link
        self.flaps += self._cut is not None


class Soak:
    def __init__(self, network: Network, controller: Controller, job: Job, folder: Path) -> None:
        self._network, self._controller, self._job = network, controller, job
        self._file = folder / SAMPLES_FILE
        self._errors: list[str] = []
        controller.configure(idleTimeoutS=job.idle_s, retentionS=job.idle_s)
        self._churn = Churn(network, job.seed)
        self._rules = vitals.standing_rules(network, controller)
        self._began = time.monotonic()

    def play(self) -> dict[str, Any]:
        warm_up_s = min(_MAX_WARM_UP_S, self._job.seconds * _WARM_UP_SHARE)
        console.say(f"Warming up for {warm_up_s:g} s, so that ONOS has loaded its classes and started its threads")
        with self._noting("the warm-up"):
            for _ in self._churn.run(warm_up_s):
                pass
        console.say(vitals_text.HEADING)
        start, heap_before = self._at_rest("Start")
        samples = self._churn_and_sample()
        end, heap_after = self._at_rest("End")
        counters, logged = {}, None
        with self._noting("the counters"):
            logged = len(self._controller.onos.log_errors())
            counters = self._controller.ask("GET", "status")["counters"]
        grown = heap_after.sizes - heap_before.sizes if heap_before and heap_after else Counter()
        return {
            "seconds": self._job.seconds,
            "start": start,
            "samples": samples,
            "end": end,
            "grownBytes": dict(grown.most_common(6)),
            "transfers": self._churn.totals,
            "broken": self._churn.broken,
            "flaps": self._churn.flaps,
            "counters": counters,
            "loggedErrors": logged,
            "errors": self._errors,
        }

    def _churn_and_sample(self) -> list[dict[str, Any]]:
        gap_s = min(max(_MIN_SAMPLE_GAP_S, self._job.seconds / _SAMPLES), self._job.seconds / 2)
        taken: list[Future[tuple[dict[str, Any], vitals.Heap | None]]] = []
        self._began = time.monotonic()
        # A sample takes seconds, and the churn must not pause for it.
        with self._noting("the churn"), ThreadPoolExecutor(1) as pool:
            for now in self._churn.run(self._job.seconds):
                if now >= (len(taken) + 1) * gap_s:
                    taken.append(pool.submit(self._sample, f"{now:.0f} s"))
        self._errors += [f"a sample failed: {each.exception()!r}" for each in taken if each.exception()]
        return [each.result()[0] for each in taken if not each.exception()]

    def _at_rest(self, label: str) -> tuple[dict[str, Any], vitals.Heap | None]:
        def at_rest() -> bool:
            status = self._controller.ask("GET", "status")
            if status["flows"] or status["connections"] or status["links"] < 2 * len(LATTICE):
                return False
            rules = vitals.resting_rules(self._network, self._controller)
            return not vitals.intents(self._controller) and rules == self._rules

        with self._noting(f"the {label.lower()}"):
            wait_for("every flow, intent and rule to go", at_rest, _REST_TIMEOUT_S, 0.5)
        return self._sample(label, resting=True)

    def _sample(self, label: str, resting: bool = False) -> tuple[dict[str, Any], vitals.Heap | None]:
        at_s = round(time.monotonic() - self._began)
        figures, heap = vitals.sample(self._network, self._controller, collections=4, resting=resting)
        figures = {"atS": at_s, **figures, "transfers": dict(self._churn.totals)}
        with self._file.open("a") as file:
            print(json.dumps({"label": label, **figures}), file=file)
        console.say(vitals_text.row(label, figures))
        return figures, heap

    @contextlib.contextmanager
    def _noting(self, what: str) -> Iterator[None]:
        """A step that fails is a fault of the run, but does not cost the figures of the others."""
        try:
            yield
        except (LauncherError, OSError) as error:
            self._errors.append(f"{what}: {error}")
            console.say(self._errors[-1])


def _run(job: Job, folder: Path) -> list[dict[str, Any]]:
    controller = worker.start_controller(folder, job.oar)
    # Not closed, since a failure in that would cost the result. The sandbox takes everything with it.
    network = Network(LATTICE, controller, log_dir=folder)
    return [Soak(network, controller, job, folder).play()]


if __name__ == "__main__":
    worker.serve(_run)
