"""A private Open vSwitch on the userspace datapath, which needs no kernel module and no system service."""

import ctypes.util
import json
import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from scmptcp.errors import LauncherError
from scmptcp.lab import processes, sandbox
from scmptcp.onos.access import LOOPBACK
from scmptcp.waiting import wait_for

PACKAGES = ("openvswitch-switch", "libtcmalloc-minimal4", *sandbox.PACKAGES)
OPENFLOW_PORT = 6653
SFLOW_PORT = 6343

# At 1 Mbit/s this is about one sample a second, enough to see a flow, and it costs the switch little.
_SFLOW_SAMPLING = 64

# Where every ovs-* tool looks by default. The sandbox's /run is private, so the machine's own switch is out of reach.
_RUN = Path("/run/openvswitch")


class OpenVSwitch:
    """The two daemons, as a context manager. There can be one at a time in a sandbox."""

    def __init__(self, log_dir: Path = sandbox.SCRATCH) -> None:
        self.peers: dict[str, str] = {}
        """The ports that are to be patch ports, each with its other end."""
        self._log_dir = log_dir
        self._daemons: list[subprocess.Popen[bytes]] = []
        self._probe: socket.socket | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop()

    def start(self) -> None:
        sandbox.require_inside()
        _RUN.mkdir()
        try:
            database = _RUN / "conf.db"
            processes.output("ovsdb-tool", "create", database)
            self._spawn("ovsdb-server", str(database), f"--remote=punix:{_RUN}/db.sock")
            wait_for("ovsdb-server to listen", (_RUN / "db.sock").exists, 30, 0.02)
            # By default the statistics of every port are also written to the database, which nobody reads.
            settings = ["other_config:stats-update-interval=3600000", "other_config:n-revalidator-threads=1"]
            self.vsctl("--retry", "--no-wait", "init", "--", "set", "Open_vSwitch", ".", *settings)
            processes.favour(self._spawn("ovs-vswitchd", "--disable-system").pid)
        except BaseException:
            self.stop()
            raise

    def _spawn(self, program: str, *arguments: str) -> "subprocess.Popen[bytes]":
        # The datapath allocates and frees 32 buffers at every visit to a port: a third of its time with glibc's malloc.
        environment = {**os.environ, "LD_PRELOAD": ctypes.util.find_library("tcmalloc_minimal") or ""}
        argv = [program, *arguments, "--pidfile", "-vsyslog:off", "-vconsole:info"]
        with (self._log_dir / f"{program}.log").open("w") as log:
            daemon = subprocess.Popen(argv, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._daemons.append(daemon)
        return daemon

    def stop(self) -> None:
        if self._probe:
            self._probe.close()
            self._probe = None
        processes.end(self._daemons)
        self._daemons.clear()
        shutil.rmtree(_RUN, ignore_errors=True)
        # The taps of bridges outlive the daemon.
        taps = json.loads(processes.output("ip", "-json", "-details", "link", "show", "type", "tun"))
        processes.delete_interfaces(tap["ifname"] for tap in taps if tap and tap["linkinfo"]["info_data"]["persist"])

    def vsctl(self, *arguments: str) -> str:
        """Runs ovs-vsctl, which returns once the switch has applied the change."""
        return processes.output("ovs-vsctl", "--timeout=100", *arguments)

    def ofctl(self, *arguments: str, stdin: str = "") -> str:
        return processes.output("ovs-ofctl", "-O", "OpenFlow13", *arguments, stdin=stdin)

    def add_bridge(self, name: str, datapath_id: int, controller_port: int | None = OPENFLOW_PORT) -> None:
        """Adds an OpenFlow 1.3 switch that forwards nothing by itself."""
        settings = ["datapath_type=netdev", "fail_mode=secure", "protocols=OpenFlow13"]
        settings += [f"other_config:datapath-id={datapath_id:016x}", "other_config:disable-in-band=true"]
        self.vsctl("add-br", name, "--", "set", "Bridge", name, *settings)
        if controller_port:
            self.connect([name], controller_port)

    def connect(
        self, bridges: list[str], controller_port: int = OPENFLOW_PORT, addresses: Sequence[str] = (LOOPBACK,)
    ) -> None:
        """Points each bridge at all of a controller's nodes."""
        arguments = []
        for index, bridge in enumerate(bridges):
            names = [f"@c{index}n{node}" for node in range(len(addresses))]
            for name, address in zip(names, addresses, strict=True):
                arguments += ["--", f"--id={name}", "create", "Controller", f'target="tcp:{address}:{controller_port}"']
                arguments += ["max_backoff=1000", "inactivity_probe=30000"]
            arguments += ["--", "set", "Bridge", bridge, f"controller={','.join(names)}"]
        self.vsctl(*arguments)

    def start_sflow(self, bridges: list[str], addresses: Sequence[str] = (LOOPBACK,)) -> None:
        """Has the bridges send packet samples, and their counters every second, to a collector at each address."""
        targets = ",".join(f'"{address}:{SFLOW_PORT}"' for address in addresses)
        settings = ["agent=lo", f"targets={targets}", f"sampling={_SFLOW_SAMPLING}", "polling=1"]
        arguments = ["--", "--id=@sflow", "create", "sFlow", *settings]
        for bridge in bridges:
            arguments += ["--", "set", "Bridge", bridge, "sflow=@sflow"]
        self.vsctl(*arguments)

    def stop_sflow(self, bridges: list[str]) -> None:
        self.vsctl(*(word for bridge in bridges for word in ("--", "clear", "Bridge", bridge, "sflow")))

    def add_ports(self, ports: list[tuple[str, str, int]]) -> None:
        """Adds existing interfaces, each given as (bridge, interface, OpenFlow port number)."""
        arguments = []
        for bridge, interface, number in ports:
            arguments += ["--", "add-port", bridge, interface]
            arguments += ["--", "set", "Interface", interface, f"ofport_request={number}"]
            if interface in self.peers:
                arguments += ["type=patch", f"options:peer={self.peers[interface]}"]
        if ports:
            self.vsctl(*arguments)
        # ovs-vsctl succeeds even if the switch could not open a port.
        if failed := self.vsctl("--bare", "--columns=error", "find", "Interface", "error!=[]").strip():
            raise LauncherError(f"Open vSwitch refused a port: {failed}")

    def overrun_packets(self) -> int:
        """Counts the packets lost because the switch did not read a port in time. No port counter shows them."""
        sockets = processes.output("ss", "--packet", "--all", "--memory", "--no-header")
        return sum(int(drops) for drops in re.findall(r",d(\d+)\)", sockets))

    def cpu_s(self) -> float:
        """The CPU time that the switches have used so far."""
        return processes.cpu_s(self._daemons[-1].pid)

    def response_ms(self) -> float:
        """Times a trivial request. The loop that answers it also forwards, so a packet would have waited as long."""
        try:
            if not self._probe:
                self._probe = socket.socket(socket.AF_UNIX)
                self._probe.settimeout(60)
                self._probe.connect(f"{_RUN}/ovs-vswitchd.{self._daemons[-1].pid}.ctl")
            began = time.monotonic()
            self._probe.sendall(b'{"method": "version", "params": [], "id": 0}')
            self._probe.recv(4096)
        except OSError as error:
            raise LauncherError(f"ovs-vswitchd does not answer: {error}") from None
        return (time.monotonic() - began) * 1000
