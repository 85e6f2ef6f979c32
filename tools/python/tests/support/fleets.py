"""Made-up orbital elements, in each of the formats in which real ones come."""

import csv
import io
import json
import math
from datetime import datetime, timedelta

EPOCH = datetime(2026, 3, 1, 12)


def satellite(number, height_km, inclination, node, phase, name=None, age_days=0):
    laps = 86_400 / (2 * math.pi * math.sqrt((6378.135 + height_km) ** 3 / 398_600.8))
    return {
        "OBJECT_NAME": name or f"SAT-{number}",
        "NORAD_CAT_ID": number,
        "EPOCH": (EPOCH - timedelta(days=age_days)).isoformat(timespec="microseconds"),
        "MEAN_MOTION": round(laps, 8),
        "ECCENTRICITY": 0.0002,
        "INCLINATION": round(inclination, 4),
        "RA_OF_ASC_NODE": round(node % 360, 4),
        "ARG_OF_PERICENTER": 90,
        "MEAN_ANOMALY": round((phase - 90) % 360, 4),
        "BSTAR": 0.00001,
    }


def shell(planes, per_plane, height_km, inclination, spread=360, first=1, stagger_km=0, name="SAT"):
    return [
        satellite(
            number := first + plane * per_plane + slot,
            height_km + plane * stagger_km,
            inclination,
            300 + plane * spread / planes,
            (slot + plane / 2) * 360 / per_plane,
            f"{name}-{number}",
        )
        for plane in range(planes)
        for slot in range(per_plane)
    ]


def summed(line):
    return line[:68] + str(sum(int(each) if each.isdigit() else each == "-" for each in line[:68]) % 10)


def tle(satellites, prefix=""):
    """With a prefix of None, they have no names."""
    lines = []
    for each in satellites:
        epoch, number = datetime.fromisoformat(each["EPOCH"]), each["NORAD_CAT_ID"]
        day = 1 + (epoch - datetime(epoch.year, 1, 1)) / timedelta(days=1)
        angles = (f"{each[key]:8.4f}" for key in ("INCLINATION", "RA_OF_ASC_NODE", "ARG_OF_PERICENTER", "MEAN_ANOMALY"))
        lines += [] if prefix is None else [prefix + each["OBJECT_NAME"]]
        lines += [
            summed(f"1 {number:05}U 26001A   {epoch:%y}{day:012.8f}  .00000000  00000+0  10000-4 0  999"),
            summed("2 {:05} {} {} 0002000 {} {} {:11.8f}    1".format(number, *angles, each["MEAN_MOTION"])),
        ]
    return "\n".join(lines) + "\n"


def omm_json(satellites):
    return json.dumps(satellites)


def omm_csv(satellites, delimiter=","):
    writer = csv.DictWriter(text := io.StringIO(), satellites[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(satellites)
    return text.getvalue()


def omm_xml(satellites):
    def segment(each):
        tags = {key: f"<{key}>{value}</{key}>" for key, value in each.items()}
        name, more = tags.pop("OBJECT_NAME"), tags.pop("NORAD_CAT_ID") + tags.pop("BSTAR")
        data = f"<meanElements>{''.join(tags.values())}</meanElements><tleParameters>{more}</tleParameters>"
        return f"<omm><body><segment><metadata>{name}</metadata><data>{data}</data></segment></body></omm>\n"

    return f'<?xml version="1.0" encoding="UTF-8"?>\n<ndm>\n{"".join(map(segment, satellites))}</ndm>\n'
