"""The release, made and unpacked as a user would. The `package` suite builds its parts, and runs this in a sandbox."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from scmptcp.lab import sandbox
from scmptcp.paths import TOOLS


@pytest.fixture(scope="session")
def release():
    sandbox.require_inside()
    done = subprocess.run([TOOLS / "scmptcp", "package", "--json"], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


@pytest.fixture(scope="session")
def files(release):
    return {each["name"]: Path(each["file"]) for each in release["artefacts"]}


@pytest.fixture(scope="session")
def unpacked(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    subprocess.run(["tar", "--extract", "--file", files["runtime"]], cwd=folder, check=True)
    [top] = folder.iterdir()
    return top


@pytest.fixture(scope="session")
def launcher(unpacked, tmp_path_factory):
    """Runs the unpacked tools, for which Maven and git fail."""
    broken = tmp_path_factory.mktemp("broken")
    for name in ("mvn", "git"):
        (broken / name).symlink_to("/bin/false")
    environment = {"PATH": f"{broken}:{os.environ['PATH']}", "HOME": str(broken)}

    def run(*words):
        command = [unpacked / "tools/scmptcp", *words]
        return subprocess.run(command, cwd="/", env=environment, capture_output=True, text=True, timeout=400)

    return run
