"""Links that are paid for by the byte."""

import json
import re
import subprocess
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.agent_hosts import until
from support.tunnel_faults import assert_only_carrier, counted, edit, kill, middlebox, problems, run, silence
from support.tunnel_hosts import HUB


def with_quota(world, quota):
    [terminal] = world.terminals
    edit(terminal, r"\[hub\]", f"state-folder = state\n[link link0]\nquota = {quota}\nquota-day = 15\n[hub]")
    return terminal, terminal.config.parent / "state/sctun0.usage"


def used(terminal):
    return terminal.links()["link0"]["quota"]["usedBytes"]


def spend(world, count):
    """Outside the tunnel, where the provider counts too."""
    ends = world.udp(world.hosts[0], "172.16.0.2"), world.udp(world.hub_host, HUB[4])
    for _ in range(count // 1000):
        ends[0].sendto(bytes(1000), ends[1].getsockname())
        ends[1].recv(1000)


def test_a_quota_outlasts_a_crash_bars_its_link_and_renews(new_world):
    world = new_world(["bond", "backup"])
    terminal, file = with_quota(world, "1 MB")
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    assert_only_carrier(world, "link0")
    until("the file", file.exists)
    before = used(terminal)
    assert before > 50_000 and terminal.links()["link0"]["quota"]["renews"].endswith("-15")
    kill(terminal)
    spend(world, 100_000)
    world.start(0)
    assert before + 100_000 < used(terminal) < before + 150_000

    terminal.wait_for_links(link0="active", link1="standby")
    spend(world, 900_000)
    terminal.wait_for_links(link0="down", link1="active")
    assert_only_carrier(world, "link1")
    assert "its quota is used up\n    1." in run(terminal, "status").stdout and terminal.peer()["connections"] == 1
    assert problems(terminal)[1]["links"]["message"] == "link0 cannot be used: its quota is used up."

    terminal.stop()
    state = json.loads(file.read_text())
    state["links"]["link0"]["start"] -= 40 * 86_400
    file.write_text(json.dumps(state))
    world.start(0)
    terminal.wait_for_links(link0="active")
    assert used(terminal) < 50_000


def test_a_modem_that_vanishes_under_wireguard_is_not_charged_twice(new_world):
    world = new_world(["bond"])
    [terminal], [host] = world.terminals, world.hosts
    edit(terminal, r"\[hub\]", "backup = wg-modem\nstate-folder = state\n[link wg-modem]\nquota = 1 GB\n[hub]")
    # The two ends of a cable count alike, as WireGuard's interface and its modem's nearly do.
    host.ip("link add wg-modem up type veth peer modem", "link set modem up", "address add 198.18.0.1/24 dev wg-modem")
    host.ip("neighbour add 198.18.0.2 lladdr 02:00:00:00:00:02 dev wg-modem")
    world.start(0)
    sender = world.udp(host, "198.18.0.1")

    def used_after(packets):
        for _ in range(packets):
            sender.sendto(bytes(1000), ("198.18.0.2", 9))
        return terminal.links()["wg-modem"]["quota"]["usedBytes"]

    used_after(1000)
    until("the count", lambda: used_after(0) > 1_000_000)
    host.ip("link set modem down", "link set modem name unplugged", "link set unplugged up")
    host.ip("neighbour replace 198.18.0.2 lladdr 02:00:00:00:00:02 dev wg-modem")
    before = used_after(0)
    until("the count to go on", lambda: used_after(1) > before + 5000)
    assert used_after(0) < 1.5 * before


def test_the_only_link_stops_at_its_quota_too(new_world):
    world = new_world(["bond"])
    terminal, _ = with_quota(world, "50kB")
    world.start(0)
    spend(world, 50_000)
    until("the end", lambda: terminal.peer()["lastError"] == "only link0 is left, and its quota is used up")
    assert not terminal.peer()["connected"] and not world.hosts[0].run("ss -Htn state established")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 1, "li', "it is damaged"),
        ('{"version": 2}', "a later release has written it"),
        ('{"version": 1, "links": {"link0": {"bytes": -1}}}', "a link's record is damaged"),
    ],
)
def test_a_file_that_cannot_be_read_is_kept_and_its_link_is_spared(new_world, text, cause):
    world = new_world(["bond", "backup"])
    terminal, file = with_quota(world, "1 GB")
    file.parent.mkdir()
    file.write_text(text)
    assert cause in problems(terminal)[1]["quota"]["message"]
    world.start(0)
    assert terminal.status()["usageError"].endswith(cause) and "in doubt" in terminal.links()["link0"]["reason"]
    terminal.stop()
    assert file.read_text() == text


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 170), st.text('0123456789-"{}[,e', max_size=12)), max_size=2))
def test_a_damaged_file_gets_a_verdict(program, tmp_path, changes):
    numbers = dict.fromkeys(("day", "start", "bytes", "otherStart", "otherBytes", "ifindex", "counter"), 1)
    text = json.dumps({"version": 1, "links": {"lo": {**numbers, "boot": "b"}}})
    for at, inserted in changes:
        text = text[:at] + inserted + text[at + 1 :]
    (tmp_path / "sctun0.usage").write_text(text)
    hub = f"[hub]\nendpoint = {HUB[4]}\npublic-key = {'A' * 43}=\nprefixes = 10.2.0.0/24\n"
    (tmp_path / "c").write_text(f"key = k\nbond = lo\nstate-folder = .\n[link lo]\nquota = 1 GB\n{hub}")
    done = subprocess.run([program, "check", "--config", tmp_path / "c", "--json"], capture_output=True, timeout=20)
    [level] = [each["level"] for each in json.loads(done.stdout)["findings"] if each["check"] == "quota"]
    assert done.returncode == 1 and (changes or level == "ok")


def test_an_idle_tunnel_falls_quiet_and_still_leaves_a_link_that_died_meanwhile(new_world):
    world = new_world(["bond", "backup"])
    [terminal] = world.terminals
    middlebox(world, "wire", "meta l4proto { tcp, udp } counter")
    world.start(0)
    terminal.wait_for_links(link0="active", link1="standby")
    seen = {}

    def is_quiet():
        """Two reports have been left out, and the next keepalives are far off, but soon enough for a NAT."""
        quiet_s = time.monotonic() - seen.setdefault(counted(world.hub_host, "wire"), time.monotonic())
        return quiet_s > 2 and len(re.findall(r"keepalive,[12]\dsec", world.hosts[0].run("ss -Htno"))) == 2

    until("quiet", is_quiet)
    silence(world, "link0")
    world.exchange()
    terminal.wait_for_links(link0="down", link1="active")
    assert terminal.peer()["connections"] == 1
