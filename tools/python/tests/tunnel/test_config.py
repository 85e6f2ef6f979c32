"""The configuration file, the keys and the command line."""

import json
import re
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

KEYS = ["A" * 43 + "=", "B" * 42 + "A="]
TERMINAL = f"key = k\nbond = lo\n[hub]\nendpoint = 192.0.2.1:7400\npublic-key = {KEYS[0]}\nprefixes = 0.0.0.0/0\n"
HUB = f"key = k\nlisten = [::]:7400\n[terminal a]\npublic-key = {KEYS[0]}\nprefixes = 10.1.0.0/16, fd00::/48\n"
SECOND = f"[terminal b]\npublic-key = {KEYS[1]}\n"


def run(program, *arguments):
    return subprocess.run([program, *arguments], capture_output=True, text=True, errors="replace", timeout=20)


def check(program, folder, text):
    (folder / "c").write_bytes(text if isinstance(text, bytes) else text.encode())
    done = run(program, "check", "--config", folder / "c", "--json")
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "c: expected 'listen' for a hub, or a [hub] section"),
        (TERMINAL.replace("key = k\n", "", 1), "c: 'key' is missing"),
        ("mtu = 100\n" + HUB, "c:1: mtu must be a whole number from 1280 to 9216, not '100'"),
        ("peer-timeout-s = 15s\n" + HUB, "c:1: peer-timeout-s must be a whole number"),
        (HUB.replace("= k", "=\u00a0k"), "c:1: a no-break space"),
        (HUB.replace("= k", '= "k" x'), "c:1: key begins with a quote, and must end with the same"),
        (HUB.replace("a]", "a"), "c:3: expected [hub] or [terminal NAME]"),
        (HUB.replace("\n", "\r"), "c:1: expected lines that end in LF or CR LF"),
        ("backup = lo\n" + TERMINAL, "c:3: the link 'lo' is named twice"),
        ("bond = a b c d e f g h\n" + TERMINAL, "c:3: at most 8 links"),
        ("bond = a\n" + HUB, "a hub has no links"),
        ("lane-dscp = EF cs5 af51\n" + HUB, "c:1: 'af51' is no DSCP"),
        ("lane-dscp = 63 64\n" + HUB, "c:1: '64' is no DSCP"),
        ("lane-ports = 5060, 1-65535, 20-10\n" + HUB, "c:1: '20-10' is no port"),
        ("lane-ports = 1\n" * 33 + HUB, "c:33: lane-ports can have at most 32 entries"),
        ("lane-prefixes = 10.0.0.1/8\n" + HUB, "c:1: '10.0.0.1/8' has bits beyond its length"),
        (TERMINAL + "mtu = 1400\n", "c:7: unknown setting 'mtu': expected endpoint, public-key or prefixes"),
        (TERMINAL.replace("192.0.2.1", "192.0.2.256"), "c:4: endpoint must be a name or an IP address, and a port"),
        (TERMINAL.replace("192.0.2.1", "https://hub.example"), "c:4: endpoint must be a name"),
        (TERMINAL.replace("192.0.2.1", "hub.example").replace("bond", "#"), "c:3: the prefixes include the endpoint"),
        (TERMINAL + f"[backup-hub]\npublic-key = {KEYS[1]}", "c:7: the section lacks 'endpoint'"),
        (TERMINAL + "[link eth9]\nquota = 1 GB", "c:7: 'eth9' is no link"),
        (TERMINAL + "[link lo]\nquota = 20", "c:8: quota must be an amount with its unit"),
        (TERMINAL + "[link lo]\nquota-day = 32", "c:8: quota-day must be a whole number from 1 to 31"),
        ("bypass = 0.0.0.0/0\n" + TERMINAL, "c:4: all of the prefix 0.0.0.0/0 would bypass the tunnel"),
        ("bypass = 10.0.0.0/8\n" + HUB, "bypass and name-servers belong in a terminal's file"),
        ("name-servers = dns.example\n" + TERMINAL, "c:1: a name server must be an IP address"),
        ("metrics = 70000\n" + HUB, "c:1: metrics must be yes, no, a port"),
        (TERMINAL.replace("7400", "70000"), "c:4: endpoint must be"),
        (TERMINAL.replace("192.0.2.1", "0.0.0.0"), "c:4: endpoint must be the hub's own address"),
        (TERMINAL.replace("AAAA", "AAA", 1), "c:5: public-key must be the 44 characters"),
        (TERMINAL.replace("endpoint", "#"), "c:3: the section lacks 'endpoint'"),
        (TERMINAL.replace("bond", "#"), "c:3: the prefixes include the endpoint"),
        (TERMINAL + SECOND, "c:7: only a hub has terminals"),
        (HUB + "[terminal a]\nprefixes = ::/0", "c:6: 'a' has a section on line 3 already"),
        (HUB + "[peer b]\nprefixes = ::/0", "c:6: expected [hub] or [terminal NAME]"),
        (HUB + SECOND, "c:6: the section lacks 'prefixes'"),
        (HUB + f"[terminal b]\npublic-key = {KEYS[0]}\n", "c:7: this is the key of 'a' already"),
        (HUB + SECOND + "prefixes = 10.1.2.0/24", "c:6: the prefix 10.1.2.0/24 of 'b' lies within 10.1.0.0/16 of 'a'"),
        (HUB + "prefixes = 10.2.0.1/24", "c:6: '10.2.0.1/24' has bits beyond its length: write 10.2.0.0/24"),
        (HUB + "prefixes = 10.2.0.0/33", "c:6: '10.2.0.0/33' is no prefix"),
    ],
)
def test_an_error_names_its_place_and_cause(program, tmp_path, text, message):
    status, document = check(program, tmp_path, text)
    assert status == 2 and message in document["error"]


def test_a_file_from_windows_reads_the_same(program, tmp_path):
    typed = "\ufeff" + HUB.replace("\n", "  # note\r\n  ").replace("listen", "Listen").replace("[t", "[ T")
    assert check(program, tmp_path, typed) == check(program, tmp_path, HUB)
    assert check(program, tmp_path, HUB)[1]["findings"][0]["message"].endswith("Peers: 1, prefixes: 2, links: 0.")


def test_quoted_values_and_long_comments_read_the_same(program, tmp_path):
    quoted = re.sub(r"= (.*)", r'= "\1" # ' + "x" * 300, HUB).replace(", ", '", "').replace(" a]", ' "a"]')
    assert check(program, tmp_path, quoted) == check(program, tmp_path, HUB)
    _, document = check(program, tmp_path, HUB.replace("= k", "= 'a #1'"))
    assert f"{tmp_path}/a #1:" in json.dumps(document)


def test_a_list_may_fill_a_long_line(program, tmp_path):
    prefixes = " ".join(f"10.2.{number}.0/24" for number in range(70))
    _, document = check(program, tmp_path, f"{HUB}prefixes = {prefixes} ; 10.3.0.0/16")
    assert "prefixes: 72," in document["findings"][0]["message"]


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([HUB, TERMINAL]), st.lists(st.tuples(st.integers(0, 130), st.binary(max_size=3)), max_size=4))
def test_a_damaged_file_gets_a_verdict(program, tmp_path, text, changes):
    damaged = bytearray(text.encode())
    for at, inserted in changes:
        damaged[at : at + 1] = inserted
    status, document = check(program, tmp_path, bytes(damaged))
    assert (status, "error" in document) in [(1, False), (2, True)]


def test_a_key_is_private_and_never_replaced(program, tmp_path):
    key = tmp_path / "key"
    public = run(program, "keygen", key).stdout
    assert key.stat().st_mode & 0o777 == 0o600 and run(program, "keygen", key).returncode == 2
    assert json.loads(run(program, "pubkey", key, "--json").stdout) == {"publicKey": public.strip()}
    key.chmod(0o604)
    assert "every user has access to this private key" in run(program, "pubkey", key).stderr
    key.write_text(public)
    assert "expected an Ed25519 private key" in run(program, "pubkey", key).stderr


@pytest.mark.parametrize("arguments", ["", "walk", "keygen", "check --port 1", "status --color", "wireguard --name a"])
def test_bad_arguments(program, arguments):
    done = run(program, *arguments.split(), "--json")
    assert done.returncode == 2 and json.loads(done.stdout)["error"] in done.stderr
