from support.lab_fixtures import *  # noqa: F403
from support.population import population  # noqa: F401
