"""The paper's first experiment and the default policy's failover, through the command that a newcomer runs."""

import itertools
import json
import subprocess

import pytest

from scmptcp import demo
from scmptcp.paths import TOOLS


@pytest.fixture(scope="module")
def summary():
    done = subprocess.run([TOOLS / "scmptcp", "demo", "--json"], stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def links(path):
    return set(map(frozenset, itertools.pairwise(path)))


def test_lba_carries_clearly_more_than_shortest(summary):
    runs = {run["policy"]: run for run in summary["runs"]}

    assert list(runs) == ["shortest", "lba"] and all(run["intact"] for run in runs.values())
    assert runs["lba"]["totalMbps"] >= 1.2 * runs["shortest"]["totalMbps"]


def test_utility_opens_subflows_and_moves_one_round_the_failure(summary):
    failover = summary["failover"]
    subflows, failed = failover["subflows"], frozenset(("6", "7"))

    assert (failover["run"]["policy"], failover["run"]["intact"]) == ("utility", True)
    assert len(subflows) == 3 and all(each["before"] and each["after"] for each in subflows)
    assert sum(failed in links(each["before"]) for each in subflows) == 1
    assert not any(failed in links(each["after"]) for each in subflows)
    # Two paths of 25 Mbit/s cannot carry this, so the subflow that was moved works.
    assert min(failover["mbpsBefore"], failover["mbpsAfter"]) > 50
    assert "was moved from 6-7-11 to" in demo.text(summary)
