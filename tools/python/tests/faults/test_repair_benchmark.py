"""The repair benchmark, briefly. It fails unless every subflow gets new rules and carries data. No time is judged."""

import json
import subprocess

from scmptcp.paths import TOOLS


def test_one_and_200_subflows_are_repaired_twice():
    command = [TOOLS / "scmptcp", "bench", "repair", "--json", "--warm-ups", "0", "--repetitions", "2"]
    command += ["--subflows", "1", "200"]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)

    assert [case["subflows"] for case in result["cases"]] == [1, 200]
    for case in result["cases"]:
        for run in case["runs"]:
            # An entry for each direction.
            assert (run["intents"], run["rules"]) == (case["subflows"], 2 * case["subflows"])
            assert 0 < run["submittedMs"] <= run["repairMs"]
            assert min(run["intentMs"], run["replaceMs"]) > 0
    assert result["repairVsIntent"] == max(case["repairVsIntent"] for case in result["cases"])
