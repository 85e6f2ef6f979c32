"""The highest rate of the gateways and of wireguard-go, on a link with no limit and with both ends on one core."""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scmptcp.errors import LauncherError
from scmptcp.lab import processes
from scmptcp.lab.bonding import entering
from scmptcp.lab.host import Host
from scmptcp.lab.testbed import (
    HOST_PREFIXES,
    HUB_ADDRESS,
    SERVER_PREFIXES,
    Testbed,
    ip,
    link_name,
    modem_address,
    terminal_address,
)
from scmptcp.tunnel.gateway import Hub, Terminal, Tunnel
from scmptcp.waiting import wait_for

_MAX_WARM_UP_S, _MAX_SECONDS = 3, 10
_TIMEOUT_S = 30
_CHUNK_BYTES = 256 << 10
_WIREGUARD_PORT = 51820

_Enter = Callable[[Host], list[str]]


def measure(folder: Path, congestion_control: str, warm_up_s: int, seconds: int) -> dict[str, Any]:
    own, *others = sorted(os.sched_getaffinity(0))

    def enter(host: Host) -> list[str]:
        return ["taskset", "--cpu-list", str(own), *entering(host)]

    warm_up_s, seconds, measured = min(warm_up_s, _MAX_WARM_UP_S), min(seconds, _MAX_SECONDS), {}
    for name in ("tunnel", "wireguardGo"):
        (logs := folder / f"speed_{name}").mkdir()
        with Testbed([], logs) as bed:
            _lay_cable(bed)
            pids = _gateways(bed, enter, congestion_control) if name == "tunnel" else _wireguard(bed, enter)
            with _download(bed, congestion_control, others or [own]) as received_bytes:
                time.sleep(warm_up_s)
                began, before, used_s = time.monotonic(), received_bytes(), [*map(processes.cpu_s, pids)]
                time.sleep(seconds)
                took_s, octets = time.monotonic() - began, received_bytes() - before
                shares = [(processes.cpu_s(pid) - then) / took_s for pid, then in zip(pids, used_s, strict=True)]
        measured[name] = {
            "mbps": round(octets * 8e-6 / took_s, 1),
            "terminalCpuPercent": round(100 * shares[0], 1),
            "hubCpuPercent": round(100 * shares[1], 1),
        }
    return measured


def _lay_cable(bed: Testbed) -> None:
    """Not through the link emulator, which would be the limit."""
    name = link_name(0)
    veth = f"link add name {name} up type veth peer name {name} netns {bed.terminal.node.pid}"
    ip(bed.internet, veth, f"address add {modem_address(0)}/24 dev {name}")
    address = f"address add {terminal_address(0)}/24 dev {name}"
    ip(bed.terminal, f"link set {name} up", address, f"route add default via {modem_address(0)}")


def _gateways(bed: Testbed, enter: _Enter, congestion_control: str) -> list[int]:
    """Like `_wireguard`, it joins the terminal to the hub, and returns their processes."""
    settings = {"congestion-control": congestion_control}
    terminal = Terminal("terminal", enter(bed.terminal), HOST_PREFIXES, {link_name(0): "bond"}, settings)
    tunnel = Tunnel(bed.log_dir, Hub(enter(bed.hub), HUB_ADDRESS, SERVER_PREFIXES, settings), [terminal])
    bed.cleanup.enter_context(tunnel)
    return [end.process.pid for end in (tunnel.terminals["terminal"], tunnel.hub) if end.process]


def _wireguard(bed: Testbed, enter: _Enter) -> list[int]:
    keys = [processes.output("wg", "genkey") for _ in range(2)]
    ends = ((bed.terminal, HUB_ADDRESS, SERVER_PREFIXES[0]), (bed.hub, terminal_address(0), HOST_PREFIXES[0]))
    pids = []
    for (host, peer, beyond), own_key, peer_key in zip(ends, keys, reversed(keys), strict=True):
        device = f"wg-{host.name}"
        with (bed.log_dir / f"{device}.log").open("w") as log:
            pids.append(host.popen(*enter(host), "wireguard-go", "-f", device, stdout=log, stderr=log).pid)
        wait_for("wireguard-go", Path(f"/run/wireguard/{device}.sock").exists, _TIMEOUT_S, 0.01)
        public_key = processes.output("wg", "pubkey", stdin=peer_key).strip()
        settings = ["private-key", "/dev/stdin", "listen-port", str(_WIREGUARD_PORT), "peer", public_key]
        settings += ["endpoint", f"{peer}:{_WIREGUARD_PORT}", "allowed-ips", beyond]
        host.run("wg", "set", device, *settings, stdin=own_key)
        ip(host, f"link set {device} up", f"route add {beyond} dev {device}")
    return pids


def _open(host: Host, congestion_control: str) -> socket.socket:
    with host.namespace():
        sock = socket.socket()
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, congestion_control.encode())
    sock.settimeout(_TIMEOUT_S)
    return sock


@contextlib.contextmanager
def _download(bed: Testbed, congestion_control: str, cores: list[int]) -> Iterator[Callable[[], int]]:
    """Gives a reading of the bytes received. The lab's own transfers hash their bytes, and would be the limit."""
    over, received = threading.Event(), [0]

    def send(sender: socket.socket) -> int:
        chunk, sent = bytes(_CHUNK_BYTES), 0
        with sender:
            while not over.is_set():
                sent += sender.send(chunk)
        return sent

    def receive(receiver: socket.socket) -> None:
        room = bytearray(_CHUNK_BYTES)
        while count := receiver.recv_into(room):
            received[0] += count

    with (
        _open(bed.server, congestion_control) as listener,
        _open(bed.host, congestion_control) as client,
        ThreadPoolExecutor(2, initializer=os.sched_setaffinity, initargs=(0, cores)) as pool,
    ):
        listener.bind((bed.server.address(), 0))
        listener.listen()
        client.connect(listener.getsockname())
        server, _ = listener.accept()
        server.settimeout(_TIMEOUT_S)
        sending, receiving = pool.submit(send, server), pool.submit(receive, client)
        try:
            yield lambda: received[0]
        finally:
            over.set()
        receiving.result()
        if sending.result() != received[0]:
            raise LauncherError(f"only {received[0]} of {sending.result()} bytes were delivered")
