"""What the operator of any ONOS needs beside the application."""

from pathlib import Path

from scmptcp import upgrade
from scmptcp.package import release
from scmptcp.paths import BUILD, ROOT, TOOLS

SUMMARY = "the upgrade command, Prometheus's alert rules and a Grafana dashboard"
PACKAGES = ()


def ensure_built() -> Path:
    files = [ROOT / "LICENSE", *(TOOLS / "monitoring" / name for name in ("alerts.yml", "grafana.json"))]
    members = {file.name: file for file in files} | {"scmptcp-upgrade": Path(upgrade.__file__)}
    return release.write_archive(BUILD / f"scmptcp-operator-{release.version()}.tar.gz", members)
