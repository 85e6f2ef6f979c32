"""`tools/scmptcp test`: chooses the suites, runs some of them side by side, and gives the verdict."""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypedDict

from scmptcp import console, suites
from scmptcp.errors import LauncherError
from scmptcp.kernel import suite as kernel_suite
from scmptcp.paths import TOOLS

Lane = Sequence[str]
"""Suites that run one after another."""

GROUPS: dict[str, Collection[str]] = {
    "quick": ("lint", "java", "unit"),
    "everyday": suites.EVERYDAY,
    "long": suites.LONG,
    "all": suites.SUITES,
}
# Each row's lanes run at the same time: none keeps two cores busy, or shares a machine with an ONOS that it would
# starve. What needs Maven is in one lane, since Maven's runs take turns. A suite that is not named here runs alone.
_SIDE_BY_SIDE: tuple[Sequence[Lane], ...] = (
    (("lint", "unit", "tunnel", "agent"), ("java", "tools")),
    (("storms",), ("modems",), ("gateways",)),
)


class Result(TypedDict):
    suite: str
    passed: bool
    seconds: int


def plan(words: Iterable[str]) -> list[list[Lane]]:
    """The stages in which these suites and groups run, each as its lanes."""
    chosen = {name for word in words for name in GROUPS.get(word, [word])}
    stages: list[list[Lane]] = []
    for name in filter(chosen.__contains__, suites.SUITES):
        row = next((row for row in _SIDE_BY_SIDE if any(name in lane for lane in row)), [[name]])
        stage: list[Lane] = [kept for lane in row if (kept := [each for each in lane if each in chosen])]
        if stage not in stages:
            stages.append(stage)
    return stages


def _run_here(name: str) -> Result:
    console.say(f"== {name}")
    start = time.monotonic()
    passed = suites.SUITES[name]()
    return {"suite": name, "passed": passed, "seconds": round(time.monotonic() - start)}


@contextlib.contextmanager
def _run_beside(lane: Lane) -> Iterator[Callable[[], list[Result]]]:
    """Starts a lane in another launcher. Gives a function that waits for it, and only then shows its output."""
    console.say(f"== meanwhile: {', '.join(lane)}")
    command = [str(TOOLS / "scmptcp"), "test", "--json", *lane]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log) as launcher,
    ):

        def results() -> list[Result]:
            answer = json.loads(launcher.communicate()[0] or "{}")
            log.seek(0)
            shutil.copyfileobj(log, sys.stderr)
            if "suites" not in answer:
                raise LauncherError(f"{', '.join(lane)}: {answer.get('error', 'ended without a verdict')}")
            return list(answer["suites"])

        try:
            yield results
        finally:
            launcher.terminate()


def _run_stage(lanes: Sequence[Lane]) -> list[Result]:
    with contextlib.ExitStack() as started:
        others = [started.enter_context(_run_beside(lane)) for lane in lanes[1:]]
        return [*map(_run_here, lanes[0]), *(result for results in others for result in results())]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "suites",
        nargs="*",
        default="everyday",
        choices=[*GROUPS, *suites.SUITES],
        metavar="SUITE",
        help=f"suites, or the groups 'quick' ({', '.join(GROUPS['quick'])}; needs no root), "
        f"'everyday' ({', '.join(suites.EVERYDAY)}; the default), 'long' ({', '.join(suites.LONG)}) and 'all'",
    )
    parser.epilog = f"{suites.CAPTURES_VARIABLE} may name a folder of third-party captures: see docs/development.md."


def run(args: argparse.Namespace) -> int:
    # With choices, argparse takes no list as a default.
    stages = plan([args.suites] if isinstance(args.suites, str) else args.suites)
    results: list[Result] = []
    start = time.monotonic()
    with console.stdout_to_stderr(args.json), contextlib.ExitStack() as background:
        for lanes in stages:
            # Not before this one, since "paper" compares rates.
            if lanes == [["faults"]] and [["kernel"]] in stages:
                background.enter_context(kernel_suite.building_meanwhile())
            results += _run_stage(lanes)
    passed = all(result["passed"] for result in results)
    if args.json:
        console.print_json({"suites": results})
    else:
        whole: Result = {"suite": "together", "passed": passed, "seconds": round(time.monotonic() - start)}
        for result in [*results, whole] if len(results) > 1 else results:
            print(f"{result['suite']:8} {'passed' if result['passed'] else 'FAILED'} in {result['seconds']} s")
    return 0 if passed else 1
