"""A network of real switches, links and hosts, for the lab command and for tests. It exists only inside a sandbox."""

import contextlib
import ipaddress
import itertools
import re
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from scmptcp import agent
from scmptcp.constellation.plan import network_configuration
from scmptcp.errors import LauncherError
from scmptcp.lab import lia, processes, relay, sandbox
from scmptcp.lab.capture import Capture
from scmptcp.lab.controller import Controller
from scmptcp.lab.fabric import Fabric, Port
from scmptcp.lab.host import Host, Interface, set_sysctl
from scmptcp.lab.ovs import OPENFLOW_PORT
from scmptcp.lab.traffic import TICK_S, Plan, Pump, Transfer
from scmptcp.lab.udp import UdpStream
from scmptcp.lab.wires import Counters, Overflows, Tap, Wire
from scmptcp.onos.access import LOOPBACK
from scmptcp.scenario import LIA, Graph, Link

# Like datapath ids, addresses are not reused by the next network of this process.
_host_numbers = itertools.count(1)


@dataclass(frozen=True)
class HostSpec:
    """A host with one interface on each of `switches`. Rates are real ones."""

    name: str
    switches: Sequence[str]
    mbps: float = 10
    delay_ms: float = 1
    agent: bool = True
    max_subflows: int = 5
    ipv4: bool = True
    ipv6: bool = False
    reach: Sequence[Sequence[str]] = ()
    """For each interface, other switches that get a port for it. Those have no carrier until `set_contact`."""
    up_mbps: float | None = None
    """What each interface sends, if that differs from the `mbps` that it receives."""


def _interface(number: int, index: int, prefixes: tuple[str | None, str | None]) -> Interface:
    high, low = divmod(number, 256)
    ipv4, ipv6 = (prefix and prefix.format(high=high, low=low, number=number, index=index + 1) for prefix in prefixes)
    return Interface(
        name=f"h{number}-eth{index}",
        mac=f"02:00:00:{high:02x}:{low:02x}:{index + 1:02x}",
        ipv4=ipaddress.IPv4Interface(ipv4) if ipv4 else None,
        ipv6=ipaddress.IPv6Interface(ipv6) if ipv6 else None,
    )


class Network:
    """Builds the switches and links, and returns once the controller, if there is one, knows them all.

    Use it in a `with` statement, or call `close`. A sandbox has room for one network at a time.
    """

    def __init__(
        self,
        links: Sequence[Link],
        controller: Controller | None = None,
        *,
        switches: Sequence[str] = (),
        patches: Sequence[Link] = (),
        congestion_control: str = "reno",
        control_delay_ms: float = 0,
        mtu: int = 1500,
        log_dir: Path = sandbox.SCRATCH,
        tick_s: float = TICK_S,
    ) -> None:
        sandbox.require_inside()
        self.controller = controller
        self.hosts: dict[str, Host] = {}
        self.wires: list[Wire] = []
        self._congestion_control = congestion_control
        self._log_dir = log_dir
        self._openflow_port = OPENFLOW_PORT
        self._node_addresses = [node.address for node in controller.nodes] if controller else [LOOPBACK]
        self._cut_wires: set[int] = set()
        self._idle_wires: set[int] = set()
        self._overflows = Overflows()
        self._carrier_lock = threading.Lock()
        self._down_switches: set[str] = set()
        self._helpers: list[subprocess.Popen[Any]] = []
        # Or the kernel would talk on every switch port, and look like a host there.
        with contextlib.suppress(FileNotFoundError):
            set_sysctl("ipv6/conf/default/disable_ipv6", "1")
        self.fabric = Fabric(log_dir, mtu)
        self._pump = Pump(tick_s)
        try:
            if congestion_control == LIA:
                self._helpers.append(lia.load())
            names = list(dict.fromkeys([*switches, *Graph([*links, *patches]).neighbours]))
            self._build(names, links, patches, control_delay_ms)
        except BaseException:
            self.close()
            raise

    def _build(
        self, switches: list[str], links: Sequence[Link], patches: Sequence[Link], control_delay_ms: float
    ) -> None:
        self.fabric.start(switches)
        laid = [self.fabric.lay_link(link.a, link.b, link.rates(), link.delay_ms) for link in links]
        laid += map(self.fabric.patch, patches)
        self.wires += [wire for wire, _, _ in laid]
        self.fabric.plug_in()
        if self.controller:
            if control_delay_ms:
                process, self._openflow_port = relay.start(OPENFLOW_PORT, control_delay_ms, self._node_addresses)
                self._helpers.append(process)
            self._connect(switches)
            if self.controller.cluster:
                self.controller.cluster.spread_masters([self.fabric.device_id(name) for name in switches])
            # The collector counts what comes before its switch as a stranger's.
            self.controller.await_status("the switches to connect", switches=len(switches))
            self.set_sflow(on=True)
            self.controller.learn_links(len(switches), laid)

    def _connect(self, switches: Sequence[str]) -> None:
        self.fabric.ovs.connect([self.bridge(name) for name in switches], self._openflow_port, self._node_addresses)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Also stops the controller's application, until the controller is reset."""
        self._pump.close()
        if self.controller:
            # A dead controller must not hide the failure that brought us here. A reset would report it.
            with contextlib.suppress(LauncherError):
                self.controller.stop_application()
        processes.end([*self._helpers, *(child for host in self.hosts.values() for child in host.children)])
        for host in self.hosts.values():
            host.node.terminate()
        self.fabric.close()

    def bridge(self, switch: str) -> str:
        """The name by which ovs-ofctl knows a switch."""
        return str(self.fabric.switches[switch].name)

    def switch_names(self, device_ids: Sequence[str]) -> list[str]:
        """Turns a path as the controller reports it into the names of our switches."""
        names = {self.fabric.device_id(name): name for name in self.fabric.switches}
        return [names[device_id] for device_id in device_ids]

    def give_names(self, sites: Mapping[str, str]) -> None:
        """Tells the controller the names of the switches and hosts. `sites` has the host that plays each site."""
        site_of = {host: site for site, host in sites.items()}
        hosts = {each.mac: site_of.get(name, name) for name, host in self.hosts.items() for each in host.interfaces}
        named = network_configuration({name: self.fabric.device_id(name) for name in self.fabric.switches}, hosts)
        if self.controller:
            self.controller.onos.rest("POST", "network/configuration", named)

    def _new_host(self, name: str, interfaces: list[Interface]) -> Host:
        if not re.fullmatch(r"[\w.-]+", name) or name in self.hosts or name in self.fabric.switches:
            raise LauncherError(f"the host name {name!r} is taken, or is not a plain word")
        self.hosts[name] = Host(name, interfaces, self._log_dir)
        return self.hosts[name]

    def add_host(self, name: str, switches: Sequence[str], **options: Any) -> Host:
        """Adds one host. The options are the fields of HostSpec."""
        return self.add_hosts([HostSpec(name, switches, **options)])[0]

    def add_hosts(self, specs: Sequence[HostSpec]) -> list[Host]:
        """Returns once the hosts' agents run, and the controller has located each interface and installed its rules."""
        hosts = []
        ports: list[tuple[Host, Interface, Wire, Port]] = []
        spares: list[tuple[Wire, Port]] = []
        for spec in specs:
            number = next(_host_numbers)
            ipv4 = "10.{high}.{low}.{index}/8" if spec.ipv4 else None
            ipv6 = "fd00::{number}:{index}/64" if spec.ipv6 else None
            host = self._new_host(spec.name, [_interface(number, i, (ipv4, ipv6)) for i in range(len(spec.switches))])
            hosts.append(host)
            for interface, switch, reach in itertools.zip_longest(host.interfaces, spec.switches, spec.reach):
                rates = spec.mbps, spec.up_mbps or spec.mbps
                wire, port = self.fabric.lay_access(host, interface, switch, rates, spec.delay_ms)
                self.wires.append(wire)
                ports.append((host, interface, wire, port))
                spares += [self.fabric.fork_access(wire, other) for other in reach or ()]
        self.wires += [wire for wire, _ in spares]
        self._idle_wires |= {wire.number for wire, _ in spares}
        self.fabric.plug_in()
        for wire, _ in spares:
            self._overflows.note_carrier(list(wire.ends.values())[1], up=False)
        for host, spec in zip(hosts, specs, strict=True):
            host.configure(self._congestion_control)
            if spec.agent:
                host.start_agent(agent.ensure_built(), spec.max_subflows)
        for host in hosts:
            if host.agent:
                host.await_agent()
        if self.controller:
            self.controller.learn_capacities(spares)
            self.controller.learn_hosts(ports)
        return hosts

    def add_host_behind(
        self, router: Host, name: str, *, nat: bool = False, use_agent: bool = True, max_subflows: int = 5
    ) -> Host:
        """Puts a host on a private IPv4 subnet behind `router`, which should run no agent.

        With `nat`, the router masquerades it. Without, the hosts added so far get a route to it.
        """
        number = next(_host_numbers)
        inner, gateway = (_interface(number, index, ("192.168.{low}.{index}/24", None)) for index in (0, 1))
        assert inner.ipv4 and gateway.ipv4
        host = self._new_host(name, [inner])
        peer = ["peer", "name", inner.name, "netns", str(host.node.pid)]
        router.run("ip", "link", "add", "name", gateway.name, "up", "type", "veth", *peer)
        router.run("ip", "address", "add", str(gateway.ipv4), "dev", gateway.name)
        for owner, interface in ((router, gateway), (host, inner)):
            owner.run("ethtool", "--offload", interface.name, "tx", "off", "tso", "off", "gso", "off")
        host.configure(self._congestion_control)
        host.add_route(ipaddress.IPv4Network("0.0.0.0/0"), str(gateway.ipv4.ip))
        with router.namespace():
            set_sysctl("ipv4/ip_forward", "1")
        if nat:
            rule = f'ip saddr {inner.ipv4.network} oifname != "{gateway.name}" masquerade'
            chain = f"chain out {{ type nat hook postrouting priority srcnat; {rule}; }}"
            router.run("nft", "-f", "-", stdin=f"table ip nat{number} {{\n{chain}\n}}\n")
        else:
            for other in self.hosts.values():
                if other is not router and any(other.name in wire.ends for wire in self.wires):
                    other.add_route(inner.ipv4.network, router.address())
        if use_agent:
            host.start_agent(agent.ensure_built(), max_subflows)
            host.await_agent()
        return host

    def wire(self, a: str, b: str) -> Wire:
        """The wire between two switches, or between a host and a switch, by their names."""
        for wire in self.wires:
            if set(wire.ends) == {a, b}:
                return wire
        raise LauncherError(f"no link joins {a} and {b}")

    def access_wire(self, host: Host, interface: int, switch: str) -> Wire:
        """Unlike `wire`, it tells apart two interfaces that reach the same switch."""
        tap = Tap(host.interfaces[interface].name, host.node.pid)
        for wire in self.wires:
            if switch in wire.ends and tap in wire.ends.values():
                return wire
        raise LauncherError(f"interface {interface} of host {host.name} does not reach switch {switch}")

    def counters(self, sender: str, receiver: str) -> Counters:
        return self.fabric.wires.counters(self.wire(sender, receiver), sender)

    def overflowed_packets(self) -> int:
        """What the full queues of all links have dropped."""
        with self._carrier_lock:
            return self._overflows.packets({tap for wire in self.wires for tap in wire.ends.values()})

    def set_link(self, a: str, b: str, *, up: bool) -> None:
        """Pulls or restores a cable. Both ends see their carrier change."""
        wire = self.wire(a, b)
        (self._cut_wires.discard if up else self._cut_wires.add)(wire.number)
        self._set_carrier(wire)

    def set_contact(self, wire: Wire, *, up: bool) -> None:
        """Begins or ends a scheduled contact. A link that was cut stays cut. An interface has one contact at a time."""
        (self._idle_wires.discard if up else self._idle_wires.add)(wire.number)
        self._set_carrier(wire)

    def has_carrier(self, wire: Wire) -> bool:
        usable = wire.number not in self._cut_wires and wire.number not in self._idle_wires
        return usable and self._down_switches.isdisjoint(wire.ends)

    def set_switch(self, name: str, *, up: bool) -> None:
        """Switches the power off or on: the switch loses its controller, its rules and the carrier of every port.

        Like `set_link`, it does not wait for the controller to notice. A link that was cut stays cut.
        """
        if name not in self.fabric.switches:
            raise LauncherError(f"no switch is named {name}")
        if up == (name not in self._down_switches):
            return
        (self._down_switches.discard if up else self._down_switches.add)(name)
        if not up:
            # First, since a dead switch cannot report its own ports.
            self.fabric.ovs.vsctl("del-controller", self.bridge(name))
            self.fabric.ovs.ofctl("del-flows", self.bridge(name))
        for wire in self.wires:
            if name in wire.ends:
                self._set_carrier(wire)
        if up and self.controller:
            self._connect([name])

    def _set_carrier(self, wire: Wire) -> None:
        with self._carrier_lock:
            self.fabric.wires.set_up(wire, up := self.has_carrier(wire))
            for tap in wire.ends.values():
                self._overflows.note_carrier(tap, up)
        for name, tap in wire.ends.items():
            with self.hosts[name].namespace() if name in self.hosts else contextlib.nullcontext():
                tap.report_carrier()

    def move_host(self, host: Host, switch: str, interface: int = 0) -> None:
        """Plugs an interface into another switch. It keeps its addresses, and announces them until it is located."""
        moved = host.interfaces[interface]
        wire = next((each for each in self.wires if Tap(moved.name, host.node.pid) in each.ends.values()), None)
        if not wire or switch not in self.fabric.switches.keys() - self._down_switches:
            raise LauncherError(f"interface {interface} of host {host.name} cannot be moved to switch {switch}")
        [old_switch] = wire.ends.keys() - {host.name}
        self.fabric.wires.set_up(wire, False)
        port = self.fabric.replug(wire, old_switch, switch)
        self._cut_wires.discard(wire.number)
        self._set_carrier(wire)
        if self.controller:
            self.controller.locate_hosts([(host, moved, wire, port)])
        else:
            host.announce(moved)

    def set_sflow(self, *, on: bool) -> None:
        """Starts or stops every switch's sFlow agent. Under a controller they run from the start."""
        bridges = [self.bridge(name) for name in self.fabric.switches]
        if on:
            self.fabric.ovs.start_sflow(bridges, self._node_addresses)
        else:
            self.fabric.ovs.stop_sflow(bridges)

    def capture(self, at: str, towards: str, path: Path, pcap_filter: str = "") -> Capture:
        """Captures both directions of a wire, at the end that belongs to the switch or host `at`."""
        with self.hosts[at].namespace() if at in self.hosts else contextlib.nullcontext():
            capture = Capture(self.wire(at, towards).ends[at].name, path, pcap_filter)
        self._helpers.append(capture.process)
        return capture

    def start_transfer(self, client: Host, server: Host, **options: Any) -> Transfer:
        """Starts a transfer in the background. The options are the fields of Plan."""
        plan = Plan(**options)
        if plan.mptcp:
            client.use_kernel_path_manager(server=False, ipv6=plan.ipv6)
            server.use_kernel_path_manager(server=True, ipv6=plan.ipv6)
        transfer = Transfer(client, server, plan, plan.congestion_control or self._congestion_control)
        self._pump.add(transfer)
        return transfer

    def start_udp(
        self, sender: Host, receiver: Host, mbps: float, duration_s: float, delay_s: float = 0, **options: Any
    ) -> UdpStream:
        """Starts UDP at a constant real rate, in the background. The options are UdpStream's."""
        stream = UdpStream(sender, receiver, mbps, self.fabric.mtu, delay_s, duration_s, **options)
        self._pump.add(stream)
        return stream

    def transfer(self, client: Host, server: Host, timeout_s: float = 60, **options: Any) -> Transfer:
        """Runs a transfer, which needs a size or a duration, to its end."""
        return self.start_transfer(client, server, **options).wait(timeout_s)
