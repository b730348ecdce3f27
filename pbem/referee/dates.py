"""Dates and time zones."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from pbem.kit.errors import Ambiguous, Unreadable
from pbem.kit.words import closest

_SATURDAY = 5
_NAMED_MONTHS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def format_time(moment: float, zone: str) -> str:
    local = datetime.fromtimestamp(moment, _zone(zone))
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


def add_clock_time(start: float, seconds: float, weekend_zone: str | None) -> float:
    """When a clock started at `start` has run that long. In a zone given, it stops at weekends."""
    if weekend_zone is None:
        return start + seconds
    while True:
        today = datetime.fromtimestamp(start, _zone(weekend_zone)).date()
        if today.weekday() >= _SATURDAY:
            start = start_of_day(today + timedelta(days=7 - today.weekday()), weekend_zone)
            continue
        weekend = start_of_day(today + timedelta(days=_SATURDAY - today.weekday()), weekend_zone)
        if start + seconds <= weekend:
            return start + seconds
        seconds -= weekend - start
        start = weekend


def clock_time_between(start: float, end: float, weekend_zone: str | None) -> float:
    """How long such a clock runs from `start` to `end`."""
    if weekend_zone is None:
        return max(end - start, 0)
    seconds = 0.0
    while start < end:
        today = datetime.fromtimestamp(start, _zone(weekend_zone)).date()
        until = min(start_of_day(today + timedelta(days=1), weekend_zone), end)
        seconds += (until - start) * (today.weekday() < _SATURDAY)
        start = until
    return seconds


def read_zone(typed: str) -> str:
    """For a near miss it raises `Ambiguous`, with the zone as its reading."""
    wanted = re.sub(r"\s+", "_", typed.strip(" .\"'").casefold())
    if wanted in _zones():
        return _zones()[wanted]
    guess = None if re.search(r"\d", wanted) else closest(wanted, _zones())
    if guess:
        raise Ambiguous("I do not know that time zone.", [_zones()[guess]])
    raise Unreadable("I do not know that time zone. Name a city's, such as Europe/Oslo.")


def spot_zone(typed: str) -> str | None:
    return _zones().get(re.sub(r"\s+", "_", typed.casefold()))


def spot_date(typed: str) -> str | None:
    """The words, if they have the shape of a date."""
    return typed if _readings(typed, date(2000, 1, 1)) else None


def read_date(typed: str, now: float, zone: str) -> list[date]:
    """The days that it may mean, as 02/03 means two. A date without a year is the next such day."""
    today = datetime.fromtimestamp(now, _zone(zone)).date()
    days = _readings(typed, today)
    if not days:
        raise Unreadable(f"I cannot read that date. Write it as {today + timedelta(days=10)}.")
    return sorted(days)


def _readings(typed: str, today: date) -> set[date]:
    text = re.sub(
        r"(?<=\d)(st|nd|rd|th)\b|,|\b(of|the|this) ", "", typed[:60].strip(" .").casefold()
    )
    coming = [today + timedelta(days=ahead) for ahead in range(1, 63)]
    names = {"tomorrow": coming[0]}
    for each in reversed(coming):
        names |= dict.fromkeys(f"{each:%A} {each:%a} {each.day}".lower().split(), each)
    first, *others = text.split() or [""]
    if others and first in names and first.isalpha():  # as in "Sunday 10 January"
        first, *others = others
    if not others and first in names and (first.isalpha() or first != typed.strip()):
        return {names[first]}
    text = " ".join([first, *others])
    if not re.search(r"\d", text):
        return set()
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


def start_of_day(day: date, zone: str) -> float:
    return datetime.combine(day, time(), _zone(zone)).timestamp()


@cache
def _zone(name: str) -> tzinfo | None:
    is_an_offset = name.startswith(("UTC+", "UTC-"))
    return datetime.strptime(name, "UTC%z").tzinfo if is_an_offset else ZoneInfo(name)


@cache
def _zones() -> dict[str, str]:
    """Zones by their full names and by their cities. `Etc/GMT+1` is left out: its sign misleads."""
    names = sorted(name for name in available_timezones() if not name.startswith("Etc/GMT"))
    names = [name for name in names if name not in ("localtime", "Factory")]
    cities = {name.rpartition("/")[2].casefold(): name for name in reversed(names)}
    return cities | {name.casefold(): name for name in names}
