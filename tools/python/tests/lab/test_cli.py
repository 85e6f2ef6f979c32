"""Every Karaf command, on real traffic. test_live_control.py has open and close."""

import json
import os
import subprocess
from unittest.mock import ANY

import pytest
from support.plans import Plans
from support.system import await_paths, command, connect, diamond, finish, progress, subflows, until

from scmptcp.errors import LauncherError
from scmptcp.lab.sockets import Subflow
from scmptcp.lab.tracing import Tracer

COMMANDS = (
    "audit bottlenecks class classes close connections drain drains events explain flows handovers links observation"
    " open pin pins plan policies reroute restore scenario set settings status subflows unpin whatif"
)


class Cli:
    def __init__(self, network):
        self.network = network
        self.ids = {name: network.fabric.device_id(name) for name in network.fabric.switches}

    def text(self, line):
        return self.network.controller.onos.cli(f"scmptcp:{line}")

    def json(self, line):
        verb, _, rest = line.partition(" ")
        return json.loads(self.text(f"{verb} -j {rest}"))

    def refused(self, line, message):
        with pytest.raises(LauncherError, match=message):
            self.text(line)

    def path(self, names):
        return " ".join(self.ids[name] for name in names)

    def real_paths(self):
        """Those of the client's subflows, by the rules in the switches."""
        client, trace = self.network.hosts["client"], Tracer(self.network).trace
        flows = (Subflow(one["src"], one["srcPort"], one["dst"], one["dstPort"]) for one in subflows(self.network))
        return ["".join(hop.switch for hop in trace(client, flow)) for flow in flows]


def type_at_a_terminal(onos, *exchanges):
    """Types each text, and waits for its answer."""
    shell = onos._shell
    with subprocess.Popen(
        shell._ssh("RequestTTY=force"),
        cwd=shell._etc,
        env={**os.environ, "TERM": "xterm"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    ) as ssh:
        os.set_blocking(ssh.stdout.fileno(), False)
        shown = bytearray()
        try:
            for keys, answer in exchanges:
                shown.clear()
                ssh.stdin.write(keys.encode())
                until(f"'{answer}'", lambda a=answer: shown.extend(ssh.stdout.read() or b"") or a.encode() in shown)
        finally:
            print(shown)
            ssh.terminate()


@pytest.fixture
def running(make_network):
    """One subflow that fills the way from 1 by 2 to 4."""
    network = make_network(diamond())
    network.controller.configure(policy="shortest")
    transfer = connect(network, mbps=10)
    progress(transfer)
    await_paths(network, "124")
    cli = Cli(network)
    [subflow] = cli.json("subflows")["subflows"]
    yield network, cli, subflow
    finish(transfer)


def test_looking(running):
    network, cli, subflow = running
    connection, port = subflow["connection"], subflow["srcPort"]
    ends = f"{subflow['src']}:{port} {subflow['dst']}:{subflow['dstPort']}"

    def on_bottlenecks():
        return {each["srcPort"] for link in cli.json("bottlenecks -b")["bottlenecks"] for each in link["subflows"]}

    assert until("a bottleneck with its subflow", on_bottlenecks) == {port}
    until("the same as text", lambda: connection in cli.text("bottlenecks"))
    assert "health=ok, mode=active" in cli.text("status")
    assert f":{port} > " in cli.text(f"subflows -s rate -r --state active {connection}")
    assert connection in cli.text(f"connections -w {cli.ids['2']} -p {port}")
    assert cli.json(f"connections -w {cli.ids['3']}")["connections"] == []
    assert cli.text(f"connections -w {cli.ids['3']}").strip() == "Nothing matches."

    links = cli.json(f"links -s rate -w {cli.ids['1']}")["links"]
    assert len(links) == 4 and links[0]["dst"].startswith(cli.ids["2"])
    assert "host-" in cli.text("links -a")
    assert [each["kind"] for each in cli.json(f"events -c {connection} -k connectionOpened")["events"]] == [
        "connectionOpened"
    ]
    for words in (connection, f"{connection} {port}", ends):
        [flow] = cli.json(f"explain {words}")["flows"]
        assert flow["alternatives"][0]["path"] == cli.path("134").split()
    assert "Mbit/s to be had" in cli.text(f"explain {connection}")
    until("a sample of the subflow", lambda: f":{port} " in cli.text("observation"))
    assert cli.json("observation")["countedBps"] > 0

    assert "1 would move" in (text := cli.text(f"whatif --drain {cli.ids['2']}")) and connection in text
    assert cli.json(f"whatif -f {cli.ids['2']} -f {cli.ids['3']}")["cutOff"] == 1
    assert [each["name"] for each in json.loads(cli.text("scenario"))["connections"]] == [connection]
    cli.refused("whatif --policy best", "policy: ")

    cli.refused("explain 0badc0de", "connection: ")
    cli.refused("subflows --state lost", "state: 'lost' is not one of")
    cli.refused("links -s colour", "sort: ")
    cli.refused(f"open -n 99 {connection} {port}", "count: ")
    cli.refused(f"close -j {connection} first", '"field":"srcPort"')
    cli.refused(f"reroute {connection} {port} {cli.path('124')}", "nothing to do")
    assert network.controller.status()["counters"]["toldToOpen"] == 0
    until("the bottleneck to have lasted", lambda: "bottleneckBegan" in cli.text("events -s info"))


def test_acting(running, tmp_path):
    network, cli, subflow = running
    named = f"{subflow['connection']} {subflow['srcPort']}"

    cli.refused(f"pin {named} {cli.path('14')}", "path: no working link")
    assert cli.text("pins").strip() == "No pins."
    assert cli.json(f"pin {named} {cli.path('134')}")["path"] == cli.path("134").split()
    until("the pin to hold", lambda: "held" in cli.text("pins"))
    assert cli.real_paths() == ["134"]
    cli.refused(f"reroute {named}", "pinned")
    assert cli.json(f"unpin {named}") == {}
    assert cli.json("pins")["pins"] == []

    assert "draining" in cli.text(f"drain {cli.ids['3']}")
    until("the switch to be empty", lambda: cli.json("drains")["drains"][0]["state"] == "empty")
    assert cli.real_paths() == ["124"]
    cli.text(f"restore {cli.ids['3']}")
    assert cli.text("drains").strip() == "No drains."
    command(network, "reroute", subflow["srcPort"], cli.path("134"))
    await_paths(network, "134")

    cli.refused("set policy lba bottleneckLoss 7", "bottleneckLoss: ")
    cli.refused("set policy", "policy: a value must follow")
    assert cli.json("status")["policy"] == "shortest"
    assert cli.text("set policy lba bottleneckLoss 0.05").split() == ["policy=lba", "bottleneckLoss=0.05"]
    cli.text("set -d bottleneckLoss")
    assert cli.json("settings bottleneckLoss")["settings"][0]["value"] == "0.02"
    assert " lba " in cli.text("settings")
    use_a_plan(cli, tmp_path / "plan.json")
    use_classes(cli, tmp_path / "classes.json")


def use_classes(cli, file):
    file.write_text(json.dumps({"classes": [{"name": "rest", "weight": 0.5}]}))
    assert "weight 0.5" in cli.text(f"classes --load {file}")
    assert "class=rest" in cli.text("connections")
    calls, _ = cli.json("class --ports 7,5060-5061 --ports 9 --dscp EF --low-delay --before rest calls")["classes"]
    assert (calls["ports"], calls["dscp"], calls["lowDelay"]) == (["7", "5060-5061", "9"], [46], True)
    cli.refused("class --prefixes 10.0.0.0/33 --exclude calls", "prefixes: '10.0.0.0/33'")
    cli.refused("class calls", "give --weight")
    assert cli.json("class --remove rest")["classes"] == [calls]
    assert cli.text("classes --clear").strip() == "No traffic classes."


def use_a_plan(cli, file):
    plans = Plans(cli.network)
    link = plans.link("1", "3", -60, 3600)
    assert cli.text("plan").strip() == cli.text("handovers").strip() == "No contact plan."
    cli.refused(f"plan --load {file}", "load: ONOS sees no file")
    antennas = [plans.access(f"02:ff:00:00:00:0{at}", at, "london", 0, to_s) for at, to_s in (("1", 600), ("2", 7200))]
    file.write_text(json.dumps(plans.plan(link, *antennas)))
    assert "state=inForce" in cli.text(f"plan --load {file}")
    file.write_text(json.dumps(plans.plan(link, link)))
    cli.refused(f"plan -l {file}", r"contacts\[1]: its window overlaps")
    assert cli.json("plan")["plan"]["contacts"] == 3

    first, second = ([cell.strip() for cell in row.split("|")] for row in cli.text("handovers").splitlines()[2:])
    assert first[0].startswith("0:0") and first[2:4] == [f"london at {cli.ids['1']}", cli.ids["2"]]
    assert second[1:] == [link["to"], f"{link['a']}-{link['b']}", "-", ANY, "scheduled"]
    assert [each["endsAtMs"] for each in cli.json("handovers -n 1")["handovers"]] == [plans.ms(600)]
    cli.refused("handovers -n 0", "limit: ")
    assert cli.json("plan --clear")["plan"] is None

    draft = cli.network.controller.onos._root / "config/scmptcp-plan.json.new"
    draft.mkdir()
    file.write_text(json.dumps(plans.plan(link)))
    cli.refused(f"plan -j -l {file}", '"error":"unavailable".*cannot be written')
    draft.rmdir()


def test_help_and_completion(running):
    network, cli, subflow = running
    onos, connection = network.controller.onos, subflow["connection"]
    listed = [line.split()[0] for line in onos.cli("help").splitlines() if line.startswith("scmptcp:")]
    assert listed == [f"scmptcp:{name}" for name in COMMANDS.split()]
    assert "--sort" in cli.text("subflows --help")

    type_at_a_terminal(
        onos,
        ("", "> "),
        ("scmptcp:explain \t", connection),
        ("\t", str(subflow["srcPort"])),
        ("\r", "to be had"),
        (f"scmptcp:reroute {connection} {subflow['srcPort']} o\t", "f:0000"),
        ("\x03", "> "),
        ("scmptcp:plan --cl\t", "ear"),
        ("\r", "No contact plan."),
        ("scmptcp:set policy k-\t", "shortest"),
        ("\r", "policy=k-shortest"),
    )
