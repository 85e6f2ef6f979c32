"""Configures, starts and asks a hub and its terminals, each in a network namespace that the caller has made.

    hub = Hub(["nsenter", "--net=/run/netns/hub"], "192.0.2.1", prefixes=["10.2.0.0/24"])
    ship = Terminal("ship", ["nsenter", "--net=/run/netns/ship"], ["10.1.0.0/24"], links={"leo": "bond", "geo": "bond"})
    with Tunnel(folder, hub, [ship]) as tunnel:
        tunnel.terminals["ship"].wait_for_links(leo="active", geo="demoted")

The caller also sets up the links, their default routes and IP forwarding. The gateways route each other's prefixes.
"""

import contextlib
import json
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from scmptcp.errors import LauncherError
from scmptcp.lab import processes
from scmptcp.tunnel import build
from scmptcp.waiting import wait_for

PORT = 7400
WIREGUARD_PACKAGES = ("iproute2", "wireguard-go", "wireguard-tools")
_TIMEOUT_S = 30


@dataclass(frozen=True)
class Hub:
    enter: Sequence[str]  # what runs a command in its namespace
    address: str  # where terminals reach it, over every link
    prefixes: Sequence[str]  # the networks behind it
    settings: Mapping[str, object] = field(default_factory=dict)  # further lines of its file


@dataclass(frozen=True)
class Terminal:
    name: str
    enter: Sequence[str]
    prefixes: Sequence[str]
    links: Mapping[str, str] = field(default_factory=dict)  # each interface's role: bond, overflow or backup
    settings: Mapping[str, object] = field(default_factory=dict)


class Gateway:
    """One daemon. Its key, configuration and log are NAME.key, NAME.conf and NAME.log."""

    def __init__(self, program: Path, folder: Path, name: str, enter: Sequence[str]) -> None:
        self.program, self.name, self.enter = program, name, enter
        self.key, self.config, self.log = (folder / f"{name}.{ending}" for ending in ("key", "conf", "log"))
        self.public_key = processes.output(program, "pubkey" if self.key.exists() else "keygen", self.key).strip()
        self.process: subprocess.Popen[str] | None = None

    def configure(self, settings: Mapping[str, object], peers: Mapping[str, Mapping[str, object]]) -> None:
        """Writes the file. `peers` maps a section's title to its settings."""
        lines = [f"{name} = {value}" for name, value in {"key": self.key.name, **settings}.items()]
        for title, section in peers.items():
            lines += ["", f"[{title}]", *(f"{name} = {value}" for name, value in section.items())]
        self.config.write_text("\n".join(lines) + "\n")

    def start(self) -> None:
        """Returns once its device and routes exist. A terminal connects after that."""
        command = [*self.enter, str(self.program), "run", "--config", str(self.config)]
        with self.log.open("a") as log:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, text=True)
        if not process.stdout or process.stdout.readline() != "ready\n":
            processes.end([process])
            raise LauncherError(f"the gateway {self.name} did not start: {self.log.read_text()[-2000:]}")
        self.process = process

    def stop(self) -> None:
        """Fails if the daemon had died, or did not end cleanly."""
        process, self.process = self.process, None
        if process:
            processes.end([process])
            if process.returncode != 0:
                ending = self.log.read_text()[-4000:]
                raise LauncherError(f"the gateway {self.name} ended with status {process.returncode}: {ending}")

    def ask(self, command: str, *arguments: str | Path) -> Any:
        """The JSON that one of the program's commands prints, in this namespace and for this configuration."""
        return json.loads(
            processes.output(*self.enter, self.program, command, "--config", self.config, "--json", *arguments)
        )

    def status(self) -> Any:
        return self.ask("status")

    def peer(self, name: str | None = None) -> Any:
        """The status of the named peer, or of the first."""
        return next(peer for peer in self.status()["peers"] if name in (None, peer["name"]))

    def links(self, peer: str | None = None) -> dict[str, Any]:
        """The status of each link, by its name."""
        return {link["name"]: link for link in self.peer(peer)["links"]}

    def wait_until_connected(self, peer: str | None = None, timeout_s: float = _TIMEOUT_S) -> None:
        wait_for(f"the gateway {self.name} to connect", lambda: self.peer(peer)["connected"], timeout_s, 0.05)

    def wait_for_links(self, states: Mapping[str, str] | None = None, /, **more: str) -> None:
        """Waits until the named links are in these states."""
        wanted = {**(states or {}), **more}
        seen: dict[str, str] = {}

        def reached() -> bool:
            seen.update((name, link["state"]) for name, link in self.links().items())
            return wanted.items() <= seen.items()

        try:
            wait_for(f"the links of {self.name} to be {wanted}", reached, _TIMEOUT_S, 0.05)
        except LauncherError as error:
            raise LauncherError(f"{error}; they are {seen}") from None


class Tunnel:
    """A hub and its terminals. As a context manager it starts them all and waits until they are connected."""

    def __init__(self, folder: Path, hub: Hub, terminals: Sequence[Terminal], program: Path | None = None) -> None:
        program = program or build.ensure_built()
        folder.mkdir(parents=True, exist_ok=True)
        self.hub = Gateway(program, folder, "hub", hub.enter)
        self.terminals = {each.name: Gateway(program, folder, each.name, each.enter) for each in terminals}
        endpoint = f"[{hub.address}]:{PORT}" if ":" in hub.address else f"{hub.address}:{PORT}"
        to_hub = {"endpoint": endpoint, "public-key": self.hub.public_key, "prefixes": " ".join(hub.prefixes)}
        sections = {}
        for each in terminals:
            gateway = self.terminals[each.name]
            roles = {role: " ".join(n for n in each.links if each.links[n] == role) for role in each.links.values()}
            gateway.configure({**roles, **each.settings}, {"hub": to_hub})
            sections[f"terminal {each.name}"] = {"public-key": gateway.public_key, "prefixes": " ".join(each.prefixes)}
        self.hub.configure({"listen": endpoint, **hub.settings}, sections)

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as started:
            for gateway in (self.hub, *self.terminals.values()):
                gateway.start()
                started.callback(gateway.stop)
            for gateway in self.terminals.values():
                gateway.wait_until_connected()
            self._started = started.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()

    @contextlib.contextmanager
    def wireguard(self, terminal: str, *links: str, network: str = "10.99.0.0/24") -> Iterator[dict[str, str]]:
        """Puts WireGuard under the named links of a terminal, or under all, and gives each one's new interface.

        It needs WIREGUARD_PACKAGES. The terminal's file then names the new interfaces, so enter this before the
        tunnel itself: `with tunnel.wireguard("ship") as names, tunnel:`.
        """
        gateway = self.terminals[terminal]
        folder, plain = gateway.config.with_suffix(".wireguard"), gateway.config.read_text()
        made = gateway.ask("wireguard", "--output", folder, "--name", terminal, "--network", network, *links)
        names = {link["name"]: link["interface"] for link in made["links"]}
        files = [(self.hub, made["hub"]["file"]), *((gateway, link["file"]) for link in made["links"])]
        with contextlib.ExitStack() as undo:
            for host, file in files:
                undo.callback(Path(file).unlink)
                _wg_quick(host, "up", file)
                undo.callback(_wg_quick, host, "down", file)
            undo.callback(gateway.config.write_text, plain)
            gateway.config.write_text("".join(_renamed(line, names) for line in plain.splitlines()))
            yield names


def _renamed(line: str, names: Mapping[str, str]) -> str:
    words = line.split(" ")
    if words[0] in ("bond", "overflow", "backup"):
        words[2:] = [names.get(word, word) for word in words[2:]]
    return " ".join(words) + "\n"


def _wg_quick(host: Gateway, verb: str, file: str) -> None:
    # Not through a pipe, which wireguard-go would hold open.
    with host.log.open("a") as log:
        command = [*host.enter, "wg-quick", verb, file]
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=False).returncode != 0:
            raise LauncherError(f"wg-quick {verb} {file} failed: {host.log.read_text()[-2000:]}")
