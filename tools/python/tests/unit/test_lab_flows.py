"""The player of flows with a size, over MPTCP on loopback."""

import contextlib
import socket
import time

import pytest

from scmptcp.lab.flows import Flow, Order, Player
from scmptcp.waiting import wait_for


class Loopback:
    namespace = staticmethod(contextlib.nullcontext)

    def address(self, _index):
        return "127.0.0.1"


HOST = Loopback()


@pytest.fixture
def play():
    try:
        socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP).close()
    except OSError:
        pytest.skip("this kernel has no MPTCP")

    def play(orders, until=lambda flows: all(flow.done for flow in flows)):
        with contextlib.closing(Player(orders, "reno", 40_000)) as player:
            player.start(time.monotonic())
            wait_for("the flows", lambda: until(player.flows), 60, 0.01)
        return player.flows

    return play


def test_many_flows_share_one_server_and_each_gets_its_own_bytes(play):
    sizes = [1, 2_500_000, *range(1000, 201_000, 1000)]
    flows = play([Order(HOST, HOST, size, start_s=0, stop_s=60) for size in sizes])
    assert [flow.received_bytes for flow in flows] == sizes
    assert all(flow.intact and not flow.error and 0 < flow.connect_s <= flow.completion_s for flow in flows)
    assert all(flow.client_token and not flow.fell_back and flow.most_subflows >= 1 for flow in flows)


def test_a_flow_is_given_up_at_its_stop_or_at_the_end_and_is_unfinished_but_intact(play):
    orders = [Order(HOST, HOST, 10**12, start_s=0, stop_s=stop_s, demand_mbps=8) for stop_s in (0.05, 600)]
    flows = play(orders, until=lambda flows: flows[0].done and flows[1].received_bytes)
    assert [(flow.done, flow.completion_s, flow.intact, flow.error) for flow in flows] == [(True, None, True, None)] * 2


def test_a_damaged_flow_is_not_intact_and_has_no_completion_time(play, monkeypatch):
    receive = Flow.receive

    def receive_with_a_byte_lost(flow):
        flow.server.recv(1)
        receive(flow)

    monkeypatch.setattr(Flow, "receive", receive_with_a_byte_lost)
    [flow] = play([Order(HOST, HOST, 5000, start_s=0, stop_s=60)])
    assert (flow.intact, flow.completion_s, flow.error) == (False, None, "the bytes received differ from those sent")
