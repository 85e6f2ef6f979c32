"""A host: a Mininet node with its own network namespace and Linux's own MPTCP."""

import contextlib
import ctypes
import ipaddress
import json
import os
import signal
import socket
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mininet.node

from scmptcp.errors import LauncherError
from scmptcp.lab import processes
from scmptcp.waiting import wait_for

_CLONE_NEWNET = 0x40000000
_KERNEL_MAX_JOINS = 8
_FIRST_ROUTING_TABLE = 100
_libc = ctypes.CDLL(None, use_errno=True)

# All of these belong to the host's namespace alone.
_SYSCTLS = {
    # Answer and ask for an address only on the interface that has it, since all share one subnet.
    "ipv4/conf/all/arp_ignore": "1",
    "ipv4/conf/all/arp_announce": "2",
    "ipv4/conf/all/rp_filter": "0",
    "ipv4/conf/default/rp_filter": "0",
    # Buffers start large, so that the network and not their slow growth limits subflows of unequal delay.
    "ipv4/tcp_rmem": "4096 2097152 16777216",
    "ipv4/tcp_wmem": "4096 1048576 16777216",
    "ipv4/tcp_no_metrics_save": "1",
    "mptcp/enabled": "1",
}
_SYSCTLS_WHERE_PRESENT = {
    # Otherwise a few lost SYNs switch MPTCP off for the host's later connections.
    "mptcp/blackhole_timeout": "0",
    "ipv6/conf/default/accept_dad": "0",
    "ipv6/conf/default/router_solicitations": "0",
}


@dataclass(frozen=True)
class Interface:
    name: str
    mac: str
    ipv4: ipaddress.IPv4Interface | None
    ipv6: ipaddress.IPv6Interface | None

    @property
    def addresses(self) -> list[ipaddress.IPv4Interface | ipaddress.IPv6Interface]:
        return [address for address in (self.ipv4, self.ipv6) if address]


def set_sysctl(name: str, value: str) -> None:
    """Sets /proc/sys/net/NAME in the calling thread's network namespace."""
    Path("/proc/sys/net", name).write_text(value)


def _enter(namespace_fd: int) -> None:
    if _libc.setns(namespace_fd, _CLONE_NEWNET) != 0:
        raise LauncherError(f"cannot enter a host's namespace: {os.strerror(ctypes.get_errno())}")


class Host:
    def __init__(self, name: str, interfaces: list[Interface], log_dir: Path) -> None:
        self.name = name
        self.interfaces = interfaces
        self.node = mininet.node.Host(name)
        self.children: list[subprocess.Popen[Any]] = []
        self.agent: subprocess.Popen[str] | None = None
        self.agent_log = log_dir / f"agent-{name}.log"

    def __repr__(self) -> str:
        return f"<host {self.name}>"

    def address(self, index: int = 0, ipv6: bool = False) -> str:
        """The address of an interface: its IPv6 one if asked for, or if it has no other."""
        interface = self.interfaces[index]
        address = interface.ipv6 if ipv6 or not interface.ipv4 else interface.ipv4
        if not address:
            raise LauncherError(f"host {self.name} has no IPv6 address")
        return str(address.ip)

    @contextlib.contextmanager
    def namespace(self) -> Iterator[None]:
        """Moves the calling thread into the host's network. Sockets and processes made meanwhile stay there."""
        with open("/proc/thread-self/ns/net") as home, open(f"/proc/{self.node.pid}/ns/net") as away:
            _enter(away.fileno())
            try:
                yield
            finally:
                _enter(home.fileno())

    def run(self, *argv: str | Path, stdin: str = "") -> str:
        """Runs a command in the host and returns its output. A failure raises LauncherError."""
        with self.namespace():
            return processes.output(*argv, stdin=stdin)

    def popen(self, *argv: str | Path, **options: Any) -> "subprocess.Popen[str]":
        """Starts a command in the host, with text pipes by default. It ends with the network at the latest."""
        process: subprocess.Popen[str] = self.node.popen([str(word) for word in argv], text=True, **options)
        self.children.append(process)
        return process

    def counter(self, name: str) -> int:
        """A TCP or MPTCP counter as nstat names it, such as TcpExtTCPSynRetrans or MPTcpExtMPJoinAckRx."""
        lines = Path(f"/proc/{self.node.pid}/net/netstat").read_text().splitlines()
        for header, values in zip(lines[::2], lines[1::2], strict=True):
            group, *keys = header.split()
            for key, value in zip(keys, values.split()[1:], strict=True):
                if group.removesuffix(":") + key == name:
                    return int(value)
        raise LauncherError(f"this kernel has no counter {name}")

    def configure(self, congestion_control: str) -> None:
        """Addresses the interfaces, which must be in the namespace by now, and routes each address by its own."""
        with self.namespace():
            for name, value in _SYSCTLS.items():
                set_sysctl(name, value)
            for name, value in _SYSCTLS_WHERE_PRESENT.items():
                with contextlib.suppress(FileNotFoundError):
                    set_sysctl(name, value)
            # A namespace may default only to an "allowed" algorithm. Transfers also set it on their sockets.
            with contextlib.suppress(PermissionError):
                set_sysctl("ipv4/tcp_congestion_control", congestion_control)
            links = ["link set lo up"]
            for interface in self.interfaces:
                with contextlib.suppress(FileNotFoundError):
                    set_sysctl(f"ipv6/conf/{interface.name}/disable_ipv6", "0" if interface.ipv6 else "1")
                links.append(f"link set {interface.name} address {interface.mac} up")
                for address in interface.addresses:
                    flags = "noprefixroute nodad" if address.version == 6 else "noprefixroute"
                    links.append(f"address add {address} dev {interface.name} {flags}")
            processes.ip_batch(links)
            for version in (4, 6):
                if rules := self._source_routing(version):
                    processes.ip_batch(rules, f"-{version}")

    def _source_routing(self, version: int) -> list[str]:
        commands = []
        for index, interface in enumerate(self.interfaces):
            for address in interface.addresses:
                if address.version == version:
                    commands.append(f"rule add from {address.ip} table {_FIRST_ROUTING_TABLE + index}")
                    commands += _routes(index, f"{address.network} dev {interface.name} src {address.ip}")
        return commands

    def add_route(self, prefix: ipaddress.IPv4Network | ipaddress.IPv6Network, gateway: str) -> None:
        """Routes a prefix through a neighbour, from each interface that has an address of its family."""
        commands = []
        for index, interface in enumerate(self.interfaces):
            if any(address.version == prefix.version for address in interface.addresses):
                commands += _routes(index, f"{prefix} via {gateway} dev {interface.name}")
        with self.namespace():
            processes.ip_batch(commands)

    def set_first_window(self, segments: int) -> None:
        """Sets the congestion window with which TCP starts over IPv4."""
        commands = []
        for index, interface in enumerate(self.interfaces):
            if address := interface.ipv4:
                route = f"{address.network} dev {interface.name} src {address.ip} initcwnd {segments}"
                commands += _routes(index, route, "change")
        with self.namespace():
            processes.ip_batch(commands)

    def acknowledge_at_once(self) -> None:
        """Switches delayed ACKs off, for the IPv4 neighbours of the first interface."""
        first = self.interfaces[0]
        assert first.ipv4
        route = f"{first.ipv4.network} dev {first.name} table {_FIRST_ROUTING_TABLE}"
        with self.namespace():
            processes.ip_batch([f"route change {route} src {first.ipv4.ip} quickack 1"])

    def use_kernel_path_manager(self, server: bool, ipv6: bool) -> None:
        """Has a client open a subflow per address pair, or a server announce its other addresses.

        Linux refuses an endpoint that does both, so a host keeps the role of its first transfer. A host that runs the
        agent, or whose endpoints were set by hand, is left alone.
        """
        if self.agent or self.run("ip", "mptcp", "endpoint", "show").strip():
            return
        commands = [f"mptcp limits set subflows {_KERNEL_MAX_JOINS} add_addr_accepted {_KERNEL_MAX_JOINS}"]
        for index, interface in list(enumerate(self.interfaces))[1 if server else 0 :]:
            flags = "signal" if server else "subflow fullmesh"
            commands.append(f"mptcp endpoint add {self.address(index, ipv6)} dev {interface.name} {flags}")
        with self.namespace():
            processes.ip_batch(commands)

    def start_agent(self, program: Path, max_subflows: int) -> None:
        names = [interface.name for interface in self.interfaces]
        with self.agent_log.open("w") as log:
            self.agent = self.popen(program, "--max-subflows", str(max_subflows), *names, stdout=log, stderr=log)

    def _agent_lines(self) -> list[str]:
        text = self.agent_log.read_text(errors="replace")
        if not self.agent or self.agent.poll() is not None:
            raise LauncherError(f"the agent of host {self.name} is not running: {text[-1000:].strip()}")
        return text.split("\n")[:-1]

    def await_agent(self) -> None:
        wait_for(f"the agent of host {self.name}", lambda: "ready" in self._agent_lines(), 60, 0.02)

    def agent_counters(self) -> Any:
        def reports() -> list[str]:
            return [line for line in self._agent_lines() if line.startswith("{")]

        seen = len(reports())
        assert self.agent
        self.agent.send_signal(signal.SIGUSR1)
        return json.loads(wait_for(f"the counters of host {self.name}", lambda: reports()[seen:], 30, 0.02)[-1])

    def announce(self, interface: Interface) -> None:
        """Sends a gratuitous ARP and an unsolicited neighbour advertisement, which tell the controller where we are."""
        mac = bytes.fromhex(interface.mac.replace(":", ""))
        with self.namespace():
            if interface.ipv4:
                ip = interface.ipv4.ip.packed
                request = struct.pack("!HHBBH", 1, 0x0800, 6, 4, 1) + mac + ip + bytes(6) + ip
                with socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM) as raw:
                    raw.sendto(request, (interface.name, 0x0806, 0, 0, b"\xff" * 6))
            if interface.ipv6:
                advertisement = struct.pack("!BBHI", 136, 0, 0, 1 << 29) + interface.ipv6.ip.packed + b"\2\1" + mac
                with socket.socket(socket.AF_INET6, socket.SOCK_RAW, socket.IPPROTO_ICMPV6) as raw:
                    raw.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, 255)
                    raw.bind((str(interface.ipv6.ip), 0))
                    # The route for multicast appears a moment after the interface is up, and the caller repeats.
                    with contextlib.suppress(OSError):
                        raw.sendto(advertisement, ("ff02::1", 0, 0, socket.if_nametoindex(interface.name)))


def _routes(index: int, route: str, verb: str = "add") -> list[str]:
    """One route for sockets bound to an interface's address, and one for the rest, which prefer the first."""
    return [f"route {verb} {route} table {_FIRST_ROUTING_TABLE + index}", f"route {verb} {route} metric {index + 1}"]
