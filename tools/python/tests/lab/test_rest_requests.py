"""The REST API's contract, logins and refusals. No request here may change anything, so they share one application."""

import re
from urllib.parse import urlencode

import pytest
from support.rest_client import BASE, VIEWER, Client
from support.rest_contract import DOCUMENT, OPERATIONS, CheckedClient, parameters
from support.system import until

SUBFLOW = "/connections/nobody/subflows/5001"
CHANGE = {"policy": "ecmp"}
MAX_BODY_BYTES = 65_536
WRITES = [key for key in OPERATIONS if key[0] != "GET"]


def filled(template):
    return template.format(connection="nobody", srcPort=5001)


@pytest.fixture
def api(shared_controller):
    """An admin. Afterwards, nothing may have changed or been logged as an error."""
    client = CheckedClient().await_ready()

    def state():
        looks = [client.get(path) for path in ("/settings", "/pins", "/drains", "/events")]
        return looks, shared_controller.onos.log_errors()

    before = state()
    yield client
    assert state() == before


def test_document_is_served_and_registered_with_onos(api, shared_controller):
    assert api.get("/openapi.json") == DOCUMENT
    assert DOCUMENT["basePath"] == BASE
    assert shared_controller.onos.rest("GET", f"docs/apis{BASE}/swagger.json") == DOCUMENT
    assert f'<option value="{BASE}">scMPTCP</option>' in Client(base="/onos/v1").send("GET", "/docs/").text


def test_each_route_has_the_documented_methods_and_no_other(api):
    for template, methods in DOCUMENT["paths"].items():
        documented = {method.upper() for method in methods}
        for method in {"GET", "POST", "PUT", "PATCH", "DELETE"} - documented:
            answer = api.send(method, filled(template))
            assert (answer.status, answer.json["field"]) == (405, "method"), (method, template)
            assert set(re.findall(r"\w+", answer.headers["Allow"])) - {"HEAD", "OPTIONS"} == documented


@pytest.mark.usefixtures("api")
@pytest.mark.parametrize("login", [None, ("onos", "wrong")], ids=["none", "wrong"])
def test_every_operation_needs_a_login(login):
    for method, template in OPERATIONS:
        # The web server words its refusal of other methods itself.
        client = CheckedClient(login) if method in ("GET", "POST") else Client(login)
        answer = client.send(method, filled(template))
        assert answer.status == 401, (method, template)
        assert answer.headers["WWW-Authenticate"].lower().startswith("basic")


def test_viewer_reads_but_cannot_write(api):
    viewer = CheckedClient(VIEWER)
    assert (api.get("/user"), viewer.get("/user")) == (
        {"name": "onos", "admin": True},
        {"name": "guest", "admin": False},
    )
    assert viewer.get("/settings") == api.get("/settings")
    assert viewer.refused("PATCH", "/settings", CHANGE)[:2] == (403, "user")
    for method, template in WRITES:
        assert viewer.refused(method, filled(template))[:2] == (403, "user"), (method, template)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:8080"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_page_on_another_site_cannot_write(api, headers):
    [field] = headers
    assert api.refused("PATCH", "/settings", CHANGE, headers)[:2] == (403, field)
    for method, template in WRITES:
        assert api.refused(method, filled(template), None, headers)[:2] == (403, field), (method, template)


@pytest.mark.parametrize("headers", [{"Origin": "http://127.0.0.1:8181"}, {"Sec-Fetch-Site": "same-origin"}], ids=str)
def test_page_on_the_same_site_reaches_the_service(api, headers):
    assert api.refused("POST", f"{SUBFLOW}/open", None, headers)[:2] == (404, "connection")


def test_request_without_a_body_may_name_a_type(api):
    json = {"Content-Type": "application/json"}
    assert api.refused("GET", "/connections/0000000000000000", None, json)[:2] == (404, "connection")
    assert api.refused("DELETE", f"{SUBFLOW}/pin", None, json)[:2] == (404, "connection")


@pytest.mark.parametrize(
    "content_type",
    [None, "text/plain", "text/plain; x=json", "application/x-www-form-urlencoded", "multipart/form-data"],
)
def test_no_write_can_be_a_simple_request(api, content_type):
    for method, template in (write for write in WRITES if write[0] != "DELETE"):
        for body in (None, CHANGE):
            refusal = api.refused(method, filled(template), body, {"Content-Type": content_type})
            assert refusal[:2] == (415, "Content-Type"), (method, template)


@pytest.mark.usefixtures("api")
def test_preflight_gets_no_grant():
    asking = {"Origin": "https://elsewhere.example", "Access-Control-Request-Method": "POST"}
    for client, status in ((Client(None), 401), (Client(), 200)):
        answer = client.send("OPTIONS", "/drains", headers=asking)
        assert answer.status == status
        assert "access-control" not in str(answer.headers).lower()


def test_every_operation_refuses_an_unknown_parameter(api):
    for method, template in OPERATIONS:
        assert api.refused(method, filled(template), colour="red")[:2] == (400, "colour"), (method, template)


def test_every_documented_parameter_is_read(api):
    """None takes this value, so one that was ignored would give a success."""
    for (method, template), operation in OPERATIONS.items():
        names = [each["name"] for each in parameters(operation, "query")]
        needed = {"src": "192.0.2.1:1", "dst": "192.0.2.2:2"} if "src" in names else {}
        for name in names:
            answer = api.send(method, filled(template), query=needed | {name: "x" * 600})
            assert (answer.status, answer.json.get("field")) in ((400, name), (404, name)), (template, name)


def test_every_documented_choice_is_taken(api):
    for (method, template), operation in OPERATIONS.items():
        for parameter in parameters(operation, "query"):
            for value in [
                *parameter.get("enum", []),
                *(parameter[k] for k in ("minimum", "maximum") if k in parameter),
            ]:
                # No flow has these ends, which only a question forgives.
                ends = {"src": "192.0.2.1:1", "dst": "192.0.2.2:2"} if parameter["name"] == "protocol" else {}
                answer = api.send(method, template, query=ends | {parameter["name"]: value})
                assert answer.status == (404 if ends and method != "GET" else 200), parameter
    assert api.get("/events", kind=",".join(DOCUMENT["definitions"]["Event"]["properties"]["kind"]["enum"]))


@pytest.mark.parametrize(
    ("request_line", "status", "field", "words"),
    [
        ("GET /connections?limt=5", 400, "limt", "did you mean 'limit'?"),
        ("GET /connections?limit=5&limit=6", 400, "limit", "twice"),
        ("GET /connections?limit=10001", 400, "limit", "from 1 to 10000"),
        ("GET /subflows?address=10.0.0.0/33", 400, "address", "from 0 to 32"),
        ("GET /subflows?state=%1b%5b31m", 400, "state", "'?[31m'"),
        ("GET /history?afterMs=-1", 400, "afterMs", "whole number"),
        ("GET /links?switch=nowhere", 404, "switch", "'nowhere'"),
        ("GET /explanation?src=192.0.2.1:1", 400, "dst", "needed"),
        (f"GET /explanation?{urlencode({'src': '192.0.2.1:1', 'dst': '[::1]:2'})}", 400, "dst", "one IP version"),
        ("GET /connections/0badf00d", 404, "connection", "'0badf00d'"),
        ("GET /conections", 404, "url", "did you mean '/connections'?"),
        (f"POST {SUBFLOW}/rerout", 404, "url", f"did you mean '{SUBFLOW}/reroute'?"),
        ("GET /error-page", 404, "url", "openapi.json"),
        ("GET /", 404, "url", "openapi.json"),
        ("DELETE /connections/nobody/subflows/http", 400, "srcPort", "from 0 to 65535"),
        ("DELETE /drains?target=", 400, "target", "needed"),
        ("DELETE /drains?target=nowhere", 404, "target", "'nowhere'"),
        ("DELETE /pins?src=192.0.2.1:1&dst=192.0.2.2:2", 404, "flow", "not pinned"),
    ],
)
def test_bad_url(api, request_line, status, field, words):
    refusal = api.refused(*request_line.split())
    assert refusal[:2] == (status, field)
    assert words in refusal[2]


@pytest.mark.parametrize(
    ("request_line", "body", "field", "words"),
    [
        ("PATCH /settings", {"polcy": "lba"}, "polcy", "did you mean 'policy'?"),
        ("PATCH /settings", CHANGE | {"extraHops": 17}, "extraHops", "16"),
        ("PATCH /settings", CHANGE | {"extraHops": [1]}, "extraHops", "a string, a number or null"),
        ("PATCH /settings", b'{"policy": "lba", "policy": "ecmp"}', "policy", "twice"),
        ("PATCH /settings", b'{"policy": "ecmp",\n "extraHops" 1}', "body", "line 2, column 1"),
        ("PATCH /settings", b'{"policy": "ecmp"} {}', "body", "something follows"),
        ("PATCH /settings", b'{"policy": "\xff"}', "body", "UTF-8"),
        ("PATCH /settings", [CHANGE], "body", "must be an object"),
        pytest.param("PATCH /settings", b'{"policy":' + b"[" * 60_000, "body", "more than 8 deep", id="deep"),
        (f"POST {SUBFLOW}/open", {"cuont": 1}, "cuont", "did you mean 'count'?"),
        (f"POST {SUBFLOW}/open", {"count": 1.5}, "count", "whole number"),
        (f"POST {SUBFLOW}/open", {"count": 2**32 + 1}, "count", "whole number"),
        (f"POST {SUBFLOW}/open", {"backup": "yes"}, "backup", "true or false"),
        (f"PUT {SUBFLOW}/pin", {"path": "1,2"}, "path", "array of strings"),
        (f"POST {SUBFLOW}/reroute", {"path": ["nowhere"]}, "path", "'nowhere'"),
        ("POST /drains", None, "target", "needed"),
        ("DELETE /drains", {"target": "1"}, "body", "in the URL"),
    ],
)
def test_bad_body(api, request_line, body, field, words):
    refusal = api.refused(*request_line.split(), body)
    assert refusal[:2] == (400, field)
    assert words in refusal[2]


@pytest.mark.parametrize("chunked", [False, True])
def test_body_may_be_as_long_as_the_limit(api, chunked):
    def padded(size):
        body = b'{"target": "nowhere"}'.ljust(size)
        return iter([body]) if chunked else body

    assert api.refused("POST", "/drains", padded(MAX_BODY_BYTES))[:2] == (404, "target")
    refusal = api.refused("POST", "/drains", padded(MAX_BODY_BYTES + 1))
    assert refusal == (413, "body", f"the body is longer than {MAX_BODY_BYTES} bytes")


def test_odd_headers_still_get_json(api):
    assert api.send("GET", "/status", headers={"Accept": "text/html, ;;"}).json["mode"] == "active"
    assert api.send("GET", "/status", headers={"Content-Type": "application/json"}).json["mode"] == "active"
    assert api.refused("POST", "/drains", None, {"Content-Type": "text/plain; x=application/json"})[:2] == (400, None)


def test_stopped_service_is_unavailable(controller):
    api = CheckedClient().await_ready()
    controller.onos.cli("bundle:stop scmptcp-onos")
    try:
        assert api.refused("GET", "/status")[:2] == (503, None)
    finally:
        controller.onos.cli("bundle:start scmptcp-onos")
    until("the service's return", lambda: api.send("GET", "/status").status == 200)
