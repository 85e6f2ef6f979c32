"""A lab host that knows a connection's token, and not its keys, against a real Linux server."""

import socket
from dataclasses import replace

from support import agent_frames as frames
from support.system import counters, diamond, finish, progress, steered_rules, subflows, until

_COMPLETED, _ABANDONED = 4, 20
_FIRST_PORT = 20_000
_ETH_P_IP = 0x0800
# Nobody has it, so no kernel resets the handshakes.
_SOURCE = "198.51.100.66"


def test_joins_with_the_right_token_and_a_wrong_hmac_leave_the_connection_alone(make_network, controller):
    controller.configure(policy="lba")
    network = make_network(diamond())
    forger = network.add_host("forger", ["1"], agent=False)
    client, server = (network.add_host(name, [at]) for name, at in (("client", "1"), ("server", "4")))
    # A full queue would drop the forger's segments, which it does not repeat.
    transfer = network.start_transfer(client, server, demand_mbps=1)
    server.run("ip", "route", "add", _SOURCE, "via", forger.address())
    until("Linux's own join to be proved", lambda: len(subflows(network)) == 2)
    [before] = controller.connections()
    target = before["subflows"][0]
    macs = bytes.fromhex((server.interfaces[0].mac + forger.interfaces[0].mac).replace(":", ""))
    options = frames.mp_join(int(transfer.server_token, 16)) + frames.path_info(target["pathId"], 5)

    with forger.namespace(), socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as raw:
        raw.bind((forger.interfaces[0].name, _ETH_P_IP))
        raw.settimeout(20)
        for number in range(_COMPLETED + _ABANDONED):
            syn = frames.Segment(
                _SOURCE, target["dst"], _FIRST_PORT + number, target["dstPort"], options=options, macs=macs
            )
            raw.send(syn.frame())
            if number < _COMPLETED:
                answer = _await_answer(raw, syn)
                assert answer.is_join, "the server must have accepted the token"
                wrong_hmac = bytes.fromhex("1e181000") + bytes(20)
                raw.send(replace(syn, seq=1, ack=answer.seq + 1, flags=frames.ACK, options=wrong_hmac).frame())
    until("the verdicts", lambda: counters(network)["joinHmacWrong"] == _COMPLETED)
    until("the server's own verdicts", lambda: server.counter("MPTcpExtMPJoinAckHMacFailure") == _COMPLETED)
    progress(transfer)

    [after] = controller.connections()
    assert _shape(after) == _shape(before)
    assert (counters(network)["joins"], controller.status()["flows"]) == (1, 2)
    assert not any(_SOURCE in rule for rule in steered_rules(network))
    ends = f"{_SOURCE}:{_FIRST_PORT} {target['dst']}:{target['dstPort']}"
    assert "HMAC was not made with" in " ".join(controller.onos.cli(f"scmptcp:explain {ends}").split())
    finish(transfer)


def _await_answer(raw, syn):
    while True:
        segment = frames.parse(raw.recv(2048))
        if segment and segment.dport == syn.sport:
            return segment


def _shape(connection):
    return [(each["srcPort"], each["pathId"], each["state"], each["path"]) for each in connection["subflows"]]
