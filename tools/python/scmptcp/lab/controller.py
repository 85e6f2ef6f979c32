"""The lab's view of ONOS and the application: telling it about a network, and asking what it did."""

import copy
import json
import shutil
import time
from collections.abc import Sequence
from typing import Any, Self

from scmptcp.errors import LauncherError
from scmptcp.lab import sandbox
from scmptcp.lab.fabric import Port
from scmptcp.lab.host import Host, Interface
from scmptcp.lab.wires import Wire
from scmptcp.onos.cluster import Cluster
from scmptcp.onos.instance import APPLICATION, Onos
from scmptcp.waiting import wait_for

COMPONENT = "org.scmptcp.app.ScmptcpManager"
POLLING_S = 1

_TIMEOUT_S = 120
_ANNOUNCE_INTERVAL_S = 2


class Controller:
    """Wraps a started ONOS or cluster, which can serve one network after another if it is reset between them."""

    def __init__(self, onos: Onos | Cluster) -> None:
        self.nodes = onos.nodes if isinstance(onos, Cluster) else [onos]
        self.cluster = onos if isinstance(onos, Cluster) and len(self.nodes) > 1 else None
        self._interface_count = 0
        self._stopped = False
        self.onos.set_polling(POLLING_S)
        self._first_settings = self.settings()

    @property
    def onos(self) -> Onos:
        """The node that is asked: the first that runs."""
        return self._live()[0]

    def _live(self) -> list[Onos]:
        return [node for node in self.nodes if node.running] or self.nodes[:1]

    def at(self, node: Onos) -> Self:
        """The same controller, for asking one node only."""
        view = copy.copy(self)
        view.nodes = [node]
        return view

    def status(self) -> Any:
        return json.loads(self.onos.cli("scmptcp:status -j"))

    def connections(self) -> Any:
        return json.loads(self.onos.cli("scmptcp:connections -j"))["connections"]

    def ask(self, method: str, path: str, body: object = None) -> Any:
        """Calls the application's REST API, which costs far less than its shell."""
        return self.onos.ask(method, path, body)

    def settings(self) -> dict[str, str]:
        return dict(self.onos.rest("GET", f"configuration/{COMPONENT}")[COMPONENT])

    def configure(self, **settings: object) -> None:
        """Changes the application's settings. Returns once a new policy or mode is in force."""
        self.onos.configure(COMPONENT, **settings)
        for name in ("policy", "mode"):
            if name in settings:
                self.await_status(f"the {name} {settings[name]}", **{name: settings[name]})

    def plug_in(self, bundles: Sequence[str], policy: str) -> None:
        """Starts the bundles on every node, and checks that one of them offers the policy."""
        # A jar's own path may hold characters that mean something to Karaf's shell.
        copies = [shutil.copy(jar, sandbox.SCRATCH / f"plugin-{number}.jar") for number, jar in enumerate(bundles)]
        for node in self._live():
            try:
                node.cli(f"bundle:install --start {' '.join(f'file:{each}' for each in copies)}")
            except LauncherError as error:
                raise LauncherError(f"--plugin: ONOS cannot start it as an OSGi bundle: {error}") from None
        offered = [each["name"] for each in self.ask("GET", "policies")["policies"]]
        if policy not in offered:
            reasons = [each["problem"] for each in self.status()["problems"] if each["kind"] == "pluginRefused"]
            raise LauncherError(
                " ".join([f"--plugin: no bundle offers {policy!r}, only {', '.join(offered)}.", *reasons])
            )

    def lift_source_limits(self) -> None:
        """For a load that one host makes in place of many. The limits are still checked, and so still cost time."""
        self.configure(**dict.fromkeys(("maxFlowRate", "maxPortRate", "maxPortFlows"), 1_000_000))

    def await_status(self, what: str, **expected: object) -> None:
        """Waits until the fields of `scmptcp:status` have the expected values, on every running node."""
        seen: dict[str, object] = {}

        def reached() -> bool:
            for node in self._live():
                status = self.at(node).status()
                seen.update({field: status[field] for field in expected})
                if seen != expected:
                    return False
            return True

        try:
            wait_for(what, reached, _TIMEOUT_S, 0.2)
        except LauncherError as error:
            raise LauncherError(f"{error} (expected {expected}, last saw {seen})") from None

    def await_settled(self) -> None:
        """Waits until the switches need the controller for nothing. Until then it floods for the newest ports."""
        self.await_status("the ports' probation to end", portsOnProbation=0, plainRulesPending=0)

    def learn_links(self, switch_count: int, links: Sequence[tuple[Wire, Port, Port]]) -> None:
        """Waits for discovery, then gives the real rates: Open vSwitch reports 10 Gbit/s for every port."""
        self.await_status("the controller to discover the network", switches=switch_count, links=2 * len(links))
        described, ports = {}, {}
        for wire, a, b in links:
            for near, far, mbps in zip((a, b), (b, a), wire.rates(), strict=True):
                # A link's bandwidth is a whole number of Mbit/s. The capacity of its port is exact, and wins.
                basic = {"bandwidth": max(1, round(mbps)), "latency": round(wire.delay_ms * 1e6)}
                described[f"{near}-{far}"] = {"basic": basic}
                ports[str(near)] = _capacity(mbps)
        self.onos.rest("POST", "network/configuration", {"links": described, "ports": ports})
        self.await_status("the links' capacities", linksWithoutCapacity=0, portsOnProbation=0, plainRulesPending=0)

    def learn_capacities(self, ports: Sequence[tuple[Wire, Port]]) -> None:
        if ports:
            described = {str(port): _access_capacity(wire) for wire, port in ports}
            self.onos.rest("POST", "network/configuration", {"ports": described})

    def learn_hosts(self, ports: Sequence[tuple[Host, Interface, Wire, Port]]) -> None:
        """Returns once new interfaces are located, and have their rules. Their ports may still be on probation."""
        self.locate_hosts(ports)
        self._interface_count += len(ports)
        self.await_status("the hosts' rules", hosts=self._interface_count, plainRulesPending=0, intercepting=True)

    def locate_hosts(self, ports: Sequence[tuple[Host, Interface, Wire, Port]]) -> None:
        """Has each interface announce itself until ONOS, to which it is a host of its own, knows it at its port."""
        self.learn_capacities([entry[2:] for entry in ports])
        next_round = 0.0

        def all_located() -> bool:
            nonlocal next_round
            known = {
                (host["mac"].lower(), Port(place["elementId"], int(place["port"]))): host["ipAddresses"]
                for host in self.onos.rest("GET", "hosts")["hosts"]
                for place in host["locations"]
            }
            missing = [
                (host, interface)
                for host, interface, _, port in ports
                if any(str(address.ip) not in known.get((interface.mac, port), ()) for address in interface.addresses)
            ]
            if time.monotonic() >= next_round:
                for host, interface in missing:
                    host.announce(interface)
                next_round = time.monotonic() + _ANNOUNCE_INTERVAL_S
            return not missing

        wait_for("ONOS to locate the hosts", all_located, _TIMEOUT_S)

    def stop_application(self) -> None:
        """Restores its first settings and stops it. It can withdraw its intents only while the switches are there."""
        if self._stopped:
            return
        now = self.settings()
        if changed := {name: value for name, value in self._first_settings.items() if now[name] != value}:
            self.configure(**changed)
        self.onos.rest("DELETE", f"applications/{APPLICATION}/active")
        self._stopped = True
        wait_for("the application to stop", lambda: not any(map(_answers, self._live())), _TIMEOUT_S)

    def reset(self) -> None:
        """Forgets a closed network, and starts the application again with no state."""
        self.stop_application()

        def devices() -> Any:
            return self.onos.rest("GET", "devices")["devices"]

        wait_for("the switches to disconnect", lambda: not any(each["available"] for each in devices()), _TIMEOUT_S)
        for subjects in ("links", "ports"):
            self.onos.rest("DELETE", f"network/configuration/{subjects}")
        for host in self.onos.rest("GET", "hosts")["hosts"]:
            self.onos.rest("DELETE", f"hosts/{host['id']}")
        for device in devices():
            self.onos.rest("DELETE", f"devices/{device['id']}")
        self._interface_count = 0
        for node in self.nodes:
            node.forget_orders()
        self.onos.rest("POST", f"applications/{APPLICATION}/active")
        self._stopped = False
        self.await_started()
        self.await_status("the controller to forget the network", switches=0, links=0, hosts=0, connections=0)

    def await_started(self) -> None:
        wait_for("the application to start", lambda: all(map(_answers, self._live())), _TIMEOUT_S)


def _answers(node: Onos) -> bool:
    try:
        json.loads(node.cli("scmptcp:status -j"))
    except (LauncherError, ValueError):
        return False
    return True


def _capacity(mbps: float) -> dict[str, object]:
    return {"bandwidthCapacity": {"capacityMbps": mbps}}


def _access_capacity(wire: Wire) -> dict[str, object]:
    up, down = wire.rates()
    return _capacity(down) | ({} if up == down else {"annotations": {"entries": {"upMbps": str(up)}}})
