"""A parser that drops no word of the command line. Plain argparse keeps only the last of a repeated option."""

import argparse
from typing import Any

_SEVERAL = {
    "--policy": "to play several, use: tools/scmptcp compare SCENARIO --policies {0} {1}",
    "--seed": "to play several, use: tools/scmptcp compare SCENARIO --seeds N",
}


class _Store(argparse.Action):
    """A list grows with each use of its option, and replaces the default. Any other option has one value."""

    _given_to: argparse.Namespace | None = None

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, option: str | None = None
    ) -> None:
        if self._given_to is namespace:
            earlier = getattr(namespace, self.dest)
            if self.nargs in ("+", "*"):
                values = [*earlier, *values]
            elif values != earlier:
                plays = parser.prog.endswith((" sim", " lab")) and _SEVERAL.get(self.option_strings[0])
                fix = (plays or "give it once, and run the command again for the other").format(earlier, values)
                raise argparse.ArgumentError(self, f"takes one value, but was given {earlier} and {values}; {fix}")
        self._given_to = namespace
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    """Its subcommands' parsers are of this class too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name in (None, "store"):
            self.register("action", name, _Store)
