"""Each alert rule, played by Prometheus's own tool on series that should and should not raise it."""

import json
import re
import subprocess

from support.prometheus import RULES, program

HANDOVERS, ERRORS = (f'scmptcp_events_total{{counter="{name}"}}' for name in ("handoverMissed", "internalError"))


def histogram(name, bounds, slow):
    """Ten times a minute, of which so many are between the two bounds and the rest below."""
    rises = {bounds[0]: 10 - slow, bounds[1]: 10, "+Inf": 10}
    return {f'scmptcp_{name}_seconds_bucket{{le="{bound}"}}': f"0+{rise}x30" for bound, rise in rises.items()}


def warning(kind, values="1x30"):
    return {f'scmptcp_warnings{{kind="{kind}"}}': values}


def link(values):
    return {'scmptcp_link_bottleneck{src="of:1/1",dst="of:2/1"}': values}


# By alert: the minute at which to look, series that raise it, and series that do not. A value stands for a minute.
CASES = {
    "Down": (5, {"up{}": "0x30"}, {"up{}": "1 1 1 1 1 0", 'up{other="node"}': "0x30"}),
    "TrafficAtRisk": (2, warning("switchDown"), warning("overload")),
    "Warning": (6, warning("overload"), warning("overload", "_ _ _ 1x30") | warning("switchDown")),
    "SlowSteering": (20, histogram("steer", (1, 2.5), 1), histogram("steer", (1, 2.5), 0)),
    "SlowRepair": (5, histogram("repair", (2.5, 5), 1), histogram("repair", (2.5, 5), 0)),
    # A new leader counts from 0 again.
    "HandoverMissed": (4, {HANDOVERS: "0 0 1 1 1"}, {HANDOVERS: "3 3 0 0 0", ERRORS: "0 1 2 3 4"}),
    "InternalError": (4, {ERRORS: "0 0 1 1 1"}, {ERRORS: "3 3 0 0 0", HANDOVERS: "0 1 2 3 4"}),
    "PlanEnding": (
        5,
        {"scmptcp_plan_end_timestamp_seconds{}": "3000x9"},
        {"scmptcp_plan_end_timestamp_seconds{}": "4000x9"},
    ),
    "LinkFull": (35, link("1x40"), link("1 0 " * 20)),
    "LongDrain": (1441, {"scmptcp_drains{}": "1x1450"}, {"scmptcp_drains{}": "1x600 0 1x900"}),
}


def trial(alert, minute, series, count):
    """Two nodes report the same, and must raise one alert between them."""
    return {
        "name": f"{alert}, to be raised {count} times",
        "interval": "1m",
        "input_series": [
            {"series": name.replace("{", f'{{job="scmptcp",instance="{node}",'), "values": values}
            for name, values in series.items()
            for node in "ab"
        ],
        "promql_expr_test": [
            {
                "expr": f'count(ALERTS{{alertname="Scmptcp{alert}",alertstate="firing"}}) or vector(0)',
                "eval_time": f"{minute}m",
                "exp_samples": [{"labels": "{}", "value": count}],
            }
        ],
    }


def test_each_rule_fires_when_it_should_and_only_then(tmp_path):
    assert re.findall(r"alert: Scmptcp(\w+)", RULES.read_text()) == list(CASES)
    trials = [
        trial(alert, minute, series, count)
        for alert, (minute, bad, good) in CASES.items()
        for series, count in ((bad, 1), (good, 0))
    ]
    (tmp_path / "trials.json").write_text(json.dumps({"rule_files": [str(RULES)], "tests": trials}))
    command = [program("promtool"), "test", "rules", tmp_path / "trials.json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
