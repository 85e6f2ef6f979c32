"""Debian packages as Debian judges them, and under the real systemd in a guest."""

import re
import subprocess
from pathlib import Path

from scmptcp.waiting import wait_for

TIMEOUT_S = 60

# A root in memory that links to the machine's programs, and has none of its units, users or settings.
BOOT = r"""
set -e
mkdir /run/root; mount -t tmpfs -o mode=755 none /run/root; cd /run/root
mkdir -p host old etc proc sys dev run tmp var/tmp var/log var/lib/dpkg usr/sbin usr/share usr/lib/systemd/system
mount --bind / host
for name in bin sbin lib lib64; do ln -s usr/$name $name; done
ln -s /host/usr/bin /host/usr/lib64 usr
for name in /usr/lib/*-linux-gnu; do ln -s /host$name usr/lib; done
ln -s /host/usr/sbin/ldconfig /host/usr/sbin/start-stop-daemon usr/sbin
echo root:x:0:0::/:/bin/sh > etc/passwd; echo root:x:0: > etc/group
for name in default sysinit basic multi-user; do echo '[Unit]' > usr/lib/systemd/system/$name.target; done
mount -t proc none proc; mount -t sysfs none sys; mount --bind /dev dev
pivot_root . old
exec env -i container=test /host/usr/lib/systemd/systemd --log-target=console --default-standard-output=tty
"""


def assert_lintian_finds_nothing(package):
    done = subprocess.run(["lintian", "--fail-on=error,warning", package], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


class Systemd:
    def __init__(self, guest):
        self.guest = guest
        boot = guest.home.popen(["unshare", "--mount", "--pid", "--fork", "sh", "-c", f"exec >/dev/console; {BOOT}"])
        self.pid = wait_for("systemd", lambda: guest.run("pidof", "systemd").output.strip() or boot.poll(), TIMEOUT_S)
        assert boot.poll() is None, guest.console_log.read_text()
        wait_for("its start", lambda: self.run("systemctl is-system-running").status == 0, TIMEOUT_S)

    def run(self, script):
        return self.guest.run("nsenter", "--target", self.pid, "--mount", "--pid", "sh", "-ec", script)

    def output(self, script):
        done = self.run(script)
        assert done.status == 0, done.output + self.guest.console_log.read_text()[-3000:]
        return done.output

    def install(self, package, unit):
        """Its unit must be sound and well confined."""
        self.output(f"dpkg --force-depends --install '/host{Path(package).resolve()}'")
        assert self.output(f"systemd-analyze verify --man=no {unit}") == ""
        [exposure] = re.findall(r"Overall exposure level.*: ([\d.]+)", self.output(f"systemd-analyze security {unit}"))
        assert float(exposure) < 3
