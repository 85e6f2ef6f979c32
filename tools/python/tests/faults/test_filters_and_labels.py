"""What labels must not defeat: other applications' rules, links that are too narrow for them, and VLANs."""

import contextlib
import itertools
import json
import re
import select
import socket
import subprocess
from dataclasses import dataclass

import pytest
from support import pcap
from support.datagrams import datagrams
from support.live_network import exchange, new_socket
from support.onos_network import Rules, rule
from support.rest_contract import CheckedClient
from support.system import steered_rules, until
from support.vlans import vlan_interface

from scmptcp.lab.host import Host
from scmptcp.lab.network import HostSpec, Network
from scmptcp.paths import ROOT
from scmptcp.scenario import Link

PLACES = {"client": "1", "server": "4", "other": "4"}
VLAN = 10
LABEL_VLANS = range(4040, 4074)
# In classic BPF: drop what is longer than an untagged frame with an MTU of 1500.
NO_ROOM_FOR_A_TAG = "4,128 0 0 0,37 0 1 1514,6 0 0 2,6 0 0 0"


@dataclass
class Target:
    host: Host
    address: str


@pytest.fixture(scope="module")
def network(lab_logs, shared_controller):
    """The shortest way from the client is 1, 2, 4. Switch 3 is a detour without hosts."""
    links = [Link(a, b, 10, 0) for a, b in ("12", "24", "23", "34")]
    folder = lab_logs / "filters_and_labels"
    folder.mkdir(exist_ok=True)
    try:
        with Network(links, shared_controller, log_dir=folder) as built, contextlib.ExitStack() as vlans:
            shared_controller.configure(policy="shortest", idleTimeoutS=3600)
            specs = [HostSpec(name, [at], agent=False, ipv6=True) for name, at in PLACES.items()]
            client, server, _ = built.add_hosts(specs)
            for number, host in enumerate((client, server), 1):
                vlans.enter_context(vlan_interface(host, VLAN, f"192.168.{VLAN}.{number}/24"))
            for target in targets(built).values():
                until(f"{target.address} to answer", lambda target=target: answers(built, target, wait_s=0.5))
            shared_controller.await_settled()
            yield built
    finally:
        shared_controller.reset()


def targets(network):
    server, other = network.hosts["server"], network.hosts["other"]
    return {
        "server": Target(server, server.address()),
        "tagged": Target(server, f"192.168.{VLAN}.2"),
        "other": Target(other, other.address()),
    }


def answers(network, target, *options, wait_s=20):
    argv = ["ping", "-c", "1", "-W", str(wait_s), *options, target.address]
    return network.hosts["client"].popen(*argv, stdout=subprocess.DEVNULL).wait() == 0


@contextlib.contextmanager
def connection(network, target):
    with contextlib.ExitStack() as opened:
        ends = (target.host, network.hosts["client"])
        listener, near = (opened.enter_context(new_socket(host, socket.IPPROTO_MPTCP)) for host in ends)
        listener.bind((target.address, 0))
        listener.listen()
        near.connect(listener.getsockname())
        far = opened.enter_context(listener.accept()[0])
        far.settimeout(near.gettimeout())
        exchange(near, far)
        yield near, far


def own_rules(network, near):
    return rules_of_port(network, near.getsockname()[1])


def rules_of_port(network, port):
    return sum(bool(re.search(rf"tp_(src|dst)={port}\b", each)) for each in steered_rules(network))


@contextlib.contextmanager
def steered(network, target):
    with connection(network, target) as (near, far):
        until("the subflow's rules", lambda: own_rules(network, near) == 4)
        yield near, far


def warning(network, kind):
    """Its text, once the switches have followed."""
    status = network.controller.status()
    texts = [each["problem"] for each in status["problems"] if each["kind"] == kind]
    return status["plainRulesPending"] == 0 and texts and texts[0]


@contextlib.contextmanager
def foreign_rule(network, switch, outputs, *criteria):
    """Gives a function that counts the packets which the rule has taken."""
    rules, device = Rules(network.controller.onos), network.fabric.device_id(switch)

    def dump():
        lines = network.fabric.ovs.ofctl("dump-flows", network.bridge(switch), "table=0").splitlines()
        return next((line for line in lines if "priority=100," in line), "")

    rules.add(rule(device, 100, outputs, *criteria))
    try:
        until("the rule", dump)
        assert f"of org.scmptcp.test at priority 100 in {device}" in until(
            "the warning", lambda: warning(network, "foreignFilters")
        )
        yield lambda: int(re.search(r"n_packets=(\d+)", dump())[1])
    finally:
        network.controller.onos.rest("DELETE", "flows/application/org.scmptcp.test")
        until("the rule to go", lambda: not dump())
        until("the warning to end", lambda: "foreignFilters" not in str(network.controller.status()["problems"]))
        # The next test needs the plain rules to label frames again.
        network.controller.await_settled()


def vlan_of(frame):
    return int.from_bytes(frame[14:16], "big") & 0xFFF if frame[12:14] == b"\x81\x00" else None


def marked(capture, mark):
    return [frame for frame in pcap.frames(capture.path) if mark in frame]


def ping_seen(network, target, capture, mark):
    """Returns the request as the capture has it."""
    assert answers(network, target, "-p", mark.hex())
    return until("the ping in the capture", lambda: marked(capture, mark))[0]


@pytest.mark.parametrize("switch", ["2", "4"], ids=["transit", "last"])
@pytest.mark.parametrize("field", ["mac", "vlan"])
def test_a_drop_rule_holds_and_other_flows_stay_steered(network, switch, field):
    barred, free = targets(network)["server" if field == "mac" else "tagged"], targets(network)["other"]
    criterion = ("ETH_DST", "mac", barred.host.interfaces[0].mac) if field == "mac" else ("VLAN_VID", "vlanId", VLAN)
    with steered(network, barred) as (near, far), steered(network, free) as free_ends:
        with foreign_rule(network, switch, [], criterion) as taken:
            until("the subflow to leave its route", lambda: not own_rules(network, near))
            near.sendall(b"late")
            until("its segment to be dropped", taken)
            assert not answers(network, barred, wait_s=0.5)
            assert not select.select([far], [], [], 0)[0]

            exchange(*free_ends)
            assert answers(network, free) and own_rules(network, free_ends[0]) == 4
        assert far.recv(4) == b"late"
    assert {host["vlan"] for host in network.controller.onos.rest("GET", "hosts")["hosts"]} == {"None", str(VLAN)}


def test_large_udp_is_steered_listed_pinned_and_filtered_and_other_udp_costs_no_rules(network):
    client, server, other = network.hosts.values()
    api, cli = CheckedClient(), network.controller.onos.cli

    def arrives(*streams):
        for stream in streams:
            goal = stream.received + 5
            until(f"datagrams at {stream.to}", lambda stream=stream, goal=goal: stream.received >= goal)

    with contextlib.ExitStack() as opened:
        # A trickle, fragments and a group. They begin first, so they have had their chance once the others are steered.
        spared = [
            opened.enter_context(datagrams(client, server, address, size))
            for address, size in ((server.address(), 1), (server.address(), 2000), ("239.1.1.1", 1000))
        ]
        large = [
            opened.enter_context(datagrams(client, host, address))
            for host, address in (
                (server, server.address(ipv6=True)),
                (server, targets(network)["tagged"].address),
                (other, other.address()),
            )
        ]
        ipv6, tagged, barred = large
        until("the large flows' rules", lambda: [rules_of_port(network, each.port) for each in large] == [4] * 3)
        arrives(*large, *spared)
        listed = {(each["protocol"], each["dstPort"], each["vlan"]) for each in api.get("/flows")["flows"]}
        assert listed == {("udp", each.port, VLAN if each is tagged else None) for each in large}
        assert " > ".join(barred.ends()) + " udp" in cli("scmptcp:flows udp")
        assert "It is UDP" in cli("scmptcp:explain --udp '{}' '{}'".format(*ipv6.ends()))

        detour, before = " ".join(map(network.fabric.device_id, "1234")), network.counters("3", "4").octets
        for stream in (ipv6, tagged):
            cli("scmptcp:pin --udp '{}' '{}' ".format(*stream.ends()) + detour)
        until("the pins to hold", lambda: [each["state"] for each in api.get("/pins")["pins"]] == ["held"] * 2)
        until("their data on the detour", lambda: network.counters("3", "4").octets > before + 50_000)
        arrives(ipv6, tagged)
        for stream in (ipv6, tagged):
            api.delete("/pins", **dict(zip(("src", "dst"), stream.ends(), strict=True)), protocol="udp")

        criteria = [("ETH_TYPE", "ethType", "0x800"), ("IP_PROTO", "protocol", 17), ("UDP_DST", "udpPort", barred.port)]
        with foreign_rule(network, "2", [], ("ETH_DST", "mac", other.interfaces[0].mac), *criteria) as taken:
            until("the flow to leave its route", lambda: not rules_of_port(network, barred.port))
            until("its datagrams to be dropped", taken)
            arrives(ipv6, tagged)
            assert [rules_of_port(network, each.port) for each in (*large, *spared)] == [4, 4, 0, 0, 0, 0]
        arrives(barred)


def test_a_rule_in_transit_sends_frames_by_a_switch_that_had_no_rule_for_them(network, tmp_path):
    server = targets(network)["server"]
    detour = network.fabric.ports[network.wire("2", "3").ends["2"].name].number
    with (
        steered(network, server) as (near, far),
        foreign_rule(network, "2", [str(detour)], ("ETH_DST", "mac", server.host.interfaces[0].mac)),
        network.capture("3", "4", tmp_path / "detour.pcap") as capture,
    ):
        until("the subflow to leave its route", lambda: not own_rules(network, near))
        exchange(near, far)
        # A flood would have no label.
        assert vlan_of(ping_seen(network, server, capture, b"detour")) in LABEL_VLANS
        assert marked(capture, b"data")


def test_a_label_from_a_host_leads_nowhere(network, tmp_path):
    with contextlib.ExitStack() as opened:
        first, last, at_server = (
            opened.enter_context(network.capture(at, towards, tmp_path / f"{at}.pcap"))
            for at, towards in (("1", "2"), ("2", "4"), ("4", "server"))
        )
        places = itertools.product((first, last), ("server", "tagged"))
        real = [ping_seen(network, targets(network)[to], at, b"real-%d" % n) for n, (at, to) in enumerate(places)]
        assert [vlan_of(frame) for frame in real] == [4041, 4041, 4040, 4040]

        for host, frame in itertools.product((network.hosts["client"], network.hosts["other"]), real):
            with host.namespace(), socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as raw:
                for vlan in LABEL_VLANS:
                    forged = frame[:14] + vlan.to_bytes(2, "big") + frame[16:].replace(b"real-", b"fake-")
                    raw.sendto(forged, (host.interfaces[0].name, 0))
            # It follows them by the same ports.
            host.run("ping", "-c", "1", "-W", "20", network.hosts["server"].address())
        ping_seen(network, targets(network)["server"], at_server, b"the end")
    assert [marked(capture, b"fake-") for capture in (first, last, at_server)] == [[], [], []]


def inspected(path):
    done = subprocess.run([ROOT / "tools/scmptcp", "inspect", path, "--json"], capture_output=True, check=True)
    fields = ("src", "srcPort", "dst", "dstPort", "vlan", "bytesSent", "bytesReceived")
    return [
        (each["serverToken"], [{field: subflow[field] for field in fields} for subflow in each["subflows"]])
        for each in json.loads(done.stdout)["connections"]
    ]


def test_the_inspector_reads_a_link_as_it_reads_a_host(network, tmp_path):
    with (
        network.capture("client", "1", tmp_path / "host.pcap") as at_host,
        network.capture("2", "1", tmp_path / "link.pcap") as on_link,
    ):
        for name in ("server", "tagged"):
            with steered(network, targets(network)[name]) as ends:
                exchange(*ends)
        for capture, mark in ((at_host, b"end-0"), (on_link, b"end-1")):
            ping_seen(network, targets(network)["server"], capture, mark)
    segments = pcap.segments(on_link.path)
    assert all(vlan_of(each.frame) in LABEL_VLANS for each in segments)
    # Plain and steered, each way and in each VLAN.
    assert len({each.frame[:6] for each in segments}) >= 8

    found = inspected(on_link.path)
    assert found == inspected(at_host.path)
    assert [[subflow["vlan"] for subflow in subflows] for _, subflows in found] == [[None], [VLAN]]


def test_a_link_without_room_for_a_label_carries_full_frames_without_one(network):
    server, tap = targets(network)["server"], network.wire("2", "4").ends["2"].name
    full = ("-s", "1472", "-M", "do")
    network.set_link("2", "4", up=False)
    network.controller.await_status("the link to go", links=6)
    subprocess.run(["tc", "qdisc", "add", "dev", tap, "clsact"], check=True)
    subprocess.run(
        ["tc", "filter", "add", "dev", tap, "egress", "bpf", "da", "bytecode", NO_ROOM_FOR_A_TAG], check=True
    )
    network.set_link("2", "4", up=True)

    text = until("the warning", lambda: warning(network, "narrowLink"))
    assert f"1 link, such as {network.fabric.device_id('2')}/" in text and "drops those of 1518 bytes" in text
    with connection(network, server) as (near, far):
        near.sendall(bytes(20_000))
        assert len(far.makefile("rb").read(20_000)) == 20_000
        assert answers(network, server, *full) and not own_rules(network, near)

    subprocess.run(["tc", "qdisc", "del", "dev", tap, "clsact"], check=True)
    until("the warning to end", lambda: "narrowLink" not in str(network.controller.status()["problems"]))
    with steered(network, server):
        assert answers(network, server, *full)
