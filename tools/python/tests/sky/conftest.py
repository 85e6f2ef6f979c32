from support.lab_fixtures import *  # noqa: F403
