from support.lab_fixtures import *  # noqa: F403
from support.live_network import live  # noqa: F401
