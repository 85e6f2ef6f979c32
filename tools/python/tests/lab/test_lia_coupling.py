"""How fast real windows grow in congestion avoidance, for each segment acknowledged. No clock is involved."""

import socket
import struct

from scmptcp.lab import processes, sockets
from scmptcp.lab.network import HostSpec
from scmptcp.lab.static_routes import route_statically
from scmptcp.scenario import Link
from scmptcp.waiting import wait_for

# ca_state, snd_ssthresh, snd_cwnd, total_retrans and delivered of struct tcp_info.
TCP_INFO = struct.Struct("xB74xII16xI88xI")
MPTCP_TCPINFO = 2
# Four equal subflows grow 16 times more slowly than Reno, and unequal ones about 10 times.
COUPLED, UNCOUPLED = 0.3, 0.6


class Growth:
    """Adds up by how much a transfer's windows grew between losses, and by how much Reno's would have."""

    def __init__(self, transfer):
        self.transfer, self.earlier = transfer, []
        self.segments = self.reno_segments = 0

    def sample(self):
        sock = self.transfer._client_socket
        infos = sockets._per_subflow(sock, MPTCP_TCPINFO, TCP_INFO.size) or [
            sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, TCP_INFO.size)
        ]
        now = [*map(TCP_INFO.unpack, infos)]
        for before, after in zip(self.earlier, now, strict=False):
            state, threshold, window, repeated, delivered = before
            if state == after[0] == 0 and (threshold, repeated) == (after[1], after[3]) and window >= threshold:
                self.segments += after[2] - window
                self.reno_segments += (after[4] - delivered) / ((window + after[2]) / 2)
        self.earlier = now
        return self.reno_segments >= 50

    @property
    def ratio(self):
        return self.segments / self.reno_segments


def add_short_way(sender, receiver, number, flags):
    """A further subflow over a bare veth. If it counted, its round trip of microseconds would decide alpha."""
    name, near, far = f"short{number}", f"192.168.{number}.1", f"192.168.{number}.2"
    sender.use_kernel_path_manager(server=False, ipv6=False)
    sender.run("ip", "link", "add", name, "type", "veth", "peer", "name", name, "netns", str(receiver.node.pid))
    for host, own, other in ((receiver, far, near), (sender, near, far)):
        with host.namespace():
            processes.ip_batch(
                [f"link set {name} up", f"address add {own} dev {name}", f"route add {other} dev {name} quickack 1"]
            )
    with sender.namespace():
        processes.ip_batch(
            [
                f"route add {receiver.address()} via {far} table 50",
                f"rule add from {near} table 50",
                f"mptcp endpoint add {near} subflow {flags}",
            ]
        )
    return name


def test_only_the_working_subflows_of_a_lia_connection_are_coupled(make_bare_network):
    # Each case has so many subflows on a bottleneck of its own.
    cases = {"plain": 1, "alone": 1, "reno": 4, "lia": 4, "backup": 4, "dead": 4}
    links = [Link(name, "far", 5, 15) for name in cases]
    network = make_bare_network(links, congestion_control="lia")
    receiver, *hosts = network.add_hosts(
        [HostSpec("rx", ["far"], 100, 0, agent=False)]
        + [HostSpec(f"tx-{name}", [name] * count, 20, 0, agent=False) for name, count in cases.items()]
    )
    senders = dict(zip(cases, hosts, strict=True))
    route_statically(network, links)
    receiver.acknowledge_at_once()
    processes.ip_batch(f"link set {network.wire(name, 'far').ends[name].name} txqueuelen 16" for name in cases)
    add_short_way(senders["backup"], receiver, 1, "backup")
    doomed = add_short_way(senders["dead"], receiver, 2, "")

    special = {"plain": {"mptcp": False}, "reno": {"congestion_control": "reno"}, "dead": {"demand_mbps": 10}}
    transfers = {name: network.start_transfer(senders[name], receiver, **special.get(name, {})) for name in cases}
    wanted = cases | {"backup": 5, "dead": 5}
    wait_for("the subflows", lambda: all(len(transfers[name].subflows()) == wanted[name] for name in cases), 60)
    dying = transfers["dead"]._client_socket
    [short] = (each for each in transfers["dead"].subflows() if each.src.startswith("192."))
    wait_for("data on the short way", lambda: sockets.subflow_states(dying)[short].acked_bytes > 20_000, 60)
    # The sender sees nothing of this, and goes on sending to the old address.
    receiver.run("ip", "link", "set", doomed, "address", "02:00:00:00:00:00", "arp", "off")
    wait_for("a timeout", lambda: sockets.subflow_states(dying)[short].timed_out, 60)

    growths = {name: Growth(transfer) for name, transfer in transfers.items()}
    wait_for("enough congestion avoidance", lambda: min([each.sample() for each in growths.values()]), 120, 0.02)
    ratios = {name: round(each.ratio, 2) for name, each in growths.items()}
    print(ratios)
    assert all(UNCOUPLED < ratios[name] < 1.4 for name in ("plain", "alone", "reno")), ratios
    assert all(0 < ratios[name] < COUPLED for name in ("lia", "backup", "dead")), ratios
    for transfer in transfers.values():
        transfer.stop()
    assert all(transfer.wait().intact for transfer in transfers.values())
