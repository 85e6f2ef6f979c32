"""Both packages together on Debian's 6.1, while a network manager runs two DHCP links. Nobody makes a routing rule."""

import json
import socket
import subprocess

import pytest
from support.systemd_guest import TIMEOUT_S, Systemd
from support.tunnel_guest import HUB, UNIT, Terminal

from scmptcp.kernel import guest_image
from scmptcp.kernel.guest import Guest
from scmptcp.package import agent
from scmptcp.paths import BUILD
from scmptcp.waiting import wait_for

LINKS = (0, 1)
LEASE_S = 600
# Clients are asked to renew after 8 s.
DHCP = f"""interface link{{n}}\nstart 172.16.{{n}}.2\nend 172.16.{{n}}.2\nmax_leases 1\nlease_file /run/leases{{n}}
option subnet 255.255.255.0\noption router 172.16.{{n}}.1\noption lease {LEASE_S}\noption 0x3a 00000008
option 0x3b 00000200\n"""

COMMON = r"""
cd /usr/lib/systemd/system
cp /host/lib/systemd/system/network.target /host/lib/systemd/system/network-pre.target .
# Without udev, the managers wait for it unless /sys is read-only.
mount -o remount,bind,ro /sys
systemd-machine-id-setup; ln -s /run /var/run
"""
NETWORKD = r"""
cp /host/lib/systemd/system/systemd-networkd.service /host/lib/systemd/system/systemd-networkd.socket .
ln -s /host/lib/systemd/systemd-networkd ..
systemd-sysusers /host/usr/lib/sysusers.d/systemd-network.conf
mkdir -p /etc/systemd/network
printf '[Match]\nName=link*\n[Network]\nDHCP=ipv4\n' > /etc/systemd/network/modems.network
"""
NETWORK_MANAGER = r"""
cp {root}/lib/systemd/system/NetworkManager.service .
ln -s {root}/usr/sbin/NetworkManager /usr/sbin
printf '[Socket]\nListenStream=/run/dbus/system_bus_socket\n' > dbus.socket
printf '[Service]\nExecStart=dbus-daemon --config-file=/etc/bus.conf --address=systemd: --nofork\n' > dbus.service
echo '<busconfig><type>system</type><listen>systemd:</listen><policy context="default"><allow own="*"/>
    <allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>' > /etc/bus.conf
mkdir -p /etc/NetworkManager/system-connections; cd /etc/NetworkManager
printf '[main]\nplugins=keyfile\nno-auto-default=*\ndns=none\nauth-polkit=false\n' > NetworkManager.conf
for link in link0 link1; do
    printf "[connection]\nid=$link\ntype=ethernet\ninterface-name=$link\n[ipv6]\nmethod=disabled\n" > $link
    install -m 600 $link system-connections/$link.nmconnection
done
"""


def unpacked(package, folder):
    """Installing a network manager would hand it this machine's own interfaces."""
    subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True, capture_output=True)
    subprocess.run(["dpkg-deb", "--extract", next(folder.glob("*.deb")), folder / package], check=True)
    return folder / package


def lay_modems(guest, hub):
    """Each end drops what comes by the wrong link."""
    far = ["link set lo up", f"address add {HUB} dev lo"]
    for n in LINKS:
        guest.output("ip", "link", "add", f"link{n}", "type", "veth", "peer", f"link{n}", "netns", hub.path())
        far += [f"link set link{n} up", f"address add 172.16.{n}.1/24 dev link{n}"]
    guest.output("ip", "-b", "-", stdin="\n".join(far), namespace=hub)
    for n in LINKS:
        guest.home.write(f"/run/dhcp{n}.conf", DHCP.format(n=n))
        guest.home.write(f"/run/leases{n}", "")
        hub.popen(["busybox", "udhcpd", "-f", "-a", "1", f"/run/dhcp{n}.conf"])
    for end in (guest.home, hub):
        end.write("/proc/sys/net/ipv4/conf/all/rp_filter", "1")
    lan = ["link set lo up", "link add lan up type veth peer lan-peer", "link set lan-peer up"]
    guest.output("ip", "-b", "-", stdin="\n".join([*lan, "address add 10.1.0.254/24 dev lan"]))
    guest.home.write("/proc/sys/net/ipv4/ip_forward", "1")


def way_of_the_lan(guest):
    done = guest.run("ip", "-json", "route", "get", HUB, "from", "10.1.0.9", "iif", "lan")
    return json.loads(done.output)[0]["dev"] if done.status == 0 else None


def leases_left_s(guest):
    shown = {each["ifname"]: each["addr_info"] for each in json.loads(guest.output("ip", "-json", "-4", "address"))}
    return [shown[f"link{n}"][0]["valid_life_time"] if f"link{n}" in shown else 0 for n in LINKS]


def wait_for_renewals(guest):
    least, renewed = leases_left_s(guest), set()

    def both_have_grown():
        for n, left_s in enumerate(leases_left_s(guest)):
            renewed.update([n] if left_s > least[n] + 1 else [])
            least[n] = min(least[n], left_s)
        return len(renewed) == len(LINKS)

    wait_for("both leases to be renewed", both_have_grown, TIMEOUT_S, 0.5)


@pytest.mark.parametrize("manager", ["NetworkManager", "systemd-networkd"])
def test_two_dhcp_modems_need_no_rules(manager, tmp_path):
    setup = NETWORKD
    if manager == "NetworkManager":
        setup = NETWORK_MANAGER.format(root=f"/host{unpacked('network-manager', tmp_path)}")
    package = agent.ensure_built()
    with Guest(guest_image.stock(), BUILD / f"guest/{manager}.log") as guest:
        system, hub = Systemd(guest), guest.home.new_namespace()
        lay_modems(guest, hub)
        system.output(f"{COMMON}{setup}\ndpkg --force-depends --install '/host{package}'")
        terminal = Terminal(system, hub, "0.0.0.0/0")
        # A boot, with a mistake in the gateway's file.
        system.output(
            f"""echo 'interfaces = link0 link1' >> /etc/scmptcp/agent.conf; sed -i '1i mistake' /etc/scmptcp/tunnel.conf
            systemctl add-wants multi-user.target {manager} scmptcp-agent {UNIT} {"dbus.socket" * (setup != NETWORKD)}
            systemctl start multi-user.target"""
        )
        wait_for("two leases", lambda: all(leases_left_s(guest)), TIMEOUT_S)
        closed, begun = (
            int(system.output(f"systemctl show --value -p {event}TimestampMonotonic {unit}"))
            for event, unit in (("ExecMainExit", "scmptcp-tunnel-guard"), ("InactiveExit", manager))
        )
        assert 0 < closed <= begun and way_of_the_lan(guest) is None

        system.output(f"sed -i /mistake/d /etc/scmptcp/tunnel.conf; systemctl start {UNIT}")
        terminal.uses(0, "active", "standby")
        assert terminal.status()["pathManager"] == "agent" and way_of_the_lan(guest) == "sctun0"
        wait_for_renewals(guest)
        terminal.uses(0, "active", "standby")
        system.output(f"systemctl restart {manager}")
        wait_for_renewals(guest)
        terminal.uses(0, "active", "standby")
        terminal.silence(0)
        terminal.uses(1, "down", "active")
        terminal.silence(0, False)
        system.output("scmptcp-tunnel check; scmptcp-agent check")
        assert guest.output("ip", "mptcp", "endpoint") == ""

        # Each also does without the other.
        system.output(f"systemctl stop scmptcp-agent; systemctl restart {UNIT} {manager}")
        terminal.uses(0, "active", "standby")
        system.output(f"systemctl stop {UNIT}; systemctl start scmptcp-agent; systemctl restart {manager}")
        wait_for_renewals(guest)
        assert way_of_the_lan(guest) is None
        listener, near = (
            end.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP) for end in (hub, guest.home)
        )
        listener.bind((HUB, 5001))
        listener.listen()
        near.connect((HUB, 5001))
        far = listener.accept()[0]

        def has_both_links():
            for sender, receiver in ((near, far), (far, near)):
                sender.sendall(b"x")
                receiver.recv(1)
            subflows = guest.output("ss", "-Htn", "state", "established", "sport", "5001", namespace=hub)
            return all(f"172.16.{n}.2:" in subflows for n in LINKS)

        wait_for("the agent to use both links", has_both_links, TIMEOUT_S)
        system.output("dpkg --purge scmptcp-tunnel scmptcp-agent")
        assert way_of_the_lan(guest) in ("link0", "link1") and len(guest.output("ip", "rule").splitlines()) == 3
