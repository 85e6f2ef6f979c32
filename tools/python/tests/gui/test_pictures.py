"""What the dashboard makes of networks and answers that the lab does not give. There is no ONOS here."""

import contextlib
import itertools
import re

import pytest
from selenium.webdriver import ActionChains
from support.canned_api import CannedApi, now_ms, served
from support.dashboard import Dashboard, browser
from support.system import until

from scmptcp.scenario_topology import fat_tree, jellyfish

LAPTOP, PHONE = (1366, 768), (390, 844)
PREFIX = "frankfurt-campus-north-"
CHAIN = [("a", "b"), ("b", "c"), ("c", "d")]


@pytest.fixture(scope="module")
def driver():
    with browser() as started:
        yield started


@pytest.fixture
def show(driver):
    """Opens the page on some answers."""
    with contextlib.ExitStack() as stack:

        def opened(api, size=LAPTOP):
            return Dashboard(driver, None, stack.enter_context(served(api)), size)

        yield opened
        complaints = driver.get_log("browser")
        driver.get("about:blank")
    assert complaints == []


def loaded(links, prefix=""):
    api = CannedApi((prefix + link.a, prefix + link.b) for link in links)
    api.loads = dict(zip(api.loads, itertools.cycle((0.2, 0.5, 0.7, 0.95))))
    return api


def assert_readable(page):
    """Every switch has a name of its own, and all text is of full size, in view and clear of other text."""
    names = [each["label"] for each in page.drawn(".switch")]
    assert all(names) and len(set(names)) == len(names)
    assert page.graph("nodes().min((e) => parseFloat(e.renderedStyle('font-size'))).value") >= 12
    # Cytoscape.js adds 2 px to each side of a label.
    text = "e.renderedBoundingBox({includeNodes: false, includeOverlays: false, includeUnderlays: false})"
    boxes = page.graph(f"nodes().map((e) => {text}).map((b) => [b.x1 + 4, b.x2 - 4, b.y1 + 4, b.y2 - 4])")
    size = page.find("#map").size
    assert all(x1 >= 0 and x2 <= size["width"] and y1 >= 0 and y2 <= size["height"] for x1, x2, y1, y2 in boxes)
    pairs = itertools.combinations(boxes, 2)
    assert [(a, b) for a, b in pairs if a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3]] == []
    assert page.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_a_fat_tree_with_long_names_keeps_its_tiers_and_shows_what_is_down(show, size):
    api = loaded(fat_tree(4, 1, 1), PREFIX)
    api.down = {f"{PREFIX}core3", (f"{PREFIX}edge2.1", f"{PREFIX}agg2.2")}
    page = show(api, size)
    assert_readable(page)
    switches = page.drawn(".switch")
    assert any(len({(each["label"][0], round(each[axis])) for each in switches}) == 3 for axis in "xy")
    assert [each["label"] for each in page.drawn(".switch.down")] == ["core3"] and len(page.drawn(".lost")) == 5
    assert "20 switches (1 down), 27 links" in page.texts("#map-note")[0]
    marks = [each for each in page.drawn(".tag") if "▲" in each["label"]]
    assert page.texts('#totals [data-key="Bottlenecks"] dd') == [str(len(marks))]


def test_an_irregular_network_is_readable_and_zooming_keeps_the_text_as_it_is(show):
    page = show(loaded(jellyfish(36, 3, 1, 1, 1), "router"))
    assert_readable(page)
    before = page.spread()
    page.press('[data-zoom="in"]')
    assert page.spread() == pytest.approx(1.3 * before) and page.graph("zoom()") == 1


def test_time_that_nobody_measured_is_a_gap_and_an_unknown_rate_is_not_zero(show):
    api = CannedApi(CHAIN)
    api.status["mode"] = "observe"
    unknown = dict.fromkeys(("mptcpBps", "otherTcpBps", "otherBps"))
    api.answers["observation"] = {"countedBps": 4e6, "unexplainedShare": 1, "flows": [], "caveats": []} | unknown
    began_ms, seconds = now_ms() - 60_000, [*range(10), *range(30, 40)]
    api.answers["history"]["samples"] = [
        {"timeMs": began_ms + 1000 * s, "rateBps": 4e6, "mptcpBps": 1e6 if s < 10 else None} for s in seconds
    ]
    page = show(api)
    assert [page.find(f"#chart .{kind}").get_attribute("d").count("M") for kind in ("all", "mptcp")] == [2, 1]
    assert page.texts('#totals [data-key="Throughput"] dd') == ["Unknown"]
    assert page.texts("#sight td:last-child")[1:4] == ["Unknown"] * 3


def test_advice_can_be_copied_as_it_is(show):
    api = CannedApi(CHAIN)
    advice = f"Set 'bandwidth' under links/{api.link_id('a', 'b')}/basic."
    api.status |= {"health": "warning", "problems": [{"kind": "capacity", "problem": "None.", "advice": advice}]}
    assert advice in show(api).texts("#notices")[0]


def test_the_busiest_links_lie_between_switches_and_hold_still_under_the_pointer(show):
    api = CannedApi(CHAIN)
    api.loads, api.hosts = dict(zip(CHAIN, (0.8, 0.5, 0.2), strict=True)), {"alice": ("a", 1)}
    page = show(api)

    def rows():
        return [re.sub(r"\W", "", each) for each in page.texts("#busiest .load :is(.path, .figure:not(.note))")]

    assert rows() == ["ab", "80", "bc", "50", "cd", "20"] and "full at 1 host" in page.texts("#busiest")[0]
    ActionChains(page.driver).move_to_element(page.find("#busiest .load")).perform()
    api.loads = dict(zip(CHAIN, (0.1, 0.5, 0.7), strict=True))
    until("the new loads in the old order", lambda: rows() == ["ab", "10", "bc", "50", "cd", "70"])
    ActionChains(page.driver).move_to_element(page.find("h1")).perform()
    page.select("#severity", "All")
    until("the new order", lambda: rows() == ["cd", "70", "bc", "50", "ab", "10"])


def test_the_list_starts_with_what_is_carried_and_a_copied_address_keeps_the_choices(show):
    api = CannedApi(CHAIN)
    api.answers["connections"] |= {"total": 1, "connections": [{"id": "c", "rateBps": None, "subflows": []}]}
    page = show(api)
    assert any("/connections?state=active" in url for url in page.requests())
    page.select("#place", "b")
    page.select("#show", "MPTCP there")
    page.type("#search", "10.0.0.0/24 & b")
    page.press('[data-sort="rate"]')
    copied = page.driver.current_url
    page.driver.get("about:blank")
    page.requests()
    page.driver.get(copied)
    wanted = ("search=10.0.0.0%2F24+%26+b", "sort=rate&order=desc", "switch=of")
    until("the same list", lambda: any(all(part in url for part in wanted) for url in page.requests()))
    assert page.find("#search").get_attribute("value") == "10.0.0.0/24 & b"


def test_the_world_map_marks_a_full_access_link(show):
    api, full, access = CannedApi(CHAIN), "#b5179e", "#0b6bcb"
    api.hosts = {"west": ("a", 1), "east": ("d", 0.3)}
    angles = {"inclinationDeg": 0, "periodS": 1e9, "phaseDeg": 0, "nodeDriftDegPerS": 0}
    places = {"west": -30, "east": 80}
    api.answers |= {
        "plan": {"plan": {"state": "inForce", "sinceMs": 1, "startMs": 0, "endMs": now_ms(), "contacts": 2}},
        "handovers": {"handovers": []},
        "plan/map": {
            "sinceMs": 1,
            "startMs": now_ms(),
            "sites": [{"name": name, "lat": -50, "lon": lon, "hosts": [name]} for name, lon in places.items()],
            "orbits": [{"switch": api.ids[api.hosts[n][0]], "nodeLonDeg": lon} | angles for n, lon in places.items()],
        },
    }
    page = show(api)
    until("the full link", lambda: full in page.world_colours(-30, -25))
    assert access in page.world_colours(80, -50) and full not in page.world_colours(80, -25)
