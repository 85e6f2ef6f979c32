"""The contact and range commands of ION, NASA JPL's implementation of delay-tolerant networking. See its ionrc(5)."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NoReturn

from scmptcp.contacts.schedule import MAX_ENTRIES, NEVER_MS, YEAR_RANGE, Fact, Schedule, Way, in_order, overlay, to_ms
from scmptcp.errors import BadInputError
from scmptcp.scenario_json import quote, suggest

_FORMS = {
    ("a", "contact"): "START STOP FROM_NODE TO_NODE BYTES_PER_SECOND [CONFIDENCE]",
    ("c", "contact"): "START FROM_NODE TO_NODE BYTES_PER_SECOND [CONFIDENCE]",
    ("d", "contact"): "START FROM_NODE TO_NODE",
    ("a", "range"): "START STOP NODE OTHER_NODE LIGHT_SECONDS",
    ("d", "range"): "START NODE OTHER_NODE",
}
_NUMBER = re.compile(r"(\d{1,20}\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)
# ION numbers its nodes, but other tools that write its commands name them.
_NODE = re.compile(r"(?:ipn:)?0*(\d{1,20}(?:\.\d{1,10})?)|([A-Za-z][\w:./-]{0,63})", re.ASCII)
_ABSOLUTE = re.compile(r"(\d{4})/(\d\d?)/(\d\d?)-(\d\d?):(\d\d?):([0-5]?\d(?:\.\d+)?)", re.ASCII)
# ionstart takes the commands of all ION's programs from one file, in sections.
_SECTION = re.compile(r"##\s*(begin|end)\s+(\w+admin)\b")

_Pair = tuple[str, str]


class Reader:
    """Follows the commands of one file after another, as one node would."""

    def __init__(self, now_ms: int) -> None:
        self._now_ms = self._reference_ms = now_ms
        self._place = ""
        self._entries = 0
        self._origins_ms: list[int] = []
        # By kind, by pair of nodes, and by start.
        self._facts: dict[str, dict[_Pair, dict[int, list[Fact]]]] = {
            kind: defaultdict(lambda: defaultdict(list)) for kind in ("contact", "range")
        }
        self._counts = Counter[str]()

    def read(self, text: str, file: str) -> None:
        self._reference_ms = self._now_ms
        ours = True
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            self._place = f"{file}: line {number}"
            if section := _SECTION.match(line.strip()):
                ours = section[1] == "end" or section[2] == "ionadmin"
            elif ours and (words := line.partition("#")[0].split()):
                ours = words != ["q"]
                self._follow(words)

    def _refuse(self, cause: str) -> NoReturn:
        raise BadInputError(f"{self._place}: {cause}")

    def _follow(self, words: list[str]) -> None:
        verb, kind, arguments = words[0].lower(), "".join(words[1:2]).lower(), words[2:]
        if verb == "@":
            if len(words) != 2:
                self._refuse('expected "@ TIME"')
            self._reference_ms = self._now_ms if kind == "0" else self._time(kind)
        elif form := _FORMS.get((verb, kind)):
            if not len(form.partition("[")[0].split()) <= len(arguments) <= len(form.split()):
                self._refuse(f'expected "{verb} {kind} {form}", found {quote(" ".join(words))}')
            acts: dict[str, Callable[..., None]] = {"a": self._add, "c": self._change, "d": self._delete}
            acts[verb](kind, *arguments)
        elif len(verb) > 1:
            self._refuse(f'{quote(verb)} is no command of ION, such as "a contact"; a comment begins with #')
        elif verb in "acd" and kind not in self._facts and (hint := suggest(kind, self._facts)):
            self._refuse(f"ION has no {quote(kind)}{hint}")
        else:
            self._counts["Commands passed over, since they change no contact or range"] += 1

    def _number(self, word: str, what: str) -> float:
        if not _NUMBER.fullmatch(word):
            self._refuse(f"expected {what}, as a plain number of 0 or more, found {quote(word)}")
        return float(word)

    def _mbps(self, rate: str, confidence: str) -> float:
        """It is 0 for a contact that cannot be used."""
        if (chance := self._number(confidence, "a confidence")) > 1:
            self._refuse(f"expected a confidence from 0 to 1, found {quote(confidence)}")
        if 0 < chance < 1:
            self._counts["Contacts with a confidence below 1, which were taken as certain"] += 1
        return self._number(rate, "bytes per second") * 8 / 1e6 if chance else 0

    def _pair(self, *words: str) -> _Pair:
        nodes = []
        for word in words:
            if not (node := _NODE.fullmatch(word)):
                self._refuse(f"expected a node's number or name, found {quote(word)}")
            nodes.append(node[1] or node[2])
        return nodes[0], nodes[1]

    def _time(self, word: str) -> int:
        if word.startswith("+"):
            return min(NEVER_MS, self._reference_ms + round(1000 * self._number(word[1:], "seconds after the +")))
        if not (parts := _ABSOLUTE.fullmatch(word)):
            self._refuse(f"expected a time such as +60 or 2027/01/31-23:59:00, found {quote(word)}")
        year, month, day, hour, minute = map(int, parts.groups()[:5])
        try:
            moment = datetime(year, month, day, hour, minute, tzinfo=UTC)
        except ValueError as error:
            self._refuse(f"{quote(word)} is no time: {error}")
        if year < YEAR_RANGE[0]:
            self._refuse(f"expected a year from {YEAR_RANGE[0]} on, found {quote(word)}")
        return min(NEVER_MS, to_ms(moment) + round(1000 * float(parts[6])))

    def _add(self, kind: str, start: str, stop: str, source: str, target: str, figure: str, sure: str = "1") -> None:
        pair = self._pair(source, target)
        value = self._mbps(figure, sure) if kind == "contact" else 1000 * self._number(figure, "light seconds")
        if pair[0] == pair[1]:
            self._counts["Contacts and ranges left out, since they join a node to itself"] += 1
            return
        if kind == "contact" and stop == "0":
            self._counts["Hypothetical contacts left out"] += 1
            return
        from_ms, until_ms = self._time(start), NEVER_MS if stop == "-1" else self._time(stop)
        if until_ms <= from_ms:
            mixed = start.startswith("+") != stop.startswith("+")
            hint = "; without an @, relative times count from --start, by default now" if mixed else ""
            self._refuse(f"it stops at {quote(stop)}, which is not after its start at {quote(start)}{hint}")
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            self._refuse(f"this makes more than the limit of {MAX_ENTRIES:,} contacts and ranges")
        if kind == "contact":
            self._origins_ms.append(self._reference_ms if start.startswith("+") else from_ms)
        self._facts[kind][pair][from_ms].append(Fact(from_ms, until_ms, kind, value, self._place))

    def _change(self, kind: str, start: str, source: str, target: str, rate: str, sure: str = "1") -> None:
        facts = self._facts[kind][self._pair(source, target)][self._time(start)]
        if not facts and source != target:
            self._refuse(f"no contact from {source} to {target} starts at {quote(start)}")
        facts[:] = [fact._replace(value=self._mbps(rate, sure), place=self._place) for fact in facts]

    def _delete(self, kind: str, start: str, source: str, target: str) -> None:
        if start in ("0", "-1"):
            return
        pair = self._pair(source, target)
        # From the lower node, a range is deleted both ways.
        for each in (pair, pair[::-1]) if kind == "range" and _is_ascending(pair) else (pair,):
            if start == "*":
                self._facts[kind][each].clear()
            else:
                self._facts[kind][each].pop(self._time(start), None)

    def _of(self, kind: str, pair: _Pair) -> list[Fact]:
        return [fact for facts in self._facts[kind].get(pair, {}).values() for fact in facts]

    def _ways(self, from_ms: int, until_ms: int) -> Iterator[Fact]:
        for pair in self._facts["contact"]:
            facts = [fact for fact in self._of("contact", pair) if fact.value] + self._of("range", pair)
            if not _is_ascending(pair):
                facts += (fact._replace(key="implied") for fact in self._of("range", pair[::-1]))
            for start_ms, stop_ms, holding in overlay(facts, from_ms, until_ms, _figure):
                if contact := holding.get("contact"):
                    distance = holding.get("range") or holding.get("implied")
                    # ION counts whole seconds, so a range of 0 says only that the delay is short.
                    way = Way(contact.value, distance.value or None if distance else None)
                    yield Fact(start_ms, stop_ms, pair, way, contact.place)

    def schedule(self) -> Schedule:
        contacts = [fact for pair in self._facts["contact"] for fact in self._of("contact", pair)]
        counts = self._counts + Counter({"Contacts left out for a rate or confidence of 0": _unusable(contacts)})
        ends_ms = [fact.to_ms for fact in contacts if fact.value]
        return Schedule(
            "ion",
            self._ways,
            min(self._origins_ms, default=None),
            max((end_ms for end_ms in ends_ms if end_ms < NEVER_MS), default=None),
            NEVER_MS in ends_ms,
            dict.fromkeys(self._facts["contact"], ()),
            [f"{what}: {count:,}." for what, count in counts.items()],
        )


def _unusable(contacts: list[Fact]) -> int:
    return sum(not fact.value for fact in contacts)


def _figure(fact: Fact) -> str:
    return "the rate" if fact.key == "contact" else "the distance"


def _is_ascending(pair: _Pair) -> bool:
    return in_order(pair[0]) < in_order(pair[1])
