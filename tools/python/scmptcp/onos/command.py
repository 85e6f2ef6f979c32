"""`tools/scmptcp onos start|stop|cli`."""

import argparse
import fcntl
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scmptcp import build, console
from scmptcp.errors import BadInputError, LauncherError
from scmptcp.lab.kept import KeptLab
from scmptcp.onos import assembly, rest
from scmptcp.onos.instance import OPENFLOW_PORT, Onos
from scmptcp.paths import BUILD

STATE_DIR = Path(os.environ.get("SCMPTCP_STATE_DIR") or BUILD / "run")
DASHBOARD_URL = f"http://127.0.0.1:{rest.PORT}/onos/scmptcp/ui/"


class _CommandWords(argparse.Action):
    """Takes every remaining word for ONOS, flags included, except our own --json."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: str | Sequence[Any] | None,
        option_string: str | None = None,
    ) -> None:
        words = list(values or ())
        if "--json" in words:
            namespace.json = True
        namespace.words = [word for word in words if word != "--json"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        # Without SUPPRESS, this default would undo a --json given before the action.
        action.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON document and nothing else"
        )
        return action

    add("start", "start ONOS with the application active, and leave it running")
    add("stop", "stop ONOS if it is running, and with it the lab of demo --keep")
    add("cli", "run a command in ONOS's shell, or open the shell").add_argument(
        "words", nargs=argparse.REMAINDER, action=_CommandWords, metavar="COMMAND", help="such as: flows -s"
    )


def run(args: argparse.Namespace) -> int:
    if args.action == "cli":
        return _cli(_present_onos(), args.words, args.json)
    with one_at_a_time():
        onos = _present_onos()
        text, document = _start(onos) if args.action == "start" else _stop(onos)
    if args.json:
        console.print_json(document)
    else:
        print(text)
    return 0


def _present_onos() -> Onos:
    """The ONOS that has the ports: that of `demo --keep` while it runs."""
    kept = KeptLab(STATE_DIR)
    return kept if kept.running else Onos(STATE_DIR)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Makes a second `start` wait for the first, so that it too returns only when ONOS is ready."""
    try:
        STATE_DIR.mkdir(parents=True, exist_ok=True)
        lock = (STATE_DIR / "lock").open("w")
    except OSError as error:
        raise LauncherError(f"cannot keep ONOS's state in {STATE_DIR}: {error.strerror}") from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _start(onos: Onos) -> tuple[str, dict[str, object]]:
    if isinstance(onos, KeptLab):
        raise LauncherError("the lab of demo --keep is running. Stop it first, with: tools/scmptcp onos stop")
    was_running = onos.running
    if not was_running:
        assembly.ensure()
        oar = build.application()
        console.say("Starting ONOS")
        onos.start(oar, keep_orders=True)
    url, openflow = f"http://127.0.0.1:{rest.PORT}/onos/v1", f"tcp:127.0.0.1:{OPENFLOW_PORT}"
    text = (
        f"ONOS is {'already running' if was_running else 'ready'} as process {onos.pid}.\n"
        f"  Shell     tools/scmptcp onos cli\n"
        f"  Dashboard {DASHBOARD_URL}\n"
        f"  REST      {url} (user onos, password rocks)\n"
        f"  OpenFlow  {openflow} (version 1.3)\n"
        f"  Log       {onos.log_path}"
    )
    places = {"dashboard": DASHBOARD_URL, "rest": url, "openflow": openflow, "log": str(onos.log_path)}
    return text, {"running": True, "wasRunning": was_running, "pid": onos.pid, **places}


def _stop(onos: Onos) -> tuple[str, dict[str, object]]:
    was_running = onos.running
    onos.stop()
    return "ONOS stopped." if was_running else "ONOS was not running.", {"running": False, "wasRunning": was_running}


def _command_line(words: Sequence[str]) -> str:
    """A single word is a whole command line. Of several, each stays one argument in Karaf's shell."""
    if len(words) == 1:
        return words[0]
    return " ".join(word if re.fullmatch(r"[\w:/.,@+-]+", word) else _quoted(word) for word in words)


def _quoted(word: str) -> str:
    # Not shlex.quote: Karaf's shell fails on an apostrophe between double quotes.
    return "'" + word.replace("'", r"'\''") + "'"


def _cli(onos: Onos, words: Sequence[str], as_json: bool) -> int:
    if as_json and not words:
        raise BadInputError("onos cli: --json needs a COMMAND")
    if not onos.running:
        raise LauncherError("ONOS is not running. Start it with: tools/scmptcp onos start")
    if not words:
        onos.interact()
        return 0
    command = _command_line(words)
    output = onos.cli(command)
    if as_json:
        console.print_json({"command": command, "output": output})
    else:
        print(output, end="")
    return 0
