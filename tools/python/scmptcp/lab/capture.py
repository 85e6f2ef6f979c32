"""Packet captures, by tcpdump."""

import subprocess
from pathlib import Path
from typing import Self

from scmptcp.errors import LauncherError
from scmptcp.lab import processes

PACKAGES = ("tcpdump",)
MAX_PACKETS = 200_000


class Capture:
    """Records both directions of an interface into a pcap file, from its creation until `stop` or the end of `with`."""

    def __init__(self, interface: str, path: Path, pcap_filter: str = "") -> None:
        self.path = path
        # Between switches, a frame's label is in a VLAN tag.
        either_way = pcap_filter and f"({pcap_filter}) or (vlan and ({pcap_filter}))"
        options = ["-n", "-U", "--immediate-mode", "-s", "10000", "-B", "32768", "-Z", "root", "-c", str(MAX_PACKETS)]
        with path.open("wb") as file:
            argv = ["tcpdump", "-i", interface, *options, "-w", "-", "--", either_way]
            self.process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE)
        assert self.process.stderr
        said = ""
        while "listening on" not in said:
            if not (line := self.process.stderr.readline()):
                self.stop()
                raise LauncherError(f"cannot capture on {interface}: {said.strip()}")
            said += line.decode(errors="replace")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop()

    def stop(self) -> Path:
        processes.end([self.process])
        return self.path
