"""Plays a scenario's contacts and antennas on the lab's wires, and gives the controller their plan."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from scmptcp.constellation import plan
from scmptcp.errors import LauncherError
from scmptcp.lab import processes, timetable
from scmptcp.lab.cast import Cast, antenna_switches
from scmptcp.lab.controller import Controller
from scmptcp.lab.network import Network
from scmptcp.lab.timetable import Change, Hop, Kind
from scmptcp.lab.wires import Wire
from scmptcp.scenario import Scenario

LAST_MOMENT_S = 0.2

# The first announcement can reach the controller before the news of its port.
_ANNOUNCEMENTS_S = (0, 0.1, 1)
_FIRST_LEAD_IN_S, _MAX_LEAD_IN_S = 1, 64
# The links stay as they are while the last figures are read, so the plan must not expire then.
_PLAN_OVERRUN = timedelta(hours=1)


@dataclass
class Ending:
    """The end of a contact, as it really happened."""

    change: Change
    at_s: float = 0
    last_moment_bytes: int = 0
    lost_packets: int = 0


class Sky:
    """The changes have a thread of their own, so that nothing else that the lab does can make one late."""

    def __init__(self, scenario: Scenario, scale: float, network: Network, cast: Cast) -> None:
        self._scenario, self._scale, self._network, self._cast = scenario, scale, network, cast
        self._changes = timetable.changes(scenario)
        self._wires = {hop: self._find_wire(hop) for hop in {change.hop for change in self._changes}}
        self._began = 0.0
        self._planned = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._play, name="sky", daemon=True)
        self._error: Exception | None = None
        self.endings: list[Ending] = []

    def _find_wire(self, hop: Hop) -> Wire:
        if hop.antenna is None:
            return self._network.wire(hop.a, hop.b)
        return self._network.access_wire(self._network.hosts[self._cast.sites[hop.a]], hop.antenna, hop.b)

    def prepare(self, controller: Controller) -> None:
        """Sets the network as it is at second 0. Until now all was up, so that the controller could learn of it."""
        opening = {change.hop: change for change in self._changes if change.at_s == 0}
        idle_links = [hop for hop in self._wires if hop.antenna is None and hop not in opening]
        idle_antennas = [
            hop
            for site in self._scenario.sites
            for index in range(len(site.antennas))
            if (hop := Hop(site.name, antenna_switches(self._scenario, site, index)[0], index)) not in opening
        ]
        before = controller.status()
        for hop in idle_links + idle_antennas:
            self._network.set_contact(self._find_wire(hop), up=False)
        for change in opening.values():
            self._set_figures(change)
        links, hosts = before["links"] - 2 * len(idle_links), before["hosts"] - len(idle_antennas)
        controller.await_status("the network of second 0", links=links, hosts=hosts, plainRulesPending=0)

    def load_plan(self, controller: Controller, planned: Scenario) -> float:
        """Returns the plan's second 0 as a reading of time.monotonic(), once that has come."""
        lead_in_s = _FIRST_LEAD_IN_S
        while lead_in_s <= _MAX_LEAD_IN_S:
            zero, start = time.monotonic() + lead_in_s, datetime.now(UTC) + timedelta(seconds=lead_in_s)
            self._planned = True
            controller.ask("PUT", "plan", self._plan(planned, start, lead_in_s))
            if (left_s := zero - time.monotonic()) > 0:
                time.sleep(left_s)
                return zero
            lead_in_s *= 4
        raise LauncherError(f"the controller took more than {_MAX_LEAD_IN_S} s to load the contact plan")

    def _plan(self, planned: Scenario, start: datetime, lead_in_s: float) -> dict[str, Any]:
        fabric = self._network.fabric
        ports = {
            (near, far): fabric.ports[wire.ends[near].name].number
            for wire in self._network.wires
            if wire.ends.keys() <= fabric.switches.keys()
            for near, far in (wire.ends, reversed(wire.ends))
        }
        antennas = {
            (site, index): plan.Antenna(interface.mac)
            for site, host in self._cast.sites.items()
            for index, interface in enumerate(self._network.hosts[host].interfaces)
        }
        names = plan.Names({name: fabric.device_id(name) for name in fabric.switches}, ports, antennas)
        document = plan.contact_plan(planned, start, names, lead_in_s)
        end = document["end"]
        document["end"] = (datetime.fromisoformat(end) + _PLAN_OVERRUN).isoformat(timespec="milliseconds")
        for contact in document["contacts"]:
            for key in contact.keys() & {"mbps", "backMbps", "upMbps"}:
                contact[key] *= self._scale
            if contact["to"] == end:
                contact["to"] = document["end"]
        return document

    def start(self, began: float) -> None:
        self._began = began
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def finish(self, controller: Controller) -> None:
        """Ends the plan, and restores what the transfers may need to deliver their last bytes."""
        self.stop()
        if self._error:
            raise LauncherError(f"the scenario's contacts could not be played: {self._error}")
        if self._planned:
            controller.ask("DELETE", "plan")
        covered = {hop.a for hop, wire in self._wires.items() if hop.antenna is not None and self._is_up(wire)}
        for change in reversed(self._changes):
            hop, wire = change.hop, self._wires[change.hop]
            if hop.antenna is None and not self._is_up(wire):
                self._network.set_contact(wire, up=True)
            elif hop.antenna is not None and hop.a not in covered:
                covered.add(hop.a)
                self._network.set_contact(wire, up=True)
                self._announce(hop)

    def _is_up(self, wire: Wire) -> bool:
        return self._network.has_carrier(wire)

    def _steps(self, change: Change) -> list[tuple[float, Callable[[], None]]]:
        if change.kind is Kind.ENDS:
            ending = Ending(change)
            last_moment_s = max(0, change.at_s - LAST_MOMENT_S)
            return [(last_moment_s, partial(self._look, ending)), (change.at_s, partial(self._end, ending))]
        steps: list[tuple[float, Callable[[], None]]] = [(change.at_s, partial(self._set_figures, change))]
        if change.kind is Kind.BEGINS:
            steps.append((change.at_s, partial(self._network.set_contact, self._wires[change.hop], up=True)))
            if change.hop.antenna is not None:
                steps += [(change.at_s + later_s, partial(self._announce, change.hop)) for later_s in _ANNOUNCEMENTS_S]
        return steps

    def _play(self) -> None:
        processes.favour(threading.get_native_id())
        steps = [step for change in self._changes if change.at_s for step in self._steps(change)]
        try:
            for at_s, act in sorted(steps, key=lambda step: step[0]):
                if self._stopping.wait(max(0, self._began + at_s - time.monotonic())):
                    return
                act()
        except (LauncherError, OSError) as error:
            self._error = error

    def _set_figures(self, change: Change) -> None:
        there, back = (mbps * self._scale for mbps in change.rates)
        self._network.fabric.wires.set_figures(self._wires[change.hop], (there, back), change.delay_ms)

    def _look(self, ending: Ending) -> None:
        ending.last_moment_bytes, ending.lost_packets = self._network.fabric.wires.totals(
            self._wires[ending.change.hop]
        )

    def _end(self, ending: Ending) -> None:
        wire = self._wires[ending.change.hop]
        ending.at_s = time.monotonic() - self._began
        self._network.set_contact(wire, up=False)
        octets, lost = self._network.fabric.wires.totals(wire)
        ending.last_moment_bytes, ending.lost_packets = octets - ending.last_moment_bytes, lost - ending.lost_packets
        self.endings.append(ending)

    def _announce(self, hop: Hop) -> None:
        """A terminal says where it is when its antenna has locked on, as Linux does not on a mere change of carrier."""
        if hop.antenna is not None and self._is_up(self._wires[hop]):
            host = self._network.hosts[self._cast.sites[hop.a]]
            host.announce(host.interfaces[hop.antenna])
