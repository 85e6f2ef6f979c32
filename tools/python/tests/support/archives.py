"""Applications to upgrade to, and the release's command that does so."""

import io
import json
import subprocess
import sys
import tarfile
import zipfile

from scmptcp import build
from scmptcp.package import operator, release

FEATURES = '<features xmlns="http://karaf.apache.org/xmlns/features/v1.2.0" name="{0}"><feature name="{0}"/></features>'


def zipped(members, comment=""):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.comment = comment.encode()
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def _built():
    with zipfile.ZipFile(build.application()) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def rebuilt(comment):
    """The application, in other bytes."""
    return zipped(_built(), comment)


def mute_release():
    """A later version, which ONOS installs and starts, but which has no REST API."""
    members, version = _built(), release.version()
    features = members[f"m2/org/scmptcp/scmptcp-oar/{version}/scmptcp-oar-{version}-features.xml"].decode()
    kept = "\n".join(line for line in features.splitlines() if "scmptcp-rest" not in line)
    description = members["app.xml"].decode().replace(f"-oar/{version}/", "-oar/99.0.0/")
    later = {"app.xml": description, "m2/org/scmptcp/scmptcp-oar/99.0.0/scmptcp-oar-99.0.0-features.xml": kept}
    return zipped({name: text.replace(f'{version}"', '99.0.0"') for name, text in later.items()})


def empty_application(name, requires):
    description = (
        f'<app name="{name}" origin="tests" version="1.0.0" features="{name}" apps="{requires}"'
        f' featuresRepo="mvn:tests/{name}/1/xml/features"><description>Nothing.</description></app>'
    )
    return zipped({"app.xml": description, f"m2/tests/{name}/1/{name}-1-features.xml": FEATURES.format(name)})


def upgrade_from_release(folder, archive, urls, *options):
    """Runs the command as it is unpacked, with nothing of the checkout. Returns its exit status and its JSON."""
    with tarfile.open(operator.ensure_built()) as tar:
        tar.extractall(folder)
    [command] = folder.glob("*/scmptcp-upgrade")
    (folder / "new.oar").write_bytes(archive)
    words = [sys.executable, "-I", command, "new.oar", "--json", *(f"--url={url}" for url in urls), *options]
    done = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, text=True, timeout=600, check=False)
    return done.returncode, json.loads(done.stdout)
