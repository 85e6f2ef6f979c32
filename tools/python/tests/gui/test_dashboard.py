"""The dashboard in Chromium, on the live application. The tests share an ONOS, and all but the first a network."""

import functools
import http.server
import itertools
import threading
from types import SimpleNamespace

import pytest
from support.dashboard import Dashboard, browser
from support.plans import Plans
from support.rest_client import VIEWER, Client, subflow_path
from support.system import finish, progress, until

from scmptcp import build
from scmptcp.lab.controller import APPLICATION, Controller
from scmptcp.lab.network import Network
from scmptcp.lab.tracing import Tracer
from scmptcp.onos.command import DASHBOARD_URL
from scmptcp.onos.instance import Onos
from scmptcp.scenario import Link, lattice
from scmptcp.waiting import wait_for

ORIGIN = "http://127.0.0.1:8181"
# The rows of a lattice whose names, and so whose ids, are in no order.
ROWS = ("hbe", "cai", "gfd")
MARKUP = "<img src=x id=smuggled>"
api = Client()


def await_pages():
    """They are a web bundle of their own, which may come up after the REST API."""
    until("the dashboard's pages", lambda: Client(base="/onos/scmptcp/ui").send("GET", "/").status == 200)


@pytest.fixture(scope="module")
def onos(lab_logs):
    """Not the session's, which would keep the ports from the demo."""
    started = Onos(lab_logs)
    started.start(build.application())
    await_pages()
    yield started
    started.stop()


@pytest.fixture(scope="module")
def lab(onos, lab_logs):
    """One transfer from corner to corner. Its access links are its bottleneck, so `lba` leaves it one subflow."""
    name = dict(zip("123456789", "".join(ROWS), strict=True))
    links = [Link(name[each.a], name[each.b], each.mbps, each.delay_ms) for each in lattice(3, 3, 4, 2)]
    controller = Controller(onos)
    controller.configure(policy="lba")
    with Network(links, controller, switches=sorted(name.values()), log_dir=lab_logs) as network:
        ids = {each: network.fabric.device_id(each) for each in name.values()}
        onos.rest("POST", "network/configuration", {"devices": {ids[n]: {"basic": {"name": n}} for n in ids}})
        hosts = [network.add_host(role, [at], mbps=1) for role, at in (("client", "h"), ("server", "d"))]
        transfer = network.start_transfer(*hosts)
        progress(transfer)
        [subflow] = api.get("/subflows")["subflows"]

        def real_path():
            [flow] = [each for each in transfer.subflows() if each.src_port == subflow["srcPort"]]
            return "".join(hop.switch for hop in Tracer(network).trace(transfer.client, flow))

        until("the subflow's rules", real_path)
        yield SimpleNamespace(network=network, ids=ids, transfer=transfer, subflow=subflow, real_path=real_path)
        finish(transfer)


@pytest.fixture(scope="module")
def driver():
    with browser() as started:
        yield started


@pytest.fixture
def page(onos, driver):
    """A fresh page. A test that expects the console to complain takes the complaints itself."""
    opened = Dashboard(driver)
    yield opened
    assert opened.complaints() == []
    assert [url for url in opened.requests() if not url.startswith(f"{ORIGIN}/onos/scmptcp/")] == []


def only_failed_requests(page):
    return all("Failed to load resource" in each for each in page.complaints())


def choose(page, lab):
    """Returns the selector of the first subflow, unfolded."""
    page.press(f'tr[data-key="{lab.subflow["connection"]}"] button')
    return page.unfold(lab.subflow["srcPort"])


def move(page, subflow, action, path, between=" "):
    page.press(f'{subflow} [data-action="{action}"]')
    # It is refused while an earlier move ends.
    until(f"the {action}", lambda: page.submit(path=between.join(path)) is None)


def test_an_empty_network_is_said_to_be_so_and_an_outage_passes(onos, page):
    for panel, text in (("#map-empty", "No switches"), ("#connections", "No connections"), ("#chart", "No traffic")):
        page.await_text(panel, text)

    onos.rest("DELETE", f"applications/{APPLICATION}/active")
    page.await_text("#liveness", "Disconnected")
    page.await_text("#outage", "What you see is from")
    assert float(page.find("main").value_of_css_property("opacity")) < 1 and not page.texts("#health")
    onos.rest("POST", f"applications/{APPLICATION}/active")
    page.await_text("#liveness", "Live")
    assert page.texts("#outage .notice") == [] and only_failed_requests(page)
    await_pages()


def test_the_pages_need_a_login_and_come_with_a_strict_policy(onos):
    pages = Client(base="/onos/scmptcp/ui")
    assert Client(None, pages.base).send("GET", "/").status == 401
    assert pages.send("GET", "").headers["Location"].endswith("/onos/scmptcp/ui/")
    policy = pages.send("GET", "/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert [pages.send("GET", path).status for path in ("/missing.js", "/shapes.d.ts", "/WEB-INF/web.xml")] == [404] * 3
    assert pages.send("POST", "/").status == 405


def test_a_lattice_is_drawn_as_one_with_its_load(lab, page):
    page.await_text("#map-note", "3 \N{MULTIPLICATION SIGN} 3 lattice · 9 switches, 12 links")
    switches = page.drawn(".switch")
    lines = {
        frozenset(each["label"] for each in switches if each[axis] == one[axis]) for one in switches for axis in "xy"
    }
    assert lines == {frozenset(line) for line in (*ROWS, *zip(*ROWS, strict=True))}

    def loaded():
        names = {each["id"]: each["label"] for each in switches}
        return {frozenset((names[each["source"]], names[each["target"]])) for each in page.drawn(".cable[load > 0.1]")}

    path = lab.real_path()
    until("the load", lambda: loaded() == {frozenset(pair) for pair in itertools.pairwise(path)})
    page.await_text("#busiest", "The access link is full")
    assert "bit/s" in page.find("#chart svg").get_attribute("aria-label")

    flood = [lab.network.add_host(f"udp-{at}", [at], agent=False) for at in "hb"]
    stream = lab.network.start_udp(*flood, mbps=4.4, duration_s=60)
    [mark] = until("a bottleneck on the map", lambda: page.drawn(".tag.alarm"))
    [full] = [each for each in page.drawn(".cable") if each["id"] == mark["place"]]
    stream.abort("it has been seen")
    assert {full["source"], full["target"]} == {lab.ids["h"], lab.ids["b"]} and "▲" in mark["label"]


def test_a_connection_is_explained_and_polling_disturbs_nothing(lab, page):
    subflow = choose(page, lab)
    assert "".join(filter(str.isalpha, page.texts(f"{subflow} summary .path")[0])) == lab.real_path()
    assert page.texts(f"{subflow} .why")[0] and page.texts(f"{subflow} .rejected li")
    assert len(page.drawn(".subflow")) == len(lab.real_path()) - 1

    fitted = page.spread()
    page.press('[data-zoom="in"]')
    view, focused = (page.spread(), page.graph("pan()")), page.find(f'{subflow} [data-action="pin"]')
    page.driver.execute_script("arguments[0].focus()", focused)
    asked = page.requests()
    for _ in range(2):
        asked += until("a poll", lambda: [url for url in page.requests() if url.endswith("/topology")])
    assert view == (page.spread(), page.graph("pan()")) and view[0] > fitted
    assert page.driver.switch_to.active_element == focused and focused.is_displayed()
    assert any(url.endswith("/cytoscape.js") for url in asked) and all(url.startswith(ORIGIN) for url in asked)


def test_reroute_pin_and_unpin(lab, page):
    subflow = choose(page, lab)
    page.press(f'{subflow} [data-action="reroute"]')
    assert "link" in page.submit(path="h d") and only_failed_requests(page)
    assert page.find('dialog [name="path"]').get_attribute("aria-invalid") == "true"
    page.cancel()

    first, second, *_ = (path for path in ("hcgfd", "hcaid", "hcafd") if path != lab.real_path())
    move(page, subflow, "reroute", first)
    until("the new path", lambda: lab.real_path() == first)
    page.await_text(f"{subflow} .moves", "operator")
    page.await_text("#events", "Moved")

    move(page, subflow, "pin", second, between=" > ")
    until("the pinned path", lambda: lab.real_path() == second)
    page.await_text(f"{subflow} .tag", "pinned")
    assert len(api.get("/pins")["pins"]) == 1
    page.press(f'{subflow} [data-action="unpin"]')
    assert page.submit() is None and api.get("/pins")["pins"] == []
    assert only_failed_requests(page)


def test_drain_and_restore(lab, page):
    crossed = lab.real_path()[2]
    until("the map", lambda: page.drawn(".switch"))
    page.click_on_map(lab.ids[crossed])
    page.press('#place-facts [data-action="drain"]')
    page.await_text("dialog .foreseen", "Moves")
    assert page.submit() is None
    until("the subflow to leave", lambda: crossed not in lab.real_path())
    assert [each["id"] for each in until("the mark", lambda: page.drawn(".switch.drained"))] == [lab.ids[crossed]]
    page.press('#busiest [data-action="restore"]')
    assert page.submit() is None and api.get("/drains")["drains"] == []

    page.select("#place", "a \N{EN DASH} b")
    page.press('#place-facts [data-action="drain"]')
    assert page.submit() is None
    until(
        "the link's mark", lambda: len(page.drawn(".cable.drained")) == len(page.drawn('.tag[label ^= "drained"]')) == 1
    )
    page.press('#place-facts [data-action="restore"]')
    assert page.submit() is None and api.get("/drains")["drains"] == []

    page.select("#severity", "Audit history")
    [entry] = api.get("/audit", kind="action", limit=1)["entries"]
    assert (entry["name"], entry["frontEnd"]) == ("restore", "dashboard")
    page.await_text("#events li", entry["message"])


def test_a_failure_is_supposed_and_the_scenario_offered(lab, page):
    until("the map", lambda: page.drawn(".switch"))
    page.press('[data-action="whatIf"]')
    page.select('dialog [name="fail"]', "d")
    page.await_text("dialog .notice.bad", "1 would be cut off")
    page.await_text("dialog .foreseen", lab.transfer.server.address())
    assert page.texts("dialog .primary") == []
    assert page.find("dialog a[download]").get_attribute("href") == f"{ORIGIN}/onos/scmptcp/v1/scenario"


def test_open_and_close(lab, page):
    subflow = choose(page, lab)
    before = {each.src_port for each in lab.transfer.subflows()}
    page.press(f'{subflow} [data-action="open"]')
    assert "count must be" in page.submit(count="99") and only_failed_requests(page)
    assert page.submit(count="1") is None
    [port] = until("another subflow", lambda: {each.src_port for each in lab.transfer.subflows()} - before)

    def strokes():
        return {(each["colour"], str(each["dashes"])) for each in page.drawn(".subflow")}

    until("it to be drawn", lambda: len(strokes()) > len(before))
    assert all(len(set(aspect)) == len(aspect) for aspect in zip(*strokes(), strict=True))
    page.press(f'{page.unfold(port)} [data-action="close"]')
    assert page.submit() is None
    until("it to close", lambda: port not in {each.src_port for each in lab.transfer.subflows()})


def test_udp_is_listed_with_its_class_and_can_be_pinned(lab, page):
    api.put("/classes", {"classes": [{"name": "video", "protocols": ["udp"], "weight": 2}]})
    ends = [lab.network.add_host(f"video-{at}", [at], agent=False) for at in "ge"]
    stream = lab.network.start_udp(*ends, mbps=0.3, duration_s=120, steerable=True)
    page.select("#show", "UDP and plain TCP")
    page.type("#search", ends[0].address())
    # The row first: the list of connections, which stays until the answer comes, is "1 of 1" too.
    page.await_text("#connections tbody tr", "video\tUDP")
    page.await_text("#range", "1 of 1")
    page.press("#connections tbody button")
    page.press(".subflow summary")
    assert page.texts(".subflow .why") and page.texts(".subflow button") == ["Reroute", "Pin"]
    page.press('.subflow [data-action="pin"]')
    until("the pin", lambda: page.submit() is None)
    assert [each["protocol"] for each in api.get("/pins")["pins"]] == ["udp"]
    page.press('.subflow [data-action="unpin"]')
    assert page.submit() is None and only_failed_requests(page)
    page.select("#place", "g")
    page.select("#show", "UDP and TCP there")
    until("the filter", lambda: any("/flows?" in url and "switch=" in url for url in page.requests()))
    stream.abort("it has been listed")
    api.delete("/classes")


def test_the_policy_is_changed_and_warnings_are_shown(lab, page):
    page.press('[data-action="policy"]')
    page.select("dialog select", "shortest")
    described = {each["name"]: each["description"] for each in api.get("/policies")["policies"]}
    assert page.texts("#policy-note") == [described["shortest"]]
    assert page.submit() is None and api.get("/status")["policy"] == "shortest"
    page.await_text("#policy", "shortest")

    # The client has no other switch.
    api.post("/drains", {"target": "h"})
    [warning] = until("the warning", lambda: [e for e in api.get("/status")["problems"] if e["kind"] == "drainBlocked"])
    page.await_text("#health", "warning")
    page.await_text("#notices", warning["advice"])
    api.delete("/drains", target="h")


def test_the_table_is_searched_and_paged_by_the_server(lab, page):
    idle = []
    # One by one, on an idle link: a SYN that is lost three times comes back as plain TCP, which is not listed.
    lab.transfer.paused = True
    try:
        for port in range(61001, 61030):
            idle.append(lab.network.start_transfer(lab.transfer.client, lab.transfer.server, port=port))
            idle[-1].paused = True
            wait_for("the connection", lambda: idle[-1].connect_s, 40, 0.01)
    finally:
        lab.transfer.paused = False
    page.select("#show", "All, idle too")
    page.await_text("#range", "25 of 30")
    page.press('[data-page="1"]')
    page.await_text("#range", "30 of 30")
    assert len(page.texts("#connections tbody tr")) == 5

    page.type("#search", ":61007")
    page.await_text("#range", "1 of 1")
    assert ":61007" in page.texts("#connections tbody tr")[0]
    assert any("search=%3A61007" in url and "limit=25" in url for url in page.requests())
    page.type("#search", "nowhere")
    page.await_text("#connections", "Nothing matches")
    for transfer in idle:
        transfer.abort("it has been listed")


def test_a_name_with_markup_stays_text(onos, lab, page):
    basic = f"network/configuration/devices/{lab.ids['h']}/basic"
    onos.rest("POST", basic, {"name": MARKUP})
    subflow = choose(page, lab)
    page.await_text(f"{subflow} summary", MARKUP)
    page.select("#place", MARKUP)
    page.press('#place-facts [data-action="drain"]')
    page.await_text("dialog h2", MARKUP)
    assert MARKUP in [each["label"].replace("\n", " ") for each in page.drawn(".switch")]
    assert page.driver.execute_script("return document.getElementById('smuggled')") is None
    onos.rest("POST", basic, {"name": "h"})


def test_another_origin_can_neither_act_nor_frame(lab, page, tmp_path):
    url, pin = f"{ORIGIN}{api.base}", subflow_path(lab.subflow)
    (tmp_path / "index.html").write_text(
        f'<iframe src="{DASHBOARD_URL}"></iframe><form method="post" enctype="text/plain" action="{url}{pin}/open">'
    )
    attempts = """
        const [url, pin, body] = arguments, json = {'Content-Type': 'application/json'};
        return Promise.allSettled([
            fetch(`${url}/drains`, {method: 'POST', body, credentials: 'include', mode: 'no-cors'}),
            fetch(`${url}/drains`, {method: 'POST', body, credentials: 'include', headers: json}),
            fetch(`${url}${pin}/pin`, {method: 'PUT', credentials: 'include', headers: json}),
        ]).then(() => null);"""
    since = api.get("/events", limit=1)["next"]
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.driver.get(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    page.driver.execute_script(attempts, url, pin, '{"target": "a"}')
    assert any("frame-ancestors" in each for each in page.complaints())
    page.driver.execute_script("document.forms[0].submit()")
    # So the browser did add its login, and the server still refused.
    page.await_text("body", "another site")
    assert api.get("/events", after=since, kind="drainBegan,pinned,commandIssued")["events"] == []
    page.driver.get("about:blank")
    page.complaints(), page.requests()


def test_a_viewer_looks_and_is_offered_no_action(lab):
    with browser() as driver:
        page = Dashboard(driver, VIEWER)
        assert page.texts(f"{choose(page, lab)} .why")
        page.select("#place", "a")
        assert page.texts("#role") == ["Viewer"]
        assert page.texts('[data-action]:enabled:not([data-action="whatIf"])') == []


def test_observing_is_shown_for_what_it_is(lab, page):
    api.patch("/settings", {"mode": "observe"})
    page.await_text("#notices", "Observing only")
    page.await_text("#sampled tbody", f":{lab.subflow['srcPort']}")
    page.await_text("#sight", "Not explained by samples")
    page.select("#place", "a")
    assert page.texts("#connections, #detail, [data-action='drain']") == []
    api.patch("/settings", {"mode": "active"})


def test_a_plan_brings_its_handovers_and_a_world_map(lab, onos, page):
    sea, land, navy, grey = "#f2f7fc", "#dfe5dc", "#17324f", "#66768a"
    # A site has the second while its access link is full.
    site = {"#0b6bcb", "#b5179e"}
    assert not page.texts(".handovers, #view, #world")
    plans, basic = Plans(lab.network), f"network/configuration/devices/{lab.ids['i']}/basic"

    def orbit(name, lon, period_s=1e9):
        """One that is a quarter of the way round, and so at the latitude of its inclination."""
        angles = {"inclinationDeg": 15, "phaseDeg": 90, "nodeLonDeg": lon - 90, "nodeDriftDegPerS": 0}
        return {"switch": lab.ids[name], "periodS": period_s, **angles}

    access = plans.access(lab.transfer.client.interfaces[0].mac, "h", MARKUP, -60, 1800)
    contacts = plans.link("b", "e", -60, 3000), access, plans.access("02:ff:00:00:00:01", "b", MARKUP, 0, 7200)
    sites = [{"name": MARKUP, "lat": -40, "lon": -40}]
    api.put("/plan", plans.plan(*contacts, sites=sites, orbits=[orbit("h", -40), orbit("b", 160), orbit("e", -160)]))
    onos.rest("POST", basic, {"name": "i", "locType": "geo", "latitude": -45, "longitude": 75})
    page.await_text("#map-note", "9 switches (5 without coordinates), 12 links, 1 site")
    page.await_text("#plan", "Plan of 3 contacts, in force until")
    first, second = (row.split("\t") for row in page.texts("#handovers tbody tr"))
    assert (first[0], first[1][0], first[3]) == (
        f"{MARKUP}: h \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} b",
        "2",
        "Scheduled",
    )
    until("the flow on the access link", lambda: int(page.texts("#handovers td")[2]) > 0)
    assert second[0] == "b \N{EN DASH} e" and not page.texts("#smuggled")

    until("the land", lambda: page.world_colours(15, 20) == page.world_colours(15, -82) == {land})
    assert navy in page.world_colours(-40, 15) and grey in page.world_colours(75, -45)
    assert site & page.world_colours(-40, -40) and page.world_colours(-40, -15) != {sea}
    # The link from b to e goes by the date line, and not across Africa.
    assert all(page.world_colours(lon, 16) != {sea} for lon in (173, -173))
    assert page.world_colours(15, 15) == {land}
    page.click_on_world(-173, 16)
    page.await_text("#place-facts", "b → e")
    page.click_on_world(-40, 15)
    page.await_text("#place-facts", lab.ids["h"])
    page.click_on_world(-135, -45)

    api.put("/plan", plans.plan(orbits=[orbit("h", 0, 4) | {"inclinationDeg": 0}], start_s=-600, end_s=-60))
    page.await_text("#notices", "contact plan expired")
    for lon in (-90, 90):
        until(
            f"the satellite to pass {lon}",
            lambda at=lon: any(navy in page.world_colours(at + by, 0, 20) for by in (-20, 0, 20)),
        )
    page.select("#view", "Graph")
    page.await_text("#map-note", "lattice")
    assert len(page.drawn(".switch")) == 9 and page.texts("#map") and not page.texts("#world")
    api.delete("/plan")
    until("the plan's panel to go", lambda: not page.texts(".handovers"))
