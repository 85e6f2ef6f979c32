"""The gateway's package as Debian judges it, and under the real systemd on the oldest kernel that it supports."""

import json
import re
import socket

from support.systemd_guest import TIMEOUT_S, Systemd, assert_lintian_finds_nothing

from scmptcp.kernel import guest_image
from scmptcp.kernel.guest import Guest
from scmptcp.package import tunnel
from scmptcp.paths import BUILD
from scmptcp.tunnel import build
from scmptcp.waiting import wait_for

UNIT = "scmptcp-tunnel.service"
HUB, TERMINAL_INSIDE, HUB_INSIDE = "192.0.2.1", "10.1.0.1", "10.2.0.1"


def test_lintian_finds_nothing():
    assert_lintian_finds_nothing(tunnel.ensure_built())


def lay_links(guest, hub):
    near, far = ["link set lo up"], ["link set lo up", f"address add {HUB} dev lo"]
    for n in (0, 1):
        near += [f"link add link{n} up type veth peer link{n} netns {hub.path()}"]
        near += [f"address add 172.16.{n}.2/24 dev link{n}", f"rule add from 172.16.{n}.2 table 10{n}"]
        near += [f"route add default via 172.16.{n}.1 {where} 10{n}" for where in ("table", "metric")]
        far += [f"link set link{n} up", f"address add 172.16.{n}.1/24 dev link{n}"]
    guest.output("ip", "-b", "-", stdin="\n".join(near))
    guest.output("ip", "-b", "-", stdin="\n".join(far), namespace=hub)


def test_a_terminal_under_systemd_leaves_a_silent_link_and_returns_to_it():
    package, program = tunnel.ensure_built(), str(build.ensure_built())
    with Guest(guest_image.stock(), BUILD / "guest/tunnel-package.log") as guest:
        # As udev's rule for it would.
        guest.output("chmod", "666", "/dev/net/tun")
        system, hub = Systemd(guest), guest.home.new_namespace()
        lay_links(guest, hub)
        system.install(package, UNIT)
        hub_key = guest.output(program, "keygen", "/run/hub.key").strip()
        own_key = system.output("scmptcp-tunnel pubkey /etc/scmptcp/tunnel.key").strip()
        hub_config = f"key = hub.key\nlisten = {HUB}\naddresses = {HUB_INSIDE}\n"
        hub_config += f"[terminal t]\npublic-key = {own_key}\nprefixes = {TERMINAL_INSIDE}\n"
        guest.output("tee", "/run/hub.conf", stdin=hub_config)
        hub.popen([program, "run", "--config", "/run/hub.conf"])
        config = f"bond = link0\nbackup = link1\naddresses = {TERMINAL_INSIDE}\n"
        config += f"[hub]\nendpoint = {HUB}\npublic-key = {hub_key}\nprefixes = {HUB_INSIDE}\n"
        system.output(f"echo '{config}' >> /etc/scmptcp/tunnel.conf; scmptcp-tunnel check; systemctl start {UNIT}")

        def status():
            return json.loads(guest.output(program, "status", "--json", "--device", "sctun0"))

        def links():
            return status()["peers"][0]["links"]

        def reach(*states):
            wait_for(f"the states {states}", lambda: tuple(link["state"] for link in links()) == states, TIMEOUT_S)

        reach("active", "standby")
        process = dict(re.findall(r"^(\w+):\s*(\S+)", system.output(f"cat /proc/{status()['pid']}/status"), re.M))
        assert process["Uid"] != "0" and (int(process["CapPrm"], 16), process["Seccomp"]) == (1 << 12, "2")
        near, far = (side.socket(socket.AF_INET, socket.SOCK_DGRAM, 0) for side in (guest.home, hub))
        near.bind((TERMINAL_INSIDE, 7))
        far.bind((HUB_INSIDE, 7))

        def carries_alone(index):
            before = links()
            for sender, receiver, address in [(near, far, HUB_INSIDE), (far, near, TERMINAL_INSIDE)] * 3:
                sender.connect((address, 7))
                sender.sendall(bytes(1400))
                assert receiver.recv(2000) == bytes(1400)
            both = list(zip(before, links(), strict=True))
            used = [[new[way] > old[way] + 2000 for old, new in both] for way in ("sentBytes", "receivedBytes")]
            return used == [[index == 0, index == 1]] * 2

        wait_for("data on the first link", lambda: carries_alone(0), TIMEOUT_S)
        guest.output("ip", "route", "add", "blackhole", "172.16.0.2", namespace=hub)
        reach("down", "active")
        wait_for("data on the backup", lambda: carries_alone(1), TIMEOUT_S)
        guest.output("ip", "route", "del", "blackhole", "172.16.0.2", namespace=hub)
        reach("active", "standby")
        wait_for("data on the first link again", lambda: carries_alone(0), TIMEOUT_S)
        system.output(f"systemctl reload {UNIT}")
        assert status()["peers"][0]["connections"] == 1

        system.output("dpkg --purge scmptcp-tunnel; test ! -e /etc/scmptcp/tunnel.key")
        assert guest.output("ip", "mptcp", "endpoint") == "" and "sctun0" not in guest.output("ip", "link")
