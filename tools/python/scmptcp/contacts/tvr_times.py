"""When an entry of a time-variant routing schedule holds: the period-of-time and recurrence-utc of ietf-schedule."""

import contextlib
import itertools
import re
import zoneinfo
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from scmptcp.contacts import yang_json
from scmptcp.contacts.schedule import NEVER_MS, YEAR_RANGE, parse_time, to_datetime, to_ms
from scmptcp.scenario_json import Value, quote

_PERIOD_KEYS = ("period-start", "period-end", "duration", "time-zone-identifier", "period-description")
_RECURRENCE_KEYS = ("recurrence-first", "utc-until", "count", "frequency", "interval", "recurrence-description")
KEYS = (*_PERIOD_KEYS, *_RECURRENCE_KEYS)

_SECONDS = {"secondly": 1, "minutely": 60, "hourly": 3600, "daily": 86_400, "weekly": 604_800}
_MONTHS = {"monthly": 1, "yearly": 12}
# The module's own form, P2DT04:30:00, and ISO 8601's, P2DT4H30M.
_DURATION = re.compile(
    r"\+?P(?=.)(?:(\d{1,4})W)?(?:(\d{1,5})D)?"
    r"(?:T(?:(\d\d):([0-5]\d):([0-5]\d)|(?=.)(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,9})S)?))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Occurrences:
    first_ms: int
    length_ms: int
    step_ms: int = 1
    count: int = 1
    listed_ms: tuple[int, ...] = ()
    """The starts of a recurrence by the calendar, which has no even step."""
    endless: bool = False

    def last_ms(self) -> int:
        """The end of the last one."""
        start_ms = self.listed_ms[-1] if self.listed_ms else self.first_ms + (self.count - 1) * self.step_ms
        return NEVER_MS if self.endless else min(NEVER_MS, start_ms + self.length_ms)

    def within(self, from_ms: int, until_ms: int) -> Iterator[tuple[int, int]]:
        """Those that reach into a span. It costs nothing that a recurrence began long before."""
        skipped = max(0, (from_ms - self.length_ms - self.first_ms) // self.step_ms)
        starts_ms = range(self.first_ms, self.first_ms + self.count * self.step_ms, self.step_ms)[skipped:]
        for start_ms in self.listed_ms or starts_ms:
            if start_ms >= until_ms:
                return
            if start_ms + self.length_ms > from_ms:
                yield start_ms, start_ms + self.length_ms


def read(entry: Value, fields: dict[str, Value]) -> Occurrences:
    if fields.keys().isdisjoint(_RECURRENCE_KEYS):
        return _period(entry, fields)
    if mixed := sorted(fields.keys() & {"period-start", "period-end", "duration"}):
        entry.refuse(f'a recurrence has no {quote(mixed[0])}; its start and duration go in "recurrence-first"')
    return _recurrence(entry, fields)


def _moment(value: Value, zone: Value | None = None, *, utc: bool = False) -> datetime:
    try:
        moment = parse_time(text := yang_json.text(value))
    except ValueError as error:
        value.refuse(f"{error}, found {quote(text)}")
    if moment.year > YEAR_RANGE[1]:
        return to_datetime(NEVER_MS)
    if moment.tzinfo or utc:
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    if zone is None:
        value.refuse(f'{quote(text)} has no zone; end it with Z for UTC, or give a "time-zone-identifier"')
    try:
        return moment.replace(tzinfo=zoneinfo.ZoneInfo(name := zone.name()))
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        zone.refuse(f'expected a time zone such as "Europe/Oslo", found {quote(name)}')


def _after(start: datetime, duration: Value) -> int:
    if not isinstance(duration.raw, str) or duration.raw.isdigit():
        return to_ms(start) + 1000 * yang_json.whole(duration)
    if not (parts := _DURATION.fullmatch(duration.raw)):
        duration.refuse(f'expected a duration such as "P2DT04:30:00" or "P3W", found {quote(duration.raw)}')
    weeks, days, *clock = (int(part or 0) for part in parts.groups())
    seconds = sum(count * each for count, each in zip(clock, (3600, 60, 1) * 2, strict=True))
    # Days go by the local clock, across a change to summer time too, whereas hours are exact.
    return to_ms(start + timedelta(weeks=weeks, days=days)) + 1000 * seconds


def _period(entry: Value, fields: dict[str, Value]) -> Occurrences:
    if "period-start" not in fields:
        entry.refuse('expected a "period-start" or a "recurrence-first"')
    if "period-end" in fields and "duration" in fields:
        entry.refuse('expected a "period-end" or a "duration", not both')
    zone = fields.get("time-zone-identifier")
    start, end_ms = _moment(fields["period-start"], zone), NEVER_MS
    if "period-end" in fields and (end_ms := to_ms(_moment(fields["period-end"], zone))) < to_ms(start):
        fields["period-end"].refuse("the period ends before its start")
    if "duration" in fields:
        end_ms = _after(start, fields["duration"])
    return Occurrences(to_ms(start), end_ms - to_ms(start))


def _recurrence(entry: Value, fields: dict[str, Value]) -> Occurrences:
    if "recurrence-first" not in fields:
        entry.refuse('the key "recurrence-first" is missing')
    first = yang_json.members(fields["recurrence-first"], ["start-time-utc", "duration"])
    start = _moment(first["start-time-utc"], utc=True).astimezone(UTC)
    first_ms = to_ms(start)
    length_ms = _after(start, first["duration"]) - first_ms
    if "frequency" not in fields:
        if repeating := sorted(fields.keys() & {"interval", "count"}):
            entry.refuse(f'{quote(repeating[0])} needs a "frequency"')
        return Occurrences(first_ms, length_ms)
    until_ms = to_ms(_moment(fields["utc-until"], utc=True)) if "utc-until" in fields else NEVER_MS
    if until_ms < first_ms:
        fields["utc-until"].refuse("the recurrence ends before its start")
    count = yang_json.whole(fields["count"], 1) if "count" in fields else NEVER_MS
    interval = yang_json.whole(fields["interval"], 1) if "interval" in fields else 1
    endless = until_ms == NEVER_MS and "count" not in fields
    frequency = yang_json.text(fields["frequency"]).rpartition(":")[2].lower()
    if frequency in _SECONDS:
        step_ms = 1000 * _SECONDS[frequency] * interval
        return Occurrences(first_ms, length_ms, step_ms, min(count, (until_ms - first_ms) // step_ms + 1), (), endless)
    if frequency not in _MONTHS:
        fields["frequency"].refuse(f"expected one of {', '.join([*_SECONDS, *_MONTHS])}, found {quote(frequency)}")
    starts_ms = itertools.takewhile(until_ms.__ge__, _by_months(start, _MONTHS[frequency] * interval))
    return Occurrences(first_ms, length_ms, listed_ms=tuple(itertools.islice(starts_ms, count)), endless=endless)


def _by_months(start: datetime, step: int) -> Iterator[int]:
    """As in iCalendar, a month that lacks the day has no occurrence."""
    for months in range(12 * start.year + start.month - 1, 12 * (YEAR_RANGE[1] + 1), step):
        with contextlib.suppress(ValueError):
            yield to_ms(start.replace(year=months // 12, month=months % 12 + 1))
