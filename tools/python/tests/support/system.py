"""Shapes and questions that the end-to-end tests share."""

import contextlib
from pathlib import Path

from scmptcp.scenario import Link
from scmptcp.waiting import wait_for


def diamond(mbps=2, delay_ms=5):
    """Two ways from 1 to 4: by 2, and by 3."""
    return [Link(a, b, mbps, delay_ms) for a, b in ("12", "24", "13", "34")]


def until(what, probe, timeout_s=40):
    return wait_for(what, probe, timeout_s, 0.2)


def counters(network):
    return network.controller.status()["counters"]


def subflows(network, state="active"):
    """The subflows of all connections that are in a state."""
    return [each for one in network.controller.connections() for each in one["subflows"] if each["state"] == state]


def paths(network):
    """The paths of the active subflows, such as "124", sorted."""
    return sorted("".join(network.switch_names(each["path"])) for each in subflows(network))


def intents(network):
    return network.controller.onos.rest("GET", "intents")["intents"]


def steered_rules(network):
    """The steered flows' rules in the switches themselves."""
    dumps = (network.fabric.ovs.ofctl("dump-flows", network.bridge(name)) for name in network.fabric.switches)
    words = ("dl_dst=", "tp_src=", "output:")
    return [line for dump in dumps for line in dump.splitlines() if all(word in line for word in words)]


def syn_retransmissions(network):
    return sum(host.counter("TcpExtTCPSynRetrans") for host in network.hosts.values())


def thread_names(pid):
    names = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        # It may have ended since it was listed.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            names.append((task / "comm").read_text())
    return names


def finish(*transfers):
    for transfer in transfers:
        transfer.stop()
    for transfer in transfers:
        assert transfer.wait().intact, transfer


def progress(transfer, more_bytes=100_000):
    """Waits until that much more has been delivered."""
    goal = transfer.received_bytes + more_bytes
    until(f"progress of {transfer}", lambda: transfer.received_bytes >= goal or transfer.done)
    assert not transfer.done, transfer


def connect(network, client_at="1", server_at="4", download=False, **options):
    """Starts an endless transfer between two new hosts."""
    client, server = (
        network.add_host(name, [at], **options) for name, at in (("client", client_at), ("server", server_at))
    )
    return network.start_transfer(client, server, download=download)


def command(network, verb, subflow_port, *words):
    """Runs a command on a subflow of the only connection."""
    [connection] = network.controller.connections()
    return network.controller.onos.cli(" ".join([f"scmptcp:{verb}", connection["id"], str(subflow_port), *words]))


def await_paths(network, *wanted):
    until(f"the paths {wanted}", lambda: paths(network) == list(wanted))
