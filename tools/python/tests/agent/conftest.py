from support.agent_fixtures import *  # noqa: F403
