"""MPTCP through the tunnel: a gateway's own connections use no bare link, and those of other hosts are left alone."""

import contextlib
import socket

import pytest
from support.agent_hosts import PORT
from support.tunnel_faults import counted, edit, middlebox
from support.tunnel_hosts import HUB_INSIDE, inside
from support.tunnel_site import FAMILY, LAN_HOST, LINK, Site

SOL_MPTCP, MPTCP_INFO = 284, 1


def is_mptcp(connection):
    with contextlib.suppress(OSError):
        return bool(connection.getsockopt(SOL_MPTCP, MPTCP_INFO, 4))
    return False


def talk(world, listener, client, address):
    """Returns the client's socket, after enough round trips for any join."""
    near = client.socket(listener.family)
    near.connect((address, PORT))
    far = world.cleanup.enter_context(listener.accept()[0])
    for sender, receiver in [(near, far), (far, near)] * 5:
        sender.sendall(b"x")
        assert receiver.recv(1) == b"x"
    return near


@pytest.mark.parametrize("version", [4, 6])
@pytest.mark.parametrize("how", ["subflow", "subflow dev link0", "signal", "signal with cookies"])
def test_endpoints_lead_no_connection_of_the_terminal_out_of_the_tunnel(new_world, version, how):
    site = Site(new_world(["bond"], version=version))
    world, family = site.world, FAMILY[version]
    # A server behind the hub, so that only the terminal can have done it.
    server, address = site.add_server()
    middlebox(world, "joins", f'iifname "t0link*" ip{"6" * (version == 6)} daddr {address} counter')
    site.host.sysctl("ipv4/tcp_syncookies", 2 if "cookies" in how else 1)
    site.host.ip(f"mptcp endpoint add {LINK[version]} {how.removesuffix(' with cookies')}")
    for end in (site.host, server):
        end.ip("mptcp limits set subflows 2 add_addr_accepted 2")
    edit(site.terminal, r"prefixes = .*", "prefixes = 0.0.0.0/0 ::/0")
    world.start(0)
    if "signal" in how:
        near = talk(world, site.host.listen(family), server, inside(0, version))
    else:
        near = talk(world, server.listen(family), site.host, address)
    assert counted(world.hub_host, "joins") == 0 and not is_mptcp(near)


def test_a_hubs_own_connections_are_plain_tcp_too(new_world):
    site = Site(new_world(["bond"]))
    site.world.start(0)
    assert not is_mptcp(talk(site.world, site.world.hub_host.listen(socket.AF_INET), site.lan, HUB_INSIDE[4]))


def test_other_hosts_keep_their_mptcp(new_world):
    site = Site(new_world(["bond"]))
    server, address = site.add_server()
    site.world.start(0)
    # The gateways listen on the same port.
    listeners = {host: host.listen(socket.AF_INET) for host in (site.lan, server, *site.world.ends)}
    assert is_mptcp(talk(site.world, listeners[site.lan], server, LAN_HOST[4]))
    nat = 'chain out { type nat hook postrouting priority 100; oifname "sctun0" masquerade; }'
    site.host.run("nft -f -", f"table ip nat {{\n{nat}\n}}")
    assert is_mptcp(talk(site.world, listeners[server], site.lan, address))
