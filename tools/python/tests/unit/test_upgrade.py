"""The upgrade command, against a stand-in for ONOS's REST API that is as slow and unreliable as the test wishes."""

import json
import os
import random
import signal
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.archives import empty_application, zipped

from scmptcp import upgrade
from scmptcp.__main__ import parse
from scmptcp.upgrade import APPLICATION

OLD, NEW = (zipped({"app.xml": f'<app name="{APPLICATION}"/>'}, comment) for comment in ("old", "new"))


class FakeOnos(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.state, self.on_disk, self.working = "ACTIVE", OLD, {OLD, NEW}
        self.members = [{"id": "a", "ip": "192.0.2.1", "status": "READY"}]
        self.admin, self.changes = True, 0
        # An archive stays on disk for so many requests after its uninstallation.
        self.purge_lag = self._purge_in = 0
        self.after_request = lambda request: True
        """Tells whether the answer gets through."""

    def answer(self, request, body):
        self._purge_in -= 1
        if not self.state and self._purge_in < 0:
            self.on_disk = None
        match request.replace(f"/{APPLICATION}", "/app").replace("/onos/v1/applications", "").split():
            case ["GET", "/onos/v1/cluster"]:
                return 200, {"nodes": self.members}
            case ["GET", "/onos/scmptcp/v1/status"] if self.state == "ACTIVE" and self.on_disk in self.working:
                return 200, {"mode": "active", "switches": 4}
            case ["GET"]:
                listed = [{"name": APPLICATION, "state": self.state, "requiredApps": []}]
                return 200, {"applications": listed if self.state else []}
            case ["GET", "/app/bits"]:
                return (200, self.on_disk) if self.on_disk else (500, {"message": "Application not found"})
            case ["GET", _]:
                return 404, {}
            case _ if not self.admin:
                return 403, {}
            case ["POST"] if self.on_disk:
                return 409, {"message": "already installed"}
            case ["POST"]:
                self.state, self.on_disk = "INSTALLED", body
            case ["POST", "/app/active"]:
                self.state = "ACTIVE"
            case ["DELETE", "/app"]:
                self.state, self._purge_in, self.changes = None, self.purge_lag, self.changes + 1
        return 200, {"state": self.state}


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        request = f"{self.command} {self.path}"
        status, answer = self.server.answer(request, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        if self.server.after_request(request):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    do_GET = do_POST = do_DELETE = serve

    def log_message(self, *_):
        pass


@pytest.fixture
def onos(monkeypatch, tmp_path):
    monkeypatch.setattr(upgrade, "PAUSE_S", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with FakeOnos() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(onos, tmp_path, capsys):
    def command(archive, *options):
        (tmp_path / "new.oar").write_bytes(archive)
        args = parse(["upgrade", str(tmp_path / "new.oar"), "--json", "--url", onos.url, *options])
        status = args.run(args)
        [text] = json.loads(capsys.readouterr().out).values()
        return status, text

    return command


@pytest.mark.parametrize("seed", range(12))
def test_one_release_runs_in_the_end_whatever_is_late_or_lost(onos, run, tmp_path, seed):
    chance, works = random.Random(seed), seed % 2 == 0
    onos.purge_lag, onos.working = chance.randrange(8), {OLD, NEW} if works else {OLD}
    onos.after_request = lambda request: not onos.changes or chance.random() > 0.3
    status, text = run(NEW, "--timeout", "60" if works else "0.01")
    assert (status, onos.state, onos.on_disk) == ((0, "ACTIVE", NEW) if works else (1, "ACTIVE", OLD))
    assert text == "upgraded" if works else "The old application is back" in text
    assert list(tmp_path.glob("scmptcp-*")) == []


@pytest.mark.parametrize(
    ("state", "archive", "outcome", "end"),
    [
        (None, None, "installed", "ACTIVE"),
        ("INSTALLED", OLD, "inactive", "INSTALLED"),
        ("ACTIVE", NEW, "unchanged", "ACTIVE"),
    ],
)
def test_other_beginnings(onos, run, state, archive, outcome, end):
    onos.state, onos.on_disk = state, archive
    assert (run(NEW), onos.state, onos.on_disk) == ((0, outcome), end, NEW)


def test_an_interrupt_brings_the_old_one_back(onos, run):
    def interrupt(request):
        if request.startswith("DELETE") and onos.changes == 1:
            os.kill(os.getpid(), signal.SIGTERM)
        return True

    onos.after_request = interrupt
    status, text = run(NEW)
    assert (status, onos.state, onos.on_disk) == (1, "ACTIVE", OLD) and text.startswith("interrupted. The old")


def test_an_ignored_hang_up_stays_ignored(onos, run):
    onos.after_request = lambda request: os.kill(os.getpid(), signal.SIGHUP) is None
    handler = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert run(NEW) == (0, "upgraded")
    finally:
        signal.signal(signal.SIGHUP, handler)


def test_a_node_that_falls_silent_does_not_keep_the_old_one_from_the_others(onos, run, monkeypatch):
    monkeypatch.setattr(upgrade, "STEP_TIMEOUT_S", 0.01)
    with FakeOnos() as second:
        threading.Thread(target=second.serve_forever, args=[0.01], daemon=True).start()
        onos.members = second.members = onos.members * 2
        second.after_request = lambda request: not onos.changes
        status, text = run(NEW, "--url", second.url)
        second.shutdown()
    assert (status, onos.state, onos.on_disk) == (1, "ACTIVE", OLD) and f"but {second.url} did not answer" in text


def test_the_old_archive_is_kept_if_onos_goes_away(onos, run, tmp_path, monkeypatch):
    monkeypatch.setattr(upgrade, "STEP_TIMEOUT_S", 0.01)
    onos.after_request = lambda request: not onos.changes
    status, text = run(NEW)
    [kept] = tmp_path.glob("scmptcp-*/*.oar")
    assert status == 1 and str(kept.parent) in text and kept.read_bytes() == OLD


@pytest.mark.parametrize(
    ("archive", "facts", "status", "cause"),
    [
        (NEW[:-30], {}, 2, "no whole .oar"),
        (NEW.replace(b"<app", b"<App"), {}, 2, "damaged, at app.xml"),
        (empty_application("other", ""), {}, 2, "holds other"),
        (empty_application(APPLICATION, "org.absent"), {}, 1, "requires org.absent"),
        (NEW, {"members": None}, 2, "does not answer as ONOS does"),
        (NEW, {"admin": False}, 1, "refused the login"),
        (NEW, {"members": [{"ip": "192.0.2.1"}, {"ip": "192.0.2.2"}]}, 2, "which are 192.0.2.1, 192.0.2.2"),
        (NEW, {"members": [{"id": "a", "status": "INACTIVE"}]}, 1, "not ready"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_work_is_refused_before_any_change(onos, run, archive, facts, status, cause):
    vars(onos).update(facts)
    found, text = run(archive)
    assert (found, onos.changes) == (status, 0) and cause in text, text
