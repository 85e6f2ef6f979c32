"""The switches and the wires that plug into them."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import mininet.node

from scmptcp.lab import processes
from scmptcp.lab.host import Host, Interface
from scmptcp.lab.ovs import OpenVSwitch
from scmptcp.lab.wires import Tap, Wire, Wires, queue_packets
from scmptcp.scenario import Link
from scmptcp.scenario_topology import Rates

# Each switch of this process gets a new id, so that nothing that a controller remembers of one network fits the next.
_datapath_ids = itertools.count(1)


@dataclass(frozen=True)
class Port:
    """Where a wire plugs into a switch."""

    device_id: str
    number: int

    def __str__(self) -> str:
        return f"{self.device_id}/{self.number}"


class Fabric:
    """Collects new wires, and plugs them in together: each change to Open vSwitch reconfigures every switch."""

    def __init__(self, log_dir: Path, mtu: int) -> None:
        self.ovs = OpenVSwitch(log_dir)
        self.wires = Wires()
        self.switches: dict[str, mininet.node.OVSSwitch] = {}
        self.ports: dict[str, Port] = {}
        """By the name of their tap."""
        self.mtu = mtu
        self._port_counts: dict[str, int] = {}
        self._ip_commands: list[str] = []
        self._new_ports: list[tuple[str, str, int]] = []
        self._plugged_taps: list[str] = []

    def start(self, names: Sequence[str]) -> None:
        self.ovs.start()
        for number, name in enumerate(names, 1):
            options = {"datapath": "user", "protocols": "OpenFlow13", "inNamespace": False, "batch": True}
            self.switches[name] = mininet.node.OVSSwitch(f"s{number}", dpid=f"{next(_datapath_ids):x}", **options)
            self.switches[name].start([])
        # The commands hold only the names that we made up above.
        mininet.node.OVSSwitch.batchStartup(
            list(self.switches.values()), run=lambda command, shell: processes.output("sh", "-c", command)
        )

    def device_id(self, switch: str) -> str:
        return f"of:{self.switches[switch].dpid}"

    def _new_port(self, switch: str) -> tuple[Tap, Port]:
        number = self._port_counts[switch] = self._port_counts.get(switch, 0) + 1
        bridge = self.switches[switch].name
        tap = Tap(f"{bridge}-eth{number}", os.getpid())
        self._new_ports.append((bridge, tap.name, number))
        self.ports[tap.name] = Port(self.device_id(switch), number)
        return tap, self.ports[tap.name]

    def _lay(self, ends: dict[str, Tap], rates: Rates, delay_ms: float) -> Wire:
        """`rates` has what each end sends."""
        first, second = ends.values()
        wire = Wire(self.wires.add(first.name, second.name, rates[0], delay_ms), ends, rates[0], delay_ms, rates[1])
        self.wires.set_figures(wire, rates, delay_ms)
        for tap, mbps in zip((first, second), rates, strict=True):
            self._place(tap, mbps)
        return wire

    def _place(self, tap: Tap, mbps: float) -> None:
        place = "up" if tap.pid == os.getpid() else f"netns {tap.pid}"
        queue = queue_packets(mbps, self.mtu)
        self._ip_commands.append(f"link set {tap.name} mtu {self.mtu} txqueuelen {queue} {place}")

    def lay_link(self, a: str, b: str, rates: Rates, delay_ms: float) -> tuple[Wire, Port, Port]:
        (tap_a, port_a), (tap_b, port_b) = self._new_port(a), self._new_port(b)
        return self._lay({a: tap_a, b: tap_b}, rates, delay_ms), port_a, port_b

    def patch(self, link: Link) -> tuple[Wire, Port, Port]:
        """Joins two switches by patch ports, which cost little CPU, but have no rate or delay and cannot be cut."""
        ends = {switch: self._new_port(switch)[0] for switch in (link.a, link.b)}
        self.ovs.peers |= {near.name: far.name for near, far in itertools.permutations(ends.values())}
        return Wire(-1, ends, link.mbps, 0), self.ports[ends[link.a].name], self.ports[ends[link.b].name]

    def lay_access(
        self, host: Host, interface: Interface, switch: str, rates: Rates, delay_ms: float
    ) -> tuple[Wire, Port]:
        """`rates` are down and up."""
        tap, port = self._new_port(switch)
        return self._lay({host.name: Tap(interface.name, host.node.pid), switch: tap}, rates[::-1], delay_ms), port

    def fork_access(self, original: Wire, switch: str) -> tuple[Wire, Port]:
        """Lays another wire from an access link's interface, to a new port. It has no carrier."""
        host, interface = next(iter(original.ends.items()))
        tap, port = self._new_port(switch)
        wire = replace(original, number=self.wires.fork(original, tap.name), ends={host: interface, switch: tap})
        self.wires.set_figures(wire, wire.rates(), wire.delay_ms)
        self._place(tap, wire.rates()[1])
        return wire, port

    def replug(self, wire: Wire, old_switch: str, new_switch: str) -> Port:
        """Moves the switch's end of an access link to a new port of another switch."""
        old = wire.ends.pop(old_switch)
        self.ovs.vsctl("del-port", old.name)
        self._plugged_taps.remove(old.name)
        del self.ports[old.name]
        new, port = self._new_port(new_switch)
        wire.ends[new_switch] = new
        self._ip_commands += [f"link set {old.name} down", f"link set {old.name} name {new.name} up"]
        self.plug_in()
        return port

    def plug_in(self) -> None:
        """Brings up the wires laid since the last call."""
        processes.ip_batch(self._ip_commands)
        self._plugged_taps += [tap for _, tap, _ in self._new_ports if tap not in self.ovs.peers]
        self.ovs.add_ports(self._new_ports)
        self._ip_commands, self._new_ports = [], []

    def close(self) -> None:
        self.ovs.stop()
        processes.delete_interfaces(self._plugged_taps)
        self.wires.close()
        for switch in self.switches.values():
            switch.terminate()
