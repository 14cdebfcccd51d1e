"""Dates and times in everyday spellings."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

ORDERS = ("day-first", "month-first")
# For finding candidates quickly, in the syntax that Arrow knows too.
MAY_BE_A_DATE = (
    r"\d[-./]\d\d?[-./]\d|\pL{3}.*\d\pL{0,2}[-/ ,.].*\d\d|\d\pL{0,2}[-/ .]+\pL{3}.*\d\d|\d年"
)
_MONTHS = (
    "january february march april may june july august september october november december".split()  # noqa: SIM905
)
_MONTH_NUMBERS = {name[:length]: k + 1 for k, name in enumerate(_MONTHS) for length in (3, 4, 9)}
_DATE = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?
    (?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<mark>[-/.\s年])\s?
    (?P<b>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/.,\s月]{1,2}(?P<c>\d{1,4})[.日]?
    (?:[,\st]{1,2}(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?
        \s?(?P<half>[ap])?(?(half)\.?m\.?)
        \s?(?:[a-z]{1,5})?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?
    )?""",
    re.VERBOSE | re.ASCII,
)
_EPOCH = datetime(1970, 1, 1)


def date_readings(text: str) -> dict[str, datetime]:
    """The moment, in UTC if it has an offset, under each order of day and month that fits.

    Examples
    --------
    >>> [f"{order} {day:%d %b}" for order, day in date_readings("1/2/2021").items()]
    ['day-first 01 Feb', 'month-first 02 Jan']
    """
    found = _DATE.fullmatch(" ".join(text.casefold().split()))
    if found is None:
        return {}
    readings = {}
    for order, (year, month, day) in _calendar_days(found).items():
        with suppress(ValueError, OverflowError, KeyError):
            number = int(month) if month.isdigit() else _MONTH_NUMBERS[month]
            century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000
            readings[order] = datetime(century + int(year), number, int(day)) + _time_of_day(found)
    return readings


def _calendar_days(found: re.Match[str]) -> dict[str, tuple[str, str, str]]:
    a, b, c = found["a"], found["b"], found["c"]
    if len(a) == 4 and a.isdigit():
        return dict.fromkeys(ORDERS, (a, b, c))
    if len(c) not in (2, 4):
        return {}
    if not (a.isdigit() and b.isdigit()):
        return dict.fromkeys(ORDERS, (c, b, a) if a.isdigit() else (c, a, b))
    # 1.2.10 is more often a version, and 10 20 30 a list.
    if len(c) == 2 and found["mark"] != "/" and (len(a + b) < 4 or found["mark"] == " "):
        return {}
    return {"day-first": (c, b, a), "month-first": (c, a, b)}


def _time_of_day(found: re.Match[str]) -> timedelta:
    if found["hour"] is None:
        return timedelta()
    hour, minute, second, hours, minutes = (
        int(found[part] or 0) for part in ("hour", "minute", "second", "hours", "minutes")
    )
    if hour > 24 or minute > 59 or second > 60:
        raise ValueError("no such time")
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    offset = (60 * hours + minutes) * (-1 if found["sign"] == "-" else 1)
    return timedelta(hours=hour, minutes=minute - offset, seconds=second)


def evident_order(readings: Iterable[dict[str, datetime]]) -> str | None:
    """The order of day and month, if the cells that fit only one agree on it, but for slips."""
    telling = [order for found in readings if len(found) == 1 for order in found]
    return next((order for order in ORDERS if telling.count(order) > 0.9 * len(telling)), None)


def is_ambiguous(found: dict[str, datetime]) -> bool:
    return len(set(found.values())) > 1


def pick_date(found: dict[str, datetime], order: str | None) -> datetime | None:
    """The moment under `order`, or else the only one that the cell can mean."""
    if order in found:
        return found[order]
    return None if is_ambiguous(found) else next(iter(found.values()), None)


def days_since_1970(moment: datetime) -> float:
    return (moment - _EPOCH) // timedelta(seconds=1) / 86_400
