"""Policies from outside, which the option --plugin brings as jars."""

import argparse
import zipfile
from collections.abc import Iterable
from pathlib import Path

from scmptcp import console
from scmptcp.errors import BadInputError


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        type=Path,
        metavar="JAR",
        help="offer the policies in this jar, or a library that they need (see docs/architecture.md)",
    )


def is_plugins(policy: str) -> bool:
    """Only a plug-in's name has a dot. Whether a jar offers it, only Java can tell."""
    return "." in policy


def jars(args: argparse.Namespace, policies: Iterable[str]) -> tuple[str, ...]:
    """The jars' full paths, for playing these policies."""
    wanted = [policy for policy in policies if is_plugins(policy)]
    if wanted and not args.plugin:
        raise BadInputError(f"--plugin: give the jar that has the policy {wanted[0]!r}")
    for jar in args.plugin:
        if not zipfile.is_zipfile(jar):
            raise BadInputError(f"--plugin: {jar} {'is no jar' if jar.exists() else 'does not exist'}")
    if args.plugin and not wanted:
        console.say("scmptcp: warning: --plugin only offers policies, and none of them has been chosen")
    return tuple(dict.fromkeys(str(jar.resolve()) for jar in args.plugin))
