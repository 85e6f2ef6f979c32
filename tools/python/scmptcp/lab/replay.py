"""Starts a scenario's traces and jitter on the lab's access links."""

import random

from scmptcp.lab.cast import Cast
from scmptcp.lab.network import Network
from scmptcp.scenario_access import Replay


def start(replay: Replay, network: Network, cast: Cast) -> None:
    """Call it at second 0. The hosts of UDP flows keep steady links, which must never limit them."""
    senders, receivers = ({ends[side] for ends in cast.connections} for side in (0, 1))
    hosts = {"senders": senders, "receivers": receivers, "both": senders | receivers}[replay.ends]
    seeds = random.Random(replay.seed)
    for wire in network.wires:
        for host in hosts & wire.ends.keys():
            network.fabric.wires.vary(wire, host, replay.variation, seeds.getrandbits(32))
