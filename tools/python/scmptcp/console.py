"""Progress goes to standard error, so that standard output holds only the result."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2), flush=True)


@contextmanager
def stdout_to_stderr(enabled: bool) -> Iterator[None]:
    """Meanwhile, what child processes print goes to standard error."""
    saved = os.dup(1)
    if enabled:
        os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
