"""Whole flows on a link that is too slow for the bond."""

import socket
import struct

from support.bonding import TIMEOUT_S

from scmptcp.lab.bonding import Bond
from scmptcp.lab.profiles import Profile
from scmptcp.waiting import wait_for

ETH_P_IP = 0x800


def test_a_slow_link_carries_some_of_many_uploads_and_reorders_none(make_testbed):
    bed = make_testbed([Profile(4, 4, 10), Profile(2, 2, 200)])
    bond = Bond(bed)
    bond.terminal.wait_for_links(link0="active", link1="demoted")
    with bed.hub.namespace():
        tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
    bed.cleanup.enter_context(tap).bind(("sctun0", ETH_P_IP))
    tap.settimeout(TIMEOUT_S)
    transfers = [bed.start_transfer() for _ in range(6)]
    last_ids = {}

    def watch_until(what, probe):
        def watch():
            # Linux counts a connection's packets in their IP ids, those that it sends again too.
            for _ in range(100):
                ip_id, port = struct.unpack_from("!4xH14xH", tap.recv(64))
                assert (ip_id - last_ids.get(port, ip_id)) % 2**16 < 2**15
                last_ids[port] = ip_id
            return probe()

        wait_for(what, watch, TIMEOUT_S, 0)

    watch_until("the slow link to carry a flow", lambda: bond.links()[1]["sentBytes"] > 100_000)
    assert bond.states()[1] == "demoted" and bond.terminal.peer()["sideFlows"]
    # Its flows must find their way back.
    bed.cut(1, carrier=True)
    for transfer in transfers:
        transfer.stop()
    assert all(transfer.wait(TIMEOUT_S).intact for transfer in transfers)
    assert bond.terminal.peer()["connections"] == 1
