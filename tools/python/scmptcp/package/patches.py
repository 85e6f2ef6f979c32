"""The patch series for Linux, with what is needed to apply it."""

from pathlib import Path

from scmptcp.kernel import series
from scmptcp.package import release
from scmptcp.paths import BUILD, ROOT

SUMMARY = "the patch series for Linux"
PACKAGES = ()


def ensure_built() -> Path:
    files = [*series.patches(), *(series.LINUX / name for name in (series.COVER_LETTER, "series", "scmptcp.config"))]
    members = {file.name: file for file in files} | {"COPYING": ROOT / "kernel/LICENSE.GPL-2.0"}
    return release.write_archive(BUILD / f"scmptcp-linux-{release.version()}.tar.gz", members)
