"""UDP between two lab hosts, to any address and of any size, for as long as a test needs it."""

import contextlib
import socket
import threading

# Four such streams leave room in the meter, so each copy counts as itself.
_PER_S = 15


class Datagrams:
    """One stream, with the count of what has arrived."""

    def __init__(self, source, sink, address):
        self._source, self._sink = source, sink
        self.to = (address, sink.getsockname()[1])
        self.received = 0

    @property
    def port(self):
        return self.to[1]

    def ends(self):
        """As the controller's commands take them."""
        ends = (self._source.getsockname()[:2], self.to)
        return [f"[{address}]:{port}" if ":" in address else f"{address}:{port}" for address, port in ends]

    def send(self, size):
        self._source.sendto(bytes(size), self.to)
        with contextlib.suppress(BlockingIOError):
            while self._sink.recv(1):
                self.received += 1


@contextlib.contextmanager
def datagrams(sender, receiver, address, size=1000):
    """Sends 15 a second to an address of the receiver, or to a group that it joins, and counts what arrives."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with sender.namespace():
        source = socket.socket(family, socket.SOCK_DGRAM)
    with receiver.namespace():
        sink = socket.socket(family, socket.SOCK_DGRAM)
    with source, sink:
        sink.bind((address, 0))
        sink.setblocking(False)
        if address.startswith("239."):
            own, other = (socket.inet_aton(host.address()) for host in (sender, receiver))
            source.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, own)
            sink.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, socket.inet_aton(address) + other)
        stream, done = Datagrams(source, sink, address), threading.Event()
        source.connect(stream.to)

        def run():
            while not done.wait(1 / _PER_S):
                stream.send(size)

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield stream
        finally:
            done.set()
            thread.join()
