import json

import pytest

from scmptcp import __main__, scenario
from scmptcp.errors import BadInputError

TLE = (
    "MADE UP\n"
    "1 99001U 26001A   26150.50000000  .00000000  00000+0  00000+0 0  9990\n"
    "2 99001  87.9000  10.0000 0001000  90.0000 270.0000 13.10000000    10\n"
)


def refusal(tmp_path, text):
    (path := tmp_path / "my file").write_text(text)
    with pytest.raises(BadInputError) as caught:
        scenario.load(str(path))
    return str(caught.value)


@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("text", "command"),
    [
        (TLE, "constellation"),
        ("OBJECT_NAME,EPOCH,MEAN_MOTION\nA,2026-05-30,13.1\n", "constellation"),
        ('[{"OBJECT_NAME": "A", "MEAN_MOTION": 13.1}]', "constellation"),
        ("<ndm><omm><MEAN_MOTION>13.1</MEAN_MOTION></omm></ndm>", "constellation"),
        ("graph [\n node [ id 1 ]\n]\n", "network"),
        ('<?xml version="1.0"?>\n<graphml></graphml>', "network"),
        ('{"nodes": [], "edges": []}', "network"),
        ("name;lat;lon\nQuito;-0,2;-78,5\n", "constellation iridium --sites"),
        ('{"type": "FeatureCollection", "features": []}', "constellation iridium --sites"),
        ("# a plan\na contact +0 +60 1 2 1000\n", "contacts"),
        ('{"ietf-tvr-topology:topology-schedule": {}}', "contacts"),
        ('{"node-schedule": {}}', "contacts"),
    ],
)
def test_a_foreign_file_is_sent_to_a_command_that_takes_it(tmp_path, text, command, dress):
    assert refusal(tmp_path, dress(text)).endswith(f"tools/scmptcp {command} '{tmp_path}/my file'")
    assert "my file" in str(vars(__main__.parse([*command.split(), "my file"])))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps({"topology": {"links": []}, "nodes": []}), 'unknown key "nodes"'),
        (json.dumps({"durationS": 5, "description": "graph [ node [ MEAN_MOTION"}), '"topology" is missing'),
        ("[1, 2, 3]", "expected an object"),
        ("hello", "line 1, column 1"),
    ],
)
def test_a_faulty_scenario_keeps_its_own_error(tmp_path, text, cause):
    assert cause in refusal(tmp_path, text)


def test_a_trace_is_sent_to_the_key_that_takes_it(tmp_path):
    assert '"rateTrace"' in refusal(tmp_path, "1\n1\n2\n3\n")
