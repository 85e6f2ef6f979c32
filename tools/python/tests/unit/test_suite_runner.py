"""Which suites `tools/scmptcp test` runs, and that a failure in any lane is its verdict."""

import json

import pytest

from scmptcp import suite_runner, suites
from scmptcp.__main__ import parse
from scmptcp.errors import LauncherError


def test_every_suite_runs_once():
    planned = [name for lanes in suite_runner.plan(["all", "lint"]) for lane in lanes for name in lane]
    assert sorted(planned) == sorted(suites.SUITES)


def test_only_the_named_suites_run_and_those_with_an_onos_run_alone():
    assert suite_runner.plan(["lab", "quick", "onos"]) == [[["lint", "unit"], ["java"]], [["onos"]], [["lab"]]]
    assert suite_runner.plan(["tools", "java"]) == [[["java", "tools"]]]


@pytest.fixture
def beside_lint(monkeypatch, tmp_path):
    """Runs a `lint` that passes, beside a launcher that gives this answer for `java`."""

    def run(answer):
        (tmp_path / "scmptcp").write_text(f"#!/bin/sh\necho its output >&2\necho '{json.dumps(answer)}'\n")
        (tmp_path / "scmptcp").chmod(0o755)
        return suite_runner.run(parse(["test", "lint", "java"]))

    monkeypatch.setattr(suite_runner, "TOOLS", tmp_path)
    monkeypatch.setitem(suites.SUITES, "lint", lambda: True)
    return run


@pytest.mark.parametrize(("passed", "status"), [(True, 0), (False, 1)])
def test_the_other_lane_counts_and_its_output_is_shown(beside_lint, capsys, passed, status):
    assert beside_lint({"suites": [{"suite": "java", "passed": passed, "seconds": 1}]}) == status
    assert "its output" in capsys.readouterr().err


def test_a_lane_that_cannot_run_says_why(beside_lint):
    with pytest.raises(LauncherError, match="java: no Maven"):
        beside_lint({"error": "no Maven"})
