"""The configuration file, backup interfaces, and MPTCP for programs that never ask for it."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support.agent_hosts import PORT, TIMEOUT_S, until
from support.agent_product import problems, run, start

from scmptcp.lab import sockets


@pytest.fixture
def config(tmp_path):
    def write(content):
        path = tmp_path / "agent.conf"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def described(host):
    agent = json.loads(run(host, "status", "--json").stdout)["agent"]
    return agent["maxSubflows"], agent["congestionControl"], {i["name"]: i["backup"] for i in agent["interfaces"]}


def test_a_file_as_people_write_it_and_options_that_override_it(host, config):
    path = config(
        "\ufeff# first\r\ninterfaces = eth0,  eth1 # two\r\n\r\n   Max-Subflows: 7\r\n\tinterfaces=eth2\r\n"
        "backup-interfaces = 'wwan0' ; metered\r\ncongestion-control = 'reno'"
    )
    agent = start(host, "--config", path)
    assert described(host) == (7, "reno", {"eth0": False, "eth1": False, "eth2": False, "wwan0": True})
    agent.stop()
    start(host, "--max-subflows", "2", "--config", path, "eth0")
    assert described(host) == (2, "reno", {"eth0": False})


BAD_FILES = [
    ("max-subflows = 16", 1, "from 1 to 15, not '16'"),
    ("\n\nmax-subflows =", 3, "not ''"),
    ("max-subflows = 2\nmax-subflows = 3", 2, "on line 1 already"),
    ("# a\ninterface = eth0", 2, "unknown setting 'interface'"),
    ("interfaces = eth0\n  eth1", 2, "expected 'name = value'"),
    ("[agent]\ninterfaces = eth0", 1, "no sections"),
    ('verbose = "yes', 1, "must end with the same"),
    ("interfaces = eth0\nbackup-interfaces = eth0", 2, "only in backup-interfaces"),
    ("interfaces = " + " ".join(f"e{i}" for i in range(17)), 1, "at most 16"),
    ("services = ../x", 1, "no name of a systemd service"),
    ("services = ssh.socket", 1, "the service that it starts"),
    ("".join(f"services = s{i}\n" for i in range(65)), 65, "at most 64"),
    ("congestion-control = a b", 1, "one name"),
    ("verbose = much", 1, "yes or no"),
    ("services = " + "x " * 500, 1, "longer than 1000"),
    ("#" * 1001, 1, "longer than 1000"),
    ("\n" * 1001, 1001, "more than 1000 lines"),
    ("interfaces = eth0".encode("utf-16"), 1, "UTF-8"),
]


def test_errors_name_the_file_the_line_and_the_cause(host, config):
    for content, line, cause in BAD_FILES:
        done = run(host, "--config", path := config(content))
        assert (done.returncode, done.stdout) == (2, ""), content
        assert f"{path}:{line}: " in done.stderr and cause in done.stderr
    done = run(host, "check", "--config", config("verbose = 2\nmax-subflows = 0"), "--json")
    assert done.returncode == 2 and ":1: verbose" in json.loads(done.stdout)["error"] and ":2: max" in done.stderr
    for unusable, cause in [
        (config(""), "at least one interface"),
        (path.parent, "directory"),
        ("/no/file", "No such"),
    ]:
        done = run(host, "--config", unusable)
        assert done.returncode == 2 and f"{unusable}:" in done.stderr and cause in done.stderr


_WORDS = [
    b"interfaces",
    b"services",
    b"max-subflows",
    b"verbose",
    b"=",
    b" = ",
    b" ",
    b"\n",
    b"\r",
    b"#",
    b"a",
    b"3",
    b"/",
]


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(_WORDS) | st.binary(max_size=3), max_size=30).map(b"".join))
@example(b"services = a\n")
def test_any_file_is_accepted_or_refused_with_its_line(program, config, content):
    path = config(content)
    done = subprocess.run([program, "generate", "--config", path, path.parent], capture_output=True, timeout=TIMEOUT_S)
    lines = [int(line) for line in re.findall(rb"agent\.conf:(\d+): ", done.stderr)]
    assert done.returncode == (2 if lines else 0)
    assert all(1 <= line <= content.count(b"\n") + 1 for line in lines)


def _bytes_on(pair, address):
    """What both ends have sent on the subflows with that address."""
    return sum(
        state.acked_bytes
        for end in (pair.near, pair.far)
        for subflow, state in sockets.subflow_states(end).items()
        if address in (subflow.src, subflow.dst)
    )


@pytest.mark.parametrize(("side", "backup"), [("client", 1), ("client", 0), ("server", 1)])
def test_a_backup_carries_nothing_until_the_others_fail(new_pair, side, backup):
    pair = new_pair(*((2, 1) if side == "client" else (1, 2)))
    host, peer = (pair.client, pair.server) if side == "client" else (pair.server, pair.client)
    start(host, "--backup", f"eth{backup}", f"eth{1 - backup}")
    peer.start_agent()
    pair.connect()
    pair.joins_work(1)
    until("the peer to know", lambda: re.search(r"mptcp flags:\w*B", peer.run("ss -Htni state established")))
    until("earlier data to be acknowledged", lambda: not re.search(r"unacked", peer.run("ss -ti") + host.run("ss -ti")))
    before = _bytes_on(pair, host.address(backup))
    pair.exchange()
    assert _bytes_on(pair, host.address(backup)) == before
    host.run(f"ip link set eth{1 - backup} down")
    # Until the agent has closed it, the other subflow may go on through the backup's interface.
    until("data on the backup", lambda: pair.exchange() or _bytes_on(pair, host.address(backup)) >= before + 32 * 8192)


def test_a_tight_limit_goes_to_the_ordinary_interfaces_first(new_pair):
    pair = new_pair(3, 1)
    start(pair.client, "--max-subflows", "2", "--backup", "eth1", "eth0", "eth2")
    pair.connect()
    pair.joins_work(1)
    assert [syn.src for syn in pair.wire.syns()] == [pair.client.address(0), pair.client.address(2)]


def _download(pair, folder, client_prefix, server_environment):
    """An unmodified curl fetches a file from an unmodified web server."""
    content = os.urandom(300_000)
    (folder / "file").write_bytes(content)
    with pair.server.inside():
        command = [sys.executable, "-m", "http.server", "--directory", folder, str(PORT)]
        server = pair.server.cleanup.enter_context(subprocess.Popen(command, env=os.environ | server_environment))
    pair.server.cleanup.callback(server.kill)
    until("the web server", lambda: pair.server.run("ss -Hltn"))
    with pair.client.inside():
        url = f"http://{pair.server.address()}:{PORT}/file"
        curl = [*client_prefix, "curl", "-q", "-sSf", "--noproxy", "*", url]
        assert subprocess.run(curl, stdout=subprocess.PIPE, check=True, timeout=TIMEOUT_S).stdout == content


def test_curl_and_a_chosen_service_get_mptcp(new_pair, config, tmp_path):
    pair = new_pair(2, 1)
    path = config("interfaces = eth0\nservices = web")
    assert "web.service" in problems(pair.server, "check", "--config", path)["services"]["message"]
    assert run(pair.server, "generate", "--config", path, tmp_path).returncode == 0
    [drop_in] = tmp_path.glob("*.d/*")
    assert drop_in.parent.name == "web.service.d"
    environment = dict(re.findall(r"^Environment=(\w+)=(.*)$", drop_in.read_text(), re.MULTILINE))
    client, server = pair.client.start_agent(), start(pair.server, "--config", path)
    # The download cannot end before the join has been answered.
    pair.wire.drops = lambda segment: len(segment.data) > 1000 and not any(syn.is_join for syn in pair.wire.syns())
    _download(pair, tmp_path, [pair.client.program, "run"], environment)
    client.reaches(connections_seen=1, joins_established=1)
    server.reaches(connections_seen=1, joins_accepted=1)


@pytest.mark.parametrize(("enabled", "protocol"), [(1, socket.IPPROTO_MPTCP), (0, socket.IPPROTO_TCP)])
def test_only_tcp_is_replaced_and_only_while_mptcp_is_on(host, enabled, protocol):
    host.sysctl("mptcp/enabled", enabled)
    kinds = "(AF_INET, SOCK_STREAM), (AF_INET6, SOCK_STREAM | SOCK_NONBLOCK, 6), (AF_INET, SOCK_DGRAM), (AF_UNIX,)"
    script = f"from socket import *; print([socket(*kind).getsockopt(SOL_SOCKET, SO_PROTOCOL) for kind in ({kinds})])"
    assert json.loads(run(host, "run", sys.executable, "-Sc", script).stdout) == [protocol, protocol, 17, 0]


def test_a_program_that_cannot_be_run_is_named(host):
    done = run(host, "run", "/no/program")
    assert done.returncode == 1 and "/no/program" in done.stderr
