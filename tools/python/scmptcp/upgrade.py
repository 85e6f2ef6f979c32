#!/usr/bin/env python3
"""Replaces scMPTCP on a running ONOS, and puts the old application back if the new one does not work.

The release holds this file as scmptcp-upgrade, so it needs only Python 3.9's own library and ONOS's REST API.

ONOS answers an uninstallation after 2 s whether or not it is done, and refuses a new archive with 409 while it still
has the old one on disk. It also uninstalls the applications that require ours. So each step here is repeated until
every node shows its result, and those applications are put back too.
"""

from __future__ import annotations

import argparse
import base64
import dataclasses
import graphlib
import http.client
import io
import json
import os
import shutil
import signal
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

APPLICATION = "org.scmptcp.app"
STEP_TIMEOUT_S = 120.0
PAUSE_S = 0.3

_APPLICATIONS = "/onos/v1/applications"
_DEFAULT_URL = "http://127.0.0.1:8181"
_REQUEST_TIMEOUT_S = 30
_TRIES = 3
_MAX_ARCHIVE_BYTES = 256 << 20
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class UpgradeError(Exception):
    exit_status = 1


class BadInputError(UpgradeError):
    exit_status = 2


class NotYetError(UpgradeError):
    """What is so now may pass."""


@dataclasses.dataclass(frozen=True)
class Application:
    name: str
    archive: bytes
    active: bool
    ready: bool = False
    """Whether ONOS has started all its components. Only those that require ours are asked."""


def say(text: str) -> None:
    # The terminal may have hung up, and the old application must come back all the same.
    with suppress(OSError):
        print("".join(each if each.isprintable() else "?" for each in text), file=sys.stderr, flush=True)


def insist(what: str, attempt: Callable[[], object], timeout_s: float | None = None) -> None:
    """Repeats an attempt for as long as it raises NotYetError."""
    timeout_s = timeout_s or STEP_TIMEOUT_S
    deadline = time.monotonic() + timeout_s
    while True:
        try:
            attempt()
            return
        except NotYetError as cause:
            if time.monotonic() >= deadline:
                raise UpgradeError(f"waited {timeout_s:g} s for {what}: {cause}") from None
        time.sleep(PAUSE_S)


class Node:
    """One node's REST API."""

    def __init__(self, url: str, user: str, password: str) -> None:
        self.url = url
        try:
            self._parts = urlsplit(url)
            self._port = self._parts.port
        except ValueError as error:
            raise BadInputError(f"--url: {error}") from None
        if self._parts.scheme not in ("http", "https") or not self._parts.hostname or "@" in self._parts.netloc:
            raise BadInputError(f"--url: expected the form {_DEFAULT_URL}, without a login")
        self._login = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()

    def send(self, method: str, path: str, archive: bytes | None = None) -> tuple[int, bytes]:
        headers = {"Authorization": self._login} | ({"Content-Type": "application/octet-stream"} if archive else {})
        # Unlike urllib, http.client takes the login to no proxy and follows no redirection.
        kind = http.client.HTTPSConnection if self._parts.scheme == "https" else http.client.HTTPConnection
        connection = kind(str(self._parts.hostname), self._port, timeout=_REQUEST_TIMEOUT_S)
        try:
            connection.request(method, self._parts.path.rstrip("/") + path, archive, headers)
            response = connection.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise NotYetError(f"{self.url} does not answer: {error}") from None
        finally:
            connection.close()

    def ask(self, method: str, path: str, archive: bytes | None = None) -> Any:
        status, body = self.send(method, path, archive)
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            raise self._refusal(f"{method} {path}", status, body)
        try:
            return json.loads(body or b"{}")
        except ValueError:
            raise NotYetError(f"{self.url} answered {method} {path} with no JSON") from None

    def applications(self) -> dict[str, Any]:
        return {each["name"]: each for each in self.ask("GET", _APPLICATIONS)["applications"]}

    def archive(self, name: str) -> bytes | None:
        """What the node has on its disk. That lags behind its list of applications, in both directions."""
        path = f"{_APPLICATIONS}/{name}/bits"
        status, body = self.send("GET", path)
        if status == HTTPStatus.OK:
            return body
        # ONOS tells of a missing file with 500.
        if b"not found" in body:
            return None
        raise self._refusal(f"GET {path}", status, body)

    def is_ready(self, name: str) -> bool:
        return b'"ready"' in self.send("GET", f"{_APPLICATIONS}/{name}/health")[1]

    def answers(self) -> bool:
        for _ in range(_TRIES):
            with suppress(UpgradeError):
                return self.applications() is not None
            time.sleep(PAUSE_S)
        return False

    def status(self) -> Any:
        return self.ask("GET", "/onos/scmptcp/v1/status")

    def _refusal(self, request: str, status: int, body: bytes) -> UpgradeError:
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return UpgradeError(
                f"{self.url} refused the login with {status}: give an admin's --user and --password-file"
            )
        cause = " ".join(body.decode(errors="replace").split())[:200]
        kind = UpgradeError if status == HTTPStatus.BAD_REQUEST else NotYetError
        return kind(f"{self.url} answered {request} with {status}: {cause}")


class Onos:
    """All the nodes. Orders go to the first."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes
        self.first = nodes[0]

    def answering(self) -> Onos:
        """Without the nodes that have fallen silent, unless all have."""
        return Onos([node for node in self.nodes if node.answers()] or self.nodes)

    def check(self, required: list[str]) -> None:
        """Refuses what is bound to go wrong, while nothing has been changed."""
        for node in self.nodes:
            cluster = node.ask("GET", "/onos/v1/cluster")
            if not isinstance(cluster, dict) or not (members := cluster.get("nodes")):
                raise BadInputError(f"--url: {node.url} does not answer as ONOS does")
            # A node that is still removing the old archive would hand it to the others as the new one.
            if len(members) != len(self.nodes):
                addresses = ", ".join(sorted(each["ip"] for each in members))
                raise BadInputError(f"--url: give one for each of ONOS's nodes, which are {addresses}")
            if away := [each["id"] for each in members if each["status"] != "READY"]:
                raise UpgradeError(f"these nodes are not ready, and would keep the old release: {', '.join(away)}")
        if missing := sorted(set(required) - set(self.first.applications())):
            raise UpgradeError(f"the archive requires {', '.join(missing)}, which ONOS does not have")
        # This changes nothing, but takes an admin.
        self.first.ask("POST", f"{_APPLICATIONS}/{APPLICATION}/register")

    def installed(self) -> list[Application]:
        """Ours and then those that ONOS would uninstall with it, each after those that it requires."""
        listed = self.first.applications()
        needs = {name: each["requiredApps"] for name, each in listed.items()}
        found: dict[str, Application] = {}
        for name in graphlib.TopologicalSorter(needs).static_order():
            if name in listed and (name == APPLICATION or found.keys() & needs[name]):
                if (archive := self.first.archive(name)) is None:
                    raise UpgradeError(f"ONOS has no archive of {name}, so it could not be put back")
                active = listed[name]["state"] == "ACTIVE"
                ready = active and name != APPLICATION and self.first.is_ready(name)
                found[name] = Application(name, archive, active, ready)
        return list(found.values())

    def remove(self, applications: list[Application]) -> None:
        """They may be there or not."""
        for each in reversed(applications):
            insist(f"{each.name} to be uninstalled", partial(self._uninstall, each.name))
        # ONOS leaves an active application's features known to Karaf, which would then start them in place of those of
        # the same or an earlier version. It forgets those of an application that is uninstalled while inactive.
        for ours in applications[:1]:
            with suppress(UpgradeError):
                insist(f"{ours.name} to be installed", partial(self._install, ours))
            insist(f"{ours.name} to be uninstalled", partial(self._uninstall, ours.name))

    def add(self, applications: list[Application]) -> None:
        for each in applications:
            insist(f"{each.name} to be installed", partial(self._install, each))
            if each.active:
                insist(f"{each.name} to be activated", partial(self._activate, each.name))

    def require_working(self, applications: list[Application], before: Any) -> None:
        """Raises NotYetError unless they work on every node as well as the status from before says, if there is one."""
        for node in self.nodes:
            status = node.status()
            if before and status["mode"] != before["mode"]:
                raise NotYetError(f"its mode is {status['mode']}, and was {before['mode']}")
            if before and before["switches"] and not status["switches"]:
                raise NotYetError("it sees no switch")
            if late := [each.name for each in applications if each.ready and not node.is_ready(each.name)]:
                raise NotYetError(f"{node.url} has not started {', '.join(late)}")

    def has(self, application: Application) -> bool:
        return all(node.archive(application.name) == application.archive for node in self.nodes)

    def _uninstall(self, name: str) -> None:
        if name in self.first.applications():
            self.first.ask("DELETE", f"{_APPLICATIONS}/{name}")
        for node in self.nodes:
            if node.archive(name) is not None:
                raise NotYetError(f"{node.url} still has its archive")

    def _install(self, application: Application) -> None:
        if application.name not in self.first.applications():
            self.first.ask("POST", _APPLICATIONS, application.archive)
        if not self.has(application):
            raise NotYetError("not every node has that archive")

    def _activate(self, name: str) -> None:
        if self.first.ask("POST", f"{_APPLICATIONS}/{name}/active")["state"] != "ACTIVE":
            raise NotYetError("ONOS has not marked it as active")


def read_archive(file: Path) -> tuple[bytes, list[str]]:
    """Its bytes, and the applications that it requires."""
    try:
        with file.open("rb") as source:
            content = source.read(_MAX_ARCHIVE_BYTES)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if damaged := archive.testzip():
                raise BadInputError(f"{file} is damaged, at {damaged}")
            description = ElementTree.fromstring(archive.read("app.xml"))
    except OSError as error:
        raise BadInputError(f"cannot read {file}: {error.strerror}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, SyntaxError) as error:
        raise BadInputError(f"{file} is no whole .oar file: {error}") from None
    if description.get("name") != APPLICATION:
        raise BadInputError(f"{file} holds {description.get('name')}, and not {APPLICATION}")
    return content, [name for name in description.get("apps", "").split(",") if name]


def upgrade(onos: Onos, file: Path, timeout_s: float) -> str:
    """Returns the outcome in a word."""
    archive, required = read_archive(file)
    onos.check(required)
    old, before = onos.installed(), None
    new = [Application(APPLICATION, archive, active=not old or old[0].active), *old[1:]]
    with suppress(NotYetError):
        before = onos.first.status()
    if before and onos.has(new[0]):
        return "unchanged"

    saved = _save(old)
    try:
        onos.remove(old)
        say(f"Installing {file}")
        onos.add(new)
        if new[0].active:
            insist("the new release to work", partial(onos.require_working, new, before), timeout_s)
    except (Exception, KeyboardInterrupt) as error:
        for number in _INTERRUPTS:
            signal.signal(number, signal.SIG_IGN)
        cause = str(error) or "interrupted"
        say(f"Going back: {cause}")
        try:
            silent = _go_back(onos, new, old, before)
        except UpgradeError as second:
            raise UpgradeError(
                f"{cause}. GOING BACK FAILED TOO: {second}. Once ONOS is well, run this again."
                + (f" The old archives are in {saved}." if old else "")
                + (f" Install {', '.join(each.name for each in old[1:])} from there if missing." if old[1:] else "")
            ) from None
        shutil.rmtree(saved, ignore_errors=True)
        outcome = "The old application is back" if old else "Nothing is installed, as before"
        if silent:
            outcome += f", but {', '.join(silent)} did not answer and may hold the other release: run this again later"
        raise UpgradeError(f"{cause}. {outcome}; ONOS's log may say more.") from None
    shutil.rmtree(saved, ignore_errors=True)
    return "inactive" if not new[0].active else "upgraded" if old else "installed"


def _go_back(onos: Onos, new: list[Application], old: list[Application], before: Any) -> list[str]:
    """Returns the nodes that were left out, since one that is silent must not keep the application from the others."""
    try:
        onos.answering().remove(new)
    except UpgradeError as error:
        if not old:
            raise
        say(f"Going on, though it {error}")
    rest = onos.answering()
    rest.add(old)
    if before:
        insist("the old release to work", partial(rest.require_working, old, before))
    return [node.url for node in onos.nodes if node not in rest.nodes]


def _save(applications: list[Application]) -> Path:
    """ONOS deletes its own copies, and this process might be killed."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="scmptcp-before-upgrade-"))
        for each in applications:
            (folder / f"{each.name}.oar").write_bytes(each.archive)
            say(f"Replacing {each.name}. Until this ends, its archive is kept in {folder}")
    except OSError as error:
        raise UpgradeError(f"cannot keep a copy of the old application: {error}") from None
    return folder


def _password(file: Path | None) -> str:
    try:
        return file.read_text("utf-8-sig").rstrip("\r\n") if file else os.environ.get("ONOS_WEB_PASS", "rocks")
    except (OSError, ValueError) as error:
        raise BadInputError(f"--password-file: cannot read {file}: {error}") from None


_OUTCOMES = {
    "upgraded": "The new release runs on every node.",
    "installed": "The application is installed, and runs on every node.",
    "inactive": "The new release is installed. It is inactive, as the old one was, and so has not been tried.",
    "unchanged": "This very archive runs already. Nothing was changed.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", type=Path, metavar="FILE.oar", help="the release to install")
    parser.add_argument(
        "--url", action="append", help=f"ONOS's address, by default {_DEFAULT_URL}; in a cluster, once for each node"
    )
    parser.add_argument(
        "--user", default=os.environ.get("ONOS_WEB_USER", "onos"), help="an admin; by default $ONOS_WEB_USER, or onos"
    )
    parser.add_argument(
        "--password-file", type=Path, metavar="FILE", help="holds the password; by default $ONOS_WEB_PASS, or rocks"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=STEP_TIMEOUT_S,
        metavar="SECONDS",
        help="how long the new release may take to work, before the old one is put back; by default %(default)g",
    )
    parser.epilog = (
        f"--json prints the outcome, which is one of {', '.join(_OUTCOMES)}, or else the error."
        " The exit status is 0 when done, 1 on failure and 2 on bad input."
    )


def run(args: argparse.Namespace) -> int:
    handlers = {number: signal.getsignal(number) for number in _INTERRUPTS}
    for number, handler in handlers.items():
        # One that is ignored, as under nohup, stays so.
        if handler != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        if not args.timeout > 0:
            raise BadInputError("--timeout: expected a number of seconds above 0")
        urls = dict.fromkeys(url.rstrip("/") for url in args.url or [_DEFAULT_URL])
        onos = Onos([Node(url, args.user, _password(args.password_file)) for url in urls])
        outcome = upgrade(onos, args.archive, args.timeout)
    except (UpgradeError, KeyboardInterrupt) as error:
        message = str(error) or "interrupted"
        say(f"scmptcp: {message}")
        if args.json:
            print(json.dumps({"error": message}))
        return getattr(error, "exit_status", 1)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    print(json.dumps({"outcome": outcome}) if args.json else _OUTCOMES[outcome])
    return 0


class _Once(argparse.Action):
    """Refuses a second value, as the launcher does. Plain argparse would keep only the last."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, option: str | None = None
    ) -> None:
        if (earlier := vars(self).setdefault("given", values)) is not values and earlier != values:
            raise argparse.ArgumentError(self, f"takes one value, but was given {earlier} and {values}")
        setattr(namespace, self.dest, values)


if __name__ == "__main__":
    alone = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    alone.register("action", None, _Once)
    alone.add_argument("--json", action="store_true", help="print one JSON document and nothing else")
    add_arguments(alone)
    sys.exit(run(alone.parse_args()))
