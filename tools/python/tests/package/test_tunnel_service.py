"""The gateway's package as Debian judges it, and under the real systemd on the oldest kernel that it supports."""

import re

from support.systemd_guest import Systemd, assert_lintian_finds_nothing
from support.tunnel_guest import HUB, HUB_INSIDE, UNIT, Terminal

from scmptcp.kernel import guest_image
from scmptcp.kernel.guest import Guest
from scmptcp.package import tunnel
from scmptcp.paths import BUILD


def test_lintian_finds_nothing():
    assert_lintian_finds_nothing(tunnel.ensure_built())


def lay_links(guest, hub):
    near, far = ["link set lo up"], ["link set lo up", f"address add {HUB} dev lo"]
    for n in (0, 1):
        near += [f"link add link{n} up gso_max_segs 1 type veth peer link{n} netns {hub.path()}"]
        near += [f"address add 172.16.{n}.2/24 dev link{n}", f"rule add from 172.16.{n}.2 table 10{n}"]
        near += [f"route add default via 172.16.{n}.1 {where} 10{n}" for where in ("table", "metric")]
        far += [f"link set link{n} up", f"address add 172.16.{n}.1/24 dev link{n}"]
    guest.output("ip", "-b", "-", stdin="\n".join(near))
    guest.output("ip", "-b", "-", stdin="\n".join(far), namespace=hub)


def test_a_terminal_under_systemd_leaves_a_silent_link_and_returns_to_it():
    with Guest(guest_image.stock(), BUILD / "guest/tunnel-package.log") as guest:
        system, hub = Systemd(guest), guest.home.new_namespace()
        lay_links(guest, hub)
        terminal = Terminal(system, hub, HUB_INSIDE)
        system.output(f"scmptcp-tunnel check; systemctl start {UNIT}")
        terminal.uses(0, "active", "standby")
        pid = terminal.status()["pid"]
        process = dict(re.findall(r"^(\w+):\s*(\S+)", system.output(f"cat /proc/{pid}/status"), re.M))
        assert process["Uid"] != "0" and (int(process["CapPrm"], 16), process["Seccomp"]) == (1 << 12, "2")

        terminal.silence(0)
        terminal.uses(1, "down", "active")
        terminal.silence(0, False)
        terminal.uses(0, "active", "standby")
        assert system.run(f"echo mistake >> /etc/scmptcp/tunnel.conf; systemctl reload {UNIT}").status != 0
        system.output(f"sed -i /mistake/d /etc/scmptcp/tunnel.conf; systemctl reload {UNIT}")
        assert terminal.status()["peers"][0]["connections"] == 1
        assert terminal.links()[1]["quota"]["usedBytes"] > 8000 and not terminal.status()["usageError"]
        assert '"link1"' in system.output("cat /var/lib/scmptcp-tunnel/sctun0.usage")

        # A veth drops what is too large for its peer, without ICMP.
        guest.output("ip", "link", "set", "link0", "mtu", "1400", namespace=hub)
        terminal.uses(0, "active", "standby")
        assert "mtu 1280" in guest.output("ip", "route", "show", "table", "all")

        system.output("dpkg --purge scmptcp-tunnel; test ! -e /etc/scmptcp/tunnel.key")
        system.output("test ! -e /var/lib/scmptcp-tunnel")
        assert not re.search("sctun0|unreachable|table 741", guest.output("ip", "route", "show", "table", "all"))
