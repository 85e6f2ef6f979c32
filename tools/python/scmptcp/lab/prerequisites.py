"""Finds out in a moment what the lab lacks on this machine, and then installs and builds what can be."""

import ctypes
import os
import platform
import shutil
import socket
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

from scmptcp import agent, build, packages
from scmptcp.errors import LauncherError
from scmptcp.lab import capture, ovs, sandbox, wires
from scmptcp.onos import assembly
from scmptcp.scenario import LIA
from scmptcp.tunnel import build as tunnel_build
from scmptcp.tunnel import gateway

# Debian's Mininet imports distutils without depending on it.
PACKAGES = ("ethtool", "mininet", "python3-distutils", *ovs.PACKAGES, *wires.PACKAGES)
TUNNEL_PACKAGES = ("iputils-ping", "nftables", *tunnel_build.PACKAGES, *gateway.WIREGUARD_PACKAGES)
"""What the tunnel's testbed needs besides."""
TEST_PACKAGES = ("python3-jsonschema", "python3-prometheus-client", *capture.PACKAGES, *TUNNEL_PACKAGES)
"""That, which also serves NAT, and what captures and the checks of the REST API need."""

_BPF_SYSCALL = {"x86_64": 321, "aarch64": 280, "riscv64": 280}
_BPF_MAP_CREATE, _BPF_MAP_TYPE_RINGBUF = 0, 27
_PRIVILEGED_HINT = "in a container, start it with --privileged"


def _root() -> str | None:
    if os.geteuid() != 0:
        return "root, to make network namespaces and load BPF programs: run this again with sudo"
    return None


def _mptcp() -> str | None:
    if not Path("/proc/sys/net/mptcp/enabled").exists():
        return f"MPTCP: Linux {platform.release()} was built without CONFIG_MPTCP"
    if not any(Path("/proc/sys/net/mptcp", name).exists() for name in ("pm_type", "path_manager")):
        return f"MPTCP's userspace path manager, which came with Linux 5.19: this is {platform.release()}"
    # Whether it is enabled here does not matter: each host has its own switch for that.
    return None


def _tun() -> str | None:
    try:
        os.close(os.open("/dev/net/tun", os.O_RDWR))
    except OSError as error:
        return f"/dev/net/tun, for links ({error.strerror}): run 'modprobe tun' or, {_PRIVILEGED_HINT}"
    return None


def _bpf() -> str | None:
    if (number := _BPF_SYSCALL.get(platform.machine())) is None:
        return None
    request = struct.pack("IIII", _BPF_MAP_TYPE_RINGBUF, 0, 0, os.sysconf("SC_PAGESIZE"))
    ring = ctypes.CDLL(None, use_errno=True).syscall(number, _BPF_MAP_CREATE, request, len(request))
    if ring < 0:
        cause = os.strerror(ctypes.get_errno())
        return f"BPF, for the host agent ({cause}): it needs CONFIG_BPF_SYSCALL; {_PRIVILEGED_HINT}"
    os.close(ring)
    return None


def _find(program: str) -> str | None:
    return shutil.which(program, path=os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin")


def _try_in_namespaces(*argv: str) -> str | None:
    """Returns the complaint of a command that fails in new namespaces. One that is not installed yet passes."""
    if not _find("unshare") or not (program := _find(argv[0])):
        return None
    done = subprocess.run([*sandbox.UNSHARE, program, *argv[1:]], capture_output=True, text=True, check=False)
    return (done.stderr.strip() or f"status {done.returncode}") if done.returncode else None


def _namespaces() -> str | None:
    if cause := _try_in_namespaces("true"):
        return f"network, mount and PID namespaces ({cause}): {_PRIVILEGED_HINT}"
    if cause := _try_in_namespaces("ip", "link", "add", "type", "veth"):
        return f"veth interfaces ({cause}): run 'modprobe veth', or use a kernel with CONFIG_VETH"
    if cause := _try_in_namespaces("tc", "qdisc", "add", "dev", "lo", "clsact"):
        return f"the clsact qdisc, for the host agent ({cause}): it needs CONFIG_NET_SCH_INGRESS"
    return None


def check() -> None:
    """Raises one error that lists everything missing. Checks that need iproute2 are made only if it is installed."""
    probes = [_root, _mptcp] if _root() else [_mptcp, _namespaces, _tun, _bpf]
    if missing := [lack for probe in probes if (lack := probe())]:
        raise LauncherError("the lab cannot run here. It needs:" + "".join(f"\n  - {lack}" for lack in missing))


def prepare_network(more_packages: Sequence[str] = ()) -> None:
    """The part of `prepare` that is enough for a network with no controller."""
    check()
    packages.require([*PACKAGES, *agent.PACKAGES, *more_packages])
    # Again, since some of the checks need packages.
    check()
    wires.ensure_built()
    agent.ensure_built()


def prepare(more_packages: Sequence[str] = ()) -> Path:
    """Installs and builds what the lab needs, and returns the .oar. Call it outside the sandbox, which is offline."""
    # An unpacked release needs no Maven. Whatever does have to be built asks for it.
    java = () if assembly.HOME.exists() else build.JAVA_PACKAGES
    prepare_network([*assembly.PACKAGES, *java, *more_packages])
    oar = build.application()
    assembly.ensure()
    return oar


def congestion_control_lack(name: str) -> str | None:
    """Says why root cannot use this algorithm, if that is so."""
    if name == LIA:
        return None
    with socket.socket() as probe:
        try:
            probe.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, name.encode())
        except OSError as error:
            available = Path("/proc/sys/net/ipv4/tcp_available_congestion_control")
            listed = f"; it has {', '.join(available.read_text().split())}" if available.exists() else ""
            return f'this kernel does not offer "{name}" ({error.strerror}){listed}'
    return None
