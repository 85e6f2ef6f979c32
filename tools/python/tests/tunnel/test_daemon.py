"""Real gateways on quick links. Rates, delays and losses are the lab's."""

import json
import re
import signal
import socket
from pathlib import Path

import pytest
from support.agent_hosts import Agent, until
from support.agent_product import process_status
from support.tunnel_faults import assert_only_carrier, edit, kill, middlebox, problems, run, silence
from support.tunnel_hosts import inside

from scmptcp import agent
from scmptcp.errors import LauncherError

CAP_NET_ADMIN = 1 << 12


def reload(gateway, text, message, times=1):
    gateway.config.write_text(text)
    gateway.process.send_signal(signal.SIGHUP)
    until(message, lambda: gateway.log.read_text().count(message) >= times)


@pytest.mark.parametrize("version", [4, 6])
def test_one_hub_serves_terminals_in_both_families(new_world, version):
    world = new_world(["bond", "bond"], ["bond"], version=version, settings={"mtu": 9000})
    world.start(0, 1)
    world.terminals[0].wait_for_links(link0="active", link1="active")
    for number in (0, 1):
        for inner in (4, 6):
            for size in (1, 8900, 20_000):
                world.exchange(number, inner, size)
    assert [(peer["transport"], peer["subflows"]) for peer in world.hub.status()["peers"]] == [
        ("mptcp", 2),
        ("mptcp", 1),
    ]
    until("the hub to know the links", lambda: [k["state"] for k in world.hub.links("t0").values()] == ["active"] * 2)
    for gateway in (world.hub, world.terminals[0]):
        assert re.search(r"link1 +bond +active +\d+\.\d\d +\d+\.\d\d +\d+\.\d\n", run(gateway, "status").stdout)
        assert int(process_status(gateway.process.pid)["CapPrm"], 16) == CAP_NET_ADMIN


def test_a_backup_carries_only_while_the_first_link_is_silent(new_world):
    world = new_world(["backup", "bond"])
    [terminal] = world.terminals
    # So that the hub must find its IPv4 subflows by their mapped addresses.
    edit(world.hub, r"listen = .*", "listen = [::]")
    world.start(0)
    terminal.wait_for_links(link0="standby", link1="active")
    assert_only_carrier(world, "link1")
    # Twice, because the second time it is a join that dies, and no longer the connection's first subflow.
    for _ in range(2):
        silence(world, "link1")
        world.exchange()
        terminal.wait_for_links(link0="active", link1="down")
        assert_only_carrier(world, "link0")
        until("the hub to end its dead subflow", lambda: world.hub.peer()["subflows"] == 1)
        silence(world, "link1", False)
        terminal.wait_for_links(link0="standby", link1="active")
        assert_only_carrier(world, "link1")
    assert terminal.peer()["connections"] == 1


def test_beside_the_agent_roles_hold_and_the_kernels_endpoints_are_left_alone(new_world):
    world = new_world(["bond", "backup"])
    [terminal], [host] = world.terminals, world.hosts
    Agent(host._popen([agent.ensure_built(), "link0", "link1"]), world.cleanup)
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    assert_only_carrier(world, "link0")
    assert terminal.status()["pathManager"] == "agent" and host.run("ip mptcp endpoint") == ""
    silence(world, "link0")
    world.exchange()
    terminal.wait_for_links(link0="down", link1="active")
    silence(world, "link0", False)
    terminal.wait_for_links(link0="active", link1="standby")
    assert_only_carrier(world, "link0")


def test_a_terminal_finds_a_hub_that_is_late_or_was_killed(new_world):
    world = new_world(["bond", "bond"])
    [terminal] = world.terminals
    terminal.start()
    until("a refusal", lambda: terminal.links()["link0"]["reason"] == "Connection refused")
    world.start(0)
    kill(world.hub)
    world.start()
    until("a second connection", lambda: terminal.peer()["connections"] == 2)
    terminal.wait_for_links(link0="active", link1="active")
    world.exchange()


def test_without_mptcp_it_says_so_and_carries_on_by_plain_tcp(new_world):
    world = new_world(["bond", "backup"])
    [terminal] = world.terminals
    middlebox(world, "middlebox", "reset tcp option mptcp")
    world.start(0)
    terminal.wait_for_links(link0="stripped", link1="stripped")
    world.exchange()
    assert terminal.peer()["transport"] == "tcp" and terminal.links()["link0"]["subflows"] == 1
    assert "link link0: stripped: connections fall back to plain TCP" in terminal.log.read_text()

    world.hosts[0].ip("link set link0 down")
    until("the backup to take over", lambda: terminal.links()["link1"]["subflows"] == 1)
    world.exchange()


@pytest.mark.parametrize(("verdict", "failures"), [("reject with tcp reset", 3), ("drop", 1)])
def test_a_proxy_that_answers_for_the_hub_does_not_displace_a_working_backup(new_world, verdict, failures):
    world = new_world(["bond", "backup"])
    [terminal], [host] = world.terminals, world.hosts
    host.ip("link set link0 down")
    world.start(0)
    middlebox(world, "proxy", 'iifname "t0link0" reset tcp option mptcp', "input")
    middlebox(world, "outage", f'iifname "t0link0" tcp flags psh {verdict}', "input")
    host.ip("link set link0 up", "route add default via 172.16.0.1 metric 100")

    def has_failed_enough():
        world.exchange()
        return terminal.status()["counters"]["handshakesFailed"] >= failures

    until("handshakes to fail", has_failed_enough)
    terminal.wait_for_links(link0="down", link1="active")
    assert terminal.peer()["connections"] == 1

    world.hub_host.run("nft delete table inet outage")
    until("the preferred link to take over", lambda: terminal.links()["link0"]["subflows"] == 1)
    assert (terminal.peer()["connections"], terminal.peer()["transport"]) == (2, "tcp")
    world.exchange()


def test_plain_tcp_gives_way_to_a_link_that_passes_mptcp(new_world):
    world = new_world(["bond", "bond", "bond"])
    [terminal] = world.terminals
    middlebox(world, "middlebox", 'iifname "t0link0" reset tcp option mptcp')
    world.hosts[0].ip("link set link1 down", "link set link2 down")
    world.start(0)
    assert terminal.peer()["transport"] == "tcp"
    for i in (1, 2):
        world.hosts[0].ip(f"link set link{i} up", f"route add default via 172.16.{i}.1 metric {100 + i}")
    terminal.wait_for_links(link0="stripped", link1="active", link2="active")
    assert [terminal.peer()[field] for field in ("transport", "subflows", "connections")] == ["mptcp", 2, 2]
    world.exchange()


def test_a_link_that_returns_as_plain_tcp_does_not_keep_the_others_out(new_world):
    world = new_world(["bond", "bond"])
    [terminal] = world.terminals
    world.start(0)
    terminal.wait_for_links(link0="active", link1="active")
    port = world.hosts[0].run("ss -Htn state established src 172.16.0.2").split()[2].rpartition(":")[2]
    for link in ("link0", "link1"):
        silence(world, link)
    middlebox(world, "proxy", 'iifname "t0link0" reset tcp option mptcp', "input")
    # So that the old subflow stays dead.
    world.hub_host.run(f"nft add rule inet proxy in tcp sport {port} drop")
    silence(world, "link0", False)
    until("plain TCP", lambda: terminal.peer()["transport"] == "tcp")

    silence(world, "link1", False)
    terminal.wait_for_links(link0="stripped", link1="active")
    world.exchange()


def test_the_host_is_left_as_it_was_found(new_world):
    world = new_world(["bond", "backup"])
    [terminal], [host] = world.terminals, world.hosts
    edit(terminal, r"prefixes = .*", "prefixes = 0.0.0.0/0 fd00:2::/48")
    host.ip("mptcp limits set subflows 0", "mptcp endpoint add 172.16.1.2 id 7 subflow dev link1")

    def footprint():
        shown = ("mptcp limits", "mptcp endpoint", "-4 route show table all", "-6 route", "-4 rule", "-brief link")
        return [host.sysctl("mptcp/pm_type"), *(each.run(f"ip {what}") for each in world.ends for what in shown)]

    before = footprint()
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    assert footprint()[:3] == before[:3]
    second = run(terminal, "run")
    assert second.returncode == 1 and "another gateway is running on the device sctun0" in second.stderr
    assert "a gateway is running on the device sctun0" in run(terminal, "release").stderr
    kill(terminal)
    assert footprint()[:3] == before[:3]
    world.hub.stop()
    assert [run(each, "release").returncode for each in (terminal, world.hub)] == [0, 0]
    assert footprint() == before
    absent = run(terminal, "status", "--json")
    assert (absent.returncode, json.loads(absent.stdout)["ok"]) == (1, False)


def test_a_default_route_into_the_tunnel_leaves_the_subflows_outside(new_world):
    world = new_world(["bond", "bond"])
    [terminal] = world.terminals
    edit(terminal, r"prefixes = .*", "prefixes = 0.0.0.0/0 ::/0")
    world.start(0)
    terminal.wait_for_links(link0="active", link1="active")
    for version in (4, 6):
        world.exchange(version=version)
    assert world.hub.peer()["counters"]["packetsSpoofed"] == 0


def test_a_hub_takes_new_terminals_and_drops_revoked_ones_without_a_restart(new_world):
    world = new_world(["bond"], ["bond"], ["bond"])
    own, *sections = world.hub.config.read_text().split("\n\n")
    world.hub.config.write_text("\n".join([own, *sections[:2]]))
    world.start(0, 1)
    reload(world.hub, "mistake", "the earlier configuration stays")
    world.hub_host.ip("route add 10.1.2.0/24 dev lo")
    changed = "\n".join([own, sections[2], sections[0]])
    reload(world.hub, changed, "t1: disconnected: its key is no longer in the configuration")
    until("a complaint", lambda: "10.1.2.0/24 to the device: it has a route already" in world.hub.log.read_text())
    world.hub_host.ip("route del 10.1.2.0/24 dev lo")
    reload(world.hub, changed, "read again", times=2)
    world.start(2)
    for number in (0, 2):
        world.exchange(number)
    assert {peer["name"]: peer["connections"] for peer in world.hub.status()["peers"]} == {"t0": 1, "t2": 1}
    with pytest.raises(OSError, match="unreachable"):
        world.hub_host.socket(socket.AF_INET, socket.SOCK_DGRAM, 0).connect((inside(1), 9))


def test_the_reload_command_fails_unless_the_file_has_taken_effect(new_world):
    world = new_world(["bond"], ["bond"])
    world.start(0)
    own, first, second = world.hub.config.read_text().split("\n\n")

    def outcome(text):
        world.hub.config.write_text(text)
        done = run(world.hub, "reload")
        status = json.loads(world.hub_host.run(f"{world.hub.program} status --json --device sctun0"))
        assert (status["reloadError"] or "") in done.stderr and bool(status["reloadError"]) == bool(done.returncode)
        return done.returncode, [peer["name"] for peer in status["peers"]]

    assert outcome(f"{own}\n{second}\nmistake") == (2, ["t0", "t1"])
    # Only the running hub can know what is wrong with this one.
    assert outcome(world.terminals[0].config.read_text()) == (1, ["t0", "t1"])
    assert "needs a restart" in problems(world.hub)[1]["running"]["message"]
    assert outcome(f"{own}\n{second}") == (0, ["t1"])
    assert outcome(f"{own}\n{first}") == (0, ["t0"])


def test_a_reload_does_not_route_the_tunnel_into_itself(new_world):
    world = new_world(["bond"])
    [terminal] = world.terminals
    named = terminal.config.read_text()
    terminal.config.write_text(re.sub(r"bond = .*\n", "", named))
    world.start(0)
    # Sound as a file, but the links are named only from the next start.
    reload(terminal, re.sub(r"prefixes = .*", "prefixes = 0.0.0.0/0", named), "the earlier configuration stays")
    world.exchange()


def test_check_names_what_is_wrong_with_the_host(new_world):
    world = new_world(["bond", "bond", "backup"])
    [terminal], [host] = world.terminals, world.hosts
    host.sysctl("ipv4/ip_forward", 1)
    host.sysctl("ipv6/conf/all/forwarding", 1)
    until("a clean check", lambda: problems(terminal) == (0, {}))
    host.ip("route add default via 172.16.0.1 table 9", "rule add from 172.16.1.2 table 9", "link del link2")
    host.sysctl("ipv4/ip_forward", 0)
    host.sysctl("mptcp/enabled", 0)
    terminal.key.chmod(0o644)
    status, found = problems(terminal)
    assert status == 1 and set(found) == {"key", "mptcp", "forwarding", "links", "source-routing"}
    assert "172.16.1.2 leave by link0 instead of link1" in found["source-routing"]["message"]
    assert found["links"]["message"] == "link2 cannot be used: there is no such interface."
    host.ip("route del default via 172.16.1.1")
    assert "link1 has no route to 192.0.2.1" in problems(terminal)[1]["source-routing"]["message"]


def test_the_advice_to_forward_ipv6_keeps_router_advertisements(new_world):
    world = new_world(["bond", "bond"], version=6)
    [terminal], [host] = world.terminals, world.hosts
    host.sysctl("ipv4/ip_forward", 1)
    # As a network manager that hears them itself sets it.
    host.sysctl("ipv6/conf/link1/accept_ra", 0)
    for forwarding in (0, 1):
        host.sysctl("ipv6/conf/link0/accept_ra", 1)
        host.sysctl("ipv6/conf/all/forwarding", forwarding)
        host.run(problems(terminal)[1]["forwarding"]["remedy"].split("'")[1])
        names = ("link0/accept_ra", "link1/accept_ra", "all/forwarding")
        assert [host.sysctl(f"ipv6/conf/{name}") for name in names] == ["2", "0", "1"]
        assert "forwarding" not in problems(terminal)[1]


@pytest.mark.parametrize(
    ("version", "network", "link_mtu", "mtu", "rules"),
    # In the last, IPv6's least MTU leaves no room for WireGuard's headers.
    [(4, "10.99.0.0/28", 1400, 1340, False), (6, "fd99::/64", 1400, 1320, True), (6, "fd99::/64", 1300, 1280, False)],
)
def test_wireguard_under_one_link_hides_mptcp_from_it(new_world, version, network, link_mtu, mtu, rules):
    world = new_world(["bond", "bond"], version=version, rules=rules)
    [terminal], [host] = world.terminals, world.hosts
    host.ip(f"link set link1 mtu {link_mtu}")
    world.hub_host.ip(f"link set t0link1 mtu {link_mtu}")
    middlebox(world, "middlebox", 'iifname "t0link1" reset tcp option mptcp')
    before = host.run(f"ip -{version} rule")
    until("the links", lambda: "cannot be used" not in run(terminal, "check").stdout)

    with world.tunnel.wireguard("t0", "link1", network=network) as names:
        assert names == {"link1": "wg-link1"} and f"mtu {mtu} " in host.run("ip link show wg-link1")
        files = list(Path(terminal.config.with_suffix(".wireguard")).iterdir())
        assert [file.stat().st_mode & 0o777 for file in files] == [0o600] * 2
        with world.tunnel:
            terminal.wait_for_links({"link0": "active", "wg-link1": "active"})
            silence(world, "link0")
            world.exchange()
            # Its own packets must not have taken the other link, which has the default route.
            terminal.wait_for_links({"link0": "down", "wg-link1": "active"})
    run(terminal, "release")
    assert host.run(f"ip -{version} rule") == before
    with pytest.raises(LauncherError, match="'link7' is not one of the configuration's links"):
        terminal.ask("wireguard", "--name", "t0", "--network", network, "--output", terminal.log.parent, "link7")


def test_a_link_may_change_its_address(new_world):
    world = new_world(["bond", "backup"])
    [terminal], [host] = world.terminals, world.hosts
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    host.ip(
        "address flush dev link0",
        "address add 172.16.0.9/24 dev link0",
        "route add default via 172.16.0.1 metric 100",
    )
    until("a subflow from there", lambda: "172.16.0.9" in world.hub_host.run("ss -Htn state established"))
    terminal.wait_for_links(link0="active", link1="standby")
    assert_only_carrier(world, "link0")
    assert terminal.peer()["connections"] == 1
