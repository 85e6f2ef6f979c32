"""Debian's Prometheus, on the loopback of the tests' own network namespace."""

import contextlib
import json
import subprocess

from support.manual import blocks
from support.rest_client import Client
from support.system import until

from scmptcp import packages
from scmptcp.paths import ROOT, TOOLS

RULES = TOOLS / "monitoring/alerts.yml"
DASHBOARD = TOOLS / "monitoring/grafana.json"
_PORT = 9090


def program(name):
    return packages.unpacked("prometheus") / "usr/bin" / name


class Prometheus:
    _api = Client(login=None, base="/api/v1", port=_PORT)

    def query(self, expression):
        """The values, each with its labels."""
        found = self._api.get("/query", query=expression)["data"]["result"]
        return [(each["metric"], float(each["value"][1])) for each in found]

    def value(self, expression):
        return next((value for _, value in self.query(expression)), None)

    def rules(self):
        return {rule["name"]: rule for group in self._api.get("/rules")["data"]["groups"] for rule in group["rules"]}

    def is_ready(self):
        with contextlib.suppress(ConnectionError):
            return self._api.send("GET", "/query", query={"query": "1"}).status == 200
        return False


@contextlib.contextmanager
def running(folder):
    """With the manual's configuration, but quicker."""
    [shown] = [block.text for block in blocks(ROOT / "docs/interfaces.md") if "scrape_configs" in block.text]
    quick = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    (folder / "prometheus.yml").write_text(f"global: {json.dumps(quick)}\n{shown}")
    (folder / RULES.name).symlink_to(RULES)
    command = [program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with (
        (folder / "prometheus.log").open("w") as log,
        subprocess.Popen([*command, f"--web.listen-address=127.0.0.1:{_PORT}"], cwd=folder, stderr=log) as process,
    ):
        try:
            until("Prometheus", Prometheus().is_ready)
            yield Prometheus()
        finally:
            process.kill()
