"""Places on the ground: well-known cities, those that the user gives, and random ones."""

import math
from dataclasses import dataclass

from scmptcp.dice import Dice
from scmptcp.errors import BadInputError
from scmptcp.scenario_contacts import LAT_RANGE, LON_RANGE
from scmptcp.scenario_json import Value, quote, suggest

_RANDOM_LAT_LIMIT_DEG = 50
"""Every preset serves these latitudes."""
_DRAWS = 10**9


@dataclass(frozen=True)
class Place:
    name: str
    lat: float
    lon: float
    population: float | None = None


CITIES = (
    Place("london", 51.51, -0.13),
    Place("new-york", 40.71, -74.01),
    Place("tokyo", 35.68, 139.69),
    Place("sydney", -33.87, 151.21),
    Place("sao-paulo", -23.55, -46.63),
    Place("johannesburg", -26.2, 28.05),
    Place("delhi", 28.61, 77.21),
    Place("los-angeles", 34.05, -118.24),
)


def from_option(text: str) -> Place:
    """A city's name, or NAME=LAT,LON."""
    name, equals, position = text.rpartition("=")
    if not equals:
        cities = {city.name: city for city in CITIES}
        if text not in cities:
            hint = suggest(text, cities) or f"; the cities are {', '.join(cities)}"
            raise BadInputError(f"--site: expected NAME=LAT,LON or a city, found {quote(text)}{hint}")
        return cities[text]
    try:
        lat, lon = map(float, position.split(","))
    except ValueError:
        raise BadInputError(f"--site {quote(text)}: expected two numbers of degrees, as in oslo=59.9,10.8") from None
    given = {"name": name, "lat": lat, "lon": lon}
    return _place({key: Value(raw, f"--site {quote(text)}", key) for key, raw in given.items()})


def _place(fields: dict[str, Value]) -> Place:
    return Place(fields["name"].name(), fields["lat"].number(*LAT_RANGE), fields["lon"].number(*LON_RANGE))


def scattered(count: int, seed: int = 0) -> list[Place]:
    """Random places, even by area, on land and sea alike. A longer list begins with the shorter."""
    dice = Dice(f"sites:{seed}")
    places = []
    for number in range(1, count + 1):
        north, east = (2 * dice.below(_DRAWS) / _DRAWS - 1 for _ in range(2))
        lat = math.degrees(math.asin(north * math.sin(math.radians(_RANDOM_LAT_LIMIT_DEG))))
        places.append(Place(f"site-{number}", round(lat, 3), round(180 * east, 3)))
    return places
