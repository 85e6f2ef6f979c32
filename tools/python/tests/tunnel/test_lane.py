"""Real gateways carry a call. Damaged datagrams in their thousands are the business of tunnel/test/lane_test.c."""

import random
import select
import socket
import time

import pytest
from support.agent_hosts import until
from support.tunnel_faults import counted, edit, middlebox, run, silence
from support.tunnel_hosts import HUB, HUB_INSIDE, inside

from scmptcp.tunnel.gateway import PORT

_ETH_P_IP, _IP_AND_UDP_BYTES = 0x800, 28


class Call:
    """50 small packets a second each way, for as long as a test waits for something."""

    def __init__(self, world, number=0):
        self.gateways = world.terminals[number], world.hub
        self.ends = [world.udp(world.hosts[number], inside(number)), world.udp(world.hub_host, HUB_INSIDE[4])]
        self.sent, self.came = 0, {end: [] for end in self.ends}

    def _listen(self):
        while ready := select.select(self.ends, [], [], 0)[0]:
            for end in ready:
                self.came[end].append(int(end.recv(1000)))

    def until(self, what, probe):
        def talk():
            for _ in range(8):
                for one, other in (self.ends, self.ends[::-1]):
                    one.sendto(b"%160d" % self.sent, other.getsockname())
                self.sent += 1
                time.sleep(0.02)
                self._listen()
            return probe()

        until(what, talk)

    def until_lanes(self, *states):
        self.until(f"lanes that are {states}", lambda: lanes(self.gateways[0]) == [*states])

    def until_first_by(self, link):
        def firsts():
            return [gateway.links()[link]["laneCopiesFirst"] for gateway in self.gateways]

        self.until("the hub to know the links", lambda: link in self.gateways[1].links())
        before = firsts()
        self.until(f"copies by {link}", lambda: all(now > then + 5 for now, then in zip(firsts(), before, strict=True)))

    def assert_whole(self):
        until("the last packets", lambda: self._listen() or all(len(got) >= self.sent for got in self.came.values()))
        assert all(sorted(got) == [*range(self.sent)] for got in self.came.values())


def lanes(gateway):
    return [link["lane"] for link in gateway.links().values()]


@pytest.mark.parametrize(("version", "listen"), [(4, "0.0.0.0"), (4, "[::]"), (6, "[::]")])
def test_a_call_loses_nothing_while_either_link_is_silent(new_world, version, listen):
    world = new_world(["bond", "bond", "backup"], version=version)
    # So that the hub must choose the address that it answers from.
    edit(world.hub, r"listen = .*", f"listen = {listen}")
    # So that the lane's own datagrams could be routed into the tunnel.
    edit(world.terminals[0], r"prefixes = .*", "prefixes = 0.0.0.0/0 ::/0")
    world.hosts[0].sysctl("ipv4/conf/all/rp_filter", 1)
    middlebox(world, "costly", f'iifname "t0link2" udp dport {PORT} counter')
    world.start(0)
    call = Call(world)
    for silent, other in (("link0", "link1"), ("link1", "link0")):
        call.until_lanes("active", "active", "off")
        silence(world, silent)
        call.until_first_by(other)
        silence(world, silent, False)
    call.assert_whole()
    assert counted(world.hub_host, "costly") == 0
    assert "Lane: " in run(world.hub, "status").stdout


def test_a_call_passes_a_nat_that_forgets_and_takes_the_stream_where_udp_is_barred(new_world):
    world = new_world(["bond"])
    [host] = world.hosts

    def translate(port):
        rules = f"udp dport {PORT} udp sport set {port}", f"udp sport {PORT} udp dport {port} udp dport set {own}"
        chains = [
            f"chain {hook} {{ type filter hook {hook} priority 0; {rule}; }}\n"
            for hook, rule in zip(("output", "prerouting"), rules, strict=True)
        ]
        host.run("nft -f -", f"flush ruleset\ntable inet nat {{\n{''.join(chains)}}}")

    world.start(0)
    call = Call(world)
    call.until_first_by("link0")
    own = host.run("ss -Hun").split()[2].rpartition(":")[2]
    for port in (1001, 1002):
        translate(port)
        call.until_first_by("link0")
    # The notes pass at first, so that the lane cannot be given up before it has lost one of the call's packets.
    middlebox(world, "firewall", f"udp dport {PORT} meta length > 200 drop")
    call.until("a packet to be resent", lambda: world.terminals[0].peer()["counters"]["lanePacketsResent"])
    world.hub_host.run(f"nft add rule inet firewall in udp dport {PORT} drop")
    host.run("nft flush ruleset")
    call.until_lanes("unanswered")
    call.assert_whole()
    world.hub_host.run("nft delete table inet firewall")
    call.until_first_by("link0")
    call.assert_whole()


def test_the_lane_keeps_inside_wireguard(new_world):
    world = new_world(["bond", "bond"])
    middlebox(world, "bare", f'iifname "t0link*" udp dport {PORT} counter')
    with world.tunnel.wireguard("t0"), world.tunnel:
        call = Call(world)
        call.until_lanes("active", "active")
        call.assert_whole()
    assert counted(world.hub_host, "bare") == 0


@pytest.mark.parametrize("without", [0, 1])
def test_either_end_may_do_without_a_lane(new_world, without):
    world = new_world(["bond"])
    edit((world.hub, *world.terminals)[without], r"^key = ", "lane = no\nwhole-flows = no\nkey = ")
    middlebox(world, "datagrams", f"udp dport {PORT} counter")
    world.start(0)
    call = Call(world)
    call.until("a while", lambda: call.sent > 20)
    call.assert_whole()
    assert counted(world.hub_host, "datagrams") == 0 and not world.hub.peer()["lane"]


def test_bad_datagrams_and_spoofed_sources_are_dropped_and_counted(new_world):
    world = new_world(["bond"], ["bond"], settings={"lane-dscp": "AF41", "lane-ports": "9"})
    tap = world.hub_host.socket(socket.AF_PACKET, socket.SOCK_DGRAM, 0)
    tap.bind(("t1link0", _ETH_P_IP))
    world.start(0, 1)
    call = Call(world)
    call.until_first_by("link0")

    def counters():
        return {**world.hub.status()["counters"], **world.hub.peer("t1")["counters"]}

    world.hosts[1].ip("address add 10.9.9.9 dev lo")
    spoofer = world.udp(world.hosts[1], "10.9.9.9")
    until("the lane", lambda: spoofer.sendto(b"x", (HUB_INSIDE[4], 9)) and counters()["lanePacketsReceived"])
    assert counters()["packetsSpoofed"] > 0 and counters()["packetsReceived"] == 0

    while (seen := tap.recv(2000))[9] != socket.IPPROTO_UDP or seen[_IP_AND_UDP_BYTES + 8] != 23:
        pass
    sound, dice = seen[_IP_AND_UDP_BYTES:], random.Random(1)
    stranger = world.hosts[1].socket(socket.AF_INET, socket.SOCK_DGRAM, 0)
    kinds = ("datagramsUnknown", "datagramsRejected", "datagramsFlooding", "datagramsOverflowed")
    before = sum(counters()[kind] for kind in kinds)
    for _ in range(400):
        for bad in (sound, sound[: dice.randrange(len(sound))], sound[:21] + dice.randbytes(2000), dice.randbytes(80)):
            stranger.sendto(bad, (HUB[4], PORT))
    call.until("all to be counted", lambda: sum(map(counters().get, kinds)) >= before + 1600)
    assert all(counters()[kind] for kind in kinds[:3])
    call.until_first_by("link0")
    call.assert_whole()
    assert [peer["connections"] for peer in world.hub.status()["peers"]] == [1, 1]
