"""What a release holds, and that its archive runs by itself."""

import fnmatch
import json
import re
import subprocess
import tarfile
import time
import zipfile
from pathlib import Path

from scmptcp.kernel import series
from scmptcp.package.command import ARTEFACTS
from scmptcp.package.release import timestamp_s

OWN_JARS = ("scmptcp-*", "*-0.jar", "sim.jar", "inspect.jar")
SCENARIO = {
    "topology": {"lattice": {"rows": 2, "cols": 2, "mbps": 10, "delayMs": 5}},
    "access": {"mbps": 10, "delayMs": 1},
    "maxSubflows": 2,
    "durationS": 3,
    "connections": [{"from": ["1", "2"], "to": ["4"]}],
}


def test_checksums_cover_every_file(release, files):
    sums = Path(release["checksums"])
    checked = subprocess.run(["sha256sum", "--check", sums], cwd=sums.parent, capture_output=True, text=True)
    assert checked.stdout.splitlines() == [f"{files[name].name}: OK" for name in ARTEFACTS]


def test_patches_come_with_their_order_and_licence(files):
    with tarfile.open(files["patches"]) as tar:
        held = {Path(each.name).name: tar.extractfile(each).read() for each in tar}
    assert [held[name] for name in held["series"].decode().split()] == [each.read_bytes() for each in series.patches()]
    assert b"GNU GENERAL PUBLIC LICENSE" in held["COPYING"]


def test_application_is_the_one_that_the_runtime_runs_and_has_no_build_date(files, unpacked):
    assert files["application"].read_bytes() == (unpacked / "build/scmptcp.oar").read_bytes()
    with zipfile.ZipFile(files["application"]) as oar:
        assert {"app.xml", "LICENSE", "THIRD-PARTY.md"} <= set(oar.namelist())
        bundles = [zipfile.ZipFile(oar.open(name)) for name in oar.namelist() if name.endswith(".jar")]
        dates = {each.date_time for archive in (oar, *bundles) for each in archive.infolist()}
    assert max(dates) == time.gmtime(timestamp_s())[:6]


def test_notices_name_every_library_and_no_other(unpacked):
    patterns = [*re.findall(r"`([\w.-]+\*)`", (unpacked / "THIRD-PARTY.md").read_text()), *OWN_JARS]
    jars = {jar.name for jar in unpacked.rglob("*.jar")}
    assert len(jars) > 100
    assert [jar for jar in jars if not any(fnmatch.fnmatch(jar, pattern) for pattern in patterns)] == []
    assert [pattern for pattern in patterns if not fnmatch.filter(jars, pattern)] == []
    assert "Eclipse Public License - v 2.0" in (unpacked / "licences/EPL-2.0.md").read_text()
    assert "(CDDL) Version 1." in (unpacked / "licences/CDDL-1.1.txt").read_text()


def test_archive_holds_no_state_of_the_builder(files):
    with tarfile.open(files["runtime"]) as tar:
        names = [each.name.partition("/")[2] for each in tar]
    assert [name for name in names if re.search(r"(^|/)(\.git|target)/|^build/(run|lab)/|\.(key|log|pyc)$", name)] == []


def test_unpacked_tools_run_without_maven_or_git(launcher, unpacked, tmp_path):
    scenario = tmp_path / "small.json"
    scenario.write_text(json.dumps(SCENARIO))
    capture = unpacked / "scmptcp-app/engine/src/test/resources/captures/mptcp-v1-ipv4.pcap"
    for words in (("inspect", capture), ("sim", scenario), ("lab", scenario)):
        done = launcher(*words, "--json")
        assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["intact"] and len(result["connections"][0]["subflows"]) == 2
    assert Path(result["logs"]).is_relative_to(unpacked)
