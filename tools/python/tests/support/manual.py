"""Reads the manual's fenced blocks, and types them as a reader would.

| Block                                                 | Is                                                      |
|-------------------------------------------------------|---------------------------------------------------------|
| sh                                                    | Run by bash, and must succeed                           |
| text, straight after that                             | Lines that it must print                                |
| console                                               | Lines for ONOS's shell after "onos> ", and their output |
| Any with file=NAME                                    | Saved under that name                                   |
| Any whose first line begins with "# On " or "# Takes " | For another machine, or too slow: only parsed          |

In output, "..." stands for any text. Numbers and ids are examples, but a 0 does not pass for another number.
"""

import os
import re
import subprocess
from dataclasses import dataclass, replace

from scmptcp.errors import LauncherError
from scmptcp.paths import BUILD, ROOT, TOOLS
from scmptcp.waiting import wait_for

PROMPT = "onos> "
FENCE = re.compile(r"^(?P<indent> *)```(?P<info>[^\n]*)\n(?P<text>.*?)^(?P=indent)```$", re.MULTILINE | re.DOTALL)
_NUMBER = r"\b[0-9a-f]{8,}\b|\d+(?:\.\d+)?"
_NOT_SOURCES = {".git", "build", "target", "node_modules", "__pycache__", ".hypothesis", ".mypy_cache", ".ruff_cache"}
_COMMAND_TIMEOUT_S = 600
_ANSWER_TIMEOUT_S = 60


@dataclass(frozen=True)
class Block:
    place: str
    section: str
    language: str
    file: str | None
    text: str
    output: str = ""

    @property
    def followed(self):
        typed = self.language in ("sh", "console") and not self.text.startswith(("# On ", "# Takes "))
        return typed or self.file is not None


def source_files():
    for folder, folders, names in os.walk(ROOT):
        folders[:] = sorted(set(folders) - _NOT_SOURCES)
        yield from (ROOT / folder / name for name in sorted(names))


def blocks(page):
    text, found, section, end = page.read_text(), [], "", 0
    for fence in FENCE.finditer(text):
        prose, end = text[end : fence.start()], fence.end()
        section = [section, *re.findall(r"^## (.*)", prose, re.MULTILINE)][-1]
        language, _, file = fence["info"].partition(" file=")
        body = re.sub(f"(?m)^{fence['indent']}", "", fence["text"])
        if language == "text" and found and not prose.strip():
            found[-1] = replace(found[-1], output=body)
        else:
            line = text.count("\n", 0, fence.start()) + 1
            found.append(Block(f"{page.relative_to(ROOT)}:{line}", section, language, file or None, body))
    return found


def missing_lines(shown, printed):
    """The lines that the manual shows and the command did not print."""

    def pattern(line):
        return "".join(map(part_pattern, re.split(rf"(\.\.\.|{_NUMBER})", " ".join(line.split()))))

    def part_pattern(part):
        if part == "...":
            return ".*"
        if not re.fullmatch(_NUMBER, part):
            return re.escape(part)
        return f"(?:{_NUMBER})" if part == "0" else rf"(?!0(?![\w.]))(?:{_NUMBER})"

    lines = [" ".join(line.split()) for line in printed.splitlines()]
    return [line for line in shown.splitlines() if not any(re.search(pattern(line), each) for each in lines)]


class Reader:
    """Works in a folder that looks like the top of the checkout."""

    def __init__(self, folder, programs=()):
        self.shell = None
        """Runs a line in ONOS's shell, and gives its output."""
        self.own_words = {}
        """What a reader would type in place of the manual's examples."""
        self._folder = folder
        self._unread = {}
        for each in (TOOLS, BUILD, ROOT / "scmptcp-app"):
            (folder / each.name).symlink_to(each)
        (binaries := folder / ".bin").mkdir()
        for program in programs:
            (binaries / program.name).symlink_to(program)
        # The tests are root already.
        (binaries / "sudo").write_text('#!/bin/sh\nexec "$@"\n')
        (binaries / "sudo").chmod(0o755)
        # By itself curl succeeds whatever the server answers.
        (folder / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\nnoproxy = *\n")
        self._environment = {"PATH": f"{binaries}:{os.environ['PATH']}", "CURL_HOME": str(folder)}

    def follow(self, page, *sections):
        """Types these sections of a page in docs/, or all of it. Gives what was printed."""
        if page not in self._unread:
            self._unread[page] = [block for block in blocks(ROOT / "docs" / page) if block.followed]
        chosen = [block for block in self._unread[page] if not sections or block.section in sections]
        assert chosen, f"{page} has nothing more to type in {sections}"
        self._unread[page] = [block for block in self._unread[page] if block not in chosen]
        return "".join(map(self._type, chosen))

    def skipped(self):
        """The places of the blocks that are left on the pages which it has opened."""
        return [block.place for left in self._unread.values() for block in left]

    def _type(self, block):
        text = block.text
        for example, own in self.own_words.items():
            text = re.sub(rf"\b{re.escape(example)}\b", own, text)
        if block.file:
            (self._folder / block.file).write_text(text)
            return ""
        if block.language == "console":
            exchanges = [each.partition("\n") for each in text.split(PROMPT)[1:]]
            return "".join(self._ask(block, command, shown) for command, _, shown in exchanges)
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", text],
            cwd=self._folder,
            env=os.environ | self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=_COMMAND_TIMEOUT_S,
            check=False,
        )
        print(text, done.stdout, sep="")
        assert (done.returncode, missing_lines(block.output, done.stdout)) == (0, []), block.place
        return done.stdout

    def _ask(self, block, command, shown):
        """Where an answer is shown, asks until it comes, since the network and the application take a moment."""
        answers = []

        def answered():
            try:
                answers.append(self.shell(command))
            except LauncherError as error:
                assert shown, f"{block.place}: {error}"
                answers.append(str(error))
            return not missing_lines(shown, answers[-1])

        try:
            wait_for(f"the answer shown at {block.place}", answered, _ANSWER_TIMEOUT_S, 0.5)
        finally:
            print(PROMPT + command, *answers[-1:], sep="\n")
        return answers[-1]
