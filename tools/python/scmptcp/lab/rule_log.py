"""Every rule that enters or leaves the switches, as they report it themselves. A dump would miss the short-lived."""

import re
import subprocess
from pathlib import Path
from typing import Self

from scmptcp.errors import LauncherError
from scmptcp.lab import processes
from scmptcp.lab.network import Network
from scmptcp.waiting import wait_for

_CHANGE = re.compile(r"^ event=(ADDED|DELETED) .*?(table=.*?) actions=", re.MULTILINE)
# The first report answers our request, and lists the rules that are there already.
_LATER_REPORT = "(xid=0x0)"
_TIMEOUT_S = 30


def names_port(rule: str, port: int) -> bool:
    return bool(re.search(rf"\btp_(src|dst)={port}\b", rule))


class RuleLog:
    """Records into files in `folder`, from its creation until the end of `with`. A rule is given as its match."""

    def __init__(self, network: Network, folder: Path) -> None:
        self._files = {switch: folder / f"rules-{network.bridge(switch)}.log" for switch in network.fabric.switches}
        self._monitors = []
        for switch, path in self._files.items():
            argv = ["ovs-ofctl", "-O", "OpenFlow13", "--no-names", "monitor", network.bridge(switch), "watch:"]
            with path.open("w") as log:
                self._monitors.append(subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log))
        files = self._files.values()
        wait_for("the switches' rules", lambda: all("reply" in each.read_text() for each in files), _TIMEOUT_S, 0.02)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        processes.end(self._monitors)

    def _read(self, switch: str) -> tuple[set[str], list[tuple[str, str]]]:
        text = self._files[switch].read_text()
        if "PAUSED" in text:
            raise LauncherError(f"switch {switch} changed its rules faster than it could report them")
        first, _, later = text.partition(_LATER_REPORT)
        return {rule for _, rule in _CHANGE.findall(first)}, _CHANGE.findall(later)

    def added(self) -> list[str]:
        """On all switches together."""
        return [rule for switch in self._files for event, rule in self._read(switch)[1] if event == "ADDED"]

    def always_had(self, switch: str, port: int) -> bool:
        """Whether a switch had a rule for a TCP port at every moment."""
        first, changes = self._read(switch)
        present = {rule for rule in first if names_port(rule, port)}
        for event, rule in changes:
            if present and names_port(rule, port):
                (present.add if event == "ADDED" else present.discard)(rule)
        return bool(present)
