"""The example of a plug-in, as an ONOS application of its own."""

import pytest
from support.system import await_paths, connect, finish, progress, until

from scmptcp import build
from scmptcp.errors import LauncherError
from scmptcp.scenario import Link

NAME, APPLICATION = "example.least-delay", "applications/org.example.policy"


def test_a_policy_comes_and_goes_with_its_application(make_network):
    # The direct link has the fewest hops, and the most delay.
    network = make_network([Link("1", "4", 2, 30), Link("1", "2", 2, 2), Link("2", "4", 2, 2)])
    controller = network.controller

    def warnings():
        return [each["kind"] for each in controller.ask("GET", "status")["problems"] if "plugin" in each["kind"]]

    with pytest.raises(LauncherError, match="no plug-in offers"):
        controller.ask("PATCH", "settings", {"policy": NAME})
    # ONOS's own configuration may name it first, as at a start.
    controller.configure(policy=NAME)
    assert warnings() == ["pluginMissing"]

    controller.onos.install(build.policy_example().with_suffix(".oar"))
    try:
        until("the plug-in", lambda: not warnings())
        assert [each["name"] for each in controller.ask("GET", "policies")["policies"] if each["selected"]] == [NAME]
        assert "The quickest path" in controller.onos.cli("scmptcp:policies")
        transfer = connect(network, mbps=10)
        await_paths(network, "124", "14")
        [connection] = controller.connections()
        assert f"Chosen by the policy {NAME}" in controller.onos.cli(f"scmptcp:explain {connection['id']}")
        assert "A plug-in is not asked" in controller.onos.cli(f"scmptcp:whatif --fail {network.fabric.device_id('2')}")
    finally:
        # If it were uninstalled while active, ONOS would never again deactivate the application that it requires.
        controller.onos.rest("DELETE", f"{APPLICATION}/active")
    until("the plug-in to go", lambda: warnings() == ["pluginMissing"])
    controller.onos.rest("DELETE", APPLICATION)
    progress(transfer)
    finish(transfer)
