"""The paper's first experiment, through the command that a newcomer runs."""

import json
import subprocess

from scmptcp.paths import TOOLS


def test_lba_carries_clearly_more_than_shortest():
    done = subprocess.run([TOOLS / "scmptcp", "demo", "--json"], stdout=subprocess.PIPE, text=True, check=True)
    runs = {run["policy"]: run for run in json.loads(done.stdout)["runs"]}

    assert all(run["intact"] for run in runs.values())
    assert runs["lba"]["totalMbps"] >= 1.2 * runs["shortest"]["totalMbps"]
