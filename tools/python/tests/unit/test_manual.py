"""The manual's links lead somewhere, and its commands are well formed. The suite "manual" runs them."""

import re
import shlex
import subprocess
from itertools import takewhile

import pytest
from support.manual import FENCE, blocks, missing_lines, source_files

from scmptcp.__main__ import parse
from scmptcp.paths import ROOT

FILES = list(source_files())
PAGES = [file for file in FILES if file.suffix == ".md"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(target, origin):
    path, _, anchor = target.partition("#")
    file = origin.parent / path if path else origin
    return file.exists() and (not anchor or anchor in anchors(file))


@each_page
def test_relative_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [target for target in targets if not leads_somewhere(target, page)] == []


def test_pages_that_the_sources_name_exist():
    named = [
        (str(file.relative_to(ROOT)), target.decode())
        for file in FILES
        for target in re.findall(rb"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?", file.read_bytes())
    ]
    assert named
    assert [(file, target) for file, target in named if not leads_somewhere(target, ROOT / "README.md")] == []


@each_page
def test_shell_blocks_parse_even_if_they_are_not_run(page):
    for block in (each for each in blocks(page) if each.language == "sh"):
        assert subprocess.run(["bash", "-n", "-c", block.text], check=False).returncode == 0, block.place
        for line in re.findall(r"^[^#\n]*?\btools/scmptcp (.*)", block.text.replace("\\\n", ""), re.MULTILINE):
            words = shlex.shlex(line, posix=True, punctuation_chars=True)
            words.whitespace_split = True
            try:
                parse(list(takewhile(lambda word: word[:1] not in set("();<>|&"), words)))
            except SystemExit as ended:
                assert ended.code == 0, f"{block.place}: {line}"


@each_page
def test_commands_of_onoss_shell_exist(page):
    known = set(re.findall(r"\bscmptcp:\w+", (ROOT / "docs/reference.md").read_text()))
    assert set(re.findall(r"\bscmptcp:\w+", page.read_text())) <= known


def test_shown_output_may_differ_only_in_numbers_and_ellipses():
    printed = "id=0badc0de,  rate=12.5, path=s1 > s2 > s3\nstate=empty"
    assert missing_lines("id=5f0c1d2e, rate=3, path=s6 > ... > s4\nstate=empty", printed) == []
    assert missing_lines("state=draining\nrate=3, state=...", printed) == ["state=draining", "rate=3, state=..."]
    assert missing_lines("switches=1, ...", "switches=0, links=0") == ["switches=1, ..."]
