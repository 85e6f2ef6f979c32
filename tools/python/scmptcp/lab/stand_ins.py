"""A constellation of stand-in switches and sites under a real ONOS. The work is done by a Java program in tools/sim."""

import dataclasses
import json
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from scmptcp import build
from scmptcp.constellation import plan
from scmptcp.errors import LauncherError
from scmptcp.lab import processes
from scmptcp.lab.controller import Controller
from scmptcp.onos.instance import OPENFLOW_PORT
from scmptcp.scenario import Scenario
from scmptcp.scenario_contacts import Contact, Window
from scmptcp.waiting import wait_for

_JVM_OPTIONS = ("-Xmx2g", "-XX:+UseSerialGC", "-XX:-UsePerfData")
_ASK_INTERVAL_S = 0.5
_ANNOUNCE_INTERVAL_S = 5
# The plan must be in force by second 0.
_LEAD_IN_S, _LEAD_IN_CONTACTS_A_SECOND = 4, 2000
_FOR_EVER_S = 1e9


def names(scenario: Scenario) -> plan.Names:
    """Those of a generated plan, with each antenna's MPTCP address id."""
    numbered = plan.numbered(scenario)
    antennas = {key: plan.Antenna(each.mac, key[1] + 1) for key, each in numbered.antennas.items()}
    return dataclasses.replace(numbered, antennas=antennas)


def script(scenario: Scenario) -> dict[str, Any]:
    """What the program plays. Every connection must be between sites. What is up at the end goes on."""
    named = names(scenario)
    ids = {switch: number for number, switch in enumerate(scenario.switches, 1)}
    used = Counter(near for near, _ in named.ports)

    def place(switch: str, port: int, mbps: float) -> dict[str, Any]:
        return {"datapath": ids[switch], "port": port, "mbps": mbps}

    def end(time_s: float) -> float:
        return time_s if time_s < scenario.duration_s else _FOR_EVER_S

    def window(given: Contact | Window) -> dict[str, Any]:
        return {"fromS": given.from_s, "toS": end(given.to_s), "delayMs": given.delay_ms}

    def antenna(known: plan.Antenna, windows: tuple[Window, ...], mbps: float) -> dict[str, Any]:
        places = {}
        for switch in dict.fromkeys(each.switch for each in windows):
            used[switch] += 1
            places[switch] = place(switch, used[switch], mbps)
        return {
            "mac": int(known.mac.replace(":", ""), 16),
            "addressId": known.address_id,
            "windows": [window(each) | {"place": places[each.switch]} for each in windows],
        }

    contacts: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for contact in scenario.contacts:
        contacts.setdefault((contact.a, contact.b), []).append(window(contact))
    sites = {site.name: number for number, site in enumerate(scenario.sites)}
    return {
        "controllerPort": OPENFLOW_PORT,
        "switches": len(ids),
        "maxSubflows": scenario.max_subflows,
        "links": [
            {
                "a": place(link.a, named.ports[link.a, link.b], link.mbps),
                "b": place(link.b, named.ports[link.b, link.a], link.mbps),
                "windows": contacts.get((link.a, link.b), [{"fromS": 0, "toS": _FOR_EVER_S, "delayMs": link.delay_ms}]),
            }
            for link in scenario.links
        ],
        "sites": [
            [antenna(named.antennas[site.name, index], each, site.mbps) for index, each in enumerate(site.antennas)]
            for site in scenario.sites
        ],
        "connections": [
            {
                "client": sites[str(each.sender_site)],
                "server": sites[str(each.receiver_site)],
                "startS": each.start_s,
                "stopS": end(each.stop_s),
                "mbps": each.demand_mbps or each.access_mbps,
            }
            for each in scenario.connections
        ],
    }


class StandIns:
    """They connect to the ONOS on loopback at once, and stand as at the scenario's second 0 until `start`.

    `jars` is the folder of the built simulator.
    """

    def __init__(self, scenario: Scenario, controller: Controller, jars: Path, log_dir: Path) -> None:
        self._scenario, self._controller = scenario, controller
        self._script = script(scenario)
        self._log = log_dir / "stand-ins.log"
        environment = build.java_environment()
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [build.java(environment), *_JVM_OPTIONS, "-cp", "*", "org.scmptcp.sim.standin.Main"],
                cwd=jars,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self._tell(f"{json.dumps(self._script)}\nreport")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        processes.end([self._process])

    @property
    def cpu_s(self) -> float:
        return processes.cpu_s(self._process.pid)

    def report(self) -> dict[str, Any]:
        """What the switches and sites themselves see.

        connections, workingConnections: those that are open, and those with a subflow whose last traces arrived
        subflows, steeredSubflows, meanHops: the working ones, those with an entry both ways, and their mean length
        rules, flowRules, rulesBySwitch, meters: what the switches hold; flowRules name one flow
        cut: subflows that were on a link when it ended
        loops, altered, refusals: frames that circled, frames that reached a host changed, and refused messages
        disconnects, flowMods, rulePolls, packetIns, meteredOut, handshakes, commands: events since the start

        A subflow is traced when its rules change or its link ends, and otherwise every 10 s, so a shorter break can go
        unseen. Only untagged IPv4 is played.
        """
        return self._tell("report")

    def await_links(self, timeout_s: float) -> None:
        """Until the application knows every switch, and every link that is up."""
        links = 2 * sum(map(_is_up, self._script["links"]))
        self._await("the network", timeout_s, switches=len(self._scenario.switches), links=links)

    def await_hosts(self, timeout_s: float) -> None:
        """Until it also knows every antenna that has carrier, and the switches forward by themselves."""
        hosts = sum(_is_up(antenna) for site in self._script["sites"] for antenna in site)
        next_s = 0.0

        def announce() -> None:
            nonlocal next_s
            if time.monotonic() >= next_s:
                self._tell("announce")
                next_s = time.monotonic() + _ANNOUNCE_INTERVAL_S

        self._await("the sites", timeout_s, announce, hosts=hosts)
        self._await("the rules", timeout_s, portsOnProbation=0, plainRulesPending=0, intercepting=True)

    def start(self) -> float:
        """Loads the contact plan, which gives the links' rates and delays. Returns at its second 0, by `monotonic`."""
        lead_in_s = _LEAD_IN_S + len(self._scenario.contacts) / _LEAD_IN_CONTACTS_A_SECOND
        zero_s, zero = time.monotonic() + lead_in_s, datetime.now(UTC) + timedelta(seconds=lead_in_s)
        self._controller.ask("PUT", "plan", plan.contact_plan(self._scenario, zero, names(self._scenario), lead_in_s))
        if time.monotonic() > zero_s:
            raise LauncherError(f"the controller took more than {lead_in_s:.1f} s to load the plan")
        time.sleep(zero_s - time.monotonic())
        self._tell("start")
        return zero_s

    def _await(self, what: str, timeout_s: float, nudge: Callable[[], None] = lambda: None, **wanted: object) -> None:
        seen: dict[str, object] = {}

        def reached() -> bool:
            nudge()
            status = self._controller.ask("GET", "status")
            seen.update({field: status[field] for field in wanted})
            return seen == wanted

        try:
            wait_for(f"the controller to have {what}", reached, timeout_s, _ASK_INTERVAL_S)
        except LauncherError as error:
            raise LauncherError(f"{error} (expected {wanted}, last saw {seen})") from None

    def _tell(self, line: str) -> dict[str, Any]:
        assert self._process.stdin and self._process.stdout
        try:
            print(line, file=self._process.stdin, flush=True)
            return dict(json.loads(self._process.stdout.readline()))
        except (OSError, ValueError):
            raise LauncherError(f"the stand-ins have ended:\n{self._log.read_text()[-2000:]}") from None


def _is_up(scripted: dict[str, Any]) -> bool:
    return any(window["fromS"] == 0 for window in scripted["windows"])
