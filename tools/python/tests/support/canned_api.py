"""The dashboard's files beside made-up answers of the REST API, for networks and faults too costly to lay out."""

import contextlib
import http.server
import json
import mimetypes
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scmptcp import npm
from scmptcp.paths import BUILD

_WEB = npm.GUI / "dashboard/src/main/resources/web"
_CAPACITY_BPS = 10_000_000


def now_ms() -> int:
    return round(time.time() * 1000)


def _way(name: str, kind: str, src: str, dst: str, load: float) -> dict[str, Any]:
    ends = {"id": name, "kind": kind, "src": src, "dst": dst, "source": "sflow", "drained": False, "loss": 0}
    rates = {"capacityBps": _CAPACITY_BPS, "capacityConfigured": True, "rateBps": load * _CAPACITY_BPS}
    return ends | rates | {"utilisation": load, "bottleneck": load > 0.9, "flows": round(load * 6)}


class CannedApi:
    """A test changes the attributes, and the page follows at its next poll. Switches go by their names."""

    def __init__(self, links: Iterable[tuple[str, str]]) -> None:
        self.loads = dict.fromkeys(links, 0.0)
        names = sorted({name for link in self.loads for name in link})
        self.ids = {name: f"of:{number:016x}" for number, name in enumerate(names, 1)}
        self.numbers = {name: number for number, name in enumerate(names, 1)}
        self.places: dict[str, tuple[float, float]] = {}
        #: The switch and the load of each host.
        self.hosts: dict[str, tuple[str, float]] = {}
        #: Switches and links.
        self.down: set[str | tuple[str, str]] = set()
        self.status: dict[str, Any] = {"health": "ok", "mode": "active", "policy": "utility", "problems": []}
        self.answers: dict[str, Any] = {
            "user": {"name": "onos", "admin": True},
            "plan": {"plan": None},
            "connections": {"total": 0, "offset": 0, "connections": []},
            "history": {"samples": []},
            "events": {"events": []},
            "drains": {"drains": []},
        }

    def link_id(self, a: str, b: str) -> str:
        return f"{self.ids[a]}/{self.numbers[b]}-{self.ids[b]}/{self.numbers[a]}"

    def _link(self, a: str, b: str, load: float) -> dict[str, Any]:
        return _way(self.link_id(a, b), "betweenSwitches", *self.link_id(a, b).split("-"), load)

    def _switch(self, name: str) -> dict[str, Any]:
        x, y = self.places.get(name, (None, None))
        state = {"up": name not in self.down, "drained": False}
        return {"id": self.ids[name], "name": name, "x": x, "y": y, "geographic": x is not None} | state

    def _topology(self) -> dict[str, Any]:
        lost = [link for link in self.loads if self.down & {link, *link}]
        up = {link: load for link, load in self.loads.items() if link not in lost}
        ports = {name: f"{self.ids[at]}/{9000 + n}" for n, (name, (at, _)) in enumerate(self.hosts.items())}
        return {
            "switches": [self._switch(name) for name in self.ids],
            "links": [way for (a, b), load in up.items() for way in (self._link(a, b, load), self._link(b, a, 0))],
            "downLinks": [self._link(*link, 0) for link in lost],
            "accessLinks": [_way(f"host-{at}", "fromHost", at, at, self.hosts[name][1]) for name, at in ports.items()],
            "hosts": [{"id": name, "name": name, "location": at, "addresses": []} for name, at in ports.items()],
        }

    def answer(self, route: str) -> dict[str, Any] | None:
        if route == "topology":
            return self._topology()
        if route == "status":
            topology = self._topology()
            full = [sum(way["bottleneck"] for way in topology[kind]) for kind in ("links", "accessLinks")]
            counts = {"hosts": len(self.hosts), "activeConnections": self.answers["connections"]["total"]}
            return counts | {"subflows": 0, "fullLinks": full[0], "fullAccessLinks": full[1]} | self.status
        return self.answers[route] | {"timeMs": now_ms()} if route in self.answers else None


def _file(name: str) -> Path:
    """As the dashboard's pom.xml gathers them."""
    if name == "vendor/cytoscape.js":
        return BUILD / "npm/node_modules/cytoscape/dist/cytoscape.esm.min.mjs"
    return (npm.LAND if name.startswith("vendor/") else _WEB) / (Path(name).name or "index.html")


@contextlib.contextmanager
def served(api: CannedApi) -> Iterator[str]:
    """Gives the page's address, on loopback."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            part, _, name = urlsplit(self.path).path[1:].partition("/")
            if part == "ui" and _file(name).exists():
                kind, body = mimetypes.guess_type(name or "index.html")[0], _file(name).read_bytes()
            elif answer := api.answer(name):
                kind, body = "application/json", json.dumps(answer).encode()
            else:
                self.send_error(404)
                return
            with contextlib.suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", str(kind))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/ui/"
        finally:
            server.shutdown()
