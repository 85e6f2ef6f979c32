"""The options that experiments and benchmarks share."""

import argparse
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from scmptcp import plugins
from scmptcp.errors import BadInputError
from scmptcp.experiments import matched, plots
from scmptcp.lab.job import POLICIES
from scmptcp.paths import BUILD
from scmptcp.scenario_json import quote, suggest

CONTENDERS = (*POLICIES, matched.NAME)


def add_policies(parser: argparse.ArgumentParser, default: str = "all") -> None:
    parser.add_argument(
        "--policies",
        nargs="+",
        action="extend",
        metavar="P",
        help=f"some of {', '.join(CONTENDERS)}; the last is ecmp with as many subflows as {matched.MODEL} uses,"
        f" and needs a steady load (default: {default})",
    )
    parser.add_argument("--policy", dest="policies", action="append", metavar="P", help="one more of them")


def plugged_in(args: argparse.Namespace) -> list[str]:
    """The plug-ins' policies among those given."""
    return [name for word in args.policies or () for name in word.split(",") if plugins.is_plugins(name)]


def policies(args: argparse.Namespace, known: Collection[str] = CONTENDERS, usual: Sequence[str] = ()) -> list[str]:
    """Those to be played, in the order of the plots. The matched baseline brings its model with it."""
    names = chosen("--policies", args.policies or list(usual), known)
    return plots.ordered([*names, matched.MODEL] if matched.NAME in names else names)


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=BUILD / "plots", metavar="DIR", help="where the plot goes (default: build/plots)"
    )


def chosen(option: str, words: list[str] | None, known: Collection[str]) -> list[str]:
    """The names given, apart by spaces or commas, each once; or all of them."""
    names = [name for word in words or known for name in word.split(",") if name] or [""]
    for name in names:
        if name not in known:
            raise BadInputError(
                f"{option}: unknown name {quote(name)}{suggest(name, known) or '; use ' + ', '.join(known)}"
            )
    return list(dict.fromkeys(names))


def folder(option: str, path: Path) -> Path:
    """Makes the folder now, so that a long run does not fail at its end."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise BadInputError(f"{option}: {path} cannot be used as a folder: {error.strerror}") from None
    return path.resolve()
