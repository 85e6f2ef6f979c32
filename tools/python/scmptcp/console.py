"""Progress goes to standard error, so that standard output holds only the result."""

import json
import sys


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2), flush=True)
