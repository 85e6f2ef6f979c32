"""What the benchmarks make of their measurements, without running them."""

import json
import subprocess

import pytest

from scmptcp.bench import repair
from scmptcp.paths import TOOLS


def case(subflows, *pairs):
    runs = [{"submittedMs": 1, "repairMs": ours, "intentMs": bare} for ours, bare in pairs]
    return {"subflows": subflows, "runs": runs}


def test_the_repair_figure_is_the_worse_ratio_of_medians():
    result = repair.summarise([case(1, (30, 10), (50, 9), (900, 400)), case(200, (600, 300))])
    assert [each["repairVsIntent"] for each in result["cases"]] == [5, 2]
    assert result["repairVsIntent"] == 5
    assert "50.0 (30.0 to 900.0)" in repair.text(result)
    assert "MISSES" in repair.text(result)
    assert "meets" in repair.text(repair.summarise([case(1, (40, 10))]))


@pytest.mark.parametrize("words", [["--json", "repair"], ["repair", "--json"]])
def test_a_bad_count_is_refused_before_anything_starts(words):
    done = subprocess.run([TOOLS / "scmptcp", "bench", *words, "--repetitions", "0"], capture_output=True, text=True)
    assert done.returncode == 2
    assert json.loads(done.stdout)["error"].startswith("--repetitions: expected a whole number from 1")
