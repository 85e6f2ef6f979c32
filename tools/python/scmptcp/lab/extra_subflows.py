"""Gives connections the number of subflows that their scenario fixes, whatever the policy."""

import time
from collections import Counter
from collections.abc import Sequence

from scmptcp.errors import LauncherError
from scmptcp.lab.controller import Controller
from scmptcp.lab.flows import Flow
from scmptcp.lab.traffic import Transfer
from scmptcp.scenario import Connection

_INTERVAL_S = 0.5
_MAX_REFUSALS = 20


class ExtraSubflows:
    """By itself a host opens one subflow for each pair of addresses, so the lab asks for more as an operator would.

    It asks for one at a time, on each pair in turn, and the policy routes it as any other.
    """

    def __init__(
        self, controller: Controller, connections: Sequence[Connection], transfers: Sequence[Transfer | Flow]
    ) -> None:
        self._controller = controller
        self._wanting = {
            transfer: each for each, transfer in zip(connections, transfers, strict=True) if each.subflows > 1
        }
        self._asked_with: dict[Transfer | Flow, int] = {}
        """How many subflows a transfer had when it was last asked for another."""
        self._refusals: Counter[Transfer | Flow] = Counter()
        self._due = 0.0

    def play(self) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _INTERVAL_S
        for transfer, connection in list(self._wanting.items()):
            live = transfer.subflows()
            pairs = len(connection.sender) * len(connection.receiver) or 1
            if transfer.done or transfer.fell_back or len(live) >= connection.subflows:
                del self._wanting[transfer]
            elif len(live) >= pairs and self._asked_with.get(transfer) != len(live):
                self._ask(transfer, live[len(live) % pairs].src_port, len(live))

    def _ask(self, transfer: Transfer | Flow, like_port: int, has: int) -> None:
        path = f"connections/{transfer.client_token}/subflows/{like_port}/open"
        try:
            self._controller.ask("POST", path, {"count": 1})
        except LauncherError:
            # The controller may not have seen that subflow yet. If it goes on refusing, the run would be unfair.
            self._refusals[transfer] += 1
            if self._refusals[transfer] > _MAX_REFUSALS:
                raise
        else:
            self._asked_with[transfer] = has
