"""A hub by name, a backup hub, prefixes that bypass the tunnel, and metrics."""

import contextlib
import re
import socket
import struct
import subprocess

import pytest
from support import prometheus
from support.agent_hosts import until
from support.tunnel_faults import edit, kill, middlebox, problems, run, silence
from support.tunnel_hosts import HUB, HUB_INSIDE, report
from support.tunnel_names import NameServer, give_resolver
from support.tunnel_site import LAN_HOST, Site

from scmptcp.tunnel.gateway import PORT, Gateway

NAME = "hub.example.test"


def by_name(world, name_server, hosts=""):
    [terminal] = world.terminals
    edit(terminal, r"endpoint = .*", f"endpoint = {NAME}")
    edit(terminal, r"prefixes = .*", "prefixes = 0.0.0.0/0 ::/0")
    give_resolver(terminal, name_server, hosts)
    return terminal


@pytest.mark.parametrize(
    ("version", "server", "moved"), [(4, "192.0.2.53", "192.0.2.7"), (6, "2001:db8::53", "2001:db8::7")]
)
def test_a_name_is_looked_up_past_the_tunnel_and_followed_when_it_moves(new_world, version, server, moved):
    world = new_world(["bond", "bond"], version=version)
    world.hub_host.ip(f"address add {server} dev lo nodad", f"address add {moved} dev lo")
    names = NameServer(world.hub_host, server, {NAME: [HUB[version]]})
    terminal = by_name(world, server)
    world.start(0)
    assert HUB[version] in terminal.peer()["endpoint"] and "endpoint" not in problems(terminal)[1]
    assert run(terminal, "reload").returncode == 0 and "need a restart" not in terminal.log.read_text()

    names.addresses[NAME] = [moved]
    world.hub.stop()
    edit(world.hub, r"listen = .*", f"listen = {moved}")
    world.start(0)
    terminal.wait_for_links(link0="active", link1="active")
    world.exchange()
    assert moved in terminal.peer()["endpoint"] and set(names.asked) == {NAME}


def test_an_outage_of_the_links_does_not_count_against_the_hubs_address(new_world):
    world = new_world(["bond"], settings={"peer-timeout-s": "120"})
    world.hub_host.ip("address add 192.0.2.7 dev lo")
    edit(world.hub, r"listen = .*", "listen = 0.0.0.0")
    NameServer(world.hub_host, HUB[4], {NAME: [HUB[4], "192.0.2.7"]})
    terminal, attempts = by_name(world, HUB[4]), set()
    world.start(0)
    before = terminal.peer()["endpoint"]

    def has_failed_twice():
        attempts.update(line.split()[2] for line in world.hosts[0].run("ss -Htn state syn-sent").splitlines())
        return len(attempts) > 2

    silence(world, "link0")
    # So that the old subflow stays dead.
    port = world.hosts[0].run("ss -Htn state established").split()[2].rpartition(":")[2]
    middlebox(world, "forgetful", f"tcp sport {port} drop", "input")
    until("two tests of the link to fail", has_failed_twice)
    silence(world, "link0", False)
    until("a new connection", lambda: terminal.peer()["connections"] == 2 and terminal.peer()["connected"])
    assert terminal.peer()["endpoint"] == before


def test_a_modem_is_asked_when_the_hosts_name_server_is_behind_the_hub(new_world):
    world = new_world(["bond"])
    names = NameServer(world.hub_host, "172.16.0.1", {})
    terminal = by_name(world, "192.0.2.1")
    terminal.start()
    until("a reason", lambda: names.asked and "look" in terminal.links()["link0"]["reason"])
    terminal.stop()
    names.addresses[NAME] = [HUB[4]]
    world.start(0)


def test_the_hosts_file_comes_first(new_world):
    world = new_world(["bond"])
    names = NameServer(world.hub_host, HUB[4], {})
    by_name(world, HUB[4], f"{HUB[4]} {NAME}\n")
    world.start(0)
    assert not names.asked


def test_a_backup_hub_with_its_own_key_takes_over_and_gives_back(new_world):
    world = new_world(["bond", "bond"])
    [terminal] = world.terminals
    second = Gateway(terminal.program, terminal.config.parent, "second", world.hub.enter)
    world.cleanup.callback(second.stop)
    # In the first one's namespace, so it must leave the routes alone.
    own = world.hub.config.read_text().replace("hub.key", "second.key").replace(f":{PORT}", ":7500")
    second.config.write_text("device = sctun1\nroutes = no\n" + re.sub(r"addresses = .*", "", own))
    edit(terminal, r"\[hub\]", f"[backup-hub]\nendpoint = {HUB[4]}:7500\npublic-key = {second.public_key}\n[hub]")
    second.start()
    world.start(0)
    assert not terminal.peer()["onBackupHub"]

    kill(world.hub)
    second.wait_until_connected()
    terminal.wait_for_links(link0="active", link1="active")
    world.udp(world.hosts[0], "10.1.0.1").sendto(b"x", (HUB_INSIDE[4], 9))
    until("a packet", lambda: second.peer()["counters"]["packetsReceived"])
    assert run(terminal, "reload").returncode == 0
    assert "backup hub" in problems(terminal)[1]["running"]["message"] and terminal.peer()["connections"] == 2

    world.hub.start()
    second.stop()
    until("the first hub", lambda: terminal.peer()["connections"] == 3 and not terminal.peer()["onBackupHub"])
    world.exchange()


@pytest.mark.parametrize(
    ("version", "prefixes", "bypass", "within", "beside"),
    [
        (4, "0.0.0.0/0", "203.0.113.0/25", "203.0.113.127", "203.0.113.128"),
        (4, "10.2.0.0/24", "10.2.0.128/25", "10.2.0.128", "10.2.0.127"),
        (6, "::/0", "2001:db8:7::/64", "2001:db8:7::1", "2001:db8:7:1::1"),
    ],
)
def test_exactly_the_named_prefixes_bypass_the_tunnel(new_world, version, prefixes, bypass, within, beside):
    site = Site(new_world(["bond", "bond"], version=version))
    world, terminal = site.world, site.terminal
    edit(terminal, r"prefixes = .*", f"prefixes = {prefixes}")
    closed = terminal.config.read_text()
    terminal.config.write_text(f"bypass = {bypass}\n{closed}")
    world.hub_host.ip(f"address add {within} dev lo")

    def way(address, whose=f"from {LAN_HOST[version]} iif lan"):
        command = [*terminal.enter, "ip", "route", "get", address, *whose.split()]
        found = re.search(r"dev (\w+)", subprocess.run(command, capture_output=True, text=True).stdout)
        return found and found[1]

    assert run(terminal, "guard").returncode == 0 and (way(within), way(beside)) == ("link0", None)
    world.start(0)
    assert [way(within), way(beside), way(within, ""), way(beside, "")] == ["link0", "sctun0"] * 2
    world.udp(site.lan, LAN_HOST[version]).sendto(b"x", world.udp(world.hub_host, within).getsockname())
    assert world.udp(world.hub_host, within).recv(1) == b"x" and not site.leaks()
    assert terminal.peer()["counters"]["packetsSent"] == 1

    site.host.run(f"ip -{version} route del default dev link0")
    until("the other link", lambda: way(within) == "link1")
    kill(terminal)
    assert (way(within), way(beside)) == ("link1", None)
    terminal.config.write_text(closed)
    assert run(terminal, "guard").returncode == 0 and not way(within)
    assert run(terminal, "release").returncode == 0 and "table 7414" not in site.host.run("ip route show table all")


def connect(host):
    client = host.socket(socket.AF_INET, protocol=0)
    client.connect(("127.0.0.1", 7401))
    return client


def ask(host, request=b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"):
    with connect(host) as client, client.makefile("rb") as answer:
        client.sendall(request)
        return answer.read().decode()


def scrape(host):
    head, _, text = ask(host).partition("\r\n\r\n")
    assert head.startswith("HTTP/1.1 200") and f"Content-Length: {len(text)}\r" in head
    subprocess.run([prometheus.program("promtool"), "check", "metrics"], input=text, text=True, check=True)
    samples = [line.removeprefix("scmptcp_tunnel_").rpartition(" ") for line in text.splitlines() if line[0] != "#"]
    assert len({name for name, _, _ in samples}) == len(samples)
    return {name: float(value) for name, _, value in samples}


def test_metrics_agree_with_the_status_whatever_other_clients_do(new_world):
    world = new_world(["bond", "backup"], ["bond"], settings={"metrics": "yes"})
    terminal, host = world.terminals[0], world.hosts[0]
    edit(terminal, r"\[hub\]", "state-folder = state\n[link link1]\nquota = 2 GB\n[hub]")
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    assert host.run("ss -Htln").split()[3] == "127.0.0.1:7401"
    for _ in range(12):
        connect(host).sendall(b"GET /met")
    for request, status in ((b"GET / HTTP/1.0\n\n", 404), (b"PUT /metrics HTTP/1.0\n\n", 405), (bytes(4096), 431)):
        assert ask(host, request).startswith(f"HTTP/1.1 {status}")
    world.exchange()
    found = scrape(host)
    assert found['peer_packets_sent_total{peer="hub"}'] == terminal.peer()["counters"]["packetsSent"] == 1
    assert found['link_quota_bytes{peer="hub",link="link1"}'] == 2e9
    assert found['link_state{peer="hub",link="link1",role="backup",state="standby"}'] == 1
    assert found['peer_lane_packets_sent_total{peer="hub"}'] == 0

    # Two links with one name, which would end its label.
    links = (b'a"}\\'.ljust(16, b"\0") + bytes(43)) * 2
    with contextlib.closing(world.impersonate(1)) as other:
        other.sendall(report()[:2] + struct.pack("!HQBB", 14 + len(links), 0, 0, 2) + links)
        until("the links", lambda: world.hub.links("t1"))
        assert r'link_subflows{peer="t1",link="a\"}\\"}' in scrape(world.hub_host)
