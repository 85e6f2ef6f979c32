"""The fixtures of the suites that run gateways."""

import contextlib
import os

import pytest
from support.tunnel_hosts import World

from scmptcp.tunnel import build


@pytest.fixture(scope="session")
def program():
    """Built with ASan and UBSan. A finding, a leak included, gives it a status that no test expects."""
    os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"
    return build.ensure_sanitized()


@pytest.fixture
def new_world(program, tmp_path):
    with contextlib.ExitStack() as cleanup:
        yield lambda *roles, **options: World(program, tmp_path, cleanup, *roles, **options)
    for log in sorted(tmp_path.glob("*.log")):
        print(f"{log.name}:\n{log.read_text()}")
