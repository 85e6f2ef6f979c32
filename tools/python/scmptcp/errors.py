"""Errors that the launcher reports as a message, not as a traceback."""

import argparse
from collections.abc import Mapping


class LauncherError(Exception):
    """The job could not be done."""

    exit_status = 1


class BadInputError(LauncherError):
    """The user's input is wrong. The message names the file, the place and the cause."""

    exit_status = 2


def require_range(option: str, value: int, least: int, most: int) -> int:
    """Returns an option's value, unless that is out of range."""
    if not least <= value <= most:
        raise BadInputError(f"{option}: expected a whole number from {least} to {most:,}, found {value}")
    return value


def option(field: str) -> str:
    return "--" + field.replace("_", "-")


def check_range(field: str, value: float | None, least: float, most: float) -> None:
    """The same for any number, and an option that is named by its field and may have no value."""
    # NaN fails every comparison, so it is refused here too.
    if value is not None and not least <= value <= most:
        raise BadInputError(f"{option(field)}: expected a number from {least:g} to {most:,.12g}, found {value:.12g}")


def require_ranges(args: argparse.Namespace, ranges: Mapping[str, tuple[float, float]]) -> None:
    for field, limits in ranges.items():
        check_range(field, getattr(args, field), *limits)
