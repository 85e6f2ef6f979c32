"""A client for the application's REST API, on the ONOS of this network namespace."""

import base64
import http.client
import json
from dataclasses import dataclass
from urllib.parse import urlencode

from scmptcp.onos.rest import APPLICATION_BASE, PORT
from scmptcp.waiting import wait_for

BASE = APPLICATION_BASE
ADMIN = ("onos", "rocks")
VIEWER = ("guest", "guest")


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text) if self.text else None


class Client:
    """`get`, `post` and the like return the JSON of a success, and fail on anything else. Keywords are the query."""

    def __init__(self, login=ADMIN, base=BASE, port=PORT):
        self.login = login
        self.base = base
        self.port = port

    def send(self, method, path, body=None, headers=None, query=None):
        """Returns any answer. A dict or a list goes as JSON, and bytes as they are. A header of None is left out."""
        sent = {"Content-Type": "application/json"} if method in ("POST", "PUT", "PATCH") else {}
        if self.login:
            sent["Authorization"] = "Basic " + base64.b64encode(":".join(self.login).encode()).decode()
        sent = {name: value for name, value in (sent | (headers or {})).items() if value is not None}
        payload = json.dumps(body).encode() if isinstance(body, dict | list) else body
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, self.base + path + (f"?{urlencode(query)}" if query else ""), payload, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def await_ready(self):
        """The lab starts the application again after each test, and a web bundle comes up a moment after the rest."""
        wait_for("the REST API", lambda: Client().send("GET", "/status").status == 200, 60, 0.1)
        return self

    def get(self, path, **query):
        return self._succeed("GET", path, None, query)

    def post(self, path, body=None):
        return self._succeed("POST", path, body, None)

    def put(self, path, body=None):
        return self._succeed("PUT", path, body, None)

    def patch(self, path, body):
        return self._succeed("PATCH", path, body, None)

    def delete(self, path, **query):
        return self._succeed("DELETE", path, None, query)

    def _succeed(self, method, path, body, query):
        answer = self.send(method, path, body, query=query)
        assert 200 <= answer.status < 300, f"{method} {path} gave {answer.status}: {answer.text[:1000]}"
        return answer.json


def subflow_path(subflow):
    """Where a subflow's actions are, given its JSON."""
    return f"/connections/{subflow['connection']}/subflows/{subflow['srcPort']}"
