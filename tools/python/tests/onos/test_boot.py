"""The launcher's start and cli, and the ONOS that they give."""

import base64
import http.client
import json
from pathlib import Path

import pytest

from scmptcp.errors import LauncherError
from scmptcp.lab.ovs import SFLOW_PORT
from scmptcp.onos.instance import PORTS, Onos


def test_boots_without_an_error(boot):
    assert boot.errors == []


def test_listens_only_on_loopback_from_the_first_moment(boot):
    addresses = {listener.rpartition(":")[0] for listener in boot.listeners}
    ports = {int(listener.rpartition(":")[2]) for listener in boot.listeners}
    assert addresses <= {"127.0.0.1", "[::ffff:127.0.0.1]"}
    assert ports == {*PORTS, SFLOW_PORT}


def test_start_returns_with_the_application_active(boot):
    states = {app["name"]: app["state"] for app in boot.applications}
    assert states == {"org.onosproject.openflow-base": "ACTIVE", "org.scmptcp.app": "ACTIVE"}
    assert boot.status.returncode == 0, boot.status.stderr


def test_second_start_keeps_the_first_onos(launcher, boot):
    report = json.loads(launcher.run("--json", "start").stdout)
    assert (report["pid"], report["wasRunning"]) == (boot.report["pid"], True)


def test_taken_port_is_named(onos, tmp_path):
    with pytest.raises(LauncherError, match=r"port 6653 .* OpenFlow: Address already in use"):
        Onos(tmp_path).start(None)


def test_cli_passes_flags_to_the_command(launcher, boot):
    done = launcher.run("cli", "summary", "-j")
    assert (done.returncode, json.loads(done.stdout)["version"]) == (0, "2.5.6")


def test_cli_keeps_each_word_one_argument(launcher, boot):
    words = ["it's", "a | b;", "$x", 'say "hi"', "*", "k=v"]
    assert json.loads(launcher.run("cli", "echo", *words, "--json").stdout)["output"] == " ".join(words) + "\n"


def test_cli_without_a_command_is_a_shell(launcher, boot):
    done = launcher.run("cli", stdin="summary\nlogout\n")
    assert (done.returncode, "version=2.5.6" in done.stdout) == (0, True), done


@pytest.mark.parametrize(("command", "cause"), [("nonsense", "not found"), ("flows --nonsense", "undefined option")])
def test_failed_command_says_why(launcher, boot, command, cause):
    done = launcher.run("cli", command)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_complaint_of_a_command_is_shown(onos):
    assert "No such device" in onos.cli("ports of:0000000000000009")


def test_long_output_arrives_whole(onos, tmp_path):
    text = "".join(f"line {number}\n" for number in range(30_000))
    Path(tmp_path, "text").write_text(text)
    assert onos.cli(f"shell:cat {tmp_path}/text") == text


@pytest.mark.parametrize("command", ["devices", "links", "hosts", "flows", "intents", "apps", "netcfg"])
def test_stock_commands_answer_in_json(onos, command):
    assert isinstance(json.loads(onos.cli(f"{command} -j")), list | dict)


@pytest.mark.parametrize(("login", "status"), [(b"onos:rocks", 200), (b"karaf:karaf", 200), (b"onos:wrong", 401)])
def test_rest_checks_the_login(boot, login, status):
    connection = http.client.HTTPConnection("127.0.0.1", 8181, timeout=60)
    connection.request("GET", "/onos/v1/devices", headers={"Authorization": b"Basic " + base64.b64encode(login)})
    assert connection.getresponse().status == status
    connection.close()


def test_unknown_setting_is_refused(onos):
    with pytest.raises(LauncherError, match="flowPollFrequenzy"):
        onos.configure("org.scmptcp.runtime.flow.RuleProvider", flowPollFrequenzy=1)
