"""Links and hosts as they really come: half set up, alike, filtered, and shared with other managers."""

import contextlib
import fcntl
import os
import select
import struct
import threading

import pytest
from support.agent_hosts import IFF_NO_PI, IFF_TUN, TUNSETIFF
from support.tunnel_faults import assert_only_carrier, edit

TUNSETLINK, ARPHRD_PPP = 0x400454CD, 512


@contextlib.contextmanager
def point_to_point(world, address):
    """ppp0 at both ends, as pppd leaves it beside another default route. These are TUNs of PPP's type."""
    devices, over = [], threading.Event()
    for end, pair in zip(world.ends, ((address, "172.17.0.1"), ("172.17.0.1", address)), strict=True):
        with end.inside():
            devices.append(os.open("/dev/net/tun", os.O_RDWR))
        fcntl.ioctl(devices[-1], TUNSETIFF, struct.pack("16sH22x", b"ppp0", IFF_TUN | IFF_NO_PI))
        fcntl.ioctl(devices[-1], TUNSETLINK, ARPHRD_PPP)
        end.ip("link set ppp0 up", "address add {} peer {} dev ppp0".format(*pair))

    def relay():
        while not over.is_set():
            for ready in select.select(devices, [], [], 0.05)[0]:
                os.write(devices[ready == devices[0]], os.read(ready, 65536))

    thread = threading.Thread(target=relay)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        for device in devices:
            os.close(device)


def reason(terminal, link):
    return terminal.links()[link]["reason"] or ""


def test_a_link_is_used_once_it_has_a_route_despite_a_strict_rp_filter(new_world):
    world = new_world(["backup", "bond"])
    [terminal], [host] = world.terminals, world.hosts
    edit(terminal, r"prefixes = .*", "prefixes = 0.0.0.0/0")
    host.sysctl("ipv4/conf/all/rp_filter", 1)
    host.ip("route del default via 172.16.1.1")
    world.start(0)
    assert reason(terminal, "link1") == "it has no route to the hub"
    host.ip("route add default via 172.16.1.1 metric 101")
    terminal.wait_for_links(link0="standby", link1="active")
    assert_only_carrier(world, "link1")
    assert "172.16.1.2:" in world.hub_host.run("ss -Htn state established") and terminal.peer()["connections"] == 1


def test_each_link_gets_one_subflow_from_an_address_that_fits(new_world):
    world = new_world(["bond", "bond", "backup"], version=6)
    [terminal], [host] = world.terminals, world.hosts
    # The hub has no way back to these.
    host.ip(*(f"address add 2001:db8:0:{n}::2/64 dev link{n % 2} nodad preferred_lft 0" for n in range(1, 11)))
    world.start(0)
    terminal.wait_for_links(link0="active", link1="active", link2="standby")
    assert [link["subflows"] for link in terminal.links().values()] == [1, 1, 1]


def test_others_may_do_with_the_endpoints_what_they_like(new_world):
    world = new_world(["bond", "backup"])
    [terminal], [host] = world.terminals, world.hosts
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    before = sorted(host.subflows())
    # As NetworkManager does.
    host.ip("mptcp endpoint flush", *(f"mptcp endpoint add 172.16.{n}.2 subflow dev link{n}" for n in (0, 1)))
    assert_only_carrier(world, "link0")
    assert sorted(host.subflows()) == before


@pytest.mark.parametrize("setting", ["mptcp/allow_join_initial_addr_port=0", "mptcp/pm_type=1"])
def test_a_hub_that_would_deny_joins_takes_them(new_world, setting):
    world = new_world(["bond", "bond"])
    for end in world.ends:
        end.sysctl(*setting.split("="))
    world.hub_host.ip("mptcp limits set subflows 0")
    world.start(0)
    world.terminals[0].wait_for_links(link0="active", link1="active")
    world.exchange()


def test_a_point_to_point_link_needs_no_route_and_may_come_and_go(new_world):
    world = new_world(["backup"])
    [terminal] = world.terminals
    edit(terminal, r"backup = ", "bond = ppp0\nbackup = ")
    world.start(0)
    for number in (2, 3):
        with point_to_point(world, f"172.17.0.{number}"):
            terminal.wait_for_links(link0="standby", ppp0="active")
            assert_only_carrier(world, "ppp0")
        terminal.wait_for_links(link0="active", ppp0="down")
    world.exchange()
