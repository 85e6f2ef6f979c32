"""The Debian package, installed in a scratch root."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.agent_frames import open_more
from support.agent_product import as_user, command, footprint, start

from scmptcp.package import release
from scmptcp.paths import TOOLS

UNIT = "lib/systemd/system/scmptcp-agent.service"


def output(*argv):
    return subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True).stdout


def dpkg(root, *arguments):
    """The libraries that it depends on are the machine's."""
    options = [f"--root={root}", f"--log={root}/log", "--force-depends", "--force-script-chrootless"]
    return output("dpkg", *options, *arguments)


@pytest.fixture(scope="module")
def package():
    done = subprocess.run([TOOLS / "scmptcp", "package", "agent", "--json"], stdout=subprocess.PIPE, check=True)
    [artefact] = json.loads(done.stdout)["artefacts"]
    return artefact["file"]


@pytest.fixture
def root(package):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        Path(folder, "var/lib/dpkg").mkdir(parents=True)
        dpkg(folder, "--install", package)
        yield Path(folder)


def test_the_units_command_works_with_the_units_privileges(root, pair):
    unit = dict(re.findall(r"^(\w+)=(.*)$", (root / UNIT).read_text(), re.MULTILINE))
    assert f"{unit['User']}:" in (root / "etc/passwd").read_text()
    with (root / "etc/scmptcp/agent.conf").open("a") as config:
        config.write("interfaces = eth0\ncongestion-control = lia\n")
    program, *arguments = (f"{root}{word}" if word[0] == "/" else word for word in shlex.split(unit["ExecStart"]))
    capabilities = unit["AmbientCapabilities"].lower().replace("cap_", "").split()
    pair.client.program, before = program, footprint(pair.client)
    agent = start(pair.client, *arguments, prefix=as_user(*capabilities))
    pair.connect()
    command(pair, open_more(2, 1), 1)
    pair.joins_work(2)
    assert footprint(pair.client)[0] == ["1", "lia"]
    agent.stop()
    assert (agent.process.returncode, footprint(pair.client)) == (0, before)


def test_what_is_installed_is_whole_and_is_removed(root, package):
    program = root / "usr/sbin/scmptcp-agent"
    assert output(program, "--version") == f"scmptcp-agent {release.version()}\n"
    assert output(program, "run", "printenv", "LD_PRELOAD") == f"{root}/usr/lib/scmptcp/libscmptcp-preload.so\n"
    assert "libbpf" in output("dpkg-deb", "--field", package, "Depends")
    assert dpkg(root, "--verify", "scmptcp-agent") == ""
    config = root / "etc/scmptcp/agent.conf"
    config.write_text("interfaces = mine\n")
    dpkg(root, "--install", package)
    dpkg(root, "--remove", "scmptcp-agent")
    assert config.read_text() == "interfaces = mine\n" and not program.exists()
    dpkg(root, "--purge", "scmptcp-agent")
    assert list(root.rglob("*scmptcp*")) == []
