"""Moments and lengths of time, as people type them. What could mean two things is refused."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from arena.errors import InvalidInput, about, did_you_mean, quoted
from arena.wire.times import END_OF_SECOND

_DURATION = re.compile(r"(\d+\.?\d*|\.\d+) *(ms|s|secs?|seconds?|m|mins?|minutes?|h|hours?|)")
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MOMENT = re.compile(
    r"""(?P<date>.+?\d) (?:t|,?\ (?:at\ )?)
    (?: (?P<hour>\d\d?) (?=:|\.\d\d|\ ?[ap]\.?m)
        (?:[:.](?P<minute>\d\d) (?::(?P<second>\d\d) (?:[.,]\d+)?)?)?
        (?:\ ?(?P<half>[ap])\.?m\b\.?)?
      | (?P<noon>noon) )
    \ ?(?P<zone>[a-z(\[+-].*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])([01]?\d)(?::?([0-5]\d))?")
_FIXED_ZONES = {"z": UTC, "utc": UTC, "gmt": UTC, "aoe": timezone(timedelta(hours=-12))}
_LONGEST = 100


def read_seconds(text: str) -> float:
    """A bare number is seconds."""
    if not (parts := _DURATION.fullmatch(_plain(text).lower())):
        raise InvalidInput(f"{quoted(text)} is not a time, such as 0.5, 250ms, 30s, 5m or 1h")
    return float(parts[1]) * (0.001 if parts[2] == "ms" else _SECONDS[parts[2][:1]])


def read_zone(text: str) -> tzinfo:
    """A place such as `Europe/Paris`, `UTC`, or an offset."""
    word = _plain(text).strip("()[]").lower()
    if word in _FIXED_ZONES:
        return _FIXED_ZONES[word]
    if offset := _OFFSET.fullmatch(word):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1] == "+" else -ahead)
    # The names with no place are left out: people write EST in summer too, and CST in China.
    places = {name.lower(): name for name in available_timezones() if "/" in name}
    word = word.replace(" ", "_")
    if word in places:
        return ZoneInfo(places[word])
    cities = sorted(name for lower, name in places.items() if lower.endswith(f"/{word}"))
    hint = f"; did you mean {cities[0]!r}?" if cities else did_you_mean(text, places.values())
    raise InvalidInput(
        f"{quoted(text)} is not a time zone"
        + (hint or ": name a place, such as America/New_York, or write UTC or an offset, +02:00")
    )


def read_moment(text: str, zone: tzinfo | None = None) -> datetime:
    """A date and a time of day, in the zone that ends the text or else in `zone`."""
    if not (parts := _MOMENT.fullmatch(_plain(text))):
        raise InvalidInput(
            f"{quoted(text)} is not a date with a time of day: write it as 2030-03-14 23:59"
        )
    try:
        local = datetime.combine(_date(parts["date"]), datetime.min.time()) + _time_of_day(parts)
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f"{quoted(text)} cannot be read: {error}") from None
    zone = read_zone(parts["zone"]) if parts["zone"] else zone
    if zone is None:
        raise InvalidInput(
            f"{quoted(text)} has no time zone: end it with one, such as Europe/Paris, UTC or +02:00"
        )
    early, late = (local.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if early.timestamp() > late.timestamp():
        raise InvalidInput(f"{quoted(text)} does not exist in {zone}, as the clocks go forward")
    if early.timestamp() < late.timestamp():
        raise InvalidInput(
            f"{quoted(text)} comes twice in {zone}, as the clocks go back: "
            f"write {early:%Y-%m-%d %H:%M %z} or {late:%Y-%m-%d %H:%M %z}"
        )
    return early


def read_deadline(text: str, zone: tzinfo | None = None) -> datetime:
    """A moment whose seconds, if it has any, are covered to their end.

    So only one with no seconds is on a whole minute, which the arena takes to cover that minute.
    """
    moment, parts = read_moment(text, zone), _MOMENT.fullmatch(_plain(text))
    return moment + timedelta(seconds=END_OF_SECOND) if parts and parts["second"] else moment


MOMENTS = {"start": read_moment, "deadline": read_deadline}
"""The settings of a season or an assignment that are moments, and how each is read."""


def with_moments(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with their `MOMENTS` read, and without the `timezone` that those needed."""
    found = dict(settings)
    zone = found.pop("timezone", None)
    for key, read in MOMENTS.items():
        if key in found:
            with about(key):
                found[key] = read(found[key], zone)
    return found


def _plain(text: str) -> str:
    """With plain digits, dashes and single spaces."""
    if len(text) > _LONGEST:
        raise InvalidInput(f"{quoted(text)} is far too long for a time")
    return " ".join(
        re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text)).split()
    )


def _date(text: str) -> date:
    words = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b| of\b", "", text.lower()))
    weekday = _number_of(words[0], _WEEKDAYS)
    words = words[1:] if weekday else words
    if len(words) != 3 or not any(re.fullmatch(r"[2-9]\d{3}", words[at]) for at in (0, 2)):
        raise ValueError("write the date as 2030-03-14, with all four digits of the year")
    if words[0].isdigit() and len(words[0]) == 4:
        year, month, day = words
    elif not words[0].isdigit():
        month, day, year = words
    else:
        day, month, year = words
        # With dots the day is always first. With slashes it depends on the country.
        if month.isdigit() and "." not in text:
            if int(month) > 12:
                day, month = month, day
            elif int(day) <= 12 and int(day) != int(month):
                raise ValueError(
                    f"the day or the month may be first, so write {year}-{month:0>2}-{day:0>2} "
                    f"or {year}-{day:0>2}-{month:0>2}"
                )
    if not (day.isdigit() and (month.isdigit() or _number_of(month, _MONTHS))):
        raise ValueError("write the date as 2030-03-14 or 14 March 2030")
    found = date(int(year), _number_of(month, _MONTHS) or int(month), int(day))
    if weekday and weekday != found.isoweekday():
        raise ValueError(f"that day is a {_WEEKDAYS.split()[found.weekday()].title()}")
    return found


def _number_of(word: str, names: str) -> int:
    """From 1, or 0 if it is the start of none of them."""
    found = (at for at, name in enumerate(names.split(), start=1) if name.startswith(word))
    return next(found, 0) if len(word) >= 3 else 0


def _time_of_day(parts: re.Match[str]) -> timedelta:
    hour = 12 if parts["noon"] else int(parts["hour"])
    minute, second = int(parts["minute"] or 0), int(parts["second"] or 0)
    if parts["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("with am or pm, the hour is from 1 to 12")
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    since_midnight = timedelta(hours=hour, minutes=minute, seconds=second)
    if max(minute, second) > 59 or since_midnight > timedelta(days=1):
        raise ValueError("a day has no such time")
    return since_midnight
