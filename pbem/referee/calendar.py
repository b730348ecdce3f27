"""Dates and time zones."""

import re
from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from pbem.kit import Refusal
from pbem.kit.words import closest

_SATURDAY = 5
_NAMED_MONTHS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def tell_time(moment: float, zone: str) -> str:
    local = datetime.fromtimestamp(moment, ZoneInfo(zone))
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


def after(start: float, seconds: float, weekend_zone: str | None) -> float:
    """When a clock started at `start` has run that long. In a zone given, it stops at weekends."""
    if weekend_zone is None:
        return start + seconds
    zone = ZoneInfo(weekend_zone)
    while True:
        today = datetime.fromtimestamp(start, zone).date()
        if today.weekday() >= _SATURDAY:
            start = _midnight(today + timedelta(days=7 - today.weekday()), zone)
            continue
        weekend = _midnight(today + timedelta(days=_SATURDAY - today.weekday()), zone)
        if start + seconds <= weekend:
            return start + seconds
        seconds -= weekend - start
        start = weekend


def between(start: float, end: float, weekend_zone: str | None) -> float:
    """How long such a clock runs from `start` to `end`."""
    if weekend_zone is None:
        return max(end - start, 0)
    zone, seconds = ZoneInfo(weekend_zone), 0.0
    while start < end:
        today = datetime.fromtimestamp(start, zone).date()
        until = min(_midnight(today + timedelta(days=1), zone), end)
        seconds += (until - start) * (today.weekday() < _SATURDAY)
        start = until
    return seconds


def read_zone(typed: str) -> str:
    wanted = re.sub(r"\s+", "_", typed.strip(" .\"'").casefold())
    if wanted in _zones():
        return _zones()[wanted]
    guess = None if re.search(r"\d", wanted) else closest(wanted, _zones())
    raise Refusal(
        "I do not know that time zone. "
        + (f"Did you mean {_zones()[guess]}?" if guess else "Name a city's, such as Europe/Oslo.")
    )


def read_date(typed: str, now: float, zone: str) -> float:
    """The start of the day that was typed. A date without a year is the next such day."""
    today = datetime.fromtimestamp(now, ZoneInfo(zone)).date()
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|,|\bof ", "", typed.strip(" .").casefold())
    days = _readings(" ".join(text.split()), today)
    if len(days) > 1:
        first, second = sorted(days)
        raise Refusal(
            f"Is that {first.day} {first:%B} or {second.day} {second:%B}? "
            f"Write it as {first} or {second}."
        )
    if not days:
        raise Refusal(f"I cannot read that date. Write it as {today + timedelta(days=10)}.")
    return _midnight(days.pop(), ZoneInfo(zone))


def _readings(text: str, today: date) -> set[date]:
    numeric = re.sub(r"[./-]", " ", text)
    formats = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", *_NAMED_MONTHS)
    for candidates in ([numeric], [f"{numeric} {today.year + ahead}" for ahead in (0, 1)]):
        found = set()
        for form in formats:
            days = [day for text in candidates if (day := _parse(text, form))]
            found.update([day for day in days if day >= today or len(candidates) == 1][:1])
        if found:
            return found
    return set()


def _parse(text: str, form: str) -> date | None:
    try:
        day = datetime.strptime(text, form).date()
    except ValueError:
        return None
    return day if 1970 < day.year < 3000 else None


def _midnight(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


@cache
def _zones() -> dict[str, str]:
    """Zones by their full names and by their cities. `Etc/GMT+1` is left out: its sign misleads."""
    names = sorted(name for name in available_timezones() if not name.startswith("Etc/GMT"))
    names = [name for name in names if name not in ("localtime", "Factory")]
    cities = {name.rpartition("/")[2].casefold(): name for name in reversed(names)}
    return cities | {name.casefold(): name for name in names}
