"""Runs the agent as an operator would, and stands in for systemd."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

from support import tcx
from support.agent_frames import signed
from support.agent_hosts import TIMEOUT_S, Agent

USER = 64123
# As systemd starts a service: with the descriptors from 3 on, and the pid that they are meant for.
_PASS_DESCRIPTORS = """
import fcntl, os, sys
for number, fd in enumerate([fcntl.fcntl(int(fd), fcntl.F_DUPFD_CLOEXEC, 200) for fd in sys.argv[1].split()]):
    os.dup2(fd, 3 + number)
os.execvpe(sys.argv[2], sys.argv[2:], {**os.environ, "LISTEN_PID": str(os.getpid())})
"""


def as_user(*capabilities):
    listed = ",".join(["-all", *(f"+{name}" for name in capabilities)])
    sets = (f"--{name}={listed}" for name in ("inh-caps", "ambient-caps", "bounding-set"))
    return ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups", *sets]


def run(host, *arguments, prefix=()):
    with host.inside():
        return subprocess.run([*prefix, host.program, *arguments], capture_output=True, text=True, timeout=TIMEOUT_S)


def start(host, *arguments, prefix=(), **options):
    with host.inside():
        process = subprocess.Popen([*prefix, host.program, *arguments], stdout=subprocess.PIPE, text=True, **options)
    host.cleanup.enter_context(process)
    return Agent(process, host.cleanup)


def command(pair, control, counter, via=0, keys=None):
    pair.wire.tell(pair.wire.syns()[via], signed(keys or pair.wire.keys, control, counter))


def filters(host, name):
    """What runs on the interface's ingress and on its egress. Each is empty if nothing does."""
    return [
        " ".join(map(str, tcx.programs(host, name, side) or [])) + host.run(f"tc filter show dev {name} {side}")
        for side in ("ingress", "egress")
    ]


def footprint(host):
    """All that an agent may change."""
    attached = [each for name in host.taps for each in filters(host, name)]
    settings = [host.sysctl(name) for name in ("mptcp/pm_type", "ipv4/tcp_congestion_control")]
    routing = [host.run(f"ip {family} rule") for family in ("-4", "-6")]
    own_routes = [line for line in host.run("ip route show table all").splitlines() if " table 741" in line]
    return settings, host.run("tc qdisc show"), attached, routing, own_routes


def process_status(pid):
    return dict(re.findall(r"^(\w+):\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE))


def problems(host, *arguments, prefix=()):
    """The findings of `check` or `status` that are not "ok", by their check. The text must say the same as the JSON."""
    done, plain = (run(host, *arguments, *form, prefix=prefix) for form in (["--json"], []))
    document = json.loads(done.stdout)
    found = [each for each in document["findings"] if each["level"] != "ok"]
    well = all(each["level"] == "warning" for each in found)
    assert (document["ok"], done.returncode, plain.returncode) == (well, 1 - well, 1 - well)
    assert all(each["message"] in plain.stdout and each["remedy"] in plain.stdout for each in found)
    return {each["check"]: each for each in found}


class DescriptorStore:
    """systemd's side of sd_notify(3): holds a service's descriptors, and passes them to its next process."""

    def __init__(self, host):
        self.host, self.held, self.ready = host, {}, threading.Semaphore(0)
        self.socket = host.socket(socket.AF_UNIX, socket.SOCK_DGRAM, 0)
        self.socket.bind("\0notify")
        self.socket.settimeout(None)
        thread = threading.Thread(target=self._listen)
        thread.start()
        host.cleanup.callback(thread.join)
        host.cleanup.callback(self.socket.shutdown, socket.SHUT_RD)

    def _listen(self):
        while (received := socket.recv_fds(self.socket, 256, 1))[0]:
            fields = dict(line.split("=") for line in received[0].decode().splitlines())
            if "FDSTOREREMOVE" in fields and fields["FDNAME"] in self.held:
                os.close(self.held.pop(fields["FDNAME"]))
            if "FDSTORE" in fields:
                self.held[fields["FDNAME"]] = received[1][0]
            if "READY" in fields:
                self.ready.release()
        for fd in self.held.values():
            os.close(fd)

    def start(self, *arguments, prefix=()):
        passed = {"NOTIFY_SOCKET": "@notify", "LISTEN_FDS": str(len(self.held)), "LISTEN_FDNAMES": ":".join(self.held)}
        fds = list(self.held.values())
        prefix = [sys.executable, "-Sc", _PASS_DESCRIPTORS, " ".join(map(str, fds)), *prefix]
        agent = start(self.host, *arguments, prefix=prefix, env=os.environ | passed, pass_fds=fds)
        assert self.ready.acquire(timeout=TIMEOUT_S)
        return agent
