"""What ONOS, the application and the switches hold at one moment, for the benchmarks that look for leaks."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scmptcp.errors import LauncherError
from scmptcp.lab import processes
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.waiting import wait_for

# The entries of the application's own tables, counted in the heap, so that none can hide from its own reports.
TABLES = {
    "flows": "org.scmptcp.engine.flow.Flow",
    "ruleSets": "org.scmptcp.engine.rules.RuleSet",
    "intents": "org.scmptcp.app.install.IntentInstaller$RuleSet",
    "connections": "org.scmptcp.engine.store.AutoValue_Connection",
    "placements": "org.scmptcp.engine.load.Placement",
    "handshakes": "org.scmptcp.engine.handshake.Handshake",
    "events": "org.scmptcp.engine.operate.Event",
    # ONOS's own: an entry of a replicated map, alive or a tombstone.
    "onosMapEntries": "org.onosproject.store.atomix.primitives.impl.MapValue",
}
_TIMED_RULES_GONE_S, _METERS_S = 10, 60
_ROW = re.compile(r"^ *\d+: +(\d+) +(\d+) +(\S+)", re.MULTILINE)


@dataclass(frozen=True)
class Heap:
    """The live objects, by class."""

    objects: Counter[str]
    sizes: Counter[str]

    @property
    def total_bytes(self) -> int:
        return self.sizes.total()


def _histogram(pid: int | None) -> Heap:
    text = processes.output(Path(f"/proc/{pid}/exe").resolve().with_name("jcmd"), str(pid), "GC.class_histogram")
    heap = Heap(Counter(), Counter())
    for objects, size, name in _ROW.findall(text):
        heap.objects[name] += int(objects)
        heap.sizes[name] += int(size)
    if not heap.sizes:
        raise LauncherError(f"jcmd gave no histogram of ONOS's heap: {text[-1000:]}")
    return heap


def live_heap(controller: Controller, collections: int) -> Heap:
    """The least of some full collections, each of which stops ONOS.

    Only every fourth of the serial collector's leaves no garbage, and a poll holds copies for a moment.
    """
    return min((_histogram(controller.onos.pid) for _ in range(collections)), key=lambda heap: heap.total_bytes)


def threads(controller: Controller) -> Counter[str]:
    """By name, without numbers."""
    names: Counter[str] = Counter()
    for task in Path(f"/proc/{controller.onos.pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            names[re.sub(r"\d+", "", (task / "comm").read_text().strip())] += 1
    return names


def rules_of(network: Network, switch: str) -> int:
    answer = network.fabric.ovs.ofctl("dump-aggregate", network.bridge(switch))
    return sum(map(int, re.findall(r"flow_count=(\d+)", answer)))


def switch_rules(network: Network) -> int:
    """In the switches themselves."""
    return sum(rules_of(network, name) for name in network.fabric.switches)


def intents(controller: Controller) -> int:
    return len(controller.onos.rest("GET", "intents")["intents"])


def onos_rules(controller: Controller) -> int:
    """In ONOS's store, in any state."""
    return len(controller.onos.rest("GET", "flows")["flows"])


def _dumps(network: Network) -> list[str]:
    return [network.fabric.ovs.ofctl("dump-flows", network.bridge(name)) for name in network.fabric.switches]


def resting_rules(network: Network, controller: Controller) -> int | None:
    """Their number, if ONOS and the switches agree on it and none is about to time out, as a roll call's does."""
    dumps = _dumps(network)
    count = sum(dump.count("cookie=") for dump in dumps)
    return count if not any("hard_timeout=" in dump for dump in dumps) and count == onos_rules(controller) else None


def _await_resting_rules(network: Network, controller: Controller) -> int:
    return wait_for("the rules to rest", lambda: resting_rules(network, controller), _TIMED_RULES_GONE_S, 0.3)


def standing_rules(network: Network, controller: Controller) -> int:
    """Waits until a new network has all the rules that it keeps at rest. The last are those of its ports' meters."""
    controller.await_settled()
    ports = sum(len(host.interfaces) for host in network.hosts.values())

    def are_metered() -> bool:
        return sum(len(re.findall(r"in_port=.*meter:", dump)) for dump in _dumps(network)) == ports

    wait_for("the ports' meters", are_metered, _METERS_S, 0.3)
    controller.await_settled()
    return _await_resting_rules(network, controller)


def sample(
    network: Network, controller: Controller, collections: int, resting: bool = False
) -> tuple[dict[str, Any], Heap | None]:
    """Reads all that can be read. What cannot is None, with its cause under `errors`."""
    errors = []

    def attempt(what: str, read: Callable[[], Any]) -> Any:
        try:
            return read()
        except (LauncherError, OSError, LookupError, TypeError) as error:
            errors.append(f"{what}: {error}")
            return None

    status = attempt("status", lambda: controller.ask("GET", "status")) or {}
    names = attempt("threads", lambda: threads(controller))
    rules = resting and attempt("the rules at rest", lambda: _await_resting_rules(network, controller))
    figures = {
        "threads": names and names.total(),
        "intents": attempt("intents", lambda: intents(controller)),
        "onosRules": rules or attempt("ONOS's rules", lambda: onos_rules(controller)),
        "switchRules": rules or attempt("the switches' rules", lambda: switch_rules(network)),
        "flows": status.get("flows"),
        "connections": status.get("connections"),
        "warnings": [problem["kind"] for problem in status.get("problems", ())],
        "threadNames": names,
    }
    heap: Heap | None = attempt("heap", lambda: live_heap(controller, collections))
    tables = heap and {table: heap.objects[name] for table, name in TABLES.items()}
    return {"heapBytes": heap and heap.total_bytes, **figures, "tables": tables, "errors": errors}, heap
