"""The tunnel's gateways on a testbed."""

from collections.abc import Mapping, Sequence
from typing import Any

from scmptcp.lab.host import Host
from scmptcp.lab.testbed import HOST_PREFIXES, HUB_ADDRESS, SERVER_PREFIXES, Testbed, link_name
from scmptcp.tunnel.gateway import Hub, Terminal, Tunnel
from scmptcp.waiting import wait_for

_CONNECTED = ("active", "standby", "demoted", "trial")
_TIMEOUT_S = 60


def entering(host: Host) -> list[str]:
    """What runs a command in a host's network."""
    return ["nsenter", f"--net=/proc/{host.node.pid}/ns/net"]


class Bond:
    """Starts the hub and the terminal, which end with the testbed. Links are bonded unless `roles` says otherwise."""

    def __init__(
        self,
        bed: Testbed,
        roles: Sequence[str] = (),
        *,
        wireguard: Sequence[int] = (),
        settings: Mapping[str, object] | None = None,
    ) -> None:
        """The links in `wireguard` get the WireGuard tunnels that the gateway generates. `settings` go to both ends."""
        self._names = [link_name(index) for index in range(len(bed.links))]
        links = dict(zip(self._names, roles or ["bond"] * len(self._names), strict=True))
        tunnel = Tunnel(
            bed.log_dir,
            Hub(entering(bed.hub), HUB_ADDRESS, SERVER_PREFIXES, settings or {}),
            [Terminal("terminal", entering(bed.terminal), HOST_PREFIXES, links, settings or {})],
        )
        if wireguard:
            renamed = bed.cleanup.enter_context(tunnel.wireguard("terminal", *map(link_name, wireguard)))
            self._names = [renamed.get(name, name) for name in self._names]
        bed.cleanup.enter_context(tunnel)
        self.hub, self.terminal = tunnel.hub, tunnel.terminals["terminal"]

    def links(self) -> list[Any]:
        """The terminal's status of each link, in the testbed's order."""
        links = self.terminal.links()
        return [links[name] for name in self._names]

    def states(self) -> list[str]:
        return [link["state"] for link in self.links()]

    def all_connected(self) -> bool:
        """Whether each link has a subflow, in use or not."""
        return all(state in _CONNECTED for state in self.states())

    def await_links(self) -> None:
        wait_for("a subflow on each link", self.all_connected, _TIMEOUT_S)
