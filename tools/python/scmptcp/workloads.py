"""Flows that arrive at random. Stored scenarios depend on every draw here: change none."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scmptcp.demands import Gravity
from scmptcp.dice import Dice
from scmptcp.errors import BadInputError
from scmptcp.flow_sizes import Sizes
from scmptcp.scenario_connections import MAX_CONNECTIONS, Connection


@dataclass(frozen=True)
class Place:
    """A site, or else a host that flows share."""

    switches: tuple[str, ...]
    site: str | None
    host: str | None
    population: float


@dataclass(frozen=True)
class Workload:
    """A Poisson process of flows, from the start of `like` until `until_s`."""

    name: str
    like: Connection
    """What its flows have in common."""
    places: tuple[Place, ...]
    """Each flow's ends are drawn from these. Without any, they are those of `like`."""
    flows_per_s: float
    until_s: float
    sizes: Sizes
    seed: int

    def arrivals(self, seed: int) -> Iterator[Connection]:
        # With dice of their own, the times stay as they are when the sizes or the places change.
        times, sizes, ends = (
            Dice(f"workload:{part}:{self.seed}:{seed}:{self.name}") for part in ("at", "size", "ends")
        )
        gravity = Gravity([each.population for each in self.places]) if self.places else None
        time_s = self.like.start_s
        for number in itertools.count(1):
            time_s -= math.log1p(-times.fraction()) / self.flows_per_s
            if (start_s := round(time_s, 6)) >= self.until_s:
                return
            size_bytes = self.sizes.quantile(sizes.fraction())
            flow = replace(self.like, name=f"{self.name}-{number}", start_s=start_s, size_bytes=size_bytes)
            yield _between(flow, *(self.places[index] for index in gravity.draw(ends))) if gravity else flow


def _between(flow: Connection, sender: Place, receiver: Place) -> Connection:
    return replace(
        flow,
        sender=sender.switches,
        receiver=receiver.switches,
        sender_site=sender.site,
        receiver_site=receiver.site,
        sender_host=sender.host,
        receiver_host=receiver.host,
    )


def with_arrivals(
    written: Sequence[Connection], workloads: Sequence[Workload], seed: int, file: str
) -> tuple[Connection, ...]:
    """The written connections, and then the workloads' flows in the order of arrival."""
    room = MAX_CONNECTIONS - len(written)
    expected = sum(each.flows_per_s * (each.until_s - each.like.start_s) for each in workloads)
    arrivals = (flow for each in workloads for flow in each.arrivals(seed))
    if expected > room or len(flows := list(itertools.islice(arrivals, room + 1))) > room:
        raise BadInputError(
            f"{file}: workloads: about {expected:,.0f} flows make more than the limit of {MAX_CONNECTIONS:,}"
            " connections; lower their rate, or shorten the run"
        )
    if not written and not flows:
        raise BadInputError(
            f"{file}: workloads: no flow arrives, where {expected:.2g} do on average; raise their rate, or lengthen"
            " the run"
        )
    return (*written, *sorted(flows, key=lambda flow: flow.start_s))
