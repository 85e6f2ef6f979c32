"""The references that are written by hand name everything that the code accepts or prints."""

import ast
import re

import pytest

from scmptcp import agent, scenario_workloads
from scmptcp.__main__ import main
from scmptcp.paths import PYTHON, ROOT, TOOLS
from scmptcp.tunnel import build as tunnel

DAEMONS = pytest.mark.parametrize(("sources", "name"), [(agent.SOURCES, "agent"), (tunnel.SOURCES, "tunnel")])
SETTING = r'\{ "([a-z-]+)", \w*(?:add|set)_'


def found(pattern, files):
    names = {name for file in files for name in re.findall(pattern, file.read_text())}
    assert names, f"{pattern} no longer matches the sources"
    return names


def words(text):
    return set(re.findall(r"[\w-]+", text))


def manual_page(sources, name):
    roff = (sources / f"package/scmptcp-{name}.8").read_text()
    return words(re.sub(r"\\f[BIPR]", "", roff).replace("\\-", "-"))


@DAEMONS
def test_the_sample_file_has_exactly_the_settings(sources, name):
    sample = found(r"(?m)^#?([a-z-]+) =", [sources / f"package/{name}.conf"])
    assert sample == found(SETTING, sources.glob("config*.c"))


@DAEMONS
def test_the_manual_page_has_every_setting_option_and_json_field(sources, name):
    code = [*sources.glob("*.c"), ROOT / "kernel/common/findings.c"]
    # The shorter ones are abbreviations.
    options = {f"--{option}" for option in found(r'\{ "([a-z-]{4,})", (?:no|required)_argument', code)}
    fields = found(r'(?:json_object_object_add|add_text|add_number|add_part)\(\w+, "(\w+)"', code)
    assert (found(SETTING, code) | options | fields) - manual_page(sources, name) == set()


def test_the_agents_manual_page_has_every_counter_and_check():
    counters = found(r"\bX\((\w+)\)", [agent.SOURCES / "counters.h", agent.SOURCES / "wire.h"])
    checks = found(r'"([a-z-]+)", LEVEL_', agent.SOURCES.glob("check*.c"))
    assert (counters | checks) - manual_page(agent.SOURCES, "agent") == set()


def test_the_manual_has_every_key_of_a_scenario():
    keys = {
        key.value
        for file in (PYTHON / "scmptcp").glob("scenario*.py")
        for call in ast.walk(ast.parse(file.read_text()))
        if isinstance(call, ast.Call) and getattr(call.func, "attr", None) == "fields"
        for key in ast.walk(ast.Tuple(call.args))
        if isinstance(key, ast.Constant)
    }
    keys |= set(scenario_workloads.KEYS)
    assert "durationS" in keys
    assert keys - found(r"`(\w+)`", [ROOT / "docs/experiments.md"]) == set()


def test_the_inspectors_help_has_every_cause_and_field(capsys):
    with pytest.raises(SystemExit):
        main(["inspect", "--help"])
    java = TOOLS / "inspect/src/main"
    constants = found(r'(?m)^    ([A-Z_]+)\("', java.rglob("Cause.java"))
    causes = {re.sub(r"_(.)", lambda letter: letter[1].upper(), constant.lower()) for constant in constants}
    fields = found(r'\.put(?:Array)?\("(\w+)"', java.rglob("*.java"))
    assert (causes | fields) - words(capsys.readouterr().out) == set()
