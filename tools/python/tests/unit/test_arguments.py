"""No command drops a repeated option silently."""

import subprocess
import sys

import pytest

from scmptcp import upgrade
from scmptcp.__main__ import parse


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sim x --policy lba --policy ecmp", "compare SCENARIO --policies lba ecmp"),
        ("lab x --policy utility --pol=lba", "compare SCENARIO --policies utility lba"),
        ("sim x --seed 0 --seed 1", "compare SCENARIO --seeds N"),
        ("onos start --nodes 2 --nodes 3", "--nodes: takes one value, but was given 2 and 3; give it once"),
        ("bench optimality --seed 1 --seed 2", "--seed: takes one value, but was given 1 and 2; give it once"),
    ],
)
def test_a_second_value_is_refused_with_the_fix(capsys, words, message):
    with pytest.raises(SystemExit) as refusal:
        parse(words.split())
    assert refusal.value.code == 2 and message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        ("experiment figure5 --policies lba --policies ecmp smoc", "policies", ["lba", "ecmp", "smoc"]),
        ("bench repair --subflows 5 --subflows 6", "subflows", [5, 6]),
        ("bench tunnel --links a --links b", "links", ["a", "b"]),
        ("sim x --policy lba --policy lba", "policy", "lba"),
    ],
)
def test_lists_grow_without_their_defaults_and_a_value_may_be_said_again(words, name, value):
    assert getattr(parse(words.split()), name) == value


def test_the_releases_own_upgrade_command_refuses_a_second_value_too():
    words = [sys.executable, "-I", upgrade.__file__, "--user", "a", "--user", "b", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "--user: takes one value, but was given a and b" in done.stderr
