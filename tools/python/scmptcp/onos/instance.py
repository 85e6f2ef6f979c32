"""One running ONOS."""

import json
import os
import re
import shutil
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scmptcp import build
from scmptcp.errors import LauncherError
from scmptcp.onos import assembly, rest, shell
from scmptcp.onos.access import LOOPBACK, Access
from scmptcp.onos.process import DetachedProcess
from scmptcp.waiting import wait_for

APPLICATION = "org.scmptcp.app"
_OPENFLOW_APPLICATION = "org.onosproject.openflow-base"
OPENFLOW_PORT = 6653
_CLUSTER_PORT = 9876
PORTS = {
    OPENFLOW_PORT: "OpenFlow",
    6633: "OpenFlow",
    rest.PORT: "REST",
    shell.PORT: "the shell",
    _CLUSTER_PORT: "its cluster",
}

# A boot takes a fraction of this on an idle machine.
_BOOT_TIMEOUT_S = 300
_LOG_TAIL_LINES = 30
# What an operator has set for good, below config/: pins, drains, the mode, a contact plan, and settings for the start.
# The application's records of its connections and its audit trail stay with them.
_SHARED = ("scmptcp-orders.json", "scmptcp-plan.json", "scmptcp-classes.json")
_ORDERS = (*_SHARED, *(f"{name}.edition" for name in _SHARED), "scmptcp-records")
_LASTING = (*_ORDERS, "component-cfg.json", "scmptcp-audit.jsonl")
_LOG_RECORD_START = re.compile(r"^(?=\d{4}-\d\d-\d\dT\S+ \| )", re.MULTILINE)
_KEEPS_UNKNOWN_RULES = re.compile(r"Configured\. AllowExtraneousRules is (\w+)")


class Onos:
    """An ONOS node in the caller's network namespace. It writes only under `state_dir`. Its id is its `address`.

    Call `assembly.ensure()` first, while the network can still be reached.
    """

    def __init__(self, state_dir: Path, address: str = LOOPBACK, *, heap_mb: int | None = None) -> None:
        self.address = address
        self._heap_options = [f"-Xms{heap_mb}m", f"-Xmx{heap_mb}m"] if heap_mb else []
        # ONOS keeps its applications beside Karaf's folder, so that sits one level further down.
        self._root = state_dir.resolve() / "onos"
        self._base = self._root / "karaf"
        self._base_option = f"-Dkaraf.base={self._base}"
        self._process = DetachedProcess(self._root / "pid", mark=self._base_option)
        self._shell = shell.Shell(self._base / "etc")
        self._access_path = self._root / "access.json"
        self._starting_mark = self._base / "starting"
        self._console_path = self._root / "log/console.log"
        self.log_path = self._root / "log/karaf.log"
        self.config_dir = self._root / "config"
        self._errors_end_start = True

    @property
    def pid(self) -> int | None:
        return self._process.pid

    @property
    def running(self) -> bool:
        return self.pid is not None

    @property
    def access(self) -> Access:
        """Where it listens, and its password, as it was last started."""
        return Access.load(self._access_path) or Access(self.address)

    def cluster_size(self) -> int:
        """The number of nodes that it was last started among."""
        described = json.loads(_read(self.config_dir / "cluster.json") or "{}")
        return len(described["controller"]) if described.get("storage") else 1

    def start(self, oar: Path | None, *, keep_orders: bool = False, access: Access | None = None) -> None:
        """Boots alone with empty stores, and returns when ONOS is ready and the application, if any, answers.

        With `keep_orders`, the last run's pins, drains and mode apply again, as they would on any other ONOS.
        """
        self.prepare(keep_orders=keep_orders, access=access)
        with self.starting():
            self.launch()
            self.await_ready()
            if oar:
                self.install(oar)
                self.await_application()
        self.begin_polling()

    def prepare(self, *, keep_orders: bool, access: Access | None = None, cluster: object = None) -> None:
        """The first step of a start: fresh state, with this document as `cluster.json` if there is one."""
        access = access or Access(self.address)
        self._require_startable(access)
        self._make_fresh_state(keep_orders)
        self._errors_end_start = True
        access.save(self._access_path, self._base / "etc/users.properties")
        if cluster:
            self.config_dir.mkdir(exist_ok=True)
            (self.config_dir / "cluster.json").write_text(json.dumps(cluster, indent=2))

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Surrounds the later steps. A failure stops the node, and is reported with the end of its log."""
        try:
            yield
        except BaseException as error:
            self.stop()
            if isinstance(error, LauncherError):
                raise LauncherError(f"ONOS did not start on {self.address}: {error}\n{self._log_tail()}") from None
            raise

    def kill(self) -> None:
        """`kill -9`, if it runs. Returns once the process is gone."""
        self._process.kill()

    def stop(self) -> None:
        """Kills ONOS. The next start empties its stores, so an orderly shutdown would only take longer."""
        self.kill()

    def restart(self) -> None:
        """Kills it if it runs, and boots it from what it left. Returns when an application that was active answers.

        The earlier logs move to log-1/ and so on.
        """
        if not self._base.exists():
            raise LauncherError(f"no ONOS has been started in {self._root}")
        self.kill()
        self._require_startable(self.access)
        logs = self.log_path.parent
        logs.rename(self._root / f"log-{len(list(self._root.glob('log-*'))) + 1}")
        logs.mkdir()
        # Switches and clients are waiting for it, and ONOS logs errors about some that come too early.
        self._errors_end_start = False
        with self.starting():
            self.launch()
            self.await_ready()
            if APPLICATION in self._active_applications():
                self.await_application()
        self.begin_polling()

    def forget_orders(self) -> None:
        """Makes the application's next activation start without pins, drains, classes and a loaded contact plan."""
        for name in _ORDERS:
            (self.config_dir / name).unlink(missing_ok=True)

    def cli(self, command: str) -> str:
        """Runs a shell command and returns its output. Raises LauncherError if it fails or is unknown."""
        self._require_running()
        return self._shell.run(command, self.access.host)

    def interact(self) -> None:
        """Runs an interactive shell."""
        self._require_running()
        self._shell.interact(self.access.host)

    def rest(self, method: str, path: str, body: object = None) -> Any:
        """Calls a path below /onos/v1, with JSON in and out. Raises LauncherError if ONOS refuses."""
        self._require_running()
        return rest.request(method, path, body, access=self.access)

    def ask(self, method: str, path: str, body: object = None) -> Any:
        """The same for the application's REST API, which costs far less than its shell."""
        return rest.request(method, path, body, base=rest.APPLICATION_BASE, access=self.access)

    def configure(self, component: str, **properties: object) -> None:
        """Sets properties of a component. ONOS hands them to it a moment later."""
        texts = {
            name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in properties.items()
        }
        self.rest("POST", f"configuration/{component}", texts)

    def set_polling(self, seconds: int) -> None:
        """Sets how often the counters of ports and flow rules are read."""
        self.configure("org.scmptcp.runtime.device.SwitchProvider", portStatsPollFrequency=seconds)
        self.configure("org.scmptcp.runtime.flow.RuleProvider", flowPollFrequency=seconds)

    def log_errors(self) -> list[str]:
        """The log's ERROR records since the last start or restart, oldest first, each with its stack trace."""
        rolled = sorted(self.log_path.parent.glob(f"{self.log_path.name}.*"))
        records = (record for file in (*rolled, self.log_path) for record in _LOG_RECORD_START.split(_read(file)))
        return [record.rstrip() for record in records if re.match(r"\S+ \| (ERROR|FATAL) ", record)]

    def _require_running(self) -> None:
        if not self.running:
            raise LauncherError("ONOS is not running")

    def _require_startable(self, access: Access) -> None:
        if self.running:
            raise LauncherError(f"ONOS is already running as process {self.pid}")
        for port, use in PORTS.items():
            require_free_port(self.address if port == _CLUSTER_PORT else access.listen, port, use)

    def _make_fresh_state(self, keep_orders: bool) -> None:
        if not assembly.HOME.exists():
            raise LauncherError(f"ONOS has not been assembled in {assembly.HOME}")
        config = self.config_dir
        kept = {config, *(config / name for name in _LASTING)} if keep_orders else set()
        for path in sorted({*self._root.glob("*"), *config.glob("*")} - kept, reverse=True):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        for folder in (self._base / "data/tmp", self._base / "system", self.log_path.parent):
            folder.mkdir(parents=True)
        shutil.copytree(assembly.HOME / "etc", self._base / "etc")
        shutil.copytree(assembly.HOME / "apps", self._root / "apps")
        self._shell.make_key()

    def launch(self) -> None:
        """Starts the JVM, and does not wait. It reads no rules or counters from switches until `begin_polling`."""
        self._starting_mark.touch()
        home, environment = assembly.HOME, build.java_environment()
        # Karaf's script patches the locator into the JDK, which would switch off the JVM's class-data sharing.
        jars = [*home.glob("lib/boot/*.jar"), *home.glob("lib/jdk9plus/*.jar"), *home.glob("lib/endorsed/*locator*")]
        command: list[str | Path] = [
            build.java(environment),
            f"@{home}/jvm.options",
            *self._heap_options,
            self._base_option,
            f"-Dscmptcp.nodeAddress={self.address}",
            f"-Dscmptcp.listenAddress={self.access.listen}",
            f"-Dkaraf.home={home}",
            f"-Dkaraf.etc={self._base}/etc",
            f"-Dkaraf.data={self._base}/data",
            f"-Dkaraf.instances={self._base}/instances",
            f"-Dkaraf.log={self.log_path.parent}",
            f"-Dkaraf.history={self._base}/history",
            f"-Duser.home={self._root}",
            f"-Djava.io.tmpdir={self._base}/data/tmp",
            f"-Djava.util.logging.config.file={self._base}/etc/java.util.logging.properties",
            "-classpath",
            os.pathsep.join(map(str, sorted(jars))),
            "org.apache.karaf.main.Main",
        ]
        self._process.start(command, self._base, {**environment, "ONOS_IP": self.address}, self._console_path)

    def _await(self, what: str, probe: Callable[[], object], fault: Callable[[], str | None] = lambda: None) -> None:
        """Waits for a probe that may fail at first, but not for an ONOS that has died or logged an error."""
        last_failure = ""

        def attempt() -> object:
            nonlocal last_failure
            last_failure = ""
            if self._errors_end_start and (errors := self.log_errors()):
                raise LauncherError(f"it logged an error:\n{errors[0][:3000]}")
            if not self.running:
                raise LauncherError("its process ended")
            if reason := fault():
                raise LauncherError(reason)
            try:
                return probe()
            except LauncherError as failure:
                last_failure = f": {failure}"
                return None

        try:
            wait_for(what, attempt, _BOOT_TIMEOUT_S, interval_s=0.25)
        except LauncherError as error:
            raise LauncherError(f"{error}{last_failure}") from None

    def await_ready(self, fault: Callable[[], str | None] = lambda: None) -> None:
        """`fault` may name a reason to give up."""
        self._await("ONOS to be ready", self._is_ready, fault)

    def _is_ready(self) -> bool:
        # A request that arrives before ONOS's services would be logged as an error.
        if f"Updated node {self.address} state to READY" not in _read(self.log_path):
            return False
        if self.address not in self.ready_nodes() or _OPENFLOW_APPLICATION not in self._active_applications():
            return False
        return bool(self.cli("onos:summary"))

    def _active_applications(self) -> set[str]:
        return {each["name"] for each in self.rest("GET", "applications")["applications"] if each["state"] == "ACTIVE"}

    def ready_nodes(self) -> set[str]:
        """The ids of the nodes that this one takes to be ready."""
        return {node["id"] for node in self.rest("GET", "cluster")["nodes"] if node["status"] == "READY"}

    def install(self, oar: Path) -> None:
        """Installs and activates an application on the whole cluster, and does not wait for it."""
        self.rest("POST", "applications?activate=true", oar.read_bytes())

    def await_application(self) -> None:
        self._await("scmptcp:status to answer", lambda: self.cli("scmptcp:status") is not None)
        self._await("the REST API to answer", lambda: self.ask("GET", "status"))
        self._await("ONOS to spare the rules that the application is recovering", self.may_poll)

    def may_poll(self) -> bool:
        """A recovery switches on a setting of ONOS's, which takes effect up to 2 s later. Only the log tells when."""
        if not any(each["kind"] == "recovering" for each in self.ask("GET", "status")["problems"]):
            return True
        return _KEEPS_UNKNOWN_RULES.findall(_read(self.log_path))[-1:] == ["enabled"]

    def begin_polling(self) -> None:
        """The last step: a poll would have ONOS remove the rules that the application has yet to recover."""
        self._starting_mark.unlink()

    def _log_tail(self) -> str:
        tails = ((file, _read(file).splitlines()[-_LOG_TAIL_LINES:]) for file in (self._console_path, self.log_path))
        return "\n".join("\n".join([f"The end of {file}:", *lines]) for file, lines in tails if lines)


def _read(log: Path) -> str:
    try:
        return log.read_text(errors="replace")
    except FileNotFoundError:
        return ""


def require_free_port(address: str, port: int, use: str) -> None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((address, port))
        except OSError as error:
            raise LauncherError(f"ONOS needs port {port} of {address} for {use}: {error.strerror}") from None
