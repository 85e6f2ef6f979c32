"""The bundled runtime beyond loopback, on an address of the sandbox's own."""

import base64
import http.client
import json

import pytest

from scmptcp.lab import processes

ADDRESS = "192.0.2.1"
PASSWORD = "a=b:c!%&*+-./?@^_~9"


def listeners():
    lines = processes.output("ss", "--listening", "--tcp", "--numeric", "--no-header").splitlines()
    return {line.split()[3].replace("[::ffff:", "").replace("]", "") for line in lines}


def status(login):
    connection = http.client.HTTPConnection(ADDRESS, 8181, timeout=60)
    try:
        headers = {"Authorization": b"Basic " + base64.b64encode(login.encode())}
        connection.request("GET", "/onos/scmptcp/v1/status", headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.fixture(scope="module", autouse=True)
def address():
    processes.ip_batch([f"address add {ADDRESS}/32 dev lo"])


def test_default_password_is_refused_beyond_loopback(launcher):
    refused = launcher("onos", "start", "--listen", ADDRESS)
    assert (refused.returncode, "--password-file" in refused.stderr) == (2, True)
    assert listeners() == set()


def test_own_password_is_the_only_login_and_outlasts_a_restart(launcher, unpacked, tmp_path):
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    try:
        for words in (("start", "--listen", ADDRESS, "--password-file", tmp_path / "password"), ("restart",)):
            done = launcher("onos", *words, "--json")
            assert done.returncode == 0, done.stderr
            assert json.loads(done.stdout)["openflow"] == f"tcp:{ADDRESS}:6653"
            assert listeners() == {"127.0.0.1:9876", *(f"{ADDRESS}:{port}" for port in (6633, 6653, 8101, 8181))}
            logins = (f"onos:{PASSWORD}", "onos:rocks", "karaf:karaf", "guest:guest")
            assert [status(login) for login in logins] == [200, 401, 401, 401]
            assert PASSWORD not in done.stdout + done.stderr
        assert "policy=" in launcher("onos", "cli", "scmptcp:status").stdout
    finally:
        launcher("onos", "stop")
    state = [file for file in (unpacked / "build/run").rglob("*") if file.is_file() and file.suffix != ".jar"]
    assert {file.stat().st_mode & 0o777 for file in state if PASSWORD.encode() in file.read_bytes()} == {0o600}
