import pytest
from support.lab_fixtures import *  # noqa: F403
from support.manual import Reader

from scmptcp import agent
from scmptcp.tunnel import build as tunnel_build


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path, [agent.ensure_built(), tunnel_build.ensure_built()])
