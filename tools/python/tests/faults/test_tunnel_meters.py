"""The parts of bench tunnel that measure something other than a transfer."""

import math

from support.bonding import datagram_socket
from support.system import until

from scmptcp.bench import tunnel_speed
from scmptcp.bench.tunnel_idle import Idle
from scmptcp.lab.call import Call
from scmptcp.lab.profiles import Profile


def test_a_call_misses_just_what_the_link_loses_each_way(make_testbed):
    bed = make_testbed([Profile(10, 10, 20, loss_percent=30)])
    bed.route_over(0)
    with datagram_socket(bed.server) as far, datagram_socket(bed.host) as near:
        call = Call(far, near)
    until("some packets", lambda: bed.counters(0).packets >= 15)
    for record, down in zip(call.hang_up(), (True, False), strict=True):
        figures = record.figures(0, math.inf)
        assert figures["lostPackets"] == bed.counters(0, down=down).lost > 0
        assert figures["delayMs"] >= 8


def test_the_idle_count_has_what_the_links_carried(make_testbed):
    bed = make_testbed([Profile(10, 10, 2)])
    idle = Idle(bed, warm_up_s=0)
    quiet = idle.figures(least_s=0.1)
    assert bed.start_transfer(size_bytes=200_000).wait().intact
    busy = idle.figures(least_s=0)
    assert busy["linkBytesPerDay"][0] * (busy["seconds"] + 1) / 86_400 > 200_000
    assert busy["linkBytesPerDay"] > quiet["linkBytesPerDay"]


def test_both_tunnels_are_measured_on_one_core(tmp_path):
    measured = tunnel_speed.measure(tmp_path, "reno", warm_up_s=0, seconds=1)
    for each in (measured["tunnel"], measured["wireguardGo"]):
        assert each["mbps"] > 0 and 0 < each["terminalCpuPercent"] + each["hubCpuPercent"] < 110
