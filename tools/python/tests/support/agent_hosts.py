"""Hosts in network namespaces of their own, joined by a wire that plays the controller's part."""

import contextlib
import ctypes
import errno
import fcntl
import json
import os
import re
import select
import signal
import socket
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from support.agent_frames import ACK, RST, SYN, parse

from scmptcp import agent, packages
from scmptcp.waiting import wait_for

CLONE_NEWNET = 0x40000000
TUNSETIFF, IFF_TUN, IFF_TAP, IFF_NO_PI = 0x400454CA, 1, 2, 0x1000
PORT = 5001
TIMEOUT_S = 20
_libc = ctypes.CDLL(None, use_errno=True)


def until(what, probe):
    return wait_for(what, probe, TIMEOUT_S, 0.01)


def sanitized_agent():
    """The agent built with ASan and UBSan. A finding, a leak included, gives it a status that no test expects."""
    packages.require(["iproute2", "util-linux"])
    os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"
    return agent.ensure_sanitized()


def receive(receiver, count):
    data = b""
    while len(data) < count and (more := receiver.recv(count - len(data))):
        data += more
    return data


@contextlib.contextmanager
def traffic(client, server, kind):
    """Keeps an "upload" or a "download" running, or nothing if "idle", and checks every byte. Yields a list of the
    sizes of the blocks that have arrived."""
    sender, receiver = (client, server) if kind == "upload" else (server, client)
    stop, arrived = threading.Event(), []

    def transfer():
        while kind != "idle" and not stop.is_set():
            data = os.urandom(32768)
            sender.sendall(data)
            assert receive(receiver, len(data)) == data
            arrived.append(len(data))

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(transfer)
        try:
            yield arrived
        finally:
            stop.set()
            running.result()


@contextlib.contextmanager
def _visiting(enter):
    with open("/proc/thread-self/ns/net") as home:
        assert enter() == 0, os.strerror(ctypes.get_errno())
        try:
            yield
        finally:
            assert _libc.setns(home.fileno(), CLONE_NEWNET) == 0


class Counted:
    """Something with `counters()`."""

    def reaches(self, **wanted):
        """Waits until the named counters have exactly these values, and returns all of them."""

        def probe():
            self.last = self.counters()
            return self.last if wanted.items() <= self.last.items() else None

        try:
            return until(f"the counters {wanted}", probe)
        finally:
            print({name: value for name, value in self.last.items() if value})


class Agent(Counted):
    def __init__(self, process, cleanup):
        self.process = process
        cleanup.callback(process.kill)
        assert process.stdout.readline() == "ready\n"
        cleanup.callback(self._end)

    def counters(self):
        self.process.send_signal(signal.SIGUSR1)
        return json.loads(self.process.stdout.readline())

    @contextlib.contextmanager
    def stalled(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        return self.process.communicate(None, TIMEOUT_S)[0]

    def _end(self):
        """Leaks are looked for only at an orderly exit."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            self.stop()
        assert self.process.poll() in (0, -signal.SIGKILL), "the agent failed: see its standard error"


class Host:
    """Host n has the addresses 10.0.0.n1, 10.0.0.n2 ... and fd00::n1 ..., one of each family on each tap."""

    def __init__(self, number, program, cleanup):
        self.number, self.program, self.cleanup = number, program, cleanup
        self.taps = {}
        self._make_namespace()
        self.sysctl("ipv4/conf/all/arp_ignore", 1)
        for scope in ("all", "default"):
            self.sysctl(f"ipv4/conf/{scope}/rp_filter", 0)
            self.sysctl(f"ipv6/conf/{scope}/accept_dad", 0)
        self.run("ip link set lo up")

    def _make_namespace(self):
        with _visiting(lambda: _libc.unshare(CLONE_NEWNET)):
            self.namespace = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        self.cleanup.callback(os.close, self.namespace)

    def inside(self):
        return _visiting(lambda: _libc.setns(self.namespace, CLONE_NEWNET))

    def run(self, command, stdin=""):
        with self.inside():
            return subprocess.run(command.split(), input=stdin, check=True, stdout=subprocess.PIPE, text=True).stdout

    def ip(self, *commands):
        self.run("ip -batch -", "\n".join(commands))

    def read(self, path):
        with self.inside():
            return Path(path).read_text()

    def write(self, path, text):
        with self.inside():
            Path(path).write_text(text)

    def sysctl(self, name, value=None):
        if value is not None:
            self.write(f"/proc/sys/net/{name}", str(value))
        return self.read(f"/proc/sys/net/{name}").strip()

    def address(self, index=0, ipv6=False):
        return f"{'fd00::' if ipv6 else '10.0.0.'}{self.number}{index + 1}"

    def configure(self, name, index):
        self.ip(
            f"address add {self.address(index)}/24 dev {name}",
            f"address add {self.address(index, True)}/64 dev {name} nodad",
            f"link set {name} up",
        )

    def add_tap(self, kind=IFF_TAP):
        name = f"eth{len(self.taps)}"
        with self.inside():
            tap = os.open("/dev/net/tun", os.O_RDWR)
        self.cleanup.callback(os.close, tap)
        fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), kind | IFF_NO_PI))
        self.configure(name, len(self.taps))
        self.taps[name] = tap
        return tap

    def start_agent(self, limit=5, interfaces=None, prefix=()):
        command = [*prefix, self.program, "--verbose", "--max-subflows", str(limit), *(interfaces or self.taps)]
        return Agent(self._popen(command), self.cleanup)

    def _popen(self, command):
        with self.inside():
            return self.cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))

    def socket(self, family, kind=socket.SOCK_STREAM, protocol=socket.IPPROTO_MPTCP):
        with self.inside():
            made = self.cleanup.enter_context(socket.socket(family, kind, protocol))
        made.settimeout(TIMEOUT_S)
        return made

    def listen(self, family):
        listener = self.socket(family)
        listener.bind(("", PORT))
        listener.listen()
        return listener

    def subflows(self):
        """The local address, local port and remote address of each established TCP socket."""
        found = []
        for line in self.run("ss -Htn state established").splitlines():
            (local, port), (remote, _) = (end.rsplit(":", 1) for end in line.split()[2:4])
            plain = (text.split("%")[0].strip("[]").removeprefix("::ffff:") for text in (local, remote))
            found.append((next(plain), int(port), next(plain)))
        return found

    def mptcp_counters(self):
        rows = self.read("/proc/thread-self/net/netstat").splitlines()
        names, values = (row.split()[1:] for row in rows if row.startswith("MPTcp"))
        return dict(zip(names, map(int, values), strict=True))

    def has_subflows(self, count):
        return until(f"{count} subflows", lambda: len(found := self.subflows()) == count and found)


def _deliver(tap, frame):
    try:
        os.write(tap, frame)
    except OSError as error:
        # The interface is down.
        if error.errno != errno.EIO:
            raise


def _end(segment):
    return (segment.seq + len(segment.data) + bool(segment.flags & SYN)) % 2**32


class Wire:
    """A hub between taps. `controller(syn, syn_ack)` gives the segments to deliver in place of each SYN/ACK."""

    def __init__(self, taps, cleanup):
        self.controller = lambda syn, syn_ack: [syn_ack]
        self.drops = lambda segment: False
        self.rewrites_syn = lambda syn: syn
        self.keys = None
        self.signed_frames = []
        self._latest = {}
        self.syn_frames = []
        self.syn_taps = {}
        self._syns = {}
        self._taps = taps
        self._wake, stop = os.pipe()
        thread = threading.Thread(target=self._relay)
        thread.start()
        cleanup.callback(os.close, self._wake)
        cleanup.callback(thread.join)
        cleanup.callback(os.close, stop)

    def syns(self):
        """The latest SYN of each subflow, in the order of their first."""
        return list(self._syns.values())

    def commands(self, choose):
        """Has the controller append `choose(syn)`, unless that is None, to each SYN/ACK."""
        self.controller = lambda syn, syn_ack: [syn_ack.plus(choose(syn) or b"")]

    def sample(self, syn, to_server=False):
        """The latest segment on that SYN's subflow in one direction, cut down to a bare ACK."""
        ends = (syn.src, syn.sport, syn.dst, syn.dport) if to_server else (syn.dst, syn.dport, syn.src, syn.sport)
        latest = self._latest[ends]
        return replace(latest, seq=_end(latest), flags=ACK, options=b"", data=b"")

    def inject(self, segment):
        frame = segment.frame()
        for tap in self._taps:
            _deliver(tap, frame)

    def tell(self, syn, option, to_server=False, ahead=0):
        """Sends an option in mid-connection, as the controller does."""
        sample = self.sample(syn, to_server)
        self.inject(replace(sample, seq=(sample.seq + ahead) % 2**32, options=option))

    def reset(self, syn, to_server=False):
        self.inject(replace(self.sample(syn, to_server), flags=RST | ACK))

    def _remember(self, segment):
        """A keepalive or a retransmission ends short of what was sent, and a command made from it would be stale."""
        ends = segment.src, segment.sport, segment.dst, segment.dport
        known = self._latest.get(ends)
        is_behind = known and not segment.flags & SYN and (_end(segment) - _end(known)) % 2**32 >= 2**31
        self._latest[ends] = replace(known, ack=segment.ack) if is_behind else segment

    def _handle(self, tap, frame):
        if not (segment := parse(frame)):
            return [frame]
        if segment.flags & (SYN | ACK) == SYN:
            self.syn_frames.append(frame)
            self.syn_taps[segment.src] = tap
            self._syns[segment.src, segment.sport, segment.dst] = segment
        elif segment.mptcp_option(15) and not segment.flags & SYN:
            self.signed_frames.append(frame)
        elif len(capable := segment.mptcp_option(0) or b"") >= 20:
            self.keys = capable[4:20]
        if self.drops(segment):
            return []
        self._remember(segment)
        if segment.flags & (SYN | ACK) == SYN:
            return [self.rewrites_syn(segment).frame()]
        if segment.flags & SYN and (syn := self._syns.get((segment.dst, segment.dport, segment.src))):
            return [each.frame() for each in self.controller(syn, segment)]
        return [frame]

    def _relay(self):
        while self._wake not in (ready := select.select([self._wake, *self._taps], [], [])[0]):
            for tap in ready:
                for frame in self._handle(tap, os.read(tap, 2048)):
                    for other in self._taps:
                        if other != tap:
                            _deliver(other, frame)


class Pair:
    """A client and a server on one wire."""

    def __init__(self, client, server, client_taps, server_taps):
        self.client, self.server = client, server
        taps = [client.add_tap() for _ in range(client_taps)] + [server.add_tap() for _ in range(server_taps)]
        self.wire = Wire(taps, client.cleanup)
        self.listener = None

    def connect(self, family="ipv4", rounds=1):
        """Connects over "ipv4", "ipv6" or "mapped". Linux allows joins only after some data has been acknowledged."""
        domain = socket.AF_INET if family == "ipv4" else socket.AF_INET6
        self.listener = self.listener or self.server.listen(domain)
        self.near = self.client.socket(domain)
        self.near.connect(("::ffff:" * (family == "mapped") + self.server.address(ipv6=family == "ipv6"), PORT))
        self.far = self.listener.accept()[0]
        self.client.cleanup.callback(self.far.close)
        self.far.settimeout(TIMEOUT_S)
        self.exchange(rounds)

    def joins_work(self, count):
        """Waits until this many joins in all have been established, and the client has had the fourth ACK of each."""

        def fully_established():
            flags = re.findall(r"tcp-ulp-mptcp flags:(\w+)", self.client.run("ss -Htni state established"))
            return flags and all("e" in each for each in flags)

        until(f"{count} joins", lambda: self.server.mptcp_counters()["MPJoinAckRx"] == count)
        until("the fourth ACKs", fully_established)

    def traffic(self, kind):
        return traffic(self.near, self.far, kind)

    def exchange(self, rounds=16):
        """Checks that data gets across intact in both directions."""
        for sender, receiver in [(self.near, self.far), (self.far, self.near)] * rounds:
            data = os.urandom(8192)
            sender.sendall(data)
            assert receive(receiver, len(data)) == data

    def mishaps(self):
        """The fallbacks and resets that either kernel has counted."""
        return {
            name: value
            for host in (self.client, self.server)
            for name, value in host.mptcp_counters().items()
            if value and any(word in name for word in ("Fallback", "Rst", "Fail", "Infinite"))
        }
