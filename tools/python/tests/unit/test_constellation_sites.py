"""Reading places from tables and GeoJSON."""

import contextlib
import json
import random
import re

import pytest

from scmptcp.constellation import site_files
from scmptcp.errors import BadInputError

PLACES = [("São Paulo", -23.55, -46.625), ("Tokyo", 35.5, 139.75)]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, first=None):
        (tmp_path / "f").write_bytes(content if isinstance(content, bytes) else content.encode())
        return site_files.read("f", first)

    return read


def geojson(places, kind="Point"):
    features = [
        {"type": "Feature", "properties": {"NAME": name, "POP_MAX": 7}, "geometry": {"type": kind, "coordinates": at}}
        for name, *at in places
    ]
    return json.dumps({"type": "FeatureCollection", "name": "cities", "features": features})


FORMS = {
    "plain": "name,lat,lon\nSão Paulo,-23.55,-46.625\nTokyo,35.5,139.75",
    "no header, with ids and heights": "0,São Paulo,-23.55,-46.625,760.5\n1,Tokyo,35.5,139.75,0\n",
    "no header, name last": "-23.55\t-46.625\tSão Paulo\n35.5\t139.75\tTokyo\n",
    "no header, below a title": "Cities, 2026\n\nSão Paulo;-23,55;-46,625\nTokyo;35,5;139,75\n",
    "spreadsheet": "\ufeffsep=;\r\nLatitude; longitude and more\r\n;;\r\nLand;City;Longitude (°E);Latitude (°N)\r\n"
    "BR;São Paulo;\u221246,625;-23,55\r\n;;;\r\nJP; Tokyo ;139,75;35,5;\r\n",
    "quoted decimal commas": 'id,city,lat,lng\n1,"São  Paulo","-23,55","-46,625"\n2,Tokyo,"35,5","139,75"\n',
    "hemispheres": "site|lat|long\nSa\u0303o Paulo|23°33'S|46° 37' 30\" W\nTokyo|N 35.5|139.75°E\n",
    "east to 360": "# made by hand\nname,y,x\nSão Paulo,-23.55,313.375\n# Oslo next\nname,y,x\nTokyo,35.5,139.75\n",
    "units": "Name,Long name,Long (°),Lat (°)\n-,-,deg,deg\nSão Paulo,,-46.625,-23.55\nTokyo,,139.75,35.5",
    "signs": "name,Lat (N/S),Lon (west is negative),N/S\nSão Paulo,-23.55,-46.625,S\nTokyo,35.5,139.75,N",
    "GeoJSON": geojson([(name, lon, lat, 10) for name, lat, lon in PLACES]),
    "MultiPoints": geojson([(name, [lon, lat]) for name, lat, lon in PLACES], "MultiPoint"),
    "JSON": json.dumps([{"name": name, "lat": lat, "lon": lon, "more": []} for name, lat, lon in PLACES]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_places(read, form):
    places, notes = read(FORMS[form])
    assert [(each.name, each.lat, each.lon) for each in places] == PLACES
    assert ["is taken as latitude" in note for note in notes] == [True] * form.startswith("no header")


@pytest.mark.parametrize(
    ("lat", "cell", "population"),
    [
        ("1.5", "37,400,068", 37_400_068),
        ("1.5", "37.400.068", 37_400_068),
        ("1.5", "37 400", 37_400),
        ("1.5", "3.7E+07", 37e6),
        ("1.5", "37,400", 37_400),
        ("1.5", "0.374", 0.374),
        ("1,5", "37.400", 37_400),
        ("1,5", "1.037,5", 1037.5),
        ("1.5", "", 0),
        ("1.5", "-99", 0),
    ],
)
def test_populations(read, lat, cell, population):
    assert read(f"name;lat;lon;Population (2020)\na;{lat};2;{cell}\n")[0][0].population == population


@pytest.mark.parametrize(
    ("cells", "populations"),
    [
        (("126.329", "3.645.000"), [126_329, 3_645_000]),
        (("126.329", "3.5"), [126.329, 3.5]),
        (("1,250", "3,5"), [1.25, 3.5]),
    ],
)
def test_a_column_shows_what_its_marks_mean(read, cells, populations):
    places, _ = read("name;lat;lon;pop\na;1.5;2;{}\nb;3.5;4;{}".format(*cells))
    assert [each.population for each in places] == populations


@pytest.mark.parametrize("row", ["{},51.5,-0.25", "{},51.5N,0.25W", "7,{},51.5,-0.25,30"])
@pytest.mark.parametrize("name", ["S1", "N2", "E3", "#1 Goonhilly"])
def test_a_name_is_neither_a_coordinate_nor_a_comment(read, row, name):
    assert [(each.name, each.lat, each.lon) for each in read(row.format(name))[0]] == [(name, 51.5, -0.25)]


def test_no_row_of_a_place_goes_without_a_note(read):
    assert read("name,lat,lon\nOslo,,\n# Bonn,50.7,7.1\nRome,41.9,12.5")[1] == [
        "f: line 2 has no position, and is left out",
        "f: line 3 begins with #, and is left out as a comment",
    ]
    assert read("Oslo,,\nRome,41.9,12.5")[1][0].endswith("from line 2 on")


def test_a_region_is_no_hemisphere(read):
    assert read("name,lat,lon,region\na,30.5,-90,South\nb,40.5,-120,West")[0][0].lat == 30.5


def test_other_columns_do_not_count_as_populations(read):
    assert read("name,lat,lon,Population density,Population total\na,1,2,3,4\n")[0][0].population == 4
    assert len(read("name,lat,lon,pop\na,1,2,3\nb,4,5,unknown\n", first=1)[0]) == 1


def test_names_become_unique_and_what_is_left_out_is_said(read):
    places, notes = read("name,lat,lon\na,1,2\na,3,4\na,1,2\nb,NA,\n,5,6\nTotal,10,14\na (2),7,8\nc,9,9\n", first=4)
    assert [each.name for each in places] == ["a", "a (2)", "place-3", "a (2) (2)"]
    assert notes[:3] == [
        'f: line 3 has a name that is taken, and becomes "a (2)"',
        "f: line 4 repeats line 2, and is left out",
        "f: line 5 has no position, and is left out",
    ]


FAULTS = {
    "line 2: the latitude is 139.7 and the longitude 35.7, so they seem swapped": "Rome,12.5,41.9\nTokyo,139.7,35.7",
    "features[1]: the latitude is 139.75 and the longitude 35.5, so they seem swapped": geojson(PLACES),
    'line 2: expected a latitude in degrees, found "12E", so latitude and longitude seem': "name,lat,lon\na,12E,41N",
    'line 1: expected a latitude in degrees, found "4l.9"': "a,4l.9,12.5\nb,1.5,2.5\nc,3.5,4.5",
    "line 2: expected a longitude from -180 to 360": "name,lat,lon\na,1,400",
    "line 2: 5 cells, but line 1 has 3": "name,lat,lon\nOslo,59,9,10,8",
    "line 1: cannot tell which numbers": "Oslo,59,9,10,8",
    "line 1: cannot tell which numbers are": "S1.1,51.5,-0.25",
    'line 3: the latitude seems to have its hemisphere "S" in column 3': "name,Lat,N/S,Lon\na,1.5,N,2\nb,3.5,S,4",
    'line 1: the longitude seems to have its hemisphere "West"': "a,1.5,2.5,North,West",
    '[0]: the longitude seems to have its hemisphere "W"': '[{"lat": 1.5, "lon": 2.5, "ew": "W"}]',
    'line 2: the longitude has its hemisphere in the title "Longitude (°W)"': "Latitude (°N),Longitude (°W)\n42.3,71.1",
    'line 3: the latitude has its hemisphere in the title "lat deg S"': "lat,lon\ndeg S,deg E\n33.9,151.2",
    "line 2: the degrees are whole, and minutes": "Lat Deg,Lon Deg,Lat Min,Lon Min\n59,10,55,45",
    "line 3: the degrees are whole, and minutes": "City,Lat,,Lon,\n\nOslo,59,55,10,45",
    'line 2: expected a latitude in degrees, found "unknown"': "name,lat,lon\nOslo,unknown,unknown\na,1,2",
    'line 2: cannot tell whether the population "126.329"': "name,lat,lon,pop\na,1.5,2,126.329\nb,3,4,950",
    "line 2: expected a population": "name,lat,lon,pop\na,1,2,many",
    "line 3: a quote is left open": 'lat,lon,name\n1,2,a\n3,4,"b\n5,6,c\n',
    "line 2: not valid UTF-8": FORMS["plain"].encode("latin-1"),
    'features[0].geometry.type: expected a "Point", found "Polygon"': geojson(PLACES, "Polygon"),
    "line 1: expected GeoJSON, or a table": "Oslo\nRome\n",
    "expected 1 to 10,000 places, found 0": "name,lat,lon\n",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_place_even_beyond_the_places_taken(read, message):
    with pytest.raises(BadInputError, match=re.escape(message)):
        read(FAULTS[message], first=1)


def test_damaged_files_give_valid_places_or_are_refused(read):
    dice, accepted = random.Random(1), 0
    for content in [*FORMS.values()] * 60:
        at = dice.randrange(len(content))
        with contextlib.suppress(BadInputError):
            places, _ = read(content[:at] + dice.choice([*'9-.,;e" \n\0[{', ""]) + content[at + 1 :])
            assert all(abs(each.lat) <= 90 and abs(each.lon) <= 180 and each.name.isprintable() for each in places)
            accepted += 1
    assert accepted > 100
