"""No route or network that a modem hands out draws a packet out of the tunnel, and the terminal stays within reach."""

import os
import socket

import pytest
from support.agent_hosts import until
from support.tunnel_faults import edit, kill, run
from support.tunnel_hosts import HUB, HUB_INSIDE, inside
from support.tunnel_site import FAMILY, LAN_HOST, LAN_ROUTER, LINK, Site

MODEM = {4: "172.16.0.1", 6: "fd10:0:0::1"}


def started(new_world, version, prefixes=None):
    site = Site(new_world(["bond"], version=version))
    edit(site.terminal, r"prefixes = .*", f"prefixes = {prefixes or '0.0.0.0/0 ::/0'}")
    site.world.start(0)
    return site


@pytest.mark.parametrize(
    ("version", "prefixes", "route"),
    [
        (4, "0.0.0.0/0", "10.2.0.1 via 172.16.0.1 proto dhcp"),
        (4, "10.2.0.0/24", "10.2.0.1 via 172.16.0.1 proto dhcp"),
        (6, "::/0", "fd00:2::/64 via fd10:0:0::1 proto ra"),
        (6, "fd00:2::/48", "fd00:2::/64 via fd10:0:0::1 proto ra"),
    ],
)
def test_a_modems_route_draws_nothing_out_of_the_tunnel_but_the_operators_does(new_world, version, prefixes, route):
    site = Site(new_world(["bond"], version=version))
    edit(site.terminal, r"prefixes = .*", f"prefixes = {prefixes}")
    site.world.start(0)
    site.host.ip(f"route add {route}")
    assert not site.leaks() and not site.leaks(site.host)
    site.world.exchange(version=version)
    site.passes(site.lan, LAN_HOST[version], site.world.hub_host, HUB_INSIDE[version])
    site.host.ip(f"route del {route}", f"route add {route.split(' proto')[0]} proto static")
    until("the operator's exception", lambda: site.leaks() and site.leaks(site.host))
    site.host.ip(f"route del {route.split()[0]}")
    until("its end", lambda: f"throw {route.split()[0]}" not in site.host.run(f"ip -{version} route show table all"))
    kill(site.terminal)
    site.host.ip(f"route add {route}")
    assert not site.leaks()
    assert site.leaks(site.host) == prefixes.endswith("/0")


@pytest.mark.parametrize("links", ["bond = link0", "bond = wg-link0", ""])
def test_an_unmarked_route_is_dhclients_by_a_modem_and_the_operators_by_the_lan(new_world, links):
    site = Site(new_world(["bond"]))
    edit(site.terminal, r"bond = .*", links)
    site.host.ip("route add 10.2.0.1 via 172.16.0.1", f"route add 10.2.0.2 via {LAN_HOST[4]}")
    site.terminal.start()
    assert not site.leaks()
    assert f"via {LAN_HOST[4]}" in site.host.run("ip route get 10.2.0.2 from 10.1.0.8 iif lan")


@pytest.mark.parametrize(("version", "prefixes"), [(4, None), (4, "10.2.0.0/24"), (6, None), (6, "fd00:2::/48")])
def test_a_network_that_a_modem_claims_stays_in_the_tunnel(new_world, version, prefixes):
    site = started(new_world, version, prefixes)
    # A modem answers for every neighbour there.
    claimed, bits = ("10.2.0.2", 25) if version == 4 else ("fd00:2::2", 64)
    site.world.hub_host.ip(f"address add {HUB_INSIDE[version]} dev t0link0 nodad")
    site.host.ip(f"address add {claimed}/{bits} dev link0 nodad")
    site.host.ip(f"neighbour add {HUB_INSIDE[version]} dev link0 lladdr ff:ff:ff:ff:ff:ff")
    site.settle()
    assert not site.leaks() and not site.leaks(site.host)
    site.passes(site.lan, LAN_HOST[version], site.world.hub_host, HUB_INSIDE[version])
    kill(site.terminal)
    assert not site.leaks()


@pytest.mark.parametrize("version", [4, 6])
def test_a_modem_gets_nothing_of_what_arrives_for_the_lan(new_world, version):
    site = started(new_world, version)
    site.host.ip(f"route add {LAN_HOST[version]} via {MODEM[version]} proto dhcp")
    site.passes(site.lan, LAN_HOST[version], site.world.hub_host, HUB_INSIDE[version])


def test_a_modem_that_hands_out_the_devices_address_gets_nothing_from_it(new_world):
    site = started(new_world, 4)
    site.host.ip(f"address add {inside(0)} dev link0")
    site.settle()
    assert "dev sctun0" in site.host.run(f"ip route get {HUB_INSIDE[4]} from {inside(0)}")


@pytest.mark.parametrize(
    ("lease", "routes"),
    [
        ("", ["10.2.0.1 via 172.20.0.1 proto dhcp"]),
        ("", ["default via 172.20.0.1 metric 900", "10.2.0.1 via 172.20.0.1"]),
        ("valid_lft 600 preferred_lft 600", ["10.2.0.1 via 172.20.0.1"]),
    ],
    ids=["NetworkManager", "udhcpc", "dhclient"],
)
def test_an_interface_that_is_no_link_has_a_modem_too_if_dhcp_runs_it(new_world, lease, routes):
    site = started(new_world, 4)
    hub = site.world.hub_host
    site.host.ip(f"link add spare up type veth peer t0link9 netns /proc/{os.getpid()}/fd/{hub.namespace}")
    hub.ip("link set t0link9 up", "address add 172.20.0.1/24 dev t0link9")
    site.host.sysctl("ipv4/conf/all/rp_filter", 1)
    site.host.ip(f"address add 172.20.0.2/24 dev spare {lease}", *(f"route add {route}" for route in routes))
    site.settle()
    # Administration by that interface.
    site.passes(hub, "172.20.0.1", site.host, "172.20.0.2")
    assert not site.leaks() and not site.leaks(site.host)


def test_a_lan_that_has_its_address_by_dhcp_uses_the_tunnel(new_world):
    site = started(new_world, 4)
    site.host.sysctl("ipv4/conf/all/rp_filter", 1)
    site.host.ip(f"address change {LAN_ROUTER[4]}/24 dev lan valid_lft 600 preferred_lft 600")
    site.settle()
    site.passes(site.lan, LAN_HOST[4], site.world.hub_host, HUB_INSIDE[4])
    assert not site.leaks()


@pytest.mark.parametrize("version", [4, 6])
def test_the_terminal_reaches_its_modem_by_the_link_and_the_lan_by_the_operators_route(new_world, version):
    site = started(new_world, version)
    hub, modem = site.world.hub_host, site.world.udp(site.world.hub_host, MODEM[version])
    bound = site.host.socket(FAMILY[version], socket.SOCK_DGRAM, 0)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"link0")
    bound.sendto(b"x", modem.getsockname())
    assert modem.recvfrom(1)[1][0] == LINK[version]
    site.passes(hub, MODEM[version], site.host, LINK[version])

    def way():
        return site.host.run(f"ip route get {MODEM[version]} from {LAN_HOST[version]} iif lan")

    assert "dev sctun0" in way()
    site.host.ip(f"route add {MODEM[version]} dev link0 proto static")
    until("the operator's exception", lambda: "dev link0" in way())


def test_a_link_that_gets_a_new_address_still_leads_to_the_hub(new_world):
    site = started(new_world, 4)
    site.host.ip("address flush dev link0", "address add 172.16.0.3/24 dev link0", f"route add default via {MODEM[4]}")
    until("its route", lambda: "dev link0" in site.host.run(f"ip route get {HUB[4]} from 172.16.0.3"))
    until("its subflow", lambda: any(local == "172.16.0.3" for local, _, _ in site.host.subflows()))


def test_a_gateway_that_is_down_answers_in_networks_that_lie_in_its_prefixes(new_world):
    world = new_world(["bond"])
    [terminal] = world.terminals
    edit(terminal, r"prefixes = .*", "prefixes = 10.0.0.0/8 172.16.0.0/12")
    # At boot, the LAN comes later.
    assert run(terminal, "guard").returncode == 0
    site = Site(world)
    site.host.ip(f"route add 10.2.0.1 via {MODEM[4]} proto dhcp")
    for step in (lambda: None, lambda: world.start(0), terminal.stop):
        step()
        assert not site.leaks() and not site.leaks(site.host)
        site.passes(world.hub_host, MODEM[4], site.host, LINK[4])
