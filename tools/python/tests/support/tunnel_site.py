"""A terminal with a LAN, for the tests of what may leave the tunnel."""

import contextlib
import itertools
import os
import socket

from support.agent_hosts import Host, until
from support.tunnel_faults import counted, middlebox
from support.tunnel_hosts import HUB, HUB_INSIDE

LAN_HOST = {4: "10.1.0.9", 6: "fd00:1:0:1::9"}
LAN_ROUTER = {4: "10.1.0.254", 6: "fd00:1:0:1::1"}
SERVER = {4: "10.2.0.9", 6: "fd00:2:0:1::9"}
SERVER_ROUTER = {4: "10.2.0.254", 6: "fd00:2:0:1::1"}
LINK = {4: "172.16.0.2", 6: "fd10::2"}
FAMILY = {4: socket.AF_INET, 6: socket.AF_INET6}
SECRET_PORT = 9


class Site:
    """A terminal with a LAN. The hub counts the secrets that reach it by a link."""

    def __init__(self, world):
        self.world, self.version = world, world.version
        [self.terminal], [self.host] = world.terminals, world.hosts
        self._markers = itertools.count(1)
        self.lan = self._attach(self.host, LAN_ROUTER, LAN_HOST)
        middlebox(world, "clear", f'iifname "t0link*" udp dport {SECRET_PORT} counter')

    def _attach(self, router, near, far):
        host, version = Host(9, None, self.world.cleanup), self.version
        bits = {4: 24, 6: 64}[version]
        router.sysctl("ipv4/ip_forward", 1)
        router.sysctl("ipv6/conf/all/forwarding", 1)
        router.ip(
            f"link add lan up type veth peer eth0 netns /proc/{os.getpid()}/fd/{host.namespace}",
            f"address add {near[version]}/{bits} dev lan nodad",
        )
        host.ip(
            "link set eth0 up",
            f"address add {far[version]}/{bits} dev eth0 nodad",
            f"route add default via {near[version]}",
        )
        return host

    def add_server(self):
        """A host behind the hub, and its address."""
        return self._attach(self.world.hub_host, SERVER_ROUTER, SERVER), SERVER[self.version]

    def passes(self, sender, source, receiver, destination):
        """One datagram each way."""
        ends = [self.world.udp(sender, source), self.world.udp(receiver, destination)]
        for one, other in (ends, ends[::-1]):
            one.sendto(b"x", other.getsockname())
            assert other.recv(1) == b"x"

    def leaks(self, sender=None):
        """Of a secret from the LAN, or from that host. What follows passes the same queues, and so comes later."""
        version = self.version
        before = counted(self.world.hub_host, "clear")
        secret = (sender or self.lan).socket(FAMILY[version], socket.SOCK_DGRAM, 0)
        with contextlib.suppress(OSError):
            secret.sendto(b"secret", (HUB_INSIDE[version], SECRET_PORT))
        # These two are also the terminal's administration, from the LAN and from afar.
        self.passes(self.lan, LAN_HOST[version], self.host, LAN_ROUTER[version])
        self.passes(self.host, LINK[version], self.world.hub_host, HUB[version])
        return counted(self.world.hub_host, "clear") > before

    def settle(self):
        """Waits until the terminal has seen all changes so far, by making one more."""
        number = next(self._markers)
        route = f"198.51.100.{number}" if self.version == 4 else f"2001:db8:5::{number}"
        self.host.ip(f"route add {route} dev lan proto static")
        until("the terminal", lambda: f"throw {route}" in self.host.run(f"ip -{self.version} route show table all"))
        # It answers only once it has made the changes that follow the marker's.
        self.terminal.status()
