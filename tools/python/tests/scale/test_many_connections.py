"""The front ends with 10,000 connections on record, against what the hosts' kernels know. Times are only printed."""

import json
import statistics
import time

import pytest
from support.dashboard import Dashboard, browser
from support.population import COUNT, FIRST_PORT
from support.rest_client import Client
from support.rest_contract import CheckedClient


def ports(connections):
    return [each["subflows"][0]["srcPort"] for each in connections]


def test_pages_hold_every_connection_once(population):
    api = Client()
    whole = api.get("/connections", limit=COUNT)["connections"]
    pages = [api.get("/connections", offset=offset, limit=700) for offset in range(0, COUNT, 700)]

    assert {page["total"] for page in pages} == {COUNT}
    assert [each["id"] for page in pages for each in page["connections"]] == [each["id"] for each in whole]
    listed = {(port, each["clientToken"], each["serverToken"]) for port, each in zip(ports(whole), whole, strict=True)}
    assert listed == {(each.src_port, each.client_token, each.server_token) for each in population.opened}


@pytest.mark.usefixtures("population")
def test_sorting_comes_before_paging():
    page = CheckedClient().get("/connections", sort="src", order="desc", offset=5_000, limit=3)
    assert ports(page["connections"]) == [FIRST_PORT + n for n in (4_999, 4_998, 4_997)]


def test_filters_and_search(population):
    one, switch = population.opened[7_777], population.network.fabric.device_id
    cases = [
        ({"port": 443}, lambda each: each.dst_port == 443),
        ({"port": one.src_port}, lambda each: each == one),
        ({"address": one.dst, "port": 8080}, lambda each: (each.dst, each.dst_port) == (one.dst, 8080)),
        ({"switch": switch("3")}, lambda each: each.server_switch == "3"),
        ({"switch": switch("4")}, lambda _: False),
        ({"link": f"{switch('2')}-{switch('1')}"}, lambda each: each.server_switch == "2"),
        ({"state": "idle", "pinned": "false"}, lambda _: True),
        ({"state": "active"}, lambda _: False),
        ({"connection": one.client_token}, lambda each: one.client_token in (each.client_token, each.server_token)),
        ({"search": one.server_token.upper()}, lambda each: one.server_token in (each.client_token, each.server_token)),
        ({"search": f"{one.src}:123 :5001"}, lambda each: each.src_port // 100 == 123 and each.dst_port == 5001),
    ]
    for query, matches in cases:
        wanted = [each.src_port for each in population.opened if matches(each)]
        connections, subflows = (Client().get(path, sort="src", **query) for path in ("/connections", "/subflows"))
        assert connections["total"] == subflows["total"] == len(wanted), query
        assert ports(connections["connections"]) == [each["srcPort"] for each in subflows["subflows"]] == wanted[:100]


def test_answers_stay_small_unless_asked(population):
    token = population.opened[-1].server_token
    paths = ["/status", "/metrics", "/topology", "/bottlenecks", "/events", "/connections", f"/connections/{token}"]
    paths += ["/connections?sort=src&offset=9900", f"/connections?search={token}", f"/connections?limit={COUNT}"]
    for path in paths:
        times_ms = []
        for _ in range(7):
            began = time.monotonic()
            answer = Client().send("GET", path)
            times_ms.append((time.monotonic() - began) * 1000)
        print(f"{path}: {len(answer.text)} bytes, median {statistics.median(times_ms):.0f} ms")
        assert answer.status == 200
        assert len(answer.text) < 100_000 or "limit" in path


def test_command_lists_them(population):
    began = time.monotonic()
    listed = json.loads(population.network.controller.onos.cli("scmptcp:connections -j"))["connections"]
    print(f"scmptcp:connections -j: {(time.monotonic() - began) * 1000:.0f} ms")
    assert sorted(ports(listed)) == [each.src_port for each in population.opened]


def test_the_dashboard_holds_one_page_and_finds_any_connection(population):
    wanted = population.opened[7_777]
    with browser() as driver:
        page = Dashboard(driver)
        page.select("#show", "All, idle too")
        for name, act, panel, text in (
            ("load", driver.refresh, "#range", f"25 of {COUNT:,}"),
            ("next page", lambda: page.press('[data-page="1"]'), "#range", f"50 of {COUNT:,}"),
            ("sort", lambda: page.press('[data-sort="rate"]'), "th[aria-sort]", "Rate"),
            ("search", lambda: page.type("#search", wanted.server_token), "#range", "1 of 1"),
            ("choose", lambda: page.press("#connections tbody button"), "#detail", f":{wanted.src_port}"),
        ):
            began = time.monotonic()
            act()
            page.await_text(panel, text)
            print(f"dashboard, {name}: {time.monotonic() - began:.1f} s")
            assert len(page.texts("#connections tbody tr")) <= 25
        assert page.complaints() == []


def test_command_filters_them_and_keeps_text_short(population):
    cli, one = population.network.controller.onos.cli, population.opened[4_321]
    for words in (f"-p {one.src_port}", one.server_token):
        assert ports(json.loads(cli(f"scmptcp:connections -j {words}"))["connections"]) == [one.src_port]
    assert cli("scmptcp:connections").count(f"{one.src}:") == 100
