"""Hosts for the agent's suites."""

import contextlib
import itertools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support.agent_hosts import Host, Pair, sanitized_agent
from support.agent_product import USER


@pytest.fixture(scope="session")
def program():
    return sanitized_agent()


@pytest.fixture
def new_host(program):
    numbers = itertools.count(1)
    with contextlib.ExitStack() as cleanup:
        yield lambda: Host(next(numbers), program, cleanup)


@pytest.fixture
def host(new_host):
    made = new_host()
    made.add_tap()
    return made


@pytest.fixture
def new_pair(new_host):
    return lambda client_taps=1, server_taps=1: Pair(new_host(), new_host(), client_taps, server_taps)


@pytest.fixture
def pair(new_pair):
    """One interface at each end, and an agent with a generous limit on the server."""
    made = new_pair()
    made.server_agent = made.server.start_agent(15)
    return made


@pytest.fixture
def users_folder(program):
    """A state directory that belongs to an ordinary user, with a copy of the program that the user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, USER, USER)
        shutil.copy(program, folder)
        yield Path(folder)
