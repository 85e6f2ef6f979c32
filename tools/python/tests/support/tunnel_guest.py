"""The gateway's package as a terminal under systemd in a guest, with its hub in another namespace."""

import json
import socket

from support.systemd_guest import TIMEOUT_S

from scmptcp.errors import LauncherError
from scmptcp.package import tunnel
from scmptcp.tunnel import build
from scmptcp.waiting import wait_for

UNIT = "scmptcp-tunnel.service"
HUB, TERMINAL_INSIDE, HUB_INSIDE = "192.0.2.1", "10.1.0.1", "10.2.0.1"


class Terminal:
    """Installed, but not started. Its link0 is bonded and link1 a backup, with the addresses 172.16.N.2."""

    def __init__(self, system, hub, prefixes):
        self.guest, self.hub, self.program = system.guest, hub, str(build.ensure_built())
        # As udev's rule for it would.
        self.guest.output("chmod", "666", "/dev/net/tun")
        system.install(tunnel.ensure_built(), UNIT)
        hub_key = self.guest.output(self.program, "keygen", "/run/hub.key").strip()
        own_key = system.output("scmptcp-tunnel pubkey /etc/scmptcp/tunnel.key").strip()
        hub_config = f"key = hub.key\nlisten = {HUB}\naddresses = {HUB_INSIDE}\n"
        hub_config += f"[terminal t]\npublic-key = {own_key}\nprefixes = {TERMINAL_INSIDE}\n"
        hub.write("/run/hub.conf", hub_config)
        hub.popen([self.program, "run", "--config", "/run/hub.conf"])
        config = f"bond = link0\nbackup = link1\naddresses = {TERMINAL_INSIDE}\nretry-s = 1\n"
        config += "[link link1]\nquota = 1 GB\n"
        config += f"[hub]\nendpoint = {HUB}\npublic-key = {hub_key}\nprefixes = {prefixes}\n"
        system.output(f"echo '{config}' >> /etc/scmptcp/tunnel.conf")

    def status(self):
        return json.loads(self.guest.output(self.program, "status", "--json", "--device", "sctun0"))

    def links(self):
        return self.status()["peers"][0]["links"]

    def silence(self, index, silent=True):
        verb = "add" if silent else "del"
        self.guest.output("ip", "route", verb, "blackhole", f"172.16.{index}.2", namespace=self.hub)

    def uses(self, index, *states):
        """Waits until the links are in these states, and that one alone carries large packets both ways."""
        wait_for(f"the states {states}", lambda: tuple(link["state"] for link in self.links()) == states, TIMEOUT_S)
        near, far = (side.socket(socket.AF_INET, socket.SOCK_DGRAM, 0) for side in (self.guest.home, self.hub))
        near.bind((TERMINAL_INSIDE, 7))
        far.bind((HUB_INSIDE, 7))

        def carries_alone():
            before = self.links()
            for sender, receiver, address in [(near, far, HUB_INSIDE), (far, near, TERMINAL_INSIDE)] * 3:
                sender.connect((address, 7))
                sender.sendall(bytes(1450))
                receiver.settimeout(5)
                try:
                    assert receiver.recv(2000) == bytes(1450)
                except LauncherError:
                    # It timed out: a terminal that reconnects loses what it held.
                    return False
            both = list(zip(before, self.links(), strict=True))
            used = [[new[way] > old[way] + 2000 for old, new in both] for way in ("sentBytes", "receivedBytes")]
            return used == [[index == 0, index == 1]] * 2

        wait_for(f"data on link{index} alone", carries_alone, TIMEOUT_S)
        near.close()
        far.close()
