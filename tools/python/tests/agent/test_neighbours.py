"""The agent beside other people's filters, on other kinds of link, and on a host with no hand-made routing."""

import fcntl
import os
import re
import signal
import socket
import struct
from graphlib import TopologicalSorter

import pytest
from support import tcx
from support.agent_frames import on_first, open_more, parse
from support.agent_hosts import IFF_TUN, PORT, until
from support.agent_product import as_user, filters, footprint, run, start

from scmptcp import agent as agent_build

TUNSETLINK, ARPHRD_PPP = 0x400454CD, 512
ENDS_THE_CHAIN = "pref 7 u32 match u32 0 0 flowid 1:1"


@pytest.mark.parametrize("side", ["ingress", "egress"])
def test_a_filter_that_was_added_to_the_agent_s_qdisc_outlives_it(host, side):
    tcx.fill(host, "eth0")
    agent = host.start_agent()
    host.run(f"tc filter add dev eth0 {side} {ENDS_THE_CHAIN}")
    agent.stop()
    left = "".join(filters(host, "eth0"))
    assert "pref 7" in left and "scmptcp" not in left


def test_programs_and_filters_that_end_the_chain_hide_nothing_and_are_kept(pair):
    client = pair.client
    tcx.require(client)
    client.run("tc qdisc add dev eth0 clsact")
    client.run(f"tc filter add dev eth0 egress {ENDS_THE_CHAIN}")
    tcx.put_first(client, "eth0", "egress")
    agent = client.start_agent()
    [ours] = tcx.programs(client, "eth0", "ingress")
    tcx.put_first(client, "eth0", "ingress")
    until("the agent to lead again", lambda: tcx.programs(client, "eth0", "ingress")[:1] == [ours])
    pair.wire.commands(on_first(open_more(1, 1)))
    pair.connect()
    agent.reaches(syns_marked=2, commands_obeyed=1, joins_established=1)
    agent.stop()
    assert [len(tcx.programs(client, "eth0", side)) for side in ("ingress", "egress")] == [1, 1]
    assert "pref 7" in filters(client, "eth0")[1]


def test_without_tcx_the_filters_move_ahead_of_those_that_end_the_chain(pair):
    client = pair.client
    tcx.fill(client, "eth0")
    agent = client.start_agent()
    client.run(f"tc filter add dev eth0 egress {ENDS_THE_CHAIN}")
    client.run("tc -batch -", "filter add dev eth0 ingress pref 1 bpf bytecode '1,6 0 0 1'")

    def leads(side):
        return "scmptcp" in client.run(f"tc filter show dev eth0 {side}").splitlines()[1]

    until("the agent to lead again", lambda: leads("ingress") and leads("egress"))
    pair.wire.commands(on_first(open_more(1, 1)))
    pair.connect()
    agent.reaches(syns_marked=2, syns_other=0, commands_obeyed=1, commands_repeated=0)


def test_a_user_removes_a_killed_agent_s_programs_from_among_others(host, users_folder):
    tcx.require(host)
    host.program = users_folder / host.program.name
    options = ["--state-directory", users_folder]
    start(host, *options, "eth0", prefix=as_user("net_admin", "bpf")).stop(signal.SIGKILL)
    ours = tcx.programs(host, "eth0", "ingress") + tcx.programs(host, "eth0", "egress")
    tcx.put_first(host, "eth0", "ingress")
    assert run(host, "restore", *options, prefix=as_user("net_admin")).returncode == 0
    [left] = tcx.programs(host, "eth0", "ingress") + tcx.programs(host, "eth0", "egress")
    assert left not in ours


def test_the_changes_of_a_killed_agent_of_0_1_0_are_undone(host, tmp_path):
    tcx.fill(host, "eth0")
    before = footprint(host)
    start(host, "--state-directory", tmp_path, "eth0").stop(signal.SIGKILL)
    [file] = tmp_path.iterdir()
    # Its header had the boot id, four settings and 16 interfaces, and then the layout of its records.
    file.write_bytes(b"scmptcp-agent 1\0" + file.read_bytes()[16:568] + struct.pack("II32x", 7, 1304))
    assert run(host, "restore", "--state-directory", tmp_path).returncode == 0
    assert footprint(host) == before


def test_syns_on_a_ppp_link_are_marked(new_host):
    host = new_host()
    tun = host.add_tap(IFF_TUN)
    host.run("ip link set eth0 down")
    fcntl.ioctl(tun, TUNSETLINK, ARPHRD_PPP)
    assert "link/ppp" in host.run("ip link show eth0")
    host.run("ip link set eth0 up")
    agent = host.start_agent()
    client = host.socket(socket.AF_INET)
    client.setblocking(False)
    client.connect_ex(("10.0.0.99", PORT))
    agent.reaches(syns_marked=1)
    assert until("the SYN", lambda: parse(bytes(12) + b"\x08\x00" + os.read(tun, 2048))).path_id == 1


def test_both_ends_use_both_links_under_strict_rp_filter_and_after_the_rules_were_flushed(new_pair):
    pair = new_pair(2, 2)
    for host in (pair.client, pair.server):
        host.sysctl("ipv4/conf/all/rp_filter", 1)
        host.start_agent()
    pair.server.ip("rule flush", "rule add table main pref 32766")
    until("the rules", lambda: pair.server.address(1) in pair.server.run("ip rule"))
    pair.connect()
    pair.joins_work(3)
    assert "dev eth1" in pair.server.run(f"ip route get {pair.client.address()} from {pair.server.address(1)}")


def test_black_hole_detection_is_off_while_the_agent_runs(host):
    before = host.sysctl("mptcp/blackhole_timeout")
    agent = host.start_agent()
    assert host.sysctl("mptcp/blackhole_timeout") == "0" != before
    agent.stop()
    assert host.sysctl("mptcp/blackhole_timeout") == before


def test_the_agent_s_modules_form_no_circle():
    uses = {}
    for file in agent_build.SOURCES.glob("*.[ch]"):
        included = set(re.findall(r'#include "(\w+)\.h"', file.read_text()))
        uses.setdefault(file.stem, set()).update(included - {file.stem})
    TopologicalSorter(uses).prepare()
