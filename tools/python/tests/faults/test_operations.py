"""Roles, the audit trail, monitoring and an upgrade, on one network that carries a transfer throughout."""

import json
import re
import subprocess
import time

import pytest
from support import archives, prometheus
from support.audit import order_events, orders, trail
from support.plans import CONFIG, Plans
from support.rest_client import VIEWER, Client
from support.system import await_paths, connect, counters, diamond, finish, progress, until

from scmptcp import build
from scmptcp.errors import LauncherError
from scmptcp.lab.controller import APPLICATION, COMPONENT
from scmptcp.onos.shell import Shell

URL = "http://127.0.0.1:8181"


@pytest.fixture(scope="module")
def network(lab_logs, shared_controller):
    # Imported late, as in lab_fixtures.
    from scmptcp.lab.network import Network

    (folder := lab_logs / "test_operations").mkdir()
    try:
        with Network(diamond(mbps=10), shared_controller, log_dir=folder) as built:
            yield built
    finally:
        shared_controller.reset()


@pytest.fixture(scope="module")
def monitor(network, tmp_path_factory):
    with prometheus.running(tmp_path_factory.mktemp("prometheus")) as running:
        yield running


@pytest.fixture(scope="module")
def transfer(network, monitor):
    """Prometheus takes some seconds to find its target, so it starts first."""
    network.controller.configure(policy="shortest")
    running = connect(network, mbps=1)
    await_paths(network, "124")
    yield running
    finish(running)


def shell_of(onos, user, roles):
    """A login as ONOS's onos-user-key makes it."""
    etc = onos.config_dir.parent / "karaf/etc"
    key = (etc / "client.key.pub").read_text().split()[1]
    with (etc / "keys.properties").open("a") as logins:
        logins.write(f"{user}={key},_g_:{user}s\n_g_\\:{user}s = group,{roles}\n")
    return Shell(etc, user).run


def test_a_viewer_looks_an_admin_acts_and_both_are_remembered(network, transfer):
    onos, since_ms, switch = network.controller.onos, time.time() * 1000, network.fabric.device_id("3")
    viewer, admin = shell_of(onos, "vera", "viewer,ssh"), shell_of(onos, "adam", "admin,manager,viewer,ssh")

    assert "policy=shortest" in viewer("scmptcp:status") and "No contact plan" in viewer("scmptcp:plan")
    for command in (f"drain {switch}", "plan --clear", "set -j mode observe"):
        with pytest.raises(LauncherError, match="only a user with the role admin"):
            viewer(f"scmptcp:{command}")
    with pytest.raises(LauncherError, match="Command not found"):
        viewer(f"onos:cfg set {COMPONENT} mode observe")
    assert Client(VIEWER).send("POST", "/drains", {"target": switch}).status == 403
    assert [network.controller.status()[key] for key in ("drains", "mode")] == [0, "active"]

    # Karaf runs the parts of a pipe on other threads.
    assert admin(f"scmptcp:drain -j {switch} | grep sinceMs")
    Client().send("DELETE", "/drains", headers={"Scmptcp-Front-End": "dashboard"}, query={"target": switch})
    Client().send("PATCH", "/settings", {"policy": "no\nsuch"})
    onos.configure(COMPONENT, extraHops=7)
    until("the change through ONOS", lambda: len(orders(onos, since_ms)) == 8)
    plans = Plans(network)
    onos.rest("POST", CONFIG, plans.plan(plans.link("1", "3", -60, 3600)))
    until("the configured plan", lambda: len(orders(onos, since_ms)) == 9)
    onos.rest("DELETE", CONFIG)
    until("its removal", lambda: len(orders(onos, since_ms)) == 10)

    assert orders(onos, since_ms) == [
        *(("refusal", "vera", "shell", name) for name in ("drain", "clearPlan", "configure")),
        ("refusal", "guest", "rest", "drain"),
        ("action", "adam", "shell", "drain"),
        ("action", "onos", "dashboard", "restore"),
        ("refusal", "onos", "rest", "configure"),
        *(("action", None, "onos", name) for name in ("configure", "netcfg", "netcfg")),
    ]
    drained = f"adam, through the shell: drain target={switch}."
    assert drained in viewer("scmptcp:audit --user adam")
    assert json.loads(viewer("scmptcp:audit -j -k action -n 3")) == Client().get("/audit", kind="action", limit=3)
    log = onos.log_path.read_text()
    assert [each for each in trail(onos, "action,refusal", since_ms) if each["message"] not in log] == []


def test_prometheus_takes_the_metrics_the_rules_and_the_dashboards_queries(network, transfer, monitor):
    onos, api, plans, since_ms = network.controller.onos, Client(), Plans(network), time.time() * 1000
    until("the first subflow's time", lambda: monitor.value("scmptcp_steer_seconds_count"))
    api.put("/plan", plans.plan(plans.link("3", "4", -60, 1800), end_s=1800))
    network.set_switch("2", up=False)
    await_paths(network, "134")

    def raised():
        return {name for name, rule in monitor.rules().items() if rule["alerts"]}

    until("the repair's time", lambda: monitor.value("scmptcp_repair_seconds_sum"))
    until("the alerts", lambda: {"ScmptcpPlanEnding", "ScmptcpTrafficAtRisk"} <= raised())
    assert {rule["health"] for rule in monitor.rules().values()} == {"ok"}
    assert monitor.value('scmptcp_repair_seconds_bucket{le="+Inf"}') == monitor.value("scmptcp_repair_seconds_count")

    texts = prometheus.RULES.read_text() + prometheus.DASHBOARD.read_text().replace("\\", "")
    # A scrape that takes over a second fails, and hides every series until the next.
    for name in set(re.findall(r"scmptcp_\w+", texts)):
        until(f"the metric {name}", lambda name=name: monitor.query(name))
    assert set("|".join(re.findall(r'counter=~?"(.*?)"', texts)).split("|")) <= set(counters(network))
    for panel in json.loads(prometheus.DASHBOARD.read_text())["panels"]:
        for target in panel["targets"]:
            query = target["expr"].replace("$job", "scmptcp").replace("$__rate_interval", "5m")
            until(f"data for {panel['title']}", lambda query=query: monitor.query(query))
    metrics = api.send("GET", "/metrics").text
    check = [prometheus.program("promtool"), "check", "metrics"]
    remarks = subprocess.run(check, input=metrics, text=True, capture_output=True, check=False).stderr.splitlines()
    # Networks are measured in bits.
    assert [each for each in remarks if 'instead of "bits"' not in each] == []

    until("the warning's entry", lambda: "switchDown" in [each["name"] for each in trail(onos, "warning", since_ms)])
    api.delete("/plan")
    network.set_switch("2", up=True)
    network.controller.await_status("the switch's return", links=8, plainRulesPending=0)


def test_a_failed_upgrade_is_undone_and_a_good_one_holds(network, transfer, tmp_path):
    onos, api, plugin = network.controller.onos, Client(), "tests.plugin"
    [before] = network.controller.connections()
    api.post("/drains", {"target": network.fabric.device_id("2")})
    remembered = trail(onos, "action")

    def assert_runs(archive):
        """The command has waited, so nothing here does."""
        assert (onos.config_dir.parent / f"apps/{APPLICATION}/{APPLICATION}.jar").read_bytes() == archive
        assert onos.rest("GET", f"applications/{plugin}")["state"] == "ACTIVE"
        assert api.get("/status")["drains"] == 1
        assert trail(onos, "action") == remembered and order_events(onos) == []

    onos.rest("POST", "applications?activate=true", archives.empty_application(plugin, APPLICATION))
    try:
        status, answer = archives.upgrade_from_release(tmp_path, archives.mute_release(), [URL], "--timeout=1")
        assert status == 1 and "The old application is back" in answer["error"], answer
        assert_runs(build.application().read_bytes())

        good = archives.rebuilt("later")
        assert archives.upgrade_from_release(tmp_path, good, [URL]) == (0, {"outcome": "upgraded"})
        assert_runs(good)
    finally:
        # ONOS would go on thinking that an application which is uninstalled while active needs ours.
        onos.rest("DELETE", f"applications/{plugin}/active")
        onos.rest("DELETE", f"applications/{plugin}")
    until("the connection", lambda: [each["id"] for each in network.controller.connections()] == [before["id"]])
    progress(transfer, 50_000)
    assert counters(network)["internalError"] == 0
