"""`tools/scmptcp onos start|stop|restart|cli`."""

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
from scmptcp.onos import access, assembly, cluster, rest
from scmptcp.onos.cluster import Cluster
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

    start = add("start", "start ONOS with the application active, and leave it running")
    add_nodes_argument(start)
    start.add_argument(
        "--listen",
        metavar="ADDRESS",
        help="the IPv4 address of OpenFlow, REST and the shell; beyond loopback it needs --password-file",
    )
    start.add_argument(
        "--password-file", type=Path, metavar="FILE", help="holds the password of onos, which is then the only user"
    )
    _add_node_argument(add("stop", "stop ONOS if it is running, and with it the lab of demo --keep"), "all")
    _add_node_argument(add("restart", "kill one node if it runs, and start it again from what it has stored"), "1")
    cli = add("cli", "run a command in ONOS's shell, or open the shell")
    _add_node_argument(cli, "the first that runs")
    cli.add_argument(
        "words", nargs=argparse.REMAINDER, action=_CommandWords, metavar="COMMAND", help="such as: flows -s"
    )


def add_nodes_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nodes", type=int, metavar="N", help=f"a cluster of N ONOS nodes, up to {cluster.MAX_NODES}")


def checked_nodes(args: argparse.Namespace) -> int:
    nodes: int = 1 if args.nodes is None else args.nodes
    cluster.check_size(nodes)
    return nodes


def _add_node_argument(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--node", type=int, metavar="N", help=f"the node on 127.0.0.N (default: {default})")


def run(args: argparse.Namespace) -> int:
    if args.action == "cli":
        return _cli(_chosen(_present(), args.node), args.words, args.json)
    with one_at_a_time():
        text, document = {"start": _start, "stop": _stop, "restart": _restart}[args.action](_present(), args)
    if args.json:
        console.print_json(document)
    else:
        print(text)
    return 0


def _present() -> Cluster:
    """The ONOS that has the ports: that of `demo --keep` while it runs."""
    if not (kept := KeptLab(STATE_DIR)).running:
        return Cluster.last_started(STATE_DIR)
    present = Cluster(kept.folder, 1)
    present.nodes = [kept]
    return present


def _chosen(present: Cluster, number: int | None) -> Onos:
    if number is None:
        return (present.live or present.nodes)[0]
    if not 1 <= number <= len(present.nodes):
        raise BadInputError(f"--node: there is no node {number}; ONOS was started with {len(present.nodes)}")
    return present.nodes[number - 1]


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


def _refuse_kept_lab(present: Cluster) -> None:
    if isinstance(present.nodes[0], KeptLab):
        raise LauncherError("the lab of demo --keep is running. Stop it first, with: tools/scmptcp onos stop")


def _start(present: Cluster, args: argparse.Namespace) -> tuple[str, dict[str, object]]:
    size = checked_nodes(args)
    password = access.read_password(args.password_file) if args.password_file else access.PUBLIC_PASSWORD
    if args.listen is not None and size > 1:
        raise BadInputError("--listen: a cluster of the bundled ONOS listens only on loopback")
    wanted = access.Access(access.LOOPBACK if args.listen is None else args.listen, password)
    _refuse_kept_lab(present)
    if present.live:
        asked = any(option is not None for option in (args.nodes, args.listen, args.password_file))
        if asked and (size, wanted) != (len(present.nodes), present.nodes[0].access):
            raise LauncherError("ONOS is running with other options. Stop it first, with: tools/scmptcp onos stop")
        return _report(present, was_running=True)
    # A cluster's storage may have outlived its nodes.
    present.stop()
    assembly.ensure()
    oar, started = build.application(), Cluster(STATE_DIR, size)
    console.say("Starting ONOS")
    if size == 1:
        started.nodes[0].start(oar, keep_orders=True, access=wanted)
    else:
        started.start(oar, keep_orders=True, password=password)
    return _report(started, was_running=False)


def _restart(present: Cluster, args: argparse.Namespace) -> tuple[str, dict[str, object]]:
    _refuse_kept_lab(present)
    node = _chosen(present, 1 if args.node is None else args.node)
    if len(present.nodes) > 1 and not present.storage.running:
        raise LauncherError("the cluster is not running. Start it with: tools/scmptcp onos start --nodes N")
    console.say(f"Restarting ONOS on {node.address}")
    node.restart()
    return _report(present, was_running=False)


def _places(node: Onos) -> dict[str, object]:
    host = node.access.host
    return {
        "pid": node.pid,
        "dashboard": DASHBOARD_URL.replace(access.LOOPBACK, host),
        "rest": f"http://{host}:{rest.PORT}/onos/v1",
        "openflow": f"tcp:{host}:{OPENFLOW_PORT}",
        "log": str(node.log_path),
    }


def _report(present: Cluster, was_running: bool) -> tuple[str, dict[str, object]]:
    first = _chosen(present, None)
    places = _places(first)
    password = f"password {access.PUBLIC_PASSWORD}" if first.access.public else "your password"
    lines = [
        f"ONOS is {'already running' if was_running else 'ready'} as process {first.pid}.",
        "  Shell     tools/scmptcp onos cli",
        f"  Dashboard {places['dashboard']}",
        f"  REST      {places['rest']} (user {access.USER}, {password})",
        f"  OpenFlow  {places['openflow']} (version 1.3)",
        f"  Log       {places['log']}",
    ]
    if len(present.nodes) > 1:
        lines += [
            f"  Node {number}    {node.address}, {f'process {node.pid}' if node.running else 'not running'}"
            for number, node in enumerate(present.nodes, 1)
        ]
    nodes = [{"id": node.address, **_places(node)} for node in present.nodes]
    return "\n".join(lines), {"running": True, "wasRunning": was_running, **places, "nodes": nodes}


def _stop(present: Cluster, args: argparse.Namespace) -> tuple[str, dict[str, object]]:
    stopped = present if args.node is None else _chosen(present, args.node)
    name, was_running = "ONOS" if args.node is None else f"Node {args.node}", stopped.running
    stopped.stop()
    text = f"{name} stopped." if was_running else f"{name} was not running."
    return text, {"running": False, "wasRunning": was_running}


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
