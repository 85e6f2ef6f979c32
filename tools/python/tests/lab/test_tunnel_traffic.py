"""Hosts without MPTCP, through the gateways. The slower cases are in faults/test_bonding.py."""

from support.bonding import assert_survives_cuts

from scmptcp.lab.bonding import Bond
from scmptcp.lab.profiles import Profile


def test_tcp_udp_and_icmp_pass_intact_while_each_link_loses_its_carrier(make_testbed):
    bed = make_testbed([Profile(10, 10, 4), Profile(5, 5, 8)])
    bond = Bond(bed)
    bond.await_links()
    assert_survives_cuts(bed, bond, carrier=False)
