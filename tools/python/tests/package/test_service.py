"""The package as Debian judges it, and under the real systemd on the oldest kernel that the agent supports."""

import json
import re
import socket

import pytest
from support.systemd_guest import TIMEOUT_S, Systemd, assert_lintian_finds_nothing

from scmptcp.kernel import guest_image
from scmptcp.kernel.guest import Guest
from scmptcp.package import agent
from scmptcp.paths import BUILD
from scmptcp.waiting import wait_for

UNIT = "scmptcp-agent.service"
SERVER = ("10.0.0.9", 5001)


@pytest.fixture(scope="module")
def package():
    return agent.ensure_built()


def test_lintian_finds_nothing(package):
    assert_lintian_finds_nothing(package)


class System(Systemd):
    """A guest with systemd, and a peer in a second namespace. This end has two addresses."""

    def __init__(self, guest):
        super().__init__(guest)
        self.peer = guest.home.new_namespace()
        steps = f"link add eth0 type veth peer eth0 netns {self.peer.path()}\nlink set eth0 up\n"
        guest.output("ip", "-b", "-", stdin=f"{steps}addr add 10.0.0.1/24 dev eth0\naddr add 10.0.0.2/24 dev eth0")
        guest.output("ip", "-b", "-", stdin=f"link set eth0 up\naddr add {SERVER[0]}/24 dev eth0", namespace=self.peer)
        self.listener = self.peer.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP)
        self.listener.bind(SERVER)
        self.listener.listen()

    def reaches(self, **wanted):
        """Returns the agent's description once its counters have these values."""

        def probe():
            described = json.loads(self.run("scmptcp-agent status --json").output).get("agent")
            return described and wanted.items() <= described["counters"].items() and described

        return wait_for(f"the counters {wanted}", probe, TIMEOUT_S)

    def connect(self):
        near = self.guest.home.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_MPTCP)
        near.connect(SERVER)
        ends = near, self.listener.accept()[0]
        exchange(*ends)
        return ends

    def settings(self):
        names = ("mptcp/pm_type", "ipv4/tcp_congestion_control")
        values = [self.guest.home.read(f"/proc/sys/net/{name}").strip() for name in names]
        return [*values, "clsact" in self.guest.output("tc", "qdisc")]


def exchange(near, far):
    for sender, receiver in ((near, far), (far, near)):
        sender.sendall(b"x")
        assert receiver.recv(1) == b"x"


def test_the_life_of_the_service(package):
    with Guest(guest_image.stock(), BUILD / "guest/package.log") as guest:
        system = System(guest)
        before = system.settings()
        system.install(package, UNIT)
        system.output(
            f"""printf 'interfaces = eth0\\ncongestion-control = lia\\nservices = fetch\\n' >> /etc/scmptcp/agent.conf
            printf '[Service]\\nExecStart=curl -o /tmp/page {SERVER[0]}:{SERVER[1]}' >/lib/systemd/system/fetch.service
            systemctl daemon-reload; scmptcp-agent check; systemctl enable --now {UNIT}"""
        )
        assert system.settings() == ["1", "lia", True]
        old = system.connect()
        pid = system.reaches(joins_established=1)["pid"]
        status = dict(re.findall(r"^(\w+):\s*(\S+)", system.output(f"cat /proc/{pid}/status"), re.MULTILINE))
        assert status["Uid"] != "0" and (int(status["CapPrm"], 16), status["Seccomp"]) == (1 << 12, "2")

        # This connection's events wait in the socket that systemd holds.
        system.output(f"kill -STOP {pid}")
        new = system.connect()
        system.output(f"kill -KILL {pid}")
        system.reaches(connections=2, connections_resumed=1, connections_adopted=0, joins_established=1)
        system.output(f"systemctl restart {UNIT}")
        system.reaches(connections=2, connections_resumed=2, joins_requested=0)
        exchange(*old)
        exchange(*new)

        system.output("systemctl start fetch")
        web = system.listener.accept()[0]
        assert web.recv(1000).startswith(b"GET / ")
        web.sendall(b"HTTP/1.0 200 OK\r\n\r\nover ")
        system.reaches(connections=3, joins_established=1)
        web.sendall(b"MPTCP")
        web.close()
        wait_for("curl's file", lambda: system.run("cat /tmp/page").output == "over MPTCP", TIMEOUT_S)

        system.output("echo mistake >> /etc/scmptcp/agent.conf")
        for verb in ("reload", "restart"):
            assert system.run(f"systemctl {verb} {UNIT}").status != 0
        wait_for("the host to be restored", lambda: system.settings() == before, TIMEOUT_S)
        system.output(f"sed -i /mistake/d /etc/scmptcp/agent.conf; systemctl start {UNIT}")
        assert system.settings() == ["1", "lia", True]
        system.output("dpkg --purge scmptcp-agent; test ! -e /run/scmptcp-agent")
        assert system.settings() == before
