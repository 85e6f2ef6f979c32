"""What belongs in the tunnel leaves no other way, whatever becomes of the gateway."""

import socket

import pytest
from support.agent_hosts import until
from support.tunnel_faults import edit, kill, run
from support.tunnel_hosts import HUB, HUB_INSIDE, inside
from support.tunnel_site import FAMILY, LAN_HOST, LAN_ROUTER, SECRET_PORT, Site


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


@pytest.mark.parametrize("version", [4, 6])
def test_a_terminal_without_addresses_sends_from_its_lans_or_not_at_all(new_world, version):
    site = Site(new_world(["bond"], version=version))
    edit(site.terminal, r"prefixes = .*", "prefixes = 0.0.0.0/0 ::/0")
    edit(site.terminal, r"addresses = .*", "")
    site.world.start(0)
    far = site.world.udp(site.world.hub_host, HUB_INSIDE[version])

    def connected():
        near = site.host.socket(FAMILY[version], socket.SOCK_DGRAM, 0)
        near.connect(far.getsockname())
        return near

    connected().send(b"x")
    assert far.recvfrom(1)[1][0] == LAN_ROUTER[version]

    other, bits = ("10.1.0.200", 25) if version == 4 else ("fd00:1:0:2::1", 64)
    site.host.ip("address flush dev lan scope global")
    site.settle()
    assert connected().getsockname()[0] in ("192.0.0.8", "100::1")
    site.host.ip(f"address add {other}/{bits} dev lan nodad")
    site.settle()
    assert connected().getsockname()[0] == other
