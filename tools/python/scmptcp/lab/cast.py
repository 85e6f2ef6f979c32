"""The hosts that play a scenario's connections, sites and UDP flows."""

from collections.abc import Sequence

from scmptcp.lab.network import HostSpec
from scmptcp.lab.udp import ACCESS_HEADROOM
from scmptcp.scenario import Connection, Scenario, Site, UdpFlow


class Cast:
    """`specs` has the connections' hosts, each sender before its receiver, then those of UDP, then the sites."""

    def __init__(self, scenario: Scenario, scale: float) -> None:
        self._scenario, self._scale = scenario, scale
        self._prefix = ""
        while any(name.startswith(tuple(map(self._named, ("tx", "rx", "site")))) for name in scenario.switches):
            self._prefix += "_"
        self.specs: list[HostSpec] = []
        self.sites = {site.name: self._named(f"site{number}") for number, site in enumerate(scenario.sites, 1)}
        """The name of each site's host. A site's own name need not be a plain word."""
        self._shared: dict[str, str] = {}
        self.connections = [
            (
                self._end(f"tx{number}", each, each.sender, each.sender_site, each.sender_host),
                self._end(f"rx{number}", each, each.receiver, each.receiver_site, each.receiver_host),
            )
            for number, each in enumerate(scenario.connections, 1)
        ]
        """The names of each connection's sender and receiver."""
        self.udp_flows = [
            (self._udp_end(f"tx-udp{number}", each, each.sender), self._udp_end(f"rx-udp{number}", each, each.receiver))
            for number, each in enumerate(scenario.udp_flows, 1)
        ]
        self.specs += map(self._site, scenario.sites)

    def _named(self, role: str) -> str:
        return self._prefix + role

    def _end(
        self, role: str, connection: Connection, switches: Sequence[str], site: str | None, host: str | None
    ) -> str:
        """A shared host is named after its first role."""
        if host is not None:
            if host in self._shared:
                return self._shared[host]
            self._shared[host] = self._named(role)
        if site is not None:
            return self.sites[site]
        (mbps, up_mbps), scenario = (each * self._scale for each in connection.access_rates()), self._scenario
        self.specs.append(
            HostSpec(
                self._named(role),
                switches,
                mbps,
                scenario.access_delay_ms,
                connection.agent,
                scenario.max_subflows,
                up_mbps=up_mbps,
            )
        )
        return self._named(role)

    def _udp_end(self, role: str, flow: UdpFlow, switch: str) -> str:
        mbps = flow.mbps * self._scale * ACCESS_HEADROOM
        self.specs.append(HostSpec(self._named(role), [switch], mbps, self._scenario.access_delay_ms, agent=False))
        return self._named(role)

    def _site(self, site: Site) -> HostSpec:
        met = [antenna_switches(self._scenario, site, index) for index in range(len(site.antennas))]
        return HostSpec(
            name=self.sites[site.name],
            switches=[switches[0] for switches in met],
            mbps=site.mbps * self._scale,
            up_mbps=site.rates()[1] * self._scale,
            delay_ms=self._scenario.access_delay_ms,
            max_subflows=self._scenario.max_subflows,
            reach=[switches[1:] for switches in met],
        )


def antenna_switches(scenario: Scenario, site: Site, antenna: int) -> list[str]:
    """Those with a port for it, in the order of meeting. One without windows must still plug in somewhere."""
    return list(dict.fromkeys(window.switch for window in site.antennas[antenna])) or [scenario.switches[0]]
