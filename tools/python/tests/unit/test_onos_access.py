"""The options of `onos start` that are refused before anything starts."""

import pytest

from scmptcp.__main__ import main
from scmptcp.errors import BadInputError
from scmptcp.onos import access, command


@pytest.fixture(autouse=True)
def nothing_can_start(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "STATE_DIR", tmp_path)
    monkeypatch.setattr(command.assembly, "ensure", lambda: pytest.fail("the options were accepted"))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--listen 0.0.0.0", "default password"),
        ("--listen 192.0.2.1", "default password"),
        ("--listen localhost", "expected an IPv4 address"),
        ("--listen ::", "expected an IPv4 address"),
        ("--listen=", "expected an IPv4 address"),
        ("--listen 192.0.2.1 --password-file absent", "cannot read absent"),
        ("--listen 192.0.2.1 --password-file good --nodes 3", "only on loopback"),
        ("--nodes 0", "from 1 to 5"),
        ("--nodes 6", "from 1 to 5"),
    ],
)
def test_bad_options_are_named(options, cause, tmp_path, capsys):
    (tmp_path / "good").write_text("long-enough-to-pass\n")
    assert main(["onos", "start", *options.split()]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    ["", "rocks", "x" * 129, "long-enough,admin", "long-enough-one\nguest = guest", "${karaf.name}-long", "é" * 12],
)
def test_password_that_is_weak_or_that_karaf_would_misread_is_refused(text, tmp_path):
    (tmp_path / "file").write_text(text)
    with pytest.raises(BadInputError, match="must hold one line of 12 to 128"):
        access.read_password(tmp_path / "file")
