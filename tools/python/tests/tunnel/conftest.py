from support.tunnel_fixtures import *  # noqa: F403
