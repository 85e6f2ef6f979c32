"""The tunnel's gateways on links that fail, strip options or differ widely, and across the lattice."""

import time

import pytest
from support.bonding import assert_survives_cuts, await_data_on, steady_traffic
from support.system import finish, paths, progress, until

from scmptcp.lab import testbed
from scmptcp.lab.bonding import Bond, entering
from scmptcp.lab.host import Host
from scmptcp.lab.profiles import GEO, Profile
from scmptcp.scenario_topology import lattice
from scmptcp.tunnel.gateway import Hub, Terminal, Tunnel

LINK = Profile(5, 5, 10)


def test_tcp_udp_and_icmp_pass_intact_while_each_link_falls_silent(make_testbed):
    bed = make_testbed([LINK, LINK])
    bond = Bond(bed)
    bond.await_links()
    assert_survives_cuts(bed, bond, carrier=True)


@pytest.mark.parametrize("stripped", [0, 1])
def test_a_stripping_link_is_named_and_the_other_carries_on(make_testbed, stripped):
    bed = make_testbed([LINK, LINK])
    bed.strip_mptcp(stripped)
    bond = Bond(bed)
    wanted = ["stripped" if index == stripped else "active" for index in (0, 1)]
    until(f"the states {wanted}", lambda: bond.states() == wanted)
    with steady_traffic(bed, mbps=2) as assert_all_pass:
        assert_all_pass()


def test_the_generated_wireguard_tunnels_carry_mptcp_through_middleboxes(make_testbed):
    bed = make_testbed([LINK, LINK])
    for index in (0, 1):
        bed.strip_mptcp(index)
    bond = Bond(bed, wireguard=[0, 1])
    bond.await_links()
    with steady_traffic(bed, mbps=2) as assert_all_pass:
        assert_all_pass()
    download = bed.start_transfer(download=True)
    await_data_on(bed, 0, 1, more_bytes=300_000)
    finish(download)
    assert bond.terminal.peer()["transport"] == "mptcp"


def test_overflow_waits_until_the_bonded_link_is_full_and_backup_until_all_fail(make_testbed):
    bed = make_testbed([LINK] * 3)
    bond = Bond(bed, ["bond", "overflow", "backup"])
    bond.await_links()
    # Handshakes and probes stay well under this.
    idle_bytes = 20_000

    light = bed.start_transfer(download=True, demand_mbps=0.8)
    progress(light, 200_000)
    assert bed.counters(1).octets < idle_bytes

    heavy = bed.start_transfer(download=True)
    await_data_on(bed, 0, 1, more_bytes=300_000)
    finish(heavy)
    until("the overflow link to be released", lambda: bond.states() == ["active", "standby", "standby"])
    assert bed.counters(2).octets < idle_bytes

    for index in (0, 1):
        bed.cut(index)
    await_data_on(bed, 2)
    finish(light)


@pytest.mark.parametrize("down", [True, False])
def test_overflow_carries_only_the_excess_though_it_is_the_quicker_link(make_testbed, down):
    bed = make_testbed([Profile(2, 2, 60), Profile(10, 10, 10)])
    Bond(bed, ["bond", "overflow"]).await_links()
    transfer, parts = bed.start_transfer(download=down, demand_mbps=2.4), []

    def carries_its_part():
        """Left to itself, Linux would give it most."""
        before = [bed.counters(index, down=down).octets for index in (0, 1)]
        progress(transfer, 300_000)
        bond, overflow = (bed.counters(index, down=down).octets - before[index] for index in (0, 1))
        parts.append(overflow / (bond + overflow))
        return len(parts) >= 3 and all(0.1 < part < 0.45 for part in parts[-3:])

    until("a steady part", carries_its_part)
    finish(transfer)


def test_geo_takes_over_when_a_quick_link_falls_silent(make_testbed):
    # A third of LEO's rate, which is still several times GEO's and needs less CPU.
    bed = make_testbed([Profile(40, 9, 40), GEO])
    bond = Bond(bed)
    bond.await_links()
    download = bed.start_transfer(download=True)
    progress(download, 5_000_000)

    bed.cut(0, carrier=True)
    await_data_on(bed, 1)
    progress(download)
    bed.restore(0)
    await_data_on(bed, 0, more_bytes=1_000_000)
    finish(download)
    assert bond.terminal.peer()["connections"] == 1


def test_a_host_without_mptcp_gets_more_than_one_path_across_the_lattice(make_network, tmp_path):
    path_mbps, window_s = 2, 3
    network = make_network(lattice(3, 3, path_mbps, delay_ms=5))
    terminal, hub = network.add_host("terminal", ["1"]), network.add_host("hub", ["9"])
    for name, router, prefixes in (("host", terminal, testbed.HOST_PREFIXES), ("server", hub, testbed.SERVER_PREFIXES)):
        network.hosts[name] = Host(name, [testbed.lan_interface(prefixes)], tmp_path)
        testbed.make_router(router)
        testbed.attach(network.hosts[name], router, prefixes)
    far = Hub(entering(hub), hub.address(), testbed.SERVER_PREFIXES)

    with Tunnel(tmp_path, far, [Terminal("terminal", entering(terminal), testbed.HOST_PREFIXES)]) as tunnel:
        download = network.start_transfer(network.hosts["host"], network.hosts["server"], mptcp=False, download=True)

        def recent_mbps():
            now = time.monotonic()
            return download.goodput_mbps(now - window_s, now)

        until("more than one path can carry", lambda: recent_mbps() > 1.4 * path_mbps)
        assert {path[1] for path in paths(network)} == {"2", "4"}
        [connection] = network.controller.connections()
        assert connection["maxSubflows"] == 5
        assert tunnel.terminals["terminal"].status()["pathManager"] == "agent"
        finish(download)
