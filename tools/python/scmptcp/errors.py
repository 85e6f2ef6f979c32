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


def require_ranges(args: argparse.Namespace, ranges: Mapping[str, tuple[float, float]]) -> None:
    """Checks those of these options, named by their fields, that have a value."""
    for field, (least, most) in ranges.items():
        if (value := getattr(args, field)) is not None and not least <= value <= most:
            option = f"--{field.replace('_', '-')}"
            raise BadInputError(f"{option}: expected a number from {least:g} to {most:,.12g}, found {value:g}")
