from concurrent.futures import ThreadPoolExecutor

import pytest
from support.tunnel_fixtures import *  # noqa: F403

from scmptcp.tunnel import build


@pytest.fixture(scope="session", autouse=True)
def c_tests(request, program):
    """They run while the other tests wait."""
    with ThreadPoolExecutor(1) as pool:
        wanted = any(item.path.name == "test_pure.py" for item in request.session.items)
        yield pool.submit(build.make, "check") if wanted else None
