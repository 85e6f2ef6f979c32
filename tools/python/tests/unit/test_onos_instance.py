"""What the bundled ONOS's launcher does without a running ONOS."""

import os
import sys

import pytest

from scmptcp.__main__ import parse
from scmptcp.errors import LauncherError
from scmptcp.onos import assembly, instance
from scmptcp.onos.instance import Onos
from scmptcp.onos.process import DetachedProcess
from scmptcp.waiting import wait_for

WAITER = [sys.executable, "-c", "import signal; signal.pause()", "the-mark"]


@pytest.fixture
def started(tmp_path):
    process = DetachedProcess(tmp_path / "pid", "the-mark")
    process.start(WAITER, tmp_path, os.environ, tmp_path / "output")
    yield process
    process.kill()


def test_later_launcher_finds_and_ends_the_process(started, tmp_path):
    later = DetachedProcess(tmp_path / "pid", "the-mark")
    # A new process shows its command line only a moment after it has been started.
    assert wait_for("the process", lambda: later.pid, 30) == started.pid
    later.kill()
    assert started.pid is None


def test_reused_process_id_is_left_alone(started, tmp_path):
    later = DetachedProcess(tmp_path / "pid", "another-mark")
    assert later.pid is None
    later.kill()
    assert started.pid is not None


def test_errors_come_with_their_stack_traces(tmp_path):
    onos = Onos(tmp_path)
    onos.log_path.parent.mkdir(parents=True)
    error = "2026-01-02T03:04:05,678 | ERROR | main | Core | broke\njava.lang.Error\n\tat Core.run"
    onos.log_path.write_text(f"{error}\n2026-01-02T03:04:06,000 | INFO  | main | Core | quoting | ERROR | \n")
    assert onos.log_errors() == [error]


def test_jvm_that_dies_is_reported_with_its_last_words(tmp_path, monkeypatch):
    for folder in ("etc", "apps"):
        (tmp_path / "home" / folder).mkdir(parents=True)
    (tmp_path / "home/jvm.options").write_text("-XX:+NoSuchOption")
    monkeypatch.setattr(assembly, "HOME", tmp_path / "home")
    monkeypatch.setattr(instance, "PORTS", {})
    onos = Onos(tmp_path)
    with pytest.raises(LauncherError, match=r"(?s)its process ended.*NoSuchOption"):
        onos.start(None)
    assert not onos.running


@pytest.mark.parametrize("line", ["--json cli flows -j", "cli --json flows -j", "cli flows -j --json"])
def test_json_flag_is_ours_wherever_it_stands(line):
    args = parse(["onos", *line.split()])
    assert (args.json, args.words) == (True, ["flows", "-j"])


@pytest.mark.parametrize(("keep", "left"), [(True, ["scmptcp-orders.json"]), (False, [])])
def test_only_the_orders_outlive_a_run_and_only_if_asked(tmp_path, monkeypatch, keep, left):
    for folder in ("etc", "apps"):
        (tmp_path / "home" / folder).mkdir(parents=True)
    monkeypatch.setattr(assembly, "HOME", tmp_path / "home")
    config = tmp_path / "onos/config"
    config.mkdir(parents=True)
    for name in ("scmptcp-orders.json", "cluster.json", "../stale"):
        (config / name).touch()
    Onos(tmp_path)._make_fresh_state(keep)
    assert [path.name for path in config.glob("*")] == left
    assert not (tmp_path / "onos/stale").exists()


@pytest.mark.parametrize(
    ("warning", "logged", "may_poll"),
    [
        ("recovering", [], False),
        ("recovering", ["disabled"], False),
        ("recovering", ["enabled", "disabled"], False),
        ("recovering", ["disabled", "enabled"], True),
        ("overload", ["disabled"], True),
    ],
)
def test_polls_wait_until_onos_spares_the_rules_of_a_recovery(tmp_path, monkeypatch, warning, logged, may_poll):
    onos = Onos(tmp_path)
    monkeypatch.setattr(onos, "ask", lambda *_: {"problems": [{"kind": warning}]})
    onos.log_path.parent.mkdir(parents=True)
    onos.log_path.write_text("".join(f"| Configured. AllowExtraneousRules is {word}\n" for word in logged))
    assert onos.may_poll() is may_poll
