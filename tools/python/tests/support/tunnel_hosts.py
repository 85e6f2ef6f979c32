"""Gateways in namespaces that veth pairs join, and a terminal that the tests play themselves."""

import os
import socket
import ssl
import struct
import subprocess

from support.agent_hosts import TIMEOUT_S, Host, until

from scmptcp.tunnel.gateway import PORT, Hub, Terminal, Tunnel

HUB = {4: "192.0.2.1", 6: "2001:db8::1"}
HUB_INSIDE = {4: "10.2.0.1", 6: "fd00:2::1"}
ECHO_PORT = 7


def inside(number, version=4):
    """The address of terminal `number` within the tunnel."""
    return f"10.1.{number}.1" if version == 4 else f"fd00:1:{number}::1"


def prefixes(number):
    return [f"10.1.{number}.0/24", f"fd00:1:{number}::/48"]


def entering(host):
    return ["nsenter", f"--net=/proc/{os.getpid()}/fd/{host.namespace}"]


class World:
    """A hub, and terminals named t0, t1 ... whose links are named link0, link1 ...

    Each link has a default route, as from DHCP. With `rules` it has an operator's source routing too.
    """

    def __init__(self, program, folder, cleanup, *roles, version=4, settings=None, rules=False):
        self.cleanup, self.version, self._rules = cleanup, version, rules
        self.hub_host = Host(0, None, cleanup)
        self.hub_host.ip(*(f"address add {address} dev lo" for address in HUB.values()))
        self.hosts = [self._lay(number, len(links)) for number, links in enumerate(roles)]
        self.ends = [*self.hosts, self.hub_host]
        terminals = [
            Terminal(
                f"t{number}",
                entering(host),
                prefixes(number),
                {f"link{index}": role for index, role in enumerate(links)},
                {"addresses": f"{inside(number)} {inside(number, 6)}", **(settings or {})},
            )
            for number, (host, links) in enumerate(zip(self.hosts, roles, strict=True))
        ]
        own = {"addresses": " ".join(HUB_INSIDE.values()), **(settings or {})}
        hub = Hub(entering(self.hub_host), HUB[version], ["10.2.0.0/24", "fd00:2::/48"], own)
        self.tunnel = Tunnel(folder, hub, terminals, program)
        self.hub, self.terminals = self.tunnel.hub, list(self.tunnel.terminals.values())
        for gateway in (self.hub, *self.terminals):
            cleanup.callback(gateway.stop)
        self._sockets = {}

    def _lay(self, number, count):
        host = Host(number + 1, None, self.cleanup)
        for index in range(count):
            name, far, table = f"link{index}", f"t{number}link{index}", 100 + index
            net, bits = (f"172.16.{8 * number + index}.", 24) if self.version == 4 else (f"fd10:{number}:{index}::", 64)
            host.ip(f"link add {name} up type veth peer {far} netns /proc/{os.getpid()}/fd/{self.hub_host.namespace}")
            self.hub_host.ip(f"link set {far} up", f"address add {net}1/{bits} dev {far}")
            steps = [f"address add {net}2/{bits} dev {name}", f"route add default via {net}1 metric {table}"]
            if self._rules:
                steps += [f"route add default via {net}1 table {table}", f"rule add from {net}2 table {table}"]
            host.run(f"ip -{self.version} -batch -", "\n".join(steps))
        return host

    def start(self, *numbers):
        """Starts the hub, unless it is running, and these terminals."""
        for gateway in (self.hub, *(self.terminals[number] for number in numbers)):
            if not gateway.process:
                gateway.start()
        for number in numbers:
            self.terminals[number].wait_until_connected()

    def udp(self, host, address):
        if address not in self._sockets:
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            self._sockets[address] = host.socket(family, socket.SOCK_DGRAM, 0)
            self._sockets[address].bind((address, ECHO_PORT))
        return self._sockets[address]

    def exchange(self, number=0, version=4, size=1400):
        """One datagram passes each way."""
        ends = [self.udp(self.hosts[number], inside(number, version)), self.udp(self.hub_host, HUB_INSIDE[version])]
        for sender, receiver in (ends, ends[::-1]):
            data = os.urandom(size)
            sender.sendto(data, receiver.getsockname())
            assert receiver.recv(65536) == data

    def dial(self, number):
        """Plain TCP to the hub, from a terminal's namespace."""
        made = self.hosts[number].socket(socket.AF_INET, protocol=0)
        made.settimeout(TIMEOUT_S)
        made.connect((HUB[4], PORT))
        return made

    def impersonate(self, number, key=None):
        """A TLS connection with that terminal's key, or another."""
        return self.cleanup.enter_context(tls_context(key or self.terminals[number].key).wrap_socket(self.dial(number)))

    def last_error(self, number, containing):
        """Waits until the hub has dropped the terminal for this cause, and has logged that."""
        until(containing, lambda: containing in (self.hub.peer(f"t{number}")["lastError"] or ""))
        assert not self.hub.peer(f"t{number}")["connected"]
        assert any(f"t{number}" in line and containing in line for line in self.hub.log.read_text().splitlines())


def tls_context(key=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if key:
        certificate = key.with_suffix(".crt")
        command = ["openssl", "req", "-x509", "-key", key, "-subj", "/CN=test", "-out", certificate]
        subprocess.run(command, check=True)
        context.load_cert_chain(certificate, key)
    return context


def report(bytes_read=0):
    return struct.pack("!BBHQBB", 1, 0, 14, bytes_read, 0, 0)


def _checksum(data):
    data += bytes(len(data) % 2)
    return 0xFFFF - int.from_bytes(data, "big") % 0xFFFF


def datagram(source, destination, payload):
    """An IP packet with UDP between the echo ports."""
    family = socket.AF_INET6 if ":" in source else socket.AF_INET
    addresses, length = b"".join(socket.inet_pton(family, each) for each in (source, destination)), 8 + len(payload)
    ports = struct.pack("!HHH", ECHO_PORT, ECHO_PORT, length)
    udp = ports + struct.pack("!H", _checksum(addresses + struct.pack("!HH", 17, length) + ports + payload)) + payload
    if family == socket.AF_INET6:
        return struct.pack("!IHBB", 6 << 28, length, 17, 64) + addresses + udp
    start = struct.pack("!BBHHHBB", 0x45, 0, 20 + length, 1, 0, 64, 17)
    return start + struct.pack("!H", _checksum(start + addresses)) + addresses + udp
