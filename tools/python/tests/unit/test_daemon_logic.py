"""The C tests that lie beside the agent and the gateway. They run under the sanitizers."""

import pytest

from scmptcp import agent
from scmptcp.tunnel import build as gateway


@pytest.mark.parametrize("daemon", [agent, gateway], ids=["agent", "gateway"])
def test_make_check(daemon):
    daemon.make("check")
