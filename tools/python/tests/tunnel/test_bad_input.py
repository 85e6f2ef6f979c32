"""Terminal t1 misbehaves in each way. It alone must suffer, with a message, while t0 stays connected."""

import contextlib
import os
import random
import socket
import ssl

import pytest
from support.agent_hosts import until
from support.tunnel_hosts import HUB_INSIDE, datagram, inside, report, tls_context

from scmptcp.tunnel.gateway import Gateway


@pytest.fixture
def world(new_world):
    made = new_world(["bond"], ["bond"], ["bond"], settings={"peer-timeout-s": 3})
    made.start(0)
    yield made
    made.exchange(0)
    assert (made.hub.peer("t0")["connections"], made.hub.peer("t0")["lastError"]) == (1, None)


def logs(gateway, text):
    until(f"the message {text!r}", lambda: text in gateway.log.read_text())


def test_a_wrong_key_is_refused_at_either_end(world, tmp_path):
    first, second = world.terminals[1:]
    stranger = Gateway(first.program, tmp_path, "stranger", first.enter)
    first.key.write_text(stranger.key.read_text())
    second.config.write_text(second.config.read_text().replace(world.hub.public_key, stranger.public_key))
    first.start()
    second.start()

    logs(world.hub, f"wrong key: {stranger.public_key} is not in the configuration")
    logs(first, "hub: not connected: wrong key: it does not accept ours")
    logs(second, f"hub: not connected: wrong key: {world.hub.public_key} is not in the configuration")
    assert [peer["connections"] for peer in world.hub.status()["peers"]] == [1, 0, 0]
    assert not first.peer()["connected"] and not second.peer()["connected"]


def test_only_tls_1_3_with_a_key_gets_in(world):
    world.dial(1).sendall(b"GET / HTTP/1.0\r\n\r\n")
    logs(world.hub, "no TLS 1.3 handshake of a gateway: http request")
    old = tls_context(world.terminals[1].key)
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    for context, cause in ((old, "unsupported protocol"), (tls_context(), "peer did not return a certificate")):
        with pytest.raises(OSError), context.wrap_socket(world.dial(1)) as connection:
            connection.recv(1)
        logs(world.hub, cause)
    assert world.hub.status()["counters"]["handshakesFailed"] == 3


def test_a_corrupt_stream_drops_its_peer(world):
    sound = datagram(inside(1), HUB_INSIDE[4], b"sound")
    receiver = world.udp(world.hub_host, HUB_INSIDE[4])
    for bad, cause in [
        (b"\x45\x00\x00\x13\x00\x00", "an impossible length, in what begins 45 00 00 13"),
        (b"\x45\x00\xff\xff\x00\x00", "an impossible length, in what begins 45 00 ff ff"),
        (b"\x60\x00\x00\x00\xff\xff", "an impossible length, in what begins 60"),
        (b"\x7fELF\x02\x01", "no IP packet, in what begins 7f"),
        (report()[:-1] + b"\x09", "a malformed report"),
    ]:
        world.impersonate(1).sendall(report() + sound + bad + sound)
        world.last_error(1, f"corrupt stream: {cause}")
        assert receiver.recv(100) == b"sound"
    assert world.hub.peer("t1")["counters"]["packetsReceived"] == 5

    tampered = world.impersonate(1)
    os.write(tampered.fileno(), b"\x17\x03\x03\x00\x40" + bytes(64))
    world.last_error(1, "corrupt stream: decryption failed")


def test_packets_pass_unchanged_wherever_reads_end_and_spoofed_ones_do_not(world):
    dice = random.Random(1)
    tap = world.hub_host.socket(socket.AF_PACKET, socket.SOCK_DGRAM, 0)
    tap.bind(("sctun0", 3))
    spoofed = [(inside(0), 4), ("10.9.9.9", 4), (inside(0, 6), 6), (f"::ffff:{inside(1)}", 6)]
    # They go to nobody, so that nothing answers.
    nobody = {4: "10.2.0.9", 6: "fd00:2::9"}
    sound = [datagram(inside(1, v), nobody[v], dice.randbytes(dice.randrange(1400))) for v in [4, 6] * 15]
    forged = [datagram(source, nobody[v], b"spoofed") for source, v in spoofed]
    stream = b"".join([report(), *forged, datagram(inside(1), "169.254.0.9", b"link-local"), *sound])
    connection = world.impersonate(1)
    while stream:
        count = dice.choice([1, 3, 700, 4000])
        connection.sendall(stream[:count])
        stream = stream[count:]

    arrived = []
    while len(arrived) < len(sound):
        packet, (_, _, kind, *_) = tap.recvfrom(2000)
        arrived += [packet] * (kind != socket.PACKET_OUTGOING)
    assert arrived == sound
    peer = world.hub.peer("t1")
    assert peer["connected"] and peer["counters"]["packetsSpoofed"] == len(spoofed)
    logs(world.hub, f"terminal t1: dropped a packet with a spoofed source: {inside(0)} is not in its prefixes")


def test_a_peer_that_stops_reading_or_falls_silent_is_dropped(world):
    deaf, silent = world.impersonate(1), world.impersonate(2)
    silent.sendall(report())
    sender = world.udp(world.hub_host, HUB_INSIDE[4])
    queued = []

    def is_dropped():
        with contextlib.suppress(OSError):
            deaf.sendall(report())
        for _ in range(100):
            sender.sendto(bytes(1400), (inside(1), 9))
        world.exchange(0)
        peer = world.hub.peer("t1")
        queued.append(peer["queue"]["bytes"])
        return peer["lastError"]

    until("the hub to give up", is_dropped)
    world.last_error(1, "it has stopped reading")
    world.last_error(2, "it has been silent for 3 s")
    assert 0 < max(queued) <= 4 << 20 and world.hub.peer("t1")["counters"]["packetsDropped"] > 0


def test_strangers_who_hold_handshakes_open_lock_nobody_out(world):
    patient = world.dial(2)
    for _ in range(300):
        world.dial(1).sendall(b"\x16")
    until("the surplus to be evicted", lambda: world.hub.status()["counters"]["handshakesEvicted"] == 301 - 256)
    with tls_context(world.terminals[2].key).wrap_socket(patient) as connection:
        connection.sendall(report())
        world.hub.wait_until_connected("t2")
    world.start(1)
    world.exchange(1)
    assert 0 < world.hub.log.read_text().count("handshakes are under way") < 30
