"""A scenario that plays a part of a schedule. Every node is a switch."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scmptcp.contacts import pairing, traffic
from scmptcp.contacts.schedule import instant
from scmptcp.errors import BadInputError
from scmptcp.lab import sizing
from scmptcp.scenario import DURATION_S_RANGE, Contact
from scmptcp.scenario_topology import MBPS_RANGE, rates_json

DEFAULT_MOST_S = sizing.MAX_DURATION_S
_ACCESS_DELAY_MS = 0.1


@dataclass(frozen=True)
class Choices:
    """Each is an option of the command."""

    skip_s: float | None
    duration_s: float | None
    speedup: float
    link_mbps: float | None
    link_delay_ms: float
    rate_factor: float
    connect: Sequence[Sequence[str]]
    connections: int
    max_subflows: int
    seed: int


def _mbps(given: float | None, contact: pairing.Contact, choices: Choices) -> float:
    if given is None:
        if choices.link_mbps is None:
            raise BadInputError(
                f"{contact.place}: this link has no bandwidth, in one direction or both; give the scenario one with"
                " --link-mbps, or use --plan-only"
            )
        return choices.link_mbps
    if not MBPS_RANGE[0] <= (mbps := round(given * choices.rate_factor, 9)) <= MBPS_RANGE[1]:
        raise BadInputError(
            f"{contact.place}: this link's {mbps:.10g} Mbit/s is outside a scenario's {MBPS_RANGE[0]:g} to"
            f" {MBPS_RANGE[1]:,} Mbit/s; multiply all rates with --rate-factor, or use --plan-only"
        )
    return mbps


def _played(contacts: Sequence[pairing.Contact], zero_ms: int, duration_s: float, choices: Choices) -> list[Contact]:
    played = []
    for each in contacts:
        from_s, to_s = ((time_ms - zero_ms) / 1000 / choices.speedup for time_ms in (each.from_ms, each.to_ms))
        if (from_s := round(max(0, from_s), 3)) < (to_s := round(min(duration_s, to_s), 3)):
            there, back = (_mbps(way.mbps, each, choices) for way in (each.there, each.back))
            delay_ms = choices.link_delay_ms if (given_ms := each.delay_ms()) is None else given_ms
            played.append(Contact(each.a, each.b, from_s, to_s, there, delay_ms, back))
    return played


def _zero_ms(contacts: Sequence[pairing.Contact], origin_ms: int, choices: Choices) -> int:
    """A run that would have no contact begins with the first."""
    if choices.skip_s is not None:
        return origin_ms + round(1000 * choices.skip_s)
    first_ms = min(each.from_ms for each in contacts)
    reach_ms = 1000 * (choices.duration_s or DEFAULT_MOST_S) * choices.speedup
    return origin_ms if first_ms - origin_ms < reach_ms else first_ms


def _network(played: Sequence[Contact], duration_s: float) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The links and their contacts. A link has its greatest rates, from which the lab sizes its queues."""
    links, contacts = [], []
    for (a, b), group in itertools.groupby(played, key=lambda each: (each.a, each.b)):
        own = list(group)
        there, back = map(max, zip(*(each.rates() for each in own), strict=True))
        links.append({"a": a, "b": b, **rates_json((there, back)), "delayMs": own[0].delay_ms})
        if (own[0].from_s, own[0].to_s) != (0, duration_s):
            contacts += [
                {"a": a, "b": b, "fromS": each.from_s, "toS": each.to_s}
                | rates_json(each.rates())
                | {"delayMs": each.delay_ms}
                for each in own
            ]
    return links, contacts


def document(contacts: Sequence[pairing.Contact], origin_ms: int, choices: Choices, notes: list[str]) -> dict[str, Any]:
    zero_ms = _zero_ms(contacts, origin_ms, choices)
    duration_s = round(choices.duration_s or DEFAULT_MOST_S, 3)
    left_s = (max(each.to_ms for each in contacts) - zero_ms) / 1000
    if not (played := _played(contacts, zero_ms, duration_s, choices)):
        raise BadInputError(
            f"no link is up in the run, which begins at {instant(zero_ms)}; change --skip-s, --speedup or --duration-s"
        )
    if choices.duration_s is None:
        duration_s = max(DURATION_S_RANGE[0], *(each.to_s for each in played))
    played_s = duration_s * choices.speedup
    notes.append(
        f"The scenario plays {played_s:,.10g} s of the schedule, from {instant(zero_ms)}, in {duration_s:,g} s."
    )
    if left_s - played_s > choices.speedup / 1000:
        notes.append(f"It leaves out {left_s - played_s:,.0f} s after that: see --skip-s, --duration-s and --speedup.")
    links, windows = _network(played, duration_s)
    mbps_at = Counter[str]()
    for link in links:
        mbps_at.update(dict.fromkeys((link["a"], link["b"]), int(max(link["mbps"], link.get("backMbps", 0))) + 1))
    return {
        "topology": {"links": links},
        # Hosts are not to be the limit.
        "access": {"mbps": min(MBPS_RANGE[1], max(mbps_at.values())), "delayMs": _ACCESS_DELAY_MS},
        "maxSubflows": choices.max_subflows,
        "durationS": duration_s,
        "connections": traffic.connections(
            played, duration_s, choices.connect, choices.connections, choices.seed, notes
        ),
        "contacts": windows,
    }
