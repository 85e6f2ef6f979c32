"""`tools/scmptcp inspect`, as a user runs it. The Java tests cover formats and causes."""

import gzip
import json
import os
import struct
import subprocess

import pytest

from scmptcp.paths import ROOT

pytestmark = pytest.mark.tools

CAPTURE = ROOT / "scmptcp-app/engine/src/test/resources/captures/mptcp-v1-ipv4.pcap"


def inspect(*arguments, **options):
    command = [ROOT / "tools/scmptcp", "inspect", *arguments]
    return subprocess.run(command, capture_output=True, check=False, timeout=600, **options)


def test_json_has_the_connection_from_any_folder_locale_and_file_name(tmp_path):
    (tmp_path / "prüfung 1.gz").write_bytes(gzip.compress(CAPTURE.read_bytes()))
    done = inspect("prüfung 1.gz", "--json", cwd=tmp_path, env={**os.environ, "LC_ALL": "C"})
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    (connection,) = report["connections"]
    assert (connection["version"], connection["serverToken"]) == (1, "59d75b63")
    assert [subflow["srcPort"] for subflow in connection["subflows"]] == [48976, 37535, 60135, 53441, 54693]
    assert report["counters"] == []


def test_a_cut_off_pipe_gives_text_and_a_warning():
    done = inspect("-", "--host", "10.0.0.12", "--port", "54693", input=CAPTURE.read_bytes()[:-5])
    assert done.returncode == 0, done.stderr
    assert b"server token 59d75b63" in done.stdout
    assert b"warning: standard input: at byte " in done.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "at byte 0: the file is empty"), (b"hello", "at byte 0: this is not a pcap")],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, cause):
    file = tmp_path / "capture"
    if content is not None:
        file.write_bytes(content)
    done = inspect(file, "--json")
    assert done.returncode == 2
    assert json.loads(done.stdout)["error"].startswith(f"{file}: {cause}")


def test_memory_does_not_grow_with_the_connections_that_have_ended(tmp_path):
    """Kept in memory, these would need several times the heap. `_JAVA_OPTIONS` overrides the launcher's."""
    count = 25_000

    def segment(client, from_client, flags, options):
        ends = (client, 1, 1024, 80) if from_client else (1, client, 80, 1024)
        length, seq = 40 + len(options), 0 if flags & 2 else 1
        fields = (0x45000000 | length, 0, 0x40060000, *ends, seq, 1, length - 20 << 2, flags)
        return struct.pack("<8xII", length, length) + struct.pack("!5I2H2I2B6x", *fields) + options

    with (tmp_path / "many.pcap").open("wb") as file:
        file.write(struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 65535, 101))
        for client in range(2, 2 + count):
            key = client.to_bytes(8)
            file.write(segment(client, True, 0x02, bytes.fromhex("1e040101")))
            file.write(segment(client, False, 0x12, bytes.fromhex("1e0c0101") + key))
            file.write(segment(client, True, 0x10, bytes.fromhex("1e140101") + key[::-1] + key))
            file.write(segment(client, True, 0x04, b""))
    environment = {**os.environ, "_JAVA_OPTIONS": "-Xms32m -Xmx32m", "TMPDIR": str(tmp_path)}
    done = inspect(tmp_path / "many.pcap", "--json", env=environment)
    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)["connections"]) == count
    assert os.listdir(tmp_path) == ["many.pcap"]
