"""Reading orbital elements, and the positions that follow from them."""

import contextlib
import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import sgp4
from pytest import approx
from support import fleets

from scmptcp.constellation import elements, tracks
from scmptcp.errors import BadInputError

THREE = fleets.shell(1, 3, 800, 53)
TLE, CSV, JSON, XML = (write(THREE) for write in (fleets.tle, fleets.omm_csv, fleets.omm_json, fleets.omm_xml))
LINES = TLE.splitlines()
START = fleets.EPOCH.replace(tzinfo=UTC)


@pytest.fixture
def read(tmp_path):
    def read(content):
        (file := tmp_path / "fleet").write_bytes(content if isinstance(content, bytes) else content.encode())
        return elements.read(str(file))

    return read


def test_positions_are_the_published_verification_vectors(read):
    """Those of Vallado, Crawford, Hujsak and Kelso, "Revisiting Spacetrack Report #3", which the library carries."""
    folder = Path(sgp4.__file__).parent
    # The cases that are made to fail have wrong checksums.
    satellites = read(re.sub(r"(?m)^[12] 3333.*\n", "", (folder / "SGP4-VER.TLE").read_text()))
    blocks = re.findall(r"(?m)^(\d+) xx\n((?: .*\n)+)", (folder / "tcppver.out").read_text())
    blocks = [block for block in blocks if not block[0].startswith("3333")]
    assert len(blocks) == 30
    for satellite, (number, rows) in zip(satellites, blocks, strict=True):
        published = np.array([row.split()[:7] for row in rows.splitlines()], float)
        [found] = tracks.states([satellite], satellite.epoch, (60 * published[:, 0]).tolist())
        assert satellite.number == number
        assert found[:, 0] == approx(published[:, 1:4], abs=0.001)
        assert found[:, 1] == approx(published[:, 4:], abs=1e-6)


def test_turning_to_the_earth_gives_the_published_example():
    """Appendix C of the same paper. It has UT1 0.44 s behind UTC, and 15 m of polar motion, which we leave out."""
    utc, teme = datetime(2004, 4, 6, 7, 51, 28, 386_000, UTC), np.array([5094.18016210, 6127.64465950, 6380.34453270])
    itrf = [-1033.47938300, 7901.29527540, 6380.35659580]
    assert tracks.earth_fixed(teme, tracks.earth_angle(utc, 0)) == approx(itrf, abs=0.3)
    a_day_earlier = utc - timedelta(days=1, seconds=0.439961)
    assert tracks.earth_fixed(teme, tracks.earth_angle(a_day_earlier, 86_400)) == approx(itrf, abs=0.015)


def test_tracks_stay_with_sgp4_between_their_knots(read):
    satellites = read(fleets.tle([fleets.satellite(1, 300, 97, 10, 20), fleets.satellite(2, 1900, 43, 200, 100)]))
    knots_s, times_s = tracks.knots(0, 7000), np.linspace(0, 7000, 331)
    flown = tracks.Tracks(START, knots_s, tracks.states(satellites, START, knots_s))
    true = tracks.earth_fixed(tracks.states(satellites, START, times_s)[:, :, 0], tracks.earth_angle(START, times_s))
    assert np.linalg.norm(flown.positions(np.array([[0], [1]]), times_s) - true, axis=-1).max() < 0.2


FORMS = {
    "two lines": fleets.tle(THREE, None),
    "names after a zero": fleets.tle(THREE, "0 "),
    "Windows": "\ufeff" + TLE.replace("\n", "  \r\n\r\n"),
    "a count above": f"1 3\n{TLE}",
    "more decimals": TLE.replace(" 53.0000 ", "53.00000 "),
    "CSV": CSV,
    "spreadsheet": "Fleet;;\n\n" + re.sub(r"(;\d+)\.(?=\d)", r"\1,", fleets.omm_csv(THREE, ";")) + ";;\n",
    "JSON": JSON,
    "JSON of strings": fleets.omm_json([{key: str(value) for key, value in each.items()} for each in THREE]),
    "XML": XML,
    "day of the year": XML.replace("2026-03-01T12:00:00.000000", "2026-060T12:00:00Z"),
    "zone": JSON.replace("T12:00:00.000000", "T13:00:00+01:00"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_orbits(read, form):
    satellites = read(FORMS[form])
    assert [each.name for each in satellites] == [f"{'' if form == 'two lines' else 'SAT-'}{n}" for n in (1, 2, 3)]
    assert tracks.states(satellites, START, [9000]) == approx(tracks.states(read(TLE), START, [9000]), abs=0.001)


def with_line(number, line):
    return "\n".join([*LINES[: number - 1], line, *LINES[number:]])


FAULTS = {
    "line 6: wrong checksum": with_line(6, LINES[5].replace("53.0", "54.0")),
    "line 5: expected a TLE's 69 ASCII characters, found 60": with_line(5, LINES[4][:60]),
    "line 3: expected a TLE's 69": with_line(3, " ".join(LINES[2].split())),
    "line 2: the first line of a TLE has no second": with_line(3, ""),
    "line 8: the first line of a TLE has no second": with_line(9, ""),
    "line 3: the second line of a TLE has no first": with_line(2, ""),
    'line 2: this line is of object "00001", the next of "00002"': with_line(3, LINES[5]),
    "line 2: a field of this TLE": with_line(3, fleets.summed(LINES[2].replace("53.0", "5x.0"))),
    "line 2: the elements are for SGP4-XP": with_line(2, fleets.summed(LINES[1].replace(" 0  999", " 4  999"))),
    "line 1: found no orbits": "No GP data found\n",
    "line 4: not valid UTF-8": with_line(4, "SAT-é").encode("latin-1"),
    'line 2 ("SAT-1"): EPOCH: expected a time': CSV.replace("T12:00:00.000000", " 12:00"),
    "line 2: 11 cells, but line 1 has 10": CSV.replace("0.0002", "0,0002"),
    'object 1 ("SAT-1"): INCLINATION: expected a number from 0 to 180': JSON.replace(": 53", ": NaN"),
    "BSTAR is missing": JSON.replace("BSTAR", "DRAG"),
    'REF_FRAME: expected TEME, found "GCRF"': XML.replace("<metadata>", "<metadata><REF_FRAME>GCRF</REF_FRAME>"),
    "not valid XML: no element found: line 6": XML.replace("</ndm>\n", ""),
    "object 1: expected metadata, meanElements and tleParameters": XML.replace("tleParameters", "other"),
    "the file ends too early": JSON[:-1],
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_place(read, message):
    with pytest.raises(BadInputError, match=re.escape(message)):
        read(FAULTS[message])


def test_the_limit_of_element_sets_holds(read, monkeypatch):
    monkeypatch.setattr(elements, "MAX_ELEMENT_SETS", 2)
    with pytest.raises(BadInputError, match="line 8: more than the limit of 2 element sets"):
        read(TLE)


def test_damaged_files_are_read_or_refused_but_never_crash(read):
    dice, accepted = random.Random(1), 0
    for content in (TLE, CSV, JSON, XML) * 100:
        at = dice.randrange(len(content))
        content = content[:at] + dice.choice([*'09-. e"\n,<\0', "", "nan"]) + content[at + 1 :]
        if content.count("U 26001A") > 1:
            content = "\n".join(fleets.summed(line) if len(line) > 60 else line for line in content.splitlines())
        with contextlib.suppress(BadInputError):
            satellites = read(content)
            accepted += tracks.states(satellites, satellites[0].epoch, [0]).shape == (len(satellites), 1, 2, 3)
    assert 50 < accepted < 350
