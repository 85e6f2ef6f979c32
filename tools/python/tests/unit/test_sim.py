"""The simulator with ideal TCP, from a scenario to its result. Its Java tests cover the hosts and the counters."""

import dataclasses
import functools
import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from pytest import approx

from scmptcp import build, packages, scenario
from scmptcp.__main__ import main
from scmptcp.constellation import generator, sites
from scmptcp.constellation.flight import Flight
from scmptcp.constellation.walker import Walker
from scmptcp.errors import BadInputError
from scmptcp.experiments import generators
from scmptcp.lab.job import POLICIES
from scmptcp.paths import BUILD, ROOT
from scmptcp.sim import command, optimum, runner

pytestmark = pytest.mark.tools

Job = functools.partial(runner.Job, ideal=True)
NOBODY = 65_534
ONE = {"from": ["1"], "to": ["2"]}

# Total and Jain's index by a separate model, in which each address pair has one subflow and the load is known exactly.
SHORTEST = {
    "paper-static-5": (25, 1.00),
    "paper-static-15": (58, 0.80),
    "paper-static-30": (71, 0.71),
    "hotspot-6x6": (50, 0.68),
    "uniform-6x6": (547, 0.71),
}
LBA_MBPS = {"paper-static-5": 25, "paper-static-15": 80, "paper-static-30": 100, "hotspot-6x6": 100, "uniform-6x6": 558}
CROWDED = Flight(Walker(10, 12, 1400, 55, min_elevation_deg=5), tuple(sites.scattered(16, 3)), 80, 25, connections=80)


def lattice(connections, rows=2, cols=2, **keys):
    """Links of 24 Mbit/s and 10 ms, and access links that are no limit."""
    document = {
        "topology": {"lattice": {"rows": rows, "cols": cols, "mbps": 24, "delayMs": 10}},
        "access": {"mbps": 100, "delayMs": 5},
        "maxSubflows": 4,
        "durationS": 12,
        "connections": connections,
        **keys,
    }
    return scenario.parse(json.dumps(document).encode(), "test.json")


def without_agents(played):
    return dataclasses.replace(
        played, connections=tuple(dataclasses.replace(each, agent=False) for each in played.connections)
    )


def failures(*links):
    return [{"a": a, "b": b, "downS": 3, "upS": 6} for a, b in links]


def udp(sender, receiver, mbps, **keys):
    return {"from": sender, "to": receiver, "mbps": mbps, **keys}


def bounded():
    """Small enough for the linear program, and steady in their last thirds."""
    limited = [{**ONE, "demandMbps": 4}, {"from": ["1", "3"], "to": ["2", "2"], "accessMbps": 7}, {**ONE, "count": 2}]
    return {
        "limits": lattice(limited),
        "link down": lattice([ONE, {**ONE, "stopS": 5}], linkFailures=[{"a": "1", "b": "3", "downS": 3}]),
        **{kind: generators.parsed(generators.KINDS[kind](2), kind) for kind in ("paper", "irregular")},
    }


def jobs():
    shared = lattice([{"from": ["1", "1", "1"], "to": ["2"]}, ONE])
    outage = {"a": "1", "b": "2", "downS": 7, "upS": 9}
    chain = [udp("1", "3", 36), udp("1", "2", 12), udp("2", "3", 18)]
    return {
        **{("shortest", name): Job(scenario.load(name), "shortest") for name in SHORTEST},
        **{("lba", name): Job(without_agents(scenario.load(name)), "lba") for name in LBA_MBPS},
        **{("policy", name): Job(lattice([{"from": ["1", "1"], "to": ["4"]}]), name) for name in POLICIES},
        **{("bound", name): Job(each, "shortest", bound=True) for name, each in bounded().items()},
        "changing": Job(
            lattice([ONE, {**ONE, "startS": 10, "demandMbps": 8}], rows=1, linkFailures=[outage]),
            "shortest",
            bound=True,
        ),
        "plug-in": Job(lattice([ONE]), "example.least-delay", plugins=(str(build.policy_example()),)),
        "agent": Job(lattice([ONE]), "lba"),
        "no agent": Job(lattice([{**ONE, "agent": False}]), "lba"),
        "no detour": Job(lattice([ONE]), "lba", settings={"extraHops": 0}),
        "out of scope": Job(lattice([ONE]), "lba", settings={"scopePorts": 80}),
        "overloaded": Job(lattice([ONE, {**ONE, "startS": 2}]), "shortest", settings={"maxFlows": 1}),
        "uncoupled": Job(shared, "shortest"),
        "coupled": Job(shared, "shortest", "coupled"),
        "coupled apart": Job(lattice([ONE]), "lba", "coupled"),
        "demand": Job(lattice([{"from": ["1", "1"], "to": ["2"], "demandMbps": 4}, ONE]), "shortest"),
        "window": Job(lattice([{"from": ["1", "3"], "to": ["2"], "windowKiB": 20}]), "shortest"),
        "udp": Job(lattice([ONE], udpFlows=[udp("1", "2", 20, startS=2, stopS=6)]), "shortest"),
        "udp overload": Job(lattice([ONE], rows=1, cols=3, udpFlows=chain), "shortest"),
        "failure": Job(lattice([ONE], linkFailures=failures("12"), udpFlows=[udp("2", "1", 5)]), "shortest"),
        "partition": Job(lattice([ONE], linkFailures=failures("12", "13"), udpFlows=[udp("2", "1", 5)]), "lba"),
        "cut off": Job(lattice([ONE], rows=1, linkFailures=[{"a": "1", "b": "2", "downS": 3}]), "lba", bound=True),
        "far controller": Job(lattice([ONE], controlDelayMs=400), "lba"),
        "times": Job(lattice([{**ONE, "stopS": 4}, {**ONE, "stopS": 10}, {**ONE, "name": "é😀"}]), "shortest"),
        "adjusted": Job(scenario.load("paper-static-30"), "lba-adjust", seed=1),
        "other seed": Job(scenario.load("paper-static-30"), "lba-adjust", seed=2),
        **{
            ("plan", plan): Job(scenario.load("constellation-3x6"), "utility", plan=plan, bound=True)
            for plan in (True, False)
        },
        "crowded sky": Job(generator.scenario(CROWDED), "lba", seed=3),
    }


@pytest.fixture(scope="module")
def played():
    """One JVM plays them all."""
    named = jobs()
    return dict(zip(named, runner.run(list(named.values())), strict=True))


def rates(result):
    return [each["mbps"] for each in result["connections"]]


def paths(result):
    return ["-".join(each["path"]) for each in result["connections"][0]["subflows"]]


def by_second(result):
    return result["connections"][0]["mbpsBySecond"]


@pytest.mark.parametrize("name", SHORTEST)
def test_agrees_with_a_separate_model(played, name):
    shortest = played["shortest", name]
    assert (shortest["totalMbps"], shortest["jain"]) == approx(SHORTEST[name], rel=0.015)
    # That model routes joins in the order of their SYNs, and the engine in that of their third ACKs. Where joins that
    # open together differ much in their round trips, this costs `lba` about 5%.
    assert played["lba", name]["totalMbps"] == approx(LBA_MBPS[name], rel=0.12 if name == "uniform-6x6" else 0.05)


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_runs(played, policy):
    result = played["policy", policy]
    assert set(paths(result)) <= {"1-2-4", "1-3-4"}
    assert result["totalMbps"] == 24 * len(set(paths(result))) > 0


def test_only_hosts_with_the_agent_open_more_subflows(played):
    assert (paths(played["agent"]), rates(played["agent"])) == (["1-2", "1-3-4-2"], [48])
    assert [(each["mbps"], each["delayMs"]) for each in played["agent"]["connections"][0]["subflows"]] == [
        (24, 20),
        (24, 40),
    ]
    assert paths(played["no agent"]) == ["1-2"]


def test_settings_reach_the_engine(played):
    assert paths(played["no detour"]) == ["1-2"]
    assert (rates(played["out of scope"]), played["out of scope"]["counters"]) == ([24], {})
    assert rates(played["overloaded"]) == [12, 12]
    assert "maxFlows" in played["overloaded"]["warnings"][0]


def test_coupled_connection_is_one_flow_on_a_shared_link_and_fills_separate_ones(played):
    assert rates(played["uncoupled"]) == [18, 6]
    assert rates(played["coupled"]) == [12, 12]
    assert rates(played["coupled apart"]) == [48]


def test_demand_limits_the_connection_and_a_window_each_subflow(played):
    assert rates(played["demand"]) == [4, 20]
    subflows = played["window"]["connections"][0]["subflows"]
    assert [each["mbps"] for each in subflows] == approx([20 * 8.192 / 40, 20 * 8.192 / 60], abs=0.001)


def test_udp_does_not_yield_and_loses_in_proportion(played):
    assert by_second(played["udp"])[1:7] == [24, 4, 4, 4, 4, 24]
    [flow] = played["udp"]["udpFlows"]
    assert (flow["deliveredMbps"], flow["mbpsBySecond"][:7]) == (20, [0, 0, 20, 20, 20, 20, 0])
    # The first link halves 36 and 12. The second gets what is left of the 36, and 18 more.
    assert [each["deliveredMbps"] for each in played["udp overload"]["udpFlows"]] == [12, 6, 12]
    assert (rates(played["udp overload"]), played["udp overload"]["geometricMeanMbps"]) == ([0], 0)


def test_failure_stops_a_subflow_until_it_is_repaired(played):
    result = played["failure"]
    assert 20 < by_second(result)[3] < by_second(result)[4] == 24
    assert (paths(result), result["counters"]["repaired"], result["moves"]) == (["1-3-4-2"], 1, 0)
    assert result["udpFlows"][0]["mbpsBySecond"][4] == 5


def test_partition_carries_nothing_until_it_heals(played):
    assert by_second(played["partition"])[2:6] == [48, 0, 0, 0]
    assert rates(played["partition"]) == [48]
    assert played["partition"]["udpFlows"][0]["mbpsBySecond"][4:8:3] == [0, 5]
    assert (rates(played["cut off"]), paths(played["cut off"])) == ([0], [""])


def test_far_controller_delays_only_the_second_subflow(played):
    far = played["far controller"]
    assert by_second(far)[0] == approx(24, rel=0.15)
    assert (rates(far), far["opens"], played["agent"]["opens"]) == ([48], 1, 0)


def test_figures_are_of_the_last_third(played):
    result = played["times"]
    assert rates(result) == [0, 6, 18]
    assert [result[key] for key in ("totalMbps", "worstMbps", "jain", "geometricMeanMbps")] == [24, 6, 0.8, 10.392]
    assert [(each["name"], len(each["subflows"])) for each in result["connections"]] == [("1", 0), ("2", 0), ("é😀", 1)]


def test_actions_are_counted_over_time(played):
    result = played["adjusted"]
    actions = result["moves"] + result["opens"] + result["closes"]
    settled_s = next(each["byS"] for each in result["adjustments"] if each["count"] == actions)
    assert actions > 0
    assert settled_s - 5 <= result["lastActionS"] < settled_s
    assert played["agent"]["lastActionS"] is None


def test_another_jvm_gives_the_same_result_and_another_seed_does_not(played):
    assert runner.run([jobs()["adjusted"]]) == [played["adjusted"]]
    assert played["other seed"]["connections"] != played["adjusted"]["connections"]


def test_handovers_cut_subflows_only_without_the_plan(played):
    planned, unplanned = played["plan", True], played["plan", False]
    assert (planned["plan"], unplanned["plan"], played["agent"]["plan"]) == (True, False, False)
    assert planned["handovers"] == {**unplanned["handovers"], "subflowsCut": 0}
    assert planned["handovers"]["betweenSwitches"] > 0 < planned["handovers"]["atSites"]
    assert unplanned["handovers"]["subflowsCut"] == sum(each["subflowsCut"] for each in unplanned["connections"]) > 0
    assert [each["longestOutageS"] for each in planned["connections"]] == [0, 0, 0]
    assert played["cut off"]["connections"][0]["longestOutageS"] == approx(9, abs=0.1)


def test_no_handover_is_missed_where_both_ends_of_connections_change_antennas(played):
    result = played["crowded sky"]
    assert result["handovers"] == {"betweenSwitches": 0, "atSites": 33, "subflowsCut": 0}
    assert (result["counters"]["handovers"], result["counters"].get("handoverMissed", 0)) == (33, 0)
    assert {each["longestOutageS"] for each in result["connections"]} == {0}
    assert result["warnings"] == []


@pytest.mark.parametrize("name", bounded())
def test_the_bound_is_just_above_the_optimum(played, name):
    best_mbps = optimum.solve(bounded()[name], ideal=True).geometric_mean_mbps
    assert best_mbps * (1 - 1e-9) <= played["bound", name]["bound"]["geometricMeanMbps"] <= best_mbps * 1.01


def test_the_bound_holds_while_the_network_changes(played):
    # The link is up for three of the last four seconds, and the second connection wants half of 8 on average.
    assert played["changing"]["bound"]["geometricMeanMbps"] == approx((14 * 4) ** 0.5, rel=0.002)
    assert played["cut off"]["bound"]["geometricMeanMbps"] == 0
    moving = played["plan", True]
    assert 0.8 < moving["geometricMeanMbps"] / moving["bound"]["geometricMeanMbps"] <= 1


def test_the_example_plug_in_routes_and_asks_for_a_subflow(played):
    result = played["plug-in"]
    assert (paths(result), rates(result), result["warnings"]) == (["1-2", "1-3-4-2"], [48], [])


def test_a_jar_without_the_policy_is_refused(tmp_path):
    with zipfile.ZipFile(broken := tmp_path / "broken.jar", "w") as jar:
        jar.writestr("META-INF/services/org.scmptcp.api.policy.PolicyPlugin", "no.Such")
    for jar, message in (
        (broken, "no.Such not found"),
        (build.policy_example(), "offers 'a.b'; .* example.least-delay"),
    ):
        with pytest.raises(BadInputError, match=message):
            runner.run([Job(lattice([ONE]), "a.b", plugins=(str(jar),))])


def test_text_of_a_constellation_has_handovers_and_the_bound(capsys):
    assert main(["sim", "constellation-3x6", "--no-plan"]) == 0
    out, err = capsys.readouterr()
    assert "Handovers without the plan: " in out
    assert "optimum" not in out + err and "% of the bound: " in out


def test_text_gives_the_share_of_the_optimum(capsys):
    assert main(["sim", "paper-static-15", "--policy", "shortest", "--ideal"]) == 0
    assert "That is 72% of the optimum's total of 80.00 Mbit/s." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--policy", "best"], 'no policy is named "best"'),
        (["--policy", "a.b"], "--plugin: give the jar that has the policy"),
        (["--policy", "a.b", "--plugin", __file__], "test_sim.py is no jar"),
        (["--sharing", "fair"], "--sharing: expected subflow or coupled"),
        (["--seed", "-1"], "--seed: expected a number from 0"),
        (["--poll-ms", "0"], "--poll-ms: expected a number from 100"),
        (["--set", "extraHops"], "--set: expected NAME=VALUE"),
        (["--set", "policy=lba"], "chosen with --policy"),
        (["--set", "extraHops=99"], "extraHops: '99' is not a whole number"),
        (["--set", "hops=1"], "no setting is named 'hops'; there are policy, "),
    ],
)
def test_bad_option_is_named(capsys, arguments, message):
    assert main(["sim", "paper-static-5", "--json", *arguments]) == 2
    assert message in json.loads(capsys.readouterr().out)["error"]


@pytest.mark.parametrize(
    ("count", "duration_s", "message"), [(50_001, 1, "100,002 host interfaces"), (200, 86_400, "17,280,000 seconds")]
)
def test_scenario_beyond_the_limits_is_refused(count, duration_s, message):
    with pytest.raises(BadInputError, match=f"test.json: {message}"):
        runner.run([Job(lattice([{**ONE, "count": count}], durationS=duration_s), "lba")])


def test_user_without_root_can_run_a_checkout_that_root_has_built():
    packages.require(command.PACKAGES)
    jars = runner.ensure_built()
    as_nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    # Suites that run meanwhile add and remove files in Python's caches.
    ignored = shutil.ignore_patterns("target", "test*", ".*", "__pycache__")
    # A copy, since the checkout may lie in a folder that only its owner can enter.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in (ROOT / "tools", ROOT / "scmptcp-app/api", ROOT / "scmptcp-app/engine", jars):
            shutil.copytree(part, copy / part.relative_to(ROOT), ignore=ignored)
        shutil.copy(ROOT / "pom.xml", copy)
        (copy / "build/stamps").mkdir()
        for stamp in BUILD.glob("stamps/the-simulator*"):
            shutil.copy(stamp, copy / "build/stamps")
        subprocess.run(["chmod", "-R", "a+rX", copy], check=True)
        arguments = [copy / "tools/scmptcp", "sim", "paper-static-5", "--ideal", "--json"]
        done = subprocess.run(arguments, cwd="/", capture_output=True, check=False, timeout=600, **as_nobody)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["totalMbps"] == 25
    assert result["optimum"]["totalMbps"] == approx(25, abs=0.01)


def test_what_the_controller_exports_is_played():
    """The bundle's WritersTest holds the export to this file. UDP takes 5 of the link's 20 Mbit/s."""
    exported = scenario.load(str(ROOT / "scmptcp-app/onos/src/test/resources/exported-scenario.json"))
    [result] = runner.run([Job(exported, "utility")])
    assert [each["mbps"] for each in result["connections"]] == approx([15, 2], rel=0.02)
