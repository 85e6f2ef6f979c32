"""Faults that a terminal needs seconds to tell apart."""

import contextlib
import os
import re
import socket

import pytest
from support.agent_hosts import Agent, Host, until
from support.tunnel_faults import assert_only_carrier, edit, middlebox, problems, silence
from support.tunnel_hosts import HUB, HUB_INSIDE, inside

from scmptcp import agent
from scmptcp.waiting import wait_for


def drop_large(world, link, most_bytes, ways):
    """Without ICMP. Up is towards the hub."""
    for end in world.ends:
        end.ip(*(f"link set {name} gso_max_segs 1" for name in re.findall(r"(\w*link\d)@", end.run("ip -brief link"))))
    if "up" in ways:
        middlebox(world, f"up{link}", f'iifname "t0{link}" meta length > {most_bytes} drop')
    if "down" in ways:
        chain = (
            f'chain in {{ type filter hook prerouting priority 0; iifname "{link}" meta length > {most_bytes} drop; }}'
        )
        world.hosts[0].run("nft -f -", f"table inet down{link} {{\n{chain}\n}}")


def wait_until_large_packets_pass(world, links):
    """Each of the links must carry a good deal each way without losing its subflow."""
    terminal, sizes = world.terminals[0], (8000, 8000, 8000, 8000)
    ends = [world.udp(world.hosts[0], inside(0)), world.udp(world.hub_host, HUB_INSIDE[4])]

    def has_carried():
        for sender, receiver in (ends, ends[::-1]):
            receiver.settimeout(0.2)
            for size in sizes:
                sender.sendto(bytes(size), receiver.getsockname())
            with contextlib.suppress(TimeoutError):
                for _ in sizes:
                    receiver.recv(65536)
        shown = terminal.links()
        return all(
            shown[name]["state"] == "active" and min(shown[name]["sentBytes"], shown[name]["receivedBytes"]) > 100_000
            for name in links
        )

    wait_for("large packets to pass", has_carried, 90, 0.01)


@pytest.mark.parametrize(
    ("roles", "most_bytes", "ways", "options"),
    [
        (["bond"], 1420, "up down", {}),
        (["bond"], 1420, "down", {"rules": True}),
        (["bond"], 1280, "up", {"version": 6}),
        (["bond", "backup"], 1420, "down", {"version": 6, "rules": True}),
        (["bond", "backup"], 1100, "up down", {}),
        (["bond", "bond"], 1400, "up down", {}),
    ],
)
def test_a_link_that_drops_large_packets_carries_smaller_ones(new_world, roles, most_bytes, ways, options):
    world = new_world(roles, **options)
    [terminal], [host] = world.terminals, world.hosts
    bonded = [f"link{index}" for index, role in enumerate(roles) if role == "bond"]
    for link in bonded:
        drop_large(world, link, most_bytes, ways)
    world.start(0)
    wait_until_large_packets_pass(world, bonded[:1])
    assert re.findall(r"link0: .* at most (\d+) bytes", terminal.log.read_text())[-1] == str(
        1280 if most_bytes >= 1280 else 1024
    )
    terminal.stop()
    assert "mtu" not in host.run(f"ip -{world.version} route show table all")


def test_so_does_a_terminal_that_names_no_link(new_world):
    world = new_world(["bond"])
    edit(world.terminals[0], r"bond = .*", "")
    drop_large(world, "link0", 1420, "up down")
    world.start(0)
    wait_until_large_packets_pass(world, ["any"])


def test_an_outage_does_not_make_packets_smaller(new_world):
    world = new_world(["bond", "backup"])
    [terminal] = world.terminals
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    silence(world, "link0")
    until("a test to fail", lambda: terminal.links()["link0"]["reason"] == "no answer")
    silence(world, "link0", False)
    terminal.wait_for_links(link0="active", link1="standby")
    assert "advmss:1448" in world.hosts[0].run("ss -Hti state established src 172.16.0.2")


def test_a_link_that_keeps_failing_waits_while_a_sound_backup_carries(new_world):
    world = new_world(["bond", "backup"], settings={"retry-s": 3600})
    [terminal], [host] = world.terminals, world.hosts
    world.start(0)
    for _ in range(3):
        terminal.wait_for_links(link0="active", link1="standby")
        host.ip("link set link0 down")
        terminal.wait_for_links(link0="down", link1="active")
        host.ip("link set link0 up", "route add default via 172.16.0.1 metric 100")
    terminal.wait_for_links(link0="demoted", link1="active")
    assert terminal.links()["link0"]["reason"] == "it keeps failing"
    assert_only_carrier(world, "link1")
    silence(world, "link1")
    terminal.wait_for_links(link0="active", link1="down")
    world.exchange()


@pytest.mark.parametrize("verdict", ["drop", "reject with tcp reset"])
def test_refused_joins_are_named_and_tried_again(new_world, verdict):
    world = new_world(["bond", "backup"])
    [terminal] = world.terminals
    # The first four bits after the option's length are its subtype.
    middlebox(world, "joins", f"tcp flags syn tcp option @30,16,4 1 {verdict}", "input")
    world.start(0)
    until("the cause", lambda: "refuses joins" in (terminal.links()["link1"]["reason"] or ""))
    assert "link1 is joining: the hub, or" in problems(terminal)[1]["running"]["message"]
    world.hub_host.run("nft delete table inet joins")
    terminal.wait_for_links(link0="active", link1="standby")
    assert terminal.peer()["connections"] == 1 and not world.hosts[0].run("ss -Htn state syn-sent")


def test_a_link_that_the_agent_was_not_given_is_named(new_world):
    world = new_world(["bond", "backup"])
    [terminal], [host] = world.terminals, world.hosts
    running = Agent(host._popen([agent.ensure_built(), "link0"]), world.cleanup)
    world.start(0)
    until("the cause", lambda: "the agent has opened none" in (terminal.links()["link1"]["reason"] or ""))
    running.stop()
    terminal.wait_for_links(link0="active", link1="standby")


def test_mptcp_is_used_although_linux_has_seen_a_black_hole(new_world):
    world = new_world(["bond", "bond"])
    [terminal], [host] = world.terminals, world.hosts
    try:
        host.sysctl("mptcp/syn_retrans_before_tcp_fallback", 0)
    except FileNotFoundError:
        pytest.skip("this kernel does not look for black holes")
    middlebox(world, "hole", "tcp dport 5001 tcp option mptcp exists drop")
    world.hub_host.listen(socket.AF_INET)
    host.socket(socket.AF_INET).connect((HUB[4], 5001))
    assert re.search(r"MPTcpExtBlackhole +1 ", host.run("nstat -as"))
    world.start(0)
    terminal.wait_for_links(link0="active", link1="active")
    assert (terminal.peer()["transport"], host.sysctl("mptcp/blackhole_timeout")) == ("mptcp", "3600")


def test_a_link_that_drops_mptcps_syns_carries_plain_tcp(new_world):
    world = new_world(["bond"])
    [terminal] = world.terminals
    middlebox(world, "firewall", "tcp option mptcp exists drop")
    world.start(0)
    terminal.wait_for_links(link0="stripped")
    assert terminal.peer()["transport"] == "tcp"
    world.exchange()


def test_a_link_that_drops_mptcps_syns_joins_once_that_ends(new_world):
    world = new_world(["bond", "bond"])
    [terminal] = world.terminals
    middlebox(world, "firewall", 'iifname "t0link1" tcp option mptcp exists drop')
    world.start(0)
    terminal.wait_for_links(link0="active", link1="stripped")
    world.hub_host.run("nft delete table inet firewall")
    terminal.wait_for_links(link0="active", link1="active")
    assert (terminal.peer()["transport"], terminal.peer()["connections"]) == ("mptcp", 1)


def insert_modem(world, index):
    """It takes the terminal's place on that link, and has the same network behind its NAT as all of its make."""
    host, modem, name = world.hosts[0], Host(20 + index, None, world.cleanup), f"link{index}"
    there = f"netns /proc/{os.getpid()}/fd/{modem.namespace}"
    host.ip(f"link set {name} {there}", f"link add {name} up type veth peer lan {there}")
    host.ip(
        f"address add 192.168.8.2/24 dev {name}", f"route add default via 192.168.8.1 dev {name} metric {index + 1}"
    )
    modem.ip(f"link set {name} up", f"address add 172.16.{index}.2/24 dev {name}", "link set lan up")
    modem.ip("address add 192.168.8.1/24 dev lan", f"route add default via 172.16.{index}.1")
    modem.sysctl("ipv4/ip_forward", 1)
    modem.run("nft -f -", "table ip nat {\nchain out { type nat hook postrouting priority 100; masquerade; }\n}")


def test_two_modems_with_one_address_are_told_apart(new_world):
    world = new_world(["bond", "backup"])
    [terminal], [host] = world.terminals, world.hosts
    for index in (0, 1):
        insert_modem(world, index)
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    assert_only_carrier(world, "link0")
    for dead, alive in (("link0", "link1"), ("link1", "link0")):
        silence(world, dead)
        terminal.wait_for_links({dead: "down", alive: "active"})
        assert_only_carrier(world, alive)
        silence(world, dead, False)
        terminal.wait_for_links(link0="active", link1="standby")
    assert terminal.peer()["connections"] == 1

    host.sysctl("ipv4/conf/all/rp_filter", 1)
    until("the cause", lambda: "strict rp_filter" in (terminal.links()["link1"]["reason"] or ""))
