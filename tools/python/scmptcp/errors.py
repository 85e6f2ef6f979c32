"""Errors that the launcher reports as a message, not as a traceback."""


class LauncherError(Exception):
    """The job could not be done."""

    exit_status = 1


class BadInputError(LauncherError):
    """The user's input is wrong. The message names the file, the place and the cause."""

    exit_status = 2
