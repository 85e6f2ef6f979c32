"""A name server in a test's own namespace, and the files that lead a gateway to it."""

import contextlib
import socket
import struct
import threading

_A, _AAAA, _NO_SUCH_NAME = 1, 28, 3


class NameServer:
    """Answers from `addresses`, which the test may change."""

    def __init__(self, host, address, addresses, port=53):
        self.addresses, self.asked = addresses, []
        self._socket = host.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM, 0)
        self._socket.bind((address, port))
        self._socket.settimeout(0.05)
        self._over = threading.Event()
        thread = threading.Thread(target=self._serve)
        thread.start()
        host.cleanup.callback(thread.join)
        host.cleanup.callback(self._over.set)

    def _serve(self):
        while not self._over.is_set():
            with contextlib.suppress(OSError):
                query, client = self._socket.recvfrom(512)
                self._socket.sendto(self._answer(query), client)

    def _answer(self, query):
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1 : at + 1 + query[at]].decode())
            at += 1 + query[at]
        name, kind = ".".join(labels).lower(), int.from_bytes(query[at + 1 : at + 3], "big")
        self.asked.append(name)
        family = {_A: socket.AF_INET, _AAAA: socket.AF_INET6}[kind]
        found = [socket.inet_pton(family, a) for a in self.addresses.get(name, []) if (":" in a) == (kind == _AAAA)]
        flags = 0x8180 | (0 if name in self.addresses else _NO_SUCH_NAME)
        records = b"".join(struct.pack("!HHHIH", 0xC00C, kind, 1, 60, len(each)) + each for each in found)
        return query[:2] + struct.pack("!5H", flags, 1, len(found), 0, 0) + query[12 : at + 5] + records


def give_resolver(gateway, name_server, hosts=""):
    """The gateway and its commands see these in place of the machine's /etc/resolv.conf and /etc/hosts."""
    files = gateway.config.with_suffix(".resolv"), gateway.config.with_suffix(".hosts")
    files[0].write_text(f"nameserver {name_server}\n")
    files[1].write_text(hosts)
    script = 'mount --bind "$0" /etc/resolv.conf && mount --bind "$1" /etc/hosts && shift && exec "$@"'
    gateway.enter = [*gateway.enter, "unshare", "--mount", "sh", "-c", script, *map(str, files)]
