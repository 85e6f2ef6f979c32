"""The BPF filters, byte by byte. Frames from a packet socket pass through them with their checksums complete."""

import itertools
import os
import select
import socket
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import agent_frames as frames
from support.agent_frames import ACK, MP_CAPABLE, MSS, NOP, SYN, Segment, mp_join, open_more, path_info
from support.agent_hosts import IFF_TUN, PORT, TIMEOUT_S

ETH_P_ALL = 3
# No host has these addresses, so TCP never answers.
SYN4 = Segment("10.9.0.1", "10.9.0.2", 40000, PORT, seq=0xFFFFFFFF, options=MSS + MP_CAPABLE)
SYN6 = replace(SYN4, src="fd09::1", dst="fd09::2")
seeded = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def next_tcp(fd, link_header=lambda packet: b""):
    while select.select([fd], [], [], TIMEOUT_S)[0]:
        packet = os.read(fd, 2048)
        if frames.parse(frame := link_header(packet) + packet):
            return frame
    raise AssertionError("no TCP segment came")


@pytest.fixture
def send(host):
    """Sends a frame out of the host's tap, and returns it as it left."""
    sender = host.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)

    def through(frame):
        with host.inside():
            sender.sendto(frame, ("eth0", int.from_bytes(frame[12:14])))
        return next_tcp(host.taps["eth0"])

    return through


def answer(syn, options):
    return Segment(syn.dst, syn.src, syn.dport, syn.sport, 1, (syn.seq + 1) % 2**32, SYN | ACK, options)


@pytest.mark.parametrize("syn", [SYN4, SYN6, replace(SYN4, ip_options=4 * NOP)], ids=["ipv4", "ipv6", "ip-options"])
@pytest.mark.parametrize(("option", "path_id"), [(MP_CAPABLE, 1), (mp_join(9), 2)], ids=["capable", "join"])
def test_path_info_is_appended_and_nothing_else_changes(host, send, syn, option, path_id):
    host.start_agent(7)
    syn = replace(syn, options=MSS + option)
    assert send(syn.frame()) == syn.plus(bytes.fromhex(f"1e05f0{path_id:02x}07010101")).frame()


@pytest.mark.parametrize(
    ("segment", "counter"),
    [
        (SYN4.plus(28 * NOP), "syns_without_room"),
        (replace(SYN6, data=b"hello"), "syns_with_data"),
        (replace(SYN4, options=MSS), "syns_other"),
        (replace(SYN4, options=bytes.fromhex("1e0c0081") + bytes(range(8))), "syns_other"),
        (SYN4.plus(path_info(3, 4)), "syns_other"),
        (SYN4.plus(bytes(4)), "syns_other"),
        (SYN4.plus(bytes.fromhex("08000000")), "syns_other"),
        (SYN4.plus(bytes.fromhex("0101080a")), "syns_other"),
        (replace(SYN4, flags=SYN | ACK), None),
        (replace(SYN4, flags=ACK), None),
    ],
    ids=["full", "data", "plain-tcp", "version-0", "marked", "end-of-list", "zero-length", "overrun", "syn-ack", "ack"],
)
def test_other_segments_leave_untouched(host, send, segment, counter):
    agent = host.start_agent()
    assert send(segment.frame()) == segment.frame()
    assert {name: value for name, value in agent.counters().items() if value} == ({counter: 1} if counter else {})


def test_a_fragment_leaves_untouched(host, send):
    host.start_agent()
    fragment = bytearray(SYN4.frame())
    fragment[20] = 0x20
    assert send(fragment) == fragment


def test_a_forwarded_syn_leaves_untouched(host):
    inner = host.add_tap()
    host.run("ip link set eth1 address 02:00:00:00:00:02")
    host.run("ip route add 10.9.0.2 dev eth0")
    host.run("ip neighbour add 10.9.0.2 lladdr 02:00:00:00:00:09 dev eth0")
    host.sysctl("ipv4/ip_forward", 1)
    host.start_agent()
    os.write(inner, SYN4.frame())
    assert frames.parse(next_tcp(host.taps["eth0"])).options == SYN4.options


def start_connecting(host, ipv6):
    client = host.socket(socket.AF_INET6 if ipv6 else socket.AF_INET)
    client.setblocking(False)
    client.connect_ex(("fd00::99" if ipv6 else "10.0.0.99", PORT))


@pytest.mark.parametrize("ipv6", [False, True])
def test_with_checksum_offload_the_device_is_handed_the_right_partial_sum(new_host, ipv6):
    host = new_host()
    host.run("ip link add eth0 arp off type veth peer name far")
    host.run("ip link set far up")
    host.configure("eth0", 0)
    capture = host.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
    with host.inside():
        capture.bind(("far", ETH_P_ALL))
    host.start_agent(interfaces=["eth0"])
    start_connecting(host, ipv6)
    frame = next_tcp(capture.fileno())
    syn = frames.parse(frame)
    assert syn.options.endswith(path_info(1, 5))
    checksum_at = len(frame) - len(syn.options) - 4
    assert int.from_bytes(frame[checksum_at : checksum_at + 2]) == frames.ones_sum(syn.pseudo_header())


@pytest.mark.parametrize("ipv6", [False, True])
def test_an_interface_without_ethernet_works_too(new_host, ipv6):
    host = new_host()
    tun = host.add_tap(IFF_TUN)
    agent = host.start_agent()
    start_connecting(host, ipv6)
    frame = next_tcp(tun, lambda packet: bytes(12) + (b"\x08\x00" if packet[0] >> 4 == 4 else b"\x86\xdd"))
    syn = frames.parse(frame)
    assert syn.options.endswith(path_info(1, 5)) and frames.checksums_valid(frame)
    os.write(tun, answer(syn, open_more(1, 1)).frame()[14:])
    agent.reaches(commands_received=1)


def option_lists(*ours):
    """Lists of whole options, padded to a multiple of four bytes."""
    other = st.builds(lambda kind, body: bytes([kind, len(body) + 2]) + body, st.integers(2, 29), st.binary(max_size=8))
    lists = st.lists(st.one_of(st.just(NOP), other, st.sampled_from(ours)), max_size=8).map(b"".join)
    return lists.map(lambda options: options + NOP * (-len(options) % 4)).filter(lambda options: len(options) <= 40)


noise = st.integers(0, 10).flatmap(lambda words: st.binary(min_size=4 * words, max_size=4 * words))


def test_any_syn_gets_path_info_exactly_if_it_is_mptcp_and_has_room(host, send):
    host.start_agent()

    @seeded
    @given(st.sampled_from([SYN4, SYN6]), option_lists(MP_CAPABLE), st.integers(0, 2**32 - 1))
    def check(base, options, seq):
        syn = replace(base, options=options, seq=seq)
        marked = MP_CAPABLE in syn.option_list() and len(options) <= 32
        assert send(syn.frame()) == syn.plus(path_info(1, 5) if marked else b"").frame()

    check()


def test_noise_in_a_syn_never_corrupts_it(host, send):
    host.start_agent()

    @seeded
    @given(noise)
    def check(options):
        syn = replace(SYN4, options=(MP_CAPABLE + options)[:40])
        frame = send(syn.frame())
        assert frame == syn.frame() or frame == syn.plus(path_info(1, 5)).frame()

    check()


def test_any_syn_ack_is_reported_exactly_if_it_has_one_command(host, send):
    agent, ports, command = host.start_agent(), itertools.count(1), open_more(2, 1)

    @seeded
    @given(st.sampled_from([SYN4, SYN6]), option_lists(command), noise)
    def check(base, options, after_the_end):
        syn = replace(base, sport=next(ports))
        send(syn.frame())
        before = agent.counters()["commands_received"]
        syn_ack = answer(syn, (options + bytes(4) + after_the_end)[:40])
        os.write(host.taps["eth0"], syn_ack.frame())
        assert agent.counters()["commands_received"] - before == (syn_ack.option_list().count(command) == 1)

    check()
