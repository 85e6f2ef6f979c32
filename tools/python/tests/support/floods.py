"""Frames that a switch must flood, and who receives them."""

import collections
import contextlib
import itertools
import re
import socket
import struct
from ipaddress import ip_address

from support.agent_frames import ones_sum

from scmptcp.waiting import wait_for

_ETH_P_ALL = 3
_SO_RCVBUFFORCE = 33
_EVERYONE = "ffffffffffff"
_MARK = re.compile(rb"<mark \d+>")
_numbers = itertools.count()


def mac(host):
    return bytes.fromhex(host.interfaces[0].mac.replace(":", ""))


def _ethernet(host, destination, ether_type, payload):
    return bytes.fromhex(destination) + mac(host) + struct.pack("!H", ether_type) + payload


def _udp4(src, dst, ports, payload):
    head = struct.pack("!BBHIBB", 0x45, 0, 28 + len(payload), 0, 1, socket.IPPROTO_UDP)
    ends = ip_address(src).packed + ip_address(dst).packed
    return head + struct.pack("!H8sHHHH", ones_sum(head + ends) ^ 0xFFFF, ends, *ports, 8 + len(payload), 0) + payload


def _icmp6(host, dst, kind, body):
    ends = host.interfaces[0].ipv6.ip.packed + ip_address(dst).packed
    checksum = ones_sum(ends + struct.pack("!HHBB", 4 + len(body), 58, kind, 0) + body) ^ 0xFFFF
    return struct.pack("!IHBB32sBBH", 6 << 28, 4 + len(body), 58, 255, ends, kind, 0, checksum) + body


def _arp(host):
    ends = mac(host) + host.interfaces[0].ipv4.ip.packed + bytes(6) + ip_address("10.255.0.1").packed
    return _ethernet(host, _EVERYONE, 0x0806, bytes.fromhex("0001080006040001") + ends)


def _dhcp(host):
    discover = bytes.fromhex("01010600") + bytes(24) + mac(host) + bytes(202) + bytes.fromhex("63825363350101ff")
    return _ethernet(host, _EVERYONE, 0x0800, _udp4("0.0.0.0", "255.255.255.255", (68, 67), discover))


def _multicast(host):
    return _ethernet(host, "01005e010101", 0x0800, _udp4(host.address(), "239.1.1.1", (5000, 5000), bytes(1200)))


def _solicitation(host):
    body = bytes(4) + ip_address("fd00::ffff:1").packed + b"\1\1" + mac(host)
    return _ethernet(host, "3333ffff0001", 0x86DD, _icmp6(host, "ff02::1:ffff:1", 135, body))


KINDS = {
    "arp": _arp,
    "dhcp": _dhcp,
    "multicast": _multicast,
    "ndp": _solicitation,
    "ipv6-multicast": lambda host: _ethernet(host, "333300001234", 0x86DD, _icmp6(host, "ff02::1234", 128, bytes(4))),
    "pppoe-discovery": lambda host: _ethernet(host, _EVERYONE, 0x8863, bytes.fromhex("11090000000401010000")),
    "unknown-destination": lambda host: _ethernet(host, "06ffffffff01", 0x88B5, bytes(46)),
}


class Floods(contextlib.ExitStack):
    """Listens at each host's first interface. A frame that it sends ends in a mark, which tells it from all others."""

    def __init__(self, hosts):
        super().__init__()
        self._sockets, self._arrivals = {}, collections.defaultdict(list)
        self._senders = {host.name: set() for host in hosts}
        for host in hosts:
            with host.namespace():
                raw = self._sockets[host.name] = self.enter_context(socket.socket(socket.AF_PACKET, socket.SOCK_RAW))
            raw.setsockopt(socket.SOL_SOCKET, _SO_RCVBUFFORCE, 8 << 20)
            raw.bind((host.interfaces[0].name, _ETH_P_ALL))

    def send(self, host, kind):
        """Returns the frame's mark."""
        mark = f"<mark {next(_numbers)}>".encode()
        self._sockets[host.name].send(KINDS[kind](host) + mark)
        return mark

    def _read(self):
        for name, raw in self._sockets.items():
            with contextlib.suppress(BlockingIOError):
                while True:
                    frame, address = raw.recvfrom(2048, socket.MSG_DONTWAIT)
                    if address[2] != socket.PACKET_OUTGOING:
                        self._senders[name].add(frame[6:12])
                        for mark in _MARK.findall(frame):
                            self._arrivals[mark].append(name)

    def receivers(self, mark):
        """The names of the hosts that have received a frame so far, sorted, and once for each time."""
        self._read()
        return sorted(self._arrivals[mark])

    def has_heard(self, receiver, sender):
        """Whether any frame at all has come from the sender."""
        self._read()
        return mac(sender) in self._senders[receiver.name]

    def await_arrival(self, mark, names):
        wait_for(f"{mark} to reach {names}", lambda: set(names) <= set(self.receivers(mark)), 40, 0.005)

    def flush(self, controller, sender, names):
        """Returns once earlier frames have arrived, even those that went round a loop or through the controller."""
        self.await_arrival(self.send(sender, "pppoe-discovery"), names)
        if controller:
            controller.status()
        for _ in range(3):
            self.await_arrival(self.send(sender, "pppoe-discovery"), names)
