"""The Atomix member that holds a cluster's consistent stores."""

import os
import shutil
from pathlib import Path

from scmptcp import build
from scmptcp.onos import assembly
from scmptcp.onos.access import LOOPBACK
from scmptcp.onos.instance import require_free_port
from scmptcp.onos.process import DetachedProcess

PORT = 5679
CLUSTER_NAME = "onos"
MEMBER = {"id": "storage", "ip": LOOPBACK, "port": PORT}
"""As `cluster.json` names it."""

# Its libraries are ONOS's own, by their folders in Karaf's repository.
_LIBRARIES = (
    "org/scmptcp/storage",
    "io/atomix",
    "io/netty/netty-*",
    "io/github/classgraph",
    "com/esotericsoftware",
    "com/google/guava",
    "com/typesafe",
    "org/apache/commons/commons-lang3",
    "org/apache/commons/commons-math3",
    "org/objenesis",
    "org/ow2/asm/asm/5.2",
    "org/slf4j",
)


class Storage:
    def __init__(self, state_dir: Path) -> None:
        self._root = state_dir.resolve() / "storage"
        self._data = self._root / "data"
        self._process = DetachedProcess(self._root / "pid", mark=str(self._data))
        self.log_path = self._root / "storage.log"

    @property
    def running(self) -> bool:
        return self._process.pid is not None

    def launch(self) -> None:
        """Starts it with empty stores, and does not wait: the nodes do."""
        require_free_port(LOOPBACK, PORT, "its cluster's storage")
        shutil.rmtree(self._root, ignore_errors=True)
        self._data.mkdir(parents=True)
        home, environment = assembly.HOME, build.java_environment()
        jars = [jar for folder in _LIBRARIES for jar in sorted(home.glob(f"system/{folder}/**/*.jar"))]
        command: list[str | Path] = [
            build.java(environment),
            f"@{home}/jvm.options",
            "-Xms128m",
            f"-Djava.io.tmpdir={self._root}",
            "-classpath",
            os.pathsep.join(map(str, jars)),
            "org.scmptcp.runtime.storage.StorageMember",
            CLUSTER_NAME,
            *map(str, MEMBER.values()),
            self._data,
        ]
        self._process.start(command, self._root, environment, self.log_path)

    def stop(self) -> None:
        self._process.kill()
