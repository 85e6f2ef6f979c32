"""What a kept lab runs inside its sandbox: a scenario's hosts, which send until the time is up."""

import socket
import sys
import time
from pathlib import Path
from typing import Any

from scmptcp import console
from scmptcp.lab import forwarder, results, worker
from scmptcp.lab.cast import Cast
from scmptcp.lab.kept import READY_FILE, Stay
from scmptcp.lab.network import Network

# Most policies place a subflow only as it opens. So connections are replaced in turn, and a new policy comes to show.
_ROUND_S = 300
_CHECK_INTERVAL_S = 1


def _run(stay: Stay, folder: Path) -> list[dict[str, Any]]:
    listeners = [socket.socket(fileno=int(number)) for number in sys.argv[2:]]
    scenario, controller = stay.scenario, worker.start_controller(folder, stay.oar)
    console.say(f"Starting {len(scenario.switches)} switches and {len(scenario.links)} links")
    links = [link.scaled(stay.scale) for link in scenario.links]
    network = Network(links, controller, congestion_control=scenario.congestion_control, log_dir=folder)
    cast = Cast(scenario, stay.scale)
    console.say(f"Starting {len(cast.specs)} hosts")
    hosts = network.add_hosts(cast.specs)
    network.give_names(cast.sites)
    pairs = list(zip(hosts[::2], hosts[1::2], strict=True))
    transfers = [
        network.start_transfer(*pair, delay_s=connection.start_s)
        for pair, connection in zip(pairs, scenario.connections, strict=True)
    ]
    controller.await_status("the traffic to begin", connections=len(pairs))

    forwarder.start(listeners)
    began = time.monotonic()
    end = began + stay.duration_s
    first_ends = {each: began + stay.replace_s * (1 + 2 * n / len(pairs)) / 3 for n, each in enumerate(transfers)}
    facts = {"scenario": scenario.file, "scale": stay.scale, "endsAtMs": round((time.time() + stay.duration_s) * 1000)}
    # By a rename, so that the launcher never reads half of it.
    results.save(folder / f"{READY_FILE}.new", facts)
    (folder / f"{READY_FILE}.new").rename(folder / READY_FILE)
    while time.monotonic() < end and controller.onos.running:
        for number, transfer in enumerate(transfers):
            if transfer.done:
                transfers[number] = network.start_transfer(*pairs[number], duration_s=_ROUND_S)
            elif time.monotonic() >= first_ends.get(transfer, end):
                transfer.stop()
        time.sleep(_CHECK_INTERVAL_S)
    return []


if __name__ == "__main__":
    worker.serve(_run)
