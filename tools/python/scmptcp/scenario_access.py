"""A scenario's access links: their figures, and the traces that they may follow."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scmptcp import link_traces
from scmptcp.errors import BadInputError
from scmptcp.link_traces import Trace, Variation
from scmptcp.scenario_json import Value, quote
from scmptcp.scenario_topology import DELAY_MS_RANGE, MAX_SEED, Rates, read_rates

_ENDS = ("both", "senders", "receivers")
_VARYING_KEYS = ("rateTrace", "upRateTrace", "delayTrace", "jitterMs")
_NEEDS = {"delayStepMs": ("delayTrace",), "seed": ("jitterMs",), "variesAt": _VARYING_KEYS}


@dataclass(frozen=True)
class Replay:
    """What the lab plays on the access links of connections. Everything else goes by their means."""

    variation: Variation
    ends: str
    seed: int


def read(value: Value) -> tuple[Rates, float, Replay | None]:
    """Returns the rates, the delay and what varies. A figure that is not given is the mean of its trace."""
    fields = value.fields([], ["mbps", "upMbps", "delayMs", *_VARYING_KEYS, *_NEEDS])
    for key, trace in (("mbps", "rateTrace"), ("delayMs", "delayTrace")):
        if key not in fields and trace not in fields:
            value.refuse(f"the key {quote(key)} is missing")
    for key, needs in _NEEDS.items():
        if key in fields and fields.keys().isdisjoint(needs):
            fields[key].refuse(f"it has no effect without {' or '.join(map(quote, needs))}")
    rate, up_rate = (_trace(fields.get(key), link_traces.read_rate) for key in ("rateTrace", "upRateTrace"))
    delay = _trace(fields.get("delayTrace"), link_traces.read_delay)

    down_mbps, up_mbps = read_rates(fields, "mbps", "upMbps", (rate.mean, rate.mean) if rate else (0, 0))
    if up_rate and "upMbps" not in fields:
        up_mbps = up_rate.mean
    delay_ms = delay.mean if delay and "delayMs" not in fields else fields["delayMs"].number(*DELAY_MS_RANGE)
    if fields.keys().isdisjoint(_VARYING_KEYS):
        return (down_mbps, up_mbps), delay_ms, None

    step = fields.get("delayStepMs")
    step_ms = step.number(*link_traces.STEP_MS_RANGE) if step else link_traces.DEFAULT_STEP_MS
    jitter_ms = fields["jitterMs"].number(*DELAY_MS_RANGE) if "jitterMs" in fields else 0
    if jitter_ms > delay_ms:
        fields["jitterMs"].refuse(f"a delay of {delay_ms:.4g} ms cannot vary by {jitter_ms:g} ms each way")
    ends = fields["variesAt"].name() if "variesAt" in fields else _ENDS[0]
    if ends not in _ENDS:
        fields["variesAt"].refuse(f"expected {' or '.join(map(quote, _ENDS))}, found {quote(ends)}")
    seed = fields["seed"].integer(0, MAX_SEED) if "seed" in fields else 1
    return (down_mbps, up_mbps), delay_ms, Replay(Variation(rate, up_rate, delay, step_ms, jitter_ms), ends, seed)


def _trace(value: Value | None, reader: Callable[[Path], Trace]) -> Trace | None:
    if value is None:
        return None
    if not isinstance(value.raw, str) or not value.raw or not value.raw.isprintable():
        value.refuse("expected a file's path in quotes, from the scenario's folder")
    try:
        return reader(Path(value.file).parent / value.raw)
    except BadInputError as error:
        value.refuse(str(error))
