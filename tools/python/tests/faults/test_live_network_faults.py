"""A live network whose links come and go, whose rules churn, and whose controller fails. The tests share it."""

import functools
import os
import signal
import socket

from support.floods import Floods
from support.starvation import starved
from support.system import diamond, finish, steered_rules, syn_retransmissions, until

from scmptcp import build
from scmptcp.lab.controller import POLLING_S
from scmptcp.lab.requests import Requests
from scmptcp.waiting import wait_for


def assert_works_unaided(live):
    repeated = syn_retransmissions(live.network)
    for host in (live.client, live.server):
        host.run("ip", "neighbour", "flush", "all")
    for ipv6 in (False, True):
        for protocol in (0, socket.IPPROTO_MPTCP) * 5:
            with live.connection(protocol, ipv6):
                assert syn_retransmissions(live.network) == repeated
    live.assert_floods_arrive_once(live.client, controller_answers=False)


def assert_steers_again(live):
    with live.connection(socket.IPPROTO_MPTCP) as (near, _):
        until("a new subflow to be steered", lambda: live.is_steered(near))


def test_new_connections_and_arp_work_at_once_with_onos_frozen(live):
    """It comes first, so that the hosts have only just spoken."""
    live.controller.await_settled()
    pid = live.controller.onos.pid
    os.kill(pid, signal.SIGSTOP)
    try:
        assert_works_unaided(live)
    finally:
        os.kill(pid, signal.SIGCONT)
    assert_steers_again(live)


def test_new_connections_and_arp_work_at_once_with_onos_starved_of_cpu(live):
    """Unlike a frozen one, it goes on deciding, on old news. The requests outlast its time-outs."""
    live.controller.await_settled()
    count = 2000
    with starved(live.controller.onos.pid) as hunger, Requests(live.neighbour, live.server, 100, count, 10) as churn:
        assert_works_unaided(live)
        while churn.running:
            assert_works_unaided(live)
    assert churn.answered == count
    assert 0 < hunger.cpu_share < 0.1 and hunger.waited_s > 10 * hunger.ran_s, hunger
    live.controller.await_status("ONOS to catch up", switches=4, links=8, portsOnProbation=0, plainRulesPending=0)
    assert_steers_again(live)


def test_rule_counters_keep_coming_under_churn(live):
    """ONOS stops polling a switch whose rules change this often, and here no sFlow stands in."""
    transfer = live.network.start_transfer(live.client, live.server, port=5001, demand_mbps=2)

    def rate_mbps():
        found = live.controller.ask("GET", "subflows?port=5001")["subflows"]
        return sum(each["rateBps"] or 0 for each in found) / 1e6

    until("the subflow's rate", lambda: rate_mbps() > 1)
    before = live.status()["counters"]["connections"]
    with Requests(live.neighbour, live.server, 100, 6000, mptcp_every=1, answer_after_s=0.8) as churn:
        until("the churn", lambda: live.status()["counters"]["connections"] > before + 300)
        transfer.paused = True
        until("the rate to fall", lambda: rate_mbps() < 0.5, 12)
        transfer.paused = False
        until("the rate to rise", lambda: rate_mbps() > 1, 12)
        assert churn.running and len(steered_rules(live.network)) > 8, "the requests must last long enough to get rules"
    finish(transfer)


def test_no_flood_goes_round_while_links_go_and_come(live):
    live.controller.await_settled()
    marks = {}
    with Floods(live.hosts) as floods:

        def is_whole(links, since):
            """Floods all the while, from both ends of the network. `since` gathers what followed the news."""
            status = live.status()
            sent = {floods.send(host, kind): host for host in (live.client, live.server) for kind in ("arp", "dhcp")}
            marks.update(sent)
            if (status["links"], status["portsOnProbation"], status["plainRulesPending"]) != (links, 0, 0):
                since.clear()
                return False
            since.update(sent)
            return any(floods.receivers(mark) == live.others(host) for mark, host in since.items() if mark not in sent)

        for link in diamond():
            for up, links in ((False, 6), (True, 8)):
                live.network.set_link(link.a, link.b, up=up)
                wait_for(f"floods over {links} links", functools.partial(is_whole, links, {}), 40, 0.005)
                live.assert_floods_arrive_once(live.client, ["arp", "multicast"])
        for mark, sender in marks.items():
            receivers = floods.receivers(mark)
            assert len(set(receivers)) == len(receivers) and sender.name not in receivers, (sender, receivers)


def test_new_connections_and_arp_work_at_once_with_onos_killed(live):
    live.controller.await_settled()
    onos = live.controller.onos
    onos.kill()
    try:
        assert_works_unaided(live)
    finally:
        onos.start(build.application())
        onos.set_polling(POLLING_S)
