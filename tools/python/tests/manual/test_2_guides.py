"""The guides' commands, as their pages give them. Where an answer's numbers matter, they are checked here."""

import contextlib

import pytest
from support.system import await_paths, diamond, finish, progress, subflows, until

from scmptcp.errors import LauncherError
from scmptcp.onos.instance import APPLICATION

GUIDE, INTERFACES = "operating.md", "interfaces.md"


@pytest.mark.parametrize("page", ["hosts.md", "experiments.md"])
def test_guides_that_need_no_controller(reader, page):
    reader.follow(page)


@pytest.fixture
def network(lab_logs, shared_controller):
    """The controller is not reset afterwards, since the guide ends by uninstalling the application."""
    # Imported late, as in lab_fixtures.
    from scmptcp.lab.network import Network

    # The process's first switches get the ids of the guide's examples, in this order.
    with Network(diamond(10), shared_controller, switches=list("1234"), log_dir=lab_logs) as built:
        yield built


def test_operators_guide_from_installing_to_removing(reader, network):
    controller, onos = network.controller, network.controller.onos
    client, server = network.add_host("client", ["1"]), network.add_host("server", ["4"])
    ids = {name: network.fabric.device_id(name) for name in network.fabric.switches}
    onos.rest("POST", "network/configuration", {"devices": {ids[n]: {"basic": {"name": f"s{n}"}} for n in ids}})
    onos.rest("DELETE", "network/configuration/ports")
    network.set_sflow(on=False)
    onos.rest("DELETE", f"applications/{APPLICATION}")
    reader.shell = onos.cli
    reader.own_words = {"192.0.2.10": "127.0.0.1", "eth0": "lo", "br0": network.bridge("1")}

    def first_link():
        return next(each for each in onos.ask("GET", "links")["links"] if each["src"] == f"{ids['1']}/1")

    def has_capacity():
        # REST comes up a moment after the shell's commands.
        with contextlib.suppress(LauncherError):
            return first_link()["capacityBps"] == 25e6

    reader.follow(GUIDE, "Install")
    reader.follow(GUIDE, "Go live")
    until("the link's capacity", has_capacity)

    controller.configure(policy="shortest")
    # The mode is active before the switches have the rules that copy a handshake.
    controller.await_status("it to watch", intercepting=True, plainRulesPending=0)
    transfer = network.start_transfer(client, server)
    # The guide has given the other way a longer delay.
    await_paths(network, "134")
    [subflow] = subflows(network)
    reader.own_words |= {"CONNECTION": subflow["connection"], "PORT": str(subflow["srcPort"])}
    assert f":{subflow['srcPort']} > " in reader.follow(GUIDE, "Everyday tasks")
    # The pin took it to the other way, so only the drain can have brought it back.
    await_paths(network, "134")
    progress(transfer)

    assert first_link()["source"] != "sflow"
    reader.follow(GUIDE, "sFlow")
    until("sFlow to measure the link", lambda: first_link()["source"] == "sflow")
    assert subflow["connection"] in reader.follow(INTERFACES, "REST")
    assert controller.status()["policy"] == "lba"
    finish(transfer)

    reader.follow(INTERFACES, "Contact plans")
    assert "london" in reader.follow(GUIDE, "Contact plans")

    def our_rules():
        return [each for each in onos.rest("GET", "flows")["flows"] if each["appId"].startswith(APPLICATION)]

    assert our_rules()
    reader.follow(GUIDE, "Upgrade or remove")
    until("our rules to go", lambda: not our_rules())
    assert APPLICATION not in [each["name"] for each in onos.rest("GET", "applications")["applications"]]
    assert reader.skipped() == []
