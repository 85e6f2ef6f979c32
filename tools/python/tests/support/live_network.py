"""One network in everyday use, which the tests of a module share. Each leaves it as it found it."""

import contextlib
import socket

import pytest
from support.floods import KINDS, Floods
from support.system import diamond, until

from scmptcp.lab.sockets import Subflow

# A round trip between the hosts is then always quicker than one to the controller.
_CONTROL_DELAY_MS = 15
_PLACES = {"client": "1", "neighbour": "1", "left": "2", "right": "3", "server": "4"}
_TIMEOUT_S = 20


class LiveNetwork:
    """A diamond without sFlow, with hosts at every switch. No flow in it ends for being idle."""

    def __init__(self, network):
        from scmptcp.lab.network import HostSpec

        self.network, self.controller = network, network.controller
        network.set_sflow(on=False)
        self.controller.configure(policy="shortest", idleTimeoutS=3600)
        specs = [HostSpec(name, [at], 30, ipv6=True) for name, at in _PLACES.items()]
        # It is not among the hosts that listen for floods, since each would have to wait for it.
        *self.hosts, self.far = network.add_hosts([*specs, HostSpec("far", ["1", "1"], 30, delay_ms=50)])
        self.client, self.neighbour, self.left, self.right, self.server = self.hosts

    def status(self):
        return self.controller.ask("GET", "status")

    def others(self, host):
        return sorted(each.name for each in self.hosts if each is not host)

    def assert_floods_arrive_once(self, sender, kinds=KINDS, rounds=1, controller_answers=True):
        with Floods(self.hosts) as floods:
            marks = {}
            for _ in range(rounds):
                sent = {floods.send(sender, kind): kind for kind in kinds}
                for mark in sent:
                    floods.await_arrival(mark, self.others(sender))
                marks |= sent
            floods.flush(controller_answers and self.controller, sender, self.others(sender))
            assert [(marks[m], floods.receivers(m)) for m in marks if floods.receivers(m) != self.others(sender)] == []

    @contextlib.contextmanager
    def connection(self, protocol=0, ipv6=False):
        """Gives the client's and the server's end, once data has gone each way."""
        with contextlib.ExitStack() as opened:
            listener, near = (opened.enter_context(new_socket(h, protocol, ipv6)) for h in (self.server, self.client))
            listener.bind((self.server.address(ipv6=ipv6), 0))
            listener.listen()
            near.connect(listener.getsockname())
            far = opened.enter_context(listener.accept()[0])
            far.settimeout(_TIMEOUT_S)
            exchange(near, far)
            yield near, far

    def is_steered(self, near):
        """Both ways, by the rules in the switches."""
        from scmptcp.lab.tracing import Tracer

        flow, trace = Subflow(*near.getsockname()[:2], *near.getpeername()[:2]), Tracer(self.network).trace
        return bool(trace(self.client, flow) and trace(self.server, flow.backwards()))

    def await_no_flow(self):
        until("every flow to end", lambda: [self.status()[each] for each in ("flows", "connections")] == [0, 0])


def new_socket(host, protocol=0, ipv6=False):
    with host.namespace():
        made = socket.socket(socket.AF_INET6 if ipv6 else socket.AF_INET, socket.SOCK_STREAM, protocol)
    made.settimeout(_TIMEOUT_S)
    return made


def exchange(near, far):
    for sender, receiver in ((near, far), (far, near)):
        sender.sendall(b"data")
        assert receiver.recv(4) == b"data"


@pytest.fixture(scope="module")
def live(request, lab_logs, shared_controller):
    """Import it into a module. It takes the controller until the module's end."""
    # Imported late, as in lab_fixtures.
    from scmptcp.lab.network import Network

    folder = lab_logs / request.path.stem
    folder.mkdir(exist_ok=True)
    try:
        with Network(diamond(10, 0), shared_controller, control_delay_ms=_CONTROL_DELAY_MS, log_dir=folder) as network:
            yield LiveNetwork(network)
    finally:
        shared_controller.reset()
