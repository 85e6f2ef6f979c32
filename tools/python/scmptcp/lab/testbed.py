"""A terminal with several access links, and no switch or controller. Many testbeds can run side by side in a sandbox.

    host --- terminal === link0, link1 ... === internet --- hub --- server

Only the links have a rate and a delay. `host` and `server` cannot reach each other until something joins the terminal
to the hub: `route_over`, `split`, or the tunnel's gateways.
"""

import contextlib
import ipaddress
import random
import socket
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from scmptcp.lab import processes, sandbox, wires
from scmptcp.lab.host import Host, Interface, set_sysctl
from scmptcp.lab.profiles import Profile
from scmptcp.lab.traffic import Plan, Pump, Transfer
from scmptcp.lab.wires import Counters, Tap, Wire, Wires
from scmptcp.waiting import wait_for

HOST_PREFIXES = ("192.168.1.0/24", "fd00:1::/64")
SERVER_PREFIXES = ("172.16.0.0/24", "fd00:2::/64")
HUB_ADDRESS, _HUB_ROUTER = "10.1.0.2", "10.1.0.1"
MTU = 1500

_FIRST_ROUTING_TABLE = 100
_TIMEOUT_S = 30
_LINK_MAC = "02:00:00:00:00:01"
_SPLITTER_PORT, _SPLITTER_HEADER_BYTES = 4000, 20 + 8 + 4
_SO_RCVBUFFORCE, _SPLITTER_BUFFER_BYTES = 33, 4 << 20


def link_name(index: int) -> str:
    """The link's interface, in the terminal and in `internet`."""
    return f"link{index}"


def terminal_address(index: int) -> str:
    return f"10.0.{index}.2"


def modem_address(index: int) -> str:
    """The terminal's next hop on a link."""
    return f"10.0.{index}.1"


def _member(prefix: str, number: int) -> str:
    network = ipaddress.ip_network(prefix)
    return f"{network[number]}/{network.prefixlen}"


def ip(host: Host, *commands: str) -> None:
    with host.namespace():
        processes.ip_batch(commands)


def has_carrier(host: Host, interface: str) -> bool:
    return "NO-CARRIER" not in host.run("ip", "link", "show", interface)


class Testbed:
    """Use it in a `with` statement, or call `close`. The seed picks the links' losses and jitter."""

    __test__ = False  # For pytest, which goes by the name.

    def __init__(self, links: Sequence[Profile], log_dir: Path = sandbox.SCRATCH, seed: int = 1) -> None:
        sandbox.require_inside()
        self.links, self.log_dir = links, log_dir
        self._seed = seed
        self._wires: list[Wire] = []
        self.cleanup = contextlib.ExitStack()
        """What `close` undoes, the latest first."""
        with self.cleanup:
            self.terminal, self.internet, self.hub = map(self._router, ("terminal", "internet", "hub"))
            self.host = self._end("host", self.terminal, HOST_PREFIXES)
            self.server = self._end("server", self.hub, SERVER_PREFIXES)
            self._join_hub()
            with self.internet.namespace():
                self.wires = Wires()
            self.cleanup.callback(self.wires.close)
            for index in range(len(links)):
                self._lay(index)
            self.rewind()
            self._pump = Pump()
            self.cleanup.callback(self._pump.close)
            self.cleanup = self.cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.cleanup.close()

    def _node(self, name: str, interfaces: list[Interface]) -> Host:
        host = Host(name, interfaces, self.log_dir)
        self.cleanup.callback(host.node.terminate)
        self.cleanup.callback(processes.end, host.children)
        return host

    def _router(self, name: str) -> Host:
        router = self._node(name, [])
        make_router(router)
        ip(router, "link set lo up")
        return router

    def _end(self, name: str, router: Host, prefixes: Sequence[str]) -> Host:
        host = self._node(name, [lan_interface(prefixes)])
        attach(host, router, prefixes)
        return host

    def _join_hub(self) -> None:
        peer = f"peer name wan netns {self.hub.node.pid}"
        ip(self.internet, f"link add name hub up type veth {peer}", f"address add {_HUB_ROUTER}/24 dev hub")
        ip(self.hub, "link set wan up", f"address add {HUB_ADDRESS}/24 dev wan", f"route add default via {_HUB_ROUTER}")

    def _lay(self, index: int) -> None:
        link, name, table = self.links[index], link_name(index), _FIRST_ROUTING_TABLE + index
        ends = {"terminal": Tap(name, self.terminal.node.pid), "internet": Tap(name, self.internet.node.pid)}
        number = self.wires.add("far", name, link.down_mbps, link.rtt_ms / 2)
        self._wires.append(Wire(number, ends, link.down_mbps, link.rtt_ms / 2))
        self._shape(index, link.loss_percent)

        ip(self.internet, f"link set far netns {self.terminal.node.pid} name {name}")
        for host, address, mbps in (
            (self.internet, modem_address(index), link.down_mbps),
            (self.terminal, terminal_address(index), link.up_mbps),
        ):
            with host.namespace():
                # IPv6 sends packets of its own, which would change the ones that a seed loses.
                set_sysctl(f"ipv6/conf/{name}/disable_ipv6", "1")
            # A modem answers ARP itself, and not across the link. Without ARP, frames go to the sender's own MAC.
            settings = f"address {_LINK_MAC} arp off txqueuelen {wires.queue_packets(mbps, MTU, link.rtt_ms / 1000)}"
            ip(host, f"link set {name} {settings} up", f"address add {address}/24 dev {name}")
        ip(
            self.terminal,
            f"route add default via {modem_address(index)} metric {index + 1}",
            f"route add default via {modem_address(index)} table {table}",
            f"rule add from {terminal_address(index)} table {table}",
        )

    def _shape(self, index: int, loss_percent: float) -> None:
        link, wire = self.links[index], self._wires[index]
        for way, (sender, mbps) in enumerate((("terminal", link.up_mbps), ("internet", link.down_mbps))):
            seed = random.Random(f"{self._seed} {index} {way}").getrandbits(32)
            self.wires.shape(wire, sender, mbps, link.rtt_ms / 2, loss_percent, seed)

    def rewind(self) -> None:
        """Starts the links' traces and jitter from their beginning."""
        for index, (link, wire) in enumerate(zip(self.links, self._wires, strict=True)):
            seed = random.Random(f"{self._seed} {index} jitter").getrandbits(32)
            self.wires.vary(wire, "terminal", link.variation, seed)

    def cut(self, index: int, *, carrier: bool = False) -> None:
        """With `carrier` the terminal keeps it and sees only silence, as when the fault lies beyond its modem."""
        if carrier:
            self._shape(index, loss_percent=100)
        else:
            self._set_carrier(index, up=False)

    def restore(self, index: int) -> None:
        self._shape(index, self.links[index].loss_percent)
        self._set_carrier(index, up=True)

    def _set_carrier(self, index: int, up: bool) -> None:
        self.wires.set_up(self._wires[index], up)
        for host in (self.terminal, self.internet):
            with host.namespace():
                self._wires[index].ends[host.name].report_carrier()

    def strip_mptcp(self, index: int) -> None:
        """Puts a middlebox on a link that blanks every MPTCP option in both directions, as some satellite modems do."""
        rules = "".join(f'{side} "{link_name(index)}" reset tcp option mptcp; ' for side in ("iifname", "oifname"))
        chain = f"chain strip {{ type filter hook forward priority 0; {rules}}}"
        self.internet.run("nft", "-f", "-", stdin=f"table inet middlebox{index} {{\n{chain}\n}}\n")

    def counters(self, index: int, *, down: bool = True) -> Counters:
        return self.wires.counters(self._wires[index], "internet" if down else "terminal")

    def route_over(self, index: int) -> None:
        """Joins host and server by plain IPv4 routing over one link."""
        ip(self.terminal, f"route replace {SERVER_PREFIXES[0]} via {modem_address(index)}")
        ip(
            self.internet,
            f"route replace {SERVER_PREFIXES[0]} via {HUB_ADDRESS}",
            f"route replace {HOST_PREFIXES[0]} via {terminal_address(index)}",
        )

    def split(self, weights: Sequence[int]) -> None:
        """Joins them by an IPv4 tunnel on each link, with packets shared out in these proportions: see splitter.c."""
        for gateway, beyond in ((self.terminal, SERVER_PREFIXES), (self.hub, HOST_PREFIXES)):
            with contextlib.ExitStack() as opened, gateway.namespace():
                processes.ip_batch(["tuntap add name split mode tun"])
                set_sysctl("ipv6/conf/split/disable_ipv6", "1")
                mtu = MTU - _SPLITTER_HEADER_BYTES
                processes.ip_batch([f"link set split mtu {mtu} up", f"route add {beyond[0]} dev split"])
                shares = {}
                for index, weight in enumerate(weights):
                    ends = [(address, _SPLITTER_PORT + index) for address in (terminal_address(index), HUB_ADDRESS)]
                    near, far = ends if gateway is self.terminal else reversed(ends)
                    sock = opened.enter_context(socket.socket(type=socket.SOCK_DGRAM))
                    sock.setsockopt(socket.SOL_SOCKET, _SO_RCVBUFFORCE, _SPLITTER_BUFFER_BYTES)
                    sock.bind(near)
                    sock.connect(far)
                    shares[sock.fileno()] = f"{sock.fileno()}:{weight}"
                gateway.popen(wires.SPLITTER, "split", *shares.values(), pass_fds=list(shares), stderr=None)
            wait_for("the splitter", partial(has_carrier, gateway, "split"), _TIMEOUT_S, 0.01)

    def start_transfer(self, **options: Any) -> Transfer:
        """Starts plain TCP from the host to the server, under CUBIC by default. The options are the fields of Plan."""
        plan = Plan(mptcp=False, **options)
        transfer = Transfer(self.host, self.server, plan, plan.congestion_control or "cubic")
        self._pump.add(transfer)
        return transfer


def make_router(host: Host) -> None:
    """Its buffers and congestion control stay the machine's, so a gateway has only what it asks for itself."""
    with host.namespace():
        for name in ("ipv4/ip_forward", "ipv6/conf/all/forwarding", "mptcp/enabled"):
            set_sysctl(name, "1")
        for name in ("ipv4/conf/all/rp_filter", "ipv4/conf/default/rp_filter", "ipv6/conf/default/accept_dad"):
            set_sysctl(name, "0")


def lan_interface(prefixes: Sequence[str]) -> Interface:
    """For a host that is to be attached to a router."""
    ipv4, ipv6 = (_member(prefix, 2) for prefix in prefixes)
    return Interface("eth0", "02:00:00:00:00:02", ipaddress.IPv4Interface(ipv4), ipaddress.IPv6Interface(ipv6))


def attach(host: Host, router: Host, prefixes: Sequence[str]) -> None:
    """Makes `router` the default one of a host with a `lan_interface`, and switches MPTCP off in that host."""
    with host.namespace():
        set_sysctl("ipv6/conf/default/accept_dad", "0")
    veth = f"link add name lan up type veth peer name eth0 netns {host.node.pid}"
    ip(router, veth, *(f"address add {_member(prefix, 1)} dev lan" for prefix in prefixes))
    host.configure("reno")
    ip(host, *(f"route add default via {ipaddress.ip_network(prefix)[1]}" for prefix in prefixes))
    with host.namespace():
        set_sysctl("mptcp/enabled", "0")
