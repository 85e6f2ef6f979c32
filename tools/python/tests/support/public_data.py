"""Others' data files, which cannot be part of the repository."""

import os
from pathlib import Path

import pytest

VARIABLE = "SCMPTCP_PUBLIC_DATA"


def path(name):
    """Skips the test unless the variable names a folder."""
    if not (folder := os.environ.get(VARIABLE)):
        pytest.skip(f"{VARIABLE} names no folder that holds {name}")
    return Path(folder, name)
