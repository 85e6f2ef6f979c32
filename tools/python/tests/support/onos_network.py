"""Two switches for testing the bundled ONOS: port 1 links them, and port 2 of each faces a host."""

import ipaddress
import socket
import struct

from scmptcp.lab import processes
from scmptcp.waiting import wait_for

S1, S2 = "of:0000000000000001", "of:0000000000000002"
LINKS = {(f"{S1}/1", f"{S2}/1"), (f"{S2}/1", f"{S1}/1")}
BROADCAST = b"\xff" * 6


def until(what, probe):
    return wait_for(what, probe, 60)


def build(ovs):
    for one, other in (("s1-1", "s2-1"), ("s1-2", "h1"), ("s2-2", "h2")):
        processes.ip_batch([f"link add {one} type veth peer name {other}"])
        # Without a link-local address the kernel sends nothing, so ONOS hears only the tests' frames.
        processes.ip_batch(f"link set {end} {step}" for end in (one, other) for step in ("addrgenmode none", "up"))
    ovs.add_bridge("s1", 1)
    ovs.add_bridge("s2", 2)
    ovs.add_ports([("s1", "s1-1", 1), ("s2", "s2-1", 1), ("s1", "s1-2", 2), ("s2", "s2-2", 2)])


def set_interface(name, state):
    processes.ip_batch([f"link set {name} {state}"])


def links(onos):
    """Maps each link's two ends to its annotations."""
    return {
        tuple(f"{link[end]['device']}/{link[end]['port']}" for end in ("src", "dst")): link.get("annotations", {})
        for link in onos.rest("GET", "links")["links"]
    }


def await_links(onos):
    until("both directions of the link", lambda: set(links(onos)) == LINKS)
    until("the topology to hold them", lambda: onos.rest("GET", "topology")["links"] == len(LINKS))


def send(interface, *frames):
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as raw:
        raw.bind((interface, 0))
        for frame in frames:
            raw.send(frame)


def _mac(text):
    return bytes.fromhex(text.replace(":", ""))


def _ip(text):
    return ipaddress.ip_address(text).packed


def arp(mac, ip):
    request = struct.pack("!HHBBH", 1, 0x0800, 6, 4, 1) + _mac(mac) + _ip(ip) + bytes(6) + _ip("10.0.0.254")
    return BROADCAST + _mac(mac) + b"\x08\x06" + request


def ipv4(mac, source, protocol):
    """A frame of 100 bytes."""
    header = struct.pack("!BBHIBBH", 0x45, 0, 86, 0, 64, protocol, 0) + _ip(source) + _ip("10.0.0.254")
    return _mac("02:00:00:00:00:fe") + _mac(mac) + b"\x08\x00" + header + bytes(66)


def neighbour_solicitation(mac, source):
    message = struct.pack("!BBHI", 135, 0, 0, 0) + _ip("fd00::fe")
    header = struct.pack("!IHBB", 6 << 28, len(message), 58, 255) + _ip(source) + _ip("ff02::1:ff00:fe")
    return _mac("33:33:ff:00:00:fe") + _mac(mac) + b"\x86\xdd" + header + message


def rule(device, priority, outputs, *criteria):
    """A flow rule in REST's form. Each criterion is (type, name of its field, value)."""
    return {
        "deviceId": device,
        "priority": priority,
        "isPermanent": True,
        "selector": selector(*criteria),
        "treatment": {"instructions": [{"type": "OUTPUT", "port": port} for port in outputs]},
    }


def selector(*criteria):
    return {"criteria": [{"type": kind, field: value} for kind, field, value in criteria]}


class Rules:
    """The flow rules of one made-up application."""

    _APP = "org.scmptcp.test"

    def __init__(self, onos):
        self._onos = onos

    def add(self, *rules):
        self._onos.rest("POST", f"flows?appId={self._APP}", {"flows": rules})

    def all(self):
        return [flow for flow in self._onos.rest("GET", "flows")["flows"] if flow["appId"] == self._APP]

    def await_added(self, count, age_s=0):
        def added():
            return [flow for flow in self.all() if flow["state"] == "ADDED" and flow["life"] >= age_s]

        until(f"{count} rules to be added", lambda: len(added()) == count)

    def remove_all(self):
        if self.all():
            self._onos.rest("DELETE", f"flows/application/{self._APP}")
            until("the rules to go", lambda: not self.all())
