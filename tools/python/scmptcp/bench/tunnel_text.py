"""The tables of bench tunnel."""

from collections.abc import Callable, Sequence
from typing import Any

from scmptcp.bench.figures import Verdict, judged, said, verdict
from scmptcp.experiments import tables

_Column = tuple[str, Callable[[dict[str, Any]], str]]


def _ms(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}"


def _rates(cases: Sequence[dict[str, Any]]) -> str:
    return ", ".join(f"{case['mbps']:.2f}" for case in cases)


def _middlebox(compared: dict[str, Any]) -> str:
    return "With WireGuard" if compared["wireguard"] else "Without WireGuard" if compared["stripped"] else "None"


def _call(cases: Sequence[dict[str, Any]], field: str, form: str) -> str:
    """Each case's figure, down and up."""
    ways = ([way[field] for way in case["call"].values()] for case in cases)
    return ", ".join("/".join("-" if value is None else format(value, form) for value in both) for both in ways)


def _call_columns(heading: str, field: str, form: str = ".0f") -> list[_Column]:
    return [
        (heading, lambda each: _call([each["tunnel"]], field, form)),
        ("Each alone", lambda each: _call(each["alone"], field, form)),
    ]


_LINKS: _Column = ("Links", lambda each: f"{' + '.join(each['links'])}, {each['direction']}")
_TUNNEL: _Column = ("Tunnel", lambda each: _rates([each["tunnel"]]))
_RATES: list[_Column] = [("Each alone", lambda each: _rates(each["alone"])), _TUNNEL]
_SPLIT: _Column = ("Split 1:1, 2:1", lambda each: _rates(each["split"].values()))
_BENEFIT: _Column = ("Benefit", lambda each: f"{each['benefit']:.2f}")
_IDLE: _Column = ("Idle ping", lambda each: _ms(each["tunnel"]["idlePingMs"]))
_LOADED: list[_Column] = [
    ("Loaded ping (95%)", lambda each: f"{_ms(each['tunnel']['pingMs'])} ({_ms(each['tunnel']['pingP95Ms'])})"),
    ("TCP's round trip", lambda each: _ms(each["tunnel"]["tcpRttMs"])),
    ("Loaded ping, alone", lambda each: ", ".join(_ms(alone["pingMs"]) for alone in each["alone"])),
]
_GAP = _call_columns("Call's gap", "gapMs")
_CALL = [*_call_columns("Call's loss, %", "lossPercent", ".2f"), *_call_columns("Its delay, 99%", "delayP99Ms")]
_COLUMNS: dict[str, list[_Column]] = {
    "bonded": [_LINKS, *_RATES, _SPLIT, _BENEFIT, _IDLE, *_LOADED],
    "delay": [("Cellular round trip", lambda each: f"{each['rttMs'][1]:g} ms"), *_RATES, _SPLIT, _BENEFIT, _LOADED[0]],
    "loss": [("Fixed link's loss", lambda each: f"{each['lossPercent'][0]:g}%"), *_RATES, _SPLIT, _BENEFIT, _LOADED[0]],
    "pairs": [_LINKS, *_RATES, _BENEFIT, ("Thesis", lambda each: f"{each['thesisBenefit']:.2f}"), _IDLE, *_LOADED],
    "links": [_LINKS, *_RATES, _BENEFIT, _IDLE, *_LOADED],
    "alike": [_LINKS, *_RATES, _BENEFIT, *_LOADED],
    "many": [_LINKS, ("Flows", lambda each: str(each["flows"])), *_RATES, _BENEFIT, *_LOADED],
    "call-silence": [
        _LINKS,
        ("Silent", lambda each: each["silent"]),
        *_RATES,
        *_call_columns("Call's lost packets", "lostPackets"),
        *_GAP,
    ],
    "call-loss": [_LINKS, *_RATES, *_CALL],
    "call-trace": [_LINKS, *_RATES, *_CALL],
    "wireguard": [
        ("Middleboxes", _middlebox),
        _TUNNEL,
        ("Idle ping", lambda each: f"{each['tunnel']['idlePingMs'] or 0:.1f}"),
        _LOADED[0],
        ("Terminal's CPU, % of a core", lambda each: f"{each['tunnel']['terminalCpuPercent']:.1f}"),
        ("Its memory, MB", lambda each: f"{each['tunnel']['terminalMemoryBytes'] / 1e6:.1f}"),
    ],
}


def _verdict(result: dict[str, Any], figure: str) -> Verdict:
    value, target = result[figure], result["targets"][figure]
    if figure == "leoGeoManyVsBest":
        return judged(figure, value, value > target, f"more than {target}")
    if figure in ("callLostPackets", "callGapMs", "idleBytesPerDay"):
        return verdict(result, figure, "at most", digits=0)
    return verdict(result, figure, "at least")


def verdicts(result: dict[str, Any]) -> list[Verdict]:
    return [_verdict(result, figure) for figure in result["targets"] if figure in result]


def _other_figures(result: dict[str, Any]) -> list[str]:
    lines = [
        f"{name} is {result[name]} through the tunnel, and {alone} on the better link alone."
        for name, alone in result["betterLinkAlone"].items()
    ]
    if "wireguardVsPlain" in result:
        lines.append(f"wireguardVsPlain is {result['wireguardVsPlain']:.2f}.")
    if "speed" in result:
        lines.append(
            f"With both ends on one core, the gateways carry {result['oneCoreMbps']:.0f} Mbit/s,"
            f" and wireguard-go {result['wireguardGoMbps']:.0f}."
        )
    return lines


def text(result: dict[str, Any]) -> str:
    lines = []
    for name, part in result["parts"].items():
        columns = _COLUMNS[name]
        rows = ([cell(each) for _, cell in columns] for each in part)
        lines += [f"{name}:", "", tables.markdown([heading for heading, _ in columns], rows), ""]
        for each in part:
            if takeover := each["tunnel"].get("takeover"):
                lines += [
                    f"When {each['links'][0]} fell silent, delivery paused for {takeover['pauseS']:.1f} s"
                    f" and went on at {takeover['mbps']:.2f} Mbit/s.",
                    "",
                ]
    lines += [*said(verdicts(result)), *_other_figures(result)]
    if not result["parts"]:
        return "\n".join(lines)
    lines.append(
        f"Rates are goodput over {result['seconds']} s, in Mbit/s. Hosts use {result['congestionControl']};"
        f" in alike, many and the calls, they and the gateways use {result['alikeCongestionControl']}."
        " Times are round trips in ms, but a call's figures are one way: down/up."
    )
    load = (
        f"99% of frames were under {result['latenessP99Ms']} ms late,"
        f" and gateways waited for it {result['gatewayWaitMs']:.1f} ms at a time"
    )
    lines.append(
        f"The CPU was the limit ({load}), so these figures are not valid: stop other work, or lower --batch-mbps."
        if result["cpuLimited"]
        else f"The CPU was not the limit: {load}."
    )
    return "\n".join([*lines, *(f"Plot: {file}" for file in result["plots"])])
