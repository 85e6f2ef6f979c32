"""`check` and `status` on hosts that really have each fault. Where a remedy is a command, it is run and must work."""

import json
import os
import re
import signal
import socket
import subprocess

import pytest
from support.agent_hosts import until
from support.agent_product import as_user, filters, problems, run, start


@pytest.fixture
def sound(host):
    host.run("ip mptcp limits set subflows 8")
    return host


def mend(host, finding, gateway=""):
    for step in re.findall(r"'((?:ip|sysctl) [^']*)'", finding["remedy"]):
        if step.startswith("sysctl"):
            name, value = step.removeprefix("sysctl net.").split("=")
            host.sysctl(name.replace(".", "/"), value)
        else:
            host.run(step.replace("ROUTER", gateway))


def only(found, check, level="fault"):
    assert {name: each["level"] for name, each in found.items()} == {check: level}
    return found[check]


def test_a_sound_host_has_no_problem_for_any_user(sound):
    assert problems(sound, "check", "eth0") == {}
    sound.start_agent()
    assert problems(sound, "status", prefix=as_user()) == {}


def test_a_kernel_that_is_too_old(sound):
    finding = only(problems(sound, "check", "eth0", prefix=["setarch", "--uname-2.6"]), "kernel")
    assert re.search(r"Linux 2\.6\.\d+.* too old", finding["message"])


def test_a_kernel_without_mptcp(sound):
    hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /proc/sys/net/mptcp && exec "$@"', "sh"]
    assert "CONFIG_MPTCP" in only(problems(sound, "check", "eth0", prefix=hide), "mptcp")["remedy"]


@pytest.mark.parametrize(
    ("running", "fault", "check", "level"),
    [
        (False, lambda host: host.sysctl("mptcp/enabled", 0), "mptcp", "fault"),
        (True, lambda host: host.sysctl("mptcp/enabled", 0), "mptcp", "fault"),
        (True, lambda host: host.sysctl("mptcp/blackhole_timeout", 60), "mptcp", "warning"),
        (False, lambda host: host.sysctl("mptcp/pm_type", 1), "path-manager", "fault"),
        (True, lambda host: host.sysctl("mptcp/pm_type", 0), "path-manager", "fault"),
        (False, lambda host: host.run("ip mptcp limits set subflows 3"), "limits", "warning"),
    ],
)
def test_a_wrong_setting_and_its_remedy(sound, running, fault, check, level):
    arguments = ["status"] if running else ["check", "eth0"]
    if running:
        sound.start_agent()
    fault(sound)
    mend(sound, only(problems(sound, *arguments), check, level))
    assert problems(sound, *arguments) == {}


def test_a_limit_below_the_number_of_interfaces(sound):
    sound.add_tap()
    assert "to 2 or more" in problems(sound, "check", "--max-subflows", "1", "eth0", "eth1")["limits"]["remedy"]


def test_another_path_manager_is_named(sound):
    sound.start_agent()
    with sound.inside():
        listener = sound.cleanup.enter_context(subprocess.Popen(["ip", "mptcp", "monitor"]))
    sound.cleanup.callback(listener.kill)
    until("it to listen", lambda: run(sound, "status").returncode)
    assert f"ip (process {listener.pid})" in only(problems(sound, "status"), "other-managers")["message"]


@pytest.mark.parametrize(
    ("ip", "gateway", "peer"), [("ip", "10.0.0.254", "192.0.2.9"), ("ip -6", "fd00::fe", "2001:db8::9")]
)
def test_a_link_without_a_route_and_its_remedy(sound, ip, gateway, peer):
    sound.add_tap()
    sound.run(f"{'ip -6' if ip == 'ip' else 'ip -4'} address flush dev eth1 scope global")
    arguments = ["check", "eth0", "eth1"]
    assert "--peer" in only(problems(sound, *arguments), "source-routing", "warning")["remedy"]
    sound.run(f"{ip} route add default via {gateway} dev eth0 metric 1")
    fault = only(problems(sound, *arguments), "source-routing")
    assert "eth1 has no route" in fault["message"]
    assert f"add {peer} via" in only(problems(sound, *arguments, "--peer", peer), "source-routing")["remedy"]
    mend(sound, fault, gateway)
    assert problems(sound, *arguments) == problems(sound, *arguments, "--peer", peer) == {}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("ip mptcp limits set subflows 0", "its joins are reset"),
        ("sysctl net.mptcp.allow_join_initial_addr_port=0", "the server allows no joins"),
    ],
)
def test_status_names_a_server_that_keeps_a_link_idle(new_pair, setting, cause):
    pair = new_pair(2, 1)
    mend(pair.server, {"remedy": f"'{setting}'"})
    pair.client.start_agent()
    pair.connect()
    until("the cause", lambda: f"eth1 carries nothing: {cause}" in run(pair.client, "status").stdout)


def test_interfaces_that_are_missing_or_down(sound):
    assert "eth7" in only(problems(sound, "check", "eth0", "eth7"), "interfaces", "warning")["message"]
    sound.run("ip link set eth0 down")
    assert "no carrier" in only(problems(sound, "check", "eth0"), "interfaces")["message"]


def test_a_congestion_control_that_is_missing_or_was_replaced(sound):
    only(problems(sound, "check", "--congestion-control", "nonesuch", "eth0"), "congestion-control")
    assert problems(sound, "check", "--congestion-control", "lia", "eth0") == {}
    start(sound, "--congestion-control", "lia", "eth0")
    assert problems(sound, "status") == {}
    sound.sysctl("ipv4/tcp_congestion_control", "reno")
    only(problems(sound, "status"), "congestion-control")


def test_status_describes_the_agent_and_tells_no_key(pair):
    pair.client.add_tap()
    agent = start(pair.client, "--max-subflows", "3", "--backup", "eth1", "eth0")
    pair.connect()
    agent.reaches(connections=1)
    output, text = (run(pair.client, "status", *form).stdout for form in (["--json"], []))
    described = json.loads(output)["agent"]
    assert (described["pid"], described["maxSubflows"], described["counters"]["connections"]) == (
        agent.process.pid,
        3,
        1,
    )
    assert [(each["name"], each["backup"], each["addresses"][0]) for each in described["interfaces"]] == [
        ("eth1", True, pair.client.address(1)),
        ("eth0", False, pair.client.address(0)),
    ]
    assert "Connections: 1\n" in text and f"Backup interface eth1: {pair.client.address(1)}" in text
    assert pair.wire.keys[:8].hex() not in output + text


def test_status_without_an_agent_and_after_a_kill(sound, tmp_path):
    only(problems(sound, "status", "eth0"), "agent")
    start(sound, "--state-directory", tmp_path, "eth0").stop(signal.SIGKILL)
    assert "scmptcp-agent restore" in problems(sound, "status", "eth0")["path-manager"]["remedy"]


def test_callers_who_never_read_do_not_hold_the_agent_up(sound):
    agent = sound.start_agent()
    for _ in range(100):
        caller = sound.socket(socket.AF_UNIX, protocol=0)
        caller.settimeout(None)
        caller.connect(b"\0scmptcp-agent".ljust(108, b"\0"))
    assert problems(sound, "status") == {}
    assert len(os.listdir(f"/proc/{agent.process.pid}/fd")) < 50


def test_an_interface_may_have_the_name_of_a_command(host):
    host.run("ip link add status type veth peer name other")
    start(host, "status")
    assert all(filters(host, "status"))
