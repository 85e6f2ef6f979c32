"""What all the files of a release share."""

import datetime
import gzip
import io
import os
import tarfile
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from scmptcp.errors import LauncherError
from scmptcp.paths import ROOT


def _from_pom(path: str) -> str:
    return ElementTree.parse(ROOT / "pom.xml").findtext(path, "")


def version() -> str:
    return _from_pom("{*}version")


def timestamp_s() -> int:
    """The date of every packed file. It is fixed, so that the same sources give the same bytes."""
    if (seconds := os.environ.get("SOURCE_DATE_EPOCH", "")).isdecimal():
        return int(seconds)
    dated = _from_pom("{*}properties/{*}project.build.outputTimestamp")
    return int(datetime.datetime.fromisoformat(dated).timestamp())


def write_archive(archive: Path, members: Mapping[str, Path | bytes]) -> Path:
    """Writes NAME.tar.gz, which unpacks into NAME/. It tells nothing of who packed it, where or when."""
    top, draft, mtime = archive.name.removesuffix(".tar.gz"), archive.with_suffix(f".{os.getpid()}"), timestamp_s()
    try:
        archive.parent.mkdir(exist_ok=True)
        with (
            draft.open("wb") as file,
            gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as compressed,
            tarfile.open(fileobj=compressed, mode="w") as tar,
        ):
            for name, source in sorted(members.items()):
                content = source if isinstance(source, bytes) else source.read_bytes()
                entry = tarfile.TarInfo(f"{top}/{name}")
                entry.size, entry.mtime = len(content), mtime
                entry.mode = 0o755 if isinstance(source, Path) and source.stat().st_mode & 0o100 else 0o644
                tar.addfile(entry, io.BytesIO(content))
        return draft.replace(archive)
    except OSError as error:
        raise LauncherError(f"cannot write {archive}: {error}") from None
    finally:
        draft.unlink(missing_ok=True)
