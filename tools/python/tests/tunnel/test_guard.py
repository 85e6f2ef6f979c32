"""What belongs in the tunnel leaves no other way, whatever becomes of the gateway."""

import contextlib
import os
import socket

import pytest
from support.agent_hosts import Host, until
from support.tunnel_faults import counted, edit, kill, middlebox, run
from support.tunnel_hosts import HUB, HUB_INSIDE, inside

LAN_HOST = {4: "10.1.0.9", 6: "fd00:1:0:1::9"}
LAN_ROUTER = {4: "10.1.0.254", 6: "fd00:1:0:1::1"}
FAMILY = {4: socket.AF_INET, 6: socket.AF_INET6}
SECRET_PORT = 9


class Site:
    """A terminal with a LAN. The hub counts the secrets that reach it by a link."""

    def __init__(self, world):
        self.world, self.version = world, world.version
        [self.terminal], [self.host] = world.terminals, world.hosts
        self.lan, bits = Host(9, None, world.cleanup), {4: 24, 6: 64}[self.version]
        self.host.sysctl("ipv4/ip_forward", 1)
        self.host.sysctl("ipv6/conf/all/forwarding", 1)
        self.host.ip(
            f"link add lan up type veth peer eth0 netns /proc/{os.getpid()}/fd/{self.lan.namespace}",
            f"address add {LAN_ROUTER[self.version]}/{bits} dev lan nodad",
        )
        self.lan.ip(
            "link set eth0 up",
            f"address add {LAN_HOST[self.version]}/{bits} dev eth0 nodad",
            f"route add default via {LAN_ROUTER[self.version]}",
        )
        middlebox(world, "clear", f'iifname "t0link*" udp dport {SECRET_PORT} counter')

    def passes(self, sender, source, receiver, destination):
        """One datagram each way."""
        ends = [self.world.udp(sender, source), self.world.udp(receiver, destination)]
        for one, other in (ends, ends[::-1]):
            one.sendto(b"x", other.getsockname())
            assert other.recv(1) == b"x"

    def leaks(self):
        """What the LAN sends next passes the same queues, so by then a secret would have arrived."""
        version = self.version
        link = "172.16.0.2" if version == 4 else "fd10:0:0::2"
        before = counted(self.world.hub_host, "clear")
        self.lan.socket(FAMILY[version], socket.SOCK_DGRAM, 0).sendto(b"secret", (HUB_INSIDE[version], SECRET_PORT))
        # These two are also the terminal's administration, from the LAN and from afar.
        self.passes(self.lan, LAN_HOST[version], self.host, LAN_ROUTER[version])
        self.passes(self.host, link, self.world.hub_host, HUB[version])
        return counted(self.world.hub_host, "clear") > before


@pytest.mark.parametrize(
    ("version", "prefixes"), [(4, "0.0.0.0/0"), (6, "::/0"), (4, "10.2.0.0/24"), (6, "fd00:2::/48")]
)
def test_the_lan_is_closed_in_until_the_operator_releases_it(new_world, version, prefixes):
    site = Site(new_world(["bond", "bond"], version=version))
    world, terminal = site.world, site.terminal
    edit(terminal, r"prefixes = .*", f"prefixes = {prefixes}")
    if not prefixes.endswith("/0"):
        site.host.ip("route add 10.0.0.0/8 via 172.16.0.1" if version == 4 else "route add fd00::/8 via fd10:0:0::1")
    sound = terminal.config.read_text()
    assert site.leaks()
    assert run(terminal, "guard").returncode == 0 and not site.leaks()

    run(terminal, "release")
    for end in (kill, lambda gateway: gateway.stop()):
        world.start(0)
        site.passes(site.lan, LAN_HOST[version], world.hub_host, HUB_INSIDE[version])
        assert not site.leaks()
        end(terminal)
        assert not site.leaks()
    terminal.config.write_text("mistake")
    assert run(terminal, "run").returncode == 2 and not site.leaks()
    assert run(terminal, "release").returncode == 0 and site.leaks()

    terminal.config.write_text(f"mistake\n{sound}")
    assert run(terminal, "run").returncode == 2 and not site.leaks()


@pytest.mark.parametrize(
    ("version", "prefixes", "route"),
    [
        (4, "0.0.0.0/0", "10.2.0.1 via 172.16.0.1 proto dhcp"),
        (6, "fd00:2::/48", "fd00:2::/64 via fd10:0:0::1 proto ra"),
    ],
)
def test_a_modems_route_draws_nothing_out_of_the_tunnel_but_the_operators_does(new_world, version, prefixes, route):
    site = Site(new_world(["bond"], version=version))
    edit(site.terminal, r"prefixes = .*", f"prefixes = {prefixes}")
    site.world.start(0)
    site.host.ip(f"route add {route}")
    assert not site.leaks()
    site.passes(site.lan, LAN_HOST[version], site.world.hub_host, HUB_INSIDE[version])
    site.host.ip(f"route del {route}", f"route add {route.split(' proto')[0]} proto static")
    until("the operator's exception", site.leaks)
    site.host.ip(f"route del {route.split()[0]}")
    until("its end", lambda: f"throw {route.split()[0]}" not in site.host.run(f"ip -{version} route show table all"))
    kill(site.terminal)
    site.host.ip(f"route add {route}")
    assert not site.leaks()


@pytest.mark.parametrize("links", ["bond = link0", "bond = wg-link0", ""])
def test_an_unmarked_route_is_dhclients_by_a_modem_and_the_operators_by_the_lan(new_world, links):
    site = Site(new_world(["bond"]))
    edit(site.terminal, r"bond = .*", links)
    site.host.ip("route add 10.2.0.1 via 172.16.0.1", f"route add 10.2.0.2 via {LAN_HOST[4]}")
    site.terminal.start()
    assert not site.leaks()
    assert f"via {LAN_HOST[4]}" in site.host.run("ip route get 10.2.0.2 from 10.1.0.8 iif lan")


def test_a_file_that_cannot_be_read_at_boot_closes_the_default_routes(new_world):
    site = Site(new_world(["bond"]))
    sound = site.terminal.config.read_text()
    site.terminal.config.unlink()
    assert run(site.terminal, "guard").returncode == 2 and not site.leaks()

    site.terminal.config.write_text(sound)
    site.world.start(0)
    assert f"{HUB[4]} from {LAN_HOST[4]} via" in site.host.run(f"ip route get {HUB[4]} from {LAN_HOST[4]} iif lan")


def test_a_terminal_puts_back_what_a_network_manager_removes(new_world):
    site = Site(new_world(["bond", "bond"]))
    edit(site.terminal, r"prefixes = .*", "prefixes = 0.0.0.0/0")
    site.world.start(0)

    def routing():
        return sorted((site.host.run("ip -4 route show table all") + site.host.run("ip rule")).splitlines())

    before = routing()
    site.host.ip("route flush type unreachable", "route flush dev sctun0", "route flush table 74117")
    site.host.ip(*["rule del priority 32765"] * 3)
    until("all routes and rules", lambda: routing() == before)
    kill(site.terminal)
    assert not site.leaks()


def test_a_dead_gateway_sends_nothing_of_its_own_or_a_hubs_servers_in_the_clear(new_world):
    world = new_world(["bond"], version=6)
    [terminal], [host] = world.terminals, world.hosts
    edit(terminal, r"prefixes = .*", "prefixes = ::/0")
    world.hub_host.ip("route add default via fd10:0:0::2")
    world.start(0)
    world.exchange(version=6)
    for gateway in (terminal, world.hub):
        kill(gateway)
    # IPv6 lets a socket go on sending from an address that is gone.
    for end, source, to in ((host, inside(0, 6), HUB_INSIDE[6]), (world.hub_host, HUB_INSIDE[6], inside(0, 6))):
        with pytest.raises(OSError, match=r"unreachable|No route"):
            world.udp(end, source).sendto(b"secret", (to, SECRET_PORT))


def test_the_terminals_own_connections_open_no_subflow_beside_the_tunnel(new_world):
    world = new_world(["bond", "bond"])
    [terminal], [host] = world.terminals, world.hosts
    middlebox(world, "clear", f'iifname "t0link*" ip daddr {HUB_INSIDE[4]} counter')
    world.start(0)
    terminal.wait_for_links(link0="active", link1="active")
    listener, near = world.hub_host.listen(socket.AF_INET), host.socket(socket.AF_INET)
    near.connect((HUB_INSIDE[4], listener.getsockname()[1]))
    with contextlib.closing(listener.accept()[0]) as far:
        for sender, receiver in [(near, far), (far, near)] * 5:
            sender.sendall(b"x")
            assert receiver.recv(1) == b"x"
        assert counted(world.hub_host, "clear") == 0
