"""The ways for a host to take part, as the conformance suite sees them. Only the host under test is ever emulated."""

import contextlib
import itertools
import os
import socket

from support.agent_frames import signed
from support.agent_hosts import TIMEOUT_S, Counted, Host, Pair, until

from scmptcp.kernel.guest import Guest, open_tap

NICS = 3
ETH_P_ALL, SO_RCVBUFFORCE = 3, 33
# A flood must reach the guest whole, however slowly it reads.
QUEUE_FRAMES = 20_000

# Tests use the agent's names for counters. These are the patch's, or plain Linux's, for the same thing.
MIB_NAMES = {
    "syns_marked": "ScSynTx",
    "commands_obeyed": "ScCmdObeyed",
    "commands_malformed": "ScCmdMalformed",
    "commands_unknown_path": "ScCmdUnknownPath",
    "commands_unknown_address": "ScCmdUnknownAddr",
    "commands_bad_count": "ScCmdBadCount",
    "commands_last_subflow": "ScCmdLastSubflow",
    "commands_join_denied": "ScCmdJoinDenied",
    "commands_forged": "ScCmdForged",
    "commands_reflected": "ScCmdReflected",
    "commands_replayed": "ScCmdReplayed",
    "commands_flooded": "ScCmdFlooded",
    "joins_requested": "MPJoinSynTx",
    "joins_established": "MPJoinSynAckRx",
    "joins_over_limit": "ScJoinOverLimit",
    "subflows_without_room": "ScJoinNoRoom",
    "subflows_refused": "ScSubflowClosed",
    "subflows_evicted": "ScSubflowEvicted",
    "subflows_lost": "ScSubflowLost",
    "subflows_silent": "ScSubflowSilent",
    "relays_accepted": "ScRelayRx",
    "relays_sent": "ScRelayTx",
}


class Patch(Counted):
    def __init__(self, host):
        self._host = host

    def counters(self):
        found = self._host.mptcp_counters()
        return {ours: found[theirs] for ours, theirs in MIB_NAMES.items()}

    def stalled(self):
        """There is no daemon that could fall behind."""
        return contextlib.nullcontext()


class Emulator:
    """One guest for many tests. The taps of its NICs are in a namespace without addresses."""

    def __init__(self, kernel, console_log, cleanup):
        self.outside = Host(0, None, cleanup)
        self.outside.sysctl("ipv6/conf/default/disable_ipv6", 1)
        with self.outside.inside():
            taps = [open_tap(f"nic{index}") for index in range(NICS)]
        for tap in taps:
            cleanup.callback(os.close, tap)
        self.outside.ip(*(f"link set nic{index} txqueuelen {QUEUE_FRAMES} up" for index in range(NICS)))
        self.guest = cleanup.enter_context(Guest(kernel, console_log, taps))
        self.guest.output("ip", "-batch", "-", stdin="".join(f"link set eth{i} name nic{i}\n" for i in range(NICS)))
        self.macs = (f"02:00:00:01:{number >> 8:02x}:{number & 255:02x}" for number in itertools.count())

    def tap_into(self, index, cleanup):
        """Returns a descriptor that reads what a NIC sends, and writes what it receives."""
        port = self.outside.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
        cleanup.callback(port.close)
        port.setblocking(True)
        port.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 2048 * QUEUE_FRAMES)
        port.bind((f"nic{index}", ETH_P_ALL))
        return port.fileno()


class EmulatedHost(Host):
    """A network namespace in the guest, which borrows its NICs."""

    def __init__(self, number, program, cleanup, emulator):
        self.emulator, self.guest = emulator, emulator.guest
        super().__init__(number, program, cleanup)

    def _make_namespace(self):
        self.namespace = self.guest.home.new_namespace()
        self.cleanup.callback(self.namespace.close)

    def run(self, command, stdin=""):
        return self.guest.output(*command.split(), stdin=stdin, namespace=self.namespace)

    def read(self, path):
        return self.namespace.read(path)

    def write(self, path, text):
        self.namespace.write(path, text)

    def add_tap(self):
        index = len(self.taps)
        # With a new MAC address, the frames that an earlier test left in the NIC's queue are for somebody else.
        lend = (
            f"ip link set nic{index} netns {self.namespace.path()} name eth{index} address {next(self.emulator.macs)}"
        )
        self.guest.output(*lend.split())
        self.cleanup.callback(self.run, f"ip link set eth{index} netns 1 name nic{index}")
        self.configure(f"eth{index}", index)
        self.taps[f"eth{index}"] = self.emulator.tap_into(index, self.cleanup)
        return self.taps[f"eth{index}"]

    def _popen(self, command):
        return self.namespace.popen([str(word) for word in command])

    def socket(self, family, kind=socket.SOCK_STREAM, protocol=socket.IPPROTO_MPTCP):
        made = self.namespace.socket(family, kind, protocol)
        self.cleanup.callback(made.close)
        made.settimeout(TIMEOUT_S)
        return made


class PatchedHost(EmulatedHost):
    def switch_on(self, limit, side, ipv6):
        self.sysctl("mptcp/scmptcp_max_subflows", limit)
        self.sysctl("mptcp/scmptcp_enabled", 1)
        # The ids are those that the agent would give. On the wire the first address has id 0, whatever its endpoint's.
        flags, first = ("subflow fullmesh", 0) if side == "client" else ("signal", 1)
        self.ip(
            *(
                f"mptcp endpoint add {self.address(index, ipv6)} id {index or 100} dev eth{index} {flags}"
                for index in range(first, len(self.taps))
            )
        )
        return Patch(self)


class Trial(Pair):
    """A pair that uses one address family."""

    def __init__(self, client, server, taps, family):
        super().__init__(client, server, *taps)
        self.family, self.ipv6 = family, family == "ipv6"

    def start(self, side, limit=5):
        """Has the "client" or the "server" take part, and returns its counters. Otherwise it is unmodified Linux."""
        host = getattr(self, side)
        return host.switch_on(limit, side, self.ipv6) if isinstance(host, PatchedHost) else host.start_agent(limit)

    def start_peer(self, side, kind="agent"):
        """Prepares the other end, an "agent" or "unmodified" Linux, so that it limits nothing."""
        if kind == "agent":
            return self.start(side, 15)
        getattr(self, side).run("ip mptcp limits set subflows 8 add_addr_accepted 8")
        return None

    def connect(self, rounds=1):
        super().connect(self.family, rounds)

    def exchange(self, rounds=4):
        super().exchange(rounds)

    def command(self, control, counter, via=0, **fields):
        """Sends the client a signed command, once, on the subflow of that SYN."""
        self.wire.tell(self.wire.syns()[via], signed(self.wire.keys, control, counter, **fields))

    def insist(self, client, control, counter, via=0, **wanted):
        """Repeats a command until it has this effect, as the controller does: under traffic, TCP may find it stale."""

        def has_effect():
            self.command(control, counter, via)
            return wanted.items() <= client.counters().items()

        until(f"the effect {wanted}", has_effect)
