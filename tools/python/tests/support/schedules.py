"""Runs `tools/scmptcp contacts` in the present folder."""

import contextlib
import io
import json
from pathlib import Path

from scmptcp import scenario
from scmptcp.__main__ import main

START = "2040-01-01T00:00:00Z"


def _run(contents, options):
    """A list stands for several files, and a dict for JSON."""
    names = []
    for number, content in enumerate(contents if isinstance(contents, list) else [contents]):
        text = json.dumps(content) if isinstance(content, dict) else content
        names.append(f"in{number}")
        Path(names[-1]).write_bytes(text.encode() if isinstance(text, str) else text)
    start = [] if "--start" in options else ["--start", START]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main(["contacts", *names, "--json", *start, *options])
    return status, json.loads(printed.getvalue())


def convert(contents, *options):
    """Returns what it printed, the plan and the scenario."""
    status, summary = _run(contents, options)
    assert status == 0, summary
    played = summary["scenario"] and scenario.load(summary["scenario"]["file"])
    return summary, json.loads(Path(summary["plan"]["file"]).read_text()), played


def refusal(contents, *options):
    status, answer = _run(contents, options)
    assert status == 2, answer
    return answer["error"]


def windows(played):
    return [(each.from_s, each.to_s, *each.rates()) for each in played.contacts]
