"""The stand-in switches under the real ONOS: handshakes, counters, planned handovers and FINs.

They have a suite, and so an ONOS, of their own: their ids are a plan's, and ONOS remembers the ports
of a lab's switches.
"""

import json

import pytest

from scmptcp import scenario
from scmptcp.lab.stand_ins import StandIns
from scmptcp.sim import runner
from scmptcp.waiting import wait_for

CONNECTIONS, MBPS = 20, 2
LINK_ENDS_S, NEXT_ANTENNA_S, ANTENNA_ENDS_S, STOP_S, DURATION_S = 8, 15, 23, 26, 45
RING = [("1", "2"), ("2", "3"), ("3", "4"), ("4", "5"), ("5", "1")]
SKY = {
    "durationS": DURATION_S,
    "maxSubflows": 2,
    "access": {"mbps": 1000, "delayMs": 1},
    "topology": {"links": [{"a": a, "b": b, "mbps": 1000, "delayMs": 5} for a, b in RING]},
    "contacts": [{"a": "1", "b": "2", "fromS": 0, "toS": LINK_ENDS_S}],
    "sites": [
        {
            "name": "west",
            "mbps": 1000,
            "antennas": [
                [{"switch": "1", "fromS": 0, "toS": ANTENNA_ENDS_S}],
                [{"switch": "5", "fromS": NEXT_ANTENNA_S, "toS": DURATION_S}],
            ],
        },
        {"name": "east", "mbps": 1000, "antennas": [[{"switch": "3", "fromS": 0, "toS": DURATION_S}]]},
    ],
    "connections": [{"from": "west", "to": "east", "count": CONNECTIONS, "demandMbps": MBPS, "stopS": STOP_S}],
}


def test_connections_are_steered_measured_handed_over_and_closed(controller, lab_logs):
    errors = controller.onos.log_errors()
    # The subflows begin on the link that ends, and no policy asks for more of them.
    controller.configure(policy="shortest", planHorizonS=0)
    played = scenario.parse(json.dumps(SKY).encode(), "sky")
    with StandIns(played, controller, runner.ensure_built(), lab_logs) as stand_ins:

        def sees(what, **wanted):
            wait_for(what, lambda: wanted.items() <= stand_ins.report().items(), DURATION_S)

        def measured():
            rates = [each["rateBps"] or 0 for each in controller.ask("GET", "subflows")["subflows"]]
            return rates == pytest.approx([MBPS * 1e6] * CONNECTIONS, rel=0.1)

        stand_ins.await_links(60)
        stand_ins.await_hosts(60)
        stand_ins.start()
        sees("the first subflows", steeredSubflows=CONNECTIONS, flowRules=4 * CONNECTIONS)
        wait_for("their rates", measured, NEXT_ANTENNA_S, 0.5)
        sees("the way round the ring", steeredSubflows=CONNECTIONS, meanHops=3)
        sees("the next antenna alone", steeredSubflows=CONNECTIONS, meanHops=2, handshakes=2 * CONNECTIONS)
        sees("the FINs to remove the rules", connections=0, flowRules=0)
        seen, counters = stand_ins.report(), controller.status()["counters"]
        controller.stop_application()
        # The stand-ins end without closing their connections, which ONOS logs as errors.
        assert controller.onos.log_errors() == errors

    assert (counters["connections"], counters["joins"], counters["handoverMissed"]) == (CONNECTIONS, CONNECTIONS, 0)
    assert not any(seen[name] for name in ("cut", "loops", "altered", "refusals", "disconnects")), seen
