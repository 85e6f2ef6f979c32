"""How the lab makes up a connection's fixed number of subflows."""

from types import SimpleNamespace

import pytest

from scmptcp.errors import LauncherError
from scmptcp.lab import extra_subflows
from scmptcp.scenario import Connection

TWO_PAIRS = Connection("A", ("1", "2"), ("3",), 0, 60, 10, subflows=5)


class Sender:
    done, fell_back, client_token = False, False, "t"

    def __init__(self, *ports):
        self.ports = list(ports)

    def subflows(self):
        return [SimpleNamespace(src_port=port) for port in self.ports]


@pytest.fixture(autouse=True)
def _no_pacing(monkeypatch):
    monkeypatch.setattr(extra_subflows, "_INTERVAL_S", 0)


def test_once_every_pair_has_a_subflow_each_in_turn_is_asked_for_one_more():
    asked, sender = [], Sender()
    controller = SimpleNamespace(ask=lambda _method, path, _body: asked.append(path))
    extras = extra_subflows.ExtraSubflows(controller, [TWO_PAIRS], [sender])
    for port in range(1, 7):
        sender.ports.append(port)
        extras.play()
        extras.play()
    assert asked == [f"connections/t/subflows/{port}/open" for port in (1, 2, 1)]


def test_a_controller_that_goes_on_refusing_fails_the_run():
    def refuse(*_):
        raise LauncherError("no")

    extras = extra_subflows.ExtraSubflows(SimpleNamespace(ask=refuse), [TWO_PAIRS], [Sender(1, 2)])
    extras.play()
    with pytest.raises(LauncherError):
        for _ in range(100):
            extras.play()
